//! Tells secrets by their names.

const SECRET_ENDINGS: &[&str] =
    &["password", "passwd", "passphrase", "secret", "token", "credential", "authorization"];
/// What makes a secret of a "key".
const KEY_KINDS: &[&str] = &["api", "access", "secret", "private", "auth", "license", "signing"];
/// A name that ends in one of these words often holds a secret.
const SUSPECT_WORDS: &[&str] = &["pass", "pw", "pwd", "auth", "cookie", "bearer"];

/// Whether a flag, label or variable names a secret itself, as `--api-key` does and
/// `--token-file` does not.
pub(crate) fn names_a_secret(name: &str) -> bool {
    let name = name.to_lowercase().replace(['-', '_'], "");
    let name = name.strip_suffix('s').unwrap_or(&name);
    let (stem, endings) = match name.strip_suffix("key") {
        Some(stem) => (stem, KEY_KINDS),
        None => (name, SECRET_ENDINGS),
    };
    endings.iter().any(|ending| stem.ends_with(ending))
}

/// Whether a value that goes by this name must not be written down.
pub(crate) fn may_name_a_secret(name: &str) -> bool {
    names_a_secret(name) || is_suspect_name(name)
}

/// Whether a placeholder says that the value is or holds a secret, as `user:password` does.
pub(crate) fn shows_a_secret(label: &str) -> bool {
    label.split(|c: char| !c.is_alphanumeric() && !"-_".contains(c)).any(names_a_secret)
}

/// Whether a flag or label may name a secret, as `--db-pass` does.
pub(crate) fn is_suspect_name(name: &str) -> bool {
    let last_word = name.rsplit(['-', '_']).next().unwrap_or(name);
    SUSPECT_WORDS.iter().any(|word| last_word.eq_ignore_ascii_case(word))
}

/// Whether any word of a variable's name hints at a secret, as in `SSHPASS` and `STRIPE_KEY_2`.
pub(crate) fn is_suspect_variable(name: &str) -> bool {
    let hints = |word: &str| {
        names_a_secret(word)
            || word == "pat"
            || SUSPECT_WORDS.iter().chain(&["key", "keys"]).any(|ending| word.ends_with(ending))
    };
    !matches!(name, "PWD" | "OLDPWD") && name.to_lowercase().split('_').any(hints)
}

/// The variable that holds the server's own bearer token, which no child may see.
pub(crate) const TOKEN_VARIABLE: &str = "CLI2MCP_TOKEN";

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_end_of_a_name_tells() {
        for name in ["--apiKey", "AWS_SECRET_ACCESS_KEY", "private_key", "credentials", "--token"] {
            assert!(names_a_secret(name), "{name}");
        }
        for name in ["--token-file", "--sort-key", "key", "--password-stdin", ""] {
            assert!(!names_a_secret(name), "{name}");
        }
    }
}
