"""sound-suite-bridge, against a stand-in backend. No test leaves the bridge with its default address."""

import json
import random
import re
import ssl
import threading

import pytest
from sound_suite_server import FLOOD, HANG_UP, STALL, Raw, SoundSuite, entry, failure
from support.client import LEGACY, MODERN, text_of
from support.place import ROOT, eventually, need
from support.web import Web, serve_http

BRIDGE = "sound-suite-bridge"
KEY = "key-9f2c1d7e"
PROGRESS = {"progressToken": "p"}
NUMBERS = [
    *(str(number) for number in (2**64 - 1, 2**64, -(2**63) - 1, 10**30 + 1)),
    *("0.1234567890123456789012345", "1.10", "1E2", "-0", "1e-400", "6.02e23"),
]
LONG_EVENT = "x" * (17 << 20)
PAGE = Raw("<!DOCTYPE html><html><body>Compiling</body></html>", headers={"Content-Type": "text/html"})


@pytest.fixture
def suite(place):
    suite = SoundSuite()
    place.env |= {"SOUND_SUITE_URL": suite.url, "SOUND_SUITE_PROFILE": "local"}
    yield suite
    suite.close()


@pytest.fixture
def elsewhere():
    other = SoundSuite()
    yield other
    other.close()


@pytest.fixture
def client(place, suite):
    return place.serve(BRIDGE)


def promoted(suite, **options):
    job = suite.job(**options)
    suite.answers["research_evidence"] = job.promotion
    return job


def sent_params(suite):
    """The arguments of the latest call, as text without spaces."""
    body = suite.seen("POST", "/execute")[-1].body.decode().replace(" ", "")
    return re.fullmatch(r'{"tool":"\w+","params":(.*),"profile":"local"}', body)[1]


def listen_to_logs(client):
    client.greet()
    client.request("logging/setLevel", {"level": "info"})
    return lambda: [message["data"] for message in client.notified("notifications/message")]


def progress_of(client):
    return [(note["progress"], note["message"]) for note in client.notified("notifications/progress")]


def announcements(client):
    return len(client.notified("notifications/tools/list_changed"))


class TestStarting:
    @pytest.mark.parametrize("profile", [None, "", "Local", "all"])
    def test_a_missing_or_misspelt_profile_exits_2(self, place, suite, profile):
        del place.env["SOUND_SUITE_PROFILE"]
        done = place.run(BRIDGE, env={} if profile is None else {"SOUND_SUITE_PROFILE": profile})
        assert (done.returncode, done.stdout, suite.requests) == (2, "", [])
        assert all(word in done.stderr for word in ("SOUND_SUITE_PROFILE", "local", "routed"))

    @pytest.mark.parametrize("profile", ["local", "routed"])
    def test_the_profile_names_the_server_and_goes_with_each_request(self, place, suite, profile):
        client = place.serve(BRIDGE, env={"SOUND_SUITE_PROFILE": profile, "SOUND_SUITE_URL": suite.url + "//"})
        greeting = client.greet()
        assert greeting["serverInfo"]["name"] == f"sound-suite-{profile}"
        assert greeting["capabilities"]["tools"]["listChanged"] and "logging" in greeting["capabilities"]
        client.tools()
        client.text("echo", {"query": "x"})
        assert f"connected via stdio; backend {suite.url}; profile {profile}" in client.stderr()
        assert all(request.query == {"profile": profile} for request in suite.seen("GET", "/tools"))
        (request,) = suite.seen("POST", "/execute")
        assert json.loads(request.body) == {"tool": "echo", "params": {"query": "x"}, "profile": profile}
        assert re.fullmatch(rf"bridge-{profile}-[0-9a-f-]{{36}}", request.headers["mcp-session-id"])
        assert "Authorization" not in request.headers

    def test_flags_win_over_variables(self, place, suite, elsewhere):
        elsewhere.key = KEY
        client = place.serve(BRIDGE, "--url", elsewhere.url, "--profile", "routed", "--api-key", KEY)
        assert list(client.tools()) == ["echo"]
        assert elsewhere.requests[-1].query == {"profile": "routed"} and not suite.requests

    @pytest.mark.parametrize("version", ["2024-11-05", "2025-06-18", LEGACY])
    def test_the_client_chooses_the_protocol_version(self, place, suite, version):
        assert place.serve(BRIDGE, era=version).greet()["protocolVersion"] == version

    def test_a_bad_address_is_refused_and_not_repeated(self, place, suite):
        for url in (suite.url.replace("//", f"//me:{KEY}@"), suite.url.replace("http://", "ftp://")):
            done = place.run(BRIDGE, env={"SOUND_SUITE_URL": url})
            assert done.returncode == 2 and "SOUND_SUITE_URL" in done.stderr and KEY not in done.stderr


