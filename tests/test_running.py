"""Calls start as promised, and end with their whole tree."""

import os
import pty
import re
import signal
import subprocess
from pathlib import Path

import pytest
from support.client import text_of
from support.place import alive, eventually
from support.scripted import HIDING_TREE, PROGRAM, Scripted, all_end, handle_in, pids_in

UNTIL_GO = "until [ -e go ]; do sleep 0.02; done"


def test_input_is_empty_unless_given(place):
    tool = Scripted(place)
    assert tool.text("wc -c").strip() == "0"
    assert tool.text("cat", stdin_text="é\r\n\0x") == "é\r\n\0x"
    assert tool.text("wc -c", stdin_text="y" * 3_000_000).strip() == "3000000"
    assert tool.text("echo unread", stdin_text="y" * 3_000_000) == "unread\n"


def test_the_environment_asks_for_plain_output_and_hides_the_token(place):
    tool = Scripted(place, "--env", "PAGER=mine", env={"FORCE_COLOR": "1", "CLI2MCP_TOKEN": "t", "TERM": "xterm"})
    lines = tool.text("env").splitlines()
    assert {"NO_COLOR=1", "TERM=dumb", "PYTHONIOENCODING=utf-8", "GIT_PAGER=cat", "PAGER=mine"} <= set(lines)
    assert not [line for line in lines if line.startswith(("FORCE_COLOR", "CLI2MCP_TOKEN"))]


def test_a_cleared_environment_keeps_what_is_named(place):
    tool = Scripted(place, "--clear-env", "--pass-env", "KEPT", "--env", "SET=a=b", env={"KEPT": "1", "LOST": "2"})
    assert tool.text('echo "$KEPT,$LOST,$SET,$HOME,$PATH"') == f"1,,a=b,,{place.env['PATH']}\n"


def test_the_working_directory_is_used_or_refused(place):
    (place.work / "a b").mkdir()
    tool = Scripted(place)
    assert tool.text("pwd", working_dir="a b") == f"{place.work}/a b\n"
    assert f"{place.work}/absent" in tool.refusal("pwd", working_dir="absent")


def test_a_launchers_script_does_not_follow_the_working_directory(place):
    (place.work / "sub").mkdir()
    (place.work / "tool.sh").write_text(PROGRAM)
    (place.work / "sub/tool.sh").write_text("echo impostor")
    assert Scripted(place, "--launcher", "sh tool.sh").text("echo real", working_dir="sub") == "real\n"


def test_a_call_cannot_reach_the_servers_terminal(place):
    place.shell("tool", PROGRAM)
    call = """cli2mcp call tool tool_run '{"args": ["(: > /dev/tty) 2> /dev/null || echo none"]}'"""
    master, terminal = pty.openpty()
    argv = ["setsid", "--ctty", "--wait", "sh", "-c", f": > /dev/tty && {call}"]
    done = subprocess.run(argv, env=place.env, stdin=terminal, capture_output=True, text=True, timeout=60)
    os.close(master), os.close(terminal)
    assert done.stdout.strip() == "none", done.stderr


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["absent"], "/bin"),
        (["./absent"], "work/"),
        (["sh", "--launcher", "python 'open"], "unclosed quote"),
        (["sh", "--env", "NAME"], "NAME=VALUE"),
        (["sh", "--pass-env", "CLI2MCP_TOKEN", "--clear-env"], "never given"),
        (["sh", "--timeout", "0"], "above 0"),
        (["sh", "--detach-after", "nan"], "above 0"),
        (["sh", "--root", "absent"], "absent cannot be used"),
    ],
)
def test_a_bad_start_says_what_to_do(place, arguments, said):
    done = place.run("cli2mcp", "wrap", *arguments, env={"CLI2MCP_TOKEN": "t"})
    assert done.returncode == 2 and said in done.stderr, done.stderr


def test_cancelling_ends_every_descendant_and_spares_other_calls_leavings(place):
    tool = Scripted(place)
    kept = int(tool.text("setsid sleep 60 & echo $!"))
    call = tool.start(HIDING_TREE)
    pids = pids_in(place.work / "pids", 5)
    tool.client.cancel(call)
    assert all_end(pids) and alive(kept)
    os.kill(kept, signal.SIGKILL)


