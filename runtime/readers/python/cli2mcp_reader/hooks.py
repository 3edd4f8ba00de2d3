"""Waits for the program to import a parser framework, and only then loads the code that reads it."""

from __future__ import annotations

import gc
import sys

from . import report

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from importlib.machinery import ModuleSpec
    from types import ModuleType
    from typing import Any

LIBRARIES = ("click", "typer", "cleo", "cyclopts")
"""The packages outside the standard library with which a program may build a parser."""

HOOKS = {
    "absl.app": "absl_hook",
    "argparse": "argparse_hook",
    "awscli.clidriver": "awscli_hook",
    "cleo.application": "cleo_hook",
    "cyclopts.core": "cyclopts_hook",
    "django.core.management": "django_hook",
    "knack.cli": "knack_hook",
    "optparse": "optparse_hook",
}


def hook_for(module_name: str) -> str | None:
    """The module of ours that watches this one. Click may be vendored, as `typer._click` is."""
    if module_name in HOOKS:
        return HOOKS[module_name]
    return "click_hook" if module_name.split(".")[-2:] in (["click", "core"], ["_click", "core"]) else None


def watch(module: ModuleType) -> None:
    # A release that lacks what a hook replaces must still print its help.
    report.detail(__import__(f"{__package__}.{hook_for(module.__name__)}", fromlist=["install"]).install, module)


class WatchingLoader:
    """Stands in for a module's loader until the module has run."""

    def __init__(self, loader: Any) -> None:
        self.loader = loader

    def __getattr__(self, name: str) -> Any:
        return getattr(self.loader, name)

    def exec_module(self, module: Any) -> None:
        module.__loader__ = module.__spec__.loader = self.loader
        self.loader.exec_module(module)
        watch(module)


class WatchingFinder:
    def find_spec(self, name: str, path: Sequence[str] | None, target: ModuleType | None = None) -> ModuleSpec | None:
        if not hook_for(name):
            return None
        for finder in sys.meta_path:
            spec = finder.find_spec(name, path, target) if finder is not self and hasattr(finder, "find_spec") else None
            if spec:
                spec.loader = WatchingLoader(spec.loader)  # type: ignore[assignment]
                return spec
        return None


def arm() -> None:
    """Start watching, unless this process is only a launcher of the program."""
    if not report.open_for(sys.argv[1:]):
        return
    # The process ends with its report, and looking for cycles among a large parser's objects takes a third of its time.
    gc.disable()
    sys.meta_path.insert(0, WatchingFinder())
    for name in list(sys.modules):
        if hook_for(name):
            watch(sys.modules[name])
