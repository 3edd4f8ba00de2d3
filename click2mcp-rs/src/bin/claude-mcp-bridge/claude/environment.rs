//! Which of our variables the CLI may see. A name that ends in `*` is a prefix.

use std::env;
use std::ffi::OsString;

use cli2mcp::Redactor;

use crate::config::{Config, switch};

pub const API_KEY: &str = "ANTHROPIC_API_KEY";
pub const GATEWAY_TOKEN: &str = "ANTHROPIC_AUTH_TOKEN";
/// One `Name: value` on each line.
const GATEWAY_HEADERS: &str = "ANTHROPIC_CUSTOM_HEADERS";

const ALWAYS: &str = "
    ANTHROPIC_API_KEY ANTHROPIC_BASE_URL CLAUDE_CODE_OAUTH_TOKEN CLAUDE_CONFIG_DIR
    ANTHROPIC_AUTH_TOKEN ANTHROPIC_CUSTOM_HEADERS
    ANTHROPIC_BETAS CLAUDE_CODE_DISABLE_EXPERIMENTAL_BETAS
    ANTHROPIC_MODEL ANTHROPIC_DEFAULT_* ANTHROPIC_SMALL_FAST_MODEL*
    CLAUDE_CODE_USE_BEDROCK CLAUDE_CODE_USE_VERTEX CLAUDE_CODE_USE_FOUNDRY
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC CLAUDE_CODE_MAX_RETRIES
    AWS_REGION AWS_DEFAULT_REGION
    HOME PATH USER SHELL LANG TERM XDG_CONFIG_HOME
    HTTP_PROXY HTTPS_PROXY ALL_PROXY NO_PROXY http_proxy https_proxy all_proxy no_proxy
    NODE_EXTRA_CA_CERTS SSL_CERT_FILE SSL_CERT_DIR CLAUDE_CODE_CERT_STORE
    CLAUDE_CODE_CLIENT_CERT CLAUDE_CODE_CLIENT_KEY CLAUDE_CODE_CLIENT_KEY_PASSPHRASE";

/// Without these, a Windows program finds neither the network nor its settings.
const WINDOWS: &str = "SYSTEMROOT COMSPEC PATHEXT USERPROFILE APPDATA LOCALAPPDATA TEMP TMP";

/// The switch of each cloud provider, and what it lets through.
const PROVIDERS: [(&str, &str); 3] = [
    ("CLAUDE_CODE_USE_BEDROCK", "AWS_* ANTHROPIC_BEDROCK_* CLAUDE_CODE_SKIP_BEDROCK_AUTH"),
    (
        "CLAUDE_CODE_USE_VERTEX",
        "GOOGLE_APPLICATION_CREDENTIALS GOOGLE_CLOUD_* GCLOUD_PROJECT CLOUDSDK_CONFIG
         CLOUD_ML_REGION VERTEX_REGION_* ANTHROPIC_VERTEX_* CLAUDE_CODE_SKIP_VERTEX_AUTH",
    ),
    (
        "CLAUDE_CODE_USE_FOUNDRY",
        "AZURE_CLIENT_* AZURE_TENANT_ID AZURE_FEDERATED_TOKEN_FILE ANTHROPIC_FOUNDRY_*
         CLAUDE_CODE_SKIP_FOUNDRY_AUTH",
    ),
];

const CREDENTIAL_ENDINGS: [&str; 6] =
    ["_API_KEY", "_ACCESS_KEY", "_TOKEN", "_TOKEN_BEDROCK", "_SECRET", "_PASSPHRASE"];

pub fn allowed(config: &Config) -> impl Iterator<Item = (String, OsString)> {
    listed().filter(|(name, _)| config.passes_api_key || name != API_KEY)
}

/// The variable whose credential the CLI prefers to a login.
pub fn key_in_use(config: &Config) -> Option<&'static str> {
    let is_given =
        |key: &&str| allowed(config).any(|(name, value)| name == *key && !value.is_empty());
    [GATEWAY_TOKEN, API_KEY].into_iter().find(is_given)
}

fn listed() -> impl Iterator<Item = (String, OsString)> {
    let providers = PROVIDERS.iter().filter(|(switch, _)| is_on(switch)).map(|(_, names)| *names);
    let lists = providers.chain([ALWAYS]).chain(cfg!(windows).then_some(WINDOWS));
    let patterns: Vec<_> = lists.flat_map(str::split_whitespace).collect();
    env::vars_os().filter_map(move |(name, value)| {
        let name = name.into_string().ok()?;
        let name = if cfg!(windows) { name.to_uppercase() } else { name };
        let matches = |pattern: &&str| match pattern.strip_suffix('*') {
            Some(prefix) => name.starts_with(prefix),
            None => name == *pattern,
        };
        patterns.iter().any(matches).then_some((name, value))
    })
}

/// The secrets that the CLI may be given, and so might repeat.
pub fn credentials() -> impl Iterator<Item = String> {
    let named = listed()
        .filter(|(name, _)| CREDENTIAL_ENDINGS.iter().any(|ending| name.ends_with(ending)))
        .filter_map(|(_, value)| value.into_string().ok());
    named.chain(header_values(&env::var(GATEWAY_HEADERS).unwrap_or_default()))
}

/// A gateway names its headers as it likes, so any value may be a secret.
fn header_values(headers: &str) -> Vec<String> {
    let values = headers.lines().map(|line| line.split_once(':').map_or(line, |it| it.1).trim());
    values.flat_map(Redactor::secrets_in_header).collect()
}

fn is_on(name: &str) -> bool {
    env::var(name).is_ok_and(|value| switch(value.trim()).unwrap_or(false))
}
