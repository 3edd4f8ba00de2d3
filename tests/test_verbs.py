"""`inspect` and `call`, as a person uses them."""

import json

import pytest


@pytest.fixture
def run(place):
    place.install("programs/shop_click.py", "shop")
    place.install("programs/rough.py", "rough")
    return lambda *words, **options: place.run("cli2mcp", *words, **options)


def test_inspect_shows_a_tree_and_the_size(run):
    shown = run("inspect", "shop").stdout
    assert "\n  item " in shown and "\n    add-new  shop_item_add_new" in shown and "Listing: 4 tools" in shown


def test_inspect_shows_one_tool(run):
    shown = run("inspect", "shop", "item add-new").stdout
    assert "Price of one." in shown and "[string]" in shown and "Learned: exact" in shown
    assert json.loads(run("inspect", "shop", "shop_item_add_new", "--json").stdout)["inputSchema"]["required"] == [
        "title"
    ]


def test_inspect_as_json_is_what_a_client_gets(place, run):
    report = json.loads(run("inspect", "--json", "shop").stdout)
    assert report["tools"] == list(place.wrap("shop").tools().values())
    assert [command["path"] for command in report["commands"]] == [["item", "add-new"]]


def test_inspect_says_what_was_not_understood(place, run):
    place.shell("mute", "exit 3")
    shown = run("inspect", "mute").stdout
    assert "mute_run" in shown and "Not understood" in shown


def test_call_prints_the_result(run):
    assert json.loads(run("call", "shop", "item add-new", '{"title": "a b"}').stdout)["title"] == "a b"
    assert json.loads(run("call", "shop", "shop_item_add_new", "-", stdin='{"title": "x"}').stdout)["title"] == "x"


def test_a_dry_run_prints_the_line_and_runs_nothing(place, run):
    shown = run("call", "rough", "wipe", '{"force": true, "profile": "a b"}', "--dry-run").stdout
    assert shown.endswith("rough '--profile=a b' wipe --force\n") and not list(place.work.iterdir())


@pytest.mark.parametrize(
    ("words", "status", "advice"),
    [
        (["rough", "differ"], 1, "a complaint"),
        (["rough", "colur"], 2, "`colour`"),
        (["rough", "nap", '{"secs": 1}'], 2, "`seconds`"),
        (["rough", "nap", "{seconds: 1}"], 2, "JSON object"),
        (["absent", "nap"], 2, "PATH"),
    ],
)
def test_the_status_tells_a_failure_from_a_mistake(run, words, status, advice):
    outcome = run("call", *words)
    assert outcome.returncode == status and advice in outcome.stderr, outcome.stderr


def test_a_command_of_several_words_needs_no_quotes_in_a_call(run):
    quoted = run("call", "shop", "item add-new", '{"title": "x"}', "--dry-run")
    assert run("call", "shop", "item", "add-new", '{"title": "x"}', "--dry-run").stdout == quoted.stdout != ""


@pytest.mark.parametrize(
    "words",
    [
        ["store", "item", "add_new"],
        ["--spec", "store.toml", "item", "add_new"],
        ["--spec", "store.toml", "store", "item", "add_new"],
        ["--spec", "store.toml", "store", "item add_new"],
        ["rough", "store", "store item add_new"],
        ["rough", "store", "store_item_add_new"],
    ],
)
def test_a_call_tells_a_command_from_the_programs_before_it(place, run, words):
    place.python("store", "import click\nclick.Group(commands=[click.Group('item', [click.Command('add_new')])])()")
    (place.work / "store.toml").write_text('version = 1\nprogram = "store"\n')
    assert run("call", *words, "--dry-run").stdout.endswith("store item add_new\n")


@pytest.mark.parametrize("spec", [[], ["--spec", "store.toml"]])
@pytest.mark.parametrize(
    "command", ["rm cache", "translate translate-text", "docs cli", "rm rm-all", "images ls", "pr diff", "docs cli_ref"]
)
def test_a_word_of_a_command_is_not_taken_for_a_program(place, run, spec, command):
    group, leaf = command.split()
    tree = f"click.Group(commands=[click.Group('{group}', [click.Command('{leaf}')])])"
    place.python("store", f"import click\n{tree}()")
    (place.work / "store.toml").write_text('version = 1\nprogram = "store"\n')
    (place.work / "docs").mkdir()
    words = [*(spec or ["store"]), group, leaf]
    assert run("call", *words, "--dry-run").stdout.endswith(f"store {command}\n")
    assert f"Runs `store {command}`" in run("inspect", *words).stdout


def test_words_that_are_no_command_of_the_first_program_are_inspected_as_a_set(place, run):
    (place.work / "below").mkdir()
    shown = run("inspect", "shop", "rough", "absent", "--directory", "below").stdout
    assert "rough_wipe" in shown and "left out: cannot find `absent`" in shown


def test_words_that_may_be_a_command_or_another_program_are_refused(run):
    refused = run("call", "shop", "env", "env")
    assert refused.returncode == 2 and "quote the command, as 'env env'" in refused.stderr


def test_a_group_names_its_commands(run):
    assert "is a group\nhint: name one of its commands: 'item add-new'" in run("inspect", "shop", "item").stderr


def test_a_missing_folder_among_the_fixed_arguments_is_named_as_a_cause(place, run):
    place.use("git")
    assert "fixed argument 2 is a path that does not exist" in run("inspect", "git", "--", "-C", "./gone").stdout
