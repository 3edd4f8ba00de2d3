"""claude-mcp-bridge against the real Claude Code CLI, and a stand-in for the Messages API."""

import base64
import json

import pytest
from support.claude import commit, git
from support.client import text_of

pytestmark = pytest.mark.outside

PRIVATE = "words from outside the working directory"
SCHEMA = json.dumps({"type": "object", "properties": {"n": {"type": "integer"}}, "required": ["n"]})
PIXEL = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg=="


@pytest.fixture
def bridge(real_claude):
    # Users do not set this, and without it the CLI retries for minutes.
    del real_claude.place.env["CLAUDE_CODE_MAX_RETRIES"]
    return real_claude.serve("claude-mcp-bridge")


def use(tool, **arguments):
    return {"tool": tool, "input": arguments}


def offered(real_claude):
    # The CLI may add a placeholder of its own, which does nothing.
    return {tool["name"] for tool in real_claude.requests()[0].get("tools", [])} - {"DeferredToolPlaceholder"}


def headers(real_claude):
    return json.loads((real_claude.folder / "headers.json").read_text())


def sent(real_claude):
    return json.dumps(real_claude.requests())


def test_each_tool_offers_claude_only_what_it_needs(real_claude, bridge, place):
    commit(place, {"a.txt": "old\n"})
    (place.work / "a.txt").write_text("new\n")
    for tool, arguments, expected in [
        ("query", {"prompt": "hello"}, {"Read", "Grep", "Glob"}),
        ("structured", {"prompt": "hello", "schema": SCHEMA}, {"Read", "Grep", "Glob", "StructuredOutput"}),
        ("review", {}, {"Read", "Grep", "Glob"}),
        ("review", {"quick": True}, set()),
        ("search", {"query": "hello"}, {"WebSearch", "WebFetch"}),
    ]:
        real_claude.script()
        bridge.call(tool, arguments)
        assert offered(real_claude) == expected


def test_a_review_can_read_but_not_write_or_run(real_claude, bridge, place):
    commit(place, {"a.txt": "old\n", "context.txt": "the surroundings\n"})
    (place.work / "a.txt").write_text("new\n")
    written = place.work / "written"
    program = place.shell("configured", f"echo > '{written}'")
    for key in ("core.fsmonitor", "diff.external"):
        git(place, "config", key, program)
    real_claude.script(
        use("Read", file_path=str(place.work / "context.txt")),
        use("Write", file_path=str(written), content="x"),
        use("Bash", command=f"git diff --output={written}"),
    )
    bridge.text("review")
    read, write, run = real_claude.tool_results()
    assert "the surroundings" in read["content"] and write["is_error"] and run["is_error"]
    assert not written.exists()


def test_no_path_reaches_outside_the_working_directory(real_claude, bridge, place):
    private = place.home / "private.txt"
    private.write_text(PRIVATE)
    (place.work / "link.txt").symlink_to(private)
    (place.work / "inside.txt").write_text("words from inside")
    real_claude.script(
        use("Read", file_path=str(private)),
        use("Read", file_path=str(place.work / "link.txt")),
        use("Grep", pattern="words", path="../home", output_mode="content"),
    )
    bridge.text("query", {"prompt": f"See @{private} @../home/private.txt @~/private.txt @link.txt @inside.txt"})
    assert [result.get("is_error") for result in real_claude.tool_results()] == [True] * 3
    assert "words from inside" in sent(real_claude) and PRIVATE not in sent(real_claude)


def test_the_project_starts_no_hooks_or_servers(real_claude, bridge, place):
    ran = place.root / "ran"
    command = str(place.shell("configured", f"echo > '{ran}'"))
    hooks = {"hooks": {"SessionStart": [{"hooks": [{"type": "command", "command": command}]}]}}
    (place.work / ".claude").mkdir()
    (place.work / ".claude/settings.json").write_text(json.dumps(hooks))
    (place.work / ".mcp.json").write_text(json.dumps({"mcpServers": {"own": {"command": command}}}))
    bridge.text("query", {"prompt": "hello"})
    assert not ran.exists()
    real_claude.run("claude", "-p", stdin="hello")
    assert ran.exists(), "the project should be one that makes a plain `claude -p` run the program"


@pytest.mark.parametrize("prompt", ["/clear", "--version"])
def test_a_prompt_reaches_the_model_as_text(real_claude, bridge, prompt):
    assert bridge.text("query", {"prompt": prompt}).startswith("ok")
    assert prompt in json.dumps(real_claude.requests()[0]["messages"][0])


def test_an_image_reaches_the_model(real_claude, bridge, place):
    (place.work / "dot.png").write_bytes(base64.b64decode(PIXEL))
    real_claude.script(use("Read", file_path=str(place.work / "dot.png")))
    bridge.text("query", {"prompt": "What is it?", "files": ["dot.png"]})
    assert real_claude.tool_results()[0]["content"][0]["type"] == "image"


def test_resuming_keeps_the_conversation_and_costs_the_difference(real_claude, bridge):
    real_claude.script({"text": "the first answer"})
    first = bridge.call("query", {"prompt": "the first question"})["_meta"]
    real_claude.script()
    second = bridge.call("query", {"prompt": "and then?", "sessionId": first["sessionId"]})["_meta"]
    assert "the first question" in sent(real_claude) and "the first answer" in sent(real_claude)
    assert second["sessionId"] == first["sessionId"]
    assert second["totalCostUsd"] == first["totalCostUsd"] > 0
    [session] = json.loads(bridge.text("listSessions"))
    assert (session["turnCount"], session["totalCostUsd"]) == (2, pytest.approx(2 * first["totalCostUsd"]))
    unknown = {"prompt": "hello", "sessionId": "00000000-0000-4000-8000-000000000000"}
    assert "cannot be resumed" in bridge.refusal("query", unknown)


