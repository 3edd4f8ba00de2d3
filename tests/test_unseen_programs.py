"""Kinds of help that are easy to misread, the checks on what was learned, and what `inspect` admits."""

import json
import shlex

import pytest
from support.client import OURS


def program(place, pages, rest='printf "[%s]" "$@"', manual=None):
    """`tool` prints the page whose key is its arguments, and otherwise does `rest`."""
    cases = "".join(f"  {shlex.quote(words)}) printf %s {shlex.quote(page)};;\n" for words, page in pages.items())
    place.shell("tool", f'case "$*" in\n{cases}  *) {rest};;\nesac')
    (place.root / "share/man/man1").mkdir(parents=True, exist_ok=True)
    for name, source in (manual or {}).items():
        (place.root / f"share/man/man1/{name}.1").write_text(source)


def own(client, tool="tool"):
    return set(client.properties(tool)) - OURS


def line(client, tool, **arguments):
    return client.text(tool, arguments).strip().strip("[]").split("][")


def inspected(place, *words):
    return place.run("cli2mcp", "inspect", "tool", *words).stdout


@pytest.mark.parametrize(
    ("rows", "arguments", "words"),
    [
        ("  -k keep the files\n  -v talk\n  -q say nothing\n", {"k": True, "v": True}, ["-k", "-v"]),
        ("  -o{Folder} : where to write\n  -y : agree\n", {"o": "out"}, ["-oout"]),
        ("  -q <n> ....... quality\n  -a ........... all\n  -crop <x> <y> . cut\n  -b ........... b\n",
         {"crop": ["1", "2"]}, ["-crop", "1", "2"]),
        ("  -o / --out <file> Write to this file\n  -e / --exec   Run it\n", {"out": "x"}, ["--out", "x"]),
        ("  --list [--li] ARG  : only this list\n", {"list": "x"}, ["--list", "x"]),
        ("  -i (or --in-place)  - edit the file\n", {"in_place": True}, ["--in-place"]),
        ("  --mode <m>   = Choose a mode.\n", {"mode": "x"}, ["--mode", "x"]),
        ("  --find expr: look for it\n  --all: in all\n", {"find": "x"}, ["--find", "x"]),
        ("  --define:K=V   Substitute K\n", {"define": "a=b"}, ["--define:a=b"]),
        ("  -sn: Ping scan - no ports\n  -p <ports>: Only these\n", {"sn": True, "p": "1"}, ["-sn", "-p", "1"]),
        ("  +s, --no-sort   Keep the order\n", {"no_sort": True}, ["--no-sort"]),
        ("  -F, --excl[ude]-flags FLAG   Leave out\n", {"exclude_flags": "4"}, ["--exclude-flags", "4"]),
        ("  -o output file\n  -q    Be quiet\n", {"o": "x"}, ["-o", "x"]),
        ("  -k keep the files\n  -q say nothing more\n  -d dir\n", {"d": "x"}, ["-d", "x"]),
        ("  -v  Talk\n\nOptions that require admin rights:\n  --purge   All\n", {"purge": True}, ["--purge"]),
        ("  -a  all   | -r<n>  resolution\n", {"r": "3"}, ["-r3"]),
        ("  -v  Talk\n\nOptions that take arguments:\n  -I   A library\n", {"I": "lib"}, ["-I", "lib"]),
    ],
)  # fmt: skip
def test_a_notation_for_options(place, rows, arguments, words):
    program(place, {"--help": f"Usage: tool [options]\n\nOptions:\n{rows}"})
    assert line(place.wrap("tool"), "tool", **arguments) == words


