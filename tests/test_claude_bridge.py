"""claude-mcp-bridge against a scripted `claude`. The review tool has a file of its own."""

import json
import os
import signal
import subprocess

import pytest
from support.client import text_of
from support.place import alive, eventually

ASK = {"prompt": "hello"}
SCHEMA = '{"type": "object", "properties": {"n": {"type": "integer"}}}'
EXTRACT = {"prompt": "count", "schema": SCHEMA}
KEY = "sk-ant-api03-made-up-0123456789"
SUBSCRIBER = {"loggedIn": True, "authMethod": "claude.ai", "subscriptionType": "max"}
OUT_OF_QUOTA = {"say": "", "result": {"is_error": True, "api_error_status": 429, "result": "API Error: slow down"}}
SPENT = {"is_error": True, "subtype": "error_max_budget_usd", "result": None, "errors": ["Reached maximum budget"]}


def sessions(bridge):
    return json.loads(bridge.text("listSessions"))


def ping(bridge):
    return dict(line.split(": ", 1) for line in bridge.text("ping").splitlines())


def gone(run):
    return eventually(lambda: not any(map(alive, run["pids"])))


def test_tools_parameters_and_annotations(claude):
    tools = claude.bridge().tools()
    common = {"model", "sessionId", "noSessionPersistence", "workingDirectory", "timeout", "maxBudgetUsd"}
    prose = common | {"maxResponseLength", "effort"}
    assert {name: set(tool["inputSchema"].get("properties", {})) for name, tool in tools.items()} == {
        "query": prose | {"prompt", "files", "resetSession"},
        "structured": common | {"prompt", "schema", "files"},
        "review": prose | {"uncommitted", "base", "focus", "quick"},
        "search": prose | {"query"},
        "listSessions": set(),
        "ping": set(),
    }
    required = {name: set(tool["inputSchema"].get("required", [])) for name, tool in tools.items()}
    assert (required["query"], required["structured"], required["review"]) == ({"prompt"}, {"prompt", "schema"}, set())
    for name, tool in tools.items():
        hints, local = tool["annotations"], name in ("ping", "listSessions")
        assert (hints["readOnlyHint"], hints["destructiveHint"], hints["openWorldHint"]) == (local, False, not local)
        assert hints["idempotentHint"] == (local or name == "search")


def test_a_query_runs_restricted_and_reports_its_figures(claude, place):
    claude.script(say="The answer ✓")
    result = claude.bridge().call("query", ASK)
    assert claude.flags() == {
        "-p": True,
        "--output-format": "stream-json",
        "--verbose": True,
        "--include-partial-messages": True,
        "--safe-mode": True,
        "--restricted": True,
        "--strict-mcp-config": True,
        "--permission-mode": "dontAsk",
        "--tools": "Read,Grep,Glob",
        "--model": "sonnet",
    }
    assert claude.runs()[0]["cwd"] == str(place.work)
    assert result["content"][0]["text"] == "The answer ✓"
    assert "structuredContent" not in result
    meta = result["_meta"]
    assert f"sessionId: {meta.pop('sessionId')}" in text_of(result)
    assert meta.pop("durationMs") > 0
    assert meta == dict(model="sonnet", totalCostUsd=0.25, inputTokens=1000, outputTokens=100, cacheReadTokens=10)


@pytest.mark.parametrize("prompt", ["--help", "/clear", "mcp", "a\r\n'$(b)' ✓", "long " * 200_000], ids=lambda p: p[:6])
def test_a_prompt_goes_on_stdin_behind_our_own_words(claude, prompt):
    claude.bridge().text("query", {"prompt": prompt})
    assert claude.prompt() == f"Request:\n\n{prompt}"


