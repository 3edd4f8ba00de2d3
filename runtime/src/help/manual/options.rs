//! Makes options of a page's entries, which are written more freely than those of help.

use super::roff::TaggedParagraph;
use crate::help::option_entry::option_entry;
use crate::model::{Arity, Kind, Opt};

/// A page's prose runs to paragraphs, and a tool may have a hundred such options.
const MAX_HELP_BYTES: usize = 160;

/// Headings under which a dash starts something other than one of the command's options.
const OTHER_SECTIONS: &[&str] = &[
    "COMPATIBILITY",
    "CONFIGURATION",
    "DEPRECATED",
    "ENVIRONMENT",
    "EXAMPLE",
    "EXPRESSION",
    "HISTORY",
    "LEGACY",
    "OBSOLETE",
    "PRIMARIES",
    "STANDARDS",
    "SYNOPSIS",
];

/// The options of `entries`, each flag only once.
pub(super) fn options(entries: &[TaggedParagraph]) -> Vec<Opt> {
    let mut options: Vec<Opt> = Vec::new();
    let is_about_options = |entry: &&TaggedParagraph| {
        // Some programs call the long flags that choose what they do commands.
        let is_other = OTHER_SECTIONS.iter().any(|word| entry.section.contains(word))
            || (entry.section.contains("COMMANDS") && !entry.head.contains("--"));
        entry.section.contains("OPTION") || !is_other
    };
    for entry in entries.iter().filter(is_about_options) {
        for option in heads(&entry.head).iter().filter_map(|head| read(head, &entry.prose)) {
            match options.iter_mut().find(|known| overlap(known, &option)) {
                Some(known) => add_form(known, option),
                None => options.push(option),
            }
        }
    }
    options
}

/// One tag may list several options, as `--ours, --theirs`, so each long flag stands alone.
fn heads(tag: &str) -> Vec<String> {
    let tag = [", -", " | -", " or -", " -"]
        .iter()
        .fold(tag.to_owned(), |tag, gap| tag.replace(gap, "\n-"));
    let forms: Vec<&str> = tag.lines().map(str::trim).filter(|form| is_plain_flag(form)).collect();
    let long: Vec<&str> = forms.iter().copied().filter(|form| form.starts_with("--")).collect();
    match long.len() {
        0 => forms.into_iter().map(String::from).collect(),
        1 => vec![forms.join(", ")],
        _ => long.into_iter().map(String::from).collect(),
    }
}

/// Neither a pattern such as `-<number>` or `--no-<name>`, nor a capital joined to its placeholder.
fn is_plain_flag(form: &str) -> bool {
    let form = form.replacen("[no-]", "", 1);
    let name = form.trim_start_matches('-');
    let length = name
        .find(|c: char| !c.is_ascii_alphanumeric() && c != '-' && c != '_')
        .unwrap_or(name.len());
    let (name, rest) = name.split_at(length);
    let ends_plainly = rest.is_empty() || rest.starts_with([' ', '=']) || rest.starts_with("[=");
    if form.starts_with("--") {
        name.len() > 1 && !name.ends_with('-') && ends_plainly
    } else if name.len() > 1 {
        ends_plainly && name.len() > 2 && !name.contains(char::is_uppercase)
    } else {
        name.len() == 1 && (ends_plainly || rest.starts_with(['<', '[']))
    }
}

fn read(head: &str, prose: &[String]) -> Option<Opt> {
    let mut option = option_entry(head, &prose.join(" "))?;
    // The dots of `-0 ... -9` are no value.
    if matches!(option.arity, Arity::Fixed(_)) || head.contains(" ...") {
        return None;
    }
    // Only the spelling that the page shows is sure to work.
    option.attached_only |= head.contains(&format!("{}=", option.key()));
    // Long prose mentions values, defaults and needs that belong to other options and modes.
    (option.required, option.default) = (false, None);
    if !option.value.choices.iter().all(|choice| head.contains(&choice.value)) {
        option.value.choices.clear();
    }
    if option.arity == Arity::Optional {
        option.value.kind = Kind::String;
    }
    option.help = opening(prose.first().map_or("", String::as_str));
    Some(option)
}

/// A flag that is shown both bare and with a value takes an optional one.
fn add_form(known: &mut Opt, other: Opt) {
    if known.key() != other.key()
        || (known.arity == Arity::Switch) == (other.arity == Arity::Switch)
    {
        return;
    }
    let valued = if known.arity == Arity::Switch { &other } else { &*known };
    if valued.attached_only {
        known.value.label = valued.value.label.clone();
        known.value.choices.clear();
        known.negations.clear();
        (known.arity, known.attached_only) = (Arity::Optional, true);
    }
}

/// The first sentence, or as many of its words as fit.
pub(super) fn opening(paragraph: &str) -> String {
    let mut text = String::new();
    let mut words = paragraph.split_whitespace().peekable();
    while let Some(word) = words.next() {
        if text.len() + word.len() > MAX_HELP_BYTES {
            return text + "…";
        }
        text.push_str(word);
        let next_is_capital =
            words.peek().is_some_and(|next| next.starts_with(|c: char| !c.is_lowercase()));
        if word.ends_with('.')
            && next_is_capital
            && !matches!(word.trim_start_matches('('), "e.g." | "i.e.")
        {
            break;
        }
        text.push(' ');
    }
    text.trim_end().into()
}

pub(crate) fn overlap(one: &Opt, other: &Opt) -> bool {
    one.spellings().any(|flag| other.spellings().any(|own| own == flag))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read_all(heads: &[&str]) -> Vec<(String, Arity)> {
        let entry =
            |head: &&str| TaggedParagraph { head: (*head).into(), ..TaggedParagraph::default() };
        let entries: Vec<_> = heads.iter().map(entry).collect();
        options(&entries).into_iter().map(|option| (option.flags.join(" "), option.arity)).collect()
    }

    #[test]
    fn flags_that_share_a_tag_are_not_taken_for_aliases() {
        let wanted = [("--hot".into(), Arity::Switch), ("--heat".into(), Arity::One)];
        assert_eq!(read_all(&["--hot, --heat=<degrees>"]), wanted);
    }

    #[test]
    fn patterns_are_not_flags() {
        let heads = ["-<cups>, -n <cups>, --cups=<cups>", "--no-<leaf>", "-Idirectory", "--"];
        assert_eq!(read_all(&heads), [("--cups -n".into(), Arity::One)]);
    }

    #[test]
    fn a_flag_shown_with_and_without_a_value_takes_an_optional_one() {
        assert_eq!(read_all(&["--milk", "--milk=<kind>"]), [("--milk".into(), Arity::Optional)]);
    }

    #[test]
    fn help_is_the_first_sentence() {
        assert_eq!(opening("Add  milk, e.g. Oat. Stir well."), "Add milk, e.g. Oat.");
        assert!(opening(&"stir ".repeat(99)).ends_with("stir …"));
    }
}
