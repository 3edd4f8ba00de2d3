"""One of awscli's argument tables, as the model's options and positionals."""

from __future__ import annotations

import html
import re
import sys

from .argparse_actions import option, positional
from .report import compact, detail, first_sentence

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from .report import Json

KINDS = {"integer": "integer", "int": "integer", "long": "integer", "float": "number", "double": "number"}
LABELS = {"map": "KEY=VALUE,...", "timestamp": "TIMESTAMP", "blob": "BYTES|fileb://FILE"}
MAX_HELP_CHARS = 110
MAX_NAMES_SHOWN = 8
MARKUP = re.compile(r"</?(?:[a-z]+)(?: [^<>]*)?/?>|``")


def parameters(table: Any, global_flags: list[str]) -> Json:
    """The fields of a command that its arguments decide."""
    parser = sys.modules["awscli.clidriver"].ArgTableArgParser(table)
    by_name = {name: argument for argument in table.values() for name in (argument.cli_name, argument.name)}
    options, positionals = [], []
    by_destination: dict[str, list[Json]] = {}
    for action in parser._actions:
        argument = by_name.get((action.option_strings or [action.dest])[0])
        # The table's own text is read instead, which has no `%` fields.
        action.help = None
        if not action.option_strings:
            positionals.append(described(positional(action, parser), argument, table))
        # The root's parser reads the whole line first, and takes any prefix of its own flags.
        elif not any(flag.startswith(action.option_strings[0]) for flag in global_flags) and (
            found := option(action, parser)
        ):
            options.append(described(found, argument, table))
            if found.get("repeat") == "unknown":
                by_destination.setdefault(action.dest, []).append(found)
    join_spellings(options, by_name)
    for each in options:
        each.update(compact(sets_others=each["flags"][0] == "--cli-input-json"))
        if positionals and "many" in each["arity"]:
            each["trails"] = True
    syntax = {"like": "awscli", "more_hazards": [{"reserved_word": "help"}]} if positionals else {"like": "awscli"}
    ordered = [ordered_list(name, members) for name, members in by_destination.items() if len(members) > 1]
    return {"options": options, "syntax": syntax, **compact(positionals=positionals, ordered=ordered)}


def join_spellings(options: list[Json], by_name: dict[str, Any]) -> None:
    """Make one option of those that set the same thing, so that `false` and a rule reach every spelling."""
    by_flag = {each["flags"][0]: each for each in options}
    shown = {member_of(by_name.get(flag)): each for flag, each in by_flag.items() if not each.get("hidden")}
    for flag, each in by_flag.items():
        negation = by_flag.get(f"--no-{flag[2:]}")
        member = member_of(by_name.get(flag))
        # A structure of one boolean is `--x [VALUE]` and `--no-x`.
        if negation and each["arity"] == "optional":
            each.update(negations=negation["flags"])
            options.remove(negation)
        elif each.get("hidden") and member in shown and member and each["arity"] != "switch":
            shown[member]["flags"].append(flag)
            options.remove(each)


def ordered_list(name: str, members: list[Json]) -> Json:
    """`--exclude` and `--include` add to one list, in which the later wins."""
    for member in members:
        member["repeat"] = "yes"
    return {"name": name, "flags": [member["flags"][0] for member in members]}


def described(parameter: Json, argument: Any, table: Any) -> Json:
    if argument is None:
        return parameter
    if is_undocumented(argument):
        # A former name is of no use, but people do write the service's own `--max-results`.
        member = member_of(argument)
        is_former_name = any(member_of(other) == member and not is_undocumented(other) for other in table.values())
        parameter["hidden" if is_former_name or "flags" not in parameter else "rare"] = True
    is_switch = parameter["arity"] == "switch"
    # The negation of a switch repeats its text.
    is_negation = is_switch and argument.group_name and argument.name == f"no-{argument.group_name}"
    parameter["help"] = "" if is_negation else sentence(argument.documentation, MAX_HELP_CHARS)
    if not is_switch and not parameter.get("value", {}).get("choices"):
        parameter["value"] = detail(value_type, argument) or {}
    return parameter


def is_undocumented(argument: Any) -> bool:
    return bool(getattr(argument, "_UNDOCUMENTED", False))


def member_of(argument: Any) -> object:
    """The member of the request that it sets."""
    return getattr(argument, "_serialized_name", None)


def value_type(argument: Any) -> Json:
    shape: Any = getattr(argument, "argument_model", None)
    if shape is not None and shape.type_name == "list":
        shape = shape.member
    type_name = shape.type_name if shape is not None else ""
    if type_name == "structure" and shape.members:
        return {"label": ",".join(shown([f"{name}=" for name in shape.members])) + " or JSON"}
    # Only the service checks these, and it may know more than this release does.
    known = getattr(shape, "enum", None)
    label = "|".join(shown(known)) if known else LABELS.get(type_name, "")
    return compact(kind=KINDS.get(type_name) or KINDS.get(argument.cli_type_name), label=label)


def shown(names: list[str]) -> list[str]:
    return names if len(names) <= MAX_NAMES_SHOWN else [*names[:MAX_NAMES_SHOWN], "..."]


def sentence(documentation: object, limit: int) -> str:
    """The start of a text in HTML or reStructuredText, after any notice that leads it."""
    text = re.sub(r"(?s)^\s*<(note|important)>.*?</\1>(?=.*\w)", "", str(documentation or ""))
    text = text.lstrip().partition("</p>")[0].partition("\n\n")[0]
    return first_sentence(html.unescape(MARKUP.sub("", text)), limit)
