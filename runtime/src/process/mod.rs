//! Starts processes, never through a shell, and sees them through to their end.

#[cfg(feature = "wrap")]
mod active_probes;
mod child;
pub(crate) mod credentials;
#[cfg(feature = "wrap")]
mod isolation;
mod launcher;
mod locate;
#[cfg(feature = "wrap")]
mod probe;
mod pump;
mod python;
mod remote;
mod run;
mod scratch;
#[cfg(feature = "wrap")]
mod shims;
mod stream;
mod tree;
#[cfg(windows)]
mod windows_variables;

#[cfg(feature = "wrap")]
pub(crate) use active_probes::{probes_stopped, stop_probes};
pub(crate) use launcher::{Launcher, Start, anchor_arguments, join_launcher, split_launcher};
pub use locate::find;
pub(crate) use locate::program_name;
#[cfg(feature = "wrap")]
pub(crate) use probe::{Answer, Attempt, Probe, Prober, why_unconfined};
pub(crate) use python::EntryPoint;
pub(crate) use run::Cleanup;
pub use run::{Ending, Process, Wanted};
pub(crate) use scratch::{Scratch, temporary_variables};
#[cfg(feature = "wrap")]
pub(crate) use shims::is_python_launcher;
pub use stream::Stream;
