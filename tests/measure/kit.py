"""What scoring and timing share: isolation, a clean place, a listing, and limits on figures."""

import argparse
import fcntl
import os
import socket
import struct
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from pathlib import Path

from support.client import Client
from support.place import BUILT, Place

SET_INTERFACE_FLAGS, UP_AND_RUNNING = 0x8914, 0x41


def isolate() -> None:
    """Restart with loopback as the only network and no process outliving us: some programs act when asked for help."""
    if not (BUILT / "cli2mcp").exists():
        sys.exit(f"no cli2mcp in {BUILT}: run `cargo build --release`, or name its folder in CLI2MCP_BUILT")
    if os.environ.get("MEASURE_ISOLATED"):
        with socket.socket() as sock:
            fcntl.ioctl(sock, SET_INTERFACE_FLAGS, struct.pack("16sH22x", b"lo", UP_AND_RUNNING))
        return
    unshare = ["unshare", "--net", "--pid", "--kill-child", "--mount-proc"]
    unshare += ["--map-root-user"] if os.geteuid() else []
    if subprocess.run([*unshare, "true"], capture_output=True).returncode == 0:
        os.execvpe("unshare", [*unshare, sys.executable, *sys.argv], {**os.environ, "MEASURE_ISOLATED": "1"})
    print("namespaces are not available, so only the probe sandbox confines the programs", file=sys.stderr)


@contextmanager
def clean_place() -> Iterator[Place]:
    """An empty home, so an empty cache."""
    with (
        tempfile.TemporaryDirectory(prefix="measure-", ignore_cleanup_errors=True) as folder,
        closing(Place(Path(folder))) as place,
    ):
        yield place


def path_for(place: Place, executable: Path) -> dict[str, str]:
    """The program's own folder goes first."""
    return {"PATH": os.pathsep.join([str(executable.parent), place.env["PATH"]])}


def wrap(place: Place, executable: Path, *flags: str) -> Client:
    return place.serve(BUILT / "cli2mcp", "wrap", executable.name, *flags, env=path_for(place, executable))


def verb(place: Place, name: str, executable: Path, *words: str) -> None:
    argv = [str(BUILT / "cli2mcp"), name, executable.name, *words]
    env = place.env | path_for(place, executable)
    subprocess.run(argv, cwd=place.work, env=env, stdin=subprocess.DEVNULL, capture_output=True, check=True)


def listing(server: Client) -> list[dict]:
    """Every listed tool, however long the program takes to learn."""
    server.greet()
    tools, params = [], {}
    while True:
        page = server.request("tools/list", params, timeout=300)
        tools += page["tools"]
        if not page.get("nextCursor"):
            return tools
        params = {"cursor": page["nextCursor"]}


def limit(text: str) -> tuple[str, float]:
    name, _, number = text.partition("=")
    return name, float(number)


def add_limits(parser: argparse.ArgumentParser) -> None:
    for flag, side in {"--at-least": "below", "--at-most": "above"}.items():
        parser.add_argument(
            flag, action="append", default=[], type=limit, metavar="FIGURE=N", help=f"fail if the figure is {side} N"
        )


def check_limits(figures: Mapping[str, float | None], args: argparse.Namespace) -> int | str:
    """The exit status: 0, or the limits that do not hold."""
    if unknown := [name for name, _ in args.at_least + args.at_most if figures.get(name) is None]:
        return f"not measured: {' '.join(unknown)}"
    missed = [f"{name} is below {bound}" for name, bound in args.at_least if figures[name] < bound]
    missed += [f"{name} is above {bound}" for name, bound in args.at_most if figures[name] > bound]
    return "\n".join(missed) or 0
