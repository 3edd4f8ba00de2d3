//! One call's hold on the server: its turn, and the audit record that is written when it ends.

use std::collections::HashSet;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Instant;

use serde_json::Value;

use super::audit::{Audit, Record};
use crate::jobs::Turn;
use crate::secrets::{MASK, mask_text};
use crate::toolbox::{Arguments, CallRecord, Context, Lease, Outcome, Reply, mask_arguments};

pub(super) struct CallLease {
    number: u64,
    began: Instant,
    audit: Option<Arc<Audit>>,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    turn: Option<Turn>,
    record: Record,
    /// What the reply said, unless the work went on and has told its own end.
    outcome: Option<Outcome>,
}

impl CallLease {
    pub fn begin(
        audit: Option<Arc<Audit>>,
        tool: &str,
        arguments: &Arguments,
        context: &Context,
    ) -> Arc<Self> {
        static CALLS: AtomicU64 = AtomicU64::new(0);
        let record = Record { tool: tool.to_owned(), ..Record::default() };
        let lease = Arc::new(Self {
            number: CALLS.fetch_add(1, Ordering::Relaxed),
            began: Instant::now(),
            state: Mutex::new(State { record, ..State::default() }),
            audit,
        });
        let mut call = context.record();
        call.arguments = lease.audit.is_some().then(|| mask_arguments(arguments));
        call.lease = Some(lease.clone());
        lease
    }

    pub fn hold(&self, turn: Turn) {
        self.state().turn = Some(turn);
    }

    /// Notes the reply to a call that was sent `arguments`. `None` means that there is no such tool.
    pub fn replied(&self, reply: Option<&Reply>, arguments: Option<&Arguments>, context: &Context) {
        let mut call = context.record();
        call.lease = None;
        let mut state = self.state();
        let outcome = match reply {
            None => Outcome::Refused,
            Some(_) if call.refused => Outcome::Refused,
            Some(_) if context.is_cancelled() => Outcome::Cancelled,
            Some(reply) if reply.is_error => Outcome::Failed,
            Some(_) => Outcome::Succeeded,
        };
        state.outcome.get_or_insert(outcome);
        state.copy(&call);
        if let (Outcome::Refused, Some(sent)) = (outcome, arguments) {
            let reason =
                reply.map_or("There is no such tool.".into(), |it| it.texts().collect::<String>());
            state.record.reason =
                Some(without_masked_values(mask_text(&reason), sent, &state.record.arguments));
        }
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl State {
    fn copy(&mut self, call: &CallRecord) {
        if let Some(arguments) = &call.arguments {
            self.record.arguments.clone_from(arguments);
            self.record.argv.clone_from(&call.command);
        }
    }
}

impl Lease for CallLease {
    fn started(&self, call: &CallRecord) {
        if let Some(audit) = &self.audit {
            let mut state = self.state();
            state.copy(call);
            audit.begin(self.number, &state.record);
        }
    }

    fn ended(&self, outcome: Outcome) {
        self.state().outcome = Some(outcome);
    }
}

impl Drop for CallLease {
    fn drop(&mut self) {
        if let Some(audit) = &self.audit {
            let state = self.state();
            // Only a panic leaves no outcome.
            let outcome = state.outcome.unwrap_or(Outcome::Failed);
            audit.end(self.number, &state.record, outcome, self.began.elapsed());
        }
    }
}

/// `reason` without its quotations of any value that was `sent` and is not among the `masked`.
fn without_masked_values(mut reason: String, sent: &Arguments, masked: &Arguments) -> String {
    /// A refusal quotes only the start of a long value.
    const QUOTED_CHARS: usize = 80;
    let kept = texts(masked.values());
    for secret in
        texts(sent.values()).into_iter().filter(|text| !text.is_empty() && !kept.contains(text))
    {
        let start: String = secret.chars().take(QUOTED_CHARS).collect();
        reason = reason.replace(&format!("{start:?}"), MASK);
    }
    reason
}

/// Every string among `values`, also inside those that are JSON themselves.
fn texts<'a>(values: impl IntoIterator<Item = &'a Value>) -> HashSet<String> {
    let mut found = HashSet::new();
    for value in values {
        match value {
            Value::String(text) => {
                found.insert(text.clone());
                let inner = serde_json::from_str(text).ok().filter(|it: &Value| !it.is_string());
                found.extend(texts(&inner));
            }
            Value::Array(items) => found.extend(texts(&items[..])),
            Value::Object(fields) => found.extend(texts(fields.values())),
            _ => {}
        }
    }
    found
}
