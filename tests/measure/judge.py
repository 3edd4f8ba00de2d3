"""Compare one tool's schema with the facts about its command."""

import re
from collections import Counter
from collections.abc import Callable, Iterator

OWN_PARAMETERS = {"stdin_text", "working_dir", "extra_args", "pipe", "stdin", "cwd", "help", "version"}
MOST_INHERITED = 40


def compact(name: str) -> str:
    return re.sub(r"[^a-z0-9]", "", name.lower())


def branches(schema: dict) -> Iterator[tuple[str, dict]]:
    options = schema.get("anyOf") or schema.get("oneOf") or [schema]
    for option in options:
        kinds = option.get("type", "string")
        for kind in kinds if isinstance(kinds, list) else [kinds]:
            if kind != "null":
                yield kind, option


def shape(schema: dict) -> tuple[bool, set[str], list | None]:
    """(is a list, scalar types, enum or None) of a property schema."""
    is_list, kinds, enum = False, set(), None
    for kind, option in branches(schema):
        if kind == "array":
            items = option.get("items")
            _, inner, enum = shape(items if isinstance(items, dict) else {})
            is_list, kinds = True, kinds | inner
        else:
            kinds.add(kind)
            enum = option.get("enum", enum)
    return is_list, kinds, enum


def judge(fact: dict, schema: dict, required: bool) -> tuple[str, str]:
    """('exact' | 'loose' | 'wrong', why). Loose schemas say too little; wrong ones mislead."""
    is_list, kinds, enum = shape(schema)
    value, kind, choices = fact.get("value"), fact.get("type"), fact.get("choices")
    offered = {str(choice).lower() for choice in enum or ()} - {"", "none"}
    known = {str(choice).lower() for choice in choices or ()} - {"", "none"}
    if required and fact.get("required") is False:
        return "wrong", "falsely required"
    if value is None:
        return "exact", ""
    if value == "none":
        if is_list or not kinds <= {"boolean", "integer"} or (kinds == {"integer"} and fact.get("repeat") is False):
            return "wrong", "a flag, shown as taking a value"
        return ("loose", "a counter") if fact.get("repeat") and "integer" not in kinds else ("exact", "")
    if kinds == {"boolean"} and kind != "boolean" and known != {"true", "false"}:
        return (
            ("loose", "its value is optional") if value == "optional" else ("wrong", "takes a value, shown as a flag")
        )
    if kind == "string" and not choices and kinds <= {"integer", "number"}:
        return "wrong", "text, shown as a number"
    if kind == "number" and kinds == {"integer"}:
        return "wrong", "a number, shown as an integer"
    if enum and choices is not None and (not known or known - offered):
        return "wrong", "its enum forbids valid values"
    several = value == "many" or fact.get("repeat")
    if is_list and not several and fact.get("repeat") is False:
        return "wrong", "one value, shown as a list"
    if several and not is_list:
        return "loose", "takes several values"
    if kind in ("integer", "number", "boolean") and kind not in kinds and not known:
        return "loose", f"is {kind}"
    if known and offered != known and kinds != {"boolean"}:
        return "loose", "has choices"
    if fact.get("required") and not required:
        return "loose", "is required"
    return "exact", ""


def claim(free: list[str], spellings: list[str]) -> str | None:
    """Take from `free` the property that one of the spellings names."""
    for spelling in spellings:
        bare = spelling.lstrip("-")
        for name in free:
            stem = re.sub(r"^(flag|opt|option)_", "", name).strip("-_")
            if bare in (name.strip("-_"), stem) or (len(bare) > 1 and compact(bare) in (compact(name), compact(stem))):
                free.remove(name)
                return name
    return None


def spellings(option: dict) -> list[str]:
    longs = [flag for flag in option["flags"] if len(flag) > 2]
    shorts = [flag for flag in option["flags"] if len(flag) == 2]
    return [*longs, *option.get("negation", []), *filter(None, [option.get("dest")]), *shorts]


def score_leaf(
    leaf: dict, ancestors: list[dict], tool: dict | None, tally: Counter, say: Callable[[str], None]
) -> None:
    positionals = [
        {**p, "value": "many" if p.get("variadic") else "one", **({"repeat": p["variadic"]} if "variadic" in p else {})}
        for p in leaf.get("positionals", [])
    ]
    own_flags = {flag for option in leaf["options"] for flag in option["flags"] if len(flag) > 2}
    inherited = [o for a in ancestors for o in a["options"] if not own_flags & set(o["flags"])]
    inherited = list({o["flags"][0]: o for o in inherited}.values())  # several ancestors may declare one option
    counted = inherited if len(inherited) <= MOST_INHERITED else []
    tally.update(leaves=1, parameters=len(leaf["options"]) + len(positionals), inheritable=len(counted))
    if tool is None:
        return say("no tool")
    schema = tool["inputSchema"]
    properties, required = schema.get("properties", {}), schema.get("required", [])
    free = list(properties)
    tally.update(commands=1, listed=1 + len(properties))

    pairs = [(option["flags"][0], option, claim(free, spellings(option))) for option in leaf["options"]]
    switches = {flag: name for _, o, name in pairs if name and o.get("value") == "none" for flag in o["flags"]}
    for index, (label, option, name) in enumerate(pairs):  # --x and --no-x may share one boolean
        if name is None and option.get("value") == "none":
            twins = ["--" + f[5:] if f.startswith("--no-") else "--no-" + f[2:] for f in option["flags"]]
            pairs[index] = (label, option, next((switches[t] for t in twins if t in switches), None))
    by_name = [
        claim(free, [p["name"] + "_arg", p["name"], p["name"].split("|")[0], p["name"] + "s", p["name"].rstrip("s")])
        for p in positionals
    ]
    got = {flag for option in inherited if claim(free, spellings(option)) for flag in option["flags"]}
    got |= {"--" + flag[5:] if flag.startswith("--no-") else "--no-" + flag[2:] for flag in got}
    tally["inherit"] += sum(option["flags"][0] in got for option in counted)
    for command in [leaf, *ancestors]:
        accepted = [s for option in command["options"] for s in spellings(option)] + command.get("hidden_options", [])
        while claim(free, accepted):
            pass
    free = [name for name in free if name not in OWN_PARAMETERS]
    unnamed = [name for name in free if shape(properties[name])[1] != {"boolean"}]
    for positional, name in zip(positionals, by_name, strict=True):
        if name is None and unnamed:
            name = unnamed.pop(0)
            free.remove(name)
        pairs.append((positional["name"], positional, name))
    if "positionals" not in leaf:
        free = [name for name in free if name not in unnamed[:5]]

    for label, fact, name in pairs:
        if name is None:
            say(f"{label}: missing")
            continue
        verdict, why = judge(fact, properties[name], name in required)
        tally.update(["found", verdict])
        if verdict != "exact":
            say(f"{label}: {verdict}: {why}")
    if not any(command.get("open") for command in [leaf, *ancestors]):
        for name in free:
            tally["wrong"] += 1
            say(f"{name}: wrong: invented")
