"""`install` and `uninstall`: entries that start anywhere, in files that otherwise stay as they were."""

import json
import os
import shutil
import stat
import sys
import tomllib
from concurrent.futures import ThreadPoolExecutor

import pytest
from sound_suite_server import SoundSuite
from support.claude import narrow_path
from support.client import Client
from support.place import FIXTURES, need

USER_FILES = {
    "claude-code": (".claude.json", "mcpServers"),
    "claude-desktop": (".config/Claude/claude_desktop_config.json", "mcpServers"),
    "cursor": (".cursor/mcp.json", "mcpServers"),
    "vscode": (".config/Code/User/mcp.json", "servers"),
    "codex": (".codex/config.toml", "mcp_servers"),
    "gemini": (".gemini/settings.json", "mcpServers"),
    "windsurf": (".codeium/windsurf/mcp_config.json", "mcpServers"),
    "zed": (".config/zed/settings.json", "context_servers"),
    "copilot": (".copilot/mcp-config.json", "mcpServers"),
    "opencode": (".config/opencode/opencode.json", "mcp"),
    "kiro": (".kiro/settings/mcp.json", "mcpServers"),
    "cline": (".cline/data/settings/cline_mcp_settings.json", "mcpServers"),
    "devin": (".config/devin/mcp_config.json", "mcpServers"),
}
TYPES = {"claude-code": "stdio", "vscode": "stdio", "copilot": "stdio", "opencode": "local"}
PROJECT_FILES = {
    "claude-code": ".mcp.json",
    "cursor": ".cursor/mcp.json",
    "vscode": ".vscode/mcp.json",
    "codex": ".codex/config.toml",
    "gemini": ".gemini/settings.json",
    "zed": ".zed/settings.json",
    "copilot": ".mcp.json",
    "opencode": "opencode.json",
    "kiro": ".kiro/settings/mcp.json",
    "devin": ".devin/mcp_config.json",
}
SAY = """case "$*" in *-h|*--help) printf 'Usage: say [OPTIONS] [FILE]\\n\\nOptions:\\n  --loud  Shout\\n';;
*) echo "$KEY"; cat "$@";; esac"""


@pytest.fixture(autouse=True)
def say(place):
    return place.shell("say", SAY)


def run(place, *argv, client="cursor", status=0, env=None):
    """Run `PROGRAM VERB ...` for a client, and return what it printed."""
    at = argv.index("--") if "--" in argv else len(argv)
    done = place.run(*argv[:at], "--client", client, *argv[at:], env=env)
    assert done.returncode == status, done.stdout + done.stderr
    return done.stdout + done.stderr


def install(place, *argv, **options):
    return run(place, "cli2mcp", "install", *argv, **options)


def uninstall(place, *argv, **options):
    return run(place, "cli2mcp", "uninstall", *argv, **options)


def config(place, content=None, client="cursor"):
    path = place.home / USER_FILES[client][0]
    if content is not None:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def entries(path, client="cursor"):
    return (tomllib if client == "codex" else json).loads(path.read_text())[USER_FILES[client][1]]


@pytest.fixture
def start(place):
    """Start an installed entry as a desktop app does."""
    started = []

    def start(name, client="cursor"):
        entry = entries(config(place, client=client), client)[name]
        argv = entry["command"] if client == "opencode" else [entry["command"], *entry["args"]]
        env = entry["environment" if client == "opencode" else "env"]
        started.append(Client(argv, "/", {"HOME": str(place.home), "PATH": "/nonexistent"} | env))
        return started[-1]

    yield start
    for client in started:
        client.close()


@pytest.mark.parametrize("client", USER_FILES)
def test_each_client_gets_an_entry_that_starts(place, start, client):
    assert str(config(place, client=client)) in install(place, "say", client=client)
    assert "loud" in start("say", client).properties("say")
    entry = entries(config(place, client=client), client)["say"]
    assert entry.get("type") == TYPES.get(client)
    uninstall(place, "say", client=client)
    assert {path.name for path in place.home.iterdir()} <= {".cache"}


@pytest.mark.parametrize("client", USER_FILES)
def test_project_scope(place, client):
    flags = "say", "--scope", "project", "--no-check"
    if client in PROJECT_FILES:
        install(place, *flags, client=client)
        assert "say" in entries(place.work / PROJECT_FILES[client], client)
    else:
        assert "--scope user" in install(place, *flags, client=client, status=2)
    assert not config(place, client=client).exists()


