use super::{commands, options, positionals, read};
use crate::help::framework::Framework;
use crate::help::pointers::Pointer;
use crate::model::{Delimiter, Syntax};

pub(super) const CLICK: &str = "\
Usage: shop add [OPTIONS] TITLE {raw|half-done} [FILES]...

  Add an item.

  It is saved at once, unless
  --draft is given.

Options:
  -n, --count INTEGER RANGE  How many.  [default: 1; 1<=x<=9]
  --kind [new|used]          State of the item.  [required]
  --cache / --no-cache       Keep a copy.  [default: no-
                             cache]
  --size <INTEGER INTEGER>...
                             Width and height.
  --tag TEXT                 A label. Can be used multiple times.
  --help                     Show this message and exit.
";

#[test]
fn click() {
    let command = read("add", CLICK).command;
    assert_eq!(
        options(&command),
        [
            "--count/-n integer =1",
            "--kind new|used required",
            "--cache !--no-cache =false",
            "--size integer*2",
            "--tag text repeats",
        ]
    );
    assert_eq!(
        positionals(&command),
        ["TITLE text required", "choice raw|half-done required", "FILES text*1+"]
    );
    assert_eq!(command.options[0].value.maximum, Some(9.into()));
    assert_eq!(command.options[0].help, "How many.");
    assert_eq!(command.summary, "Add an item.");
    assert_eq!(command.syntax, Syntax::click());
}

#[test]
fn a_click_group_with_an_argument_and_a_default_command() {
    let page = "\
Usage: shop [OPTIONS] STORE COMMAND [ARGS]...

Options:
  --help  Show this message and exit.

Commands:
  list*  Show the items.
  add    Add an item, and tell
         everyone.
";
    let command = read("", page).command;
    assert_eq!(commands(&command), ["list", "add"]);
    assert_eq!(command.subcommands[1].summary, "Add an item, and tell everyone.");
    assert_eq!(command.default_subcommand.as_deref(), Some("list"));
    assert!(command.positionals[0].before_subcommand && !command.runs_alone);
}

pub(super) const RICH: &str = "
 Usage: shop add [OPTIONS] PLACE

╭─ Arguments ──────────────────────────────────────────────────────╮
│ *    place      <int>  Where it goes. [required]                 │
╰──────────────────────────────────────────────────────────────────╯
╭─ Options ────────────────────────────────────────────────────────╮
│ *  --name     -n              <str>          Its name [required] │
│    --cache        --no-cache  <bool>         [default: cache]    │
│    --price                    <list[float]>  What each           │
│                                              costs.              │
│    --verbose  -v              INTEGER RANGE  Say more.           │
│    --help                     Show this message and exit.        │
╰──────────────────────────────────────────────────────────────────╯
";

#[test]
fn rich_boxes() {
    let command = read("add", RICH).command;
    assert_eq!(
        options(&command),
        [
            "--name/-n text required",
            "--cache !--no-cache =true",
            "--price number repeats",
            "--verbose/-v repeats"
        ]
    );
    assert_eq!(command.options[2].help, "What each costs.");
    assert_eq!(positionals(&command), ["PLACE integer required"]);
}

pub(super) const ARGPARSE: &str = "\
usage: shop run [-h] --site SITE [--size W H] [--only [NAME ...]]
                [--kind {new,used}] [--log [FILE]] [--cache | --no-cache]
                title [title ...] ...

positional arguments:
  title
  script                What to run.

options:
  -h, --help            show this help message and exit
  -s SITE, --site SITE  Where.
  --size W H            How large.
  --only [NAME ...]
  --kind {new,used}
  --log [FILE]          Write a log; see
                        --site for where.
  --cache, --no-cache
";

#[test]
fn argparse() {
    let command = read("run", ARGPARSE).command;
    assert_eq!(
        options(&command),
        [
            "--site/-s text required",
            "--size text*2",
            "--only text*0+",
            "--kind new|used",
            "--log [text]",
            "--cache !--no-cache",
        ]
    );
    assert_eq!(positionals(&command), ["title text*1+ required", "script text*1+"]);
    assert!(command.positionals[1].takes_rest);
}

