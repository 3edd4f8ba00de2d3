"""`pipe` gives what a shell and the real tools give, or says why not, and stays within its bounds."""

import json
import random
import re
import shlex
import subprocess
from pathlib import Path

import pytest
from support.client import text_of
from support.place import FIXTURES, alive, eventually, need
from support.scripted import Scripted, all_end, handle_in, python

CASES = FIXTURES / "pipe"
SECRET = "hunter2-0123456789"
WAIT = "until [ -e go ]; do sleep 0.02; done"


@pytest.fixture
def tool(place):
    return Scripted(place)


def lines_of(name):
    return [line for line in (CASES / name).read_text().splitlines() if line and not line.startswith("#")]


def differences(place, tool, cases, may_refuse=False):
    """The pairs of a text and a pipe on which the server and a shell disagree. Two failures agree."""
    found, compared = [], 0
    for text, pipe in cases:
        (place.work / "in").write_bytes(text.encode())
        env = place.env | {"LC_ALL": "C", "TZ": "UTC"}
        real = subprocess.run(
            ["sh", "-c", f"cat in | {pipe}"], cwd=place.work, env=env, capture_output=True, timeout=60, check=False
        )
        wanted = None if real.stderr and real.returncode > 0 else real.stdout.decode(errors="replace")
        result = tool.call("cat in", pipe=pipe)
        got = None if result.get("isError") else text_of(result)
        if got is None and may_refuse and text_of(result).startswith("`pipe`"):
            continue
        compared += 1
        if (got and re.sub(r"\[(no output|only white space|the pipe left nothing of .*)\]$", "", got)) != wanted:
            found.append(f"{pipe} on {text[:200]!r}: {text_of(result)[:300]!r}, not {wanted or real.stderr!r:.300}")
    assert compared > len(cases) / 2
    return found


def need_gnu():
    for program in ("grep", "sort"):
        if (
            "GNU"
            not in subprocess.run([need(program), "--version"], capture_output=True, text=True, check=False).stdout
        ):
            pytest.skip(f"{program} is not GNU's")


def children_of(tool):
    """The copies of the server that run jq."""
    tasks = Path(f"/proc/{tool.client.process.pid}/task")
    found = []
    for process in Path("/proc").glob("[0-9]*"):
        try:
            parent = (process / "stat").read_text().rpartition(")")[2].split()[1]
            if (tasks / parent).exists() and b"--as-pipe-filter" in (process / "cmdline").read_bytes():
                found.append(int(process.name))
        except OSError:
            continue
    return found


def start(tool, script, pipe, **meta):
    return tool.client.start_call("tool_run", {"args": [script], "pipe": pipe}, _meta=meta)


def test_line_filters_agree_with_the_real_tools(place, tool):
    need_gnu()
    text = (CASES / "lines.txt").read_text()
    cases = [(each, pipe) for pipe in lines_of("line-pipes.txt") for each in (text, text.rstrip(), "")]
    assert differences(place, tool, cases) == []


def test_text_in_many_pieces_is_filtered_as_one(place):
    need_gnu()
    draw = random.Random(1)
    text = "".join(f"{draw.randrange(9000)} {'x' * draw.choice([0, 3, 9])}\n" for _ in range(70_000)) + "y" * 200_000
    pipes = ["head -n 40000", "head -n -30000", "tail -n 30000", "tail -n +30000", "tail -c 300K", "head -c -300001"]
    pipes += ["wc", "sort", "sort -rn", "sort -u -k1,1n", "sort | uniq -c | sort -rn", "grep -n -B 9000 -A 2 '^77 '"]
    assert differences(place, Scripted(place, "--max-output", "2000000"), [(text, pipe) for pipe in pipes]) == []


def generated_grep(draw):
    atoms = [
        "a",
        "b",
        "ab",
        "A",
        "é",
        " ",
        ".",
        "-",
        "[ab]",
        "[^a]",
        "[]a-]",
        "[[:upper:]]",
        r"\w",
        r"\W",
        r"\.",
        "^",
        "$",
    ]
    atoms += [r"\b", r"\<", r"\>", "*", "*", "+", "?", "|", "{2}", "{1,2}", "{", "(a|ab)", "(b*a)", "(", ")"]
    dialect = draw.choice(["-G", "-E", "-E", "-P", "-F"])
    pattern = "".join(draw.choices(atoms, k=draw.randint(1, 4)))
    if dialect == "-G" and draw.random() < 0.7:
        pattern = re.sub(r"[(){}|+?]", r"\\\g<0>", pattern)
    options = draw.sample(
        ["-i", "-v", "-w", "-x", "-c", "-n", "-o", "-o", "-m2", "-A1", "-B2", "-C0"], draw.randint(0, 3)
    )
    text = "".join("".join(draw.choices("aaabbA -.é*{", k=draw.randint(0, 7))) + "\n" for _ in range(14))
    return text, shlex.join(["grep", dialect, *options, "-e", pattern])


