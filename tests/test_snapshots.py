"""What the verbs print, word for word. UPDATE_SNAPSHOTS=1 rewrites the files in tests/snapshots."""

import os
import re
import shlex

import pytest
from support.place import BUILT, ROOT

LINES = {
    "help": "--help",
    "wrap_help": "wrap --help",
    "inspect": "inspect shop",
    "inspect_json": "inspect shop --json",
    "inspect_search": "inspect shop --tools search",
    "inspect_tool": "inspect shop 'item add-new'",
    "inspect_from_help": "inspect shop --source help",
    "spec": "spec shop",
    "skill": "skill shop",
    "call": """call shop 'item add-new' '{"title": "-lamp", "tag": ["a", "b"]}'""",
    "call_dry_run": """call --dry-run shop 'item add-new' '{"title": "a lamp"}'""",
    "call_refused": """call shop 'item add-new' '{"titel": "lamp"}'""",
    "unknown_rule": "inspect shop --exclude itme",
    "install_dry_run": "install shop --client claude-code --dry-run --env SHOP_TOKEN=hunter2",
}


@pytest.mark.parametrize("name", LINES)
def test_a_verb_prints_what_it_did_before(place, name):
    place.install("programs/shop_click.py", "shop")
    done = place.run("cli2mcp", *shlex.split(LINES[name]))
    shown = f"$ cli2mcp {LINES[name]}\n{done.stdout}{done.stderr}[exit status {done.returncode}]\n"
    shown = re.sub(r'"PATH":"[^"]*"', '"PATH":"$PATH"', shown)
    shown = shown.replace(str(place.root), "$ROOT").replace(str(BUILT.resolve()), "$BUILT")
    file = ROOT / "tests/snapshots" / f"{name}.txt"
    if os.environ.get("UPDATE_SNAPSHOTS"):
        file.write_text(shown)
    assert shown == file.read_text()
