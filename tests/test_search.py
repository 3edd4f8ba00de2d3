"""What a search finds, and which of a program's words are kept for it."""

import json
import re
import shlex
import tomllib
from textwrap import dedent

import pytest


def best(server, query):
    return re.findall(r"^- (.+?):", server.text("tool_find_command", {"query": query}), re.M)


def described(place, commands):
    """Serve a program of these commands, each a summary or the fields of its entry in a spec file."""
    text = 'version = 1\n[[command]]\npath = "."\nsummary = "Keeps things"\n'
    for path, entry in commands.items():
        fields = {"summary": entry} if isinstance(entry, str) else dict(entry)
        options = fields.pop("options", {})
        text += f'[[command]]\npath = "{path}"\nadd = true\n'
        text += "".join(f"{key} = {json.dumps(value)}\n" for key, value in fields.items())
        for flag, about in options.items():
            text += f'[[command.parameter]]\nflag = "{flag}"\nadd = true\nhelp = "{about}"\n'
    (place.work / "spec.toml").write_text(text)
    place.shell("tool", "exit 2")
    return place.wrap("tool", "--spec", "spec.toml", "--tools", "search")


def helped(place, pages, manuals=None):
    """`tool` prints the page whose key is its command, and has these manual pages."""
    cases = "".join(
        f"  {shlex.quote(f'{path} --help'.strip())}) printf %s {shlex.quote(page)};;\n" for path, page in pages.items()
    )
    place.shell("tool", f'case "$*" in\n{cases}  *) exit 2;;\nesac')
    (place.root / "share/man/man1").mkdir(parents=True, exist_ok=True)
    for name, source in (manuals or {}).items():
        (place.root / f"share/man/man1/{name}.1").write_text(source)


def learned(place):
    spec = tomllib.loads(place.run("cli2mcp", "spec", "tool").stdout)
    return {command["path"]: command for command in spec["command"]}


def searched(place):
    """A server whose searches see the whole program."""
    place.run("cli2mcp", "inspect", "tool")
    return place.wrap("tool", "--tools", "search")


# In each case the wanted command comes last, so that a tie would not find it.
RANKINGS = {
    "words in one passage": (
        {"a": {"summary": "One", "options": {"--x": "Dry leaves", "--y": "Warm water"}},
         "b": {"summary": "Two", "options": {"--x": "Dry water", "--y": "Warm leaves"}}},
        "leaves warm", "b"),
    "a phrase": ({"a": "Paint the house boat", "b": "Paint the boat house"}, "paint a boat house", "b"),
    "the main clause": ({"shelf": "Work on it", "crate": "Work on it"}, "dust a crate on a shelf", "crate"),
    "an aside": ({"shelf": "Work on it", "crate": "Work on it"}, "dust (shelf) crate", "crate"),
    "a web address": ({"shelf": "Work on it", "crate": "Work on it"}, "dust crate https://shelf.example", "crate"),
    "a participle": (
        {"park": "Leave a car", "fleet": {"summary": "List cars", "options": {"--all": "Not only parked ones"}}},
        "show parked cars", "fleet"),
    "a question": ({"buy": "Buy tickets", "wallet": "List tickets"}, "which tickets are there", "wallet"),
    "the program's name": ({"rack": "Keep a tool", "wash": "Rinse things well"}, "rinse a tool", "wash"),
    "a customary short name": ({"erase": "Acts at once", "rm": "Acts at once"}, "remove it", "rm"),
    "words that a name joins": ({"log": "Print entries", "login": "Begin a session"}, "log in", "login"),
    "a name of two words": ({"seal": "Acts at once", "addtag": "Acts at once"}, "tag", "addtag"),
    "a deprecated command": (
        {"mix": "Blend paint (deprecated)", "stir": "Blend paint (slowly)"}, "blend paint", "stir"),
    "an everyday command": (
        {"mix": "Blend paint", "stir": {"summary": "Blend paint", "prominent": True}}, "blend paint", "stir"),
    "a command before its group": (
        {"pen": {"summary": "List and refill pens", "runs-alone": True}, "pen fill": {}, "pen list": {}},
        "refill or list pens", "pen list"),
    "an example on a group's page": (
        {"pen": {"summary": "Pens", "examples": ["tool pen fill blue # Top up the ink"]},
         "pen list": {}, "pen fill": {}},
        "ink", "pen fill"),
    "the arguments of an example": (
        {"put": "Store things", "get": {"summary": "Show things", "examples": ["tool get kettles"]}},
        "kettles", "get"),
    "the shorter of two paths": (
        {"item": "Items", "item add": "Add an item", "add": "Add an item"}, "add an item", "add"),
}  # fmt: skip


