//! Commands that run inside the server's process.

use std::any::{Any, TypeId, type_name};
use std::ops::Deref;
use std::sync::Arc;
use std::time::Duration;

use clap::{ArgMatches, FromArgMatches};
use serde_json::Value;
use tokio::runtime::Handle;
use tokio::task::JoinError;
use tokio_util::sync::CancellationToken;

use super::handler_threads::HandlerThreads;
use super::into_reply::IntoReply;
use crate::Error;
use crate::toolbox::{Context, Reply};

/// How long a cancelled handler has to clean up before it is dropped.
const GRACE: Duration = Duration::from_secs(2);
/// A handler that takes longer than this to be dropped is blocking its thread.
const DROPPING_TIME: Duration = Duration::from_millis(250);
const CANCELLED: &str = "The call was cancelled.";
const DROPPED: &str = "The command was stopped midway. Work that it handed to a task or a thread may still be running.";
const STILL_RUNNING: &str = "The command did not stop when it was told to. It is still running, and \
    may yet take effect, so check before you repeat it.";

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
/// fn add(args: Add, call: Call<AtomicU64>) -> Json<u64> {
///     call.progress("adding");
///     Json(call.state().fetch_add(args.amount, Ordering::Relaxed) + args.amount)
/// }
///
/// Add::app().state(|()| Ok::<_, Error>(AtomicU64::new(0))).parse_or_serve();
/// ```
///
/// The handler of a unit variant takes only the `Call`. That of a group runs every command below
/// it that has none of its own.
///
/// A handler is a plain or an `async` function, and may block: each call has a thread of its own.
/// An `async` one is dropped two seconds after it is cancelled or times out. Nothing can stop a
/// thread, so one that blocks should check [`Context::is_cancelled`]; otherwise its call fails, and
/// says that the command is still running.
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

    /// Waits for `work` in a plain handler, as in `call.block_on(call.ask("Go on?"))`.
    ///
    /// # Panics
    /// In async code, which has `.await`, or on a thread that the handler started.
    pub fn block_on<F: Future>(&self, work: F) -> F::Output {
        Handle::current().block_on(work)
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

/// What a handler function returns: a result, or a future of one. `Kind` tells the two apart.
#[diagnostic::on_unimplemented(
    message = "a handler cannot return `{Self}`",
    note = "return `Json<T>`, `String`, `()`, a `Reply`, or a `Result` of one of these"
)]
pub trait Returned<Kind> {
    type Result: IntoReply;

    /// `None` if it was dropped first.
    fn wait(self, dropping: &CancellationToken) -> Option<Self::Result>;
}

pub struct Plain;
pub struct Async;

impl<R: IntoReply> Returned<Plain> for R {
    type Result = R;

    fn wait(self, _: &CancellationToken) -> Option<R> {
        Some(self)
    }
}

impl<F: Future<Output: IntoReply>> Returned<Async> for F {
    type Result = F::Output;

    fn wait(self, dropping: &CancellationToken) -> Option<F::Output> {
        Handle::current().block_on(dropping.run_until_cancelled(self))
    }
}

type Run =
    dyn Fn(&ArgMatches, &State, Arc<Line>, Context, &CancellationToken) -> Reply + Send + Sync;

/// A handler function, of whatever signature.
#[derive(Clone)]
pub struct Handler {
    run: Arc<Run>,
    state: (TypeId, &'static str),
    pub(super) result_schema: fn() -> Option<Value>,
}

impl Handler {
    pub fn with_arguments<A, S, R, Kind>(
        function: impl Fn(A, Call<S>) -> R + Send + Sync + 'static,
    ) -> Self
    where
        A: FromArgMatches,
        S: Any + Send + Sync,
        R: Returned<Kind>,
    {
        let run =
            move |own: &ArgMatches, state: &State, line, context, dropping: &CancellationToken| {
                match A::from_arg_matches(own) {
                    Ok(arguments) => {
                        function(arguments, Call { state: state.get(), line, context })
                            .wait(dropping)
                            .map_or_else(|| Reply::error(DROPPED), IntoReply::into_reply)
                    }
                    Err(error) => Reply::error(super::dry_parser::explain(error)),
                }
            };
        Self {
            run: Arc::new(run),
            state: (TypeId::of::<S>(), type_name::<S>()),
            result_schema: R::Result::result_schema,
        }
    }

    pub fn without_arguments<S, R, Kind>(
        function: impl Fn(Call<S>) -> R + Send + Sync + 'static,
    ) -> Self
    where
        S: Any + Send + Sync,
        R: Returned<Kind>,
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

    /// Runs it on this thread. `own` holds the arguments of its command.
    pub(super) fn run(
        &self,
        own: &ArgMatches,
        line: Arc<Line>,
        state: &State,
        context: Context,
        dropping: &CancellationToken,
    ) -> Reply {
        (self.run)(own, state, line, context, dropping)
    }
}

/// Runs the app's own code on one of `threads`, where a panic fails this call alone. Once `context`
/// is cancelled, this returns within the grace period, whatever `work` does.
pub(super) async fn supervise(
    threads: &HandlerThreads,
    context: Context,
    work: impl FnOnce(Context, &CancellationToken) -> Reply + Send + 'static,
) -> Reply {
    let dropping = CancellationToken::new();
    let _with_this_future = dropping.clone().drop_guard();
    let (given, told) = (context.clone(), dropping.clone());
    let task = threads.spawn(move || match given.is_cancelled() {
        true => Reply::error(CANCELLED),
        false => work(given, &told),
    });
    let given_up = async {
        context.cancelled().await;
        tokio::time::sleep(GRACE).await;
        dropping.cancel();
        tokio::time::sleep(DROPPING_TIME).await;
    };
    tokio::select! {
        outcome = task => outcome.unwrap_or_else(|failure| Reply::error(describe(failure))),
        () = given_up => {
            // A client that has cancelled reads no reply.
            eprintln!("warning: a handler has ignored its cancellation, and is still running");
            Reply::error(STILL_RUNNING)
        }
    }
}

/// Why a thread gave no result.
fn describe(failure: JoinError) -> String {
    let Ok(panic) = failure.try_into_panic() else { return CANCELLED.into() };
    let owned = panic.downcast_ref::<String>().map(String::as_str);
    let message = owned.or(panic.downcast_ref::<&str>().copied()).unwrap_or("no message");
    format!("The command panicked: {message}")
}
