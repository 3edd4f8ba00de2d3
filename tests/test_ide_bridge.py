"""claude-vscode-ide-bridge, against stand-in windows whose locks are in a scratch home."""

import base64
import json
import os
import re
import socket
import sys
import unicodedata

import pytest
from ide_server import REQUIRED, TOKEN_HEADER, Ide, blocks, write_lock
from support.client import LEGACY, MODERN, text_of
from support.place import FIXTURES, eventually

BRIDGE = "claude-vscode-ide-bridge"
READING = {name for name in REQUIRED if name.startswith(("get", "check"))}
CHANGING = {"openDiff", "closeAllDiffTabs", "close_tab", "openFile", "saveDocument"}
EVERYTHING = {"IDE_BRIDGE_ENABLE_TOOLS": "all", "IDE_BRIDGE_ALLOW_CODE_EXECUTION": "1"}
DIFF = {"old_file_path": "a.py", "new_file_path": "a.py", "new_file_contents": "--new\n", "tab_name": "Review"}


@pytest.fixture
def locks(place):
    return place.home / ".claude" / "ide"


@pytest.fixture
def window(place, locks):
    """Opens a window, on the working directory unless told otherwise."""
    windows = []

    def open_window(*workspace, lock_folder=locks, **options):
        windows.append(Ide(lock_folder, *(workspace or [place.work]), **options))
        return windows[-1]

    yield open_window
    for ide in windows:
        ide.close()


@pytest.fixture
def ide(window):
    return window()


@pytest.fixture
def client(place, ide):
    return place.serve(BRIDGE, env=EVERYTHING)


@pytest.fixture
def unused_port():
    """A socket that holds its port, and refuses connections until it is told to listen."""
    with socket.socket() as holder:
        holder.bind(("127.0.0.1", 0))
        yield holder


def root_of(client):
    return json.loads(client.text("getWorkspaceFolders"))["rootPath"]


def diagnostic(message, line=0, character=0, **fields):
    position = {"line": line, "character": character}
    return {"message": message, "severity": "Error", "range": {"start": position, "end": position}} | fields


def remote(path, machine="ssh-remote%2Bbox"):
    return path.as_uri().replace("file://", f"vscode-remote://{machine}")


def cell(notebook, number=0, machine="", scheme="file"):
    code = base64.b64encode(scheme.encode()).decode().replace("=", "%3D")
    return notebook.as_uri().replace("file://", f"vscode-notebook-cell:{machine}") + f"#W{number}s{code}"


def start_diff(client, ide, **params):
    call = client.start_call("openDiff", DIFF, **params)
    assert eventually(lambda: ide.calls("openDiff"))
    return call


class TestTiers:
    @pytest.mark.parametrize(
        ("enable", "disable", "code", "expected"),
        [
            ("", "", "", READING),
            (" openFile, close_tab,", "", "", READING | {"openFile", "close_tab"}),
            ("all", "", "0", READING | CHANGING),
            ("executeCode", "", "false", READING),
            ("", "", "1", READING | {"executeCode"}),
            ("all", "", "1", set(REQUIRED)),
            ("all", "executeCode,openDiff,getDiagnostics", "1", (READING | CHANGING) - {"openDiff", "getDiagnostics"}),
        ],
    )
    def test_what_is_enabled(self, place, ide, enable, disable, code, expected):
        place.env |= {
            "IDE_BRIDGE_ENABLE_TOOLS": enable,
            "IDE_BRIDGE_DISABLE_TOOLS": disable,
            "IDE_BRIDGE_ALLOW_CODE_EXECUTION": code,
        }
        assert set(place.serve(BRIDGE).tools()) == expected
        rows = [line.split()[:2] for line in place.run(BRIDGE, "--list-tools").stdout.splitlines()]
        assert dict(rows) == {name: "enabled" if name in expected else "disabled" for name in REQUIRED}
        assert not ide.handshakes

    def test_ignored_values_are_warned_of(self, place):
        env = {
            "IDE_BRIDGE_ENABLE_TOOLS": "closeTab,executeCode",
            "IDE_BRIDGE_DISABLE_TOOLS": "nope",
            "IDE_BRIDGE_TIMEOUT_MS": "soon",
        }
        client = place.serve(BRIDGE, env=env)
        assert set(client.tools()) == READING
        for word in ("closeTab", "nope", "IDE_BRIDGE_ALLOW_CODE_EXECUTION", "soon"):
            assert client.stderr().count(word) == 1

    def test_a_disabled_tool_is_out_of_reach(self, place, ide):
        assert place.serve(BRIDGE).start_call("executeCode", {"code": "1"}).result(20)["error"]["code"] == -32602
        done = place.run(BRIDGE, "save-document", "a.py")
        assert done.returncode == 1 and "IDE_BRIDGE_ENABLE_TOOLS" in done.stderr
        assert not ide.handshakes

    def test_a_call_cannot_configure_the_bridge(self, ide, client):
        assert "allowOutsideWorkspace" in client.refusal("getOpenEditors", {"allowOutsideWorkspace": True})