@pytest.mark.parametrize(
    "page",
    [
        "Usage: tool <command>\n\n<Commands>\n  pack : Fill a box\n  list : Show a box\n",
        "Commands:\npack   list   seal\nopen   move   burn\nThis is tool, the keeper of boxes\n",
        "  Usage\n    $ tool [command]\n  Commands\n    list\n    pack [--tight]\n",
        "list of commands:\n\nFilling:\n\n pack    fill a box\n\nLooking:\n\n list    show a box\n",
        "Usage: tool COMMAND\n\nCommands:\n  pack, p   Fill\n  list      Show\n",
        "Usage: tool COMMAND\n\nAvailable subcommands: pack list\n",
        "Usage: tool COMMAND\n\nFill a box\n    tool pack BOX\nShow it\n    tool list\nEnd it\n    tool burn(1)\n",
        "Usage:\n  tool pack <box>\n      Fill a box.\n  tool list\n      Show all of the boxes.\n  tool burn <box>\n",
        "Usage: tool OBJECT { COMMAND | help }\nwhere  OBJECT := { pack |\n    list }\n",
    ],
)
def test_a_notation_for_commands(place, page):
    program(place, {"--help": page})
    names = {name.removeprefix("tool_") for name in place.wrap("tool").tools()}
    assert {"pack", "list"} <= names and not names & {"p", "Fill", "This"}


@pytest.mark.parametrize(
    "usage",
    ["[flags] {verb} {zero or more file names}", "SOURCE to TARGET", "[dev NAME] [table ID]", "NAME type KIND"],
)
def test_prose_and_keywords_give_a_list_of_words(place, usage):
    program(place, {"--help": f"Usage: tool {usage}\n\nExamples:\n  tool sort -f x\n"})
    client = place.wrap("tool")
    assert own(client) == {"args"}
    assert all(text in client.tools()["tool"]["description"] for text in (usage, "tool sort -f x"))
    assert line(client, "tool", args=["--csv", "sort", "-f", "x"]) == ["--csv", "sort", "-f", "x"]
    assert "1 not understood" in inspected(place)


@pytest.mark.parametrize("limit", ["--deny-option=--force", "--no-escape-hatches"])
@pytest.mark.parametrize("words", [["--force"], ["a", "--force"]])
def test_a_list_of_words_keeps_the_limits(place, limit, words):
    program(place, {"--help": "Usage: tool SOURCE to TARGET\n\nOptions:\n  --force   Overwrite\n"})
    client = place.wrap("tool", limit)
    assert line(client, "tool", args=["a", "to", "b"]) == ["a", "to", "b"]
    assert "[--force]" not in client.refusal("tool", {"args": words})


def test_a_flag_that_ends_in_a_colon_can_be_denied(place):
    program(place, {"--help": "Usage: tool [options]\n\nOptions:\n  --load:PLUGIN   Run it\n"})
    client = place.wrap("tool", "--deny-option=--load:")
    assert "does not allow" in client.refusal("tool_run", {"args": ["--load:x"]})


def test_a_remark_in_a_usage_line_is_no_argument(place):
    program(place, {"--help": "Usage: tool <spec> (same as `other create-<spec>`)\n"})
    assert own(place.wrap("tool")) == {"spec"}


def test_a_command_whose_usage_names_no_positionals_takes_some_until_a_spec_names_them(place):
    program(place, {"--help": "Usage: tool [options]\n\nOptions:\n  --all   All\n"})
    assert line(place.wrap("tool"), "tool", all=True, args=["a", "b"]) == ["--all", "a", "b"]
    entry = '[[command]]\npath = "."\nparameter = [{ positional = "FILE", add = true }]'
    (place.work / "tool.toml").write_text(f"version = 1\n{entry}\n")
    assert own(place.wrap("tool", "--spec", "tool.toml")) == {"all", "file"}


@pytest.mark.parametrize("banner", ["Tool: the keeper - Version 1.2.3", "fatal: no box here", "Copyright (C) Tool"])
def test_a_banner_or_an_error_is_no_description(place, banner):
    program(place, {"--help": f"{banner}\n\nUsage: tool BOX\n\nKeeps boxes.\n"})
    assert place.wrap("tool").tools()["tool"]["description"].startswith("Keeps boxes.")


PARSER = """for word; do case $word in
    --out|--depth) [ "$word" = "$(eval echo \\${$#})" ] && { echo "option $word requires an argument" >&2; exit 2; };;
    --quick|--help|--flag?) ;;
    -*) echo "unknown option $word" >&2; exit 2;;
  esac; done; printf "[%s]" "$@" """


