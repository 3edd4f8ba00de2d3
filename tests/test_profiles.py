"""Each profile fits its real program, and calls that hang on it are spelled rightly."""

import json
import re
import shlex

import pytest
from support.place import ROOT, STEADY

PROFILES = sorted((ROOT / "runtime/profiles").glob("*.toml"))
EVERYWHERE = {"find", "grep", "sed", "tar"}
REPO = "git init -qb main . && echo one > f && git add f && git commit -qm one"


def on(program, *values):
    return pytest.param(program, *values, marks=[pytest.mark.outside] * (program not in EVERYWHERE), id=program)


def line(place, program, tool, arguments, *flags):
    """The words after the program's name, or the refusal."""
    done = place.run("cli2mcp", "call", program, tool, json.dumps(arguments), "--dry-run", *flags)
    return done.stderr if done.returncode else " ".join(shlex.split(done.stdout)[1:])


def shape(tools):
    """What a call depends on: of each tool, its marks, and the names and types of its parameters."""
    schemas = {tool["name"]: (tool["inputSchema"], tool.get("annotations")) for tool in tools}
    return {
        name: ({key: it["type"] for key, it in schema["properties"].items()}, schema.get("required"), annotations)
        for name, (schema, annotations) in schemas.items()
    }


def first_listing(place, program):
    """What a profile's outline lists, for which no command is asked for help."""
    server = place.wrap(program, "--verbose")
    tools = server.tools()
    assert not re.findall(r"probe: [a-z].* --help", server.stderr())
    server.close()
    return shape(tools.values())


@pytest.mark.parametrize(("program", "file"), [on(file.stem, file) for file in PROFILES])
def test_a_profile_applies_and_says_only_what_a_spec_could(place, program, file):
    place.use(program)
    outlined = first_listing(place, program) if (file.parent / "outlines" / file.name).exists() else None
    built_in = json.loads(place.run("cli2mcp", "inspect", program, "--json").stdout)
    assert built_in["profile"] == program
    assert outlined in (None, shape(built_in["tools"]))
    # As a user's file, an entry that the program lacks is a mistake.
    (place.work / "spec.toml").write_text(file.read_text().partition("\n# ---\n")[2])
    done = place.run("cli2mcp", "inspect", program, "--json", "--no-profile", "--spec", "spec.toml")
    assert done.returncode == 0, done.stderr
    as_spec = json.loads(done.stdout)
    assert as_spec["profile"] is None
    assert [it["tool"] for it in as_spec["commands"]] == [it["tool"] for it in built_in["commands"]]


@pytest.mark.outside
def test_rules_hold_in_a_listing_from_an_outline(place):
    place.use("gh")
    tools = shape(place.wrap("gh", "--exclude", "pr create", "--deny-option", "issue --repo").tools().values())
    assert "gh_pr_create" not in tools and "repo" not in tools["gh_issue_list"][0] and "repo" in tools["gh_pr_list"][0]


LINES = {
    "curl": [("curl", {"silent": True, "disable": True}, "--disable --silent")],
    "docker": [
        ("run", {"command": ["ls", "-l"], "image": "box", "rm": True}, "run --rm box ls -l"),
        ("exec", {"container": "web", "command": ["sh", "-c", "id"]}, "exec web sh -c id"),
    ],
    "ffmpeg": [
        ("ffmpeg", {"outfile": "o.mp4", "vf": "hflip", "i": "a.mp4", "r": "5"}, "-i a.mp4 -vf hflip -r 5 o.mp4"),
        ("ffmpeg", {"c_v": "copy", "inputs": ["-ss", "5", "-i", "a"], "outfile": "o"}, "-ss 5 -i a -c:v copy o"),
        ("ffmpeg", {"f": "lavfi", "i": "anullsrc", "outfile": "o"}, "Use `inputs`"),
        ("ffmpeg", {"inputs": ["-i", "a", "b"], "outfile": "o"}, "neither an option nor"),
    ],
    "find": [("find", {"type": "f", "path": "d", "L": True}, "-L d -type f")],
    "git": [
        ("diff", {"cached": True, "commit": "HEAD"}, "diff --cached HEAD --"),
        ("remote add", {"name": "up", "url": "/x"}, "remote add up /x"),
    ],
    "grep": [("grep", {"exclude": "a.c", "include": "*.c", "patterns": "x"}, "--include=*.c --exclude=a.c x")],
    "helm": [
        ("template", {"chart": "c"}, "template c"),
        ("install", {"chart": "c", "generate_name": True}, "install --generate-name c"),
        ("install", {"name": "r"}, "without `chart`"),
    ],
    "jq": [("jq", {name: ".a", "null_input": True}, "-n .a") for name in ("filter", "jq_filter")],
    "kubectl": [
        ("get", {"type": "pods", "name": ["a", "b"]}, "get pods a b"),
        ("get", {"type": "pods", "label_columns": ["a,b"]}, 'get --label-columns="a,b" pods'),
        ("create configmap", {"name": "c", "from_literal": ["a=1,2"]}, "create configmap --from-literal=a=1,2 c"),
        ("label", {"type": "pods", "all": True, "key_1_val_1": ["a=1", "b=2"]}, "label --all pods a=1 b=2"),
        ("exec", {"pod": "web", "command": ["ls", "-l"]}, "exec web -- ls -l"),
    ],
    "python3": [
        ("python3", {"file": "plot.py", "arg": ["--out", "x"], "u": True}, "-u plot.py --out x"),
        ("python3", {"m": "venv", "arg": ["--clear", "v"], "u": True}, "-u -m venv --clear v"),
        ("python3", {"arg": ["--out"]}, "`arg`"),
    ],
    "uv": [("run", {"command": ["python", "-V"], "offline": True}, "--offline run python -V")],
}


