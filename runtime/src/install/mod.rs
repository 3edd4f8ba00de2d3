//! Adds a server to a client's configuration, and removes it again.

mod clients;
mod entry;
mod file;
mod handshake;
#[cfg(feature = "wrap")]
mod installed;
mod json;
mod limits;
mod lock;
mod portable;
mod receipt;
mod slot;
mod text;
mod toml;
mod trial_start;

use std::path::{Path, PathBuf};

use clap::Args;
use serde_json::Value;

use crate::Error;
use crate::config::current_folder;

pub(crate) use clients::Needs;
use clients::{Client, Scope};
pub(crate) use entry::{ClientEntry, Identity, Script};
use file::ConfigFile;
#[cfg(feature = "wrap")]
pub(crate) use file::is_writable;
#[cfg(feature = "wrap")]
pub(crate) use handshake::Started;
#[cfg(feature = "wrap")]
pub(crate) use installed::{Installed, installed};
use lock::Lock;
pub(crate) use portable::{Portable, portable_path};
use receipt::Receipt;
use slot::{Members, Slot};
use trial_start::Trial;

// Whose configuration is changed.
#[derive(Args, Clone, Debug)]
#[command(next_help_heading = "Client")]
pub(crate) struct Destination {
    /// The client whose configuration is changed
    #[arg(long, value_name = "NAME")]
    client: Client,
    /// Which of its configurations
    #[arg(long, value_enum, default_value_t)]
    scope: Scope,
    /// What the entry is called [default: the server's name]
    #[arg(long, value_name = "NAME", value_parser = entry_name)]
    entry: Option<String>,
    /// Show the change without making it
    #[arg(long)]
    dry_run: bool,
    /// Go on even if the entry of this name starts some other server, or has limits that the new one lacks
    #[arg(long)]
    force: bool,
}

impl Destination {
    pub fn is_project(&self) -> bool {
        // Nothing would tell a client that we do not know where the project is.
        self.scope == Scope::Project && self.client != Client::Json
    }

    fn slot<'a>(&'a self, identity: &'a Identity) -> Result<Slot<'a>, Error> {
        match self.entry.as_ref().unwrap_or(&identity.name).as_str() {
            "" => {
                Err(Error::new("the server's name has no ASCII letters").hint("give --entry NAME"))
            }
            name => Ok(Slot { format: self.client.format(), key: self.client.key(), name }),
        }
    }

    fn path(&self) -> Result<PathBuf, Error> {
        self.client.file(self.scope, &current_folder()?)
    }

    /// Keeps other runs from changing the file between our reading and our writing it.
    fn lock(&self) -> Result<Option<Lock>, Error> {
        (!self.dry_run).then(|| Lock::wait_for(&file::target(&self.path()?))).transpose()
    }
}

fn entry_name(name: &str) -> Result<String, &'static str> {
    let is_allowed = |c: char| c.is_ascii_alphanumeric() || matches!(c, '_' | '-');
    let is_valid = !name.is_empty() && name.chars().all(is_allowed);
    is_valid.then(|| name.to_owned()).ok_or("clients allow only letters, digits, `_` and `-`")
}

/// The place of one entry, and what is in it.
struct Place<'a> {
    destination: &'a Destination,
    file: ConfigFile,
    slot: Slot<'a>,
    old: Option<Value>,
    /// `old` in the usual shape if it starts the same server, else null.
    ours: Value,
}

/// Writes `entry`, having started it if `check`. `fixed_args` includes those of its spec file.
/// Returns what to tell the user.
pub(crate) fn install(
    mut entry: ClientEntry,
    fixed_args: &[String],
    destination: &Destination,
    check: bool,
) -> Result<String, Error> {
    let (here, identity, client) = (current_folder()?, entry.identity.clone(), destination.client);
    // Whatever can be refused at once is, before the slow part.
    let old = match client {
        Client::Json => None,
        _ => Some(Place::open(destination, &identity)?),
    };
    if !entry.has_directory && entry.has_relative_path(fixed_args) {
        entry.start_in(&here);
    }
    if entry.portable.is_none() {
        entry.carry_search_path();
    }
    if let Some(place) = &old {
        place.check_limits(&entry.members(client, &place.ours)?, &here)?;
    }
    let mut tried = entry.with_variables_of(old.as_ref().map_or(&Value::Null, |place| &place.ours));

    if check {
        let scratch = destination.dry_run.then(tempfile::tempdir).transpose();
        let scratch = scratch.map_err(|error| Error::new(format!("no scratch folder: {error}")))?;
        let (scratch_cache, here, tried) =
            (scratch.as_ref().map(|it| it.path()), &here, &mut tried);
        crate::server::block_on(|context| async move {
            Trial { here, scratch_cache, context: &context }.settle(tried).await
        })?;
    }
    entry.flags = tried.flags;

    print_notes(&entry, client);
    if client == Client::Json {
        let slot = destination.slot(&identity)?;
        return slot.put("", Some(&entry.members(client, &Value::Null)?));
    }

    let _lock = destination.lock()?;
    let place = Place::open(destination, &identity)?;
    let members = client.to_own(entry.members(client, &place.ours)?);
    let new = Value::Object(members.iter().cloned().collect());
    if place.old.as_ref() == Some(&new) {
        return Ok(format!("`{}` is already in {}\n", place.slot.name, place.file.path.display()));
    }
    let text = place.edit(place.file.text(), Some(&members))?;
    if !destination.dry_run {
        if place.old.is_none() {
            Receipt::keep(&place.file, &place.edit(&text, None)?);
        }
        if entry.holds_secret {
            place.file.make_private()?;
        }
        place.file.replace(Some(&text))?;
    }
    Ok(place.report(Some(&new)))
}

