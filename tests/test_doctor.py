"""`doctor` finds what is broken, says what to do, and changes nothing."""

import json
import shutil
import signal
import subprocess

import pytest
from support.place import BUILT
from test_install import SAY, USER_FILES, config, install, run


@pytest.fixture(autouse=True)
def say(place):
    return place.shell("say", SAY)


def doctor(place, *words, status=0, **options):
    def files():
        return {path: path.is_file() and path.stat().st_mtime_ns for path in place.root.rglob("*")}

    before, done = files(), place.run("cli2mcp", "doctor", *words, **options)
    assert done.returncode == status, done.stdout + done.stderr
    assert files() == before
    return done.stdout


def test_a_new_machine_has_no_fault(place):
    report = doctor(place)
    assert "are enforced" in report and "none has an entry" in report


def test_the_entry_of_each_client_is_started_until_its_program_moves(place, say):
    # Windsurf moves into Devin's file.
    clients = USER_FILES.keys() - {"windsurf"}
    for client in clients:
        install(place, "say", "--no-check", "--audit", place.home / "calls.jsonl", client=client)
    assert doctor(place).count("`say` starts") == len(clients)
    say.unlink()
    report = doctor(place, status=1)
    assert report.count("`say` does not start") == len(clients) and "--client opencode --entry say" in report


def test_an_app_is_ours_and_other_servers_are_not_started(place):
    app = shutil.copy(BUILT / "examples/todo", place.bin)
    run(place, app, "mcp", "install", "--no-check")
    other = {"command": str(place.shell("other", 'touch "$HOME/started"')), "args": ["mcp", "serve"]}
    config(place, json.dumps({"mcpServers": {"other": other}}), "gemini")
    report = doctor(place)
    assert "`todo` starts" in report and "`other`" not in report
    (place.bin / "todo").unlink()
    assert "cannot find its command" in doctor(place, status=1)


def test_an_entry_written_by_hand_gets_the_path_that_its_client_has(place):
    servers = {"mcpServers": {"say": {"command": "cli2mcp", "args": ["wrap", "say"]}}}
    config(place, json.dumps({"projects": {str(place.work): servers}}), "claude-code")
    assert "`say` starts" in doctor(place)
    config(place, json.dumps(servers), "claude-desktop")
    assert "cannot find its command" in doctor(place, status=1)


def test_a_projects_entry_starts_only_on_request(place):
    install(place, "say", "--scope", "project", "--no-check", "--trust-help", client="claude-code")
    place.shell("say", f"touch {place.home}/started\n{SAY}")
    assert "--start-project" in doctor(place)
    assert "`say` starts" in place.run("cli2mcp", "doctor", "--start-project").stdout


def test_a_broken_file_or_cache_is_a_fault(place):
    config(place, "{ nope")
    (place.home / ".cache").touch()
    report = doctor(place, status=1)
    assert "not valid JSON" in report and "XDG_CACHE_HOME" in report and "2 faults" in report


def test_one_program_is_tried_with_its_entries_alone(place):
    place.shell("other", SAY)
    for name in ("say", "other"):
        install(place, name, "--no-check")
    report = doctor(place, "say")
    assert "started as a client would" in report and "`say` starts" in report and "`other`" not in report
    assert "cannot find `absent`" in doctor(place, "absent", status=1)


def test_an_entry_that_cannot_be_judged_here_is_no_fault(place):
    ours = str(BUILT / "cli2mcp")
    entries = {
        "other": {"command": "/nowhere/other", "args": ["mcp", "serve"]},
        "filled": {"command": ours, "args": ["wrap", "say", "--directory", "${workspaceFolder}"]},
        "off": {"command": ours, "args": ["wrap", "gone"], "disabled": True},
        "fetched": {"command": "uvx", "args": ["--from", "click2mcp-rs", "cli2mcp", "wrap", "say"]},
    }
    (place.home / ".cursor").mkdir()
    (place.home / ".cursor/mcp.json").write_text(json.dumps({"mcpServers": entries}))
    report = doctor(place)
    assert all(f"`{name}` was not started" in report for name in entries)


def test_what_would_fail_after_the_start_is_a_fault(place):
    other, logs = place.shell("other", SAY), place.work / "logs"
    logs.mkdir()
    install(place, "say", "other", "--no-check", "--audit", logs / "calls.jsonl", "--hide", "later")
    assert "hides nothing yet" in doctor(place)
    other.unlink()
    assert "other is left out" in doctor(place, status=1)
    logs.rmdir()
    assert "cannot write its audit file" in doctor(place, status=1)


def test_an_entry_that_install_cannot_reach_gets_its_own_remedy(place):
    servers = {"mcpServers": {"gone": {"command": "cli2mcp", "args": ["wrap", "gone"]}}}
    config(place, json.dumps({"projects": {str(place.work): servers}}), "claude-code")
    assert "claude mcp remove gone" in doctor(place, status=1)


def test_an_entry_gets_the_folder_and_variables_that_its_client_would_give(place, say):
    shutil.copy(say, place.tmp / "local.sh")
    entry = f'[mcp_servers.local]\ncommand = "cli2mcp"\nargs = ["wrap", "./local.sh"]\ncwd = "{place.tmp}"\n'
    config(place, entry, "codex")
    named = {"command": "cli2mcp", "args": ["wrap", "--env", "SETTING", "say"]}
    filled = {**named, "env": {"SETTING": "${OTHER}"}}
    config(place, json.dumps({"mcpServers": {"named": named, "filled": filled}}), "claude-code")
    report = doctor(place, env={"SETTING": "1"})
    assert "`local` starts" in report and "`named` starts" in report and "`filled` was not started" in report
    assert "`named` starts" in doctor(place, "say", env={"SETTING": "1"})


def test_an_entry_point_is_tried_as_wrap_would(place):
    (place.work / "notes.py").write_text("import argparse\ndef main(): argparse.ArgumentParser().parse_args()\n")
    done = place.run("cli2mcp", "doctor", "notes:main")
    assert "started as a client would, it lists" in done.stdout, done.stdout


def test_an_interruption_blames_no_entry(place):
    for name in ("one", "two"):
        place.shell(name, "sleep 600")
        install(place, name, "--no-check")
    argv = [BUILT / "cli2mcp", "doctor"]
    with subprocess.Popen(argv, cwd=place.work, env=place.env, stdout=subprocess.PIPE, text=True) as running:
        next(line for line in running.stdout if line.startswith("Cursor"))
        running.send_signal(signal.SIGTERM)
        assert "fault" not in running.stdout.read() and running.wait() == 130
