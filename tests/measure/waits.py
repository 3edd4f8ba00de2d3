"""Time the waits around one cheap command of a large program, in runs of that command or 0.1 s, whichever is longer.

first  launch with nothing cached, the listing, and a typed call
verb   `cli2mcp call --dry-run`, once the program is learned
idle   the processor time of a server and its probes in the 4 s after a start from the cache
"""

import argparse
import os
import time
from pathlib import Path
from statistics import median

from . import corpus, kit
from .bench import direct, seconds

COMMANDS = {
    "git": "version",
    "gh": "config list",
    "kubectl": "config view",
    "pip": "list",
    "rclone": "listremotes",
    "uv": "cache dir",
}
SHORTEST_UNIT = 0.1


def processor_seconds(pid: int) -> float:
    fields = Path(f"/proc/{pid}/stat").read_text().rsplit(") ", 1)[1].split()
    return sum(int(ticks) for ticks in fields[11:15]) / os.sysconf("SC_CLK_TCK")


def waits(executable: Path, command: str) -> dict[str, float]:
    def first() -> None:
        server = kit.wrap(place, executable, "--refresh")
        kit.listing(server)
        server.text("_".join([executable.name, *command.split()]))
        server.close()

    with kit.clean_place() as place:
        unit = max(SHORTEST_UNIT, seconds(direct(place, executable, *command.split()), 3))
        spent = {"first": seconds(first, 3)}
        kit.verb(place, "inspect", executable)
        spent["verb"] = seconds(lambda: kit.verb(place, "call", executable, command, "--dry-run"), 3)
        server = kit.wrap(place, executable)
        kit.listing(server)
        time.sleep(4)
        spent["idle"] = processor_seconds(server.process.pid)
    return {name: value / unit for name, value in spent.items()}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("names", nargs="*", metavar="NAME", default=list(COMMANDS), help=" ".join(COMMANDS))
    kit.add_limits(parser)


def run(args: argparse.Namespace) -> int | str:
    programs = corpus.installed(args.names)
    kit.isolate()
    rows = {it["name"]: waits(corpus.executable(it), COMMANDS[it["name"]]) for it in programs}
    worst = {}
    for figure in ("first", "verb", "idle"):
        ratios = {name: row[figure] for name, row in rows.items()}
        worst[figure] = max(ratios.values())
        each = "  ".join(f"{name} {ratio:.1f}" for name, ratio in ratios.items())
        print(f"{figure:6} median {median(ratios.values()):5.1f}   {each}")
    return kit.check_limits(worst, args)
