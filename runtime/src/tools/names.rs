//! Names for tools that every client accepts.

use std::collections::HashMap;

use super::served_program::Style;
use crate::text::camel_case;

const MAX_TOOL_NAME_BYTES: usize = 46;

/// `words` joined by `_`, with anything but letters and digits turned into `_`.
pub(super) fn joined<'a>(words: impl IntoIterator<Item = &'a str>) -> String {
    let name = words.into_iter().collect::<Vec<_>>().join("_");
    name.chars().map(|c| if c.is_ascii_alphanumeric() { c } else { '_' }).collect()
}

/// Some providers refuse a request with a tool whose name starts otherwise, as `7z` would.
pub(super) fn with_first_letter(name: &str) -> String {
    if name.starts_with(|c: char| c.is_ascii_alphabetic()) {
        name.to_owned()
    } else {
        format!("cli_{name}")
    }
}

/// The name of the tool for `path`, unless it is too long or collides with another.
pub(crate) fn tool_name(app: &str, style: Style, path: &[String]) -> String {
    let words = path.iter().map(String::as_str);
    with_first_letter(&match (style.bare_tool_names && !path.is_empty(), style.camel_case) {
        (true, true) => camel_case(&joined(words)),
        (true, false) => joined(words),
        (false, _) => joined([app].into_iter().chain(words)),
    })
}

/// Whether `tool` starts as the names of the tools of `program` do.
pub(crate) fn is_named_after(tool: &str, program: &str) -> bool {
    let name = with_first_letter(tool);
    let rest = name.strip_prefix(&with_first_letter(&joined([program])));
    rest.is_some_and(|rest| rest.is_empty() || rest.starts_with('_'))
}

/// The `name` of one of `app`'s tools, changed if it would be taken for that of another of `programs`:
/// beside `docker-compose`, `docker compose up` is `docker__compose_up`.
pub(super) fn apart_from(name: String, app: &str, programs: &[String]) -> String {
    let own = with_first_letter(&joined([app]));
    let is_taken =
        programs.iter().any(|other| other.len() > app.len() && is_named_after(&name, other));
    match name.strip_prefix(&own).filter(|_| is_taken) {
        Some(rest) => format!("{own}_{rest}"),
        None => name,
    }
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

/// Whether [`settle_tool_names`] may have changed this name, which then does not tell its command.
pub(super) fn may_be_changed(name: &str) -> bool {
    let is_hash = |end: &str| end.len() == 8 && end.bytes().all(|byte| byte.is_ascii_hexdigit());
    name.rsplit_once('_').is_some_and(|(_, end)| is_hash(end))
}

/// `{app}_{suffix}`, with the app's part cut to fit.
pub(super) fn built_in_name(app: &str, suffix: &str) -> String {
    let app = with_first_letter(&joined([app]));
    format!("{}_{suffix}", &app[..app.len().min(MAX_TOOL_NAME_BYTES - suffix.len() - 1)])
}

/// std's hashers may change between releases, and tool names must not.
fn fnv1a(text: &str) -> u32 {
    text.bytes().fold(0x811c_9dc5, |hash, byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn long_and_colliding_names_change_in_a_stable_way() {
        let settle = |paths: &[&str]| {
            let wanted = paths.iter().map(|path| (joined(["app", path]), path.to_string()));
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
