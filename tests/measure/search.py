"""Ask `find_command` the plainly worded, model-labelled requests of requests.tsv.

first, five  the share of requests whose right command comes first, or among the first five, in percent
"""

import argparse
import csv
import re
from pathlib import Path

from . import corpus, kit

USUAL = ["gh", "kubectl", "rclone", "uv"]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("names", nargs="*", metavar="NAME", default=USUAL, help=f"default: {' '.join(USUAL)}")
    parser.add_argument("--cold", action="store_true", help="make each request the first, with nothing learned yet")
    kit.add_limits(parser)


def run(args: argparse.Namespace) -> int | str:
    programs = corpus.installed(args.names)
    kit.isolate()
    with Path(__file__).with_name("requests.tsv").open() as file:
        requests = list(csv.DictReader(file, delimiter="\t"))
    hits = []
    for program in programs:
        with kit.clean_place() as place:
            flags = ["--tools", "search", "--name", "app", *(["--refresh"] if args.cold else [])]
            if not args.cold:
                kit.verb(place, "inspect", corpus.executable(program))
            for row in (row for row in requests if row["program"] == program["name"]):
                server = kit.wrap(place, corpus.executable(program), *flags)
                answer = server.text("app_find_command", {"query": row["request"]})
                server.close()
                found = re.findall(r"^- (.+?):", answer, re.M)[:5]
                right = [command in row["right commands"].split("|") for command in found]
                hits.append((any(right[:1]), any(right)))
                if not any(right):
                    print(f"{program['name']}: {row['request']!r} wants {row['right commands']}, got {found}")
    if not hits:
        return "requests.tsv has no request for these programs"
    first, five = (100 * sum(column) / len(hits) for column in zip(*hits, strict=True))
    print(f"{len(hits)} requests  first {first:.1f}  five {five:.1f}")
    return kit.check_limits({"first": first, "five": five}, args)
