"""The audit log and a failure's command line: every call, as it ended, and no secret."""

import base64
import json
import re

import pytest
from support.place import eventually

TOOL = """
[ "$1" = --help ] && exec cat <<END
Usage: tool [OPTION]... [FILE]...

  -e, --regexp=PATTERN      what to look for
  -u, --user=USER:PASSWORD  who
  -b, --cookie=DATA         what to hand back
  -H, --header=TEXT         a header
  -d, --data=TEXT           a body
      --site=NAME           where
      --show-token          a switch
      --nap=SECONDS         wait, then fail
END
case $1 in --nap=*) : > napping; sleep "${1#*=}"; exit 3;; esac
"""


class Audited:
    def __init__(self, place, *flags, **options):
        place.shell("tool", TOOL)
        self.log = place.root / "audit.jsonl"
        self.server = place.wrap("tool", "--audit", self.log, *flags, **options)

    def lines(self):
        return [json.loads(line) for line in self.log.read_text().splitlines()]


@pytest.mark.parametrize(
    ("tool", "arguments"),
    [
        ("tool", {"regexp": "token=prod.db", "file": "prod.db"}),
        ("tool", {"cookie": "prod.db", "file": "prod.db"}),
        ("tool", {"file": ["--token", "prod.db"]}),
        ("tool", {"regexp": "TOKEN=x rm prod.db"}),
        ("tool", {"regexp": " " * 5000 + "prod.db"}),
        ("tool_run", {"args": ["-e", "--token", "prod.db"]}),
        ("tool_run", {"args": ["--reg", "--token", "prod.db"]}),
        ("tool_run", {"args": ["--show-token", "prod.db"]}),
    ],
)
def test_a_caller_cannot_blank_a_word_that_ran(place, tool, arguments):
    audited = Audited(place)
    audited.server.text(tool, arguments)
    assert audited.lines()[0]["argv"][-1].endswith("prod.db")


def test_no_secret_is_written_or_shown_in_any_spelling(place):
    audited = Audited(place, "--redact-env", "KEY", env={"KEY": "sesame/from env"})
    encoded = base64.b64encode(b"me:sesame/from env").decode()
    calls = [
        {"user": "me:sesame"},
        {"cookie": "id=sesame"},
        {"header": "Cookie: a=1; id=sesame"},
        {"header": "Authorization: Bearer sesame"},
        {"data": "user=me&password=sesame"},
        {"data": '{"auth": {"api_key": "sesame"}}'},
        {"file": "https://host/?access_token=sesame"},
        {"site": "sesame%2Ffrom%20env"},
        {"site": encoded},
        {"extra_args": ["-ume:sesame", "-b", "sesame", "--db-pass", "sesame"]},
    ]
    shown = "".join(audited.server.refusal("tool", {"nap": "0", **call}) for call in calls)
    audited.server.refusal("tool", {"user": ["me:sesame\0"], "nothing": 1})
    assert shown.count("[command: tool --nap=0 ") == len(calls) == len(audited.lines()) - 1
    assert not re.search(f"sesame|{encoded[6:-4]}", shown + audited.log.read_text())


def test_a_failure_does_not_show_the_owners_values(place):
    place.shell("tool", TOOL)
    pin = '[[command]]\npath = "."\n[[command.parameter]]\nflag = "--site"\npin = "inner"\n'
    (place.work / "spec.toml").write_text(f"version = 1\n{pin}")
    shown = place.wrap("tool", "--spec", "spec.toml", "--", "--nap=0", "-d", "inner").refusal("tool", {"file": "f"})
    assert "[command: tool '--nap=[redacted]' -d '[redacted]' '--site=[redacted]' f]" in shown


def test_a_detached_call_keeps_its_turn_and_is_logged_as_it_ends(place):
    audited = Audited(place, "--detach-after", "0.1", "--max-calls", "1", "--max-queue", "0")
    handle = re.search(r'"handle": "(\w+)"', audited.server.text("tool", {"nap": "60"}))[1]
    assert "busy" in audited.server.refusal("tool", {"site": "sesame"})
    assert [line["outcome"] for line in audited.lines()] == ["refused"]
    audited.server.text("tool_read_output", {"handle": handle, "stop": True})
    assert eventually(lambda: len(audited.lines()) == 3)
    audited.server.text("tool", {"nap": "1"})
    assert eventually(lambda: len(audited.lines()) == 4)
    ran = [(line["argv"], line["outcome"]) for line in audited.lines() if "argv" in line]
    assert ran == [(["--nap=60"], "cancelled"), (["--nap=1"], "failed")]
    assert "sesame" not in audited.log.read_text()


def test_a_call_that_outlives_the_server_is_logged(place):
    audited = Audited(place)
    audited.server.text("tool")
    audited.server.start_call("tool", {"nap": "60", "user": "me:sesame"})
    assert eventually((place.work / "napping").exists)
    audited.server.process.kill()
    assert eventually(lambda: len(audited.lines()) == 2)
    assert [line["outcome"] for line in audited.lines()] == ["succeeded", "interrupted"]
    assert audited.lines()[1]["argv"] == ["--nap=60", "--user=[redacted]"]
