"""Click's and Typer's parameters, as the model's options and positionals."""

from __future__ import annotations

from .report import choices_of, compact, exactly, kind_of, literal, many

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from .report import Json

KINDS = {"IntParamType": "integer", "FloatParamType": "number", "BoolParamType": "boolean"}


def option(parameter: Any, ctx: Any, help_text: str) -> Json:
    is_switch = parameter.is_flag or parameter.count
    value = {} if is_switch else value_type(parameter)
    if parameter.hide_input:
        value["secret"] = True
    # Nobody can answer a prompt, so a call must make it unnecessary.
    prompts = parameter.prompt is not None and getattr(parameter, "prompt_required", True)
    arity: str | Json = "switch" if is_switch else exactly(parameter.nargs)
    if arity == "one" and getattr(parameter, "_flag_needs_value", False) and parameter.prompt is None:
        arity = "optional"
    # The default of a flag that turns a setting off is that of the setting, not of the flag.
    turns_off = not parameter.secondary_opts and getattr(parameter, "flag_value", None) is False
    shows_default = not is_switch or (parameter.is_bool_flag and not turns_off)
    return compact(
        flags=list(parameter.opts),
        negations=list(parameter.secondary_opts),
        help=help_text,
        arity=arity,
        repeat="yes" if parameter.multiple or parameter.count else "no",
        value=value,
        default=default(parameter, ctx) if shows_default else None,
        required=(prompts or lacks_value(parameter, ctx)) and not parameter.resolve_envvar_value(ctx),
        hidden=getattr(parameter, "hidden", False),
    )


def positional(parameter: Any, ctx: Any, help_text: str) -> Json:
    required = lacks_value(parameter, ctx) and not parameter.resolve_envvar_value(ctx)
    return compact(
        label=parameter.name or parameter.opts[0],
        help=help_text,
        arity=many(int(required)) if parameter.nargs < 0 else exactly(parameter.nargs),
        value=value_type(parameter),
        default=default(parameter, ctx),
        required=required,
    )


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
    value = described_type(descriptor) if descriptor else converted_type(parameter.type)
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


def described_type(descriptor: Any) -> Json:
    """What Typer accepts, in the versions that keep an annotation in place of a `ParamType`."""
    info = descriptor.parameter_info
    if info.parser is not None:
        return {}
    if descriptor.is_tuple and not descriptor.is_variadic:
        return of_places([compact(kind=annotated_kind(place)) for place in descriptor.annotation.__args__])
    if descriptor.choices is not None:
        return compact(choices=choices_of([getattr(choice, "value", choice) for choice in descriptor.choices]))
    if descriptor.is_path:
        return {"label": descriptor.path_type.upper()}
    if descriptor.is_datetime:
        return date_type(info.formats)
    kind = annotated_kind(descriptor.item_type)
    if info.clamp:
        return compact(kind=kind)
    return compact(kind=kind, minimum=literal(info.min), maximum=literal(info.max))


def annotated_kind(annotation: object) -> str | None:
    return "boolean" if annotation is bool else kind_of(annotation)