class TestCatalogue:
    def test_only_ready_and_enabled_tools_are_listed_as_they_came(self, suite, client):
        schema = {"type": "object", "properties": {"z": {"type": ["string", "null"]}, "a": {"$ref": "#/$defs/a"}}}
        suite.catalogue = [
            entry("zeta", inputSchema=schema),
            entry("waiting", ready=False),
            entry("off", enabled=False),
            {"metadata": {"name": "bare"}, "ready": True},
            {"ready": True},
            entry("zeta"),
        ]
        tools = client.tools()
        assert list(tools.values()) == [
            {"name": "zeta", "description": "Runs zeta", "inputSchema": schema},
            {"name": "bare", "description": "", "inputSchema": {"type": "object", "properties": {}}},
        ]
        assert list(tools["zeta"]["inputSchema"]["properties"]) == ["z", "a"]

    def test_the_manuals_examples_are_the_api(self, suite, client):
        manual = (ROOT / "docs" / "sound-suite-bridge.md").read_text().partition("## The API that")[2]
        *catalogues, call, error = map(json.loads, re.findall(r"(?s)```json\n(.*?)```", manual))
        assert len(catalogues) == 2
        for catalogue in catalogues:
            suite.pages = {None: catalogue}
            assert list(client.tools()) == [call["tool"]] and "warning" not in client.stderr()
        suite.answers[call["tool"]] = Raw(json.dumps(error), 400)
        assert client.refusal(call["tool"], call["params"]) == "[INVALID_PARAMS] b is missing"
        assert json.loads(suite.seen("POST", "/execute")[0].body) == call

    def test_a_catalogue_in_mcps_own_shape_is_read_to_its_last_page(self, suite, client):
        echo = {"name": "echo", "title": "Echo", "description": "Repeats", "inputSchema": {"type": "object"}}
        echo |= {"annotations": {"readOnlyHint": True}, "_meta": {"team": "law"}}
        suite.pages = {
            None: {"tools": [echo | {"outputSchema": {"type": "object"}}], "nextCursor": "a b&c"},
            "a b&c": {"tools": [{"name": "bare"}, {"name": "waiting", "ready": False}, entry("nested")]},
        }
        tools = client.tools()
        assert list(tools) == ["echo", "bare", "nested"] and tools["echo"] == echo
        assert client.text("echo") == "{}"

    @pytest.mark.parametrize(
        ("pages", "cause"),
        [
            ({None: {"tools": [{"function": {"name": "echo"}}, "echo"]}}, "Each entry needs a `name`"),
            ({None: {"result": {"tools": []}}}, '{"tools": [...]}'),
            (dict.fromkeys([None, "again"], {"tools": [], "nextCursor": "again"}), "more than 100 pages"),
        ],
    )
    def test_a_catalogue_that_cannot_be_read_is_an_error(self, place, suite, pages, cause):
        suite.pages = pages
        client = place.serve(BRIDGE)
        client.greet()
        assert cause in client.start("tools/list").result(20)["error"]["message"]

    def test_what_is_left_out_or_changed_is_said_once(self, place, suite):
        entries = [
            {"name": "long", "inputSchema": {"maxProperties": 10**30 + 1}},
            {"title": "Nameless"},
            {"name": "list", "inputSchema": {"type": "array"}},
            {"name": "vast", "inputSchema": {"maxProperties": "VAST"}},
        ]
        suite.outage = Raw(json.dumps({"tools": entries}).replace('"VAST"', "1e400"))
        client = place.serve(BRIDGE)
        assert list(client.tools()) == list(client.tools()) == ["long"]
        for said in (client.stderr(), place.run(BRIDGE, "probe").stdout, place.run(BRIDGE, "tools").stderr):
            assert [said.count(words) for words in ("schema of long", "Entry 2", "Entry 3", "Entry 4")] == [1] * 4
        suite.outage = {"tools": []}
        assert not client.tools() and "no tool that is ready" in client.stderr()

    def test_a_byte_that_is_not_utf8_costs_no_tool(self, suite, client):
        tools = {"tools": [entry("echo"), entry("other", description="café")]}
        suite.pages = {None: Raw(json.dumps(tools, ensure_ascii=False).encode("latin-1"))}
        assert list(client.tools()) == ["echo", "other"]

    def test_each_listing_is_fresh_and_the_last_good_one_outlives_the_backend(self, suite, client):
        client.tools()
        suite.catalogue = [entry("new")]
        assert list(client.tools()) == ["new"]
        suite.stop()
        assert list(client.tools()) == ["new"]

    def test_a_new_tool_or_schema_is_announced_and_a_new_order_is_not(self, place, suite):
        client = place.serve(BRIDGE, "--refresh", "0.05")
        client.tools()
        suite.catalogue = [entry("echo"), entry("more")]
        assert eventually(lambda: announcements(client) == 1)
        suite.catalogue, polls = suite.catalogue[::-1], len(suite.requests)
        assert eventually(lambda: len(suite.requests) > polls + 2)
        assert announcements(client) == 1
        suite.catalogue = [entry("echo"), entry("more", inputSchema={"type": "object"})]
        assert eventually(lambda: announcements(client) == 2)

    def test_a_client_of_the_new_era_hears_through_its_subscription(self, place, suite):
        client = place.serve(BRIDGE, "--refresh", "0.05", era=MODERN)
        client.tools()
        client.start("subscriptions/listen", {"notifications": {"toolsListChanged": True}})
        assert eventually(lambda: client.notified("notifications/subscriptions/acknowledged"))
        suite.catalogue = []
        assert eventually(lambda: announcements(client))

    def test_a_backend_that_starts_late_is_announced(self, place, suite):
        suite.stop()
        client = place.serve(BRIDGE, env={"SOUND_SUITE_REFRESH_SECS": "0.05"})
        client.greet()
        assert "ECONNREFUSED" in client.start("tools/list").result(20)["error"]["message"]
        suite.start()
        assert eventually(lambda: announcements(client))
        assert list(client.tools()) == ["echo"]

    def test_a_call_of_a_vanished_tool_brings_the_announcement_forward(self, suite, client):
        client.tools()
        suite.catalogue, suite.answers = [], {}
        assert client.refusal("echo") == "[TOOL_NOT_FOUND] No tool echo"
        assert eventually(lambda: announcements(client))


