//! `install`: from what was typed to an entry that does not depend on where it was typed.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use clap::Args;

use super::request::{Front, Request, names_specs};
use crate::Error;
use crate::config::current_folder;
use crate::install::{self, ClientEntry, Destination, Needs, Portable, portable_path};
use crate::log::start_log;
use crate::process::{EntryPoint, Launcher};
use crate::secrets::{is_secret_variable, mask_words};
use crate::toolbox::with_home;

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
        let assigned: Vec<_> = request
            .typed
            .options
            .env
            .iter()
            .filter_map(|it| Some(it.split_once('=')?.0.to_owned()))
            .collect();
        let program = request.setup.program.clone();
        request.fill_env()?;
        request.setup.anchor(&here);
        let settings = request.setup.options.resolve()?;
        start_log(request.verbose, &settings.server.redactor);
        let mut env = BTreeMap::from_iter(request.setup.clone().take_env_values());
        let mut names = BTreeSet::new();
        let mut masked = request.setup.options.redact_env.clone();
        for item in &mut request.items {
            if !names.insert(item.name.clone()) {
                return Err(Error::new(format!("two items are called `{}`", item.name))
                    .hint("give one a `name` in its spec file's [options]"));
            }
            // One that is missing here was most likely mistyped.
            let own =
                item.request.as_mut().map_err(|why| Error::new(format!("{}: {why}", item.name)))?;
            own.fill_env()?;
            let program = own.setup.program.as_deref().unwrap_or_default();
            Launcher::find(
                program,
                own.setup.wrap.launcher.as_deref(),
                &own.setup.options.resolve()?.commands.environment,
            )?;
            env.extend(own.setup.take_env_values());
            masked.extend_from_slice(&own.setup.options.redact_env);
        }
        let locate = |word: &str| -> Result<String, Error> {
            let is_path = word.contains(std::path::is_separator) || names_specs(word);
            let path = match (is_project, is_path) {
                (true, true) => portable_path(Path::new(word), &here),
                (true, false) => word.into(),
                (false, false) if EntryPoint::read(word).is_some() => word.into(),
                (false, true) => here.join(with_home(Path::new(word))).components().collect(),
                (false, false) => {
                    Launcher::find(word, None, &settings.commands.environment)?.executable
                }
            };
            Ok(path.to_string_lossy().into_owned())
        };
        request.words = request.words.iter().map(|word| locate(word)).collect::<Result<_, _>>()?;
        if let (Some(anchored), None) = (&request.setup.program, &request.setup.wrap.launcher) {
            Launcher::find(anchored, None, &settings.commands.environment)?;
            request.setup.program = program.as_deref().map(locate).transpose()?;
        } else if is_project {
            request.setup.program = program.as_deref().map(locate).transpose()?;
        }
        #[cfg(feature = "wrap")]
        if (request.setup.program.is_some() || !request.words.is_empty())
            && !request.setup.wrap.trust_help
            && let Some(why) = crate::process::why_unconfined()
        {
            eprintln!("note: {}", crate::discover::unconfined_notice(&why));
        }

        let mut flags = request.typed.clone();
        flags.take_env_values();
        // What a spec file assigns is read from there at each start.
        env.retain(|name, _| {
            flags.options.env.contains(name)
                || request.specs().any(|spec| spec.needs_variable(name))
        });
        note_missing_variables(front, &request, &env);
        flags.wrap.refresh = false;
        let mut spec = request
            .spec_path
            .as_ref()
            .map(|path| here.join(path).components().collect::<PathBuf>());
        let is_secret = |name: &String, value: &String| {
            masked.contains(name) || is_secret_variable(name, value) || holds_key(value)
        };
        let words =
            [front.leading_args(), &flags.fixed_args, flags.wrap.launcher.as_slice()].concat();
        let has_secret_word = mask_words(&words) != words
            || words.iter().any(|it| settings.server.redactor.text(it) != *it);
        let holds_secret = !is_project
            && (has_secret_word || env.iter().any(|(name, value)| is_secret(name, value)));
        let portable = if is_project {
            if has_secret_word {
                return Err(Error::new(
                    "an argument holds a secret, which a project's file must not",
                )
                .hint(
                    "give the program that in a variable, with --env NAME, or use --scope user",
                ));
            }
            let literals =
                env.iter().filter(|(name, _)| assigned.contains(name)).map(|(_, value)| value);
            if words.iter().chain(literals).any(|it| it.contains(&*here.to_string_lossy())) {
                eprintln!(
                    "note: a value names {}, which other clones lack; give a path from the project",
                    here.display()
                );
            }
            flags
                .options
                .paths_mut()
                .chain(&mut spec)
                .for_each(|path| *path = portable_path(path, &here));
            let is_referenced = |(name, value): &(&String, &String)| {
                !assigned.contains(name) || is_secret(name, value)
            };
            Some(Portable {
                command: portable_command(front.identity(&request)?.executable()?.into(), &here),
                referenced: env
                    .iter()
                    .filter(is_referenced)
                    .map(|(name, _)| name.clone())
                    .collect(),
            })
        } else {
            flags.anchor(&here);
            None
        };
        flags.program.clone_from(&request.setup.program);
        let setups = [&request].into_iter().chain(request.items.iter().flat_map(|it| &it.request));
        let needs = Needs {
            approvals: setups.into_iter().any(|it| !it.setup.options.confirm.is_empty())
                || request.specs().any(|spec| spec.confirms()),
            long_calls: settings.commands.jobs.detach_after.is_none_or(|wait| wait.as_secs() >= 60),
        };
        let entry = ClientEntry {
            needs,
            identity: front.identity(&request)?,
            leading_args: front.leading_args().to_vec(),
            flags,
            spec,
            env,
            has_directory: request.setup.options.directory.is_some(),
            portable,
            holds_secret,
        };
        install::install(entry, &request.setup.fixed_args, &self.destination, !self.no_check)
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

/// Whether `value` has a long run of letters and digits, as a key in a webhook's URL is.
fn holds_key(value: &str) -> bool {
    const MIN_KEY_BYTES: usize = 20;
    let mut runs = value.split(|c: char| !c.is_ascii_alphanumeric());
    runs.any(|run| run.len() >= MIN_KEY_BYTES && run.contains(|c: char| c.is_ascii_digit()))
}

fn note_missing_variables(front: &impl Front, request: &Request, env: &BTreeMap<String, String>) {
    let mut read = variables(&front.command());
    for own in [request].into_iter().chain(request.items.iter().flat_map(|it| &it.request)) {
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