class TestTools:
    def test_parameters_and_hints(self, client):
        tools = client.tools()
        optional = {
            "getDiagnostics": {"uri"},
            "openFile": {"startText", "endText", "preview", "selectToEndOfLine", "makeFrontmost"},
        }
        for name, tool in tools.items():
            schema, extra = tool["inputSchema"], optional.get(name, set())
            assert set(schema.get("properties", {})) == set(REQUIRED[name]) | extra
            assert set(schema.get("required", [])) == set(REQUIRED[name]) - extra
            assert tool["annotations"]["readOnlyHint"] == (name in READING)
        assert tools["openFile"]["inputSchema"]["properties"]["makeFrontmost"]["default"] is True

    @pytest.mark.parametrize("era", [LEGACY, MODERN])
    def test_plain_tools_are_forwarded(self, place, ide, era):
        client, path = place.serve(BRIDGE, env=EVERYTHING, era=era), str(place.work / "-a.py")
        assert root_of(client) == str(place.work)
        assert json.loads(client.text("checkDocumentDirty", {"filePath": "-a.py"}))["isDirty"]
        assert json.loads(client.text("saveDocument", {"filePath": path}))["saved"]
        assert client.text("close_tab", {"tab_name": "--help"}) == "TAB_CLOSED"
        assert client.text("closeAllDiffTabs") == "CLOSED_2_DIFF_TABS"
        assert ide.calls("checkDocumentDirty") == ide.calls("saveDocument") == [{"filePath": path}]
        assert ide.calls("close_tab") == [{"tab_name": "--help"}]

    def test_open_file(self, place, ide, client):
        path = {"filePath": str(place.work / "a.py")}
        defaults = {"startText": "", "endText": "", "preview": False, "selectToEndOfLine": False, "makeFrontmost": True}
        chosen = {
            "startText": "-a",
            "endText": "b\n",
            "preview": True,
            "selectToEndOfLine": True,
            "makeFrontmost": False,
        }
        assert client.text("openFile", path).startswith("Opened file")
        client.text("openFile", path | chosen)
        assert ide.calls("openFile") == [path | defaults, path | chosen]

    def test_execute_code_returns_text_and_images(self, ide, client):
        image = {"type": "image", "data": base64.b64encode(b"\x89PNG plot").decode(), "mimeType": "image/png"}
        ide.answers["executeCode"] = {"result": {"content": (content := [{"type": "text", "text": "3"}, image])}}
        assert client.call("executeCode", {"code": "-1 + 4\nplot()"})["content"] == content
        assert ide.calls("executeCode") == [{"code": "-1 + 4\nplot()"}]

    def test_diagnostics_are_compact_and_count_from_one(self, place, ide, client):
        (path := place.work / "my file.py").touch()
        found = [
            diagnostic("x is undefined\n  in f", 2, 4, source="pyright", code={"value": "E1", "target": "docs"}),
            diagnostic("Unused", severity="Warning", code=6133),
        ]
        files = [{"uri": path.as_uri(), "diagnostics": found}, {"uri": place.work.as_uri(), "diagnostics": []}]
        assert client.text("getDiagnostics") == "No diagnostics."
        ide.answers["getDiagnostics"] = blocks(files)
        assert client.text("getDiagnostics", {"uri": "my file.py"}).splitlines() == [
            f"{path}:3:5: Error: x is undefined in f [pyright E1]",
            f"{path}:1:1: Warning: Unused [6133]",
        ]
        assert ide.calls("getDiagnostics") == [{}, {"uri": path.as_uri()}]

    def test_diagnostics_are_found_under_any_name_of_their_file_or_folder(self, place, ide, client):
        for name in ("src/app.ts", "src/clean.ts", "src2/other.ts", "real/lib.ts", "odd:1"):
            (place.work / name).parent.mkdir(exist_ok=True)
            (place.work / name).touch()
        (place.work / "src2/link").symlink_to("../real")
        names = app, other, linked, odd, deleted = ["src/app.ts", "src2/other.ts", "src2/link/lib.ts", "odd:1", "gone"]
        files = [{"uri": (place.work / name).as_uri(), "diagnostics": [diagnostic("Bad")]} for name in names]
        ide.answers["getDiagnostics"] = lambda given: blocks(
            [file for file in files if given.get("uri") in (None, file["uri"])]
        )
        for uri, expected in {
            str(place.work): names,
            "src": [app],
            "src2/": [other, linked],
            "real": [linked],
            "real/lib.ts": [linked],
            linked: [linked],
            f"{place.work / app}:3:5": [app],
            "gone:3": [deleted],
            "./odd:1": [odd],
        }.items():
            lines = client.text("getDiagnostics", {"uri": uri}).splitlines()
            assert lines == [f"{place.work / name}:1:1: Error: Bad" for name in expected], uri
        assert client.text("getDiagnostics", {"uri": "src/clean.ts"}) == "No diagnostics."

    @pytest.mark.parametrize("name", ["app.ts", "notes.ipynb"])
    def test_a_path_that_does_not_exist_does_not_pass_for_clean(self, place, client, name):
        assert f"{place.work / name} does not exist" in client.refusal("getDiagnostics", {"uri": name})

    def test_diagnostics_in_an_unknown_form_do_not_pass_for_none(self, ide, client):
        ide.answers["getDiagnostics"] = blocks([{"problems": 3}])
        assert client.text("getDiagnostics") == '{"problems":3}'

    @pytest.mark.parametrize(
        "tool", ["getDiagnostics", "getOpenEditors", "getCurrentSelection", "getLatestSelection", "getWorkspaceFolders"]
    )
    @pytest.mark.parametrize(
        "answer",
        [
            blocks({"success": False, "message": "Not now"}),
            {"result": blocks("Not now")["result"] | {"isError": True}},
            {"error": {"code": -32001, "message": "Not now"}},
        ],
    )
    def test_each_kind_of_failure_is_an_error(self, ide, client, tool, answer):
        ide.answers[tool] = answer
        assert "Not now" in client.refusal(tool)

    def test_changes_are_audited_a_line_each_without_secrets(self, place, ide, client):
        ide.answers["executeCode"] = blocks("ok")
        ide.decisions.put(blocks("DIFF_REJECTED", "Review"))
        client.text("checkDocumentDirty", {"filePath": "a.py"})
        client.text("openFile", {"filePath": "a.py"})
        client.text("saveDocument", {"filePath": "a.py"})
        client.text("openDiff", DIFF)
        client.text("close_tab", {"tab_name": "one\ntwo"})
        client.text("closeAllDiffTabs")
        client.text("executeCode", {"code": "password = 1"})
        path, stamp = json.dumps(str(place.work / "a.py")), r"\[audit\] \d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{3}Z (.*)"
        assert [re.fullmatch(stamp, line)[1] for line in client.stderr().splitlines()] == [
            f"openFile filePath={path}",
            f"saveDocument filePath={path}",
            f'openDiff old_file_path={path} new_file_path={path} tab_name="Review"',
            'close_tab tab_name="one\\ntwo"',
            "closeAllDiffTabs",
            "executeCode",
        ]

    def test_the_shell_runs_the_same_tools(self, place, ide):
        assert place.run(BRIDGE, "get-diagnostics").stdout == "No diagnostics.\n"
        done = place.run(BRIDGE, "open-file", "a.py", "--enable-tools", "openFile")
        assert (done.returncode, done.stdout) == (0, f"Opened file: {place.work / 'a.py'}\n")
        assert "[audit]" in done.stderr
        assert place.run(BRIDGE, "--version").stdout.startswith(BRIDGE)
        assert "one client at a time" in place.run(BRIDGE, "--help").stdout


