"""Derived apps, end to end: runtime/examples, and the awkward apps of fixtures/clap-apps."""

import json
import signal
import subprocess

import pytest
from support.client import LEGACY, MODERN, OURS, text_of
from support.place import BUILT, eventually
from test_project import with_roots

APPS = BUILT / "clap-apps"


@pytest.fixture
def serve(place):
    def start(app, *flags, before=(), env=None):
        return place.serve(APPS, *before, "mcp", "serve", *flags, env={"CLAP_APP": app, **(env or {})})

    return start


@pytest.fixture
def shell(place):
    def run(app, *args, env=None):
        return place.run(APPS, *args, env={"CLAP_APP": app, **(env or {})})

    return run


def example(name):
    return BUILT / "examples" / name


def typed_tools(client):
    return {name for name in client.tools() if not name.endswith(("_help", "_run", "_read_output"))}


# (tool, arguments, what a person would type)
DEMO_CALLS = [
    *(("types", {"name": value}, ["types", f"--name={value}"]) for value in ["a b", "-x", "--help", "", 'é\n"q"']),
    ("types", {"num": -5, "big": 2**64 - 1}, ["types", "--num=-5", f"--big={2**64 - 1}"]),
    ("types", {"ratio": -0.5, "level": "very-high"}, ["types", "--ratio=-0.5", "--level=very-high"]),
    ("types", {"tag": ["b,c", ""], "csv": ["a", "b"]}, ["types", "--tag=b,c", "--tag=", "--csv=a,b"]),
    ("types", {"point": [1, 2], "s": "-x"}, ["types", "--point", "1", "2", "-s=-x"]),
    ("types", {"opt": "true", "color": "never"}, ["types", "--color=never", "--opt"]),
    ("types", {"no_cache": True, "explicit": False}, ["types", "--no-cache", "--explicit=false"]),
    ("types", {"no_cache": False, "verbose": 3}, ["types", "-vvv"]),
    ("one", {"profile": "p", "value": "-v"}, ["--profile=p", "one", "--", "-v"]),
    ("copy", {"dst": "D", "src": "S"}, ["copy", "S", "D"]),
    ("many", {"files": ["a", "--config=z"]}, ["many", "--", "a", "--config=z"]),
    ("group", {"url": "u", "user": "me"}, ["group", "--url=u", "--user=me"]),
    ("exec", {"argv": ["ls", "-l", "--", "x"]}, ["exec", "--", "ls", "-l", "--", "x"]),
    ("last", {"target": "t", "rest": ["-a", "b"]}, ["last", "t", "--", "-a", "b"]),
    ("remote_list", {"scope": "s"}, ["remote", "--scope=s", "list"]),
    ("stash_list", {}, ["stash", "list"]),
    ("snake_cmd", {"my_flag": "x"}, ["snake_cmd", "--my_flag=x"]),
]


def test_a_call_parses_as_the_typed_command_line_does(serve, shell):
    demo = serve("demo")
    for tool, arguments, typed in DEMO_CALLS:
        wanted = shell("demo", *typed).stdout.strip()
        assert wanted.startswith("Cli {")
        assert demo.text(f"demo_{tool}", arguments).strip() == wanted


def test_calls_that_clap_cannot_receive_are_refused(serve):
    demo = serve("demo")
    assert "csv" in demo.refusal("demo_types", {"csv": ["a,b"]})
    assert "point" in demo.refusal("demo_types", {"point": [-1, -2]})
    assert "url" in demo.refusal("demo_group", {"json": True})
    assert "--url" in demo.refusal("demo_group", {"user": "me", "extra_args": ["--json"]})
    assert "yaml" in demo.refusal("demo_group", {"url": "u", "json": True, "yaml": True})


def test_types_without_the_derive_are_still_typed(serve):
    properties = serve("demo").properties("demo_types")
    assert [properties[name]["type"] for name in ("num", "ratio", "explicit", "kv")] == [
        "integer",
        "number",
        "boolean",
        "string",
    ]
    assert properties["ids"]["items"]["type"] == "integer"
    assert properties["limit"]["default"] == 20
    assert properties["level"]["enum"] == ["low", "very-high"]
    assert "Loud" in properties["level"]["description"]
    assert "secret" not in properties