def test_search_gets_only_the_web_tools(claude):
    claude.bridge().text("search", {"query": "/what is new?", "maxResponseLength": 50})
    flags = claude.flags()
    assert flags["--tools"] == flags["--allowed-tools"] == "WebSearch,WebFetch"
    assert (flags["--model"], flags["--effort"]) == ("sonnet", "medium")
    assert "/what is new?" in claude.prompt() and "at most 50 words" in claude.prompt()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"prompt": " "}, "prompt is empty"),
        ({"model": "--dangerously-skip-permissions"}, "not a model"),
        ({"model": "sonnet --tools=Bash"}, "not a model"),
        ({"sessionId": "--continue"}, "sessionId"),
        ({"sessionId": "../other.jsonl"}, "sessionId"),
        ({"effort": "extreme"}, "effort"),
        ({"timeout": -1}, "timeout"),
        ({"maxBudgetUsd": 0}, "maxBudgetUsd"),
        ({"maxResponseLength": 0}, "maxResponseLength"),
        ({"workingDirectory": "missing"}, "workingDirectory"),
    ],
)
def test_bad_arguments_are_refused_before_anything_runs(claude, arguments, cause):
    assert cause in claude.bridge().refusal("query", ASK | arguments)
    assert claude.runs() == []


# Settings


def test_models_and_efforts_resolve_in_order(claude):
    bridge = claude.bridge(
        CLAUDE_DEFAULT_MODEL="shared",
        CLAUDE_QUERY_MODEL="own",
        CLAUDE_SEARCH_MODEL="",
        CLAUDE_STRUCTURED_MODEL="typed",
        CLAUDE_QUERY_EFFORT="low",
        CLAUDE_SEARCH_EFFORT="max",
    )
    bridge.call("query", ASK | {"model": "opus[1m]", "effort": "xhigh"})
    bridge.call("query", ASK | {"model": ""})
    bridge.call("search", {"query": "x"})
    bridge.call("structured", EXTRACT)
    chosen = [(run["flags"]["--model"], run["flags"].get("--effort")) for run in claude.runs()]
    assert chosen == [("opus[1m]", "xhigh"), ("own", "low"), ("shared", "max"), ("typed", None)]


def test_a_call_can_lower_the_budget_cap_but_not_raise_it(claude):
    bridge = claude.bridge(CLAUDE_MAX_BUDGET_USD="1.5")
    for budget in ({}, {"maxBudgetUsd": 0.5}, {"maxBudgetUsd": 9}):
        bridge.text("query", ASK | budget)
    assert [run["flags"]["--max-budget-usd"] for run in claude.runs()] == ["1.5", "0.5", "1.5"]


@pytest.mark.parametrize(
    "name",
    [
        "CLAUDE_MAX_CONCURRENT",
        "CLAUDE_MAX_BUDGET_USD",
        "CLAUDE_REVIEW_EFFORT",
        "CLAUDE_DEFAULT_MODEL",
        "CLAUDE_BRIDGE_USE_API_KEY",
    ],
)
def test_a_bad_setting_stops_the_start(claude, place, name):
    done = place.run("claude-mcp-bridge", env={name: "-1"})
    assert (done.returncode, done.stdout) == (2, "")
    assert name in done.stderr


def test_only_allowed_variables_reach_claude(claude):
    allowed = {"ANTHROPIC_API_KEY", "ANTHROPIC_BASE_URL", "CLAUDE_CODE_OAUTH_TOKEN", "CLAUDE_CONFIG_DIR", "AWS_REGION"}
    allowed |= {"HTTPS_PROXY", "no_proxy", "NODE_EXTRA_CA_CERTS", "SSL_CERT_FILE", "TERM"}
    aws, google = {"AWS_SECRET_ACCESS_KEY", "AWS_PROFILE"}, {"GOOGLE_APPLICATION_CREDENTIALS", "CLOUD_ML_REGION"}
    env = dict.fromkeys(allowed | aws | google | {"GITHUB_TOKEN", "NODE_OPTIONS"}, "x")
    for switches, expected in [
        ({"CLAUDE_CODE_USE_BEDROCK": "0"}, allowed),
        ({"CLAUDE_CODE_USE_BEDROCK": "1"}, allowed | aws),
        ({"CLAUDE_CODE_USE_VERTEX": "true"}, allowed | google),
    ]:
        claude.bridge(**env, **switches).text("query", ASK)
        assert claude.runs()[-1]["env"].keys() & env.keys() == expected


