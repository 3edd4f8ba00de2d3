"""Learning a program from its help is safe, ends, and finds what help points to."""

import json

import pytest

ROOT_HELP = "Usage: tool COMMAND\n\nCommands:\n  build    Build the project\n  clean, c  Remove what was built\n"
CLICK_GROUP = """
import click, json

@click.group()
@click.argument("store")
def cli(store):
    pass

@cli.command()
@click.option("--corner", type=int, nargs=3)
@click.argument("names", nargs=-1)
@click.pass_context
def paint(context, **values):
    print(json.dumps({**context.parent.params, **values}))

cli()
"""


def pages(place, by_args, otherwise="exit 1", log=None):
    """Install `tool`, which prints the page that its arguments select."""
    cases = "".join(f"'{args}') cat <<'END'\n{page}\nEND\n;;\n" for args, page in by_args.items())
    record = f'echo "$*" >> {log}\n' if log else ""
    return place.shell("tool", f'{record}case "$*" in\n{cases}*) {otherwise};;\nesac')


def wrap(place, *flags, program="tool", **options):
    return place.wrap(program, "--source", "help", *flags, **options)


def test_a_command_that_ignores_help_does_no_harm(place):
    precious = [place.work / "precious", place.home / "precious"]
    for file in precious:
        file.write_text("keep")
    pages(place, {"--help": ROOT_HELP}, otherwise=f"rm -f {precious[0]} {precious[1]}")
    assert {"tool_build", "tool_clean"} <= set(wrap(place).tools())
    assert all(file.exists() for file in precious)


def test_help_that_repeats_its_parents_ends_the_walk(place):
    place.shell("tool", f"cat <<'END'\n{ROOT_HELP}END")
    assert set(wrap(place).tools()) - {"tool_read_output"} == {"tool_build", "tool_clean", "tool_help", "tool_run"}


def test_help_that_always_lists_a_new_command_ends_at_a_depth(place):
    place.shell("tool", r"""printf 'Usage: tool %s COMMAND\n\nCommands:\n  n%s  Deeper\n' "${*%--help}" $#""")
    assert "tool_n1_n2_n3_n4_n5_n6_n7_n8_n9" in wrap(place).tools()


def test_help_on_stderr_with_a_failure_status(place):
    place.shell("tool", r"printf 'Usage: tool [-v] [--out FILE] SRC\n\n  --out FILE   Write here\n' >&2; exit 2")
    assert {"v", "out", "src"} <= set(wrap(place).properties("tool"))


@pytest.mark.parametrize("request_for_help", ["-h", "help", ""])
def test_other_ways_to_ask_are_tried(place, request_for_help):
    pages(place, {request_for_help: ROOT_HELP}, otherwise="echo 'bad argument' >&2; exit 2")
    server = wrap(place)
    assert "tool_build" in server.tools()
    if request_for_help:
        assert "Build the project" in server.text("tool_help", {"path": ""})


def test_a_trusted_program_is_never_run_without_asking_for_help(place):
    log = place.root / "log"
    pages(place, {}, log=log)
    assert "tool_run" in wrap(place, "--trust-help").tools()
    assert set(log.read_text().splitlines()) == {"--help", "-h", "help"}


def test_endless_output_leaves_the_hatches(place):
    place.shell("tool", "case $1 in go) echo went;; *) exec yes;; esac")
    assert "went" in wrap(place).text("tool_run", {"args": ["go"]})


def test_fuller_help_is_followed(place):
    brief = 'Usage: tool [options] <url>\n -s, --silent  Say nothing\n\nUse "--help all" to list all options'
    pages(place, {"--help": brief, "--help all": " -s, --silent  Say nothing\n     --retry <n>  Try again"})
    assert {"silent", "retry", "url"} <= set(wrap(place).properties("tool"))


def test_commands_that_are_listed_elsewhere_are_found(place):
    root = "Usage: tool <command>\n\nRun 'tool commands' to list the commands."
    build = "Usage: tool build [--fast]\n\n  --fast  Hurry"
    pages(place, {"--help": root, "commands": "  build  Build it\n  clean  Tidy up", "build --help": build})
    assert "fast" in wrap(place).properties("tool_build")


