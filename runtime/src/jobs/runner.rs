//! Running the calls of one server.

use std::borrow::Cow;
use std::ffi::OsString;
use std::fs::File;
use std::future::pending;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use serde_json::Value;
use tokio::time::Instant;
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

use super::confinement::Confinement;
use super::no_editor;
use super::queue::Queue;
use super::supervise::Running;
use crate::Error;
use crate::argv::Author;
use crate::config::JobSettings;
use crate::model::{ReadNeeds, Settings};
use crate::output::{Advice, NamedFiles, Occasion, OutputStore, Outputs, Transcript};
use crate::pipe::Pipe;
use crate::policy::Admitted;
use crate::process::{Cleanup, Launcher, Process, Start};
use crate::refusal::Refusal;
use crate::toolbox::{Content, Context, Outcome, Project, Reply};

/// Past this many detached calls, a long call keeps its caller waiting instead.
const MAX_DETACHED: usize = 16;
/// With no terminal, programs squeeze tables into 80 columns. Some pad every line to the width, so it is not endless.
const COLUMNS: &str = "200";

/// One call, already approved.
pub(crate) struct Job<'a> {
    pub line: &'a Admitted,
    /// The command line that a failure shows, without its secrets.
    pub shown_line: Option<String>,
    /// Its input; without any it reads from the null device.
    pub stdin: Option<String>,
    /// The handle of kept output, to be its input instead.
    pub stdin_from: Option<String>,
    /// Its first result comes at once.
    pub background: bool,
    /// The folder that it starts in.
    pub working_dir: Option<String>,
    /// The filters for its stdout.
    pub pipe: Option<Pipe>,
    /// Its success codes, time limit and output type.
    pub settings: &'a Settings,
    /// The name under which kept output can be read.
    pub read_output_tool: &'a str,
    /// What it needs, if the kernel is to hold it to being a read.
    pub read: Option<&'a ReadNeeds>,
    /// The name of the tool that runs more than reads.
    pub call_tool: &'a str,
    /// On Windows its parser expands words, as a shell does elsewhere.
    #[cfg_attr(not(windows), expect(dead_code))]
    pub expands_words: bool,
}

/// Runs a program for each call, within the owner's limits, and turns its output into results.
pub(crate) struct Runner {
    launcher: Launcher,
    confinement: Confinement,
    env: Vec<(OsString, OsString)>,
    outputs: Outputs,
    time_limit: Option<Duration>,
    detach_after: Option<Duration>,
    outlives_calls: bool,
    detached: Queue,
    /// What watches over those.
    watchers: TaskTracker,
    closing: CancellationToken,
}

impl Runner {
    /// Applies the options for calls, and those limits that concern processes and their output.
    ///
    /// # Errors
    /// A limit cannot be enforced here.
    pub fn new(
        launcher: Launcher,
        name: &str,
        project: Arc<Project>,
        store: Arc<OutputStore>,
        settings: &JobSettings,
    ) -> Result<Self, Error> {
        check_masked(&launcher, &settings.masked_variables)?;
        let width =
            launcher.assigned("COLUMNS").is_none().then(|| ("COLUMNS".into(), COLUMNS.into()));
        Ok(Self {
            time_limit: settings.time_limit,
            outputs: Outputs::new(settings.max_output, settings.redactor.clone(), store),
            confinement: Confinement::new(&launcher, name, project, &settings.limits)?,
            detach_after: settings.detach_after,
            outlives_calls: settings.outlives_calls,
            env: no_editor::variables(&launcher).into_iter().chain(width).collect(),
            detached: Queue::new(MAX_DETACHED, None),
            watchers: TaskTracker::new(),
            closing: CancellationToken::new(),
            launcher,
        })
    }