@pytest.mark.parametrize(
    ("client", "variable", "file"),
    [
        ("claude-code", "CLAUDE_CONFIG_DIR", ".claude.json"),
        ("codex", "CODEX_HOME", "config.toml"),
        ("gemini", "GEMINI_CLI_HOME", ".gemini/settings.json"),
        ("zed", "XDG_CONFIG_HOME", "zed/settings.json"),
        ("copilot", "COPILOT_HOME", "mcp-config.json"),
        ("cline", "CLINE_DIR", "data/settings/cline_mcp_settings.json"),
    ],
)
def test_a_moved_configuration_is_followed(place, client, variable, file):
    install(place, "say", "--no-check", client=client, env={variable: str(place.root / "moved")})
    assert "say" in entries(place.root / "moved" / file, client)


@pytest.mark.parametrize(
    ("client", "original"),
    [
        ("cursor", ""),
        ("cursor", "{}"),
        ("cursor", "// nothing yet"),
        ("cursor", '{"mcpServers": {}}\n'),
        ("cursor", '{\n  "mcpServers": {\n  }\n}\n'),
        ("cursor", '{"n":1.50,"big":123456789012345678901234567890,"mcpServers":{"é":{"command":"x"}}}'),
        ("zed", '\ufeff// Mine\r\n{\r\n\t"theme": "One", /* dark */\r\n\t"z": [1,],\r\n}\r\n'),
        ("vscode", '{\n    "servers": { // mine\n        // first\n        "a": {"command": "x"} // last\n    }\n}'),
        ("codex", 'model = "m"'),
        ("codex", "\ufeff# Mine\r\n[mcp_servers.a]\r\ncommand  =  'x' # why\r\n\r\n[z]\r\nn = 0x10\r\n"),
        ("codex", 'mcp_servers.a.command = "x"\n'),
    ],
)
def test_every_other_byte_is_kept_and_uninstall_gives_the_original_back(place, client, original):
    path = config(place, original, client)
    for flags in (["say"], ["say", "--entry", "second"], ["say", "--timeout", "5"]):
        install(place, *flags, "--no-check", client=client)
    changed = path.read_bytes().decode()
    remaining = iter(changed)
    assert all(character in remaining for character in original)
    assert changed.count("\r\n") == (changed.count("\n") if "\r" in original else 0)

    uninstall(place, "say", client=client)
    assert "second" in path.read_text()
    uninstall(place, "say", "--entry", "second", client=client)
    assert path.read_bytes().decode() == original


def test_permissions_and_links_are_kept(place):
    real = place.root / "dotfiles.json"
    real.write_text("{}")
    real.chmod(0o640)
    link = config(place)
    link.parent.mkdir()
    link.symlink_to(os.path.relpath(real, link.parent))
    install(place, "say", "--no-check")
    assert link.is_symlink()
    assert "say" in entries(real)
    assert stat.S_IMODE(real.stat().st_mode) == 0o640

    real.chmod(0o444)
    assert "read-only" in uninstall(place, "say", status=2)
    assert "say" in entries(real)


@pytest.mark.parametrize(
    ("client", "content", "cause"),
    [
        ("cursor", b'{\n"mcpServers": {', "line 2"),
        ("cursor", b'{"mcpServers": []}', "mcpServers"),
        ("cursor", "{}".encode("utf-16"), "UTF-8"),
        ("codex", b"a = 1\na = 2\n", "line 2"),
    ],
)
def test_a_file_that_cannot_be_read_is_left_alone(place, client, content, cause):
    path = config(place, content, client)
    assert cause in install(place, "say", "--force", client=client, status=2)
    assert path.read_bytes() == content


@pytest.mark.parametrize("theirs", [{"command": "npx"}, {"command": "cli2mcp", "args": ["wrap", "other"]}])
def test_another_servers_entry_needs_force(place, theirs):
    original = json.dumps({"mcpServers": {"say": theirs | {"env": {"TOKEN": "hunter2"}}}})
    path = config(place, original)
    assert "--force" in install(place, "say", status=2)
    assert "--force" in uninstall(place, "say", status=2)
    assert path.read_text() == original
    shown = install(place, "say", "--force", "--no-check")
    assert f'- command: "{theirs["command"]}"' in shown
    assert "hunter2" not in shown + path.read_text()


