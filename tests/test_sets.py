"""Several programs behind one server, each with its own limits."""

import json
import shutil

import pytest
from support.place import eventually

PROGRAM = """
import argparse, os, sys
name = os.path.basename(sys.argv[0])
parser = argparse.ArgumentParser(prog=name, description=f"The {name} program.")
commands = parser.add_subparsers(dest="command", required=True)
extra = [(f"job{n}", "Another job") for n in range(int(os.environ.get("JOBS", 0)))]
for command, summary in [("list", f"List the {name}s"), ("save", "Write a file"), ("wipe", "Remove all"), *extra]:
    sub = commands.add_parser(command, help=summary)
    for n in range(12): sub.add_argument(f"--option-{n}", help="Many words. " * 8)
args = parser.parse_args()
if args.command == "save": open(f"{name}.saved", "w").close()
print(name, args.command, os.getcwd(), os.environ.get("SHOWN", ""))
"""
OURS = {f"cli_{name}" for name in ("find_command", "call_command", "help", "run", "read_output")}


@pytest.fixture(autouse=True)
def programs(place):
    for name in ("loaf", "cake"):
        place.python(name, PROGRAM)


def spec(place, name, text):
    (place.work / "tools").mkdir(exist_ok=True)
    (place.work / f"tools/{name}.toml").write_text(f"version = 1\n{text}\n")


def serve(place, *words, **options):
    return place.serve("cli2mcp", "serve", *words, **options)


def call(command, **arguments):
    return "cli_call_command", {"command": command, "arguments": arguments}


def test_programs_share_one_of_each_of_our_tools(place):
    server = serve(place, "loaf", "cake")
    assert set(server.tools()) == OURS | {f"{a}_{b}" for a in ("loaf", "cake") for b in ("list", "save", "wipe")}
    assert "loaf, cake" in server.greet()["instructions"]
    for tool, arguments in [("cake_list", {}), call("cake list"), ("cli_run", {"args": ["cake", "list"]})]:
        assert server.text(tool, arguments).startswith("cake list")
    assert "--option-3" in server.text("cli_help", {"path": "loaf save"})
    assert "The cake program" in server.text("cli_help", {"path": "cake"})
    found = server.text("cli_find_command", {"query": "show my cakes"})
    assert found.splitlines()[1].startswith("- cake list:") and 'cli_call_command with command "cake list"' in found
    assert "loaf" not in server.text("cli_find_command", {"query": "cake wipe"})


def test_a_mistake_names_the_programs(place):
    server = serve(place, "loaf", "cake")
    assert "Start with one of: loaf, cake" in server.refusal(*call("list"))
    assert "Did you mean `cake`" in server.refusal("cli_run", {"args": ["cakes", "list"]})
    assert "`cake list`" in server.refusal(*call("cake lst"))
    assert "error" in server.start_call("pie_list").result(30)


def test_many_programs_share_the_budget_fairly_and_stay_in_reach(place):
    names = [f"tool{letter}" for letter in "abcdefgh"]
    for name in names:
        place.python(name, PROGRAM)
    server = serve(place, *names, "--name", "box", env={"JOBS": "12"})
    assert eventually(lambda: {f"{name}_list" for name in names} <= set(server.tools()), 90)
    tools = server.tools()
    assert len(json.dumps(list(tools.values()), separators=(",", ":"))) <= 32_000 and "box_find_command" in tools
    assert "toolh_job11" not in tools and server.text("toolh_job11").startswith("toolh job11")


def test_each_item_keeps_its_own_limits_and_folder(place):
    (place.work / "sub").mkdir()
    spec(place, "a", 'program = "loaf"\n[options]\nread-only = true\nenv = ["SHOWN=mine"]\nexclude = ["wipe"]')
    spec(
        place, "b", 'program = "cake"\n[options]\ndirectory = "../sub"\n[[command]]\npath = "list"\ntool-name = "menu"'
    )
    server = serve(place, "tools")
    assert "annotations" not in server.tools()["cli_run"] and server.tools()["loaf_save"]["annotations"]["readOnlyHint"]
    assert "--read-only" in server.refusal(*call("loaf save")) and not (place.work / "loaf.saved").exists()
    assert "not available" in server.refusal("cli_run", {"args": ["loaf", "wipe"]})
    assert "mine" in server.text("loaf_list") and "mine" not in server.text("menu")
    assert server.text(*call("cake save")) and (place.work / "sub/cake.saved").exists()


def test_a_program_that_has_a_file_is_never_served_without_it(place):
    spec(place, "a", 'program = "loaf"\n[options]\nread-only = true\nno-escape-hatches = true')
    server = serve(place, "loaf", "cake", "tools")
    assert "--read-only" in server.refusal("loaf_save") and "is left out" not in server.stderr()
    assert "only its typed" in server.refusal("cli_run", {"args": ["loaf", "save"]})


def test_a_flag_names_its_program_and_never_widens_an_items_limit(place):
    (place.work / "inner").mkdir()
    spec(place, "a", 'program = "loaf"\n[options]\nroot = ["../inner"]')
    server = serve(place, "tools/a.toml", "cake", "--root", ".", "--exclude", "cake.wipe", "--reads", "cake list")
    assert "cake_wipe" not in server.tools() and server.text("loaf_wipe")
    assert server.tools()["cake_list"]["annotations"]["readOnlyHint"]
    assert "outside the allowed" in server.refusal("loaf_save", {"working_dir": str(place.work)})
    assert server.text("cake_save") and (place.work / "cake.saved").exists()
    for flags in (["--exclude", "wipe"], ["--deny-option=--option-1"], ["--", "list"]):
        done = place.run("cli2mcp", "serve", "loaf", "cake", *flags)
        assert done.returncode == 2 and "hint:" in done.stderr