def test_a_gateways_settings_reach_claude_and_its_secrets_do_not_come_back(claude):
    env = {
        "ANTHROPIC_AUTH_TOKEN": "plainwordtoken",
        "ANTHROPIC_CUSTOM_HEADERS": "X-Gate: Custom firstplainword\r\nX-Other:secondplainword\nX-Team: law",
        "ANTHROPIC_DEFAULT_SONNET_MODEL": "gateway/middle",
        "ANTHROPIC_DEFAULT_HAIKU_MODEL": "gateway/small",
        "ANTHROPIC_SMALL_FAST_MODEL": "gateway/small",
    }
    leak = "plainwordtoken, firstplainword, secondplainword, law, gateway/middle"
    bridge = claude.bridge(**env)
    for plan in ({"say": leak}, {"stderr": leak}):
        claude.script(**plan)
        assert "[REDACTED], " * 3 + "law, gateway/middle" in text_of(bridge.call("query", ASK))
    assert env.items() <= claude.runs()[-1]["env"].items()


@pytest.mark.parametrize(("switch", "passed"), [("", True), ("1", True), ("0", False), ("False", False)])
def test_the_key_can_be_withheld(claude, switch, passed):
    claude.script({"login": SUBSCRIBER}, say="plainwordkey")
    bridge = claude.bridge(ANTHROPIC_API_KEY="plainwordkey", CLAUDE_BRIDGE_USE_API_KEY=switch)
    assert bridge.text("query", ASK).startswith("[REDACTED]")
    assert ("ANTHROPIC_API_KEY" in claude.runs()[0]["env"]) == passed
    report = ping(bridge)
    assert report["authMethod"] == ("api-key" if passed else "subscription")
    assert ("warning" in report) == ("outranks" in bridge.stderr()) == passed


@pytest.mark.parametrize(
    ("variable", "remedy"), [("ANTHROPIC_API_KEY", "CLAUDE_BRIDGE_USE_API_KEY=0"), ("ANTHROPIC_AUTH_TOKEN", "unset it")]
)
def test_a_key_that_outranks_a_login_is_announced(claude, place, variable, remedy):
    claude.script({"login": SUBSCRIBER})
    warning = ping(claude.bridge(**{variable: KEY}))["warning"]
    assert warning.startswith(f"{variable} outranks your Claude login") and remedy in warning
    for words in ([], ["query", "hello"]):
        done = place.run("claude-mcp-bridge", *words, env={variable: KEY})
        assert done.returncode == 0 and done.stderr.startswith(f"warning: {warning}\n")
        assert "outranks" not in done.stdout and KEY not in done.stderr
    claude.script({"login": "unreadable"})
    assert "none could be checked" in place.run("claude-mcp-bridge", env={variable: KEY}).stderr


@pytest.mark.parametrize("method", ["none", "api_key", "third_party"])
def test_a_key_that_displaces_no_subscription_is_not(claude, method):
    claude.script({"login": {"loggedIn": method != "none", "authMethod": method}})
    bridge = claude.bridge(ANTHROPIC_API_KEY=KEY)
    assert "warning" not in ping(bridge) and "warning" not in bridge.stderr()


def test_each_tool_takes_its_own_list_of_claudes_tools(claude):
    bridge = claude.bridge(
        CLAUDE_QUERY_TOOLS=" Read, WebFetch Grep", CLAUDE_STRUCTURED_TOOLS="", CLAUDE_SEARCH_TOOLS="WebSearch"
    )
    bridge.text("query", ASK)
    bridge.call("structured", EXTRACT)
    bridge.text("search", {"query": "x"})
    granted = [(run["flags"]["--tools"], run["flags"].get("--allowed-tools")) for run in claude.runs()]
    assert granted == [("Read,WebFetch,Grep", "WebFetch"), ("", None), ("WebSearch", "WebSearch")]


