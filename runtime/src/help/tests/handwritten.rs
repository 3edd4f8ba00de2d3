use super::{commands, options, positionals, read};
use crate::help::context::PageContext;
use crate::help::pointer::Pointer;
use crate::model::{DoubleDash, Syntax};

const GNU: &str = page!("getopt");

#[test]
fn gnu() {
    let command = read("", GNU).command;
    assert_eq!(
        options(&command),
        [
            "--regexp/-e text",
            "--max/-m integer",
            "--color/--colour [text]",
            "--leave-the-rest-be",
            "--ignore-case/-i !--no-ignore-case",
            "--check/-c [text]",
            "--human/-h",
        ]
    );
    assert_eq!(positionals(&command), ["PATTERNS text", "FILE text*1+"]);
    assert_eq!(command.positionals[0].replaced_by, ["--regexp"]);
    assert_eq!(command.syntax, Syntax::standard());
}

#[test]
fn an_unknown_parser_is_assumed_to_take_nothing_for_granted() {
    let command = read("", "usage: shop [options] <item>\n\n  --site <name>  Where\n").command;
    assert_eq!(command.syntax, Syntax::default());
    assert_eq!(positionals(&command), ["item text"], "hand-written usage does not prove a need");
}

#[test]
fn a_documented_double_dash_ends_options() {
    let page = "Usage: shop [options] ITEM\n\n  --set name value  define it\n  --                stop reading options\n";
    let command = read("", page).command;
    assert_eq!(options(&command), ["--set text*2"]);
    assert_eq!(command.syntax.double_dash, DoubleDash::EndsOptions);
}

#[test]
fn usage_alone() {
    let page = "shop: illegal option -- -\nusage: shop [-2aBv] [-q | --quiet] [-o file]\n            [-L [host:]port] item ...\n";
    let command = read("", page).command;
    assert_eq!(options(&command), ["-2", "-a", "-B", "-v", "--quiet/-q", "-o text", "-L text"]);
    assert_eq!(positionals(&command), ["item text*1+"]);
    assert_eq!(command.summary, "");
}

#[test]
fn two_columns_of_options_with_values_only_in_usage() {
    let page = "Usage: shop [-options] [-d dir] box\n  -a   add items      -d   work there\n  -l   list them      -q   say less\n";
    assert_eq!(options(&read("", page).command), ["-a", "-d text", "-l", "-q"]);
}

#[test]
fn rows_of_several_flags_invent_nothing() {
    let page = "Usage: shop [path]\n\nTests:\n      -age N -empty -name PATTERN\n      -V[ersion] | -s[ize] |\n";
    assert_eq!(options(&read("", page).command), [""; 0]);
}

#[test]
fn lists_of_commands_in_every_shape() {
    for list in [
        "Commands:\n  add - Add one\n  list - Show all\n  wipe - Empty it\n",
        "All commands:\n\n    add, list,\n    wipe, help, help\n",
        "Standard commands\nadd      list     wipe\n",
        "Commands:\n  - add\n  - list\n  - wipe\n",
        "Commands\n--------\n  add:   Add one\n  list:  Show all\n  wipe:  Empty it\n",
        "fill the shelves\n   add    Add one\n\nlook and tidy\n   list   Show all\n   wipe   Empty it\n",
    ] {
        let page = read("", &format!("usage: shop <command>\n\n{list}"));
        assert_eq!(commands(&page.command), ["add", "list", "wipe"], "{list}");
    }
}

#[test]
fn other_tables_are_not_commands() {
    let page = page!("handwritten_tables");
    assert_eq!(commands(&read("", page).command), ["add"]);
}

#[test]
fn pointers_to_fuller_help() {
    let words = |text: &str| text.split(' ').map(str::to_owned).collect::<Vec<_>>();
    for (line, pointer) in [
        ("Use \"--help all\" to see every option.", Pointer::Fuller(words("--help all"))),
        ("  --long-help  Show more", Pointer::Fuller(words("--long-help"))),
        ("See 'shop help -a' for a list of all commands.", Pointer::Commands(words("help -a"))),
    ] {
        assert_eq!(read("", &format!("usage: shop <command>\n\n{line}\n")).pointers, [pointer]);
    }
    let page = read("add", "usage: shop add [flags]\nRun 'shop help add' for details.\n");
    assert_eq!(page.pointers, [Pointer::HelpCommand]);
}

