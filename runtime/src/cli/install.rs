//! `install`: from what was typed to an entry that does not depend on where it was typed.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use clap::Args;

use super::request::{Front, Request, names_specs};
use crate::Error;
use crate::config::{Environment, current_folder};
use crate::install::{self, ClientEntry, Destination, Needs, Portable, portable_path};
use crate::log::start_log;
use crate::process::{EntryPoint, Launcher};
use crate::secrets::{Redactor, holds_key, is_secret_variable, mask_words};
use crate::server_config::ServerConfig;
use crate::toolbox::anchored;

#[derive(Args)]
pub(super) struct InstallArgs {
    #[command(flatten)]
    destination: Destination,
    /// Write the entry without starting it first
    #[arg(long, help_heading = "Client")]
    no_check: bool,
}

impl InstallArgs {
    pub fn run(self, front: &impl Front, mut request: Request) -> Result<String, Error> {
        if request.setup.options.http.is_some() {
            return Err(Error::new(
                "a client starts its entry on stdio, so --http cannot be carried",
            )
            .hint("run the server yourself, and give the client its address"));
        }
        let here = current_folder()?;
        let is_project = self.destination.is_project();
        let typed_program = request.setup.program.clone();
        request.fill_env()?;
        request.setup.anchor(&here);
        let settings = request.setup.options.resolve()?;
        start_log(request.verbose, &settings.server.redactor);
        check_items(&mut request)?;
        let locator =
            Locator { here: &here, is_project, environment: &settings.commands.environment };
        locator.locate_all(&mut request, typed_program.as_deref())?;
        #[cfg(feature = "wrap")]
        if (request.setup.program.is_some() || !request.words.is_empty())
            && !request.setup.wrap.trust_help
            && let Some(why) = crate::process::why_unconfined()
        {
            eprintln!("note: {}", crate::discover::unconfined_notice(&why));
        }

        let mut flags = request.typed.clone();
        flags.take_env_values();
        flags.wrap.refresh = false;
        let carried = Carried::new(front, &request, &flags, &settings.server.redactor);
        note_missing_variables(front, &request, &carried.env);
        let mut spec = request
            .spec_path
            .as_ref()
            .map(|path| here.join(path).components().collect::<PathBuf>());
        let identity = front.identity(&request)?;
        let portable = if is_project {
            let referenced = carried.referenced_in_project(&here)?;
            for path in flags.options.paths_mut().chain(&mut spec) {
                *path = portable_path(path, &here);
            }
            Some(Portable {
                command: portable_command(identity.executable()?.into(), &here),
                referenced,
            })
        } else {
            flags.anchor(&here);
            None
        };
        flags.program.clone_from(&request.setup.program);
        let needs = Needs {
            approvals: request.with_items().any(|it| !it.setup.options.confirm.is_empty())
                || request.specs().any(|spec| spec.confirms()),
            long_calls: settings.commands.jobs.detach_after.is_none_or(|wait| wait.as_secs() >= 60),
        };
        let entry = ClientEntry {
            needs,
            identity,
            leading_args: front.leading_args().to_vec(),
            flags,
            spec,
            holds_secret: !is_project && carried.holds_secret(),
            env: carried.env,
            has_directory: request.setup.options.directory.is_some(),
            portable,
        };
        install::install(entry, &request.setup.fixed_args, &self.destination, !self.no_check)
    }
}

/// Refuses a set that a server would start with a part missing, and fills in its items' variables.
fn check_items(request: &mut Request) -> Result<(), Error> {
    let mut names = BTreeSet::new();
    for item in &mut request.items {
        if !names.insert(item.name.clone()) {
            return Err(Error::new(format!("two items are called `{}`", item.name))
                .hint("give one a `name` in its spec file's [options]"));
        }
        // One that is missing here was most likely mistyped.
        let own =
            item.request.as_mut().map_err(|why| Error::new(format!("{}: {why}", item.name)))?;
        own.fill_env()?;
        Launcher::find(
            own.setup.program.as_deref().unwrap_or_default(),
            own.setup.wrap.launcher.as_deref(),
            &own.setup.options.resolve()?.commands.environment,
        )?;
    }
    Ok(())
}

/// Spells programs and spec files so that a client finds them.
struct Locator<'a> {
    here: &'a Path,
    is_project: bool,
    environment: &'a Environment,
}