@pytest.mark.parametrize("tool", ["QUERY", "STRUCTURED", "REVIEW", "SEARCH"])
@pytest.mark.parametrize("unwanted", ["Bash", "Edit", "default", "Read(/**)", "Raed"])
def test_a_list_that_cannot_be_honoured_stops_the_start(claude, place, tool, unwanted):
    done = place.run("claude-mcp-bridge", env={f"CLAUDE_{tool}_TOOLS": f"Read,{unwanted}"})
    assert (done.returncode, done.stdout) == (2, "")
    assert f"CLAUDE_{tool}_TOOLS: `{unwanted}`" in done.stderr and "Read, Grep, Glob" in done.stderr


def test_a_call_that_needs_a_withheld_tool_is_refused(claude, place):
    (place.work / "shot.png").touch()
    bridge = claude.bridge(CLAUDE_QUERY_TOOLS="Grep", CLAUDE_SEARCH_TOOLS="")
    assert "CLAUDE_QUERY_TOOLS" in bridge.refusal("query", ASK | {"files": ["shot.png"]})
    assert "CLAUDE_SEARCH_TOOLS" in bridge.refusal("search", {"query": "x"})
    assert claude.runs() == []


def test_the_working_directory_cannot_supply_the_cli(claude, place):
    claude.path.rename(place.work / "own-claude")
    (place.work / "project").mkdir()
    place.shell("decoy", "exit 9").rename(place.work / "project" / "own-claude")
    claude.bridge(CLAUDE_CLI_PATH="./own-claude").text("query", ASK | {"workingDirectory": "project"})
    assert claude.runs()[0]["cwd"] == str(place.work / "project")


# Files


def test_text_is_inlined_and_images_are_named(claude, place):
    (place.work / "notes.txt").write_bytes("\ufefffirst\r\nsecond ✓".encode())
    (place.work / "shot.PNG").write_bytes(b"\x89PNG" + bytes(2 << 20))
    claude.bridge().text("query", ASK | {"files": ["notes.txt", str(place.work / "shot.PNG")]})
    assert '<file path="notes.txt">\nfirst\r\nsecond ✓\n</file>' in claude.prompt()
    assert f"Read tool: {place.work}/shot.PNG" in claude.prompt()


def test_files_that_cannot_be_used_are_refused(claude, place):
    outside = place.root / "work-other"
    outside.write_text("private")
    (place.work / "link").symlink_to(outside)
    (place.work / "up").symlink_to(place.root)
    contents = {"full": b"x" * (1 << 20), "big": b"x" * ((1 << 20) + 1), "big.png": bytes((5 << 20) + 1)}
    for name, content in (contents | {"old.bmp": b"BM", "latin": b"caf\xe9"}).items():
        (place.work / name).write_bytes(content)
    bridge = claude.bridge()
    for name in ("../work-other", str(outside), "link", "up/work-other"):
        assert "outside the working directory" in bridge.refusal("query", ASK | {"files": [name]})
    causes = {"big": "1 MB", "big.png": "5 MB", "old.bmp": "PNG", "latin": "UTF-8", ".": "regular", "absent": "No such"}
    for name, cause in causes.items():
        assert cause in bridge.refusal("query", ASK | {"files": [name]})
    assert "limit is 20" in bridge.refusal("query", ASK | {"files": ["full"] * 21})
    assert claude.runs() == []
    bridge.text("query", ASK | {"files": ["full"]})


# Structured output


def test_structured_output_is_alone_in_the_first_block(claude):
    claude.script(result={"structured_output": {"z": 2**70, "a": f"the key {KEY}"}})
    result = claude.bridge().call("structured", EXTRACT)
    assert claude.flags()["--json-schema"] == SCHEMA
    assert list(json.loads(result["content"][0]["text"]).items()) == [("z", 2**70), ("a", "the key [REDACTED]")]
    assert result["_meta"]["sessionId"] in result["content"][1]["text"]