def test_installing_again_keeps_what_the_user_added(place):
    install(place, "say", "--no-check", "--env", "OLD=1")
    assert "already" in install(place, "say", "--no-check", "--env", "OLD=1")
    entry = entries(config(place))["say"]
    entry["env"] |= {"MINE": "2", "PORT": 80, "UNSET": None}
    entry["disabled"] = True
    config(place, json.dumps({"mcpServers": {"say": entry}}))
    install(place, "say", "--no-check", "--timeout", "5")
    entry = entries(config(place))["say"]
    assert (entry["disabled"], entry["env"].get("MINE"), entry["env"].get("OLD")) == (True, "2", None)
    assert (entry["env"]["PORT"], entry["env"]["UNSET"]) == (80, None)
    assert "--timeout" in entry["args"]


@pytest.mark.parametrize(
    ("client", "line", "added"),
    [("cursor", '"args"', '// why\n"timeout": 1.50, /* slow */\n'), ("codex", "args =", "# why\nwait = 0x14 # slow\n")],
)
def test_installing_again_keeps_the_comments_in_the_entry(place, client, line, added):
    install(place, "say", "--no-check", "--timeout", "5", client=client)
    edited = config(place, client=client).read_text().replace(line, added + line)
    path = config(place, edited, client)
    install(place, "say", "--no-check", "--timeout", "7", client=client)
    assert path.read_text() == edited.replace('"5.0"', '"7.0"')


def test_a_dry_run_only_shows(place):
    assert "+ args" in install(place, "say", "--dry-run", "--audit", "audit.jsonl")
    assert not [*place.home.iterdir(), *place.work.iterdir()]
    install(place, "say", "--no-check")
    assert "- args" in uninstall(place, "say", "--dry-run")
    assert "say" in entries(config(place))


@pytest.mark.parametrize("client", ["cursor", "codex"])
def test_options_are_carried_and_secrets_stay_out_of_sight(place, start, client):
    secret = 'hunter2 "\\é\n='
    (place.work / "say.toml").write_text('version = 1\n[[command]]\npath = "."\ntitle = "Say it"')
    flags = "--spec", "say.toml", "--name", "my_say", "--deny-option=--loud", "--audit", "log", "--clear-env"
    shown = install(place, "say", *flags, "--env", f"KEY={secret}", client=client)
    path = config(place, client=client)
    assert "hunter2" not in shown + str(entries(path, client)["my-say"]["args"])
    assert stat.S_IMODE(path.stat().st_mode) == 0o600

    served = start("my-say", client)
    assert served.tools()["my_say"]["title"] == "Say it"
    assert "loud" not in served.properties("my_say")
    assert served.text("my_say").startswith(secret)
    assert (place.work / "log").read_text()


def test_a_program_finds_its_interpreter(place, start):
    (place.bin / "own-node").symlink_to(need("node"))
    program = place.install("programs/shop_commander.cjs", "shop")
    program.write_text(program.read_text().replace("env node", "env own-node"))
    install(place, "../bin/shop")
    assert json.loads(start("shop").text("shop_item_add_new", {"title": "t"}))["title"] == "t"


def test_only_what_needs_this_folder_starts_in_it(place, start):
    (place.work / "local_shop.py").write_text((FIXTURES / "programs/shop_click.py").read_text())
    install(place, "shop", "--launcher", f"{sys.executable} -m local_shop")
    assert json.loads(start("shop").text("shop_item_add_new", {"title": "t"}))["title"] == "t"

    (place.work / "notes").write_text("from here")
    install(place, "say", "--", "notes")
    assert "from here" in start("say").text("say")
    install(place, "say", "--force")
    assert "--directory" not in entries(config(place))["say"]["args"]


def test_the_cache_is_warm(place, start):
    """Once the help is gone, only the cache can know the option."""
    gone = place.root / "gone"
    place.shell("say", f"[ -e {gone} ] && exec sleep 60\n{SAY}")
    install(place, "say")
    gone.touch()
    assert "loud" in start("say").properties("say")


def test_an_entry_that_would_not_work_is_refused(place):
    place.shell("needy", f'[ "$KEY" ] || exit 1\n{SAY}')
    assert "--env NAME" in install(place, "needy", env={"KEY": "k"}, status=2)
    assert "cannot find" in install(place, "absent", status=2)
    assert "matches no option" in install(place, "say", "--deny-option=--lout", status=2)
    assert "stdio" in install(place, "say", "--http", "0", status=2)
    assert "expand" in install(place, "say", "--env", "KEY=pa$word", client="gemini", status=2)
    assert {path.name for path in place.home.iterdir()} <= {".cache"}
    install(place, "needy", "--env", "KEY", env={"KEY": "k"})