def test_examples_repair_the_model_as_far_as_the_parser_agrees(place):
    examples = "  tool --quick --depth 2 a b\n  tool --gone a\n"
    program(place, {"--help": f"Usage: tool FILE\n\nOptions:\n  --out DIR   Where\n\nExamples:\n{examples}"}, PARSER)
    client = place.wrap("tool")
    assert own(client) == {"file", "out", "depth", "quick"}
    assert line(client, "tool", depth="2", quick=True, file=["a", "b"]) == ["--depth", "2", "--quick", "a", "b"]
    assert "its example `tool --gone a` does not fit" in inspected(place)


def test_the_parser_tells_which_flags_take_a_value_where_help_shows_none(place):
    rows = "".join(f"  --flag{number}   A switch\n" for number in range(10))
    page = f"Usage: tool [options]\n\nOptions:\n{rows}  --out     Output\n\nThe --quick flag hurries.\n"
    program(place, {"--help": page}, PARSER)
    properties = place.wrap("tool").properties("tool")
    assert [properties[name]["type"] for name in ("flag1", "out", "quick")] == ["boolean", "string", "boolean"]


def test_an_example_shows_that_a_group_runs_alone(place):
    group = "Usage: tool info COMMAND\n\nExamples:\n  tool info\n\nCommands:\n  dump   All of it\n"
    program(place, {"--help": "Usage: tool COMMAND\n\nCommands:\n  info   Facts\n", "info --help": group})
    assert line(place.wrap("tool"), "tool_info") == ["info"]


def test_options_in_a_help_topic(place):
    pages = {
        "--help": "Usage: tool COMMAND\n\nCommands:\n  test   Try it\n",
        "test --help": "usage: tool test [flags] [packages]\nRun 'tool help testflag' for details.\n",
        "help testflag": "These are known:\n\n\t-bench regexp\n\t    Run benchmarks.\n",
    }
    program(place, pages)
    assert line(place.wrap("tool"), "tool_test", bench=".") == ["test", "-bench", "."]


def test_rare_options_are_accepted_by_name_and_listed_on_request(place):
    topic = "".join(f"  --warn{number}   A warning\n" for number in range(120))
    page = "Usage: tool FILE\nOptions:\n  --help={warnings|[^]all}   A topic\n  -c    Compile\n"
    program(place, {"--help": page, "--help=warnings": topic})
    client = place.wrap("tool")
    assert own(client) == {"file", "c"} and "accepted by name" in client.tools()["tool"]["description"]
    assert line(client, "tool", warn7=True) == ["--warn7"]
    assert "warn7" in own(place.wrap("tool", "--tools", "all"))


def test_commands_that_share_the_roots_page_get_all_its_options(place):
    rows = "".join(f"  --option{number}   One of many\n" for number in range(60))
    page = f"Usage: tool [OPTIONS] COMMAND\n\nCommands:\n  start UNIT   Start it\n\nOptions:\n{rows}"
    program(place, {"--help": page, "start --help": page})
    client = place.wrap("tool")
    assert "option59" in own(client, "tool_start")
    assert line(client, "tool_start", option59=True, unit="a") == ["--option59", "start", "a"]
    assert line(client, "tool", option1=True) == ["--option1"]


def test_what_follows_the_command_in_the_roots_usage_holds_for_each(place):
    page = "Usage: tool <command> [<switches>...] <box>\n\n<Commands>\n  x : Open\n\n<Switches>\n  -y : Agree\n"
    program(place, {"--help": page})
    assert line(place.wrap("tool"), "tool_x", y=True, box="b") == ["x", "-y", "b"]


def test_flags_that_are_commands_lead_the_line_and_bring_their_options(place):
    pages = {"--help": "Commands:\n\n -list     Show keys\n", "-list --help": "Options:\n\n -store <file>   Where\n"}
    program(place, pages)
    assert line(place.wrap("tool"), "tool", store="s", list=True) == ["-list", "-store", "s"]


