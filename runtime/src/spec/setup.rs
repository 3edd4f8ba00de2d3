//! What the top of a spec file says about the server.

use super::error::SpecError;
use super::file::Spec;
use crate::Error;
use crate::model::ParsedLine;
use crate::server_config::ServerConfig;

impl Spec {
    pub(super) fn own_setup(&self) -> ServerConfig {
        ServerConfig {
            program: self.file.program.clone(),
            fixed_args: self.file.fixed_args.clone(),
            instructions: self.file.instructions.clone(),
            wrap: self.file.options.wrap.clone(),
            options: self.file.options.serve.clone(),
        }
    }

    /// The file's setup with `flags` on top.
    pub fn beneath(&self, flags: ServerConfig) -> Result<ServerConfig, Error> {
        let mut own = self.own_setup();
        own.anchor(&self.folder);
        own.options.deny_option.extend(self.skipped_options());
        let setup = own.beneath(flags)?;
        self.check_added_args(&setup.fixed_args)?;
        Ok(setup)
    }

    /// A complete file describes what follows its own fixed arguments, so no further one may be a command.
    fn check_added_args(&self, fixed_args: &[String]) -> Result<(), Error> {
        if !self.file.complete || fixed_args.len() == self.file.fixed_args.len() {
            return Ok(());
        }
        let program = self.model()?;
        let path = ParsedLine::of(&program.root, &fixed_args[program.fixed_path_len..]).path();
        if path.is_empty() {
            return Ok(());
        }
        Err(Error::new(format!(
            "the fixed arguments name `{path}`, but {} is complete, and describes more than that",
            self.name
        ))
        .hint(format!(
            "use --groups '{path}', or write a file with `cli2mcp spec PROGRAM -- {path}`"
        )))
    }

    /// Whether the file names this variable without giving its value.
    pub fn needs_variable(&self, name: &str) -> bool {
        self.file.options.serve.env.iter().any(|entry| entry == name)
    }

    /// Points at an entry of `env`, if the file has that many.
    pub fn report_variable(&self, index: usize, cause: &str) -> Option<Error> {
        (index < self.file.options.serve.env.len())
            .then(|| self.report(&SpecError::in_option("env", index, cause)))
    }

    fn skipped_options(&self) -> impl Iterator<Item = String> {
        self.file.commands.iter().flat_map(|command| {
            let path = command.words().unwrap_or_default().join(" ");
            let skipped = command.parameters.iter().filter(|parameter| parameter.skip);
            let flags = skipped.filter_map(|parameter| parameter.flag.as_ref());
            flags.map(move |flag| format!("{path} {flag}").trim_start().to_owned())
        })
    }
}
