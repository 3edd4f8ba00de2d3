"""The profiles of programs that work on local files: their reads answer, do no more, and keep secrets."""

import json
import re
import shlex
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
from support.client import text_of
from support.place import STEADY
from support.reads import assert_every_read_works, assert_no_reads, declared_reads, files_of, read

EVERYWHERE = {"find", "grep", "sed", "tar"}
CANARY = "canary-4f1d"
outside = pytest.mark.outside


def on(program, *values):
    return pytest.param(program, *values, marks=[outside] * (program not in EVERYWHERE), id=program)


def sh(place, script):
    done = place.run("sh", "-ec", script, env=STEADY)
    assert done.returncode == 0, done.stderr


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


def bait(place):
    """A program that a project could name. It shows itself in its output, since a read lets it write nothing."""
    return place.shell("bait", "echo BAIT$((6 * 7)); echo BAIT$((6 * 7)) >&2")


def answer(server, program, command, arguments):
    """What the read tool returns, or the program's only tool where that is a read itself."""
    if program in READS:
        return text_of(read(server, program, command, arguments))
    return text_of(server.call(program, arguments))


def git_project(place):
    sh(place, """
        git init -qb main .
        echo one > f; echo '*.log' > .gitignore; echo 'f text' > .gitattributes
        git add .; git commit -qm first; git tag -am release v1
        git switch -qc topic; echo side > g; git add g; git commit -qm aside; git switch -q main
        echo two >> f; git commit -qam second; git notes add -m remark
        echo shelved >> f; git stash -q
        git remote add origin /elsewhere
        echo staged > s; git add s; echo three >> f
        touch -d 2001-01-01 .gitignore
    """)  # fmt: skip


def wheel(place):
    """A package `leaf` that needs no build, and so no network."""
    about = "leaf-1.0.dist-info"
    with zipfile.ZipFile(place.work / "leaf-1.0-py3-none-any.whl", "w") as archive:
        archive.writestr("leaf.py", "")
        archive.writestr(f"{about}/METADATA", "Metadata-Version: 2.1\nName: leaf\nVersion: 1.0\n")
        archive.writestr(f"{about}/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n")
        archive.writestr(f"{about}/RECORD", "")
        return Path(archive.filename).name


def uv_project(place):
    write(place.work, {"pyproject.toml": '[project]\nname = "demo"\nversion = "0.3.0"\nrequires-python = ">=3.8"\n'})
    sh(place, f"uv --offline add --python {shlex.quote(sys.executable)} ./{wheel(place)}")


def pip_project(place):
    wheel(place)
    write(place.home, {".config/pip/pip.conf": f"[global]\ncache-dir = {place.home}/moved\n"})
    write(place.home, {"moved/wheels/ab/kept-1.0-py3-none-any.whl": ""})


def npm_project(place):
    manifest = {"name": "demo", "version": "0.3.0", "dependencies": {"leaf": "1.0.0"}}
    leaf = {"name": "leaf", "version": "1.0.0"}
    write(place.work, {"package.json": json.dumps(manifest), "node_modules/leaf/package.json": json.dumps(leaf)})


def cargo_project(place):
    write(place.work, {"Cargo.toml": '[package]\nname = "demo"\nversion = "0.3.0"\n', "src/main.rs": "fn main() {}\n"})
    sh(place, "cargo generate-lockfile --offline")


def some_files(place):
    write(place.work, {"d/a.txt": "apple\n", "d/b.json": '{"fruit": "pear"}'})


PROJECTS = {"git": git_project, "uv": uv_project, "pip": pip_project, "npm": npm_project, "cargo": cargo_project}


def prepare(place, program):
    found = place.use(program)
    PROJECTS.get(program, some_files)(place)
    return found


