//! Finds and reads the task file of one folder, and adds its tasks to a model.

use std::collections::HashSet;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use super::task::Tasks;
use super::{justfile, makefile, package_json};
use crate::discover::cache::Stamp;
use crate::model::{
    Command, CommandPath, Note, PathSet, Program, Syntax, TaskList, TaskNotation, Token, TokenKind,
    tokens,
};
use crate::process::{Launcher, Probe, Prober};
use crate::sandbox::real_places;

const MAX_FILE_BYTES: u64 = 4 << 20;
const MAX_TASKS: usize = 2000;

/// The program, as the owner named it.
pub(super) struct Runner {
    pub launcher: Launcher,
    pub name: String,
    pub fixed_args: Vec<String>,
    pub excluded: PathSet,
}

/// The tasks of one folder at one moment.
pub(super) struct Reading {
    pub folder: PathBuf,
    /// Of every file that was read or looked for.
    pub stamps: Vec<Stamp>,
    tasks: Tasks,
    /// Why they could not be read.
    failure: Option<String>,
}

impl Reading {
    pub fn new(list: &TaskList, folder: PathBuf, runner: &Runner, program: &Program) -> Self {
        let own_args = runner.fixed_args.get(program.fixed_path_len..).unwrap_or_default();
        let fixed = |flag: &Option<String>| fixed_values(&program.root, own_args, flag.as_deref());
        let start = folder.join(fixed(&list.folder_option).pop().unwrap_or_default());
        let places = start.ancestors().take(if list.upward { usize::MAX } else { 1 });
        let mut earlier: Vec<_> =
            fixed(&list.file_option).iter().map(|file| start.join(file)).collect();
        let mut candidates: Vec<_> = match earlier.pop() {
            Some(file) => vec![file],
            None => {
                places.flat_map(|place| list.files.iter().map(|name| place.join(name))).collect()
            }
        };
        let found = candidates.iter().position(|it| it.is_file());
        candidates.truncate(found.map_or(usize::MAX, |at| at + 1));
        let file = found.map(|at| candidates[at].clone());
        let mut stamps = vec![Stamp::of([&earlier[..], &candidates].concat())];

        // After a fixed task's name, another's would be read as its argument.
        let names_task = tokens(&[&program.root], own_args, 0)
            .any(|it| matches!(it.kind, TokenKind::Operand) && !it.word.contains('='));
        let name = program.profile.as_deref().unwrap_or(&runner.name);
        let tasks = file.filter(|_| !names_task).map_or(Ok(Tasks::default()), |file| {
            runner
                .read(list, name, (&earlier, &file), [&folder, &start])
                .map_err(|why| format!("the tasks in {} were not read: {why}", file.display()))
        });
        stamps.extend(tasks.iter().map(|tasks| Stamp::of(tasks.sources.clone())));
        Self {
            folder,
            stamps,
            failure: tasks.as_ref().err().cloned(),
            tasks: tasks.unwrap_or_default(),
        }
    }

    /// Keeps the tasks that have gone since `earlier`, hidden, so that a rule which names one still
    /// matches. While the file cannot be read, they all stand as they were.
    pub fn after(mut self, earlier: Option<&Self>) -> Self {
        let Some(Self { tasks: before, .. }) = earlier else { return self };
        if self.failure.is_some() {
            return Self { tasks: before.clone(), ..self };
        }
        let tasks = &mut self.tasks;
        let names: HashSet<_> = tasks.commands.iter().map(|it| it.name.clone()).collect();
        let gone = before.commands.iter().filter(|it| !names.contains(&it.name));
        tasks.commands.extend(gone.map(|it| Command {
            hidden: true,
            runs: Vec::new(),
            ..it.clone()
        }));
        if names.is_empty() {
            (tasks.chain, tasks.take_options) = (before.chain, before.take_options);
        }
        self
    }

