//! Makes one option of a switch and the flag that turns it off, whatever source they came from.

use super::command::{Command, Rule};
use super::option::{Arity, Opt, Repeat};

/// The flag that `flag` turns off: `--cache` for `--no-cache`.
fn negated(flag: &str) -> Option<String> {
    flag.strip_prefix("--no-").map(|name| format!("--{name}"))
}

impl Opt {
    /// Of the spellings `--cache, --no-cache` or `--lock, --skip-lock`, the second turns the first off.
    pub(crate) fn split_off_negations(&mut self) {
        let all = self.flags.clone();
        let negates = |flag: &mut String| {
            negated(&flag.replacen("--skip-", "--no-", 1)).is_some_and(|it| all.contains(&it))
        };
        self.negations.extend(self.flags.extract_if(.., negates));
    }

    fn is_plain_switch(&self) -> bool {
        self.arity == Arity::Switch
            && self.repeat != Repeat::Yes
            && !self.hidden
            && !self.required
            && self.pinned.is_none()
    }
}

impl Command {
    /// Folds each of its own `--no-x` switches into its `--x`.
    pub(crate) fn fold_negations(&mut self) {
        let mut index = 0;
        while index < self.options.len() {
            let Some(positive) = self.negated_by(&self.options[index]) else {
                index += 1;
                continue;
            };
            let Opt { flags, help, .. } = std::mem::take(&mut self.options[index]);
            forget_in_rules(&mut self.rules, &flags[0]);
            let is_exact = self.is_exact();
            let option = &mut self.options[positive];
            // A page may say of `--x` only that it is the "opposite of --no-x".
            let says_nothing = option.help.is_empty() || option.help.starts_with("opposite of ");
            match help.as_str() {
                "" => {}
                _ if says_nothing => option.help = format!("When false: {help}"),
                _ if is_exact => option.help = format!("{} (false: {help})", option.help),
                _ => {}
            }
            option.negations.extend(flags);
            self.options.remove(index);
        }
        self.rules.dedup();
    }

    /// The index of the switch that `negation` turns off. One that its author named stays a parameter.
    fn negated_by(&self, negation: &Opt) -> Option<usize> {
        let is_free =
            negation.is_plain_switch() && negation.name.is_none() && negation.negations.is_empty();
        let flag = negated(negation.key()).filter(|_| is_free)?;
        let is_match = |it: &Opt| {
            it.is_plain_switch() && it.flags.contains(&flag) && it.global == negation.global
        };
        self.options.iter().position(is_match)
    }
}

/// Rules speak of options that are set, so they cannot speak of a flag that now turns one off.
fn forget_in_rules(rules: &mut Vec<Rule>, negation: &str) {
    rules.retain_mut(|rule| match rule {
        Rule::AtMostOne(members) => {
            members.retain(|member| member != negation);
            members.len() > 1
        }
        Rule::AtLeastOne(members) => members.iter().all(|member| member != negation),
    });
}

#[cfg(test)]
mod tests {
    use super::*;

    fn folded(switch: Opt, negation: Opt) -> Command {
        let rules = vec![Rule::AtMostOne(vec!["--cache".into(), "--no-cache".into()])];
        let mut command = Command { options: vec![negation, switch], rules, ..Command::default() };
        command.fold_negations();
        command
    }

    fn switch(flag: &str) -> Opt {
        Opt::new([flag], Arity::Switch)
    }

    #[test]
    fn a_switch_takes_its_negation_with_its_help_and_its_rules() {
        let command =
            folded(switch("--cache"), Opt { help: "Keep nothing".into(), ..switch("--no-cache") });
        let expected = Opt {
            negations: vec!["--no-cache".into()],
            help: "When false: Keep nothing".into(),
            ..switch("--cache")
        };
        assert_eq!((command.options, command.rules), (vec![expected], Vec::new()));
    }

    #[test]
    fn what_is_more_than_a_plain_switch_stays_apart() {
        let changes: [fn(&mut Opt); 5] = [
            |it| it.arity = Arity::One,
            |it| it.repeat = Repeat::Yes,
            |it| it.hidden = true,
            |it| it.global = true,
            |it| it.pinned = Some(true.into()),
        ];
        for (change, side) in changes.iter().flat_map(|change| [(change, 0), (change, 1)]) {
            let mut pair = [switch("--cache"), switch("--no-cache")];
            change(&mut pair[side]);
            let [on, off] = pair;
            assert_eq!(folded(on, off).options.len(), 2);
        }
    }
}
