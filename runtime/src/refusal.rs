//! Why a call was not carried out. Nothing has run when there is one.

use std::fmt;

/// Which step refused.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum RefusalKind {
    UnknownTool,
    /// The arguments are mistaken, or have no spelling that means what was sent.
    Invalid,
    /// The owner or the author has ruled it out.
    Forbidden,
    /// The person did not agree.
    Unapproved,
    /// The server or the program cannot take it now.
    Unavailable,
}

/// A cause and the next steps, in whole sentences for a model to read.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Refusal {
    pub(crate) kind: RefusalKind,
    cause: String,
    hints: Vec<String>,
}

impl Refusal {
    pub(crate) fn new(kind: RefusalKind, cause: impl Into<String>) -> Self {
        Self { kind, cause: cause.into(), hints: Vec::new() }
    }

    pub(crate) fn unknown_tool() -> Self {
        Self::new(RefusalKind::UnknownTool, "There is no such tool.")
    }

    pub(crate) fn invalid(cause: impl Into<String>) -> Self {
        Self::new(RefusalKind::Invalid, cause)
    }

    pub(crate) fn forbidden(cause: impl Into<String>) -> Self {
        Self::new(RefusalKind::Forbidden, cause)
    }

    pub(crate) fn unavailable(cause: impl Into<String>) -> Self {
        Self::new(RefusalKind::Unavailable, cause)
    }

    /// All of `mistakes` at once, a line each.
    pub(crate) fn of_all(mistakes: &[Self]) -> Self {
        Self::invalid(mistakes.iter().map(Self::to_string).collect::<Vec<_>>().join("\n"))
    }

    #[must_use]
    pub(crate) fn hint(mut self, hint: impl Into<String>) -> Self {
        self.hints.push(hint.into());
        self
    }

    /// Completes a cause that lacks its subject, such as "must be a number.", with a parameter's name.
    #[must_use]
    pub(crate) fn about(self, parameter: &str) -> Self {
        Self { cause: format!("`{parameter}` {}", self.cause), ..self }
    }

    #[must_use]
    pub(crate) fn map_text(self, change: impl Fn(&str) -> String) -> Self {
        Self {
            cause: change(&self.cause),
            hints: self.hints.iter().map(|hint| change(hint)).collect(),
            ..self
        }
    }
}

impl fmt::Display for Refusal {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.cause)?;
        self.hints.iter().try_for_each(|hint| write!(out, " {hint}"))
    }
}
