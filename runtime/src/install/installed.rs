//! The entries of ours that clients have, and whether each still starts.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};

use clap::ValueEnum;
use serde_json::Value;

use super::clients::{Client, Scope};
use super::entry::{APP_VARIABLE, Identity, executable, is_same_program};
use super::file::ConfigFile;
use super::handshake::{MINIMAL_PATH, as_a_client, list_tools};
use super::slot::Slot;
use crate::Error;
use crate::config::PROJECT_VARIABLE;
use crate::toolbox::Context;

/// One client's configuration file.
pub(crate) struct ClientFile {
    pub client: &'static str,
    pub path: PathBuf,
    /// Ours, or why the file cannot be read.
    pub entries: Result<Vec<Installed>, Error>,
}

/// A server as a client's entry starts it.
pub(crate) struct Installed {
    pub name: String,
    pub is_project: bool,
    /// The options of `install` and `uninstall` that lead to it.
    pub destination: String,
    /// Why starting it here would tell nothing, if it would not.
    pub doubt: Option<&'static str>,
    /// Its client has the person's own search path, as all but some desktop apps do.
    has_own_path: bool,
    command: String,
    args: Vec<String>,
    env: BTreeMap<String, String>,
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
    let mut all = slot.others(file.text());
    if let Some(Value::Object(nested)) =
        all.remove("servers").filter(|_| client == Client::OpenCode)
    {
        all.extend(nested);
    }
    let mut all = Vec::from_iter(all);
    if (client, scope) == (Client::ClaudeCode, Scope::User) {
        // `claude mcp add` puts them here unless it is told otherwise.
        let projects = Slot { key: "projects", ..slot }.others(file.text());
        let own = projects.into_iter().find(|(folder, _)| Path::new(folder) == here);
        all.extend(
            own.and_then(|(_, project)| project["mcpServers"].as_object().cloned())
                .into_iter()
                .flatten(),
        );
    }
    let entries = all
        .into_iter()
        .filter_map(|(name, entry)| Installed::read(client, scope, name, &client.to_usual(entry)));
    Ok(entries.filter(Installed::is_ours).collect())
}

impl Installed {
    /// What `install PROGRAM` would write, if it carried nothing but `PATH`.
    pub fn plain(program: &Path) -> Result<Self, Error> {
        Ok(Self {
            name: String::new(),
            is_project: false,
            destination: String::new(),
            doubt: None,
            has_own_path: false,
            command: executable()?,
            args: vec!["wrap".into(), program.to_string_lossy().into_owned()],
            env: std::env::var("PATH").map(|path| ("PATH".into(), path)).into_iter().collect(),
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
        env.extend(
            passed
                .into_iter()
                .flatten()
                .filter_map(|it| Some((it.as_str()?.into(), std::env::var(it.as_str()?).ok()?))),
        );
        let scope_flag = if scope == Scope::Project { " --scope project" } else { "" };
        Some(Self {
            destination: format!(
                "--client {}{scope_flag} --entry {name}",
                client.to_possible_value()?.get_name()
            ),
            name,
            is_project: scope == Scope::Project,
            has_own_path: client != Client::ClaudeDesktop,
            doubt: doubt(entry, &command, &args),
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
        let own_words = self.args.iter().skip(1).take_while(|word| !word.starts_with('-'));
        let is_named = |word: &String| Path::new(word).file_stem().is_some_and(|stem| stem == name);
        self.name == Identity::new(name, Vec::new()).name
            || own_words.chain([&self.command]).chain(self.env.get(APP_VARIABLE)).any(is_named)
    }

    /// # Errors
    /// Its command is missing.
    pub fn executable(&self) -> Result<PathBuf, Error> {
        let own =
            || if self.has_own_path { std::env::var_os("PATH") } else { Some(MINIMAL_PATH.into()) };
        let search_path = self.env.get("PATH").map(Into::into).or_else(own);
        which::which_in(&self.command, search_path, std::env::current_dir().unwrap_or_default())
            .map_err(|_| {
                Error::new(format!("the client cannot find its command, {}", self.command))
            })
    }

    /// How many tools it lists. Its cache and its audit log go to `scratch`.
    pub async fn start(&self, scratch: &Path, context: &Context) -> Result<usize, Error> {
        let mut command = as_a_client(&self.executable()?, self.has_own_path);
        let verb =
            self.args.iter().position(|word| word == "wrap" || word == "serve").unwrap_or_default();
        let end = self.args[verb..]
            .iter()
            .position(|word| word == "--")
            .map_or(self.args.len(), |at| verb + at);
        let mut words = self.args[..end].iter();
        while let Some(word) = words.next() {
            match word.as_str() {
                "--audit" => drop(words.next()),
                _ if word.starts_with("--audit=") => {}
                _ => drop(command.arg(word)),
            }
        }
        command.arg("--audit").arg(scratch.join("audit")).args(&self.args[end..]);
        command.envs(&self.env).env("XDG_CACHE_HOME", scratch);
        Ok(list_tools(command, context).await?.len())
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

fn doubt(entry: &Value, command: &str, args: &[String]) -> Option<&'static str> {
    // `install` writes `PATH` into every entry that has an absolute path.
    let may_be_anothers = Path::new(command).is_absolute()
        && !Path::new(command).exists()
        && entry["env"]["PATH"].is_null();
    if entry["disabled"] == true || entry["enabled"] == false {
        Some("it is turned off")
    } else if args.iter().map(String::as_str).chain([command]).any(|word| word.contains("${")) {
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
