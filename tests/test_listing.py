"""What is listed, under which names, and how large programs are searched."""

import re

import pytest

HEAD = "import click\n@click.group()\n@click.option('--profile')\ndef cli(profile): pass\n"


def click_program(place, body):
    place.python("app", f"{HEAD}{body}\ncli()\n")


def wide(place, groups, *flags):
    place.install("programs/wide.py", "wide")
    return place.wrap("wide", *flags, env={"WIDE_GROUPS": str(groups)})


def ranked(server, query):
    return re.findall(r"^- (.+?):", server.text("wide_find_command", {"query": query}), re.M)


def test_every_command_is_listed_while_that_fits(place):
    assert len(wide(place, 4).tools()) == 43


@pytest.mark.parametrize("groups", [7, 500])
def test_a_large_program_is_searched(place, groups):
    server = wide(place, groups)
    tools = server.tools()
    assert set(tools) == {"wide_find_command", "wide_call_command", "wide_help", "wide_run", "wide_read_output"}
    assert "invoice" in tools["wide_find_command"]["description"]
    assert len(tools["wide_find_command"]["description"]) < 4096
    assert '"limit"' in server.text("wide_find_command", {"query": "pause tickets"})
    for query in ("remove an invoice", "invoice delete", "deleting invoices", "delete invocie"):
        assert ranked(server, query)[0] == "invoice delete", query
    called = server.call("wide_call_command", {"command": "ticket pause", "arguments": {"limit": "3", "name": "-x"}})
    assert called["structuredContent"] == {"path": "wide ticket pause", "limit": 3, "name": "-x"}


def test_call_command_checks_like_any_other_call(place):
    server = wide(place, 1, "--tools", "search")
    assert "`limit`" in server.refusal("wide_call_command", {"command": "invoice list", "arguments": {"limt": 1}})
    assert "invoice list" in server.refusal("wide_call_command", {"command": "invoice lst"})
    assert "inside `arguments`" in server.refusal("wide_call_command", {"command": "invoice list", "limit": 1})
    assert '"limit": 2' in server.text(
        "wide_call_command", {"command": "wide.invoice.list", "arguments": '{"limit": 2}'}
    )


def test_a_destructive_command_keeps_its_own_tool(place):
    (place.work / "spec.toml").write_text('version = 1\n[[command]]\npath = "invoice delete"\ndestructive = true\n')
    server = wide(place, 7, "--spec", "spec.toml")
    assert server.tools()["wide_invoice_delete"]["annotations"] == {"destructiveHint": True}
    assert "wide_invoice_delete" in server.refusal("wide_call_command", {"command": "invoice delete"})
    assert "invoice delete" in server.text("wide_invoice_delete")


def test_no_command_is_lost_to_its_name(place):
    names = ["a-b", "a_b", "run", "read-output", "x" * 60, "x" * 61]
    click_program(place, f"for n in {names}: cli.add_command(click.Command(n, callback=lambda n=n: print(n)))")
    server = place.wrap("app")
    tools = server.tools()
    own = {"app_run_cli", "app_help", "app_read_output_cli"}
    assert own <= set(tools) and all(re.fullmatch(r"\w{1,46}", name) for name in tools)
    assert sorted(server.text(name).strip() for name in set(tools) - own) == sorted(names)


def test_colliding_parameters_are_told_apart(place):
    click_program(
        place,
        "@cli.command()\n@click.option('--name', 'option')\n@click.option('--working-dir')\n"
        "@click.option('--profile', type=int)\n@click.argument('name')\ndef go(**values): print(values)",
    )
    properties = place.wrap("app").properties("app_go")
    assert set(properties) == {
        "name",
        "name_arg",
        "working_dir",
        "working_dir_cli",
        "profile",
        "stdin_text",
        "extra_args",
        "pipe",
    }
    assert properties["profile"]["type"] == "integer"


def test_options_shape_the_listing(place):
    click_program(place, "@cli.command()\ndef go(): pass\n@cli.command()\ndef stay(): pass")
    assert "profile" in place.wrap("app").properties("app_go")
    server = place.wrap("app", "--name", "my.app", "--groups", "go", "--no-inherit", "--no-escape-hatches")
    assert set(server.tools()) == {"my_app_go", "my_app_read_output"}
    assert set(server.properties("my_app_go")) == {"stdin_text", "working_dir", "pipe"}
    assert "error" in server.start_call("my_app_run", {"args": ["stay"]}).result(30)


def test_read_only_is_claimed_only_where_it_is_enforced(place):
    click_program(place, "@cli.command()\ndef show(): 'Only reads.'")
    assert "annotations" not in place.wrap("app").tools()["app_show"]
    assert place.wrap("app", "--read-only").tools()["app_show"]["annotations"]["readOnlyHint"]


def test_a_search_does_not_wait_for_a_long_walk(place):
    place.shell(
        "tool",
        """case $1 in
  --help) printf 'Usage: tool COMMAND\\n\\nCommands:\\n  build    Build it\\n  clean    Tidy up\\n';;
  *) exec sleep 60;;
esac""",
    )
    found = place.wrap("tool", "--tools", "search").text("tool_find_command", {"query": "tidy"})
    assert "- clean:" in found and "still being learned" in found
