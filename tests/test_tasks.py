"""A project's make targets, just recipes and npm scripts are commands."""

import json

import pytest
from support.place import eventually
from test_project import with_roots

pytestmark = pytest.mark.outside

MAKEFILE = """\
EVALUATED := $(shell touch evaluated)
URL = http://host:80
define TEMPLATE
inside: other
endef
.DEFAULT_GOAL := test
include more.mk

##@ Checks
# Run the tests
.PHONY: test
test: out/data.txt
\t@echo tested $(LEVEL)
test: CFLAGS += -g

deploy: ## Send it out
\t@touch deployed
release: test \\
    deploy
nightly:
\t@$(MAKE) -s release
out/data.txt: ; @true
%.o: %.c
\tcc $<
"""
JUSTFILE = """\
import 'more.just'
mod docs
alias d := deploy
evaluated := `touch evaluated`

# Greet someone
greet name greeting="hello" *rest:
  @echo {{greeting}} {{name}} {{rest}}

deploy:
  @touch deployed

release: _prepare
_prepare: deploy

[arg("level", long, help="How loud")]
[arg("force", long, value="yes")]
shout word level="1" force="no":
  @echo {{word}} {{level}} {{force}}
"""
SCRIPTS = {"build": "echo built", "deploy": "touch deployed", "pretest": "npm run -s deploy", "test": "echo tested"}


def project(place, program, files):
    place.use(program)
    for name, text in files.items():
        (place.work / name).write_bytes(text.encode())


def tasks_of(server, program):
    ours = ("help", "run", "read_output", "call_command", "read_command")
    return {name.removeprefix(f"{program}_") for name in server.tools() if name != program} - set(ours)


@pytest.mark.parametrize("saved", [MAKEFILE, "\ufeff" + MAKEFILE.replace("\n", "\r\n")], ids=["plain", "windows"])
def test_make_targets_are_listed_with_their_comments_and_nothing_runs(place, saved):
    project(place, "make", {"Makefile": saved, "more.mk": "lint:\n\t@echo linted\n"})
    server = place.wrap("make")
    assert tasks_of(server, "make") == {"test", "deploy", "release", "nightly", "lint"}
    assert server.tools()["make_test"]["description"].startswith("Run the tests")
    assert "Send it out" in server.text("make_help", {"path": "deploy"})
    assert {path.name for path in place.work.iterdir()} == {"Makefile", "more.mk"}


def test_a_rule_on_a_target_holds_by_every_route_and_for_what_needs_it(place):
    project(place, "make", {"Makefile": MAKEFILE, "more.mk": ""})
    server = place.wrap("make", "--exclude", "deploy")
    assert tasks_of(server, "make") == {"test"}
    assert server.text("make_test", {"jobs": 2, "extra_args": ["LEVEL=3"]}) == "tested 3\n"
    assert server.text("make", {"target": ["test"]}) == server.text("make") == "tested\n"
    lines = [["deploy"], ["test", "deploy"], ["./deploy"], ["A=1", "-k", "release"], ["nightly"], ["--", "deploy"]]
    for args in [*lines, [".DEFAULT_GOAL=deploy"], ["test", "A=1", "deploy"]]:
        assert "[command:" not in server.refusal("make_run", {"args": args}), args
    server.refusal("make", {"target": ["test", "deploy"]})
    server.refusal("make_test", {"extra_args": ["deploy"]})
    assert "approval" in place.wrap("make", "--confirm", "deploy").refusal("make_nightly")
    assert not (place.work / "deployed").exists()


@pytest.mark.parametrize(
    "makefile",
    [
        "first: deploy $(SOURCES:.c=.o)",
        ".DEFAULT_GOAL := first\nother:\ninclude mk/*.mk",
        "first: ./deploy",
        "first: a.sent\n%.sent: deploy ; @true",
        "STEPS = other\nSTEPS += $(LAST)\nLAST := deploy\nfirst: $(STEPS)\nother:",
    ],
)
def test_a_rule_sees_each_way_in_which_a_target_needs_another(place, makefile):
    (place.work / "mk").mkdir()
    project(place, "make", {"Makefile": f"{makefile}\ndeploy:\n\ttouch deployed\n", "mk/a.mk": "first: deploy\n"})
    server = place.wrap("make", "--exclude", "deploy")
    for args in ([], ["first"]):
        assert "[command:" not in server.refusal("make_run", {"args": args})
    assert not (place.work / "deployed").exists()
    assert not place.wrap("make").call("make_first").get("isError") and (place.work / "deployed").exists()


def test_the_list_follows_the_file(place):
    project(place, "make", {})
    server = place.wrap("make")
    assert tasks_of(server, "make") == set()
    project(place, "make", {"Makefile": "-include more.mk\none:\n\t@echo 1\n"})
    assert server.text("make_one") == "1\n"
    assert eventually(lambda: server.notified("notifications/tools/list_changed"))
    told = len(server.notified("notifications/tools/list_changed"))
    project(place, "make", {"more.mk": "two:\n"})
    assert eventually(lambda: len(server.notified("notifications/tools/list_changed")) > told)
    assert tasks_of(server, "make") == {"one", "two"}