@pytest.mark.parametrize(("commands", "query", "wanted"), RANKINGS.values(), ids=RANKINGS)
def test_what_decides_between_commands(place, commands, query, wanted):
    others = {name: f"Look after the {name}" for name in ("garden", "roof", "cellar", "porch")}
    assert best(described(place, others | commands), query)[0] == wanted


def test_odd_requests_are_answered(place):
    server = described(place, {"add": "Ajouter un café", "drop": "Drop an item"})
    assert best(server, "café") == ["add"]
    assert best(server, "drop " * 5000)[0] == "drop"
    for query in ("the of", "(", "://", "tool"):
        assert "No command matches" in server.text("tool_find_command", {"query": query})


ROOT = "Usage: tool COMMAND\n\nCommands:\n  get    Show things\n  put    Store things\n"
PUT = "Usage: tool put NAME\n\nOptions:\n  --fast   Hurry\n"
GET = "Usage: tool get NAME\n\nOptions:\n  --wide   Say more\n"


@pytest.mark.parametrize(
    "examples",
    [
        "  # Count the\n  # kettles\n  tool get k\n\n  tool get b\n",
        "  Count the kettles:\n\n    $ tool get k\n      3 found\n    $ tool get b\n",
        "  tool get k  # Count the kettles\n  tool get b\n",
        "  tool get k    Count the kettles\n  tool get [NAME]\n  tool get b\n",
        "  tool get k\n      Count the kettles\n  tool get b\n",
        "  # Count the kettles\n  tool get \\\n    k\n  tool get b\n",
    ],
)
def test_an_example_keeps_its_caption(place, examples):
    helped(place, {"": ROOT, "put": PUT, "get": f"{GET}\nExamples:\n{examples}"})
    assert learned(place)["get"]["examples"] == ["tool get k # Count the kettles", "tool get b"]
    assert best(searched(place), "kettles") == ["get"]


def test_a_first_search_reads_the_help_of_everyday_commands(place):
    rare = "".join(f"  jar-{letter}    Label jars\n" for letter in "abcdefgh")
    root = (
        f"Usage: tool COMMAND\n\nCommon commands:\n  put    Store jars\n  get    Show things\n\nOther commands:\n{rare}"
    )
    put = f"{PUT}\nExamples:\n  # Shelve jars\n  tool put j\n"
    place.shell(
        "tool",
        f"""case "$*" in
  --help) printf %s {shlex.quote(root + "  stuck    Never answers")};;
  "put --help") printf %s {shlex.quote(put)};;
  stuck*) exec sleep 60;;
  *--help) printf 'Usage: tool %s NAME\\n\\nOptions:\\n  --fast   Hurry\\n' "$1";;
  *) exit 2;;
esac""",
    )
    assert best(place.wrap("tool", "--tools", "search"), "shelve jars")[0] == "put"


def test_a_caption_is_no_part_of_the_command_line(place):
    helped(place, {"": ROOT, "put": PUT, "get": f"{GET}\nExamples:\n  # Don't say --loud twice\n  tool get k\n"})
    assert "does not fit" not in place.run("cli2mcp", "inspect", "tool").stdout
    description = place.wrap("tool").tools()["tool_get"]["description"]
    assert "Example: tool get k\n" in description and "loud" not in description


def test_a_manual_gives_the_prose_that_help_lacks(place):
    manual = """\
        .TH TOOL-GET 1
        .SH NAME
        tool-get \\- show things
        .SH DESCRIPTION
        Takes stock of the
        .I pantry.
        .SH OPTIONS
        .TP
        .B \\-\\-wide
        Say more.
        .SH EXAMPLES
        .PP
        tool get k
        .RS 4
        Counts the kettles.
        .RE
        .PP
        tool get b
        """
    helped(place, {"": ROOT, "put": PUT, "get": GET}, {"tool-get": dedent(manual)})
    assert learned(place)["get"]["examples"] == ["tool get k # Counts the kettles.", "tool get b"]
    server = searched(place)
    assert best(server, "pantry") == best(server, "kettles") == ["get"]


