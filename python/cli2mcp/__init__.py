"""Ship an MCP server with a Click package.

    from cli2mcp import ClickMCP

    def main() -> None:
        ClickMCP(app="mycli", module="mycli.main").run()

The `cli2mcp` program, which this package holds, does the work.
"""

from __future__ import annotations

import json
import os
import shlex
import sys
from typing import TYPE_CHECKING, NoReturn

from . import _locate

if TYPE_CHECKING:
    from collections.abc import Iterable, Mapping, Sequence

__all__ = ["ClickMCP"]


class ClickMCP:
    """An MCP server for the program called `app`.

    Args:
        app: The program's console script, which also starts every tool's name.
        cli: Its root command, or a callable that returns it. It is never called: the commands are
            read from the program that the calls run, so the two cannot differ.
        module: What `python -m` runs, if there is no such script.
        launcher: The command that starts the program, in place of looking for it.
        env: Variables for the program.
        exclude: Commands that no call may run, as "db drop", "db.drop" or ("db", "drop").
        escape_hatches: Whether to offer the help tool, the run tool and `extra_args`.
        inherit_group_options: Whether a command's tool has the options of its groups.
        spec: A spec file that corrects the tools, unless `--spec` names another.

    Raises:
        RuntimeError: The program cannot be found.
    """

    def __init__(
        self,
        app: str,
        cli: object = None,
        *,
        module: str | None = None,
        launcher: Sequence[str | os.PathLike[str]] | str | None = None,
        env: Mapping[str, str] | None = None,
        exclude: Iterable[str | Sequence[str]] | None = None,
        escape_hatches: bool = True,
        inherit_group_options: bool = True,
        spec: str | os.PathLike[str] | None = None,
    ) -> None:
        if isinstance(launcher, str):
            launcher = [launcher] if os.path.exists(launcher) else shlex.split(launcher)
        self.app = app
        self.launcher = [os.fspath(word) for word in launcher] if launcher else _locate.launcher(app, module)
        self._modules = [module, sys._getframe(1).f_globals.get("__package__")]
        commands = [exclude] if isinstance(exclude, str) else exclude or ()
        self._settings = {
            "env": {name: str(value) for name, value in (env or {}).items()},
            "exclude": [path if isinstance(path, str) else " ".join(path) for path in commands],
            "escape_hatches": bool(escape_hatches),
            "inherit_group_options": bool(inherit_group_options),
            "spec": spec and os.path.abspath(spec),
        }

    @property
    def server(self) -> ClickMCP:
        """This same object, so that `mcp = bridge.server` and `mcp.run()` work.

        The server is another process, and takes no tools that are written in Python.
        """
        return self

    def run(self, argv: Sequence[str] | None = None) -> NoReturn:
        """Become the server, or carry out the verb in `argv`, which defaults to the process's arguments."""
        command, *args = _locate.own_command()
        adapter = {
            **self._settings,
            "app": self.app,
            "launcher": self.launcher,
            "version": _locate.version(self.app, self._modules),
            "command": command,
            "args": args,
        }
        words = [_locate.cli2mcp(), *(sys.argv[1:] if argv is None else argv)]
        env = {**os.environ, "CLI2MCP_ADAPTER": json.dumps(adapter)}
        if sys.platform == "win32":
            # There `exec` ends this process, and the client would take the server for gone.
            import subprocess

            sys.exit(subprocess.call(words, env=env))
        os.execve(words[0], words, env)
