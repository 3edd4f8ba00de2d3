"""Generated arguments reach a Python or Node parser exactly as sent, learned from its objects or its help."""

import json

import pytest
from support.client import OURS, text_of
from support.generate import awkward, ordinary, seeded, value_for

CALLS = 24

# Each program prints what it parsed.
SHORT_AND_OPTIONAL = {
    "click": """
import json, click
@click.command()
@click.option("-s", "s")
@click.option("-m", "m", multiple=True)
@click.option("--maybe", is_flag=False, flag_value="bare")
@click.option("--pair", nargs=2)
@click.argument("title")
@click.argument("files", nargs=-1)
def main(**values):
    print(json.dumps(values))
main()
""",
    "argparse": """
import argparse, json
parser = argparse.ArgumentParser(fromfile_prefix_chars="@", prefix_chars="-+")
parser.add_argument("-s")
parser.add_argument("-m", nargs="+")
parser.add_argument("--maybe", nargs="?", const="bare")
parser.add_argument("--pair", nargs=2)
parser.add_argument("title")
parser.add_argument("files", nargs="*")
print(json.dumps(vars(parser.parse_args())))
""",
    "argparse-remainder": """
import argparse, json
parser = argparse.ArgumentParser()
parser.add_argument("-s")
parser.add_argument("title")
parser.add_argument("files", nargs=argparse.REMAINDER)
print(json.dumps(vars(parser.parse_args())))
""",
    "optparse": """
import json, optparse
parser = optparse.OptionParser("%prog [options] TITLE [FILES...]")
parser.add_option("-s")
parser.add_option("-m", action="append")
parser.add_option("--pair", nargs=2)
values, (title, *files) = parser.parse_args()
print(json.dumps({**vars(values), "title": title, "files": files}))
""",
    "commander": """
const { program } = require("commander");
program.option("-p <text>").command("go").option("-s <text>").option("-m <texts...>").option("--maybe [text]")
  .argument("<title>").argument("[files...]")
  .action((title, files, options) => console.log(JSON.stringify({ ...program.opts(), ...options, title, files })));
program.parse();
""",
    "yargs": """
require("yargs/yargs")(process.argv.slice(2))
  .command("go <title> [files..]", "Go.", (go) => go
    .positional("title", { type: "string" }).positional("files", { type: "string" })
    .option("s", { type: "string" }).option("m", { type: "string", array: true })
    .option("pair", { type: "string", nargs: 2 }),
    (values) => console.log(JSON.stringify(values)))
  .parse();
""",
}
SHOPS = {
    "click": "shop_click.py",
    "typer": "shop_typer.py",
    "argparse": "shop_argparse.py",
    "optparse": "shop_optparse.py",
    "commander": "shop_commander.cjs",
    "yargs": "shop_yargs.cjs",
}
# These are tried only with their objects or their dump.
READ_EXACTLY = {
    "absl": "stall_absl.py",
    "cleo": "stall_cleo.py",
    "cyclopts": "shop_cyclopts.py",
    "django": "shop_django.py",
    "knack": "shop_knack.py",
    "oclif": "stall_oclif",
    "symfony": "stall_symfony.php",
}
NOT_PRINTED = {*OURS, "install_completion", "show_completion"}
# What frameworks add to every command, and act on themselves.
NOT_PRINTED |= {"ansi", "no_interaction", "quiet", "silent", "verbose", "debug", "only_show_errors", "output", "query"}
NOT_PRINTED |= {"settings", "pythonpath", "no_color", "force_color"}
SOURCES = {"native": [], "help": ["--source", "help"]}


def says_too_little(name, schema):
    """Help may not show that a value is a number, one of a pair or optional. Then nothing can check it."""
    if name == "maybe":
        return "true" not in schema.get("description", "")
    is_text = schema.get("items", schema)["type"] == "string" and "enum" not in schema
    is_uncounted = "maxItems" not in schema
    return (name in ("count", "price", "size", "kind") and is_text) or (name in ("size", "pair") and is_uncounted)


def generate(rng, properties, text):
    """Arguments for some of the parameters."""
    arguments = {}
    for name, schema in properties.items():
        if name == "title" or (name not in NOT_PRINTED and not says_too_little(name, schema) and rng.random() < 0.4):
            arguments[name] = value_for(rng, schema, text)
    return arguments


def arrived(parsed, name, sent):
    if name == "no_cache":
        return parsed["cache"] is not sent
    if name == "maybe" and sent == "false":
        return not parsed.get(name)
    if name == "maybe" and sent == "true":
        return parsed[name] in (True, "bare", "true")
    # Help does not say which options repeat, so one value may come back as a list of one.
    return parsed.get(name) in (sent, [sent])


def check_calls(place, program, flags, seed):
    started = place.root / "started"
    if "php" in program.read_text().splitlines()[0]:
        # Only a PHP script is asked for a dump.
        note = f'if (!array_intersect(["--help", "--format=json"], array_slice($argv, -1))) touch("{started}");'
        place.script("logged", program.read_text().replace("$app->run", f"{note} $app->run"))
    else:
        place.shell("logged", f'case "$*" in *--help) ;; *) : > {started};; esac\nexec {program} "$@"')
    server = place.wrap("logged", *flags)
    ((tool, properties),) = [
        (name, tool["inputSchema"]["properties"])
        for name, tool in server.tools().items()
        if "title" in tool["inputSchema"].get("properties", {})
    ]
    rng, refused = seeded(seed), {ordinary: [], awkward: []}
    for text in [ordinary] * (CALLS // 2) + [awkward] * CALLS:
        arguments = generate(rng, properties, text)
        started.unlink(missing_ok=True)
        result = server.call(tool, arguments)
        if result.get("isError"):
            assert not started.exists(), f"{arguments} reached the program, which failed: {text_of(result)}"
            refused[text].append(text_of(result))
            continue
        parsed = json.loads(text_of(result))
        for name, sent in arguments.items():
            assert arrived(parsed, name, sent), f"{name} of {arguments} arrived as {parsed}"
    assert len(refused[ordinary]) <= 1 and len(refused[awkward]) <= CALLS * 2 / 3, refused


@pytest.mark.parametrize("source", SOURCES)
@pytest.mark.parametrize("framework", SHOPS)
def test_typed_values_in_nested_commands(place, framework, source):
    program = place.install(f"programs/{SHOPS[framework]}", "shop")
    check_calls(place, program, SOURCES[source], framework)


@pytest.mark.parametrize("framework", READ_EXACTLY)
def test_typed_values_in_further_frameworks(place, framework):
    check_calls(place, place.install(f"programs/{READ_EXACTLY[framework]}", "shop"), [], framework)


# argparse's help shows neither argument files nor a REMAINDER's treatment of `--`.
@pytest.mark.parametrize(
    ("framework", "source"),
    [
        (name, source)
        for name in SHORT_AND_OPTIONAL
        for source in SOURCES
        if source == "native" or "argparse" not in name
    ],
)
def test_short_flags_and_optional_values(place, framework, source):
    install = place.node if framework in ("commander", "yargs") else place.python
    check_calls(place, install("edges", SHORT_AND_OPTIONAL[framework]), SOURCES[source], framework)
