//! Masks secrets by their shape in what a model says, without damaging hashes, paths or code.

use std::sync::LazyLock;

use regex::{Captures, Regex};
use serde_json::Value;

use super::mask::replace_all;
use super::redactor::Redactor;

/// A shorter value would match ordinary words.
const MIN_SECRET_CHARS: usize = 8;
/// How the name of a secret ends.
const SECRET_NAME: &str = "(?i:token|secret|password|passwd|(?:api|access|secret)[_-]?key)";

/// A pattern with a group `secret`, and the test that a match must pass to be masked.
type Rule = (Regex, fn(&Captures<'_>) -> bool);

static RULES: LazyLock<[Rule; 10]> = LazyLock::new(|| {
    let assigned = format!(r#"(?<name>{SECRET_NAME})\\?["']?(?<sign>[ \t]*(?::=|[:=])[ \t]*)"#);
    let assignment = format!(r#"{assigned}(?<quote>\\?["'])?"#)
        + r"(?<secret>[A-Za-z0-9_][A-Za-z0-9_.+/~-]{7,}=*)(?<call>[(\[])?";
    // After the quote that ends a string, as in `"token="+name+"&"`, comes space or punctuation.
    let quoted = |quote: &str, inside: &str| {
        regex(&format!(r#"{assigned}{quote}(?<secret>[^\s"'\\)\]}},;.+]{inside}*){quote}"#))
    };
    let unquoted = |start: &str| {
        regex(&format!(r#"{start}(?<secret>[^\s"'`\\&|;,<>()\[\]]+)(?<call>[(\[])?"#))
    };
    [
        (regex(r"(?<secret>sk-ant-[A-Za-z0-9_-]{4,})"), |_| true),
        (
            regex(r#"://[^\s/:@]*:(?<secret>[^\s/@${<][^\s/@{<]*(?:@[^\s/@"'`,;?|)\]]+)*)@"#),
            has_opaque_secret,
        ),
        (
            regex(r"(?i:bearer)[ \t]+(?<secret>[A-Za-z0-9_.+/~-]{7,}[A-Za-z0-9_]=*)"),
            has_opaque_secret,
        ),
        (regex(&assignment), is_assigned_secret),
        (quoted("\"", r#"(?:[^"\\\n]|\\.)"#), has_literal_secret),
        (quoted("'", r"(?:[^'\\\n]|\\.)"), has_literal_secret),
        (quoted(r#"\\""#, r#"[^"\\\n]"#), has_literal_secret),
        (unquoted(&format!("(?<name>{SECRET_NAME})=")), |found| {
            let is_variable = !found["name"].contains(char::is_lowercase);
            is_variable && found.name("call").is_none() && has_literal_secret(found)
        }),
        (unquoted(r"(?i:password|passwd)[ \t]*[:=][ \t]*"), is_bare_password),
        (regex(r"(?<digest>sha\d+-|h1:|base64,)?(?<secret>[A-Za-z0-9+/]{40,}=*)"), |found| {
            found.name("digest").is_none() && is_random_base64(&found["secret"])
        }),
    ]
});

impl Redactor {
    /// Like [`text`](Self::text), and also without whatever has the shape of a credential.
    pub fn prose(&self, text: &str) -> String {
        let text = self.text(text);
        let places = RULES.iter().flat_map(|(pattern, is_secret)| {
            pattern
                .captures_iter(&text)
                .filter(is_secret)
                .filter_map(|found| Some(found.name("secret")?.range()))
        });
        replace_all(&text, places, self.mask())
    }

    /// The same for the strings of a JSON text. It stays valid, and its numbers keep every digit.
    pub fn prose_in_json(&self, json: &str) -> String {
        static STRING: LazyLock<Regex> = LazyLock::new(|| {
            regex(&format!(r#"(?<key>"[\w-]*{SECRET_NAME}"\s*:\s*)?(?<string>"(?:[^"\\]|\\.)*")"#))
        });
        let mask = |found: &Captures<'_>| {
            let key = found.name("key").map_or("", |key| key.as_str());
            let Ok(text) = serde_json::from_str::<String>(&found["string"]) else {
                return self.prose(&found[0]);
            };
            let is_secret = !key.is_empty() && is_opaque(&text);
            format!(
                "{key}{}",
                Value::from(if is_secret { self.mask().into() } else { self.prose(&text) })
            )
        };
        STRING.replace_all(json, mask).into_owned()
    }
}

fn has_opaque_secret(found: &Captures<'_>) -> bool {
    is_opaque(&found["secret"])
}

/// Tells `password: P@ssw0rd` from `password: form.password2!`, by a sign that no name has inside it.
fn is_bare_password(found: &Captures<'_>) -> bool {
    let mut inside = found["secret"].trim_end_matches('!').chars().skip(1);
    inside.any(|c| "@!#$%".contains(c)) && has_literal_secret(found)
}

/// Tells `P@ssw0rd2024!` from a sentence, and from what only says where a secret is or how it looks.
fn has_literal_secret(found: &Captures<'_>) -> bool {
    static REFERENCE: LazyLock<Regex> = LazyLock::new(|| {
        let variable = r"^\$(?:[A-Z][A-Z\d]+\b|\w*_)|^%\w+%$";
        let template = r"[$%#][({]|\{\{|\{[\w.]*\}|^<.*>$";
        let (place, pattern) = (r"^[.~]*/|^\w+://|^[A-Za-z]:\\", r"\[\w-\w");
        let versions = r"^[\^~<>=]+\d+\.[\dx]";
        regex(&[variable, template, place, pattern, versions].join("|"))
    });
    let value = &found["secret"];
    value.split(' ').next().is_some_and(is_opaque) && !REFERENCE.is_match(value)
}

/// Tells `token = "a1b2c3d4"` and `TOKEN=a1b2c3d4` from `token = lexer.next_token`.
fn is_assigned_secret(found: &Captures<'_>) -> bool {
    static WORDS: LazyLock<Regex> = LazyLock::new(|| {
        let words = r"(?:[A-Z]?[a-z]+|[A-Z]{2,}|[_./])";
        regex(&format!(r"^{words}+(?:\d{{1,3}}{words}*)?$"))
    });
    let value = &found["secret"];
    let is_variable = !found["name"].contains(char::is_lowercase);
    let is_setting = &found["sign"] == "=" && (is_variable || !value.contains(['_', '.']));
    let is_literal = found.name("quote").is_some() || is_setting;
    found.name("call").is_none() && is_opaque(value) && (is_literal || !WORDS.is_match(value))
}

/// Whether this could be a credential, and not a word or a placeholder such as `YOUR_TOKEN`.
fn is_opaque(value: &str) -> bool {
    let has_digit = value.contains(|c: char| c.is_ascii_digit());
    // In Chinese or Japanese a whole sentence has no space.
    let length = value.chars().filter(|c| c.len_utf8() <= 2).count();
    let is_long_run = length >= 20 && value.chars().all(|c| c.is_ascii_alphabetic());
    let is_phrase = length >= 16 && value.contains('-');
    length >= MIN_SECRET_CHARS && !value.contains(' ') && (has_digit || is_long_run || is_phrase)
}

/// Words and hashes make up most of a long name or path, and little of random data.
fn is_random_base64(run: &str) -> bool {
    static READABLE: LazyLock<Regex> =
        LazyLock::new(|| regex("[0-9a-fA-F]{16,}|[A-Z]{10,}|[A-Z]?[a-z]{3,}"));
    let readable: usize = READABLE.find_iter(run).map(|part| part.len()).sum();
    run.contains(char::is_uppercase)
        && run.contains(char::is_lowercase)
        && readable * 5 < run.len() * 3
}

fn regex(pattern: &str) -> Regex {
    Regex::new(pattern).expect("the pattern is valid")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::secrets::mask::MASK;

    #[test]
    fn secrets_are_masked() {
        for (before, secret, after) in [
            ("the key ", "sk-ant-api03-Ab_c-123", "."),
            ("Authorization: Bearer ", "eyJhbGciOi.J9x-y_z", "."),
            ("bearer ", "abcdefghijklmnopqrstuvwxyz", ""),
            ("Bearer ", "correct-horse-battery", ""),
            ("token=", "supersecretvalue123", "&page=2"),
            ("token: ", "ghp_16C7e42F292c6912E7710c8", ""),
            ("token = ", "0123456789abcdef0123456789abcdef01234567", ""),
            ("export API_TOKEN=", "my_secret_123", ""),
            (r#"{"accessToken": ""#, "letmein99", r#""}"#),
            ("password = '", "hunter2hunter2", "'"),
            ("http://me:", "hunter222", "@proxy.example:8080"),
            ("redis://:", "s3cretPass99", "@db"),
            ("redis://app:", "P@ssw0rd2024", "@db/0?owner=a@b"),
            ("password = \"", "P@ssw0rd2024!", "\" # the \"old\" one"),
            ("password=\"", r#"Summer2024!x\"yz #1"#, "\", user=\"me\""),
            ("'secret': '", "$ecret\"2024", "'"),
            (r#"{\"password\": \""#, "#Summer2024!", r#"\"}"#),
            ("DB_PASSWORD=", "Summer2024!xyz#1", " ./run"),
            ("postgres://app:", "Pa$$w0rd2024", "@db/x"),
            ("|redis://app:", "pass1234", "@db|ops@example.com|"),
            ("  password: ", "P@ssw0rd2024!", "\n"),
            ("mysql --password=", "Summer2024!xyz#1", " shop"),
            ("password = '", "пароль2024", "'"),
            ("it is ", "q7Zr/K2mVx9+LpA4sTb8WnE1cYd6HuJ0gFo3RiXe", " here"),
            ("", "dGhpcyBpcyBub3QgYSByZWFsIHNlY3JldCBhdCBhbGw=", ""),
        ] {
            assert_eq!(
                Redactor::default().prose(&[before, secret, after].concat()),
                [before, MASK, after].concat()
            );
        }
    }

    #[test]
    fn hashes_paths_and_code_are_left_alone() {
        for text in [
            "commit 9fceb02d0ae598e95dc970b74767f19372d61af8",
            "E3B0C44298FC1C149AFBF4C8996FB92427AE41E4649B934CA495991B7852B855",
            "https://example.com/Owner/Repo/commit/9fceb02d0ae598e95dc970b74767f19372d61af8",
            "sessionId: 169eb8a5-ff71-4ec4-a8f9-16ba60af34b4",
            "src/main/java/com/example/oauth2/client/HttpClientFactory.java",
            "AbstractSingletonProxyFactoryBeanWithOAuth2SupportForV2",
            r#""integrity": "sha512-q7Zr/K2mVx9+LpA4sTb8WnE1cYd6HuJ0gFo3RiXe==""#,
            "let token = lexer.next_token(); token = tokens2000[0]; token = sha256_digest",
            "token: Uint8Array, secret: Base64String, max_tokens=100000000",
            "connect(token=self.oauth2_token, password=password, api_key=load_key_v2())",
            r#"token = "YOUR_TOKEN_HERE"; Bearer ${token}; uses Bearer authentication."#,
            "https://user:pass@example.com/python/typeshed/blob/main/CONTRIBUTING.md",
            "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/",
            "postgres://app:${PASSWORD}@db and http://localhost:8080/@scope",
            r#"password = input(); password = input("Password: ").strip()+salt2("x")"#,
            r#"url = "?token="+token2+"&page=2"; token: "expected 3 more items""#,
            r#"password: "${DB_PASSWORD_2}", token = "$TOKEN_V2", secret: '{{vault.key1}}'"#,
            r#"api_key = "<your-api-key-goes-here>"; token = "[a-z0-9]{32}""#,
            r#"secret = "/run/secrets/db1"; token = "https://example.com/oauth2/token""#,
            "TOKEN=$(cat key1.txt) SECRET=${SECRET_V2} PASSWORD=$db_password2 TOKEN=tokens2000[0]",
            "http://[::1]:8080/@scope and tcp://:8080",
            r#""invalidToken": "Недействительный токен", "password": "密码长度至少为8位""#,
            r#""auth-token": "^4.0.0-beta.1", "jsonwebtoken": ">=8.5.1,<9", secret = "C:\keys\db1.txt""#,
            "password: form.password2!, password = $password2; password: env.DB_PASSWORD!!",
            &"/".repeat(80),
        ] {
            assert_eq!(Redactor::default().prose(text), text);
        }
    }

    #[test]
    fn json_stays_valid_and_keeps_its_numbers() {
        let json = |secret: &str, blob: &str| {
            format!(
                r#"{{"n":12345678901234567890123,"token":"{secret}","text":"a \"b\"\n{blob}"}}"#
            )
        };
        let leaky = json("letmein99", "q7Zr/K2mVx9+LpA4sTb8WnE1cYd6HuJ0gFo3RiXe");
        assert_eq!(Redactor::default().prose_in_json(&leaky), json(MASK, MASK));
    }
}
