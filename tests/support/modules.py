"""The import graph of a Rust crate, between the files that define what is imported."""

import re
from dataclasses import dataclass, field

USE = re.compile(r"^\s*(pub(?:\([^)]*\))? )?use ([^;]+);", re.MULTILINE)
PATH = re.compile(r"(?<![\w:])\w+(?:::\w+)+")
STRING = re.compile(r'\'\\?"\'|r(#+)".*?"\1|"(?:[^"\\]|\\.)*"|//[^\n]*', re.DOTALL)


def without_tests(text):
    """A file's tests come last in it."""
    start = re.search(r"^#\[cfg\((all\()?test\b.*\]\nmod \w+ \{", text, re.MULTILINE)
    return text[: start.start()] if start else text


def leaves(tree):
    """Each path in `a::{b, c::d as e}`, with the name that it gets."""
    while group := re.search(r"((?:\w+::)+)\{([^{}]*)\}", tree):
        members = ",".join(group[1] + member.strip() for member in group[2].split(",") if member.strip())
        tree = tree[: group.start()] + members + tree[group.end() :]
    for leaf in tree.split(","):
        path, _, name = leaf.strip().removesuffix("::self").partition(" as ")
        yield name or path.split("::")[-1], tuple(path.split("::"))


@dataclass
class Module:
    file: str
    # Without tests.
    text: str
    # Also without comments and strings.
    code: str
    names: dict = field(default_factory=dict)
    paths: set = field(default_factory=set)


class Crate:
    def __init__(self, src):
        self.modules = {}
        for file in sorted(src.rglob("*.rs")):
            parts = file.relative_to(src).with_suffix("").parts
            if "tests" in parts:
                continue
            text = without_tests(file.read_text())
            module = Module(file.relative_to(src).as_posix(), text, STRING.sub("", text))
            rest = USE.sub("", module.code)
            for is_public, tree in USE.findall(module.code):
                for name, path in leaves(tree):
                    module.names[name] = path
                    # Passing a name on is no dependency.
                    if not is_public or re.search(rf"\b{re.escape(name)}\b", rest):
                        module.paths.add(path)
            module.paths.update(tuple(path.split("::")) for path in PATH.findall(rest))
            self.modules[parts[:-1] if parts[-1] in ("mod", "lib") else parts] = module

    def home(self, here, path):
        """The module that defines what `path` means in the module `here`. `None` for another crate's."""
        for index, name in enumerate(path):
            if name in ("crate", "super", "self"):
                here = {"crate": (), "super": here[:-1], "self": here}[name]
            elif (*here, name) in self.modules:
                here = (*here, name)
            elif (imported := self.modules[here].names.get(name)) and imported != (name,):
                return self.home(here, imported + path[index + 1 :])
            else:
                return here if index else None
        return here

    def imports(self):
        """For each file, the other files that it uses."""
        graph = {}
        for here, module in self.modules.items():
            homes = {self.home(here, path) for path in module.paths} - {None, here}
            graph[module.file] = {self.modules[home].file for home in homes}
        return graph


def cycles(graph):
    """The sets of files in which each can reach every other."""

    def reached(start):
        seen, pending = set(), [start]
        while pending:
            new = graph[pending.pop()] - seen
            seen |= new
            pending += new
        return seen

    reach = {file: reached(file) for file in graph}
    return {frozenset(other for other in reach[file] if file in reach[other]) for file in graph} - {frozenset()}