#[test]
fn argparse_commands_with_and_without_a_summary() {
    let page = "\
usage: shop [-h] {remove,rm,recount,wipe} ...

positional arguments:
  {remove,rm,recount,wipe}
    remove (rm)         Take an item out.
    recount
                        Count again.

options:
  -h, --help            show this help message and exit
";
    let command = read("", page).command;
    assert_eq!(commands(&command), ["remove/rm", "recount", "wipe"]);
    assert!(command.positionals.is_empty() && !command.runs_alone);
}

pub(super) const CLAP: &str = "\
Sell an item

Usage: shop sell [OPTIONS] --to <BUYER> <ITEM|--all> [-- <NOTES>...]

Arguments:
  [ITEM]
          What to sell

Options:
      --to <BUYER>
          Who buys [aliases: --buyer]

      --all
          Everything

  -v, --verbose...
          Say more

      --color[=<WHEN>]
          When to colour

          Possible values:
          - auto:  On a terminal
          - never

          [default: auto]

      --max-depth <DEPTH>
          How far to look

  -h, --help
          Print help (see a summary with '-h')
";

#[test]
fn clap() {
    let command = read("sell", CLAP).command;
    assert_eq!(
        options(&command),
        [
            "--to/--buyer text required",
            "--all",
            "--verbose/-v repeats",
            "--color [auto|never] =\"auto\"",
            "--max-depth integer",
        ]
    );
    assert_eq!(positionals(&command), ["ITEM text", "-- NOTES text*1+"]);
    assert!(command.options[3].attached_only);
    assert_eq!(command.options[3].value.choices[0].help, "On a terminal");
    assert!(command.options[4].value.accepts_text, "a guessed type must not block a value");
}

pub(super) const COBRA: &str = "\
Ship items. Old flags:

  --by-sea  no longer exists

Usage:
  shop ship <order> [flags]
  shop ship [command]

Aliases:
  ship, send

Available Commands:
  track       Follow a parcel
  reschedule-all Pick new days

