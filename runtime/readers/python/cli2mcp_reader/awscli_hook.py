"""Stops awscli's driver before it parses the probe's words, when its plugins have added their commands."""

from __future__ import annotations

import sys

from . import report

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def install(clidriver: Any) -> None:
    main = clidriver.CLIDriver.main

    def watched(driver: Any, args: list[str] | None = None) -> Any:
        words = sys.argv[1:] if args is None else args
        if report.HELP in words:
            from .awscli_commands import read

            report.conclude(lambda: read(driver, words))
        return main(driver, args)

    clidriver.CLIDriver.main = watched
