//! Learns a program from the description that its framework prints of it.

use super::cursor::forget_each;
use super::explorer::ParserModel;
use super::interpreter::{is_interpreter, runs_under};
use super::tidy::tidy;
use crate::discover::cache::json_digest;
use crate::discover::timeout::ProbeTimeout;
use crate::frameworks;
use crate::model::{Command, Origin, PathSet, Program, guess_commands};
use crate::process::{Probe, Prober};
use crate::secrets::parser::defaults::PrivateDefaults;
use crate::secrets::{HelpSecrets, OwnDefaults};
use crate::text::clean;

const MAX_BYTES: usize = 32 << 20;

/// `None`, mostly with nothing run, unless the program's help offers a description that can be read.
pub(super) fn learn(
    prober: &Prober,
    name: &str,
    fixed_args: &[String],
    excluded: &PathSet,
) -> Option<ParserModel> {
    let launcher = prober.launcher();
    let (framework, dump) = frameworks::ALL.iter().find_map(|framework| {
        let dump = framework.dump.as_ref().filter(|it| runs_under(launcher, it.interpreter))?;
        Some((framework.name, dump))
    })?;
    let is_bare = launcher.args.is_empty() && is_interpreter(launcher, dump.interpreter);
    // The script is then the first of the fixed arguments.
    let script = fixed_args.get(..usize::from(is_bare))?;
    let printed = |args: &[&str]| {
        let args = fixed_args.iter().map(String::as_str).chain(args.iter().copied());
        let timeout = ProbeTimeout::Long.duration();
        let answer = prober.run(&Probe { timeout, max_bytes: MAX_BYTES, ..Probe::new(args) });
        Some(clean(&answer.ok()?.stdout))
    };
    printed(&["--help"]).filter(|page| (dump.is_offered)(page))?;
    let mut root = (dump.read)(&printed(dump.args)?)?;
    let secrets = HelpSecrets::with(&launcher.env, &launcher.masked_variables);
    root.visit_mut(&mut |_, command| {
        without_settings(command, &secrets);
        tidy(command);
        command.origins = vec![Origin::Parser(framework.to_owned())];
    });
    let digest = json_digest(&root);
    forget_each(&mut root, excluded);
    root.name = name.to_owned();
    let (fixed_path_len, fixed_path) = (script.len(), guess_commands(script));
    let program = Program { root, fixed_path_len, fixed_path, ..Program::default() };
    Some(ParserModel { program, digest, ..ParserModel::default() })
}

/// Marks its secrets, and masks each default that its prose shows, since none is known to be the program's own.
fn without_settings(command: &mut Command, secrets: &HelpSecrets) {
    PrivateDefaults::new(&Default::default(), Default::default()).withhold(command);
    let Command { summary, description, options, positionals, .. } = command;
    let helps = options.iter_mut().map(|it| &mut it.help);
    let helps = helps.chain(positionals.iter_mut().map(|it| &mut it.help));
    for text in helps.chain([summary, description]) {
        *text = OwnDefaults::default().keep(&secrets.remove(text), String::new);
    }
}
