"""claude-mcp-bridge's review tool, on real repositories and a scripted `claude`."""

import os
import time

import pytest
from support.claude import commit, git
from support.place import need


def snapshot(folder):
    return {path: (path.stat().st_mtime_ns, path.read_bytes()) for path in folder.rglob("*") if path.is_file()}


def test_a_review_sees_staged_unstaged_and_untracked_files(claude, place):
    commit(place, {"a.txt": "old\n", "b.txt": "old\n", ".gitignore": "ignored\n"}, "Lay the ground")
    for name in ("a.txt", "b.txt", "new file ✓", "ignored"):
        (place.work / name).write_text(f"inside {name}\n")
    git(place, "add", "a.txt")
    claude.bridge().text("review", {"focus": "error handling"})
    for expected in ("+inside a.txt", "+inside b.txt", "inside new file ✓", "error handling", "Lay the ground"):
        assert expected in claude.prompt()
    assert "inside ignored" not in claude.prompt()
    flags = claude.flags()
    assert (flags["--tools"], flags["--model"], flags["--effort"]) == ("Read,Grep,Glob", "opus", "high")
    assert "--allowed-tools" not in flags


def test_a_quick_review_has_no_tools(claude, place):
    commit(place, {"a.txt": "old\n"})
    (place.work / "a.txt").write_text("new\n")
    claude.bridge(CLAUDE_REVIEW_MODEL="own", CLAUDE_REVIEW_EFFORT="low").text("review", {"quick": True})
    assert [claude.flags()[flag] for flag in ("--tools", "--model", "--effort")] == ["", "own", "low"]
    assert "-old\n+new" in claude.prompt()


def test_a_review_takes_its_own_list_of_claudes_tools(claude, place):
    commit(place, {"a.txt": "old\n"})
    (place.work / "a.txt").write_text("new\n")
    claude.bridge(CLAUDE_REVIEW_TOOLS="Read").text("review")
    assert claude.flags()["--tools"] == "Read" and "read the code around" in claude.prompt()
    claude.bridge(CLAUDE_REVIEW_TOOLS="").text("review")
    assert claude.flags()["--tools"] == "" and "from the changes alone" in claude.prompt()


def test_git_and_claude_share_the_callers_timeout(claude, place):
    commit(place, {"a.txt": "old\n"})
    (place.work / "a.txt").write_text("new\n")
    real = str((place.bin / "git").resolve())
    place.python("git", f"import os, sys, time\ntime.sleep(4 * ('ls-files' in sys.argv))\nos.execv({real!r}, sys.argv)")
    bridge = claude.bridge()
    assert "timed out, so Claude was not asked. Raise timeout" in bridge.refusal("review", {"timeout": 1000})
    assert claude.runs() == []
    claude.script(hold="never")
    started = time.monotonic()
    assert bridge.call("review", {"timeout": 8000})["_meta"]["timedOut"]
    assert time.monotonic() - started < 11.5


def test_a_base_shows_only_what_the_branch_committed(claude, place):
    commit(place, {"a.txt": "old\n"})
    git(place, "branch", "topic")
    commit(place, {"later.txt": "only on main\n"})
    git(place, "switch", "topic")
    commit(place, {"main": "on the branch\n"})
    (place.work / "a.txt").write_text("not committed\n")
    claude.bridge().text("review", {"base": "main"})
    assert "+on the branch" in claude.prompt()
    assert "only on main" not in claude.prompt() and "not committed" not in claude.prompt()


def test_a_repository_without_commits_can_be_reviewed(claude, place):
    git(place, "init")
    (place.work / "first.txt").write_text("the very first\n")
    claude.bridge().text("review")
    assert "the very first" in claude.prompt()


def test_nothing_is_spent_when_there_is_nothing_to_review(claude, place):
    bridge = claude.bridge()
    assert "not a git repository" in bridge.refusal("review")
    commit(place, {"a.txt": "old\n"})
    assert bridge.text("review") == "No changes to review."
    (place.work / "blob").write_bytes(b"\0\1")
    assert "Claude was not asked" in (reply := bridge.text("review")) and "blob: it is binary" in reply
    (place.work / "one.min.js").write_text("x" * 700_000)
    assert "Claude was not asked" in (reply := bridge.text("review")) and "one.min.js: it does not fit" in reply
    assert "Give base" in bridge.refusal("review", {"uncommitted": False})
    assert "no-such-branch" in bridge.refusal("review", {"base": "no-such-branch"})
    assert claude.runs() == []


@pytest.mark.parametrize("base", ["--output=written", "-p", "main..other", "../outside", "main; ls", "@{u}"])
def test_a_base_must_be_a_plain_name(claude, place, base):
    commit(place, {"a.txt": "old\n"})
    assert "base is invalid" in claude.bridge().refusal("review", {"base": base})


def test_a_review_stays_in_its_working_directory(claude, place):
    commit(place, {"above.txt": "old\n", "part/a.txt": "old\n"})
    for name in ("above.txt", "untracked.txt"):
        (place.work / name).write_text("private\n")
    (place.work / "part/a.txt").write_text("shown\n")
    (place.work / "part/link").symlink_to("../above.txt")
    claude.bridge().text("review", {"workingDirectory": "part"})
    assert "+shown" in claude.prompt() and "a symlink to ../above.txt" in claude.prompt()
    assert "private" not in claude.prompt()


def test_a_repository_cannot_move_its_work_tree_elsewhere(claude, place):
    commit(place, {"a.txt": "old\n"})
    git(place, "config", "core.worktree", place.home)
    assert "work tree" in claude.bridge().refusal("review")