def test_external_subcommands_are_left_to_the_run_tool(serve):
    demo = serve("demo")
    assert 'External(["plugin", "-x"])' in demo.text("demo_run", {"args": ["plugin", "-x"]})
    demo.refusal("demo_run", {"args": ["--", "hidden-cmd"]})


def test_the_environment_fills_an_option_and_never_shows(serve):
    def is_required(client):
        return "token" in client.tools()["demo_auth"]["inputSchema"].get("required", [])

    env = {"DEMO_TOKEN": "not-for-the-model"}
    demo = serve("demo", env=env)
    assert not is_required(demo)
    shown = [json.dumps(demo.tools()), demo.text("demo_help", {"path": "auth"})]
    assert "DEMO_TOKEN" in shown[1]
    for args in (["auth", "--help"], ["help", "auth"], ["auth", "-h"]):
        shown.append(text_of(demo.call("demo_run", {"args": args})))
    assert "not-for-the-model" not in "".join(shown)

    assert is_required(serve("demo"))
    assert is_required(serve("demo", "--clear-env", "--pass-env", "CLAP_APP", env=env))
    assert '"given"' in serve("demo", "--env", "DEMO_TOKEN=given").text("demo_auth")


CONFIGURED = {"CONFIGURED_KEY": "key", "CONFIGURED_USER": "me"}


def test_false_is_refused_for_a_switch_that_the_environment_turns_on(serve):
    forced = serve("configured", env=CONFIGURED | {"CONFIGURED_FORCE": "true"})
    assert "`force` is on" in forced.refusal("configured_status", {"force": False})
    assert "force: true" in forced.text("configured_status")
    unforced = serve("configured", "--env", "CONFIGURED_FORCE=false", env=CONFIGURED | {"CONFIGURED_FORCE": "true"})
    assert "force: false" in unforced.text("configured_status", {"force": False})


@pytest.mark.parametrize(
    ("app", "command", "variable", "value"),
    [("configured", "status", "CONFIGURED_PORTS", "80,hunter2"), ("handlers", "pid", "HANDLERS_PORT", "hunter2")],
)
def test_a_variable_that_clap_refuses_is_named_and_not_quoted(serve, shell, app, command, variable, value):
    env = CONFIGURED | {variable: value}
    refusal = serve(app, env=env).refusal(f"{app}_{command}")
    assert f"${variable}" in refusal and "hunter2" not in refusal
    assert "hunter2" in shell(app, command, env=env).stderr


def test_hidden_and_skipped_commands_are_unreachable(serve, shell):
    guarded = serve("guarded")
    assert typed_tools(guarded) == {"guarded_show", "guarded_publish", "guarded_count", "guarded_call_command"}
    lines = [["wipe"], ["nuke"], ["wi"], ["-W"], ["--wipe"], ["--erase"], ["--wi"], ["diagnose"], ["dbg"], ["dia"]]
    for args in [*lines, ["admin", "shell"], ["adm", "sh"], ["plugin"], ["help", "diagnose"], ["dbg", "--help"]]:
        assert shell("guarded", *args).returncode == 0, args
        assert "Cli {" not in guarded.refusal("guarded_run", {"args": args})
    for path in ("wipe", "nuke", "diagnose", "admin shell", "mcp"):
        guarded.refusal("guarded_help", {"path": path})
    shown = guarded.text("guarded_help") + guarded.refusal("guarded_run", {"args": []})
    assert "publish" in shown
    assert not [name for name in ("wipe", "diagnose", "admin", "mcp") if name in shown]


def test_hidden_and_skipped_options_are_unreachable(serve, shell):
    guarded = serve("guarded")
    assert {"all", "format", "token"} == set(guarded.properties("guarded_show")) - OURS
    spellings = ["--execute=a", "--exec=a", "--unsafe=a", "-xa", "-aXa", "--god-mode", "--god", "--threads=1"]
    for word in [*spellings, "--format=coredump", "--format=MEM"]:
        assert shell("guarded", "show", word).returncode == 0, word
        guarded.refusal("guarded_run", {"args": ["show", word]})
        guarded.refusal("guarded_show", {"extra_args": [word]})
    assert "all: true" in guarded.text("guarded_show", {"extra_args": ["--al"]})
    shown = guarded.text("guarded_help", {"path": "show"}) + guarded.refusal(
        "guarded_run", {"args": ["show", "--executa"]}
    )
    assert not [name for name in ("execute", "threads", "god", "coredump") if name in shown]


