"""Stops a knack program when it is handed the probe's words."""

from __future__ import annotations

from . import report

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def install(cli: Any) -> None:
    invoke = cli.CLI.invoke

    def watched(program: Any, args: list[str], *more: Any, **named: Any) -> Any:
        if report.HELP in args:
            from .knack_commands import read

            report.conclude(lambda: read(program, list(args)))
        return invoke(program, args, *more, **named)

    cli.CLI.invoke = watched
