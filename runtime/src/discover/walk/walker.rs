//! Follows subcommands, breadth first and in parallel, within limits of depth, number and time.

use std::collections::{HashSet, VecDeque};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::thread;
use std::time::{Duration, Instant};

use super::ask::{Asker, HelpAnswer, HelpRequest};
use super::root::find_root;
use super::tree;
use crate::discover::observations::Observations;
use crate::discover::timeout::ProbeTimeout;
use crate::frameworks;
use crate::help::{Dialect, Page};
use crate::model::{Arity, Command, CommandPath, DoubleDash, MAX_DEPTH, Note, Program, Syntax};
use crate::pool::Pool;
use crate::source::Focus;

const MAX_COMMANDS: usize = 10_000;
/// For the probes of one walk together, however many run at once.
const MAX_PROBE_TIME: Duration = Duration::from_secs(40 * 60);
/// Partial models are published no more often than this, nor than ten times what publishing takes.
const PUBLISH_INTERVAL: Duration = Duration::from_millis(1);

/// A command that waits for its help.
struct Pending {
    /// Its path in the model.
    path: CommandPath,
    request: HelpRequest,
    /// The arguments that printed its parent's help.
    parent_help: Vec<String>,
}

struct Walk<'a> {
    asker: &'a Asker<'a>,
    /// With one, only the commands in it are asked.
    focus: Option<&'a Focus>,
    observations: &'a Observations,
    program: Program,
    queue: VecDeque<Pending>,
    queued: usize,
    /// The paths of the commands that only a long list of all commands names.
    minor: HashSet<CommandPath>,
}

/// Learns the program, and shows `progress` the model as it grows.
pub(super) fn learn(
    asker: &Asker<'_>,
    name: &str,
    focus: Option<&Focus>,
    observations: &Observations,
    progress: &mut dyn FnMut(&Program),
) -> Program {
    let spent_by = asker.time_spent() + MAX_PROBE_TIME;
    let mut observed = Vec::new();
    let root = find_root(asker, &mut observed);
    observations.record(&CommandPath::default(), observed);
    let stub = Command {
        unexplored: true,
        ..Command::named(root.request.path.last().map_or(name, String::as_str))
    };
    let mut walk = Walk {
        asker,
        focus,
        observations,
        program: Program {
            root: stub,
            fixed_path_len: root.fixed_path_len,
            fixed_path: root.names,
            ..Program::default()
        },
        queue: VecDeque::new(),
        queued: 0,
        minor: HashSet::new(),
    };
    walk.settle(
        Pending { path: CommandPath::default(), request: root.request, parent_help: Vec::new() },
        root.outcome,
    );
    walk.drain(spent_by, progress);
    let dialect =
        frameworks::of(&walk.program.root).map_or(&Dialect::HANDWRITTEN, |it| &it.dialect);
    tree::finish(&mut walk.program.root, dialect);
    walk.program.notes.sort_by(|left, right| left.path.cmp(&right.path));
    walk.program
}

