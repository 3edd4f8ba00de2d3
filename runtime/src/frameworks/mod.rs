//! The libraries and notations in which programs are written, one module each.
mod clap;
mod cobra;

pub(crate) use clap::enrich_clap;
pub(crate) use cobra::enrich_cobra;
