"""An `ArgumentParser` and its subparsers, as the model's commands."""

from __future__ import annotations

import argparse
from functools import partial

from . import argparse_actions as actions
from .report import HELP, MAX_DEPTH, Report, compact, with_examples

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from .argparse_hook import Asked
    from .report import Json

COMMAND_LABELS = ("command", "cmd", "subcommand", "sub_command", "action", "verb")


def read(asked: Asked) -> Report:
    report = Report("argparse", asked.args)
    ancestors, outer = [], asked.outer
    while outer:
        ancestors.append(outer.parser)
        outer = outer.outer
    report.leaves_words = not asked.is_strict
    report.root = CommandReader(report, asked.is_strict).command(asked.parser, [], ancestors)
    return report


def positionals_of(parser: Any) -> list[Any]:
    return [action for action in parser._actions if not action.option_strings]


def dispatching_action(parser: Any, is_strict: bool) -> Any:
    """The positional that names a command, in a program that hands the remaining words to another parser."""
    first, *rest = positionals_of(parser) or [None]
    if first is None or actions.nargs_of(first) not in (None, argparse.OPTIONAL):
        return None
    passes_rest = [actions.nargs_of(each) for each in rest] == [argparse.REMAINDER] or not (is_strict or rest)
    return first if passes_rest and (first.choices or first.dest.lower() in COMMAND_LABELS) else None


def swallows_help(asked: Asked) -> bool:
    """Whether `--help` became an argument of a command, which would now run."""
    has_remainder = any(actions.nargs_of(action) == argparse.REMAINDER for action in asked.parser._actions)
    is_swallowed = len(asked.args) > 1 and (has_remainder or "--" in asked.args)
    return is_swallowed and not dispatching_action(asked.parser, asked.is_strict)


class CommandReader:
    def __init__(self, report: Report, is_strict: bool) -> None:
        self.report = report
        self.is_strict = is_strict

    def command(self, parser: Any, path: list[str], ancestors: list[Any]) -> Json:
        options, positionals, subparsers = [], [], None
        keys: dict[Any, str] = {}
        for action in parser._actions:
            if actions.nargs_of(action) == argparse.PARSER and isinstance(action.choices, dict):
                subparsers = action
            elif not action.option_strings:
                positionals.append(actions.positional(action, parser))
                keys[action] = positionals[-1]["label"]
            elif option := actions.option(action, parser):
                options.append(option)
                keys[action] = option["flags"][0]
        if hides_everything(parser):
            options = [{**option, "hidden": False} for option in options]
        rules = exclusions(parser, keys)
        # A REMAINDER option takes every word after it, which may leave no room for positionals.
        last = [key for action, key in keys.items() if action.option_strings and action.nargs == argparse.REMAINDER]
        rules += [{"at_most_one": [key, each["label"]]} for key in last for each in positionals]
        subcommands = []
        if subparsers and len(path) < MAX_DEPTH:
            subcommands = self.subcommands(subparsers, path, [parser, *ancestors])
            positionals = [{**positional, "before_subcommand": True} for positional in positionals]
        elif dispatcher := dispatching_action(parser, self.is_strict):
            names = [str(name) for name in dispatcher.choices or ()]
            self.report.gap(path, {"dispatch": {"names": names, "help": parser.format_help()}})
        elif not positionals and not self.is_strict and parser.usage:
            self.report.gap(path, {"usage": parser.format_usage()})
        has_handler = any(callable(value) for value in parser._defaults.values())
        return compact(
            name=path[-1] if path else "",
            description=actions.expand(parser.description, {"prog": parser.prog}),
            options=options,
            positionals=positionals,
            rules=rules,
            subcommands=subcommands,
            runs_alone=bool(subparsers and not subparsers.required and has_handler),
            syntax=syntax(parser, ancestors),
        )

    def subcommands(self, action: Any, path: list[str], ancestors: list[Any]) -> list[Json]:
        listed = {entry.dest: entry.help for entry in getattr(action, "_choices_actions", ())}
        parsers: dict[int, tuple[Any, list[str]]] = {}
        for name in list(action.choices):
            parser = action.choices[name]
            parsers.setdefault(id(parser), (parser, []))[1].append(name)
        are_alike = len({outline(parser) for parser, _ in parsers.values()}) == 1
        subcommands = []
        for parser, (name, *aliases) in parsers.values():
            if not isinstance(parser, argparse.ArgumentParser):
                subcommand: Json = {"name": name, "unexplored": True}
                self.report.gap([*path, name], "deferred")
            else:
                subcommand = self.report.command([*path, name], partial(self.command, parser, [*path, name], ancestors))
                if "subcommands" not in subcommand and may_be_filled_later(parser, action, are_alike):
                    self.report.gap([*path, name], "stub")
            summary = listed.get(name)
            # Without `help=` a command appears only in the `{a,b}` list, which a metavar replaces.
            is_unlisted = name not in listed and listed and action.metavar and name not in str(action.metavar)
            subcommand["hidden"] = bool(summary == argparse.SUPPRESS or is_unlisted)
            subcommand["summary"] = "" if subcommand["hidden"] else actions.expand(summary, {"prog": ancestors[0].prog})
            if epilog := actions.expand(getattr(parser, "epilog", None), {"prog": getattr(parser, "prog", "")}):
                subcommand["description"] = with_examples(
                    subcommand.get("description") or subcommand["summary"], epilog
                )
            subcommands.append({**subcommand, "aliases": aliases})
        return subcommands


