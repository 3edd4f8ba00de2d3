"""What the probe asked, and the report that answers it. `report.rs` reads the other end."""

from __future__ import annotations

import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence
    from typing import Any, Dict, NoReturn

    Json = Dict[str, Any]

HELP = "--help"
MARKER = "\x1ecli2mcp-report:"
DEFAULT_PLACEHOLDER = "\ue000"
SEPARATOR = "\x1f"
MAX_CHOICES = 1000
MAX_DEPTH = int(os.environ.get("CLI2MCP_READER_DEPTH", "0"))
_ONLY_BRANCH = os.environ.get("CLI2MCP_READER_BRANCH")
"""When a large program is checked for a change, the one top-level command that is wanted beyond its name."""
_OPENING = frozenset(("open", "sqlite3.connect"))
_STARTING = frozenset(("subprocess.Popen", "os.system", "os.posix_spawn", "os.fork", "winreg.OpenKey"))
_NOT_THE_PROGRAMS = (os.path.dirname(os.__file__), os.path.dirname(os.path.dirname(__file__)))
"""The standard library, and this reader."""

asked: list[str] = []
"""The words that follow the launcher. The last is `--help`."""

_variables_read: dict[str, str] = {}
_files_read: set[str] = set()
_processes_started: list[str] = []
_details_lost: list[str] = []
_output = 1


def words_of(variable: str) -> list[str]:
    text = os.environ.get(variable)
    return text.split(SEPARATOR) if text else []


def open_for(args: list[str]) -> bool:
    """Prepare to report, if `args` are the probe's own. A launcher has further words in front of them."""
    global _output
    asked[:] = words_of("CLI2MCP_READER_ARGS")
    if not args or args != asked[-len(args) :]:
        return False
    _output = os.dup(1)
    _record_variables_read()
    sys.addaudithook(_record_input)
    return True


def _record_input(event: str, args: tuple[Any, ...]) -> None:
    """Note what a default may have come from, apart from the program's code."""
    if event in _OPENING:
        path = os.fsdecode(args[0]) if isinstance(args[0], (str, bytes, os.PathLike)) else ""
        if path and not path.endswith(".pyc"):
            _files_read.add(os.path.abspath(path))
    elif event in _STARTING:
        _processes_started.append(event)


def _record_variables_read() -> None:
    environment: Any = type(os.environ)
    read = environment.__getitem__

    def recording(self: object, name: Any) -> Any:
        value = read(self, name)
        if not os.fsdecode(name).startswith("CLI2MCP_READER"):
            _variables_read[os.fsdecode(name)] = os.fsdecode(value)
        return value

    environment.__getitem__ = recording
    _variables_read["PWD"] = os.getcwd()


def words_before(args: Sequence[str]) -> int:
    """How many of the words asked come before those that a parser was handed."""
    shared = 0
    while shared < min(len(args), len(asked)) and args[-1 - shared] == asked[-1 - shared]:
        shared += 1
    return len(asked) - shared


class Report:
    """A parser's commands, and what is known to be missing from them."""

    def __init__(self, framework: str, args: Sequence[str]) -> None:
        self.framework = framework
        self.args = list(asked)
        self.words_before = words_before(args)
        self.root: Json = {}
        self.leaves_words = False
        self.gaps: list[Json] = []
        self.notes: list[Json] = []

    def gap(self, path: Sequence[str], gap: str | Json) -> None:
        self.gaps.append({"path": path, "gap": gap})

    def part(self, path: list[str], read: Callable[[bool], Json]) -> Json:
        """A group of a program too large to read whole. Unless the probe wants it, only its name is reported.

        `read` is told whether the group itself is wanted, or only lies on the way to one that is.
        """
        wanted = [part.split(" ") for part in words_of("CLI2MCP_READER_PARTS")]
        words = iter(asked)
        is_wanted = path in wanted or all(name in words for name in path)
        if not is_wanted and not any(part[: len(path)] == path for part in wanted):
            self.gap(path, "part")
            return {"name": path[-1], "unexplored": True}
        return self.command(path, lambda: read(is_wanted))

    def command(self, path: Sequence[str], read: Callable[[], Json]) -> Json:
        """What `read` gives. A command that cannot be read is lost alone."""
        if _ONLY_BRANCH is not None and path[0] != _ONLY_BRANCH:
            return {"name": path[-1], "unexplored": True}
        try:
            return read()
        except (Exception, SystemExit) as error:
            return self.unreadable(path, error)

    def unreadable(self, path: Sequence[str], error: BaseException) -> Json:
        """Note why a command could not be read, and return what stands in for it."""
        self.notes.append({"path": path, "message": f"its parser could not be read: {describe(error)}"})
        return {"name": path[-1], "unexplored": True}

    def send(self) -> None:
        if _details_lost:
            message = f"some parameters lack a type, a default or a description: {_details_lost[0]}"
            self.notes.append({"path": [], "message": message})
        opened = [file for file in _files_read if not file.startswith(_NOT_THE_PROGRAMS)]
        inputs = {
            "variables": _variables_read,
            "opened": opened,
            "has_others": bool(_processes_started),
            "interpreter": sys.executable,
            "script": os.path.abspath(sys.argv[0]),
        }
        _send({"read": {**vars(self), "files": _imported_files(), "inputs": inputs}})


