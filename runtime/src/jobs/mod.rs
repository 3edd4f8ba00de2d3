//! An admitted call, from its turn in the queue to the end of its process.
mod confinement;
#[cfg(any(windows, test))]
mod expansion;
mod no_editor;
mod queue;
mod read_rules;
mod runner;
mod supervise;

pub(crate) use confinement::obstacle;
#[cfg(feature = "wrap")]
pub(crate) use confinement::obstacle_to_roots;
pub use queue::{NoTurn, Queue, Turn};
pub(crate) use runner::{Job, Runner};
