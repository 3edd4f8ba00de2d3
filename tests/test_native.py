"""Programs are learned from their own parser objects."""

import json
import sys
from textwrap import dedent

import pytest
from support.client import OURS
from support.place import FIXTURES

# Help cannot show that `--tag` repeats, so an array proves that the parser was read.
TAGGED = """
import click
@click.command()
@click.option("--tag", multiple=True)
def main(tag):
    print(*tag)
main()
"""


def python(place, source, *flags, **options):
    return place.wrap(place.python("tool", dedent(source)), *flags, **options)


def node(place, source, *flags, **options):
    return place.wrap(place.node("tool", dedent(source)), *flags, **options)


def commands(server):
    return set(server.tools()) - {"tool_help", "tool_run", "tool_read_output"}


def parameters(server, tool="tool"):
    return {name: schema for name, schema in server.properties(tool).items() if name not in OURS}


def types(server, tool="tool"):
    return {name: schema["type"] for name, schema in parameters(server, tool).items()}


def required(server, tool="tool"):
    return server.tools()[tool]["inputSchema"].get("required", [])


@pytest.mark.parametrize("fixture", sorted(path.name for path in (FIXTURES / "programs").glob("shop_*")))
def test_every_framework_gives_exact_types(place, fixture):
    server = place.wrap(place.install(f"programs/{fixture}", "shop"))
    (tool,) = [name for name in server.tools() if name.endswith("add_new")]
    found = parameters(server, tool)
    expected = {"profile": "string", "price": "number", "tag": "array", "title": "string", "files": "array"}
    assert expected.items() <= types(server, tool).items()
    assert found["count"]["type"] == ("number" if "yargs" in fixture else "integer")
    assert found["count"]["default"] == 1
    assert found["kind"]["enum"] == ["raw", "half-done"]
    # optparse leaves it to the program to count its positionals.
    assert required(server, tool) == ([] if "optparse" in fixture else ["title"])


class TestReachingTheProgram:
    @pytest.mark.parametrize(
        "head",
        [
            f"#!{sys.executable} -E",
            f"#!{sys.executable} -I",
            f"#!/usr/bin/env -S {sys.executable} -u",
            f"#!/bin/sh\n'''exec' '{sys.executable}' -E \"$0\" \"$@\"\n' '''",
        ],
        ids=["pipx", "isolated", "env", "trampoline"],
    )
    def test_through_its_first_lines(self, place, head):
        assert types(place.wrap(place.script("tool", head + TAGGED))) == {"tag": "array"}

    def test_through_a_shim(self, place):
        real = place.python("real", TAGGED)
        assert types(place.wrap(place.shell("tool", f'set -e\nexec {real} "$@"'))) == {"tag": "array"}

    def test_as_a_module_on_the_owners_path_with_its_sitecustomize(self, place):
        (place.bin / "sitecustomize.py").write_text("import builtins; builtins.PREPARED = True")
        (place.bin / "tagged.py").write_text("assert PREPARED" + TAGGED)
        server = place.wrap("tool", "--launcher", f"{sys.executable} -m tagged", env={"PYTHONPATH": str(place.bin)})
        assert types(server) == {"tag": "array"}

    def test_not_the_launcher_that_is_itself_a_click_app(self, place):
        launcher = """
            import subprocess, click
            @click.command(context_settings={"allow_interspersed_args": False})
            @click.option("--environment")
            @click.argument("words", nargs=-1)
            def main(environment, words):
                subprocess.run(words)
            main()
        """
        place.python("runner", dedent(launcher))
        place.python("tool", TAGGED)
        assert types(place.wrap("tool", "--launcher", "runner tool")) == {"tag": "array"}

    @pytest.mark.parametrize("fixture", ["shop_click.py", "shop_argparse.py", "shop_commander.cjs", "shop_yargs.cjs"])
    def test_fixed_arguments_select_a_subtree(self, place, fixture):
        server = place.wrap(place.install(f"programs/{fixture}", "tool"), "--", "--profile", "item", "item")
        (tool,) = commands(server)
        parsed = json.loads(server.text(tool, {"title": "t", "tag": ["a", "b"]}))
        assert (parsed["profile"], parsed["tag"]) == ("item", ["a", "b"])

    def test_another_parser_falls_back_to_help_and_says_why(self, place):
        tool = place.python("tool", "print('Usage: tool [options]\\n\\nOptions:\\n  --fast   Hurry')")
        assert types(place.wrap(tool))["fast"] == "boolean"
        assert "parser answered `--help`" in place.run("cli2mcp", "inspect", tool).stdout

    def test_a_changed_module_is_learned_again(self, place):
        for flag in ("first", "second_one"):
            (place.bin / "inner.py").write_text(TAGGED.replace("tag", flag))
            if flag == "first":
                tool = place.python("tool", "import inner")
            assert types(place.wrap(tool)) == {flag: "array"}


