//! Asks a program for one command's help, in the ways that programs offer it.

use std::sync::{Mutex, OnceLock, PoisonError};

use super::printer::Printer;
use crate::Error;
use crate::discover::observations::{Observation, Subject};
use crate::discover::pace::Pace;
use crate::discover::timeout::ProbeTimeout;
use crate::frameworks::{self, Framework};
use crate::help::{Dialect, HelpRoute, Page, PageContext, Pointer, has_any};
use crate::model::{Command, CommandPath, PathSet};
use crate::text::shorten;

const NOT_HELP: &str = "it printed nothing that reads as help";
const MAX_ERROR_BYTES: usize = 300;
const MAX_POINTERS_FOLLOWED: usize = 200;
/// There a command's manual is a web page, which `COMMAND --help` and `help COMMAND` may open.
const MANUALS_OPEN_BROWSER: bool = cfg!(windows);
/// The arguments that ask for the help of the command at `words`.
fn help_args(route: HelpRoute, words: &[String]) -> Vec<String> {
    let with = |word: &str| vec![word.to_owned()];
    match route {
        HelpRoute::Long => [words, &with("--help")].concat(),
        HelpRoute::Short => [words, &with("-h")].concat(),
        HelpRoute::Trailing => [words, &with("help")].concat(),
        HelpRoute::Command => [&with("help"), words].concat(),
        HelpRoute::ParentsCommand => {
            let (parent, name) = words.split_at(words.len().saturating_sub(1));
            [parent, &with("help"), name].concat()
        }
        HelpRoute::Bare => words.to_vec(),
    }
}

/// A command whose help is wanted.
#[derive(Clone, Debug, Default)]
pub(super) struct HelpRequest {
    /// The names that lead to it from the program on, fixed ones included.
    pub path: CommandPath,
    pub aliases: Vec<String>,
    /// The arguments that reach it, after the fixed ones.
    pub words: Vec<String>,
    /// The framework that printed its parent's help.
    pub framework: Option<&'static Framework>,
    /// The fingerprints of its ancestors' pages.
    pub ancestors: Vec<u64>,
    /// The root lists a `help` command.
    pub has_help_command: bool,
    /// The usage of its parent shows `help` after its name.
    pub has_trailing_help: bool,
    pub timeout: ProbeTimeout,
}

impl HelpRequest {
    pub fn dialect(&self) -> &'static Dialect {
        self.framework.map_or(&Dialect::HANDWRITTEN, |framework| &framework.dialect)
    }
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
    /// The program would not start, and said this.
    Error(String),
}

/// Finds the pages of one program, and remembers which way of asking worked.
pub(super) struct Asker<'a> {
    printer: &'a Printer,
    program: &'a str,
    /// How many of the fixed arguments go in front.
    fixed: usize,
    /// The commands that must not be run, even to print help.
    excluded: PathSet,

    pace: Pace<'a>,
    route: Mutex<HelpRoute>,
    only_route: OnceLock<HelpRoute>,
}

impl<'a> Asker<'a> {
    pub fn new(printer: &'a Printer, program: &'a str, excluded: PathSet, pace: Pace<'a>) -> Self {
        let fixed = printer.fixed_args.len();
        Self {
            printer,
            program,
            fixed,
            excluded,
            pace,
            route: Mutex::new(HelpRoute::Long),
            only_route: OnceLock::new(),
        }
    }

    /// The same, with only `fixed` of the fixed arguments in front.
    pub fn after(&self, fixed: usize) -> Self {
        Self { fixed, ..Self::new(self.printer, self.program, PathSet::default(), self.pace) }
    }

    pub fn fixed_args(&self) -> &[String] {
        &self.printer.fixed_args[..self.fixed]
    }

    pub fn is_sandboxed(&self) -> bool {
        self.printer.prober.is_sandboxed()
    }

    /// The times of all probes so far, added up.
    pub fn time_spent(&self) -> std::time::Duration {
        self.printer.prober.time_spent()
    }

