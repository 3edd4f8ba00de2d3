//! Reads the options out of a manual page.
mod escapes;
mod mdoc;
mod options;
pub(crate) mod roff;

use crate::model::Opt;
pub(crate) use options::overlap;

/// The options that the source of a page describes.
pub(crate) fn documented_options(source: &str) -> Vec<Opt> {
    options::options(&roff::parse(source).entries)
}
