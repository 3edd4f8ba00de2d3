"""Click's and Typer's commands and groups, as the model's commands."""

from __future__ import annotations

import re

from . import click_parameters
from .report import MAX_DEPTH, compact, prefix_hazards, with_examples

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from .report import Json, Report

RICH_STYLE = r"(?:bold|dim|italic|underline|strike|reverse|blink|not|on|[biu]|link(?:=[^\]]*)?|#[0-9a-fA-F]{6}|{})"
RICH_COLOUR = r"(?:bright_|dark_|light_)?(?:black|red|green|yellow|blue|magenta|cyan|white|grey|orange|purple)\d*"


def without_markup(text: str) -> str:
    """Rich's style tags removed. Other bracketed words, such as `[default: 1]`, stay."""
    if "[/" in text:
        style = RICH_STYLE.replace("{}", RICH_COLOUR)
        text = re.sub(rf"(?<!\\)\[(?:/|/?{style}(?: {style})*)\]", "", text)
    return text.replace("\\[", "[")


def prose(text: object) -> str:
    """Help as Click shows it: `\\f` ends it, and `\\b` only marks a paragraph that is not rewrapped."""
    return without_markup(str(text or "").partition("\f")[0].replace("\b\n", "").replace("\b", ""))


class CommandReader:
    def __init__(self, core: Any, report: Report) -> None:
        self.core = core
        self.report = report

    def command(self, ctx: Any, path: list[str]) -> Json:
        command = ctx.command
        is_group = hasattr(command, "list_commands")
        options, positionals = [], []
        help_flags = set(ctx.help_option_names)
        for parameter in command.get_params(ctx):
            help_text = prose(getattr(parameter, "help", ""))
            if parameter.param_type_name == "argument":
                positional = click_parameters.positional(parameter, ctx, help_text)
                positionals.append({**positional, "before_subcommand": is_group})
            elif parameter.opts:
                option = click_parameters.option(parameter, ctx, help_text)
                if parameter.is_eager and help_flags.issuperset(parameter.opts):
                    option["hidden"] = True
                options.append(option)
        # Click fills the arguments after a list from the end, so a missing one would take the list's last word.
        for earlier, later in zip(positionals, positionals[1:]):
            if "many" in earlier["arity"]:
                later["required"] = True
        if ctx.allow_extra_args and not is_group and not any("many" in each["arity"] for each in positionals):
            positionals.append({"label": "args", "arity": {"many": {"min": 0}}, "help": "Further arguments."})
        subcommands = self.subcommands(ctx, path) if is_group and len(path) < MAX_DEPTH else []
        is_chained = bool(getattr(command, "chain", False))
        return compact(
            name=path[-1] if path else "",
            summary=prose(command.short_help),
            description=with_examples(prose(command.help or command.short_help), prose(getattr(command, "epilog", ""))),
            options=options,
            positionals=positionals,
            subcommands=subcommands,
            default_subcommand=getattr(command, "default_cmd_name", None),
            runs_alone=is_group and command.invoke_without_command,
            hidden=getattr(command, "hidden", False),
            help_args=self.help_args(ctx, path),
            syntax={"like": "click", "chains_commands": is_chained, "more_hazards": prefix_hazards(options)},
        )

    def help_args(self, ctx: Any, path: list[str]) -> list[str]:
        flags = list(ctx.help_option_names)
        return [*path, flags[0]] if flags and "--help" not in flags else []

    def subcommands(self, ctx: Any, path: list[str]) -> list[Json]:
        group = ctx.command
        listed = dict.fromkeys(group.list_commands(ctx), True)
        unlisted = {name: False for name in getattr(group, "commands", ()) if name not in listed}
        loaded: dict[int, tuple[Any, list[str]]] = {}
        subcommands = []
        for name in {**listed, **unlisted}:
            try:
                command = group.get_command(ctx, name)
            except (Exception, SystemExit) as error:
                subcommands.append(self.report.unreadable([*path, name], error))
                continue
            if command is not None:
                loaded.setdefault(id(command), (command, []))[1].append(name)
        for command, names in with_hidden_twins(list(loaded.values())):
            subcommand = self.subcommand(ctx, path, command, names)
            if listed.keys().isdisjoint(names):
                subcommand["hidden"] = True
            subcommands.append(subcommand)
        return subcommands

    def subcommand(self, parent: Any, path: list[str], command: Any, registered: list[str]) -> Json:
        name, *aliases = names_of(parent.command, command, registered)
        context_class = getattr(command, "context_class", self.core.Context)

        def read() -> Json:
            ctx = context_class(command, info_name=name, parent=parent, **command.context_settings)
            return self.command(ctx, [*path, name])

        return {**self.report.command([*path, name], read), "aliases": aliases}


def with_hidden_twins(loaded: list[tuple[Any, list[str]]]) -> list[tuple[Any, list[str]]]:
    """A hidden command with a visible one's function and parameters is another name for it."""

    def work(command: Any) -> object:
        function = getattr(command, "callback", None)
        if function is None or hasattr(command, "list_commands"):
            return id(command)
        flags = tuple(tuple(parameter.opts) for parameter in command.params)
        return id(getattr(function, "__wrapped__", function)), flags

    visible = {work(command): names for command, names in loaded if not getattr(command, "hidden", False)}
    kept = []
    for command, names in loaded:
        if getattr(command, "hidden", False) and work(command) in visible:
            visible[work(command)].extend(names)
        else:
            kept.append((command, names))
    return kept


def names_of(group: Any, command: Any, registered: list[str]) -> list[str]:
    """Every word that selects `command`, its own name first."""
    # A well-known Typer recipe registers one command as "list | ls" or "list, ls".
    names = [word for name in registered for word in re.split(r" *\| *|, +", name)]
    names.sort(key=lambda name: name != command.name)
    declared = getattr(command, "aliases", None)
    if isinstance(declared, (list, tuple, set)):
        names += declared
    for attribute in ("aliases", "_aliases", "alias2name"):
        table = getattr(group, attribute, None)
        if isinstance(table, dict):
            names += [alias for alias, target in table.items() if target == names[0]]
    return list(dict.fromkeys(names))