    /// Whether a program may be asked when nothing shows that it will only print help.
    pub fn may_experiment(&self) -> bool {
        self.printer.prober.may_experiment()
    }

    pub fn excluded(&self) -> &PathSet {
        &self.excluded
    }

    /// Whether `args` start with an excluded command, as it was written.
    fn is_excluded(&self, args: &[String]) -> bool {
        self.excluded.covers(&Command::default(), args)
    }

    /// The help of `request`, completed by any fuller help that it points to. Each probe joins
    /// `observed`, and the one that gave the page goes first.
    pub fn ask(&self, request: &HelpRequest, observed: &mut Vec<Observation>) -> HelpAnswer {
        let mut outcome = HelpAnswer::Failed(NOT_HELP.into());
        let mut manual = None;
        for route in self.routes(request) {
            let args = help_args(route, &request.words);
            let text = match self.observed_text(&args, request.timeout, observed) {
                Ok(text) => text,
                Err(_) if matches!(outcome, HelpAnswer::Help(..) | HelpAnswer::Repeated) => break,
                Err(why) => return HelpAnswer::Failed(why.to_string()),
            };
            let page = self.read(&text, request);
            // A denial may go on to list similar commands.
            let is_denied = !page.has_usage && denies_command(&text, request);
            if page.is_manual_of_group && matches!(outcome, HelpAnswer::Help(..)) {
                break;
            } else if page.is_manual_of_group
                || (page.repeats(&request.ancestors) && page.is_help())
            {
                outcome = HelpAnswer::Repeated;
                if !request.has_help_command || request.path.len() > 1 {
                    break;
                }
            } else if is_denied
                || !page.is_help()
                || (page.is_manual && !request.ancestors.is_empty())
            {
                if page.is_manual && page.has_usage && !page.is_foreign && !is_denied {
                    manual.get_or_insert((page, args));
                } else if is_denied && matches!(outcome, HelpAnswer::Failed(_)) {
                    outcome = HelpAnswer::Unknown;
                } else if let Some(error) = own_error(&text).filter(|_| {
                    request.ancestors.is_empty() && matches!(outcome, HelpAnswer::Failed(_))
                }) {
                    outcome = HelpAnswer::Error(shorten(error, MAX_ERROR_BYTES));
                }
            } else {
                let is_settled = is_settled(&page, request);
                match &mut outcome {
                    HelpAnswer::Help(best, _) if best.richness() >= page.richness() => {
                        best.absorb(page)
                    }
                    _ => {
                        let earlier =
                            std::mem::replace(&mut outcome, HelpAnswer::Help(Box::new(page), args));
                        if let (HelpAnswer::Help(best, _), HelpAnswer::Help(earlier, _)) =
                            (&mut outcome, earlier)
                        {
                            best.absorb(*earlier);
                        }
                        if !request.ancestors.is_empty() && route != HelpRoute::Bare {
                            *self.route.lock().unwrap_or_else(PoisonError::into_inner) = route;
                        }
                    }
                }
                if is_settled {
                    break;
                }
            }
        }
        // A formatted manual is harder to read than help, but may be all there is.
        if let (HelpAnswer::Failed(_), Some((page, args))) = (&outcome, manual) {
            outcome = HelpAnswer::Help(Box::new(page), args);
        }
        if let HelpAnswer::Help(page, args) = &mut outcome {
            self.follow_pointers(page, args, request, observed);
            let main = Subject::Help { fixed: self.fixed, args: args.clone() };
            observed.sort_by_key(|observation| observation.subject != main);
        }
        outcome
    }

