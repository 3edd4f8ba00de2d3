//! One call's hold on the server: its turn, and the audit record that is written when it ends.

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Instant;

use tokio::sync::watch;

use super::audit::{Audit, Record};
use crate::jobs::Turn;
use crate::log::log;
use crate::refusal::Refusal;
use crate::secrets::{mask_arguments, mask_text, without_masked_values};
use crate::toolbox::{Arguments, CallRecord, Context, Lease, Outcome, Reply};

pub(super) struct CallLease {
    number: u64,
    began: Instant,
    audit: Option<Arc<Audit>>,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    turn: Option<Turn>,
    /// Present once the call is answered, so whatever still holds the turn is a job.
    job: Option<Counted>,
    record: Record,
    /// What the reply said, unless the work went on and has told its own end.
    outcome: Option<Outcome>,
}

struct Counted(watch::Sender<usize>);

impl Drop for Counted {
    fn drop(&mut self) {
        self.0.send_modify(|count| *count -= 1);
    }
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

    /// Counts the turn among `jobs`, for as long as it is held from now on.
    pub fn count_as_job(&self, jobs: &watch::Sender<usize>) {
        let mut state = self.state();
        if state.turn.is_some() {
            jobs.send_modify(|count| *count += 1);
            state.job = Some(Counted(jobs.clone()));
        }
    }

    /// Notes the answer to a call that was sent `arguments`.
    pub fn replied(
        &self,
        answer: &Result<Reply, Refusal>,
        arguments: Option<&Arguments>,
        context: &Context,
    ) {
        let mut call = context.record();
        call.lease = None;
        let mut state = self.state();
        let outcome = match answer {
            Err(_) => Outcome::Refused,
            Ok(_) if context.is_cancelled() => Outcome::Cancelled,
            Ok(reply) if reply.is_error => Outcome::Failed,
            Ok(_) => Outcome::Succeeded,
        };
        state.outcome.get_or_insert(outcome);
        state.copy(&call);
        // A refusal's own words may quote a secret.
        log(|| {
            let why = answer
                .as_ref()
                .err()
                .map(|refusal| format!(" ({:?})", refusal.kind))
                .unwrap_or_default();
            let ending = format!("{outcome:?}{why}").to_lowercase();
            format!(
                "call {:.100}: {ending} after {} ms",
                state.record.tool,
                self.began.elapsed().as_millis()
            )
        });
        if let (Err(refusal), Some(sent)) = (answer, arguments) {
            let reason = mask_text(&refusal.to_string());
            state.record.reason =
                Some(without_masked_values(reason, sent, &state.record.arguments));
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
