"""Measure cli2mcp against real programs. See README.md in this folder."""

import argparse
import os
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "fixtures"))
sys.path.insert(0, str(Path(__file__).resolve().parents[1]))
os.environ.setdefault(
    "CLI2MCP_BUILT", str(Path(os.environ.get("CARGO_TARGET_DIR", Path(sys.path[0]).parent / "target"), "release"))
)

from measure import bench, derive, hot_code, install, interfaces, peers, rounds, score, search, soak, waits


def main() -> int | str:
    parser = argparse.ArgumentParser(prog="python tests/measure", description=__doc__)
    verbs = parser.add_subparsers(required=True)
    for module in (install, score, rounds, bench, waits, interfaces, search, peers, soak, derive, hot_code):
        verb = verbs.add_parser(
            module.__name__.rpartition(".")[2].replace("_", "-"),
            help=module.__doc__.splitlines()[0],
            description=module.__doc__,
            formatter_class=argparse.RawDescriptionHelpFormatter,
        )
        module.add_arguments(verb)
        verb.set_defaults(run=module.run)
    args = parser.parse_args()
    return args.run(args)


sys.exit(main())
