//! Gets the text that a program prints for a request for help, free of secrets.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};
use std::{env, thread};

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::folder::is_bound_to_folder;
use crate::discover::answers::{Answers, Recalled};
use crate::discover::cache::digest;
use crate::discover::observations::{Circumstances, Observation, Subject};
use crate::discover::own_files::installed_paths;
use crate::discover::pace::Pace;
use crate::discover::timeout::ProbeTimeout;
use crate::help::{Page, has_any};
use crate::model::Opt;
use crate::process::{Answer, Attempt, Probe, Prober};
use crate::secrets::{HelpSecrets, OwnDefaults};
use crate::text::clean;
use crate::{Error, frameworks};

const MAX_HELP_BYTES: usize = 2 << 20;
/// Wide enough that no library cuts a flag's name.
const PAGE_WIDTH: &str = "400";
/// A shorter value would be found in any page.
const MIN_SECRET_BYTES: usize = 4;
/// A longer answer is more than an error.
const MAX_COMPLAINT_BYTES: usize = 1000;
/// How much of a stream is searched for the signs of a page.
const PAGE_START_BYTES: usize = 16 << 10;

/// What one request gave, as it is kept among the answers.
#[derive(Default, Serialize, Deserialize)]
struct Printed {
    text: String,
    digest: u64,
    /// The hash of our own folder, if the program was asked there too.
    folder: Option<u64>,
    circumstances: Circumstances,
}

impl Printed {
    fn of(answer: Value) -> Self {
        serde_json::from_value(answer).unwrap_or_default()
    }
}

/// Runs the probes for help of one program.
pub(in crate::discover) struct Printer {
    pub prober: Arc<Prober>,
    /// All the words in front of a request, of which one may use only the first few.
    pub fixed_args: Vec<String>,
    answers: Arc<Answers>,
    secrets: HelpSecrets,
    own_defaults: Option<OwnDefaults>,
    installed: Arc<OnceLock<Arc<[PathBuf]>>>,
    in_empty_folder: bool,
    /// By the hash of a page and of the address of its dialect.
    option_lists: Mutex<HashMap<u64, Vec<Opt>>>,
}

impl Printer {
    pub fn new(prober: Arc<Prober>, fixed_args: Vec<String>, answers: Arc<Answers>) -> Self {
        let secrets =
            HelpSecrets::with(&prober.launcher().env, &prober.launcher().masked_variables);
        let own_defaults = Some(OwnDefaults::default());
        let in_empty_folder = !is_bound_to_folder(prober.launcher(), &fixed_args);
        Self {
            prober,
            fixed_args,
            answers,
            secrets,
            own_defaults,
            installed: Arc::default(),
            in_empty_folder,
            option_lists: Mutex::default(),
        }
    }

    /// Leaves defaults in the pages, for a caller that knows which of them may be shown.
    pub fn with_all_defaults(self) -> Self {
        Self { own_defaults: None, answers: Arc::default(), ..self }
    }

    /// What the program prints for `args`, after `fixed` of the fixed arguments. An error says why
    /// it printed nothing usable, in which case asking again is pointless.
    pub fn text(
        &self,
        (fixed, args): (usize, &[String]),
        timeout: ProbeTimeout,
        pace: Pace<'_>,
    ) -> (Result<String, Error>, Observation) {
        let probe = self.probe(fixed, args, timeout);
        let question = |folder: Option<u64>| (&probe.args, self.prober.folder_files(), folder);
        // A listing's page is kept apart, and in this process alone, until its defaults are checked.
        let unchecked = (question(None), "unchecked");
        let listed = || {
            let print = || self.printed(&probe).map(|printed| json!(printed));
            self.answers.recall(&unchecked, None, |_| false, print)
        };
        let is_unchecked = matches!(pace, Pace::Listing) && !self.answers.has(&question(None));
        let Recalled { answer, asked } = if is_unchecked {
            listed()
        } else {
            let earlier = || self.answers.has(&unchecked).then(listed);
            let may_be_stored =
                |answer: &Value| answer["text"].as_str().is_some_and(|it| self.may_be_stored(it));
            let check = || self.checked(&probe, pace, earlier());
            let recall = |folder| {
                self.answers.recall(&question(folder), pace.demand(), may_be_stored, check)
            };
            let mut checked = recall(None);
            // Servers in all projects share the answers.
            let folder = checked.answer.as_ref().ok().and_then(|it| it["folder"].as_u64());
            if folder.is_some_and(|it| it != own_folder()) {
                checked = recall(Some(own_folder()));
            }
            Recalled { asked: earlier().map_or(checked.asked, |it| it.asked), ..checked }
        };
        let printed = answer.map(Printed::of);
        let observation = Observation {
            subject: Subject::Help { fixed, args: args.to_vec() },
            timeout,
            digest: printed.as_ref().ok().map(|it| it.digest),
            circumstances: printed.as_ref().map(|it| it.circumstances).unwrap_or_default(),
            asked,
        };
        let text = printed.map(|Printed { text, .. }| match is_unchecked {
            true => self.without_users_defaults(text, || None),
            false => text,
        });
        (text, observation)
    }

