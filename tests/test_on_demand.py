"""A request waits only for the commands that it needs, and the rest is learned once."""

import collections
import contextlib
import os
import re
import subprocess

import pytest
from support.log import PROBE, probes
from support.place import eventually

# One group, and whatever commands the file beside it names. The help of `stuck` never comes.
TOOL = """\
page() { printf 'Usage: tool %s\\n\\n%s:\\n' "$1" "$2"; }
case "$*" in
  --help) page COMMAND Commands
          printf '  disk      Manage storage volumes\\n'
          for name in $(cat "$0.groups"); do printf '  %-9s  Other work\\n' "$name"; done;;
  stuck*--help) exec sleep 60;;
  "disk --help") page "disk COMMAND" Commands
          printf '  list      Show the volumes\\n  resize    Grow a volume\\n  wipe      Erase one\\n';;
  "disk list --help") printf 'Aliases:\\n  list, ls\\n\\n'; page "disk list [OPTIONS]" Options
          echo '  -a, --all   Hidden ones too';;
  *--help) page "${*% --help} [OPTIONS]" Options; echo '  -f, --force   Do not ask';;
  *) echo "ran $*";;
esac"""
MANY = [f"job{number}" for number in range(70)]


@pytest.fixture
def tool(place):
    def make(*groups):
        place.shell("tool", TOOL)
        (place.bin / "tool.groups").write_text(" ".join(groups))

    return make


def about_help(asked):
    return [probe for probe in asked if probe.endswith("--help")]


@pytest.mark.parametrize(
    ("name", "arguments"),
    [
        ("tool_disk_list", {"all": True}),
        ("tool_call_command", {"command": "disk list", "arguments": {"all": True}}),
        ("tool_run", {"args": ["disk", "list", "--all"]}),
    ],
)
def test_a_call_does_not_wait_for_other_commands(place, tool, name, arguments):
    tool("stuck", *MANY)
    client = place.wrap("tool", "-v")
    client.tools()
    assert "ran disk list --all" in client.text(name, arguments)
    assert "Hidden ones" in client.text("tool_help", {"path": "disk list"})
    assert "stuck --help" not in probes(client)


@pytest.mark.parametrize("verb", [["call", "tool", "disk list"], ["inspect", "tool", "tool_disk_list"]])
def test_a_verb_learns_only_its_command_and_only_once(place, tool, verb):
    tool("stuck", "other")
    first, second = (place.run("cli2mcp", *verb, "-v") for _ in range(2))
    assert first.returncode == 0 and first.stdout == second.stdout
    assert PROBE.findall(first.stderr) == ["--help", "disk --help", "disk list --help"]
    assert PROBE.findall(second.stderr) == ["disk list --help"]


def test_an_alias_that_only_its_own_help_names_is_found(place, tool):
    tool("other")
    assert "ran disk list" in place.run("cli2mcp", "call", "tool", "disk ls").stdout


@pytest.mark.parametrize(
    ("rule", "refused"),
    [
        (["--exclude", "disk wipe"], ["disk", "wipe"]),
        (["--confirm", "disk wipe"], ["disk", "wipe"]),
        (["--deny-option=disk wipe --force"], ["disk", "wipe", "-f"]),
    ],
)
def test_a_rule_holds_before_the_rest_is_learned(place, tool, rule, refused):
    tool(*MANY, "stuck")
    client = place.wrap("tool", "-v", *rule)
    assert "ran" not in client.refusal("tool_run", {"args": refused})
    assert "ran disk list" in client.text("tool_disk_list")
    assert "tool_find_command" in client.tools() and "stuck --help" not in probes(client)


def test_a_rule_that_only_another_command_can_match_waits_for_it(place, tool):
    tool("other")
    client = place.wrap("tool", "--deny-option=--force")
    assert "ran disk list" in client.text("tool_disk_list")
    assert "does not allow" in client.refusal("tool_run", {"args": ["other", "-f"]})