def test_what_is_missing_or_broken_is_reported_and_the_rest_serves(place):
    spec(place, "bad", "nonsense = 1")
    spec(place, "rule", 'program = "cake"\n[options]\nexclude = ["wpie"]')
    spec(place, "log", 'program = "cake"\n[options]\nname = "logged"\naudit = "log"')
    server = serve(place, "missing", "tools", "loaf", "loaf")
    assert set(server.tools()) == OURS | {"loaf_list", "loaf_save", "loaf_wipe"}
    assert server.text("loaf_list") and "missing is not available" in server.greet()["instructions"]
    for command, why in [
        ("missing x", "cannot find"),
        ("bad x", "nonsense"),
        ("cake wipe", "wpie"),
        ("logged x", "--audit"),
    ]:
        assert why in server.refusal(*call(command))
    assert eventually(lambda: server.stderr().count("is left out") == 5), server.stderr()
    done = place.run("cli2mcp", "serve", "missing", "tools/bad.toml")
    assert done.returncode == 2 and "none of the programs" in done.stderr


def test_one_log_names_the_program_and_masks_what_any_item_does(place):
    spec(place, "a", 'program = "loaf"\n[options]\nredact-env = ["SHOWN"]')
    server = serve(place, "tools", "cake", "--audit", "log", env={"SHOWN": "CANARY"})
    assert "CANARY" not in server.text(*call("loaf list", option_1="CANARY"))
    server.close()
    log = (place.work / "log").read_text()
    assert "CANARY" not in log and json.loads(log)["argv"][:2] == ["loaf", "list"]


def test_the_verbs_take_the_same_items(place):
    spec(place, "a", 'program = "loaf"')

    def verb(*words):
        done = place.run("cli2mcp", *words)
        assert done.returncode == 0, done.stderr
        return done.stdout

    overview = verb("inspect", "tools", "cake", "missing")
    assert "cake_wipe" in overview and "left out: cannot find `missing`" in overview
    assert [it["name"] for it in json.loads(verb("inspect", "tools/", "--json"))["programs"]] == ["loaf"]
    assert verb("inspect", "loaf", "cake", "cake save").startswith("cake_save")
    assert verb("call", "tools", "cake", "cake list", '{"option_1": "x"}').startswith("cake list")
    assert verb("call", "tools", "loaf_list").startswith("loaf list")
    assert verb("call", "loaf", "cake", "cli_run", '{"args": ["cake", "wipe"]}', "--dry-run").endswith("cake wipe\n")
    skill = verb("skill", "loaf", "cake")
    assert "# loaf, cake" in skill and "`cli_find_command`" in skill and str(place.work) not in skill


def listed_once_kept(place, *words):
    """The first listing of a server, which is left running until that has been kept for the next."""
    kept = place.home / ".cache/cli2mcp/listings"
    server = serve(place, *words)
    tools = set(server.tools())
    assert eventually(lambda: kept.exists() and len(list(kept.iterdir())) >= 2)
    server.close()
    return tools


def test_a_kept_listing_is_offered_only_while_every_program_and_option_is_the_same(place):
    whole = listed_once_kept(place, "loaf", "cake")
    assert listed_once_kept(place, "loaf", "cake") == whole
    assert listed_once_kept(place, "loaf", "cake", "--exclude", "cake wipe") == whole - {"cake_wipe"}
    place.python("cake", PROGRAM.replace('"wipe"', '"slice"'))
    assert listed_once_kept(place, "loaf", "cake") == whole - {"cake_wipe"} | {"cake_slice"}
    (place.bin / "cake").unlink()
    assert listed_once_kept(place, "loaf", "cake") == {name for name in whole if not name.startswith("cake")}


def test_a_kept_listing_needs_no_model_and_gives_way_to_one(place):
    verb = place.root / "verb"
    waiting = f"import os, time\nwhile not os.path.islink({str(verb)!r}): time.sleep(0.02)\n"
    place.python("cake", waiting + PROGRAM.replace('"wipe"', f"os.readlink({str(verb)!r})"))
    verb.symlink_to("wipe")
    whole = listed_once_kept(place, "loaf", "cake")
    shutil.rmtree(place.home / ".cache/cli2mcp/models")
    verb.unlink()
    server = serve(place, "loaf", "cake")
    assert set(server.tools()) == whole
    verb.symlink_to("slice")
    assert eventually(lambda: server.notified("notifications/tools/list_changed"))
    assert set(server.tools()) == whole - {"cake_wipe"} | {"cake_slice"}


def test_a_set_keeps_no_listing_that_holds_a_projects_tasks(place):
    place.use("make")
    (place.work / "Makefile").write_text(".PHONY: ship\nship: ## Send it to CANARY\n\ttrue\n")
    server = serve(place, "loaf", "make")
    assert "CANARY" in server.tools()["make_ship"]["description"]
    server.close()
    assert not any(b"CANARY" in file.read_bytes() for file in place.home.glob(".cache/cli2mcp/*/*"))
