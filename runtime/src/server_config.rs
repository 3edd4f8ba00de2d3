//! What to serve and how, from the flags and a spec file together.

use std::path::Path;

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::Error;
use crate::config::{Options, WrapOptions};
use crate::process::{anchor_arguments, join_launcher, split_launcher};
use crate::toolbox::anchored;

/// All that the flags, or the top of a spec file, can say.
#[derive(Clone, Debug, Default)]
pub(crate) struct ServerConfig {
    pub program: Option<String>,
    pub fixed_args: Vec<String>,
    pub instructions: Option<String>,
    pub wrap: WrapOptions,
    pub options: Options,
}

/// Goes through JSON so that an option added later is merged too. Unset fields are not serialised.
fn overlay<T: Serialize + DeserializeOwned>(below: &T, above: &T) -> Result<T, Error> {
    let failed = |error| Error::new(format!("cannot add these flags to a spec file: {error}"));
    let mut merged = serde_json::to_value(below).map_err(failed)?;
    let above = serde_json::to_value(above).map_err(failed)?;
    for (key, value) in above.as_object().into_iter().flatten() {
        match (&mut merged[key], value) {
            (_, Value::Null) => return Err(Error::new(format!("--{key} must be a finite number"))),
            (Value::Array(list), Value::Array(more)) => list.extend(more.iter().cloned()),
            (single, _) => *single = value.clone(),
        }
    }
    serde_json::from_value(merged).map_err(failed)
}

impl ServerConfig {
    /// With `flags` on top: single values are replaced, and lists add up.
    pub fn beneath(mut self, flags: Self) -> Result<Self, Error> {
        if flags.fixed_args.starts_with(&self.fixed_args) {
            self.fixed_args.clear();
        }
        Ok(Self {
            program: flags.program.or(self.program),
            fixed_args: [self.fixed_args, flags.fixed_args].concat(),
            instructions: flags.instructions.or(self.instructions),
            wrap: overlay(&self.wrap, &flags.wrap)?,
            options: Options {
                relative_hide: flags.options.relative_hide.clone(),
                ..overlay(&self.options, &flags.options)?
            },
        })
    }

    /// Makes our own relative paths start from `folder`. Fixed arguments are the program's.
    pub fn anchor(&mut self, folder: &Path) {
        for path in self.options.paths_mut() {
            *path = anchored(folder, path);
        }
        if let Some(program) = &mut self.program {
            anchor_program(folder, program);
        }
        if let Some(launcher) = &mut self.wrap.launcher {
            anchor_launcher(folder, launcher);
        }
    }

    /// Gives each `--env NAME` that has no value the value of our own variable. `in_file` reports a
    /// fault in the entry at some index, if that entry is a spec file's.
    pub fn fill_env(
        &mut self,
        in_file: impl Fn(usize, &str) -> Option<Error>,
    ) -> Result<(), Error> {
        let given = std::mem::take(&mut self.options.env);
        for (index, entry) in given.iter().enumerate() {
            let assigns_it =
                |later: &String| later.split_once('=').is_some_and(|(name, _)| name == entry);
            if entry.contains('=') {
                self.options.env.push(entry.clone());
            } else if given[index..].iter().any(assigns_it) {
                continue;
            } else if let Ok(value) = std::env::var(entry)
                // A client leaves its reference as it was, for want of a value.
                && referenced_variable(&value) != Some(entry)
            {
                self.options.env.push(format!("{entry}={value}"));
            } else {
                let cause = format!("`{entry}` has no value, and no such variable is set here");
                let error =
                    in_file(index, &cause).unwrap_or_else(|| Error::new(format!("--env {cause}")));
                return Err(error.hint(format!("set it, or give it a value: --env {entry}=VALUE")));
            }
        }
        Ok(())
    }

    /// Leaves only the names in `--env`, and returns the values that they had.
    pub fn take_env_values(&mut self) -> Vec<(String, String)> {
        let env = std::mem::take(&mut self.options.env);
        let mut values = Vec::new();
        for entry in env {
            let name = entry.split('=').next().unwrap_or_default().to_owned();
            values.extend(entry.split_once('=').map(|(_, value)| (name.clone(), value.to_owned())));
            if !self.options.env.contains(&name) {
                self.options.env.push(name);
            }
        }
        values
    }
}

/// A bare name is looked for on PATH, so it stays.
fn anchor_program(folder: &Path, program: &mut String) {
    if program.contains(std::path::is_separator) {
        *program = anchored(folder, Path::new(program)).to_string_lossy().into_owned();
    }
}

/// Anchors the executable, and words that name local files, as the `app.py` of `python app.py`.
fn anchor_launcher(folder: &Path, launcher: &mut String) {
    let Ok(written) = split_launcher(launcher) else { return };
    let mut words = written.clone();
    anchor_program(folder, &mut words[0]);
    anchor_arguments(folder, &mut words);
    if words != written
        && let Ok(joined) = join_launcher(&words)
    {
        *launcher = joined;
    }
}

/// The variable that `value` stands for, if it is a client's reference to one.
pub(crate) fn referenced_variable(value: &str) -> Option<&str> {
    let mut openings = ["${env:", "${", "{env:"].into_iter();
    openings.find_map(|opening| value.strip_prefix(opening))?.strip_suffix('}')
}
