//! From a call to a command line that may run, and from there to its result.

use serde_json::Value;

use super::builtin::BuiltIn;
use super::catalog::{Catalog, CommandTool};
use super::served_program::{Invocation, Sent};
use crate::argv::{self, Author, Extras, Signature, Word, masking};
use crate::jobs::Job;
use crate::policy::Route;
use crate::text::{did_you_mean, quote, quoted, visible};
use crate::toolbox::{Approval, Arguments, Context, Reply};

const MAX_SHOWN_LINE_BYTES: usize = 500;

/// A command line that the policy has admitted.
pub(crate) struct Plan {
    invocation: Invocation,
    words: Vec<Word>,
    extras: Extras,
    needs_approval: bool,
}

impl Catalog {
    /// Plans a call to a tool that starts a command; `None` for any other name.
    pub(crate) fn plan(
        &self,
        name: &str,
        arguments: &Arguments,
        context: &Context,
    ) -> Option<Result<Plan, String>> {
        match self.own.find(name).filter(|tool| self.offers(*tool)) {
            Some(BuiltIn::Run) => Some(self.plan_free(arguments, context)),
            Some(BuiltIn::CallCommand) => Some(self.plan_named(arguments, context)),
            Some(_) => None,
            None => {
                let entry = self.entries.iter().find(|entry| entry.name == name)?;
                Some(self.plan_typed(entry, arguments, context))
            }
        }
    }

    fn plan_typed(
        &self,
        entry: &CommandTool,
        arguments: &Arguments,
        context: &Context,
    ) -> Result<Plan, String> {
        let signature = self.signature(&entry.path);
        if let Some(recorded) = &mut context.record().arguments {
            *recorded = masking::typed_arguments(&signature, arguments);
        }
        let order = std::mem::take(&mut context.record().key_order);
        let call = argv::read_arguments(&signature, arguments, &order).map_err(|mistakes| {
match self.program.unconfined.as_ref().filter(|_| signature.command().unexplored) {
Some(why) => format!(
"{mistakes}\nThis command was not asked for its options, because there is no sandbox \
here: {why}. The server's owner can allow that with --trust-help."
),
None => mistakes,
}
})?;
        let line = argv::build_line(&signature, &call, self.policy.late_args.as_ref())?;
        self.admit(line.words, Route::Typed { path: &entry.path }, Some(line.sent), call.extras)
    }

    fn plan_free(&self, arguments: &Arguments, context: &Context) -> Result<Plan, String> {
        let own = Signature::of_run_tool(self.serving.layout());
        let known: Vec<_> =
            ["args"].into_iter().chain(own.iter().map(|(name, _)| name.as_str())).collect();
        let Some(sent) = arguments.get("args").filter(|sent| !sent.is_null()) else {
            return Err(only(arguments, &known).err().unwrap_or("`args` is required.".into()));
        };
        let args = argv::words(sent).map_err(|problem| format!("`args` {problem}"))?;
        let words = Word::all(args, Author::Caller);
        if let Some(recorded) = &mut context.record().arguments {
            *recorded = masking::free_arguments(&self.program.root, &words, arguments);
        }
        only(arguments, &known)?;
        self.admit(words, Route::Hatch, None, Extras::read(&own, arguments)?)
    }

    fn plan_named(&self, arguments: &Arguments, context: &Context) -> Result<Plan, String> {
        only(arguments, &["command", "arguments"]).map_err(|mistake| {
            format!("{mistake} The command's own parameters go inside `arguments`.")
        })?;
        let written = text_argument(arguments, "command")?.ok_or("`command` is required.")?;
        let entry = self.entry(written.trim()).ok_or_else(|| {
            let known: Vec<_> = self.entries.iter().map(|entry| entry.path.join(" ")).collect();
            let advice = did_you_mean(&written, known.iter().map(String::as_str));
            let find = self.own.of(BuiltIn::FindCommand);
            format!("There is no command {}.{advice} {find} finds commands.", quoted(&written))
        })?;
        if self.stands_apart(entry) {
            return Err(format!(
                "That command is destructive. Call its own tool, `{}`.",
                entry.name
            ));
        }
        let inner = match arguments.get("arguments").filter(|sent| !sent.is_null() && *sent != "") {
            None => Some(Arguments::new()),
            Some(Value::String(json)) => serde_json::from_str(json).ok(),
            Some(sent) => sent.as_object().cloned(),
        };
        let order = std::mem::take(&mut context.record().key_order);
        context.record().key_order = order.into_member("arguments");
        let plan = self.plan_typed(entry, &inner.ok_or("`arguments` must be an object.")?, context);
        if let Some(recorded) = &mut context.record().arguments {
            let inner = ("arguments".to_owned(), std::mem::take(recorded).into());
            *recorded = Arguments::from_iter([("command".to_owned(), written.into()), inner]);
        }
        plan
    }

