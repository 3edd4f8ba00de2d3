"""The cache is fast, private, and never wrong for long."""

import os
import re
import stat
import time

import pytest
from support.client import MODERN
from support.log import PROBE, probes
from support.place import eventually
from test_project import with_roots

LIST_CHANGED = "notifications/tools/list_changed"

# Its commands are whatever $COMMANDS, ./commands or the file beside it says.
TOOL = """\
commands=${COMMANDS:-$(cat commands 2>/dev/null || cat "$0.commands")}
case "$*" in
  --help) printf 'Usage: tool COMMAND\\n\\nCommands:\\n'
          for name in $commands; do printf '  %-10s Do this\\n' "$name"; done;;
  slow*) [ -e "$0.hangs" ] && exec sleep 60
         printf 'Usage: tool slow [OPTIONS]\\n\\nOptions:\\n  --eager   Hurry\\n';;
  *--help) option=$(cat "$0.option" 2>/dev/null || echo --fast)
           printf 'Usage: tool %s [OPTIONS]\\n\\nOptions:\\n  %s   Hurry\\n' "$1" "$option";;
  *) echo "ran $*";;
esac
# build 1"""


@pytest.fixture
def tool(place):
    path = place.shell("tool", TOOL)
    teach(place, "build clean")
    return path


def teach(place, commands):
    """Change the commands without touching the executable, as a plugin or a shim's target does."""
    (place.bin / "tool.commands").write_text(commands)


def entries(place):
    return sorted((place.home / ".cache/cli2mcp/models").glob("*"))


def commands(client):
    return {name.removeprefix("tool_") for name in client.tools()} - {"help", "run", "read_output"}


def first_listing(place, *flags, **options):
    client = place.wrap("tool", *flags, **options)
    listed = commands(client)
    client.close()
    return listed


def rewrite_unnoticeably(path, old, new):
    """Keep the inode, the size and the modification time."""
    before = path.stat()
    path.write_text(path.read_text().replace(old, new))
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert path.stat().st_size == before.st_size


def test_a_change_that_no_file_shows_is_found_and_announced(place, tool):
    assert first_listing(place) == {"build", "clean"}
    teach(place, "build deploy")
    client = place.wrap("tool")
    assert commands(client) == {"build", "clean"}, "the first listing comes from the cache"
    assert eventually(lambda: client.notified(LIST_CHANGED))
    assert commands(client) == {"build", "deploy"}
    assert "ran deploy" in client.text("tool_deploy")
    client.close()
    assert first_listing(place) == {"build", "deploy"}


def test_a_cached_start_asks_only_the_root_and_each_command_once_it_is_used(place, tool):
    first_listing(place)
    client = place.wrap("tool", "-v")
    client.tools()
    assert eventually(lambda: probes(client) == ["--help"])
    assert [client.text("tool_build") for _ in range(2)] == ["ran build\n"] * 2
    assert probes(client) == ["--help", "build --help"] and not client.notified(LIST_CHANGED)


def test_a_command_that_changed_unseen_is_learned_again_before_its_call(place, tool):
    first_listing(place)
    (place.bin / "tool.option").write_text("--fast LEVEL")
    assert re.search("--fast.true", place.wrap("tool").text("tool_build", {"fast": "true"}))


def test_an_unknown_name_is_looked_up_again_at_once(place, tool):
    client = place.wrap("tool")
    client.tools()
    client.text("tool_build")
    teach(place, "build deploy")
    assert "ran deploy" in client.text("tool_deploy")
    (place.bin / "tool.option").write_text("--fresh")
    assert "ran deploy --fresh" in client.text("tool_deploy", {"fresh": True})
    assert "no parameter" in client.refusal("tool_deploy", {"stale": True})


def test_a_program_that_is_replaced_while_served_is_noticed_before_the_next_call(place, tool):
    client = place.wrap("tool")
    client.tools()
    assert "ran build --fast" in client.text("tool_build", {"fast": True})
    rewrite_unnoticeably(tool, "--fast", "--last")
    assert 'no parameter "fast"' in client.refusal("tool_build", {"fast": True})
    assert eventually(lambda: client.notified(LIST_CHANGED)) and "last" in client.properties("tool_build")


