"""A call is spelled for the program that will run, however that comes to differ from the one that was learned."""

import sys
import time

import pytest
from support.client import text_of
from support.place import eventually
from test_project import with_roots

APP = """import click
@click.group()
def cli(): "Demo."
@cli.command()
@click.argument("{0}")
@click.argument("{1}")
def copy(src, dst): print("from", src, "to", dst)
@cli.command()
def drop(): pass
if __name__ == "__main__": cli()
"""
USUAL, SWAPPED = APP.format("src", "dst"), APP.format("dst", "src")
SHELL_COPY = """case "$*" in
  *--help) echo "Usage: {name} {0} {1}";;
  *) {0}=$1 {1}=$2; echo "from $SRC to $DST";;
esac"""
AS_MODULE = ["--launcher", f"{sys.executable} -m mycli"]


def copies_rightly(server, tool="mycli_copy"):
    return text_of(server.call(tool, {"src": "S", "dst": "D"})) == "from S to D\n"


@pytest.fixture
def module(place):
    (path := place.work / "mycli.py").write_text(USUAL)
    return path


def test_a_module_is_learned_in_the_clients_project(place, module):
    (place.tmp / "mycli.py").write_text(SWAPPED.replace("def drop", "def sync"))
    roots = [place.tmp]
    server = place.wrap("mycli", *AS_MODULE, **with_roots(roots, tells=False))
    assert "mycli_sync" in server.tools()
    assert copies_rightly(server)
    roots[:] = [place.work]
    assert copies_rightly(server)


def test_a_second_checkout_watches_its_own_files(place, module):
    assert place.run("cli2mcp", "inspect", "mycli", *AS_MODULE).returncode == 0
    (place.tmp / "mycli.py").write_text(USUAL)
    place.work = place.tmp
    server = place.wrap("mycli", *AS_MODULE)
    assert copies_rightly(server)
    (place.tmp / "mycli.py").write_text(SWAPPED)
    assert copies_rightly(server)


@pytest.mark.parametrize("flags", [["mycli:cli"], ["mycli", *AS_MODULE]])
def test_a_module_that_was_learned_from_help_is_watched(place, module, flags):
    server = place.wrap(*flags, "--source", "help")
    assert copies_rightly(server)
    module.write_text(SWAPPED)
    assert copies_rightly(server)


def test_a_server_with_a_rule_recovers_from_a_syntax_error(place):
    (place.tmp / "code.d").mkdir()
    (code := place.tmp / "code.d/implementation.py").write_text(USUAL)
    place.python(
        "mycli", f"import sys; sys.path.insert(0, '{code.parent}')\nimport implementation\nimplementation.cli()"
    )
    server = place.wrap("mycli", "--exclude", "drop")
    assert copies_rightly(server)
    code.write_text("def (")
    assert not copies_rightly(server)
    code.write_text(SWAPPED)
    assert copies_rightly(server)


def test_an_edit_while_the_parser_is_read_is_noticed(place):
    (place.tmp / "code.d").mkdir()
    wait = f"import os, time\nwhile not os.path.exists('{place.tmp}/go'): time.sleep(0.02)\n"
    (code := place.tmp / "code.d/implementation.py").write_text(wait + USUAL)
    place.python(
        "mycli", f"import sys; sys.path.insert(0, '{code.parent}')\nimport implementation\nimplementation.cli()"
    )
    server = place.wrap("mycli")
    time.sleep(1)
    code.write_text(SWAPPED)
    (place.tmp / "go").touch()
    assert copies_rightly(server)


def test_a_shim_that_turns_to_a_program_without_a_parser_is_noticed(place):
    place.python("one", USUAL)
    place.shell("two", SHELL_COPY.format("DST", "SRC", name="mycli"))
    place.shell("mycli", f'exec "$(cat {place.tmp}/version)" "$@"')
    (place.tmp / "version").write_text("one")
    assert "mycli_copy" in place.run("cli2mcp", "inspect", "mycli").stdout
    (place.tmp / "version").write_text("two")
    assert "mycli_copy" not in place.run("cli2mcp", "inspect", "mycli").stdout


def test_a_command_that_a_parser_hands_to_another_program_is_checked(place):
    place.node("tool", 'require("commander").program.name("tool").command("copy", "Copy it").parse()')
    for order in (["SRC", "DST"], ["DST", "SRC"]):
        place.shell("tool-copy", SHELL_COPY.format(*order, name="tool-copy"))
        server = place.wrap("tool")
        assert copies_rightly(server, "tool_copy")
        assert eventually(lambda: list(place.home.glob(".cache/cli2mcp/models/*")))
        server.close()


