//! Masks the secrets that text gives away by its own shape.
//!
//! Each is masked where it stands and nowhere else. Otherwise a caller could blank any word of a
//! record by also sending it as a token.

use std::ops::Range;

use super::mask::{MASK, offset_in, replace_all};
use super::names::{is_suspect_variable, may_name_a_secret};

/// The flags after which `name:password` is customary.
const USER_FLAGS: [&str; 4] = ["-u", "-U", "--user", "--proxy-user"];
/// How JSON, a shell and a URL write a quote.
const QUOTES: [&str; 4] = ["\\\"", "\"", "'", "%22"];
const ASSIGNMENTS: [&str; 6] = ["=", ":", "%3D", "%3d", "%3A", "%3a"];

/// `text` without the passwords of its URLs, and without the values that follow a telling name:
/// `token=V`, `"password": "V"`, `Authorization: Bearer V`, `Cookie: id=V`, `--api-key V`.
pub(crate) fn mask_text(text: &str) -> String {
    replace_all(
        text,
        in_urls(text).chain(in_logins(text)).chain(after_names(text)).chain(after_flags(text)),
        MASK,
    )
}

/// Like [`mask_text`], for the words of a command line whose options are not known.
pub(crate) fn mask_words(words: &[String]) -> Vec<String> {
    let options_end = words.iter().position(|word| word == "--").unwrap_or(words.len());
    let mask = |(index, word): (usize, &String)| {
        let previous = index.checked_sub(1).filter(|_| index < options_end).map(|at| &words[at]);
        let after_flag = previous.and_then(|flag| secret_start(flag, word));
        let attached = || {
            let (flag, value) = word.split_once('=').filter(|_| index < options_end)?;
            Some(flag.len() + 1 + secret_start(flag, value)?)
        };
        after_flag
            .or_else(attached)
            .map_or_else(|| mask_text(word), |start| format!("{}{MASK}", &word[..start]))
    };
    words.iter().enumerate().map(mask).collect()
}

/// Where the secret starts in `value`, if `flag` says that it holds one.
fn secret_start(flag: &str, value: &str) -> Option<usize> {
    if USER_FLAGS.contains(&flag) {
        let (name, password) = value.split_once(':')?;
        // `1000:1000` is a user and a group, and `https://` starts a URL.
        let is_password =
            !password.starts_with("//") && !password.bytes().all(|byte| byte.is_ascii_digit());
        return is_password.then_some(name.len() + 1);
    }
    let is_flag = flag.starts_with('-') && !flag.starts_with("--no-") && !flag.contains('=');
    (is_flag && may_name_a_secret(flag)).then_some(0)
}

/// Whether a variable's name or value shows a secret. In a list of paths, `auth:` names none.
pub(crate) fn is_secret_variable(name: &str, value: &str) -> bool {
    is_suspect_variable(name) || (!value.starts_with('/') && mask_text(value) != value)
}

/// The password of the first `https://user:password@host` in `text`.
pub(crate) fn password_in_url(text: &str) -> Option<&str> {
    in_urls(text).find(|place| text[..place.start].ends_with(':')).map(|place| &text[place])
}

fn in_urls(text: &str) -> impl Iterator<Item = Range<usize>> {
    text.match_indices("://").filter_map(|(at, mark)| {
        let start = at + mark.len();
        let authority =
            text[start..].split(|c: char| c.is_whitespace() || "/?#".contains(c)).next()?;
        let (user, _) = authority.rsplit_once('@')?;
        // On the web a name without a password is a token.
        let is_web = text[..at].trim_end_matches('s').ends_with("http");
        let name = user.find(':').map(|colon| colon + 1).or(is_web.then_some(0))?;
        Some(start + name..start + user.len())
    })
}

/// The password of `name:password@host`, without a scheme. `name:tag@sha256:...` is an image.
fn in_logins(text: &str) -> impl Iterator<Item = Range<usize>> {
    text.split_whitespace().filter(|word| !word.contains("://")).filter_map(|word| {
        let (login, host) = word.rsplit_once('@')?;
        let (_, password) = login.split_once(':').filter(|_| !host.starts_with("sha256:"))?;
        Some(offset_in(text, password)..offset_in(text, password) + password.len())
    })
}

fn after_flags(text: &str) -> impl Iterator<Item = Range<usize>> {
    let offset = |word: &str| offset_in(text, word);
    let pairs = text.split_whitespace().zip(text.split_whitespace().skip(1));
    pairs.filter_map(move |(flag, word)| {
        let skipped = secret_start(flag, word)?;
        let value = value_at(text, offset(word));
        Some(value.start.max(offset(word) + skipped)..value.end)
    })
}