def test_help_that_differs_each_time_is_no_change(place, tool):
    tool.write_text(tool.read_text().replace('Do this\\n\' "$name"', 'Do this %s\\n\' "$name" $$'))
    first_listing(place)
    result = place.run("cli2mcp", "inspect", "-v", "tool")
    assert "source: the cache" in result.stderr and "source: help" not in result.stderr
    assert re.search(r"Do this \d+", result.stdout)


def test_a_rule_for_a_command_that_the_cache_lacks_has_it_learned_again(place, tool):
    first_listing(place)
    teach(place, "build deploy")
    assert first_listing(place, "--groups", "deploy") == {"deploy"}


def test_the_order_of_a_python_set_is_no_change(place):
    place.python("tool", "import argparse\nargparse.ArgumentParser(description=str(set('abcdefgh'))).parse_args()\n")
    first, second = (place.wrap("tool", "--refresh").tools() for _ in range(2))
    assert "'h'" in first["tool"]["description"] and first == second


def test_a_changed_executable_is_noticed_before_serving(place, tool):
    first_listing(place)
    teach(place, "bake clean")
    rewrite_unnoticeably(tool, "build 1", "build 2")
    assert first_listing(place) == {"bake", "clean"}


def test_a_link_to_another_version_is_noticed_before_serving(place, tool):
    old, new = tool.rename(place.bin / "old"), place.shell("new", f"COMMANDS='bake clean'\n{TOOL}")
    tool.symlink_to(old)
    assert first_listing(place) == {"build", "clean"}
    tool.unlink()
    tool.symlink_to(new)
    assert first_listing(place) == {"bake", "clean"}


def test_a_changed_interpreter_is_noticed_before_serving(place, tool):
    interpreter = place.shell("dialect", 'COMMANDS="build clean" exec sh "$@"')
    place.script("tool", f"#!/usr/bin/env dialect\n{TOOL}")
    assert first_listing(place) == {"build", "clean"}
    rewrite_unnoticeably(interpreter, "build", "bring")
    assert first_listing(place) == {"bring", "clean"}


@pytest.mark.parametrize("source", ["auto", "help"])
def test_a_changed_module_is_noticed_before_serving(place, source):
    module = place.bin / "tool_main.py"
    module.write_text("import click\ncli = click.Group(commands=[click.Command('build')])\n")
    place.python("tool", "from tool_main import cli\ncli()\n")
    assert first_listing(place, "--source", source) == {"build"}
    assert entries(place)
    rewrite_unnoticeably(module, "build", "bring")
    assert first_listing(place, "--source", source) == {"bring"}


def test_only_a_folder_that_the_owner_chose_shapes_the_model(place, tool):
    place.work = place.root / "project"
    place.work.mkdir()
    (place.work / "commands").write_text("lint test")
    assert first_listing(place) == {"build", "clean"}
    assert first_listing(place, "--directory", place.home) == {"build", "clean"}
    client = place.wrap("tool", "--directory", place.work)
    assert eventually(lambda: commands(client) == {"lint", "test"})
    assert first_listing(place, "--directory", place.work) == {"lint", "test"}
    assert first_listing(place, "--directory", place.home) == {"build", "clean"}


@pytest.mark.parametrize(
    "flags", [["--refresh"], ["--source", "help"], ["--env", "A=b"], ["--exclude", "clean"], ["--trust-help"]]
)
def test_other_settings_do_not_share_an_entry(place, tool, flags):
    first_listing(place)
    teach(place, "bake clean")
    assert "bake" in first_listing(place, *flags)


def test_entries_are_private_and_hold_no_variable(place, tool):
    assert first_listing(place, "--env", "TOKEN=first-secret") == {"build", "clean"}
    teach(place, "bake clean")
    assert first_listing(place, "--env", "TOKEN=other-secret") == {"bake", "clean"}
    assert len(entries(place)) == 2
    for entry in entries(place):
        assert "secret" not in entry.name + entry.read_text().replace(str(place.root), "")
        assert stat.S_IMODE(entry.stat().st_mode) == 0o600
        assert stat.S_IMODE(entry.parent.stat().st_mode) == 0o700


def test_a_command_that_hangs_is_asked_again_and_does_not_keep_the_rest_out(place, tool):
    teach(place, "build slow")
    hangs = place.bin / "tool.hangs"
    hangs.touch()
    assert place.run("cli2mcp", "inspect", "tool").returncode == 0
    assert entries(place)
    hangs.unlink()
    client = place.wrap("tool")
    assert "eager" not in client.properties("tool_slow")
    assert eventually(lambda: "eager" in client.properties("tool_slow"))


