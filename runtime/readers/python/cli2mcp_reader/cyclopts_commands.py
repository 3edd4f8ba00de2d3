"""A cyclopts app and those below it, as the model's commands."""

from __future__ import annotations

import contextlib
import inspect
import re
from functools import partial

from .cyclopts_arguments import parameters
from .report import MAX_DEPTH, Report, compact

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from .report import Json

DOCSTRING_SECTION = re.compile(r"(?m)^(?:\w[\w ]*\n-{3,}$|(?:Args|Arguments|Parameters|Returns|Raises):$|:param )")


def read(app: Any, args: list[str]) -> Report:
    report = Report("cyclopts", args)
    reader = CommandReader(report, app)
    report.root = reader.command(app, [])
    if reader.has_launcher:
        options, _ = reader.parameters(app.meta, [app.meta])
        report.root["options"] = [*report.root.get("options", []), *options]
    return report


class CommandReader:
    def __init__(self, report: Report, root: Any) -> None:
        self.report = report
        self.root = root
        # A meta app takes its own options out of the words, and passes the rest on.
        self.has_launcher = root.meta.default_command is not None
        ends_options = not self.has_launcher and getattr(root, "end_of_options_delimiter", None) in (None, "--")
        self.syntax: Json = {"like": "cyclopts", "double_dash": None if ends_options else "unknown"}
        if prefixes := getattr(root, "argfile_prefix", None):
            self.syntax["more_hazards"] = [{"argument_file": prefix} for prefix in prefixes]

    def command(self, app: Any, path: list[str]) -> Json:
        options, positionals = self.parameters(app, self.root.parse_commands(path)[1])
        subcommands = self.subcommands(app, path) if len(path) < MAX_DEPTH else []
        printers = [flags for flags in (app.help_flags, app.version_flags) if flags]
        taken = {flag for option in options for flag in option["flags"]}
        return compact(
            name=path[-1] if path else "",
            description=DOCSTRING_SECTION.split(inspect.cleandoc(app.help or ""))[0],
            options=[
                # Those of a function that runs when no command is named are of no use to a command.
                *({**option, "local": bool(subcommands)} for option in options),
                *({"flags": list(flags), "hidden": True} for flags in printers if taken.isdisjoint(flags)),
            ],
            positionals=positionals,
            subcommands=subcommands,
            runs_alone=bool(subcommands and app.default_command),
            hidden=bool(path) and not app.show,
            syntax=self.syntax,
        )

    def parameters(self, app: Any, chain: Any) -> tuple[list[Json], list[Json]]:
        """The apps on the way hand down their settings: through a stack from version 4 on, before as an argument."""
        if app.default_command is None:
            return [], []
        has_stack = hasattr(self.root, "app_stack")
        with self.root.app_stack(chain) if has_stack else contextlib.nullcontext():
            inherited = {} if has_stack else {"apps": chain}
            arguments = app.assemble_argument_collection(parse_docstring=True, **inherited)
            return parameters(arguments, has_settings=any(each.config for each in chain))

    def subcommands(self, app: Any, path: list[str]) -> list[Json]:
        group = app.meta if self.has_launcher and not path else app
        by_app: dict[int, tuple[Any, list[str]]] = {}
        unreadable = []
        for name in group:
            if name.startswith("-"):
                continue
            try:
                # A command may be imported only now.
                by_app.setdefault(id(group[name]), (group[name], []))[1].append(name)
            except (Exception, SystemExit) as error:
                unreadable.append(self.report.unreadable([*path, name], error))
        return unreadable + [
            {**self.report.command([*path, name], partial(self.command, each, [*path, name])), "aliases": aliases}
            for each, (name, *aliases) in by_app.values()
        ]
