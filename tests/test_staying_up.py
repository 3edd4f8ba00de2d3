"""A server that is killed, that is a container's first process, or whose client floods it."""

import json
import os
import re
import select
import signal
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest
from support.client import IDENTITY, LEGACY, text_of
from support.place import BUILT, alive, eventually, need
from support.scripted import HIDING_TREE, PROGRAM, Scripted, all_end, pids_in
from support.web import Web, serve_http

SPAWNING = {"CLAP_APP": "spawning"}
AS_FIRST_PROCESS = ["unshare", "--map-root-user", "--pid", "--fork", "--kill-child", "--mount-proc"]


def children(pid):
    found = []
    for listing in Path(f"/proc/{pid}/task").glob("*/children"):
        with suppress(OSError):  # Its thread has ended.
            found += map(int, listing.read_text().split())
    return found


def memory_mb(pid, field):
    return int(re.search(rf"{field}:\s+(\d+)", Path(f"/proc/{pid}/status").read_text())[1]) / 1024


@pytest.mark.parametrize("flags", [[], ["--root", "."]])
@pytest.mark.parametrize("derived", [False, True])
def test_a_killed_server_takes_the_whole_tree_of_a_call_along(place, derived, flags):
    if derived:
        server = place.serve(BUILT / "clap-apps", "mcp", "serve", "--exclude", "inside", *flags, env=SPAWNING)
        server.start_call("spawning_outside", {"script": HIDING_TREE})
    else:
        tool = Scripted(place, *flags)
        server = tool.client
        tool.start(HIDING_TREE)
    pids = pids_in(place.work / "pids", 5) + children(server.process.pid)
    server.process.kill()
    assert all_end(pids)


def test_a_killed_server_lets_calls_clean_up_and_spares_what_returned(place):
    tool = Scripted(place)
    background = int(tool.text("sleep 60 > /dev/null 2>&1 & echo $!"))
    tool.start("exec 2> /dev/null; trap 'touch cleaned; exit' TERM; echo $$ > pids; sleep 60 & wait")
    pids = pids_in(place.work / "pids", 1) + children(tool.client.process.pid)
    os.killpg(tool.client.process.pid, signal.SIGKILL)
    assert all_end(pids) and (place.work / "cleaned").exists()
    assert alive(background)
    os.kill(background, signal.SIGKILL)


def test_a_lost_watchdog_is_replaced(place):
    tool = Scripted(place)
    tool.text("true")
    assert eventually(lambda: len(children(tool.client.process.pid)) == 1)
    (watchdog,) = children(tool.client.process.pid)
    os.kill(watchdog, signal.SIGKILL)
    assert all_end([watchdog])
    tool.start("echo $$ > pids; sleep 60")
    pids = pids_in(place.work / "pids", 1)
    tool.client.process.kill()
    assert all_end(pids)


def test_an_orderly_exit_leaves_no_process_for_init_to_reap(place):
    tool = Scripted(place)
    tool.text("true")
    helpers = children(tool.client.process.pid)
    tool.client.close()
    assert helpers and not any(Path(f"/proc/{pid}").exists() for pid in helpers)


@pytest.fixture
def first_process(place):
    """Starts a server as process 1 of a namespace, and returns its client and its id out here."""
    need("unshare")
    if place.run(*AS_FIRST_PROCESS, "true").returncode:
        pytest.skip("this system allows no namespaces")

    def start(*argv, env=None):
        server = place.serve(*AS_FIRST_PROCESS, *argv, env=env)
        server.greet()
        return server, children(server.process.pid)[0]

    return start


def test_the_first_process_reaps_orphans_and_keeps_each_calls_status(place, first_process):
    place.shell("tool", PROGRAM)
    server, pid = first_process("cli2mcp", "wrap", "tool")
    script = "(true &); (setsid sleep 0.05 > /dev/null 2>&1 &); exit $1"
    calls = {code: server.start_call("tool_run", {"args": [script, str(code)]}) for code in range(1, 101)}
    for code, call in calls.items():
        assert text_of(call.result(60)["result"]).endswith(f"\n[exit status {code}]")
    assert eventually(lambda: not children(pid))


def test_the_first_process_leaves_a_handler_its_own_child(first_process):
    server, pid = first_process(BUILT / "clap-apps", "mcp", "serve", env=SPAWNING)
    assert server.text("spawning_inside", {"script": "(true &); exit 7"}) == "exit status: 7"
    assert eventually(lambda: not children(pid))


WIDE = """case $* in
  ask) touch ran;;
  ask*) printf "Usage: tool ask [OPTIONS]\\n\\nOptions:\\n"
    for n in $(seq 600); do echo "  --option-$n VALUE  Sets the value that has the number $n, and nothing else"; done;;
  -*|help*) printf "Usage: tool COMMAND\\n\\nCommands:\\n  ask  Has many options\\n";;
  *) eval "$1";;
esac"""


