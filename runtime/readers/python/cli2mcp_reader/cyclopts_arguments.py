"""The arguments of a cyclopts command, as the model's options and positionals."""

from __future__ import annotations

import os
import typing
from inspect import Parameter

from .report import choices_of, compact, detail, exactly, kind_of, literal, many

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from .report import Json


def parameters(arguments: Any, has_settings: bool) -> tuple[list[Json], list[Json]]:
    """Most arguments can be given by place or by flag. The required ones get a place, as people write them."""
    leaves = [each for each in arguments if is_parsed(each) and not each.children and not takes_any_key(each)]
    # What precedes `*args` cannot be passed over.
    needs_places = any(each.field_info.kind is Parameter.VAR_POSITIONAL and is_parsed(each) for each in leaves)
    options: list[Json] = []
    positionals: list[Json] = []
    for argument in leaves:
        flags = [name for name in argument.parameter.name or () if name.startswith("-")]
        is_filled = has_settings or any(name in os.environ for name in argument.parameter.env_var or ())
        is_required = bool(argument.required) and not is_filled
        is_next = argument.index == len(positionals)
        prefers_place = is_next and is_required and argument.token_count() == (1, False)
        shared = compact(
            help=argument.parameter.help,
            default=None if is_filled else detail(default, argument),
            required=is_required,
            hidden=not argument.show,
        )
        only_by_place = argument.field_info.kind in (Parameter.POSITIONAL_ONLY, Parameter.VAR_POSITIONAL)
        if only_by_place or prefers_place or (needs_places and argument.index is not None):
            positionals.append({**shared, **positional(argument, is_required)})
        elif flags:
            options.append({**shared, **option(argument, flags), **compact(by_place=argument.index is not None)})
    return options, positionals


def is_parsed(argument: Any) -> bool:
    return bool(argument.parse if hasattr(argument, "parse") else argument.parameter.parse)


def takes_any_key(argument: Any) -> bool:
    """`**kwargs` and a dictionary have a flag for each key, which only the extra arguments can hold."""
    hint = without_none(argument.hint)
    return argument.field_info.kind is Parameter.VAR_KEYWORD or dict in (hint, typing.get_origin(hint))


def option(argument: Any, flags: list[str]) -> Json:
    count, is_list = argument.token_count()
    if count == 0:
        is_counter = getattr(argument.parameter, "count", False)
        negations = [] if is_counter else list(argument.negatives)
        return compact(flags=flags, negations=negations, repeat="yes" if is_counter or is_list else "no")
    return compact(
        flags=flags,
        arity=exactly(count),
        repeat="yes" if is_list else "no",
        greedy=bool(is_list and argument.parameter.consume_multiple),
        value=detail(value_type, argument),
    )


def positional(argument: Any, is_required: bool) -> Json:
    count, is_list = argument.token_count()
    is_list = is_list or argument.field_info.kind is Parameter.VAR_POSITIONAL
    arity = many(int(is_required)) if is_list else exactly(count or 1)
    return compact(label=argument.field_info.name, arity=arity, value=detail(value_type, argument))


def default(argument: Any) -> Any:
    value = argument.field_info.default
    # An enum's member is chosen by its name.
    if hasattr(type(value), "__members__"):
        return argument.parameter.name_transform(value.name)
    return None if isinstance(value, (list, tuple)) and hasattr(value[:1] and value[0], "name") else literal(value)


def value_type(argument: Any) -> Json:
    return {} if argument.parameter.converter else hinted_type(argument.hint, argument.parameter.name_transform)


def hinted_type(hint: Any, transform: Any) -> Json:
    hint = without_none(hint)
    origin, inner = typing.get_origin(hint), typing.get_args(hint)
    if origin is typing.Literal:
        return compact(choices=choices_of(inner))
    if origin is tuple and ... not in inner:
        kinds = [hinted_type(place, transform).get("kind", "string") for place in inner]
        return {"kind": kinds[0]} if len(set(kinds)) == 1 else {"kinds_by_place": kinds}
    if isinstance(origin, type) and issubclass(origin, typing.Iterable) and inner:
        return hinted_type(inner[0], transform)
    if hasattr(hint, "__members__"):
        return compact(choices=choices_of([transform(name) for name in hint.__members__]))
    if isinstance(hint, type) and issubclass(hint, os.PathLike):
        return {"label": "PATH"}
    return compact(kind="boolean" if hint is bool else kind_of(hint))


def without_none(hint: Any) -> Any:
    """`X` for `X | None`, and for `Annotated[X, ...]`."""
    inner = typing.get_args(hint)
    if hasattr(hint, "__metadata__"):
        return without_none(inner[0])
    others = [each for each in inner if each is not type(None)]
    is_optional = len(inner) == 2 and len(others) == 1 and "Union" in str(typing.get_origin(hint))
    return without_none(others[0]) if is_optional else hint
