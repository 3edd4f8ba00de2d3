//! Reading a repository without writing to it or running what its configuration names.

use std::collections::{BTreeSet, HashSet};
use std::path::Path;

use anyhow::{Result, bail, ensure};
use cli2mcp::Context;
use cli2mcp::process::{Ending, Wanted};
use tokio::time::Instant;

use crate::patches::Patches;
use crate::process::{self, Finished, Printed};

/// Each of these would otherwise run a program or rewrite the index.
const INERT_SETTINGS: [&str; 4] = [
    "core.fsmonitor=",
    "core.hooksPath=/dev/null",
    "diff.autoRefreshIndex=false",
    "log.showSignature=false",
];

const INERT_VARIABLES: [(&str, &str); 3] = [
    ("GIT_OPTIONAL_LOCKS", "0"),
    // A partial clone would fetch missing objects, through a command of its choosing.
    ("GIT_NO_LAZY_FETCH", "1"),
    ("GIT_ALLOW_PROTOCOL", ""),
];

const DIFF: [&str; 7] = [
    "diff",
    "--no-color",
    "--relative",
    "--no-ext-diff",
    "--no-textconv",
    // Looking inside a submodule would run git there, under that repository's configuration.
    "--ignore-submodules=dirty",
    "--submodule=short",
];

/// So many paths fit on one command line, on Windows too.
const PATHS_AT_ONCE: usize = 100;

#[derive(Default)]
pub struct Files {
    pub plain: Vec<String>,
    /// With their filters off, these would show what is meant to stay out of the repository.
    pub filtered: Vec<String>,
}

/// The part of a repository that lies in one directory.
pub struct Repository<'a> {
    pub directory: &'a Path,
    settings: Vec<String>,
    /// The names of the filters that are configured.
    filters: HashSet<String>,
    deadline: Instant,
    context: &'a Context,
}

impl<'a> Repository<'a> {
    pub async fn open(
        directory: &'a Path,
        deadline: Instant,
        context: &'a Context,
    ) -> Result<Self> {
        let settings = INERT_SETTINGS.map(String::from).into();
        let mut repository =
            Self { directory, settings, filters: HashSet::new(), deadline, context };
        ensure!(
            repository.git(&["rev-parse", "--is-inside-work-tree"]).await?.trim() == "true",
            "{} is not in a git repository's work tree. Set workingDirectory.",
            directory.display()
        );
        // No flag turns filters off, so each one that is configured is emptied by name.
        let keys = repository.git(&["config", "--list", "--name-only", "-z"]).await?;
        for key in keys.split('\0').filter(|key| key.starts_with("filter.")) {
            ensure!(
                !key.contains(['=', char::REPLACEMENT_CHARACTER]),
                "The git setting {key:?} cannot be switched off for a review. Rename that filter."
            );
            repository.settings.push(format!("{key}="));
            let name = key["filter.".len()..].rsplit_once('.').map(|(name, _)| name.to_owned());
            repository.filters.extend(name);
        }
        Ok(repository)
    }

    /// Gives `patches` what `git diff` finds changed with these arguments.
    pub async fn diff(
        &self,
        arguments: &[&str],
        mut patches: Patches<impl FnMut(&str)>,
    ) -> Result<()> {
        self.diff_of(&[arguments, &["--", "."]].concat(), &mut patches).await
    }

    /// Gives `patches` the unstaged changes, and returns the filtered files, which it leaves out.
    pub async fn unstaged(&self, mut patches: Patches<impl FnMut(&str)>) -> Result<Vec<String>> {
        let Files { plain, filtered } = if self.filters.is_empty() {
            Files::default()
        } else {
            self.files(&[&DIFF[..], &["--name-only", "--no-renames", "-z", "--", "."]].concat())
                .await?
        };
        if filtered.is_empty() {
            self.diff(&[], patches).await?;
            return Ok(filtered);
        }
        for names in plain.chunks(PATHS_AT_ONCE) {
            let paths: Vec<_> = names.iter().map(|name| format!(":(literal){name}")).collect();
            let arguments: Vec<_> =
                ["--"].into_iter().chain(paths.iter().map(String::as_str)).collect();
            self.diff_of(&arguments, &mut patches).await?;
        }
        Ok(filtered)
    }

