//! What the kernel holds each call to, and where a call may start.

use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use super::read_rules;
use crate::Error;
use crate::config::KernelLimits;
use crate::model::ReadNeeds;
use crate::output::{Advice, Occasion};
use crate::process::{Launcher, Scratch, credentials, temporary_variables};
use crate::refusal::Refusal;
use crate::sandbox::{Purpose, Rules, Sandbox, real_places};
use crate::toolbox::{Project, with_home};

/// The limits on a server's calls.
pub(super) struct Confinement {
    /// What people call the program.
    name: String,
    project: Arc<Project>,
    limits: KernelLimits,
    /// The real paths of the roots.
    roots: Vec<PathBuf>,
    /// The repositories of the roots that are linked worktrees, as they were at the start.
    repositories: Vec<PathBuf>,
    /// Those of what was to be hidden at the start. A call may remove a link that led there.
    hidden: Vec<PathBuf>,
    /// The private `TMPDIR`, which all of this server's confined calls share.
    scratch: Mutex<Option<Scratch>>,
}

/// How one call is started.
#[derive(Default)]
pub(super) struct Confined {
    pub sandbox: Option<Sandbox>,
    pub env: Vec<(OsString, OsString)>,
    pub withheld: Vec<OsString>,
}

/// Why the kernel cannot confine what `launcher` starts, if it cannot.
pub(crate) fn obstacle(launcher: &Launcher) -> Option<String> {
    if launcher.is_remote() {
        return Some("the launcher is remote".into());
    } else if launcher.starts_container {
        return Some("it would bind only the client that starts the container".into());
    }
    Sandbox::check(Purpose::Root).err().map(|error| error.to_string())
}

/// The same for `--root`, under which programs must still be able to move files.
pub(crate) fn obstacle_to_roots(launcher: &Launcher) -> Option<String> {
    let trial = || {
        let scratch = Scratch::new()?;
        let [one, other] = ["one", "other"].map(|name| scratch.path().join(name));
        std::fs::create_dir(&one).and_then(|()| std::fs::write(&other, ""))?;
        std::fs::rename(other, one.join("moved"))
    };
    obstacle(launcher).or_else(|| {
        trial().err().filter(|error| error.kind() == io::ErrorKind::CrossesDevices).map(|_| {
            "Landlock lets no file be moved between folders here, not even by the server".into()
        })
    })
}

impl Confinement {
    pub(super) fn new(
        launcher: &Launcher,
        name: &str,
        project: Arc<Project>,
        limits: &KernelLimits,
    ) -> Result<Self, Error> {
        if let Some(flag) = limits.flag() {
            let find = if limits.roots.is_empty() || limits.read_only {
                obstacle
            } else {
                obstacle_to_roots
            };
            if let Some(why) = find(launcher) {
                let hint = if launcher.is_remote() {
                    "run cli2mcp on the far side, and give it the limit there".into()
                } else if launcher.starts_container {
                    format!("drop {flag}, and limit the container with its mounts and its network")
                } else {
                    format!("drop {flag}, and confine the whole server in a container instead")
                };
                return Err(Error::new(format!("{flag} cannot be enforced: {why}")).hint(hint));
            }
        }
        for path in limits.hidden.iter().filter(|path| !path.exists()) {
            eprintln!(
                "warning: --hide {} hides nothing yet, because there is no such file",
                path.display()
            );
        }
        let roots: Vec<_> =
            limits.roots.iter().map(|root| real_root(root)).collect::<Result<_, _>>()?;
        Ok(Self {
            name: name.to_owned(),
            project,
            repositories: roots.iter().filter_map(|root| repository_of_worktree(root)).collect(),
            roots,
            hidden: real_places(&limits.hidden),
            limits: limits.clone(),
            scratch: Mutex::default(),
        })
    }