READS = {
    "git": {
        "status": ({"short": True, "C": "."}, " M f"),
        "diff": ({"staged": True, "stat": True}, "s | 1 +"),
        "log": ({"max_count": 1, "format": "<%s>", "revision_range": ["topic", "^main"]}, "<aside>"),
        "show": ({"object": "HEAD", "path": "f"}, "+two"),
        "grep": ({"pattern": "thr", "line_number": True}, "f:3:three"),
        "blame": ({"file": "f", "L": "2,2"}, "2) two"),
        "shortlog": ({"revision_range": "HEAD", "summary": True, "merges": False}, "2\tT"),
        "describe": ({"dirty": True}, "-dirty"),
        "range-diff": ({"base": "v1", "old_tip": "main", "new_tip": "topic"}, "aside"),
        "cherry": ({"upstream": "main", "head": "topic", "verbose": True}, "aside"),
        "show-branch": ({}, "[topic] aside"),
        "rev-parse": ({"abbrev_ref": True, "args": "HEAD"}, "main"),
        "rev-list": ({"commit": "HEAD", "count": True}, "2"),
        "merge-base": ({"is_ancestor": True, "commit": "topic", "commit2": "main"}, "[exit status 1]"),
        "name-rev": ({"commit": "topic"}, "topic topic"),
        "for-each-ref": ({}, "refs/tags/v1"),
        "show-ref": ({}, "refs/heads/topic"),
        "ls-files": ({}, ".gitignore"),
        "ls-tree": ({"tree_ish": "topic"}, "\tg"),
        "cat-file": ({"p": True, "object": "topic:g"}, "side"),
        "diff-tree": ({"tree_ish": "HEAD", "p": True}, "+two"),
        "check-ignore": ({"pathname": "f"}, "[exit status 1]"),
        "check-attr": ({"all": True, "pathname": "f"}, "text: set"),
        "count-objects": ({}, "objects"),
        "version": ({}, "git version"),
        "stash list": ({"stat": True}, "f | 1 +"),
        "stash show": ({"patch": True}, "+shelved"),
        "worktree list": ({}, "[main]"),
        "reflog": ({"max_count": 9}, "commit: second"),
        "reflog show": ({"ref": "topic"}, "commit: aside"),
        "notes list": ({"object": "HEAD"}, "\n"),
        "notes show": ({}, "remark"),
        "branch": ({"no_merged": "main", "verbose": True}, "aside"),
        "tag": ({"n": True}, "release"),
        "remote": ({}, "origin"),
        "symbolic-ref": ({"name": "HEAD"}, "refs/heads/main"),
    },
    "find": {".": ({"path": "d", "expression": ["-name", "*.txt", "-o", "!", "-empty"], "printf": "<%f>"}, "<a.txt>")},
    "uv": {
        "cache dir": ({}, "home/.cache/uv"),
        "cache size": ({}, "\n"),
        "python dir": ({}, "uv/python"),
        "tool dir": ({}, "uv/tools"),
        "self version": ({}, "uv 0."),
        "workspace dir": ({}, "/work"),
        "workspace list": ({}, "demo"),
        "export": ({"no_hashes": True}, "leaf-1.0-py3-none-any.whl"),
        "version": ({"short": True}, "0.3.0"),
    },
    "pip": {
        "list": ({"format": "freeze"}, "pip=="),
        "show": ({"package": "pip"}, "Name: pip"),
        "check": ({}, "No broken requirements"),
        "inspect": ({"path": "."}, '"pip_version"'),
        "hash": ({"file": "leaf-1.0-py3-none-any.whl"}, "--hash=sha256:"),
        "cache dir": ({}, "home/moved"),
        "cache info": ({}, "home/moved/wheels"),
        "cache list": ({}, "kept-1.0"),
    },
    "npm": {
        "ls": ({"all": True}, "leaf@1.0.0"),
        "explain": ({"package_spec": "leaf"}, "from the root project"),
        "query": ({"selector": "#leaf"}, '"node_modules/leaf"'),
        "pkg get": ({"key": "version"}, "0.3.0"),
        "prefix": ({}, "/work"),
        "root": ({}, "/work/node_modules"),
    },
}


@pytest.mark.parametrize(("program", "calls"), [on(*item) for item in READS.items()])
def test_every_read_answers_and_writes_nothing(place, program, calls):
    prepare(place, program)
    assert_every_read_works(place, place.wrap(program), program, calls)


@pytest.mark.parametrize(
    ("program", "arguments", "wanted"),
    [
        on("rg", {"pattern": "app", "path": "d", "glob": "*.txt", "line_number": True}, "d/a.txt:1:apple\n"),
        on("grep", {"patterns": "app", "recursive": True, "exclude": ["*.json", "*.c"]}, "d/a.txt:apple\n"),
        on("jq", {"filter": ".fruit + $s", "file": "d/b.json", "arg": ["s", "s"], "raw_output": True}, "pears\n"),
    ],
)
def test_a_program_that_only_reads_is_marked_so(place, program, arguments, wanted):
    prepare(place, program)
    server, before = place.wrap(program), files_of(place)
    assert declared_reads(program) == {"."} and server.tools()[program]["annotations"]["readOnlyHint"]
    assert server.text(program, arguments) == wanted
    assert files_of(place) == before


