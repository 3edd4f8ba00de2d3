"""The protocol in both eras: handshake, errors, the queue, asking the person, and the audit log."""

import json

import pytest
from support.client import LEGACY, MODERN, text_of
from support.faulty import faulty_requests
from support.place import eventually

eras = pytest.mark.parametrize("era", [LEGACY, MODERN])
CAN_ASK = {"elicitation": {}}
APPROVAL = {"action": "accept", "content": {"approve": True}}
GATED = """case $1 in
  --help) echo "Usage: tool NAME";;
  *) echo "$1" >> started; while [ ! -e go ]; do sleep 0.02; done; echo "done $1";;
esac"""
QUICK = 'case $1 in -*|help) echo "Usage: tool NAME";; *) touch started;; esac'


@pytest.fixture
def rough(place):
    place.install("programs/rough.py", "rough")
    return lambda *flags, **client: place.wrap("rough", *flags, **client)


@eras
def test_tools_are_listed_and_called(rough, era):
    server = rough(era=era)
    assert "rough" in server.greet()["instructions"]
    assert server.tools()["rough_colour"]["description"].endswith("`rough colour`")
    assert "red plain" in server.text("rough_colour")


@eras
def test_an_unknown_tool_is_a_protocol_error(rough, era):
    error = rough(era=era).start_call("rough_color").result(30)["error"]
    assert error["code"] == -32602 and "rough_colour" in error["message"]


def test_the_handshake_does_not_wait_for_the_walk(place):
    place.shell("tool", 'while [ ! -e ~/go ]; do sleep 0.02; done; echo "Usage: tool NAME"')
    server = place.wrap("tool")
    assert server.greet()["serverInfo"]["name"] == "tool"
    (place.home / "go").touch()
    assert "name" in server.properties("tool")


def test_a_subscription_is_acknowledged(rough):
    server = rough(era=MODERN)
    server.greet()
    listening = server.start("subscriptions/listen", {"notifications": {"toolsListChanged": True}})
    assert eventually(lambda: server.notified("notifications/subscriptions/acknowledged"))
    (ack,) = server.notified("notifications/subscriptions/acknowledged")
    assert ack["_meta"]["io.modelcontextprotocol/subscriptionId"] == listening.id


def test_bad_and_oversized_lines_are_survived(rough):
    server = rough()
    server.greet()
    server.write(b"{not json")
    assert "error" in server.start_call("rough_cat", {"stdin_text": "x" * (17 << 20)}).result(60)
    assert "red" in server.text("rough_colour") and not server.noise


def answers_to(server, *lines):
    """All that the server says in return for these lines."""
    server.tools()
    start = len(server.lines)
    for line in lines:
        server.write(line)
    server.request("ping")
    return [message for message in map(json.loads, server.lines[start:-1]) if "method" not in message]


@faulty_requests
def test_a_faulty_request_is_answered_under_its_id(place, line, number, cause):
    place.shell("tool", QUICK)
    (answer,) = answers_to(place.wrap("tool"), line)
    assert answer["id"] == number and cause in answer["error"]["message"]
    assert not (place.work / "started").exists()


def test_faulty_notifications_and_responses_get_no_answer(place):
    place.shell("tool", QUICK)
    server = place.wrap("tool")
    server.write(b'{"jsonrpc":"2.0","id":5,"result":{}}')
    assert not answers_to(
        server,
        b'{"method":"notifications/initialized"}',
        rb'{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"id":5,"reason":"\ud83d"}}',
        b'{"jsonrpc":"2.0","id":5,"result":1e999}',
        b'{"id":5,"error":"no"}',
        b"",
    )


def test_an_id_that_is_still_open_is_refused(rough):
    params = {"name": "rough_nap", "arguments": {"seconds": 60}}
    call = json.dumps({"jsonrpc": "2.0", "id": "twice", "method": "tools/call", "params": params}).encode()
    (answer,) = answers_to(rough(), call, call)
    assert answer["id"] == "twice" and "still open" in answer["error"]["message"]


def test_null_arguments_are_no_arguments(rough):
    server = rough()
    server.greet()
    assert "red" in text_of(server.request("tools/call", {"name": "rough_colour", "arguments": None}))


def test_an_unreadable_approval_refuses_the_call(place, rough):
    server = rough("--confirm", "wipe", capabilities=CAN_ASK, answer=lambda _: {"action": "accept", "note": "\ud83d"})
    assert "approval" in server.refusal("rough_wipe") and not (place.work / "wiped").exists()


def test_piped_requests_are_answered_before_the_exit(place):
    place.shell("tool", 'echo "Usage: tool NAME"')
    hello = {"protocolVersion": LEGACY, "capabilities": {}, "clientInfo": {"name": "script", "version": "1"}}
    requests = [{"id": 1, "method": "initialize", "params": hello}, {"id": 2, "method": "tools/list"}]
    lines = "".join(json.dumps({"jsonrpc": "2.0", **request}) + "\n" for request in requests)
    run = place.run("cli2mcp", "wrap", "tool", stdin=lines)
    assert run.returncode == 0 and json.loads(run.stdout.splitlines()[-1])["result"]["tools"]


def test_calls_wait_their_turn_and_the_rest_are_refused(place):
    place.shell("tool", GATED)
    server = place.wrap("tool", "--max-calls", "1", "--max-queue", "3")
    server.tools()
    calls = [server.start_call("tool", {"name": name}) for name in "abcd"]
    assert "busy" in server.refusal("tool", {"name": "e"})
    server.cancel(calls.pop(2))
    server.request("ping")
    (place.work / "go").touch()
    assert [text_of(call.result(30)["result"]).strip() for call in calls] == ["done a", "done b", "done d"]
    assert (place.work / "started").read_text().split() == ["a", "b", "d"]


