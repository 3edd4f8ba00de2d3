"""A network that holds nothing but a stand-in for a model's API."""

import os
import subprocess
import sys

from .place import FIXTURES, need


class Network:
    """Starts a stand-in of fixtures/ in a network of its own. `run` and `serve` join that network."""

    def __init__(self, place, stand_in):
        self.place, self.folder = place, place.root / "api"
        self.folder.mkdir()
        unshare, is_root = need("unshare"), os.geteuid() == 0
        start = ["/bin/sh", "-c", '"$0" link set lo up && exec "$@"', need("ip")]
        self._api = subprocess.Popen(
            [unshare, "--net", *([] if is_root else ["--map-root-user"]), *start]
            + [sys.executable, FIXTURES / stand_in, self.folder],
            env={},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
        )
        self.port = int(self._api.stdout.readline())
        self._enter = [need("nsenter"), f"--target={self._api.pid}", "--net"]
        self._enter += [] if is_root else ["--user", "--preserve-credentials"]
        self._enter += [unshare, "--pid", "--kill-child", "--mount-proc"]

    def run(self, *argv, **options):
        return self.place.run(*self._enter, *argv, **options)

    def serve(self, *argv, **options):
        return self.place.serve(*self._enter, *argv, **options)

    def close(self):
        self._api.communicate()
