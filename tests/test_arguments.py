"""Sloppy arguments are read the one way they can be, and mistakes are named."""

import json

import pytest
from support.client import text_of
from support.web import Web, serve_http

ADD = "shop_item_add_new"


@pytest.fixture
def shop(place):
    place.install("programs/shop_click.py", "shop")
    return place.wrap("shop")


def test_the_one_possible_reading_is_taken(shop):
    for sent, wanted in [
        ({"count": "5", "price": "1.5", "cache": "false"}, {"count": 5, "price": 1.5, "cache": False}),
        ({"count": 2.0, "name": 7, "tag": "a"}, {"count": 2, "name": "7", "tag": ["a"]}),
        ({"tag": '["a", "b"]', "size": "[3, 4]"}, {"tag": ["a", "b"], "size": [3, 4]}),
        ({"name": None, "kind": "", "price": "", "cache": ""}, {"name": None, "kind": None, "cache": True}),
        ({"name": '["a"]', "title": "null"}, {"name": '["a"]', "title": "null"}),
        ({"tag": "[12]"}, {"tag": ["[12]"]}),
        ({"tag": '["a", 1]'}, {"tag": ['["a", 1]']}),
        ({"tag": ["[]"]}, {"tag": ["[]"]}),
        ({"count": 2**53 + 1}, {"count": 2**53 + 1}),
        ({"count": str(10**30)}, {"count": 10**30}),
    ]:
        parsed = json.loads(shop.text(ADD, {"title": "t", **sent}))
        assert {key: parsed[key] for key in wanted} == wanted


def test_mistakes_are_named(shop):
    for sent, words in [
        ({"cuont": 2}, ["cuont", "`count`", "`extra_args`"]),
        ({"--no-cache": True, "cache": True}, ["another name for `cache`"]),
        ({"kind": "half"}, ["`kind`", "`half-done`"]),
        ({"count": 2.5}, ["`count`", "whole number"]),
        ({"count": 10**30}, ["`count`", "as a string"]),
        ({"name": 3.10}, ["`name`", "as a string"]),
        ({"tag": "[]"}, ["`tag`", "Send a list"]),
        ({"size": [1]}, ["`size`", "exactly 2"]),
        ({"name": ["a", "b"]}, ["`name`", "one value"]),
        ({"name": {"a": 1}}, ["`name`", "object"]),
        ({"title": "a\0b"}, ["`title`", "NUL"]),
        ({"title": None, "price": "cheap"}, ["`title` is required", "`price`"]),
    ]:
        refusal = shop.refusal(ADD, {"title": "t", **sent})
        assert all(word in refusal for word in words), refusal


def test_extra_arguments_cannot_displace_a_value(shop):
    assert json.loads(shop.text(ADD, {"title": "t", "extra_args": ["--name", "n"]}))["name"] == "n"
    for extra in (["stray"], ["--name"], ["--nam"], ["--cache", "stray"], ["--"]):
        assert "extra argument" in shop.refusal(ADD, {"title": "t", "extra_args": extra})


def dry_run(place, help_text, arguments):
    place.shell("tool", f"cat <<'END'\n{help_text}\nEND")
    run = place.run("cli2mcp", "call", "tool", "tool", json.dumps(arguments), "--dry-run")
    return run.stdout.strip().partition(" ")[2] if run.returncode == 0 else run.stderr


def test_a_positional_never_takes_another_place(place):
    assert "without `first`" in dry_run(place, "Usage: tool [FIRST] [SECOND]", {"second": "b"})
    assert dry_run(place, "Usage: tool [<first>] [[--] <second>...]", {"second": "-b"}) == "-- -b"
    assert "as an option" in dry_run(place, "Usage: tool [<first>] [[--] <second>...]", {"first": "-a"})


def test_an_optional_value_is_attached_or_left_off(place):
    page = "Usage: tool [OPTION]... [FILE]\n\n  --color[=WHEN]   Use colour\n  --level=N   How much"
    assert dry_run(place, page, {"color": True, "file": "f"}) == "--color f"
    assert "--color=never" in dry_run(place, page, {"color": "never"})
    assert "cannot be empty" in dry_run(place, page, {"color": ""})
    assert dry_run(place, page, {"level": [1, 2]}).count("--level") == 2


def test_an_empty_optional_choice_is_refused(place):
    page = "usage: tool [-h] [--color [{on,off}]]\n\noptions:\n  -h, --help  Help\n  --color [{on,off}]  Use colour"
    assert "must be one of" in dry_run(place, page, {"color": "dim"})
    assert "cannot be empty" in dry_run(place, page, {"color": ""})


def test_an_empty_list_never_becomes_the_default(place):
    place.python(
        "tool",
        "import click\n@click.command()\n@click.option('--tag', multiple=True, default=['a'])\n"
        "@click.option('--other', multiple=True)\ndef cli(**values): print(values['tag'])\ncli()",
    )
    server = place.wrap("tool")
    assert "default" in server.refusal("tool", {"tag": []})
    assert "('a',)" in server.text("tool", {"other": []})


@pytest.mark.parametrize("order", ["abc", "cab", "bca"])
def test_options_keep_their_order_by_every_route(place, order):
    page = "Usage: tool [OPTION]...\\n\\n  -a  one\\n  -b  two\\n  -c  three\\n"
    place.shell("tool", f'[ "$1" = --help ] && exec printf "{page}"\necho "$@"')
    sent, server = dict.fromkeys(order, True), place.wrap("tool", "--tools", "search")
    lines = {
        server.text("tool", sent),
        server.text("tool_call_command", {"arguments": sent, "command": "tool"}),
        server.text("tool_call_command", {"command": "tool", "arguments": json.dumps(sent)}),
        place.run("cli2mcp", "call", "tool", "tool", json.dumps(sent)).stdout,
        text_of(Web(serve_http(place, "cli2mcp", "wrap", "tool")[1]).greet().call("tool", sent).result),
    }
    assert lines == {" ".join(f"-{letter}" for letter in order) + "\n"}


HANDMADE = """Usage: tool [options] [file ...] [-n in out ...]

  -n             write new files
  -turn DEGREES  turn them
  -code [NAME]   read them in this code
  --fix          mend them; use `--no-fix` to disable
  --keep         keep them [Default]
"""


@pytest.mark.parametrize(
    ("sent", "wanted"),
    [
        ({"file": ["a", "b"], "n": True}, "-n a b\n"),
        ({"file": ["a", "b"], "extra_args": ["+join"]}, "+join a b\n"),
        ({"file": ["a", "b"], "extra_args": ["c"]}, "could take the place"),
        ({"turn": "-90"}, "-turn -90\n"),
        ({"turn": "-n"}, "read it as an option"),
        ({"n": True, "code": True, "file": "a"}, "-code -n a\n"),
        ({"code": True, "file": "a"}, "would also take the word"),
        ({"fix": False}, "--no-fix\n"),
        ({"keep": False}, "on by default"),
    ],
)
def test_a_handmade_parser_gets_only_what_its_help_supports(place, sent, wanted):
    (place.bin / "help.txt").write_text(HANDMADE)
    place.shell("tool", '[ "$1" = --help ] && exec cat "${0%/*}/help.txt"\nprintf "%s\\n" "$*"')
    assert wanted in text_of(place.wrap("tool").call("tool", sent))
