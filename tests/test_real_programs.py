"""Everyday work on real programs, through the official SDK, compared with what a shell line does."""

import shutil
import subprocess
import sys

import anyio
import pytest
from mcp import Client, StdioServerParameters
from support.place import BUILT, STEADY, need

REPO = "git init -qb main . && for n in 1 2 3 4; do echo $n > f$((n % 2)); git add .; git commit -qm c$n; done"
TEXT = r"printf 'b,10\n-a,9\nc,2\n' > t.csv; mkdir d; echo 1 > d/m.py; echo 2 > d/n.rs"

# (tool, arguments, the same as a shell line, what prepares the folder, what shows its state afterwards)
TASKS = [
    ("git_commit", {"message": "-one", "all": True}, "git commit -am -one", f"{REPO}; echo 9 > f0", "git log -1"),
    ("git_add", {"pathspec": "-n"}, "git add -- -n", f"{REPO}; touch ./-n other", "git status --short"),
    ("git_log", {"revision_range": "main~3..main", "path": "f0"}, "git log main~3..main -- f0", REPO, ""),
    ("git_status", {"C": "sub", "short": True}, "git -C sub status -s", f"mkdir sub; cd sub; {REPO}; touch x", ""),
    ("grep", {"patterns": "-a", "line_number": True, "file_arg": "t.csv"}, "grep -n -- -a t.csv", TEXT, ""),
    (
        "sed",
        {"expression": "s/b/B/", "in_place": ".bak", "input_file": "t.csv"},
        "sed -i.bak s/b/B/ t.csv",
        TEXT,
        "head t.*",
    ),
    ("sort", {"key": "2n", "field_separator": ",", "file": "t.csv"}, "sort -t, -k2n t.csv", TEXT, ""),
    ("ls", {"m": True, "reverse": True, "color": "never", "file": "d"}, "ls -mr d", TEXT, ""),
    (
        "tar",
        {"create": True, "gzip": True, "file": "o.tgz", "file_arg": "d/m.py"},
        "tar czf o.tgz d/m.py",
        TEXT,
        "tar tzf o.tgz",
    ),
]


@pytest.mark.parametrize(("tool", "arguments", "typed", "before", "after"), TASKS, ids=[task[0] for task in TASKS])
def test_a_call_does_what_the_shell_line_does(place, tool, arguments, typed, before, after):
    program, env = need(tool.partition("_")[0]), place.env | STEADY

    def shell(line):
        return subprocess.run(
            ["sh", "-c", line], cwd=place.work, env=env, capture_output=True, text=True, check=True
        ).stdout

    async def call():
        args = ["wrap", str(program), "--tools", "all"]
        async with Client(
            StdioServerParameters(command=str(BUILT / "cli2mcp"), args=args, env=env, cwd=place.work)
        ) as client:
            return await client.call_tool(tool, arguments)

    shell(before)
    printed, state = shell(typed), shell(after)
    assert printed or state
    shutil.rmtree(place.work)
    place.work.mkdir()
    shell(before)
    result = anyio.run(call)
    assert not result.is_error and printed.strip() in result.content[0].text, result.content
    assert shell(after) == state


def test_a_python_module_is_wrapped_through_a_launcher(place):
    server = place.wrap("pytest", "--launcher", f"{sys.executable} -m pytest")
    (place.work / "test_it.py").write_text("def test_one(): pass\ndef test_two(): assert False\n")
    assert "1 passed, 1 deselected" in server.text("pytest", {"k": "not two", "file_or_dir": "test_it.py"})