    /// The files that are neither tracked nor ignored.
    pub async fn untracked(&self) -> Result<Files> {
        self.files(&["ls-files", "--others", "--exclude-standard", "-z"]).await
    }

    /// The latest commits in `range`, with their messages and files. A new repository has none.
    pub async fn log(&self, range: &str) -> Result<String> {
        let format =
            ["--no-color", "--format=medium", "--name-status", "--no-renames", "--relative"];
        let commits = ["--max-count=20", "--ignore-missing", range, "--", "."];
        self.git(&[&["log"][..], &format, &commits].concat()).await
    }

    async fn diff_of(
        &self,
        arguments: &[&str],
        patches: &mut Patches<impl FnMut(&str)>,
    ) -> Result<()> {
        self.run(&[&DIFF, arguments].concat(), "", |bytes| patches.read(bytes)).await?;
        patches.finish();
        Ok(())
    }

    /// The files that git lists with these arguments.
    async fn files(&self, arguments: &[&str]) -> Result<Files> {
        let names = self.git(arguments).await?;
        let mut attributes = String::new();
        if !self.filters.is_empty() {
            attributes = self.git_on(&["check-attr", "--stdin", "-z", "filter"], &names).await?;
        }
        let fields: Vec<_> = attributes.split_terminator('\0').collect();
        let filtered: HashSet<_> = fields
            .chunks_exact(3)
            // A name that is not UTF-8 was misspelt to git, so the answer says nothing about it.
            .filter(|it| {
                self.filters.contains(it[2]) || it[0].contains(char::REPLACEMENT_CHARACTER)
            })
            .map(|it| it[0])
            .collect();
        // A file with a conflict is listed more than once.
        let names: BTreeSet<_> = names.split_terminator('\0').map(String::from).collect();
        let (filtered, plain) =
            names.into_iter().partition(|name| filtered.contains(name.as_str()));
        Ok(Files { plain, filtered })
    }

    async fn git(&self, arguments: &[&str]) -> Result<String> {
        self.git_on(arguments, "").await
    }

    async fn git_on(&self, arguments: &[&str], input: &str) -> Result<String> {
        let mut printed = Printed::default();
        let ran = self.run(arguments, input, |bytes| printed.read(bytes)).await;
        // Too much output comes first, since it is why git was stopped.
        printed.text("git").and_then(|text| ran.map(|()| text))
    }

    async fn run(
        &self,
        arguments: &[&str],
        input: &str,
        read: impl FnMut(&[u8]) -> Wanted,
    ) -> Result<()> {
        let mut command = process::command("git")?;
        // Variables such as GIT_DIR would point git away from the working directory.
        let is_redirection =
            |name: &str| name.starts_with("GIT_") && !name.starts_with("GIT_CONFIG_");
        let kept =
            std::env::vars_os().filter(|(name, _)| !name.to_str().is_some_and(is_redirection));
        command.env_clear().envs(kept).envs(INERT_VARIABLES).current_dir(self.directory);
        command.args(self.settings.iter().flat_map(|setting| ["-c", setting])).args(arguments);
        let Finished { ending, stderr } =
            process::run(command, input, self.deadline, self.context, read).await?;
        let name = arguments[0];
        match ending {
            Ending::Exited(0) => Ok(()),
            Ending::Cancelled => bail!("The call was cancelled."),
            Ending::TimedOut(_) => bail!(
                "`git {name}` timed out, so Claude was not asked. Raise timeout, or review a \
                 smaller workingDirectory."
            ),
            _ => bail!("`git {name}` failed in {}: {stderr}", self.directory.display()),
        }
    }
}