def test_an_interrupted_walk_is_not_stored(place, tool):
    teach(place, "build slow")
    (place.bin / "tool.hangs").touch()
    client = place.wrap("tool")
    client.greet()
    assert eventually(lambda: any(place.tmp.iterdir())), "a probe has started"
    client.close()
    assert not entries(place)


def test_an_entry_that_cannot_be_confirmed_is_dropped(place, tool):
    target = tool.rename(place.bin / "target")
    place.shell("tool", f'target={target}\nCOMMANDS="build clean" exec "$target" "$@"')
    first_listing(place)
    place.shell("target", "exit 1")
    client = place.wrap("tool")
    assert commands(client) == {"build", "clean"}
    assert eventually(lambda: not entries(place))


def test_a_verb_trusts_the_cache_after_one_probe(place, tool):
    first_listing(place)
    for verb, probe in [(["inspect", "tool"], "--help"), (["call", "tool", "build"], "build --help")]:
        assert PROBE.findall(place.run("cli2mcp", *verb, "-v").stderr) == [probe]
    teach(place, "bake clean")
    assert "tool_bake" in place.run("cli2mcp", "inspect", "tool").stdout


def test_a_large_program_is_listed_before_its_model_is_read(place):
    groups = " ".join(f"g{number}" for number in range(1200))
    place.python("tool", f"import click\nclick.Group(commands=[*map(click.Command, '{groups}'.split())])()\n")
    listing = place.wrap("tool").tools()
    (entry,) = entries(place)
    client = place.wrap("tool")
    assert client.tools() == listing and client.text("tool_g999") and not client.notified(LIST_CHANGED)
    outline = entry.read_text().partition("\n")[0]
    assert '"g0"' in outline and '"g999"' not in outline


def garble(entry):
    entry.write_text(entry.read_text().replace("build", "bxild"))


def make_pipe(entry):
    entry.unlink()
    os.mkfifo(entry)


def make_folder(entry):
    entry.unlink()
    entry.mkdir()


@pytest.mark.parametrize("damage", [lambda entry: os.truncate(entry, 40), garble, make_pipe, make_folder])
def test_a_damaged_entry_is_ignored(place, tool, damage):
    first_listing(place)
    damage(*entries(place))
    assert first_listing(place) == {"build", "clean"}


def test_a_cache_that_cannot_be_written_is_harmless(place, tool):
    (place.home / ".cache").write_text("not a folder")
    assert first_listing(place) == {"build", "clean"}


def test_servers_that_start_together_leave_one_whole_entry(place, tool):
    clients = [place.wrap("tool") for _ in range(6)]
    assert all(commands(client) == {"build", "clean"} for client in clients)
    for client in clients:
        client.close()
    assert len([entry for entry in entries(place) if not entry.name.startswith(".")]) == 1
    teach(place, "bake")
    assert first_listing(place) == {"build", "clean"}


def test_an_unfinished_walk_still_speeds_up_the_next_listing(place, tool):
    (place.bin / "tool.hangs").touch()
    teach(place, " ".join(["slow", *(f"command{number}" for number in range(70))]))
    first = place.wrap("tool")
    listing = first.tools()
    first.close()

    teach(place, "build clean")
    second = place.wrap("tool")
    assert "tool_find_command" in listing and second.tools() == listing
    assert eventually(lambda: second.notified(LIST_CHANGED))
    assert commands(second) == {"build", "clean"}


# `item add`, whose options and whose group's come from files that no stamp covers.
NESTED = """\
case "$*" in
  --help) printf 'Usage: tool COMMAND\\n\\nCommands:\\n  item   Keep the items\\n';;
  "item --help") printf 'Usage: tool item [OPTIONS] COMMAND\\n\\nOptions:\\n  %s   Insist\\n' "$(cat "$0.group")"
                 printf '\\nAliases:\\n  item, i\\n\\nCommands:\\n  add   Add one\\n';;
  *--help) printf 'Usage: tool item add [OPTIONS]\\n\\nAs of %s\\n\\n' "$(date +%T)"
           printf 'Options:\\n  %s   Hurry\\n' "$(cat "$0.leaf")";;
  *) echo "ran $*";;
esac"""


