//! The one place that starts processes, never through a shell.

mod child;
mod confinement;
mod editor;
#[cfg(feature = "wrap")]
mod isolation;
mod launcher;
#[cfg(feature = "wrap")]
mod probe;
mod pump;
mod remote;
mod runner;
mod scratch;
mod supervise;
mod tree;

pub use child::Child;
pub use launcher::Launcher;
pub(crate) use launcher::{quote, split as split_launcher};
#[cfg(feature = "wrap")]
pub use probe::{Answer, Probe, Prober, stop_probes};
#[cfg(feature = "wrap")]
pub(crate) use probe::{probes_stopped, why_unconfined};
pub use runner::{Job, Runner};

/// The variable that holds the server's own bearer token, which no child may see.
pub(crate) const TOKEN_VARIABLE: &str = "CLI2MCP_TOKEN";
