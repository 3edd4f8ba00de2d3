"""The bundle for Claude Desktop passes its validator, and starts as that library tells a client to start it."""

import json
import shutil

import pytest
from support.place import BUILT, ROOT, TOOLS, need

OUTSIDE = TOOLS / "outside/node_modules"
CONFIGURE = """
const [library, extensionPath, chosen] = process.argv.slice(1);
import(library).then(async ({ getMcpConfigForManifest }) => {
  const manifest = require(`${extensionPath}/manifest.json`), userConfig = JSON.parse(chosen);
  const options = { manifest, extensionPath, userConfig, systemDirs: {}, pathSeparator: "/" };
  console.log(JSON.stringify(await getMcpConfigForManifest(options)));
});
"""


@pytest.mark.outside
def test_the_bundle_is_valid_and_serves_the_chosen_programs(place):
    place.env["PATH"] += f":{need(OUTSIDE / '.bin/mcpb').parent}"
    # A script stands in for the executable, which unoptimised would take long to compress.
    executable = shutil.move(place.shell("cli2mcp", f'exec {BUILT / "cli2mcp"} "$@"'), place.root)
    for argv in (
        [ROOT / "scripts/make-bundle", executable, "linux", "ours.mcpb"],
        ["mcpb", "unpack", "ours.mcpb", "a b"],
    ):
        done = place.run(*argv)
        assert done.returncode == 0, done.stdout + done.stderr
    script = 'case $1 in -*|help) echo "Usage: $0 [--fast]";; *) pwd;; esac'
    chosen = {"programs": [str(place.shell(name, script)) for name in ("one", "two")], "folder": str(place.home)}
    library = OUTSIDE / "@anthropic-ai/mcpb/dist/index.js"
    entry = json.loads(place.run("node", "-e", CONFIGURE, library, place.work / "a b", json.dumps(chosen)).stdout)
    server = place.serve(entry["command"], *entry["args"])
    assert {"one", "two"} <= server.tools().keys() and server.text("two") == f"{place.home}\n"