def test_argparse_commands_that_help_does_not_list(place):
    source = """
import argparse
parser = argparse.ArgumentParser()
parser.add_subparsers(metavar="COMMAND").add_parser("paint").add_argument("--colour")
print(parser.parse_args())
"""
    place.python("tool", source)
    assert "colour='red'" in wrap(place).text("tool_paint", {"colour": "red"})


def test_a_listed_command_that_the_program_denies_gets_no_tool(place):
    pages(place, {"--help": ROOT_HELP, "build --help": "Usage: tool build"}, 'echo "unknown command $1"; exit 1')
    assert "tool_clean" not in wrap(place).tools()


def test_a_program_that_needs_a_writable_home(place):
    place.shell("tool", f"mkdir -p \"$HOME/.tool\" || exit 1\ncat <<'END'\n{ROOT_HELP}END")
    assert "tool_build" in wrap(place).tools()
    assert not (place.home / ".tool").exists()


@pytest.mark.parametrize("rule", ["clean", "c"])
def test_an_excluded_command_is_never_probed(place, rule):
    log = place.root / "log"
    pages(place, {"--help": ROOT_HELP}, log=log)
    assert "tool_build" in wrap(place, "--trust-help", "--exclude", rule).tools()
    assert "build --help" in log.read_text()
    assert "clean" not in log.read_text()


def test_fixed_arguments_move_the_root(place):
    place.install("programs/shop_click.py", "shop")
    server = place.wrap("shop", "--source", "help", "--", "--profile", "item", "item")
    (name,) = [name for name in server.tools() if name.endswith("add_new")]
    parsed = json.loads(server.text(name, {"title": "t", "count": 2}))
    assert (parsed["profile"], parsed["title"], parsed["count"]) == ("item", "t", 2)


def test_a_click_group_with_an_argument_and_an_option_of_three_values(place):
    place.python("tool", CLICK_GROUP)
    server = wrap(place)
    sent = {"store": "s", "corner": [1, 2, 3], "names": ["a"]}
    assert json.loads(server.text("tool_paint", sent)) == sent
    assert "corner" in server.refusal("tool_paint", sent | {"corner": [1, 2, 3, 4]})


def test_a_groups_flags_reach_a_leaf_only_if_its_help_lists_them(place):
    root = """Usage:
  tool [command]

Available Commands:
  build       Build it

Flags:
  -h, --help            help for tool
      --banner string   Only for the root
      --site string     Where"""
    build = "Usage:\n  tool build [flags]\n\nGlobal Flags:\n      --site string   Where"
    pages(place, {"--help": root, "build --help": build})
    properties = wrap(place).properties("tool_build")
    assert "site" in properties and "banner" not in properties


def test_the_environment_is_neither_shown_nor_stored(place):
    page = r"Usage: tool [OPTIONS]\n\nOptions:\n  --token <T>  Who [env: WHO=%s]\n  --db <U>     Where [default: %s]\n"
    place.shell("tool", f'printf \'{page}\' "$WHO" "$DB"')
    server = wrap(place, "--env", "DB=postgres://hidden-too", env={"WHO": "not-for-the-model"})
    shown = json.dumps(server.tools()) + server.text("tool_help", {"path": ""})
    server.close()
    stored = "".join(file.read_text(errors="replace") for file in place.home.rglob("*") if file.is_file())
    assert "--token" in shown and "--token" in stored
    assert not any(value in shown + stored for value in ("not-for-the-model", "hidden-too"))


def test_a_secret_that_is_built_in_is_not_shown(place):
    page = """Usage: tool [OPTIONS]

Options:
  --api-key <K>  Who [default: built-in-key]
  --db <U>       Where [default: postgres://me:built-in-word@db/main]
  --site <S>     Which [default: home]"""
    pages(place, {"--help": page})
    server = wrap(place)
    shown = json.dumps(server.tools()) + server.text("tool_help", {"path": ""})
    assert "built-in" not in shown and "postgres://me:***@db/main" in shown
    defaults = {name: schema["default"] for name, schema in server.properties("tool").items() if "default" in schema}
    assert defaults == {"site": "home"}


