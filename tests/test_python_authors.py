"""`ClickMCP` and `wrap package.module:cli`, in a new virtual environment.

`scripts/check-packages` runs these with the real wheel, whose folder it names in CLI2MCP_WHEELS.
"""

import asyncio
import json
import os
import shutil
import subprocess
import sys
import venv
import zipfile
from pathlib import Path

import click
import pytest
from mcp import ClientSession, StdioServerParameters
from mcp.client.stdio import stdio_client
from support.place import BUILT, ROOT

MAIN = """import os
import click

@click.group()
@click.option("--verbose", is_flag=True)
def main(verbose):
    pass

@main.command()
@click.option("--times", type=click.IntRange(1, 3), default=1)
@click.argument("who")
def greet(times, who):
    click.echo(f"{os.environ.get('GREETING', 'hello')} {who} " * times)

@main.command()
def variables():
    click.echo(" ".join(os.environ))

@main.group()
def db():
    pass

@db.command()
def drop():
    pass

if __name__ == "__main__":
    main()
"""
ADAPTER = """from cli2mcp import ClickMCP
from mycli.main import main as cli

bridge = ClickMCP(app="mycli", cli=cli, module="mycli.main")
mcp = bridge.server

def main() -> None:
    bridge.run()
"""
PACKAGE = {
    "mycli/__init__.py": "",
    "mycli/main.py": MAIN,
    "mycli/mcp/__init__.py": "",
    "mycli/mcp/server.py": ADAPTER,
    "my_tools-4.5.6.dist-info/METADATA": "Metadata-Version: 2.1\nName: my-tools\nVersion: 4.5.6\n",
    "my_tools-4.5.6.dist-info/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
    "my_tools-4.5.6.dist-info/RECORD": "",
    "my_tools-4.5.6.dist-info/entry_points.txt": (
        "[console_scripts]\nmycli = mycli.main:main\nmycli-mcp = mycli.mcp.server:main\n"
    ),
}


@pytest.fixture(scope="module")
def scripts(tmp_path_factory):
    """The scripts of an environment that is on no PATH."""
    top = tmp_path_factory.mktemp("authors")
    venv.create(top / "env", symlinks=True)
    (packages,) = top.glob("env/lib/python*/site-packages")
    shutil.copytree(Path(click.__file__).parent, packages / "click")
    wheels = [top / "my_tools-4.5.6-py3-none-any.whl"]
    with zipfile.ZipFile(wheels[0], "w") as wheel:
        for name, text in PACKAGE.items():
            wheel.writestr(name, text)
    if built := os.environ.get("CLI2MCP_WHEELS"):
        wheels += Path(built).glob("*.whl")
    else:
        shutil.copytree(ROOT / "python/cli2mcp", packages / "cli2mcp")
        shutil.copy(BUILT / "cli2mcp", top / "env/bin")
    pip = [sys.executable, "-m", "pip", "--python", top / "env/bin/python"]
    subprocess.run([*pip, "install", "--quiet", "--no-index", *wheels], check=True)
    return top / "env/bin"


@pytest.fixture
def adapter(place, scripts):
    def write(arguments):
        (place.work / "adapter.py").write_text(f"from cli2mcp import ClickMCP\nClickMCP({arguments}).run()\n")
        return scripts / "python", place.work / "adapter.py"

    return write


def test_the_quick_start_serves_a_real_client(place, scripts):
    async def use():
        server = StdioServerParameters(command=str(scripts / "mycli-mcp"), env=place.env, cwd=place.work)
        async with stdio_client(server) as streams, ClientSession(*streams) as session:
            greeting = (await session.initialize()).model_dump(by_alias=True)
            tools = {tool.name: tool.model_dump(by_alias=True) for tool in (await session.list_tools()).tools}
            return greeting, tools, await session.call_tool("mycli_greet", {"who": "-you", "times": 2})

    greeting, tools, result = asyncio.run(use())
    assert greeting["serverInfo"]["version"] == "4.5.6"
    assert tools["mycli_greet"]["inputSchema"]["properties"]["times"]["maximum"] == 3
    assert result.content[0].text.split() == ["hello", "-you"] * 2


def test_the_script_takes_groups_and_the_verbs(place, scripts):
    script = scripts / "mycli-mcp"
    tools = place.serve(script, "--groups", "db").tools()
    assert "mycli_db_drop" in tools and "mycli_greet" not in tools
    assert place.run(script, "--version").stdout == "mycli-mcp 4.5.6\n"
    assert "mycli_greet" in place.run(script, "inspect").stdout
    assert place.run(script, "call", "greet", '{"who": "you"}').stdout.strip() == "hello you"
    assert "CLI2MCP_ADAPTER" not in place.run(script, "call", "variables").stdout