    /// The options in a further page of `page`. There may be a thousand, and each walk passes them again.
    pub fn options_in(&self, page: &Page, text: &str) -> Vec<Opt> {
        let key = digest(&(text, std::ptr::from_ref(page.dialect)));
        let mut lists = self.option_lists.lock().unwrap_or_else(PoisonError::into_inner);
        lists.entry(key).or_insert_with(|| page.options_in(text)).clone()
    }

    /// The page with only the program's own defaults, and its hash. It may have been printed `earlier`.
    fn checked(
        &self,
        probe: &Probe,
        pace: Pace<'_>,
        earlier: Option<Recalled>,
    ) -> Result<Value, Error> {
        let probe = Probe { low_priority: pace.is_gentle(), ..probe.clone() };
        let mut isolated = self.isolated(&probe);
        if matches!(pace, Pace::Awaited) && earlier.is_none() {
            let ahead = thread::spawn(isolated);
            isolated = Box::new(|| ahead.join().ok()?);
        }
        let printed = match earlier {
            Some(earlier) => Printed::of(earlier.answer?),
            None => self.printed(&probe)?,
        };
        let isolated = || self.page_in(&isolated()?, &probe).ok();
        Ok(json!(Printed { text: self.without_users_defaults(printed.text, isolated), ..printed }))
    }

    /// The hash of what the program prints now, to compare with what it printed `before`.
    pub fn observe(&self, (fixed, args): (usize, &[String]), before: &Observation) -> Option<u64> {
        let probe = self.probe(fixed, args, before.timeout);
        let hash = |probe: &Probe| self.printed(probe).ok().map(|it| it.digest);
        // Only a page that differs may have more to come.
        let hasty = || hash(&Probe { is_hasty: true, ..probe.clone() });
        let same = before.circumstances.lingers.then(hasty).filter(|it| *it == before.digest);
        same.unwrap_or_else(|| hash(&probe))
    }

    /// A command that ignores `--help` may print anything, and a page may repeat the owner's values.
    fn may_be_stored(&self, text: &str) -> bool {
        let words = [&self.prober.launcher().args[..], &self.fixed_args].concat();
        let after_flags =
            words.windows(2).filter(|pair| pair[0].starts_with('-') && !pair[1].starts_with('-'));
        let attached = words.iter().filter_map(|word| Some(word.split_once('=')?.1));
        let mut values = after_flags.map(|pair| pair[1].as_str()).chain(attached);
        is_page(text)
            && !values.any(|value| value.len() >= MIN_SECRET_BYTES && text.contains(value))
    }

    fn probe(&self, fixed: usize, args: &[String], timeout: ProbeTimeout) -> Probe {
        let own_widths = frameworks::ALL.iter().filter_map(|it| it.dialect.width_variable);
        Probe {
            args: [&self.fixed_args[..fixed], args].concat(),
            env: own_widths
                .chain(["COLUMNS"])
                .map(|name| (name.into(), PAGE_WIDTH.into()))
                .collect(),
            timeout: timeout.duration(),
            may_time_out: timeout == ProbeTimeout::Brief,
            in_empty_folder: self.in_empty_folder,
            distrusts_project: self.in_empty_folder,
            is_answer: Some(has_page),
            max_bytes: MAX_HELP_BYTES,
            ..Probe::default()
        }
    }

    fn printed(&self, probe: &Probe) -> Result<Printed, Error> {
        let judge = |answer: &Answer| match answer.code {
            Some(0) => Attempt::Succeeded,
            _ if self.prober.confines_writes() && was_denied_a_write(answer) => {
                Attempt::MayNeedHome
            }
            _ => Attempt::Failed,
        };
        let mut answer = self.prober.run_or_retry_in_scratch_home(probe, judge)?;
        // Some programs start only in a project. That folder may fill a gap, but changes no page.
        let is_help =
            |stream: &Vec<u8>| mentions_usage(stream) || stream.len() > MAX_COMPLAINT_BYTES;
        let has_failed = answer.code.is_some_and(|code| code != 0)
            && ![&answer.stdout, &answer.stderr].into_iter().any(is_help);
        let (mut folder, mut is_local) = (None, false);
        if probe.in_empty_folder && has_failed && self.prober.folder_files().is_empty() {
            let here = self.prober.run_or_retry_in_scratch_home(
                &Probe { in_empty_folder: false, ..probe.clone() },
                judge,
            )?;
            folder = Some(own_folder());
            is_local = is_help(&here.stdout) || is_help(&here.stderr) || here.code == Some(0);
            if is_local {
                answer = here;
            }
        }
        let text = self.page_in(&answer, probe)?;
        // What a command that ignores `--help` prints may differ each time.
        let is_local = is_local && is_page(&text);
        let circumstances = Circumstances { is_local, lingers: answer.code.is_none() };
        Ok(Printed { digest: digest_of(&text), text, folder, circumstances })
    }

