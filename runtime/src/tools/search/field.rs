//! The kinds of text that a command has, and how much a match in each counts.

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Field {
    Name,
    /// Its aliases, and the names of its groups.
    OtherName,
    Summary,
    GroupSummary,
    /// The first sentences of its description, which say what it is for.
    Lead,
    Description,
    GroupDescription,
    /// What is said of an example.
    Caption,
    /// The arguments in its examples and usage lines.
    Usage,
    /// The names of its parameters.
    Parameter,
    ParameterHelp,
}

pub(super) struct Weights {
    /// What one match counts.
    pub word: f64,
    /// BM25's `b`: how far a match counts less where the field is longer than usual.
    pub length_bias: f64,
    /// What it counts that several words of a request are in one passage.
    pub together: f64,
}

impl Field {
    pub const COUNT: usize = Self::ParameterHelp as usize + 1;

    pub fn weights(self) -> Weights {
        let (word, length_bias, together) = match self {
            Self::Name => (6.0, 0.5, 1.0),
            Self::OtherName => (3.0, 0.3, 0.5),
            Self::Summary => (2.0, 0.6, 1.2),
            Self::GroupSummary => (0.8, 0.5, 0.5),
            Self::Lead => (1.0, 0.7, 0.8),
            Self::Description => (0.25, 0.8, 0.7),
            Self::GroupDescription => (0.2, 0.75, 0.3),
            Self::Caption => (0.5, 0.6, 1.8),
            Self::Usage => (0.3, 0.75, 0.3),
            Self::Parameter => (0.8, 0.75, 1.0),
            Self::ParameterHelp => (0.25, 0.7, 1.0),
        };
        Weights { word, length_bias, together }
    }

    pub fn is_name(self) -> bool {
        matches!(self, Self::Name | Self::OtherName)
    }

    /// Whether it tells how a command is called, rather than what it does.
    pub fn is_about_arguments(self) -> bool {
        matches!(self, Self::Usage | Self::Parameter | Self::ParameterHelp)
    }
}