def test_a_search_opens_the_groups_that_look_promising(place, tool):
    tool(*(f"stuck{number}" for number in range(70)))
    found = place.wrap("tool").text("tool_find_command", {"query": "grow a storage volume"})
    assert found.splitlines()[1].startswith("- disk resize") and '"force"' in found
    assert "still being learned" in found


def test_servers_share_the_work_and_what_one_leaves_is_kept(place, tool):
    tool(*MANY)
    brief = place.wrap("tool", "-v")
    brief.text("tool_disk_list")
    brief.close()
    clients = [place.wrap("tool", "-v") for _ in range(3)]
    assert eventually(lambda: any((place.home / ".cache/cli2mcp/models").glob("[0-9a-f]*")))
    asked = collections.Counter(probe for client in clients for probe in about_help(probes(client)))
    assert "disk list --help" not in asked
    assert sum(asked[f"{name} --help"] for name in MANY) in range(60, 71)


def test_servers_in_different_projects_share_the_work(place, tool):
    tool(*MANY)

    def start(project):
        (place.tmp / project).mkdir(exist_ok=True)
        return place.wrap("tool", "-v", env={"CLI2MCP_PROJECT_DIR": str(place.tmp / project)})

    brief = start("first")
    brief.text("tool_disk_list")
    brief.close()
    clients = [start(project) for project in ("second", "third", "fourth")]
    assert eventually(lambda: any((place.home / ".cache/cli2mcp/models").glob("[0-9a-f]*")))
    asked = collections.Counter(probe for client in clients for probe in about_help(probes(client)))
    assert sum(asked[f"{name} --help"] for name in MANY) <= len(MANY)
    again = start("first")
    again.tools()
    assert eventually(lambda: "source: the cache" in again.stderr())


def test_a_half_learned_program_is_listed_without_asking_it(place, tool):
    place.shell("tool", f'[ -e "$0.mute" ] && exec sleep 60\n{TOOL}')
    (place.bin / "tool.groups").write_text(" ".join(["stuck", *MANY]))
    first = place.wrap("tool")
    listed = first.tools()
    assert eventually(lambda: any((place.home / ".cache/cli2mcp/unfinished").glob("*-outline")))
    first.close()
    for journal in (place.home / ".cache/cli2mcp/unfinished").glob("*[0-9a-f]"):
        if not journal.name.endswith("-outline"):
            journal.unlink()
    (place.bin / "tool.mute").touch()
    assert place.wrap("tool").tools() == listed


def test_a_probe_that_lingers_after_its_page_is_ended(place):
    place.shell("tool", "printf 'Usage: tool [OPTIONS]\\n\\nOptions:\\n  --fast   Hurry\\n'; exec sleep 60")
    assert "fast" in place.wrap("tool", "--source", "help").properties("tool")


def test_a_check_does_not_wait_for_a_lingerer_whose_page_is_the_same(place):
    page = r"printf 'Usage: tool [OPTIONS]\n\nOptions:\n  --fast   Hurry\n'"
    # A check that waited would get the late line, and take it for a change.
    place.shell("tool", f'{page}; [ -e "$0.late" ] && sleep 3 && echo "  --late   Wait"; exec sleep 60')
    inspect = ["cli2mcp", "inspect", "-v", "tool", "--source", "help"]
    assert "source: help" in place.run(*inspect).stderr
    (place.bin / "tool.late").touch()
    assert "source: help" not in place.run(*inspect).stderr


def test_a_probe_that_is_slow_after_its_banner_is_awaited(place):
    place.shell("tool", "echo tool 1.0; sleep 2; printf 'Usage: tool [OPTIONS]\\n\\nOptions:\\n  --fast   Hurry\\n'")
    assert "fast" in place.wrap("tool", "--source", "help").properties("tool")


