//! Removes secrets and the environment's values from help, which is shown to models and stored.

mod by_position;
mod defaults;
mod squeezed;

use std::ffi::OsString;
use std::ops::Range;

use super::mask::{HELP_MASK, replace_each};
use super::names::is_suspect_variable;
pub(crate) use defaults::{OwnDefaults, find_defaults};
use squeezed::Squeezed;

/// Shorter values, such as `1` and `true`, appear in help by chance.
const MIN_VALUE_BYTES: usize = 8;
/// For a variable that is secret, or that the page names.
const MIN_SUSPECT_VALUE_BYTES: usize = 4;

/// The variables that a program sees.
#[derive(Debug, Default)]
pub(crate) struct HelpSecrets {
    /// Names, and values without their white space, the longest value first.
    variables: Vec<(String, String)>,
    /// The names of those that the owner has called secret.
    masked: Vec<String>,
}

impl HelpSecrets {
    /// Our own environment, and the variables that are set on top of it.
    pub(crate) fn with(set: &[(OsString, OsString)], masked: &[String]) -> Self {
        let lossy = |text: OsString| text.to_string_lossy().into_owned();
        let all = std::env::vars_os().chain(set.to_vec());
        Self {
            masked: masked.to_vec(),
            ..Self::of(all.map(|(name, value)| (lossy(name), lossy(value))))
        }
    }

    pub(super) fn of(variables: impl IntoIterator<Item = (String, String)>) -> Self {
        let squeeze = |(name, value): (String, String)| (name, Squeezed::new(&value).text);
        let mut variables: Vec<_> = variables.into_iter().map(squeeze).collect();
        variables.sort_by_key(|(_, value)| std::cmp::Reverse(value.len()));
        Self { variables, masked: Vec::new() }
    }

    /// `help` with `[env: NAME]` for `[env: NAME=value]`, and `$NAME` for a default that echoes it.
    /// A password in a URL, and any other default of an option that names a secret, become [`HELP_MASK`].
    pub(crate) fn remove(&self, help: &str) -> String {
        let page = Squeezed::new(help);
        let mut cuts: Vec<(Range<usize>, String)> = Vec::new();
        let mut searched = 0;
        while let Some(value) = self.next_shown_value(&page, help, searched) {
            searched = value.end;
            cuts.push((value, String::new()));
        }
        for (name, value) in
            self.variables.iter().filter(|(_, value)| value.len() >= MIN_SUSPECT_VALUE_BYTES)
        {
            let is_secret = self.masked.contains(name) || is_suspect_variable(name);
            if value.len() < MIN_VALUE_BYTES
                && !is_secret
                && !(name.len() > 3 && help.contains(name))
            {
                continue;
            }
            // A short or wordlike secret, such as `true`, is hidden only where it is a default.
            let is_distinctive = is_secret
                && value.len() >= MIN_VALUE_BYTES
                && !value.chars().all(char::is_lowercase);
            for (at, _) in page.text.match_indices(value.as_str()) {
                let found = at..at + value.len();
                if is_distinctive || (page.is_default(at) && page.ends_word(found.end)) {
                    cuts.push((found, format!("${name}")));
                }
            }
        }
        let shown =
            by_position::passwords(&page, help).chain(by_position::secret_defaults(&page, help));
        cuts.extend(shown.map(|secret| (secret, HELP_MASK.into())));
        replace_each(help, cuts.into_iter().map(|(place, text)| (page.original(&place), text)))
    }

