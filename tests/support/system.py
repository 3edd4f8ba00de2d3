"""The system that the tests run on, or Windows as Wine imitates it."""

import os
import shutil
import subprocess
import sys
from pathlib import Path, PureWindowsPath

from .client import Client
from .place import BUILT, TARGET, TOOLS, need

WINDOWS_TARGET = "x86_64-pc-windows-gnu"


class Native:
    is_windows = os.name == "nt"
    ending = ".exe" if is_windows else ""
    built = BUILT
    emulator = ()

    def __init__(self, folder):
        self.folder = folder

    def program(self, name):
        return self.built / f"{name}{self.ending}"

    def path(self, path):
        return str(path)

    def outer_env(self):
        return dict(os.environ)

    def python(self):
        return Path(sys.executable)

    def node(self):
        return need("node")

    def system_variables(self):
        if self.is_windows:
            return {name: os.environ[name] for name in ("SYSTEMDRIVE", "SYSTEMROOT")}
        return {}

    def close(self):
        pass


class Wine(Native):
    """It needs what `scripts/build-windows` makes."""

    is_windows, ending = True, ".exe"
    built = TARGET / WINDOWS_TARGET / "debug"
    emulator = ("wine",)

    def __init__(self, folder):
        super().__init__(folder)
        for needed in ("wine", self.program("cli2mcp"), self.python()):
            need(needed)
        subprocess.run(["wineserver", "--persistent"], env=self.outer_env(), check=True)
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        subprocess.run(["wine", "winecfg", "-v", "win10"], env=self.outer_env(), check=True, **quiet)
        shutil.copy(self.built / "bcryptprimitives.dll", self.folder / "drive_c/windows/system32")

    def path(self, path):
        return str(PureWindowsPath(f"Z:{path}"))

    def outer_env(self):
        own = {"WINEPREFIX": str(self.folder), "WINEDEBUG": "-all", "WINEDLLOVERRIDES": "mscoree,mshtml="}
        return {"HOME": str(self.folder), "LANG": "C.UTF-8", "PATH": os.environ["PATH"], **own}

    def python(self):
        return TOOLS / "windows/python.exe"

    def node(self):
        return TOOLS / "windows/node.exe"

    def system_variables(self):
        return {"SYSTEMDRIVE": "C:", "SYSTEMROOT": r"C:\windows"}

    def close(self):
        subprocess.run(["wineserver", "--kill"], env=self.outer_env(), check=False)


class Desktop:
    """A user's folders on a system, whose programs start with what a desktop app hands on: no PATHEXT, say."""

    def __init__(self, system, root):
        self.system, self._clients = system, []
        # Many a user's name has a space.
        self.home = root.resolve() / "A User"
        self.work, self.bin, self.tmp = (self.home / name for name in ("work", ".local/bin", "tmp"))
        self.roaming, self.local = self.home / "AppData/Roaming", self.home / "AppData/Local"
        for folder in (self.work, self.bin, self.tmp, self.roaming, self.local):
            folder.mkdir(parents=True)
        shutil.copy(system.program("depot"), self.bin)
        self.search_path = [self.bin]

    def env(self):
        folders = {"HOME": self.home, "TMPDIR": self.tmp}
        if self.system.is_windows:
            folders = {"USERPROFILE": self.home, "TEMP": self.tmp, "APPDATA": self.roaming, "LOCALAPPDATA": self.local}
        path = [self.system.path(folder) for folder in self.search_path]
        path = ";".join(path) if self.system.is_windows else ":".join([*path, "/usr/bin", "/bin"])
        return (
            {name: self.system.path(it) for name, it in folders.items()}
            | self.system.system_variables()
            | {"PATH": path}
        )

    def argv(self, command, env=None):
        variables = [f"{name}={value}" for name, value in (self.env() | (env or {})).items()]
        return [*self.system.emulator, self.system.program("desktop_app"), *variables, "--", *command]

    def ours(self, *args):
        return [self.system.path(self.system.program("cli2mcp")), *args]

    def run(self, *args):
        options = {"cwd": self.work, "env": self.system.outer_env(), "stdin": subprocess.DEVNULL, "timeout": 200}
        return subprocess.run(
            self.argv(self.ours(*args)), capture_output=True, encoding="utf-8", check=False, **options
        )

    def serve(self, command, env=None):
        self._clients.append(Client(self.argv(command, env), self.work, self.system.outer_env()))
        return self._clients[-1]

    def wrap(self, *args, env=None):
        return self.serve(self.ours("wrap", *args), env)

    def close(self):
        for client in self._clients:
            client.close()
