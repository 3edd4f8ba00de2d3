//! A server's options: as they were typed, and resolved into the part that each consumer needs.
mod folders;
mod options;
mod resolve;
mod settings;

#[cfg(feature = "install")]
pub(crate) use folders::cache_folder;
pub(crate) use folders::{ENTRY_FILE_VARIABLE, PROJECT_VARIABLE, current_folder};
pub(crate) use options::{ListingMode, Options, SourceChoice, WrapOptions};
pub(crate) use resolve::Resolved;
pub(crate) use settings::{
    CommandSettings, Environment, HttpSettings, JobSettings, KernelLimits, OwnerRules,
    ServerSettings,
};
