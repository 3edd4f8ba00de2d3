//! Running the calls of one server.

use std::ffi::OsString;
use std::io;
use std::path::PathBuf;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use serde_json::Value;
use tokio::sync::Semaphore;
use tokio_util::sync::CancellationToken;

use super::confinement::Confinement;
use super::editor;
use super::supervise::Running;
use crate::Error;
use crate::config::Options;
use crate::model::Settings;
use crate::output::{Advice, Outputs, Transcript};
use crate::process::{Launcher, Pump, Start};
use crate::secrets::Redactor;
use crate::toolbox::{Arguments, Content, Context, Outcome, Reply, Tool};

const DEFAULT_MAX_OUTPUT: usize = 40_000;
/// Past this many detached calls, a long call keeps its caller waiting instead.
const MAX_DETACHED: u32 = 16;

/// One call, already approved.
pub struct Job<'a> {
    /// The words after the launcher, fixed arguments included.
    pub args: Vec<String>,
    /// The command line that a failure shows, without its secrets.
    pub shown_line: Option<String>,
    /// Its input; without any it reads from the null device.
    pub stdin: Option<String>,
    /// The folder that it starts in.
    pub working_dir: Option<String>,
    /// Its success codes, time limit and output type.
    pub settings: &'a Settings,
    /// The name under which [`Runner::read_output`] is listed.
    pub read_output_tool: &'a str,
}

/// Runs a program for each call, within the owner's limits, and turns its output into results.
pub struct Runner {
    launcher: Launcher,
    confinement: Confinement,
    editors: Vec<(OsString, OsString)>,
    outputs: Outputs,
    time_limit: Option<Duration>,
    detach_after: Option<Duration>,
    detached: Arc<Semaphore>,
    closing: CancellationToken,
    read_output_tool: OnceLock<String>,
}

impl Runner {
    /// Applies the options for calls, and those limits that concern processes and their output.
    ///
    /// # Errors
    /// A value is out of range, or a limit cannot be enforced here.
    pub fn new(launcher: Launcher, options: &Options) -> Result<Self, Error> {
        let detach_after = seconds("--detach-after", options.detach_after)?;
        let max_chars = options.max_output.unwrap_or(DEFAULT_MAX_OUTPUT);
        if max_chars == 0 {
            return Err(Error::new("--max-output must be at least 1"));
        }
        Ok(Self {
            time_limit: seconds("--timeout", options.timeout)?,
            outputs: Outputs::new(max_chars, detach_after.is_some(), redactor(&launcher, options)?),
            confinement: Confinement::new(&launcher, options)?,
            detach_after,
            editors: editor::variables(&launcher),
            detached: Arc::new(Semaphore::new(MAX_DETACHED as usize)),
            closing: CancellationToken::new(),
            read_output_tool: OnceLock::new(),
            launcher,
        })
    }

    /// Runs `job` until it ends, is cancelled, runs out of time or is detached.
    pub async fn run(&self, job: Job<'_>, context: &Context) -> Reply {
        if context.is_cancelled() {
            return Reply::error("The call was cancelled before it started.");
        }
        let running = match self.start(&job) {
            Ok(running) => running,
            Err(why) => return context.refuse(self.redact(&why)),
        };
        let tool = self.read_output_tool.get_or_init(|| job.read_output_tool.to_owned());
        let line = job.shown_line.map(|line| Advice::on_failure(format!("command: {line}")));
        let advice = [line, self.confinement.advice(), Some(editor::advice())];
        let transcript = self.outputs.begin(job.settings, advice.into_iter().flatten().collect());
        match self.detach_after {
            Some(wait) => self.run_for(wait, running, &transcript, context).await,
            None => running.supervise(&transcript, context).await,
        }
        self.outputs.reply(&transcript, tool)
    }