impl Walk<'_> {
    /// Probes until the queue is empty or the time is up.
    fn drain(&mut self, spent_by: Duration, progress: &mut dyn FnMut(&Program)) {
        let (mut is_news, mut due) = (true, Instant::now());
        let Self { asker, observations, .. } = *self;
        thread::scope(|scope| {
            let mut pool = Pool::new(scope);
            loop {
                // First, since that may settle the listing and so end the hurry.
                let now = Instant::now();
                if is_news && now >= due {
                    progress(&self.program);
                    (is_news, due) =
                        (false, Instant::now() + PUBLISH_INTERVAL.max(now.elapsed() * 10));
                }
                while pool.has_room()
                    && asker.time_spent() < spent_by
                    && let Some(job) = self.queue.pop_front()
                {
                    pool.start(move || {
                        // A fault in reading one page must not lose the others.
                        let answer = catch_unwind(AssertUnwindSafe(|| {
                            let mut observed = Vec::new();
                            let answer = asker.ask(&job.request, &mut observed);
                            observations.record(&job.path, observed);
                            answer
                        }));
                        (
                            job,
                            answer
                                .unwrap_or_else(|_| HelpAnswer::Failed("reading it failed".into())),
                        )
                    });
                }
                if pool.is_idle() {
                    if is_news {
                        progress(&self.program);
                    }
                    break;
                }
                let now = Instant::now();
                let timeout =
                    if is_news { due.saturating_duration_since(now) } else { MAX_PROBE_TIME };
                if let Some((job, answer)) = pool.next_result(timeout) {
                    is_news = true;
                    self.settle(job, answer);
                }
            }
        });
        if !self.queue.is_empty() {
            let (left, minutes) = (self.queue.len(), MAX_PROBE_TIME.as_secs() / 60);
            self.note(
                &[],
                format!(
                    "{left} commands were not asked for help within {minutes} minutes of probes"
                ),
            );
        }
    }

    /// Puts what came of a job into the model, and queues the commands below it.
    fn settle(&mut self, mut job: Pending, outcome: HelpAnswer) {
        match outcome {
            HelpAnswer::Help(mut page, args) => {
                job.request.framework = frameworks::of(&page.command);
                job.request.has_help_command |= page.offers_help_command && job.path.is_empty();
                job.request.has_trailing_help = page.offers_trailing_help;
                job.request.ancestors.extend(page.fingerprints);
                if args
                    .split_last()
                    .is_none_or(|(last, words)| last != "--help" || *words != *job.path)
                {
                    page.command.help_args.clone_from(&args);
                }
                job.parent_help = args;
                let minor = page.minor_commands.drain(..);
                self.minor.extend(minor.map(|name| job.path.child(&name)));
                self.move_namespaced(&job, &mut page);
                tree::graft(&mut self.program.root, &job.path, *page);
            }
            HelpAnswer::Repeated => {
                if let Some(stub) = self.program.root.find_mut(&job.path) {
                    (stub.unexplored, stub.help_args) = (false, job.parent_help.clone());
                }
            }
            HelpAnswer::Unknown => {
                if let Some((name, parent)) = job.path.split_last()
                    && let Some(parent) = self.program.root.find_mut(parent)
                {
                    parent.subcommands.retain(|sub| sub.name != *name);
                }
                return self.note(
                    &job.path,
                    "help lists this command, but the program does not know it".into(),
                );
            }
            HelpAnswer::Error(error) => {
                self.program.own_error = Some(error);
                return self.settle(job, HelpAnswer::Failed("it printed an error".into()));
            }
            HelpAnswer::Failed(why) => {
                // What its parent's help shows of it is then all there is, and that is enough to call it.
                if let Some(stub) = self.program.root.find_mut(&job.path)
                    && !(stub.positionals.is_empty() && stub.options.is_empty())
                {
                    (stub.unexplored, stub.help_args) = (false, job.parent_help.clone());
                } else if let Some(stub) = self.program.root.find_mut(&job.path) {
                    stub.take_word_list();
                    self.note(&job.path, format!("no help: {why}"));
                }
            }
        }
        self.queue_below(&job, None);
    }

    /// `plugins:add` may be listed in the help of `plugins`, but it is one word, beside `plugins`.
    fn move_namespaced(&mut self, job: &Pending, page: &mut Page) {
        let Some((name, above)) = job.path.split_last() else { return };
        let prefix = format!("{name}:");
        let mut moved: Vec<Command> =
            page.command.subcommands.extract_if(.., |sub| sub.name.starts_with(&prefix)).collect();
        let Some(parent) = self.program.root.find_mut(above).filter(|_| !moved.is_empty()) else {
            return;
        };
        if let Some(topic) = parent.subcommands.iter_mut().find(|sub| sub.name == *name) {
            topic.hidden |= page.expects_commands;
        }
        moved.retain(|sub| parent.subcommand(&sub.name).is_none());
        let first_new = parent.subcommands.len();
        parent.subcommands.append(&mut moved);
        let mut request = job.request.clone();
        request.path = request.path.split().unwrap_or_default().0;
        request.words.pop();
        self.queue_below(
            &Pending { path: above.into(), request, parent_help: job.parent_help.clone() },
            Some(first_new),
        );
    }

    /// Queues the subcommands of the job's command: all, or those from `first` on.
    fn queue_below(&mut self, job: &Pending, first: Option<usize>) {
        let root = &self.program.root;
        let Some(parent) = root.find(&job.path).filter(|parent| !parent.subcommands.is_empty())
        else {
            return;
        };
        let refusal = if job.path.len() >= MAX_DEPTH {
            Some(format!("commands more than {MAX_DEPTH} levels deep are not asked for help"))
        } else if self.queued >= MAX_COMMANDS {
            Some(format!("only the first {MAX_COMMANDS} commands are asked for help"))
        } else if job.request.dialect().is_handwritten && !self.asker.may_experiment() {
            Some("there is no sandbox here, so its commands were not asked for help; --trust-help allows that".into())
        } else {
            None
        };
        let mut words = job.request.words.clone();
        let is_supplied =
            first.is_some() || (job.path.is_empty() && !self.asker.fixed_args().is_empty());
        if self.asker.may_experiment() && !is_supplied {
            words.extend(sample_arguments(parent));
        }
        let syntax = parent.syntax.clone();
        let mut jobs = Vec::new();
        for sub in parent.subcommands.iter().skip(first.unwrap_or(0)) {
            let path = job.path.child(&sub.name);
            let is_minor = job.request.timeout == ProbeTimeout::Brief || self.minor.contains(&path);
            let request = HelpRequest {
                timeout: if is_minor { ProbeTimeout::Brief } else { ProbeTimeout::Usual },
                path: job.request.path.child(&sub.name),
                words: [&words[..], &path[job.path.len()..]].concat(),
                aliases: sub.aliases.clone(),
                ..job.request.clone()
            };
            let is_wanted = !sub.hidden
                && refusal.is_none()
                && !self.asker.excluded().covers(root, &path)
                && self.focus.is_none_or(|focus| focus.holds(root, &path));
            jobs.push((Pending { path, request, parent_help: job.parent_help.clone() }, is_wanted));
        }
        let Some(parent) = self.program.root.find_mut(&job.path) else { return };
        let mut groups = Vec::new();
        for (sub, (job, is_wanted)) in
            parent.subcommands.iter_mut().skip(first.unwrap_or(0)).zip(jobs)
        {
            sub.syntax = inherited_syntax(&syntax, &sub.syntax);
            match (is_wanted, sub.unexplored) {
                (true, true) if self.queued < MAX_COMMANDS => {
                    self.queued += 1;
                    self.queue.push_back(job);
                }
                (true, false) => groups.push(job),
                _ => {}
            }
        }
        groups.iter().for_each(|group| self.queue_below(group, None));
        if let Some(refusal) = refusal {
            self.note(&job.path, refusal);
        }
    }

    fn note(&mut self, path: &[String], message: String) {
        self.program.notes.push(Note { path: path.to_vec(), message });
    }
}

/// A command with no help of its own is read by its parent's parser.
fn inherited_syntax(parent: &Syntax, own: &Syntax) -> Syntax {
    let double_dash =
        if own.double_dash == DoubleDash::Unknown { parent.double_dash } else { own.double_dash };
    Syntax { double_dash, ..parent.clone() }
}

/// Values for what a group demands before it will look at a subcommand.
fn sample_arguments(group: &Command) -> Vec<String> {
    let value = |choices: &[crate::model::Choice]| {
        choices.first().map_or("1".into(), |choice| choice.value.clone())
    };
    let options = group
        .options
        .iter()
        .filter(|option| option.required && option.arity == Arity::One && !option.local);
    let positionals = group
        .positionals
        .iter()
        .filter(|positional| positional.before_subcommand && positional.required);
    let options =
        options.flat_map(|option| [option.key().to_owned(), value(&option.value.choices)]);
    options.chain(positionals.map(|positional| value(&positional.value.choices))).collect()
}
