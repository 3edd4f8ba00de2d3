"""An `OptionParser`, as one of the model's commands."""

from __future__ import annotations

import optparse

from .report import DEFAULT_PLACEHOLDER, Report, choices_of, compact, detail, exactly, literal

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from .report import Json

KINDS = {"int": "integer", "long": "integer", "float": "number"}
REPEATS = {"append": "yes", "count": "yes", "store": "no"}


def read(parser: Any, args: list[str], printed_help: str | None) -> Report:
    """`printed_help` is None if the help went to the process's own output."""
    report = Report("optparse", args)
    options = [option(each, parser) for each in parser._get_all_options() if each._long_opts or each._short_opts]
    report.root = compact(options=options, syntax={"like": "optparse"})
    report.gap([], {"page": {"text": printed_help, "stops_at_command": not parser.allow_interspersed_args}})
    return report


def option(source: Any, parser: Any) -> Json:
    takes_value = source.takes_value()
    default = parser.defaults.get(source.dest) if takes_value else None
    hidden = source.help == optparse.SUPPRESS_HELP
    return compact(
        flags=[*source._long_opts, *source._short_opts],
        help="" if hidden else str(source.help or "").replace("%default", DEFAULT_PLACEHOLDER),
        arity=exactly(source.nargs or 1) if takes_value else "switch",
        repeat=REPEATS.get(source.action, "unknown" if takes_value else "no"),
        value=detail(value_type, source) if takes_value else {},
        default=detail(literal, default),
        hidden=hidden or source.action in ("help", "version"),
    )


def value_type(source: Any) -> Json:
    return compact(kind=KINDS.get(source.type), label=source.metavar, choices=choices_of(source.choices or ()))