    /// The place in the squeezed page of the next `=value` of an `[env: NAME=value]`.
    fn next_shown_value(
        &self,
        page: &Squeezed,
        help: &str,
        mut from: usize,
    ) -> Option<Range<usize>> {
        loop {
            let name_start = from + page.text[from..].find("[env:")? + "[env:".len();
            let rest = &page.text[name_start..];
            let name_length =
                rest.find(|char: char| !char.is_ascii_alphanumeric() && char != '_')?;
            from = name_start + name_length;
            let Some(shown) = page.text[from..].strip_prefix('=') else { continue };
            let is_shown = |(name, value): &&(String, String)| {
                *name == rest[..name_length]
                    && shown
                        .strip_prefix(value.as_str())
                        .is_some_and(|after| after.starts_with(']'))
            };
            // A value that we do not know may hold brackets: it ends with the line or at the next tag.
            let closes = |(at, _): &(usize, &str)| {
                let after = help[page.offsets[from + 1 + at] + 1..].trim_start_matches([' ', '│']);
                after.is_empty() || after.starts_with(['\n', '[', '\r'])
            };
            let length = self.variables.iter().find(is_shown).map(|(_, value)| value.len());
            let length = length.or_else(|| shown.match_indices(']').find(closes).map(|(at, _)| at));
            return Some(
                from..from + 1 + length.or_else(|| shown.rfind(']')).unwrap_or(shown.len()),
            );
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn remove(variables: &[(&str, &str)], help: &str) -> String {
        HelpSecrets::of(variables.iter().map(|(name, value)| ((*name).into(), (*value).into())))
            .remove(help)
    }

    #[test]
    fn a_shown_value_is_removed_whether_or_not_we_know_it() {
        for (help, expected) in [
            ("Who [env: USER_ID=ab]\n", "Who [env: USER_ID]\n"),
            ("[env: A=] [default: 1]\n", "[env: A] [default: 1]\n"),
            ("[env: A=x[0]y] [default: 1]\n", "[env: A] [default: 1]\n"),
            ("Who [env:\n     A=first\n     second]\n  -b\n", "Who [env:\n     A]\n  -b\n"),
            ("[env: A] and [env: B=é", "[env: A] and [env: B"),
        ] {
            assert_eq!(remove(&[], help), expected);
        }
    }

    #[test]
    fn a_known_value_is_removed_whole_although_it_looks_like_the_end() {
        assert_eq!(remove(&[("A", "x] [y")], "[env: A=x] [y]\n"), "[env: A]\n");
    }

    #[test]
    fn a_default_that_echoes_a_variable_names_it_instead() {
        let variables = [("DB", "postgres://me:pw@db/main")];
        assert_eq!(
            remove(&variables, "(default \"postgres://me:pw@db/main\")"),
            "(default \"$DB\")"
        );
        assert_eq!(
            remove(&variables, "│ [default: postgres://me: │\n│ pw@db/main] │"),
            "│ [default: $DB] │"
        );
        assert_eq!(remove(&variables, "--db='postgres://me:pw@db/main':"), "--db='$DB':");
    }

    #[test]
    fn a_secret_is_removed_wherever_it_appears() {
        assert_eq!(
            remove(&[("API_TOKEN", "tok-12345")], "Signed in with tok-12345."),
            "Signed in with $API_TOKEN."
        );
    }

    #[test]
    fn a_variable_is_secret_by_any_word_of_its_name() {
        for name in ["SSHPASS", "STRIPE_KEY", "TOKEN_2", "MYSQL_PWD"] {
            assert_eq!(remove(&[(name, "tok-12345")], "As tok-12345"), format!("As ${name}"));
        }
        assert_eq!(remove(&[("PWD", "/srv/shop")], "In /srv/shop"), "In /srv/shop");
    }

    #[test]
    fn a_password_in_a_url_is_masked() {
        for (help, expected) in [
            ("[default: pg://me:s3cret@db/main]", "[default: pg://me:***@db/main]"),
            ("[default: pg://me:s3-\n     cret@db]", "[default: pg://me:***@db]"),
        ] {
            assert_eq!(remove(&[], help), expected);
        }
        for help in ["At http://db:80, or ask me@db", "http://db:80\n --to=me@db", "a://u[:p]@h"] {
            assert_eq!(remove(&[], help), help);
        }
    }

    #[test]
    fn the_default_of_a_secret_option_is_masked() {
        for entry in [
            "  --api-key TEXT  Who  [default: VALUE; required]",
            "  -p PASSWORD, --password PASSWORD\n          Who (default: VALUE)",
            "  -t, --token <T>\n          Who\n\n          [default: VALUE] [env: T]",
            "      --db-pass string   Who (default \"VALUE\")",
            "│ *  --secret  TEXT  Who [default: VALUE] │",
            "    --token='VALUE':\n        Who",
            "  --token T  Who. Default: VALUE",
        ] {
            let page =
                |value| entry.replace("VALUE", value) + "\n      --site S  [default: home]\n";
            assert_eq!(remove(&[], &page("a]b-c")), page(HELP_MASK));
        }
    }

    #[test]
    fn defaults_that_are_no_secrets_stay() {
        let help = "  --max-tokens N  [default: 4096]\n  --use-token  [default: true]
  --token-file F  [default: a.txt]\n  --token T  (default: $SHOP_TOKEN)\n  --secret S  [default: ]
Arguments:\n    NAME  [default: home]";
        assert_eq!(remove(&[], help), help);
    }

    #[test]
    fn words_that_match_a_variable_by_chance_stay() {
        let help = "--stage [production|test]  Where [default: true]";
        assert_eq!(remove(&[("STAGE", "production"), ("CI", "true")], help), help);
    }
}
