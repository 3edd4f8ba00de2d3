"""`--http`: who gets in, what is bounded, and how a server leaves."""

import json
import re
import socket
import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import pytest
from support.client import LEGACY, MODERN, text_of
from support.faulty import faulty_requests
from support.place import ROOT, alive, eventually
from support.web import TOKEN, Web, free_port, is_listening, nginx, serve_http

TOOL = """case $1 in
  --help) echo "Usage: tool ACTION [NAME]";;
  env) env;;
  note) echo "$2 $REPLICA" >> ledger; sleep 0.05; echo "noted $2";;
  wait) echo $$ > pid.tmp; mv pid.tmp pid; while [ ! -e go ]; do sleep 0.02; done; echo finished;;
esac"""


def start(place, *flags, env=None):
    if not (place.bin / "tool").exists():
        place.shell("tool", TOOL)
    return serve_http(place, "cli2mcp", "wrap", "tool", *flags, env=env)


def waiting_call(place, web):
    connection = web.start("tools/call", {"name": "tool", "arguments": {"action": "wait"}})
    assert eventually((place.work / "pid").exists)
    return connection, int((place.work / "pid").read_text())


@pytest.mark.parametrize("era", [LEGACY, MODERN])
def test_a_call_works_and_its_child_never_sees_the_token(place, era):
    web = Web(start(place)[1], era).greet()
    assert "tool_run" in [tool["name"] for tool in web.request("tools/list").result["tools"]]
    environment = text_of(web.call("tool", {"action": "env"}).result)
    assert "HOME=" in environment and "CLI2MCP_TOKEN" not in environment


@pytest.mark.parametrize("token", [None, "wrong", TOKEN[:-1], TOKEN + "x"])
def test_the_token_is_required_except_for_health(place, token):
    web = Web(start(place)[1], token=token)
    refused = web.call("tool", {"action": "note", "name": "x"})
    assert (refused.status, refused.headers["WWW-Authenticate"]) == (401, "Bearer")
    assert not (place.work / "ledger").exists()
    assert web.send("GET", "/health").status == 200


def test_a_token_is_made_up_and_shown_once(place):
    server, port = start(place, env={})
    (token,) = re.findall(r"\b[0-9a-f]{48}\b", server.stderr())
    assert Web(port, token=token).request("tools/list").status == 200
    assert Web(port).request("tools/list").status == 401


def test_a_token_file_reads_as_editors_save_it(place):
    (place.work / "token").write_bytes(b"\xef\xbb\xbffrom-a-file\r\n")
    server, port = start(place, "--token-file", "token")
    assert Web(port, token="from-a-file").request("tools/list").status == 200
    assert "from-a-file" not in server.stderr()


def test_an_empty_token_stops_the_start(place):
    place.shell("tool", TOOL)
    run = place.run("cli2mcp", "wrap", "tool", "--http", "0", env={"CLI2MCP_TOKEN": " "})
    assert run.returncode == 2 and "CLI2MCP_TOKEN" in run.stderr


def test_host_and_origin_are_checked(place):
    origins = ["--allow-origin", "HTTPS://App.example", "--allow-origin", "http://[::1]"]
    _, port = start(place, "--allow-host", "tools.example", *origins)
    for headers, status in [
        ({"Host": "elsewhere.example"}, 403),
        ({"Host": "tools.example"}, 200),
        ({"Origin": "https://elsewhere.example"}, 403),
        ({"Origin": "https://app.example:8443"}, 403),
        ({"Origin": "http://localhost:1"}, 403),
        ({"Origin": "http://[::1]:1"}, 403),
        ({"Origin": "http://[::1]"}, 200),
        ({"Origin": "null"}, 403),
        ({"Origin": "https://app.example"}, 200),
    ]:
        assert Web(port).request("tools/list", headers=headers).status == status, headers


def test_a_request_past_the_limit_is_refused(place):
    web = Web(start(place)[1])
    assert web.call("tool", {"action": "env", "stdin_text": "x" * (4 << 20)}).status == 413
    assert web.call("tool", {"action": "env"}).status == 200


