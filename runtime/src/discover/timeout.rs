//! How long a request for help may take.

use std::time::Duration;

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(super) enum ProbeTimeout {
    /// The root may have a runtime to warm up.
    #[default]
    Long,
    Usual,
    /// One of many minor commands must not hold up the walk.
    Brief,
}

impl ProbeTimeout {
    pub fn duration(self) -> Duration {
        Duration::from_secs(match self {
            Self::Long => 20,
            Self::Usual => 15,
            Self::Brief => 2,
        })
    }
}