def generated_sort(draw):
    def position(least):
        byte = f".{draw.randint(least, 3)}" if draw.random() < 0.3 else ""
        return f"{draw.randint(1, 3)}{byte}{draw.choice(['', '', '', *'bfhnrV'])}"

    options = draw.sample(
        ["-r", "-u", "-s", "-f", "-b", "-t:", "-t ", draw.choice(["-n", "-h", "-V"])], draw.randint(0, 3)
    )
    keys = [f"-k{position(1)}{draw.choice(['', ',' + position(0)])}" for _ in range(draw.randint(0, 2))]
    parts = [*"aAb  \t::..-~0012K", "10", "1.5", "M", "m", "k", ".gz", "é", "123456789012345678"]
    text = "".join("".join(draw.choices(parts, k=draw.randint(0, 6))) + "\n" for _ in range(25))
    return text, shlex.join(["sort", *options, *keys])


@pytest.mark.parametrize("generate", [generated_grep, generated_sort])
def test_generated_pipes_agree_with_the_real_tools_or_are_refused(place, tool, generate):
    need_gnu()
    draw = random.Random(1)
    assert differences(place, tool, [generate(draw) for _ in range(600)], may_refuse=True) == []


@pytest.mark.outside
def test_jq_agrees_with_the_real_one(place, tool):
    place.use("jq")
    text = (CASES / "data.json").read_text()
    pipes = [line if line.startswith("jq") else f"jq -c {shlex.quote(line)}" for line in lines_of("jq-filters.txt")]
    assert differences(place, tool, [(text, pipe) for pipe in pipes]) == []


def test_jq_keeps_digits_and_order_and_its_object_is_structured(tool):
    script = """echo '{"z": 9007199254740993, "gone": 1, "b": 1.10, "a": 4}'"""
    result = tool.call(script, pipe="jq -c 'del(.gone) | .n.half = .a / 2'")
    assert text_of(result) == '{"z":9007199254740993,"b":1.10,"a":4,"n":{"half":2}}\n'
    assert result["structuredContent"]["z"] == 9007199254740993


def test_a_bad_pipe_is_refused_before_the_program_runs(place, tool):
    for pipe, said in {
        "sh -c 'touch made'": "has only grep, head",
        "head -1; touch made": "no shell",
        "head -1\ntouch made": "line break",
        "head && true": "no shell",
        "head || true": "no filter beside it",
        "head |": "no filter beside it",
        "2>&1 | head": "stderr always comes back",
        "sort > made": "Nothing is redirected",
        "grep $(touch made)": "expansion",
        'grep "$HOME"': "single quotes",
        'grep "`id`"': "backtick",
        "grep 'a": "never closed",
        "grep a|b": "Quote a `|`",
        "sort -o made": "It takes -r -n",
        "sort -k0": "a key such as",
        r"sort -t '\t'": "the character itself",
        "uniq in made": "reads only the program's stdout",
        "tail -f": "lacks here",
        "head -n many": "a number",
        "head -n": "without its value",
        "grep": "no pattern",
        "grep a file": '"file"',
        "grep -r a": "lacks here",
        "grep -f file": "lacks here",
        r"grep '\(a\)\1'": "refers back",
        r"grep -E '\d+'": "without -P",
        "grep -P 'a(?!b)'": "what -P has here",
        "grep -E '(a{999}){999}'": "too large",
        "grep -E '" + "(" * 4000 + "'": "nests over",
        "jq -f file": "lacks here",
        "jq --rawfile a file .": "lacks here",
        "jq --slurpfile a file .": "lacks here",
        "jq . file": "reads only",
        "jq env": "no file or variable",
        "jq '$ENV.HOME'": "no file or variable",
        "jq input_filename": "no file or variable",
        "jq 'include \"a\"; .'": "reads no file",
        "jq 'import \"a\" as $a; .'": "reads no file",
        "jq '.a |'": "expected term at its end",
        "jq 'lenght'": "lenght/0",
        "jq 'test(\"(\")'": "bad regex",
        "jq --argjson a nope .": "JSON",
        "jq '" + "[" * 8000 + "'": "closing bracket",
        "head | " * 11 + "head": "more than 10",
        "grep " + "a" * 9000: "longer than",
    }.items():
        refusal = tool.refusal("touch made", pipe=pipe)
        assert refusal.startswith("`pipe` ") and said in refusal, pipe[:80]
    assert list(place.work.iterdir()) == []