    /// Prepares a call, which is a read if it has `needs`. Rules name files, so they are made anew each time.
    pub(super) fn confine(
        &self,
        launcher: &Launcher,
        needs: Option<&ReadNeeds>,
    ) -> io::Result<Confined> {
        let needs = self.granted(needs);
        let mut confined = Confined::default();
        let mut rules = match &needs {
            Some(needs) => read_rules::rules(launcher, &self.name, &self.project.folder(), needs),
            None if !self.roots.is_empty() => {
                Rules::new(Purpose::Root, [&self.roots[..], &self.repositories].concat())
            }
            None if !self.limits.hidden.is_empty() => Rules::new(Purpose::Root, vec!["/".into()]),
            None => return Ok(confined),
        };
        if needs.is_some() || !self.roots.is_empty() {
            let scratch = self.scratch()?;
            confined.env.extend(temporary_variables(&scratch));
            rules.writable.push(scratch);
        }
        let mut hidden = [self.hidden.clone(), real_places(&self.hidden_now())].concat();
        if let Some(needs) = &needs {
            hidden.extend(real_places(&self.limits.own_secrets));
            confined.withheld = credentials::variables(&self.name, needs);
            for (name, value) in
                needs.env.iter().filter(|(name, _)| launcher.assigned(name).is_none())
            {
                let mut whole = if value.starts_with("$TMPDIR") {
                    self.scratch()?.into()
                } else {
                    OsString::new()
                };
                whole.push(value.strip_prefix("$TMPDIR").unwrap_or(value));
                confined.env.push((name.into(), whole));
            }
        }
        rules.shown.retain(|shown| !hidden.iter().any(|it| shown.starts_with(it)));
        rules.hidden.append(&mut hidden);
        Ok(Confined { sandbox: Some(Sandbox::new(rules)?), ..confined })
    }

    /// Tells the files that no handle may show, whatever a call does to them; `None` if it can write none.
    pub(super) fn unshown(
        &self,
        launcher: &Launcher,
        needs: Option<&ReadNeeds>,
    ) -> Option<impl Fn(&Path) -> bool + use<>> {
        let (launcher, project, roots) =
            (launcher.clone(), self.project.clone(), self.roots.clone());
        let hidden = [&self.hidden[..], &self.hidden_now(), &self.limits.own_secrets].concat();
        let is_unshown = move |file: &Path| {
            let none_own = ReadNeeds { credentials: Some(Vec::new()), ..ReadNeeds::default() };
            let rules = read_rules::rules(&launcher, "", &project.folder(), &none_own);
            let is_in = |places: &[PathBuf]| places.iter().any(|place| file.starts_with(place));
            rules.hides(file)
                || is_in(&real_places(&hidden))
                || !(roots.is_empty() || is_in(&roots))
        };
        self.granted(needs).is_none().then_some(is_unshown)
    }

    /// What `--hide` names, both from where the server started and from the project as it is now.
    fn hidden_now(&self) -> Vec<PathBuf> {
        let KernelLimits { hidden, hidden_in_project, .. } = &self.limits;
        let moved = hidden_in_project.iter().map(|path| self.project.folder().join(path));
        hidden.iter().cloned().chain(moved.filter(|path| !hidden.contains(path))).collect()
    }

    /// What a call gets under the owner's limits; `None` if it may write.
    fn granted(&self, needs: Option<&ReadNeeds>) -> Option<ReadNeeds> {
        let needs = needs.cloned().or_else(|| self.limits.read_only.then(ReadNeeds::default))?;
        Some(ReadNeeds { network: Some(self.limits.gives_network(needs.network)), ..needs })
    }

    /// A cleaner of old temporary files may have removed the last one.
    fn scratch(&self) -> io::Result<PathBuf> {
        let mut kept = self.scratch.lock().unwrap_or_else(PoisonError::into_inner);
        let is_there = |it: &Scratch| it.path().symlink_metadata().is_ok_and(|it| it.is_dir());
        let scratch = kept.take().filter(is_there).map_or_else(Scratch::new, Ok)?;
        Ok(kept.insert(scratch).path().to_owned())
    }