fn after_names(text: &str) -> Vec<Range<usize>> {
    let in_name = |c: char| c.is_ascii_alphanumeric() || "-_".contains(c);
    let mut secrets: Vec<Range<usize>> = Vec::new();
    for (at, _) in text.match_indices(['=', ':', '%']) {
        let Some(sign) = ASSIGNMENTS.iter().find(|sign| text[at..].starts_with(**sign)) else {
            continue;
        };
        // `"name" :` and `user[name]=`
        let quoted =
            QUOTES.iter().find_map(|quote| text[..at].trim_end_matches(' ').strip_suffix(quote));
        let before = quoted.unwrap_or(&text[..at]).trim_end_matches(']');
        let name = before[before.trim_end_matches(in_name).len()..].to_ascii_lowercase();
        if secrets.last().is_some_and(|last| at < last.end) || !may_name_a_secret(&name) {
            continue;
        }
        let after = &text[at + sign.len()..];
        let after = if *sign == ":" { after.trim_start_matches(' ') } else { after };
        let mut value = value_at(text, text.len() - after.len());
        let is_scheme =
            name.ends_with("authorization") || text[value.clone()].eq_ignore_ascii_case("bearer");
        if is_scheme && text[value.end..].starts_with(' ') {
            value.end = value_at(text, value.end + 1).end;
        }
        // A cookie header goes on for as long as pairs follow.
        while name.ends_with("cookie")
            && text[value.clone()].ends_with(';')
            && text[value.end..].starts_with(' ')
        {
            let next = value_at(text, value.end + 1);
            if !text[next.clone()].contains('=') {
                break;
            }
            value.end = next.end;
        }
        secrets.push(value);
    }
    secrets
}

/// The value that starts at `start`: the inside of its quotes, a whole object, or else one word.
fn value_at(text: &str, start: usize) -> Range<usize> {
    let rest = &text[start..];
    if let Some(quote) = QUOTES.iter().find(|quote| rest.starts_with(**quote)) {
        let inside = &rest[quote.len()..];
        let mut closers = inside.match_indices(quote).map(|(at, _)| at);
        if let Some(length) = closers.find(|at| !inside[..*at].ends_with('\\')) {
            return start + quote.len()..start + quote.len() + length;
        }
    }
    let mut objects = serde_json::Deserializer::from_str(rest).into_iter::<serde::de::IgnoredAny>();
    if rest.starts_with(['{', '[']) && matches!(objects.next(), Some(Ok(_))) {
        return start..start + objects.byte_offset();
    }
    start..start + rest.find(char::is_whitespace).unwrap_or(rest.len())
}

/// Whether `value` has a long run of letters and digits, as a key in a webhook's URL is.
pub(crate) fn holds_key(value: &str) -> bool {
    const MIN_KEY_BYTES: usize = 20;
    let mut runs = value.split(|c: char| !c.is_ascii_alphanumeric());
    runs.any(|run| run.len() >= MIN_KEY_BYTES && run.contains(|c: char| c.is_ascii_digit()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_secret_is_masked_where_it_stands() {
        for (text, masked) in [
            ("token=a a", "token=# a"),
            ("DB_PASS=a&b rm -r c", "DB_PASS=# rm -r c"),
            ("user=me&password=a", "user=me&password=#"),
            ("user%3Dme%26password%3Da", "user%3Dme%26password%3D#"),
            (
                r#"{"user": "me", "password": "a \" b", "n": 1}"#,
                r##"{"user": "me", "password": "#", "n": 1}"##,
            ),
            (r#"{\"apiKey\":\"a b\"}"#, r##"{\"apiKey\":\"#\"}"##),
            (r#"{"auth": {"id": "a"}, "n": 1}"#, r#"{"auth": #, "n": 1}"#),
            ("Authorization: Bearer a b", "Authorization: # b"),
            ("Authorization: AWS4 a", "Authorization: #"),
            ("user[password]=a", "user[password]=#"),
            (r#"{"token" : "a"}"#, r##"{"token" : "#"}"##),
            ("--proxy=me:a@host:80", "--proxy=me:#@host:80"),
            ("X-Api-Key: a", "X-Api-Key: #"),
            ("Cookie: a=1; b=2; rm c", "Cookie: # rm c"),
            (
                "pg://me:a@b@db/x https://a@host ssh://git@host",
                "pg://me:#@db/x https://#@host ssh://git@host",
            ),
            ("get -u me:a --token 'b c' d", "get -u me:# --token '#' d"),
        ] {
            assert_eq!(mask_text(text), masked.replace('#', MASK));
        }
    }

    #[test]
    fn other_text_stays() {
        for text in [
            "a=b token",
            "http://db:80/@a",
            "-u 1000:1000",
            "--token-file f",
            "é:é=%",
            "git@host:a",
            "app:1@sha256:0f",
            "token=",
        ] {
            assert_eq!(mask_text(text), text);
        }
    }

    #[test]
    fn only_a_flag_before_the_separator_marks_the_next_word() {
        let words = ["--token", "a b", "--secret=c d", "-u", "me:e", "--", "--token", "f"]
            .map(String::from);
        let masked = "--token # --secret=# -u me:# -- --token f".replace('#', MASK);
        assert_eq!(mask_words(&words).join(" "), masked);
    }
}
