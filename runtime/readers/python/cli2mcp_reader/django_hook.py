"""Reads Django's management commands at the moment it would list them, when the project's apps are set up."""

from __future__ import annotations

from . import report

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def install(management: Any) -> None:
    def watched(utility: Any, commands_only: bool = False) -> None:
        report.conclude(lambda: read(management, utility))

    management.ManagementUtility.main_help_text = watched


def read(management: Any, utility: Any) -> report.Report:
    from functools import partial

    from .argparse_commands import CommandReader

    found = report.Report("django", utility.argv[1:])

    def command(name: str) -> report.Json:
        parser = utility.fetch_command(name).create_parser(utility.prog_name, name)
        for action in parser._actions:
            # A list that is handed to `handle` as `*args` has to be called that.
            if action.dest == "args" and isinstance(action.metavar, str):
                action.dest = action.metavar.partition("[")[0]
        return CommandReader(found, is_strict=True).command(parser, [name], [])

    commands = [found.command([name], partial(command, name)) for name in sorted(management.get_commands())]
    found.root = {"subcommands": commands, "syntax": {"like": "django"}}
    return found
