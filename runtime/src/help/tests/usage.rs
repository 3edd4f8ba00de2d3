use super::{commands, options, positionals, read};
use crate::model::{Command, DoubleDash, Position};

fn forms(command: &Command) -> Vec<String> {
    command.forms.iter().map(|form| form.words().join(" ")).collect()
}

fn usage(lines: &str) -> Command {
    read(
        "log",
        &format!(
            "usage: shop log {lines}\n\n    -e <pattern>  look for it\n    -a            all\n"
        ),
    )
    .command
}

#[test]
fn notations_for_optional_and_repeated_arguments() {
    for (line, expected) in [
        ("[options] <src>... <dest>", &["src text*1+", "dest text"][..]),
        ("FILE [FILE ...]", &["FILE text*1+"]),
        ("pkg1 [pkg2 ...]", &["pkg text*1+"]),
        ("[<bad> [<good>...]]", &["bad text", "good text*1+"]),
        ("{<number> | <url>} [flags]", &["number text"]),
        ("<name> [KEY VALUE]...", &["name text", "KEY text*1+"]),
        ("[user@]host[:port]", &["host text"]),
        ("MODE[,MODE]... FILE...", &["MODE text", "FILE text*1+"]),
        ("KEY_1=VAL_1 ... KEY_N=VAL_N", &["KEY_1=VAL_1 text*1+"]),
        ("<rev> [<rev>...] <rev>", &["rev text*1+"]),
        ("[(-o|--output=)json|wide] TYPE", &["TYPE text"]),
        ("-a [-e <pattern>] <path> <path>", &["path text", "path2 text"]),
        ("[more options; see below] FILES", &["FILES text*1+"]),
    ] {
        assert_eq!(positionals(&usage(line)), expected, "{line}");
    }
}

#[test]
fn a_separator_between_arguments_fixes_a_place_and_ends_no_options() {
    let command = usage("[<range>] [[--] <path>...]");
    assert_eq!(positionals(&command), ["range text", "-- path text*1+"]);
    assert_eq!(command.syntax.double_dash, DoubleDash::Unknown);
}

#[test]
fn a_separator_before_all_arguments_ends_options() {
    let command = usage("[--] <path>...");
    assert_eq!(positionals(&command), ["path text*1+"]);
    assert_eq!(command.syntax.double_dash, DoubleDash::EndsOptions);
}

#[test]
fn another_line_shows_which_option_replaces_an_argument() {
    let command = usage("<what> [<path>...]\n   or: shop log -e <pattern> [<path>...]");
    assert_eq!(command.positionals[0].replaced_by, ["-e"]);
    assert_eq!(forms(&command), ["what [path]...", "-e [path]..."]);
}

#[test]
fn a_needed_argument_may_be_given_without_an_optional_one_before_it() {
    assert_eq!(forms(&usage("[METHOD] URL [ITEM ...]")), ["[METHOD] URL [ITEM]..."]);
}

#[test]
fn lines_of_other_commands_are_ignored() {
    let command = usage("[<range>]\n   or: shop show <first> <second>");
    assert_eq!(positionals(&command), ["range text"]);
}

#[test]
fn plain_words_among_marked_placeholders_are_commands() {
    let command = usage("list\n   or: shop log (add|drop) [--force] <name>");
    assert_eq!(commands(&command), ["add", "drop", "list"]);
    assert_eq!(positionals(&command.subcommands[0]), ["name text"]);
    assert_eq!(options(&command.subcommands[0]), ["--force"]);
    assert!(command.options.iter().all(|option| option.key() != "--force"));
}

#[test]
fn plain_words_alone_are_placeholders() {
    let page = read("", "usage: shop source target\n       shop file ... folder\n");
    assert_eq!(commands(&page.command), [""; 0]);
}

#[test]
fn a_list_may_be_sent_with_the_needed_argument_after_it() {
    let command = usage("SOURCE DEST\n   or: shop log SOURCE... FOLDER");
    assert_eq!(positionals(&command), ["SOURCE text*1+", "DEST text"]);
    assert_eq!(forms(&command), ["SOURCE DEST", "SOURCE... FOLDER"]);
}

#[test]
fn a_choice_of_flags_selects_a_line() {
    let command = usage("<name> [<start>]\n   or: shop log (-a | -b) <name>...");
    assert_eq!(forms(&command), ["name [start]", "-a|-b name..."]);
}

#[test]
fn a_command_and_its_arguments_are_one_list() {
    let command = usage("IMAGE [COMMAND [ARG]...]");
    assert_eq!(forms(&command), ["IMAGE [COMMAND]..."]);
    assert!(command.positionals[1].runs_command && command.positionals[2].hidden);
}

#[test]
fn options_that_follow_an_argument_stay_there() {
    let command = usage("<input> [options] <output>");
    assert_eq!(
        command.positionals.iter().map(|it| it.before_options).collect::<Vec<_>>(),
        [true, false]
    );
    let command = usage("[options] <archive> [-e <pattern>]");
    assert!(!command.positionals[0].before_options);
    assert_eq!(command.option("-e").unwrap().position, Position::Trailing);
}

#[test]
fn a_command_in_brackets_runs_by_default() {
    let command = usage("list\n   or: shop log [push] [<path>...]\n   or: shop log drop <name>");
    assert_eq!(command.default_subcommand.as_deref(), Some("push"));
}