class Pipes:
    """A client that reads only when it is told to."""

    def __init__(self, process):
        self.process = process

    def send(self, *messages):
        lines = (json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n" for message in messages)
        self.process.stdin.write(b"".join(lines))
        self.process.stdin.flush()

    def read(self):
        return json.loads(self.process.stdout.readline())


def requests(method, ids):
    return [{"id": number, "method": method} for number in ids]


def script_call(number, script):
    return {"id": number, "method": "tools/call", "params": {"name": "tool_run", "arguments": {"args": [script]}}}


@contextmanager
def piped(place, *flags):
    place.shell("tool", WIDE)
    argv = ["cli2mcp", "wrap", "tool", "--tools", "all", *flags]
    process = subprocess.Popen(argv, cwd=place.work, env=place.env, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
    # A server that hangs fails the test instead of hanging it.
    limit = threading.Timer(120, process.kill)
    limit.start()
    try:
        client = Pipes(process)
        hello = {"protocolVersion": LEGACY, "capabilities": {"elicitation": {}}, "clientInfo": IDENTITY}
        client.send({"id": "hello", "method": "initialize", "params": hello}, *requests("tools/list", ["first"]))
        _, listing = client.read(), client.read()
        assert len(json.dumps(listing)) > 50_000, "a few hundred listings must be more than the server holds"
        yield client
    finally:
        limit.cancel()
        process.kill()
        process.wait()


def test_a_client_that_reads_late_costs_little_memory_and_gets_every_answer(place):
    with piped(place) as client:
        before = memory_mb(client.process.pid, "VmHWM")
        # Far more than a pipe holds, so the server has read nearly all of it when this returns.
        client.send(*requests("tools/list", range(600)), *requests("ping", range(600, 20_000)))
        client.process.stdin.close()
        answers = [client.read() for _ in range(600)]
        assert memory_mb(client.process.pid, "VmHWM") < before + 30
        answers += map(json.loads, client.process.stdout)
        assert sorted(answer["id"] for answer in answers if "result" in answer) == list(range(20_000))
        assert client.process.wait(20) == 0


def test_a_client_that_never_reads_is_made_to_wait(place):
    with piped(place) as client:
        client.send(*requests("tools/list", range(200)))
        before, sent = memory_mb(client.process.pid, "VmHWM"), 0
        padding = {"_meta": {"padding": "x" * 3000}}
        os.set_blocking(client.process.stdin.fileno(), False)
        while sent < 30_000 and select.select([], [client.process.stdin], [], 2)[1]:
            line = json.dumps({"jsonrpc": "2.0", "id": f"p{sent}", "method": "ping", "params": padding})
            os.write(client.process.stdin.fileno(), line.encode() + b"\n")
            sent += 1
        assert sent < 30_000 and memory_mb(client.process.pid, "VmHWM") < before + 40


def test_cancellations_get_past_requests_that_wait(place):
    with piped(place) as client:
        client.send(script_call("running", "echo $$ > pids; sleep 60"))
        pids = pids_in(place.work / "pids", 1)
        cancellations = [
            {"method": "notifications/cancelled", "params": {"requestId": number}} for number in ("waiting", "running")
        ]
        client.send(*requests("tools/list", range(200)), script_call("waiting", "touch ran"), *cancellations)
        assert all_end(pids)
        client.process.stdin.close()
        assert sorted(json.loads(line)["id"] for line in client.process.stdout) == list(range(200))
        assert not (place.work / "ran").exists()


def test_an_answer_gets_past_requests_that_wait(place):
    with piped(place, "--confirm", "ask") as client:
        client.send(script_call("asking", "ask"))
        question = client.read()
        assert question["method"] == "elicitation/create"
        approval = {"action": "accept", "content": {"approve": True}}
        client.send(*requests("tools/list", range(200)), {"id": question["id"], "result": approval})
        assert eventually((place.work / "ran").exists)


@pytest.mark.parametrize("closed", ["stdin", "stdout"])
def test_a_client_that_leaves_without_reading_ends_the_server(place, closed):
    with piped(place) as client:
        client.send(script_call("running", "echo $$ > pids; sleep 60"), *requests("tools/list", range(200)))
        pids = pids_in(place.work / "pids", 1)
        getattr(client.process, closed).close()
        assert client.process.wait(30) == 0 and all_end(pids)


@pytest.mark.parametrize("over_http", [False, True])
@pytest.mark.parametrize(("calls", "size"), [(20, 3_000_000), (150, 100_000)])
def test_memory_is_given_back_after_large_input(place, over_http, calls, size):
    place.shell("tool", PROGRAM)
    if over_http:
        server, port = serve_http(place, "cli2mcp", "wrap", "tool")
    else:
        server = place.wrap("tool")

    def count(text):
        arguments = {"args": ["sleep 0.2; wc -c"], "stdin_text": text}
        result = Web(port).call("tool_run", arguments).result if over_http else server.call("tool_run", arguments)
        return int(text_of(result))

    assert count("x") == 1
    before = memory_mb(server.process.pid, "RssAnon")
    with ThreadPoolExecutor(calls) as pool:
        assert set(pool.map(count, ["x" * size] * calls)) == {size}
    assert eventually(lambda: memory_mb(server.process.pid, "RssAnon") < before + 4)
