"""What is particular to the frameworks that keep their commands in a table, a manifest or a dump."""

import json
import sys
from textwrap import dedent

import pytest
from support.client import OURS
from support.place import FIXTURES

STALLS = {"cleo": "stall_cleo.py", "oclif": "stall_oclif", "symfony": "stall_symfony.php"}


def own(server, tool):
    return {name: schema for name, schema in server.properties(tool).items() if name not in OURS}


def inspect(place, *words, **options):
    return place.run("cli2mcp", "inspect", *words, **options).stdout


@pytest.mark.parametrize(
    ("framework", "alias"), [("cleo", ["item", "new"]), ("oclif", ["item", "new"]), ("symfony", ["new"])]
)
def test_a_command_is_exact_and_known_by_its_alias(place, framework, alias):
    program = place.install(f"programs/{STALLS[framework]}", "stall")
    shown = inspect(place, "stall", " ".join(alias))
    assert "stall_item_add_new\n\nAdd an item." in shown and f"{framework} parser" in shown
    server = place.wrap(program)
    assert own(server, "stall_item_add_new")["tag"]["type"] == "array"
    assert "--tag" in server.text("stall_help", {"path": " ".join(alias)})
    server = place.wrap(program, "--exclude", " ".join(alias))
    assert "stall_item_add_new" not in server.tools()
    assert "not available" in server.refusal("stall_run", {"args": [*alias, "x"]})


class TestDjango:
    @pytest.fixture
    def admin(self, place):
        return place.python("admin", "from django.core import management\nmanagement.execute_from_command_line()")

    def test_a_projects_own_command_is_read_through_manage_py(self, place, admin):
        place.run(admin, "startproject", "site_", ".")
        commands = place.work / "site_/management/commands"
        commands.mkdir(parents=True)
        greet = """
            from django.conf import settings
            from django.core.management import BaseCommand
            class Command(BaseCommand):
                def add_arguments(self, parser):
                    parser.add_argument("args", metavar="person", nargs="+")
                    parser.add_argument("--times", type=int, default=2)
                    parser.add_argument("--word", default=settings.GREETING)
                def handle(self, *people, times, **options):
                    print(people * times)
        """
        (commands / "greet.py").write_text(dedent(greet))
        with (place.work / "site_/settings.py").open("a") as settings:
            settings.write("INSTALLED_APPS += ['site_']\nGREETING = 'ahoy-there'\n")
        server = place.wrap("manage", "--launcher", f"{sys.executable} manage.py", "--tools", "all")
        assert own(server, "manage_migrate")["fake"]["type"] == "boolean"
        assert "ahoy-there" not in json.dumps(server.tools())
        assert server.text("manage_greet", {"person": ["a"], "times": 3}).strip() == "('a', 'a', 'a')"

    def test_without_a_project_the_core_commands_are_read(self, place, admin):
        server = place.wrap(admin)
        server.text("admin_startapp", {"name_arg": "notes"})
        assert (place.work / "notes/models.py").exists()
        assert "django parser" in inspect(place, "admin", "startapp")


class TestKnack:
    # Like a program too large to load, it prints its first page from an index. It also writes to its home.
    INDEXED = """
        import pathlib, sys, tempfile
        from knack import CLI, CLICommandsLoader
        from knack.commands import CommandGroup
        from knack.invocation import CommandInvoker
        from knack.util import CommandResultItem
        def work(name, force=False):
            return locals()
        class Loader(CLICommandsLoader):
            def load_command_table(self, args):
                for path in ("disk", "disk copy", "queue"):
                    with CommandGroup(self, path, "__main__#{}") as group:
                        group.command("make", "work")
                return super().load_command_table(args)
        class Invoker(CommandInvoker):
            def execute(self, args):
                (pathlib.Path.home() / "last-run").touch()
                if args != ["--help"]:
                    return super().execute(args)
                print("Group\\n    tool\\n")
                print("Subgroups:\\n    disk            : Manage disks.\\n    queue [Preview] : Manage queues.")
                return CommandResultItem(None)
        cli = CLI("tool", tempfile.gettempdir(), commands_loader_cls=Loader, invocation_cls=Invoker)
        sys.exit(cli.invoke(sys.argv[1:]))
    """

    def test_a_large_program_is_read_a_group_at_a_time(self, place):
        place.python("tool", dedent(self.INDEXED))
        arguments = {"name": "a b", "force": True, "query": "[name, force]"}
        call = place.run("cli2mcp", "call", "-v", "tool", "disk copy make", json.dumps(arguments))
        assert json.loads(call.stdout) == ["a b", True]
        assert call.stderr.count("with a scratch home: --help") == 3
        listed = inspect(place, "tool")
        assert "Manage queues." in listed and listed.count("tool_") == 3 + 3 and "could not be read" not in listed