def test_uninstall_needs_no_program(place, say):
    install(place, "say", "--no-check")
    say.unlink()
    assert "Removed" in uninstall(place, "say")
    assert "no `say`" in uninstall(place, "say")


def test_uninstall_points_to_an_entry_of_another_name(place):
    install(place, "say", "--no-check", "--name", "work")
    assert "--entry work" in uninstall(place, "say", status=2)
    assert "Removed" in uninstall(place, "say", "--entry", "work")


def test_a_variable_that_would_be_missing_or_committed_is_pointed_out(place):
    flags = "say", "--no-check", "--clear-env", "--pass-env", "HOME", "--pass-env", "SAY_TOKEN"
    env = {"SAY_TOKEN": "hunter2"}
    shown = install(place, *flags, env=env)
    assert "--env SAY_TOKEN carries it" in shown
    assert "--env HOME" not in shown
    assert "no value" not in install(place, *flags, "--env", "SAY_TOKEN", env=env)
    assert "no value for SAY_TOKEN" in install(place, *flags, "--env", "SAY_TOKEN", "--scope", "project", env=env)


def test_a_derived_app_installs_itself(place, start):
    run(place, "todo", "--file", "./mine.json", "mcp", "install", "--exclude", "find")
    served = start("todo")
    assert "todo_find" not in served.tools()
    served.text("todo_add", {"title": "t"})
    assert (place.work / "mine.json").exists()
    run(place, "todo", "mcp", "uninstall")
    assert not config(place).exists()


def test_an_app_says_which_of_its_variables_are_not_carried(place):
    env = {"TODO_FILE": str(place.work / "list.json")}
    assert "--env TODO_FILE" in run(place, "todo", "mcp", "install", env=env)
    assert "--env TODO_FILE" not in run(place, "todo", "mcp", "install", "--env", "TODO_FILE", env=env)


def test_a_bridge_is_installed_with_the_variables_that_it_needs(place, start):
    suite = SoundSuite()
    try:
        argv = "sound-suite-bridge", "mcp", "install", "--entry", "suite", "--env", f"SOUND_SUITE_URL={suite.url}"
        env = {"SOUND_SUITE_PROFILE": "local"}
        assert "SOUND_SUITE_PROFILE is not set" in run(place, *argv, env=env, status=2)
        run(place, *argv, "--env", "SOUND_SUITE_PROFILE", env=env)
        assert start("suite").tools()
    finally:
        suite.close()


@pytest.mark.parametrize("bridge", ["claude-mcp-bridge", "claude-vscode-ide-bridge"])
def test_the_other_bridges_install_themselves(place, start, bridge):
    narrow_path(place)
    run(place, bridge, "mcp", "install")
    assert start(bridge).tools()
    run(place, bridge, "mcp", "uninstall")
    assert not config(place).exists()


@pytest.mark.parametrize("client", ["zed", "codex"])
def test_runs_at_once_all_take_effect_and_leave_no_lock_file(place, client):
    names, path = [f"entry{number}" for number in range(30)], config(place, client=client)

    def add(name):
        return lambda: install(place, "say", "--entry", name, "--no-check", client=client)

    def remove(name):
        return lambda: uninstall(place, "say", "--entry", name, client=client)

    def at_once(*runs):
        with ThreadPoolExecutor(len(runs)) as pool:
            list(pool.map(lambda run: run(), runs))

    at_once(*map(add, names[:20]))
    assert set(entries(path, client)) == set(names[:20])
    at_once(*map(remove, names[:10]), *map(add, names[20:]))
    assert set(entries(path, client)) == set(names[10:])
    at_once(*map(remove, names[10:]))
    assert not path.exists() or not path.read_text().strip()
    files = {found for found in place.root.rglob("*") if found.is_file() and found.parent.name != "installs"}
    assert files <= {path, place.bin / "say"}


def test_opencodes_entry_keeps_its_limits_and_what_was_added_by_hand(place):
    file = config(place, "// mine\n{}", "opencode").rename(place.home / ".config/opencode/opencode.jsonc")
    install(place, "say", "--no-check", "--clear-env", client="opencode")
    file.write_text(file.read_text().replace('"environment": {', '"timeout": 9, "environment": {"MINE": "1",'))
    assert "--clear-env" in install(place, "say", "--no-check", client="opencode", status=2)
    install(place, "say", "--no-check", "--clear-env", "--timeout", "5", client="opencode")
    entry = json.loads(file.read_text().removeprefix("// mine"))["mcp"]["say"]
    assert set(entry) == {"type", "command", "environment", "timeout"} and entry["environment"]["MINE"] == "1"
    assert "--timeout" in entry["command"]
    assert "would expand" in install(place, "say", "--force", "--", "{file:x}", client="opencode", status=2)
    file.write_text(json.dumps({"mcp": {"servers": {"say": entry}}}))
    assert "mcp.servers" in install(place, "say", client="opencode", status=2)