def test_a_leading_bar_and_an_empty_pipe_are_tolerated(tool):
    assert tool.text("seq 3", pipe=" | tail -2 |\n head -1\n") == "2\n"
    assert tool.text("seq 2", pipe="") == "1\n2\n"


def test_stderr_and_the_status_are_untouched(tool):
    text = tool.refusal("seq 3; seq 3 >&2; exit 3", pipe="grep 2")
    assert text.startswith("2\n[stderr]\n1\n2\n3\n") and text.endswith("[exit status 3]")


def test_head_lets_the_program_run_to_its_end(place, tool):
    assert tool.text("seq 500000 && touch done", pipe="head -1") == "1\n"
    assert (place.work / "done").exists()


def test_head_ends_an_endless_filter_before_it(tool):
    assert tool.text("true", pipe="jq -n 'repeat(1)' | head -2") == "1\n1\n"
    assert eventually(lambda: not children_of(tool))


def test_no_match_is_told_from_no_output(tool):
    text = tool.text("seq 2; printf 3", pipe="grep x")
    assert text.startswith("[the pipe left nothing of 3 lines.")
    assert tool.read(handle_in(text)).startswith("1\n2\n3\n")
    assert tool.text("true", pipe="grep x") == "[no output]"


@pytest.mark.parametrize(
    ("script", "pipe", "said"),
    [
        ("echo 1; echo plain", "jq . | sort | wc -l", 'jq: its input is not JSON: line 2 has "plain"'),
        ("echo 1", "jq .a", "jq: Cannot index number"),
        ("echo 1", "jq -e '. > 1'", "-e found"),
        ("echo 1; echo plain", "jq -n '[inputs]?'", "not JSON"),
        ("echo 1", """jq 'try strftime("%c") catch 0'""", "a % may only come before"),
        (r"printf '1\n\0\n'", "grep 1 | jq .", "grep: line 2 has a NUL byte; add -a"),
    ],
)
def test_a_stage_that_fails_loses_nothing(tool, script, pipe, said):
    text = tool.refusal(script, pipe=pipe)
    assert "[the program ran, but its pipe failed: " in text and said in text
    assert tool.read(handle_in(text)).startswith("1\n")


@pytest.mark.parametrize("count", [10, 90_000])
def test_binary_output_is_not_filtered(tool, count):
    text = tool.refusal(f"seq {count} | gzip", pipe="head -c 5")
    assert text.startswith("[the program ran, but its pipe failed: stdout is binary data (application/gzip)")
    assert tool.read(handle_in(text)).startswith("H4sI")


def test_a_cut_result_pages_the_filtered_text(tool):
    text = tool.text("seq 300000", pipe="grep '7$'")
    assert "bytes cut here" in text and tool.read(handle_in(text), limit=8).startswith("7\n17\n27\n")


def test_a_pipe_sees_clean_text_and_no_secret(place):
    tool = Scripted(place, "--redact-env", "KEY", env={"KEY": SECRET})
    assert tool.text(r"printf '\033[1mred\033[0m\n'", pipe="grep -x red") == "red\n"
    assert tool.text('echo "$KEY"', pipe="head -c 6") == "[redac"
    assert tool.text('echo "\\"$KEY\\""', pipe="jq -r '.[1:7]'") == "redact\n"
    escaped = python(r"import os; print(chr(34) + '\\u0068' + os.environ['KEY'][1:] + chr(34))")
    assert tool.text(escaped, pipe="jq -r .") == "[redacted]\n"
    assert "jq: [redacted]" in tool.refusal(escaped, pipe="jq error")


@pytest.mark.parametrize("pipe", ["grep 1 | uniq", "jq 'select(. % 10 == 1)'"])
def test_a_detached_call_shows_what_has_passed(place, pipe):
    tool = Scripted(place, "--detach-after", "0.05")
    texts = [tool.text(f"seq 2; {WAIT}; echo 21", pipe=pipe)]
    handle = handle_in(texts[0].partition("[still running")[2])
    assert eventually(lambda: texts[-1].startswith("1\n") or texts.append(tool.read(handle)))
    (place.work / "go").touch()
    assert tool.read(handle, wait=30) == "21\n[exit status 0]"