def test_tasks_come_from_the_clients_project_or_a_fixed_folder(place):
    project(place, "make", {"Makefile": "here:\n"})
    (place.home / "Makefile").write_text("there:\n\t@echo ran\ndeploy:\n")
    server = place.wrap("make", "--exclude", "deploy", **with_roots([place.home]))
    assert tasks_of(server, "make") == {"there"} and server.text("make_there") == "ran\n"
    assert tasks_of(place.wrap("make", "--", "-C", place.home), "make") == {"there", "deploy"}
    assert tasks_of(place.wrap("make", "--", "here"), "make") == set()
    assert tasks_of(place.wrap("make", "--hide", "Makefile"), "make") == set()


def test_a_written_spec_holds_the_tasks_and_their_rules(place):
    project(place, "make", {"Makefile": MAKEFILE, "more.mk": ""})
    (place.work / "make.toml").write_text(place.run("cli2mcp", "spec", "make").stdout)
    flags = ["--exclude", "deploy"]
    assert place.wrap("make", "--spec", "make.toml", *flags).tools() == place.wrap("make", *flags).tools()


def test_recipes_have_their_parameters(place):
    project(place, "just", {"justfile": JUSTFILE, "more.just": "extra:\n", "docs.just": "build:\n  @echo docs\n"})
    server = place.wrap("just")
    assert tasks_of(server, "just") == {"greet", "deploy", "release", "shout", "extra", "docs_build"}
    assert not (place.work / "evaluated").exists()
    assert server.tools()["just_greet"]["inputSchema"]["required"] == ["name"]
    assert (
        server.text("just_greet", {"name": "-x", "greeting": "hi", "rest": ["--a", "deploy"]}) == "hi -x --a deploy\n"
    )
    assert "without `greeting`" in server.refusal("just_greet", {"name": "Ann", "rest": ["x"]})
    assert server.text("just_shout", {"word": "hey", "level": "3", "force": True}) == "hey 3 yes\n"
    assert server.text("just_docs_build") == "docs\n"
    project(place, "just", {"more.just": "other:\n"})
    assert "other" in tasks_of(server, "just")


def test_a_rule_on_a_recipe_holds_by_every_route(place):
    more = "extra:\nshort:\n  just d\nnested:\n  just docs::send\n"
    project(place, "just", {"justfile": JUSTFILE, "more.just": more, "docs.just": "build:\nsend:\n"})
    server = place.wrap("just", "--exclude", "deploy,docs.send")
    assert not {"short", "nested"} & tasks_of(server, "just")
    for args in (["d"], ["release"], ["extra", "deploy"], ["docs", "build", "deploy"], ["docs::build", "deploy"]):
        assert "[command:" not in server.refusal("just_run", {"args": args}), args
    assert server.text("just_greet", {"name": "deploy"}) == "hello deploy\n"
    assert not (place.work / "deployed").exists()


def test_a_broken_task_file_is_told_and_the_program_still_runs(place):
    project(place, "just", {"justfile": "not a ( recipe\n"})
    assert "the tasks in" in place.run("cli2mcp", "inspect", "just").stdout
    assert "just" in place.wrap("just").text("just_run", {"args": ["--version"]})


def test_scripts_are_commands_below_run(place):
    project(place, "npm", {"package.json": json.dumps({"scripts": SCRIPTS, "scripts-info": {"build": "Compile it"}})})
    server = place.wrap("npm", "--exclude", "run deploy")
    (build,) = [name for name in server.tools() if name.endswith("_build")]
    assert server.tools()[build]["description"].startswith("Compile it")
    assert "built --fast" in server.text(build, {"args": ["--fast"]})
    assert "built" in server.text("npm_call_command", {"command": "run", "arguments": {"command": "build"}})
    # Under a rule, a word that may be an alias waits for all of npm to be learned.
    run = "npm_run_cli" if "npm_run_cli" in server.tools() else "npm_run"
    server.call(run, {"args": ["t"]}, timeout=300)
    for args in (["run", "deploy"], ["run", "test"], ["test"], ["t"], ["run", "--silent", "deploy"]):
        assert "[command:" not in server.refusal(run, {"args": args})
    assert not (place.work / "deployed").exists()


def test_a_rule_on_a_shorthand_holds_for_its_script(place):
    project(place, "npm", {"package.json": json.dumps({"scripts": SCRIPTS})})
    server = place.wrap("npm", "--exclude", "test")
    assert "not available" in server.refusal(
        "npm_run_cli" if "npm_run_cli" in server.tools() else "npm_run", {"args": ["run", "test"]}
    )