    fn without_users_defaults(
        &self,
        text: String,
        isolated: impl FnOnce() -> Option<String>,
    ) -> String {
        match &self.own_defaults {
            Some(own) => own.keep(&text, || isolated().unwrap_or_default()),
            None => text,
        }
    }

    /// Runs `probe` without the user's files and variables, where those can be kept from it.
    fn isolated(&self, probe: &Probe) -> Box<dyn FnOnce() -> Option<Answer> + Send> {
        let (prober, installed) = (Arc::clone(&self.prober), Arc::clone(&self.installed));
        let (probe, fixed_args) = (probe.clone(), self.fixed_args.clone());
        Box::new(move || {
            let launcher = Some(prober.launcher()).filter(|launcher| !launcher.is_remote())?;
            let installed = installed.get_or_init(|| installed_paths(launcher, &fixed_args).into());
            prober
                .run(&Probe { isolated: Some(Arc::clone(installed)), may_time_out: true, ..probe })
                .ok()
        })
    }

    fn page_in(&self, answer: &Answer, probe: &Probe) -> Result<String, Error> {
        if answer.timed_out {
            return Err(Error::new(format!("it gave no answer in {} s", probe.timeout.as_secs())));
        } else if answer.cut {
            return Err(Error::new(format!("it printed more than {} MiB", MAX_HELP_BYTES >> 20)));
        }
        // Help may be on either stream, and the other holds at most warnings.
        let longer = std::cmp::max_by_key(&answer.stderr, &answer.stdout, |bytes| bytes.len());
        let text = match (mentions_usage(&answer.stdout), mentions_usage(&answer.stderr)) {
            (true, _) => clean(&answer.stdout),
            (false, true) => clean(&[&answer.stderr[..], &answer.stdout].concat()),
            (false, false) => clean(longer),
        };
        // The scratch folder differs on each run, and is no default that a call would meet.
        let text = text.replace(&*answer.scratch.to_string_lossy(), "…");
        Ok(self.secrets.remove(&text))
    }
}

fn own_folder() -> u64 {
    digest(&env::current_dir().ok())
}

/// Without the time of day, and without any default, since those follow the user's settings and may be secret.
fn digest_of(page: &str) -> u64 {
    let is_time = |word: &str| {
        word.as_bytes().windows(3).any(|it| matches!(it, [b'0'..=b'9', b':', b'0'..=b'9']))
    };
    let page = OwnDefaults::default().keep(page, String::new);
    digest(&page.split(' ').filter(|word| !is_time(word)).collect::<Vec<_>>())
}

fn mentions_usage(printed: &[u8]) -> bool {
    printed.windows(5).any(|word| word.eq_ignore_ascii_case(b"usage"))
}

/// Whether a usage line and an option's entry have come. Some programs then look for an update.
fn has_page(printed: &[u8]) -> bool {
    let start = clean(&printed[..printed.len().min(PAGE_START_BYTES)]);
    mentions_usage(start.as_bytes()) && start.lines().any(is_option_entry)
}

fn is_page(text: &str) -> bool {
    text.lines().any(|line| is_option_entry(line) || is_usage_heading(line))
}

fn is_option_entry(line: &str) -> bool {
    let flag = line.strip_prefix([' ', '\t']).and_then(|rest| rest.trim_start().strip_prefix('-'));
    flag.is_some_and(|name| name.trim_start_matches('-').starts_with(char::is_alphanumeric))
}

fn is_usage_heading(line: &str) -> bool {
    line.trim_start().get(..5).is_some_and(|start| start.eq_ignore_ascii_case("usage"))
}

fn was_denied_a_write(answer: &Answer) -> bool {
    let denials = [
        "permission denied",
        "access is denied",
        "eacces",
        "read-only file system",
        "operation not permitted",
        "writable",
        "writeable",
        "unable to open",
        "unable to create",
        "cannot create",
        "could not create",
    ];
    let has_denial =
        |stream: &Vec<u8>| has_any(&String::from_utf8_lossy(stream).to_lowercase(), &denials);
    !(answer.timed_out || answer.cut)
        && [&answer.stdout, &answer.stderr].into_iter().any(has_denial)
}