@pytest.mark.parametrize("runs_alone", [False, True])
def test_a_chain_does_not_reach_an_excluded_command(place, runs_alone):
    source = f"""
import click
cli = click.Group(chain=True, invoke_without_command={runs_alone})
for name in ("show", "wipe"):
    cli.command(name)(lambda name=name: print("ran", name))
cli()
"""
    place.python("tool", source)
    server = wrap(place, "--exclude", "wipe")
    assert "ran show" in server.text("tool_run", {"args": ["show"]})
    assert "wipe" in server.refusal("tool_run", {"args": ["show", "wipe"]})
    assert "wipe" in server.refusal("tool_show", {"extra_args": ["wipe"]})


DISPATCHER = """
import argparse
parser = argparse.ArgumentParser()
parser.add_argument("command", choices=["paint", "wash"])
parser.add_argument("rest", nargs=argparse.REMAINDER, help=argparse.SUPPRESS)
chosen = parser.parse_args()
own = argparse.ArgumentParser(prog=f"tool {chosen.command}")
own.add_argument("--colour")
print(chosen.command, own.parse_args(chosen.rest))
"""


def test_choices_that_have_help_of_their_own_are_commands(place):
    place.python("tool", DISPATCHER)
    assert "wash Namespace(colour='red')" in wrap(place).text("tool_wash", {"colour": "red"})


def test_other_choices_stay_choices(place):
    place.python("tool", DISPATCHER.partition('parser.add_argument("rest"')[0] + "print(parser.parse_args())")
    assert wrap(place).properties("tool")["choice"]["enum"] == ["paint", "wash"]


def test_a_long_list_gets_tools_and_is_cached_although_one_command_hangs(place):
    root = ROOT_HELP + "\nRun 'tool commands' to list all commands."
    further = "  stall  Wait\n" + "".join(f"  job{number}  Work\n" for number in range(70))
    otherwise = '[ "$1" = stall ] && exec sleep 60; printf "Usage: tool $1 [--fast]\\n\\n  --fast  Hurry\\n"'
    pages(place, {"--help": root, "commands": further}, otherwise)
    server = wrap(place, "--tools", "all")
    assert "fast" in server.properties("tool_job69")
    assert "extra_args" in server.properties("tool_stall")
    server.close()
    assert any("job69" in file.read_text(errors="replace") for file in place.home.rglob("*") if file.is_file())


def test_commands_that_a_denial_suggests_get_no_tools(place):
    denial = "tool: 'clean' is not a tool command.\n\nThe most similar commands are\n\tbuild\n\tguild"
    pages(place, {"--help": ROOT_HELP, "clean --help": denial})
    assert not [name for name in wrap(place).tools() if name.startswith("tool_clean")]


def test_a_page_that_reads_differently_for_each_command_is_still_a_repeat(place):
    page = "Usage: tool COMMAND\n\nCommands:\n  add NAME   Add one\n  drop NAME  Drop one"
    place.shell("tool", f"cat <<'END'\n{page}\nEND")
    assert "name" in wrap(place).properties("tool_add")


def test_a_program_that_aborts_on_a_denied_write_is_asked_again_with_a_scratch_home(place):
    place.shell("tool", 'touch ~/.seen || kill -ABRT $$\nprintf "Usage: tool [OPTION]...\\n  --fast  hurry\\n"')
    assert "fast" in place.wrap("tool").properties("tool")


def test_a_retry_that_fails_too_leaves_later_probes_their_home(place):
    (place.home / ".tool").touch()
    place.shell(
        "tool",
        """test -e ~/.tool || exit 3
case "$*" in
--help) printf "Usage: tool COMMAND\\n\\nCommands:\\n  bad   Fails\\n  plug  Holds more\\n" ;;
bad*) touch ~/.seen ;;
"plug --help") sleep 0.5; printf "Usage: tool plug COMMAND\\n\\nCommands:\\n  one  The first\\n" ;;
"plug one --help") printf "Usage: tool plug one [OPTION]...\\n  --fast  hurry\\n" ;;
esac""",
    )
    assert "fast" in place.wrap("tool").properties("tool_plug_one")