@faulty_requests
def test_a_faulty_request_is_answered_under_its_id(place, line, number, cause):
    refused = Web(start(place)[1], LEGACY).greet().send("POST", "/mcp", line)
    (answer,) = refused.messages
    assert answer["id"] == number and cause in answer["error"]["message"]
    assert refused.status == (413 if cause == "too large" else 400)


def test_a_page_at_an_allowed_origin_may_ask_and_read(place):
    _, port = start(place, "--allow-origin", "https://app.example/")
    asking = {"Access-Control-Request-Method": "POST", "Access-Control-Request-Headers": "authorization,mcp-session-id"}
    for origin, allowed in [("https://app.example", "https://app.example"), ("https://app.example:8443", None)]:
        preflight = Web(port, token=None).send("OPTIONS", "/mcp", b"", {"Origin": origin, **asking})
        assert (preflight.status, preflight.headers.get("Access-Control-Allow-Origin")) == (200, allowed)
    assert "authorization" in preflight.headers["Access-Control-Allow-Headers"]
    refused = Web(port, token=None).send("POST", "/mcp", b"{}", {"Origin": "https://app.example"})
    assert (refused.status, refused.headers["Access-Control-Allow-Origin"]) == (401, "https://app.example")
    assert "mcp-session-id" in refused.headers["Access-Control-Expose-Headers"]


def test_the_origin_is_checked_before_the_body(place):
    web = Web(start(place)[1])
    assert web.send("POST", "/mcp", b'{"id":1}', {"Origin": "https://elsewhere.example"}).status == 403


def connect(port, opening):
    connection = socket.create_connection(("127.0.0.1", port), timeout=30)
    connection.sendall(opening)
    return connection


@pytest.mark.parametrize(
    "opening",
    [
        b"",
        b"POST /mcp HTTP/1.1\r\nHost: local",
        b"POST /mcp HTTP/1.1\r\nHost: localhost\r\nContent-Length: 100\r\n\r\n{",
        b"GET /health HTTP/1.1\r\nHost: localhost\r\n\r\n",
    ],
    ids=["silent", "slow headers", "slow body", "kept alive"],
)
def test_connections_without_the_token_lock_nobody_out(place, opening):
    place.shell("tool", TOOL)
    _, port = serve_http(place, "sh", "-c", 'ulimit -n 128; exec "$@"', "sh", "cli2mcp", "wrap", "tool")
    web = Web(port)
    waiting, _ = waiting_call(place, web)
    with ExitStack() as held:
        for _ in range(300):
            held.enter_context(connect(port, opening))
        assert "noted" in text_of(web.call("tool", {"action": "note", "name": "x"}).result)
        (place.work / "go").touch()
        assert "finished" in text_of(Web.finish(waiting).result)


def test_only_a_connection_without_the_token_is_closed_for_idling(place):
    web = Web(start(place)[1])
    known = web.start("tools/list")
    known.getresponse().read()
    with connect(web.port, b"POST /mcp") as stranger:
        assert stranger.recv(1) == b""
    known.auto_open = False
    known.request("GET", "/health")
    assert Web.finish(known).status == 200


def test_a_disconnect_cancels_the_call(place):
    connection, pid = waiting_call(place, Web(start(place)[1]))
    connection.close()
    assert eventually(lambda: not alive(pid))


@pytest.mark.parametrize("era", [LEGACY, MODERN])
def test_sigterm_lets_accepted_calls_finish(place, era):
    server, port = start(place)
    connection, _ = waiting_call(place, Web(port, era).greet())
    server.process.terminate()
    assert eventually(lambda: not is_listening(port))
    (place.work / "go").touch()
    assert "finished" in text_of(Web.finish(connection).result)
    assert server.process.wait(20) == 0


def test_a_second_signal_ends_the_drain(place):
    server, port = start(place)
    _connection, pid = waiting_call(place, Web(port))
    server.process.terminate()
    assert eventually(lambda: not is_listening(port))
    server.process.terminate()
    assert server.process.wait(20) == 0 and not alive(pid)


