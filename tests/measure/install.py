"""Install the corpus programs at their pinned versions.

Each goes to $CORPUS_HOME/NAME (default ~/.cache/cli2mcp-corpus), with its executable in bin/.
One that is already there is left alone. Needs uv, npm and micromamba, each only for the
programs that use it.
"""

import argparse
import json
import shutil
import subprocess
import sys
from pathlib import Path

from . import corpus


def steps(root: Path, via: str, packages: list[str]) -> list[list[str | Path]]:
    return {
        "pypi": [
            ["uv", "venv", "-q", "--python", "3.11", root],
            ["uv", "pip", "install", "-q", "--compile-bytecode", "--python", root / "bin/python", *packages],
        ],
        "npm": [["npm", "install", "-g", "--silent", "--ignore-scripts", "--prefix", root, *packages]],
        "apt": [["apt-get", "install", "-qq", "-y", "--no-install-recommends", *packages]],
        "conda": [["micromamba", "create", "-q", "-y", "-p", root, "-c", "conda-forge", *packages]],
    }[via]


def install(program: dict) -> None:
    root, spec = corpus.home(program), program["install"]
    stamp = root / ".installed"
    if stamp.exists() and stamp.read_text() == json.dumps(spec):
        return
    print("installing", program["name"], flush=True)
    shutil.rmtree(root, ignore_errors=True)
    root.parent.mkdir(parents=True, exist_ok=True)
    for argv in steps(root, spec["via"], spec["packages"]):
        subprocess.run(argv, check=True, stdin=subprocess.DEVNULL)
    if spec["via"] == "apt":
        (root / "bin").mkdir(parents=True)
        corpus.executable(program).symlink_to(Path("/usr/bin", program["command"]))
    stamp.write_text(json.dumps(spec))


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("names", nargs="*", metavar="NAME", help="default: every program")


def run(args: argparse.Namespace) -> int | str:
    return install_all(corpus.load(args.names))


def install_all(programs: list[dict]) -> int | str:
    failed = []
    for program in programs:
        try:
            install(program)
        except (subprocess.CalledProcessError, FileNotFoundError) as error:
            print(f"{program['name']}: {error}", file=sys.stderr)
            failed.append(program["name"])
    return f"not installed: {' '.join(failed)}" if failed else 0