def test_missing_structured_output_is_an_error(claude):
    bridge = claude.bridge()
    claude.script(say="I would rather not")
    assert "no structured output" in (text := bridge.refusal("structured", EXTRACT)) and "rather not" in text
    claude.script(result={"is_error": True, "subtype": "error_max_structured_output_retries", "result": None})
    assert "never fitted the schema" in bridge.refusal("structured", EXTRACT)
    claude.script(say="half of it", result=SPENT)
    assert "half of it" in bridge.refusal("structured", EXTRACT | {"maxBudgetUsd": 0.1})


def test_structured_checks_its_schema_and_files(claude, place):
    (place.work / "shot.png").touch()
    bridge = claude.bridge()
    assert "valid JSON" in bridge.refusal("structured", EXTRACT | {"schema": "{"})
    assert "20 KB" in bridge.refusal("structured", EXTRACT | {"schema": json.dumps({"title": "x" * 20480})})
    assert "text files only" in bridge.refusal("structured", EXTRACT | {"files": ["shot.png"]})
    assert claude.runs() == []


# Sessions


def test_a_resumed_call_costs_the_difference(claude):
    bridge = claude.bridge()
    assert sessions(bridge) == []
    claude.script(cost=0.1)
    session = bridge.call("query", ASK)["_meta"]["sessionId"]
    claude.script(cost=0.2)
    second = bridge.call("search", {"query": "more", "sessionId": session, "model": "opus"})
    assert claude.flags()["--resume"] == session
    assert second["_meta"]["totalCostUsd"] == 0.2 and "cost: $0.2" in text_of(second)
    [listed] = sessions(bridge)
    assert 1e12 < listed.pop("createdAt") < listed.pop("lastUsedAt")
    assert listed == {"sessionId": session, "model": "opus", "turnCount": 2, "totalCostUsd": pytest.approx(0.3)}


def test_the_cost_is_unknown_without_an_earlier_total(claude):
    again = ASK | {"sessionId": claude.bridge().call("query", ASK)["_meta"]["sessionId"]}
    restarted = claude.bridge()
    result = restarted.call("query", again)
    assert "totalCostUsd" not in result["_meta"] and "cost: unknown" in text_of(result)
    assert restarted.call("query", again)["_meta"]["totalCostUsd"] == 0.25


def test_what_an_interrupted_call_spent_is_not_charged_to_the_next(claude):
    bridge = claude.bridge()
    again = ASK | {"sessionId": bridge.call("query", ASK)["_meta"]["sessionId"]}
    claude.script(hold="never")
    bridge.text("query", again | {"timeout": 2000})
    claude.script()
    assert "cost: unknown" in bridge.text("query", again)
    assert sessions(bridge)[0]["totalCostUsd"] == 0.75


def test_reset_session_starts_afresh(claude):
    bridge = claude.bridge()
    old = bridge.call("query", ASK)["_meta"]["sessionId"]
    new = bridge.call("query", ASK | {"sessionId": old, "resetSession": True})["_meta"]["sessionId"]
    assert "--resume" not in claude.flags()
    assert [session["sessionId"] for session in sessions(bridge)] == [new]


def test_an_unsaved_session_is_not_offered(claude):
    bridge = claude.bridge()
    result = bridge.call("query", ASK | {"noSessionPersistence": True})
    assert "--no-session-persistence" in claude.flags()
    assert "sessionId" not in result["_meta"] and "sessionId" not in text_of(result)
    assert sessions(bridge) == []


# Failures and the fallback


@pytest.mark.parametrize(
    "plan",
    [
        OUT_OF_QUOTA,
        {"say": "", "retries": [429, 3], "hold": "never"},
        {"say": "", "retries": [429, 1], "hold": "never"},
        {"say": "", "result": {"is_error": True, "api_error_status": 400, "result": "Credit balance is too low"}},
        {"say": "", "result": {"is_error": True, "api_error_status": 529, "result": "Overloaded"}},
    ],
)
def test_an_exhausted_model_gives_way_to_the_fallback(claude, plan):
    claude.script({"sonnet": plan}, say="from the fallback")
    bridge = claude.bridge()
    result = bridge.call("query", ASK, timeout=30)
    assert not result.get("isError") and result["content"][0]["text"] == "from the fallback"
    assert result["_meta"]["model"] == "haiku" and "Fell back from sonnet to haiku" in text_of(result)
    assert gone(claude.runs()[0])
    assert [session["model"] for session in sessions(bridge)] == ["haiku"]


