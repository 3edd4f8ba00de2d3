"""Jobs that outlive their call, one call's output as another's input, and the files that a call wrote."""

import base64
import json
import random
import re
import shutil
import signal
import struct
import time
import zlib

import pytest
from support.client import LEGACY, text_of
from support.place import alive, eventually
from support.web import Web, serve_http

HANDLE = re.compile(r"\b[0-9a-f]{24}\b")
# Its first word is a script, and the others are that script's `$1` and so on.
TOOL = '[ "$1" = --help ] && { echo "Usage: tool SCRIPT [WORD]..."; exit; }; script=$1; shift; eval "$script"'


@pytest.fixture(autouse=True)
def tool(place):
    place.shell("tool", TOOL)


def run(server, script, *words, **own):
    return text_of(server.call("tool", {"script": script, "word": list(words), **own}))


def read(server, text, **arguments):
    """Reads on from the first handle in `text`."""
    return server.call("tool_read_output", {"handle": HANDLE.search(text)[0], **arguments})


def png(width, height):
    def chunk(kind, data):
        return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))

    header = struct.pack(">IIBBBBB", width, height, 8, 0, 0, 0, 0)
    pixels = zlib.compress(bytes(width + 1) * height)
    return b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR", header) + chunk(b"IDAT", pixels) + chunk(b"IEND", b"")


def test_a_background_job_is_listed_read_and_stopped_while_it_holds_the_only_turn(place):
    server = place.wrap("tool", "--max-calls", "1", "--no-detach")
    assert "background" not in server.properties("tool") and "background" in server.properties("tool_run")
    assert "no job" in server.text("tool_read_output")
    started = run(server, "echo $$; exec sleep 600", background=True)
    assert "still running" in started
    assert re.search(rf"{HANDLE.search(started)[0]}  running for \d+ s  tool 'echo", server.text("tool_read_output"))
    assert eventually(lambda: text_of(read(server, started, offset=0))[0].isdigit())
    pid = int(text_of(read(server, started, offset=0)).split()[0])
    # Nor does it wait for the program to be learned again.
    place.shell("tool", "exec sleep 600")
    assert "stopped" in text_of(read(server, started, stop=True)) and not alive(pid)
    assert "stopped on request" in server.text("tool_read_output")


def test_a_quick_background_job_has_a_handle_too_and_too_many_are_refused(place):
    server = place.wrap("tool")
    assert text_of(read(server, run(server, "echo quick", background=True), wait=60)) == "quick\n[exit status 0]"
    assert eventually(lambda: "running" not in server.text("tool_read_output"))
    answers = [run(server, "exec sleep 600", background=True) for _ in range(18)]
    assert "still running" in answers[14] and "running already" in answers[-1]


def test_a_wait_for_a_line_ends_when_it_is_printed(place):
    server = place.wrap("tool")
    started = run(server, "echo starting; sleep 0.3; echo Ready on 8080 >&2; exec sleep 600", background=True)
    assert re.search(r"(?s)Ready on 8080.*still running", text_of(read(server, started, wait=300, search="ready")))
    assert "no path" in server.refusal("tool_read_output", {"handle": "chart.png"})


def test_the_call_verb_waits_whatever_it_is_told(place):
    arguments = json.dumps({"script": "sleep 0.3; echo done", "background": True})
    assert place.run("cli2mcp", "call", "tool", "tool", arguments, "--detach-after", "0.01").stdout == "done\n"


def test_a_programs_own_option_keeps_its_name(place):
    place.shell("tool", '[ "$1" = --help ] && echo "Usage: tool [--background COLOUR]" || echo "$*"')
    server = place.wrap("tool")
    assert "red" in server.text("tool", {"background": "red"})
    assert "still running" in server.text("tool", {"background_cli": True})


def test_over_http_a_session_lists_only_its_own_jobs(place):
    address = serve_http(place, "cli2mcp", "wrap", "tool")[1]
    mine, theirs = Web(address, LEGACY).greet(), Web(address, LEGACY).greet()
    handle = HANDLE.search(text_of(mine.call("tool", {"script": "exec sleep 600", "background": True}).result))[0]
    assert handle in text_of(mine.call("tool_read_output", {}).result)
    assert handle not in text_of(theirs.call("tool_read_output", {}).result)


