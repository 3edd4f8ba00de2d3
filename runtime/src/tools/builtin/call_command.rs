//! The tool that makes a typed call to a command that search has found.

use serde_json::{Value, json};

use super::names::BuiltIn;
use super::shared::{describe, only, text_argument};
use crate::refusal::Refusal;
use crate::text::{did_you_mean, quoted};
use crate::toolbox::{Arguments, Context, KeyOrder, Tool};
use crate::tools::catalog::Catalog;
use crate::tools::plan::Plan;

pub(crate) fn tool(catalog: &Catalog) -> Tool {
    let (program, find) = (catalog.spelling(&[]), catalog.built_in.of(BuiltIn::FindCommand));
    let description =
        format!("Run a `{program}` command that {find} returned, with typed arguments.");
    let command = json!({"type": "string", "description": "The command, as `group name`"});
    let arguments = json!({
        "type": "object",
        "additionalProperties": true,
        "description": "Its parameters by name, as in its input schema",
    });
    describe(
        catalog,
        BuiltIn::CallCommand,
        description,
        json!({"command": command, "arguments": arguments}),
        &["command"],
    )
}

pub(crate) fn plan(
    catalog: &Catalog,
    arguments: &Arguments,
    order: KeyOrder,
    context: &Context,
) -> Result<Plan, Refusal> {
    only(arguments, &["command", "arguments"])
        .map_err(|refusal| refusal.hint("The command's own parameters go inside `arguments`."))?;
    let written = text_argument(arguments, "command")?
        .ok_or_else(|| Refusal::invalid("`command` is required."))?;
    let entry = catalog.entry(written.trim()).ok_or_else(|| unknown_command(catalog, &written))?;
    if catalog.stands_apart(entry) {
        return Err(Refusal::forbidden("That command is destructive.")
            .hint(format!("Call its own tool, `{}`.", entry.name)));
    }
    let inner = inner_arguments(arguments)
        .ok_or_else(|| Refusal::invalid("`arguments` must be an object."))?;
    let plan = Plan::typed(catalog, entry, &inner, &order.into_member("arguments"), context);
    if let Some(recorded) = &mut context.record().arguments {
        let inner = ("arguments".to_owned(), std::mem::take(recorded).into());
        *recorded = Arguments::from_iter([("command".to_owned(), written.into()), inner]);
    }
    plan
}

/// The command's own arguments; `None` if they are no object.
pub(crate) fn inner_arguments(arguments: &Arguments) -> Option<Arguments> {
    match arguments.get("arguments").filter(|sent| !sent.is_null() && *sent != "") {
        None => Some(Arguments::new()),
        Some(Value::String(json)) => serde_json::from_str(json).ok(),
        Some(sent) => sent.as_object().cloned(),
    }
}

fn unknown_command(catalog: &Catalog, written: &str) -> Refusal {
    let known: Vec<_> = catalog.entries.iter().map(|entry| entry.path.to_string()).collect();
    let advice = did_you_mean(written, known.iter().map(String::as_str));
    Refusal::invalid(format!("There is no command {}.{advice}", quoted(written)))
        .hint(format!("{} finds commands.", catalog.built_in.of(BuiltIn::FindCommand)))
}
