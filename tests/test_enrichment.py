"""Completions, manual pages and a parser's complaints fill the gaps in help."""

import gzip
import json

import pytest
from support.client import OURS
from support.place import need

CLAP_HELP = """\
Usage: brew [OPTIONS] <COMMAND>

Commands:
  steep  Steep some tea
{more}
Options:
  -h, --help  Print help"""
STEEP_HELP = """\
Usage: brew steep [OPTIONS]

Options:
      --leaf <LEAF>    What to steep
      --pot <POT>      Where to steep it
      --lid <LID>      What to cover it with
      --cups <CUPS>    How much to make
      --water <WATER>  Which water to use
  -h, --help           Print help"""
ZSH = """\
#compdef brew
_brew() {
    _arguments_options=(-s -S -C)
    case $line[1] in
        (steep)
_arguments "${_arguments_options[@]}" : \\
'*--leaf=[What to steep]:LEAF:(green black)' \\
'--pot=[Where to steep it]:POT:_default' \\
&& ret=0
;;
    esac
}"""
COMPLETION_HELP = "Usage: brew {} <SHELL>\n\nArguments:\n  <SHELL>  Your shell\n\nOptions:\n  -h, --help  Print help"
CLAP = """\
import sys

def fail(message):
    sys.exit(f"error: {message}")

words = sys.argv[1:]
if words == [PRINTER, "zsh"]:
    print(ZSH)
elif words == [PRINTER, "--help"]:
    print(COMPLETION_HELP.format(PRINTER))
elif words[:1] == ["steep"]:
    seen = set()
    for flag, _, value in (word.partition("=") for word in words[1:]):
        if flag == "--cups" and not value.isdigit():
            fail(f"invalid value '{value}' for '--cups <CUPS>': invalid digit found in string")
        if flag in seen and flag in ONCE:
            fail(f"the argument '{flag}' cannot be used multiple times")
        seen.add(flag)
    print(STEEP_HELP)
elif words[:1] in ([], ["--help"], ["-h"]):
    print(HELP)
else:
    tip = f"\\n\\n  tip: a similar subcommand exists: '{PRINTER}'" if PRINTER and "generate" in words[0] else ""
    fail(f"unrecognized subcommand '{words[0]}'{tip}")
"""


def clap_program(place, printer=None, listed=False, once=()):
    """`printer` is the command that prints the zsh script, and `once` the flags that must not repeat."""
    texts = {
        "HELP": CLAP_HELP.format(more=f"  {printer}  Print a script\n" if listed else ""),
        "STEEP_HELP": STEEP_HELP,
        "COMPLETION_HELP": COMPLETION_HELP,
        "ZSH": ZSH,
        "PRINTER": printer,
        "ONCE": once,
    }
    place.python("brew", "".join(f"{name} = {value!r}\n" for name, value in texts.items()) + CLAP)


def types(properties, *names):
    return [properties[name]["type"] for name in names]


@pytest.mark.parametrize(("printer", "listed"), [("completion", True), ("gen-shell-completions", False)])
def test_the_zsh_script_marks_lists_but_its_suggestions_are_not_choices(place, printer, listed):
    clap_program(place, printer, listed)
    properties = place.wrap("brew").properties("brew_steep")
    assert types(properties, "leaf", "pot") == ["array", "string"]
    assert "enum" not in properties["leaf"]["items"]


def test_a_real_clap_program_gives_its_script(place):
    assert types(place.wrap("cli2mcp", "--tools", "all").properties("cli2mcp_inspect"), "pass_env", "name") == [
        "array",
        "string",
    ]


def test_the_script_serves_a_fixed_subcommand(place):
    clap_program(place, "gen-shell-completions")
    client = place.wrap("brew", "--", "steep")
    (tool,) = [tool for tool in client.tools().values() if "leaf" in tool["inputSchema"]["properties"]]
    assert types(tool["inputSchema"]["properties"], "leaf", "pot") == ["array", "string"]


def test_an_installed_script_needs_no_sandbox(place):
    clap_program(place)
    folder = place.root / "share/zsh/site-functions"
    folder.mkdir(parents=True)
    (folder / "_brew").write_text(ZSH)
    assert types(place.wrap("brew", "--trust-help").properties("brew_steep"), "leaf") == ["array"]


