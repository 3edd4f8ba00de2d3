"""The manual's sessions print what it says, and its links lead somewhere."""

import re
import subprocess

import pytest
from support.place import ROOT, STEADY

PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"(?s)```{language}\n(.*?)```", (ROOT / page).read_text())


def follow(place, sessions):
    """Runs each `$` line. In what follows it, `...` stands for any text, and the width of a space is free."""
    steps = [step for session in sessions for step in re.split(r"(?m)^\$ ", session)[1:]]
    assert steps
    for step in steps:
        command, _, shown = step.partition("\n")
        done = subprocess.run(
            ["sh", "-c", f"exec 2>&1; {command}"],
            cwd=place.work,
            env=place.env | STEADY,
            capture_output=True,
            text=True,
        )
        pattern = ".*".join(re.escape(" ".join(part.split())) for part in shown.split("..."))
        assert re.fullmatch(pattern, " ".join(done.stdout.split())), f"{command}\n{done.stdout}"


def test_the_readme(place):
    follow(place, [blocks("docs/tutorial.md", "console")[0], *blocks("README.md", "console")])


def test_the_readmes_other_commands_start(place):
    for program in ("gh", "kubectl", "rg", "make", "deploy.sh"):
        usage = "usage: x <command>\\n\\nCommands:\\n  apply   Apply\\n  delete  Delete\\n  pr      Pull requests"
        place.shell(program, f"printf '{usage}\\n'")
    (place.work / "deploy.sh").symlink_to(place.bin / "deploy.sh")
    (place.work / "mycli").mkdir()
    (place.work / "mycli/main.py").write_text("import argparse\ncli = argparse.ArgumentParser().parse_args\n")
    lines = [line for block in blocks("README.md", "sh") for line in block.splitlines() if line.startswith("cli2mcp ")]
    assert len(lines) > 1
    for line in lines:
        # These take the same options as `inspect`, which ends by itself.
        line = re.sub(r"^cli2mcp (wrap|serve)", "cli2mcp inspect", line).replace("/repo", ".")
        done = place.run("sh", "-c", line)
        assert done.returncode == 0, f"{line}\n{done.stderr}"


def test_the_tutorial(place):
    (place.work / "git.toml").write_text(*blocks("docs/tutorial.md", "toml"))
    follow(place, blocks("docs/tutorial.md", "console"))


def test_the_correction_of_a_misleading_help(place):
    page = "docs/troubleshooting.md"
    place.shell("ship", "cat <<END\n{}END".format(*blocks(page, "text")))
    assert place.wrap("ship").properties("ship")["region"]["type"] == "boolean"
    (place.work / "ship.toml").write_text(*blocks(page, "toml"))
    follow(place, blocks(page, "console"))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_a_file_and_a_heading(page):
    prose = re.sub(r"(?s)```.*?```|`[^`\n]*`", "", page.read_text())
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", target.read_text())
            assert anchor in [re.sub(r"[^\w -]", "", it.lower()).replace(" ", "-") for it in headings], path
