//! Joins `--x` and `--no-x`, which to clap are two arguments.

use crate::model::{Arity, Command, Opt, Repeat, Rule};

/// Makes one option of each switch and its negation, in `root` and below.
pub(crate) fn pair_negations(root: &mut Command) {
    root.visit_mut(&mut |_, command| {
        while let Some((switch, negation)) = next_pair(&command.options) {
            let Opt { flags, help, .. } = command.options[negation].clone();
            let pair = [command.options[switch].key().to_owned(), flags[0].clone()];
            // A rule about one of the two flags does not hold for the parameter.
            command.rules.retain(|(Rule::AtMostOne(keys) | Rule::AtLeastOne(keys))| {
                !keys.iter().any(|key| pair.contains(key))
            });
            let switch = &mut command.options[switch];
            if !help.is_empty() {
                switch.help = format!("{} (false: {help})", switch.help).trim().to_owned();
            }
            switch.negations = flags;
            command.options.remove(negation);
        }
    });
}

fn next_pair(options: &[Opt]) -> Option<(usize, usize)> {
    let plain = || {
        options.iter().enumerate().filter(|(_, option)| {
            (option.arity, option.repeat) == (Arity::Switch, Repeat::No)
                && !(option.hidden || option.required)
                && option.pinned.is_none()
                && option.negations.is_empty()
        })
    };
    plain().filter(|(_, negation)| negation.name.is_none()).find_map(|(index, negation)| {
        let positive = format!("--{}", negation.key().strip_prefix("--no-")?);
        let is_match = |switch: &Opt| switch.key() == positive && switch.global == negation.global;
        Some((plain().find(|(_, switch)| is_match(switch))?.0, index))
    })
}