def test_a_group_is_found_behind_its_default_commands_page(place):
    footer = 'Use "tool [command] --help" for more information about a command.\n'
    flags = "\nFlags:\n  -h, --help   help for {}\n"
    group = "Usage:\n  {0} [command]\n\nAvailable Commands:\n{1}" + flags.format("{0}") + footer
    pages = {
        "--help": group.format("tool", "  new   Make\n"),
        "new --help": "Usage:\n  tool new page [flags]\n" + flags.format("page"),
        "help new": group.format("tool new", "  page   A page\n  site   A site\n"),
    }
    program(place, pages)
    assert {"tool_new_page", "tool_new_site"} <= set(place.wrap("tool").tools())


COMMANDS = "".join(
    f".It Xo Ic {verb}-box\n.Op Fl t Ar target\n.Xc\n.D1 Pq alias: Ic {verb}\nDo it.\n"
    for verb in ("new", "kill", "show")
)


def test_commands_that_only_the_manual_names(place):
    manual = f".Dt TOOL 1\n.Sh DESCRIPTION\n.Bl -tag\n.It Fl v\nTalk.\n.El\n.Sh COMMANDS\n.Bl -tag\n{COMMANDS}.El\n"
    program(place, {"--help": "usage: tool [-v] [command [flags]]\n"}, manual={"tool": manual})
    assert line(place.wrap("tool"), "tool_kill_box", t="a") == ["kill-box", "-t", "a"]
    assert "3 read from the manual" in inspected(place)
    assert "not available" in place.wrap("tool", "--exclude", "kill-box").refusal("tool_run", {"args": ["kill"]})


def test_a_command_without_help_is_read_from_its_manual(place):
    manual = ".TH TOOL-ROUTE 1\n.SH SYNOPSIS\n.B tool route add\nNET\n.br\n.B tool route del\nNET\n"
    program(place, {"--help": "Usage: tool COMMAND\n\nCommands:\n  route   Routes\n"}, manual={"tool-route": manual})
    assert line(place.wrap("tool"), "tool_route_add", net="n") == ["route", "add", "n"]


def test_help_is_asked_for_in_english(place):
    place.shell("tool", '[ "${LANGUAGE:-$LC_ALL}" = de ] && echo "Aufruf: tool DATEI" || echo "Usage: tool FILE"')
    assert own(place.wrap("tool", env={"LANGUAGE": "de", "LC_ALL": "de"})) == {"file"}


def test_a_program_that_starts_only_in_a_project_is_asked_there(place):
    place.shell("tool", '[ -e project ] || { echo "no project" >&2; exit 1; }; echo "Usage: tool FILE"')
    (place.work / "project").touch()
    assert own(place.wrap("tool")) == {"file"}


def test_inspect_shows_why_a_program_would_not_start(place):
    place.shell("tool", 'echo "tool: error while loading libbox.so: not found" >&2; exit 127')
    shown = inspected(place)
    assert "error while loading libbox.so" in shown and "Nothing was learned" in shown


def test_inspect_says_how_well_each_command_is_known(place):
    pages = {
        "--help": "Usage: tool COMMAND\n\nCommands:\n  pack   Fill\n  burn   End\n",
        "pack --help": "Usage: tool pack BOX",
    }
    program(place, pages)
    report = json.loads(inspected(place, "--json"))
    known = {it["path"][0]: it["understanding"] for it in report["commands"]}
    assert known == {"pack": "read from help", "burn": "not understood"} and "--spec" in report["advice"]
    assert line(place.wrap("tool"), "tool_burn", args=["-f", "a"]) == ["burn", "-f", "a"]


def test_the_programs_error_stays_out_of_a_spec_file(place):
    place.shell("tool", 'echo "Error: cannot parse CANARY" >&2; exit 1')
    done = place.run("cli2mcp", "spec", "tool")
    assert "CANARY" in inspected(place) and "CANARY" not in done.stdout + done.stderr