class TestResults:
    @pytest.mark.parametrize("era", [LEGACY, MODERN])
    def test_an_object_comes_as_text_and_as_data_in_its_own_order(self, place, suite, era):
        value = {"z": 2**63 + 1, "a": {"y": [], "b": [1, None]}, "10": "\x1b[1mé\r\n" * 50_000, "2": False}
        suite.answers["echo"] = Raw(json.dumps(value, ensure_ascii=False))
        result = place.serve(BRIDGE, era=era).call("echo")
        assert result["content"] == [{"type": "text", "text": json.dumps(value, indent=2, ensure_ascii=False)}]
        assert json.dumps(result["structuredContent"]) == json.dumps(value)

    @pytest.mark.parametrize("era", [LEGACY, MODERN])
    def test_every_number_reaches_the_backend_as_it_was_written(self, place, suite, era):
        client = place.serve(BRIDGE, era=era)
        write = client.write
        for number in NUMBERS:
            client.write = lambda line, number=number: write(line.replace(b'"NUMBER"', number.encode()))
            client.text("echo", {"z": "1.10", "ids": [{"id": "NUMBER"}]})
            assert sent_params(suite) == f'{{"z":"1.10","ids":[{{"id":{number}}}]}}'

    @pytest.mark.parametrize("number", [1, 10**30 + 1])
    def test_a_key_that_clients_add_reaches_only_a_tool_that_has_it(self, place, suite, number):
        own = {"properties": {"toolCallId": {"type": "string"}}}
        suite.catalogue += [entry("own", inputSchema=own), entry("composed", inputSchema={"allOf": [own]})]
        for name, use in [
            ("referred", {"$ref": "#/$defs/a"}),
            ("nested", {"properties": {"a": {"$ref": "#/$defs/a"}}}),
        ]:
            suite.catalogue.append(entry(name, inputSchema={**use, "$defs": {"a": own}}))
        arguments = {"wait_for_previous": True, "z": number, "toolCallId": "c", "a": {"toolCallId": 1}}
        client = place.serve(BRIDGE)
        for tool in ("own", "composed", "referred", "nested", "echo", "unlisted"):
            kept = '"toolCallId":"c",' if tool in ("own", "composed", "referred") else ""
            client.call(tool, arguments)
            assert sent_params(suite) == f'{{"z":{number},{kept}"a":{{"toolCallId":1}}}}'

    def test_what_comes_beside_an_error_is_kept(self, suite, client):
        suite.answers["echo"] = {"evidence": ["A"], "error": {"code": "PARTIAL", "message": "1 of 3 failed"}}
        refusal = client.refusal("echo")
        assert refusal.startswith("[PARTIAL] 1 of 3 failed") and '"evidence"' in refusal

    def test_a_number_beyond_a_doubles_range_is_refused(self, suite, client):
        client.greet()
        write = client.write
        client.write = lambda line: write(line.replace(b'"NUMBER"', b"1e400"))
        assert "out of range" in client.start_call("echo", {"n": "NUMBER"}).result(20)["error"]["message"]
        assert not suite.seen("POST", "/execute")

    def test_numbers_are_exact_from_a_shell_and_over_http(self, place, suite):
        arguments = f'{{"n":[{",".join(NUMBERS)}]}}'
        for words in (["call"], ["mcp", "call"]):
            assert place.run(BRIDGE, *words, "echo", arguments).returncode == 0
            assert sent_params(suite) == arguments
        suite.requests.clear()
        web = Web(serve_http(place, BRIDGE, "mcp", "serve")[1], era=LEGACY).greet()
        call = {"jsonrpc": "2.0", "id": 9, "method": "tools/call", "params": {"name": "echo", "arguments": "THESE"}}
        assert not web.send("POST", "/mcp", json.dumps(call).replace('"THESE"', arguments)).result["isError"]
        assert sent_params(suite) == arguments

    def test_scores_keep_every_digit_in_both_directions(self, client):
        generator = random.Random(4)
        value = {"scores": [generator.random() for _ in range(300)]}
        assert client.call("echo", value)["structuredContent"] == value

    def test_a_number_that_data_would_round_comes_as_text_alone(self, suite, client):
        suite.answers["echo"] = Raw('{"id":123456789012345678901234567890,"big":1e400,"price":1.10}')
        result = client.call("echo")
        assert text_of(result) == '{\n  "id": 123456789012345678901234567890,\n  "big": 1e400,\n  "price": 1.10\n}'
        assert "structuredContent" not in result and not result.get("isError")

    @pytest.mark.parametrize(
        ("body", "text"), [("[1,2]", "[\n  1,\n  2\n]"), ('"hi"', '"hi"'), ("null", "null"), ("a, b: {", "a, b: {")]
    )
    def test_anything_else_comes_as_text_alone(self, suite, client, body, text):
        suite.answers["echo"] = Raw(body)
        result = client.call("echo")
        assert text_of(result) == text and "structuredContent" not in result and not result.get("isError")

    @pytest.mark.parametrize(
        ("answer", "text"),
        [
            (failure(400, "INVALID_PARAMS", "No query"), "[INVALID_PARAMS] No query"),
            (failure(500, "JOB_RUNNING", "Not yet"), "[JOB_RUNNING] Not yet"),
            (failure(200, "ODD", "Still a failure"), "[ODD] Still a failure"),
            (Raw("Out of memory", 500), "HTTP 500: Out of memory"),
            ({"error": "boom", "at": 1}, '{\n  "error": "boom",\n  "at": 1\n}'),
            ({"content": [], "isError": True}, '{\n  "content": [],\n  "isError": true\n}'),
            (Raw('{"error":{"at":1e400}}'), '{\n  "error": {\n    "at": 1e400\n  }\n}'),
        ],
    )
    def test_failures_name_their_cause(self, suite, client, answer, text):
        suite.answers["echo"] = answer
        assert client.refusal("echo") == text

    def test_a_failure_keeps_its_details(self, suite, client):
        suite.answers["echo"] = failure(429, "RATE_LIMITED", "Slow down", retryAfter=7)
        assert re.match(r'(?s)\[RATE_LIMITED\] Slow down\n.*"retryAfter": 7', client.refusal("echo"))

    @pytest.mark.parametrize(
        "value", [{"error": None}, {"id": "j", "kind": "report", "status": "error", "error": "No model", "cursor": 3}]
    )
    def test_a_blank_error_or_a_failed_jobs_status_is_a_result(self, client, value):
        result = client.call("echo", value)
        assert result["structuredContent"] == value and not result.get("isError")