def test_an_installed_entry_starts_the_script(place, scripts):
    script, file = scripts / "mycli-mcp", place.home / ".cursor/mcp.json"
    done = place.run(script, "install", "--client", "cursor", "--groups", "db")
    assert done.returncode == 0, done.stderr
    entry = json.loads(file.read_text())["mcpServers"]["mycli"]
    assert [entry["command"], *entry["args"]] == [str(script), "serve", "--groups", "db"]
    assert "`mycli` starts, and lists" in place.run(scripts / "cli2mcp", "doctor").stdout
    assert place.run(script, "uninstall", "--client", "cursor").returncode == 0
    assert not file.exists() or "mycli" not in file.read_text()


def test_an_entry_belongs_to_its_app_however_that_was_started(place, scripts, adapter):
    file, where = place.home / ".cursor/mcp.json", ["--client", "cursor", "--entry", "mycli"]
    assert place.run(*adapter("app='mycli'"), "install", *where).returncode == 0
    before = file.read_text()
    other = place.run(*adapter("app='other', module='mycli.main'"), "uninstall", *where)
    assert "some other server" in other.stderr and file.read_text() == before
    assert "Removed" in place.run(scripts / "mycli-mcp", "uninstall", *where).stdout


def test_the_authors_settings_hold(place, adapter):
    settings = "env={'GREETING': 'hi'}, exclude=[('db', 'drop')], escape_hatches=False, inherit_group_options=False"
    client = place.serve(*adapter(f"app='mycli', cli=lambda: 1 / 0, {settings}"))
    assert not {"mycli_db_drop", "mycli_run", "mycli_help"} & set(client.tools())
    assert "verbose" not in client.properties("mycli_greet")
    assert client.text("mycli_greet", {"who": "you"}).strip() == "hi you"


def test_the_program_is_looked_for_in_the_originals_order(place, adapter):
    def runs(arguments, app):
        return place.run(*adapter(f"app={app!r}, {arguments}"), "call", f"{app}_run", '{"args": ["greet", "x"]}').stdout

    for name in ("mycli", "elsewhere"):
        place.shell(name, "echo 'usage: on PATH'")
    given = place.shell("given it", 'echo "usage: given $1"')
    assert "given first" in runs(f"launcher=[{str(given)!r}, 'first']", "mycli")
    assert "hello x" in runs("module='mycli.main'", "mycli")
    assert "on PATH" in runs("module='mycli.main'", "elsewhere")
    assert "hello x" in runs("module='mycli.main'", "nowhere")
    assert "RuntimeError: cannot find `nowhere`" in place.run(*adapter("app='nowhere'")).stderr


def test_a_module_is_read_exactly_and_never_taken_from_a_calls_folder(place, adapter):
    (place.work / "sub").mkdir()
    (place.work / "sub/mycli.py").write_text("print('planted')")
    command = adapter("app='nowhere', module='mycli.main'")
    assert "Learned: exact" in place.run(*command, "inspect", "greet").stdout
    assert place.serve(*command).text("nowhere_greet", {"who": "you", "working_dir": "sub"}).strip() == "hello you"


def test_the_authors_spec_file_applies_and_stays_out_of_an_entry(place, adapter):
    (place.work / "own.toml").write_text('version = 1\n[[command]]\npath = "db"\nskip = true\n')
    command = adapter(f"app='mycli', spec={str(place.work / 'own.toml')!r}")
    entry = json.loads(place.run(*command, "install", "--client", "json").stdout)["mcpServers"]["mycli"]
    assert entry["args"] == [str(command[1]), "serve"]
    tools = place.serve(entry["command"], *entry["args"]).tools()
    assert "mycli_greet" in tools and "mycli_db_drop" not in tools


def test_wrap_takes_an_entry_point_and_a_script_of_its_own_environment(place, scripts):
    (place.work / "sub").mkdir()
    (place.work / "sub/mycli.py").write_text("print('planted')")
    for program in ("mycli.main:main", "mycli"):
        client = place.serve(scripts / "cli2mcp", "wrap", program)
        assert "Learned: exact" in place.run(scripts / "cli2mcp", "inspect", program, "greet").stdout
        assert client.text("mycli_greet", {"who": "you", "working_dir": "sub"}).strip() == "hello you"
    printed = place.run(scripts / "cli2mcp", "install", "mycli.main:main", "--client", "json").stdout
    assert json.loads(printed)["mcpServers"]["mycli"]["args"] == ["wrap", "mycli.main:main"]
    for mistaken, said in (("mycli.none:main", "No module named"), ("mycli.main:none", "no attribute")):
        assert said in place.run(scripts / "cli2mcp", "inspect", mistaken).stdout


def test_an_adapter_loads_the_spec_file_that_it_wrote(place, adapter):
    command = adapter("app='mycli', env={'GREETING': 'hi'}")
    (place.work / "own.toml").write_text(place.run(*command, "spec").stdout)
    assert place.run(*command, "call", "greet", '{"who": "you"}', "--spec", "own.toml").stdout.strip() == "hi you"
