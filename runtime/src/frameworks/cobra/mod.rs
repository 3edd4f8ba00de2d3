//! cobra, with pflag.
mod completions;

pub(crate) use completions::enrich_cobra;
