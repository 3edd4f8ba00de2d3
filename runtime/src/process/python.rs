//! Python programs that are not on `PATH`: entry points, and scripts of the environment that we are in.

use std::ffi::OsString;
use std::path::PathBuf;

use super::locate::locate;
use crate::Error;

/// `package.module:cli`, as in a project's `[project.scripts]`.
pub(crate) struct EntryPoint<'a> {
    module: &'a str,
    object: &'a str,
}

impl<'a> EntryPoint<'a> {
    pub fn read(word: &'a str) -> Option<Self> {
        let is_name = |part: &str| {
            part.starts_with(|c: char| !c.is_numeric())
                && part.chars().all(|c| c.is_alphanumeric() || c == '_')
        };
        let (module, object) = word.split_once(':')?;
        module.split('.').chain(object.split('.')).all(is_name).then_some(Self { module, object })
    }

    /// What the program is called.
    pub fn package(&self) -> &'a str {
        self.module.split('.').next().unwrap_or(self.module)
    }

    /// What makes Python run it. Modules come from the current folder, and never from a call's.
    pub(super) fn interpreter_args(&self) -> Vec<String> {
        let (Self { module, object }, package) = (self, self.package());
        // A JSON string is a Python one too. As an argument, it would hide the program from its reader.
        let here =
            serde_json::Value::from(std::env::current_dir().unwrap_or_default().to_string_lossy());
        let code = format!(
            "import sys; sys.path[:] = [{here}, *filter(None, sys.path)]; sys.argv[0] = '{package}'; \
             import {module} as m; sys.exit(m.{object}())"
        );
        vec!["-c".into(), code]
    }
}

/// That of the environment that we were installed in, or else the one on `search_path`.
pub(super) fn interpreter(search_path: Option<OsString>) -> Result<PathBuf, Error> {
    let names = if cfg!(windows) { ["py", "python"] } else { ["python3", "python"] };
    let on_path = || names.iter().find_map(|name| locate(name, search_path.clone()).ok());
    beside_us("python").or_else(on_path).ok_or_else(|| {
        Error::new("an entry point needs Python, and there is none on PATH").hint(
            "install click2mcp-rs in the package's own environment, and start cli2mcp from there",
        )
    })
}

/// `name` among the scripts of the virtual environment that holds this executable, if one does.
pub(super) fn beside_us(name: &str) -> Option<PathBuf> {
    let scripts = std::env::current_exe().ok()?.parent()?.to_owned();
    scripts
        .with_file_name("pyvenv.cfg")
        .is_file()
        .then(|| locate(name, Some(scripts.into())).ok())?
}
