//! Reads the zsh completion script that clap generates.
//!
//! The script is one function of nested `case` statements, with an `_arguments` call for each
//! command. A star before a flag marks one that may be given again.

use std::collections::HashMap;

/// For each command's path, whether each of its flags repeats.
pub(super) type Repeats = HashMap<Vec<String>, HashMap<String, bool>>;

/// What the script says, or `None` if clap did not write it. A script by another hand may leave
/// the stars out, so that their absence means nothing.
pub(super) fn parse(script: &str) -> Option<Repeats> {
    if !script.contains("_arguments_options=(") {
        return None;
    }
    let mut repeats = Repeats::new();
    let mut cases: Vec<Case> = Vec::new();
    for line in script.lines().map(str::trim) {
        if let Some((flag, repeat)) = option_spec(line) {
            let path = cases.iter().filter_map(|case| case.command.clone()).collect();
            repeats.entry(path).or_default().entry(flag.to_owned()).or_insert(repeat);
        } else if let Some(subject) = line.strip_prefix("case ") {
            cases.push(Case { selects_command: subject.starts_with("$line["), command: None });
        } else if line == "esac" {
            cases.pop();
        } else if let Some(name) = line.strip_prefix('(').and_then(|rest| rest.strip_suffix(')'))
            && let Some(case) = cases.last_mut().filter(|case| case.selects_command)
        {
            case.command = Some(name.to_owned());
        }
    }
    Some(repeats)
}

struct Case {
    selects_command: bool,
    command: Option<String>,
}

/// The flag of a line such as `'(--conflict)*--name=[help]:LABEL:action' \`, and its star.
fn option_spec(line: &str) -> Option<(&str, bool)> {
    let mut spec = line.strip_prefix('\'')?;
    if spec.starts_with('(') {
        spec = spec.split_once(')')?.1;
    }
    let (flag, _) = spec.trim_start_matches('*').split_once('[')?;
    let flag = flag.strip_suffix(['=', '+']).unwrap_or(flag);
    (flag.starts_with('-') && !flag.contains(' ')).then_some((flag, spec.starts_with('*')))
}

#[cfg(test)]
mod tests {
    use clap::builder::PossibleValue;
    use clap::{Arg, ArgAction, Command};

    use super::*;

    fn flag(name: &'static str, action: ArgAction) -> Arg {
        Arg::new(name).long(name).action(action).help("It's [odd]: (really)\nesac")
    }

    #[test]
    fn it_reads_what_clap_generates() {
        let shade = [PossibleValue::new("dark").help("Dim"), PossibleValue::new("case").help("x")];
        let add = Command::new("add")
            .arg(flag("tag", ArgAction::Append).short('t').conflicts_with("shade"))
            .arg(flag("shade", ArgAction::Set).value_parser(shade));
        let mut app = Command::new("shop")
            .arg(flag("verbose", ArgAction::Count))
            .subcommand(Command::new("item").subcommand(add))
            .subcommand(Command::new("list").arg(flag("tag", ArgAction::Set)));
        let mut script = Vec::new();
        clap_complete::generate(clap_complete::Shell::Zsh, &mut app, "shop", &mut script);

        let repeats = parse(&String::from_utf8(script).unwrap()).unwrap();
        let of = |path: &str, flag: &str| {
            let path: Vec<_> = path.split_whitespace().map(String::from).collect();
            repeats[&path].get(flag).copied()
        };
        assert_eq!(of("", "--verbose"), Some(true));
        assert_eq!(of("item add", "--tag"), Some(true));
        assert_eq!(of("item add", "-t"), Some(true));
        assert_eq!(of("item add", "--shade"), Some(false));
        assert_eq!(of("list", "--tag"), Some(false));
        assert_eq!(of("item", "--tag"), None);
    }

    #[test]
    fn a_script_by_another_hand_says_nothing() {
        assert_eq!(parse("#compdef shop\n_arguments \\\n'--tag=[A tag]:tag:'\n"), None);
    }
}
