//! What a client is told to start.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::clients::{Client, Needs};
use super::portable::Portable;
use crate::Error;
use crate::config::{ENTRY_FILE_VARIABLE, Environment, PROJECT_VARIABLE};
use crate::process::{Launcher, program_name};
use crate::secrets::{MASK, mask_text, mask_words};
use crate::server_config::{ServerConfig, referenced_variable};

/// Variables that a desktop app lacks, without which the program's helpers and the warm cache
/// would not be found. They hold no secrets.
pub(super) const ALWAYS_CARRIED: [&str; 2] = ["PATH", "XDG_CACHE_HOME"];

const SET_VERB: &str = "serve";

/// Names the app in the entry of a Python package's own server, whose command does not tell.
pub(super) const APP_VARIABLE: &str = "CLI2MCP_APP";

/// Which server is meant, whatever its options.
#[derive(Clone, Debug)]
pub(crate) struct Identity {
    /// What its entry is usually called.
    pub name: String,
    /// Present if a client starts that, and not this executable.
    pub script: Option<Script>,
    /// The words that make it serve: `wrap PROGRAM`, `serve ITEM...`, `mcp serve` or `serve`.
    pub verb: Vec<String>,
}

/// A Python package's own server.
#[derive(Clone, Debug)]
pub(crate) struct Script {
    pub app: String,
    /// A console script, or an interpreter.
    pub command: String,
}

/// A server that starts the same from any folder.
#[derive(Clone, Debug)]
pub(crate) struct ClientEntry {
    pub identity: Identity,
    /// An app's own options, which stand before the verb.
    pub leading_args: Vec<String>,
    /// The flags to carry. `--env` names variables, whose values are in `env`.
    pub flags: ServerConfig,
    pub spec: Option<PathBuf>,
    /// Kept out of the arguments, which every user of the machine can see.
    pub env: BTreeMap<String, String>,
    /// Its spec file or its flags give a `--directory`.
    pub has_directory: bool,
    /// Present if it is for a project's file, and so for other machines too.
    pub portable: Option<Portable>,
    /// Its file must be readable by its owner alone.
    pub holds_secret: bool,
    pub needs: Needs,
}

impl Identity {
    /// `name` keeps only what every client allows.
    pub fn new(name: &str, verb: Vec<String>) -> Self {
        let words =
            name.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
        Self { name: words.collect::<Vec<_>>().join("-"), script: None, verb }
    }

    pub fn of_set(name: &str, items: &[String]) -> Self {
        Self::new(name, [&[SET_VERB.to_owned()], items].concat())
    }

    pub(super) fn is_set(&self) -> bool {
        self.verb[0] == SET_VERB && self.verb.len() > 1
    }

    pub fn executable(&self) -> Result<String, Error> {
        self.script.as_ref().map_or_else(executable, |script| Ok(script.command.clone()))
    }

    /// Whether `found` starts this same server, from wherever it was installed then.
    pub(super) fn matches(&self, found: &Value) -> bool {
        let is =
            |found: &Value, word: &str| found.as_str().is_some_and(|it| is_same_program(it, word));
        if let Some(Script { app, .. }) = &self.script {
            return found["env"][APP_VARIABLE] == **app
                || is(&found["command"], &format!("{app}-mcp"));
        }
        // A set is the same one whatever it has gained or lost.
        let is_same = |pair: &[Value]| {
            pair[0] == self.verb[0] && (self.is_set() || is(&pair[1], &self.verb[1]))
        };
        argument_pairs(found).any(is_same)
            && executable().is_ok_and(|ours| is(&found["command"], &ours))
    }
}

impl ClientEntry {
    /// Adds our own values of the variables that every entry carries.
    pub(super) fn carry_search_path(&mut self) {
        for name in ALWAYS_CARRIED {
            let Some(value) = std::env::var_os(name) else { continue };
            let mut folders: Vec<PathBuf> = Vec::new();
            for folder in std::env::split_paths(&value).filter(|folder| folder.is_absolute()) {
                if !folders.contains(&folder) {
                    folders.push(folder);
                }
            }
            if let Ok(Some(value)) = std::env::join_paths(folders).as_ref().map(|it| it.to_str()) {
                self.env.entry(name.to_owned()).or_insert_with(|| value.to_owned());
            }
        }
    }