def test_the_fallback_shares_the_budget_and_the_bill(claude):
    claude.script({"sonnet": OUT_OF_QUOTA | {"say": "a start"}})
    result = claude.bridge(CLAUDE_FALLBACK_MODEL="spare").call("query", ASK | {"maxBudgetUsd": 1})
    assert (claude.flags()["--model"], claude.flags()["--max-budget-usd"]) == ("spare", "0.75")
    assert result["_meta"]["totalCostUsd"] == 0.5


def test_a_passing_refusal_or_talk_of_quota_is_no_reason_to_fall_back(claude):
    claude.script(retries=[429, 1], say="HTTP 429 means that a rate limit or quota was hit")
    assert claude.bridge().call("query", ASK)["_meta"]["model"] == "sonnet"
    assert len(claude.runs()) == 1


@pytest.mark.parametrize(("fallback", "runs"), [("none", 1), ("sonnet", 1), ("haiku", 2)])
def test_exhaustion_is_an_error_when_no_model_is_left(claude, fallback, runs):
    claude.script(**OUT_OF_QUOTA)
    assert "quota" in claude.bridge(CLAUDE_FALLBACK_MODEL=fallback).refusal("query", ASK)
    assert len(claude.runs()) == runs


@pytest.mark.parametrize(
    ("plan", "cause"),
    [
        ({"result": {"is_error": True, "result": "Not logged in"}}, "claude auth login"),
        ({"retries": [401, 3], "hold": "never"}, "Authentication failed (HTTP 401)"),
        ({"result": {"is_error": True, "api_error_status": 500, "result": "broken"}}, "API error (HTTP 500): broken"),
        ({"result": {"is_error": True, "errors": ["No conversation found"]}}, "cannot be resumed"),
        ({"stderr": "unknown option --restricted"}, "unknown option --restricted"),
        ({}, "without an answer"),
    ],
)
def test_a_failure_names_its_cause(claude, plan, cause):
    claude.script(say="", **plan)
    result = claude.bridge().call("query", ASK)
    assert result["isError"] and cause in text_of(result) and "had said" not in text_of(result)
    assert "durationMs" in result["_meta"]
    assert len(claude.runs()) == 1


def test_secrets_are_masked_in_answers_partial_answers_and_errors(claude):
    commit = "9fceb02d0ae598e95dc970b74767f19372d61af8"
    leak = f"{KEY} and plainwordtoken at {commit}"
    bridge = claude.bridge(CLAUDE_CODE_OAUTH_TOKEN="plainwordtoken")
    failure = {"is_error": True, "result": leak}
    for plan in ({"say": leak}, {"say": leak, "result": SPENT}, {"stderr": leak}, {"result": failure}):
        claude.script(**plan)
        assert f"[REDACTED] and [REDACTED] at {commit}" in text_of(bridge.call("query", ASK))
    assert not any(KEY.encode() in line for line in bridge.lines)


def test_a_password_is_masked_whole_whatever_its_characters(claude):
    text = 'redis://:{}@db, password = "{}", password="{}", password = input()'
    claude.script(say=text.format("s3cretPass99", "P@ssw0rd2024!", "Summer2024!xyz#1"))
    assert claude.bridge().text("query", ASK).startswith(text.format(*["[REDACTED]"] * 3))


# Time and money


def test_a_spent_budget_returns_the_answer_so_far(claude):
    claude.script(say="paid for", result=SPENT)
    text = claude.bridge().text("query", ASK | {"maxBudgetUsd": 0.1})
    assert text.startswith("paid for\n") and "budget of $0.1 is spent" in text


