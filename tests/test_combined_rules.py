"""An owner's rules hold where they meet sets, spec files, tasks and fixed arguments."""

import json

import pytest
from support.client import text_of
from support.place import eventually, need

SHOP = """import click, sys
def ran(**_): print("ran", *sys.argv[1:])
def command(name, *parameters): return click.Command(name, callback=ran, params=list(parameters), help="Do it.")
db = click.Group("db", [command("list"), command("drop", click.Option(["--code"]))])
unlock = command("unlock", click.Argument(["door"]), click.Argument(["password"]))
click.Group("shop", [db, unlock, command("list"), command("reset"), click.Group("shop", [command("list")])])()
"""
DEPLOY = "deploy:\n\t@echo deployed\n"


@pytest.fixture(autouse=True)
def shop(place):
    place.python("shop", SHOP)
    place.shell("shop-db", '[ "$1" = --help ] && echo "Usage: shop-db [WORD]" || echo other "$@"')


def call(place, *words, **options):
    done = place.run("cli2mcp", "call", *words, **options)
    return done.stdout + done.stderr


def spec(place, text, name="shop.toml"):
    (place.work / name).write_text(f"version = 1\n{text}\n")
    return name


def test_each_listed_tool_of_a_set_runs_its_own_program(place):
    server = place.serve("cli2mcp", "serve", "shop", "shop-db")
    assert {"shop__db_list", "shop_db"} <= set(server.tools()) and "shop_db_list" not in server.tools()
    assert server.text("shop__db_list") == "ran db list\n" and server.text("shop_db") == "other\n"
    assert server.text("cli_call_command", {"command": "shop list"}) == "ran list\n"
    assert server.text("cli_call_command", {"command": "shop shop list"}) == "ran shop list\n"


@pytest.mark.parametrize("fault", ["timeot = 5", "exclude = ["])
def test_a_broken_file_of_any_name_keeps_its_program_from_being_served(place, fault):
    file = spec(place, f'program = "shop"\n[options]\n{fault}', "mine.toml")
    said = call(place, "shop", "shop-db", file, "shop_list")
    assert "`shop` is not available" in said and "ran list" not in said


def test_a_variable_must_pass_both_limits_of_a_set(place):
    file = spec(place, 'program = "printenv"\n[options]\nclear-env = true\npass-env = ["BOTH"]')
    flags = ["--clear-env", "--pass-env", "ONE", "--pass-env", "BOTH"]
    said = call(place, file, "shop", "cli_run", '{"args": ["printenv"]}', *flags, env={"ONE": "1", "BOTH": "2"})
    assert "BOTH=2" in said and "ONE=1" not in said


def test_a_complete_file_refuses_a_further_fixed_command(place):
    (place.work / "whole.toml").write_text(place.run("cli2mcp", "spec", "shop").stdout)
    said = call(place, "--spec", "whole.toml", "shop_list", "--", "db")
    assert "is complete" in said and "ran db" not in said


@pytest.mark.parametrize("called", ["db drop", "db.drop", "shop db drop"])
@pytest.mark.parametrize("excluded", ["db drop", "db"])
def test_an_exclusion_covers_what_runs_the_command(place, called, excluded):
    file = spec(place, f'[[command]]\npath = "reset"\nruns = ["{called}"]')
    server = place.wrap("shop", "--spec", file, "--exclude", excluded)
    assert "shop_list" in server.tools() and "shop_reset" not in server.tools()


def test_a_mistyped_name_in_runs_is_reported(place):
    file = spec(place, '[[command]]\npath = "reset"\nruns = ["db dorp"]')
    assert "did you mean `db drop`" in call(place, "shop", "--spec", file, "shop_list")


def test_excluding_all_scripts_covers_only_the_commands_that_would_run_one(place):
    place.use("npm")
    (place.work / "package.json").write_text('{"scripts": {"test": "echo tested"}}')
    assert "no tool `npm_test`" in call(place, "npm", "npm_test", "--exclude", "run", "--dry-run")
    assert "npm pack" in call(place, "npm", "npm_pack", "--exclude", "run", "--dry-run")


@pytest.mark.parametrize("rule", ["--exclude=db drop", "--confirm=db drop", "--deny-option=db drop --code"])
def test_a_rule_below_an_excluded_group_is_no_mistake(place, rule):
    assert call(place, "shop", "shop_list", "--exclude", "db", rule) == "ran list\n"


