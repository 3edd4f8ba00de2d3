//! Loads a spec file, checks it, and applies it to a model.

use std::collections::HashMap;
use std::io::Read;
use std::path::{Component, Path, PathBuf};

use toml_edit::Document;

use super::command::Scope;
use super::error::SpecError;
use super::fields::path_text;
use super::format::{CommandEntry, File, NotationEntry, TasksEntry};
use super::places::Places;
use super::read;
use crate::Error;
use crate::model::{CommandPath, PathSet, Program, TaskList, TaskNotation, guess_commands};
use crate::policy::check_rule;
use crate::source::{Focus, Foreknown};

/// A complete file for 5,000 commands takes about a fifth of this.
const MAX_FILE_MIB: u64 = 32;

/// A spec file that has been read, but not yet compared with its program.
pub(crate) struct Spec {
    /// What messages call it.
    pub(super) name: String,
    /// What its relative paths start from.
    pub(super) folder: PathBuf,
    pub(super) file: File,
    pub(super) document: Document<String>,
}

impl Spec {
    pub fn load(path: &Path) -> Result<Self, Error> {
        let name = path.display().to_string();
        let unreadable = |error| Error::new(format!("cannot read the spec file {name}: {error}"));
        let (mut bytes, limit) = (Vec::new(), MAX_FILE_MIB << 20);
        let file = std::fs::File::open(path).map_err(unreadable)?;
        if file.take(limit + 1).read_to_end(&mut bytes).map_err(unreadable)? as u64 > limit {
            return Err(Error::new(format!("{name} is larger than {MAX_FILE_MIB} MiB"))
                .hint("a spec file need hold only what differs from what is learned"));
        }
        let text = String::from_utf8(bytes).map_err(|error| {
            let valid = &error.as_bytes()[..error.utf8_error().valid_up_to()];
            let line = valid.split(|&byte| byte == b'\n').count();
            Error::new(format!("{name}:{line}: this is not UTF-8")).hint("save the file as UTF-8")
        })?;
        let mut folder = std::path::absolute(path).map_err(unreadable)?;
        folder.pop();
        Ok(Self { folder, ..Self::parse(&name, &text)? })
    }

    /// The program that a file which cannot be loaded was meant for, if one of its lines tells.
    #[cfg(feature = "wrap")]
    pub fn program_in_broken(path: &Path) -> Option<String> {
        let mut bytes = Vec::new();
        std::fs::File::open(path).ok()?.take(MAX_FILE_MIB << 20).read_to_end(&mut bytes).ok()?;
        let text = String::from_utf8_lossy(&bytes);
        let mut lines = text.lines().filter(|line| line.contains("program"));
        lines
            .find_map(|line| Some(Document::parse(line).ok()?.get("program")?.as_str()?.to_owned()))
    }

    pub(super) fn parse(name: &str, text: &str) -> Result<Self, Error> {
        let (mut file, document) = read::read(name, text)?;
        file.commands = file.commands.into_iter().enumerate().flat_map(for_each_path).collect();
        let spec = Self { name: name.to_owned(), folder: PathBuf::new(), file, document };
        spec.check().map_err(|error| spec.report(&error))?;
        Ok(spec)
    }

    fn check(&self) -> Result<(), SpecError> {
        if self.file.fixed_path_length > self.file.fixed_args.len() {
            return Err(SpecError::at("fixed-path-length", "this is more than `fixed-args` holds"));
        }
        if self.file.complete && self.file.commands.is_empty() {
            let message = "a complete file needs a [[command]]; `cli2mcp spec PROGRAM` writes them";
            return Err(SpecError::at("complete", message));
        }
        if self.file.complete && self.file.tasks.is_some() {
            return Err(SpecError::at(
                "tasks",
                "a complete file holds its tasks as commands; remove `tasks` or `complete`",
            ));
        }
        let stays_inside = |path: &String| {
            Path::new(path).components().all(|part| matches!(part, Component::Normal(_)))
        };
        if let Some(path) =
            self.file.probe_files.keys().find(|path| path.is_empty() || !stays_inside(path))
        {
            return Err(SpecError::at(
                "probe-files",
                format!("`{path}` must be a relative path without `.` or `..`"),
            ));
        }
        let mut named = HashMap::new();
        for command in &self.file.commands {
            let index = command.index;
            let words = command.words().map_err(|at| at.in_element("command", index))?;
            let Some(name) = &command.tool_name else { continue };
            if let Some(other) = named.insert(name, words.clone()).filter(|other| *other != words) {
                let message = format!("`{}` already has this tool name", path_text(&other));
                return Err(SpecError::at("tool-name", message).in_element("command", index));
            }
        }
        Ok(())
    }

    /// Refuses what only `wrap` can do, for an app that serves itself.
    pub fn check_for_app(&self) -> Result<(), Error> {
        let File { program, fixed_args, options, .. } = &self.file;
        let error = if program.is_some() {
            SpecError::at("program", "this app serves itself; remove `program`")
        } else if !fixed_args.is_empty() {
            SpecError::at("fixed-args", "this app takes no fixed arguments; use `pin`")
        } else if !self.file.probe_files.is_empty() {
            SpecError::at("probe-files", "this app is never asked for help; remove `probe-files`")
        } else if self.file.tasks.is_some() {
            SpecError::at("tasks", "this app knows its own commands; remove `tasks`")
        } else if options.wrap != Default::default() {
            SpecError::at(
                "options",
                "options on starting or learning a program are only for `wrap`",
            )
        } else {
            return Ok(());
        };
        Err(self.report(&error))
    }