class TestTrouble:
    def test_a_backend_that_is_down_or_has_restarted(self, suite, client):
        client.text("echo")
        suite.stop()
        assert f"{suite.url} is not reachable: connection refused" in client.refusal("echo")
        suite.start()
        assert client.text("echo") == "{}"

    @pytest.mark.parametrize(
        ("answer", "cause"),
        [
            (STALL, "timed out"),
            (HANG_UP, "closed the connection"),
            (FLOOD, "more than 256 MiB"),
            (Raw('{"name": "café"}'.encode("latin-1")), "not UTF-8 text, from byte 13"),
            (Raw(b"%PDF-1.7\n\xe2\xe3", headers={"Content-Type": "application/pdf"}), "not UTF-8"),
            (Raw("Accès interdit".encode("latin-1"), 403), "HTTP 403: Acc"),
            (PAGE, "HTTP 200 with an HTML page"),
            (Raw("<h1>Bad gateway</h1>", 502, PAGE.headers), "HTTP 502 with an HTML page"),
            (failure(503, "TOOL_NOT_READY", "Warming up"), "Warming up"),
        ],
    )
    def test_a_failed_call_is_not_repeated_and_the_next_one_works(self, place, suite, answer, cause):
        client = place.serve(BRIDGE, env={"SOUND_SUITE_TIMEOUT_SECS": "2" if answer is STALL else "60"})
        client.text("echo")
        suite.answers["bad"] = answer
        assert cause in client.refusal("bad")
        assert client.text("echo") == "{}"
        assert len(suite.seen("POST", "/execute")) == 3

    @pytest.mark.parametrize(
        ("answer", "advice", "may_have_run"),
        [
            (Raw(PAGE.body, 504), "proxy's time limit", True),
            (Raw("upstream request timeout", 504), "HTTP 504: upstream request timeout", True),
            (Raw(PAGE.body, 500), "HTTP 500", True),
            (Raw(PAGE.body, 503), "starting up", False),
            (Raw(PAGE.body, 401), "MCP_API_KEY", False),
        ],
    )
    def test_a_proxys_answer_is_explained_by_its_status(self, suite, client, answer, advice, may_have_run):
        suite.answers["echo"] = answer
        refusal = client.refusal("echo")
        assert advice in refusal and ("The call may have run" in refusal) == may_have_run

    def test_a_stalled_call_holds_up_no_other(self, suite, client):
        suite.answers["bad"] = STALL
        stalled = client.start_call("bad")
        assert client.text("echo") == "{}" and not stalled.done()