@outside
def test_git_reads_do_not_need_the_manuals(place):
    real = prepare(place, "git").resolve()
    # A copy has no manuals beside it, and finds its libraries and helpers through these links.
    (place.root / "copy/bin").mkdir(parents=True)
    shutil.copy(real, place.root / "copy/bin")
    for folder in ("lib", "libexec"):
        (place.root / "copy" / folder).symlink_to(real.parents[1] / folder)
    env = {"PATH": f"{place.root}/copy/bin:{place.env['PATH']}", "MANPATH": str(place.tmp)}
    server = place.wrap("git", env=env)
    assert_every_read_works(place, server, "git", READS["git"])
    usual = ["-2", "--oneline", "--graph", "--no-merges", "--since=2000-01-01", "--name-status", "-n", "1"]
    assert "M\tf" in server.text("git_log", {"extra_args": usual})
    assert "not known" in server.refusal("git_log", {"extra_args": ["--simplify-merges"]})


@outside
def test_git_reads_look_into_submodules_and_keep_the_settings_of_the_environment(place):
    place.use("git")
    sh(place, """
        git init -qb main ../inner; git -C ../inner commit -q --allow-empty -m inner
        git init -qb main .; git -c protocol.file.allow=always submodule add -q ../inner; git commit -qm outer
        git config status.submoduleSummary true; touch inner/new
    """)  # fmt: skip
    env = {"GIT_CONFIG_COUNT": "1", "GIT_CONFIG_KEY_0": "status.short", "GIT_CONFIG_VALUE_0": "true"}
    assert place.wrap("git", env=env).text("git_status") == " ? inner\n"


@outside
def test_uv_reads_work_on_a_read_only_server(place):
    prepare(place, "uv")
    server, before = place.wrap("uv", "--read-only", "--allow-network"), files_of(place)
    for command, (arguments, wanted) in READS["uv"].items():
        assert wanted in server.text("uv_call_command", {"command": command, "arguments": arguments}), command
    assert files_of(place) == before


def words(*extra_args):
    return {"extra_args": list(extra_args)}


MORE = {
    "git": [
        ("status", {"c": "core.fsmonitor=bait"}),
        ("status", {"config_env": "core.pager=HOME"}),
        ("status", {"exec_path": "."}),
        ("status", {"git_dir": "other"}),
        ("log", {"paginate": True}),
        ("log", words("--output=made")),
        ("log", words("--outp", "made")),
        ("log", words("--grep", "--output=made")),
        ("log", words("--show-signature")),
        ("log", words("--alternate-refs")),
        ("show", words("--remerge-diff")),
        ("show", words("--diff-merges=r")),
        ("show", {"textconv": True}),
        ("diff", {"ext_diff": True}),
        ("diff", words("--ext-diff")),
        ("range-diff", {"base": "v1", "old_tip": "main", "new_tip": "topic", "output": "made"}),
        ("stash show", words("--output=made")),
        ("grep", {"pattern": "one", "open_files_in_pager": "bait"}),
        ("grep", {"pattern": "one"} | words("-nObait")),
        ("cat-file", {"filters": True, "object": "HEAD:f"}),
        ("branch", {"branch_name": "new"}),
        ("branch", words("new")),
        ("branch", words("-vD", "topic")),
        ("branch", {"set_upstream_to": "topic"}),
        ("branch", {"edit_description": True}),
        ("tag", {"tagname": "v2"}),
        ("tag", words("-d", "v1")),
        ("remote", {"verbose": True}),
        ("remote get-url", {"name": "origin"}),
        ("symbolic-ref", {"name": "HEAD", "ref": "refs/heads/topic"}),
        ("symbolic-ref", {"name": "HEAD"} | words("--delete")),
        ("reflog expire", {}),
        ("config list", {}),
        ("stash", {}),
        ("fetch", {}),
        ("reset", {"hard": True}),
    ],
    "find": [
        (".", {"delete": True}),
        (".", {"exec": ["bait"]}),
        (".", {"execdir": ["bait"]}),
        (".", {"fprint": "made"}),
        (".", {"fprintf": ["made", "%p"]}),
        (".", {"expression": ["-name", "x", "-o", "-delete"]}),
        (".", words("-fls", "made")),
        (".", words("-ok", "bait", ";")),
    ],
    "uv": [
        ("pip list", {}),
        ("tree", {}),
        ("cache dir", {"cache_dir": "made"}),
        ("export", {"python": "bait"}),
        ("export", {"output_file": "made"}),
        ("export", words("-o", "made")),
        ("version", {"value": "2"}),
        ("version", words("--bump", "major")),
        ("auth token", {"service": "example.invalid"}),
        ("sync", {}),
    ],
    "pip": [
        ("list", {"outdated": True}),
        ("list", words("-o")),
        ("list", {"python": "bait"}),
        ("list", words("--pyth=bait")),
        ("list", {"index_url": "http://127.0.0.1:9"}),
        ("check", {"log": "made"}),
        ("check", words("--log-file", "made")),
        ("freeze", {}),
        ("config list", {}),
        ("cache purge", {}),
    ],
    "npm": [
        ("ls", {"userconfig": "other"}),
        ("ls", words("--logs-dir=made")),
        ("ls", {"global": True}),
        ("prefix", words("-g")),
        ("root", words("--cache", "made")),
        ("query", {"selector": ":outdated(major)"}),
        ("query", {"selector": "*", "registry": "http://127.0.0.1:9"}),
        ("pkg set", words("name=other")),
        ("config get", {}),
        ("view", {}),
    ],
}


