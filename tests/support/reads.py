"""Checks the reads that a profile declares against its real program."""

import os
import tomllib

from .client import text_of
from .place import ROOT


def declared_reads(program):
    """The commands that the profile of `program` declares to be reads; `.` is the program itself."""
    text = (ROOT / f"runtime/profiles/{program}.toml").read_text().partition("\n# ---\n")[2]
    entries = [it for it in tomllib.loads(text).get("command", []) if it.get("read-only") or it.get("can-read")]
    return {path for entry in entries for path in [entry["path"], *entry.get("also", [])]}


def files_of(place):
    """What can be seen of every file in the home and working folders, but for our own cache."""
    ours = place.home / ".cache/cli2mcp"
    paths = [path for folder in (place.home, place.work) for path in folder.rglob("*")]
    seen = {path: os.lstat(path) for path in paths if not path.is_relative_to(ours) and path != ours.parent}
    return {path: (it.st_mode, it.st_size, it.st_mtime_ns) for path, it in seen.items()}


def read(server, program, command, arguments):
    """The result of a call through the read tool."""
    command = program if command == "." else command
    return server.call(f"{program}_read_command", {"command": command, "arguments": arguments}, timeout=180)


def assert_every_read_works(place, server, program, calls):
    """`calls` has, for each declared read, its arguments and a text that its result must hold."""
    assert set(calls) == declared_reads(program)
    before = files_of(place)
    for command, (arguments, wanted) in calls.items():
        result = read(server, program, command, arguments)
        assert not result.get("isError") and wanted in text_of(result), f"{command}: {text_of(result)}"
    assert files_of(place) == before


def assert_no_reads(server, program, calls):
    """Each of `calls`, a command with its arguments, is sent to a tool that needs approval."""
    for command, arguments in calls:
        result = read(server, program, command, arguments)
        is_refused = result.get("isError") and "[command:" not in text_of(result)
        assert is_refused and f"Use {program}_call_" in text_of(result), f"{command} {arguments}: {text_of(result)}"