class TestKey:
    def test_it_goes_with_every_request(self, place, suite):
        suite.key, job = KEY, promoted(suite)
        client = place.serve(BRIDGE, env={"MCP_API_KEY": KEY})
        client.tools()
        call = client.start_call("research_evidence")
        assert eventually(lambda: suite.seen("GET", "/events"))
        client.cancel(call)
        assert eventually(lambda: job.ended)
        assert {request.headers["Authorization"] for request in suite.requests} == {f"Bearer {KEY}"}
        assert len({request.headers["mcp-session-id"] for request in suite.requests}) == 1

    def test_a_refused_one_is_explained_and_never_shown(self, place, suite):
        suite.key, place.env["MCP_API_KEY"] = "another", KEY
        client = place.serve(BRIDGE)
        assert "[AUTH_FAILED]" in client.refusal("echo")
        listing = client.start("tools/list").result(20)["error"]["message"]
        assert "HTTP 401" in listing and "MCP_API_KEY" in listing
        shown = [place.run(BRIDGE, *words) for words in (["--help"], ["probe"], ["mcp", "inspect"])]
        assert KEY not in str([client.lines, client.stderr(), *(done.stdout + done.stderr for done in shown)])

    def test_it_follows_no_redirect(self, place, suite, elsewhere):
        suite.outage = Raw("", 307, {"Location": f"{elsewhere.url}/api/mcp/execute"})
        assert "redirects are not followed" in place.serve(BRIDGE, env={"MCP_API_KEY": KEY}).refusal("echo")
        assert not elsewhere.requests

    def test_over_https_it_goes_only_to_a_trusted_certificate(self, place, suite):
        request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -addext basicConstraints=CA:FALSE"
        for name in ("ours", "other"):
            about = f"-subj /CN={name} -addext subjectAltName=IP:127.0.0.1 -keyout {name}.key -out {name}.pem"
            assert place.run(need("openssl"), *request.split(), *about.split()).returncode == 0
        tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        tls.load_cert_chain(place.work / "ours.pem", place.work / "ours.key")
        suite.stop()
        suite.start(tls)
        place.env |= {"SOUND_SUITE_URL": suite.url.replace("http", "https"), "MCP_API_KEY": KEY}
        assert "certificate" in place.run(BRIDGE, "probe", env={"SSL_CERT_FILE": "other.pem"}).stderr
        assert not suite.requests
        assert place.run(BRIDGE, "probe", env={"SSL_CERT_FILE": "ours.pem"}).stdout.startswith("healthy")

    def test_it_passes_no_proxy(self, place, suite, elsewhere):
        proxies = dict.fromkeys(["http_proxy", "HTTP_PROXY", "ALL_PROXY"], elsewhere.url)
        assert place.serve(BRIDGE, env=proxies | {"MCP_API_KEY": KEY}).text("echo") == "{}"
        assert not elsewhere.requests