    pub(super) fn start_in(&mut self, folder: &Path) {
        (self.flags.options.directory, self.has_directory) =
            (Some(if self.portable.is_some() { ".".into() } else { folder.to_owned() }), true);
    }

    /// Whether a fixed argument or a variable holds a path that starts from the current folder.
    pub(super) fn has_relative_path(&self, fixed_args: &[String]) -> bool {
        let words = fixed_args.iter().chain(&self.leading_args).chain(self.env.values());
        words.flat_map(|word| word.split('=')).map(Path::new).any(|path| {
            path.is_relative() && (path.exists() || path.starts_with(".") || path.starts_with(".."))
        })
    }

    pub(super) fn args(&self) -> Result<Vec<String>, Error> {
        let mut args = [&self.leading_args[..], &self.identity.verb].concat();
        args.extend(flags(
            &self.spec.iter().map(|path| ("spec", path)).collect::<BTreeMap<_, _>>(),
        )?);
        args.extend(flags(&self.flags.wrap)?);
        args.extend(flags(&self.flags.options)?);
        if !self.flags.fixed_args.is_empty() {
            args.push("--".to_owned());
            args.extend(self.flags.fixed_args.iter().cloned());
        }
        Ok(args)
    }

    /// The entry for `client` in the usual shape, with whatever the user added to the `old` one.
    pub(super) fn members(
        &self,
        client: Client,
        old: &Value,
    ) -> Result<Vec<(String, Value)>, Error> {
        let args = self.args()?;
        let command = self
            .portable
            .as_ref()
            .map_or_else(|| self.identity.executable(), |it| Ok(it.command.clone()))?;
        let mut written = self.with_variables_of(old).env;
        let referenced = self.portable.as_ref().map(|it| it.referenced.clone()).unwrap_or_default();
        written.retain(|name, _| !referenced.contains(name));
        let words = args.iter().chain([&command]).map(|word| (format!("`{word}`"), word));
        let values = self
            .env
            .iter()
            .filter(|(name, _)| !referenced.contains(*name))
            .map(|(name, value)| (format!("the value of {name}"), value));
        let expanded =
            |(what, text): (String, &String)| Some((what, client.expands(text, cfg!(windows))?));
        if let Some((what, sign)) = words.chain(values).find_map(expanded) {
            return Err(Error::new(format!(
                "{} would expand the `{sign}` in {what}",
                client.title()
            ))
            .hint("put it in a spec file, and install with --spec FILE"));
        }
        let mut members = Vec::new();
        members.extend(client.transport().map(|it| ("type".to_owned(), it.into())));
        members.push(("command".to_owned(), command.into()));
        members.push(("args".to_owned(), args.into()));
        // VS Code also allows a number, or null to unset a variable.
        let mut env = old["env"].as_object().cloned().unwrap_or_default();
        env.retain(|_, value| !value.is_string());
        written.extend(
            referenced.iter().filter_map(|name| Some((name.clone(), client.reference(name)?))),
        );
        written.extend(self.portable.iter().flat_map(|it| it.locating_variables(client)));
        written.extend(self.identity.script.iter().map(|it| (APP_VARIABLE.into(), it.app.clone())));
        env.extend(written.into_iter().map(|(name, it)| (name, it.into())));
        if let Some(key) = client
            .passed_variables_key()
            .filter(|key| !referenced.is_empty() || old.get(key).is_some())
        {
            let theirs = old[key]
                .as_array()
                .into_iter()
                .flatten()
                .filter(|name| !referenced.iter().any(|it| *name == it));
            members.push((
                key.to_owned(),
                theirs.cloned().chain(referenced.iter().map(|it| it.as_str().into())).collect(),
            ));
        }
        members.push(("env".to_owned(), env.into()));
        for (key, value) in old.as_object().into_iter().flatten() {
            if members.iter().all(|(ours, _)| ours != key) {
                members.push((key.clone(), value.clone()));
            }
        }
        Ok(members)
    }