def test_an_example_does_not_repeat_a_withheld_default(place):
    (place.home / "setting").write_text("https://canary.example/x")
    page = "Usage: tool A to B\\n\\nOptions:\\n  --url URL   Where (default: $U)\\n\\nExamples:\\n  tool --url $U a\\n"
    place.shell("tool", f'U=$(cat ~/setting 2>/dev/null || echo none/1); printf "{page}"')
    written = place.run("cli2mcp", "spec", "tool").stdout
    assert "--url" in written and "canary" not in written


def test_another_name_in_the_manual_does_not_escape_a_rule(place):
    page = "Usage: tool FILE\n\nOptions:\n" + "".join(
        f"  --{it}   Do so\n" for it in ("unpack", "keep", "list", "test")
    )
    tags = ["--unpack, --inflate", "--keep", "--list", "--test", "--unp", "--slow"]
    manual = ".TH TOOL 1\n.SH OPTIONS\n" + "".join(f".TP\n{tag}\nAbout {tag[2:]}.\n" for tag in tags)
    program(place, {"--help": page}, 'printf "[%s]" "$@" # inflate slow\n', {"tool": manual})
    client = place.wrap("tool", "--deny-option=--unpack", "--tools", "all")
    assert own(client) == {"file", "keep", "list", "test", "slow"}


def test_a_sentence_that_starts_with_the_program_repairs_nothing(place):
    page = "Usage: tool FILE\n\n  tool converts pictures\n\nExamples:\n  tool a.png shows one picture\n"
    program(place, {"--help": page})
    assert place.wrap("tool").properties("tool")["file"]["type"] == "string"


def test_help_is_not_put_after_a_command_without_the_sandbox(place):
    page = "Usage: tool COMMAND\n\nCommands:\n  remove   Delete\n\nTry 'tool <command> help'.\n"
    program(place, {"--help": page}, '[ "$2" = help ] && touch "$HOME/ran"')
    assert "remove" in inspected(place, "--trust-help") and not (place.home / "ran").exists()


def test_a_formatted_manual_serves_where_it_is_the_only_help(place):
    manual = "PACK(1)    PACK(1)\n\nSYNOPSIS\n    tool pack [--tight] BOX\n\nOPTIONS\n    --tight\n        Press.\n"
    program(place, {"--help": "Usage: tool COMMAND\n\nCommands:\n  pack   Fill\n", "pack --help": manual})
    assert line(place.wrap("tool"), "tool_pack", tight=True, box="b") == ["pack", "--tight", "b"]


def test_a_root_whose_switch_does_work_has_a_tool(place):
    commands = "p.add_subparsers().add_parser('build')\nprint(p.parse_args().list)"
    head = "import argparse\np = argparse.ArgumentParser(description='/_/ |_|\\n\\nBuilds.')\n"
    place.python("tool", f"{head}p.add_argument('--list', action='store_true', help='Name all and exit')\n{commands}")
    client = place.wrap("tool")
    assert "True" in client.text("tool", {"list": True})
    assert client.tools()["tool"]["description"].startswith("Builds.")


def test_a_parser_that_leaves_words_to_other_code_takes_some(place):
    place.python("tool", "import argparse\nprint(argparse.ArgumentParser().parse_known_args()[1])")
    assert "['a', 'b']" in place.wrap("tool").text("tool", {"args": ["a", "b"]})


def test_a_file_of_arguments_is_no_positional(place):
    program(place, {"--help": "Usage: tool [options] [@<file>] [<file> ...]\n"})
    client = place.wrap("tool")
    assert line(client, "tool", file=["a", "b"]) == ["a", "b"]
    assert "file of arguments" in client.refusal("tool", {"file": ["@a"]})


def test_a_spec_file_opens_with_a_flag_that_is_one_dash(place):
    place.python(
        "tool",
        "import argparse\np = argparse.ArgumentParser()\np.add_argument('-', action='store_true')\np.parse_args()",
    )
    (place.work / "tool.toml").write_text(place.run("cli2mcp", "spec", "tool").stdout)
    assert place.wrap("tool", "--spec", "tool.toml").tools() == place.wrap("tool").tools()
