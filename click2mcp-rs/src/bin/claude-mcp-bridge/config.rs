//! The owner's settings, from the environment.

use std::env::{self, VarError};
use std::fmt;

use anyhow::{Result, anyhow, bail, ensure};
use clap::ValueEnum;

use crate::claude::Toolset;

pub const HELP: &str = "\
Environment:
  CLAUDE_CLI_PATH                                 The Claude Code CLI [default: claude]
  CLAUDE_{QUERY,STRUCTURED,REVIEW,SEARCH}_MODEL   A command's model
  CLAUDE_DEFAULT_MODEL                            The model where that is not set
  CLAUDE_FALLBACK_MODEL                           The model once quota runs out, or `none` [default: haiku]
  CLAUDE_{QUERY,REVIEW,SEARCH}_EFFORT             A command's effort
  CLAUDE_{QUERY,STRUCTURED,REVIEW,SEARCH}_TOOLS   Claude's tools, among Read, Grep, Glob, WebSearch and WebFetch
  CLAUDE_BRIDGE_USE_API_KEY                       0 withholds ANTHROPIC_API_KEY, so that a login is used
  CLAUDE_MAX_BUDGET_USD                           The most that any one call may spend
  CLAUDE_MAX_CONCURRENT                           How many calls run at once [default: 3]";

#[derive(Clone, Copy, ValueEnum)]
pub enum Effort {
    Low,
    Medium,
    High,
    Xhigh,
    Max,
}

impl fmt::Display for Effort {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.to_possible_value().expect("no effort is hidden").get_name())
    }
}

/// What a tool uses unless the call says otherwise.
pub struct Defaults {
    pub model: String,
    pub effort: Option<Effort>,
    pub tools: Toolset,
}

pub struct Config {
    pub cli_path: String,
    pub passes_api_key: bool,
    pub query: Defaults,
    pub structured: Defaults,
    pub review: Defaults,
    pub search: Defaults,
    pub fallback_model: Option<String>,
    pub max_budget_usd: Option<f64>,
    pub max_concurrent: u16,
}

impl Config {
    pub fn from_env() -> Result<Self> {
        let shared_model = setting("CLAUDE_DEFAULT_MODEL", model_name)?;
        let model = |name: &str, built_in: &str| -> Result<String> {
            let chosen = setting(name, model_name)?.or_else(|| shared_model.clone());
            Ok(chosen.unwrap_or_else(|| built_in.into()))
        };
        let fallback = setting("CLAUDE_FALLBACK_MODEL", model_name)?.unwrap_or("haiku".into());
        Ok(Self {
            cli_path: setting("CLAUDE_CLI_PATH", |path| Ok(path.into()))?
                .unwrap_or("claude".into()),
            passes_api_key: setting("CLAUDE_BRIDGE_USE_API_KEY", switch)?.unwrap_or(true),
            query: Defaults {
                model: model("CLAUDE_QUERY_MODEL", "sonnet")?,
                effort: setting("CLAUDE_QUERY_EFFORT", effort)?,
                tools: tools("CLAUDE_QUERY_TOOLS", Toolset::files())?,
            },
            structured: Defaults {
                model: model("CLAUDE_STRUCTURED_MODEL", "sonnet")?,
                effort: None,
                tools: tools("CLAUDE_STRUCTURED_TOOLS", Toolset::files())?,
            },
            review: Defaults {
                model: model("CLAUDE_REVIEW_MODEL", "opus")?,
                effort: setting("CLAUDE_REVIEW_EFFORT", effort)?.or(Some(Effort::High)),
                tools: tools("CLAUDE_REVIEW_TOOLS", Toolset::files())?,
            },
            search: Defaults {
                model: model("CLAUDE_SEARCH_MODEL", "sonnet")?,
                effort: setting("CLAUDE_SEARCH_EFFORT", effort)?.or(Some(Effort::Medium)),
                tools: tools("CLAUDE_SEARCH_TOOLS", Toolset::web())?,
            },
            fallback_model: Some(fallback).filter(|name| !name.eq_ignore_ascii_case("none")),
            max_budget_usd: setting("CLAUDE_MAX_BUDGET_USD", dollars)?,
            max_concurrent: setting("CLAUDE_MAX_CONCURRENT", count)?.unwrap_or(3),
        })
    }
}

/// A variable's value. An empty one counts as unset, as client configurations often leave them.
fn setting<T>(name: &str, parse: impl Fn(&str) -> Result<T>) -> Result<Option<T>> {
    let parsed = match env::var(name) {
        Err(VarError::NotPresent) => return Ok(None),
        Err(error) => Err(error.into()),
        Ok(text) if text.trim().is_empty() => return Ok(None),
        Ok(text) => parse(text.trim()),
    };
    parsed.map(Some).map_err(|error| anyhow!("{name}: {error}"))
}

/// Here an empty variable means no tools, as it does for the npm package. To take it as unset would
/// grant what its owner has withheld.
fn tools(name: &str, built_in: Toolset) -> Result<Toolset> {
    match env::var_os(name) {
        None => Ok(built_in),
        Some(_) => Ok(setting(name, Toolset::parse)?.unwrap_or_default()),
    }
}

pub fn switch(text: &str) -> Result<bool> {
    match text.to_lowercase().as_str() {
        "1" | "true" | "yes" | "on" => Ok(true),
        "0" | "false" | "no" | "off" => Ok(false),
        // The text is not repeated, since it may be a key that was pasted in the wrong place.
        _ => bail!("the value is neither 1 nor 0"),
    }
}

/// Accepts aliases, full names and providers' identifiers, but nothing that resembles a flag.
pub fn model_name(name: &str) -> Result<String> {
    ensure!(
        !name.starts_with('-') && name.chars().all(|c| c.is_ascii_graphic()),
        "{name:?} is not a model; give an alias such as `sonnet`, or a model's full name"
    );
    Ok(name.into())
}

fn effort(text: &str) -> Result<Effort> {
    Effort::from_str(text, true)
        .map_err(|_| anyhow!("`{text}` is not one of low, medium, high, xhigh and max"))
}

fn dollars(text: &str) -> Result<f64> {
    let amount = text.parse().ok().filter(|amount: &f64| amount.is_finite() && *amount > 0.0);
    amount.ok_or_else(|| anyhow!("`{text}` is not an amount above 0, such as 0.50"))
}

fn count(text: &str) -> Result<u16> {
    let count = text.parse().ok().filter(|count| *count > 0);
    count.ok_or_else(|| anyhow!("`{text}` is not a whole number from 1 to {}", u16::MAX))
}