def test_the_owners_exclusions_hold_in_every_spelling(serve):
    guarded = serve("guarded", "--exclude", "publish")
    for args in (["publish"], ["pub"], ["-P"], ["--publish"]):
        guarded.refusal("guarded_run", {"args": args})
    assert "publish" not in guarded.text("guarded_help")
    assert "3.1" in guarded.text("guarded_run", {"args": ["--version"]})


def test_no_call_reaches_the_mcp_command(serve):
    demo = serve("demo")
    for args in (["mcp", "serve"], ["mcp"], ["-v", "mcp", "inspect"], ["--profile", "p", "mcp", "serve"]):
        assert "server" in demo.refusal("demo_run", {"args": args})
    assert 'Some("mcp")' in demo.text("demo_run", {"args": ["--profile", "mcp", "one", "serve"]})


def test_field_facts_reach_the_schema(serve):
    client = serve("settings")
    properties = client.properties("settings_typed_values")

    def facts(name):
        return tuple(properties[name].get(key) for key in ("type", "minimum", "maximum"))

    assert facts("port") == ("integer", 1, 1024)
    assert facts("workers") == ("integer", -4, 15)
    assert facts("percent") == ("integer", 0, 100)
    assert facts("bytes") == ("integer", 0, None)
    assert facts("size") == ("string", None, None)
    assert properties["size"]["default"] == "1"
    assert "hunter2" not in json.dumps(properties) + client.text("settings_help", {"path": "typed_values"})
    assert "1024" in client.refusal("settings_typed_values", {"port": 2000})
    assert "size: 10000" in client.text("settings_typed_values", {"size": "10k"})


def test_an_object_parameter_travels_as_json(serve):
    client = serve("settings")
    schema = client.properties("settings_typed_values")["filter"]
    assert schema["type"] == "object"
    assert schema["properties"]["order"]["enum"] == ["Up", "Down"]
    assert schema["properties"]["limit"] == {"type": "integer", "minimum": 0}
    sent = {"tags": ["a", "-b"], "order": "Up"}
    for value in (sent, json.dumps(sent)):
        assert 'tags: ["a", "-b"], order: Some(Up)' in client.text("settings_typed_values", {"filter": value})
    assert "tags" in client.refusal("settings_typed_values", {"filter": {}})


def test_a_foreign_types_own_parser_runs_once_and_reads_its_own_grammar(serve, place):
    client = serve("settings")
    assert "size: Some(10000)" in client.text("settings_foreign", {"size": "10k", "mark": "marks"})
    assert (place.work / "marks").read_text() == "x"


def test_a_switch_and_its_negation_are_one_parameter(serve):
    client = serve("settings")
    assert "no_cache" not in client.properties("settings_foreign")
    assert "cache: true, no_cache: false" in client.text("settings_foreign", {"cache": True})
    assert "cache: false, no_cache: true" in client.text("settings_foreign", {"cache": False})


def test_lists_of_dashed_values_arrive_where_clap_allows_them(serve):
    sent = {"rest": ["-a", "--"], "point": [-1, -2], "exec": ["echo", "-n"], "path": "p", "json": True}
    client = serve("settings")
    parsed = client.text("settings_foreign", sent)
    assert 'point: [-1, -2], exec: ["echo", "-n"], rest: ["-a", "--"], path: Some("p")' in parsed
    assert "json: true" in parsed
    assert "exec" in client.refusal("settings_foreign", {"exec": ["a", ";"]})


def test_command_settings_reach_the_tool(serve):
    tools = serve("settings").tools()
    renamed = tools["renamed"]
    assert renamed["title"] == "A title"
    assert renamed["description"].startswith("Words for models")
    assert renamed["annotations"].items() >= {"idempotentHint": True, "openWorldHint": False}.items()
    assert renamed["inputSchema"]["properties"]["tabName"]["description"].startswith("For models")
    assert tools["settings_foreign"]["annotations"]["idempotentHint"]
    assert tools["settings_reports_daily"]["annotations"]["readOnlyHint"]
    assert not tools["settings_reports_purge"]["annotations"].get("readOnlyHint")


