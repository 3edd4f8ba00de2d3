"""Spec files: complete ones, corrections, options and mistakes."""

import json
import re
import tomllib

import jsonschema
import pytest
from support.place import FIXTURES, ROOT

ADD = '[[command]]\npath = "item add-new"\n'
PARAMETER = "[[command.parameter]]\n"


@pytest.fixture
def shop(place):
    return place.install("programs/shop_click.py", "shop")


def write(place, body, name="shop.toml"):
    path = place.work / name
    path.parent.mkdir(exist_ok=True)
    path.write_text("version = 1\n" + body)
    return path


def printed(place, *argv):
    done = place.run(*argv)
    assert done.returncode == 0, done.stderr
    return done.stdout


def command_line(place, *argv):
    return printed(place, "cli2mcp", "call", "--dry-run", *argv)


@pytest.mark.parametrize("source", ["auto", "help"])
@pytest.mark.parametrize("fixture", ["shop_click.py", "shop_argparse.py", "shop_typer.py", "shop_commander.cjs"])
def test_a_written_file_gives_the_same_tools_and_lines_with_no_probing(place, fixture, source):
    place.install(f"programs/{fixture}", "shop")
    call = "shop_item_add_new", json.dumps({"title": "-t", "name": "--x", "profile": "a=b"})
    tools = place.wrap("shop", "--source", source).tools()
    line = command_line(place, "shop", "--source", source, *call)
    (place.work / "shop.toml").write_text(printed(place, "cli2mcp", "spec", "shop", "--source", source))

    place.shell("shop", f"touch {place.work}/probed")
    served = place.serve("cli2mcp", "wrap", "--spec", "shop.toml", "--trust-help")
    assert served.tools() == tools
    assert "--count" in served.text("shop_help", {"path": "item add-new"})
    assert command_line(place, "--spec", "shop.toml", *call) == line
    assert not (place.work / "probed").exists()


def test_a_written_file_keeps_fixed_arguments_and_limits(place, shop):
    flags = "--deny-option=--price", "--timeout", "9", "--", "--profile", "dev", "item"
    (place.work / "shop.toml").write_text(printed(place, "cli2mcp", "spec", "shop", *flags))
    served = place.serve("cli2mcp", "wrap", "--spec", "shop.toml")
    assert served.tools() == place.wrap("shop", *flags).tools()
    assert json.loads(served.text("shop_item_add_new", {"title": "t"}))["profile"] == "dev"


def test_a_correction_can_follow_a_complete_file(place, shop):
    written = printed(place, "cli2mcp", "spec", "shop")
    (place.work / "shop.toml").write_text(f"{written}{ADD}{PARAMETER}flag = '--count'\npin = 7")
    assert "--count=7" in command_line(place, "--spec", "shop.toml", "item add-new", '{"title": "t"}')
    (place.work / "shop.toml").write_text(f"{written}{ADD}{PARAMETER}flag = '--cuont'\npin = 7")
    assert "`--count`" in place.run("cli2mcp", "inspect", "--spec", "shop.toml", "item add-new").stderr


def test_a_slip_in_a_correction_adds_no_command(place, shop):
    written = printed(place, "cli2mcp", "spec", "shop")
    (place.work / "shop.toml").write_text(f"{written}[[command]]\npath = 'itme'\nskip = true")
    done = place.run("cli2mcp", "inspect", "--spec", "shop.toml")
    assert done.returncode == 2
    assert "Did you mean `item`?" in done.stderr


def test_variables_are_written_by_name_alone(place):
    place.shell("say", 'case $1 in -h|--help) echo "Usage: say [WORD]";; *) echo "$KEY";; esac')
    text = printed(place, "cli2mcp", "spec", "say", "--env", "KEY=hunter2")
    assert "hunter2" not in text
    (place.work / "say.toml").write_text(text)
    assert re.search(r"say.toml:\d+: `KEY` has no value", place.run("cli2mcp", "wrap", "--spec", "say.toml").stderr)
    assert place.serve("cli2mcp", "wrap", "--spec", "say.toml", env={"KEY": "a"}).text("say").strip() == "a"
    assert place.serve("cli2mcp", "wrap", "--spec", "say.toml", "--env", "KEY=b").text("say").strip() == "b"


