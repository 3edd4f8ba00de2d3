//! The headers that go with every request, and the secrets in them.

use cli2mcp::{Error, Redactor};
use reqwest::header::{
    ACCEPT_ENCODING, AUTHORIZATION, CONNECTION, CONTENT_ENCODING, CONTENT_LENGTH, CONTENT_TYPE,
    HeaderMap, HeaderName, HeaderValue, TRANSFER_ENCODING,
};

use crate::config::Config;

/// These say how a body travels, and a wrong one would garble it.
const RESERVED: [HeaderName; 6] = [
    ACCEPT_ENCODING,
    CONNECTION,
    CONTENT_ENCODING,
    CONTENT_LENGTH,
    CONTENT_TYPE,
    TRANSFER_ENCODING,
];

pub struct Headers {
    pub map: HeaderMap,
    pub secrets: Vec<String>,
}

impl Headers {
    pub fn new(config: &Config) -> Result<Self, Error> {
        let (mut map, mut secrets) = (HeaderMap::new(), Vec::new());
        for (index, line) in config.headers()?.enumerate() {
            // The line itself may be a secret, so only its place is named.
            let (name, value) = parse(line).ok_or_else(|| {
                let number = index + 1;
                Error::new(format!("header {number} of --header or SOUND_SUITE_HEADERS is invalid"))
                    .hint("write it like `X-Team: legal`, with a value and no control characters")
            })?;
            if RESERVED.contains(&name) {
                return Err(Error::new(format!("the bridge decides the {name} header itself"))
                    .hint("remove it from --header or SOUND_SUITE_HEADERS"));
            }
            secrets.extend(Redactor::secrets_in_header(&String::from_utf8_lossy(value.as_bytes())));
            map.append(name, value);
        }

        if let Some(key) = config.key() {
            if map.contains_key(AUTHORIZATION) {
                return Err(Error::new("MCP_API_KEY and a header both set Authorization")
                    .hint("remove one of them"));
            }
            let bearer = sensitive(&format!("Bearer {key}")).ok_or_else(|| {
                Error::new("MCP_API_KEY holds a control character").hint("copy the key again")
            })?;
            map.insert(AUTHORIZATION, bearer);
            secrets.push(key.to_owned());
        }
        let session = format!("bridge-{}-{}", config.profile()?, uuid::Uuid::new_v4());
        map.entry("mcp-session-id")
            .or_insert(session.parse().expect("a profile and a UUID are ASCII"));
        Ok(Self { map, secrets })
    }
}

fn parse(line: &str) -> Option<(HeaderName, HeaderValue)> {
    let (name, value) = line.split_once(':')?;
    let value = Some(value.trim()).filter(|value| !value.is_empty())?;
    Some((name.trim().parse().ok()?, sensitive(value)?))
}

fn sensitive(text: &str) -> Option<HeaderValue> {
    let mut value = HeaderValue::try_from(text).ok()?;
    value.set_sensitive(true);
    Some(value)
}