class TestDiff:
    @pytest.mark.parametrize(
        ("decision", "written", "verdict"),
        [
            (("FILE_SAVED", "edited\n"), None, "did not change. The user accepted the diff; to apply it, write"),
            (("FILE_SAVED", "edited\n"), "edited\n", "changed. It holds the accepted contents."),
            (("DIFF_REJECTED", "Review"), None, "did not change. The user rejected"),
            (("TAB_CLOSED",), "other\n", "changed. The user rejected"),
        ],
    )
    def test_the_result_says_what_became_of_the_file(self, place, ide, client, decision, written, verdict):
        (path := place.work / "a.py").write_text("old\n")
        call = start_diff(client, ide)
        if written:
            path.write_text(written)
        ide.decisions.put(blocks(*decision))
        *theirs, ours = [block["text"] for block in call.result(20)["result"]["content"]]
        assert tuple(theirs) == decision and f"the file on disk {verdict}" in ours
        assert path.read_text() == (written or "old\n")
        assert ide.calls("openDiff") == [DIFF | {"old_file_path": str(path), "new_file_path": str(path)}]

    def test_it_outlasts_the_timeout_with_heartbeats_while_other_calls_go_on(self, place, ide):
        client = place.serve(BRIDGE, env=EVERYTHING | {"IDE_BRIDGE_TIMEOUT_MS": "3000"})
        call = start_diff(client, ide, _meta={"progressToken": 1})
        assert eventually(lambda: len(client.notified("notifications/progress")) > 1)
        assert root_of(client) and not call.done()
        ide.decisions.put(blocks("FILE_SAVED", "new"))
        assert text_of(call.result(20)["result"]).startswith("FILE_SAVED")
        assert len(ide.handshakes) == 1

    @pytest.mark.parametrize("leave", [lambda client, call: client.cancel(call), lambda client, call: client.close()])
    def test_giving_up_closes_the_tab(self, ide, client, leave):
        leave(client, start_diff(client, ide))
        assert eventually(lambda: ide.calls("close_tab") == [{"tab_name": "Review"}])

    def test_a_large_or_empty_proposal_arrives_whole(self, ide, client):
        for contents in ("é" * 2_000_000, ""):
            ide.decisions.put(blocks("DIFF_REJECTED", "Review"))
            client.text("openDiff", DIFF | {"new_file_contents": contents})
            assert ide.calls("openDiff")[-1]["new_file_contents"] == contents