class TestDefaults:
    def test_only_literal_ones_are_shown(self, place):
        source = """
            import os, click
            @click.command()
            @click.option("--plain", default="literal")
            @click.option("--host", default=os.environ.get("TOOL_HOST"), help=f"At {os.environ.get('TOOL_HOST')}.")
            @click.option("--port", default=int(os.environ.get("TOOL_PORT", 1)))
            @click.option("--region", default="fallback", envvar="TOOL_REGION")
            @click.option("--stamp", default=lambda: "computed-now")
            @click.option("--api-key", default="built-in-secret")
            def main(**values): ...
            main()
        """
        env = {"TOOL_HOST": "inner.example", "TOOL_PORT": "4321", "TOOL_REGION": "north"}
        found = parameters(python(place, source, env=env))
        assert {name: schema["default"] for name, schema in found.items() if "default" in schema} == {
            "plain": "literal"
        }
        stored = "".join(file.read_text(errors="replace") for file in place.home.rglob("*") if file.is_file())
        for private in ("inner.example", "computed-now", "built-in-secret"):
            assert private not in json.dumps(found) + stored

    def test_neither_the_schema_nor_the_help_tool_shows_a_private_one(self, place):
        source = """
            import os, click
            from urllib.parse import urlparse
            @click.command(context_settings={"show_default": True, "default_map": {"team": "from-config"}})
            @click.option("--plain", default="literal")
            @click.option("--team")
            @click.option("--login", default=urlparse(os.environ["TOOL_URL"]).password)
            @click.option("--dsn", default="pg://ada:inside-url@host/db")
            @click.option("--token", default="built-in-secret")
            def main(**values): ...
            main()
        """
        server = python(place, source, env={"TOOL_URL": "pg://ada:from-variable@host/db"})
        helped = server.text("tool_help")
        assert "[default: literal]" in helped
        for private in ("from-config", "from-variable", "inside-url", "built-in-secret"):
            assert private not in json.dumps(server.tools()) + helped

    def test_argparse_help_does_not_expand_a_private_one(self, place):
        source = """
            import argparse, os
            parser = argparse.ArgumentParser()
            parser.add_argument("--user", default=os.getenv("TOOL_USER"), help="Who (%(default)s).")
            parser.add_argument("--jobs", default=4, type=int, help="100%% of %(default)s.")
            parser.parse_args()
        """
        found = parameters(python(place, source, env={"TOOL_USER": "ada"}))
        assert "ada" not in json.dumps(found)
        assert "100% of 4." in found["jobs"]["description"]

    def test_node_keeps_the_environment_private_too(self, place):
        source = """
            const { program } = require("commander");
            program.option("--host <h>", "Where.", process.env.TOOL_HOST).option("--mode <m>", "How.", "fast").parse();
        """
        found = parameters(node(place, source, env={"TOOL_HOST": "inner.example"}))
        assert "default" not in found["host"] and found["mode"]["default"] == "fast"