@pytest.mark.parametrize("how", ["end of input", signal.SIGTERM, signal.SIGINT])
def test_leaving_ends_every_descendant(place, how):
    tool = Scripted(place)
    tool.start(HIDING_TREE)
    pids = pids_in(place.work / "pids", 5)
    server = tool.client.process
    server.stdin.close() if how == "end of input" else server.send_signal(how)
    server.wait(20)
    assert all_end(pids)


def test_a_timeout_lets_the_program_clean_up_and_keeps_its_output(place):
    text = Scripted(place, "--timeout", "1").refusal("trap 'echo tidied; exit' TERM; echo begun; sleep 60 & wait")
    assert re.fullmatch(r"begun\ntidied\n\[command: .*\]\n\[timed out after 1 s, and was ended\]", text)


def test_a_background_process_outlives_its_call_and_may_go_on_printing(place):
    tool = Scripted(place)
    assert tool.text(f"({UNTIL_GO}; seq 200000 && touch survived) & echo launched") == "launched\n"
    (place.work / "go").touch()
    assert eventually((place.work / "survived").exists)


def test_a_noisy_background_process_does_not_hold_the_call(place):
    tool = Scripted(place)
    assert not tool.call("yes & echo $! > pids").get("isError")
    os.kill(*pids_in(place.work / "pids", 1), signal.SIGKILL)


def test_progress_carries_the_latest_frame_and_then_a_heartbeat(place):
    tool = Scripted(place)
    call = tool.start(f"printf '1 of 2\\r2 of 2' >&2; {UNTIL_GO}", progressToken="p")
    assert eventually(lambda: len(tool.client.notified("notifications/progress")) >= 2)
    (place.work / "go").touch()
    assert text_of(call.result(20)["result"]) == "[stderr]\n2 of 2"
    frame, heartbeat = [step["message"] for step in tool.client.notified("notifications/progress")][:2]
    assert frame == "2 of 2" and heartbeat.startswith("still running")


def test_calls_leave_no_descriptor_or_zombie(place):
    tool = Scripted(place, "--read-only")
    process = Path(f"/proc/{tool.client.process.pid}")

    def held():
        children = "".join(file.read_text() for file in process.glob("task/*/children"))
        return len(list((process / "fd").iterdir())) + len(children.split())

    tool.text("true")
    before = held()
    for script in ["true", "kill -9 $$", "sleep 0.01 &", 'touch "$TMPDIR/a"'] * 10:
        tool.call(script)
    assert eventually(lambda: held() <= before)


def test_a_detached_call_is_waited_for(place):
    tool = Scripted(place, "--detach-after", "0.5")
    assert tool.text("echo quick") == "quick\n"
    first = tool.text(f"echo early; {UNTIL_GO}; echo late; exit 3")
    assert first.startswith("early\n[still running")
    assert tool.read(handle_in(first), wait="0.05").startswith("[still running")
    (place.work / "go").touch()
    last = tool.client.refusal("tool_read_output", {"handle": handle_in(first), "wait": 30})
    assert re.fullmatch(r"late\n\[command: .*\]\n\[exit status 3\]", last)
    assert tool.read(handle_in(first), offset=0).startswith("early\nlate\n")


@pytest.mark.parametrize("how", ["stop", "exit"])
def test_a_detached_call_ends_on_request_or_with_the_server(place, how):
    tool = Scripted(place, "--detach-after", "0.1")
    handle = handle_in(tool.text("sleep 60 & echo $! >> pids; echo $$ >> pids; wait"))
    pids = pids_in(place.work / "pids", 2)
    if how == "stop":
        assert tool.read(handle, stop=True) == "[stopped on request]"
    else:
        tool.client.close()
    assert all_end(pids)


def test_past_the_limit_a_long_call_keeps_its_caller_waiting(place):
    tool = Scripted(place, "--detach-after", "0.05")
    for call in [tool.start("sleep 60") for _ in range(16)]:
        assert "still running" in text_of(call.result(30)["result"])
    assert tool.text("sleep 0.3; echo whole") == "whole\n"
