//! Learns another program by running it: from its parser objects or its help, through the cache.

mod answers;
mod cache;
mod comparison;
mod discovery;
mod enrichment;
mod finishing;
mod help_page;
mod in_project;
mod installation;
mod knowledge;
mod learner;
mod man_path;
mod manual;
mod observations;
mod own_files;
mod pace;
mod parts;
mod readers;
mod tasks;
mod timeout;
mod walk;

pub(crate) use cache::cache_usage;
pub(crate) use discovery::Discovery;
pub(crate) use finishing::unconfined_notice;
pub(crate) use in_project::InProject;
pub(crate) use tasks::TaskSource;
pub use walk::read_command;
