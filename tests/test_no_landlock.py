"""Probes are confined on a kernel without Landlock too, and calls are not claimed to be."""

import pytest
import test_native
import test_probing
import test_sandbox
from support.place import BUILT, KERNEL, need

KERNELS = {
    "listener": "no-landlock,no-ptrace,no-namespaces",
    "ptrace": "no-landlock,no-listener,no-namespaces,no-close-range",
}


@pytest.fixture(params=KERNELS)
def place(place, request):
    """A place whose `cli2mcp` runs on such a kernel."""
    place.start_cli2mcp_behind(*KERNEL, KERNELS[request.param])
    return place


victim = test_sandbox.victim

test_a_probe_does_no_harm = test_sandbox.test_a_probe_does_no_harm_and_still_prints_its_help
test_a_probe_works_freely_in_its_scratch_folder = test_sandbox.test_a_probe_works_freely_in_its_scratch_folder
test_a_probe_inherits_no_open_file = test_sandbox.test_a_probe_inherits_no_open_file
test_a_probe_that_crashes_leaves_no_core_dump = test_sandbox.test_a_probe_that_crashes_leaves_no_core_dump
test_trust_lifts_the_sandbox = test_sandbox.test_trust_lifts_the_sandbox
test_a_daemon_started_by_help_is_ended = test_sandbox.test_a_daemon_started_by_help_is_ended
test_leaving_in_the_middle_of_a_walk = test_sandbox.test_leaving_in_the_middle_of_a_walk_leaves_nothing
test_a_command_that_ignores_help_does_no_harm = test_probing.test_a_command_that_ignores_help_does_no_harm
test_other_ways_to_ask_are_tried = test_probing.test_other_ways_to_ask_are_tried
test_endless_output_leaves_the_hatches = test_probing.test_endless_output_leaves_the_hatches
test_a_program_that_needs_a_writable_home = test_probing.test_a_program_that_needs_a_writable_home
test_parser_objects_are_read = test_native.test_every_framework_gives_exact_types


def test_git_is_typed(place):
    need("git")
    place.run("sh", "-c", "git init -q .; touch new")
    assert "?? new" in place.run("cli2mcp", "call", "git", "status", '{"short": true}').stdout


@pytest.mark.parametrize("flags", [["--read-only"], ["--root", "."]])
def test_limits_on_calls_stop_the_start(place, flags):
    place.shell("tool", "echo 'Usage: tool [--fast]'")
    run = place.run("cli2mcp", "wrap", "tool", *flags)
    assert run.returncode != 0 and f"{flags[0]} cannot be enforced: Landlock" in run.stderr


@pytest.mark.parametrize("place", ["listener"], indirect=True)
def test_without_seccomp_the_start_says_so(place):
    place.shell("tool", "echo 'Usage: tool [--fast]'")
    run = place.run(*KERNEL, "no-sandbox", BUILT / "cli2mcp", "wrap", "tool", "--read-only")
    assert run.returncode != 0 and "seccomp is off or missing" in run.stderr
