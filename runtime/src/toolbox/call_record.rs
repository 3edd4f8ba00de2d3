use std::sync::Arc;

use super::aliases::Arguments;
use super::as_sent::AsSent;

/// What is known of a call beyond its arguments and its reply.
#[derive(Default)]
pub(crate) struct CallRecord {
    /// How its arguments were written.
    pub as_sent: AsSent,
    /// The call's arguments without their secrets. Present only if they will be written down.
    pub arguments: Option<Arguments>,
    /// The words that the program was given, without their secrets.
    pub command: Option<Vec<String>>,
    /// The server's hold on the call, which work that outlives the reply takes over.
    pub lease: Option<Arc<dyn Lease>>,
}

impl CallRecord {
    /// Leaves only the arguments' names, for as long as nobody can tell which of them are secret.
    pub fn withhold_arguments(&mut self) -> Option<Arguments> {
        let names = self.arguments.as_ref()?.keys();
        let unread = names.map(|name| (name.clone(), "(not read)".into())).collect();
        self.arguments.replace(unread)
    }
}

/// A call's place among the running ones, and its audit record. Both end with the last holder.
pub(crate) trait Lease: Send + Sync {
    /// Says that the program is about to start, so that the server's death leaves a record.
    fn started(&self, record: &CallRecord);

    /// Says how work that outlived the reply has ended.
    fn ended(&self, outcome: Outcome);
}

/// How a call ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Outcome {
    Succeeded,
    Failed,
    Cancelled,
    Refused,
    /// The server died first.
    Interrupted,
}
