//! Asks a program for one command's help, in the ways that programs offer it.

use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};
use std::time::Duration;

use crate::discover::own_files::installed_paths;
use crate::help::{Context, Framework, Page, Pointer};
use crate::process::{Probe, Prober};
use crate::secrets::{OwnDefaults, Secrets};
use crate::text::clean;

const LONGEST_HELP: usize = 2 << 20;
/// Wide enough that Rich cuts no flag's name. Each library reads a variable of its own.
const WIDTH: [(&str, &str); 3] =
    [("COLUMNS", "400"), ("TERMINAL_WIDTH", "400"), ("OCLIF_COLUMNS", "400")];

/// How long a probe may take.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Patience {
    /// The root may have a runtime to warm up.
    #[default]
    Long,
    Usual,
    /// One of many minor commands must hold up neither the walk nor its caching.
    Brief,
}

impl Patience {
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
enum Style {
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

impl Style {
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
pub(super) struct Target {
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
    pub patience: Patience,
}

/// What came of asking.
#[derive(Debug)]
pub(super) enum Outcome {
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
    style: Mutex<Style>,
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
            style: Mutex::new(Style::Long),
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

    /// The help of `target`, completed by any fuller help that it points to.
    pub fn ask(&self, target: &Target) -> Outcome {
        let mut outcome = Outcome::Failed("it printed nothing that reads as help".into());
        for style in self.styles(target) {
            let args = style.args(&target.words);
            let text = match self.text(&args, target.patience) {
                Ok(text) => text,
                Err(_) if matches!(outcome, Outcome::Help(..) | Outcome::Repeated) => break,
                Err(why) => return Outcome::Failed(why),
            };
            let page = self.read(&text, target);
            // A denial may go on to list similar commands.
            let is_denied = !page.has_usage && denies_command(&text, target);
            if page.repeats(&target.ancestors) && page.is_help() {
                outcome = Outcome::Repeated;
                if !target.has_help_command || target.path.len() > 1 {
                    break;
                }
            } else if is_denied
                || !page.is_help()
                || (page.is_manual && !target.ancestors.is_empty())
            {
                if is_denied && matches!(outcome, Outcome::Failed(_)) {
                    outcome = Outcome::Unknown;
                }
            } else {
                let is_settled = is_settled(&page, target);
                if !matches!(&outcome, Outcome::Help(best, _) if best.richness() >= page.richness())
                {
                    outcome = Outcome::Help(Box::new(page), args);
                    if !target.ancestors.is_empty() && style != Style::Bare {
                        *self.style.lock().unwrap_or_else(PoisonError::into_inner) = style;
                    }
                }
                if is_settled {
                    break;
                }
            }
        }
        if let Outcome::Help(page, args) = &mut outcome {
            self.follow_pointers(page, args, target);
        }
        outcome
    }

    /// The ways to ask, the likeliest first.
    fn styles(&self, target: &Target) -> Vec<Style> {
        let mut styles = match target.framework {
            // These may pass `--help` on to whatever a command runs.
            Framework::Cleo => return vec![Style::Command],
            Framework::Thor => return vec![Style::ParentsCommand],
            Framework::Unknown if self.may_experiment() => vec![Style::Long, Style::Short],
            _ => return vec![Style::Long],
        };
        if target.ancestors.is_empty() || target.has_help_command {
            styles.push(Style::Command);
        }
        // Only a sandbox makes it safe to simply run the program.
        if target.ancestors.is_empty() && self.is_sandboxed() {
            styles.push(Style::Bare);
        }
        let proven = *self.style.lock().unwrap_or_else(PoisonError::into_inner);
        styles.sort_by_key(|style| *style != proven);
        // By now the commands above have shown which way works.
        if target.patience == Patience::Brief && target.path.len() > 1 {
            styles.truncate(1);
        }
        styles
    }

