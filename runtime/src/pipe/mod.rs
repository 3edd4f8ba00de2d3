//! Filters for a call's output, in a shell's words.

use crate::refusal::Refusal;

/// What a model reads about the parameter. It is repeated in every tool.
pub(crate) const DESCRIPTION: &str = "Filter stdout: grep, head, tail, wc, sort, uniq, jq";

/// The stages of a `pipe`, checked.
pub(crate) struct Pipe;

impl Pipe {
    /// A refusal's cause lacks its subject, which is the parameter's name.
    pub fn parse(_text: &str) -> Result<Self, Refusal> {
        Err(Refusal::invalid("has no filter that is known."))
    }
}