    fn admit(
        &self,
        words: Vec<Word>,
        route: Route<'_>,
        sent: Option<Vec<Sent>>,
        extras: Extras,
    ) -> Result<Plan, String> {
        let has_extra_args =
            sent.is_some() && words.iter().any(|word| word.author == Author::Caller);
        let admitted = self.policy.admit(&self.program.root, words, route)?;
        let args = Word::texts(&admitted.words);
        let invocation = Invocation { args, path: admitted.path, sent, has_extra_args };
        if let Some(in_process) = &self.serving.served.in_process {
            in_process.verify(&invocation)?;
        }
        if self.serving.handles(&invocation.path) {
            if let Some(flag) = self.serving.process_limit() {
                return Err(format!("That command cannot run under {flag}."));
            }
            if extras.stdin.is_some() || extras.working_dir.is_some() {
                return Err(
                    "That command runs inside the server, so it takes no input text or folder."
                        .into(),
                );
            }
        }
        Ok(Plan {
            invocation,
            words: admitted.words,
            extras,
            needs_approval: admitted.needs_approval,
        })
    }

    fn all_args(&self, plan: &Plan) -> Vec<String> {
        [&self.policy.fixed_args[..], &plan.invocation.args].concat()
    }

    /// The exact command line, for a person to read.
    pub(crate) fn command_line(&self, plan: &Plan) -> String {
        self.serving.runner.redact(&self.serving.served.launcher.command_line(&self.all_args(plan)))
    }

    /// The command line for its caller to read, from the words without their secrets.
    fn shown_line(&self, plan: &Plan, masked: &[String]) -> String {
        let fixed = self.policy.fixed_args.iter().map(|word| {
            if self.prefix.contains(word) { word.clone() } else { masking::without_value(word) }
        });
        let words = fixed.chain(masking::line_for_caller(&plan.words, masked));
        let mut line = self.prefix[0].clone();
        // Before the cut, which could split a secret.
        line.extend(words.map(|word| format!(" {}", quote(&self.serving.runner.redact(&word)))));
        if line.len() > MAX_SHOWN_LINE_BYTES {
            line.replace_range(line.floor_char_boundary(MAX_SHOWN_LINE_BYTES).., "...");
        }
        visible(&line).replace('\n', "\\n")
    }

    pub(super) async fn execute(&self, plan: Plan, context: Context) -> Reply {
        if plan.needs_approval
            && let Err(reason) = self.seek_approval(&plan, &context).await
        {
            return context.refuse(reason);
        }
        let masked = masking::line(&self.program.root, &plan.words);
        let fixed =
            masking::line(&self.program.root, &Word::all(&self.policy.fixed_args, Author::Owner));
        context.record().command = Some([&fixed[..], &masked].concat());
        context.started();
        if let Some(in_process) = self
            .serving
            .served
            .in_process
            .as_ref()
            .filter(|in_process| in_process.handles(&plan.invocation.path))
        {
            return self
                .serving
                .runner
                .redact_reply(in_process.run(plan.invocation, context).await);
        }
        // The run tool declares no output type, whatever the command does.
        let mut settings = self.command(&plan.invocation.path).settings.clone();
        settings.output_schema.take_if(|_| plan.invocation.sent.is_none());
        let job = Job {
            args: self.all_args(&plan),
            shown_line: Some(self.shown_line(&plan, &masked)),
            stdin: plan.extras.stdin,
            working_dir: plan.extras.working_dir,
            settings: &settings,
            read_output_tool: self.own.of(BuiltIn::ReadOutput),
        };
        self.serving.runner.run(job, &context).await
    }

    async fn seek_approval(&self, plan: &Plan, context: &Context) -> Result<(), &'static str> {
        let mut question = format!("Run this command?\n\n{}", self.command_line(plan));
        if let Some(folder) = &plan.extras.working_dir {
            question.push_str(&format!("\n\nFolder: {folder:?}"));
        }
        if let Some(input) = &plan.extras.stdin {
            question.push_str(&format!(
                "\n\nStandard input ({} bytes): {}",
                input.len(),
                quoted(input)
            ));
        }
        match context.ask(&visible(&question)).await {
            Approval::Given => Ok(()),
            Approval::Declined => Err("The person declined, so the command did not run."),
            Approval::Deferred => Err("The command waits for the person's approval."),
            Approval::CannotAsk => Err(
                "This command needs the person's approval, and the client cannot ask for it. They can run it themselves.",
            ),
        }
    }
}

/// Refuses any argument of one of our own tools that is not `known`.
pub(super) fn only(arguments: &Arguments, known: &[&str]) -> Result<(), String> {
    match arguments.keys().find(|name| !known.contains(&name.as_str())) {
        Some(name) => Err(argv::unknown_parameter(name, known, None)),
        None => Ok(()),
    }
}

pub(super) fn text_argument(arguments: &Arguments, name: &str) -> Result<Option<String>, String> {
    let text = |sent: &Value| match sent {
        Value::Array(_) => argv::words(sent).map(|words| words.join(" ")),
        _ => argv::text(sent),
    };
    let sent = arguments.get(name).filter(|sent| !sent.is_null());
    sent.map(text).transpose().map_err(|problem| format!("`{name}` {problem}"))
}
