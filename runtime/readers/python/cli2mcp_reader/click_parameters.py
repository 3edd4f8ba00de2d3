"""Click's and Typer's parameters, as the model's options and positionals."""

from __future__ import annotations

from .report import choices_of, compact, detail, exactly, kind_of, literal, many

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from .report import Json

KINDS = {"IntParamType": "integer", "FloatParamType": "number", "BoolParamType": "boolean"}

_types_read: dict[int, tuple[Any, Json]] = {}
"""By the id of a converter, which is held so that the id stays its own. Most parameters share a few."""


def option(parameter: Any, ctx: Any, help_text: str) -> Json:
    counts = getattr(parameter, "count", False)
    is_switch = parameter.is_flag or counts
    value = {} if is_switch else detail(value_type, parameter) or {}
    if getattr(parameter, "hide_input", False):
        value["secret"] = True
    # Nobody can answer a prompt, so a call must make it unnecessary.
    prompt = getattr(parameter, "prompt", None)
    prompts = prompt is not None and getattr(parameter, "prompt_required", True)
    arity: str | Json = "switch" if is_switch else exactly(parameter.nargs)
    if arity == "one" and getattr(parameter, "_flag_needs_value", False) and prompt is None:
        arity = "optional"
    # The default of a flag that turns a setting off is that of the setting, not of the flag.
    turns_off = not parameter.secondary_opts and getattr(parameter, "flag_value", None) is False
    shows_default = not is_switch or (getattr(parameter, "is_bool_flag", False) and not turns_off)
    return compact(
        flags=list(parameter.opts),
        negations=list(parameter.secondary_opts),
        help=help_text,
        arity=arity,
        repeat="yes" if parameter.multiple or counts else "no",
        value=value,
        default=detail(default, parameter, ctx) if shows_default else None,
        required=detail(is_required, parameter, ctx, prompts),
        hidden=getattr(parameter, "hidden", False),
    )


def positional(parameter: Any, ctx: Any, help_text: str) -> Json:
    required = bool(detail(is_required, parameter, ctx, False))
    return compact(
        label=parameter.name or parameter.opts[0],
        help=help_text,
        arity=many(int(required)) if parameter.nargs < 0 else exactly(parameter.nargs),
        value=detail(value_type, parameter),
        default=detail(default, parameter, ctx),
        required=required,
    )


def is_required(parameter: Any, ctx: Any, prompts: bool) -> bool:
    return (prompts or lacks_value(parameter, ctx)) and not parameter.resolve_envvar_value(ctx)


def lacks_value(parameter: Any, ctx: Any) -> bool:
    """Whether it is required and no default satisfies that."""
    if not parameter.required or parameter.name in (ctx.default_map or ()):
        return False
    if callable(parameter.default):
        return False
    return getattr(parameter, "is_flag", False) or literal(parameter.default) is None


def default(parameter: Any, ctx: Any) -> Any:
    """The declared default, unless the environment or a configuration file replaces it."""
    if parameter.name in (ctx.default_map or ()) or parameter.resolve_envvar_value(ctx):
        return None
    normalize = getattr(getattr(parameter, "type", None), "normalize_choice", None)
    if normalize is None or literal(parameter.default) is None:
        return literal(parameter.default)
    # An enum's member is chosen by its name or by its value, as the framework sees fit.
    if isinstance(parameter.default, (list, tuple)):
        return [choice_word(each, normalize) for each in parameter.default]
    return choice_word(parameter.default, normalize)


def choice_word(choice: Any, normalize: Any) -> Any:
    return choice if type(choice) is str or not normalize else normalize(choice, None)


def value_type(parameter: Any) -> Json:
    descriptor = getattr(parameter, "type_descriptor", None)
    if descriptor:
        value = annotated_type(descriptor.annotation, descriptor.parameter_info)
    else:
        converter = parameter.type
        if id(converter) not in _types_read:
            _types_read[id(converter)] = converter, converted_type(converter)
        value = dict(_types_read[id(converter)][1])
    if parameter.metavar:
        value["label"] = str(parameter.metavar)
    return value


def of_places(places: list[Json]) -> Json:
    """The type of a tuple."""
    if all(place == places[0] for place in places):
        return places[0]
    kinds = [place.get("kind", "string") for place in places]
    return {"kind": kinds[0]} if len(set(kinds)) == 1 else {"kinds_by_place": kinds}


def converted_type(converter: Any) -> Json:
    """What a `click.ParamType` accepts."""
    if getattr(converter, "is_composite", False) and getattr(converter, "types", None):
        return of_places([converted_type(place) for place in converter.types])
    # A subclass with its own `convert` may accept more than its base does.
    package = getattr(converter.convert, "__module__", None) or ""
    if not {"click", "_click", "typer"}.intersection(package.split(".")):
        return {}
    bases = [base.__name__ for base in type(converter).__mro__]
    if hasattr(converter, "choices"):
        normalize = getattr(converter, "normalize_choice", None)
        return compact(choices=choices_of([choice_word(each, normalize) for each in converter.choices]))
    if "DateTime" in bases:
        return date_type(converter.formats)
    if "Path" in bases or "File" in bases:
        return {"label": converter.name.upper()}
    kind = next((KINDS[base] for base in bases if base in KINDS), None) or kind_of(getattr(converter, "func", None))
    if getattr(converter, "clamp", False):
        return compact(kind=kind)
    return compact(kind=kind, minimum=bound(converter, "min", kind, 1), maximum=bound(converter, "max", kind, -1))


def date_type(formats: Any) -> Json:
    return {"label": "|".join(formats or ("%Y-%m-%d", "%Y-%m-%dT%H:%M:%S", "%Y-%m-%d %H:%M:%S"))}


def bound(converter: Any, end: str, kind: str | None, inwards: int) -> Any:
    limit = literal(getattr(converter, end, None))
    is_open = getattr(converter, f"{end}_open", False)
    return limit + inwards if limit is not None and is_open and kind == "integer" else limit


def annotated_type(annotation: Any, info: Any) -> Json:
    """What Typer accepts, in the versions that keep an annotation in place of a `ParamType`.

    What those derive from it is private and changes with each release, so only the annotation itself and the
    arguments of `typer.Option` are read.
    """
    import typing

    if getattr(info, "parser", None) is not None:
        return {}
    origin, inner = typing.get_origin(annotation), typing.get_args(annotation)
    if origin is typing.Literal:
        return compact(choices=choices_of([getattr(choice, "value", choice) for choice in inner]))
    if origin is tuple and ... not in inner:
        return of_places([annotated_type(place, None) for place in inner])
    if origin is not None:
        # A list, a value that may be None, or one with metadata.
        types = inner[:1] if hasattr(annotation, "__metadata__") else set(inner) - {..., type(None)}
        return annotated_type(next(iter(types)), info) if len(types) == 1 else {}
    bases = [base.__name__ for base in getattr(annotation, "__mro__", ())]
    if "Enum" in bases:
        return compact(choices=choices_of([member.value for member in annotation]))
    if "datetime" in bases:
        return date_type(getattr(info, "formats", None))
    if "PurePath" in bases:
        takes = (getattr(info, "file_okay", True), getattr(info, "dir_okay", True))
        return {"label": {(True, False): "FILE", (False, True): "DIRECTORY"}.get(takes, "PATH")}
    kind = "boolean" if annotation is bool else kind_of(annotation)
    if getattr(info, "clamp", False):
        return compact(kind=kind)
    return compact(kind=kind, minimum=bound(info, "min", kind, 1), maximum=bound(info, "max", kind, -1))