    /// The ways to ask, the likeliest first.
    fn routes(&self, request: &HelpRequest) -> Vec<HelpRoute> {
        let dialect = request.dialect();
        if !(dialect.is_handwritten && self.may_experiment()) {
            return vec![dialect.help_route];
        }
        // A command that does not expect the word would work on it.
        if request.has_trailing_help && self.is_sandboxed() {
            return vec![HelpRoute::Trailing, HelpRoute::Long];
        }
        if MANUALS_OPEN_BROWSER && !request.path.is_empty() {
            return vec![self.only_route(request.path.len() != request.words.len())];
        }
        let mut routes = vec![HelpRoute::Long, HelpRoute::Short];
        if request.ancestors.is_empty() || request.has_help_command {
            routes.push(HelpRoute::Command);
        }
        // Only a sandbox makes it safe to simply run the program.
        if request.ancestors.is_empty() && self.is_sandboxed() {
            routes.push(HelpRoute::Bare);
        }
        let proven = *self.route.lock().unwrap_or_else(PoisonError::into_inner);
        routes.sort_by_key(|route| *route != proven);
        // By now the commands above have shown which way works.
        if request.timeout == ProbeTimeout::Brief && request.path.len() > 1 {
            routes.truncate(1);
        }
        routes
    }

    /// The one way to ask a command where the wrong one may open a browser or, as the sandbox leaves
    /// the network, act. It is `-h` if the program's first page offers that.
    fn only_route(&self, has_fixed_path: bool) -> HelpRoute {
        *self.only_route.get_or_init(|| {
            let root = self.after(if has_fixed_path { 0 } else { self.fixed });
            let text =
                root.text(&help_args(HelpRoute::Long, &[]), ProbeTimeout::Long).unwrap_or_default();
            let words = Vec::from_iter(
                text.split([' ', '\t', '\r', '\n', ',', '|', '[', ']']).filter(|it| !it.is_empty()),
            );
            let offers_short =
                words.windows(2).any(|pair| matches!(pair, ["-h", "--help"] | ["--help", "-h"]));
            if offers_short { HelpRoute::Short } else { HelpRoute::Long }
        })
    }

    fn follow_pointers(
        &self,
        page: &mut Page,
        asked_with: &mut Vec<String>,
        request: &HelpRequest,
        observed: &mut Vec<Observation>,
    ) {
        // A fuller page may point further.
        let mut pointers = std::mem::take(&mut page.pointers);
        for index in 0..MAX_POINTERS_FOLLOWED {
            for further in std::mem::take(&mut page.pointers) {
                if matches!(further, Pointer::Topic(_)) && !pointers.contains(&further) {
                    pointers.push(further);
                }
            }
            let Some(pointer) = pointers.get(index).cloned() else { break };
            let is_known_to_help = !page.dialect.is_handwritten
                && !matches!(pointer, Pointer::Commands(_) | Pointer::Choices(_));
            let args = match &pointer {
                _ if !is_known_to_help && !self.may_experiment() => continue,
                Pointer::HelpCommand if MANUALS_OPEN_BROWSER && !is_known_to_help => continue,
                // With `--help` first, the command does not run even if the flag needs no value.
                Pointer::ValueCount(flag) => {
                    [help_args(HelpRoute::Long, &request.words), vec![flag.clone()]].concat()
                }
                Pointer::Choices(names) => {
                    let Some(name) =
                        names.iter().find(|name| !self.is_excluded(std::slice::from_ref(name)))
                    else {
                        continue;
                    };
                    help_args(
                        HelpRoute::Long,
                        &[&request.words[..], std::slice::from_ref(name)].concat(),
                    )
                }
                Pointer::HelpCommand | Pointer::Group(_) => {
                    help_args(HelpRoute::Command, &request.words)
                }
                // Fixed arguments would stand in front of it.
                Pointer::Topic(_) if request.path.len() != request.words.len() => continue,
                Pointer::Topic(words) => words.clone(),
                Pointer::Fuller(words)
                | Pointer::GlobalOptions(words)
                | Pointer::Commands(words) => [&request.words[..], words].concat(),
            };
            let Ok(text) = self.observed_text(&args, request.timeout, observed) else { continue };
            match &pointer {
                Pointer::ValueCount(flag) => page.set_value_count(flag, &text),
                Pointer::Choices(names) => page.promote_choices(names, &self.read(&text, request)),
                Pointer::GlobalOptions(_) => {
                    page.add_global_options(self.printer.options_in(page, &text))
                }
                Pointer::Topic(_) => page.add_topic(self.printer.options_in(page, &text)),
                Pointer::Group(default) => {
                    let group = self.read(&text, request);
                    if group.command.subcommand(default).is_some() {
                        (*page, *asked_with) = (group, args);
                        page.command.default_subcommand = Some(default.clone());
                    }
                }
                Pointer::Commands(_) => page.add_commands(&text, &self.context(request)),
                Pointer::Fuller(_) | Pointer::HelpCommand => {
                    let fuller = self.read(&text, request);
                    let is_as_rich = pointer == Pointer::HelpCommand
                        && fuller.has_usage
                        && fuller.richness() == page.richness();
                    if is_as_rich || fuller.richness() > page.richness() {
                        page.give_way_to(fuller);
                        *asked_with = args;
                    }
                }
            }
        }
    }