@pytest.fixture
def nested(place):
    place.shell("tool", NESTED)
    (place.bin / "tool.group").write_text("--force")
    (place.bin / "tool.leaf").write_text("--fast")
    assert first_listing(place) == {"item_add"}


def test_a_rule_covers_a_spelling_that_a_group_has_gained(place, nested):
    (place.bin / "tool.group").write_text("-y, --force")
    client = place.wrap("tool", "--deny-option=--force")
    assert "does not allow" in client.refusal("tool_item_add", {"extra_args": ["-y"]})


def test_a_command_that_is_called_by_an_alias_is_looked_up_again(place, nested):
    (place.bin / "tool.leaf").write_text("--fresh")
    assert "--fresh" in place.run("cli2mcp", "call", "tool", "i add", '{"fresh": true}').stdout


def test_the_time_of_day_in_help_is_no_change(place, nested):
    time.sleep(1.1)
    assert PROBE.findall(place.run("cli2mcp", "call", "tool", "item add", "-v").stderr) == ["item add --help"]


def test_a_kept_listing_belongs_to_its_options_and_gives_way_to_the_model(place, tool):
    assert first_listing(place) == {"build", "clean"}
    assert first_listing(place, "--exclude", "clean") == {"build"}
    assert first_listing(place, "--deny-option", "build --fast") == {"build", "clean"}
    kept = place.home / ".cache/cli2mcp/listings"
    server = place.wrap("tool")
    assert "fast" in server.properties("tool_build") and eventually(lambda: any(kept.iterdir()))
    server.close()
    for entry in entries(place):
        entry.unlink()
    teach(place, "build serve")
    server = place.wrap("tool")
    assert eventually(lambda: commands(server) == {"build", "serve"})


@pytest.fixture
def in_project(place):
    """Starts a server of a program that each project brings, for a client whose project has these commands."""
    place.shell("runner", 'shift; exec sh ./tool.sh "$@"')

    def start(folder, names):
        (folder / "tool.sh").write_text(TOOL)
        (folder / "commands").write_text(names)
        return place.wrap("tool", "--launcher", "runner run", **with_roots([folder]))

    return start


def test_a_client_is_not_offered_the_listing_of_another_project(place, in_project):
    assert commands(in_project(place.work, "build clean")) == {"build", "clean"}
    assert eventually(lambda: entries(place))
    server = in_project(place.tmp, "build serve")
    server.greet()
    # Some clients list only once the roots are in.
    time.sleep(0.03)
    assert commands(server) == {"build", "serve"}


def test_a_start_checks_the_cached_model_of_the_clients_project(place, in_project):
    (place.work / "tool.sh").write_text(TOOL)
    first = in_project(place.tmp, "build clean")
    assert commands(first) == {"build", "clean"}
    first.close()
    second = in_project(place.tmp, "build serve")
    assert eventually(lambda: commands(second) == {"build", "serve"})


@pytest.mark.parametrize(
    "verb", [["wrap", "tool", "--confirm=clean"], ["serve", "tool", "true", "--confirm=tool clean"]]
)
def test_a_program_that_is_mended_gets_its_tools_back(place, tool, verb):
    server = place.serve("cli2mcp", *verb)
    server.text("tool_build")
    teach(place, "build erase")
    place.shell("tool", TOOL)
    assert server.call("tool_erase").get("isError")
    assert eventually(lambda: server.notified(LIST_CHANGED))
    before = len(server.notified(LIST_CHANGED))
    teach(place, "build clean serve")
    place.shell("tool", TOOL)
    assert eventually(lambda: len(server.notified(LIST_CHANGED)) > before)
    assert eventually(lambda: "tool_serve" in str(server.start("tools/list").result(60)))


def test_a_call_finds_that_a_program_is_mended_though_no_file_shows_it(place, tool):
    server = place.wrap("tool", "--confirm=clean")
    server.text("tool_build")
    teach(place, "build erase")
    assert "matches no command" in server.refusal("tool_erase")
    teach(place, "build clean")
    assert server.text("tool_build") == "ran build\n"


