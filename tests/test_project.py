"""Calls run in the project, wherever a client starts the server."""

import shutil
import time

import pytest
from support.client import text_of
from support.place import eventually

WHERE = '[ "$1" = --help ] && echo "Usage: where [WORD]" || { pwd -P; printenv PWD; }'


@pytest.fixture
def project(place):
    place.shell("where", WHERE)
    (folder := place.home / "my project").mkdir()
    return folder


def with_roots(roots, tells=True):
    """The options of a client that has the folders in the list `roots` open."""
    return {
        "capabilities": {"roots": {"listChanged": tells}},
        "answer": lambda _: {"roots": [{"uri": it if isinstance(it, str) else it.as_uri()} for it in roots]},
    }


def folder_of(server, **arguments):
    real, named = server.text("where", arguments).splitlines()
    assert real == named
    return real


@pytest.mark.parametrize("tells", [True, False])
def test_calls_follow_the_clients_roots(place, project, tells):
    roots = ["https://example.com/x", place.home / "gone", project]
    server = place.wrap("where", **with_roots(roots, tells))
    assert "client's project" in server.greet()["instructions"] and folder_of(server) == str(project)
    (project / "sub").mkdir()
    assert folder_of(server, working_dir="sub") == str(project / "sub")
    roots[:] = [place.tmp]
    if tells:
        server.notify("notifications/roots/list_changed")
    assert eventually(lambda: folder_of(server) == str(place.tmp))


def test_a_start_inside_a_root_stays_and_the_owners_folder_wins(place, project):
    assert folder_of(place.wrap("where", **with_roots([project, place.root]))) == str(place.work)
    assert folder_of(place.wrap("where", "--directory", place.tmp, **with_roots([project]))) == str(place.tmp)
    assert folder_of(place.wrap("where", "--root", place.tmp, **with_roots([project]))) == str(place.tmp)


def test_a_clients_variable_names_the_project_for_a_server_but_not_for_a_verb(place, project):
    env = {"CLAUDE_PROJECT_DIR": str(project)}
    shutil.move(place.bin / "where", project)
    assert folder_of(place.wrap("./where", env=env)) == str(project)
    assert place.run("cli2mcp", "call", project / "where", "where", env=env).stdout.startswith(f"{place.work}\n")


def test_a_folder_that_is_made_again_is_found_again(place, project):
    server = place.wrap("where", "--directory", project)
    assert folder_of(server) == str(project)
    project.rmdir()
    assert "my project cannot be used" in server.refusal("where")
    project.mkdir()
    assert folder_of(server) == str(project)


def test_a_tilde_is_the_home_folder_in_every_path_of_ours(place, project):
    (place.home / "where.toml").write_text("version = 1\n")
    flags = ["--spec", "~/where.toml", "--root", "~", "--audit", "~/log", "--hide", "~/where.toml"]
    server = place.wrap("~/../bin/where", *flags)
    assert folder_of(server, working_dir="~/my project") == str(project)
    assert eventually((place.home / "log").exists) and "warning" not in server.stderr()


def test_a_slow_answer_does_not_move_calls_out_of_the_project(place, project):
    options, delays = with_roots([project], tells=False), []
    answer = options["answer"]
    options["answer"] = lambda question: time.sleep(delays.pop() if delays else 0) or answer(question)
    server = place.wrap("where", **options)
    assert folder_of(server) == str(project)
    delays.append(2.5)
    assert [folder_of(server), folder_of(server)] == [str(project)] * 2


def test_a_call_waits_for_the_project_that_the_client_has_moved_to(place, project):
    roots = [project]
    options = with_roots(roots)
    answer = options["answer"]
    options["answer"] = lambda question: time.sleep(0 if project in roots else 3) or answer(question)
    server = place.wrap("where", **options)
    assert folder_of(server) == str(project)
    roots[:] = [place.tmp]
    server.notify("notifications/roots/list_changed")
    time.sleep(0.3)
    assert folder_of(server) == str(place.tmp)


def test_a_late_first_answer_still_counts(place, project):
    options = with_roots([project])
    answer = options["answer"]
    server = place.wrap("where", **{**options, "answer": lambda question: time.sleep(2.5) or answer(question)})
    assert eventually(lambda: folder_of(server) == str(project))


@pytest.mark.parametrize("verb", [["wrap", "show"], ["serve", "show", "where"]])
def test_a_relative_hide_follows_the_project(place, project, verb):
    place.shell("show", '[ "$1" = --help ] && echo "Usage: show FILE" || cat "$1"')
    for name in (".env", "open"):
        (project / name).write_text("sesame")
    server = place.serve("cli2mcp", *verb, "--hide", ".env", **with_roots([project]))
    assert server.text("show", {"file": "open"}) == "sesame"
    assert "Permission denied" in text_of(server.call("show", {"file": ".env"}))
