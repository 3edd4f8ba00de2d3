//! Which options of a clap program repeat, from its zsh script.

use super::zsh::{self, Repeats};
use crate::enrich::{Questions, credit, is_known};
use crate::model::{Arity, Command, Origin, Program, Repeat, ValueType};

/// Where packages put zsh scripts, below their prefix.
const SCRIPT_FOLDERS: [&str; 2] = ["share/zsh/site-functions", "share/zsh/vendor-completions"];

/// What a hidden command or option that prints the script is usually called. clap answers a near
/// miss with the real name.
const USUAL_NAMES: [&str; 2] = ["completions", "generate-completions"];

/// Marks each option as repeating or not. Returns whether there was a script to tell.
pub(super) fn mark_repeats(program: &mut Program, questions: &Questions<'_>) -> bool {
    let script = installed(questions)
        .or_else(|| {
            advertised(&mut program.root)
                .iter()
                .find_map(|words| ask_for_script(questions, questions.line(words)))
        })
        .or_else(|| unadvertised(program, questions));
    script.is_some_and(|script| apply(&mut program.root, &script, &program.fixed_path))
}

fn installed(questions: &Questions<'_>) -> Option<Repeats> {
    SCRIPT_FOLDERS
        .iter()
        .find_map(|folder| zsh::parse(&questions.probes.installed_file(&format!("{folder}/_"))?))
}

/// The script that `line` and the name of the shell print. If the program spells that name in its
/// own way, as in `complete-zsh`, its complaint says so.
fn ask_for_script(questions: &Questions<'_>, line: Vec<String>) -> Option<Repeats> {
    let ask = |shell: &str| questions.ask(line.iter().map(String::as_str).chain([shell]));
    let mut printed = ask("zsh")?;
    if !printed.succeeded {
        let mut words = printed.stderr.split([' ', ',', '\'', ']', '\n']);
        printed = ask(words.find(|word| word.ends_with("-zsh") && !word.starts_with('-'))?)?;
    }
    zsh::parse(&printed.stdout)
}

/// The words that, going by the model, may print a script when the name of a shell follows.
fn advertised(root: &mut Command) -> Vec<Vec<String>> {
    let mut lines = Vec::new();
    root.visit_mut(&mut |path, command| {
        if !is_known(command) || path.iter().any(|name| name.contains("install")) {
            return;
        }
        let about_completion = path.iter().any(|name| is_about_completion(name));
        let takes_shell =
            command.positionals.first().is_some_and(|first| names_shell(&first.help, &first.value));
        if about_completion && (takes_shell || command.subcommand("zsh").is_some_and(is_known)) {
            lines.push(path.to_vec());
        }
        for option in command.options.iter().filter(|option| option.arity != Arity::Switch) {
            let generates = option.key().contains("gen") && option.help.contains("completion");
            if (about_completion || generates || is_about_completion(option.key()))
                && names_shell(&option.help, &option.value)
            {
                lines.push([path, &[option.key().into()]].concat());
            }
        }
    });
    lines
}

fn unadvertised(program: &Program, questions: &Questions<'_>) -> Option<Repeats> {
    let has_commands = program.fixed_path_len > 0 || !program.root.subcommands.is_empty();
    let is_allowed = |name: &str| {
        let is_excluded = questions.excluded.covers(&program.root, &[name.to_owned()]);
        has_commands && !is_excluded && program.root.subcommand(name).is_none()
    };
    let commands = USUAL_NAMES.iter().filter(|name| is_allowed(name));
    let commands =
        commands.filter_map(|name| hidden(questions, name)).filter(|name| is_allowed(name));
    let options = USUAL_NAMES.iter().filter_map(|name| hidden(questions, &format!("--{name}")));
    let options = options.filter(|name| name.starts_with("--"));
    commands.chain(options).find_map(|name| ask_for_script(questions, vec![name]))
}

fn is_about_completion(name: &str) -> bool {
    name.contains("completion") && !name.contains("install")
}

/// Whether a value is the name of a shell, since there are other kinds of completion.
fn names_shell(help: &str, value: &ValueType) -> bool {
    let choices = value.choices.iter().map(|choice| choice.value.as_str());
    choices.chain([help, &value.label]).any(mentions_shell)
}

fn mentions_shell(text: &str) -> bool {
    let text = text.to_lowercase();
    text.contains("shell") || text.contains("zsh")
}

/// `guess` if the program knows it, or else the similar name that it suggests.
fn hidden(questions: &Questions<'_>, guess: &str) -> Option<String> {
    let printed = questions.ask([guess, "--help"])?;
    if !printed.stderr.contains(&format!("'{guess}'")) {
        return (mentions_shell(&printed.stdout) || mentions_shell(&printed.stderr))
            .then(|| guess.into());
    }
    let tips =
        printed.stderr.lines().filter(|line| line.contains("similar") || line.contains("Did you"));
    let mut quoted = tips.flat_map(|line| line.split('\'').skip(1).step_by(2));
    quoted.find(|name| is_about_completion(name)).map(String::from)
}

/// Returns whether the script knows the command that `fixed_path` leads to.
fn apply(root: &mut Command, script: &Repeats, fixed_path: &[String]) -> bool {
    if !fixed_path.is_empty() && !script.contains_key(fixed_path) {
        return false;
    }
    root.visit_mut(&mut |path, command| {
        let Some(flags) = script.get(&[fixed_path, path].concat()) else { return };
        let mut told = false;
        for option in command.options.iter_mut().filter(|option| !option.hidden) {
            let Some(&repeats) = flags.get(option.key()) else { continue };
            let repeat = if repeats { Repeat::Yes } else { Repeat::No };
            told |= std::mem::replace(&mut option.repeat, repeat) != repeat;
        }
        if told {
            credit(command, &Origin::Completions);
        }
    });
    true
}
