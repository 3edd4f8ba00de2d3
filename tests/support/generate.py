"""Seeded values for the parameters of a tool. Set ROUND_TRIP_SEED to get others."""

import os
import random

ORDINARY = ["plain", "two words", "a=b", "src/main.rs", "é漢😀", "*.txt", "3.10", "it's"]
PIECES = [
    *("-", "--", "-x", "-1", "-1.5", "-h", "--help", "--name", "--name=a", "--no-cache", "--profile", "=", "+x", "@f"),
    *("", " ", "a b", "\n", "\t", "\\", "'", '"', '"q"', ",", "*", "$HOME", "%s", "é漢😀", "item", "add-new"),
    *("true", "false", "null", "help", "007", "1e3", "0x10", "plain", "[12]", "[]", ";", "{}"),
]


def seeded(seed):
    return random.Random(seed + os.environ.get("ROUND_TRIP_SEED", ""))


def ordinary(rng):
    """Text that any program must get."""
    return rng.choice(ORDINARY)


def awkward(rng):
    """Text that some parsers cannot be given."""
    return ordinary(rng) if rng.random() < 0.5 else "".join(rng.choices(PIECES, k=rng.choice([1, 1, 2])))


def value_for(rng, schema, text):
    kind = schema["type"]
    if "enum" in schema:
        return rng.choice(schema["enum"])
    if kind == "array":
        return [value_for(rng, schema["items"], text) for _ in range(schema.get("maxItems") or rng.randint(1, 3))]
    if kind == "string":
        return text(rng)
    value = rng.choice({"integer": [0, 7, -3], "number": [2, -0.5, 1.25], "boolean": [True, False]}[kind])
    return max(schema.get("minimum", value), min(schema.get("maximum", value), value))
