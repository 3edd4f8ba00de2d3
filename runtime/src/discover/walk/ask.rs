//! Asks a program for one command's help, in the ways that programs offer it.

use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};
use std::time::Duration;

use crate::discover::own_files::installed_paths;
use crate::help::{Framework, Page, PageContext, Pointer};
use crate::process::{Probe, Prober};
use crate::secrets::{OwnDefaults, Secrets};
use crate::text::clean;

const MAX_HELP_BYTES: usize = 2 << 20;
/// Wide enough that Rich cuts no flag's name. Each library reads a variable of its own.
const WIDTH: [(&str, &str); 3] =
    [("COLUMNS", "400"), ("TERMINAL_WIDTH", "400"), ("OCLIF_COLUMNS", "400")];

/// How long a probe may take.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum ProbeTimeout {
    /// The root may have a runtime to warm up.
    #[default]
    Long,
    Usual,
    /// One of many minor commands must hold up neither the walk nor its caching.
    Brief,
}

impl ProbeTimeout {
    fn timeout(self) -> Duration {
        Duration::from_secs(match self {
            Self::Long => 20,
            Self::Usual => 15,
            Self::Brief => 2,
        })
    }
}

/// A way to ask for help.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum AskStyle {
    /// `PATH --help`
    Long,
    /// `PATH -h`
    Short,
    /// `help PATH`
    Command,
    /// `PARENT help NAME`
    ParentsCommand,
    /// `PATH` alone.
    Bare,
}

impl AskStyle {
    fn args(self, words: &[String]) -> Vec<String> {
        let with = |word: &str| vec![word.to_owned()];
        match self {
            Self::Long => [words, &with("--help")].concat(),
            Self::Short => [words, &with("-h")].concat(),
            Self::Command => [&with("help"), words].concat(),
            Self::ParentsCommand => {
                let (parent, name) = words.split_at(words.len().saturating_sub(1));
                [parent, &with("help"), name].concat()
            }
            Self::Bare => words.to_vec(),
        }
    }
}

/// A command whose help is wanted.
#[derive(Clone, Debug, Default)]
pub(super) struct HelpRequest {
    /// The names that lead to it from the program on, fixed ones included.
    pub path: Vec<String>,
    pub aliases: Vec<String>,
    /// The arguments that reach it, after the fixed ones.
    pub words: Vec<String>,
    /// The library that printed its parent's help.
    pub framework: Framework,
    /// The fingerprints of its ancestors' pages.
    pub ancestors: Vec<u64>,
    /// The root lists a `help` command.
    pub has_help_command: bool,
    pub timeout: ProbeTimeout,
}

/// What came of asking.
#[derive(Debug)]
pub(super) enum HelpAnswer {
    /// Its own help, and the arguments that printed it.
    Help(Box<Page>, Vec<String>),
    /// The help of one of its ancestors.
    Repeated,
    /// The program says that it has no such command.
    Unknown,
    /// Why there is no help.
    Failed(String),
}

/// Runs the probes for one program, and remembers what worked.
pub(super) struct Asker {
    prober: Arc<Prober>,
    program: String,
    fixed_args: Vec<String>,
    /// Top-level commands that must not be run, even to print help.
    forbidden: Vec<String>,
    secrets: Secrets,
    pub own_defaults: Option<OwnDefaults>,
    installed: OnceLock<Arc<[PathBuf]>>,
    style: Mutex<AskStyle>,
    needs_home: AtomicBool,
}

impl Asker {
    pub fn new(
        prober: Arc<Prober>,
        program: String,
        fixed_args: Vec<String>,
        forbidden: Vec<String>,
    ) -> Self {
        let secrets = Secrets::with(&prober.launcher().env);
        Self {
            prober,
            program,
            fixed_args,
            forbidden,
            secrets,
            own_defaults: Some(OwnDefaults::default()),
            installed: OnceLock::new(),
            style: Mutex::new(AskStyle::Long),
            needs_home: AtomicBool::new(false),
        }
    }

    /// The same, with other arguments in front.
    pub fn with_fixed_args(&self, fixed_args: &[String]) -> Self {
        Self::new(Arc::clone(&self.prober), self.program.clone(), fixed_args.to_vec(), Vec::new())
    }

    pub fn fixed_args(&self) -> &[String] {
        &self.fixed_args
    }

    pub fn is_sandboxed(&self) -> bool {
        self.prober.is_sandboxed()
    }

    /// Whether a program may be asked when nothing shows that it will only print help.
    pub fn may_experiment(&self) -> bool {
        self.prober.is_sandboxed() || self.prober.is_trusted()
    }

