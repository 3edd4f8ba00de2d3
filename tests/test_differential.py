"""What real parsers read from generated typed calls is what was sent, and valid calls are seldom refused.

Each program prints the names and values that its parser read. The run's summary counts the refusals.
"""

import os
import shutil
import subprocess

import pytest
from support.client import OURS, text_of
from support.generate import awkward, ordinary, seeded, value_for
from support.place import BUILT, FIXTURES, need

CALLS = 60
PARSERS = FIXTURES / "parsers"
POSITIONALS = {"edges": ["title", "files"], "launch": ["title", "command"], "copy": ["source", "dest"]}
# These print their options in the order in which they read them.
KEEP_ORDER = {"getopt", "git", "cobra"}
CASES = [
    *(("getopt", shape) for shape in POSITIONALS),
    ("git", "edges"),
    ("clap", "edges"),
    ("clap", "launch"),
    *(pytest.param("cobra", shape, marks=pytest.mark.outside) for shape in ("edges", "launch")),
    *((parser, shape) for parser in ("click", "argparse") for shape in POSITIONALS),
]


@pytest.fixture(scope="session")
def cobra(tmp_path_factory):
    built = tmp_path_factory.mktemp("cobra")
    env = {"GO111MODULE": "off", "GOPATH": "/usr/share/gocode", "GOCACHE": str(built / "cache"), "CGO_ENABLED": "0"}
    build = [need("go"), "build", "-o", built / "cobra", PARSERS / "cobra.go"]
    subprocess.run(build, env={"PATH": os.environ["PATH"], "HOME": str(built), **env}, check=True)
    return built / "cobra"


def install(request, place, parser, shape):
    if parser in ("click", "argparse"):
        place.env["PARSER"] = parser
        place.install("parsers/python.py", shape)
    elif parser in ("getopt", "git"):
        need(parser)
        place.script(shape, (PARSERS / ("getopt.sh" if parser == "getopt" else "parseopt.sh")).read_text())
    else:
        shutil.copy(BUILT / "clap-parser" if parser == "clap" else request.getfixturevalue("cobra"), place.bin / shape)


def valid_call(rng, properties, shape):
    """A call that a person could also type, with everyday values."""
    options = [name for name in properties if name not in POSITIONALS[shape] and rng.random() < 0.35]
    # Such a list must end the line, and so must a command.
    options = [name for name in options if (name, shape) != ("exec", "launch")]
    first, second = POSITIONALS[shape]
    has_second = "target" not in options if shape == "copy" else rng.random() < 0.7
    names = [*options, first, *[second] * has_second]
    rng.shuffle(names)
    call = {name: value_for(rng, properties[name], ordinary) for name in names}
    for name in {"command", "exec"} & set(call):
        call[name] += rng.sample(["-n", "--name", "{}"], rng.randint(0, 2))
    return call


def any_call(rng, properties, shape):
    """Any parameters, with any values."""
    names = [name for name in properties if rng.random() < (0.85 if name in POSITIONALS[shape] else 0.3)]
    rng.shuffle(names)
    return {name: value_for(rng, properties[name], awkward) for name in names}


def meant(call, parser):
    """The values that each parameter must arrive with."""
    wanted = {}
    for name, sent in call.items():
        if name == "maybe" and sent in ("true", "false"):
            sent = [] if sent == "false" else ["" if parser in ("getopt", "git") else "bare"]
        elif isinstance(sent, bool):
            sent = ["true"] if sent else ["false"] if parser == "git" else []
        wanted[name] = sent if isinstance(sent, list) else [sent]
    return {name: values for name, values in wanted.items() if values}


def was_refused(server, shape, parser, call):
    result = server.call(shape, call)
    text = text_of(result)
    if result.get("isError"):
        # Hand-written usage does not make a positional required, so the program itself may miss one.
        assert "[exit status" not in text or "[exit status 64]" in text, f"{call} reached the parser: {text}"
        return True
    words, read = text.split("¦")[:-1], {}
    for name, value in zip(words[::2], words[1::2], strict=True):
        read.setdefault(name, []).append(value)
    wanted = meant(call, parser)
    assert read == wanted, f"{call} was read as {read}"
    if parser in KEEP_ORDER:
        in_order = [[name for name in names if name not in POSITIONALS[shape]] for names in (read, wanted)]
        assert in_order[0] == in_order[1], f"the options of {call} changed places"
    return False


@pytest.mark.parametrize(("parser", "shape"), CASES)
def test_a_call_is_read_as_it_was_sent(request, place, record_property, parser, shape):
    install(request, place, parser, shape)
    # git's parser would take a word that names a file for a path.
    (place.work / "plain").touch()
    server = place.wrap(shape)
    properties = {name: schema for name, schema in server.properties(shape).items() if name not in OURS}
    assert set(POSITIONALS[shape]) < set(properties)
    rng = seeded(parser + shape)
    valid = [valid_call(rng, properties, shape) for _ in range(CALLS)]
    refused = [call for call in valid if was_refused(server, shape, parser, call)]
    others = sum(was_refused(server, shape, parser, any_call(rng, properties, shape)) for _ in range(CALLS))
    record_property("refused", f"{parser} {shape}: {len(refused)} of {CALLS} valid, {others} of {CALLS} awkward")
    assert len(refused) <= CALLS / 20, refused[:3]
    assert others <= CALLS * 2 / 3
