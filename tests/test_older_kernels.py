"""Where Landlock is there but old, or the listener is taken, a limit works all the same or stops the start."""

import subprocess

import pytest
import test_reads
import test_sandbox
from support.place import BUILT, FIXTURES, KERNEL, need
from support.scripted import Scripted


@pytest.fixture(params=["taken-listener", "landlock-1", "both"])
def place(place, request):
    """A place whose `cli2mcp` runs on such a kernel."""
    front = [*KERNEL, "no-listener"] * (request.param != "landlock-1")
    if request.param != "taken-listener":
        library = place.root / "first_landlock.so"
        subprocess.run(
            [need("cc"), "-shared", "-fPIC", FIXTURES / "programs/first_landlock.c", "-o", library], check=True
        )
        front += ["env", f"LD_PRELOAD={library}"]
    place.start_cli2mcp_behind(*front)
    return place


victim = test_sandbox.victim

test_a_probe_does_no_harm = test_sandbox.test_a_probe_does_no_harm_and_still_prints_its_help
test_a_root_confines_files = test_sandbox.test_a_root_confines_files_and_leaves_sockets_and_signals
test_real_work_succeeds_inside_roots = test_sandbox.test_real_work_succeeds_inside_roots
test_a_process_pool_works = test_sandbox.test_a_process_pool_works_inside_a_root
test_a_read_starts_only_its_programs = test_reads.test_a_read_starts_only_the_programs_that_it_names
test_hiding_outranks_a_declaration = test_reads.test_hiding_outranks_a_declaration_and_covers_help


def test_read_only_changes_no_file_and_reaches_no_socket(place, victim):
    assert test_sandbox.worked(Scripted(place, "--read-only").text("meddler")) <= test_sandbox.SIGNALS
    assert victim.files_intact() and not victim.sockets_reached()


def test_a_file_moves_between_folders_but_not_out_of_its_root(place):
    need("git")
    tool = Scripted(place, "--root", place.work)
    assert (
        tool.text("set -e; git init -q .; mkdir d; touch f; git add f; git mv f d/f; ln d/f hard; git ls-files")
        == "d/f\n"
    )
    (place.home / "theirs").touch()
    for script in ('ln d/f "$HOME/new"', 'ln "$HOME/theirs" ours', 'mv "$HOME/theirs" d'):
        tool.refusal(script)
    assert [path.name for path in place.home.glob("[!.]*")] == ["theirs"]


def test_a_cancelled_call_ends(place):
    tool = Scripted(place, "--root", place.work, "--timeout", "1")
    assert "timed out" in tool.refusal("echo $$ > pid; sleep 60")
    assert test_sandbox.all_end([int((place.work / "pid").read_text())])


@pytest.mark.parametrize("place", ["taken-listener"], indirect=True)
@pytest.mark.parametrize(
    ("kernel", "cause"), [("no-refer", "moved between folders"), ("no-listener,no-ptrace", "listener")]
)
def test_what_cannot_be_worked_round_stops_the_start_and_the_doctor_knows(place, kernel, cause):
    place.shell("tool", "echo 'Usage: tool [--fast]'")
    ours = [*KERNEL, kernel, BUILT / "cli2mcp"]
    run = place.run(*ours, "wrap", "tool", "--root", ".")
    assert run.returncode == 2 and "--root cannot be enforced" in run.stderr and cause in run.stderr
    assert cause in place.run(*ours, "doctor").stdout
    assert "fast" in place.run(*ours, "inspect", "tool", "--json").stdout
