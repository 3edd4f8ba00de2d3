"""Lets optparse print its help, which alone shows positionals and commands, and then reads the parser."""

from __future__ import annotations

import atexit
import io
import os
import sys

from . import report

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, NoReturn


class Watcher:
    def __init__(self) -> None:
        self.parser: Any = None
        self.args: list[str] = []
        self.main_module: str | None = None
        self.script = ""

    def notice(self, parser: Any, args: list[str]) -> None:
        """The last parser to be handed `--help`, and to know it, is the one that answers."""
        if report.HELP in args and parser.has_option(report.HELP):
            self.parser, self.args = parser, list(args)
            if not self.script:
                spec = sys.modules["__main__"].__spec__
                self.main_module, self.script = spec.name if spec else None, sys.argv[0]

    def at_exit(self) -> None:
        if self.parser is not None:
            self.conclude()

    def conclude(self) -> NoReturn:
        from .optparse_commands import read

        sys.stdout.flush()
        read(self.parser, self.args, printed_help=None).send()
        for sibling in report.words_of("CLI2MCP_READER_SIBLINGS"):
            printed_help = self.run_again(sibling)
            if self.parser is not None:
                read(self.parser, self.args, printed_help).send()
        os._exit(0)

    def run_again(self, command: str) -> str:
        """Ask for another command's help. Its parser is built anew, but the imports are already paid for."""
        import contextlib
        import runpy

        self.parser = None
        own_args = report.asked[-len(sys.argv) + 1 :]
        report.asked[-2] = own_args[-2] = command
        sys.argv[:] = [self.script, *own_args]
        printed = io.TextIOWrapper(io.BytesIO(), encoding="utf-8", write_through=True)
        with contextlib.redirect_stdout(printed), contextlib.suppress(BaseException):
            if self.main_module:
                runpy.run_module(self.main_module, run_name="__main__")
            else:
                runpy.run_path(self.script, run_name="__main__")
        printed.seek(0)
        return printed.read()


def install(optparse: Any) -> None:
    watcher, process_args = Watcher(), optparse.OptionParser._process_args

    def watched(parser: Any, largs: list[str], rargs: list[str], values: Any) -> Any:
        before = list(rargs)
        try:
            return process_args(parser, largs, rargs, values)
        finally:
            if report.HELP not in rargs:
                watcher.notice(parser, before)

    optparse.OptionParser._process_args = watched
    atexit.register(watcher.at_exit)