def test_a_destructive_variant_is_not_read_only_for_the_struct_that_it_holds(serve):
    tools = serve("settings").tools()
    assert tools["settings_reports_find"]["annotations"] == {"readOnlyHint": True}
    assert tools["settings_reports_drop"]["annotations"] == {"destructiveHint": True}


def test_pins_are_sent_unseen_and_only_where_they_stand(serve):
    client = serve("settings")
    assert not {"json", "terse", "colour"} & set(client.properties("renamed"))
    assert 'json: true, colour: Some("never"), terse: true' in client.text("renamed")
    assert 'json: false, colour: Some("never"), terse: false' in client.text("settings_reports_daily")
    assert "terse: true" in client.text("settings_reports_daily", {"terse": True})
    client.refusal("settings_run", {"args": ["--colour=always", "reports", "daily"]})
    assert "terse: false" not in text_of(client.call("settings_run", {"args": ["described"]}))


@pytest.mark.parametrize(
    ("app", "named"),
    [
        ("lost", ["mistakes::Inner", "mistakes::Middle"]),
        ("lostshared", ["mistakes::Shared", "mistakes::Wrapper"]),
        ("lostgeneric", ["mistakes::Generic", "mistakes::Holder"]),
        ("flattenedenum", ["mistakes::Reads", "flattened", "variants"]),
        ("optionalenum", ["mistakes::Reads", "runs alone", "variants"]),
        ("wrongstate", ["Call<alloc::string::String>"]),
        ("badpin", ["--jsno", "dump"]),
        ("skipsrequired", ["TARGET_HOST", "required"]),
        ("samename", ["twin"]),
        ("namedgroup", ["family", "`name`"]),
        ("configured", ["--key", "CONFIGURED_KEY"]),
    ],
)
def test_a_setting_that_cannot_apply_stops_the_server(shell, app, named):
    done = shell(app, "mcp", "serve")
    assert (done.returncode, done.stdout) == (2, "")
    assert [name for name in named if name not in done.stderr] == [], done.stderr


def test_an_app_with_positionals_keeps_mcp_as_a_value(serve, shell):
    for args in (["mcp"], ["mcp", "notes.txt"], ["--", "mcp", "serve"], ["help"], ["x", "mcp", "serve"]):
        assert shell("search", *args).stdout.startswith("Search {"), args
    search = serve("search", before=["-i"])
    found = search.text("search", {"pattern": "mcp", "files": ["serve"]})
    assert "ignore_case: true" in found
    assert 'pattern: Some("mcp"), files: ["serve"]' in found
    assert "list_types: true" in serve("search").text("search", {"list_types": True})


def test_an_app_keeps_its_own_mcp_command(serve, shell, place):
    assert 'Install { server: "x" }' in shell("ownmcp", "mcp", "install", "x").stdout
    for client in (place.serve(APPS, "mcp-cli", "serve", env={"CLAP_APP": "ownmcp"}), serve("ownmcp")):
        assert 'Install { server: "y" }' in client.text("ownmcp_mcp_install", {"server": "y"})
        client.refusal("ownmcp_run", {"args": ["mcp-cli", "serve"]})
        client.refusal("ownmcp_run", {"args": ["mcp", "serve"]})


def test_arguments_that_conflict_with_subcommands_stay_with_their_command(serve):
    stash = serve("stash")
    assert not {"message", "path"} & set(stash.properties("stash_pop"))
    assert "quiet: true" in stash.text("stash_pop", {"q": True, "entry": 1})
    assert 'path: Some("pop") }, command: None' in stash.text("stash", {"path": "pop"})


def test_an_app_inside_a_tokio_runtime_serves(serve, shell):
    client = serve("inruntime")
    assert [client.text("inruntime_plain").strip(), client.text("inruntime_handled")] == ["Plain", "handled"]
    assert shell("inruntime", "handled").stdout == "handled\n"


@pytest.mark.parametrize(("app", "word"), [("demo", "mcp"), ("search", "mcp"), ("ownmcp", "mcp-cli")])
def test_the_apps_help_shows_the_mcp_command(shell, app, word):
    assert f"\n  {word} " in shell(app, "--help").stdout
    assert "serve" in shell(app, word, "--help").stdout


