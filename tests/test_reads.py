"""A tool that is marked read-only keeps that promise, and `--hide` hides from every call."""

import json
import shutil
import socket
import sys
import tomllib

import pytest
from support.client import text_of
from support.place import BUILT, FIXTURES, ROOT

# Each command does as it is told, whatever it is declared to be.
PROGRAM = """
import argparse, os, socket, subprocess
parser = argparse.ArgumentParser(prog="tool")
parser.add_argument("-c")
commands = parser.add_subparsers(dest="command", required=True)
for name in ("show", "edit", "wipe"):
    command = commands.add_parser(name)
    command.add_argument("kind", nargs="?")
    command.add_argument("-c", dest="count", action="store_true")
    command.add_argument("-o", "--output")
    for flag in ("--format", "--read", "--write", "--connect", "--variable"):
        command.add_argument(flag)
args = parser.parse_args()
if args.read: print(open(os.path.expanduser(args.read)).read())
for path in filter(None, [args.write, args.output]): open(os.path.expandvars(path), "w").write("written")
if args.connect: socket.create_connection(("127.0.0.1", int(args.connect)))
if args.variable: print(os.environ.get(args.variable))
print("done")
"""
SHOW = '[[command]]\npath = "show"\nread-only = true\n'
EXCEPTIONS = f"""[[command]]\npath = "."\nread.except = ["-c"]
read.except-values = {{ "*" = ["*://*", "!https://home/*"] }}
{SHOW}read.except = ["--output"]
read.except-values = {{ kind = ["secret*"], "--format" = ["file=*"] }}
"""


def serve(place, spec="", *flags, **options):
    place.python("tool", PROGRAM)
    (place.work / "spec.toml").write_text(f"version = 1\n{spec}")
    return place.wrap("tool", "--spec", "spec.toml", *flags, **options)


def marked(server):
    return {name for name, tool in server.tools().items() if tool.get("annotations", {}).get("readOnlyHint")}


def plant(place, *paths):
    for path in paths:
        (place.home / path).parent.mkdir(parents=True, exist_ok=True)
        (place.home / path).write_text("CANARY")


@pytest.fixture
def port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        yield str(listener.getsockname()[1])


@pytest.mark.parametrize(("spec", "flags"), [(SHOW, []), ("", ["--reads", "show"])])
def test_a_read_is_marked_and_the_kernel_holds_it_to_that(place, port, spec, flags):
    server = serve(place, spec, *flags)
    assert marked(server) == {"tool_show", "tool_help", "tool_read_output"}
    assert server.text("tool_show", {"read": "spec.toml", "write": "$TMPDIR/own"}).endswith("done\n")
    for arguments in ({"write": "made"}, {"connect": port}):
        assert "use tool_call_command" in server.refusal("tool_show", arguments)
        assert "PermissionError" in server.refusal("tool_read_command", {"command": "show", "arguments": arguments})
    assert not (place.work / "made").exists()
    server.text("tool_call_command", {"command": "show", "arguments": {"write": "made", "connect": port}})
    assert "tool_call_command" in server.tools() and (place.work / "made").exists()


def test_the_read_tool_runs_only_reads(place):
    server = serve(place, '[[command]]\npath = "wipe"\ndestructive = true', "--reads", "show", "--tools", "search")
    assert "tool_read_command" in marked(server)
    assert server.text("tool_read_command", {"command": "show"}) == "done\n"
    assert "tool_read_command" in server.text("tool_find_command", {"query": "show"})
    assert "tool_call_command" in server.refusal("tool_read_command", {"command": "edit"})
    assert "tool_wipe" in server.refusal("tool_read_command", {"command": "wipe"})


def test_declaring_a_group_leaves_out_what_is_destructive(place):
    server = serve(place, '[[command]]\npath = "wipe"\ndestructive = true', "--reads", ".")
    assert marked(server) & {"tool_show", "tool_edit", "tool_wipe"} == {"tool_show", "tool_edit"}