    /// The help of `request`, completed by any fuller help that it points to.
    pub fn ask(&self, request: &HelpRequest) -> HelpAnswer {
        let mut outcome = HelpAnswer::Failed("it printed nothing that reads as help".into());
        for style in self.styles(request) {
            let args = style.args(&request.words);
            let text = match self.text(&args, request.timeout) {
                Ok(text) => text,
                Err(_) if matches!(outcome, HelpAnswer::Help(..) | HelpAnswer::Repeated) => break,
                Err(why) => return HelpAnswer::Failed(why),
            };
            let page = self.read(&text, request);
            // A denial may go on to list similar commands.
            let is_denied = !page.has_usage && denies_command(&text, request);
            if page.repeats(&request.ancestors) && page.is_help() {
                outcome = HelpAnswer::Repeated;
                if !request.has_help_command || request.path.len() > 1 {
                    break;
                }
            } else if is_denied
                || !page.is_help()
                || (page.is_manual && !request.ancestors.is_empty())
            {
                if is_denied && matches!(outcome, HelpAnswer::Failed(_)) {
                    outcome = HelpAnswer::Unknown;
                }
            } else {
                let is_settled = is_settled(&page, request);
                if !matches!(&outcome, HelpAnswer::Help(best, _) if best.richness() >= page.richness())
                {
                    outcome = HelpAnswer::Help(Box::new(page), args);
                    if !request.ancestors.is_empty() && style != AskStyle::Bare {
                        *self.style.lock().unwrap_or_else(PoisonError::into_inner) = style;
                    }
                }
                if is_settled {
                    break;
                }
            }
        }
        if let HelpAnswer::Help(page, args) = &mut outcome {
            self.follow_pointers(page, args, request);
        }
        outcome
    }

    /// The ways to ask, the likeliest first.
    fn styles(&self, request: &HelpRequest) -> Vec<AskStyle> {
        let mut styles = match request.framework {
            // These may pass `--help` on to whatever a command runs.
            Framework::Cleo => return vec![AskStyle::Command],
            Framework::Thor => return vec![AskStyle::ParentsCommand],
            Framework::Unknown if self.may_experiment() => vec![AskStyle::Long, AskStyle::Short],
            _ => return vec![AskStyle::Long],
        };
        if request.ancestors.is_empty() || request.has_help_command {
            styles.push(AskStyle::Command);
        }
        // Only a sandbox makes it safe to simply run the program.
        if request.ancestors.is_empty() && self.is_sandboxed() {
            styles.push(AskStyle::Bare);
        }
        let proven = *self.style.lock().unwrap_or_else(PoisonError::into_inner);
        styles.sort_by_key(|style| *style != proven);
        // By now the commands above have shown which way works.
        if request.timeout == ProbeTimeout::Brief && request.path.len() > 1 {
            styles.truncate(1);
        }
        styles
    }

    fn follow_pointers(&self, page: &mut Page, help_args: &mut Vec<String>, request: &HelpRequest) {
        for pointer in std::mem::take(&mut page.pointers) {
            let is_known_to_help = page.framework != Framework::Unknown
                && !matches!(pointer, Pointer::Commands(_) | Pointer::Choices(_));
            let args = match &pointer {
                _ if !is_known_to_help && !self.may_experiment() => continue,
                // With `--help` first, the command does not run even if the flag needs no value.
                Pointer::ValueCount(flag) => {
                    [AskStyle::Long.args(&request.words), vec![flag.clone()]].concat()
                }
                Pointer::Choices(names) => {
                    let Some(name) = names.iter().find(|name| !self.forbidden.contains(name))
                    else {
                        continue;
                    };
                    AskStyle::Long.args(&[&request.words[..], std::slice::from_ref(name)].concat())
                }
                Pointer::HelpCommand => AskStyle::Command.args(&request.words),
                Pointer::Fuller(words)
                | Pointer::GlobalOptions(words)
                | Pointer::Commands(words) => [&request.words[..], words].concat(),
            };
            let Ok(text) = self.text(&args, request.timeout) else { continue };
            match pointer {
                Pointer::ValueCount(flag) => page.set_value_count(&flag, &text),
                Pointer::Choices(names) => page.promote_choices(&names, &self.read(&text, request)),
                Pointer::GlobalOptions(_) => page.add_global_options(&text),
                Pointer::Commands(_) => page.add_commands(&text, &self.context(request)),
                Pointer::Fuller(_) | Pointer::HelpCommand => {
                    let fuller = self.read(&text, request);
                    if fuller.richness() > page.richness() {
                        page.give_way_to(fuller);
                        *help_args = args;
                    }
                }
            }
        }
    }

    fn context<'a>(&'a self, request: &'a HelpRequest) -> PageContext<'a> {
        let HelpRequest { path, aliases, framework, .. } = request;
        PageContext { program: &self.program, path, aliases, framework: *framework }
    }

    fn read(&self, text: &str, request: &HelpRequest) -> Page {
        Page::read(text, &self.context(request))
    }

