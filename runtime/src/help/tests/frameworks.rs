use super::{commands, options, positionals, read};
use crate::help::pointer::Pointer;
use crate::model::Delimiter;

const CLICK: &str = page!("click.add");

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
}

#[test]
fn a_click_group_with_an_argument_and_a_default_command() {
    let page = page!("click_group");
    let command = read("", page).command;
    assert_eq!(commands(&command), ["list", "add"]);
    assert_eq!(command.subcommands[1].summary, "Add an item, and tell everyone.");
    assert_eq!(command.default_subcommand.as_deref(), Some("list"));
    assert!(command.positionals[0].before_subcommand && !command.runs_alone);
}

const RICH: &str = page!("click_boxes.add");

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

const ARGPARSE: &str = page!("argparse.run");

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
    let page = page!("argparse_group");
    let command = read("", page).command;
    assert_eq!(commands(&command), ["remove/rm", "recount", "wipe"]);
    assert!(command.positionals.is_empty() && !command.runs_alone);
}

const CLAP: &str = page!("clap.sell");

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

const COBRA: &str = page!("cobra.ship");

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
    let page = page!("cobra_defaults");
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
    let page = page!("commander");
    let command = read("", page).command;
    assert_eq!(
        options(&command),
        ["--tag text*1+", "--count text =\"1\"", "--kind new|used =\"new\"", "--no-cache"]
    );
    assert_eq!(commands(&command), ["remove/rm"]);
    assert_eq!(positionals(&command.subcommands[0]), ["item text required"]);
}

const YARGS: &str = page!("yargs");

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
    let page = page!("kingpin");
    let command = read("", page).command;
    assert_eq!(commands(&command), ["item", "item add", "item list"]);
    assert_eq!(options(&command), ["--tag text repeats"]);
}

#[test]
fn cleo_is_asked_for_its_list() {
    let page = page!("cleo");
    let page = read("", page);
    assert_eq!(page.pointers, [Pointer::Fuller(vec!["list".into()])]);
    assert_eq!(options(&page.command), ["--verbose/-v repeats", "--tag/-t text repeats"]);
}

#[test]
fn oclif() {
    let page = page!("oclif.item.add");
    let command = read("item add", page).command;
    assert_eq!(
        options(&command),
        ["--site/-s text required", "--kind new|used =\"new\"", "--tag text repeats"]
    );
    assert_eq!(positionals(&command), ["TITLE text required"]);
}

#[test]
fn urfave() {
    let page = page!("urfave");
    let command = read("", page).command;
    assert_eq!(command.summary, "keeps the stock");
    assert_eq!(commands(&command), ["add/a", "sales"]);
    assert_eq!(options(&command), ["--tag/-t text repeats", "--quiet/-q =false"]);
}

#[test]
fn go_flag() {
    let page = read("", page!("go-flag"));

    assert_eq!(options(&page.command), ["-count integer =2", "-v"]);
}

#[test]
fn thor() {
    let page = page!("thor");
    let command = read("", page).command;
    assert_eq!(commands(&command), ["add"]);
    assert_eq!(options(&command), ["--yes/-y !--no-yes", "--site text"]);
}

#[test]
fn clap_shows_the_dots_of_an_alternative_only_in_its_list_of_arguments() {
    let command = read("sell", &CLAP.replace("  [ITEM]\n", "  [ITEM]...\n")).command;
    assert_eq!(positionals(&command)[0], "ITEM text*1+");
}
