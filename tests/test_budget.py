"""A listing stays small and says what most calls need. All the rest can still be called."""

import json

import pytest
from support.client import MODERN, OURS

OPTIONS = """
import json, click
def show(**values): print(json.dumps({k: v for k, v in values.items() if v}))
def options(count): return [click.Option([f"--option-{n}"], help="Many words. " * 30) for n in range(count)]
"""
GROUP = """
@click.group(help="Keeps a shop.")
@click.option("--profile", help="The account to use.")
def cli(profile): pass
def add(name, params): cli.add_command(click.Command(name, params=params, callback=show))
"""
GROUPED_HELP = """case $1 in
  --help) printf 'Usage: tool COMMAND\\n\\nMain commands:\\n  bake    Bake it\\n  slice   Slice it\\n\\n'
     echo Other commands:
     for n in $(seq 10 70); do echo "  job$n   Another job"; done;;
  *) [ "$2" = --help ] && printf "Usage: tool $1 [OPTIONS]\\n\\nOptions:\\n  --hot   At once\\n" || echo "did $*";;
esac"""
PAGE = """List loaves

List the loaves of a bakery. Stale ones come last.

Usage: tool [OPTIONS]

Options:
  --json FIELDS   Print these fields
  --cached, --staged   Only those on the shelf

JSON FIELDS
  crust, name, price,
  weight

Examples:
  tool
  tool --json name
  tool --json price
"""


def size(value):
    return len(json.dumps(value, separators=(",", ":")))


def assert_within_budget(tools):
    assert size(list(tools.values())) <= 32_000
    assert max(size(tool["inputSchema"]) for tool in tools.values()) <= 4_500


def shop(place, body, *flags, spec=None):
    place.python("app", f"{OPTIONS}{GROUP}{body}\ncli()\n")
    if spec:
        (place.work / "spec.toml").write_text(f"version = 1\n{spec}")
    return place.wrap("app", *flags, *["--spec", "spec.toml"] * bool(spec))


def test_a_large_command_lists_its_likeliest_options_and_takes_the_rest(place):
    last = "click.Option(['-z', '--zest']), click.Option(['--zone'], required=True)"
    place.python("app", f"{OPTIONS}click.Command('app', params=[*options(200), {last}], callback=show)()")
    server = place.wrap("app")
    assert_within_budget(tools := server.tools())
    listed = server.properties("app")
    assert {"zest", "zone", "option_0", *OURS} <= set(listed) and "option_199" not in listed
    assert all("description" in listed[name] for name in listed if name.startswith("option"))
    assert "accepted by name: option_" in tools["app"]["description"] and "app_help" in tools["app"]["description"]
    assert json.loads(server.text("app", {"zone": "a", "option_199": "b"})) == {"zone": "a", "option_199": "b"}
    assert "option_199" in place.wrap("app", "--tools", "all").properties("app")


def test_a_needed_parameter_that_is_too_large_is_abridged_and_still_checked(place):
    kind = "click.Option(['--kind'], required=True, type=click.Choice([f'kind-{n}' for n in range(900)]))"
    server = shop(place, f"add('go', [{kind}])")
    assert_within_budget(server.tools())
    assert "kind-899" in server.text("app_go", {"kind": "kind-899"})
    assert "`kind`" in server.refusal("app_go", {"kind": "other"})
    assert len(server.text("app_find_command", {"query": "go"}).encode()) <= 4_000


@pytest.mark.parametrize("commands", [10, 20])
def test_commands_give_up_options_before_they_give_up_their_tools(place, commands):
    tools = shop(place, f"for n in range({commands}): add(f'c{{n}}', options(40))").tools()
    assert_within_budget(tools)
    assert {f"app_c{n}" for n in range(commands)} <= set(tools)


@pytest.mark.parametrize(("commands", "options"), [(3, 1), (15, 40), (60, 1)])
def test_an_inherited_option_is_described_once(place, commands, options):
    server = shop(place, f"for n in ['list', *range({commands})]: add(f'{{n}}', options({options}))")
    assert json.dumps(server.tools()).count("The account to use") == 1
    assert server.text("app_list", {"profile": "p", "option_0": "a"})


def test_the_first_group_in_help_is_listed_whether_or_not_the_rest_is_learned(place):
    place.shell("tool", GROUPED_HELP)
    server = place.wrap("tool")
    first = server.tools()
    assert list(first)[:3] == ["tool_bake", "tool_slice", "tool_find_command"] and "tool_job10" not in first
    assert "hot" in server.properties("tool_bake")
    assert server.text("tool_job70", {"hot": True}) == "did job70 --hot\n"
    assert place.run("cli2mcp", "inspect", "tool").returncode == 0
    assert place.wrap("tool").tools() == first


def test_a_spec_chooses_the_commands_and_their_options(place):
    spec = 'everyday = ["c7", "c2"]\n[[command]]\npath = "c7"\nalso = ["c2"]\ncommon = ["--option-9", "--profile"]'
    server = shop(place, "for n in range(9): add(f'c{n}', options(10))", spec=spec)
    assert list(server.tools())[:3] == ["app_c7", "app_c2", "app_find_command"]
    assert set(server.properties("app_c2")) == {"option_9", "profile", *OURS}
    assert "app_find_command" in server.tools()["app_c7"]["description"]
    assert '"option_3"' in server.text("app_find_command", {"query": "c7"})