@pytest.mark.parametrize(("program", "calls"), [on(*item) for item in LINES.items()])
def test_calls_are_spelled_as_the_program_reads_them(place, program, calls):
    place.use(program)
    (place.work / "spec.toml").write_text(place.run("cli2mcp", "spec", program).stdout)
    for tool, arguments, wanted in calls:
        built = line(place, program, tool, arguments, "--spec", "spec.toml")
        assert built == wanted or (built.startswith("error") and wanted in built)


@pytest.mark.parametrize(
    ("program", "before", "tool", "arguments", "status"),
    [
        on("grep", "", "grep", {"patterns": "x", "stdin_text": "y"}, 1),
        on("rg", "", "rg", {"pattern": "x", "stdin_text": "y"}, 1),
        on("git", REPO, "git_grep", {"pattern": "x"}, 1),
        on("tofu", "echo 'output \"a\" { value = 1 }' > main.tf", "tofu_plan", {"detailed_exitcode": True}, 2),
    ],
)
def test_a_status_that_is_an_answer_is_no_error(place, program, before, tool, arguments, status):
    place.use(program)
    place.run("sh", "-c", before, env=STEADY)
    assert place.wrap(program, "--tools", "all").text(tool, arguments).endswith(f"[exit status {status}]")


def test_a_name_without_the_mark_gets_no_profile(place):
    place.shell("sed", "echo 'Usage: sed [OPTION]... FILE'")
    assert "Profile" not in place.run("cli2mcp", "inspect", "sed").stdout
    (place.bin / "sed").unlink()
    assert "Profile: sed" in place.run("cli2mcp", "inspect", "sed").stdout
    assert "Profile" not in place.run("cli2mcp", "inspect", "sed", "--no-profile").stdout


def test_a_spec_applies_after_the_profile(place):
    (place.work / "spec.toml").write_text('version = 1\n[[command]]\npath = "."\nsuccess-codes = [0]\n')
    assert "exit status 1" in place.wrap("grep", "--spec", "spec.toml").refusal("grep", {"patterns": "x"})


def test_fixed_and_pinned_options_stand_where_they_take_effect(place):
    place.run("sh", "-c", "mkdir -p d/e; touch d/a d/e/b")
    find = place.wrap("find", "--", "-maxdepth", "1")
    assert find.text("find", {"path": "d", "type": "f"}) == "d/a\n"
    assert find.text("find_run", {"args": ["-L", "d", "!", "-type", "d"]}) == "d/a\n"
    assert "maxdepth" in find.refusal("find_run", {"args": ["d", "-maxdepth", "9"]})

    pin = 'version = 1\n[[command]]\npath = "."\n[[command.parameter]]\nflag = "--sandbox"\npin = true\n'
    (place.work / "spec.toml").write_text(pin)
    sed = place.wrap("sed", "--spec", "spec.toml")
    assert "sandbox" in sed.refusal("sed", {"expression": "e touch made", "stdin_text": "a"})
    assert "sandbox" in sed.refusal("sed_run", {"args": ["-e", "e touch made"], "stdin_text": "a"})


@pytest.mark.parametrize(
    ("program", "fixed", "arguments", "wanted"),
    [
        on("find", "-name a -o -name b", {"delete": True, "path": "d"}, "d ( -name a -o -name b ) -delete"),
        on("find", "-L . -name a -not -path k", {"type": "f"}, "-L . ( -name a -not -path k ) -type f"),
        on("find", "-path k -prune -o", {"print": True, "name": "a"}, "-path k -prune -o -name a -print"),
        on("find", "-delete", {"name": "a", "path": "d"}, "d -name a -delete"),
        on("tar", "-T list -C d", {"create": True}, "-T list -C d --create"),
        on("ffmpeg", "-vf hflip", {"i": "a", "outfile": "o"}, "-i a -vf hflip o"),
        on("ffmpeg", "-ss 5", {"i": "a", "outfile": "o"}, "-ss 5 -i a o"),
    ],
)
def test_fixed_arguments_keep_their_order_and_their_aim(place, program, fixed, arguments, wanted):
    place.use(program)
    assert line(place, program, program, arguments, "--", *fixed.split()) == wanted


def test_an_ordered_list_is_no_escape_hatch(place):
    for words in (["--in-pl=.b", "-e", "p"], ["--in-pl", "-e", "p"]):
        assert "not an option of this tool" in line(place, "sed", "sed", {"in_order": words}, "--no-escape-hatches")
    assert "does not allow" in line(place, "sed", "sed", {"in_order": ["-i", "-e", "p"]}, "--deny-option=--in-place")


def test_without_its_profile_find_takes_its_expression_as_words(place):
    assert line(place, "find", "find", {"args": ["d", "-name", "*.c"]}, "--no-profile") == "d -name *.c"