def test_a_timeout_returns_the_answer_so_far_and_ends_even_a_stubborn_process(claude):
    claude.script(say="First.", stream="Second, unfini", hold="never", stubborn=True)
    result = claude.bridge().call("query", ASK | {"timeout": 2000})
    assert text_of(result).startswith("First.\n\nSecond, unfini\n") and "timed out" in text_of(result)
    assert result["_meta"]["timedOut"] is True and not result.get("isError")
    assert gone(claude.runs()[0])


def test_a_timeout_without_an_answer_is_an_error_that_says_what_went_wrong(claude):
    claude.script(say="", retries=[500, 4], hold="never")
    assert "HTTP 500" in claude.bridge().refusal("query", ASK | {"timeout": 2000})


def test_a_timeout_past_the_cap_is_accepted(claude):
    assert claude.bridge().text("query", ASK | {"timeout": 1e12}).startswith("ok")


def test_a_process_that_lingers_does_not_hold_back_its_answer(claude):
    claude.script(linger=True)
    assert "timedOut" not in claude.bridge().call("query", ASK, timeout=30)["_meta"]
    assert gone(claude.runs()[0])


@pytest.mark.parametrize("how", ["cancel", "end of input", "signal"])
def test_giving_up_ends_the_process_tree(claude, how):
    claude.script(hold="never")
    bridge = claude.bridge()
    call = bridge.start_call("query", ASK)
    assert eventually(claude.runs)
    if how == "cancel":
        bridge.cancel(call)
    elif how == "signal":
        bridge.process.send_signal(signal.SIGTERM)
    else:
        bridge.process.stdin.close()
    assert gone(claude.runs()[0])


def test_calls_wait_their_turn_in_order(claude, place):
    claude.script(hold="go")
    bridge = claude.bridge(CLAUDE_MAX_CONCURRENT="1")
    calls = []
    for waiting, prompt in enumerate("abcd"):
        calls.append(bridge.start_call("query", {"prompt": prompt}))
        assert eventually(lambda n=waiting: f"activeCount: 1\nqueueDepth: {n}" in bridge.text("ping"))
    bridge.cancel(calls.pop(2))
    assert eventually(lambda: "queueDepth: 2" in bridge.text("ping"))
    (place.home / "go").touch()
    assert not any(call.result(30)["result"].get("isError") for call in calls)
    assert [run["stdin"][-1] for run in claude.runs()] == ["a", "b", "d"]


def test_a_long_wait_brings_heartbeats_and_a_refusal_from_the_queue(claude):
    claude.script(say=KEY, hold="never")
    bridge = claude.bridge(CLAUDE_MAX_CONCURRENT="1")
    bridge.start_call("query", ASK, _meta={"progressToken": "beat"})
    assert eventually(claude.runs)
    assert "CLAUDE_MAX_CONCURRENT" in bridge.refusal("query", ASK)
    beat = bridge.notified("notifications/progress")[0]
    assert beat["progressToken"] == "beat" and beat["message"].startswith("Waiting for Claude: 1")
    assert len(claude.runs()) == 1


# ping and the shell


@pytest.mark.parametrize(
    ("login", "env", "expected"),
    [
        ({"loggedIn": False, "authMethod": "none"}, {}, "none"),
        ({"loggedIn": True, "authMethod": "api_key"}, {"ANTHROPIC_API_KEY": KEY}, "api-key"),
        ({"loggedIn": False, "authMethod": "none"}, {"ANTHROPIC_AUTH_TOKEN": KEY}, "auth-token"),
        (SUBSCRIBER, {}, "subscription"),
    ],
)
def test_ping_reports_the_cli_and_the_login(claude, login, env, expected):
    claude.script({"login": login})
    result = claude.bridge(**env).call("ping")
    report = dict(line.split(": ", 1) for line in text_of(result).splitlines())
    assert (report["cliFound"], report["version"], report["authMethod"]) == ("true", "9.8.7 (Claude Code)", expected)
    assert report["subscriptionType"] == login.get("subscriptionType", "none")
    assert (report["defaultModel"], report["fallbackModel"], report["maxConcurrent"]) == ("sonnet", "haiku", "3")
    assert "durationMs" in result["_meta"] and claude.runs() == []


