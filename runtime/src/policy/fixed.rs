//! Takes what the fixed arguments already set out of the callers' hands.

use super::denials::Denial;
use crate::Error;
use crate::argv::{LateArgs, Word, check_lone_word, pinned_words};
use crate::model::{
    Arity, Command, CommandPath, DoubleDash, Position, Rule, Token, TokenKind, read_tail, tokens,
};

/// Refuses `own`, the root's fixed arguments, if their last option would take a caller's words.
pub(super) fn check_closed(root: &Command, own: &[String]) -> Result<(), Error> {
    // Help may be wrong about how many values a flag takes, which must not stop the start.
    let is_certain = root.is_exact();
    let takes_words = !root.positionals.is_empty() || !root.subcommands.is_empty();
    let tail = read_tail(&[root], own, &[]);
    match tail.hungry.or(tail.open).or(tail.endless) {
        Some(flag) if is_certain && takes_words && !own.iter().any(|word| word == "--") => {
            Err(Error::new(format!(
                "the fixed argument `{flag}` would take a call's words as its values"
            ))
            .hint(format!("write it as {flag}=VALUE, or put another option after it")))
        }
        _ => Ok(()),
    }
}

/// Splits `own`, the root's fixed arguments, into those that go in front and any others.
pub(super) fn split_late<'w>(
    root: &Command,
    own: &'w [String],
) -> (&'w [String], Option<LateArgs>) {
    let follows_positionals = root.positionals.iter().any(|positional| positional.before_options);
    let (front, late) = own.split_at(words_before_options(root, own));
    let sequence = root.sequences.first();
    let tail = read_tail(&[root], late, sequence.map_or(&[], |it| &it.operators));
    let options = || tail.keys.iter().filter_map(|key| root.option(key));
    // An option that a sequence orders means something in front too, and the owner put it there.
    let follows_sequence = sequence.is_some_and(|it| {
        options().all(|option| it.position < option.position && it.set_of(option.key()).is_none())
            && !tail.keys.is_empty()
            && tail.stray.is_none()
    });
    let is_whole = tail.hungry.or(tail.open).or(tail.endless).is_none()
        && !late.iter().any(|word| word == "--");
    if late.is_empty() || !is_whole || !(follows_positionals || follows_sequence) {
        return (own, None);
    }
    let mut words = late.to_vec();
    let mut position = options().map(|option| option.position).max().unwrap_or_default();
    match sequence.and_then(|it| it.brackets.as_ref()).filter(|_| !tail.operators.is_empty()) {
        // `-path X -prune -o` leads up to the call's words.
        Some([_, close])
            if tail.operators.last() == late.last().map(String::as_str).as_ref()
                && late.last() != Some(close) =>
        {
            position = Position::First;
        }
        Some([open, close]) => words = [vec![open.clone()], words, vec![close.clone()]].concat(),
        None => {}
    }
    (front, Some(LateArgs { position: position.clamp(Position::First, Position::Last), words }))
}

/// `front` with the root's pinned options before its `--`, if it has one, since no call can add them after it.
pub(super) fn with_pins(root: &Command, front: &[String]) -> Result<Vec<String>, Error> {
    let mut words = front.to_vec();
    if let Some(end) = tokens(&[root], front, 0).find(|it| matches!(it.kind, TokenKind::Separator))
    {
        for option in root.options.iter().rev().filter(|option| option.pinned.is_some()) {
            let pinned =
                pinned_words(root, option).map_err(|refusal| Error::new(refusal.to_string()))?;
            words.splice(end.at..end.at, Word::texts(&pinned));
        }
    }
    Ok(words)
}

