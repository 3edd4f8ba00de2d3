//! The bearer token, which is always required.

use std::path::Path;

use subtle::ConstantTimeEq;

use crate::Error;
use crate::secrets::{TOKEN_VARIABLE, random_word};

pub(super) struct Token(String);

/// The token from `--token-file`, else from the environment, else a new one that is shown once.
pub(super) fn choose(file: Option<&Path>) -> Result<Token, Error> {
    let (origin, text) = match (file, std::env::var_os(TOKEN_VARIABLE)) {
        (Some(path), _) => {
            let text = std::fs::read_to_string(path).map_err(|error| {
                Error::new(format!("cannot read the token file {}: {error}", path.display()))
                    .hint("it should be a UTF-8 file that holds the token alone")
            })?;
            (path.display().to_string(), text)
        }
        (None, Some(text)) => (TOKEN_VARIABLE.to_owned(), text.to_string_lossy().into_owned()),
        (None, None) => {
            let token = random_word::<24>();
            eprintln!(
                "bearer token (shown once; set {TOKEN_VARIABLE} or --token-file to choose one): {token}"
            );
            return Ok(Token(token));
        }
    };
    let token = text.trim_start_matches('\u{feff}').trim();
    if token.is_empty() || !token.bytes().all(|byte| byte.is_ascii_graphic()) {
        return Err(Error::new(format!("{origin} holds no usable token")).hint(
            "a token is one word of visible ASCII, such as the output of `openssl rand -hex 24`",
        ));
    }
    Ok(Token(token.to_owned()))
}

impl Token {
    /// Whether the value of an `Authorization` header carries this token.
    pub fn is_in(&self, header: &str) -> bool {
        header.split_once(' ').is_some_and(|(scheme, offered)| {
            scheme.eq_ignore_ascii_case("bearer")
                && offered.trim().as_bytes().ct_eq(self.0.as_bytes()).into()
        })
    }
}