def test_a_review_writes_nothing_and_runs_no_program_of_the_repository(claude, place):
    attributes = "*.txt filter=one\n*.md filter=two\nc diff=own\n"
    commit(place, {".gitattributes": attributes, "a.txt": "old\n", "b.md": "old\n", "c": "old\n", "touched": "same\n"})
    git(place, "clone", "--quiet", ".", "inner")
    git(place, "add", "inner")
    ran = place.root / "ran"
    program = place.shell("configured", f"echo \"$0 $*\" >> '{ran}'")
    keys = ["core.fsmonitor", "diff.external", "diff.own.textconv", "filter.one.clean", "filter.two.process"]
    for key in keys:
        git(place, "config", key, program)
    git(place, "config", "filter.one.required", "true")
    git(place, "-C", "inner", "config", "filter.inner.clean", program)
    (place.work / "inner/.gitattributes").write_text("* filter=inner\n")
    (place.work / ".git/hooks/post-index-change").symlink_to(program)
    for name in ("a.txt", "b.md", "c", "inner/a.txt"):
        (place.work / name).write_text("new\n")
    os.utime(place.work / "touched", (1, 1))

    before = snapshot(place.work)
    claude.bridge().text("review")
    assert claude.prompt().count("-old\n+new") == 1
    assert not ran.exists(), ran.read_text()
    assert snapshot(place.work) == before
    place.run("git", "diff")
    assert ran.exists(), "the repository should be one that makes git run the program"


@pytest.mark.parametrize("folder", [".", "part"])
def test_what_a_filter_keeps_out_of_the_repository_is_not_sent(claude, place, folder):
    git(place, "init", "--quiet")
    git(place, "config", "--global", "filter.no.keys.clean", f"{need('sed')} s/KEY=.*/KEY=/")
    filtered = ["touched.conf", 'edited "é".conf', "staged.conf", os.fsdecode(b"\xff.conf")]
    plain = ["*", "unconfigured.md", *(f"{number}.txt" for number in range(150))]
    files = dict.fromkeys(filtered, "KEY=private\n") | dict.fromkeys(plain, "old\n")
    attributes = {".gitattributes": "part/*.conf filter=no.keys\n*.md filter=absent\n"}
    commit(place, attributes | {f"part/{name}": text for name, text in files.items()})
    part = place.work / "part"
    os.utime(part / "touched.conf", (1, 1))
    for name in (*filtered[1:], "new.conf"):
        (part / name).write_text("KEY=private\nmore\n")
    for name in plain:
        (part / name).write_text("new\n")
    git(place, "add", "part/staged.conf")

    reply = claude.bridge().text("review", {"quick": True, "workingDirectory": folder})
    assert "KEY=private" not in claude.prompt()
    assert claude.prompt().count(" KEY=\n+more") == 1 and claude.prompt().count("-old\n+new") == len(plain)
    for name in (*filtered[:2], "new.conf"):
        assert all(f"{name}: a git filter" in text for text in (reply, claude.prompt()))


def test_a_review_neither_checks_signatures_nor_fetches(claude, place):
    commit(place, {"a.txt": "old\n"})
    headers, message = git(place, "cat-file", "commit", "HEAD").split("\n\n")
    (place.tmp / "signed").write_text(f"{headers}\ngpgsig -----BEGIN PGP SIGNATURE-----\n\n{message}\n")
    git(place, "update-ref", "HEAD", git(place, "hash-object", "-w", "-t", "commit", place.tmp / "signed"))
    ran = place.root / "ran"
    program = place.shell("configured", f"echo >> '{ran}'")
    settings = {"log.showSignature": "true", "gpg.program": program}
    settings |= {"remote.own.url": place.tmp, "remote.own.promisor": "true", "remote.own.uploadpack": program}
    for key, value in settings.items():
        git(place, "config", key, value)
    (place.work / "a.txt").write_text("new\n")
    bridge = claude.bridge()
    bridge.text("review")
    blob = git(place, "rev-parse", "HEAD:a.txt")
    (place.work / ".git/objects" / blob[:2] / blob[2:]).unlink()
    assert "`git diff` failed" in bridge.refusal("review")
    assert not ran.exists()
    for command in ("log", "diff"):
        place.run("git", command)
        assert ran.exists(), f"a plain `git {command}` should run the program"
        ran.unlink()


def test_what_does_not_fit_is_named(claude, place):
    commit(place, {"huge.txt": "", "small.txt": ""})
    (place.work / "huge.txt").write_text("line\n" * 200_000)
    (place.work / "small.txt").write_text("still shown\n")
    (place.work / "blob").write_bytes(b"\0\1")
    reply = claude.bridge().text("review")
    assert "+still shown" in claude.prompt() and 500_000 < len(claude.prompt()) < 530_000
    assert "+line\n[The rest of this file is left out.]" in claude.prompt()
    for text in (reply, claude.prompt()):
        assert "huge.txt: it does not fit" in text and "blob: it is binary" in text


@pytest.mark.parametrize("line", ["x" * 99 + "\n", "x" * 100], ids=["lines", "one line"])
def test_a_file_of_any_size_leaves_the_others_to_be_reviewed(claude, place, line):
    commit(place, {"huge.txt": "", "small.txt": ""})
    (place.work / "huge.txt").write_text(line * 350_000)
    (place.work / "small.txt").write_text("still shown\n")
    git(place, "add", ".")
    assert "huge.txt: it does not fit" in claude.bridge().text("review")
    assert "+still shown" in claude.prompt() and len(claude.prompt()) < 530_000