def test_ping_reports_the_capabilities_that_the_cli_has(claude, place):
    bridge = claude.bridge()
    report = ping(bridge)
    assert report["capabilities"] == "bareMode=true, jsonOutput=true, jsonSchema=true, sessionResume=true"
    assert "problem" not in report
    claude.script({"lacks": ["--bare", "--json-schema", "--restricted"]})
    report = ping(bridge)
    assert report["capabilities"] == "bareMode=false, jsonOutput=true, jsonSchema=false, sessionResume=true"
    assert "lacks --restricted, which" in report["problem"]
    place.shell("claude", "echo something else")
    report = ping(bridge)
    assert report["capabilities"].count("=unknown") == 4 and "CLAUDE_CLI_PATH" in report["problem"]


def test_a_missing_cli_is_reported_and_the_server_still_starts(claude):
    claude.path.unlink()
    bridge = claude.bridge()
    assert "cliFound: false" in bridge.text("ping")
    assert "CLAUDE_CLI_PATH" in bridge.refusal("query", ASK)


def test_the_commands_work_from_a_shell(claude, place):
    claude.script(result={"structured_output": {"n": 1}})
    done = place.run("claude-mcp-bridge", "structured", "count", "--schema", SCHEMA, "--model", "opus")
    assert (done.returncode, json.loads(done.stdout)) == (0, {"n": 1})
    assert "model: opus\nsessionId: " in done.stderr
    claude.script(stderr="broken")
    done = place.run("claude-mcp-bridge", "query", "hello")
    assert done.returncode == 1 and "broken" in done.stderr
    assert place.run("claude-mcp-bridge", "query").returncode == 2
    assert "cliFound: true" in place.run("claude-mcp-bridge", "ping").stdout


@pytest.mark.parametrize("words", [["query"], ["search"], ["structured", "--schema", SCHEMA]], ids=lambda w: w[0])
def test_piped_input_joins_the_prompt(claude, place, words):
    claude.script(result={"structured_output": {"n": 1}})
    assert place.run("claude-mcp-bridge", *words, "explain", stdin="/the log ✓").returncode == 0
    assert claude.prompt().startswith("Request:\n\n<stdin>\n/the log ✓\n</stdin>\n\n")
    assert claude.prompt().endswith("explain")
    place.run("claude-mcp-bridge", *words, "explain", stdin="\n")
    assert "<stdin>" not in claude.prompt()


@pytest.mark.parametrize(("piped", "cause"), [("\0", "binary"), ("x" * ((1 << 20) + 1), "1 MB")], ids=["binary", "big"])
def test_piped_input_that_cannot_be_used_is_refused(claude, place, piped, cause):
    done = place.run("claude-mcp-bridge", "query", "explain", stdin=piped)
    assert done.returncode == 1 and "piped input" in done.stderr and cause in done.stderr
    assert claude.runs() == []


def test_slow_input_is_awaited_within_the_timeout_and_a_terminal_is_not(claude, place):
    def start(*flags, stdin=subprocess.PIPE):
        argv, pipes = (
            ["claude-mcp-bridge", "query", "explain", *flags],
            dict.fromkeys(["stdout", "stderr"], subprocess.PIPE),
        )
        return subprocess.Popen(argv, cwd=place.work, env=place.env, stdin=stdin, text=True, **pipes)

    with start("--timeout=300") as endless:
        assert endless.wait(20) == 1 and "< /dev/null" in endless.stderr.read()
    with start() as slow, start() as interrupted:
        assert all("Waiting for standard input" in process.stderr.readline() for process in (slow, interrupted))
        interrupted.send_signal(signal.SIGINT)
        assert interrupted.wait(20) != 0 and claude.runs() == []
        assert slow.communicate("at last", 20)[0] == "ok\n" and "at last" in claude.prompt()
    keyboard, terminal = os.openpty()
    with open(keyboard), open(terminal), start(stdin=terminal) as typed:
        assert typed.wait(20) == 0 and claude.prompt() == "Request:\n\nexplain"
