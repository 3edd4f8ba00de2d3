//! The entries of ours that clients have, and whether each still starts.

use std::collections::{BTreeMap, HashSet};
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use clap::ValueEnum;
use serde_json::Value;

use super::clients::{Client, Scope};
use super::entry::{APP_VARIABLE, Identity, executable, is_same_program};
use super::file::{ConfigFile, is_writable};
use super::handshake::{MINIMAL_PATH, Started, as_a_client, list_tools};
use super::slot::Slot;
use crate::Error;
use crate::config::PROJECT_VARIABLE;
use crate::process::program_name;
use crate::toolbox::{Context, with_home};

/// One client's configuration file.
pub(crate) struct ClientFile {
    pub client: &'static str,
    pub path: PathBuf,
    /// Ours, or why the file cannot be read.
    pub entries: Result<Vec<Installed>, Error>,
}

/// A server as a client's entry starts it.
#[derive(Default)]
pub(crate) struct Installed {
    pub name: String,
    pub is_project: bool,
    /// What to do if it does not start.
    pub remedy: String,
    /// Why starting it here would tell nothing, if it would not.
    pub doubt: Option<&'static str>,
    /// Its client has the person's own search path, as all but some desktop apps do.
    has_own_path: bool,
    command: String,
    args: Vec<String>,
    env: BTreeMap<String, String>,
    /// The folder that it starts in, if it names one.
    folder: Option<PathBuf>,
}

/// Each file that exists, of the user and of the project in `here`.
pub(crate) fn installed(here: &Path) -> Vec<ClientFile> {
    let mut seen = HashSet::new();
    // Windsurf may have moved into Devin's file.
    let mut clients = Client::value_variants().to_vec();
    clients.sort_by_key(|client| *client == Client::Windsurf);
    let places = [Scope::User, Scope::Project]
        .into_iter()
        .flat_map(|scope| clients.iter().map(move |client| (*client, scope)));
    let read = |(client, scope): (Client, Scope)| {
        let path = client
            .file(scope, here)
            .ok()
            .filter(|path| path.exists() && seen.insert(path.clone()))?;
        Some(ClientFile {
            client: client.title(),
            entries: entries(client, scope, &path, here),
            path,
        })
    };
    places.filter_map(read).collect()
}

fn entries(
    client: Client,
    scope: Scope,
    path: &Path,
    here: &Path,
) -> Result<Vec<Installed>, Error> {
    let file = ConfigFile::read(path.to_owned())?;
    let slot = Slot { format: client.format(), key: client.key(), name: "" };
    slot.get(file.text())?;
    let mut usual = slot.others(file.text());
    // These stand where `install` and `uninstall` do not look.
    let elsewhere = match (client, scope) {
        (Client::OpenCode, _) => usual.remove("servers"),
        // `claude mcp add` puts them here unless it is told otherwise.
        (Client::ClaudeCode, Scope::User) => {
            let projects = Slot { key: "projects", ..slot }.others(file.text());
            let own = projects.into_iter().find(|(folder, _)| Path::new(folder) == here);
            own.and_then(|(_, project)| project.get("mcpServers").cloned())
        }
        _ => None,
    };
    let read = |(name, entry): (String, Value)| {
        Installed::read(client, scope, name, &client.to_usual(entry))
    };
    let elsewhere = elsewhere.and_then(|it| it.as_object().cloned()).into_iter().flatten();
    let elsewhere = elsewhere.filter_map(read).map(|entry| Installed {
        remedy: match client {
            Client::ClaudeCode => {
                format!("run `claude mcp remove {}` here, and add it again", entry.name)
            }
            _ => "mend or remove it by hand, under `mcp.servers`".into(),
        },
        ..entry
    });
    Ok(usual.into_iter().filter_map(read).chain(elsewhere).filter(Installed::is_ours).collect())
}

impl Installed {
    /// What `install PROGRAM` would write, if it carried nothing but `PATH`.
    pub fn plain(program: String, folder: Option<PathBuf>) -> Result<Self, Error> {
        Ok(Self {
            folder,
            command: executable()?,
            args: vec!["wrap".into(), program],
            env: std::env::var("PATH").map(|path| ("PATH".into(), path)).into_iter().collect(),
            ..Self::default()
        })
    }

    fn read(client: Client, scope: Scope, name: String, entry: &Value) -> Option<Self> {
        let args: Vec<_> = entry["args"]
            .as_array()?
            .iter()
            .filter_map(|it| Some(it.as_str()?.to_owned()))
            .collect();
        let command = entry["command"].as_str()?.to_owned();
        let variable = |(name, value): (&String, &Value)| {
            let is_own =
                client.reference(name).is_some_and(|it| *value == it) || name == PROJECT_VARIABLE;
            Some((
                name.clone(),
                if is_own { std::env::var(name).ok()? } else { value.as_str()?.to_owned() },
            ))
        };
        let mut env: BTreeMap<_, _> =
            entry["env"].as_object().into_iter().flatten().filter_map(variable).collect();
        let passed = client.passed_variables_key().and_then(|key| entry[key].as_array());
        let passed = passed.into_iter().flatten().filter_map(Value::as_str);
        // Claude Code hands on all of its variables.
        let named =
            args.windows(2).filter(|pair| client == Client::ClaudeCode && pair[0] == "--env");
        for name in passed.chain(named.map(|pair| &*pair[1])) {
            if let Ok(value) = std::env::var(name) {
                env.entry(name.into()).or_insert(value);
            }
        }
        let scope_flag = if scope == Scope::Project { " --scope project" } else { "" };
        Some(Self {
            remedy: format!(
                "run `install` for it again with --client {}{scope_flag} --entry {name}, or `uninstall`",
                client.to_possible_value()?.get_name()
            ),
            name,
            is_project: scope == Scope::Project,
            has_own_path: client != Client::ClaudeDesktop,
            doubt: doubt(client, entry, &command, &args, &env),
            folder: entry["cwd"].as_str().map(|it| with_home(Path::new(it))),
            command,
            args,
            env,
        })
    }