@pytest.mark.parametrize(
    ("reply", "runs"),
    [
        (APPROVAL, True),
        ({"action": "accept"}, False),
        ({"action": "accept", "content": {}}, False),
        ({"action": "accept", "content": {"approve": False}}, False),
        ({"action": "accept", "content": {"approve": "no"}}, False),
        (APPROVAL | {"action": "decline"}, False),
        ({"action": "cancel"}, False),
    ],
)
def test_the_person_is_asked_in_a_session(place, rough, reply, runs):
    questions = []

    def answer(request):
        questions.append(request["params"]["message"])
        assert request["params"]["requestedSchema"]["required"] == ["approve"]
        return reply

    server = rough("--confirm", "wipe", capabilities=CAN_ASK, answer=answer)
    server.text("rough_colour")
    result = server.call("rough_wipe", {"target": "a b"})
    assert (place.work / "a b").exists() == runs != result["isError"]
    (question,) = questions
    assert "rough wipe '--target=a b'" in question


def test_an_approval_holds_for_one_call_once(place, rough):
    server = rough("--confirm", "wipe", era=MODERN, capabilities=CAN_ASK)

    def ask(target):
        asked = server.call("rough_wipe", {"target": target})
        ((key, request),) = asked["inputRequests"].items()
        assert f"--target={target}" in request["params"]["message"]
        return {"requestState": asked["requestState"], "inputResponses": {key: APPROVAL}}

    def is_rejected(target, approval):
        again = server.start_call("rough_wipe", {"target": target}, **approval).result(30)
        return again["error"]["code"] == -32602 and not (place.work / target).exists()

    assert is_rejected("other", ask("first"))
    assert is_rejected("first", ask("first") | {"requestState": "made up"})
    approval = ask("first")
    assert not server.call("rough_wipe", {"target": "first"}, **approval)["isError"]
    (place.work / "first").unlink()
    assert is_rejected("first", approval)


@eras
@pytest.mark.parametrize("capabilities", [{}, {"elicitation": {"url": {}}}])
def test_a_client_that_cannot_ask_is_refused_by_every_route(place, rough, era, capabilities):
    server = rough("--confirm", "wipe", "--tools", "search", era=era, capabilities=capabilities)
    assert "approval" in server.refusal("rough_call_command", {"command": "wipe"})
    for args in (["wipe"], ["rm"], ["--profile", "x", "wip"]):
        assert "approval" in server.refusal("rough_run", {"args": args})
    assert not (place.work / "wiped").exists()


def test_a_question_is_withdrawn_when_its_call_is_cancelled(place, rough):
    questions = []
    server = rough("--confirm", "wipe", capabilities=CAN_ASK, answer=questions.append)
    call = server.start_call("rough_wipe")
    assert eventually(lambda: questions)
    server.cancel(call)
    assert eventually(
        lambda: [it["requestId"] for it in server.notified("notifications/cancelled")] == [questions[0]["id"]]
    )
    server.write(json.dumps({"jsonrpc": "2.0", "id": questions[0]["id"], "result": APPROVAL}).encode())
    server.request("ping")
    assert not (place.work / "wiped").exists()


def test_the_audit_log_has_each_call_and_no_secret(place, rough):
    log = place.root / "audit.jsonl"
    server = rough("--audit", log, "--exclude", "wipe", "--redact-env", "KEY", env={"KEY": "sesame-from-env"})
    server.text("rough_nap", {"seconds": 0, "say": "sesame-from-env"})
    server.text("rough_cat", {"stdin_text": "sesame-on-stdin"})
    server.refusal("rough_run", {"args": ["wipe", "--api-key", "sesame-apart", "--token=sesame-joined"]})
    server.refusal("rough_colour", {"password": "sesame-by-name"})
    server.refusal("rough_differ")
    server.start_call("nothing").result(30)
    lines = [json.loads(line) for line in log.read_text().splitlines()]
    assert [line["outcome"] for line in lines] == ["succeeded", "succeeded", "refused", "refused", "failed", "refused"]
    assert lines[0]["argv"] == ["nap", "--seconds=0", "--say=[redacted]"] and "wipe" in lines[2]["reason"]
    assert "sesame" not in log.read_text() and log.stat().st_mode & 0o777 == 0o600


def test_the_audit_log_masks_secrets_in_free_words_and_knows_that_nothing_ran(place):
    place.python(
        "tool",
        """import click
@click.command()
@click.option("--pin", "-p", hide_input=True)
@click.argument("url", required=False)
def cli(pin, url): pass
cli()
""",
    )
    log = place.root / "audit.jsonl"
    server = place.wrap("tool", "--audit", log)
    server.text("tool_run", {"args": ["--pin", "sesame-apart", "-psesame-joined"]})
    server.text("tool", {"url": "https://me:sesame-in-url@db.example/x", "extra_args": ["--pin=sesame-extra"]})
    server.refusal("tool", {"working_dir": "missing"})
    lines = [json.loads(line) for line in log.read_text().splitlines()]
    assert [line["outcome"] for line in lines] == ["succeeded", "succeeded", "refused"]
    assert "sesame" not in log.read_text() and "db.example" in log.read_text()
