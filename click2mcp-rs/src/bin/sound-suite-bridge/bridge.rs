//! The backend as a toolbox.

use std::sync::Arc;
use std::time::Duration;

use cli2mcp::toolbox::{About, Arguments, BoxFuture, Level, Tool};
use cli2mcp::{Context, Error, Reply, Toolbox};
use reqwest::StatusCode;
use serde::Serialize;
use tokio::sync::watch;
use tokio::time::{Instant, sleep, sleep_until};

use crate::backend::{Backend, Failure, Kind, is_from_gateway};
use crate::body::Body;
use crate::catalogue::Catalogue;
use crate::config::Config;
use crate::job::{Job, News};
use crate::params::Params;

const LOGGER: &str = "sound-suite";
/// Clients that hear nothing give up after a minute, and the reason must reach them first.
const SILENT_TIMEOUT: Duration = Duration::from_secs(55);
const TIMEOUT_WITH_HEARTBEATS: Duration = Duration::from_secs(300);
const HEARTBEAT: Duration = Duration::from_secs(10);
/// How long a cancelled call waits to learn whether it started a job.
const HANDLE_GRACE: Duration = Duration::from_secs(5);

pub struct Bridge {
    pub backend: Arc<Backend>,
    catalogue: Arc<Catalogue>,
    config: Config,
}

impl Bridge {
    pub fn new(config: Config) -> Result<Self, Error> {
        let backend = Arc::new(Backend::new(&config)?);
        Ok(Self { catalogue: Arc::new(Catalogue::new(Arc::clone(&backend))), backend, config })
    }

    /// Runs one of the backend's tools.
    pub async fn forward(
        &self,
        tool: &str,
        params: &(impl Serialize + Sync),
        context: &Context,
    ) -> Reply {
        let hold_until = Instant::now() + self.config.hold;
        let answer = match self.execute(tool, params, context).await {
            Some(Ok(answer)) => answer,
            Some(Err(failure)) => return self.explain(failure),
            None => return cancelled(),
        };
        if let Some(error) = answer.reported_error() {
            return Reply::error(self.backend.redact(&error));
        }
        let Some(mut job) = Job::started_by(&self.backend, tool, &answer) else {
            return answer.into_reply();
        };

        // A caller that gives up never learns of the job, so nobody else could cancel it.
        let relay = |news| match news {
            News::Progress { seq, text } => context.progress_at(seq, text),
            News::Thoughts(text) => context.log_as(LOGGER, Level::Info, text),
        };
        let promoted = job.promoted;
        tokio::select! {
            biased;
            () = context.cancelled() => {
                job.cancel().await;
                return cancelled();
            }
            () = async { if promoted { sleep_until(hold_until).await } } => {}
            outcome = job.follow(&relay) => return outcome.map_or_else(Reply::error, Body::into_reply),
        }
        tokio::spawn(log_events(job, context.clone()));
        answer.into_reply()
    }

    /// Sends the call, once. `None` means that the caller gave up before any answer.
    async fn execute(
        &self,
        tool: &str,
        params: &(impl Serialize + Sync),
        context: &Context,
    ) -> Option<Result<Body, Failure>> {
        let default =
            if context.wants_progress() { TIMEOUT_WITH_HEARTBEATS } else { SILENT_TIMEOUT };
        let request = self.backend.execute(tool, params, self.config.timeout.unwrap_or(default));
        let describe = |waited: Duration| format!("Waiting for {tool}: {} s", waited.as_secs());
        let abandoned = async {
            context.cancelled().await;
            tokio::select! {
                () = sleep(HANDLE_GRACE) => {}
                () = context.exiting() => {}
            }
        };
        tokio::select! {
            answer = context.with_heartbeat(HEARTBEAT, describe, request) => Some(answer),
            () = abandoned => None,
        }
    }

    fn explain(&self, failure: Failure) -> Reply {
        const UNKNOWN: &str = "The call may have run, so it was not sent again.";
        match failure.kind {
            Kind::Stalled => Reply::error(format!(
                "{failure} {UNKNOWN} If the tool is just slow, raise SOUND_SUITE_TIMEOUT_SECS."
            )),
            Kind::Cut | Kind::TooLarge | Kind::NotText => {
                Reply::error(format!("{failure} {UNKNOWN}"))
            }
            Kind::Refused(status) if is_from_gateway(status) => {
                Reply::error(format!("{failure}\n{UNKNOWN}"))
            }
            Kind::Refused(
                StatusCode::FORBIDDEN | StatusCode::NOT_FOUND | StatusCode::SERVICE_UNAVAILABLE,
            ) => {
                self.catalogue.doubt();
                Reply::error(failure.message)
            }
            _ => Reply::error(failure.message),
        }
    }
}

fn cancelled() -> Reply {
    Reply::error("The call was cancelled.")
}

/// Relays the events of a job whose call has been answered, when progress no longer counts.
async fn log_events(mut job: Job, context: Context) {
    let relay = |news| {
        let (News::Progress { text, .. } | News::Thoughts(text)) = news;
        context.log_as(LOGGER, Level::Info, text);
    };
    match job.follow(&relay).await {
        Ok(_) => context.log_as(LOGGER, Level::Info, format!("{job} is done")),
        Err(problem) => context.log_as(LOGGER, Level::Warning, problem),
    }
}

impl Toolbox for Bridge {
    fn about(&self) -> About {
        About {
            name: format!("sound-suite-{}", self.backend.profile),
            version: env!("CARGO_PKG_VERSION").to_owned(),
            ..About::default()
        }
    }

    fn list(&self) -> BoxFuture<'_, Result<Arc<[Tool]>, String>> {
        Box::pin(self.catalogue.refresh())
    }

    /// Even a name that is not listed is forwarded, since the backend knows best why it is not.
    fn call<'a>(
        &'a self,
        name: &'a str,
        arguments: Arguments,
        context: Context,
    ) -> BoxFuture<'a, Option<Reply>> {
        Box::pin(async move {
            let mut params = Params::new(arguments, context.exact_arguments().as_deref());
            if params.has_client_keys() {
                tokio::select! {
                    tool = self.catalogue.find(name) => params.drop_client_keys(tool.as_ref()),
                    () = context.cancelled() => return Some(cancelled()),
                }
            }
            Some(self.forward(name, &params, &context).await)
        })
    }

    fn changes(&self) -> Option<watch::Receiver<()>> {
        Some(self.catalogue.changes())
    }

    fn background(&self, transport: &str) -> BoxFuture<'_, ()> {
        let (address, profile) = (self.backend.address(), &self.backend.profile);
        eprintln!("connected via {transport}; backend {address}; profile {profile}");
        Box::pin(self.catalogue.watch(self.config.refresh))
    }
}
