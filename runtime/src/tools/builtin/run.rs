//! The tool that takes any command line.

use serde_json::{Map, json};

use super::names::BuiltIn;
use super::shared::{describe, only};
use crate::argv::{self, Author, Extras, Signature, Word, masking};
use crate::policy::Route;
use crate::refusal::Refusal;
use crate::toolbox::{Arguments, Context, Tool};
use crate::tools::catalog::Catalog;
use crate::tools::plan::Plan;
use crate::tools::schema::process_properties;

pub(crate) fn tool(catalog: &Catalog) -> Tool {
    let program = catalog.spelling(&[]);
    let description = format!(
        "Run `{program}` with any arguments, for what no typed tool covers. \
         There is no shell: no globs, redirection or quoting."
    );
    let args = json!({
        "type": "array",
        "items": {"type": "string"},
        "description": format!("The words after `{program}`, one per item"),
    });
    let mut properties = Map::from_iter([("args".to_owned(), args)]);
    properties.extend(process_properties(&Signature::of_run_tool(catalog.serving.layout())));
    describe(catalog, BuiltIn::Run, description, properties.into(), &["args"])
}

pub(crate) fn plan(
    catalog: &Catalog,
    arguments: &Arguments,
    context: &Context,
) -> Result<Plan, Refusal> {
    let others = Signature::of_run_tool(catalog.serving.layout());
    let known: Vec<_> =
        ["args"].into_iter().chain(others.iter().map(|(name, _)| name.as_str())).collect();
    let Some(sent) = arguments.get("args").filter(|sent| !sent.is_null()) else {
        only(arguments, &known)?;
        return Err(Refusal::invalid("`args` is required."));
    };
    let words =
        Word::all(argv::words(sent).map_err(|problem| problem.about("args"))?, Author::Caller);
    if let Some(recorded) = &mut context.record().arguments {
        *recorded = masking::free_arguments(&catalog.program.root, &words, arguments);
    }
    only(arguments, &known)?;
    Plan::admit(catalog, words, Route::Hatch, None, Extras::read(&others, arguments)?)
}