class TestClick:
    @pytest.mark.parametrize("package", ["click", "rich_click"])
    def test_lazy_commands_are_loaded_and_no_body_runs(self, place, package):
        source = f"""
            import {package} as click
            class Lazy(click.RichGroup if hasattr(click, "RichGroup") else click.Group):
                def list_commands(self, ctx):
                    return ["build", "b", "broken", "secret"]
                def get_command(self, ctx, name):
                    if name == "broken":
                        raise ImportError("no such plugin")
                    return {{"secret": secret, "build": build, "b": build}}.get(name)
            @click.command()
            @click.option("-v", "--verbose", count=True)
            @click.option("--level", type=click.IntRange(0, 10, max_open=True))
            @click.option("--user", prompt=True, default="me")
            def build(**values):
                open({str(place.work / "ran")!r}, "w")
            secret = click.Command("secret", hidden=True)
            @click.group(cls=Lazy)
            def main():
                open({str(place.work / "ran")!r}, "w")
            main()
        """
        server = python(place, source, "--trust-help")
        assert commands(server) - {"tool_broken"} == {"tool_build"}
        found = parameters(server, "tool_build")
        assert found["verbose"]["type"] == "integer"
        assert (found["level"]["minimum"], found["level"]["maximum"]) == (0, 9)
        assert required(server, "tool_build") == ["user"]
        assert not (place.work / "ran").exists()

    def test_a_command_that_passes_unknown_options_on_does_not_run(self, place):
        source = f"""
            import click
            @click.command(context_settings=dict(ignore_unknown_options=True, help_option_names=["-h"]))
            @click.option("--tag", multiple=True)
            @click.argument("rest", nargs=-1)
            def main(tag, rest):
                open({str(place.work / "ran")!r}, "w")
            main()
        """
        assert types(python(place, source, "--trust-help")) == {"tag": "array", "rest": "array"}
        assert not (place.work / "ran").exists()

    def test_defaults_and_dates_are_given_as_they_are_typed(self, place):
        source = """
            import enum, click
            Colour = enum.Enum("Colour", {"RED": "r", "BLUE": "b"})
            @click.command()
            @click.option("--colour", type=click.Choice(Colour), default=Colour.RED)
            @click.option("--no-cache", "cache", flag_value=False, default=True)
            @click.option("--day", type=click.DateTime(["%d.%m.%Y"]))
            def main(colour, cache, day):
                print(cache)
            main()
        """
        server = python(place, source)
        found = parameters(server)
        assert (found["colour"]["enum"], found["colour"]["default"]) == (["RED", "BLUE"], "RED")
        assert "default" not in found["no_cache"]
        assert server.text("tool", {"no_cache": True}).strip() == "False"
        assert "%d.%m.%Y" in found["day"]["description"]

    def test_a_groups_argument_precedes_its_command(self, place):
        source = """
            import click
            @click.group(chain=True)
            @click.argument("project")
            def main(project):
                print(project)
            @main.command()
            @click.argument("name")
            def show(name):
                print(name)
            main()
        """
        assert python(place, source).text("tool_show", {"project": "p", "name": "-n"}).split() == ["p", "-n"]

    def test_an_excluded_command_is_known_by_its_alias(self, place):
        source = """
            import click
            wipe = click.Command("wipe")
            click.Group(commands={"wipe": wipe, "rm": wipe, "ls": click.Command("ls")})()
        """
        server = python(place, source, "--exclude", "wipe")
        assert commands(server) == {"tool_ls"}
        assert "wipe" in server.refusal("tool_run", {"args": ["rm"]})


class TestArgparse:
    MAIN = """
        parser = argparse.ArgumentParser()
        parser.add_argument("--tag", action="append")
        parser.parse_args()
    """

    @pytest.mark.parametrize("add_help", [True, False])
    def test_a_pre_parser_is_passed_over(self, place, add_help):
        source = f"""
        import argparse
        early = argparse.ArgumentParser(add_help={add_help})
        early.add_argument("--config")
        early.parse_known_args()
        """
        assert types(python(place, source + self.MAIN)) == {"tag": "array"}

    def test_a_librarys_parser_is_passed_over(self, place):
        library = "import argparse\np = argparse.ArgumentParser()\np.add_argument('--gpu')\np.parse_known_args()"
        (place.bin / "library.py").write_text(library)
        assert types(python(place, "import argparse, library" + dedent(self.MAIN))) == {"tag": "array"}

    def test_subparsers_that_are_filled_when_named(self, place):
        source = """
            import argparse, sys
            parser = argparse.ArgumentParser()
            group = parser.add_subparsers()
            for name in "abcde":
                sub = group.add_parser(name, help="Work.")
                if name in sys.argv:
                    sub.add_argument(f"--only-{name}", action="append")
            parser.parse_args()
        """
        server = python(place, source)
        assert [types(server, f"tool_{name}") for name in "ae"] == [{"only_a": "array"}, {"only_e": "array"}]

    def test_commands_that_are_dispatched_by_hand(self, place):
        source = """
            import argparse
            parser = argparse.ArgumentParser()
            parser.add_argument("command", choices=["push", "pull"])
            parser.add_argument("rest", nargs=argparse.REMAINDER)
            chosen = parser.parse_args()
            inner = argparse.ArgumentParser()
            inner.add_argument(f"--{chosen.command}-to", action="append")
            print(*vars(inner.parse_args(chosen.rest)).values())
        """
        server = python(place, source)
        assert commands(server) == {"tool_push", "tool_pull"}
        assert "['a', 'b']" in server.text("tool_pull", {"pull_to": ["a", "b"]})

    def test_exclusive_options_choices_and_a_parents_positional(self, place):
        source = """
            import argparse, enum
            Colour = enum.Enum("Colour", {"RED": "red", "BLUE": "blue"})
            parser = argparse.ArgumentParser()
            parser.add_argument("project")
            paint = parser.add_subparsers().add_parser("paint")
            either = paint.add_mutually_exclusive_group()
            either.add_argument("--colour", type=Colour, choices=list(Colour))
            either.add_argument("--clear", action="store_true")
            print(parser.parse_args().project)
        """
        server = python(place, source)
        assert parameters(server, "tool_paint")["colour"]["enum"] == ["red", "blue"]
        assert server.text("tool_paint", {"project": "p", "colour": "red"}).strip() == "p"
        refusal = server.refusal("tool_paint", {"project": "p", "colour": "red", "clear": True})
        assert "clear" in refusal and "usage" not in refusal


