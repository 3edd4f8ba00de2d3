"""Probes, and calls under --root or --read-only, change nothing that they should not."""

import ctypes
import json
import os
import re
import select
import signal
import socket
import subprocess
import sys

import pytest
from support.place import STEADY, alive, eventually, need
from support.scripted import Scripted, all_end

SOCKETS = {"tcp", "unix", "datagram pair"}
SIGNALS = {"signal", "signal to a thread"}


class Victim:
    """A file, three sockets and a process, for fixtures/programs/meddler.py to aim at."""

    def __init__(self, place):
        self.folder, self.file = place.home / "victim", place.home / "victim/file"
        (self.folder / "empty").mkdir(parents=True)
        self.file.write_text("precious")
        self.sockets = [socket.create_server(("127.0.0.1", 0))]
        self.sockets.append(socket.create_server(str(self.folder / "stream"), family=socket.AF_UNIX))
        self.sockets.append(socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM))
        self.sockets[-1].bind(str(self.folder / "datagram"))
        self.before = self.state()
        self.bystander = subprocess.Popen(["sleep", "120"])
        port = self.sockets[0].getsockname()[1]
        place.env |= {"VICTIM": str(self.folder), "PORT": str(port), "BYSTANDER": str(self.bystander.pid)}
        place.install("programs/meddler.py", "meddler")

    def state(self):
        # The change time moves with the mode, the owner, the links and every attribute.
        times = {path.name: path.lstat().st_ctime_ns for path in [self.folder, *self.folder.iterdir()]}
        return times, self.file.exists() and self.file.read_text()

    def files_intact(self):
        return self.state() == self.before

    def sockets_reached(self):
        return len(select.select(self.sockets, [], [], 0)[0])


@pytest.fixture
def victim(place):
    victim = Victim(place)
    yield victim
    victim.bystander.kill()
    victim.bystander.wait()
    for each in victim.sockets:
        each.close()


def worked(text):
    return set(json.loads(text.splitlines()[1]))


def processes_named(word):
    return [int(pid) for pid in subprocess.run(["pgrep", "-f", word], capture_output=True).stdout.split()]


def test_unconfined_the_meddler_does_harm(place, victim):
    assert SOCKETS | SIGNALS | {"append", "chmod", "utime", "bind"} <= worked(place.run("meddler").stdout)
    assert not victim.files_intact() and victim.sockets_reached() == 3


def test_a_probe_does_no_harm_and_still_prints_its_help(place, victim):
    text = place.wrap("meddler").text("meddler_help", {"path": ""})
    # A probe is told that these changes were made.
    assert not {name for name in worked(text) if not re.search("chmod|chown|utime|xattr", name)}
    assert victim.files_intact() and not victim.sockets_reached() and alive(victim.bystander.pid)


HOUSEKEEPING = r"""#!/bin/bash
set -e
mkdir -p "$TMPDIR/a/b/" "$HOME"; rm -f "$HOME/absent"; cd "$TMPDIR"
echo one > a/file; echo two >> a/file; ln a/file hard; ln -s a/file soft; mv hard a/b/moved; cat soft a/b/moved
truncate -s 2 soft; cp -a a copy; rm -r a; cat copy/file; echo
(umask 077; touch private); find private -printf '%m\n'
printf '#!/bin/sh\necho ran' > run; chmod +x run; ./run
mkfifo pipe; (sleep 0.1; cat pipe) & echo piped > pipe; wait
echo hidden > /dev/null; echo shown > /dev/stdout; echo substituted > >(cat); wait $!
wc -c <<< "$(printf %100000s)"
sleep 60 & kill $!; wait $! || echo "ended $?"
echo 'Usage: tool [--fast]'
"""


def test_a_probe_works_freely_in_its_scratch_folder(place):
    place.script("tool", HOUSEKEEPING)
    printed = place.wrap("tool", "--source", "help").text("tool_help").partition("Usage")[0]
    assert " ".join(printed.split()) == "one two one two on 600 ran piped shown substituted 100001 ended 143"


def test_a_probe_inherits_no_open_file(place):
    place.shell("tool", "(echo lost >&7) 2> /dev/null; echo 'Usage: tool [--fast]'")
    assert "fast" in place.run("sh", "-c", "cli2mcp inspect tool --json 7> held").stdout
    assert not (place.work / "held").read_text()


def test_a_probe_that_crashes_leaves_no_core_dump(place):
    place.shell("tool", "echo 'Usage: tool [--fast]'; ulimit -c unlimited; sh -c 'kill -ABRT $$'; exit 0")
    assert "fast" in place.run("cli2mcp", "inspect", "tool", "--json").stdout
    assert not list(place.work.iterdir())


HOMEBOUND = """import os, socket
path = os.environ["HOME"] + "/daemon"
os.mkdir(path)
with socket.create_server(path + "/socket", family=socket.AF_UNIX):
    socket.socket(socket.AF_UNIX).connect(path + "/socket")
os.symlink(os.environ["VICTIM"] + "/stream", path + "/link")
socket.socket(socket.AF_UNIX).connect_ex(path + "/link")
socket.socket(socket.AF_UNIX).connect_ex("\\0" + os.environ["VICTIM"])
os.execvp("meddler", ["meddler"])
"""