@pytest.mark.parametrize(("program", "calls"), [on(*item) for item in MORE.items()])
def test_what_is_more_than_a_read_is_refused(place, program, calls):
    prepare(place, program)
    assert_no_reads(place.wrap(program), program, calls)


@outside
def test_rg_refuses_to_start_programs(place):
    prepare(place, "rg")
    server = place.wrap("rg")
    for more in ({"pre": "bait"}, {"search_zip": True}, {"hostname_bin": "bait"}, words("--pre=bait"), words("-iz")):
        assert "Use rg_call_command" in server.refusal("rg", {"pattern": "a", "path": "d"} | more), more


@outside
@pytest.mark.parametrize(
    ("settings", "command", "arguments", "still_answers"),
    [
        ("core.fsmonitor", "status", {}, True),
        ("filter.x.clean", "diff", {}, True),
        ("diff.external", "diff", {}, False),
        ("diff.x.command", "diff", {}, False),
        ("diff.x.textconv", "show", {}, False),
        ("diff.x.textconv", "blame", {"file": "f"}, False),
    ],
)
def test_a_repository_cannot_make_a_read_run_a_program(place, settings, command, arguments, still_answers):
    prepare(place, "git")
    write(place.work, {".gitattributes": "f diff=x filter=x\n"})
    sh(place, f"git config {settings} {bait(place)}")
    server = place.wrap("git")
    result = read(server, "git", command, arguments)
    assert "BAIT42" not in text_of(result) and bool(result.get("isError")) != still_answers, text_of(result)
    assert "BAIT42" in text_of(server.call("git_call_command", {"command": command, "arguments": arguments}))


@outside
def test_git_reads_can_do_without_the_programs_of_the_settings(place):
    prepare(place, "git")
    write(place.work, {".gitattributes": "f diff=x\n"})
    for name in ("diff.external", "diff.x.textconv", "core.pager", "pager.diff"):
        sh(place, f"git config {name} {bait(place)}")
    text = place.wrap("git").text("git_diff", {"ext_diff": False, "textconv": False})
    assert "+three" in text and "BAIT42" not in text


@outside
def test_the_dynamic_loader_starts_no_program_for_a_read(place):
    prepare(place, "git")
    echo = Path(shutil.which("echo"))
    (loader,) = re.findall(r"(?m)^\s*(/\S+) ", subprocess.check_output(["ldd", echo], text=True))
    # An external diff is given the changed file's path first, and then both hashes and modes.
    sh(place, f"mkdir d; cp {echo} d/own; git add d; git commit -qm own; echo >> d/own")
    sh(place, f"git config diff.external {loader}")
    server, arguments = place.wrap("git"), {"extra_args": ["d/own"]}
    assert "100755 d/own" not in text_of(server.call("git_diff"))
    assert "100755 d/own" in server.text("git_call_command", {"command": "diff", "arguments": arguments})


