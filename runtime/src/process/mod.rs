//! The one place that starts processes, never through a shell.

mod child;
#[cfg(feature = "wrap")]
mod isolation;
mod launcher;
#[cfg(feature = "wrap")]
mod probe;
mod pump;
mod remote;
mod scratch;
mod tree;

pub use child::Child;
pub use launcher::{Launcher, find};
pub(crate) use launcher::{Start, split_launcher};
#[cfg(feature = "wrap")]
pub use probe::{Answer, Probe, Prober, stop_probes};
#[cfg(feature = "wrap")]
pub(crate) use probe::{probes_stopped, why_unconfined};
pub(crate) use pump::Pump;
pub(crate) use scratch::Scratch;

/// The variable that holds the server's own bearer token, which no child may see.
pub(crate) const TOKEN_VARIABLE: &str = "CLI2MCP_TOKEN";
