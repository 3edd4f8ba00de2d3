"""`doctor` finds what is broken, says what to do, and changes nothing."""

import json
import shutil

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
