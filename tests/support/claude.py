"""A scripted `claude` and the real one, each cut off from the machine's settings and other copies."""

import json
import os
import platform

from .network import Network
from .place import BUILT, TOOLS, need

ARCHITECTURE = {"x86_64": "x64", "aarch64": "arm64"}.get(platform.machine())
PINNED = TOOLS / "outside" / "node_modules" / "@anthropic-ai" / f"claude-code-linux-{ARCHITECTURE}" / "claude"


def narrow_path(place, *programs):
    """Leave only the place's own folder and the build on PATH, so that no other `claude` can be found."""
    for program in programs:
        (place.bin / program).symlink_to(need(program))
    place.env["PATH"] = os.pathsep.join(str(folder) for folder in (place.bin, BUILT, BUILT / "examples"))


def json_lines(path):
    """The complete lines of a log that another process may be writing."""
    return [json.loads(line) for line in path.read_text().split("\n")[:-1]]


def git(place, *arguments):
    done = place.run("git", "-c", "user.name=tests", "-c", "user.email=tests@example.com", *arguments)
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()


def commit(place, files, message="Start"):
    """Commit these files in the place's working directory, which becomes a repository."""
    git(place, "init", "--quiet", "--initial-branch=main")
    for name, text in files.items():
        (place.work / name).parent.mkdir(exist_ok=True)
        (place.work / name).write_text(text)
    git(place, "add", *files)
    git(place, "commit", "--quiet", "--message", message)


class ScriptedClaude:
    """Puts fixtures/scripted_claude.py on the place's PATH as `claude`."""

    def __init__(self, place):
        self.place, self.path = place, place.install("scripted_claude.py", "claude")
        narrow_path(place, "git")
        self.script()
        (place.home / "runs.jsonl").touch()

    def script(self, special=None, **plan):
        """Say how it behaves from now on. `special` holds the plans of single models, and the login."""
        (self.place.home / "script.json").write_text(json.dumps({"*": plan, **(special or {})}))

    def runs(self):
        return json_lines(self.place.home / "runs.jsonl")

    def flags(self):
        return self.runs()[-1]["flags"]

    def prompt(self):
        return self.runs()[-1]["stdin"]

    def bridge(self, **env):
        return self.place.serve("claude-mcp-bridge", env=env)


class RealClaude(Network):
    """Puts the pinned CLI on the place's PATH, and a stand-in for the Messages API in a network of its own.

    Start whatever runs `claude` with `run` or `serve`, which join that network.
    """

    def __init__(self, place):
        (place.bin / "claude").symlink_to(need(PINNED))
        narrow_path(place, "git", "sh")
        super().__init__(place, "messages_api.py")
        self.script()
        place.env |= {
            "ANTHROPIC_API_KEY": "dummy",
            "ANTHROPIC_BASE_URL": f"http://127.0.0.1:{self.port}",
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
            "CLAUDE_CODE_MAX_RETRIES": "0",
        }

    def script(self, *replies, refuse=None):
        """Say how the API answers from now on (see fixtures/messages_api.py), and forget the requests so far."""
        (self.folder / "script.json").write_text(json.dumps({"replies": replies, "refuse": refuse or {}}))
        (self.folder / "requests.jsonl").write_text("")

    def requests(self):
        """The bodies of the requests that the API has had."""
        return json_lines(self.folder / "requests.jsonl")

    def tool_results(self):
        """The `tool_result` blocks of the latest request."""
        contents = [message["content"] for message in self.requests()[-1]["messages"]]
        blocks = [block for content in contents if isinstance(content, list) for block in content]
        return [block for block in blocks if block["type"] == "tool_result"]