impl Locator<'_> {
    fn locate_all(&self, request: &mut Request, typed_program: Option<&str>) -> Result<(), Error> {
        request.words =
            request.words.iter().map(|word| self.locate(word)).collect::<Result<_, _>>()?;
        let setup = &mut request.setup;
        let local = setup.program.as_ref().filter(|_| setup.wrap.launcher.is_none());
        if let Some(program) = local {
            Launcher::find(program, None, self.environment)?;
        }
        if local.is_some() || self.is_project {
            setup.program = typed_program.map(|word| self.locate(word)).transpose()?;
        }
        Ok(())
    }

    fn locate(&self, word: &str) -> Result<String, Error> {
        let is_path = word.contains(std::path::is_separator) || names_specs(word);
        let path = match (self.is_project, is_path) {
            (true, true) => portable_path(Path::new(word), self.here),
            (true, false) => word.into(),
            (false, false) if EntryPoint::read(word).is_some() => word.into(),
            (false, true) => anchored(self.here, Path::new(word)),
            (false, false) => Launcher::find(word, None, self.environment)?.executable,
        };
        Ok(path.to_string_lossy().into_owned())
    }
}

/// The owner's own values that an entry holds.
struct Carried {
    env: BTreeMap<String, String>,
    secret_variables: BTreeSet<String>,
    /// The variables that were typed with a value.
    assigned: BTreeSet<String>,
    /// The app's options, the fixed arguments and the launcher.
    words: Vec<String>,
    has_secret_word: bool,
}

impl Carried {
    fn new(
        front: &impl Front,
        request: &Request,
        flags: &ServerConfig,
        redactor: &Redactor,
    ) -> Self {
        // What a spec file assigns is read from there at each start.
        let is_needed = |name: &String| {
            flags.options.env.contains(name)
                || request.specs().any(|spec| spec.needs_variable(name))
        };
        let all = request.with_items().flat_map(|it| it.setup.clone().take_env_values());
        let env: BTreeMap<_, _> = all.filter(|(name, _)| is_needed(name)).collect();
        let is_secret = |(name, value): &(&String, &String)| {
            request.with_items().any(|it| it.setup.options.redact_env.contains(name))
                || is_secret_variable(name, value)
                || holds_key(value)
        };
        let typed = request.typed.options.env.iter();
        let words =
            [front.leading_args(), &flags.fixed_args, flags.wrap.launcher.as_slice()].concat();
        Self {
            secret_variables: env.iter().filter(is_secret).map(|(name, _)| name.clone()).collect(),
            assigned: typed.filter_map(|it| Some(it.split_once('=')?.0.to_owned())).collect(),
            has_secret_word: mask_words(&words) != words
                || words.iter().any(|it| redactor.text(it) != *it),
            env,
            words,
        }
    }

    fn holds_secret(&self) -> bool {
        self.has_secret_word || !self.secret_variables.is_empty()
    }

    /// The variables that a file of the project in `here` names without their values.
    fn referenced_in_project(&self, here: &Path) -> Result<BTreeSet<String>, Error> {
        if self.has_secret_word {
            return Err(Error::new("an argument holds a secret, which a project's file must not")
                .hint(
                    "give the program that in a variable, with --env NAME, or use --scope user",
                ));
        }
        let literals = self.assigned.iter().filter_map(|name| self.env.get(name));
        if self.words.iter().chain(literals).any(|it| it.contains(&*here.to_string_lossy())) {
            eprintln!(
                "note: a value names {}, which other clones lack; give a path from the project",
                here.display()
            );
        }
        let is_referenced = |name: &&String| {
            !self.assigned.contains(*name) || self.secret_variables.contains(*name)
        };
        Ok(self.env.keys().filter(is_referenced).cloned().collect())
    }
}

/// The executable at `path` by its name, or by its place in the project.
fn portable_command(path: PathBuf, project: &Path) -> String {
    let name = path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
    if which::which(&name).is_ok_and(|found| found == path) {
        return name;
    }
    if path.starts_with(project) {
        return portable_path(&path, project).to_string_lossy().into_owned();
    }
    eprintln!("note: the entry starts `{name}`, which is not on PATH here; put it there");
    name
}

fn note_missing_variables(front: &impl Front, request: &Request, env: &BTreeMap<String, String>) {
    let mut read = variables(&front.command());
    for own in request.with_items() {
        read.extend(
            own.setup.options.pass_env.iter().chain(&own.setup.options.redact_env).cloned(),
        );
    }
    for name in read {
        if std::env::var_os(&name).is_some()
            && !env.contains_key(&name)
            && !install::reaches_server(&name)
        {
            eprintln!("note: {name} is set here, but not in the entry; --env {name} carries it");
        }
    }
}

/// The variables that an app's arguments read.
fn variables(command: &clap::Command) -> BTreeSet<String> {
    let own = command.get_arguments().filter_map(|arg| Some(arg.get_env()?.to_str()?.to_owned()));
    own.chain(command.get_subcommands().flat_map(variables)).collect()
}
