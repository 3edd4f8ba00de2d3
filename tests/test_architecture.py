"""The rules in docs/architecture.md, checked against the source."""

import re
import subprocess

import pytest
from support.modules import Crate, cycles
from support.place import ROOT

SRC = ROOT / "runtime/src"
CRATE = Crate(SRC)
IMPORTS = CRATE.imports()
FILES = {module.file: module for module in CRATE.modules.values()}
PAGE = (ROOT / "docs/architecture.md").read_text()
# The first column of the page's map, which lists the lowest first.
PARTS = re.findall(
    r"`(\w+)(?:/|\.rs)`", "".join(re.findall(r"(?m)^\| [^|]*", PAGE.split("## The runtime")[1].split("\n## ")[0]))
)
FRAMEWORKS = re.search(r"(?s)\nframeworks!\[(.*?)\]", FILES["frameworks/mod.rs"].text)[1].replace(",", " ").split()
# Libraries that a framework's module stands for too.
OTHER_NAMES = {"cobra": ["pflag"], "click": ["typer"], "kingpin": ["kong"], "getopt": ["argp"]}


def part_of(file):
    return file.split("/")[0].removesuffix(".rs")


def files_with(pattern, text="code"):
    return {file for file, module in FILES.items() if re.search(pattern, getattr(module, text))}


def test_the_page_maps_every_folder_and_no_other():
    assert sorted(PARTS) == sorted({part_of(file) for file in FILES} - {"lib"})
    folders = [path for path in SRC.rglob("*") if path.is_dir() and path.parent != SRC and path.name != "tests"]
    assert [path.name for path in folders if f"{path.name}/`" not in PAGE and path.name not in FRAMEWORKS] == []


def test_a_folder_imports_only_those_listed_before_it():
    upwards = [
        (file, imported)
        for file in FILES.keys() - {"lib.rs"}
        for imported in IMPORTS[file]
        if PARTS.index(part_of(imported)) > PARTS.index(part_of(file))
    ]
    assert upwards == []


def test_no_import_cycle_is_wider_than_a_pair_of_neighbours():
    for cycle in cycles(IMPORTS):
        assert len(cycle) == 2 and len({part_of(file) for file in cycle}) == 1, sorted(cycle)


def test_a_cycle_is_found_through_re_exports_and_not_because_of_them(tmp_path):
    (tmp_path / "inner").mkdir()
    for file, text in {
        "lib.rs": "mod a; mod b; mod inner;",
        "a.rs": "use crate::inner::{self, C as Renamed};",
        "b.rs": 'fn b() { crate::a::f("crate::inner::D") } // crate::inner::D',
        "inner/mod.rs": "mod c; mod d;\npub(crate) use c::C;\npub(crate) use d::D;",
        "inner/c.rs": "use super::super::b::B;",
        "inner/d.rs": "use crate::b::B;",
    }.items():
        (tmp_path / file).write_text(text)
    assert cycles(Crate(tmp_path).imports()) == {frozenset({"a.rs", "b.rs", "inner/c.rs"})}


@pytest.mark.parametrize("framework", FRAMEWORKS)
def test_a_framework_is_named_only_in_its_own_files_and_the_tables(framework):
    names = "|".join([framework.replace("_", "[_-]"), *OTHER_NAMES.get(framework, [])])
    # Another framework may build on this one's value or reader. Our own command line is written with the clap crate.
    allowed = r"super::\w+::FRAMEWORK|from \.\w+ import|\bclap::\w*|\bclap_(app|complete|mangen)|\.parseOptions"
    tables = {"frameworks/mod.rs", "readers/python/cli2mcp_reader/hooks.py", "readers/node/preload.cjs"}
    readers = [path for path in (ROOT / "runtime/readers").rglob("*.*") if path.suffix in (".py", ".cjs")]
    texts = {file: module.text for file, module in FILES.items()}
    texts |= {path.relative_to(ROOT / "runtime").as_posix(): path.read_text() for path in readers}
    naming = {
        file
        for file, text in texts.items()
        if re.search(rf"(?i)(?<![a-z])({names})(?![a-z0-9])", re.sub(allowed, "", text))
    }
    own = rf"(frameworks/|readers/.*/){framework}\b" + (r"|clap_app/|cli/|lib\.rs" if framework == "clap" else "")
    assert {file for file in naming - tables if not re.match(own.replace(r"\b", r"[./_-]"), file)} == set()


