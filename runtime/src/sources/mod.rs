//! The sources of a command model.

#[cfg(feature = "wrap")]
mod cache;
pub mod clap;
#[cfg(feature = "wrap")]
mod completions;
#[cfg(feature = "wrap")]
mod discovery;
#[cfg(feature = "wrap")]
mod gaps;
#[cfg(feature = "wrap")]
pub mod help;
#[cfg(feature = "wrap")]
mod installation;
#[cfg(feature = "wrap")]
mod manual;
#[cfg(feature = "wrap")]
pub(crate) mod native;
#[cfg(feature = "wrap")]
mod own_files;
#[cfg(feature = "wrap")]
mod survey;
#[cfg(feature = "wrap")]
mod trials;

#[cfg(feature = "wrap")]
pub use discovery::Discovery;
#[cfg(feature = "wrap")]
pub(crate) use discovery::unconfined_notice;
