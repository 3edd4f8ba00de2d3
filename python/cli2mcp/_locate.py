"""What only the running interpreter knows: its scripts, and its packages' versions."""

from __future__ import annotations

import os
import shutil
import sys
import sysconfig
from importlib import metadata
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator


def _script(name: str) -> str | None:
    """This environment's own comes first, since a client's PATH seldom holds it."""
    folders = [os.path.dirname(sys.executable), sysconfig.get_path("scripts"), os.path.dirname(sys.argv[0])]
    found = shutil.which(name, path=os.pathsep.join(filter(None, folders))) or shutil.which(name)
    return found and os.path.abspath(found)


def launcher(app: str, module: str | None) -> list[str]:
    if script := _script(app):
        return [script]
    if module:
        # With `-m` itself, a package in a call's working folder would take the program's place.
        path = f"[{os.path.abspath(sys.path[0])!r}, *filter(None, sys.path), {os.getcwd()!r}]"
        run = f"runpy.run_module({module!r}, run_name='__main__', alter_sys=True)"
        return [sys.executable, "-c", f"import sys; sys.path[:] = {path}; import runpy; {run}"]
    raise RuntimeError(f"cannot find `{app}` beside {sys.executable} or on PATH; install it, or give `module=`")


def cli2mcp() -> str:
    if script := _script("cli2mcp"):
        return script
    raise RuntimeError(f"cannot find `cli2mcp` beside {sys.executable} or on PATH; install click2mcp-rs again")


def own_command() -> list[str]:
    """What starts this process again."""
    spec = getattr(sys.modules["__main__"], "__spec__", None)
    if spec and spec.name != "__main__":
        return [sys.executable, "-m", spec.name]
    script = os.path.abspath(sys.argv[0])
    executable = None if script.endswith(".py") else shutil.which(script) or shutil.which(f"{script}.exe")
    return [executable] if executable else [sys.executable, script]


def _distributions(app: str, modules: Iterable[str | None]) -> Iterator[metadata.Distribution]:
    """Those that may hold the program, the likeliest first."""
    for name in filter(None, [*modules, app]):
        yield from metadata.distributions(name=name.partition(".")[0])
    # It may be published under another name.
    for each in metadata.distributions():
        if any(point.group == "console_scripts" and point.name == app for point in each.entry_points):
            yield each


def version(app: str, modules: Iterable[str | None]) -> str:
    return next((each.version for each in _distributions(app, modules)), "unknown")
