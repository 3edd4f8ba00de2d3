"""What a model gets from us through the real Codex CLI, which rewrites listings and drops what it finds too large."""

import json
import re

import pytest
from support.place import eventually

pytestmark = pytest.mark.outside

NAMESPACE = "mcp__ours"
AWKWARD = '--it\'s "é" $HOME'


def script(source):
    """A call of the tool through which Codex's default model reaches all others."""
    return {"type": "custom_tool_call", "name": "exec", "input": f'// @exec: {{"yield_time_ms": 300000}}\n{source}'}


def printed(request):
    """The value that each script of a turn printed."""
    outputs = [item["output"] for item in request["input"] if item["type"] == "custom_tool_call_output"]
    return [json.loads(output[-1]["text"]) for output in outputs]


def descriptions(description, schema):
    """A tool's description, under "", and those of its parameters, each on one line."""
    texts = {name: it["description"] for name, it in schema["properties"].items() if "description" in it}
    return {name: " ".join(text.split()) for name, text in ({"": description} | texts).items()}


def functions(namespaces):
    [ours] = [it for it in namespaces if it.get("name") == NAMESPACE]
    return {tool["name"]: descriptions(tool["description"], tool["parameters"]) for tool in ours["tools"]}


def in_the_request(codex):
    """A model that Codex does not know gets every tool at once."""
    return functions(codex.turn(model="unknown")["tools"])


def by_tool_search(codex, names):
    search = {"type": "tool_search_call", "execution": "client", "arguments": {"query": " ".join(names), "limit": 100}}
    return functions(codex.turn(search, model="gpt-5.5")["input"][-1]["tools"])


def in_code_mode(codex, names):
    """The default model looks a tool up from a script, and gets a text: description, instructions and declaration."""
    # One at a time, since Codex cuts a long output.
    lookups = [script(f"text(ALL_TOOLS.find(it => it.name == '{NAMESPACE}__{name}') ?? null)") for name in names]
    tools = {}
    for tool in filter(None, printed(codex.turn(*lookups))):
        prose, _, declaration = tool["description"].partition("exec tool declaration:")
        commented = re.findall(r'^((?:  //.*\n)+)  "?([^\s"?:]+)', declaration, re.MULTILINE)
        properties = {name: {"description": re.sub(r"(?m)^  //", "", comment)} for comment, name in commented}
        name = tool["name"].removeprefix(f"{NAMESPACE}__")
        tools[name] = descriptions(prose.partition("\n\nThese tools run ")[0], {"properties": properties})
    return tools


@pytest.mark.parametrize("items", ["git", "gh", "kubectl", "rg", "fd", "git gh rg shop"])
def test_every_description_of_a_default_listing_reaches_the_model(place, real_codex, items):
    """fd and shop have no profile."""
    place.install("programs/shop_click.py", "shop")
    programs = items.split()
    for program in set(programs) - {"shop"}:
        place.use(program)
    entry = real_codex.install(*programs)

    # This also fills the cache. Until it is full, a set may list without a program that is slow to learn.
    server = real_codex.serve(entry["command"], *entry["args"], env=entry["env"])
    assert eventually(lambda: {name.split("_")[0] for name in server.tools()} >= set(programs), 300)
    listed = {name: descriptions(tool["description"], tool["inputSchema"]) for name, tool in server.tools().items()}
    server.close()
    assert any(len(texts) > 1 for texts in listed.values())

    assert in_the_request(real_codex) == listed
    assert by_tool_search(real_codex, listed) == listed
    assert in_code_mode(real_codex, listed) == listed


def test_a_call_goes_through(place, real_codex):
    place.install("programs/shop_click.py", "shop")
    real_codex.install("shop", settings='default_tools_approval_mode = "approve"\n')
    call = f"text(await tools.{NAMESPACE}__shop_item_add_new({json.dumps({'title': AWKWARD})}))"
    [result] = printed(real_codex.turn(script(call)))
    assert not result.get("isError"), result
    assert json.loads(result["content"][0]["text"])["title"] == AWKWARD
