"""Make many mixed calls to one server, and check that it ends as it began.

The mix holds quick calls, refusals, floods, crashes, cancellations and timeouts. Memory is sampled
as the run goes; afterwards no process, descriptor or file may be left.
"""

import argparse
import os
import random
import re
from collections import Counter
from pathlib import Path

from support.client import text_of
from support.place import alive, eventually

from . import kit

PROGRAM = """case $1 in
  --help) echo "Usage: mixed KIND [WORD]";;
  echo) echo "$2";;
  cat) cat;;
  fail) echo out; echo err >&2; exit 3;;
  crash) echo partial; kill -KILL $$;;
  flood) yes 0123456789abcdef | head -c 3000000;;
  binary) head -c 50000 /dev/urandom;;
  hang) sleep 600 & setsid sleep 600 & wait;;
esac"""
MIX = {"echo": 60, "cat": 10, "fail": 8, "refused": 8, "crash": 5, "flood": 2, "binary": 2, "cancel": 4.9, "hang": 0.1}
BATCH, SAMPLES = 25, 10
MOST_GROWTH_MB = 4


def start(server, kind, word):
    arguments = {
        "cat": {"kind": "cat", "stdin_text": word * 100},
        "refused": {"knid": "echo"},
        "cancel": {"kind": "hang"},
    }.get(kind, {"kind": kind, "word": word})
    return server.start_call("mixed", arguments, _meta={"progressToken": word})


def check(kind, word, result):
    wanted = {"echo": word, "cat": word * 100, "fail": "err", "refused": "kind", "crash": "partial", "flood": "abcdef"}
    assert wanted.get(kind, "") in text_of(result), (kind, result)
    assert result["isError"] == (kind in ("fail", "refused", "crash", "hang")), (kind, result)


def run_batch(server, kinds, first):
    calls = [(kind, f"word-{first + n}.") for n, kind in enumerate(kinds)]
    calls = [(kind, word, start(server, kind, word)) for kind, word in calls]
    for kind, word, call in calls:
        if kind not in ("cancel", "hang"):
            check(kind, word, call.result(120)["result"])
    # By now the calls that hang have started their process trees.
    for kind, word, call in calls:
        if kind == "cancel":
            server.cancel(call)
        elif kind == "hang":
            check(kind, word, call.result(120)["result"])
    server.lines.clear()
    server.notifications.clear()


def resident_mb(pid):
    return int(re.search(r"VmRSS:\s+(\d+)", Path(f"/proc/{pid}/status").read_text())[1]) / 1024


def descriptors(pid):
    return len(os.listdir(f"/proc/{pid}/fd"))


def strays(place, server):
    """The processes that work in the place, and the server's unreaped children but for its watchdog."""
    found = []
    for entry in Path("/proc").glob("[0-9]*"):
        try:
            is_child = int((entry / "stat").read_text().rpartition(")")[2].split()[1]) == server.process.pid
            if is_child and (entry / "comm").read_text() == "call-watchdog\n":
                continue
            if is_child or (alive(entry.name) and (entry / "cwd").readlink() == place.work):
                found.append(int(entry.name))
        except OSError:
            continue
    return [pid for pid in found if pid != server.process.pid]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--calls", type=int, default=20_000)


def run(args: argparse.Namespace) -> int:
    kinds = random.Random(1).choices(list(MIX), list(MIX.values()), k=args.calls)
    with kit.clean_place() as place:
        server = kit.wrap(place, place.shell("mixed", PROGRAM), "--timeout", "3")
        pid = server.process.pid
        # Kept output holds a descriptor for each of the last 64 calls, so fill that store first.
        run_batch(server, [*MIX, *["binary"] * 70], 0)
        assert eventually(lambda: not strays(place, server))
        before, memory = descriptors(pid), []
        for first in range(0, args.calls, BATCH):
            run_batch(server, kinds[first : first + BATCH], first)
            if (first + BATCH) * SAMPLES // args.calls > len(memory):
                memory.append(resident_mb(pid))
        eventually(lambda: not strays(place, server) and descriptors(pid) <= before)
        after, processes = descriptors(pid), strays(place, server)
        server.close()
        files = list(place.tmp.rglob("*"))
    print(f"{args.calls} calls: {dict(Counter(kinds))}")
    print("resident MB at each tenth:", " ".join(f"{mb:.1f}" for mb in memory))
    print(f"descriptors {before} -> {after}, processes left {len(processes)}, files left {len(files)}")
    is_flat = max(memory[SAMPLES // 2 :]) <= max(memory[: SAMPLES // 2]) + MOST_GROWTH_MB
    return 0 if is_flat and after <= before and not processes and not files else 1