fn print_notes(entry: &ClientEntry, client: Client) {
    let (title, mut notes) = (client.title(), client.shortcomings(entry.needs));
    for name in entry.portable.iter().flat_map(|it| &it.referenced) {
        notes.push(format!(
            "the entry holds no value for {name}; each person sets it where {title} starts"
        ));
        if client.reference(name).is_none() && client.passed_variables_key().is_none() {
            notes.push(format!(
                "{title} has no way to refer to a variable. If it does not pass {name} on, install with --scope user"
            ));
        }
    }
    if client == Client::Json && entry.holds_secret {
        notes.push("this entry holds a secret, so keep it in a file that only you can read".into());
    }
    notes.iter().for_each(|note| eprintln!("note: {note}"));
}

/// Removes the entry for `identity`. Returns what to tell the user.
pub(crate) fn uninstall(identity: &Identity, destination: &Destination) -> Result<String, Error> {
    let _lock = destination.lock()?;
    let place = Place::open(destination, identity)?;
    let Place { file, slot, .. } = &place;
    if place.old.is_none() {
        let absent = format!("no `{}` in {}", slot.name, file.path.display());
        let other = slot
            .others(file.text())
            .into_iter()
            .find(|(_, entry)| identity.matches(&destination.client.to_usual(entry.clone())));
        return match other.filter(|_| destination.entry.is_none()) {
            Some((name, _)) => {
                Err(Error::new(format!("there is {absent}, but `{name}` starts it"))
                    .hint(format!("remove that with --entry {name}")))
            }
            None => Ok(format!("There is {absent}\n")),
        };
    }
    let emptied = place.edit(file.text(), None)?;
    if !destination.dry_run {
        let is_sound = |receipt: &Receipt| {
            slot.agree(&emptied, &receipt.original(&emptied).unwrap_or_default())
        };
        match Receipt::find(file, &emptied).filter(is_sound) {
            Some(receipt) => {
                file.replace(receipt.original(&emptied).as_deref())?;
                receipt.settle(file, &emptied);
            }
            None => file.replace(Some(&emptied))?,
        }
    }
    Ok(place.report(None))
}

/// Whether an installed server has this variable without being told to carry it.
pub(crate) fn reaches_server(variable: &str) -> bool {
    entry::ALWAYS_CARRIED.contains(&variable) || handshake::INHERITED.contains(&variable)
}

impl<'a> Place<'a> {
    fn open(destination: &'a Destination, identity: &'a Identity) -> Result<Self, Error> {
        let client = destination.client;
        let file = ConfigFile::read(destination.path()?)?;
        let slot = destination.slot(identity)?;
        let name = slot.name;
        let old = slot.get(file.text()).map_err(|why| left_alone(&file, &why))?;
        if client == Client::OpenCode
            && slot.others(file.text()).get("servers").is_some_and(|it| it.get(name).is_some())
        {
            return Err(Error::new(format!(
                "`{name}` in {} stands under `mcp.servers`",
                file.path.display()
            ))
            .hint("remove it there, or name another entry with --entry"));
        }
        let ours = old.clone().map(|old| client.to_usual(old)).filter(|old| identity.matches(old));
        if old.is_some() && ours.is_none() && !destination.force {
            let path = file.path.display();
            return Err(Error::new(format!("`{name}` in {path} starts some other server"))
                .hint("name another entry with --entry, or give --force if this one may be lost"));
        }
        Ok(Self { destination, file, slot, old, ours: ours.unwrap_or_default() })
    }

    fn check_limits(&self, new: &Members, here: &Path) -> Result<(), Error> {
        let lost = limits::lost(&self.ours, &Value::Object(new.iter().cloned().collect()), here);
        if lost.is_empty() || self.destination.force {
            return Ok(());
        }
        Err(Error::new(format!(
            "`{}` in {} has limits that the new entry lacks: {}",
            self.slot.name,
            self.file.path.display(),
            lost.join(", ")
        ))
        .hint("give them again, or give --force to drop them"))
    }

    fn edit(&self, text: &str, entry: Option<&Members>) -> Result<String, Error> {
        self.slot.put(text, entry).map_err(|why| left_alone(&self.file, &why))
    }

    fn report(&self, new: Option<&Value>) -> String {
        let (done, would, preposition) = match (&self.old, new) {
            (None, _) => ("Added", "add", "to"),
            (_, Some(_)) => ("Replaced", "replace", "in"),
            (_, None) => ("Removed", "remove", "from"),
        };
        let Destination { dry_run, client, .. } = self.destination;
        let verb = if *dry_run { format!("Would {would}") } else { done.to_owned() };
        let (name, path) = (self.slot.name, self.file.path.display());
        let mut lines = vec![format!("{verb} `{name}` {preposition} {path}")];
        for (sign, entry) in [('-', self.old.as_ref()), ('+', new)] {
            lines.extend(
                entry.into_iter().flat_map(entry::shown).map(|line| format!("{sign} {line}")),
            );
        }
        if !dry_run {
            lines.push(format!("Restart {} for this to take effect.", client.title()));
        }
        lines.join("\n") + "\n"
    }
}

fn left_alone(file: &ConfigFile, why: &Error) -> Error {
    Error::new(format!("{} was left alone, since {why}", file.path.display()))
        .hint("mend the file, and run this command again")
}