def hides_everything(parser: Any) -> bool:
    """Such a parser's author describes the options in prose, and does not mean to keep them secret."""
    flagged = [action for action in parser._actions if action.option_strings and HELP not in action.option_strings]
    prose = f"{parser.usage} {parser.description} {parser.epilog}"
    return bool(flagged) and all(
        action.help == argparse.SUPPRESS and action.option_strings[-1] in prose for action in flagged
    )


def outline(parser: Any) -> tuple[str, ...]:
    return tuple(action.dest for action in getattr(parser, "_actions", ()))


def may_be_filled_later(parser: Any, action: Any, like_its_siblings: bool) -> bool:
    """Whether this looks like a stub, which gets its arguments only once its command is named."""
    has_own_dispatch = (
        type(action).__call__ is not argparse._SubParsersAction.__call__
        or type(parser).parse_known_args is not argparse.ArgumentParser.parse_known_args
    )
    is_empty = all(HELP in each.option_strings for each in parser._actions)
    return is_empty and (like_its_siblings or has_own_dispatch or not parser._actions)


def exclusions(parser: Any, keys: dict[Any, str]) -> list[Json]:
    rules = []
    for group in parser._mutually_exclusive_groups:
        members = [keys[action] for action in group._group_actions if action in keys]
        if len(members) > 1:
            rules.append({"at_most_one": members})
        if members and getattr(group, "save_required", group.required):
            rules.append({"at_least_one": members})
    return rules


def syntax(parser: Any, ancestors: list[Any]) -> Json:
    """Each ancestor reads a subcommand's words first, so its special characters apply too."""
    chain = [parser, *ancestors]
    file_prefixes = {prefix for each in chain for prefix in each.fromfile_prefix_chars or ""}
    flag_prefixes = {prefix for each in chain for prefix in each.prefix_chars} - {"-"}
    # A REMAINDER keeps a `--` or loses it, depending on what precedes it and on the version of Python.
    has_remainder = any(actions.nargs_of(action) == argparse.REMAINDER for action in positionals_of(parser))
    return {
        "like": "argparse",
        "double_dash": "unknown" if has_remainder else None,
        "negative_numbers": not parser._has_negative_number_optionals,
        "more_hazards": [
            *({"argument_file": prefix} for prefix in sorted(file_prefixes)),
            *({"flag_prefix": prefix} for prefix in sorted(flag_prefixes)),
        ],
    }
