"""Turn a command line into the typed call that a person would make of it, given the program's spec file."""

import re
import tomllib


def compact(name):
    return re.sub(r"[^a-z0-9]", "", name.lower())


class Miss(Exception):
    """Why an example cannot be made as a typed call."""


class Spec:
    def __init__(self, text):
        self.commands = {}
        for entry in tomllib.loads(text).get("command", []):
            path = () if entry["path"] == "." else tuple(entry["path"].split())
            known = self.commands.setdefault(path, {"parameter": []})
            known.update(entry, parameter=known["parameter"] + entry.get("parameter", []))
        self.children = {}
        for path, command in self.commands.items():
            for word in [*path[-1:], *command.get("aliases", [])] if path else []:
                self.children.setdefault(path[:-1], {}).setdefault(word, path)

    def option(self, path, flag):
        """(option, whether the flag turns it on), from the command or else its ancestors."""
        default = self.commands[path].get("default-subcommand")
        places = [path[:n] for n in range(len(path), -1, -1)] + ([(*path, default)] if default else [])
        for place in places:
            for option in self.commands.get(place, {}).get("parameter", []):
                if flag in [option.get("flag"), *option.get("aliases", [])]:
                    return option, True
                if flag in option.get("negations", []):
                    return option, False
        return None

    def positionals(self, path):
        return [p for p in self.commands[path]["parameter"] if "positional" in p]


def flags_in(spec, path, word):
    """The (option, on, attached value) that one word spells."""
    flag, equals, value = word.partition("=")
    if found := spec.option(path, flag):
        return [(*found, value if equals else None)]
    if word.startswith("--no-") and (found := spec.option(path, "--" + word[5:])):
        return [(found[0], False, None)]
    letters = []
    for at, letter in enumerate("" if word.startswith("--") else word[1:], 2):
        if not (found := spec.option(path, "-" + letter)):
            break
        takes_value = found[0].get("takes", "nothing") != "nothing"
        letters.append((*found, word[at:] or None if takes_value else None))
        if takes_value or at == len(word):
            return letters
    raise Miss(f"no parameter for {flag}")


def is_flag(word):
    return word.startswith("-") and word != "-"


def read(spec, words):
    """(command path, [(option, value)], plain words, how many of those stand before `--`)."""
    path, options, plain, before, words = (), [], [], None, list(words)
    while words:
        word, slots = words.pop(0), spec.positionals(path)
        takes_rest = any(p.get("takes-rest") for p in slots[: len(plain) + 1]) and plain
        if before is not None or takes_rest:
            plain += [] if word == "--" and before is None else [word]
        elif word == "--":
            before = len(plain)
        elif is_flag(word) and not (re.fullmatch(r"-[\d.]+", word) and not spec.option(path, word[:2])):
            for option, on, value in flags_in(spec, path, word):
                options.append((option, value_of(option, on, value, words, spec.children.get(path, {}))))
        elif word in spec.children.get(path, {}) and len(plain) <= sum(bool(p.get("before-subcommand")) for p in slots):
            options += list(zip(slots, plain, strict=False))
            path, plain = spec.children[path][word], []
        else:
            plain.append(word)
    return path, options, plain, before


def value_of(option, on, attached, words, commands):
    takes, values = option.get("takes", "nothing"), [] if attached is None else [attached]
    if not on or (takes == "nothing" and "count" not in option):
        attached = attached and attached.strip("{}")
        if attached not in (None, "true", "false"):
            raise Miss(f"{option['flag']} is shown as a switch")
        return on and attached != "false"
    if takes == "optional":
        follows = words and not is_flag(words[0]) and words[0] not in commands and not option.get("attached-only")
        return attached if attached is not None else words.pop(0) if follows else True
    if end := option.get("terminator"):
        while words and (word := words.pop(0)) not in (end, "+"):
            values.append(word)
        return values
    least = option.get("count", option.get("min-count", 1))
    most = option.get("count", option.get("max-count", 99 if takes == "many" else 1))
    while words and len(values) < most and (len(values) < least or not is_flag(words[0])):
        values.append(words.pop(0))
    if len(values) < least:
        raise Miss(f"{option['flag']} is shown as needing a value")
    return values[0] if most == 1 else values