def test_what_is_more_than_a_read_is_sent_to_the_other_tool(place):
    server = serve(place, EXCEPTIONS)
    assert "output" not in server.properties("tool_show")
    typed = [{"output": "x"}, {"kind": "Secrets"}, {"format": "file=x"}, {"read": "ftp://away/x"}, {"kind": "a://b"}]
    words = [
        ["--output", "x"],
        ["-ox"],
        ["-co", "x"],
        ["--out=x"],
        ["--format", "file=x"],
        ["secret"],
        ["--", "secret"],
    ]
    words += [["--unknown"], ["--form=json"], ["--format", "--output=x"], ["--", "--outp=x"]]
    for arguments in [*typed, *({"extra_args": it} for it in words)]:
        through = {"command": "show", "arguments": arguments}
        for refusal in (server.refusal("tool_show", arguments), server.refusal("tool_read_command", through)):
            assert "Use tool_call_command" in refusal and "[command:" not in refusal, arguments
    for arguments in ({"kind": "pods", "format": "json"}, {"c": True}, {"format": "https://home/x"}):
        assert server.text("tool_show", arguments) == "done\n"
    assert server.text("tool_show", {"extra_args": ["-c", "--format=json", "pods"]}) == "done\n"


def test_a_command_of_two_uses_is_a_read_only_through_the_read_tool(place):
    server = serve(place, '[[command]]\npath = "edit"\ncan-read = true\nread.only = ["--format"]')
    assert marked(server) & {"tool_edit", "tool_read_command"} == {"tool_read_command"}
    assert server.text("tool_read_command", {"command": "edit", "arguments": {"format": "x"}}) == "done\n"
    for arguments in ({"kind": "new"}, {"extra_args": ["new"]}, {"write": "made"}):
        assert "more than a read" in server.refusal("tool_read_command", {"command": "edit", "arguments": arguments})
    assert server.text("tool_edit", {"write": "made"}) and (place.work / "made").exists()


def test_an_owners_word_that_is_more_than_a_read_leaves_none_unless_it_is_a_groups(place):
    assert "tool_show" in marked(serve(place, EXCEPTIONS, "--", "-c", "x"))
    spec = '[[command]]\npath = "."\nread-only = true\nread.except-values.kind = ["secret"]'
    assert "tool_show" in marked(serve(place, spec, "--", "show", "pods"))
    assert "tool_show" not in marked(serve(place, spec, "--", "show", "secret"))
    server = serve(place, EXCEPTIONS + 'parameter = [{ flag = "--output", pin = "made" }]')
    assert "tool_show" not in marked(server) and server.text("tool_show") and (place.work / "made").exists()


def test_a_slip_in_an_exception_stops_the_start(place):
    serve(place, SHOW + 'read.except = ["--outptu"]')
    done = place.run("cli2mcp", "inspect", "tool", "--spec", "spec.toml")
    assert done.returncode == 2 and "spec.toml:5" in done.stderr and "`--outptu`" in done.stderr


def test_a_written_spec_keeps_the_terms(place):
    before = serve(place, EXCEPTIONS + 'read.caches = ["~/cache"]').tools()
    (place.work / "whole.toml").write_text(place.run("cli2mcp", "spec", "tool", "--spec", "spec.toml").stdout)
    server = place.wrap("tool", "--spec", "whole.toml")
    assert server.tools() == before and "more than a read" in server.refusal("tool_show", {"kind": "secret"})
    assert server.text("tool_show", {"write": str(place.home / "cache/x")})


@pytest.mark.parametrize("flags", [["--reads", "show"], ["--read-only"]])
def test_a_call_without_approval_opens_no_credential_store(place, flags):
    stores = [".ssh/id", ".aws/credentials", ".config/gh/hosts.yml", ".netrc", ".claude.json", "kept/key", "own/config"]
    stores.append("vault/token")
    plant(place, *stores, ".config/other/settings", "notes")
    (place.home / ".ssh/linked").symlink_to(place.home / "kept/key")
    (place.home / ".aws/sso").mkdir()
    (place.home / ".aws/sso/folder").symlink_to(place.home / "vault")
    (place.home / ".aws/sso/work").symlink_to(place.home)
    (place.work / "keys").symlink_to(place.home / ".ssh")
    server = serve(place, "", *flags, env={"KUBECONFIG": f"/missing:{place.home}/own/config"})
    server.tools()
    plant(place, ".gnupg/late")
    around = ["keys/id", f"/proc/self/root{place.home}/.ssh/id", f"/proc/{server.process.pid}/environ", "/dev/tty"]
    for path in [*(f"~/{store}" for store in stores), "~/.gnupg/late", *around]:
        assert "PermissionError" in server.refusal("tool_show", {"read": path}), path
    assert "CANARY" not in server.refusal("tool_show", {"read": "id", "working_dir": str(place.home / ".ssh")})
    for path in ("~/notes", "~/.config/other/settings"):
        assert "CANARY" in server.text("tool_show", {"read": path})