    /// This entry, with the variables that the user added to the `old` one by hand.
    pub(super) fn with_variables_of(&self, old: &Value) -> Self {
        let mut entry = self.clone();
        // An entry with this machine's command also carried its search path.
        let was_local = self.portable.is_some()
            && old["command"].as_str().is_some_and(|it| Path::new(it).is_absolute());
        let was_ours = |name: &str| {
            argument_pairs(old).any(|pair| pair[0] == "--env" && pair[1] == name)
                || (was_local && ALWAYS_CARRIED.contains(&name))
                || [APP_VARIABLE, PROJECT_VARIABLE, ENTRY_FILE_VARIABLE].contains(&name)
        };
        for (name, value) in old["env"].as_object().into_iter().flatten() {
            if let Some(value) = value.as_str().filter(|_| !was_ours(name)) {
                entry.env.entry(name.clone()).or_insert_with(|| value.to_owned());
            }
        }
        entry
    }
}

fn argument_pairs(entry: &Value) -> impl Iterator<Item = &[Value]> {
    entry["args"].as_array().into_iter().flat_map(|args| args.windows(2))
}

/// An entry for a person to read, one member to a line, without the values that may be secret.
pub(super) fn shown(entry: &Value) -> Vec<String> {
    let masked = |secrets: &Map<String, Value>| {
        let mask = |(name, value): (&String, &Value)| {
            let is_reference = value.as_str().and_then(referenced_variable).is_some();
            let is_open = ALWAYS_CARRIED.contains(&name.as_str())
                || [APP_VARIABLE, ENTRY_FILE_VARIABLE].contains(&name.as_str())
                || is_reference;
            (name.clone(), if is_open { value.clone() } else { MASK.into() })
        };
        Value::Object(secrets.iter().map(mask).collect())
    };
    let line = |(key, value): (&String, &Value)| match value {
        Value::Object(secrets) => format!("{key}: {}", masked(secrets)),
        _ => match Vec::<String>::deserialize(value) {
            // The program's own options follow our `--`.
            Ok(words) => format!(
                "{key}: {}",
                Value::from_iter(words.split_inclusive(|word| word == "--").flat_map(mask_words))
            ),
            Err(_) => format!("{key}: {}", mask_text(&value.to_string())),
        },
    };
    let mut lines: Vec<_> = entry.as_object().into_iter().flatten().map(line).collect();
    lines.sort_by_key(|line| (!line.starts_with("command:"), line.clone()));
    lines
}

/// Whether two words name one program, wherever each was installed. One may be its short name.
pub(super) fn is_same_program(one: &str, other: &str) -> bool {
    let is_called = |word: &str, name: &str| {
        let file = Path::new(word).file_name();
        file == Path::new(name).file_name() || file == Some(program_name(name).as_ref())
    };
    is_called(one, other) || is_called(other, one)
}

/// This executable, by its link on PATH if it has one: that outlives an upgrade.
pub(super) fn executable() -> Result<String, Error> {
    let running = Launcher::current_exe(&Environment::default())?.executable;
    let is_running = |link: &PathBuf| link.canonicalize().ok() == running.canonicalize().ok();
    // A multicall app is another program under another name.
    let called = std::env::args_os()
        .next()
        .map(PathBuf::from)
        .filter(|it| it.file_stem() != running.file_stem());
    let names = called
        .iter()
        .flat_map(|it| [it.file_name(), Some(it.as_os_str())])
        .chain([running.file_name()]);
    let link =
        names.flatten().flat_map(which::which).find(|link| link.is_absolute() && is_running(link));
    let path = link.unwrap_or(running);
    path.into_os_string().into_string().map_err(|path| {
        Error::new(format!("{} is not UTF-8, so no client can start it", path.display()))
    })
}

/// The flags that set `options`, whose fields are serialised under their flags' names.
fn flags(options: &impl Serialize) -> Result<Vec<String>, Error> {
    let options = serde_json::to_value(options)
        .map_err(|error| Error::new(format!("cannot put these options in an entry: {error}")))?;
    let mut words = Vec::new();
    for (name, value) in options.as_object().into_iter().flatten() {
        for value in value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice) {
            match value {
                Value::Bool(_) => words.push(format!("--{name}")),
                Value::String(text) if text.starts_with('-') => {
                    words.push(format!("--{name}={text}"))
                }
                Value::String(text) => words.extend([format!("--{name}"), text.clone()]),
                number => words.extend([format!("--{name}"), number.to_string()]),
            }
        }
    }
    Ok(words)
}