def test_kept_output_is_another_calls_input_whole(place):
    server = place.wrap("tool", "--max-output", "2000")
    handle = HANDLE.search(run(server, "seq 300000"))[0]
    assert run(server, "cksum", stdin_from=handle) == run(server, "seq 300000 | cksum")
    binary = HANDLE.search(run(server, "seq 9000 | gzip"))[0]
    assert run(server, "gunzip | tail -1", stdin_from=binary) == "9000\n"
    running = HANDLE.search(run(server, "exec sleep 600", background=True))[0]
    for own, why in [
        ({"stdin_from": "0" * 24}, "No output is kept"),
        ({"stdin_from": running}, "still running"),
        ({"stdin_from": handle, "stdin_text": "x"}, "Send one"),
    ]:
        assert why in run(server, "touch ran", **own) and not (place.work / "ran").exists()


def test_the_programs_of_a_set_share_their_handles(place):
    place.shell("count", '[ "$1" = --help ] && echo "Usage: count [WORD]" || wc -l')
    server = place.serve("cli2mcp", "serve", "count", "tool")
    handle = HANDLE.search(run(server, "seq 300000"))[0]
    assert server.text("count", {"stdin_from": handle}) == "300000\n"
    assert server.text("cli_read_output", {"handle": handle, "limit": 4}).startswith("1\n2\n")


def test_a_file_that_a_call_wrote_is_named_and_can_be_read(place):
    (place.work / "old").write_text("one")
    (place.work / "input").write_text("CANARY")
    server = place.wrap("tool", "--redact-env", "HIDDEN", env={"HIDDEN": "hush-hush"})
    text = run(server, 'echo "a,$HIDDEN" > "${1#*=}"; printf two > $2; : > unnamed', "out=new.csv", "old", "input")
    assert re.findall(r"\[(\w+ \S+)", text) == ["created new.csv", "changed old"]
    assert text_of(read(server, text)).startswith("a,[redacted]\n")
    assert run(server, "cat", stdin_from=HANDLE.findall(text)[1]) == "two"
    late = run(server, "echo 1 > $1", "late")
    (place.work / "late").unlink()
    (place.work / "late").symlink_to("input")
    assert "cannot be shown" in text_of(read(server, late))


def test_a_written_file_is_passed_on_byte_for_byte_and_a_large_touched_one_not_at_all(place):
    server = place.wrap("tool")
    (place.work / "odd").write_bytes(b"\xff\xfe_\bx \x1b[1m\n")
    handle = HANDLE.search(run(server, "cp odd $1", "copy"))[0]
    assert run(server, "cksum", stdin_from=handle) == run(server, "cksum < odd")
    (place.work / "large").write_bytes(bytes(200_000))
    assert run(server, "touch -d 2001-01-01 $1", "large") == "[no output]"


def test_a_job_tells_of_its_files_when_it_ends(place):
    server = place.wrap("tool")
    assert "created made" in text_of(read(server, run(server, "echo 1 > $1", "made", background=True), wait=60))


@pytest.mark.parametrize(
    ("script", "words"),
    [
        ("ln -s secret $1", ["new"]),
        ("ln secret $1", ["new"]),
        ("mv $1 $2", ["secret", "new"]),
        ("mv secret $1", ["new"]),
        ("ln -s . d", ["d/secret"]),
        ("touch $1; chmod 600 $1", ["secret"]),
        ("ln -sf secret $1; echo >> $1", ["new"]),
        ("mkfifo $1", ["new"]),
        ("sed -i s/absent/x/ $1", ["secret"]),
        ("mkdir ~/.ssh; cp secret $1", ["../home/.ssh/id"]),
    ],
)
def test_no_other_file_gets_a_handle(place, script, words):
    (secret := place.work / "secret").write_text("CANARY")
    server = place.wrap("tool")
    assert eventually(lambda: time.time() - secret.stat().st_mtime > 0.1)
    assert run(server, script, *words) == "[no output]"


