"""Write the list of the functions that a server usually runs, which click2mcp-rs/build.rs has linked side by side.

Run it when `bench` shows more memory than docs/figures.md, as it will after many renames or with a new compiler.
It needs valgrind, and a build with symbols:

    CARGO_PROFILE_RELEASE_STRIP=false cargo build --release
"""

import argparse
import re
import shutil
import subprocess
import time
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator
from itertools import accumulate
from pathlib import Path

from support.place import BUILT, ROOT, Place

from . import corpus, kit

LIST = ROOT / "click2mcp-rs/hot-functions.txt"
HEADER = "# Written by `python tests/measure hot-code`. A blank line ends what one kind of server adds.\n"
# valgrind has no seccomp or pidfd, so it never sees these run.
UNSEEN = ["*7cli2mcp7sandbox", "*8landlock", "*pidfd", "*sock_filter"]
# Long enough for the check that follows a start.
SETTLE_SECONDS = 3
MAX_EXTRA_BYTES = 1000


def without_hashes(symbol: str) -> str:
    """Crates' hashes differ from build to build, and so do the offsets after them. `@` and `?` stand for those."""
    symbol = re.sub(r"Cs[0-9A-Za-z]{9,11}_", "@", symbol.partition(".")[0])
    return re.sub(r"(?<=B)[0-9A-Za-z]{1,2}(?=_)", lambda offset: "?" * len(offset[0]), symbol)


def sizes() -> Counter[str]:
    """The bytes of each function."""
    table = subprocess.run(["nm", "--print-size", BUILT / "cli2mcp"], capture_output=True, text=True, check=False)
    found: Counter[str] = Counter()
    for size, symbol in re.findall(r" (\w+) [tT] (_R\S+)", table.stdout):
        found[without_hashes(symbol)] += int(size, 16)
    return found


def prefixes(wanted: set[str], unwanted: dict[str, int]) -> list[str]:
    """The shortest beginnings that find all of `wanted` and little else. They make a short list that outlasts edits."""
    others = sorted(unwanted)
    before = [0, *accumulate(unwanted[name] for name in others)]

    def is_narrow(prefix: str) -> bool:
        return before[bisect_left(others, prefix + "~")] - before[bisect_left(others, prefix)] <= MAX_EXTRA_BYTES

    def shortest(name: str) -> str:
        ends = (match.end() for match in re.finditer(r"[a-z]{3}(?![a-z_])(?!2mcp)", name))
        return next((name[:end] for end in ends if is_narrow(name[:end])), name)

    return sorted(set(map(shortest, wanted)))


def functions_run(place: Place, executable: Path, calls: dict[str, dict]) -> set[str]:
    """The symbols that one server runs, from its start until it has answered `calls`."""
    trace = place.root / "trace"
    valgrind = ["valgrind", "--tool=callgrind", "--demangle=no", "--compress-strings=no"]
    argv = [*valgrind, f"--callgrind-out-file={trace}.%p", BUILT / "cli2mcp", "wrap", executable.name]
    server = place.serve(*argv, env=kit.path_for(place, executable))
    kit.listing(server)
    for name, arguments in calls.items():
        server.call(name, arguments)
    time.sleep(SETTLE_SECONDS)
    server.close()
    text = Path(f"{trace}.{server.process.pid}").read_text()
    return set(map(without_hashes, re.findall(r"^fn=(_R[^'\s]+)", text, re.MULTILINE)))


def servers() -> Iterator[set[str]]:
    """What each kind of server runs, the plainest first."""
    with kit.clean_place() as place:
        seq, call = Path(shutil.which("seq")), {"seq": {"last": "3"}}
        yield functions_run(place, seq, call) | functions_run(place, seq, call)
    flask, gh = map(corpus.executable, corpus.installed(["flask", "gh"]))
    search = {"gh_find_command": {"query": "change a setting"}, "gh_config_get": {"key": "editor"}}
    for executable, calls in ((flask, {"flask_routes": {}}), (gh, search)):
        with kit.clean_place() as place:
            kit.verb(place, "inspect", executable)
            yield functions_run(place, executable, calls)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    pass


def run(args: argparse.Namespace) -> int | str:
    if not shutil.which("valgrind"):
        return "install valgrind first"
    kit.isolate()
    if not (rest := sizes()):
        return "cli2mcp has no symbols: build it with CARGO_PROFILE_RELEASE_STRIP=false"
    groups: list[list[str]] = []
    for names in servers():
        names &= rest.keys()
        groups.append(prefixes(names, {name: size for name, size in rest.items() if name not in names}))
        found = tuple(groups[-1])
        rest = Counter({name: size for name, size in rest.items() if not name.startswith(found)})
    groups[0] += UNSEEN
    LIST.write_text(HEADER + "\n".join("".join(f"{line}\n" for line in group) for group in groups))
    print("patterns:", *map(len, groups))
    return 0
