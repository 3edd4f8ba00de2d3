//! Learns another program by running it: from its parser objects or its help, through the cache.
mod cache;
mod discovery;
mod enrichment;
mod installation;
mod learner;
mod man_path;
mod manual;
mod own_files;
mod readers;
mod walk;

pub(crate) use discovery::{Discovery, unconfined_notice};
pub use walk::read_command;
