"""argparse's actions, as the model's options and positionals."""

from __future__ import annotations

import argparse

from .report import DEFAULT_PLACEHOLDER, MAX_CHOICES, choices_of, compact, detail, exactly, kind_of, literal, many

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from .report import Json

ACCUMULATING = ("_AppendAction", "_ExtendAction", "_CountAction")
REPLACING = ("_StoreAction", "_StoreConstAction", "BooleanOptionalAction")


def nargs_of(action: Any) -> Any:
    """`parse_intermixed_args` switches the positionals off while it reads the options."""
    return getattr(action, "save_nargs", None) if action.nargs == argparse.SUPPRESS else action.nargs


def option(action: Any, parser: Any) -> Json | None:
    """None if later actions have taken over all of its flags."""
    flags = [flag for flag in action.option_strings if parser._option_string_actions.get(flag) is action]
    if not flags:
        return None
    is_switch = action.nargs == 0
    negations = [flag for flag in flags if is_switch and flag.startswith("--no-") and f"--{flag[5:]}" in flags]
    flags = sorted((flag for flag in flags if flag not in negations), key=lambda flag: not flag.startswith("--"))
    # Of `--dryrun` and `--dry-run`, the second makes the better name.
    joined = flags[0].replace("-", "")
    flags.sort(key=lambda flag: -len(flag) if len(joined) > 1 and flag.replace("-", "") == joined else 0)
    only_prints = isinstance(action, (argparse._HelpAction, argparse._VersionAction))
    # The default of a `store_false` or `store_const` is that of the setting, not of this flag.
    shows_default = not is_switch or negations
    return compact(
        flags=flags,
        negations=negations,
        help=detail(help_of, action, parser),
        arity=arity(action.nargs),
        repeat=repeat(action),
        takes_dashed_values=action.nargs == argparse.REMAINDER,
        value={} if is_switch else detail(value_type, action),
        default=detail(default, action) if shows_default else None,
        required=action.required,
        hidden=only_prints or action.help == argparse.SUPPRESS,
    )


def positional(action: Any, parser: Any) -> Json:
    nargs = nargs_of(action)
    return compact(
        label=action.dest if action.dest.replace("-", "_").isidentifier() else str(action.metavar or "arg"),
        help=detail(help_of, action, parser),
        arity="one" if nargs == argparse.OPTIONAL else arity(nargs),
        value=detail(value_type, action),
        default=detail(default, action),
        required=nargs not in (argparse.OPTIONAL, argparse.ZERO_OR_MORE, argparse.REMAINDER),
        takes_rest=nargs in (argparse.REMAINDER, argparse.PARSER),
    )


def arity(nargs: Any) -> str | Json:
    if nargs is None or isinstance(nargs, int):
        return "switch" if nargs == 0 else exactly(nargs or 1)
    if nargs == argparse.OPTIONAL:
        return "optional"
    return many(int(nargs in (argparse.ONE_OR_MORE, argparse.PARSER)))


def repeat(action: Any) -> str:
    """A custom action says nothing about this, unless it inherits its behaviour."""
    bases = [base.__name__ for base in type(action).__mro__]
    if "_ExtendAction" not in bases and action.nargs in (argparse.ONE_OR_MORE, argparse.ZERO_OR_MORE):
        # Appended lists stay apart, so one list must not be written as several.
        return "no"
    if any(base in ACCUMULATING for base in bases):
        return "yes"
    behaviour = next(base.__name__ for base in type(action).__mro__ if "__call__" in vars(base))
    return "no" if behaviour in REPLACING or action.nargs == 0 else "unknown"


def default(action: Any) -> Any:
    value = getattr(action, "save_default", action.default)
    return None if value is argparse.SUPPRESS else literal(value)


def value_type(action: Any) -> Json:
    kind = kind_of(action.type)
    label = " ".join(action.metavar) if isinstance(action.metavar, tuple) else str(action.metavar or "")
    choices = action.choices
    if isinstance(choices, range) and choices and choices.step == 1 and kind == "integer":
        return compact(kind=kind, label=label, minimum=choices[0], maximum=choices[-1])
    return compact(kind=kind, label=label, choices=choices_of(choice_words(action)))


def choice_words(action: Any) -> list[str]:
    """The words that convert to the choices; none unless there is one for each."""
    try:
        if action.choices is None or len(action.choices) > MAX_CHOICES:
            return []
    except TypeError:
        pass
    try:
        words = [word_for(choice, action.type) for choice in action.choices]
    except TypeError:  # A container that only answers `in`.
        return []
    return [] if None in words else [str(word) for word in words]


def word_for(choice: Any, convert: Any) -> str | None:
    if type(choice) is str:
        return choice
    for word in (getattr(choice, "value", choice), getattr(choice, "name", choice), choice):
        try:
            if (convert or str)(str(word)) == choice:
                return str(word)
        except Exception:  # The conversion is the program's own, and may raise anything.
            continue
    return None


def help_of(action: Any, parser: Any) -> str:
    if not action.help or action.help == argparse.SUPPRESS:
        return ""
    if "%" not in action.help:
        return str(action.help)
    fields = {name: getattr(value, "__name__", value) for name, value in vars(action).items()}
    fields.update(prog=parser.prog, choices=", ".join(choice_words(action)))
    fields["default"] = action.default if action.default is None or action.nargs == 0 else DEFAULT_PLACEHOLDER
    return expand(action.help, fields)


def expand(text: Any, fields: dict[str, Any]) -> str:
    """Fill in `%(prog)s` and the like. Unlike `%`, this survives a stray percent sign."""
    import re

    def field(match: re.Match[str]) -> str:
        return str(fields.get(match[1], "")) if match[1] else "%"

    return re.sub(r"%%|%\((\w+)\)[-#0 +]?[\d.]*[a-z]", field, str(text or ""))
