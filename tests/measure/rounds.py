"""Say what share of everyday command lines can be made as typed calls, on programs that have no profile.

A line counts if it needs neither the run tool nor `extra_args`, and `call --dry-run` does not refuse it.

typed   the mean over programs
usable  the programs with at least 80% of their lines typed
"""

import argparse
import json
import subprocess
from pathlib import Path
from statistics import mean

from support.place import BUILT

from . import corpus, install, kit
from .lines import Miss, Spec, typed_call

ROUNDS = Path(__file__).resolve().parent / "rounds"


def misses(program: dict) -> list[str]:
    executable = corpus.executable(program)
    with kit.clean_place() as place:

        def cli(verb: str, *words: str) -> subprocess.CompletedProcess[str]:
            return place.run(BUILT / "cli2mcp", verb, executable.name, *words, env=kit.path_for(place, executable))

        (place.root / "spec.toml").write_text(text := cli("spec").stdout)
        served = ["--spec", str(place.root / "spec.toml"), "--tools", "all"]
        tools = {
            tuple(it["path"]): it["tool"] for it in json.loads(cli("inspect", "--json", *served).stdout)["commands"]
        }
        spec, found = Spec(text), []
        for example in program["examples"]:
            try:
                tool, arguments = typed_call(spec, tools, program, example)
                if (done := cli("call", tool, json.dumps(arguments), "--dry-run", *served)).returncode:
                    raise Miss(" ".join(done.stderr.split()))
            except Miss as miss:
                found.append(f"{' '.join(example['words'])} => {miss}")
        return found


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("rounds", nargs="+", metavar="ROUND", choices=sorted(it.stem for it in ROUNDS.glob("*.jsonl")))
    parser.add_argument("--install", action="store_true", help="only install the programs; Debian's need root")
    parser.add_argument("-v", "--verbose", action="store_true", help="print every miss")
    kit.add_limits(parser)


def run(args: argparse.Namespace) -> int | str:
    programs = [json.loads(line) for it in args.rounds for line in (ROUNDS / f"{it}.jsonl").read_text().splitlines()]
    if args.install:
        return install.install_all(programs)
    if missing := [it["name"] for it in programs if not corpus.executable(it).exists()]:
        return f"not installed, so run this with --install first: {' '.join(missing)}"
    kit.isolate()
    shares = []
    for program in programs:
        found = misses(program)
        shares.append(100 * (1 - len(found) / len(program["examples"])))
        print(f"{program['name']:18} {shares[-1]:5.1f}", *(found if args.verbose else []), sep="\n  ", flush=True)
    figures = {"typed": mean(shares), "usable": 100 * mean(share >= 80 for share in shares)}
    print(f"= {len(shares)} programs  " + "  ".join(f"{name} {value:.1f}" for name, value in figures.items()))
    return kit.check_limits(figures, args)
