//! The words of a command line, each with who chose it.

use crate::model::Position;

/// Who chose a word.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Author {
    /// The server's owner, with a pin.
    Owner,
    /// We did, from a typed parameter.
    Typed,
    /// The caller. From such a word on, the line may not be read as we meant it.
    Caller,
}

/// One word of a command line.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Word {
    pub text: String,
    pub author: Author,
    /// It is a positional that holds a secret. An option's is known by its flag.
    pub is_secret: bool,
}

impl Word {
    pub fn new(text: impl Into<String>, author: Author) -> Self {
        Self { text: text.into(), author, is_secret: false }
    }

    pub fn all(texts: impl IntoIterator<Item = impl Into<String>>, author: Author) -> Vec<Self> {
        texts.into_iter().map(|text| Self::new(text, author)).collect()
    }

    pub fn texts(words: &[Self]) -> Vec<String> {
        words.iter().map(|word| word.text.clone()).collect()
    }
}

/// Fixed arguments that would miss their aim in front of a call's words, as `-maxdepth 2` would
/// before a path. They stay together and in their order.
#[derive(Clone, Debug)]
pub(crate) struct LateArgs {
    pub position: Position,
    pub words: Vec<String>,
}