def test_the_official_sdk_connects(place):
    import anyio
    import httpx2
    from mcp import Client
    from mcp.client.streamable_http import streamable_http_client

    _, port = start(place)

    async def call():
        async with (
            httpx2.AsyncClient(headers={"Authorization": f"Bearer {TOKEN}"}, trust_env=False) as http,
            Client(streamable_http_client(f"http://127.0.0.1:{port}/mcp", http_client=http)) as client,
        ):
            return await client.call_tool("tool", {"action": "note", "name": "a b"})

    assert "noted a b" in anyio.run(call).content[0].text


@pytest.mark.outside
def test_a_replica_leaves_under_load_and_no_call_is_lost_or_repeated(place):
    replicas = [start(place, "--env", f"REPLICA={name}") for name in "ab"]
    port, ledger, stop = free_port(), place.work / "ledger", threading.Event()
    site = (ROOT / "deploy/nginx.conf").read_text()
    ports = {"8080": port, "8081": replicas[0][1], "8082": replicas[1][1]}
    site = re.sub(r"(?<=127\.0\.0\.1:)808\d", lambda found: str(ports[found[0]]), site)

    def runs():
        return [line.split() for line in ledger.read_text().splitlines()] if ledger.exists() else []

    def client(number):
        web = Web(port, [MODERN, LEGACY][number % 2], source=f"127.0.0.{number + 2}").greet()
        answered = []
        for serial in range(2000):
            if stop.is_set():
                break
            name = f"{number}-{serial}"
            answer = web.call("tool", {"action": "note", "name": name})
            if answer.status == 404:  # The session was in the replica that left, and nothing ran.
                answer = web.greet().call("tool", {"action": "note", "name": name})
            assert f"noted {name}" in text_of(answer.result), json.dumps(answer.messages)
            answered.append(name)
        return answered

    with nginx(place, site, port), ThreadPoolExecutor(24) as pool:
        clients = [pool.submit(client, number) for number in range(24)]
        try:
            assert eventually(lambda: min(Counter(run[1] for run in runs())[name] for name in "ab") >= 30, 60)
            replicas[0][0].process.terminate()
            assert replicas[0][0].process.wait(40) == 0
            so_far = len(runs())
            assert eventually(lambda: len(runs()) >= so_far + 100, 60)
        finally:
            stop.set()
        answered = [name for future in clients for name in future.result()]
    assert sorted(run[0] for run in runs()) == sorted(answered)


@pytest.mark.parametrize("hangs_up", [False, True])
def test_an_id_that_is_still_open_in_its_session_is_refused(place, hangs_up):
    _, port = start(place)
    web, other = Web(port, LEGACY).greet(), Web(port, LEGACY).greet()
    first, _ = waiting_call(place, web)
    if hangs_up:
        first.close()
        web.request("ping")
    note = {"name": "tool", "arguments": {"action": "note", "name": "x"}}
    again = json.dumps({"jsonrpc": "2.0", "id": 2, "method": "tools/call", "params": note})
    assert "still open" in web.send("POST", "/mcp", again).messages[0]["error"]["message"]
    assert not (place.work / "ledger").exists()
    assert "noted" in text_of(other.send("POST", "/mcp", again).result)
    (place.work / "go").touch()
    assert hangs_up or "finished" in text_of(web.finish(first).result)
    assert eventually(lambda: "noted x" in web.send("POST", "/mcp", again).body)


@pytest.mark.parametrize(
    "flag",
    [
        *(f"--allow-origin={it}" for it in ("app.example", "localhost:5173", "*", "https://app.example/app")),
        *(f"--allow-origin={it}" for it in ("https://app.example:99999", "https://app.example:", "://app.example")),
        *(f"--allow-host={it}" for it in ("https://mcp.example", "a.example,b.example", "*.example")),
    ],
)
def test_a_host_or_origin_that_would_not_match_as_meant_stops_the_start(place, flag):
    place.shell("tool", TOOL)
    server = place.wrap("tool", "--http", "0", flag)
    assert server.process.wait(20) == 2
    assert flag.partition("=")[2] in server.stderr() and "write it as" in server.stderr()