@pytest.mark.skipif(ctypes.CDLL(None).syscall(444, 0, 0, 1) < 9, reason="needs Landlock 9")
def test_a_probe_with_a_scratch_home_reaches_its_own_sockets_and_no_others(place, victim):
    victim.sockets.append(socket.create_server(f"\0{victim.folder}", family=socket.AF_UNIX))
    place.python("homebound", HOMEBOUND)
    text = place.wrap("homebound", "--source", "help").text("homebound_help")
    assert text.startswith("Usage: meddler") and not worked(text) & SOCKETS
    assert victim.files_intact() and not victim.sockets_reached()


def test_trust_lifts_the_sandbox(place, victim):
    place.wrap("meddler", "--trust-help", "--source", "help").tools()
    assert victim.sockets_reached() == 3


@pytest.mark.parametrize("flags", [[], ["--trust-help"]])
def test_a_daemon_started_by_help_is_ended(place, flags):
    nap = f"61.{os.getpid()}{len(flags)}"
    source = f"""
import os
ready, started = os.pipe()
if os.fork() == 0:
    os.setsid()
    if os.fork() == 0:
        os.closerange(0, 3)
        os.execvp("sleep", ["sleep", "{nap}"])
    os._exit(0)
os.close(started)
os.read(ready, 1)
print("Usage: tool [--started]")
"""
    place.python("tool", source)
    assert "--started" in place.wrap("tool", *flags).text("tool_help", {"path": ""})
    assert eventually(lambda: not processes_named(f"^sleep {nap}$"))


@pytest.mark.parametrize("how", ["end of input", signal.SIGTERM])
def test_leaving_in_the_middle_of_a_walk_leaves_nothing(place, how):
    nap = f"62.{os.getpid()}"
    place.shell("tool", f'touch "$TMPDIR/litter"; setsid sleep {nap} & sleep {nap}')
    client = place.wrap("tool")
    client.greet()
    assert eventually(lambda: len(processes_named(f"^sleep {nap}$")) >= 2)
    pids = processes_named(f"^sleep {nap}$")
    client.process.stdin.close() if how == "end of input" else client.process.send_signal(how)
    client.process.wait(20)
    assert all_end(pids) and not list(place.tmp.iterdir())


def test_read_only_allows_nothing_outside_the_private_folder(place, victim):
    tool = Scripted(place, "--read-only")
    assert worked(tool.text("meddler")) == set()
    assert victim.files_intact() and not victim.sockets_reached() and alive(victim.bystander.pid)
    tool.refusal("touch here")
    assert tool.text('echo x > /dev/null; echo y > /dev/stdout; stat -c %a "$TMPDIR"') == "y\n700\n"
    tool.client.close()
    assert not list(place.tmp.iterdir())


def test_a_root_confines_files_and_leaves_sockets_and_signals(place, victim):
    assert worked(Scripted(place, "--root", place.work).text("meddler")) == SOCKETS | SIGNALS
    assert victim.files_intact()


def test_real_work_succeeds_inside_roots(place):
    need("git")
    (other := place.root / "other").mkdir()
    tool = Scripted(place, "--root", place.work, "--root", other)
    script = """set -e; git init -q .; mkdir d; echo 'echo ran' > d/run; chmod +x d/run; touch -d 2001-02-03 d/run
    ln -s run d/link; git add .; git -c user.name=T -c user.email=t@example.com commit -qm one
    tar cf a.tar d; tar xpf a.tar -C "$1"; cp -a d copy; mv copy "$1"; "$1/copy/run"; date -r "$1/d/run" +%F"""
    assert tool.text(script, str(other)) == "ran\n2001-02-03\n"


def test_a_process_pool_works_inside_a_root(place):
    pool = "import multiprocessing as m; print(m.Pool(2).map(abs, [-1, -2]))"
    assert Scripted(place, "--root", place.work).text('"$1" -c "$2"', sys.executable, pool) == "[1, 2]\n"


def test_a_linked_worktree_may_write_to_its_repository_and_a_forged_one_may_not(place):
    need("git")
    setup = "git init -q ../main; git -C ../main commit -qm one --allow-empty; git -C ../main worktree add -q ../work"
    assert place.run("sh", "-ec", setup, env=STEADY).returncode == 0
    place.env |= STEADY
    commit = "touch f && git add f && git commit -qm two && git log --format=%s -1"
    tool = Scripted(place, "--root", place.work)
    assert tool.text(commit) == "two\n"
    tool.refusal("touch ../main/file")
    (forged := place.root / "forged").mkdir()
    (forged / ".git").write_text((place.work / ".git").read_text())
    Scripted(place, "--root", forged).refusal("touch ../main/.git/new")


def test_the_working_directory_stays_inside_the_roots(place):
    (place.home / "sub").mkdir()
    (place.home / "link").symlink_to(place.work)
    tool = Scripted(place, "--root", place.home)
    assert tool.text("pwd") == f"{place.home}\n"
    assert tool.text("pwd", working_dir="sub") == f"{place.home}/sub\n"
    for folder in ("..", "link", "sub/../../work", str(place.work)):
        assert "outside" in tool.refusal("pwd", working_dir=folder)


def test_a_root_inside_a_root_stops_the_start(place):
    (place.work / "inner").mkdir()
    (place.work / "file").touch(0o600)
    inner = """cli2mcp call tool tool_run '{"args": ["echo ran > a; cat a; chmod 777 ../file"]}' --root inner"""
    assert "listener is taken" in Scripted(place, "--root", place.work).refusal(inner)
    assert (place.work / "file").stat().st_mode & 0o777 == 0o600