    /// Runs `job` until it ends, is cancelled, runs out of time or is detached.
    pub async fn run(&self, job: Job<'_>, context: &Context) -> Result<Reply, Refusal> {
        if context.is_cancelled() {
            return Ok(Reply::error("The call was cancelled before it started."));
        }
        let is_background = job.background && self.outlives_calls;
        if is_background && self.detached.running() >= MAX_DETACHED {
            return Err(Refusal::unavailable(format!("{MAX_DETACHED} jobs are running already."))
                .hint(format!(
                    "Stop one; {} with no arguments lists them.",
                    job.read_output_tool
                )));
        }
        let input = match &job.stdin_from {
            Some(handle) => Some(self.outputs.as_input(handle).await?),
            None => None,
        };
        let started = Instant::now();
        let running = self.start(&job, input)?;
        let line =
            job.shown_line.clone().map(|line| Advice::on_failure(format!("command: {line}")));
        let question = (job.stdin.is_none() && job.stdin_from.is_none()).then(|| Advice {
            text: "it seems to have stopped at a question; `stdin_text` can answer it".into(),
            occasion: Occasion::Question,
        });
        let limits = self.confinement.advice(job.read, job.call_tool);
        let advice = line.into_iter().chain(limits).chain([no_editor::advice()]).chain(question);
        let transcript = self.outputs.begin(job.settings, advice.collect(), job.pipe);
        let wait = if is_background {
            Some(Duration::ZERO)
        } else {
            self.detach_after.filter(|_| self.outlives_calls)
        };
        self.run_for(wait, running, &transcript, context).await;
        if transcript.outcome().is_none() {
            self.outputs.keep_job(
                &transcript,
                job.shown_line.unwrap_or_default(),
                started,
                context,
            );
        }
        Ok(self.outputs.reply(&transcript, job.read_output_tool))
    }

    /// Notes the files that the job's words name, and returns what tells of those that it writes.
    fn watch_files(
        &self,
        job: &Job<'_>,
        folder: Option<&Path>,
    ) -> Box<dyn FnOnce(&Transcript) + Send> {
        let words =
            job.line.words().iter().filter(|word| word.author != Author::Owner && !word.is_secret);
        let mut words = words.map(|word| word.text.as_str()).peekable();
        let is_unshown =
            words.peek().and_then(|_| self.confinement.unshown(&self.launcher, job.read));
        let Some((folder, is_unshown)) = folder.zip(is_unshown) else { return Box::new(|_| {}) };
        let named = NamedFiles::before(words, folder);
        let (outputs, tool) = (self.outputs.clone(), job.read_output_tool.to_owned());
        Box::new(move |transcript| {
            outputs.tell_of(
                named.written().filter(|file| !is_unshown(&file.path)),
                transcript,
                &tool,
            )
        })
    }

    fn start(&self, job: &Job<'_>, input: Option<File>) -> Result<Running, Refusal> {
        let is_remote = self.launcher.is_remote();
        let asked = job.working_dir.as_deref().filter(|folder| !folder.is_empty());
        let working_dir = if is_remote {
            asked.map(PathBuf::from)
        } else {
            Some(self.confinement.working_dir(asked)?)
        };
        #[cfg(windows)]
        if let Some(folder) = working_dir.as_deref().filter(|_| job.expands_words && !is_remote) {
            self.check_expansion(job, folder)?;
        }
        let launcher = if job.read.is_some() || self.confinement.binds_every_call() {
            self.launcher.without_stub()
        } else {
            Cow::Borrowed(&self.launcher)
        };
        let confined = self
            .confinement
            .confine(&launcher, job.read)
            .map_err(|error| Refusal::unavailable(format!("Cannot confine the call: {error}.")))?;
        let far_input =
            input.as_ref().filter(|_| is_remote).map(io::read_to_string).transpose().map_err(
                |error| {
                    Refusal::invalid(format!(
                        "`stdin_from` can give a remote program only text: {error}."
                    ))
                },
            )?;
        let afterwards = self.watch_files(job, working_dir.as_deref().filter(|_| !is_remote));
        let start = Start {
            args: &job.line.all_args(),
            env: &[&confined.env[..], &self.env].concat(),
            withheld: &confined.withheld,
            stdin: job.stdin.as_deref().or(far_input.as_deref()),
            stdin_file: input.as_ref(),
            working_dir: working_dir.as_deref(),
            sandbox: confined.sandbox.as_ref(),
        };
        let process = Process::launch(&launcher, &start, Cleanup::TerminateUnlessExited)
            .map_err(|error| {
                let refusal = Refusal::unavailable(format!(
                    "Cannot start {}: {error}.",
                    self.launcher.executable.display()
                ));
                match error.kind() {
                    io::ErrorKind::ArgumentListTooLong => {
                        refusal.hint("Pass large values in a file or on standard input.")
                    }
                    io::ErrorKind::InvalidInput if cfg!(windows) => {
                        refusal.hint("A batch file takes no line end in a value; pass it in a file or on standard input.")
                    }
                    io::ErrorKind::NotFound => {
                        refusal.hint("It, or the interpreter on its first line, is missing.")
                    }
                    _ => refusal,
                }
            })?;
        Ok(Running { process, afterwards, time_limit: self.time_limit(job.settings) })
    }

