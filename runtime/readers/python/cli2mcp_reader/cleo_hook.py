"""Stops a Cleo application when it looks for the command to run, by which time its plugins are loaded."""

from __future__ import annotations

import sys

from . import report

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def install(application: Any) -> None:
    run, find = application.Application.run, application.Application.find

    def running(app: Any, *args: Any, **kwargs: Any) -> Any:
        application.Application.find = watched
        return run(app, *args, **kwargs)

    def watched(app: Any, name: str) -> Any:
        from .cleo_commands import read

        application.Application.find = find
        report.conclude(lambda: read(app, sys.argv[1:]))

    application.Application.run = running