def test_other_help_and_errors_stay_the_apps_own(shell):
    assert "- very-high: Loud" in shell("demo", "types", "--help").stdout
    assert "serve" in shell("demo", "help", "mcp").stdout
    failed = shell("demo", "types", "--port", "0")
    assert failed.returncode == 2
    assert "1..=1024" in failed.stderr


def test_options_before_mcp_hold_for_every_call(serve):
    client = serve("configured", before=["--key", "k-123", "--region=eu"], env={"CONFIGURED_USER": "me"})
    assert not {"key", "region"} & set(client.properties("configured_status"))
    assert "k-123" not in json.dumps(client.tools())
    assert 'key: "k-123", region: Some("eu")' in client.text("configured_status")
    client.refusal("configured_run", {"args": ["status", "--region=us"]})


def test_a_handler_runs_in_the_server_and_from_a_shell(serve, shell):
    client = serve("handlers")
    assert client.text("handlers_pid") == str(client.process.pid)
    assert client.text("handlers_plain").strip() == "main got Plain"
    assert client.text("handlers_group_first", {"number": 4}) == "First { number: 4 }"
    assert "stdin_text" not in client.properties("handlers_echo")
    long = "-" + "x" * 500_000
    blocks = client.call("handlers_echo", {"text": long, "profile": "p"})["content"]
    assert [block["text"] for block in blocks] == [long, 'Some("p")']
    assert shell("handlers", "echo", "hi").stdout == "hi\nNone\n"
    assert shell("handlers", "plain").stdout == "main got Plain\n"


def test_a_handlers_failure_ends_one_call(serve, shell):
    client = serve("handlers")
    assert "the handler broke" in client.refusal("handlers_panic")
    assert "the parser broke" in client.refusal("handlers_echo", {"text": "shatter"})
    assert "that will not do" in client.refusal("handlers_echo", {"text": "invalid"})
    assert "timed out" in client.refusal("handlers_deaf")
    failed = client.call("handlers_fail")
    assert (failed["isError"], failed["_meta"]["code"]) == (True, 7)
    assert client.text("handlers_pid")
    assert shell("handlers", "fail").returncode == 1


def test_a_handler_cannot_touch_the_protocols_streams(serve):
    client = serve("handlers")
    client.greet()
    client.request("logging/setLevel", {"level": "info"})
    assert client.text("handlers_noisy") == "read 0 bytes"
    assert client.noise == []
    assert "stray words" in client.stderr()
    assert eventually(lambda: "a log line" in str(client.notified("notifications/message")))


@pytest.mark.parametrize("flags", [["--clear-env"], ["--env", "A=b"]])
def test_options_that_cannot_apply_to_a_handler_stop_the_server(shell, flags):
    done = shell("handlers", "mcp", "serve", *flags)
    assert done.returncode == 2
    assert flags[0] in done.stderr


@pytest.mark.parametrize("era", [LEGACY, MODERN])
def test_the_todo_example(place, era):
    todo = place.serve(example("todo"), "--file", "mine.json", "mcp", "serve", era=era)
    assert typed_tools(todo) == {"todo_add", "todo_list", "todo_find", "todo_clear"}
    todo.text("todo_add", {"title": "--later"})
    todo.text("todo_add", {"title": "now", "priority": 1})
    assert todo.tools()["todo_list"]["outputSchema"]["properties"]["result"]["type"] == "array"
    assert todo.call("todo_list", {"limit": 1})["structuredContent"] == {"result": [{"title": "now", "priority": 1}]}
    assert not todo.call("todo_find", {"text": "absent"}).get("isError")
    assert "approval" in todo.refusal("todo_clear")
    assert "--later" in (place.work / "mine.json").read_text()


def test_the_todo_example_asks_before_it_clears(place):
    questions = []

    def answer(request):
        questions.append(json.dumps(request))
        return {"action": "accept", "content": {"approve": True}}

    todo = place.serve(example("todo"), "mcp", "serve", capabilities={"elicitation": {}}, answer=answer)
    assert "0 item" in todo.text("todo_clear")
    assert "todo clear" in questions[0]