#[test]
fn a_page_cannot_point_to_a_command_that_acts() {
    let page =
        "usage: shop <command>\n\nRun 'shop wipe --all' to list all commands and global flags.\n";
    assert_eq!(read("", page).pointers, []);
}

#[test]
fn other_authors_commands_in_a_long_list_are_known_but_not_advertised() {
    let context = PageContext { program: "shop", ..PageContext::default() };
    for (count, advertised) in [(3, 5), (100, 2)] {
        let mut page = read("", "usage: shop <command>\n\nCommands:\n  add  Add one\n");
        let list: String =
            (0..count).map(|number| format!("  tool{number}   An add-on\n")).collect();
        let lists = format!("Main commands:\n  sell  Sell one\n\nExternal commands:\n{list}");
        page.add_commands(&lists, &context);
        assert_eq!(page.command.subcommands.len(), count + 2);
        assert_eq!(commands(&page.command).len(), advertised);
    }
}

#[test]
fn parse_options_is_known_by_its_columns() {
    let page = "usage: shop note [<options>]

    -q, --quiet           say nothing
    -m, --message <message>
                          what to note
";
    assert!(read("note", page).command.syntax.takes_dashed_value);
    for other in [page.replace("   say", " say"), page.replace("\n\n", "\n\nOptions:\n")] {
        assert!(!read("note", &other).command.syntax.takes_dashed_value, "{other}");
    }
}

#[test]
fn a_camel_case_twin_is_another_spelling() {
    let page = "Options:
  --dry-run       Only look
  --dryRun        Only look
  --shelfId <id>  Where
  --shelf-id <id>  Where
  --top-up        Refill
  --topUp <n>     Refill so many
";
    assert_eq!(
        options(&read("", page).command),
        ["--dry-run/--dryRun", "--shelf-id/--shelfId text", "--top-up", "--topUp integer"]
    );
}

#[test]
fn commands_may_be_terms_above_their_descriptions() {
    let page = "Usage: shop COMMAND [...ARGS]

Known commands
--------------
sell [ITEM]:
vend [ITEM]:
  Hands an item over.
count:
  Tells how many are
  left.
shop close:
  Locks the door.

Options:
  --quiet  Say nothing
";
    let command = read("", page).command;
    assert_eq!(commands(&command), ["sell/vend", "count", "close"]);
    assert_eq!(command.subcommands[0].summary, "Hands an item over.");
    assert_eq!(positionals(&command.subcommands[0]), ["ITEM text"]);
    assert_eq!(options(&command), ["--quiet"]);
}

#[test]
fn windows_line_ends_and_a_byte_order_mark_change_nothing() {
    let saved = format!("\u{feff}{}", GNU.replace('\n', "\r\n"));
    assert_eq!(read("", &saved).command, read("", GNU).command);
}

#[test]
fn only_statements_about_giving_an_option_make_it_repeat() {
    for (help, expected) in [
        ("May be given more than once.", "--tag text repeats"),
        ("A label (repeatable).", "--tag text repeats"),
        ("Multiple tag flags may be used.", "--tag text repeats"),
        ("Cannot be used multiple times.", "--tag text"),
        ("If given multiple times, the last wins.", "--tag text"),
        ("The symbol will be repeated.", "--tag text"),
        ("For repeatable builds.", "--tag text"),
    ] {
        assert_eq!(
            options(&read("", &format!("  --tag TAG  {help}\n")).command),
            [expected],
            "{help}"
        );
    }
}

#[test]
fn a_slash_joins_spellings_or_opposites() {
    let page = "Options:\n-c/--config FILE -- read it\n--clean/--dirty -- tidy up\n";
    assert_eq!(options(&read("", page).command), ["--config/-c text", "--clean !--dirty"]);
}

#[test]
fn a_banner_in_a_box_hides_no_section() {
    let page =
        "╭─ Shop ─╮\n│ Hello  │\n╰────────╯\nusage: shop <command>\n\nCommands:\n  add  Add one\n";
    assert_eq!(commands(&read("", page).command), ["add"]);
}
