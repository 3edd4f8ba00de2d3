//! Commands that run inside the server's process.

use std::any::{Any, TypeId, type_name};
use std::ops::Deref;
use std::sync::Arc;
use std::time::Duration;

use clap::{ArgMatches, FromArgMatches};
use serde_json::Value;
use tokio::task::JoinError;

use super::into_reply::IntoReply;
use crate::Error;
use crate::toolbox::{BoxFuture, Context, Reply};

/// How long a cancelled handler has to clean up before it is dropped.
const GRACE: Duration = Duration::from_secs(2);

/// What a handler is given beside its arguments: the app's state `S`, and by `Deref` the
/// [`Context`] for progress, logs and cancellation.
///
/// ```no_run
/// use std::sync::atomic::{AtomicU64, Ordering};
///
/// use clap::Parser;
/// use cli2mcp::{Call, Error, Json, McpTools};
///
/// #[derive(Parser, McpTools)]
/// #[mcp(handler = add)]
/// struct Add {
///     amount: u64,
/// }
///
/// async fn add(args: Add, call: Call<AtomicU64>) -> Json<u64> {
///     call.progress("adding");
///     Json(call.state().fetch_add(args.amount, Ordering::Relaxed) + args.amount)
/// }
///
/// Add::app().state(|()| Ok::<_, Error>(AtomicU64::new(0))).parse_or_serve();
/// ```
///
/// The handler of a unit variant takes only the `Call`. That of a group runs every command below
/// it that has none of its own. Handlers share one thread, so blocking work belongs in
/// [`tokio::task::spawn_blocking`]. A cancelled handler is dropped two seconds later.
///
/// A handler that is meant for another command does not compile:
///
/// ```compile_fail,E0631
/// # #[derive(clap::Args)]
/// # struct AddArgs {}
/// # #[derive(clap::Args)]
/// # struct RemoveArgs {}
/// #[derive(clap::Parser, cli2mcp::McpTools)]
/// enum Cli {
///     #[mcp(handler = remove)]
///     Add(AddArgs),
/// }
///
/// async fn remove(_: RemoveArgs, _: cli2mcp::Call) {}
/// ```
pub struct Call<S = ()> {
    state: Arc<S>,
    line: Arc<Line>,
    context: Context,
}

/// A parsed command line, and who wrote it.
pub(super) struct Line {
    pub matches: ArgMatches,
    pub is_from_shell: bool,
}

impl<S> Call<S> {
    /// What [`App::state`](super::App::state) built. Every call shares it.
    pub fn state(&self) -> &Arc<S> {
        &self.state
    }

    /// Whether the command was run from a shell rather than called as a tool.
    pub fn is_from_shell(&self) -> bool {
        self.line.is_from_shell
    }

    /// The whole command line, for the options of parent commands. `P` is the app's root type, or
    /// a type that is flattened into it.
    ///
    /// # Errors
    /// The command line does not hold a `P`.
    pub fn cli<P: FromArgMatches>(&self) -> Result<P, Error> {
        P::from_arg_matches(&self.line.matches)
            .map_err(|error| Error::new(super::dry_parser::explain(error)))
    }
}

impl<S> Clone for Call<S> {
    fn clone(&self) -> Self {
        Self { state: self.state.clone(), line: self.line.clone(), context: self.context.clone() }
    }
}

impl<S> Deref for Call<S> {
    type Target = Context;

    fn deref(&self) -> &Context {
        &self.context
    }
}

/// The app's state, of whatever type.
#[derive(Clone)]
pub(super) struct State(Arc<dyn Any + Send + Sync>);

impl State {
    pub fn new(state: impl Any + Send + Sync) -> Self {
        Self(Arc::new(state))
    }

    /// Code that wants no state, `()`, runs in any app.
    fn serves(&self, wanted: TypeId) -> bool {
        wanted == (*self.0).type_id() || wanted == TypeId::of::<()>()
    }

    pub fn get<S: Any + Send + Sync>(&self) -> Arc<S> {
        let typed = self.0.clone().downcast().or_else(|_| Self::new(()).0.downcast());
        typed.expect("the state's type is checked before anything runs")
    }
}

type Started = Result<BoxFuture<'static, Reply>, clap::Error>;
type Start = dyn Fn(&ArgMatches, &State, Arc<Line>, Context) -> Started + Send + Sync;

/// A handler function, of whatever signature.
#[derive(Clone)]
pub struct Handler {
    start: Arc<Start>,
    state: (TypeId, &'static str),
    pub(super) result_schema: fn() -> Option<Value>,
}

impl Handler {
    pub fn with_arguments<A, S, F>(
        function: impl Fn(A, Call<S>) -> F + Send + Sync + 'static,
    ) -> Self
    where
        A: FromArgMatches,
        S: Any + Send + Sync,
        F: Future<Output: IntoReply> + Send + 'static,
    {
        let start = move |own: &ArgMatches, state: &State, line, context| -> Started {
            let work =
                function(A::from_arg_matches(own)?, Call { state: state.get(), line, context });
            Ok(Box::pin(async move { work.await.into_reply() }))
        };
        Self {
            start: Arc::new(start),
            state: (TypeId::of::<S>(), type_name::<S>()),
            result_schema: F::Output::result_schema,
        }
    }

    pub fn without_arguments<S, F>(function: impl Fn(Call<S>) -> F + Send + Sync + 'static) -> Self
    where
        S: Any + Send + Sync,
        F: Future<Output: IntoReply> + Send + 'static,
    {
        Self::with_arguments(move |(), call| function(call))
    }

    pub(super) fn check_state(&self, state: &State) -> Result<(), Error> {
        let (wanted, name) = self.state;
        if state.serves(wanted) {
            return Ok(());
        }
        Err(Error::new(format!("a handler takes `Call<{name}>`, but the app has no such state"))
            .hint(format!("build a `{name}` with `Cli::app().state(...)`, or change the handler")))
    }

    /// Runs it as a task of its own, so that a panic fails this call alone. `own` holds the
    /// arguments of its command, and `line` the whole command line.
    pub(super) async fn run(
        &self,
        own: &ArgMatches,
        line: Arc<Line>,
        state: &State,
        context: Context,
    ) -> Reply {
        let (start, own, state) = (self.start.clone(), own.clone(), state.clone());
        let given = context.clone();
        let mut task = tokio::spawn(async move {
            match start(&own, &state, line, given) {
                Ok(work) => work.await,
                Err(error) => Reply::error(super::dry_parser::explain(error)),
            }
        });
        let abandoned = async {
            context.cancelled().await;
            tokio::time::sleep(GRACE).await;
        };
        let outcome = tokio::select! {
            outcome = &mut task => outcome,
            () = abandoned => {
                task.abort();
                task.await
            }
        };
        outcome.unwrap_or_else(|failure| Reply::error(describe(failure)))
    }
}

/// Why a task gave no result.
pub(super) fn describe(failure: JoinError) -> String {
    let Ok(panic) = failure.try_into_panic() else { return "The call was cancelled.".into() };
    let owned = panic.downcast_ref::<String>().map(String::as_str);
    let message = owned.or(panic.downcast_ref::<&str>().copied()).unwrap_or("no message");
    format!("The command panicked: {message}")
}