def test_the_tally_example_shares_state_and_closes_it(place):
    tally = place.serve(example("tally"), "--ceiling", "5")
    assert tally.greet()["instructions"] == "Counts last until the server exits."
    assert set(tally.tools()) == {"addTo", "listCounts", "waitFor"}
    assert set(tally.properties("addTo")) == {"name", "stepSize"}
    waiting = tally.start_call("waitFor", {"name": "figs"}, _meta={"progressToken": 1})
    assert eventually(lambda: tally.notified("notifications/progress"))
    assert tally.call("addTo", {"name": "figs", "stepSize": 4})["structuredContent"] == {"result": 4}
    assert waiting.result(20)["result"]["_meta"]["looks"] > 1
    assert "ceiling of 5" in tally.refusal("addTo", {"name": "figs", "stepSize": 2})
    assert tally.call("listCounts")["structuredContent"] == {"result": {"figs": 4}}
    assert "error" in tally.start_call("reset").result(20)
    tally.process.stdin.close()
    assert tally.process.wait(20) == 0
    assert tally.stderr().count("1 count(s) kept") == 1


def test_the_tally_example_is_configured_by_its_environment(place):
    assert "reset" in place.serve(example("tally"), env={"TALLY_ALLOW_RESET": "true"}).tools()
    refused = place.run(example("tally"), env={"TALLY_CEILING": "0"})
    assert refused.returncode == 2
    assert "TALLY_CEILING" in refused.stderr
    done = place.run(example("tally"), "add-to", "figs", "--step-size", "3")
    assert (done.stdout, done.stderr) == ("3\n", "1 count(s) kept\n")


def test_a_handler_is_cancelled_by_its_client(place):
    tally = place.serve(example("tally"), "mcp", "serve", "--max-calls", "1")
    waiting = tally.start_call("waitFor", {"name": "never"}, _meta={"progressToken": 1})
    assert eventually(lambda: tally.notified("notifications/progress"))
    tally.cancel(waiting)
    assert tally.text("listCounts") == "{}"