class TestHeaders:
    def test_they_go_with_every_request(self, place, suite):
        job = promoted(suite)
        given = ["X-Team: law, tax", "X-Time:12:30", "X-Team: more", "mcp-session-id: mine"]
        client = place.serve(BRIDGE, *(f"--header={header}" for header in given))
        client.tools()
        call = client.start_call("research_evidence")
        assert eventually(lambda: suite.seen("GET", "/events"))
        client.cancel(call)
        assert eventually(lambda: job.ended)
        for request in suite.requests:
            sent = [request.headers.get_all(name) for name in ("X-Team", "X-Time", "mcp-session-id")]
            assert sent == [["law, tax", "more"], ["12:30"], ["mine"]]

    def test_none_is_lost_to_its_place_on_the_line(self, place, suite):
        done = place.run(BRIDGE, "--header", "X-One: 1", "probe", "--header=X-Two: 2")
        assert done.returncode == 2 and "one side" in done.stderr and not suite.requests
        assert place.run(BRIDGE, "probe", "--header", "X-One: 1", "--header=X-Two: 2").returncode == 0
        assert [suite.requests[0].headers[name] for name in ("X-One", "X-Two")] == ["1", "2"]

    def test_the_variable_holds_several_and_their_values_are_never_shown(self, place, suite):
        place.env["SOUND_SUITE_HEADERS"] = f"Authorization: Token {KEY}\r\n\nX-Team: law\n"
        suite.outage = failure(401, "AUTH_FAILED", f"Refused {KEY} for law")
        client = place.serve(BRIDGE)
        assert "Refused [redacted] for law" in client.refusal("echo")
        assert [suite.requests[-1].headers[name] for name in ("Authorization", "X-Team")] == [f"Token {KEY}", "law"]
        shown = [place.run(BRIDGE, *words) for words in (["--help"], ["probe"], ["mcp", "inspect"])]
        assert KEY not in str([client.lines, client.stderr(), *(done.stdout + done.stderr for done in shown)])

    @pytest.mark.parametrize(
        ("header", "cause"),
        [
            *((header, "header 2 of --header") for header in (KEY, f"X Key: {KEY}", f"X-Key: {KEY}\1", "X-Key:")),
            ("Content-Length: 1", "content-length header itself"),
            (f"Authorization: {KEY}", "both set Authorization"),
        ],
    )
    def test_a_bad_one_stops_the_start_and_is_not_repeated(self, place, suite, header, cause):
        done = place.run(BRIDGE, "--header", "X-Team: law", "--header", header, env={"MCP_API_KEY": "another"})
        assert done.returncode == 2 and cause in done.stderr and KEY not in done.stderr and not suite.requests