    pub fn add_to(&self, program: &mut Program, list: &TaskList, excluded: &PathSet) {
        let tasks = &self.tasks;
        program
            .notes
            .extend(self.failure.clone().map(|message| Note { path: Vec::new(), message }));
        let mut written = list
            .under
            .iter()
            .map(|it| CommandPath::parse(it))
            .chain(list.under.is_empty().then(CommandPath::default));
        let path = written.find_map(|path| {
            let chain = program.root.chain(path.strip_prefix(&program.fixed_path[..])?);
            (chain.len() + program.fixed_path.len() > path.len()).then(|| CommandPath::of(&chain))
        });
        let Some(path) = path.filter(|_| !tasks.commands.is_empty()) else { return };
        // `npm test` is `npm run test`, so a rule for the one holds for the other.
        let is_shorthand = |it: &&Command| {
            let [only] = &it.runs[..] else { return false };
            only.split_last().is_some_and(|(name, group)| {
                *name == it.name && CommandPath::of(&program.root.chain(group)) == path
            })
        };
        let shorthands: Vec<_> = program
            .root
            .subcommands
            .iter()
            .filter(is_shorthand)
            .map(|it| it.name.clone())
            .collect();
        // An excluded group is never read, and its rule still covers what runs its tasks.
        let is_excluded = excluded.covers(&program.root, &path);
        let Some(group) = program.root.find_mut(&path).filter(|it| is_excluded || !it.unexplored)
        else {
            return;
        };
        for mut task in tasks.commands.iter().take(MAX_TASKS).cloned() {
            task.visit_mut(&mut |_, it| it.runs.iter_mut().for_each(|run| *run = path.then(run)));
            if shorthands.contains(&task.name) {
                task.runs.push(CommandPath::default().child(&task.name));
            }
            if tasks.take_options {
                task.syntax = Syntax { chains_commands: false, ..group.syntax.clone() };
            }
            group.subcommands.push(task);
        }
        group.options.iter_mut().for_each(|it| (it.local, it.global) = (false, tasks.take_options));
        group.syntax.chains_commands = tasks.chain;
        (group.runs_alone, group.default_subcommand) = (true, tasks.default.clone());
    }
}

impl Runner {
    /// `start` is the project's `folder`, or the one that a fixed argument names. make reads
    /// the `earlier` files too.
    fn read(
        &self,
        list: &TaskList,
        name: &str,
        (earlier, file): (&[PathBuf], &Path),
        [folder, start]: [&Path; 2],
    ) -> Result<Tasks, String> {
        let hidden = real_places(&self.launcher.hidden_in(Some(folder)));
        let text = |path: &Path| {
            let real = path.canonicalize().map_err(|error| error.to_string())?;
            if !real.is_file() || hidden.iter().any(|it| real.starts_with(it)) {
                return Err("it is hidden, or no ordinary file".to_owned());
            }
            let mut bytes = Vec::new();
            File::open(real)
                .and_then(|file| file.take(MAX_FILE_BYTES).read_to_end(&mut bytes))
                .map_err(|error| error.to_string())?;
            Ok(String::from_utf8_lossy(&bytes).trim_start_matches('\u{feff}').to_owned())
        };
        let text_of = |path: &Path| text(path).ok();
        match list.notation {
            TaskNotation::Makefile => {
                let texts = earlier.iter().map(PathBuf::as_path).chain([file]).map(text);
                Ok(makefile::read(
                    &texts.collect::<Result<Vec<_>, _>>()?.join("\n"),
                    start,
                    name,
                    &text_of,
                ))
            }
            TaskNotation::PackageJson => package_json::read(&text(file)?, name),
            TaskNotation::Justfile => {
                justfile::read(&self.ask(list, folder)?, file, name, &text_of)
            }
        }
    }

    fn ask(&self, list: &TaskList, folder: &Path) -> Result<Vec<u8>, String> {
        let launcher = Launcher { directory: Some(folder.to_owned()), ..self.launcher.clone() };
        let prober = Prober::new(&launcher, &self.fixed_args, false);
        if let Some(why) = prober.unconfined() {
            return Err(format!("the program would have to run without a sandbox, since {why}"));
        }
        let answer = prober
            .run(&Probe {
                distrusts_project: true,
                ..Probe::new(list.ask.iter().chain(&self.fixed_args))
            })
            .map_err(|error| error.to_string())?;
        // The lines after the first quote the file.
        let complaint = || {
            String::from_utf8_lossy(&answer.stderr)
                .lines()
                .next()
                .unwrap_or("the program gave no answer")
                .to_owned()
        };
        if answer.code == Some(0) { Ok(answer.stdout) } else { Err(complaint()) }
    }
}

/// The values that the owner's `words` give to the option of `root` that has this `flag`.
fn fixed_values(root: &Command, words: &[String], flag: Option<&str>) -> Vec<String> {
    let Some(option) = flag.and_then(|flag| root.option(flag)) else { return Vec::new() };
    let value = |token: Token<'_, '_>| match &token.kind {
        TokenKind::Known(known)
            if known.options.last().is_some_and(|it| it.key() == option.key()) =>
        {
            known
                .value_at
                .map(|at| token.word[at..].to_owned())
                .or_else(|| token.values.first().cloned())
        }
        _ => None,
    };
    tokens(&[root], words, 0).filter_map(value).collect()
}