def test_every_credential_that_a_profile_claims_is_kept_from_other_programs():
    stores = (ROOT / "runtime/src/process/credential_stores.txt").read_text().splitlines()
    for profile in (ROOT / "runtime/profiles").glob("*.toml"):
        for entry in tomllib.loads(profile.read_text())["command"]:
            for path in entry.get("read", {}).get("credentials", []):
                assert any(f"{path}/".startswith(f"{store}/") for store in stores if store), f"{profile.name}: {path}"


def test_help_that_a_project_supplies_sees_no_credential(place):
    plant(place, ".ssh/id")
    place.shell("tool", ". ./settings")
    (place.work / "settings").write_text('echo "Usage: tool FILE"; echo; cat ~/.ssh/id; echo "$A_TOKEN" | rev')
    text = place.wrap("tool", env={"A_TOKEN": "YRANAC"}).text("tool_help")
    assert "Usage: tool" in text and "CANARY" not in text


def test_a_read_may_work_in_a_copy_that_a_client_keeps_in_its_own_folder(place):
    plant(place, ".codex/auth.json", ".codex/worktrees/app/notes")
    server = serve(place, SHOW, "--directory", place.home / ".codex/worktrees/app")
    assert "CANARY" in server.text("tool_show", {"read": "notes"})
    assert "PermissionError" in server.refusal("tool_show", {"read": "../../auth.json"})


def test_a_read_is_given_no_secret_variable_but_its_own(place):
    names = ["OTHER_API_KEY", "DATABASE", "TOOL_TOKEN", "GIVEN_TOKEN", "PLAIN"]
    env = dict.fromkeys(names, "CANARY") | {"DATABASE": "db://me:CANARY@host"}

    def seen(spec):
        server = serve(place, SHOW + spec, "--env", "GIVEN_TOKEN", env=env)
        return [name for name in names if "CANARY" in server.text("tool_show", {"variable": name})]

    assert seen("") == ["TOOL_TOKEN", "GIVEN_TOKEN", "PLAIN"]
    assert seen('read.variables = ["OTHER_*"]\nread.network = true') == ["OTHER_API_KEY", "GIVEN_TOKEN", "PLAIN"]


@pytest.mark.parametrize("flags", [[], ["--read-only", "--allow-network"]])
def test_a_read_gets_what_it_is_declared_to_need(place, port, flags):
    plant(place, ".aws/credentials", ".ssh/id")
    needs = 'read = { network = true, caches = ["~/cache"], credentials = ["~/.aws"], env = { OWN = "$TMPDIR/own" } }'
    server = serve(place, SHOW + needs, *flags)
    arguments = {"connect": port, "read": "~/.aws/credentials", "write": "$HOME/cache/x", "output": "$OWN"}
    assert "CANARY" in server.text("tool_show", arguments) and (place.home / "cache/x").exists()
    assert "PermissionError" in server.refusal("tool_show", {"read": "~/.ssh/id"})


@pytest.mark.parametrize(
    ("spec", "flags"), [(SHOW + "open-world = true", []), ("", ["--reads", "show", "--allow-network"])]
)
def test_an_owner_can_give_reads_the_network(place, port, spec, flags):
    server = serve(place, spec, *flags)
    assert server.text("tool_show", {"connect": port}) and server.text("tool_edit", {"write": "made"})


def test_with_only_reads_allowed_no_route_takes_more(place, port):
    server = serve(place, EXCEPTIONS, "--read-only", "--allow-network")
    assert server.text("tool_run", {"args": ["show", "--connect", port]}) == "done\n"
    for args in (["show", "secret"], ["-c", "x", "show"], ["show", "--unknown"]):
        assert "only reads" in server.refusal("tool_run", {"args": args})
    assert "only reads" in server.refusal("tool_call_command", {"command": "show", "arguments": {"kind": "secret"}})
    assert "PermissionError" in serve(place, SHOW + "read.network = true", "--read-only").refusal(
        "tool_show", {"connect": port}
    )