class TestCyclopts:
    def test_a_meta_app_enums_and_nested_values(self, place):
        source = """
            import dataclasses, enum
            from typing import Annotated
            from cyclopts import App, Parameter
            app = App(default_parameter=Parameter(negative=()))
            Shade = enum.Enum("Shade", {"DARK_RED": 1, "BLUE": 2})
            @dataclasses.dataclass
            class Owner:
                name: str
                age: int = 3
            @app.command(name=["paint", "p"])
            def paint(wall: int, shade: Shade = Shade.DARK_RED, *, owner: Owner | None = None, dry: bool = True):
                print(wall, shade.name, owner)
            @app.meta.default
            def launch(*words: Annotated[str, Parameter(show=False, allow_leading_hyphen=True)], user: str = "me"):
                print(user)
                app(words)
            app.meta()
        """
        server = place.wrap(place.python("tool", dedent(source)))
        found = own(server, "tool_paint")
        assert (found["shade"]["enum"], found["shade"]["default"]) == (["dark-red", "blue"], "dark-red")
        arguments = {"wall": 2, "shade": "blue", "owner_name": "a", "owner_age": 9, "user": "you"}
        assert server.text("tool_paint", arguments).splitlines() == ["you", "2 BLUE Owner(name='a', age=9)"]
        # The root has turned negations off.
        assert "--no-dry" not in place.run("cli2mcp", "spec", "tool").stdout
        assert inspect(place, "tool", "p").startswith("tool_paint")

    def test_what_the_environment_fills_is_neither_required_nor_shown(self, place):
        source = """
            import cyclopts
            from typing import Annotated
            def main(*, host: Annotated[str, cyclopts.Parameter(env_var="TOOL_HOST")], port: int):
                print(host, port)
            cyclopts.run(main)
        """
        server = place.wrap(place.python("tool", dedent(source)), env={"TOOL_HOST": "inner.example"})
        assert server.tools()["tool"]["inputSchema"]["required"] == ["port"]
        assert "inner.example" not in json.dumps(server.tools())
        assert server.text("tool", {"port": 1}).strip() == "inner.example 1"


def test_absl_flags_of_an_imported_module_are_read(place):
    (place.bin / "stall.py").write_text((FIXTURES / "programs/stall_absl.py").read_text())
    server = place.wrap(place.python("tool", "import stall\nstall.app.run(stall.main)"))
    found = own(server, "tool")
    assert set(found) == {"args", "title", "count", "price", "kind", "tag", "cache"}
    assert (found["count"]["type"], found["count"]["default"], found["tag"]["type"]) == ("integer", 1, "array")
    assert server.tools()["tool"]["inputSchema"]["required"] == ["title"]


def test_a_cleo_command_that_does_not_load_is_lost_alone(place):
    place.install("programs/stall_cleo.py", "stall")
    shown = inspect(place, "stall")
    assert "cleo parser" in shown and "a plugin is missing" in shown


def test_oclifs_manifest_is_read_without_loading_a_command(place):
    program = place.install("programs/stall_oclif", "stall")
    flags = {name: {"name": name, "type": "boolean", "exclusive": ["fast", "safe"]} for name in ("fast", "safe")}
    command = {"id": "item:add-new", "aliases": [], "hiddenAliases": [], "args": {}, "flags": flags}
    manifest = {"version": "1.0.0", "commands": {command["id"]: command}}
    (place.root / "stall/oclif.manifest.json").write_text(json.dumps(manifest))
    (place.root / "stall/commands/item/add-new.js").write_text("process.exit(9)")
    server = place.wrap(program)
    assert set(own(server, "stall_item_add_new")) == {"fast", "safe"}
    assert "together" in server.refusal("stall_item_add_new", {"fast": True, "safe": True})


class TestSymfony:
    def test_no_default_is_shown(self, place):
        server = place.wrap(place.install("programs/stall_symfony.php", "stall"), env={"STALL_NAME": "ada"})
        assert "default" not in own(server, "stall_item_add_new")["name"]
        assert "ada" not in server.text("stall_help", {"path": "item:add-new"})

    def test_a_script_is_read_through_its_interpreter_and_again_when_it_changes(self, place):
        script = place.install("programs/stall_symfony.php", "stall")
        inner = place.work / "inner.php"
        (place.work / "console").write_text('<?php require "inner.php";')
        for flag in ("tag", "label"):
            inner.write_text(script.read_text().partition("\n")[2].replace('"tag"', f'"{flag}"'))
            call = place.run("cli2mcp", "call", "php", "new", json.dumps({"title": "t", flag: ["a"]}), "--", "console")
            assert json.loads(call.stdout)[flag] == ["a"], call.stderr


def test_a_rule_covers_an_absl_alias_and_a_flag_file(place):
    declared = "flags.DEFINE_boolean('force', False, 'Go')\nflags.DEFINE_alias('yolo', 'force')"
    place.python("tool", f"from absl import app, flags\n{declared}\napp.run(print)")
    server = place.wrap("tool", "--deny-option=--force")
    assert set(own(server, "tool")) == {"args"}
    for words in (["--yolo"], ["--flagfile", "f"]):
        assert "does not allow" in server.refusal("tool_run", {"args": words})


def test_a_plain_word_cannot_set_a_denied_cyclopts_option(place):
    place.python("tool", "import cyclopts\ndef main(name: str, host: str = 'h'): print(name, host)\ncyclopts.run(main)")
    server = place.wrap("tool", "--deny-option=--host")
    assert server.text("tool_run", {"args": ["a"]}).strip() == "a h"
    for words in (["a", "evil"], ["--name=a", "evil"]):
        assert "does not allow" in server.refusal("tool_run", {"args": words})