def test_stopping_a_detached_call_gives_what_its_pipe_held(place):
    tool = Scripted(place, "--detach-after", "0.05")
    handle = handle_in(tool.text(f"seq 3; {WAIT}", pipe="sort -r").partition("[still running")[2])
    assert eventually(lambda: "nothing of 3 lines so far" in tool.read(handle))
    assert tool.read(handle, stop=True) == "3\n2\n1\n[stopped on request]"
    handle = handle_in(tool.text("true", pipe="jq -n 'last(repeat(1))'"))
    assert "its pipe failed: it was stopped" in tool.read(handle, stop=True)


def test_a_timeout_keeps_the_filtered_output(place):
    tool = Scripted(place, "--timeout", "2")
    assert tool.refusal(f"seq 3; {WAIT}", pipe="tail -1").startswith("3\n[command:")


def test_progress_shows_the_unfiltered_line(tool):
    start(tool, f"echo building; {WAIT}", "grep error", progressToken="p")
    assert eventually(lambda: tool.client.notified("notifications/progress"))
    assert tool.client.notified("notifications/progress")[0]["message"] == "building"


@pytest.mark.parametrize(
    ("script", "pipe", "said"),
    [
        ("true", "jq -n '[range(1e12)]'", "MiB of memory"),
        ("true", "jq -n 'def f: 1 + f; f'", "(recursed too deeply|MiB of memory)"),
        ("true", "jq -n '\"x\" * 1e12'", "too long"),
        ("true", "jq -n '\"x\" * 2e9'", "MiB of memory"),
        (python("print('[' * 1000000)"), "jq .", "too deep"),
    ],
)
def test_a_runaway_jq_fails_alone(tool, script, pipe, said):
    assert re.search(f"its pipe failed: (jq: .*{said}|it took over)", tool.refusal(script, pipe=pipe))
    assert tool.client.peak_mb() < 64 and eventually(lambda: not children_of(tool))


def test_the_deepest_filters_that_fit_are_run(tool):
    for deep in ("[" * 4000 + "]" * 4000 + "|length", "-" * 8000 + "1", "{a:" * 2000 + "1" + "}" * 2000 + "|length"):
        assert tool.text("true", pipe=f"jq -n -- '{deep}'") == "1\n"


def test_a_spinning_jq_runs_out_of_time_and_holds_up_nothing(place, tool):
    call = start(tool, "seq 900000 && touch done", "jq 'last(repeat(1))'")
    assert eventually(lambda: children_of(tool))
    [child] = children_of(tool)
    assert Path(f"/proc/{child}/environ").read_bytes() == b""
    assert tool.text("echo other", pipe="wc -l") == "1\n" and not call.done()
    assert "over 30 s" in text_of(call.result(120)["result"])
    assert (place.work / "done").exists() and all_end([child])


@pytest.mark.parametrize("end", ["cancel", "kill"])
def test_jq_ends_with_its_call_and_with_the_server(tool, end):
    call = start(tool, "true", "jq -n 'last(repeat(1))'")
    assert eventually(lambda: children_of(tool))
    [child] = children_of(tool)
    assert alive(child)
    tool.client.cancel(call) if end == "cancel" else tool.client.process.kill()
    assert all_end([child])


def test_a_flood_streams_in_flat_memory(tool):
    flood = f"yes {'x' * 999} | head -c 80000000"
    assert tool.text(flood, pipe="grep -v y | uniq | tail -n 5 | wc -c") == "1000\n"
    assert tool.text(f"{flood} | tr -d '\\n'", pipe="tail -c 3") == "xxx"
    assert tool.client.peak_mb() < 64


@pytest.mark.parametrize(("script", "pipe"), [("cat", "sort"), ("tr -d '\\n'", "grep y")], ids=["sort", "one line"])
def test_what_must_be_held_is_bounded(tool, script, pipe):
    text = tool.refusal(f"yes {'x' * 999} | head -c 200000000 | {script}", pipe=pipe)
    assert "hold over 128 MiB" in text and tool.read(handle_in(text), limit=3).startswith("xxx\n")
    assert tool.client.peak_mb() < 200


def test_an_app_runs_its_own_copy_as_jq(place):
    """The workspace's features give the examples jq."""
    result = place.run("greet", "mcp", "call", "greet", json.dumps({"name": "Ada", "pipe": "jq -R length"}))
    assert result.stdout.strip().isdigit(), result.stderr
