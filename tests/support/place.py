"""A scratch home and working directory, and the programs under test."""

import os
import shlex
import shutil
import subprocess
import sys
import time
from pathlib import Path

import pytest

from .client import Client

ROOT = Path(__file__).resolve().parents[2]
FIXTURES = ROOT / "fixtures"
TARGET = Path(os.environ.get("CARGO_TARGET_DIR", ROOT / "target"))
BUILT = Path(os.environ.get("CLI2MCP_BUILT", TARGET / "debug"))
TOOLS = Path(os.environ.get("CLI2MCP_TEST_TOOLS", TARGET / "test-tools"))
NODE_MODULES = TOOLS / "node_modules"
# Runs a command on an imitated kernel.
KERNEL = [sys.executable, str(FIXTURES / "programs/kernel.py")]
WHO = {"NAME": "T", "EMAIL": "t@example.com", "DATE": "2020-01-01T00:00Z"}
# With these, git makes the same commits each time.
STEADY = {f"GIT_{role}_{fact}": value for role in ("AUTHOR", "COMMITTER") for fact, value in WHO.items()}


def eventually(condition, seconds=20):
    """Whether `condition` comes to hold."""
    deadline = time.monotonic() + seconds
    while not condition():
        if time.monotonic() > deadline:
            return False
        time.sleep(0.02)
    return True


def alive(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    except OSError:
        return False


def need(program):
    """The path of a program, or of a file that test set-up installs. Without it a test is skipped; in CI it fails."""
    found = program if isinstance(program, Path) and program.exists() else shutil.which(program)
    if not found:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{program} is not installed")
    return Path(found)


class Place:
    def __init__(self, root):
        self.root = root.resolve()
        self.home, self.work, self.bin, self.tmp = (self.root / name for name in ("home", "work", "bin", "tmp"))
        for folder in (self.home, self.work, self.bin, self.tmp):
            folder.mkdir()
        path = os.pathsep.join([str(self.bin), str(BUILT), str(BUILT / "examples"), os.environ["PATH"]])
        self.env = {"HOME": str(self.home), "TMPDIR": str(self.tmp), "LANG": "C.UTF-8", "PATH": path}
        self._clients = []

    def script(self, name, text):
        """Put an executable on PATH. It is moved into place, since a file that is being started cannot be written."""
        draft = self.root / "next-script"
        draft.write_text(text)
        draft.chmod(0o755)
        return draft.replace(self.bin / name)

    def shell(self, name, body):
        return self.script(name, f"#!/bin/sh\n{body}\n")

    def start_cli2mcp_behind(self, *front):
        self.shell("cli2mcp", f'exec {shlex.join([*front, str(BUILT / "cli2mcp")])} "$@"')

    def python(self, name, source):
        return self.script(name, f"#!{sys.executable}\n{source}")

    def node(self, name, source):
        need("node")
        if not (modules := self.root / "node_modules").exists():
            modules.symlink_to(need(NODE_MODULES))
        return self.script(name, f"#!/usr/bin/env node\n{source}")

    def install(self, fixture, name):
        """Put a file of fixtures/ on PATH, the way its package manager would. A folder is an oclif package."""
        if (FIXTURES / fixture).is_dir():
            package = shutil.copytree(FIXTURES / fixture, self.root / name)
            return self.node(name, f'require("@oclif/core").execute({{ dir: "{package}" }});')
        if fixture.endswith(".php"):
            need("php")
            need(Path("/usr/share/php/Symfony/Component/Console"))
            return self.script(name, f"#!/usr/bin/env php\n{(FIXTURES / fixture).read_text()}")
        return (self.python if fixture.endswith(".py") else self.node)(name, (FIXTURES / fixture).read_text())

    def use(self, program):
        """Make sure of a real program. One that tests/outside/programs.txt pins is put first on PATH."""
        if (pinned := TOOLS / "programs/bin" / program).exists():
            self.env["PATH"] = f"{pinned.parent}{os.pathsep}{self.env['PATH']}"
            return pinned
        if program == "cargo" and shutil.which("rustup"):
            # Under a scratch home, rustup has no toolchain.
            real = Path(subprocess.check_output(["rustup", "which", "cargo"], cwd=ROOT, text=True).strip())
            self.env["PATH"] = f"{real.parent}{os.pathsep}{self.env['PATH']}"
            return real
        return need(program)

    def run(self, *argv, env=None, stdin=""):
        """Run a command to its end."""
        return subprocess.run(
            [str(word) for word in argv],
            cwd=self.work,
            env=self.env | (env or {}),
            input=stdin,
            capture_output=True,
            text=True,
            timeout=400,
            check=False,
        )

    def serve(self, *argv, env=None, **client):
        """Start a server on stdio, and return its client."""
        self._clients.append(Client(argv, self.work, self.env | (env or {}), **client))
        return self._clients[-1]

    def wrap(self, program, *flags, **options):
        return self.serve("cli2mcp", "wrap", program, *flags, **options)

    def close(self):
        for client in self._clients:
            client.close()