def test_a_model_that_is_borrowed_after_an_upgrade_is_checked(place, tool):
    server = place.wrap("tool", env={"COMMANDS": "build serve", "CLI2MCP_PROJECT_DIR": str(place.tmp)})
    server.text("tool_build")
    # Past the check that follows a start.
    time.sleep(1.5)
    place.shell("tool", TOOL)
    assert "tool_clean" in place.run("cli2mcp", "inspect", "tool").stdout
    server.text("tool_build")
    assert eventually(lambda: commands(server) == {"build", "serve"})


def test_a_complete_spec_file_serves_in_any_project(place, in_project):
    in_project(place.work, "build clean").close()
    (place.tmp / "tool.sh").write_text(TOOL)
    (place.work / "tool.toml").write_text(place.run("cli2mcp", "spec", "tool", "--launcher", "runner run").stdout)
    server = place.serve("cli2mcp", "wrap", "--spec", "tool.toml", **with_roots([place.tmp]))
    assert "ran build" in server.text("tool_build")


def test_a_change_between_a_listing_and_a_subscription_is_announced(place, tool):
    server = place.wrap("tool", era=MODERN)
    assert commands(server) == {"build", "clean"}
    teach(place, "build serve")
    server.text("tool_serve")
    server.start("subscriptions/listen", {"notifications": {"toolsListChanged": True}})
    assert eventually(lambda: server.notified(LIST_CHANGED))


def test_a_program_that_was_missing_for_a_while_gets_its_tools_back(place, tool):
    server = place.wrap("tool")
    server.text("tool_build")
    tool.unlink()
    assert "error" in server.start_call("tool_build").result(60)
    assert commands(server) == set()
    # The check that follows each learning must not be what finds it.
    time.sleep(1.5)
    place.shell("tool", TOOL)
    assert eventually(lambda: commands(server) == {"build", "clean"})


# Only `task` depends on the project.
WITH_TASKS = """\
page() { printf 'Usage: tool %s\\n\\n%s:\\n' "$1" "$2"; }
case "$*" in
  --help) page COMMAND Commands; echo '  task   Run a task'; echo '  slow   Wait';;
  slow*) [ -e "$0.hangs" ] && exec sleep 60; page slow Options;;
  "task --help") [ -f tasks ] || exit 1
          page "task COMMAND" Commands; for name in $(cat tasks); do echo "  $name   Run it"; done;;
  *--help) page "${*% --help} [OPTIONS]" Options; echo '  --fast   Hurry';;
esac"""


def enter_project(place, tasks):
    place.work = place.tmp / tasks
    place.work.mkdir()
    (place.work / "tasks").write_text(tasks)


def test_a_group_that_answers_only_in_a_project_is_learned_for_each(place):
    place.shell("tool", WITH_TASKS)
    for task in ("alpha", "beta"):
        enter_project(place, task)
        assert f"tool_task_{task}" in place.run("cli2mcp", "inspect", "tool").stdout
    enter_project(place, "gamma")
    server = place.wrap("tool")
    assert eventually(lambda: commands(server) == {"task_gamma", "slow"})


def test_an_unfinished_walk_lends_no_page_of_its_project(place):
    place.shell("tool", WITH_TASKS)
    (place.bin / "tool.hangs").touch()
    for task in ("alpha", "beta"):
        enter_project(place, task)
        result = place.run("cli2mcp", "inspect", "-v", "tool", f"task {task}")
        assert result.returncode == 0 and "no longer answers" not in result.stderr


def test_a_folder_in_which_the_program_fails_costs_the_others_nothing(place):
    place.shell("tool", f"[ -f tasks ] || exit 1\n{WITH_TASKS}")
    place.run("cli2mcp", "inspect", "tool")
    outside = place.work
    enter_project(place, "alpha")
    project, call = place.work, ["cli2mcp", "call", "-v", "tool", "task alpha", "--dry-run"]
    assert place.run(*call).returncode == 0
    place.work = outside
    assert place.run("cli2mcp", "inspect", "tool").returncode == 0
    place.work = project
    assert "probe: task --help" not in place.run(*call).stderr


def test_what_a_command_prints_in_a_project_in_place_of_help_is_no_change(place):
    place.shell("tool", WITH_TASKS.replace('page "task COMMAND" Commands;', "cat tasks; exit;"))
    enter_project(place, "alpha")
    place.run("cli2mcp", "inspect", "tool")
    (place.work / "tasks").write_text("beta")
    assert "source: help" not in place.run("cli2mcp", "inspect", "-v", "tool").stderr
