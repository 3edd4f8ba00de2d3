//! clap.
mod completions;
mod zsh;

pub(crate) use completions::enrich_clap;
