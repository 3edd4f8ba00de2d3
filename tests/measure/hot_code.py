"""Write the list of the functions that a server usually runs, which click2mcp-rs/build.rs has linked side by side.

Run it when `bench` shows more memory than docs/figures.md, as it will after many edits or with a new compiler.
It needs x86-64, a C compiler, and a build with symbols:

    cargo rustc --release --package click2mcp-rs --bin cli2mcp -- -Cstrip=none
"""

import argparse
import re
import shutil
import signal
import subprocess
import time
from bisect import bisect_left
from collections.abc import Iterator
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple

from support.place import BUILT, ROOT, Place

from . import corpus, kit

LIST = ROOT / "click2mcp-rs/hot-functions.txt"
HEADER = "# Written by `python tests/measure hot-code`. A call's come first, then each kind of server's.\n"
STARTS, HAS_RUN = 1, 2
# Long enough for the check that follows a start.
SETTLE_SECONDS = 2
MAX_EXTRA_BYTES = 1000
# Many of these have the same code, and which name the merged one keeps differs from build to build.
MERGED = ("_RINvNt@4core3ptr13drop_in_place", "_RNvMs3_Nt@5alloc7raw_vec")


class Function(NamedTuple):
    address: int
    size: int
    name: str


class Trace(NamedTuple):
    """The functions that one server runs."""

    until_answered: set[str]
    in_later_calls: set[str]


def without_hashes(symbol: str) -> str:
    """Crates' hashes differ from build to build, and so do the offsets after them. `@` and `?` stand for those."""
    symbol = re.sub(r"Cs[0-9A-Za-z]{9,11}_", "@", symbol)
    return re.sub(r"(?<=B)[0-9A-Za-z]{1,2}(?=_)", lambda offset: "?" * len(offset[0]), symbol)


def functions() -> list[Function]:
    """Several share an address where their code is the same."""
    table = subprocess.run(["nm", "--print-size", BUILT / "cli2mcp"], capture_output=True, text=True, check=False)
    rows = re.findall(r"(\w+) (\w+) [tT] (_R\w+)", table.stdout)
    return [Function(int(address, 16), int(size, 16), without_hashes(symbol)) for address, size, symbol in rows]


def trace(place: Place, executable: Path, calls: dict[str, dict], traced: list[Function]) -> Trace:
    """Start a server, and make `calls` twice."""
    tracer, function_map = place.root / "tracer.so", place.root / "functions"
    subprocess.run(["cc", "-shared", "-fPIC", "-o", tracer, Path(__file__).with_name("trace_functions.c")], check=True)
    marks = bytearray(max(traced).address + 1)
    for function in traced:
        marks[function.address] = STARTS
    function_map.write_bytes(marks)
    env = kit.path_for(place, executable) | {"LD_PRELOAD": str(tracer), "FUNCTION_MAP": str(function_map)}
    server = place.serve(BUILT / "cli2mcp", "wrap", executable.name, env=env)
    kit.listing(server)

    def until_settled() -> set[str]:
        for name, arguments in calls.items():
            server.call(name, arguments)
        time.sleep(SETTLE_SECONDS)
        visited = function_map.read_bytes()
        return {function.name for function in traced if visited[function.address] == HAS_RUN}

    first = until_settled()
    server.process.send_signal(signal.SIGUSR1)
    time.sleep(SETTLE_SECONDS)
    later = until_settled()
    server.close()
    return Trace(first, later)


def servers(traced: list[Function]) -> Iterator[set[str]]:
    """What every call runs; what servers of small tools add, new and from the cache; and what larger ones add."""
    with kit.clean_place() as place:
        small = {"seq": {"last": "3"}, "sync": {}, "printenv": {"variable": ["LANG"]}}
        runs = [trace(place, Path(shutil.which(name)), {name: small[name]}, traced) for name in [*small, *small]]
    yield set().union(*(it.in_later_calls for it in runs))
    merged = {function.name for function in traced if function.name.startswith(MERGED)}
    yield merged.union(*(it.until_answered for it in runs))
    flask, gh = map(corpus.executable, corpus.installed(["flask", "gh"]))
    search = {"gh_find_command": {"query": "change a setting"}, "gh_config_get": {"key": "editor"}}
    for executable, calls in ((flask, {"flask_routes": {}}), (gh, search)):
        with kit.clean_place() as place:
            kit.verb(place, "inspect", executable)
            yield trace(place, executable, calls, traced).until_answered


def prefixes(wanted: set[str], among: list[Function]) -> list[str]:
    """The shortest beginnings that find `wanted` and little else. They make a short list that outlasts edits."""
    others = sorted((function.name, function.size) for function in among if function.name not in wanted)
    bytes_before = [0, *accumulate(size for _, size in others)]

    def is_narrow(prefix: str) -> bool:
        first, end = (bisect_left(others, (bound,)) for bound in (prefix, prefix + "~"))
        return bytes_before[end] - bytes_before[first] <= MAX_EXTRA_BYTES

    def shortest(name: str) -> str:
        word_ends = (match.end() for match in re.finditer(r"[a-z]{3}(?![a-z_]|2mcp)", name))
        return next((name[:end] for end in word_ends if is_narrow(name[:end])), name)

    return sorted({shortest(function.name) for function in among if function.name in wanted})


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """It takes none."""


def run(args: argparse.Namespace) -> int | str:
    kit.isolate()
    if not (rest := functions()):
        return "cli2mcp has no symbols: build it as `hot-code --help` says"
    groups = []
    for names in servers(rest):
        groups.append(tuple(prefixes(names, rest)))
        rest = [function for function in rest if not function.name.startswith(groups[-1])]
    LIST.write_text(HEADER + "\n".join("".join(f"{prefix}\n" for prefix in group) for group in groups))
    print("prefixes:", *map(len, groups))
    return 0