class TestConnection:
    @pytest.mark.parametrize("like_neovim", [False, True])
    def test_calls_share_one_socket(self, place, window, like_neovim):
        ide, client = window(like_neovim=like_neovim), place.serve(BRIDGE)
        calls = [client.start_call("checkDocumentDirty", {"filePath": f"{number}.py"}) for number in range(8)]
        for number, call in enumerate(calls):
            assert f"/{number}.py" in text_of(call.result(20)["result"])
        (headers,) = ide.handshakes
        assert (headers[TOKEN_HEADER], headers["Sec-WebSocket-Protocol"]) == (ide.token, "mcp")
        assert "Origin" not in headers
        methods = [message["method"] for message in ide.messages]
        assert methods == ["initialize", "notifications/initialized"] + ["tools/call"] * 8

    def test_an_idle_socket_answers_pings(self, ide, client):
        root_of(client)
        assert ide.client.ping().wait(20)
        ide.client.send(json.dumps({"jsonrpc": "2.0", "id": 2, "method": "ping"}))
        assert eventually(lambda: ide.messages[-1] == {"jsonrpc": "2.0", "id": 2, "result": {}})

    def test_once_displaced_it_fails_its_calls_and_waits_for_the_next(self, place, ide, client):
        call = start_diff(client, ide)
        rival = place.serve(BRIDGE)
        root_of(rival)
        result = call.result(20)["result"]
        assert result["isError"] and "IDE connection closed unexpectedly" in text_of(result)
        assert client.tools() and root_of(rival) and len(ide.handshakes) == 2
        assert root_of(client) and len(ide.handshakes) == 3
        assert len(ide.calls("openDiff")) == 1

    def test_a_new_token_or_a_new_port_needs_no_restart(self, place, window):
        client = place.serve(BRIDGE)
        assert "No running VS Code IDE server found" in client.refusal("getDiagnostics")
        first = window()
        root_of(client)
        first.activate()
        root_of(client)
        first.drop_client()
        second = window()
        root_of(client)
        assert (len(first.calls()), len(second.calls())) == (2, 1)

    @pytest.mark.parametrize("like_neovim", [False, True])
    def test_a_rejected_token_is_tried_once_and_never_shown(self, place, window, like_neovim):
        ide, client = window(like_neovim=like_neovim), place.serve(BRIDGE)
        ide.announce(authToken="old-token")
        refusal = client.refusal("getDiagnostics")
        assert "IDE rejected" in refusal and len(ide.handshakes) == 1
        assert "old-token" not in refusal + client.stderr()

    def test_a_call_times_out_and_the_next_one_works(self, place, ide):
        ide.answers["getDiagnostics"] = lambda given: ide.decisions.get()
        client = place.serve(BRIDGE, env={"IDE_BRIDGE_TIMEOUT_MS": "1500"})
        assert "timed out after 1500 ms" in client.refusal("getDiagnostics")
        ide.decisions.put(blocks("late"))
        assert root_of(client) and len(ide.handshakes) == 1