def test_parameters_are_fixed_hidden_and_skipped(place, shop):
    write(
        place,
        f"""{ADD}description = "Stock one."\ntitle = "Stock"\ndestructive = true\ntool-name = "stock"
        {PARAMETER}flag = "--name"\nname = "label"\nchoices = ["a", "b"]\nrequired = true\ndescription = "A or B."
        {PARAMETER}flag = "--kind"\nhidden = true
        {PARAMETER}flag = "--price"\nskip = true
        {PARAMETER}positional = "title"\ndescription = "What it is."
        """,
    )
    served = place.wrap("shop", "--spec", "shop.toml")
    tool = served.tools()["stock"]
    properties = tool["inputSchema"]["properties"]
    assert tool["description"].startswith("Stock one.")
    assert (tool["title"], tool["annotations"]["destructiveHint"]) == ("Stock", True)
    assert properties["label"]["enum"] == ["a", "b"]
    assert "What it is." in properties["title"]["description"]
    assert not {"name", "kind", "price"} & set(properties)
    assert "count" in properties

    sent = {"title": "t", "label": "a"}
    assert json.loads(served.text("stock", sent | {"extra_args": ["--kind=raw"]}))["kind"] == "raw"
    assert "--price" in served.refusal("stock", sent | {"extra_args": ["--price=1"]})


def test_an_entry_changes_only_what_it_says(place):
    long = "It goes on. " * 60
    place.shell("talk", f"printf 'Usage: talk [OPTIONS]\\n\\nOptions:\\n  --aa  {long}\\n  --bb  {long}\\n'")
    write(place, f"[[command]]\npath = '.'\n{PARAMETER}flag = '--bb'\ndescription = '{long}'")
    learned, amended = (
        place.wrap("talk").properties("talk"),
        place.wrap("talk", "--spec", "shop.toml").properties("talk"),
    )
    assert amended["aa"] == learned["aa"]
    assert amended["bb"]["description"] == long != learned["bb"]["description"]


def test_a_pin_is_sent_unseen_and_cannot_be_overridden(place, shop):
    write(place, f'{ADD}{PARAMETER}flag = "--count"\npin = 7')
    served = place.wrap("shop", "--spec", "shop.toml")
    assert "count" not in served.properties("shop_item_add_new")
    assert json.loads(served.text("shop_item_add_new", {"title": "t"}))["count"] == 7
    assert json.loads(served.text("shop_run", {"args": ["item", "add-new", "t"]}))["count"] == 7
    served.refusal("shop_item_add_new", {"title": "t", "count": 1})
    served.refusal("shop_item_add_new", {"title": "t", "extra_args": ["--count=1"]})
    served.refusal("shop_run", {"args": ["item", "add-new", "--count", "1", "t"]})


def test_a_parents_option_is_pinned_for_one_command(place, shop):
    write(place, f'{ADD}{PARAMETER}flag = "--profile"\npin = "dev"')
    served = place.wrap("shop", "--spec", "shop.toml")
    assert json.loads(served.text("shop_item_add_new", {"title": "t"}))["profile"] == "dev"
    served.refusal("shop_item_add_new", {"title": "t", "profile": "live"})
    served.refusal("shop_run", {"args": ["--profile", "live", "item", "add-new", "t"]})


def test_commands_are_added_with_their_settings(place):
    place.shell("mute", 'case $1 in find) echo "[\\"$2\\"]"; exit 1;; wait) exec sleep 60;; *) exit 2;; esac')
    write(
        place,
        f"""[[command]]\npath = "."\nadd = true\nsyntax = {{ like = "getopt" }}
        [[command]]\npath = "find"\nadd = true\nsuccess-codes = [0, 1]\noutput-schema = {{ type = "array" }}
        {PARAMETER}flag = "--depth"\nadd = true\ntakes = "one"\ntype = "integer"
        [[command]]\npath = "wait"\nadd = true\ntimeout = 0.2
        [[command]]\npath = "wipe"\nadd = true\nconfirm = true
        """,
    )
    served = place.wrap("mute", "--spec", "shop.toml")
    assert served.call("mute_find", {"depth": 2})["structuredContent"] == {"result": ["--depth=2"]}
    assert "0.2" in served.refusal("mute_wait")
    assert re.search("approv|confirm", served.refusal("mute_wipe"))