    /// A command's own limit outranks the owner's for all.
    pub fn time_limit(&self, command: &Settings) -> Option<Duration> {
        let own = command.timeout_secs.and_then(|secs| Duration::try_from_secs_f64(secs).ok());
        own.or(self.time_limit)
    }

    #[cfg(windows)]
    fn check_expansion(&self, job: &Job<'_>, folder: &Path) -> Result<(), Refusal> {
        let is_set = |name: &str| {
            self.launcher.has_variable(name)
                || self.env.iter().any(|(own, _)| own.eq_ignore_ascii_case(name))
        };
        for word in job.line.words().iter().filter(|word| word.author != Author::Owner) {
            if let Some(what) = super::expansion::expanded(&word.text, folder, is_set) {
                let value = if word.is_secret {
                    "a secret value".into()
                } else {
                    crate::text::quoted(&word.text)
                };
                return Err(Refusal::invalid(format!(
                    "On Windows this program would not get {value} as it is: it expands {what}."
                ))
                .hint("Write the names or the path out, or pass the text in a file or on standard input."));
            }
        }
        Ok(())
    }

    /// Supervises the call, and after `wait` leaves that to a task of its own.
    async fn run_for(
        &self,
        wait: Option<Duration>,
        running: Running,
        transcript: &Arc<Transcript>,
        context: &Context,
    ) {
        let (own_context, cancel) = context.detach();
        let shared = Arc::clone(transcript);
        let mut work = Box::pin(async move { running.supervise(&shared, &own_context).await });
        let place = async {
            match wait {
                None => pending().await,
                // Even a sleep of no time would let a quick job end without a handle.
                Some(Duration::ZERO) => {}
                Some(wait) => tokio::time::sleep(wait).await,
            }
            self.detached.turn(context).await
        };
        let place = tokio::select! {
            biased;
            () = context.cancelled() => {
                cancel.cancel();
                return work.await;
            }
            Ok(place) = place => place,
            () = &mut work => return,
        };
        let closing = self.closing.clone();
        let (lease, transcript) = (context.record().lease.clone(), Arc::clone(transcript));
        self.watchers.spawn(async move {
            if closing.run_until_cancelled(&mut work).await.is_none() {
                cancel.cancel();
                work.await;
            }
            if let Some(lease) = lease {
                lease.ended(transcript.outcome().unwrap_or(Outcome::Failed));
            }
            drop(place);
        });
    }

    /// The folder in which a call starts unless it names one; `None` if that is not known here.
    pub fn usual_folder(&self) -> Option<PathBuf> {
        self.confinement.working_dir(None).ok().filter(|_| !self.launcher.is_remote())
    }
    /// What calls have printed, as far as it is kept.
    pub fn outputs(&self) -> &Outputs {
        &self.outputs
    }

    /// `text` with the values of `--redact-env` masked.
    pub fn redact(&self, text: &str) -> String {
        self.outputs.redactor().text(text)
    }

