"""Stops Click, or Typer's copy of it, just before it parses the probe's words."""

from __future__ import annotations

from . import report

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def install(core: Any) -> None:
    parse_args = core.Command.parse_args

    def watched(command: Any, ctx: Any, args: list[str]) -> Any:
        if ctx.parent is None and report.HELP in args and not ctx.resilient_parsing and not passes_help_on(ctx):
            report.conclude(lambda: read(core, ctx, list(args)))
        return parse_args(command, ctx, args)

    core.Command.parse_args = watched


def passes_help_on(ctx: Any) -> bool:
    """A thin wrapper, with no option of its own, hands `--help` to the program that is then the one to describe."""
    if not ctx.ignore_unknown_options or hasattr(ctx.command, "list_commands"):
        return False
    return all(parameter.param_type_name == "argument" for parameter in ctx.command.get_params(ctx))


def read(core: Any, ctx: Any, args: list[str]) -> report.Report:
    from .click_commands import CommandReader

    apply_eager_options(ctx, [word for word in args if word != report.HELP])
    found = report.Report("typer" if is_typer(ctx.command) else "click", args)
    found.root = CommandReader(core, found).command(ctx, [])
    return found


def is_typer(command: object) -> bool:
    return any(base.__module__.startswith("typer.") for base in type(command).__mro__)


def apply_eager_options(ctx: Any, fixed_args: list[str]) -> None:
    """An eager option, such as `flask --app`, may decide which commands exist."""
    if not fixed_args:
        return
    ctx.resilient_parsing = True
    values, _, given = ctx.command.make_parser(ctx).parse_args(args=fixed_args)
    ctx.resilient_parsing = False
    for parameter in given:
        if parameter.is_eager and not getattr(parameter, "is_flag", True):
            parameter.handle_parse_result(ctx, values, [])