    fn follow_pointers(&self, page: &mut Page, help_args: &mut Vec<String>, target: &Target) {
        for pointer in std::mem::take(&mut page.pointers) {
            let is_known_to_help = page.framework != Framework::Unknown
                && !matches!(pointer, Pointer::Commands(_) | Pointer::Choices(_));
            let args = match &pointer {
                _ if !is_known_to_help && !self.may_experiment() => continue,
                // With `--help` first, the command does not run even if the flag needs no value.
                Pointer::ValueCount(flag) => {
                    [Style::Long.args(&target.words), vec![flag.clone()]].concat()
                }
                Pointer::Choices(names) => {
                    let Some(name) = names.iter().find(|name| !self.forbidden.contains(name))
                    else {
                        continue;
                    };
                    Style::Long.args(&[&target.words[..], std::slice::from_ref(name)].concat())
                }
                Pointer::HelpCommand => Style::Command.args(&target.words),
                Pointer::Fuller(words)
                | Pointer::GlobalOptions(words)
                | Pointer::Commands(words) => [&target.words[..], words].concat(),
            };
            let Ok(text) = self.text(&args, target.patience) else { continue };
            match pointer {
                Pointer::ValueCount(flag) => page.set_value_count(&flag, &text),
                Pointer::Choices(names) => page.promote_choices(&names, &self.read(&text, target)),
                Pointer::GlobalOptions(_) => page.add_global_options(&text),
                Pointer::Commands(_) => page.add_commands(&text, &self.context(target)),
                Pointer::Fuller(_) | Pointer::HelpCommand => {
                    let fuller = self.read(&text, target);
                    if fuller.richness() > page.richness() {
                        page.give_way_to(fuller);
                        *help_args = args;
                    }
                }
            }
        }
    }

    fn context<'a>(&'a self, target: &'a Target) -> Context<'a> {
        let Target { path, aliases, framework, .. } = target;
        Context { program: &self.program, path, aliases, framework: *framework }
    }

    fn read(&self, text: &str, target: &Target) -> Page {
        Page::read(text, &self.context(target))
    }

    /// The help at `path` for a person to read, where the walk recorded no special way to ask.
    ///
    /// # Errors
    /// As for [`text`](Self::text).
    pub fn any_text(&self, path: &[String]) -> Result<String, String> {
        let text = self.text(&Style::Long.args(path), Patience::Long)?;
        let reads_as_help = |text: &str| self.read(text, &Target::default()).is_help();
        if !self.is_sandboxed() || reads_as_help(&text) {
            return Ok(text);
        }
        Ok(self
            .text(&Style::Short.args(path), Patience::Long)
            .ok()
            .filter(|short| reads_as_help(short))
            .unwrap_or(text))
    }

    /// What the program prints for `args`, plain and free of secrets.
    ///
    /// # Errors
    /// Why it printed nothing usable, in which case asking again is pointless.
    pub fn text(&self, args: &[String], patience: Patience) -> Result<String, String> {
        if args.first().is_some_and(|word| self.forbidden.contains(word)) {
            return Ok(String::new());
        }
        let probe = Probe {
            args: [&self.fixed_args, args].concat(),
            env: WIDTH.iter().map(|(name, value)| (name.into(), value.into())).collect(),
            scratch_home: self.needs_home.load(Ordering::Relaxed),
            timeout: patience.timeout(),
            may_time_out: patience == Patience::Brief,
            max_bytes: LONGEST_HELP,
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
            return Err(format!("it printed more than {} MiB", LONGEST_HELP >> 20));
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
fn is_settled(page: &Page, target: &Target) -> bool {
    let lacks_commands = page.expects_commands && page.command.subcommands.is_empty();
    match page.framework {
        Framework::Unknown if target.ancestors.is_empty() => {
            page.has_lists && !lacks_commands && !page.is_manual
        }
        _ => true,
    }
}

fn denies_command(text: &str, target: &Target) -> bool {
    let Some(name) = target.path.last().filter(|_| !target.ancestors.is_empty()) else {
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
