//! A server's options: as they were typed, and resolved into the part that each consumer needs.
mod cache_folder;
mod options;
mod resolve;
mod settings;

pub(crate) use cache_folder::cache_folder;
pub(crate) use options::{ListingMode, Options, SourceChoice, WrapOptions};
pub(crate) use resolve::Resolved;
pub(crate) use settings::{
    CommandSettings, Environment, HttpSettings, JobSettings, KernelLimits, OwnerRules,
    ServerSettings,
};