class TestJobs:
    def test_an_event_that_is_too_long_is_skipped(self, suite, client):
        job = promoted(suite)
        job.emit("evidence", [LONG_EVENT])
        job.emit("progress", {"phase": "after"})
        job.emit("result", {"answer": 42})
        assert client.call("research_evidence", _meta=PROGRESS)["structuredContent"] == {"answer": 42}
        assert progress_of(client) == [(1, "after")] and "more than 16 MiB" in client.stderr()

    def test_a_result_that_is_too_long_for_an_event_is_fetched(self, suite, client):
        job = promoted(suite)
        job.emit("result", [LONG_EVENT])
        assert "job-1 sent an event of more than 16 MiB" in client.refusal("research_evidence")
        job.stored_result = [LONG_EVENT]
        assert json.loads(client.text("research_evidence")) == job.stored_result
        assert len(suite.seen("GET", "/events")) == 2

    def test_a_line_without_end_does_not_fill_the_memory(self, suite, client):
        promoted(suite).write(FLOOD)
        assert "more than 16 MiB" in client.refusal("research_evidence")
        assert client.peak_mb() < 120

    def test_a_promoted_call_stays_open_and_returns_the_result(self, suite, client):
        job, logs = promoted(suite), listen_to_logs(client)
        call = client.start_call("research_evidence", _meta=PROGRESS)
        job.emit("progress", {"phase": "plan", "message": "Splitting the question"})
        job.emit("thoughts", "Perhaps the lease…")
        job.emit("evidence", [{"page": 3}])
        job.write("not json")
        job.emit("progress", {"phase": "search", "message": "Reading", "rlmRound": 2, "rlmMaxRounds": 5})
        assert eventually(lambda: len(progress_of(client)) == 2)
        assert not call.done()
        job.emit("result", Raw('{"z":18446744073709551615,"a":1}'))
        result = call.result(20)["result"]
        assert list(result["structuredContent"].items()) == [("z", 2**64 - 1), ("a", 1)]
        assert progress_of(client) == [(0, "plan: Splitting the question"), (4, "search: Reading (round 2/5)")]
        (message,) = client.notified("notifications/message")
        assert (logs(), message["level"], message["logger"]) == (["Perhaps the lease…"], "info", "sound-suite")

    @pytest.mark.parametrize("era", [LEGACY, MODERN])
    def test_it_stays_open_for_a_client_that_takes_no_progress(self, place, suite, era):
        job = promoted(suite, kind="report", name="a/b?c")
        job.emit("progress", {"phase": "plan"})
        job.emit("result", {"report": "Done"})
        client = place.serve(BRIDGE, era=era)
        assert client.call("research_evidence")["structuredContent"] == {"report": "Done"}
        assert not client.notifications

    def test_after_the_hold_the_handle_comes_back_and_the_job_runs_on(self, place, suite):
        job, client = promoted(suite), place.serve(BRIDGE, "--hold", "0.3")
        logs = listen_to_logs(client)
        result = client.call("research_evidence", _meta=PROGRESS)
        assert result["structuredContent"] == job.promotion and not result.get("isError")
        job.emit("progress", {"phase": "late"})
        assert eventually(lambda: logs() == ["late"])
        client.close()
        assert not progress_of(client) and not job.ended

    @pytest.mark.parametrize("leave", [lambda client, call: client.cancel(call), lambda client, call: client.close()])
    def test_giving_up_a_held_call_cancels_its_job(self, suite, client, leave):
        job, call = promoted(suite), client.start_call("research_evidence")
        assert eventually(lambda: suite.seen("GET", "/events"))
        leave(client, call)
        assert eventually(lambda: suite.seen("DELETE", job.path))

    def test_so_does_giving_up_before_the_handle_has_come(self, suite, client):
        job, released = suite.job(), threading.Event()
        suite.answers["slow"] = lambda given: released.wait(20) and job.promotion
        call = client.start_call("slow")
        assert eventually(lambda: suite.seen("POST", "/execute"))
        client.cancel(call)
        client.request("ping")
        released.set()
        assert eventually(lambda: suite.seen("DELETE", job.path))

    @pytest.mark.parametrize(
        ("kind", "payload", "text"),
        [
            ("error", {"message": "No model", "code": "LLM_DOWN"}, "[LLM_DOWN] No model"),
            ("error", {"message": "No model"}, "[JOB_FAILED] No model"),
            ("cancelled", {"reason": "From the dashboard"}, "[JOB_CANCELLED] From the dashboard"),
        ],
    )
    def test_a_job_that_ends_badly_is_an_error(self, suite, client, kind, payload, text):
        promoted(suite).emit(kind, payload)
        assert client.refusal("research_evidence") == f"{text} (research job job-1)"

    @pytest.mark.parametrize("events_per_stream", [None, 0], ids=["streamed", "fetched"])
    @pytest.mark.parametrize(
        "result",
        [
            {"error": {"code": "PROVIDER", "message": f"bad key {KEY}"}},
            {"isError": True, "content": [{"type": "text", "text": f"bad key {KEY}"}]},
        ],
    )
    def test_so_is_a_result_that_reports_a_failure(self, place, suite, result, events_per_stream):
        job = promoted(suite, events_per_stream=events_per_stream)
        job.stored_result = suite.answers["direct"] = result
        job.emit("result", result)
        suite.answers["research_start"] = {"jobId": job.name, "kind": job.kind}
        client = place.serve(BRIDGE, env={"MCP_API_KEY": KEY})
        logs = listen_to_logs(client)
        expected = f"{client.refusal('direct')} (research job job-1)"
        assert client.refusal("research_evidence") == expected and "bad key [redacted]" in expected
        client.text("research_start")
        assert eventually(lambda: logs() == [expected])

    @pytest.mark.parametrize("replays", [False, True])
    def test_a_broken_stream_resumes_without_repeats(self, suite, client, replays):
        job = promoted(suite, events_per_stream=2, replays=replays)
        for step in range(5):
            job.emit("progress", {"phase": f"step {step}"})
        job.emit("result", [])
        assert text_of(client.call("research_evidence", _meta=PROGRESS)) == "[]"
        assert progress_of(client) == [(step, f"step {step}") for step in range(5)]
        assert [request.query["from"] for request in suite.seen("GET", "/events")] == ["0", "2", "4"]
        assert len(suite.seen("POST", "/execute")) == 1

    def test_a_result_that_the_stream_never_delivers_is_fetched(self, suite, client):
        job = promoted(suite, events_per_stream=0)
        job.stored_result = {"answer": 42}
        job.emit("result", job.stored_result)
        assert client.call("research_evidence")["structuredContent"] == {"answer": 42}

    def test_a_result_that_is_not_utf_8_ends_the_call(self, suite, client):
        job = promoted(suite, events_per_stream=0)
        job.stored_result = Raw('{"result": "café"}'.encode("latin-1"))
        job.emit("result", "never delivered")
        assert "not UTF-8" in client.refusal("research_evidence")

    def test_a_job_lost_in_a_restart_is_an_error(self, suite, client):
        promoted(suite)
        call = client.start_call("research_evidence")
        assert eventually(lambda: suite.seen("GET", "/events"))
        suite.stop()
        suite.start()
        result = call.result(20)["result"]
        assert result["isError"] and "no longer knows research job job-1" in text_of(result)
        assert len(suite.seen("POST", "/execute")) == 1

    @pytest.mark.parametrize(("kind", "field"), [("research", "jobId"), ("report", "id")])
    def test_a_start_tool_answers_at_once_and_logs_its_events(self, suite, client, kind, field):
        job, logs = suite.job(kind), listen_to_logs(client)
        suite.answers[f"{kind}_start"] = handle = {field: job.name, "kind": kind, "status": "queued"}
        assert client.call(f"{kind}_start", _meta=PROGRESS)["structuredContent"] == handle
        job.emit("progress", {"phase": "plan", "message": "Splitting"})
        job.emit("thoughts", "Hmm")
        job.emit("result", {})
        assert eventually(lambda: logs() == ["plan: Splitting", "Hmm", f"{kind} job job-1 is done"])
        assert not progress_of(client)

    def test_a_status_starts_nothing(self, suite, client):
        suite.answers["report_status"] = {"id": suite.job("report").name, "kind": "report", "status": "running"}
        client.text("report_status")
        client.tools()
        assert not suite.seen("GET", "/events")


