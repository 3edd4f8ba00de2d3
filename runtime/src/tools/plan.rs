//! From a call to a command line that the policy has admitted.

use super::builtin::BuiltIn;
use super::catalog::{Catalog, CommandTool};
use super::served_program::Invocation;
use crate::argv::{
    Author, Extras, Sent, Word, build_line, masking, read_arguments, with_own_names,
};
use crate::pipe::Pipe;
use crate::policy::{Admitted, Route};
use crate::refusal::Refusal;
use crate::secrets::without_value;
use crate::text::{CharBoundary, quote, visible};
use crate::toolbox::{Arguments, Context, KeyOrder};

const MAX_SHOWN_LINE_BYTES: usize = 500;

pub(crate) struct Plan {
    pub(super) line: Admitted,
    pub(super) invocation: Invocation,
    pub(super) extras: Extras,
    pub(super) pipe: Option<Pipe>,
}

impl Plan {
    pub(super) fn typed(
        catalog: &Catalog,
        entry: &CommandTool,
        arguments: &Arguments,
        mut order: KeyOrder,
        context: &Context,
    ) -> Result<Self, Refusal> {
        let signature = catalog.signature(entry);
        let renamed = with_own_names(&signature, arguments, &mut order)
            .inspect_err(|_| drop(context.record().withhold_arguments()))?;
        let arguments = &*renamed;
        if let Some(recorded) = &mut context.record().arguments {
            *recorded = masking::typed_arguments(&signature, arguments);
        }
        let call = read_arguments(&signature, arguments, &order).map_err(|refusal| {
            match catalog.program.unconfined.as_ref().filter(|_| signature.command().unexplored) {
                Some(why) => refusal.hint(format!(
                    "This command was not asked for its options, because there is no sandbox here: {why}. \
                     The server's owner can allow that with --trust-help."
                )),
                None => refusal,
            }
        })?;
        let waiting = call.bound.iter().find(|set| set.parameter.needs_terminal() && set.is_on());
        if !call.extras.has_input()
            && (waiting.is_some() || signature.command().settings.needs_terminal)
        {
            let subject = waiting
                .map_or_else(|| catalog.spelling(&entry.path), |set| set.parameter.name.clone());
            return Err(Refusal::invalid(format!(
                "`{subject}` waits for a person at a terminal, and there is none."
            ))
            .hint(
                "Do without it, send its answers as `stdin_text`, or ask the person to run it.",
            ));
        }
        let line = build_line(&signature, &call, catalog.policy.late_args.as_ref())?;
        Self::admit(
            catalog,
            line.words,
            Route::Typed { path: &entry.path },
            Some(line.sent),
            call.extras,
        )
    }

    /// For a tool that is not marked destructive, whose approval must cover no such command.
    pub(super) fn unless_destructive(self, catalog: &Catalog) -> Result<Self, Refusal> {
        if !self.line.may_destroy() {
            return Ok(self);
        }
        let tool = catalog.built_in.of(BuiltIn::CallDestructive);
        Err(Refusal::forbidden("That may run a destructive command.")
            .hint(format!("Call that command through its own tool, or through {tool}.")))
    }

    /// `sent` is what a typed call set.
    pub(super) fn admit(
        catalog: &Catalog,
        words: Vec<Word>,
        route: Route<'_>,
        sent: Option<Vec<Sent>>,
        extras: Extras,
    ) -> Result<Self, Refusal> {
        let serving = &catalog.serving;
        let has_extra_args =
            sent.is_some() && words.iter().any(|word| word.author == Author::Caller);
        let mut line = catalog.policy.admit(&catalog.program.root, words, route)?;
        if serving.limits().read_only {
            // A read gets what it needs. Without the network, any other line is safe with less.
            let verdict = catalog.policy.admit_read(
                &catalog.program.root,
                &mut line,
                sent.as_deref().unwrap_or_default(),
            );
            if catalog.policy.declared_read_only {
                verdict.map_err(|refusal| refusal.hint("This server runs only reads."))?;
            }
        }
        let invocation = Invocation {
            args: Word::texts(line.words()),
            path: line.path().clone(),
            sent,
            has_extra_args,
        };
        if let Some(app) = &serving.served.in_process {
            app.verify(&invocation)?;
        }
        if serving.handles(line.path()) {
            if let Some(flag) = serving.settings.process_limit() {
                return Err(Refusal::forbidden(format!("That command cannot run under {flag}.")));
            }
            if extras.has_input()
                || extras.working_dir.is_some()
                || extras.pipe.is_some()
                || extras.background
            {
                return Err(Refusal::invalid(
                    "That command runs inside the server, so it takes no input, folder, pipe or `background`.",
                ));
            }
        }
        let pipe =
            extras.pipe.as_deref().map(Pipe::parse).transpose().map_err(|it| it.about("pipe"))?;
        Ok(Self { line, invocation, extras, pipe })
    }

    /// Makes a read of it, or refuses it if it may be more.
    pub(super) fn into_read(mut self, catalog: &Catalog) -> Result<Self, Refusal> {
        let sent = self.invocation.sent.as_deref().unwrap_or_default();
        let verdict = catalog.policy.admit_read(&catalog.program.root, &mut self.line, sent);
        verdict.map(|()| self).map_err(|refusal| {
            refusal.hint(format!(
                "Use {}, which may need approval.",
                catalog.built_in.of(BuiltIn::CallCommand)
            ))
        })
    }

    /// The exact command line, for a person to read.
    pub fn command_line(&self, catalog: &Catalog) -> String {
        let serving = &catalog.serving;
        serving.runner.redact(&serving.served.launcher.command_line(&self.line.all_args()))
    }

    /// The command line for its caller to read, from its `masked` words.
    pub(super) fn shown_line(&self, catalog: &Catalog, masked: &[String]) -> String {
        let fixed = self.line.fixed_args().iter().map(|word| {
            if catalog.prefix.contains(word) { word.clone() } else { without_value(word) }
        });
        let words = fixed.chain(masking::line_for_caller(self.line.words(), masked));
        let mut line = catalog.prefix[0].clone();
        // Before the cut, which could split a secret.
        line.extend(words.map(|word| format!(" {}", quote(&catalog.serving.runner.redact(&word)))));
        if line.len() > MAX_SHOWN_LINE_BYTES {
            line.replace_range(line.boundary_before(MAX_SHOWN_LINE_BYTES).., "...");
        }
        visible(&line).replace('\n', "\\n")
    }
}
