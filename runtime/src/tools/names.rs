//! Names for tools and parameters that every client accepts.

use std::collections::HashMap;

use crate::model::Opt;

const MAX_TOOL_NAME_BYTES: usize = 46;
/// Clients allow 64; the rest is room for a suffix.
const MAX_PARAMETER_NAME_BYTES: usize = 58;

/// `words` joined by `_`, with anything but letters and digits turned into `_`.
pub(super) fn tool_name<'a>(words: impl IntoIterator<Item = &'a str>) -> String {
    let joined = words.into_iter().collect::<Vec<_>>().join("_");
    joined.chars().map(|c| if c.is_ascii_alphanumeric() { c } else { '_' }).collect()
}

/// Makes each `(name, identity)` short enough and unique, and unlike those that are `taken`.
///
/// Every party to a collision is changed, so that a name never passes to another command when the
/// program gains one.
pub(super) fn settle_tool_names(wanted: Vec<(String, String)>, taken: &[&str]) -> Vec<String> {
    let mut uses: HashMap<&str, usize> = taken.iter().map(|name| (*name, 1)).collect();
    for (name, _) in &wanted {
        *uses.entry(name).or_default() += 1;
    }
    let settle = |(name, identity): &(String, String)| {
        if name.len() <= MAX_TOOL_NAME_BYTES && uses[name.as_str()] == 1 {
            return name.clone();
        }
        let suffix = format!("_{:08x}", fnv1a(identity));
        let kept = name.len().min(MAX_TOOL_NAME_BYTES - suffix.len());
        format!("{}{suffix}", name[..kept].trim_end_matches('_'))
    };
    wanted.iter().map(settle).collect()
}

/// `{app}_{suffix}`, with the app's part cut to fit.
pub(super) fn built_in_name(app: &str, suffix: &str) -> String {
    let app = tool_name([app]);
    format!("{}_{suffix}", &app[..app.len().min(MAX_TOOL_NAME_BYTES - suffix.len() - 1)])
}

/// std's hashers may change between releases, and tool names must not.
fn fnv1a(text: &str) -> u32 {
    text.bytes().fold(0x811c_9dc5, |hash, byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193))
}

/// Whether `flag` is a single letter after one dash.
pub(crate) fn is_short(flag: &str) -> bool {
    flag.chars().count() == 2
}

/// The long flag in snake_case, or else the letter as it is.
pub(crate) fn option_name(option: &Opt) -> String {
    match option.flags.iter().find(|flag| !is_short(flag)) {
        Some(long) => identifier(&snake_case(long), "flag"),
        None => match option.key().chars().nth(1) {
            Some(letter) if letter.is_ascii_alphanumeric() => {
                identifier(&letter.to_string(), "flag")
            }
            other => format!("flag_{:x}", other.map_or(0, u32::from)),
        },
    }
}

pub(crate) fn positional_name(label: &str) -> String {
    identifier(&snake_case(label), "arg")
}

fn identifier(name: &str, fallback: &str) -> String {
    let name = &name[..name.len().min(MAX_PARAMETER_NAME_BYTES - fallback.len() - 1)];
    match name.chars().next() {
        None => fallback.to_owned(),
        Some(first) if first.is_ascii_digit() => format!("{fallback}_{name}"),
        Some(_) => name.to_owned(),
    }
}

/// The lower-case ASCII words of `text`, which may be in kebab-case or camelCase, joined by `_`.
pub(super) fn snake_case(text: &str) -> String {
    let mut name = String::with_capacity(text.len());
    let mut previous = '_';
    for c in text.chars() {
        if c.is_ascii_alphanumeric() {
            let starts_word = !previous.is_ascii_alphanumeric()
                || (previous.is_ascii_lowercase() && c.is_ascii_uppercase());
            if starts_word && !name.is_empty() {
                name.push('_');
            }
            name.push(c.to_ascii_lowercase());
        }
        previous = c;
    }
    name
}

pub(crate) fn camel_case(snake: &str) -> String {
    let mut words = snake.split('_');
    let mut name = words.next().unwrap_or_default().to_owned();
    for word in words {
        let mut letters = word.chars();
        name.extend(letters.next().map(|first| first.to_ascii_uppercase()));
        name.extend(letters);
    }
    name
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::Arity;

    #[test]
    fn options_are_named_after_their_flags() {
        for (flags, name) in [
            (&["-n", "--dry-run"][..], "dry_run"),
            (&["--maxWorkers"], "max_workers"),
            (&["--http1.1"], "http1_1"),
            (&["-C"], "C"),
            (&["-1"], "flag_1"),
            (&["--3way"], "flag_3way"),
            (&["-#"], "flag_23"),
            (&["-name"], "name"),
        ] {
            assert_eq!(option_name(&Opt::new(flags.iter().copied(), Arity::Switch)), name);
        }
    }

    #[test]
    fn long_and_colliding_names_change_in_a_stable_way() {
        let settle = |paths: &[&str]| {
            let wanted = paths.iter().map(|path| (tool_name(["app", path]), path.to_string()));
            settle_tool_names(wanted.collect(), &["app_taken"])
        };
        let long = "x".repeat(80);
        let names = settle(&["a-b", "a b", "plain", &long, "taken"]);
        assert_ne!(names[0], names[1]);
        assert_eq!(names[2], "app_plain");
        assert_eq!(names[3].len(), MAX_TOOL_NAME_BYTES);
        assert_ne!(names[4], "app_taken");
        assert_eq!(settle(&["a_b", "a b", "a-b"])[1..], [names[1].clone(), names[0].clone()]);
    }
}