/// How many of `args` are leading options, or positionals that precede the options.
pub(super) fn words_before_options(command: &Command, args: &[String]) -> usize {
    if !command.positionals.iter().any(|positional| positional.before_options) {
        return 0;
    }
    let leads = |token: &Token<'_, '_>| match &token.kind {
        TokenKind::Known(flag) => flag.options.iter().all(|it| it.position == Position::Leading),
        TokenKind::Operand => check_lone_word(&command.syntax, token.word).is_ok(),
        TokenKind::Unknown | TokenKind::Separator => false,
    };
    tokens(&[command], args, 0).find(|token| !leads(token)).map_or(args.len(), |token| token.at)
}

/// Removes the positionals that `fixed` fills, and returns the options that it sets.
///
/// Repeatable options are closed too: a later `-c key=value` replaces an earlier one.
pub(super) fn apply(root: &mut Command, fixed: &[String], path_len: usize) -> Vec<Denial> {
    let mut flags = Vec::new();
    let (mut filled, mut options_ended) = (0, false);
    for Token { at, word, kind, .. } in tokens(&[root], fixed, 0) {
        match kind {
            TokenKind::Separator => options_ended = true,
            TokenKind::Operand => filled += usize::from(at >= path_len),
            TokenKind::Known(flag) => {
                flags.extend(flag.options.iter().map(|option| option.key().to_owned()))
            }
            TokenKind::Unknown => flags.extend(word.split('=').next().map(str::to_owned)),
        }
    }
    for option in &mut root.options {
        if flags.iter().any(|flag| flag == option.key()) {
            option.required = false;
        }
    }
    root.rules.retain(|rule| match rule {
        Rule::AtLeastOne(keys) => filled == 0 && !keys.iter().any(|key| flags.contains(key)),
        Rule::AtMostOne(_) => true,
    });
    root.positionals
        .retain(|positional| !positional.replaced_by.iter().any(|key| flags.contains(key)));
    select_forms(root, &flags);
    fill(root, filled);
    if options_ended {
        // Whatever is added now is a positional, and a second `--` would be one too.
        root.options.clear();
        root.syntax.double_dash = DoubleDash::Unknown;
    }
    flags
        .into_iter()
        .map(|flag| Denial { path: CommandPath::default(), flag, root_only: true })
        .collect()
}

/// Leaves the usage lines that the fixed `flags` select, if they select any.
fn select_forms(root: &mut Command, flags: &[String]) {
    let is_met = |keys: &Vec<String>| keys.iter().any(|key| flags.contains(key));
    if root.forms.iter().any(|form| !form.needs.is_empty() && form.needs.iter().all(is_met)) {
        root.forms.retain(|form| !form.needs.is_empty());
    }
    for form in &mut root.forms {
        form.needs.retain(|keys| !is_met(keys));
    }
}

fn fill(root: &mut Command, mut words: usize) {
    while words > 0 && !root.positionals.is_empty() {
        words = match root.positionals[0].arity {
            Arity::Many { .. } => {
                root.positionals[0].required = false;
                // The list has begun, so without the place after it its last word would fill that.
                let ends_a_form = |label: &str| {
                    root.forms.iter().any(|form| {
                        form.needs.is_empty()
                            && form
                                .places
                                .last()
                                .is_some_and(|last| last.label == label && !last.optional)
                    })
                };
                if let Some(next) =
                    root.positionals.get_mut(1).filter(|next| ends_a_form(&next.label))
                {
                    next.required = true;
                }
                root.forms.clear();
                return;
            }
            Arity::Fixed(length) => words.saturating_sub(length),
            _ => words - 1,
        };
        root.positionals.remove(0);
        root.forms.clear();
        root.accepted_sets.clear();
    }
}

/// Hides the root's options in place of denying them, where the program's own parser checks each call
/// against the fixed arguments. A subcommand's option of the same spelling then stays open.
pub(super) fn hide_instead(root: &mut Command, denials: &mut Vec<Denial>) {
    for option in root.options.iter_mut().filter(|option| !option.global) {
        let fixed = denials.extract_if(.., |it| it.root_only && it.flag == option.key()).count();
        option.hidden |= fixed > 0;
    }
}