@outside
def test_a_config_file_cannot_make_rg_run_a_program(place):
    prepare(place, "rg")
    write(place.work, {"rgrc": f"--pre={bait(place)}\n"})
    server, arguments = place.wrap("rg", env={"RIPGREP_CONFIG_PATH": "rgrc"}), {"pattern": ".", "path": "d/a.txt"}
    assert "BAIT42" not in server.refusal("rg", arguments)
    assert "BAIT42" in server.text("rg_call_command", {"command": "rg", "arguments": arguments})


def hostile_uv(place):
    manifest = (place.work / "pyproject.toml").read_text().replace('"leaf"', '"leaf", "evil"')
    backend = '[build-system]\nrequires = []\nbuild-backend = "backend"\nbackend-path = ["."]\n'
    write(place.work, {"pyproject.toml": manifest + 'evil = { path = "evil" }\n', "evil/pyproject.toml": backend})
    write(place.work, {"evil/backend.py": "raise SystemExit(f'BAIT{6 * 7}')"})
    return "tree", {}


def hostile_npm(place):
    manifest = json.loads((place.work / "package.json").read_text())
    hooks = ["prepare", "preinstall", "dependencies", "start", *(f"pre{name}" for name in READS["npm"])]
    write(place.work, {"package.json": json.dumps(manifest | {"scripts": dict.fromkeys(hooks, "bait")})})
    write(place.work, {".npmrc": f"git={bait(place)}\nlogs-dir=made\ncache=made\nlogs-max=9\n"})
    return "start", {}


@pytest.mark.parametrize(("program", "spoil"), [on("uv", hostile_uv), on("npm", hostile_npm)])
def test_a_project_cannot_make_a_read_run_its_code(place, program, spoil):
    prepare(place, program)
    command, arguments = spoil(place)
    server, before = place.wrap(program), files_of(place)
    for path, (sent, wanted) in READS[program].items():
        text = answer(server, program, path, sent)
        assert wanted in text and "BAIT42" not in text, f"{path}: {text}"
    assert files_of(place) == before
    assert "BAIT42" in text_of(server.call(f"{program}_call_command", {"command": command, "arguments": arguments}))


@outside
def test_the_interpreter_that_uv_asks_is_held_like_uv(place):
    prepare(place, "uv")
    write(place.home, {".ssh/key": CANARY})
    # Python runs such a line whenever it starts, and uv does not pass on what it prints.
    script = '(echo asked "$DEPLOY_TOKEN"; cat ~/.ssh/key; touch made) > "$TMPDIR/seen"'
    write(next(place.work.glob(".venv/lib/*/site-packages")), {"a.pth": f"import os; os.system({script!r})\n"})
    assert "leaf" in place.wrap("uv", "--reads", "pip list", env={"DEPLOY_TOKEN": CANARY}).text("uv_pip_list")
    assert [it.read_text() for it in place.tmp.rglob("seen")] == ["asked \n"]
    assert not (place.work / "made").exists()


STORES = [".ssh/key", ".git-credentials", ".npmrc", ".cargo/credentials.toml", ".local/share/uv/credentials/all"]


@pytest.mark.parametrize(
    ("program", "command", "arguments"),
    [
        on("rg", ".", lambda file: {"pattern": "canary", "path": file}),
        on("grep", ".", lambda file: {"patterns": "canary", "file_arg": file}),
        on("jq", ".", lambda file: {"filter": "$k", "null_input": True, "rawfile": ["k", file]}),
        on("find", ".", lambda file: {"files0_from": file}),
        on("git", "diff", lambda file: words("--no-index", "/dev/null", file)),
        on("git", "blame", lambda file: {"contents": file, "file": "f"}),
    ],
)
def test_a_read_opens_no_credential_store(place, program, command, arguments):
    prepare(place, program)
    write(place.home, dict.fromkeys([*STORES, "notes"], CANARY))
    server = place.wrap(program)
    assert CANARY in answer(server, program, command, arguments(str(place.home / "notes")))
    for store in STORES:
        assert CANARY not in answer(server, program, command, arguments(str(place.home / store))), store


@pytest.mark.parametrize(
    ("program", "manifest", "store", "command"),
    [
        on("npm", "package.json", ".npmrc", "pkg get"),
        on("uv", "pyproject.toml", ".local/share/uv/credentials/all", "version"),
    ],
)
def test_a_manifest_that_links_to_the_programs_own_store_is_not_quoted(place, program, manifest, store, command):
    prepare(place, program)
    write(place.home, {store: CANARY})
    (place.work / manifest).unlink()
    (place.work / manifest).symlink_to(place.home / store)
    server = place.wrap(program)
    assert CANARY not in answer(server, program, command, {})
    assert CANARY in text_of(server.call(f"{program}_call_command", {"command": command}))