    /// Masks a reply that was made elsewhere, such as by a handler in this process.
    pub fn redact_reply(&self, mut reply: Reply) -> Reply {
        for block in &mut reply.content {
            if let Content::Text(text) = block {
                *text = self.redact(text);
            }
        }
        for members in reply.structured.iter_mut().chain([&mut reply.meta]) {
            if let Value::Object(masked) =
                self.outputs.redactor().value(std::mem::take(members).into())
            {
                *members = masked;
            }
        }
        reply
    }

    /// Ends detached calls, and removes kept output and the private `TMPDIR`.
    pub async fn close(&self) {
        self.closing.cancel();
        self.watchers.close();
        self.watchers.wait().await;
        self.outputs.clear();
        self.confinement.remove_scratch();
    }
}

fn check_masked(launcher: &Launcher, names: &[String]) -> Result<(), Error> {
    for name in names.iter().filter(|name| launcher.variable(name).is_none()) {
        if launcher.is_remote() {
            return Err(Error::new(format!(
                "--redact-env {name} cannot be enforced: its value is not known here"
            ))
            .hint(format!("set {name} on this side too")));
        }
        eprintln!("warning: --redact-env {name} masks nothing, because that variable is not set");
    }
    Ok(())
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;
    use crate::argv::Word;
    use crate::config::Options;
    use crate::policy::{Policy, Route};

    use serde_json::json;

    async fn run(script: &str, settings: Settings, options: Options) -> Reply {
        let jobs = options.resolve().unwrap().commands.jobs;
        let runner = Runner::new(
            Launcher::find("sh", None, &Default::default()).unwrap(),
            "sh",
            Arc::new(Project::new(None)),
            Arc::default(),
            &jobs,
        )
        .unwrap();
        let words = Word::all(["-c", script], Author::Caller);
        let line = Policy::default().admit(&Default::default(), words, Route::Hatch).unwrap();
        let job = Job {
            line: &line,
            shown_line: None,
            stdin: None,
            stdin_from: None,
            background: false,
            working_dir: None,
            pipe: None,
            settings: &settings,
            read_output_tool: "read",
            read: None,
            call_tool: "call",
            expands_words: false,
        };
        let reply = runner.run(job, &Context::terminal(CancellationToken::new())).await;
        runner.close().await;
        reply.unwrap()
    }

    fn numbers() -> Settings {
        let schema = schemars::schema_for!(Vec<f64>).to_value();
        Settings { output_schema: Some(schema), success_codes: vec![0, 1], ..Settings::default() }
    }

    #[tokio::test]
    async fn a_declared_type_comes_with_its_warnings_even_when_the_text_is_cut() {
        let options = Options { max_output: Some(20), ..Options::default() };
        let reply = run("echo '[1, 2, 3, 4, 5, 6]'; echo hm >&2; exit 1", numbers(), options).await;
        assert!(!reply.is_error && reply.texts().any(|text| text.ends_with("[exit status 1]")));
        assert_eq!(
            json!(reply.structured),
            json!({"result": [1, 2, 3, 4, 5, 6], "stderr": "hm\n"})
        );
    }

    #[tokio::test]
    async fn no_success_lacks_the_declared_type() {
        for (script, said) in [
            ("echo '[1, true]'", "/1 is not of type"),
            ("echo done", "did not print the JSON"),
            ("echo '[]'; exit 2", "exit status 2"),
        ] {
            let reply = run(script, numbers(), Options::default()).await;
            assert!(reply.is_error && reply.structured.is_none(), "{script}");
            assert!(reply.texts().any(|text| text.contains(said)), "{reply:?}");
        }
        let options = Options { detach_after: Some(0.01), ..Options::default() };
        assert!(run("sleep 60", numbers(), options).await.is_error);
    }

    #[tokio::test]
    async fn a_commands_own_time_limit_wins() {
        let settings = Settings { timeout_secs: Some(0.05), ..Settings::default() };
        let options = Options { timeout: Some(600.0), ..Options::default() };
        let reply = run("sleep 60", settings, options).await;
        assert_eq!(reply, Reply::error("[timed out after 0.05 s, and was ended]"));
    }
}