def test_a_picture_is_shown_from_a_file_or_from_stdout_unless_a_client_would_fail(place):
    whole, server = png(20, 20), place.wrap("tool")
    faults = {"tall": png(20, 9000), "cut": whole[:-13], "flipped": whole[:45] + b"\xff" + whole[46:]}
    for name, data in {"whole": whole, **faults}.items():
        (place.work / name).write_bytes(data)
        printed = server.call("tool", {"script": f"cat {name}"})
        written = read(server, run(server, f"cp {name} $1", f"{name}.png"))
        for result in (printed, written):
            images = [base64.b64decode(it["data"]) for it in result["content"] if it["type"] == "image"]
            assert images == ([] if name in faults else [whole])
            if name in faults:
                assert ("9000 pixels" if name == "tall" else "damaged") in text_of(result)
                assert text_of(read(server, text_of(result), offset=0)).startswith(base64.b64encode(data).decode())


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be", "utf-8"])
def test_text_with_a_byte_order_mark_is_decoded_by_it(place, encoding):
    text = "naïve 漢😀\n" * 3000
    (place.work / "saved").write_bytes(f"\ufeff{text}".encode(encoding))
    server = place.wrap("tool")
    assert run(server, "cat saved") == text
    assert run(server, "cat saved", pipe="grep -c 漢") == "3000\n"


def test_tables_get_room_unless_the_owner_says(place):
    assert run(place.wrap("tool", env={"COLUMNS": "80"}), "echo $COLUMNS") == "200\n"
    assert run(place.wrap("tool", "--env", "COLUMNS=90"), "echo $COLUMNS") == "90\n"


def test_a_call_that_ended_at_a_question_says_how_to_answer(place):
    (place.work / "f").touch()
    server = place.wrap("tool")
    for script in ("rm -i f", "printf 'Go on [y/N] '; read answer", "python3 -c 'input(\"Name: \")'"):
        assert "`stdin_text` can answer" in run(server, script), script
    for script in ("printf 'total: '", "echo 'is it [y/n]?'", "echo why?; false"):
        assert "stdin_text" not in run(server, script), script
    assert "stdin_text" not in run(server, "rm -i f", stdin_text="y\n") and not (place.work / "f").exists()


def test_a_call_is_refused_while_jobs_hold_every_turn(place):
    server = place.wrap("tool", "--max-calls", "1")
    job = run(server, "exec sleep 600", background=True)
    assert "Jobs hold all 1" in run(server, "touch ran") and not (place.work / "ran").exists()
    read(server, job, stop=True)
    run(server, "sleep 0.5", background=True)
    assert run(server, "echo next") == "next\n"


def test_a_search_finds_a_line_that_has_no_end_yet(place):
    server = place.wrap("tool")
    job = run(server, "echo starting; printf 'ready on 80'; exec sleep 600", background=True)
    assert text_of(read(server, job, search="ready", wait=50)).startswith("9: ready on 80\n")


def test_data_that_starts_as_a_byte_order_mark_does_is_not_decoded(place):
    (place.work / "data").write_bytes(b"\xff\xfe" + random.Random(1).randbytes(100_000))
    server = place.wrap("tool")
    handle = HANDLE.search(run(server, "cat data"))[0]
    assert run(server, "cksum", stdin_from=handle) == run(server, "cksum < data")


def test_a_removed_private_folder_is_made_again(place):
    server = place.wrap("tool", "--read-only")
    shutil.rmtree(run(server, 'printf %s "$TMPDIR"'))
    assert run(server, 'echo x > "$TMPDIR/x" && cat "$TMPDIR/x"') == "x\n"


def test_a_server_under_nohup_outlives_a_hangup(place):
    server = place.serve("nohup", "cli2mcp", "wrap", "tool")
    assert run(server, "echo one") == "one\n"
    server.process.send_signal(signal.SIGHUP)
    assert run(server, "sleep 0.3; echo two") == "two\n"