def test_a_skipped_command_is_neither_probed_nor_reachable(place):
    usage = "Usage: two COMMAND\n\nCommands:\n  keep  Keep it\n  wipe  Wipe it\n"
    place.shell("two", f'echo "$@" >> {place.work}/log; [ $1 = keep ] && echo "Usage: two keep" || echo "{usage}"')
    write(place, '[[command]]\npath = "wipe"\nskip = true')
    served = place.wrap("two", "--spec", "shop.toml", "--trust-help")
    assert "two_keep" in served.tools()
    assert "two_wipe" not in served.tools()
    served.refusal("two_run", {"args": ["wipe"]})
    assert "wipe" not in (place.work / "log").read_text()


def test_flags_win_lists_add_up_and_paths_follow_the_file(place, shop):
    options = '[options]\nname = "filed"\ndeny-option = ["--price"]\naudit = "audit.jsonl"'
    spec = write(place, f'program = "./tool"\ninstructions = "Be brief."\n{options}', "conf/shop.toml")
    shop.rename(spec.with_name("tool"))
    served = place.serve("cli2mcp", "wrap", "--spec", "conf/shop.toml", "--name", "flagged", "--deny-option=--kind")
    assert served.greet()["instructions"] == "Be brief."
    assert not {"price", "kind"} & set(served.properties("flagged_item_add_new"))
    served.text("flagged_item_add_new", {"title": "t"})
    assert spec.with_name("audit.jsonl").read_text()


@pytest.mark.parametrize(
    ("body", "line", "message"),
    [
        ("\nprogram = shop", 3, "not valid TOML"),
        (f"{ADD}tool-name = 't'\n[[command]]\npath = 'item'\ntool-name = 't'", 7, "already has this tool name"),
        ("compleet = true", 2, "`complete`"),
        ("[options]\n\nread_only = true", 4, "`read-only`"),
        ("[options]\nmax-output = 'lots'", 3, "whole number"),
        ("[options]\ntools = 'serch'", 3, "`search`"),
        ("[options]\nexclude = [\n'item',\n'itme']", 5, "`item`"),
        ("[command]\npath = 'item'", 2, "[[double brackets]]"),
        ("[[command]]\npath = 'item add-nwe'", 3, "`add-new`"),
        (f"{ADD}sucess-codes = [1]", 4, "`success-codes`"),
        (f"{ADD}timeout = -1", 4, "seconds"),
        (f"{ADD}rules = [{{ at-most-one = ['--name', '--knd'] }}]", 4, "`--kind`"),
        (f"{ADD}{PARAMETER}flag = '--cuont'", 5, "`--count`"),
        (f"{ADD}{PARAMETER}flag = '--profile'", 5, "belongs to the command `.`"),
        (f"{ADD}{PARAMETER}positional = 'titel'", 5, "(?i)`title`"),
        (f"{ADD}{PARAMETER}flag = '--count'\npin = 'many'", 6, "does not fit"),
        (f"{ADD}{PARAMETER}flag = '--kind'\npin = 'half-don'", 6, "half-done"),
        (f"{ADD}{PARAMETER}flag = '--name'\npin = 3.10", 6, "in quotes"),
    ],
)
def test_a_mistake_is_reported_with_its_line(place, shop, body, line, message):
    write(place, body)
    done = place.run("cli2mcp", "inspect", "shop", "--spec", "shop.toml")
    assert done.returncode == 2
    assert f"shop.toml:{line}: " in done.stderr
    assert re.search(message if message.startswith("(?") else re.escape(message), done.stderr), done.stderr


def test_a_mistake_stops_the_server(place, shop):
    write(place, "[[command]]\npath = 'itme'")
    served = place.wrap("shop", "--spec", "shop.toml")
    assert served.process.wait(30) == 2
    assert "shop.toml:3" in served.stderr()


def test_a_newer_format_is_refused_before_its_keys(place, shop):
    (place.work / "shop.toml").write_text("novelty = 1\nversion = 2\n")
    done = place.run("cli2mcp", "wrap", "shop", "--spec", "shop.toml")
    assert done.returncode == 2
    assert "newer cli2mcp" in done.stderr


def test_a_file_from_windows_reads_the_same(place, shop):
    spec = write(place, f'{ADD}description = """One.\nTwo."""\n')
    tools = place.wrap("shop", "--spec", spec).tools()
    text = spec.read_text().replace("\n", "\r\n")
    spec.write_bytes(text.encode("utf-8-sig"))
    assert place.wrap("shop", "--spec", spec).tools() == tools
    spec.write_bytes(text.encode("utf-16"))
    assert "UTF-8" in place.run("cli2mcp", "wrap", "shop", "--spec", spec).stderr