class TestLocks:
    def test_the_deepest_folder_wins_unless_the_terminal_names_a_port(self, place, window):
        inner, outer = window(), window(place.root)
        lookalike = window(str(place.work)[:-1])
        (place.root / "wor").mkdir()
        (below := place.work / "src").mkdir()
        place.work = below
        assert root_of(place.serve(BRIDGE)) == str(inner.workspace[0])
        assert root_of(place.serve(BRIDGE, env={"CLAUDE_CODE_SSE_PORT": str(outer.port)})) == str(place.root)
        inner.lock.unlink()
        assert root_of(place.serve(BRIDGE)) == str(place.root)
        assert not lookalike.handshakes

    def test_both_places_are_read_unless_one_is_named(self, place, window):
        usual = window(place.root)
        place.env["CLAUDE_CONFIG_DIR"] = str(place.root / "config")
        assert root_of(place.serve(BRIDGE)) == str(place.root)
        window(lock_folder=place.root / "config" / "ide")
        assert root_of(place.serve(BRIDGE)) == str(place.work)
        assert root_of(place.serve(BRIDGE, env={"IDE_BRIDGE_IDE_DIR": str(usual.lock_folder)})) == str(place.root)

    @pytest.mark.parametrize("silent", [False, True])
    def test_stale_and_broken_locks_are_skipped_and_kept(self, place, window, locks, unused_port, silent):
        if silent:
            unused_port.listen()
        port = unused_port.getsockname()[1]
        window(place.root).announce(pid=2**22 + 1)
        write_lock(locks, port, [place.work], "stale")
        for name, text in {"1.lock": "{", "2.lock": "[]", "3.lock": "{}", "x.lock": ""}.items():
            (locks / name).write_text(text)
        os.mkfifo(locks / "4.lock")
        before = set(locks.iterdir())
        assert root_of(place.serve(BRIDGE, env={"CLAUDE_CODE_SSE_PORT": str(port)})) == str(place.root)
        assert set(locks.iterdir()) == before

    def test_only_stale_locks_are_an_error_that_names_them(self, place, locks, unused_port):
        lock = write_lock(locks, unused_port.getsockname()[1], [place.work], "stale")
        refusal = place.serve(BRIDGE).refusal("getDiagnostics")
        assert str(lock) in refusal and "Connection refused" in refusal

    def test_a_folder_matches_in_either_unicode_form(self, place, window):
        place.work = place.root / unicodedata.normalize("NFC", "café")
        place.work.mkdir()
        window(unicodedata.normalize("NFD", str(place.work)))
        assert place.serve(BRIDGE).text("checkDocumentDirty", {"filePath": "a.py"})

    def test_check_reports_without_connecting(self, place, window):
        missing = place.run(BRIDGE, "--check")
        assert missing.returncode == 1 and "No running VS Code IDE server found" in missing.stdout + missing.stderr
        ide = window()
        found = place.run(BRIDGE, "--check")
        assert found.returncode == 0 and str(ide.lock) in found.stdout and str(place.work) in found.stdout
        assert ide.token not in found.stdout + found.stderr and not ide.handshakes