@pytest.mark.parametrize("flags", [["--source", "help"], ["--trust-help"], ["--exclude", "completions"]])
def test_the_script_is_not_asked_for_against_the_owners_wish(place, flags):
    clap_program(place, "completions", listed=True)
    assert types(place.wrap("brew", *flags).properties("brew_steep"), "leaf") == ["string"]


def test_without_a_script_an_option_that_is_accepted_twice_is_a_list(place):
    clap_program(place, once=("--pot", "--lid", "--cups", "--water"))
    properties = place.wrap("brew").properties("brew_steep")
    assert types(properties, "leaf", "pot", "cups") == ["array", "string", "integer"]


def test_a_parser_that_accepts_most_options_twice_shows_no_lists(place):
    clap_program(place, once=("--pot",))
    assert types(place.wrap("brew").properties("brew_steep"), "leaf", "lid") == ["string", "string"]


def test_inspect_names_each_source(place):
    clap_program(place, "completion", True)
    assert "read from help (completions, parser errors)" in place.run("cli2mcp", "inspect", "brew").stdout


def test_getopt_complaints_give_choices_and_numbers(place):
    need("sort")
    properties = place.wrap("sort").properties("sort")
    assert {"month", "numeric", "version"} <= set(properties["sort"]["enum"])
    assert types(properties, "batch_size", "buffer_size", "key") == ["integer", "string", "string"]


def test_cobra_reveals_types_behind_placeholders(place):
    place.install("programs/kettle_cobra.py", "kettle")
    client = place.wrap("kettle")
    properties = client.properties("kettle_boil")
    assert types(properties, "guest", "note", "spout", "litres") == ["array", "array", "string", "integer"]
    sent = client.text("kettle_boil", {"tap": "cold", "guest": ["a,b"], "note": ["c,d"]})
    assert '--guest="a,b"' in sent and "--note=c,d" in sent, "only a slice is read as CSV"


def test_cobra_reveals_required_flags_but_not_alternatives(place):
    place.install("programs/kettle_cobra.py", "kettle")
    tools = place.wrap("kettle").tools()
    assert tools["kettle_boil"]["inputSchema"]["required"] == ["tap"]
    assert tools["kettle_pour"]["inputSchema"]["required"] == ["tray"]


TOAST = """\
# It also knows: slices crumbs spread level
case "$*" in
  --help) printf 'Usage: toast [OPTIONS]\\n\\nOptions:\\n  -q, --quiet  No bell\\n  -w, --warm   Only warm it\\n'
          printf '  -e, --eject  Pop up\\n';;
  *) echo "$@";;
esac"""
MAN = r""".TH TOAST 1
.SH OPTIONS
.TP
.BR \-q ", " \-\-quiet
Words that help outranks.
.TP
.BR \-w ", " \-\-warm
Warm.
.TP
.BR \-e ", " \-\-eject
Eject.
.TP
.BI \-\-slices= N
How many to toast. Further detail.
.TP
.B \-\-crumbs
Keep the crumbs.
.TP
.B \-\-no\-crumbs
Drop the crumbs.
.TP
.BI \-\-spread= WHAT
What to put on. This option may be given more than once.
.TP
.B \-\-laser
Only in the deluxe build.
.TP
.B \-z
Sleep.
.SH EXAMPLES
.TP
.B \-\-level
Not an option.
"""
MDOC = """\
.Dd January 1, 2020
.Dt TOAST 1
.Sh DESCRIPTION
.Bl -tag -width indent
.It Fl b Ar bread
Which loaf
.Nm
uses.
.It Fl q
No bell.
.El
"""


def shelve(folder, name, text):
    (folder / "man1").mkdir(parents=True, exist_ok=True)
    (folder / "man1" / name).write_bytes(gzip.compress(text.encode()) if name.endswith(".gz") else text.encode())


def own_parameters(client, tool="toast"):
    return set(client.properties(tool)) - {"args", *OURS}