    fn start(&self, job: &Job<'_>) -> Result<Running, String> {
        let is_remote = self.launcher.is_remote();
        let asked = job.working_dir.as_deref().filter(|folder| !folder.is_empty());
        let working_dir = if is_remote {
            asked.map(PathBuf::from)
        } else {
            self.confinement.working_dir(asked)?
        };
        let start = Start {
            args: &job.args,
            env: &[self.confinement.env(), self.editors.clone()].concat(),
            stdin: job.stdin.as_deref(),
            working_dir: working_dir.as_deref(),
            sandbox: self.confinement.sandbox(),
        };
        let (child, pump) = Pump::start(&self.launcher, &start).map_err(|error| {
            let hint = match error.kind() {
                io::ErrorKind::ArgumentListTooLong => {
                    " Pass large values in a file or on standard input."
                }
                io::ErrorKind::NotFound => " It, or the interpreter on its first line, is missing.",
                _ => "",
            };
            format!("Cannot start {}: {error}.{hint}", self.launcher.executable.display())
        })?;
        let own_limit =
            job.settings.timeout_secs.and_then(|secs| Duration::try_from_secs_f64(secs).ok());
        Ok(Running { child, pump, time_limit: own_limit.or(self.time_limit), is_remote })
    }

    /// Supervises the call in a task of its own, and leaves it there after `wait`.
    async fn run_for(
        &self,
        wait: Duration,
        running: Running,
        transcript: &Arc<Transcript>,
        context: &Context,
    ) {
        let (own_context, cancel) = context.detach();
        let shared = Arc::clone(transcript);
        let mut task = tokio::spawn(async move { running.supervise(&shared, &own_context).await });
        // Until the call is detached, it ends with this future.
        let attachment = cancel.drop_guard();
        let place = async {
            tokio::time::sleep(wait).await;
            Arc::clone(&self.detached).acquire_owned().await
        };
        let place = tokio::select! {
            biased;
            _ = &mut task => return,
            () = context.cancelled() => {
                drop(attachment);
                task.await.ok();
                return;
            }
            place = place => place,
        };
        let (cancel, closing) = (attachment.disarm(), self.closing.clone());
        let (lease, transcript) = (context.record().lease.clone(), Arc::clone(transcript));
        tokio::spawn(async move {
            if closing.run_until_cancelled(&mut task).await.is_none() {
                cancel.cancel();
                task.await.ok();
            }
            if let Some(lease) = lease {
                lease.ended(transcript.outcome().unwrap_or(Outcome::Failed));
            }
            drop(place);
        });
    }

    /// The tool that [`read_output`](Self::read_output) serves.
    pub fn read_output_tool(&self, name: &str) -> Tool {
        self.outputs.tool(name)
    }

    /// Pages through or searches kept output, or waits for or stops a detached call.
    pub async fn read_output(&self, arguments: Arguments, context: &Context) -> Reply {
        let tool = self.read_output_tool.get().map_or("", String::as_str);
        self.outputs.read(arguments, tool, context).await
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
        drop(self.detached.acquire_many(MAX_DETACHED).await);
        self.outputs.clear();
        self.confinement.remove_scratch();
    }
}

fn seconds(flag: &str, value: Option<f64>) -> Result<Option<Duration>, Error> {
    let read = |secs| {
        Duration::try_from_secs_f64(secs).ok().filter(|time| !time.is_zero()).ok_or_else(|| {
            Error::new(format!("{flag} takes a number of seconds above 0, not {secs}"))
                .hint("leave it out for no limit")
        })
    };
    value.map(read).transpose()
}

fn redactor(launcher: &Launcher, options: &Options) -> Result<Redactor, Error> {
    for name in &options.redact_env {
        if name.is_empty() || name.contains(['=', '\0']) {
            return Err(Error::new("--redact-env takes a variable's name, without a value"));
        }
        match launcher.variable(name) {
            Some(_) => {}
            None if launcher.is_remote() => {
                return Err(Error::new(format!(
                    "--redact-env {name} cannot be enforced: its value is not known here"
                ))
                .hint(format!("set {name} on this side too")));
            }
            None => eprintln!(
                "warning: --redact-env {name} masks nothing, because that variable is not set"
            ),
        }
    }
    Ok(Redactor::for_server(options))
}

#[cfg(all(test, unix))]
mod tests {
    use serde_json::json;

    use super::*;

    async fn run(script: &str, settings: Settings, options: Options) -> Reply {
        let runner = Runner::new(Launcher::find("sh", None, &options).unwrap(), &options).unwrap();
        let args = vec!["-c".into(), script.into()];
        let job = Job {
            args,
            shown_line: None,
            stdin: None,
            working_dir: None,
            settings: &settings,
            read_output_tool: "read",
        };
        let reply = runner.run(job, &Context::terminal(CancellationToken::new())).await;
        runner.close().await;
        reply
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
