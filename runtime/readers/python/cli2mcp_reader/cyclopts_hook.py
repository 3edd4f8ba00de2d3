"""Stops a cyclopts app when it is about to print its help."""

from __future__ import annotations

import sys

from . import report

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def install(core: Any) -> None:
    import functools

    # An app registers this method as a command, and looks at its signature.
    @functools.wraps(core.App.help_print)
    def watched(app: Any, *args: Any, **kwargs: Any) -> None:
        from .cyclopts_commands import read

        report.conclude(lambda: read(app, sys.argv[1:]))

    core.App.help_print = watched
