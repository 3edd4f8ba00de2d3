//! How much of the machine a probe may take.

use std::sync::Arc;

use crate::source::Demand;

#[derive(Clone, Copy)]
pub(super) enum Pace<'a> {
    /// A call waits for this very probe, so work that may prove needless is done beside it.
    Awaited,
    /// It is one of many, and runs at once.
    Full,
    /// The same for a listing, which does without what would cost a second run.
    Listing,
    /// It waits for its turn.
    Of(&'a Arc<Demand>),
}

impl<'a> Pace<'a> {
    pub fn demand(self) -> Option<&'a Arc<Demand>> {
        if let Self::Of(demand) = self { Some(demand) } else { None }
    }

    pub fn is_gentle(self) -> bool {
        self.demand().is_some_and(|demand| !demand.is_urgent())
    }
}