@pytest.mark.parametrize(
    "entry",
    [
        ".TP\n.B del NAME\nThrow a pen away. It is not recycled.\n",
        ".PP\ndel NAME\n.RS 4\nThrow a pen away. It is not recycled.\n.RE\n",
        ".SS tool pen delete - Throw a pen away. It is not recycled.\n",
        ".IP \\(bu 4\ndel: Throw a pen away. It is not recycled.\n",
        ".SS del\n.nf\ntool pen del NAME\n.fi\n.P\nThrow a pen away. It is not recycled.\n",
    ],
)
def test_a_groups_manual_describes_its_commands(place, entry):
    pages = {
        "": "Usage: tool COMMAND\n\nCommands:\n  pen    Manage pens\n  ink    Manage ink\n",
        "pen": "Usage: tool pen add NAME\n       tool pen del NAME\n",
    }
    helped(place, pages, {"tool-pen": f".TH TOOL-PEN 1\n.SH NAME\ntool-pen \\- pens\n.SH DETAILS\n{entry}"})
    commands = learned(place)
    assert commands["pen del"]["summary"] == "Throw a pen away." and "summary" not in commands["pen add"]
    assert best(searched(place), "recycle") == ["pen del"]


def test_the_title_of_a_manual_is_no_summary(place):
    page = (
        "TOOL(1)        Tool Manual        TOOL(1)\n\nKeeps things.\n\nUsage: tool NAME\n\nOptions:\n  --fast   Hurry\n"
    )
    helped(place, {"": page})
    assert learned(place)["."]["summary"] == "Keeps things."


def test_a_shortcut_follows_the_command_that_help_names_first(place):
    page = "Usage: tool {} NAME\n\nAdd an item\n\nAliases:\n  tool item add, tool add\n\nOptions:\n  --fast   Hurry\n"
    pages = {
        "": "Usage: tool COMMAND\n\nCommands:\n  add     Add an item\n  item    Manage items\n",
        "item": "Usage: tool item COMMAND\n\nCommands:\n  add     Add an item\n  drop    Drop one\n",
        **{path: page.format(path) for path in ("add", "item add")},
    }
    helped(place, pages)
    assert best(searched(place), "add something")[:2] == ["item add", "add"]


EPILOGS = {
    "argparse": """
        import argparse
        parser = argparse.ArgumentParser()
        commands = parser.add_subparsers()
        commands.add_parser("put", help="Store things", epilog="Write to the kettle makers.").add_argument("name")
        commands.add_parser("get", help="Show things", epilog="Example: %(prog)s kettles").add_argument("name")
        parser.parse_args()
        """,
    "click": """
        import click
        cli = click.Group()
        cli.add_command(click.Command("put", help="Store things", epilog="Write to the kettle makers."))
        cli.add_command(click.Command("get", short_help="Show things", epilog="Example: tool get kettles"))
        cli()
        """,
}


@pytest.mark.parametrize("source", EPILOGS.values(), ids=EPILOGS)
def test_the_examples_of_an_epilog_are_searched(place, source):
    place.python("tool", dedent(source))
    assert learned(place)["get"]["summary"] == "Show things"
    assert best(searched(place), "kettles") == ["get"]


def test_the_examples_of_an_oclif_command_are_searched(place):
    place.install("programs/stall_oclif", "tool")
    examples = {"put": [], "get": [{"command": "<%= config.bin %> get k", "description": "Count the kettles"}]}
    commands = {
        name: {"id": name, "summary": "Acts", "examples": shown, "aliases": [], "hiddenAliases": [], "args": {}}
        for name, shown in examples.items()
    }
    (place.root / "tool/oclif.manifest.json").write_text(json.dumps({"version": "1.0.0", "commands": commands}))
    assert best(searched(place), "kettles") == ["get"]


def test_the_captions_of_awsclis_examples_are_searched(place):
    package = """
        import os, sys, awscli
        from awscli.clidriver import create_clidriver
        from awscli.customizations.commands import BasicCommand
        def commands(command_table, session, **_):
            command_table.clear()
            for name in ("put", "get"):
                command_table[name] = type(name, (BasicCommand,), {"NAME": name, "DESCRIPTION": "Acts."})(session)
        driver = create_clidriver()
        driver.session.register("building-command-table.main", commands)
        awscli.__path__.insert(0, os.environ["OWN_PACKAGE"])
        sys.exit(driver.main())
        """
    (place.root / "own/examples").mkdir(parents=True)
    (place.root / "own/examples/get.rst").write_text("**Example 1: To count kettles**\n\nIt prints a ladle::\n")
    place.env |= {"OWN_PACKAGE": str(place.root / "own"), "AWS_EC2_METADATA_DISABLED": "true"}
    place.python("tool", dedent(package))
    server = searched(place)
    assert best(server, "kettles") == ["get"] and best(server, "ladle") == []
