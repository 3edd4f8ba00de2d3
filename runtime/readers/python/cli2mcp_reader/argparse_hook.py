"""Finds the one `ArgumentParser` that answers `--help`, among all that a program and its libraries build."""

from __future__ import annotations

import atexit
import sys

from . import hooks, report

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from types import CodeType, FrameType
    from typing import Any, NoReturn

BUILDS_A_PARSER = frozenset(("ArgumentParser", "add_argument", "add_subparsers", *hooks.LIBRARIES))


class Asked:
    """A parser that was handed `--help`."""

    def __init__(self, parser: Any, args: list[str], is_strict: bool, outer: Asked | None) -> None:
        self.parser = parser
        self.args = args
        self.is_strict: bool = outer.is_strict if outer else is_strict
        self.outer = outer

    def answers_help(self) -> bool:
        return report.HELP in self.parser._option_string_actions

    def steals_help(self) -> bool:
        """Whether it picks a few options out of the words, and would exit on finding `--help` among them."""
        action = self.parser._option_string_actions.get(report.HELP)
        has_only_options = all(each.option_strings for each in self.parser._actions)
        return not (self.is_strict or self.outer) and has_only_options and type(action).__name__ == "_HelpAction"


class Watcher:
    def __init__(self) -> None:
        self.asked: list[Asked] = []
        self.parsing: Asked | None = None
        self.last_formatted: Any = None
        self.is_reading = False

    def conclude(self, asked: Asked) -> NoReturn:
        from .argparse_commands import read

        self.is_reading = True
        report.conclude(lambda: read(asked))

    def last_asked(self, parser: Any) -> Asked | None:
        return next((asked for asked in reversed(self.asked) if asked.parser is parser), None)

    def parse(self, original: Callable[..., Any], is_strict: bool) -> Callable[..., Any]:
        def watched(parser: Any, args: Any = None, namespace: Any = None) -> Any:
            words = sys.argv[1:] if args is None else list(args)
            args = args if args is None or isinstance(args, list) else words
            is_reentry = self.parsing is not None and self.parsing.parser is parser
            if self.is_reading or is_reentry or report.HELP not in words:
                return original(parser, args, namespace)
            asked = Asked(parser, words, is_strict, self.parsing)
            if asked.steals_help() and builds_another_parser(sys._getframe(1)):
                namespace, rest = original(parser, [word for word in words if word != report.HELP], namespace)
                return namespace, [*rest, report.HELP]
            return self.follow(asked, lambda: original(parser, args, namespace))

        return watched

    def follow(self, asked: Asked, parse: Callable[[], Any]) -> Any:
        self.asked.append(asked)
        self.parsing = asked
        try:
            result = parse()
        except SystemExit:
            if asked.is_strict or asked.answers_help():
                self.conclude(asked)
            raise
        finally:
            self.parsing = asked.outer
        from .argparse_commands import swallows_help

        if asked.is_strict and swallows_help(asked):
            self.conclude(asked)
        return result

    def show_help(self, original: Callable[..., Any], only_if_asked: bool) -> Callable[..., Any]:
        def watched(parser: Any, *args: Any, **kwargs: Any) -> Any:
            asked = self.last_asked(parser)
            if not self.is_reading and (asked or not only_if_asked):
                self.conclude(asked or Asked(parser, sys.argv[1:], True, None))
            self.last_formatted = parser
            return original(parser, *args, **kwargs)

        return watched

    def at_exit(self) -> None:
        """A program may take `--help` as a plain switch, or look for it before it parses anything."""
        for asked in reversed(self.asked):
            if asked.answers_help():
                self.conclude(asked)
        if self.last_formatted:
            self.conclude(Asked(self.last_formatted, sys.argv[1:], True, None))


def install(argparse: Any) -> None:
    watcher, parser = Watcher(), argparse.ArgumentParser
    for name in ("parse_args", "parse_intermixed_args", "parse_known_args", "parse_known_intermixed_args"):
        setattr(parser, name, watcher.parse(getattr(parser, name), is_strict="known" not in name))
    parser.print_help = watcher.show_help(parser.print_help, only_if_asked=False)
    parser.format_help = watcher.show_help(parser.format_help, only_if_asked=True)
    atexit.register(watcher.at_exit)


def builds_another_parser(frame: FrameType | None) -> bool:
    """Whether the callers of `parse_known_args` have yet to build another parser, which is then the program's own."""
    import dis

    while frame:
        if frame.f_globals.get("__name__") != "argparse" and frame.f_globals.get("__package__") != __package__:
            for instruction in dis.get_instructions(frame.f_code):
                if instruction.offset > frame.f_lasti and builds_a_parser(instruction.opname, instruction.argval):
                    return True
        frame = frame.f_back
    return False


def builds_a_parser(operation: str, operand: Any) -> bool:
    if hasattr(operand, "co_names"):
        return code_builds_a_parser(operand)
    return "CONST" not in operation and isinstance(operand, str) and operand in BUILDS_A_PARSER


def code_builds_a_parser(code: CodeType) -> bool:
    nested = (constant for constant in code.co_consts if hasattr(constant, "co_names"))
    return not BUILDS_A_PARSER.isdisjoint(code.co_names) or any(map(code_builds_a_parser, nested))