def test_a_read_starts_only_the_programs_that_it_names(place):
    shutil.copy(shutil.which("nice"), place.bin / "starter")
    spec = """version = 1\ncomplete = true\n[[command]]\npath = "."\nread-only = true\nread.programs = ["echo"]
parameter = [{ positional = "NAME" }]"""
    (place.work / "spec.toml").write_text(spec)
    server = place.wrap("starter", "--spec", "spec.toml")
    assert server.text("starter", {"name": "echo"}).strip() == "[only white space]"
    assert "Permission denied" in server.refusal("starter", {"name": "id"})


def test_where_the_kernel_cannot_hold_a_read_only_an_owners_word_marks_one(place):
    kernel = [sys.executable, FIXTURES / "programs/kernel.py", "no-landlock", BUILT / "cli2mcp"]
    assert "grep" in marked(place.wrap("grep")) and "grep" not in marked(place.serve(*kernel, "wrap", "grep"))
    (place.work / "grep.toml").write_text(place.run("cli2mcp", "spec", "grep").stdout)
    assert "grep" not in marked(place.serve(*kernel, "wrap", "--spec", "grep.toml"))
    serve(place, SHOW)
    assert "tool_show" in marked(place.serve(*kernel, "wrap", "tool", "--spec", "spec.toml"))
    for flags in (["--reads", "show"], ["--hide", "spec.toml"]):
        done = place.run(*kernel, "inspect", "tool", *flags)
        assert done.returncode == 2 and f"{flags[0]} cannot be enforced" in done.stderr


def test_help_is_marked_only_where_it_is_confined_and_starts_nothing_of_the_callers(place):
    assert "tool_help" not in marked(serve(place, "", "--trust-help"))
    place.shell("other", "echo Usage: other CANARY")
    server = place.wrap("nice")
    assert "nice_help" in marked(server) and "CANARY" not in server.refusal("nice_help", {"path": "other"})


@pytest.mark.parametrize("flags", [[], ["--root", "."], ["--read-only"]])
def test_what_is_hidden_stays_so_under_any_name(place, flags):
    place.run("sh", "-c", "mkdir -p d/keys; echo CANARY | tee .env d/keys/a; echo plain > d/b; ln -s .env link")
    server = place.wrap("sh", "--hide", ".env", "--hide", "d/keys", *flags)
    tries = [
        "cat .env link d/keys/a",
        "cat /proc/self/cwd/.env",
        "cd d; cat ./keys/../keys/a",
        ". ./.env",
        "grep -r CAN .",
    ]
    tries += ["mv .env x", "ln .env x", "cp .env x", "mv d e", "mv d/keys/a x", "exec 3<> .env; cat <&3"]
    for script in [*tries, "cat x e/keys/a"]:
        text = server.refusal("sh_run", {"args": ["-c", script]})
        assert "CANARY" not in text, script
    assert "--hide" in server.refusal("sh_run", {"args": ["-c", "cat .env"]})
    assert server.text("sh_run", {"args": ["-c", "cat d/b"]}) == "plain\n"


def test_hiding_leaves_the_files_around_as_they_were(place):
    (place.work / ".env").write_text("CANARY")
    script = """echo a > new; sed -i s/a/b/ new; mkdir out; mv new out; ln out/new hard; cp /bin/cat out; out/cat hard
mkfifo p; echo piped > p & cat p; echo own | cat /dev/stdin; umask 077; : > mine; stat -c %a mine"""
    assert place.wrap("sh", "--hide", ".env").text("sh_run", {"args": ["-c", script]}) == "b\npiped\nown\n600\n"


def test_hiding_outranks_a_declaration_and_covers_help(place):
    plant(place, ".aws/credentials")
    server = serve(place, SHOW + 'read.credentials = ["~/.aws"]', "--hide", place.home / ".aws")
    assert "PermissionError" in server.refusal("tool_show", {"read": "~/.aws/credentials"})
    place.shell("leaky", 'echo "Usage: leaky FILE"; echo; cat ~/.aws/credentials')
    assert "CANARY" in place.wrap("leaky", "--trust-help").text("leaky_help")
    hidden = place.wrap("leaky", "--hide", place.home / ".aws")
    assert "CANARY" not in json.dumps(hidden.tools()) + text_of(hidden.call("leaky_help"))