def test_call_command_runs_nothing_destructive_by_a_detour(place):
    need("make")
    (place.work / "Makefile").write_text(f"{DEPLOY}build:\n\t@echo built\nship: deploy\n")
    server = place.wrap("make", "--spec", spec(place, '[[command]]\npath = "deploy"\ndestructive = true'))
    for command, arguments in [("build", {"extra_args": ["deploy"]}), ("make", {}), ("ship", {})]:
        sent = {"command": command, "arguments": arguments}
        assert "destructive" in text_of(server.call("make_call_command", sent))
        assert "deployed" in server.text("make_call_destructive", sent)
    assert "destructive" in text_of(server.call("make_build", {"extra_args": ["deploy"]}))
    assert server.tools()["make"]["annotations"]["destructiveHint"]
    assert server.text("make_call_command", {"command": "build"}) == "built\n"


def test_the_audit_log_holds_no_secret_of_a_refused_or_a_free_call(place):
    entry = 'path = "db drop"\ndestructive = true\nparameter = [{ flag = "--code", secret = true }]'
    server = place.wrap("shop", "--spec", spec(place, f"[[command]]\n{entry}"), "--audit", "log")
    server.call("shop_call_command", {"command": "db drop", "arguments": {"code": "sesame"}})
    server.call("shop_call_command", {"command": "db drop", "code": "sesame"})
    assert server.text("shop_run", {"args": ["unlock", "front", "sesame"]}) == "ran unlock front sesame\n"
    server.close()
    records = [json.loads(line) for line in (place.work / "log").read_text().splitlines()]
    assert "sesame" not in str(records)
    assert records[0]["arguments"]["command"] == "db drop" and "front" in records[2]["argv"]


def test_a_pin_goes_before_a_fixed_separator(place):
    (place.work / "file").write_text("one\nfoo\n")
    file = spec(place, '[[command]]\npath = "."\nparameter = [{ flag = "--line-number", pin = true }]')
    server = place.wrap("grep", "--spec", file, "--", "-e", "foo", "--")
    assert server.text("grep", {"file": ["file"]}) == server.text("grep_run", {"args": ["file"]}) == "2:foo\n"


def test_a_rule_outlasts_its_task(place):
    need("make")
    build, makefile = "build:\n\t@echo built\n", place.work / "Makefile"
    makefile.write_text(build + DEPLOY)
    server = place.wrap("make", "--exclude", "deploy")
    assert server.text("make_build") == "built\n"
    makefile.write_text(f"{build}other:\n")
    assert server.text("make_build") == "built\n" and eventually(lambda: "make_other" in server.tools())
    makefile.write_text(build + DEPLOY)
    assert "not available" in text_of(server.call("make_run", {"args": ["deploy"]}))


@pytest.mark.parametrize(
    ("rules", "args"),
    [
        ("APP = app\n$(APP): deploy\nbuild:", []),
        ("$(VERBOSE).SILENT:\nall: deploy\nbuild:", []),
        ("build:\nAPP = app\nall: $(APP)\n$(APP): deploy", ["all"]),
        ("$(sort b a): deploy\nbuild:", []),
        ("build:\nSITES = staging live\n$(SITES): deploy\nstaging:", ["staging"]),
        ("build:\nship: |deploy", ["ship"]),
        ("build:\nGOAL = deploy\nship:\n\t@$(MAKE) $(GOAL)", ["ship"]),
    ],
)
def test_an_exclusion_follows_a_makefiles_variables(place, rules, args):
    need("make")
    (place.work / "Makefile").write_text(f"{rules}\n{DEPLOY}")
    assert "deployed" in place.run("make", *args).stdout
    server = place.wrap("make", "--exclude", "deploy")
    assert "not available" in text_of(server.call("make_run", {"args": args}))
    assert "make_build" in server.tools()


def test_a_makefiles_other_words_and_files_cost_no_task_its_tool(place):
    need("make")
    lists = [" ".join(f"{part}{n}.o" for n in range(700)) for part in "abc"]
    objects = "".join(f"O{n} = {names}\n$(O{n}): config.h\n" for n, names in enumerate(lists))
    (place.work / "Makefile").write_text(f"{objects}html:\n\tcd docs && $(MAKE) html\ndocs:\n")
    tools = place.wrap("make", "--exclude", "docs").tools()
    assert "make_html" in tools and "make_docs" not in tools


def test_a_rule_outlasts_a_half_written_task_file(place):
    place.use("just")
    build, file = "build:\n  @echo built\n", place.work / "justfile"
    file.write_text(f"{build}deploy:\n")
    server = place.wrap("just", "--exclude", "deploy")
    for text, works in [(f"{build}deploy:\n", True), ("build: (", False), (build, True)]:
        file.write_text(text)
        said = text_of(server.call("just_build"))
        assert (said == "built\n") == works and "matches no command" not in said


def test_every_makefile_that_is_named_gives_tasks(place):
    need("make")
    for name in ("one", "two"):
        (place.work / f"{name}.mk").write_text(f"{name}:\n")
    assert {"make_one", "make_two"} <= set(place.wrap("make", "--", "-f", "one.mk", "-f", "two.mk").tools())