@pytest.mark.parametrize("name", ["toast.1", "toast.1.gz"])
def test_a_manual_adds_the_options_that_the_executable_has(place, name):
    place.shell("toast", TOAST)
    shelve(place.root / "share/man", name, MAN)
    client = place.wrap("toast")
    assert own_parameters(client) == {"quiet", "warm", "eject", "slices", "crumbs", "spread", "z"}
    properties = client.properties("toast")
    assert types(properties, "slices", "spread") == ["integer", "array"]
    assert "No bell" in properties["quiet"]["description"]
    assert "Further" not in properties["slices"]["description"]
    assert set(client.text("toast", {"slices": 2, "crumbs": False}).split()) == {"--slices=2", "--no-crumbs"}


def test_a_manual_on_manpath_adds_only_what_can_be_confirmed(place):
    place.shell("toast", TOAST)
    shelve(place.root / "elsewhere", "toast.1", MAN)
    client = place.wrap("toast", env={"MANPATH": str(place.root / "elsewhere")})
    assert own_parameters(client) == {"quiet", "warm", "eject", "slices", "crumbs", "spread"}


@pytest.mark.parametrize(
    "page",
    [MAN.replace(r'\-q ", " \-\-quiet', r"\-\-a1").replace(r'\-w ", " \-\-warm', r"\-\-b1"), "\x00\xff not roff"],
)
def test_another_programs_manual_is_ignored(place, page):
    place.shell("toast", TOAST)
    shelve(place.root / "share/man", "toast.1", page)
    assert own_parameters(place.wrap("toast")) == {"quiet", "warm", "eject"}


def test_the_manual_of_a_links_name_is_ignored(place):
    (place.bin / "toast").symlink_to(place.shell("appliances", TOAST))
    shelve(place.root / "share/man", "toast.1", MAN)
    assert own_parameters(place.wrap("toast")) == {"quiet", "warm", "eject"}


def test_an_mdoc_page_describes_the_flags_of_a_usage_line(place):
    place.shell("toast", "echo 'usage: toast [-q] [-b bread]' >&2; exit 1")
    shelve(place.root / "share/man", "toast.1", MDOC)
    assert "Which loaf toast uses" in place.wrap("toast").properties("toast")["b"]["description"]
    assert "Which loaf" not in json.dumps(place.wrap("toast", "--source", "help").tools())


def test_a_groups_manual_is_not_taken_for_that_of_its_command(place):
    place.shell(
        "toast",
        """case "$*" in
        --help) printf 'usage: toast COMMAND\\n\\nCommands:\\n  tray   Work on the tray\\n  help   Show a manual\\n';;
        "tray --help") printf 'usage: toast tray load [--wide] <bread>\\n'
            printf '   or: toast tray wipe [<cloth>]\\n   or: toast tray warm\\n';;
        "help tray "*) printf 'TOAST-TRAY(1)   Manual   TOAST-TRAY(1)\\n\\n'
            printf 'NAME\\n    toast-tray - Work on the tray\\n\\n'
            printf 'SYNOPSIS\\n    toast tray wipe [<cloth>]\\n\\nOPTIONS\\n    --wide\\n        For thick slices.\\n';;
        "tray warm --help") printf 'usage: toast tray warm\\n\\n    --[no-]fan-assisted blow air over it\\n';;
        *) exit 1;;
        esac""",
    )
    source = ".TH TOAST-TRAY 1\n.SH NAME\ntoast-tray \\- Work on the tray\n.SH DESCRIPTION\nIt holds bread.\n"
    shelve(place.root / "share/man", "toast-tray.1", source + '.SS "Tray wipe"\nTakes the crumbs off it.\n')
    tools = place.wrap("toast").tools()
    wipe = tools["toast_tray_wipe"]
    assert "cloth" in wipe["inputSchema"]["properties"] and "wide" not in wipe["inputSchema"]["properties"]
    assert wipe["description"].startswith("Takes the crumbs off it.")
    assert "fan_assisted" in tools["toast_tray_warm"]["inputSchema"]["properties"]


def test_a_fall_back_to_help_says_why(place):
    place.python("plain", "print('Usage: plain [--loud]\\n\\nOptions:\\n  --loud   Shout')")
    assert "loud" in place.wrap("plain").properties("plain")
    assert "its parser could not be read" in place.run("cli2mcp", "inspect", "plain").stdout