    /// The help at `path` for a person to read, where the walk recorded no special way to ask.
    ///
    /// # Errors
    /// As for [`text`](Self::text).
    pub fn any_text(&self, path: &[String]) -> Result<String, String> {
        let text = self.text(&AskStyle::Long.args(path), ProbeTimeout::Long)?;
        let reads_as_help = |text: &str| self.read(text, &HelpRequest::default()).is_help();
        if !self.is_sandboxed() || reads_as_help(&text) {
            return Ok(text);
        }
        Ok(self
            .text(&AskStyle::Short.args(path), ProbeTimeout::Long)
            .ok()
            .filter(|short| reads_as_help(short))
            .unwrap_or(text))
    }

    /// What the program prints for `args`, plain and free of secrets.
    ///
    /// # Errors
    /// Why it printed nothing usable, in which case asking again is pointless.
    pub fn text(&self, args: &[String], timeout: ProbeTimeout) -> Result<String, String> {
        if args.first().is_some_and(|word| self.forbidden.contains(word)) {
            return Ok(String::new());
        }
        let probe = Probe {
            args: [&self.fixed_args, args].concat(),
            env: WIDTH.iter().map(|(name, value)| (name.into(), value.into())).collect(),
            scratch_home: self.needs_home.load(Ordering::Relaxed),
            timeout: timeout.timeout(),
            may_time_out: timeout == ProbeTimeout::Brief,
            max_bytes: MAX_HELP_BYTES,
            ..Probe::default()
        };
        let (mut text, succeeded) = self.run(&probe)?;
        if !succeeded && !probe.scratch_home && self.is_sandboxed() && was_denied_a_write(&text) {
            let (retried, succeeded) = self.run(&Probe { scratch_home: true, ..probe.clone() })?;
            self.needs_home.fetch_or(succeeded, Ordering::Relaxed);
            text = retried;
        }
        Ok(match &self.own_defaults {
            Some(defaults) => {
                defaults.keep(&text, || self.isolated_text(probe).unwrap_or_default())
            }
            None => text,
        })
    }

    /// What `probe` prints without the user's files and variables, where those can be kept from it.
    fn isolated_text(&self, probe: Probe) -> Option<String> {
        let launcher = Some(self.prober.launcher()).filter(|launcher| !launcher.is_remote())?;
        let installed =
            self.installed.get_or_init(|| installed_paths(launcher, &self.fixed_args).into());
        let isolated = Probe { isolated: Some(Arc::clone(installed)), may_time_out: true, ..probe };
        self.run(&isolated).ok().map(|(text, _)| text)
    }

    fn run(&self, probe: &Probe) -> Result<(String, bool), String> {
        let answer = self.prober.run(probe)?;
        if answer.timed_out {
            return Err(format!("it gave no answer in {} s", probe.timeout.as_secs()));
        } else if answer.cut {
            return Err(format!("it printed more than {} MiB", MAX_HELP_BYTES >> 20));
        }
        // Help may be on either stream, and the other holds at most warnings.
        let longer = std::cmp::max_by_key(&answer.stderr, &answer.stdout, |bytes| bytes.len());
        let mentions_usage =
            |bytes: &[u8]| bytes.windows(5).any(|word| word.eq_ignore_ascii_case(b"usage"));
        let text = match (mentions_usage(&answer.stdout), mentions_usage(&answer.stderr)) {
            (true, _) => clean(&answer.stdout),
            (false, true) => clean(&[&answer.stderr[..], &answer.stdout].concat()),
            (false, false) => clean(longer),
        };
        // The scratch folder differs on each run, and is no default that a call would meet.
        let text = text.replace(&*answer.scratch.to_string_lossy(), "…");
        Ok((self.secrets.remove(&text), answer.code == Some(0)))
    }
}

/// Whether another way to ask is unlikely to tell more.
fn is_settled(page: &Page, request: &HelpRequest) -> bool {
    let lacks_commands = page.expects_commands && page.command.subcommands.is_empty();
    match page.framework {
        Framework::Unknown if request.ancestors.is_empty() => {
            page.has_lists && !lacks_commands && !page.is_manual
        }
        _ => true,
    }
}

fn denies_command(text: &str, request: &HelpRequest) -> bool {
    let Some(name) = request.path.last().filter(|_| !request.ancestors.is_empty()) else {
        return false;
    };
    let denials = [
        "unknown command",
        "no such command",
        "invalid command",
        "unrecognized command",
        "unknown subcommand",
        "is not a ",
    ];
    text.lines().take(3).any(|line| {
        line.contains(name) && denials.iter().any(|denial| line.to_lowercase().contains(denial))
    })
}

fn was_denied_a_write(text: &str) -> bool {
    let text = text.to_lowercase();
    ["permission denied", "eacces", "read-only file system", "operation not permitted"]
        .iter()
        .any(|words| text.contains(words))
}
