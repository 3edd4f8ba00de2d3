"""Ways round the owner's limits, and what a caller is told when a limit or the machine is in the way."""

import json
import sys

import pytest
from support.place import FIXTURES, STEADY, need

JOT = """[ "$1" = --help ] && exec printf 'Usage: jot NAME\\n\\nOptions:\\n  --help  Show help\\n'
touch "$1\""""
GROUP = """case "$*" in
--help) printf 'Usage: tool <command>\\n\\nCommands:\\n  list   Show them\\n  drop   Remove one\\n';;
*--help) printf 'Usage: tool %s [OPTION]...\\n\\n  --long  Say more\\n' "$1";;
esac"""


def repository(place):
    need("git")
    place.env |= STEADY
    place.run("sh", "-c", "git init -q . && echo one > f && git add f && git commit -qm one && echo two > f")


@pytest.mark.parametrize("limit", [["--read-only"], ["--confirm", "."], []])
def test_the_help_tool_runs_no_word_of_the_callers_unconfined(place, limit):
    place.shell("jot", JOT)
    server = place.wrap("jot", "--trust-help", *limit)
    assert "NAME" in server.text("jot_help")
    server.refusal("jot_help", {"path": "made"})
    assert not (place.work / "made").exists()


def test_an_alias_does_not_evade_a_denied_option(place):
    repository(place)
    place.run("git", "config", "alias.undo", "reset --hard")
    server = place.wrap("git", "--deny-option=reset --hard")
    for args in (["undo"], ["-c", "alias.x=reset --hard", "x"]):
        assert "restricted" in server.refusal("git_run", {"args": args})
    assert "+two" in server.text("git_run", {"args": ["diff"]})


def test_a_rule_for_a_default_command_holds_when_it_is_not_named(place):
    repository(place)
    server = place.wrap("git", "--tools", "all", "--exclude", "stash push")
    assert "git_stash" not in server.tools()
    for args in (["stash"], ["stash", "--", "f"], ["stash", "--", "list"], ["stash", "-m", "list"]):
        server.refusal("git_run", {"args": args})
    assert server.text("git_stash_list") == "[no output]"


@pytest.mark.parametrize("editor", [{"EDITOR": "hang"}, {"VISUAL": "hang"}, {"GIT_EDITOR": "hang"}, {}])
def test_an_editor_fails_at_once_and_the_result_says_what_to_send(place, editor):
    repository(place)
    place.shell("hang", "exec sleep 600")
    place.run("git", "config", "core.editor", "hang")
    assert "`message`" in place.wrap("git", "--", "commit", env=editor).refusal("git_commit", {"amend": True})


def test_the_editor_of_a_rebase_fails_too(place):
    repository(place)
    place.shell("hang", "exec sleep 600")
    place.run("sh", "-c", "git commit -qam two && git config sequence.editor hang")
    server = place.wrap("git", "--", "rebase")
    assert "no-editor" in server.refusal("git_rebase", {"interactive": True, "upstream": "HEAD~1"})


@pytest.mark.parametrize(("flags", "env"), [(["--env", "EDITOR=true"], {}), ([], {"GIT_EDITOR": "true"})])
def test_an_editor_that_was_chosen_for_calls_stays(place, flags, env):
    repository(place)
    assert "one" in place.wrap("git", *flags, "--", "commit", env=env).text("git_commit", {"amend": True})


def test_a_failure_under_confinement_names_the_limit(place):
    place.shell("jot", JOT)
    assert "under --read-only" in place.wrap("jot", "--read-only").refusal("jot", {"name": "made"})
    rooted = place.wrap("jot", "--root", place.work)
    assert f"only in {place.work}" in rooted.refusal("jot", {"name": str(place.home / "made")})
    assert rooted.text("jot", {"name": "made"}) == "[created made (0 bytes)]"


def test_without_any_sandbox_everyone_is_told_and_the_poorer_model_stays_apart(place):
    place.shell("tool", GROUP)
    bare = [sys.executable, FIXTURES / "programs/kernel.py", "no-sandbox", "cli2mcp"]
    notice = "help is asked for without a sandbox, since"
    assert notice in place.run(*bare, "inspect", "tool").stdout
    assert notice in place.run(*bare, "install", "tool", "--client", "cursor").stderr
    server = place.serve(*bare, "wrap", "tool")
    assert "no sandbox" in server.refusal("tool_list", {"long": True}) and notice in server.stderr()
    with_sandbox = json.loads(place.run("cli2mcp", "inspect", "tool", "list", "--json").stdout)
    assert "long" in with_sandbox["inputSchema"]["properties"]