class TestConfinement:
    @pytest.fixture(autouse=True)
    def outside(self, place):
        (outside := place.root / "work-private").mkdir()
        (outside / "secret.txt").write_text("secret")
        (place.work / "src").mkdir()
        links = {"out": outside, "dangling": outside / "new.txt", "in": "src", "loop": "missing/../loop"}
        for name, target in links.items():
            (place.work / name).symlink_to(target)
        return outside

    def test_no_path_parameter_leads_outside(self, place, ide, client, outside):
        secret, inside = outside / "secret.txt", place.work.as_uri()
        escapes = [
            *(str(secret), secret.as_uri(), f"../{outside.name}/secret.txt", f"{inside}/%2e%2e/{outside.name}/x"),
            *("out/secret.txt", "out/new/file.txt", "dangling", "missing/../out/x", "out/../x", f"{inside}/out/x"),
            *("loop", "untitled:Untitled-1", f"{inside}/a.py#fragment"),
            *(remote(secret), cell(secret), remote(place.work / "out" / "x"), f"{remote(place.work)}/%2e%2e/x"),
            *("vscode-notebook-cell:Untitled-1.ipynb#W0s", cell(place.work / "a.ipynb", scheme="vscode-vfs")),
        ]
        for path in escapes:
            for tool in ("checkDocumentDirty", "saveDocument", "openFile"):
                assert "Refused" in client.refusal(tool, {"filePath": path})
            assert "Refused" in client.refusal("getDiagnostics", {"uri": path})
            assert "Refused" in client.refusal("openDiff", DIFF | {"old_file_path": path})
            assert "Refused" in client.refusal("openDiff", DIFF | {"new_file_path": path})
        assert not ide.handshakes
        root_of(client)
        assert "outside the workspace" in client.refusal("openFile", {"filePath": str(secret)})
        assert ide.calls() == ["getWorkspaceFolders"]

    def test_the_path_that_was_checked_is_forwarded(self, place, ide, client):
        path = place.work / "src" / "new dir" / "a%20b.py"
        for spelling in (path.as_uri(), "in/new dir/a%20b.py", "./gone/../in/new dir/a%20b.py"):
            client.text("checkDocumentDirty", {"filePath": spelling})
        assert ide.calls("checkDocumentDirty") == [{"filePath": str(path)}] * 3

    def test_a_workspace_opened_through_a_link_keeps_the_ides_name(self, place, window):
        (link := place.root / "link").symlink_to(place.work)
        ide = window(link)
        place.serve(BRIDGE).text("checkDocumentDirty", {"filePath": str(place.work / "in" / "a.py")})
        assert ide.calls("checkDocumentDirty") == [{"filePath": str(link / "src" / "a.py")}]

    def test_folders_count_as_they_are_added_and_removed(self, place, ide, client, outside):
        arguments = {"filePath": str(outside / "secret.txt")}
        ide.announce(workspaceFolders=[str(place.work), str(outside)])
        client.text("checkDocumentDirty", arguments)
        ide.announce()
        assert "Refused" in client.refusal("checkDocumentDirty", arguments)

    @pytest.mark.parametrize("tool", ["getCurrentSelection", "getLatestSelection"])
    def test_selections_outside_are_withheld_unless_allowed(self, place, ide, client, outside, tool):
        ide.answers[tool] = blocks(selection := {"text": "mine", "filePath": str(place.work / "a.py")})
        assert json.loads(client.text(tool)) == selection
        for path in (outside / "secret.txt", place.work / "out" / "secret.txt", "Untitled-1", None):
            ide.answers[tool] = blocks(selection := {"text": "secret", "filePath": path and str(path)})
            assert "secret" not in (text := client.text(tool)) and json.loads(text)["withheld"]
        allowed = place.serve(BRIDGE, env={"IDE_BRIDGE_ALLOW_OUTSIDE_WORKSPACE": "1"})
        assert json.loads(allowed.text(tool)) == selection

    def test_editors_and_diagnostics_outside_are_withheld_unless_allowed(self, place, ide, client, outside):
        uris = [(place.work / "mine.py").as_uri(), (outside / "secret.txt").as_uri(), "untitled:secret"]
        ide.answers["getOpenEditors"] = blocks({"tabs": [{"uri": uri, "isDirty": False} for uri in uris]})
        ide.answers["getDiagnostics"] = blocks([{"uri": uri, "diagnostics": [diagnostic("Bad")]} for uri in uris])
        editors = json.loads(client.text("getOpenEditors"))
        assert (editors["tabs"], editors["withheld"]) == ([{"uri": uris[0], "isDirty": False}], 2)
        diagnostics = client.text("getDiagnostics")
        assert "mine.py:1:1" in diagnostics and "withheld (files: 2)" in diagnostics and "secret" not in diagnostics

        allowed = place.serve(BRIDGE, "--allow-outside-workspace")
        assert allowed.text("getOpenEditors").count("secret") == allowed.text("getDiagnostics").count("secret") == 2
        assert "Refused" in allowed.refusal("getDiagnostics", {"uri": uris[1]})

    def test_cells_and_remote_files_count_by_where_they_are(self, place, ide, client, outside):
        def spellings(path):
            return [remote(path), cell(path), cell(path, machine="//wsl%2Bubuntu", scheme="vscode-remote")]

        mine = place.work / "my notes.ipynb"
        inside, others = spellings(mine), spellings(outside / "secret.txt") + spellings(place.work / "out" / "secret")
        ide.answers["getOpenEditors"] = blocks({"tabs": [{"uri": uri} for uri in inside + others]})
        assert [tab["uri"] for tab in json.loads(client.text("getOpenEditors"))["tabs"]] == inside
        found = [{"uri": uri, "diagnostics": [diagnostic("Bad")]} for uri in inside + others]
        ide.answers["getDiagnostics"] = blocks(found)
        *lines, last = client.text("getDiagnostics").splitlines()
        assert lines == [f"{name}:1:1: Error: Bad" for name in (mine, *inside[1:])] and "(files: 6)" in last
        for uri in inside + others:
            ide.answers["getCurrentSelection"] = blocks({"text": "chosen", "fileUrl": uri})
            assert ("chosen" in client.text("getCurrentSelection")) == (uri in inside)
        for uri in inside:
            client.text("saveDocument", {"filePath": uri})
        assert ide.calls("saveDocument") == [{"filePath": str(mine)}] * 3

    def test_a_notebook_has_the_diagnostics_of_its_cells(self, place, ide, client):
        notebook = place.work / "a.ipynb"
        uris = [cell(notebook, 0), cell(notebook, 1), cell(place.work / "b.ipynb")]
        found = [{"uri": uri, "diagnostics": [diagnostic("Bad")]} for uri in uris]
        ide.answers["getDiagnostics"] = lambda given: blocks([] if given else found)
        lines = [f"{uri}:1:1: Error: Bad" for uri in uris]
        assert client.text("getDiagnostics", {"uri": "a.ipynb"}).splitlines() == lines[:2]
        assert client.text("getDiagnostics", {"uri": uris[1].replace("%3D", "=")}) == lines[1]

    def test_a_cells_text_cannot_replace_its_notebook(self, place, ide, client):
        assert "not a cell" in client.refusal("openDiff", DIFF | {"new_file_path": cell(place.work / "a.ipynb")})
        assert not ide.calls()

    def test_a_folder_that_names_its_machine_holds_no_file_of_another(self, place, ide, client):
        ide.announce(workspaceFolders=[remote(place.work, "wsl%2BUbuntu")])
        path = place.work / "a.py"
        for spelling in (str(path), remote(path, "wsl+ubuntu")):
            client.text("checkDocumentDirty", {"filePath": spelling})
        assert "outside the workspace" in client.refusal("checkDocumentDirty", {"filePath": remote(path, "wsl+debian")})
        assert ide.calls("checkDocumentDirty") == [{"filePath": str(path)}] * 2


@pytest.mark.outside
def test_the_real_cli_takes_the_stand_in_for_an_ide(place, real_claude):
    path = place.work / "note.txt"
    real_claude.script(*[{"tool": "Write", "input": {"file_path": str(path), "content": "proposed\n"}}] * 2)
    done = real_claude.run(sys.executable, FIXTURES / "ide_session.py")
    assert done.returncode == 0, done.stderr
    diff = json.loads(done.stdout)["openDiff"][0]
    assert set(diff) == set(DIFF) and diff["new_file_contents"] == "proposed\n"
    assert path.read_text() == "edited in the IDE\n"


def test_diagnostics_by_a_links_name_are_those_of_both_names(place, ide, client):
    (place.work / "real.ts").touch()
    (place.work / "link.ts").symlink_to("real.ts")
    files = [
        {"uri": (place.work / name).as_uri(), "diagnostics": [diagnostic(f"Bad {name}")]}
        for name in ("real.ts", "link.ts")
    ]
    ide.answers["getDiagnostics"] = lambda given: blocks([it for it in files if given.get("uri") in (None, it["uri"])])
    found = client.text("getDiagnostics", {"uri": "link.ts"})
    assert "Bad real.ts" in found and "Bad link.ts" in found