def place(slots, plain, before, given):
    """Share the plain words out among the positionals, as a person reading the schema would."""
    slots = [slot for slot in slots if not given & set(slot.get("replaced-by", []))]
    cut = next((at for at, slot in enumerate(slots) if slot.get("after-separator")), None)
    if before is not None and cut is not None:
        return place(slots[:cut], plain[:before], None, given) + place(slots[cut:], plain[before:], None, given)
    pairs = []
    for at, slot in enumerate(slots):
        later = slots[at + 1 :]
        many, needed = slot.get("takes") == "many", sum(bool(s.get("required")) for s in later)
        kept = max(needed, sum(s.get("takes") != "many" for s in later) if many else 0)
        spare = len(plain) - (kept if len(plain) > kept else needed)
        if plain and (spare > 0 or slot.get("required")):
            size = slot.get("count") or (max(spare, 1) if many else 1)
            pairs.append((slot, plain[:size] if many or size > 1 else plain[0]))
            plain = plain[size:]
    if plain:
        raise Miss(f"no parameter for the word {plain[0]}")
    return pairs


def name_of(parameter, properties):
    label = parameter.get("name") or parameter.get("flag") or parameter["positional"]
    bare = label.lstrip("-")
    wanted = (
        [label + "_arg", label] if "positional" in parameter else [bare, "flag_" + bare, *parameter.get("aliases", [])]
    )
    for spelling in wanted:
        exact = re.sub(r"\W+", "_", spelling).strip("_")
        loose = [name for name in properties if len(compact(name)) > 1 and compact(name) == compact(spelling)]
        if exact in properties or loose:
            return exact if exact in properties else loose[0]
    if "positional" in parameter and (
        near := [
            n for n in properties if compact(label).startswith(compact(n)) or compact(n).startswith(compact(label))
        ]
    ):
        return near[0]
    raise Miss(f"{label} is not in the schema")


def fitted(value, schema):
    """A placeholder becomes a value that the schema allows; a literal stays as it is."""
    if isinstance(value, list):
        return [fitted(item, schema.get("items", schema)) for item in value]
    if not isinstance(value, str):
        return value
    schema = schema.get("items", schema)
    text = value.replace("{{", "").replace("}}", "")
    if "{{" in value and "enum" in schema and text not in schema["enum"]:
        return schema["enum"][0]
    if "{{" in value and not re.search(r"\d", text):
        return {"integer": schema.get("minimum") or 1, "number": 1, "boolean": True}.get(schema.get("type"), text)
    return text


def typed_call(spec, tools, program, example):
    path, options, plain, before = read(spec, example["words"])
    if (default := spec.commands[path].get("default-subcommand")) and path not in tools:
        path = (*path, default)
    stray = plain and re.fullmatch(r"[a-z][a-z-]*", plain[0])
    if stray and program["commands"] and (not path or plain[0] in example["page"][len(path) :]):
        raise Miss(f"no command {' '.join([*path, plain[0]])}")
    if not (tool := tools.get(path)):
        raise Miss(f"no tool for `{' '.join([*path, *plain[:1]])}`")
    properties, values = tool["inputSchema"].get("properties", {}), {}
    given = {option.get("flag") for option, _ in options}
    for parameter, value in options + place(spec.positionals(path), plain, before, given):
        name = name_of(parameter, properties)
        schema = properties[name]
        if isinstance(value, str) and schema.get("type") == "array" and parameter.get("delimiter"):
            value = value.split("," if parameter["delimiter"] == "csv" else parameter["delimiter"])
        values.setdefault(name, []).append(fitted(value, schema))
    return tool["name"], {name: joined(sent, properties[name]) for name, sent in values.items()}


def joined(sent, schema):
    if all(value is True for value in sent):
        return (
            len(sent)
            if schema.get("type") == "integer" and len(sent) > 1
            else 1
            if schema.get("type") == "integer"
            else True
        )
    if schema.get("items", {}).get("type") == "array":
        return sent
    flat = [item for value in sent for item in (value if isinstance(value, list) else [value])]
    return sent[0] if len(sent) == 1 else flat
