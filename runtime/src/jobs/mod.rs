//! An admitted call, from its turn in the queue to the end of its process.
mod confinement;
mod no_editor;
mod queue;
mod runner;
mod supervise;

pub use queue::{NoTurn, Queue, Turn};
pub(crate) use runner::{Job, Runner};