    /// Refuses all but options, for a server whose tools come from elsewhere.
    pub fn check_for_toolbox(&self) -> Result<(), Error> {
        let key = match &self.file {
            File { instructions: Some(_), .. } => "instructions",
            File { everyday: Some(_), .. } => "everyday",
            File { commands, .. } if !commands.is_empty() => "command",
            _ => return Ok(()),
        };
        Err(self
            .report(&SpecError::at(key, "these tools come from elsewhere; keep only [options]")))
    }

    /// Whether it has the person approve some command.
    pub fn confirms(&self) -> bool {
        self.file.commands.iter().any(|entry| entry.confirm == Some(true))
    }

    /// The commands that the file skips, which are therefore not to be probed.
    #[cfg(feature = "wrap")]
    pub fn skipped(&self) -> impl Iterator<Item = &str> {
        let skipped = self.file.commands.iter().filter(|command| command.skip == Some(true));
        skipped.map(|command| command.path.as_str())
    }

    #[cfg(feature = "wrap")]
    pub fn tool_names(&self) -> impl Iterator<Item = String> {
        self.file.commands.iter().filter_map(|command| command.tool_name.clone())
    }

    /// The files of the folder in which the program is to be asked for help.
    #[cfg(feature = "wrap")]
    pub fn probe_files(&self) -> Vec<(String, String)> {
        self.file.probe_files.clone().into_iter().collect()
    }

    pub(super) fn apply(&self, program: &mut Program, scope: &Scope<'_>) -> Result<(), SpecError> {
        let mut places = Places::default();
        for command in &self.file.commands {
            command
                .apply(&mut program.root, &mut places, scope)
                .map_err(|at| at.in_element("command", command.index))?;
        }
        if let Some(written) = &self.file.everyday {
            let path = |it: &String| {
                CommandPath::resolve(&program.root, scope.prefix, it)
                    .unwrap_or_else(|| CommandPath::parse(it))
            };
            program.everyday = Some(written.iter().map(path).collect());
        }
        Ok(())
    }

    pub fn tasks(&self) -> Option<TaskList> {
        let TasksEntry { notation, files, upward, under, ask, file_option, folder_option } =
            self.file.tasks.clone()?;
        let notation = match notation {
            NotationEntry::Makefile => TaskNotation::Makefile,
            NotationEntry::Justfile => TaskNotation::Justfile,
            NotationEntry::PackageJson => TaskNotation::PackageJson,
        };
        Some(TaskList { notation, files, upward, under, ask, file_option, folder_option })
    }

    pub(super) fn foreknown(&self) -> Foreknown {
        let mut root = self.file.commands.iter().filter(|entry| entry.path == ".");
        Foreknown {
            everyday: self.file.everyday.as_ref().map(|paths| Focus::default().and(paths)),
            summary: root.find_map(|entry| entry.summary.clone()),
        }
    }

    /// Checks the names that only the whole of `program` can show to be mistaken.
    pub(super) fn check_names(
        &self,
        program: &Program,
        prefix: &[String],
    ) -> Result<(), SpecError> {
        let root = &program.root;
        for written in self.file.everyday.iter().flatten() {
            check_rule(root, prefix, "everyday", written, &|_| false)
                .map_err(|error| SpecError::at("everyday", error.to_string()))?;
        }
        // A task may come and go, and a complete file repeats what a profile says of those.
        let is_settled =
            !self.file.complete && program.tasks.is_none() && self.file.tasks.is_none();
        for entry in &self.file.commands {
            for written in entry.runs.iter().flatten().filter(|_| is_settled) {
                check_rule(root, prefix, "runs", written, &|_| true).map_err(|error| {
                    SpecError::at("runs", error.to_string()).in_element("command", entry.index)
                })?;
            }
            if let Some(read) = &entry.read
                && let Some(path) = CommandPath::resolve(root, prefix, &entry.path)
            {
                read.check(&root.chain(&path))
                    .map_err(|at| at.in_element("command", entry.index))?;
            }
        }
        Ok(())
    }

    /// The model that the file describes by itself.
    pub(super) fn model(&self) -> Result<Program, Error> {
        let File { fixed_args, fixed_path_length, fixed_path, .. } = &self.file;
        let fixed_path =
            fixed_path.clone().unwrap_or_else(|| guess_commands(&fixed_args[..*fixed_path_length]));
        let mut program =
            Program { fixed_path_len: *fixed_path_length, fixed_path, ..Program::default() };
        let scope = Scope {
            complete: self.file.complete,
            is_profile: false,
            prefix: &[],
            excluded: &PathSet::default(),
        };
        self.apply(&mut program, &scope).map_err(|error| self.report(&error))?;
        Ok(program)
    }

    pub(super) fn report(&self, error: &SpecError) -> Error {
        error.report(&self.name, &self.document)
    }
}

fn for_each_path((index, mut entry): (usize, CommandEntry)) -> Vec<CommandEntry> {
    entry.index = index;
    let also = std::mem::take(&mut entry.also);
    let mut entries: Vec<_> =
        also.into_iter().map(|path| CommandEntry { path, ..entry.clone() }).collect();
    entries.insert(0, entry);
    entries
}