    /// It starts this program, or an app that is built on it. Other programs have `mcp serve` too.
    fn is_ours(&self) -> bool {
        let holds_library = || match self.executable() {
            Ok(file) => std::fs::read(file)
                .is_ok_and(|it| memchr::memmem::find(&it, PROJECT_VARIABLE.as_bytes()).is_some()),
            Err(_) => Path::new(&self.command).is_absolute(),
        };
        is_this_program(&self.command)
            || self.env.contains_key(APP_VARIABLE)
            || is_behind_launcher(&self.args)
            || (self.args.windows(2).any(|pair| pair == ["mcp", "serve"]) && holds_library())
    }

    /// Whether it serves the program called `name`, alone or among others.
    pub fn serves(&self, name: &str) -> bool {
        // The program may follow our options, and an option's value may be taken for it.
        let own_words = self.args.iter().skip(1).take_while(|word| *word != "--");
        let names = [name.to_owned(), format!("{name}.toml")];
        let is_named = |word: &String| names.contains(&program_name(word));
        self.name == Identity::new(name, Vec::new()).name
            || own_words.chain([&self.command]).chain(self.env.get(APP_VARIABLE)).any(is_named)
    }

    /// # Errors
    /// Its command is missing.
    pub fn executable(&self) -> Result<PathBuf, Error> {
        let own =
            || if self.has_own_path { std::env::var_os("PATH") } else { Some(MINIMAL_PATH.into()) };
        let search_path = self.env.get("PATH").map(Into::into).or_else(own);
        which::which_in(&self.command, search_path, self.folder()).map_err(|_| {
            Error::new(format!("the client cannot find its command, {}", self.command))
        })
    }

    fn folder(&self) -> PathBuf {
        std::env::current_dir().unwrap_or_default().join(self.folder.clone().unwrap_or_default())
    }

    /// Its arguments with `stand_in` as the audit file, and the file that they named.
    fn with_audit_file(&self, stand_in: &Path) -> (Vec<OsString>, Option<&str>) {
        let verb =
            self.args.iter().position(|word| word == "wrap" || word == "serve").unwrap_or_default();
        let end = self.args[verb..]
            .iter()
            .position(|word| word == "--")
            .map_or(self.args.len(), |at| verb + at);
        let (mut words, mut args, mut own) = (self.args[..end].iter(), Vec::new(), None);
        while let Some(word) = words.next() {
            match word.strip_prefix("--audit=") {
                Some(file) => own = Some(file),
                None if word == "--audit" => own = words.next().map(String::as_str),
                None => args.push(word.into()),
            }
        }
        args.extend(["--audit".into(), stand_in.into()]);
        args.extend(self.args[end..].iter().map(OsString::from));
        (args, own)
    }

    /// Starts it, and asks for its tools. Its cache and its audit log go to `scratch`.
    pub async fn start(&self, scratch: &Path, context: &Context) -> Result<Started, Error> {
        let mut command = as_a_client(&self.executable()?, self.has_own_path);
        if self.folder.is_some() {
            command.current_dir(self.folder());
        }
        let (args, audit) = self.with_audit_file(&scratch.join("audit"));
        if let Some(audit) = audit {
            let start = command.get_current_dir().map_or_else(|| self.folder(), Path::to_owned);
            let file = start.join(with_home(Path::new(audit)));
            let folder = file.parent().filter(|it| it.is_dir() && !file.exists());
            if !is_writable(folder.unwrap_or(&file)) {
                return Err(Error::new(format!(
                    "it cannot write its audit file, {}",
                    file.display()
                )));
            }
        }
        command.args(args).envs(&self.env).env("XDG_CACHE_HOME", scratch);
        list_tools(command, context).await
    }
}

fn is_this_program(command: &str) -> bool {
    executable().is_ok_and(|ours| is_same_program(&ours, command))
}

/// As in `uvx --from click2mcp-rs cli2mcp wrap git`.
fn is_behind_launcher(args: &[String]) -> bool {
    args.windows(2)
        .any(|pair| (pair[1] == "wrap" || pair[1] == "serve") && is_this_program(&pair[0]))
}

fn doubt(
    client: Client,
    entry: &Value,
    command: &str,
    args: &[String],
    env: &BTreeMap<String, String>,
) -> Option<&'static str> {
    // `install` writes `PATH` into every entry that has an absolute path.
    let may_be_anothers = Path::new(command).is_absolute()
        && !Path::new(command).exists()
        && entry["env"]["PATH"].is_null();
    let texts = args.iter().chain(env.values()).map(String::as_str).chain([command]);
    if entry["disabled"] == true || entry["enabled"] == false {
        Some("it is turned off")
    } else if texts
        .chain(entry["cwd"].as_str())
        .any(|text| client.expands(text, cfg!(windows)).is_some())
    {
        Some("it has variables that only its client fills in")
    } else if is_this_program(command) {
        None
    } else if is_behind_launcher(args) {
        Some("it goes through another program, which may download or change things")
    } else {
        may_be_anothers
            .then_some("its command is missing; if that is an app of ours, `install` it again")
    }
}