Flags:
  -h, --help                  help for ship
      --insure                Insure it (default true)
  -l, --label strings         Labels
      --note stringArray      Notes
      --rush string[=\"day\"]   How soon
      --via string            Carrier: {air|land} (default \"land\")
      --force --via           Ignore --via

Global Flags:
      --retries int   How often to try (default 3)
";

#[test]
fn cobra() {
    let command = read("ship", COBRA).command;
    assert_eq!(
        options(&command),
        [
            "--insure =true",
            "--label/-l text repeats",
            "--note text repeats",
            "--rush [text]",
            "--via air|land =\"land\"",
            "--force boolean",
            "--retries integer =3",
        ]
    );
    let option = |flag| command.option(flag).unwrap();
    assert_eq!(option("--label").value.delimiter, Some(Delimiter::Csv));
    assert_eq!(option("--note").value.delimiter, None);
    assert!(option("--via").local && option("--retries").global);
    assert_eq!(commands(&command), ["track", "reschedule-all"]);
    assert_eq!(command.aliases, ["send"]);
    assert!(command.runs_alone);
}

#[test]
fn cobra_with_defaults_in_place_of_types() {
    let page = "\
Options:
    --all=false:
\tEverything.

    -f, --file=[]:
\tFiles.

    --limit=5:
\tHow many.

    --mode='a b':
\t--all overrides this.

Usage:
  shop (-f FILE | KIND NAME) [options]

Use \"shop options\" for a list of global command-line options (applies to all commands).
";
    let page = read("", page);
    assert_eq!(
        options(&page.command),
        ["--all =false", "--file/-f text repeats", "--limit integer =5", "--mode text =\"a b\""]
    );
    assert_eq!(positionals(&page.command), ["KIND text", "NAME text"]);
    assert_eq!(page.pointers, [Pointer::GlobalOptions(vec!["options".into()])]);
}

#[test]
fn commander() {
    let page = "\
Usage: shop [options] [command]

Options:
  --tag <tags...>     Labels.
  --count <number>    How many. (default: 1)
  --kind <kind>       State. (choices: \"new\", \"used\", default: \"new\")
  --no-cache          Keep no copy.
  -h, --help          display help for command

Commands:
  remove|rm [options] <item>  Take one out.
  help [command]              display help for command
";
    let command = read("", page).command;
    assert_eq!(
        options(&command),
        ["--tag text*1+", "--count text =\"1\"", "--kind new|used =\"new\"", "--no-cache"]
    );
    assert_eq!(commands(&command), ["remove/rm"]);
    assert_eq!(positionals(&command.subcommands[0]), ["item text required"]);
}

pub(super) const YARGS: &str = "\
shop <command>

Commands:
  shop list [kinds..]   Show items                    [aliases: ls]
  shop reconcile        Compare the books with
  <ledger>              the shelves

Options:
      --help          Show help                            [boolean]
  -t, --tag,          Labels                                 [array]
  --label
      --limit         How many to show
                                                [number] [default: 5]
      --cache         Keep a copy            [boolean] [default: true]
      --site          Where                                [required]
";

#[test]
fn yargs() {
    let command = read("", YARGS).command;
    assert_eq!(
        options(&command),
        [
            "--tag/--label/-t text repeats",
            "--limit number =5",
            "--cache !--no-cache =true",
            "--site text required"
        ]
    );
    assert!(command.option("--tag").unwrap().greedy);
    assert_eq!(commands(&command), ["list/ls", "reconcile"]);
    assert_eq!(positionals(&command.subcommands[1]), ["ledger text required"]);
}

#[test]
fn kingpin_lists_whole_paths() {
    let page = "\
usage: shop [<flags>] <command> [<args> ...]

Flags:
  --[no-]help    Show context-sensitive help.
  --tag=TAG ...  Labels.

Commands:
item add [<flags>] <title>
    Add one.

item list
    Show all.
";
    let command = read("", page).command;
    assert_eq!(commands(&command), ["item", "item add", "item list"]);
    assert_eq!(options(&command), ["--tag text repeats"]);
}

#[test]
fn cleo_is_asked_for_its_list() {
    let page = "\
Usage:
  list [options] [--] [<namespace>]

Options:
  -h, --help           Display help for the given command.
  -v|vv|vvv, --verbose  Say more.
  -t, --tag=TAG        Labels. (multiple values allowed)
";
    let page = read("", page);
    assert_eq!(page.pointers, [Pointer::Fuller(vec!["list".into()])]);
    assert_eq!(options(&page.command), ["--verbose/-v repeats", "--tag/-t text repeats"]);
}

#[test]
fn oclif() {
    let page = "\
Add an item.

USAGE
  $ shop item add TITLE -s <value> [--kind new|used] [--tag <value>...]

FLAGS
  -s, --site=<value>  (required) Where.
      --kind=<option>  [default: new] State.
                       <options: new|used>
      --tag=<value>...  Labels.
";
    let command = read("item add", page).command;
    assert_eq!(
        options(&command),
        ["--site/-s text required", "--kind new|used =\"new\"", "--tag text repeats"]
    );
    assert_eq!(positionals(&command), ["TITLE text required"]);
}

#[test]
fn urfave() {
    let page = "\
NAME:
   shop - keeps the stock

USAGE:
   shop [global options] command [command options] [arguments...]

COMMANDS:
   add, a   Add one
   help, h  Shows a list of commands
   reports:
     sales  What was sold

GLOBAL OPTIONS:
   --tag value, -t value [ --tag value, -t value ]  Labels
   --quiet, -q                                      Say less (default: false)
";
    let command = read("", page).command;
    assert_eq!(command.summary, "keeps the stock");
    assert_eq!(commands(&command), ["add/a", "sales"]);
    assert_eq!(options(&command), ["--tag/-t text repeats", "--quiet/-q =false"]);
}

#[test]
fn go_flag() {
    let page =
        read("", "Usage of shop:\n  -count int\n    \tHow many (default 2)\n  -v\tSay more\n");
    assert_eq!(page.framework, Framework::GoFlag);
    assert_eq!(options(&page.command), ["-count integer =2", "-v"]);
}

#[test]
fn thor() {
    let page = "\
Commands:
  shop add TITLE       # Add one
  shop help [COMMAND]  # Describe available commands or one specific command

Options:
  -y, [--yes], [--no-yes]  # Ask nothing
      [--site=SITE]        # Where
";
    let command = read("", page).command;
    assert_eq!(commands(&command), ["add"]);
    assert_eq!(options(&command), ["--yes/-y !--no-yes", "--site text"]);
}

#[test]
fn clap_shows_the_dots_of_an_alternative_only_in_its_list_of_arguments() {
    let command = read("sell", &CLAP.replace("  [ITEM]\n", "  [ITEM]...\n")).command;
    assert_eq!(positionals(&command)[0], "ITEM text*1+");
}
