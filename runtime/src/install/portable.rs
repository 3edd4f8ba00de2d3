//! What lets a project's entry be checked in: it holds no path of this machine, and no secret.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::clients::Client;
use crate::config::{ENTRY_FILE_VARIABLE, PROJECT_VARIABLE};
use crate::toolbox::anchored;

#[derive(Clone, Debug)]
pub(crate) struct Portable {
    /// This executable, as others will have it.
    pub command: String,
    /// The variables whose values each person supplies.
    pub referenced: BTreeSet<String>,
}

impl Portable {
    pub(super) fn locating_variables(&self, client: Client) -> Vec<(String, String)> {
        let project = client.project_reference().map(|it| (PROJECT_VARIABLE, it));
        let file = client.project_file().map(|it| (ENTRY_FILE_VARIABLE, it));
        project.into_iter().chain(file).map(|(name, value)| (name.into(), value.into())).collect()
    }
}

/// `path` from the `project` or else from the home folder, where it lies in one of those.
pub(crate) fn portable_path(path: &Path, project: &Path) -> PathBuf {
    let whole = anchored(project, path);
    let home = std::env::home_dir().unwrap_or_default();
    match (
        whole.strip_prefix(project),
        whole.strip_prefix(home).ok().filter(|rest| rest.is_relative()),
    ) {
        (Ok(rest), _) => Path::new(".").join(rest).components().collect(),
        (_, Some(rest)) => Path::new("~").join(rest),
        _ => {
            eprintln!(
                "note: {} is outside the project, so others need it in the same place",
                whole.display()
            );
            whole
        }
    }
}
