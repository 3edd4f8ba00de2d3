"""Time every verb, search, paging, pipes and each bridge on a small input and on one 100 times as large.

Times are in spawns of `true`. The growth is the large time over the small: above 100 would be worse than linear.
"""

import argparse
import json
import shutil
from collections.abc import Callable, Iterator
from contextlib import closing
from pathlib import Path

from ide_server import Ide, blocks
from sound_suite_server import Raw, SoundSuite
from support.claude import ScriptedClaude
from support.place import Place
from support.scripted import Scripted, handle_in

from . import kit
from .bench import WIDE, direct, seconds

Rows = Iterator[tuple[str, Callable[[], object]]]
SCALES = (1, 100)
PIPES = {
    "grep": "grep error",
    "grep -E": "grep -ciE 'step [0-9]+7 |warn'",
    "grep -o": "grep -oE 'step [0-9]+' | wc -l",
    "tail": "tail -5",
    "wc": "wc",
    "sort": "sort | tail -1",
    "sort -k": "sort -k6,6n -k2,2r | uniq -c | tail -1",
    "jq": """jq -r 'select(.level == "error") | .id'""",
    "jq -s": "jq -s 'group_by(.level) | map(length)'",
}


def verbs(place: Place, scale: int) -> Rows:
    """A Click program of 50 commands for each unit of scale."""
    wide = place.python("wide", f"GROUPS = {5 * scale}\n{WIDE}")
    kit.verb(place, "inspect", wide)
    lines = {
        "inspect": [],
        "call": ["group1 leaf1", "--dry-run"],
        "spec": [],
        "skill": [],
        "install": ["--client", "cursor", "--dry-run"],
    }
    for verb, words in lines.items():
        yield verb, lambda verb=verb, words=words: kit.verb(place, verb, wide, *words)
    server = kit.wrap(place, wide, "--tools", "search")
    yield "search", lambda: server.text("wide_find_command", {"query": "set option3 of leaf2"})


def paging(place: Place, scale: int) -> Rows:
    """Half a megabyte of output for each unit of scale."""
    (place.work / "out").write_text("a line of plain output, as a build prints it here\n" * 10_000 * scale + "needle\n")
    tool = Scripted(place)
    yield "output", lambda: tool.text("cat out")
    handle = handle_in(tool.text("cat out"))
    yield "page", lambda: tool.read(handle, offset=400_000 * scale)
    yield "search in output", lambda: tool.read(handle, search="needle")


def pipes(place: Place, scale: int) -> Rows:
    """Half a megabyte of JSON lines for each unit of scale, through `pipe` and through the real tools in a shell."""
    with (place.work / "out").open("w") as out:
        for n in range(7_000 * scale):
            item = {
                "id": n * 7919 % 1_000_003,
                "level": "info" if n % 50 else "error",
                "text": f"step {n % 977} of a build",
            }
            print(json.dumps(item), file=out)
    tool = Scripted(place, env={"LC_ALL": "C"})
    for name, pipe in PIPES.items():
        yield f"pipe {name}", lambda pipe=pipe: tool.text("cat out", pipe=pipe)
        if shutil.which(pipe.split()[0]):
            yield f"real {name}", lambda pipe=pipe: tool.text(f"cat out | {pipe}")


def bridges(place: Place, scale: int) -> Rows:
    """An answer of 200 items for each unit of scale, from stand-ins whose own time is included."""
    at = {"line": 1, "character": 1}
    items = [
        {"message": f"fault {n}", "severity": "Error", "range": {"start": at, "end": at}} for n in range(200 * scale)
    ]
    with closing(Ide(place.home / ".claude/ide", place.work)) as ide, closing(SoundSuite()) as suite:
        ide.answers["getDiagnostics"] = blocks([{"uri": (place.work / "a.py").as_uri(), "diagnostics": items}])
        editor = place.serve("claude-vscode-ide-bridge")
        yield "VS Code bridge", lambda: editor.text("getDiagnostics")
        suite.answers["echo"] = Raw(json.dumps({"items": items}))
        backend = place.serve("sound-suite-bridge", env={"SOUND_SUITE_URL": suite.url, "SOUND_SUITE_PROFILE": "local"})
        yield "HTTP bridge", lambda: backend.text("echo")
    claude = ScriptedClaude(place)
    claude.script(say=json.dumps(items))
    bridge = claude.bridge()
    yield "Claude bridge", lambda: bridge.text("query", {"prompt": "hello"})


def add_arguments(parser: argparse.ArgumentParser) -> None:
    kit.add_limits(parser)


def run(args: argparse.Namespace) -> int | str:
    kit.isolate()
    times: dict[str, list[float]] = {}
    with kit.clean_place() as place:
        spawn = seconds(direct(place, Path(shutil.which("true") or "true")), 200)
    for rows in (verbs, paging, pipes, bridges):
        for scale in SCALES:
            with kit.clean_place() as place:
                for name, action in rows(place, scale):
                    times.setdefault(name, []).append(seconds(action, 3) / spawn)
    for name, (small, large) in times.items():
        print(f"{name:18} small {small:7.1f}   large {large:8.1f}   growth {large / small:5.1f}")
    return kit.check_limits({"growth": max(large / small for small, large in times.values())}, args)