def test_a_derived_app_takes_a_spec_file(place):
    (place.work / "todo.toml").write_text(printed(place, "todo", "mcp", "spec"))
    assert place.serve("todo", "mcp", "serve", "--spec", "todo.toml").tools() == (
        place.serve("todo", "mcp", "serve").tools()
    )
    write(place, f'[[command]]\npath = "add"\n{PARAMETER}flag = "--priority"\npin = 1', "todo.toml")
    served = place.serve("todo", "mcp", "serve", "--spec", "todo.toml")
    served.text("todo_add", {"title": "t"})
    assert served.call("todo_list")["structuredContent"]["result"] == [{"title": "t", "priority": 1}]

    write(place, 'program = "git"', "todo.toml")
    assert "todo.toml:2" in place.run("todo", "mcp", "serve", "--spec", "todo.toml").stderr


def test_the_committed_schema_is_current_and_fits_real_files(place, shop):
    schema = json.loads(printed(place, "cli2mcp", "spec", "--schema"))
    committed = json.loads((ROOT / "docs/spec.schema.json").read_text())
    assert schema == committed, "run: cli2mcp spec --schema > docs/spec.schema.json"
    validator = jsonschema.Draft7Validator(schema)
    validator.validate(tomllib.loads((FIXTURES / "specs/version-1.toml").read_text()))
    validator.validate(tomllib.loads(printed(place, "cli2mcp", "spec", "shop")))
    assert not validator.is_valid({"version": 1, "options": {"read_only": True}})


def test_the_frozen_sample_keeps_its_meaning(place):
    """Its options cannot all hold at once, so they are only read; a unit test does that."""
    place.shell("kiln", "exit 1")
    sample = (FIXTURES / "specs/version-1.toml").read_text()
    (place.work / "kiln.toml").write_text(re.sub(r"(?s)\[options\].*?\n\n", "", sample))
    sent = {"verbose": 2, "cone": "6k", "glaze": ["ash", "salt"], "vent": False, "schedule": "slow", "pots": ["-a"]}
    words = command_line(place, "--spec", "kiln.toml", "fire_pots", json.dumps(sent)).split()[1:]
    assert " ".join(words) == (
        "--site north oven --metric --verbose --verbose upper fire --cone=6k --glaze=ash,salt --no-vent slow -- -a"
    )


def test_the_examples_in_the_manual_fit_the_schema():
    validator = jsonschema.Draft7Validator(json.loads((ROOT / "docs/spec.schema.json").read_text()))
    examples = re.findall(r"(?s)```toml\n(.*?)```", (ROOT / "docs/spec.md").read_text())
    assert examples
    for example in examples:
        validator.validate({"version": 1} | tomllib.loads(example))


@pytest.mark.parametrize(
    ("entry", "sent"),
    [
        ('positional = "COMMAND"\npin = "ls"', {"arg": ["a"]}),
        ('positional = "COMMAND"\nchoices = ["ls"]', {"command": "ls", "arg": ["a"]}),
        ('positional = "ARG"\nname = "words"', {"command": "ls", "words": ["a"]}),
    ],
)
def test_an_entry_can_keep_a_command_apart_from_its_arguments(place, entry, sent):
    (place.work / "s.toml").write_text(f'version = 1\n[[command]]\npath = "."\n[[command.parameter]]\n{entry}\n')
    line = command_line(place, "--spec", "s.toml", "timeout", "timeout", json.dumps({"duration": "5", **sent}))
    assert line.split()[1:] == ["5", "ls", "a"]


def test_a_list_whose_end_a_complete_file_does_not_state_ends_the_line(place):
    place.shell("seek", "exit 1")
    (place.work / "s.toml").write_text("""version = 1
program = "seek"
complete = true
[[command]]
path = "."
syntax = { like = "clap" }
parameter = [{ positional = "pattern" }, { flag = "--exec", takes = "many" }]""")
    line = command_line(place, "--spec", "s.toml", "seek", json.dumps({"exec": ["rm", "x"], "pattern": "tmp"}))
    assert line.split()[1:] == ["tmp", "--exec", "rm", "x"]