class TestShell:
    def test_probe_reports_health_and_the_tools_that_are_not_ready(self, place, suite):
        suite.catalogue.append(entry("summarise", ready=False, reasons=["No model"]))
        done = place.run(BRIDGE, "probe", "--profile", "routed")
        assert done.returncode == 0 and not suite.seen("POST", "")
        assert done.stdout.splitlines() == [
            f"healthy: backend {suite.url}; profile routed; tools ready: 1",
            "not ready: summarise (No model)",
        ]

    @pytest.mark.parametrize(
        ("spoil", "reason"),
        [
            (lambda suite: suite.stop(), "ECONNREFUSED"),
            (lambda suite: setattr(suite, "outage", PAGE), "HTML"),
            (lambda suite: setattr(suite, "outage", STALL), "timed out"),
            (lambda suite: setattr(suite, "outage", {"other": "service"}), "no JSON list of tools"),
            (lambda suite: setattr(suite, "key", KEY), "MCP_API_KEY"),
            (lambda suite: setattr(suite, "catalogue", [entry("a", ready=False, reasons=["No index"])]), "No index"),
        ],
    )
    def test_probe_says_why_not(self, place, suite, spoil, reason):
        spoil(suite)
        done = place.run(BRIDGE, "--timeout", "2", "probe")
        report = done.stdout + done.stderr
        assert done.returncode == 1 and report.startswith("degraded: ") and reason in report

    def test_tools_and_call(self, place, suite):
        assert [tool["name"] for tool in json.loads(place.run(BRIDGE, "tools").stdout)] == ["echo"]
        done = place.run(BRIDGE, "call", "echo", '{"n": 123456789012345678901234567890}')
        assert (done.returncode, done.stdout) == (0, '{\n  "n": 123456789012345678901234567890\n}\n')
        assert place.run(BRIDGE, "call", "missing").returncode == 1
        assert place.run(BRIDGE, "call", "echo", "[]").returncode == 2


def test_the_skill_quotes_no_figure():
    skill = (ROOT / "skills" / "soundsuite-mcp" / "SKILL.md").read_text()
    assert skill.startswith("---\nname: soundsuite-mcp\ndescription: ")
    assert not re.findall(r".*\d.*", skill)
