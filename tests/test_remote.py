"""Remote launchers pass values intact, and calls end on the far side too."""

import json
import os
import shlex
import socket
import subprocess
from pathlib import Path

import pytest
from support.place import eventually, need
from support.scripted import Scripted, all_end, pids_in, python

AWKWARD = [
    "",
    "a b",
    "it's",
    '"q"',
    "$(touch made)",
    "`id`;&|",
    "*",
    "~",
    "\\n\\",
    "two\nlines\n",
    "é😀",
    "!x",
    "%s",
    "}",
]


def start_sshd(place):
    """Returns a private sshd on loopback, and a client command that logs in to it."""
    sshd = need(Path("/usr/sbin/sshd"))
    if os.getuid() == 0:
        Path("/run/sshd").mkdir(exist_ok=True)
    key = place.root / "key"
    subprocess.run([need("ssh-keygen"), "-q", "-t", "ed25519", "-N", "", "-f", key], check=True)
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    settings = [
        f"ListenAddress=127.0.0.1:{port}",
        f"HostKey={key}",
        f"AuthorizedKeysFile={key}.pub",
        f"PidFile={place.root}/sshd.pid",
        f"SetEnv=HOME={place.home}",
        "StrictModes=no",
        "PasswordAuthentication=no",
        "PermitUserRC=no",
        "UsePAM=no",
    ]
    server = subprocess.Popen([sshd, "-D", "-f", os.devnull, *(f"-o{each}" for each in settings)])
    assert eventually((place.root / "sshd.pid").exists)
    (known := place.root / "known_hosts").write_text(f"[127.0.0.1]:{port} {key.with_suffix('.pub').read_text()}")
    return server, f"ssh -F {os.devnull} -i {key} -o UserKnownHostsFile={known} -p {port} 127.0.0.1 {place.bin}/tool"


@pytest.fixture(params=["docker", "kubectl", pytest.param("ssh", marks=pytest.mark.outside)])
def remote(request, place):
    """Makes a server whose program is behind each kind of launcher."""
    server = None
    if request.param == "ssh":
        server, launcher = start_sshd(place)
    else:
        place.install("programs/container_client.py", request.param)
        launcher = {"docker": "docker exec -u me box", "kubectl": "kubectl exec box -c main"}[request.param]
    yield lambda *flags, **options: Scripted(place, "--launcher", launcher, "--trust-help", *flags, **options)
    place.close()
    if server:
        server.terminate()
        server.wait()


def test_a_call_arrives_intact(place, remote):
    tool = remote("--env", "SET=it's $x", "--pass-env", "PASSED", "--clear-env", env={"PASSED": "p", "OURS": "o"})
    assert "Usage: tool" in tool.client.text("tool_help", {"path": ""})
    echo = python("import json, sys; print(json.dumps(sys.argv[1:]))")
    assert json.loads(tool.text(f'{echo} "$@"', *AWKWARD)) == AWKWARD
    text = "".join(AWKWARD) + "\x001\\c\n\n"
    assert tool.text("cat", stdin_text=text) == text
    assert tool.text("wc -c", stdin_text="y" * 1_000_000).strip() == "1000000"
    script = 'cat; echo "$SET,$PASSED,$OURS,$TERM"; echo e >&2; exit 3'
    assert tool.refusal(script) == f"it's $x,p,,dumb\n[stderr]\ne\n[command: tool '{script}']\n[exit status 3]"


def test_the_working_directory_is_the_far_sides(place, remote):
    (folder := place.home / "it's $here").mkdir()
    tool = remote()
    assert tool.text("pwd", working_dir=str(folder)) == f"{folder}\n"
    assert "absent" in tool.refusal(f"touch {place.home}/ran", working_dir="absent")
    assert not (place.home / "ran").exists()


@pytest.mark.parametrize("how", ["cancel", "kill the server"])
def test_the_far_tree_ends(place, remote, how):
    tool = remote()
    note = f"echo $$ >> {place.home}/pids; exec sleep 60"
    stubborn = shlex.quote(f"trap '' TERM; {note}") if how == "cancel" else shlex.quote(note)
    call = tool.start(f"(setsid sh -c {stubborn} &); env -i sh -c {stubborn} & {note}")
    pids = pids_in(place.home / "pids", 3)
    tool.client.cancel(call) if how == "cancel" else tool.client.process.kill()
    assert all_end(pids)


@pytest.mark.parametrize(
    ("flags", "said"),
    [
        (["--launcher", "docker exec box", "--read-only"], "cannot be enforced"),
        (["--launcher", "docker exec box", "--root", "."], "cannot be enforced"),
        (["--launcher", "docker run -i box bundle exec rake", "--root", "."], "only the client"),
        (["--launcher", "docker exec box", "--redact-env", "FAR"], "cannot be enforced"),
        (["--launcher", "docker exec -it box"], "`-it`"),
    ],
)
def test_what_cannot_work_there_stops_the_start(place, flags, said):
    place.install("programs/container_client.py", "docker")
    done = place.run("cli2mcp", "wrap", "tool", *flags)
    assert done.returncode == 2 and said in done.stderr, done.stderr


def test_help_is_not_asked_for_without_trust(place):
    place.shell("docker", f"touch {place.work}/asked")
    tool = Scripted(place, "--launcher", "docker exec box")
    assert "--trust-help" in tool.client.refusal("tool_help", {"path": ""})
    assert not (place.work / "asked").exists()


def test_only_a_local_launchers_words_are_taken_for_files_here(place):
    (place.work / "app.py").touch()
    (place.work / "ssh").mkdir()
    for name in ("docker", "uvx"):
        place.shell(name, 'case "$*" in *--help) echo "Usage: app [WORD]";; *) echo "$@";; esac')
    for launcher, words in [
        ("docker run --rm box python app.py", "run --rm box python app.py"),
        ("uvx --directory ./ssh app.py", f"--directory {place.work}/ssh {place.work}/app.py"),
    ]:
        server = place.wrap("app", "--trust-help", "--launcher", launcher)
        assert server.text("app", {"word": "x"}) == f"{words} x\n"