def test_a_page_that_pauses_is_read_whole(place):
    place.shell(
        "tool",
        """[ "$1" = --help ] || exit
printf 'Usage: tool [OPTIONS] COMMAND\\n\\nOptions:\\n  --fast   Hurry\\n'; sleep 1.5
printf '\\nCommands:\\n  one   The first\\n'""",
    )
    assert "tool_one" in place.wrap("tool", "--source", "help").tools()


@pytest.mark.parametrize("printed", ["printf 'keys:\\n  - CANARY\\n'", 'printf "Usage: tool token\\n\\nAt $2\\n"'])
def test_neither_other_output_nor_a_fixed_value_is_kept(place, printed):
    root = "printf 'Usage: tool [OPTIONS] COMMAND\\n\\nOptions:\\n  --key KEY   Yours\\n\\nCommands:\\n'"
    commands = "printf '  token   Show it\\n  other   Do it\\n'"
    place.shell("tool", f'case "$*" in *token*) {printed};; *) {root}; {commands};; esac')
    assert place.run("cli2mcp", "call", "tool", "token", "--dry-run", "--", "--key", "CANARY").returncode == 0
    kept = "".join(file.read_text() for file in (place.home / ".cache/cli2mcp").glob("*/*"))
    assert "Show it" in kept and "CANARY" not in kept


def test_a_shortened_name_finds_its_command(place, tool):
    tool("synchronise-all-the-remote-repositories-now")
    name = next(name for name in place.wrap("tool").tools() if "synchronise" in name)
    client = place.wrap("tool", "--refresh", "--tools", "search")
    assert "--force" in client.text("tool_call_command", {"command": name, "arguments": {"force": True}})


@pytest.mark.outside
def test_a_first_listing_reads_pages_and_a_call_asks_the_parser(place):
    place.use("gh")
    server = place.wrap("gh", "-v")
    assert "gh_pr_create" in server.tools()
    assert not [probe for probe in probes(server) if probe.startswith("__complete")]
    server.call("gh_pr_create", {"title": "t", "body": "b", "label": ["a,b"]})
    assert [probe for probe in probes(server) if probe.startswith("__complete pr create")]


def test_a_terminal_is_shown_how_far_learning_has_come(place, tool):
    tool(*MANY)
    screen, terminal = os.openpty()
    argv = ["cli2mcp", "inspect", "tool"]
    with subprocess.Popen(argv, cwd=place.work, env=place.env, stdout=subprocess.DEVNULL, stderr=terminal):
        os.close(terminal)
        shown = b""
        with open(screen, "rb", buffering=0) as output, contextlib.suppress(OSError):
            while piece := output.read(4096):
                shown += piece
    assert re.fullmatch(rb"(learning \d+/\d+ commands *\r)+ +\r", shown)
    assert place.run(*argv, "--refresh").stderr == ""


@pytest.mark.parametrize(("verbs", "is_listed"), [(["copy", "ls"], True), (["copy", "ls", "sync"], False)])
def test_a_group_with_a_verbs_name_is_listed_only_where_few_commands_have_one(place, verbs, is_listed):
    place.shell("tool", TOOL.replace("disk", "test"))
    (place.bin / "tool.groups").write_text(" ".join(sorted([*verbs, *MANY])))
    listed = place.wrap("tool").tools()
    assert "tool_copy" in listed and ("tool_test_list" in listed) == is_listed


def test_a_group_that_is_left_out_takes_no_commands_place(place):
    groups, verbs = ["add", "build", "get", "install", "run"], ["list", "push", "show", "status", "sync"]
    pages = "|".join(f'"{name} --help"' for name in groups)
    place.shell("tool", TOOL.replace('"disk --help")', f"{pages})"))
    (place.bin / "tool.groups").write_text(" ".join(sorted([*groups, *verbs, *MANY])))
    server = place.wrap("tool")
    assert eventually(lambda: {f"tool_{verb}" for verb in verbs} <= set(server.tools()))
