"""Reads absl's flags when it is about to print its help, which shows only those of the main module."""

from __future__ import annotations

import sys

from .report import Report, choices_of, compact, conclude, detail, literal, many

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from .report import Json

KINDS = {"int": "integer", "float": "number"}
DELIMITERS = {"comma": "perhaps_csv", "whitespace": {"char": " "}}
PLAIN_WORDS = {"label": "args", "arity": many(0), "help": "Plain arguments, if it takes any."}


def install(app: Any) -> None:
    def watched(*args: Any, **kwargs: Any) -> None:
        conclude(lambda: read(app.flags.FLAGS))

    app.usage = watched


def read(flags: Any) -> Report:
    report = Report("absl", sys.argv[1:])
    shown = {flag.name for flag in flags.get_key_flags_for_module(sys.argv[0])}
    options = {}
    for module, declared in sorted(flags.flags_by_module_dict().items()):
        for flag in declared:
            # A console script declares none itself.
            is_rare = bool(shown) and flag.name not in shown
            options[flag.name] = {**option(flag), **compact(hidden=module.startswith("absl."), rare=is_rare)}
    for name in list(options):
        if original := original_of(flags[name]):
            alias = options.pop(name)
            for key in ("flags", "negations"):
                options[original][key] = [*options[original].get(key, ()), *alias.get(key, ())]
    # absl reads this one before it parses, and so may not declare it.
    options["flagfile"] = {"flags": ["--flagfile"], "arity": "one", "hidden": True, "sets_others": True}
    report.root = {
        "description": sys.modules["__main__"].__doc__ or "",
        "options": list(options.values()),
        "positionals": [PLAIN_WORDS],
        "syntax": {"like": "absl"},
    }
    return report


def original_of(flag: Any) -> str | None:
    """The name of the flag that this one is an alias for."""
    is_alias = type(flag).__name__ == "_FlagAlias" and flag.help.startswith("Alias for --")
    return str(flag.help[len("Alias for --") : -1]) if is_alias else None


def option(flag: Any) -> Json:
    # That a flag is required is known only from the message of the check.
    is_required = any("value other than None" in str(getattr(check, "message", "")) for check in flag.validators)
    return compact(
        flags=[f"--{flag.name}", *([f"-{flag.short_name}"] if flag.short_name else [])],
        negations=[f"--no{flag.name}"] if flag.boolean else [],
        help="" if flag.help == "(no help available)" else flag.help.partition(";\n    repeat this option")[0],
        arity="switch" if flag.boolean else "one",
        repeat="yes" if flag.flag_type().startswith("multi ") else "no",
        value={} if flag.boolean else detail(value_type, flag.parser),
        default=detail(literal, flag.default_unparsed),
        required=is_required and flag.default is None,
    )


def value_type(parser: Any) -> Json:
    names = getattr(parser, "enum_values", None) or getattr(parser, "member_names", ())
    return compact(
        kind=KINDS.get(parser.flag_type()),
        choices=choices_of(names),
        minimum=literal(getattr(parser, "lower_bound", None)),
        maximum=literal(getattr(parser, "upper_bound", None)),
        delimiter=DELIMITERS.get(parser.flag_type().partition(" separated")[0]),
    )