class TestNode:
    def test_commander_as_an_es_module_with_collectors(self, place):
        place.node("unused", "")
        source = """#!/usr/bin/env node
            import { Command } from "commander";
            new Command()
              .option("--tag <tag>", "A label.", (tag, tags) => [...tags, tag], [])
              .option("-v, --verbose", "Say more.", (_, level) => level + 1, 0)
              .option("--wait <time>", "A pause.", (text) => parseInt(text) * (text.endsWith("s") ? 1000 : 1))
              .parse();
        """
        server = place.wrap(place.script("tool.mjs", source), "--name", "tool")
        assert types(server) == {"tag": "array", "verbose": "integer", "wait": "string"}

    def test_commander_executable_subcommand(self, place):
        place.node("tool-install.js", 'require("commander").program.option("--tag <tags...>").parse();')
        server = node(place, 'require("commander").program.name("tool").command("install", "Install.").parse();')
        assert types(server, "tool_install") == {"tag": "array"}

    def test_commander_that_fails_before_it_parses(self, place):
        source = """
            const { program } = require("commander");
            program.command("start").option("--tag <tags...>");
            setImmediate(() => { throw new Error("no daemon"); });
        """
        assert types(node(place, source), "tool_start") == {"tag": "array"}

    def test_yargs_default_command_and_asynchronous_builder(self, place):
        source = f"""
            require("yargs/yargs")(process.argv.slice(2))
              .option("shared", {{ type: "boolean" }})
              .command("$0 [file]", "Run.", {{ fast: {{ type: "boolean" }} }})
              .command("later", "Wait.", async (later) => (await later).option("tag", {{ type: "array" }}))
              .command("other", "Differ.", {{ level: {{ type: "count" }} }})
              .parse();
            require("fs").writeFileSync({json.dumps(str(place.work / "ran"))}, "");
        """
        server = node(place, source, "--trust-help")
        assert types(server) == {"shared": "boolean", "fast": "boolean", "file": "string"}
        assert types(server, "tool_later") == {"shared": "boolean", "tag": "array"}
        assert types(server, "tool_other") == {"shared": "boolean", "level": "integer"}
        assert not (place.work / "ran").exists()

    def test_yargs_group_runs_alone_if_its_usage_says_so(self, place):
        source = (
            'require("yargs/yargs")(process.argv.slice(2)).usage("$0 [script]").command("report", "Tell.").parse();'
        )
        server = node(place, source)
        assert commands(server) == {"tool", "tool_report"}
        assert types(server) == {"script": "string"}

    def test_yargs_positionals_come_from_the_usage_line(self, place):
        server = node(place, 'require("yargs/yargs")(process.argv.slice(2)).usage("$0 [options] <file>").parse();')
        assert types(server) == {"file": "string"}


def test_a_large_program_is_compared_one_group_at_a_time(place):
    source = """
        import os, sys, click
        class Loud(click.Group):
            def list_commands(self, context):
                if self.name == os.environ.get("BROKEN"):
                    os._exit(9)
                return super().list_commands(context)
        def group(name):
            flag = os.environ["FLAG"] if name == "g7" else "--other"
            return Loud(name, [click.Command(f"c{n}", params=[click.Option([flag])]) for n in range(100)])
        click.Group("tool", [group(f"g{n}") for n in range(int(os.environ.get("GROUPS", 11)))])()
    """
    place.python("tool", dedent(source))

    def call(command, arguments, **env):
        return place.run("cli2mcp", "call", "-v", "tool", command, json.dumps(arguments), "--dry-run", env=env)

    assert "--old=1" in call("g7 c1", {"old": "1"}, FLAG="--old").stdout
    unchanged = call("g7 c1", {"old": "1"}, FLAG="--old", BROKEN="g3")
    assert "--old=1" in unchanged.stdout and unchanged.stderr.count("exit status 0") == 1
    assert "no parameter" in call("g7 c1", {"old": "1"}, FLAG="--new").stderr
    assert "--other=1" in call("g11 c1", {"other": "1"}, FLAG="--new", GROUPS="12").stdout
    assert "no tool" in call("g11 c1", {"other": "1"}, FLAG="--new").stderr


