"""A toolbox that one person checks in serves another, through the real Claude Code CLI."""

import json
import shutil

import pytest
from support.claude import commit, git
from support.place import eventually, need

pytestmark = pytest.mark.outside

FILES = {
    "scripts/report": '#!/bin/sh\n[ "$1" = --help ] && echo "Usage: report [WORD]" || echo "$(pwd -P) $REGION $1"\n',
    "Makefile": "build: ## Build it\n\t@echo built > built\n\ndeploy: ## Send it out\n\t@echo sent > deployed\n",
    "docs/index.md": "",
}
# Without these, Claude Code begins its turn without a server that is slow to start.
PATIENCE = {"CLAUDE_CODE_MCP_STARTUP_WAIT_MS": "120000", "MCP_TIMEOUT": "120000"}


def check_in_a_toolbox(place):
    commit(place, FILES)
    (place.work / "scripts/report").chmod(0o755)
    words = ["./scripts/report", "make", "git", "--exclude", "make.deploy", "--env", "REGION"]
    where = ["--client", "claude-code", "--scope", "project"]
    done = place.run("cli2mcp", "install", *words, *where, env={"REGION": "authors"})
    assert done.returncode == 0, done.stderr
    git(place, "add", "--all")
    git(place, "commit", "--quiet", "--message", "Add the toolbox")


def move_to_a_colleague(place):
    """Clone the project, and leave nothing of its author's: no first copy, no settings and no cache."""
    clone, home = place.root / "second clone", place.root / "colleague"
    git(place, "clone", "--quiet", ".", clone)
    shutil.rmtree(place.work)
    shutil.rmtree(place.home)
    home.mkdir()
    place.work, place.home = clone, home
    place.env |= {"HOME": str(home), "REGION": "colleagues"}


def fill_the_cache(claude, tools):
    entry = json.loads((claude.place.work / ".mcp.json").read_text())["mcpServers"]["cli"]
    server = claude.serve(entry["command"], *entry["args"])
    assert eventually(lambda: tools <= set(server.tools()), 300)
    server.close()


def session(claude, *calls):
    """Have the model make these calls. Returns whether each failed, and its text."""
    claude.script(*({"tool": f"mcp__cli__{tool}", "input": arguments} for tool, arguments in calls), {"text": "done"})
    done = claude.run("claude", "-p", "--output-format=json", "--tools=", "--allowed-tools=mcp__cli", stdin="go")
    assert json.loads(done.stdout)["result"] == "done", done.stderr
    return [(it.get("is_error", False), text_in(it["content"])) for it in claude.tool_results()]


def text_in(content):
    return (content if isinstance(content, str) else content[0]["text"]).strip()


def test_a_checked_in_toolbox_works_from_a_second_clone_under_another_home(place, real_claude):
    (place.bin / "make").symlink_to(need("make"))
    place.env |= PATIENCE
    check_in_a_toolbox(place)
    move_to_a_colleague(place)
    clone = place.work
    git(place, "switch", "--quiet", "--create", "only-in-the-clone")

    def check(*calls):
        """The calls are of the script, make's `build` and git's `status`."""
        excluded = [("cli_run", {"args": ["make", "deploy"]}), ("cli_run", {"args": ["make", "build", "deploy"]})]
        report, build, status, alone, second = session(real_claude, *calls, *excluded)
        assert report == (False, f"{clone} colleagues hello")
        assert not build[0] and (clone / "built").exists(), build
        assert not status[0] and "only-in-the-clone" in status[1], status
        assert alone[0] and "not available" in alone[1], alone
        assert second[0] and "restricted" in second[1], second
        assert not list(clone.rglob("deployed"))
        (clone / "built").unlink()

    # With an empty cache, a slow machine may list a set before it has learned every program. `cli_run` waits for them.
    check(*(("cli_run", {"args": line.split()}) for line in ("report hello", "make build", "git status")))

    fill_the_cache(real_claude, {"report", "make_build", "git_status"})
    place.work = clone / "docs"
    check(("report", {"word": "hello"}), ("make_build", {}), ("git_status", {}))
    assert "mcp__cli__make_deploy" not in [tool["name"] for tool in real_claude.requests()[0]["tools"]]
