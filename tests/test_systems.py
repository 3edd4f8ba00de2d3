"""What differs between Linux, macOS and Windows. It runs on each, and on Linux also under Wine."""

import io
import json
import shutil
import subprocess
import sys
import time
import zipfile
from pathlib import Path

import click
import pip
import pytest
from support.place import NODE_MODULES, TOOLS, eventually, need
from support.system import Desktop, Native, Wine

SYSTEMS = [Native, *[pytest.param(Wine, marks=pytest.mark.outside)] * (sys.platform == "linux")]
AWKWARD = [
    "a b",
    "",
    '"',
    'say "hi"',
    "tail\\",
    'tail\\"',
    "a&b|c>d",
    "%PATH%",
    "^!x!",
    "line\nend",
    "\t",
    "*",
    "~",
    "é日本😀",
]
SHIP = """import sys

if sys.argv[1:] == ["--help"]:
    print("usage: ship <command>\\n\\nCommands:\\n  deploy   Send it\\n  undo     Take it back")
elif "--help" in sys.argv:
    print(f"usage: ship {sys.argv[1]} [options]\\n\\nOptions:\\n  --force   Do not ask")
elif sys.argv[1:2] in (["deploy"], ["undo"]):
    open(sys.argv[0] + ".acted", "w")
"""
NOTES = """import json, click

@click.command()
@click.option("--count", type=click.IntRange(1, 9))
@click.argument("words", nargs=-1)
def main(count, words):
    print(json.dumps(words))

main()
"""


@pytest.fixture(scope="module", params=SYSTEMS)
def system(request, tmp_path_factory):
    system = request.param(tmp_path_factory.mktemp("system"))
    yield system
    system.close()


@pytest.fixture
def desktop(system, tmp_path):
    desktop = Desktop(system, tmp_path)
    yield desktop
    desktop.close()


@pytest.fixture
def windows(desktop):
    if not desktop.system.is_windows:
        pytest.skip("only on Windows")
    return desktop


def heard(text):
    return [bytes.fromhex(line[1:]).decode() for line in text.split()]


def is_beating(file):
    before = file.stat().st_size
    time.sleep(0.5)
    return file.stat().st_size > before


def test_a_bare_name_is_found_and_learned_without_a_browser(desktop):
    server = desktop.wrap("depot")
    assert server.properties("depot_say")["loud"]["type"] == "boolean"
    assert "--loud" in server.text("depot_help", {"path": "say"})
    assert not (desktop.bin / "browser").exists()


def test_a_program_that_offers_no_short_help_is_not_asked_for_it(windows):
    (windows.bin / "ship.py").write_text(SHIP)
    windows.search_path.append(windows.system.python().parent)
    assert "force" in windows.wrap("ship.py").properties("ship_deploy")
    assert not (windows.bin / "ship.py.acted").exists()


def test_a_request_for_help_writes_nothing(desktop):
    if isinstance(desktop.system, Wine):
        pytest.skip("Wine takes an integrity level, and does not enforce it")
    assert "depot_say" in desktop.wrap("depot").tools() and not (desktop.bin / "meddled").exists()


def test_awkward_values_arrive_as_sent(desktop):
    server = desktop.wrap("depot")
    assert heard(server.text("depot_say", {"word": AWKWARD}))[-len(AWKWARD) :] == AWKWARD
    assert heard(server.text("depot_run", {"args": ["say", *AWKWARD]})) == AWKWARD


def test_cancelling_a_call_ends_its_tree(desktop):
    server, beats = desktop.wrap("depot"), desktop.work / "beats"
    call = server.start_call("depot_beat", {"file": "beats"})
    assert eventually(lambda: beats.exists() and is_beating(beats))
    server.cancel(call)
    assert eventually(lambda: not is_beating(beats))
    assert heard(server.text("depot_say", {"word": ["on"]}))[-1] == "on"


def test_a_killed_server_takes_its_calls_along_but_not_what_they_left(desktop):
    server, beats, daemon = desktop.wrap("depot"), desktop.work / "beats", desktop.work / "daemon"
    server.text("depot_leave", {"file": "daemon"})
    server.start_call("depot_beat", {"file": "beats"})
    assert eventually(lambda: beats.exists() and is_beating(beats))
    (desktop.work / "quit").touch()
    assert eventually(lambda: not is_beating(beats))
    assert is_beating(daemon)
    daemon.unlink()


def test_a_root_is_enforced_or_stops_the_start(desktop):
    if desktop.system.is_windows:
        done = desktop.run("wrap", "depot", "--root", ".")
        assert done.returncode == 2 and "--root cannot be enforced" in done.stderr
        return
    server = desktop.wrap("depot", "--root", ".")
    server.text("depot_put", {"file": "inside"})
    server.refusal("depot_put", {"file": "../outside"})
    assert (desktop.work / "inside").exists() and not (desktop.home / "outside").exists()


