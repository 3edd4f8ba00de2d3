"""A Cleo application's commands, as the model's. A name of several words, such as `env list`, is a path."""

from __future__ import annotations

import re
from functools import partial

from .report import Report, compact, detail, literal, many

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from .report import Json

SYNTAX = {"like": "cleo"}
STYLE = re.compile(
    r"</?(?:info|comment|question|error|warning|debug|success|b|c\d(?:_dark)?|(?:fg|bg|options)=[^<>]*)?>"
)


def read(app: Any, args: list[str]) -> Report:
    report = Report("cleo", args)
    # After `COMMAND --help`, the next command that is asked for would be `help`.
    app._want_helps = False
    shared = [{**option(each), "global": True} for each in app.definition.options]
    if getattr(app, "_single_command", False):
        only = command(app, app._default_command)
        report.root = {**only, "aliases": [], "options": only.get("options", []) + shared}
        return report
    report.root = {"options": shared, "syntax": SYNTAX}
    names = names_of(app)
    for name in names:
        path = name.split()
        if found := report.command(path, partial(command, app, name)):
            is_group = any(other.startswith(f"{name} ") for other in names)
            place(report.root, path, {**found, "runs_alone": is_group})
    return report


def names_of(app: Any) -> list[str]:
    try:
        return sorted(app.all())
    except Exception:  # One command that does not load hides the others from `all`.
        return sorted({*app._commands, *app._command_loader.names})


def place(group: Json, path: list[str], found: Json) -> None:
    """A group comes before its commands, if it is a command itself."""
    for depth, word in enumerate(path, 1):
        siblings = group.setdefault("subcommands", [])
        group = next((each for each in siblings if each["name"] == word), {})
        if not group:
            group = {**found, "name": word} if depth == len(path) else {"name": word, "syntax": SYNTAX}
            siblings.append(group)


def command(app: Any, name: str) -> Json:
    """Empty for a command that is turned off, and for an alias."""
    source = app.get(name) if app.has(name) else None
    if source is None or source.name != name:
        return {}
    shared = {each.name for each in app.definition.options}
    group = name.split()[:-1]
    return compact(
        aliases=[alias.split()[-1] for alias in source.aliases if alias.split()[:-1] == group],
        summary=plain(source.description),
        description=plain(source.help).replace("{command_name}", name),
        options=[option(each) for each in source.definition.options if each.name not in shared],
        positionals=[positional(each) for each in source.definition.arguments],
        hidden=source.hidden,
        syntax=SYNTAX,
    )


def option(source: Any) -> Json:
    letters = [letter for letter in (source.shortcut or "").split("|") if len(letter) == 1]
    return compact(
        flags=[f"--{source.name}", *(f"-{letter}" for letter in letters)],
        help=plain(source.description),
        arity="switch" if source.is_flag() else "one" if source.requires_value() else "optional",
        repeat="yes" if source.is_list() else "no",
        default=None if source.is_flag() else detail(literal, source.default),
    )


def positional(source: Any) -> Json:
    return compact(
        label=source.name,
        help=plain(source.description),
        arity=many(int(source.is_required())) if source.is_list() else "one",
        default=detail(literal, source.default),
        required=source.is_required(),
    )


def plain(text: object) -> str:
    return STYLE.sub("", str(text or ""))