def conclude(read: Callable[[], Report]) -> NoReturn:
    """Send the report that `read` makes, and end the process before any command can run."""
    try:
        read().send()
    except BaseException as error:
        _send({"failed": describe(error)})
    os._exit(0)


def detail(read: Callable[..., Any], *args: Any) -> Any:
    """What `read` gives, or None. A new release, or a program's own class, then costs one detail and not a command."""
    try:
        return read(*args)
    except Exception as error:
        _details_lost.append(describe(error))
        return None


def describe(error: BaseException) -> str:
    return f"{type(error).__name__}: {error}"


def _send(message: Json) -> None:
    import json

    line = json.dumps(message, separators=(",", ":"), ensure_ascii=False, default=str)
    with open(_output, "wb", closefd=False) as output:
        output.write(f"\n{MARKER}{line}\n".encode(errors="replace"))


def _imported_files() -> list[str]:
    """The files that define the program. The interpreter stands for its standard library."""
    files = {sys.executable, sys.argv[0]}
    for module in list(sys.modules.values()):
        try:
            # Plain attribute access would make a lazy module load.
            file = object.__getattribute__(module, "__dict__").get("__file__")
        except AttributeError:
            continue
        if isinstance(file, str) and (not file.startswith(_NOT_THE_PROGRAMS) or "-packages" in file):
            files.add(file)
    return sorted(os.path.abspath(file) for file in files if os.path.isfile(file))


def compact(**fields: Any) -> Json:
    """The fields that say something. The model has a default for each of the others."""
    return {name: value for name, value in fields.items() if value or (name in _ZERO_COUNTS and value is not None)}


_ZERO_COUNTS = ("default", "minimum", "maximum")


def literal(value: object) -> Any:
    """`value` as JSON if it is plain data, else None."""
    if value is None or type(value) in (bool, str):
        return value
    if type(value) is int or type(value) is float:
        return value if abs(value) < 2**63 else None
    if isinstance(value, (list, tuple)):
        items = [literal(item) for item in value]
        return items if items and None not in items else None
    if hasattr(type(value), "__members__"):
        return literal(getattr(value, "value", None))
    return os.fsdecode(value) if isinstance(value, os.PathLike) else None


def kind_of(converter: object) -> str | None:
    """The model's kind for the values of a built-in conversion."""
    return "integer" if converter is int else "number" if converter is float else None


def choices_of(words: Sequence[object]) -> list[Json]:
    return [{"value": word} for word in dict.fromkeys(map(str, words))] if len(words) <= MAX_CHOICES else []


def with_examples(description: str, epilog: str) -> str:
    """A search needs the examples that close a page. Any other epilog is mostly an address to write to."""
    return f"{description}\n\n{epilog}" if description and "example" in epilog.lower() else description


def first_sentence(text: str, limit: int) -> str:
    """For programs with so many commands that all their prose would not fit the cache."""
    sentence, stop, _ = " ".join(text.split()).partition(". ")
    return sentence + stop.strip() if len(sentence) <= limit else sentence[:limit].rpartition(" ")[0] + "…"


def many(fewest: int) -> Json:
    return {"many": {"min": fewest}}


def exactly(count: int) -> str | Json:
    return "one" if count == 1 else {"fixed": count}


def prefix_hazards(options: Sequence[Json]) -> list[Any]:
    """Hazards for flags such as `+w` or `/debug`, whose first character then marks any word as a flag."""
    starts = {flag[0] for option in options for flag in (*option["flags"], *option.get("negations", ()))}
    return [{"flag_prefix": start} for start in sorted(starts - {"-"})]