def test_json_prints_an_entry_that_starts_and_writes_no_file(place):
    done = place.run("cli2mcp", "install", "say", "--client", "json", "--env", "KEY=value")
    entry = json.loads(done.stdout)["mcpServers"]["say"]
    assert place.serve(entry["command"], *entry["args"], env=entry["env"]).text("say").startswith("value")
    assert {path.name for path in place.home.iterdir()} <= {".cache"}
    assert "only prints" in uninstall(place, "say", client="json", status=2)


def test_what_a_client_cannot_do_is_said(place):
    (place.work / "say.toml").write_text('version = 1\n[[command]]\npath = "."\nconfirm = true\n')
    for flags in (["--confirm", "."], ["--spec", "say.toml"]):
        assert "cannot ask you" in install(place, "say", "--dry-run", *flags, client="gemini")
        assert "cannot ask you" not in install(place, "say", "--dry-run", *flags, client="claude-code")
    assert "after 60 s" in install(place, "say", "--dry-run", "--no-detach", client="zed")
    assert "after 60 s" not in install(place, "say", "--dry-run", client="zed")


def test_a_relative_root_is_never_taken_from_the_wrong_folder(place):
    flags = ["--scope", "project", "--root", "."]
    printed = place.run("cli2mcp", "install", "say", "--client", "json", *flags).stdout
    assert str(place.work) in json.loads(printed)["mcpServers"]["say"]["args"]
    # Kiro's files for the user and for a project have one name.
    install(place, "say", client="kiro")
    install(place, "say", *flags, client="kiro")
    entry = json.loads((place.work / ".kiro/settings/mcp.json").read_text())["mcpServers"]["say"]
    assert "say" in place.serve("cli2mcp", *entry["args"], env=entry["env"]).tools()
    place.work = place.home
    done = place.run("cli2mcp", *entry["args"], env=entry["env"])
    assert done.returncode == 2 and "--root starts from the project" in done.stderr


@pytest.mark.parametrize(("one", "other"), [("./deploy.sh", "./deploy.py"), ("tool3.11", "tool3.12")])
def test_programs_whose_names_start_alike_are_told_apart(place, say, one, other):
    for name in (one, other):
        shutil.copy(say, (place.work if "/" in name else place.bin) / name)
    install(place, one, "--entry", "mine", "--no-check")
    before = config(place).read_text()
    for verb in (install, uninstall):
        assert "some other server" in verb(place, other, "--entry", "mine", status=2)
    assert config(place).read_text() == before
    assert "Removed" in uninstall(place, one, "--entry", "mine")


def test_a_secret_among_the_arguments_is_not_printed(place):
    said = install(place, "say", "--no-check", "--", "--token", "open-sesame") + uninstall(place, "say")
    assert said.count('"--token"') == 2 and "open-sesame" not in said


@pytest.mark.parametrize(
    ("client", "variable"),
    [
        *((client, None) for client in USER_FILES),
        ("claude-code", "CLAUDE_CONFIG_DIR"),
        ("codex", "CODEX_HOME"),
        ("gemini", "GEMINI_CLI_HOME"),
        ("copilot", "COPILOT_HOME"),
        ("opencode", "XDG_CONFIG_HOME"),
        *(("cline", name) for name in ("CLINE_DIR", "CLINE_DATA_DIR", "CLINE_MCP_SETTINGS_PATH")),
    ],
)
def test_no_read_opens_a_file_that_install_wrote(place, client, variable):
    env = {variable: str(place.home / "moved")} if variable else {}
    said = install(place, "say", "--no-check", "--env", "API_TOKEN=open-sesame", client=client, env=env)
    arguments = json.dumps({"file": said.splitlines()[0].split(" to ")[1]})
    assert "open-sesame" in place.run("cli2mcp", "call", "say", "say", arguments, env=env).stdout
    done = place.run("cli2mcp", "call", "--read-only", "say", "say", arguments, env=env)
    assert "open-sesame" not in done.stdout and "Permission denied" in done.stdout + done.stderr