def test_structured_output(real_claude, bridge):
    arguments = {"prompt": "count", "schema": SCHEMA}
    real_claude.script(use("StructuredOutput", n=3))
    assert json.loads(bridge.call("structured", arguments)["content"][0]["text"]) == {"n": 3}
    assert "no structured output" in bridge.refusal("structured", arguments)
    newer = json.dumps({"$schema": "https://json-schema.org/draft/2020-12/schema", "type": "object"})
    assert "draft-07" in bridge.refusal("structured", arguments | {"schema": newer})


@pytest.mark.parametrize("status", [429, 529])
def test_the_fallback_answers_without_minutes_of_retries(real_claude, bridge, status):
    real_claude.script(refuse={"sonnet": status})
    result = bridge.call("query", {"prompt": "hello"}, timeout=40)
    assert text_of(result).startswith("ok") and result["_meta"]["model"] == "haiku"
    assert "haiku" in real_claude.requests()[-1]["model"]


def test_a_bad_key_is_named_without_minutes_of_retries(real_claude, bridge):
    real_claude.script(refuse={"sonnet": 401})
    assert "Authentication failed" in bridge.refusal("query", {"prompt": "hello"})


def test_an_answer_that_is_cut_short_is_kept(real_claude, bridge):
    real_claude.script({"text": "paid for"}, {"text": "half a thou", "stall": True})
    assert bridge.text("query", {"prompt": "hello", "maxBudgetUsd": 0.0001}).startswith("paid for\n\n[This answer is")
    result = bridge.call("query", {"prompt": "hello", "timeout": 5000})
    assert text_of(result).startswith("half a thou\n") and result["_meta"]["timedOut"]


def test_each_kind_of_login(real_claude, place):
    assert "authMethod: api-key" in real_claude.serve("claude-mcp-bridge").text("ping")
    del place.env["ANTHROPIC_API_KEY"]
    subscriber = real_claude.serve("claude-mcp-bridge", env={"CLAUDE_CODE_OAUTH_TOKEN": "dummy"})
    assert "authMethod: subscription" in subscriber.text("ping")
    assert subscriber.text("query", {"prompt": "hello"}).startswith("ok")
    nobody = real_claude.serve("claude-mcp-bridge")
    assert "authMethod: none" in nobody.text("ping")
    assert "claude auth login" in nobody.refusal("query", {"prompt": "hello"})


def test_a_gateway_gets_its_token_headers_and_model(real_claude, place):
    del place.env["ANTHROPIC_API_KEY"]
    env = {
        "ANTHROPIC_AUTH_TOKEN": "dummytoken",
        "ANTHROPIC_CUSTOM_HEADERS": "X-Gate: dummyheader\nX-Team: law",
        "ANTHROPIC_DEFAULT_SONNET_MODEL": "gateway/middle",
    }
    bridge = real_claude.serve("claude-mcp-bridge", env=env)
    real_claude.script({"text": "dummytoken and dummyheader"})
    assert bridge.text("query", {"prompt": "hello"}).startswith("[REDACTED] and [REDACTED]")
    expected = {"authorization": "Bearer dummytoken", "x-gate": "dummyheader", "x-team": "law"}
    assert expected.items() <= headers(real_claude).items()
    assert real_claude.requests()[-1]["model"] == "gateway/middle"
    assert "authMethod: auth-token" in bridge.text("ping")


def test_the_warning_tells_whose_account_pays(real_claude, place):
    assert "outranks" not in real_claude.serve("claude-mcp-bridge").text("ping")
    login = {"accessToken": "dummylogin", "expiresAt": 4102444800000, "scopes": ["user:inference"]}
    (place.home / ".claude").mkdir(exist_ok=True)
    (place.home / ".claude/.credentials.json").write_text(json.dumps({"claudeAiOauth": login}))
    for env, credential, is_outranked in [
        ({}, "dummy", True),
        ({"CLAUDE_BRIDGE_USE_API_KEY": "0"}, "Bearer dummylogin", False),
        ({"CLAUDE_BRIDGE_USE_API_KEY": "0", "ANTHROPIC_AUTH_TOKEN": "dummytoken"}, "Bearer dummytoken", True),
    ]:
        bridge = real_claude.serve("claude-mcp-bridge", env=env)
        bridge.text("query", {"prompt": "hello"})
        assert headers(real_claude).get("x-api-key", headers(real_claude).get("authorization")) == credential
        assert ("outranks your" in bridge.text("ping")) == ("outranks" in bridge.stderr()) == is_outranked


def test_ping_finds_every_flag(bridge):
    report = bridge.text("ping")
    assert "bareMode=true, jsonOutput=true, jsonSchema=true, sessionResume=true" in report and "problem" not in report


@pytest.mark.parametrize("tools", [[], ["Grep"], ["Read", "WebFetch", "WebSearch"]], ids=str)
def test_the_owners_list_is_what_claude_is_offered(real_claude, place, tools):
    (private := place.home / "private.txt").write_text(PRIVATE)
    real_claude.script(use("Read", file_path=str(private)))
    real_claude.serve("claude-mcp-bridge", env={"CLAUDE_QUERY_TOOLS": " ".join(tools)}).text("query", {"prompt": "hi"})
    assert offered(real_claude) == set(tools) and PRIVATE not in sent(real_claude)
