//! Carries out a plan: asks the person if need be, records the line, and runs it.

use super::builtin::BuiltIn;
use super::catalog::Catalog;
use super::plan::Plan;
use crate::argv::{Author, Word, masking};
use crate::jobs::Job;
use crate::log::log;
use crate::model::Hazard;
use crate::refusal::{Refusal, RefusalKind};
use crate::text::{quote, quoted, visible};
use crate::toolbox::{Approval, Context, Reply};

pub(super) async fn execute(
    catalog: &Catalog,
    tool: &str,
    plan: Plan,
    context: Context,
) -> Result<Reply, Refusal> {
    if plan.line.needs_approval() {
        seek_approval(catalog, &plan, &context).await?;
    }
    let (root, serving) = (&catalog.program.root, &catalog.serving);
    let masked = masking::line(root, plan.line.words());
    let fixed = masking::line(root, &Word::all(plan.line.fixed_args(), Author::Owner));
    let recorded = [fixed, masked.clone()].concat();
    // Without the launcher, whose words no model describes.
    log(|| {
        recorded.iter().fold(format!("call {tool}: {}", catalog.prefix[0]), |line, word| {
            line + " " + &quote(word)
        })
    });
    // One log holds the calls of all the programs of a set.
    let program = serving.served.set.as_ref().map(|_| serving.app.clone());
    context.record().command = Some(program.into_iter().chain(recorded).collect());
    context.started();
    if let Some(app) =
        serving.served.in_process.as_ref().filter(|app| app.handles(plan.line.path()))
    {
        let context = context
            .for_handler(serving.settings.jobs.redactor.clone(), serving.served.project.folder());
        let limit = serving.runner.time_limit(&catalog.command(plan.line.path()).settings);
        let reply = app.run(plan.invocation, limit, context);
        return Ok(serving.runner.redact_reply(reply.await));
    }
    // The run tool declares no output type, whatever the command does.
    let mut settings = catalog.command(plan.line.path()).settings.clone();
    settings.output_schema.take_if(|_| plan.invocation.sent.is_none());
    let job = Job {
        shown_line: Some(plan.shown_line(catalog, &masked)),
        line: &plan.line,
        stdin: plan.extras.stdin,
        stdin_from: plan.extras.stdin_from,
        background: plan.extras.background,
        working_dir: plan.extras.working_dir,
        pipe: plan.pipe,
        settings: &settings,
        read_output_tool: catalog.built_in.of(BuiltIn::ReadOutput),
        read: plan.line.read().filter(|_| serving.confines_reads || serving.limits().read_only),
        call_tool: catalog.built_in.of(BuiltIn::CallCommand),
        expands_words: root.syntax.hazards.contains(&Hazard::ExpandsOnWindows),
    };
    serving.read_output_tool.get_or_init(|| job.read_output_tool.to_owned());
    serving.runner.run(job, &context).await
}

async fn seek_approval(catalog: &Catalog, plan: &Plan, context: &Context) -> Result<(), Refusal> {
    let mut question = format!("Run this command?\n\n{}", plan.command_line(catalog));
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
    if let Some(handle) = &plan.extras.stdin_from {
        question.push_str(&format!("\n\nStandard input: the earlier output {}", quoted(handle)));
    }
    let unapproved = |cause| Refusal::new(RefusalKind::Unapproved, cause);
    match context.ask(&visible(&question)).await {
        Approval::Given => Ok(()),
        Approval::Declined => Err(unapproved("The person declined, so the command did not run.")),
        Approval::Deferred => Err(unapproved("The command waits for the person's approval.")),
        Approval::CannotAsk => Err(unapproved(
            "This command needs the person's approval, and they cannot be asked for it from here.",
        )
        .hint("They can run it themselves.")),
    }
}