class TestADetailThatCannotBeRead:
    @pytest.mark.parametrize(
        ("install", "source"),
        [
            (
                "python",
                """
                import click
                class Odd(click.Choice):
                    choices = property(lambda self: (1 / 0 for _ in "x"), lambda self, value: None)
                click.Command("tool", params=[click.Option(["--odd"], type=Odd([])),
                                              click.Option(["--tag"], multiple=True)], add_help_option=False)()
                """,
            ),
            (
                "python",
                """
                import argparse
                class Odd:
                    __len__ = lambda self: 1 / 0
                parser = argparse.ArgumentParser()
                parser.add_argument("--odd").choices = Odd()
                parser.add_argument("--tag", action="append")
                parser.parse_args()
                """,
            ),
            (
                "node",
                """
                const { program } = require("commander");
                program.option("--odd <text>").option("--tag <texts...>");
                program.options[0].argChoices = { [Symbol.iterator]: () => { throw new RangeError("division"); } };
                program.parse();
                """,
            ),
        ],
        ids=["click", "argparse", "commander"],
    )
    def test_is_lost_alone(self, place, install, source):
        tool = getattr(place, install)("tool", dedent(source))
        assert types(place.wrap(tool)) == {"odd": "string", "tag": "array"}
        assert "division" in place.run("cli2mcp", "inspect", tool).stdout


class TestComparingWithHelp:
    PAGE = "Usage: tool COMMAND [ARGS]\\n\\nCommands:\\n  push   Send it\\n  pull   Get it\\n  sync   Do both"
    OWN_PAGE = "Usage: tool %s [options]\\n\\nOptions:\\n  --force   Do not ask"

    def test_a_pre_parser_does_not_pass_for_the_program(self, place):
        source = f"""
            import argparse
            early = argparse.ArgumentParser(add_help=False)
            early.add_argument("--config")
            early.add_argument("--help", action="store_true")
            chosen, rest = early.parse_known_args()
            if chosen.help:
                print("{self.OWN_PAGE}" % rest[0] if rest else "{self.PAGE}")
            else:
                print(*rest)
        """
        server = python(place, source)
        assert commands(server) == {"tool_push", "tool_pull", "tool_sync"}
        assert server.text("tool_pull", {"force": True}).strip() == "pull --force"
        assert "3 commands that its argparse parser lacks" in place.run("cli2mcp", "inspect", "tool").stdout

    def test_nor_does_a_parser_that_answers_only_when_no_command_is_named(self, place):
        source = f"""
            import sys, click
            if sys.argv[1] in ("push", "pull", "sync"):
                sys.exit(print("{self.OWN_PAGE}" % sys.argv[1]))
            class Root(click.Command):
                get_help = lambda self, context: "{self.PAGE}"
            Root("tool", params=[click.Option(["--config"])])()
        """
        assert commands(python(place, source)) == {"tool_push", "tool_pull", "tool_sync"}

    def test_help_with_far_more_options_is_taken(self, place):
        source = """
            import argparse
            early = argparse.ArgumentParser(add_help=False)
            early.add_argument("--help", action="store_true")
            early.parse_known_args()
            print("Usage: tool [options]\\n\\nOptions:")
            for flag in ("fast", "safe", "loud"):
                print(f"  --{flag}   Be {flag}")
        """
        assert set(types(python(place, source))) >= {"fast", "safe", "loud"}

    def test_a_list_in_an_epilog_does_not_displace_the_parser(self, place):
        source = """
            import argparse
            parser = argparse.ArgumentParser(
                epilog="commands:\\n  gzip   Small\\n  zstd   Fast", formatter_class=argparse.RawTextHelpFormatter
            )
            parser.add_argument("--tag", action="append")
            parser.parse_args()
        """
        assert types(python(place, source)) == {"tag": "array"}
