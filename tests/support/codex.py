"""The real Codex CLI, cut off from the machine's settings and other copies."""

import json
import platform
import tomllib

from .claude import ARCHITECTURE, json_lines
from .network import Network
from .place import TOOLS, need

PACKAGE = TOOLS / "outside/node_modules/@openai" / f"codex-linux-{ARCHITECTURE}"
PINNED = PACKAGE / "vendor" / f"{platform.machine()}-unknown-linux-musl" / "bin/codex"
SETTINGS = """\
model_provider = "stand-in"
check_for_update_on_startup = false
analytics.enabled = false
features = {{ apps = false, plugins = false, shell_snapshot = false }}

[model_providers.stand-in]
name = "stand-in"
base_url = "http://127.0.0.1:{port}/v1"
env_key = "STAND_IN_KEY"
request_max_retries = 0
stream_max_retries = 0
"""
# Unless a server is required, a turn begins without it after a short wait.
PATIENCE = "required = true\nstartup_timeout_sec = 300\n"


class RealCodex(Network):
    """The pinned CLI with a scratch CODEX_HOME, and a stand-in for the Responses API in a network of its own."""

    def __init__(self, place):
        need(PINNED)
        super().__init__(place, "responses_api.py")
        self.settings = place.root / "codex/config.toml"
        self.settings.parent.mkdir()
        self.settings.write_text(SETTINGS.format(port=self.port))
        place.env |= {"CODEX_HOME": str(self.settings.parent), "STAND_IN_KEY": "dummy"}

    def install(self, *items, settings=""):
        """Register the server `ours`, add these settings to its entry, and return the entry."""
        done = self.run("cli2mcp", "install", *items, "--client", "codex", "--entry", "ours", "--no-check")
        assert done.returncode == 0, done.stderr
        header = "[mcp_servers.ours]\n"
        self.settings.write_text(self.settings.read_text().replace(header, header + PATIENCE + settings))
        return tomllib.loads(self.settings.read_text())["mcp_servers"]["ours"]

    def turn(self, *items, model=None):
        """Run a turn in which the model answers with these items, one at a time. Returns the last request."""
        (self.folder / "script.json").write_text(json.dumps(items))
        flags = ["--model", model] if model else []
        done = self.run(PINNED, "exec", "--skip-git-repo-check", "--ephemeral", *flags, stdin="go")
        assert done.stdout.strip() == "done", done.stderr
        return json.loads(json_lines(self.folder / "requests.jsonl")[-1]["body"])
