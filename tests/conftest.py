import pytest
from support.claude import RealClaude, ScriptedClaude
from support.codex import RealCodex
from support.place import Place


@pytest.fixture
def place(tmp_path):
    place = Place(tmp_path)
    yield place
    place.close()


@pytest.fixture
def claude(place):
    return ScriptedClaude(place)


@pytest.fixture
def real_claude(place):
    claude = RealClaude(place)
    yield claude
    claude.close()


@pytest.fixture
def real_codex(place):
    codex = RealCodex(place)
    yield codex
    codex.close()


def pytest_terminal_summary(terminalreporter):
    reports = terminalreporter.getreports("passed") + terminalreporter.getreports("failed")
    counts = sorted(value for report in reports for name, value in report.user_properties if name == "refused")
    if counts:
        terminalreporter.section("generated calls that were refused")
        terminalreporter.write("\n".join(counts) + "\n")