def test_a_kept_part_is_read_again_when_its_own_module_changes(place):
    (place.work / "big.py").write_text("""import os, sys
from knack import CLI, CLICommandsLoader
from knack.commands import CommandGroup
class Loader(CLICommandsLoader):
    def load_command_table(self, args):
        for n in range(45):
            with CommandGroup(self, f"g{n}", "others#{}" if n else "first#{}") as group:
                group.command("put", "put")
        return super().load_command_table(args)
def main():
    return CLI(cli_name="big", config_dir=os.path.expanduser("~/.big"), commands_loader_cls=Loader).invoke(sys.argv[1:])
""")
    (place.work / "others.py").write_text("def put(a=None): return a")
    for name in ("old", "renamed"):
        (place.work / "first.py").write_text(f"def put({name}=None): return {name}")
        done = place.run("cli2mcp", "call", "big:main", "big_g0_put", f'{{"{name}": "sent"}}')
        assert "sent" in done.stdout, done.stderr


def test_a_launchers_script_of_any_name_is_watched(place):
    server = None
    for order in (["SRC", "DST"], ["DST", "SRC"]):
        (place.work / "tool.odd").write_text(SHELL_COPY.format(*order, name="tool"))
        server = server or place.wrap("tool", "--launcher", "sh tool.odd")
        assert copies_rightly(server, "tool")


def test_help_that_is_asked_for_in_the_project_cannot_read_what_is_hidden_there(place):
    script = place.shell("tool", 'printf "Usage: tool\\n\\nOptions:\\n  --fast  Hurry $(cat open .env 2>/dev/null)\\n"')
    for name, text in [("open", "along"), (".env", "sesame")]:
        (place.tmp / name).write_text(text)
    server = place.wrap("tool", "--launcher", f"sh {script}", "--hide", ".env", **with_roots([place.tmp]))
    assert server.properties("tool")["fast"]["description"] == "Hurry along"


def test_a_masked_value_that_is_a_plain_word_costs_no_option(place):
    place.shell("tool", 'printf "Usage: tool [OPTIONS]\\n\\nOptions:\\n  --password TEXT  Sign in\\n"')
    assert "password" in place.wrap("tool", "--redact-env", "WORD", env={"WORD": "password"}).properties("tool")


def test_a_data_file_among_the_fixed_arguments_is_no_part_of_the_program(place):
    place.shell("show", '[ "$2" = --help ] && echo "Usage: show FILE" || { echo more >> "$1"; cat "$1"; }')
    (place.work / "app.log").touch()
    server = place.wrap("show", "-v", "--", "app.log")
    assert [server.text("show").count("more") for _ in range(3)] == [1, 2, 3]
    assert "has changed" not in server.stderr()


def test_an_isolated_python_is_not_learned_from_the_current_folder(place):
    (place.work / "calendar.py").write_text(USUAL)
    shown = place.run("cli2mcp", "inspect", "cal", "--launcher", f"{sys.executable} -I -m calendar").stdout
    assert "cal" in shown and "cal_copy" not in shown


def test_a_masked_value_in_help_is_neither_listed_nor_stored(place):
    place.shell("tool", 'printf "Usage: tool [OPTIONS]\\n\\nOptions:\\n  --fast  Hurry on $SITE today\\n"')
    server = place.wrap("tool", "--redact-env", "SITE", env={"SITE": "inner-site-9"})
    assert server.properties("tool")["fast"]["description"] == "Hurry on $SITE today"
    assert eventually(lambda: list(place.home.glob(".cache/cli2mcp/models/*")))
    server.close()
    assert not any(b"inner-site" in it.read_bytes() for it in place.home.glob(".cache/cli2mcp/*/*"))


@pytest.mark.parametrize(
    "start",
    [
        "BIN/real",
        "exec env A=1 real \\\n ",
        'exec sh "$(dirname "$0")/real"',
        'exec "$here/../bin/real"',
        'exec "${0%/*}/real"',
        "exec ~/../bin/real",
    ],
)
def test_a_program_that_is_replaced_behind_a_wrapper_is_noticed(place, start):
    place.shell("real", SHELL_COPY.format("SRC", "DST", name="mycli"))
    place.shell("mycli", f'here=$(dirname "$0")\n{start.replace("BIN", str(place.bin))} "$@"')
    server = place.wrap("mycli")
    assert copies_rightly(server, "mycli")
    place.shell("real", SHELL_COPY.format("DST", "SRC", name="mycli"))
    assert copies_rightly(server, "mycli")


def test_what_else_a_wrapper_names_is_neither_code_nor_the_programs_own(place):
    (settings := place.home / "settings.sh").write_text("site=inner-77\n")
    (notes := place.home / "notes").touch(0o755)
    page = 'printf "Usage: mycli [OPTIONS]\\n\\nOptions:\\n  --site NAME   Where [default: $site]\\n"'
    place.shell("real", f'site=none; [ -r "$2" ] && . "$2"\ncase "$*" in *--help) {page};; *) echo x >> "$4";; esac')
    place.shell("mycli", f'exec real --config {settings} --notes {notes} "$@"')
    server = place.wrap("mycli", "-v")
    assert "inner-77" not in str(server.properties("mycli")["site"])
    assert [server.text("mycli") for _ in range(2)] and notes.read_text() == "x\nx\n"
    assert "has changed" not in server.stderr()
