"""`-v` and CLI2MCP_LOG."""

import json
import re

import pytest

HELP = """Usage: tool [OPTION]... [WORD]...

  -t, --token=TOKEN  who calls
  -n, --note=TEXT    what to say
"""


@pytest.fixture
def run(place):
    place.shell("tool", f'case "$*" in *--help*) cat <<END\n{HELP}END\n;; *) echo ran;; esac')
    return lambda *words, **options: place.run("cli2mcp", *words, **options)


def test_it_tells_each_probe_the_source_the_framework_and_the_line(run):
    done = run("call", "-v", "tool", "tool", '{"note": "a b"}')
    assert done.stdout == "ran\n"
    assert re.search(r"probe: --help \(exit status 0, \d+ ms\)", done.stderr)
    assert "source: help, because it is neither" in done.stderr
    assert "framework: getopt, by the notation" in done.stderr
    assert "call tool: tool '--note=a b'\n" in done.stderr and "call tool: succeeded" in done.stderr
    assert "source: the cache" in run("inspect", "-v", "tool").stderr


def test_it_names_the_parser_that_answered(place, run):
    place.install("programs/shop_click.py", "shop")
    assert "source: click parser" in run("inspect", "-v", "shop").stderr


@pytest.mark.parametrize(("value", "is_on"), [("1", True), ("debug", True), ("0", False), ("", False)])
def test_the_variable_turns_it_on(run, value, is_on):
    assert bool(run("inspect", "tool", env={"CLI2MCP_LOG": value}).stderr) == is_on


@pytest.mark.parametrize(
    ("arguments", "flags"),
    [
        ({"token": "hunter2"}, []),
        ({"note": "https://me:hunter2@host"}, []),
        ({"word": "hunter2"}, ["--redact-env", "MINE"]),
        ({}, ["--", "--token", "hunter2"]),
        ({}, ["--", "-t", "hunter2"]),
        ({}, ["--", "-thunter2"]),
        ({}, ["--launcher", "env MINE=hunter2 tool"]),
        ({"token": ["hunter2", {}]}, []),
    ],
)
def test_no_secret_reaches_it(run, arguments, flags):
    done = run("call", "-v", "tool", "tool", json.dumps(arguments), *flags, env={"MINE": "hunter2"})
    log = [line for line in done.stderr.splitlines() if line.startswith("cli2mcp ")]
    assert any("call tool" in line for line in log) and "hunter2" not in "".join(log)


def test_a_caller_cannot_forge_a_line(run):
    done = run("call", "-v", "tool", "tool", json.dumps({"note": "a\ncli2mcp forged \x1b[2J"}))
    assert "\ncli2mcp forged" not in done.stderr and "\x1b" not in done.stderr


def test_a_server_keeps_its_protocol_clean(place, run):
    assert place.wrap("tool", "-v").text("tool", {"note": "a"}) == "ran\n"