@pytest.mark.parametrize(
    ("entry", "wrong"), [('everyday = ["og"]', "og"), ('[[command]]\npath = "go"\ncommon = ["--x"]', "--x")]
)
def test_a_slip_in_what_a_spec_lists_is_an_error(place, entry, wrong):
    shop(place, "add('go', [])", spec=entry)
    done = place.run("cli2mcp", "inspect", "app", "--spec", "spec.toml")
    assert done.returncode == 2 and "spec.toml:" in done.stderr and f"`{wrong}`" in done.stderr


def test_many_destructive_commands_share_a_tool_of_their_own(place):
    spec = f'[[command]]\npath = "c0"\nalso = {json.dumps([f"c{n}" for n in range(1, 80)])}\ndestructive = true'
    server = shop(place, "for n in range(90): add(f'c{n}', options(5))", spec=spec)
    assert_within_budget(tools := server.tools())
    assert tools["app_call_destructive"]["annotations"] == {"destructiveHint": True}
    call = {"command": "c79", "arguments": {"option_1": "a"}}
    assert "app_call_destructive" in server.refusal("app_call_command", call)
    assert "app_call_destructive" in server.text("app_find_command", {"query": "c79"})
    assert server.text("app_call_destructive", call) == server.text("app_c79", call["arguments"])


def test_a_search_answer_is_short(place):
    server = shop(place, "for n in range(60): add(f'bake-{n}', options(80))")
    for query in ("bake", "bake-7"):
        answer = server.text("app_find_command", {"query": query})
        assert len(answer.encode()) <= 4_000 and answer.count("\n- bake-") >= 5 and '"option_0"' in answer


def test_a_description_says_each_thing_once_with_an_example_and_the_values(place):
    place.shell("tool", f'[ "$1" = --help ] && cat <<END || echo "$*"\n{PAGE}END')
    server = place.wrap("tool")
    wanted = "List the loaves of a bakery. Stale ones come last.\nExample: tool --json name\n\nRuns `tool`"
    assert server.tools()["tool"]["description"] == wanted
    assert server.properties("tool")["json"]["description"].endswith("Values: crust, name, price, weight")
    assert server.text("tool", {"json": "name,other", "staged": True}).split() == ["--json", "name,other", "--cached"]


def test_a_parameter_is_taken_under_any_long_flag_of_its_own(place):
    params = "click.Option(['--color', '--colour']), click.Option(['--check/--no-check'], default=True)"
    server = shop(place, f"add('go', [{params}, click.Option(['--api-key', '--pin'])])", "--audit", "log")
    assert json.loads(server.text("app_go", {"colour": "red", "no_check": True})) == {"color": "red"}
    assert json.loads(server.text("app_go", {"no_check": False, "pin": "CANARY"})) == {
        "check": True,
        "api_key": "CANARY",
    }
    assert "Send one" in server.refusal("app_go", {"colour": "red", "color": "blue"})
    assert "Did you mean" not in server.refusal("app_go", {"commit": "x"})
    server.close()
    assert "CANARY" not in (place.work / "log").read_text()


def test_keys_that_clients_add_are_ignored_unless_the_tool_has_them(place):
    server = shop(place, "add('go', []); add('wait', [click.Option(['--wait-for-previous'], is_flag=True)])")
    added = {"wait_for_previous": True, "toolCallId": "1"}
    assert server.text("app_go", added) == server.text("app_run", {"args": ["go"], **added}) == "{}\n"
    assert server.text("app_call_command", {"command": "go", **added}) == "{}\n"
    assert json.loads(server.text("app_wait", added)) == {"wait_for_previous": True}


def test_names_start_with_a_letter_and_enums_hold_only_text(place):
    spec = '[[command]]\npath = "go"\nparameter = [{ flag = "--level", type = "integer", choices = ["1", "5"] }]'
    server = shop(place, "add('go', [click.Option(['--level'])])", "--name", "7up", spec=spec)
    assert set(server.tools()) == {"cli_7up_go", "cli_7up_help", "cli_7up_run", "cli_7up_read_output"}
    assert server.properties("cli_7up_go")["level"] == {
        "type": "integer",
        "minimum": 1,
        "maximum": 5,
        "description": "One of: 1, 5",
    }
    assert "`level`" in server.refusal("cli_7up_go", {"level": 2})
    assert server.text("7up_go", {"level": 5}) == server.text("7up_run", {"args": ["go", "--level=5"]})


def test_the_instructions_say_what_the_program_is_and_where_it_runs(place):
    shop(place, "add('go', [])")
    (place.work / "sub").mkdir()
    assert place.run("cli2mcp", "inspect", "app").returncode == 0
    server = place.wrap("app", era=MODERN)
    server.tools()
    assert f"`app` (Keeps a shop) in {place.work}." in server.request("server/discover")["instructions"]
    assert f" in {place.work / 'sub'}." in place.wrap("app", "--directory", "sub").greet()["instructions"]


def test_what_needs_a_terminal_is_refused_unless_the_call_answers_for_the_person(place):
    spec = """[[command]]\npath = "ask"\nneeds-terminal = true
[[command]]\npath = "go"\nparameter = [{ flag = "--pick", needs-terminal = true }]"""
    server = shop(place, "add('ask', []); add('go', [click.Option(['--pick'], is_flag=True)])", spec=spec)
    assert "pick" not in server.properties("app_go") and server.text("app_go", {"pick": False})
    for tool, arguments in [("app_ask", {}), ("app_go", {"pick": True})]:
        assert "terminal" in server.refusal(tool, arguments)
        assert server.text(tool, arguments | {"stdin_text": "y\n"})
