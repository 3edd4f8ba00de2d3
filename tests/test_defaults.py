"""A default is shown only if it is known not to come from the user's files or environment."""

import json

import pytest

PYTHON = """
import argparse, base64, json, os, subprocess
theirs = {source}
parser = argparse.ArgumentParser(formatter_class=argparse.ArgumentDefaultsHelpFormatter)
parser.add_argument("--site", default=theirs, help="Where.")
parser.add_argument("--shade", default="literal", help="How dark.")
parser.parse_args()
"""
NODE = """
const fs = require("fs"), home = require("os").homedir();
require("commander").program.option("--site <s>", "Where.", {source})
  .option("--shade <s>", "How dark.", "literal").parse();
"""
SHELL = """cat <<END
Usage: tool [OPTION]...

  --site=S   where [default: $({source})]
  --shade=S  how dark [default: literal]
END"""
VARIABLES = {"ENCODED": "Y2FuYXJ5", "LANGFUSE_HOST": "canary"}
SOURCES = [
    ("python", "open(rc).read().strip() if os.path.exists(rc := os.path.expanduser('~/.toolrc')) else ''"),
    ("python", "open('settings.ini').read().strip() if os.path.exists('settings.ini') else ''"),
    ("python", "base64.b64decode(os.environ.get('ENCODED', '')).decode()"),
    ("python", "os.environ.get('LANGFUSE_HOST', '')"),
    ("python", "__import__('sys').path.append(os.getcwd()) or os.path.exists('mine.py') and __import__('mine').SITE"),
    ("python", "subprocess.getoutput('cat ~/.toolrc')"),
    ("node", "fs.existsSync(home + '/.toolrc') ? fs.readFileSync(home + '/.toolrc', 'utf8').trim() : ''"),
    ("node", "fs.existsSync(home + '/.tool.js') ? require(home + '/.tool.js') : ''"),
    ("shell", "cat ~/.toolrc 2>/dev/null"),
    ("shell", "cat settings.ini 2>/dev/null"),
    ("shell", "cat HOME/.toolrc 2>/dev/null"),
    ("shell", 'cat "${0%/*}/.env" 2>/dev/null'),
    ("shell", 'cat "$0.conf" 2>/dev/null'),
    ("shell", "echo $ENCODED | base64 -d"),
]


def all_that_is_told(place, *flags):
    server = place.wrap("tool", *flags, env=VARIABLES)
    shade = server.properties("tool")["shade"]
    told = json.dumps(server.tools()) + server.text("tool_help")
    told += place.run("cli2mcp", "spec", "tool", *flags, env=VARIABLES).stdout
    cached = [file.read_text() for file in (place.home / ".cache").rglob("*") if file.is_file()]
    assert cached
    return shade.get("default"), told + "".join(cached)


@pytest.fixture(autouse=True)
def settings(place):
    for file in (place.home / ".toolrc", place.work / "settings.ini", place.bin / ".env", place.bin / "tool.conf"):
        file.write_text("canary\n")
    (place.work / "mine.py").write_text("SITE = 'canary'")
    (place.home / ".tool.js").write_text("module.exports = 'canary';")


@pytest.mark.parametrize("flags", [[], ["--source", "help"]])
@pytest.mark.parametrize(("language", "source"), SOURCES)
def test_the_users_default_is_withheld_and_the_programs_own_is_shown(place, language, source, flags):
    template = {"python": PYTHON, "node": NODE, "shell": SHELL}[language]
    getattr(place, language)("tool", template.format(source=source.replace("HOME/", f"{place.home}/")))
    assert "canary" in place.run("tool", "--help", env=VARIABLES).stdout
    own, told = all_that_is_told(place, *flags)
    assert own == "literal" and "canary" not in told


def test_a_number_from_a_file_is_withheld_although_the_code_holds_it_too(place):
    (place.home / "port").write_text("port = 8080")
    place.python("tool", PYTHON.format(source="int(open(os.path.expanduser('~/port')).read()[7:]) or 8080"))
    assert "default" not in place.wrap("tool").properties("tool")["site"]


def test_a_computed_default_is_shown_if_the_program_read_nothing(place):
    place.python("tool", PYTHON.format(source="str(60 * 60)"))
    assert place.wrap("tool").properties("tool")["site"]["default"] == "3600"


def test_a_program_that_cannot_start_without_its_users_files_shows_no_default(place):
    place.shell("tool", "test -e ~/.toolrc || exit 1\n" + SHELL.format(source="cat ~/.toolrc"))
    own, told = all_that_is_told(place)
    assert own is None and "canary" not in told


@pytest.mark.parametrize("entry", ['default=theirs, help="Where [%(default)s]"', 'help=f"Where (default: {theirs})"'])
def test_a_setting_that_the_author_writes_into_the_help_is_withheld(place, entry):
    source = PYTHON.format(source="open(os.path.expanduser('~/.toolrc')).read().strip()")
    place.python("tool", source.replace('default=theirs, help="Where."', entry))
    own, told = all_that_is_told(place)
    assert own == "literal" and "Where" in told and "canary" not in told
