"""What a program prints becomes a result that is bounded, true and free of secrets."""

import base64
import gzip
import json
import re
from pathlib import Path

import pytest
from support.client import text_of
from support.place import eventually
from support.scripted import Scripted, handle_in, python

PIXEL = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg=="
SECRET = 'hunter"2/é-0123456789'


@pytest.fixture
def tool(place):
    return Scripted(place)


def pages(tool, handle, **arguments):
    offset = 0
    while offset is not None:
        page, _, note = tool.read(handle, offset=offset, **arguments).rpartition("\n")
        yield page
        offset = int(more[1]) if (more := re.search(r"go on at offset (\d+)", note)) else None


def test_streams_and_status_are_labelled(tool):
    script = "printf out; echo err >&2; exit 3"
    assert tool.refusal(script) == f"out\n[stderr]\nerr\n[command: tool '{script}']\n[exit status 3]"
    assert "SIGKILL" in tool.refusal("kill -9 $$")
    assert tool.text("true") == "[no output]"


def test_redraws_collapse_on_stderr_alone(tool):
    show = r"printf '\033[1ma\033[0m\rb\bb\r\ncaf\351\n'"
    assert tool.text(f"{show}; {show} >&2") == "a\rb\r\ncaf\ufffd\n[stderr]\nb\ncaf\ufffd\n"


@pytest.mark.parametrize(
    ("script", "structured"),
    [
        ("""echo '{"id": 9007199254740993}'""", {"id": 9007199254740993}),
        ("""echo '{"id": 123456789012345678901234567890}'""", None),
        ("echo '[1]'", None),
        ("echo '{}'; echo warning >&2", None),
        ("echo '{}'; exit 1", None),
        (python("print({'a': 'x' * 50000}.__repr__().replace(chr(39), chr(34)))"), None),
    ],
    ids=["exact", "huge number", "array", "warning", "failure", "cut"],
)
def test_json_is_structured_only_when_it_tells_everything(tool, script, structured):
    assert tool.call(script).get("structuredContent") == structured


def test_a_picture_is_a_picture(tool):
    result = tool.call(f"echo {PIXEL} | base64 -d; echo drawn >&2")
    assert result["content"][0] == {"type": "image", "mimeType": "image/png", "data": PIXEL}
    assert text_of(result) == "[stderr]\ndrawn\n"


def test_other_binary_output_is_described_and_kept(tool):
    text = tool.text("seq 50000 | gzip")
    assert "application/gzip" in text and len(text) < 300
    data = base64.b64decode("".join(pages(tool, handle_in(text))))
    assert gzip.decompress(data).split()[-1] == b"50000"


def test_a_flood_keeps_both_ends_of_both_streams_in_flat_memory(tool):
    text = tool.text("echo first; yes 0123456789012345678901234567890 | head -c 80000000; echo last; echo note >&2")
    assert 39_000 < len(text) <= 40_000
    assert text.startswith("first\n") and text.endswith("last\n[stderr]\nnote\n") and "bytes cut here" in text
    assert tool.client.peak_mb() < 64


def test_cut_output_pages_back_exactly(place):
    tool = Scripted(place, "--max-output", "9000")
    whole = "".join(f"é😀 {n}\r\n" for n in range(20_000))
    (place.work / "whole").write_bytes(whole.encode())
    text = tool.text("cat whole")
    assert "".join(pages(tool, handle_in(text))) == whole
    offset = int(re.search(r'"offset": (\d+)', text)[1])
    assert whole.encode()[:offset].decode() + "[" == text[: text.index("[") + 1]


def test_cut_output_is_searched(tool):
    handle = handle_in(tool.text("seq 100000 | sed 's/^54321$/a Needle.*/' >&2"))
    offset, line = tool.read(handle, search="needle.*").splitlines()[0].split(": ")
    assert line == "a Needle.*" and tool.read(handle, offset=offset, limit=10).startswith("a Needle.*\n")
    assert "search on from offset" in tool.read(handle, search="1")
    assert "no line" in tool.read(handle, search="needle", stream="stdout")


def test_a_bad_read_is_explained(tool):
    assert "another replica" in tool.read("0" * 24)
    assert "no path" in tool.read("../../etc/passwd")
    assert "`offset`" in tool.read("x", ofset=1)
    assert "`offset` must be" in tool.read("x", offset=-1)


def test_kept_output_has_no_name_and_is_bounded(place, tool):
    handles = [handle_in(tool.text("seq 20000")) for _ in range(70)]
    assert "No output is kept" in tool.read(handles[0]) and tool.read(handles[-1]).startswith("1\n2\n")
    assert len(list(Path(f"/proc/{tool.client.process.pid}/fd").iterdir())) < 90
    assert eventually(lambda: not list(place.tmp.iterdir()))


def test_a_secret_is_masked_however_it_is_printed(place):
    tool = Scripted(place, "--redact-env", "KEY", env={"KEY": SECRET})
    by_letter = python("import os, time\nfor c in os.environ['KEY']: print(c, end='\\x1b[0m'); time.sleep(.002)")
    assert tool.text(f'{by_letter}; echo "<$KEY>" >&2') == "[redacted]\n[stderr]\n<[redacted]>\n"
    result = tool.call(python("import os, json; print(json.dumps({'key': os.environ['KEY']}))"))
    assert result["structuredContent"] == json.loads(text_of(result)) == {"key": "[redacted]"}


def test_a_secret_is_masked_at_cuts_and_in_kept_output(place):
    tool = Scripted(place, "--redact-env", "KEY", "--env", f"KEY={SECRET}", "--max-output", "1001")
    text = tool.text(python("import os; print(os.environ['KEY'] * 9000, end='')"))
    assert "hunter" not in text and "0123456789" not in text
    assert "no line" in tool.read(handle_in(text), search="hunter")
    assert tool.read(handle_in(text), offset=50_000, limit=20).startswith("[redacted]" * 2)


def test_half_a_secret_is_not_reported_as_progress(place):
    tool = Scripted(place, "--redact-env", "KEY", env={"KEY": SECRET})
    tool.start('printf "key is %.12s" "$KEY"; sleep 60', progressToken="p")
    assert eventually(lambda: tool.client.notified("notifications/progress"))
    assert tool.client.notified("notifications/progress")[0]["message"] == "key is"
