//! Where a program's manual pages are kept.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use flate2::read::GzDecoder;

use super::installation::Installation;
use crate::process::Launcher;

/// The sections for commands, for administration and for games, and the parts of the first that
/// Perl and OpenSSL have.
const SECTIONS: [&str; 5] = ["1", "8", "6", "1p", "1ssl"];
const MAX_BYTES: u64 = 4 << 20;

/// The folders that may hold the pages of one executable.
pub(super) struct ManPath {
    /// The name of the file that runs, and then a shorter one by which it is started.
    names: Vec<String>,
    installed_with_it: Vec<PathBuf>,
    on_manpath: Vec<PathBuf>,
}

/// The source of a page.
pub(super) struct Found {
    pub(super) source: String,
    /// The name by which it calls the program.
    pub(super) program: String,
    /// It was installed with the executable, so it is for the same version.
    pub(super) is_own: bool,
}

impl ManPath {
    pub(super) fn of(installation: &Installation, launcher: &Launcher) -> Self {
        let beside = installation
            .folder()
            .into_iter()
            .flat_map(|folder| ["", "doc", "man"].map(|sub| folder.join(sub)));
        let in_prefix = installation
            .prefix()
            .into_iter()
            .flat_map(|prefix| ["share/man", "man"].map(|sub| prefix.join(sub)));
        let installed_with_it = beside.chain(in_prefix).collect();
        let manpath = launcher.variable("MANPATH").unwrap_or_default();
        let on_manpath =
            std::env::split_paths(&manpath).filter(|path| path.is_absolute()).collect();
        // `cc-12` may be started as `cc`, but BusyBox as `ls` is no GNU program.
        let started_as =
            launcher.executable.file_name().unwrap_or_default().to_string_lossy().into_owned();
        let mut names = vec![installation.name()];
        names.extend(
            Some(started_as)
                .filter(|it| *it != names[0] && names[0].split(['-', '.']).any(|part| part == it)),
        );
        Self { names, installed_with_it, on_manpath }
    }

    /// The page for the command at `path`, such as `git-log.1`.
    pub(super) fn page(&self, path: &[String]) -> Option<Found> {
        self.names.iter().find_map(|program| self.page_of(program, path))
    }

    fn page_of(&self, program: &String, path: &[String]) -> Option<Found> {
        let name = [std::slice::from_ref(program), path].concat().join("-");
        if name.contains(std::path::is_separator) {
            return None;
        }
        let search = |folders: &[PathBuf], is_own| {
            let source = folders.iter().flat_map(|folder| places(folder, &name)).find_map(read)?;
            Some(Found { source, program: program.clone(), is_own })
        };
        search(&self.installed_with_it, true).or_else(|| search(&self.on_manpath, false))
    }
}

fn places(folder: &Path, name: &str) -> Vec<PathBuf> {
    let in_section = |section: &str| {
        let files = [format!("{name}.{section}"), format!("{name}.{section}.gz")];
        files.map(|file| {
            [folder.join(format!("man{}", &section[..1])).join(&file), folder.join(file)]
        })
    };
    SECTIONS.into_iter().flat_map(in_section).flatten().collect()
}

fn read(path: PathBuf) -> Option<String> {
    let file = File::open(Some(&path).filter(|path| path.is_file())?).ok()?;
    let is_compressed = path.extension().is_some_and(|extension| extension == "gz");
    let reader: Box<dyn Read> =
        if is_compressed { Box::new(GzDecoder::new(file)) } else { Box::new(file) };
    let mut bytes = Vec::new();
    reader.take(MAX_BYTES).read_to_end(&mut bytes).ok()?;
    Some(String::from_utf8_lossy(&bytes).into_owned())
}