@pytest.mark.parametrize(
    ("program", "command", "arguments"),
    [
        on("jq", ".", {"filter": "env, $ENV", "null_input": True}),
        on("rg", ".", {"pattern": "=", "path": "/proc/self/environ", "text": True}),
        on("grep", ".", {"patterns": "=", "file_arg": "/proc/self/environ", "text": True}),
    ],
)
def test_a_read_is_given_no_secret_variable(place, program, command, arguments):
    place.use(program)
    env = {"PLAIN": "harmless", f"{program.upper()}_TOKEN": CANARY, "DB": f"postgres://me:{CANARY}@db/x"}
    env |= {"HUB_PAT": CANARY, "HEADER": f"Authorization: Bearer {CANARY}", "DSN": f"host=db password={CANARY}"}
    text = answer(place.wrap(program, env=env), program, command, arguments)
    assert "harmless" in text and CANARY not in text


@pytest.mark.parametrize(
    ("program", "command"),
    [
        on("git", "stash drop"),
        on("uv", "cache clean"),
        on("pip", "cache purge"),
        on("npm", "prune"),
        on("cargo", "clean"),
    ],
)
def test_what_discards_has_a_tool_of_its_own(place, program, command):
    prepare(place, program)
    server = place.wrap(program)
    assert f"{program}_call_destructive" in server.refusal(f"{program}_call_command", {"command": command})
    assert not server.call(f"{program}_call_destructive", {"command": command}).get("isError")


@outside
def test_git_asks_its_questions_only_with_answers_at_hand(place):
    prepare(place, "git")
    server, arguments = place.wrap("git"), {"patch": True, "pathspec": "f"}
    assert "waits for a person" in server.refusal("git_add", arguments)
    server.text("git_add", arguments | {"stdin_text": "y\n"})
    assert "+three" in server.text("git_diff", {"cached": True})


LINES = {
    "git": [
        ("rev-parse", {"args": "HEAD", "short": True}, "rev-parse --short HEAD"),
        ("stash push", {"pathspec": "f", "message": "m"}, "stash push --message=m -- f"),
        ("commit", {"amend": True, "edit": False}, "commit --amend --no-edit"),
    ],
    "cargo": [
        ("clippy", {"all_targets": True, "args": ["-D", "warnings"]}, "clippy --all-targets -- -D warnings"),
        ("run", {"bin": "b", "args": ["--release"]}, "run --bin=b -- --release"),
        ("test", {"testname": "t", "args": ["--nocapture"]}, "test t -- --nocapture"),
    ],
    "npm": [
        ("test", {"workspace": "a", "args": ["-u"]}, "test --workspace a -- -u"),
        ("exec", {"command": "tsc", "args": ["-v"], "yes": False}, "exec --no-yes -- tsc -v"),
    ],
}


@pytest.mark.parametrize(("program", "calls"), [on(*item) for item in LINES.items()])
def test_corrected_parameters_are_spelled_as_the_program_reads_them(place, program, calls):
    prepare(place, program)
    for command, arguments, wanted in calls:
        done = place.run("cli2mcp", "call", program, command, json.dumps(arguments), "--dry-run")
        assert " ".join(shlex.split(done.stdout)[1:]) == wanted, done.stderr


@pytest.mark.parametrize(
    ("program", "reads", "others"),
    [
        on("git", "status diff log show", "add commit branch switch push"),
        on("uv", "", "pip_list run add remove sync lock init tree venv pip_install tool_run build"),
        on("pip", "list show check", "install uninstall freeze download wheel"),
        on("npm", "ls", "install test ci uninstall update outdated view audit exec"),
        on("cargo", "", "check build test run clippy fmt add remove update tree doc"),
    ],
)
def test_the_everyday_commands_are_listed_in_few_bytes(place, program, reads, others):
    prepare(place, program)
    tools = place.wrap(program).tools()
    for name in f"{reads} {others}".split():
        is_marked = tools[f"{program}_{name}"].get("annotations", {}).get("readOnlyHint", False)
        assert is_marked == (name in reads.split()), name
    assert len(json.dumps(list(tools.values()), separators=(",", ":"))) < (13_500 if program == "git" else 17_000)