    /// Says which limits are in force. A program words a refusal by the kernel as it likes. `instead`
    /// is the tool that would run a read without its limits.
    pub(super) fn advice(&self, needs: Option<&ReadNeeds>, instead: &str) -> Vec<Advice> {
        let owner = "the server's owner runs this program under";
        let limit = match self.granted(needs) {
            Some(needs) => {
                let network = if needs.network == Some(true) { "" } else { " has no network," };
                let effect = format!(
                    "so it can write only in $TMPDIR,{network} and cannot open credential stores"
                );
                Some(match self.limits.read_only {
                    true => format!("{owner} --read-only, {effect}"),
                    false => {
                        format!("this ran as a read, {effect}. If it needs more, use {instead}")
                    }
                })
            }
            None => Some(&self.roots).filter(|roots| !roots.is_empty()).map(|roots| {
                format!("{owner} --root, so it can write only in {} and $TMPDIR", listed(roots))
            }),
        };
        let signs = &["Permission denied", "permission denied", "not permitted", "EACCES", "EPERM"];
        let hiding = (!self.limits.hidden.is_empty()).then(|| Advice {
            text: format!("{owner} --hide, so it cannot read {}", listed(&self.hidden_now())),
            occasion: Occasion::Signs(signs),
        });
        limit
            .map(|text| Advice { text, occasion: Occasion::FailureOrSigns(signs) })
            .into_iter()
            .chain(hiding)
            .collect()
    }

    pub(super) fn binds_every_call(&self) -> bool {
        self.limits.flag().is_some()
    }

    /// The folder that a local call starts in. Under roots that is the first root if the project is
    /// outside them all, and a relative path starts from there too.
    pub(super) fn working_dir(&self, asked: Option<&str>) -> Result<PathBuf, Refusal> {
        let is_allowed = |folder: &Path| self.roots.iter().any(|root| folder.starts_with(root));
        let project = self.project.folder();
        if asked.is_none() && self.roots.is_empty() && self.project.is_real() && project.is_dir() {
            return Ok(project);
        }
        let base = self
            .roots
            .first()
            .filter(|_| !real_folder(&project).is_ok_and(|it| is_allowed(&it)))
            .unwrap_or(&project);
        let path =
            asked.map_or_else(|| base.clone(), |asked| base.join(with_home(Path::new(asked))));
        let real = real_folder(&path).map_err(|why| {
            let what = if asked.is_some() { "`working_dir`" } else { "The project's folder" };
            Refusal::invalid(format!(
                "{what} {:.500} cannot be used: {why}.",
                path.to_string_lossy()
            ))
        })?;
        if self.roots.is_empty() || is_allowed(&real) {
            return Ok(real);
        }
        Err(Refusal::forbidden(format!(
            "`working_dir` {} is outside the allowed folders: {}.",
            real.display(),
            listed(&self.roots)
        )))
    }

    pub(super) fn remove_scratch(&self) {
        self.scratch.lock().unwrap_or_else(PoisonError::into_inner).take();
    }
}

fn listed(paths: &[PathBuf]) -> String {
    paths.iter().map(|path| path.to_string_lossy()).collect::<Vec<_>>().join(", ")
}

/// The `.git` folder that a linked worktree shares with its main one. Anyone can write a `.git` file,
/// so the repository must name this worktree in turn, from outside it.
fn repository_of_worktree(root: &Path) -> Option<PathBuf> {
    let follow = |folder: &Path, file: &str, label: &str| {
        let text =
            std::fs::read_to_string(Some(folder.join(file)).filter(|it| it.is_file())?).ok()?;
        folder.join(text.strip_prefix(label)?.trim_end()).canonicalize().ok()
    };
    let own = follow(root, ".git", "gitdir: ")?;
    let shared = follow(&own, "commondir", "")?;
    let is_linked = follow(&own, "gitdir", "")? == root.join(".git")
        && own.parent()? == shared.join("worktrees")
        && !own.starts_with(root);
    is_linked.then_some(shared)
}

fn real_root(root: &Path) -> Result<PathBuf, Error> {
    real_folder(root).map_err(|why| {
        Error::new(format!("--root {} cannot be used: {why}", root.display()))
            .hint("name a folder that exists")
    })
}

fn real_folder(path: &Path) -> std::io::Result<PathBuf> {
    // The real paths of Windows start with `\\?\`, which many programs cannot start in.
    let real = if cfg!(windows) { std::path::absolute(path) } else { path.canonicalize() }?;
    if real.metadata()?.is_dir() { Ok(real) } else { Err(std::io::ErrorKind::NotADirectory.into()) }
}