def test_only_a_profile_knows_a_program():
    programs = "|".join(path.stem for path in (ROOT / "runtime/profiles").glob("*.toml"))
    # A remote launcher, an interpreter, a plugin's host and a filter are known by name, since they are not the program.
    others = {
        "process/remote.rs",
        "process/shims.rs",
        "process/python.rs",
        "clap_app/program_within.rs",
        "discover/readers/interpreter.rs",
        "pipe/stages.rs",
        "pipe/grep/mod.rs",
        "pipe/jq/request.rs",
    }
    assert files_with(rf'(?<!feature = )"({programs})"', "text") == {"spec/profile.rs", "spec/outline.rs"} | others


@pytest.mark.parametrize(
    ("pattern", "parts"),
    [
        (r"\brmcp\b", {"server"}),
        (r"\btokio", {"toolbox", "process", "pipe", "output", "jobs", "tools", "server", "cli", "clap_app"}),
        (r"\bstd::process::(\{[^;]*)?\bCommand\b", {"sandbox", "process", "pipe", "server", "install"}),
        (r"\bProcess::(launch|spawn\w*)\(", {"process", "jobs", "install"}),
        (
            r"(?<!Topic::)\b(Wrap)?Options\b(?![,:]\n)|\bflags\.options\b",
            {"config", "server_config", "cli", "spec", "install", "discover"},
        ),
    ],
)
def test_a_dependency_stays_in_its_folders(pattern, parts):
    assert {part_of(file) for file in files_with(pattern)} == parts


def test_reading_spelling_and_admitting_do_no_input_or_output():
    pure = {"model", "help", "enrich", "frameworks", "argv", "policy"}
    assert {
        part_of(file)
        for file in files_with(
            r"\bstd::(\{[^;]*)?\b(fs|io|env|net|process)\b|\be?print(ln)?!|\.(exists|is_file|is_dir)\(\)"
        )
    } & pure == set()


@pytest.mark.parametrize(
    ("pattern", "files"),
    [
        (r'"\[redacted\]"|"\*\*\*"', {"secrets/mask.rs"}),
        ("available_parallelism", {"pool.rs"}),
        ("Semaphore::new", {"jobs/queue.rs"}),
        (r"Pump::start|\bchild\.(end|kill)\(\w*\)\.await", {"process/run.rs"}),
        (r"\(Admitted \{\s+fixed_args:", {"policy/admit.rs"}),
        (r"Process::launch", {"process/probe.rs", "jobs/runner.rs"}),
    ],
)
def test_what_exists_once_stays_in_its_file(pattern, files):
    assert files_with(pattern, "text") == files


def test_an_app_that_only_derives_has_no_jq_and_no_full_regex():
    tree = ["cargo", "tree", "--offline", "--package", "cli2mcp", "--edges", "normal", "--prefix", "none"]
    crates = subprocess.run(tree, cwd=ROOT, capture_output=True, text=True, check=True).stdout
    assert set(re.findall(r"(?m)^\S*(?:jaq|regex)\S*", crates)) == {"regex-lite"}


def test_no_glob_hides_an_import():
    assert files_with(r"\buse (crate|super|self)\b[^;]*\*") == set()


def test_the_public_modules_are_those_that_the_page_lists():
    public = re.findall(r"(?m)^pub mod ([a-z]\w*)", FILES["lib.rs"].text)
    assert sorted(public) == sorted(re.findall(r"`cli2mcp::([a-z]\w*)`", PAGE))
