"""awscli's command tables, as the model's commands. Each service is a part, since there are hundreds."""

from __future__ import annotations

import os
import re
import sys
from functools import partial

from .awscli_arguments import parameters, sentence
from .report import MAX_DEPTH, Report, compact, detail

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from .report import Json

MAX_SUMMARY_CHARS = 200
MAX_CAPTIONS = 12
# `**Example 2: To list the crates**`
CAPTION = re.compile(r"(?m)^\*\*(?:Example \d*: *)?(.+?)[.:]?\*\*\s*$")


def read(driver: Any, args: list[str]) -> Report:
    report = Report("awscli", args)
    # The user's aliases are not in this table yet, and stay unknown.
    help_command = driver.create_help_command()
    root = parameters(help_command.arg_table, [])
    options = [{**option, "global": True} for option in root["options"]]
    reader = CommandReader(report, [flag for option in options for flag in option["flags"]])

    def service(path: list[str], command: Any) -> Json:
        return report.part(path, lambda _: reader.command(path, command))

    report.root = {
        **root,
        "description": help_command.description or "",
        "options": options,
        "subcommands": subcommands(help_command.command_table, [], service),
        "help_args": ["help"],
    }
    return report


class CommandReader:
    def __init__(self, report: Report, global_flags: list[str]) -> None:
        self.report = report
        self.global_flags = global_flags

    def command(self, path: list[str], command: Any) -> Json:
        table = table_of(command)
        return compact(
            name=path[-1],
            summary=sentence(detail(documentation, command), MAX_SUMMARY_CHARS),
            description=detail(examples, path),
            subcommands=subcommands(table, path, self.subcommand) if len(path) < MAX_DEPTH else [],
            # `configure` asks its questions, and has commands too.
            runs_alone=bool(table) and detail(does_work, command),
            help_args=[*path, "help"],
            **parameters(command.arg_table, self.global_flags),
        )

    def subcommand(self, path: list[str], command: Any) -> Json:
        return self.report.command(path, partial(self.command, path, command))


def table_of(command: Any) -> Any:
    """Only a service's help offers its table."""
    is_service = hasattr(type(command), "service_model")
    return command.create_help_command().command_table if is_service else getattr(command, "subcommand_table", {})


def does_work(group: Any) -> bool:
    """The function of most groups does no more than complain that no subcommand is named."""
    run = getattr(group, "_run_main", None)
    return run is not None and {"subcommand", "NotImplementedError"}.isdisjoint(run.__code__.co_names)


def subcommands(table: Any, path: list[str], read_one: Callable[[list[str], Any], Json]) -> list[Json]:
    """An undocumented copy of a command keeps its former name working."""
    hidden = {name for name, command in table.items() if getattr(command, "_UNDOCUMENTED", False)}
    visible = {work(command): name for name, command in table.items() if name not in hidden}
    aliases: dict[str, list[str]] = {}
    for name, command in table.items():
        owner = visible.get(work(command), name) if name in hidden else name
        aliases.setdefault(owner, []).extend([name] if owner != name else [])
    return [
        {**read_one([*path, name], table[name]), **compact(aliases=others, hidden=name in hidden)}
        for name, others in aliases.items()
    ]


def work(command: Any) -> object:
    """What a command and its copies have in common."""
    operation = getattr(command, "_operation_model", None)
    return getattr(operation, "name", None) or getattr(command, "_service_name", None) or type(command)


def examples(path: list[str]) -> str:
    """What the examples in a command's help are for. The examples themselves would not fit the cache."""
    file = os.path.join(sys.modules["awscli"].__path__[0], "examples", *path) + ".rst"
    if not os.path.isfile(file):
        return ""
    with open(file, encoding="utf-8") as page:
        captions = CAPTION.findall(page.read())[:MAX_CAPTIONS]
    return f"Its help has examples: {'. '.join(captions)}." if captions else ""


def documentation(command: Any) -> Any:
    description = getattr(command, "DESCRIPTION", None)
    if description is not None:
        return description if isinstance(description, str) else command.create_help_command().description
    if hasattr(command, "service_model"):
        return command.service_model.metadata.get("serviceFullName")
    return command._operation_model.documentation