def test_an_installed_entry_starts_and_the_doctor_finds_it(desktop):
    done = desktop.run("install", "depot", "--client", "claude-desktop")
    assert done.returncode == 0, done.stderr
    folder = {"linux": ".config", "darwin": "Library/Application Support"}.get(sys.platform)
    folder = desktop.roaming if desktop.system.is_windows else desktop.home / folder
    file = folder / "Claude/claude_desktop_config.json"
    entry = json.loads(file.read_text())["mcpServers"]["depot"]
    assert "depot_say" in desktop.serve([entry["command"], *entry["args"]], entry["env"]).tools()
    report = desktop.run("doctor")
    assert report.returncode == 0 and "`depot` starts" in report.stdout, report.stdout + report.stderr
    assert desktop.run("uninstall", "depot", "--client", "claude-desktop").returncode == 0
    assert not file.exists()


def test_a_call_has_the_variables_that_windows_programs_need(windows):
    for flags in ([], ["--clear-env"]):
        server = windows.wrap("depot", *flags)
        assert ".EXE" in server.text("depot_show", {"name": "PATHEXT"})
        assert server.text("depot_show", {"name": "ProgramData"}).strip().endswith(r":\ProgramData")


def test_gemini_gets_no_entry_that_it_would_expand(windows):
    done = windows.run("install", "depot", "--client", "gemini", "--no-check", "--", "%USERNAME%")
    assert done.returncode == 2 and "would expand the `%`" in done.stderr


def test_npms_shim_is_skipped_for_its_target(windows):
    script = windows.home / "node_modules/notes/cli.js"
    script.parent.mkdir(parents=True)
    script.write_text(
        '#!/usr/bin/env node\nconst { program } = require("commander");\n'
        'program.argument("[words...]").option("--count <n>", "How many", Number);\n'
        "program.action((words) => console.log(JSON.stringify(words))).parse();\n"
    )
    shutil.copytree(need(NODE_MODULES / "commander"), script.parent.with_name("commander"))
    write_shim = 'require("cmd-shim")(process.argv[1], process.argv[2])'
    subprocess.run([need("node"), "-e", write_shim, script, windows.bin / "notes"], cwd=TOOLS, check=True)
    windows.search_path.append(windows.system.node().parent)
    assert "commander" in windows.run("inspect", "notes").stdout
    assert json.loads(windows.wrap("notes").text("notes", {"words": AWKWARD})) == AWKWARD


def test_any_other_batch_file_gets_its_values_or_the_call_is_refused(windows):
    (windows.bin / "front.cmd").write_text('@"%~dp0depot.exe" %*\r\n')
    server = windows.wrap("front")
    assert heard(server.text("front_run", {"args": ["say", "a b", "a&b|c>d"]})) == ["a b", "a&b|c>d"]
    assert "no line end" in server.refusal("front_run", {"args": ["say", "line\nend"]})


@pytest.mark.parametrize("kind", ["script", "launcher"])
def test_click_gets_no_value_that_it_would_expand(windows, kind):
    shutil.copytree(Path(click.__file__).parent, windows.home / "packages/click")
    python = windows.system.python()
    windows.search_path.append(python.parent)
    if kind == "script":
        (windows.bin / "notes.py").write_text(NOTES)
    else:
        # As pip and pipx make one.
        with zipfile.ZipFile(archive := io.BytesIO(), "w") as files:
            files.writestr("__main__.py", NOTES)
        front = (Path(pip.__file__).parent / "_vendor/distlib/t64.exe").read_bytes()
        (windows.bin / "notes.exe").write_bytes(
            front + f'#!"{windows.system.path(python)}"\n'.encode() + archive.getvalue()
        )
    (windows.work / "a.txt").touch()
    packages = {"PYTHONPATH": windows.system.path(windows.home / "packages")}
    server = windows.wrap("notes.py" if kind == "script" else "notes", env=packages)
    assert server.properties("notes")["count"]["maximum"] == 9
    harmless = ["select * from t", "*.md", "50%", "%UNSET%", "$5", "a~", "[1, 2]", "**bold**", "line\nend"]
    assert json.loads(server.text("notes", {"words": harmless})) == harmless
    for word in ("*.txt", "?.TXT", "~", "%TEMP%", "$PATH", "${PAGER}", "9%%"):
        assert "expands" in server.refusal("notes", {"words": [word]})
        assert "expands" in server.refusal("notes_run", {"args": [word]})
