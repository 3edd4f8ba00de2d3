"""A knack program's commands, as the model's.

It loads a command's arguments only when that is named, and a program may add to them in many ways. So each command is
invoked with `--help`, and stopped when its parser is about to read the words.
"""

from __future__ import annotations

import contextlib
import io
import re
import sys
from functools import partial

from .argparse_commands import CommandReader as ParserReader
from .report import HELP, MAX_DEPTH, Report, compact, detail, first_sentence

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, NoReturn

    from .report import Json

MAX_NAMES_READ_WHOLE = 40
MAX_HELP_CHARS = 160
SYNTAX = {"like": "knack"}
LISTED = re.compile(r"(?m)^    ([a-z][\w-]*) *(?:\[\w+\] *)?(?:: (.*))?$")
SHORT_SUMMARY = re.compile(r"(?m)^( *)short-summary: *(?:[|>]-?\s*)?(.*)")


class ParserIsReady(BaseException):
    """A program's own handlers do not catch this."""


def read(program: Any, args: list[str]) -> Report:
    report = Report("knack", args)
    printed = io.StringIO()
    with contextlib.redirect_stdout(printed):
        parser = parser_for(program, [])
    reader = CommandReader(report, program, parser)
    options = [{**option, "global": True} for option in reader.global_options]
    report.root = {"options": options, "subcommands": reader.top_level(parser, printed.getvalue()), "syntax": SYNTAX}
    return report


def parser_for(program: Any, path: list[str]) -> Any:
    """The root parser, filled as it is for the command or group at `path`."""
    invoker = program.invocation = program.invocation_cls(
        cli_ctx=program,
        parser_cls=program.parser_cls,
        commands_loader_cls=program.commands_loader_cls,
        help_cls=program.help_cls,
    )
    name, fill = " ".join(path), invoker.parser.load_command_table

    def fill_only_the_named(loader: Any) -> None:
        table = loader.command_table
        loader.command_table = {name: table[name]} if name in table else table
        fill(loader)
        loader.command_table = table

    def stop(*_: Any) -> NoReturn:
        raise ParserIsReady

    invoker.parser.load_command_table, invoker.parser.parse_args = fill_only_the_named, stop
    with contextlib.suppress(ParserIsReady):
        invoker.execute([*path, HELP])
    return invoker.parser


class CommandReader:
    def __init__(self, report: Report, program: Any, root: Any) -> None:
        self.report = report
        self.program = program
        self.parsers = ParserReader(report, is_strict=True)
        self.global_options: list[Json] = [
            *(option for parent in root.parents for option in self.parsers.command(parent, [], []).get("options", ())),
            {"flags": [HELP, "-h"], "hidden": True},
        ]
        self.is_large = not root.subparsers or len(root.subparsers[()].choices) > MAX_NAMES_READ_WHOLE

    def top_level(self, root: Any, printed: str) -> list[Json]:
        """A large program may print its first page from an index, and build no parser for it."""
        if root.subparsers:
            return self.subcommands(root, [], is_wanted=True)
        # The page starts with the program's own name, in a row like the others.
        listed = LISTED.findall(re.split(r"(?m)^(?:Subgroups|Commands):$", printed, maxsplit=1)[-1])
        if not listed:
            raise ValueError("it built no parser and listed no commands")
        return [{"summary": text, **self.report.part([name], partial(self.command, [name]))} for name, text in listed]

    def subcommands(self, root: Any, path: list[str], is_wanted: bool) -> list[Json]:
        found = []
        for name, parser in root.subparsers[tuple(path)].choices.items():
            below = [*path, name]
            if self.is_large and tuple(below) in root.subparsers:
                found.append({**summary(parser, below), **self.report.part(below, partial(self.command, below))})
            elif is_wanted:
                found.append(self.report.command(below, partial(self.command, below, True)))
        return found

    def command(self, path: list[str], is_wanted: bool) -> Json:
        root = parser_for(self.program, path)
        parser = root.subparsers[tuple(path[:-1])].choices[path[-1]]
        if tuple(path) in root.subparsers:
            subcommands = self.subcommands(root, path, is_wanted) if len(path) < MAX_DEPTH else []
            return {"name": path[-1], **summary(parser, path), "subcommands": subcommands, "syntax": SYNTAX}
        for action in parser._actions:
            action.default = own_default(action)
        command = self.parsers.command(parser, path, [])
        shared = [option["flags"] for option in self.global_options]
        options = [option for option in command.get("options", ()) if option["flags"] not in shared]
        # What the program fills in itself has a flag that nobody can type.
        options = [option for option in options if not option["flags"][0].startswith("--_") or not option.get("hidden")]
        for option in options if self.is_large else ():
            option["help"] = first_sentence(option.get("help", ""), MAX_HELP_CHARS)
        syntax = {**command["syntax"], **SYNTAX}
        return {**command, **summary(parser, path), "options": options, "syntax": syntax}


def own_default(action: Any) -> Any:
    """knack marks a default by making it a subclass of its type, and says if a setting has replaced it."""
    if getattr(action, "default_value_source", None) not in (None, "Default"):
        return None
    plain_type = type(action.default).__bases__[0] if hasattr(action.default, "is_default") else None
    return plain_type(action.default) if plain_type else action.default


def summary(parser: Any, path: list[str]) -> Json:
    return compact(summary=detail(short_summary, parser, " ".join(path)))


def short_summary(parser: Any, name: str) -> str:
    """From its entry in YAML, which would take longer to parse than all the rest."""
    entry = sys.modules["knack.help_files"].helps.get(name) or parser.help_file or ""
    if isinstance(entry, dict):
        return str(entry.get("short-summary", ""))
    # Its parameters have summaries too, further to the right.
    found = SHORT_SUMMARY.findall(str(entry))
    return str(min(found, key=lambda each: len(each[0]))[1]).strip("\"'") if found else ""
