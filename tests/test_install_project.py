"""A project's entry can be checked in, and installing again loses no limit and shows no secret."""

import json
import shutil
import tomllib

import pytest

TOOL = '[ "$1" = --help ] && echo "Usage: tool [WORD]" || echo "$PWD $MY_TOKEN $REGION $MODE"'
SECRET = {"MY_TOKEN": "CANARY", "REGION": "mine"}


@pytest.fixture(autouse=True)
def tool(place):
    place.shell("tool", TOOL)


def install(place, *words, client="claude-code", scope="project", status=0):
    done = place.run("cli2mcp", "install", "--client", client, "--scope", scope, *words, env=SECRET)
    assert done.returncode == status and "CANARY" not in done.stdout + done.stderr, done.stderr
    return done.stderr


def entry(place, name="tool"):
    return json.loads((place.work / ".mcp.json").read_text())["mcpServers"][name]


def test_a_set_starts_from_another_clone_and_from_a_folder_below_it(place):
    shutil.copy(place.bin / "tool", place.work / "deploy.sh")
    (place.work / "tools").mkdir()
    (place.work / "tools/a.toml").write_text('version = 1\nprogram = "tool"\n[options]\nenv = ["MY_TOKEN"]\n')
    install(place, place.work / "deploy.sh", "tools", "--root", place.work, "--audit", place.home / "log")
    written = entry(place, "cli")
    assert (
        written["command"] == "cli2mcp" and "PATH" not in written["env"] and written["env"]["MY_TOKEN"] == "${MY_TOKEN}"
    )
    assert written["args"] == ["serve", "./deploy.sh", "./tools", "--root", ".", "--audit", "~/log"]

    clone = place.work.rename(place.root / "clone")
    place.work = clone / "tools"
    server = place.serve(written["command"], *written["args"], env=written["env"] | {"MY_TOKEN": "theirs"})
    assert server.text("deploy").split() == server.text("tool").split() == [str(clone), "theirs"]


@pytest.mark.parametrize(
    ("client", "file", "reference"),
    [
        ("claude-code", ".mcp.json", "${NAME}"),
        ("gemini", ".gemini/settings.json", "${NAME}"),
        ("cursor", ".cursor/mcp.json", "${env:NAME}"),
        ("vscode", ".vscode/mcp.json", "${env:NAME}"),
        ("codex", ".codex/config.toml", None),
        ("zed", ".zed/settings.json", None),
    ],
)
def test_a_value_of_this_machine_or_a_secret_is_only_referred_to(place, client, file, reference):
    variables = ["--env", "REGION", "--env", "MY_TOKEN=CANARY", "--env", "MODE=fast"]
    said = install(place, "tool", *variables, client=client)
    text = (place.work / file).read_text()
    assert not [it for it in ("CANARY", "mine", str(place.root), '"/') if it in text] and '"fast"' in text
    assert "no value for MY_TOKEN" in said and ("--scope user" in said) == (client == "zed")
    if reference:
        assert all(reference.replace("NAME", name) in text for name in SECRET)
    if client == "codex":
        assert tomllib.loads(text)["mcp_servers"]["tool"]["env_vars"] == ["MY_TOKEN", "REGION"]
    install(place, "tool", *variables, client=client)
    assert (place.work / file).read_text() == text


def test_a_reference_that_was_not_filled_in_is_no_value(place):
    done = place.run("cli2mcp", "wrap", "tool", "--env", "MY_TOKEN", env={"MY_TOKEN": "${MY_TOKEN}"})
    assert done.returncode == 2 and "`MY_TOKEN` has no value" in done.stderr


def test_a_secret_among_the_arguments_is_refused(place):
    assert "--env NAME" in install(place, "tool", "--", "--token", "CANARY", status=2)
    masked = ["--env", "WORD=CANARY", "--redact-env", "WORD"]
    assert "--env NAME" in install(place, "tool", *masked, "--", "CANARY", status=2)
    assert not (place.work / ".mcp.json").exists()
    install(place, "tool", *masked, "--env", "HOOK=https://chat.example/T01/CANARY4f1dCANARY4f1dCANARY")
    assert "CANARY" not in (place.work / ".mcp.json").read_text()


def test_an_entry_of_one_machine_becomes_portable(place):
    old = {
        "command": shutil.which("cli2mcp", path=place.env["PATH"]),
        "args": ["wrap", str(place.bin / "tool"), "--env", "MY_TOKEN"],
    }
    old["env"] = {"PATH": "/mine", "MY_TOKEN": "CANARY", "BY_HAND": "kept"}
    (place.work / ".mcp.json").write_text(json.dumps({"mcpServers": {"tool": old}}))
    install(place, "tool", "--env", "MY_TOKEN")
    assert entry(place)["env"] == {"BY_HAND": "kept", "MY_TOKEN": "${MY_TOKEN}", "CLI2MCP_ENTRY_FILE": ".mcp.json"}


def test_a_users_file_is_made_private_before_it_holds_a_secret(place):
    (file := place.home / ".claude.json").write_text("{}")
    file.chmod(0o644)
    install(place, "tool", "--env", "REGION", scope="user")
    assert file.stat().st_mode & 0o777 == 0o644
    assert "only you" in install(place, "tool", "--env", "MY_TOKEN", scope="user")
    assert file.stat().st_mode & 0o777 == 0o600 and "CANARY" in file.read_text()
    file.write_text("{}")
    file.chmod(0o644)
    assert "only you" in install(place, "tool", "--", "--token", "hunter2", scope="user")


@pytest.mark.parametrize("limit", [["--read-only"], ["--hide", ".mcp.json"], ["--confirm", "."], ["--", "fixed"]])
def test_installing_again_drops_a_limit_only_when_forced(place, limit):
    install(place, "tool", *limit)
    install(place, "tool", "--max-output", "900", *limit)
    before = entry(place)
    assert "--force" in install(place, "tool", status=2) and entry(place) == before
    install(place, "tool", "--force")
    assert entry(place)["args"] == ["wrap", "tool"]


@pytest.mark.parametrize(
    ("narrow", "wide"),
    [
        (["--root", "sub"], ["--root", "."]),
        (["--", "--dry-run", "dev"], ["--", "dev"]),
        (["--read-only", "--reads", "."], ["--read-only", "--reads", ".", "--allow-network"]),
    ],
)
def test_a_limit_can_be_narrowed_but_not_widened_unseen(place, narrow, wide):
    (place.work / "sub").mkdir()
    install(place, "tool", *wide)
    install(place, "tool", *narrow)
    assert "--force" in install(place, "tool", *wide, status=2)


def test_a_set_may_gain_programs_but_not_swap_a_spec_file_for_one_unseen(place):
    (place.work / "tool.toml").write_text('version = 1\nprogram = "tool"\n[options]\nread-only = true\n')
    install(place, "tool.toml")
    install(place, "tool.toml", "true")
    assert "tool.toml" in install(place, "tool", "true", status=2)
    assert "cannot find `missing`" in install(place, "tool.toml", "missing", status=2)
    assert (
        place.run("cli2mcp", "uninstall", "tool.toml", "--client", "claude-code", "--scope", "project").returncode == 0
    )
    masked = ["--env", "WORD=CANARY", "--redact-env", "WORD"]
    assert "--env NAME" in install(place, "tool", *masked, "--", "CANARY", status=2)
    assert not (place.work / ".mcp.json").exists()
    install(place, "tool", *masked, "--env", "HOOK=https://chat.example/T01/CANARY4f1dCANARY4f1dCANARY")
    assert "CANARY" not in (place.work / ".mcp.json").read_text()