    fn context<'r>(&'r self, request: &'r HelpRequest) -> PageContext<'r> {
        PageContext { program: self.program, path: &request.path, aliases: &request.aliases }
    }

    fn read(&self, text: &str, request: &HelpRequest) -> Page {
        frameworks::read_page(text, &self.context(request), request.framework)
    }

    /// The help at `path` for a person to read, where the walk recorded no special way to ask.
    ///
    /// # Errors
    /// As for [`text`](Self::text).
    pub fn any_text(&self, path: &[String], has_fixed_path: bool) -> Result<String, Error> {
        let ask = |route| self.text(&help_args(route, path), ProbeTimeout::Long);
        if MANUALS_OPEN_BROWSER && (has_fixed_path || !path.is_empty()) && self.may_experiment() {
            return ask(self.only_route(has_fixed_path));
        }
        let reads_as_help = |text: &String| self.read(text, &HelpRequest::default()).is_help();
        let text = ask(HelpRoute::Long)?;
        if !self.is_sandboxed() || reads_as_help(&text) {
            return Ok(text);
        }
        Ok(ask(HelpRoute::Short).ok().filter(reads_as_help).unwrap_or(text))
    }

    /// What the program prints for `args`, plain and free of secrets.
    ///
    /// # Errors
    /// Why it printed nothing usable.
    pub fn text(&self, args: &[String], timeout: ProbeTimeout) -> Result<String, Error> {
        self.observed_text(args, timeout, &mut Vec::new())
    }

    fn observed_text(
        &self,
        args: &[String],
        timeout: ProbeTimeout,
        observed: &mut Vec<Observation>,
    ) -> Result<String, Error> {
        if self.is_excluded(args) {
            return Ok(String::new());
        }
        // Every request waits for the root.
        let pace = if timeout == ProbeTimeout::Long { Pace::Awaited } else { self.pace };
        let (text, observation) = self.printer.text((self.fixed, args), timeout, pace);
        observed.push(observation);
        text
    }
}

/// Whether another way to ask is unlikely to tell more.
fn is_settled(page: &Page, request: &HelpRequest) -> bool {
    let lacks_commands = page.expects_commands && page.command.subcommands.is_empty();
    let is_handwritten_root = page.dialect.is_handwritten && request.ancestors.is_empty();
    !is_handwritten_root || (page.has_lists && !lacks_commands && !page.is_manual)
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

/// The line in which a program says why it would not start. Other output may be anything, secrets too.
fn own_error(text: &str) -> Option<&str> {
    let signs = [
        "error",
        "fatal",
        "cannot",
        "can't",
        "could not",
        "not found",
        "no such",
        "denied",
        "failed",
        "missing",
        "requires",
        "not set",
        "unable",
    ];
    let mut errors = text.lines().filter(|line| has_any(&line.to_lowercase(), &signs));
    // A stack trace ends in its cause, or has a line that starts with it.
    if text.contains("Traceback") {
        errors.next_back()
    } else {
        errors.clone().find(|line| line.starts_with("Error")).or_else(|| errors.next())
    }
}