def test_a_handler_is_cancelled_by_ctrl_c(place):
    argv = [APPS, "wait"]
    env = place.env | {"CLAP_APP": "handlers"}
    with subprocess.Popen(argv, env=env, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        assert process.stderr.readline() == "waiting\n"
        process.send_signal(signal.SIGINT)
        assert process.communicate(timeout=20)[0] == "cleaned up\n"


def test_the_greet_example(place):
    greet = place.serve(example("greet"), "mcp", "serve")
    assert greet.tools()["greet"]["annotations"]["readOnlyHint"]
    assert greet.text("greet", {"name": "-Ada", "times": 2}).split("\n")[:2] == ["Hello, -Ada!"] * 2
    assert place.run(example("greet"), "mcp").stdout == "Hello, mcp!\n"


def test_the_phrasebook_example_announces_its_changes(place):
    phrasebook = place.serve(example("phrasebook"))
    assert set(phrasebook.tools()) == {"teach"}
    phrasebook.text("teach", {"phrase": "good day"})
    assert eventually(lambda: phrasebook.notified("notifications/tools/list_changed"))
    assert phrasebook.text("say_1") == "good day"
    assert "teach" in place.run(example("phrasebook"), "mcp", "inspect").stdout


def test_a_read_refuses_the_field_that_makes_it_more(serve):
    guarded = serve("guarded")
    assert guarded.tools()["guarded_count"]["annotations"] == {"readOnlyHint": True}
    assert "save" not in guarded.properties("guarded_count") and "save: None" in guarded.text("guarded_count")
    for arguments in ({"save": "f"}, {"extra_args": ["-sf"]}):
        assert "Use guarded_call_command" in guarded.refusal("guarded_count", arguments)
        assert 'Some("f")' in guarded.text("guarded_call_command", {"command": "count", "arguments": arguments})


def test_a_parents_list_ends_before_a_subcommand(serve):
    client = serve("layouts")
    assert 'tags: ["a", "save", "-b"]' in client.text("layouts_save", {"tags": ["a", "save", "-b"]})
    assert 'tags: ["a", "b"]' in client.text("layouts_save", {"tags": ["a", "b"]})
    assert 'ids: ["1", "2"], command: Add' in client.text("layouts_pairs_add", {"ids": ["1", "2"]})
    client.refusal("layouts_pairs_add", {"ids": ["1", "2", "add"]})
    assert "one more value of `FILES`" in client.refusal("layouts_sort_add", {"files": ["a"]})


def test_a_parents_required_option_is_kept_beside_the_leafs(serve):
    client = serve("layouts")
    assert client.tools()["layouts_team_add"]["inputSchema"]["required"] == ["parent_name"]
    parsed = client.text("layouts_team_add", {"parent_name": "core", "name": "ada"})
    assert 'Team { name: "core", command: Add { name: Some("ada") } }' in parsed


def test_a_positional_follows_a_terminator(serve):
    client = serve("layouts")
    for words in (["ls", "-l"], ["ls"], []):
        parsed = client.text("layouts_each", {"words": words, "folder": "src"})
        assert f'words: {json.dumps(words)}, folder: Some("src")' in parsed
    assert 'words: ["ls"], folder: None' in client.text("layouts_each", {"words": ["ls"]})
    assert "end the list" in client.refusal("layouts_each", {"words": ["ls", ";", "x"]})
    parsed = client.text("layouts_find", {"exec": ["ls", "-l"], "folder": "src"})
    assert 'exec: ["ls", "-l"], folder: Some("src")' in parsed


def test_a_root_option_before_mcp_leaves_a_leafs_own(serve):
    client = serve("layouts", before=["--output", "fixed"])
    both = 'output: Some("fixed"), command: Save { output: Some("own")'
    assert both in client.text("layouts_save", {"output": "own"})
    assert both in client.text("layouts_run", {"args": ["save", "--output", "own"]})
    assert "output" not in client.properties("layouts_each")
    client.refusal("layouts_run", {"args": ["--output", "other", "save"]})
    client.refusal("layouts_run", {"args": ["-oother", "save"]})


def test_an_odd_label_yields_to_the_fields_name(serve):
    client = serve("layouts")
    assert "paths" in client.properties("layouts_save") and "path_s" not in client.properties("layouts_save")
    assert client.text("layouts_save", {"path_s": ["a"]}) == client.text("layouts_save", {"paths": ["a"]})


def test_a_cargo_plugin_is_named_after_itself(serve, shell):
    client = serve("plugin", before=["thing", "--profile", "fast"])
    assert typed_tools(client) == {"thing_build", "thing_profile"}
    wanted = shell("plugin", "thing", "--profile", "fast", "build", "x").stdout
    assert "fast" in wanted and client.text("thing_build", {"target": "x"}).strip() == wanted.strip()
    assert client.text("thing_profile") == "fast fast"
    assert "cargo thing build" in client.text("thing_help", {"path": "build"})
    client.refusal("thing_run", {"args": ["watch"]})
    client.refusal("thing_run", {"args": ["mcp", "serve"]})
    assert shell("plugin", "thing", "profile").stdout == "dev dev\n"
    assert "mcp" in shell("plugin", "thing", "--help").stdout
    printed = shell("plugin", "thing", "mcp", "install", "--client", "json", "--env", "CLAP_APP").stdout
    entry = json.loads(printed)["mcpServers"]["thing"]
    assert entry["args"][:3] == ["thing", "mcp", "serve"]


def test_a_plugin_serves_without_cargo_and_takes_rules_that_name_it(serve, shell, place):
    (place.work / "thing.toml").write_text('version = 1\n[[command]]\npath = "thing profile"\ntitle = "Which"\n')
    client = serve("plugin", "--exclude", "thing.build", "--spec", "thing.toml")
    assert typed_tools(client) == {"thing_profile"} and client.tools()["thing_profile"]["title"] == "Which"
    assert client.text("thing_profile") == "dev dev"
    script = shell("plugin", "thing", "mcp", "completions", "bash").stdout
    assert "cargo-thing" in script and "--profile" in script and "--exclude" in script


def test_a_plugin_may_take_its_name_as_a_positional(serve):
    client = serve("dummy", before=["thing"])
    assert client.text("thing", {"files": ["a"]}).strip() == 'Dummy { word: Some("thing"), files: ["a"] }'
    client.refusal("thing_run", {"args": ["mcp", "serve"]})


def test_words_that_an_app_removes_are_sent_again(serve):
    assert 'Some("x")' in serve("skipping", before=["thing"]).text("thing", {"target": "x"})


def test_only_a_plugins_completions_are_named_after_cargo(place):
    (place.work / "cargo-thing").symlink_to(APPS)
    words, env = ["thing", "mcp", "completions", "bash"], {"CLAP_APP": "skipping"}
    assert "cargo-thing" in place.run(place.work / "cargo-thing", *words, env=env).stdout
    other = place.run(APPS, *words, env=env).stdout
    assert "thing" in other and "cargo" not in other


def test_a_line_that_an_app_makes_up_removes_no_words(place):
    client = place.serve(APPS, "agent", env={"CLAP_APP": "ownline"})
    assert 'Some("x")' in client.text("thing", {"target": "x"})


def test_a_multicall_app_serves_the_applet_that_it_is_called(place, shell):
    env = {"CLAP_APP": "multicall"}
    for name in ("hello", "toolbox"):
        (place.work / name).symlink_to(APPS)
    hello = place.serve(place.work / "hello", "mcp", "serve", env=env)
    assert hello.text("hello", {"who": "you"}).strip() == 'Applet(Hello { who: "you" })'
    toolbox = place.serve(place.work / "toolbox", "mcp", "serve", env=env)
    assert typed_tools(toolbox) == {"toolbox_hello", "toolbox_bye"}
    assert toolbox.text("toolbox_bye").strip() == "Toolbox(Bye)"
    printed = place.run(place.work / "hello", "mcp", "install", "--client", "json", "--env", "CLAP_APP", env=env)
    assert json.loads(printed.stdout)["mcpServers"]["hello"]["command"] == str(place.work / "hello")
    assert "one of: toolbox, hello, bye" in shell("multicall", "mcp", "serve").stderr


def test_try_parse_or_serve_returns_claps_error(serve, shell):
    assert shell("trying", "--nope").stdout == "my own report of UnknownArgument\n"
    assert 'Some("x")' in serve("trying").text("thing", {"target": "x"})


@pytest.mark.parametrize("call", [("handlers_sleep", {"seconds": 600}), ("handlers_hog", {})])
def test_a_handler_that_blocks_holds_up_nothing_else(serve, call):
    client = serve("handlers")
    client.greet()
    client.request("logging/setLevel", {"level": "info"})
    client.start_call(*call)
    assert eventually(lambda: client.notified("notifications/message"))
    client.request("ping", timeout=20)
    assert client.text("handlers_pid")
    client.process.stdin.close()
    assert client.process.wait(30) == 0


def test_a_handler_that_outlives_its_timeout_is_reported(serve):
    client = serve("handlers")
    assert "timed out" in client.refusal("handlers_sleep", {"seconds": 1})
    assert "still running" in client.refusal("handlers_sleep", {"seconds": 600})
    assert client.text("handlers_poll") == "polled"


def test_a_handlers_progress_and_logs_are_masked(serve):
    client = serve("spawning", "--redact-env", "WORD", env={"WORD": "zzzzqqqq1"})
    client.greet()
    client.request("logging/setLevel", {"level": "debug"})
    client.call("spawning_inside", {"script": "true zzzzqqqq1"}, _meta={"progressToken": 1})
    assert client.notified("notifications/progress")[0]["message"] == "true [redacted]"
    assert client.notified("notifications/message")[0]["data"] == "true [redacted]"


def test_a_handler_is_told_the_clients_project(place):
    client = place.serve(APPS, "mcp", "serve", env={"CLAP_APP": "spawning"}, **with_roots([place.tmp]))
    client.text("spawning_inside", {"script": "touch made"})
    assert (place.tmp / "made").exists()


def test_a_spec_files_timeout_holds_for_a_handler(place, serve):
    (place.work / "app.toml").write_text('version = 1\n[[command]]\npath = "wait"\ntimeout = 0.2\n')
    assert "timed out after 0.2 s" in serve("handlers", "--spec", "app.toml").refusal("handlers_wait")


def test_a_fixed_option_that_the_app_pins_is_not_blamed_on_the_caller(serve):
    client = serve("settings", before=["--terse"])
    assert "until the server's owner leaves `--terse` out" in client.refusal("renamed", {})
    assert "terse: true" in client.text("settings_reports_daily", {})
