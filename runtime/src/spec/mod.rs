//! Spec files: an owner's corrections to what is learned about a program, or a whole description.
//!
//! The format has types of its own, so that the model can change while old files still open.

mod command;
mod error;
mod fields;
mod file;
mod format;
mod order;
#[cfg(feature = "wrap")]
mod outline;
mod parameter;
mod places;
#[cfg(feature = "wrap")]
mod profile;
mod read;
mod reads;
mod setup;
mod source;
mod syntax;
#[cfg(test)]
mod tests;
mod values;
mod write;

use schemars::generate::SchemaSettings;
use schemars::transform::RecursiveTransform;
use serde_json::Value;

use crate::Error;
pub(crate) use file::Spec;
use format::File;
#[cfg(feature = "wrap")]
pub(crate) use profile::Profile;
pub(crate) use write::write;

/// Reads `text` as a spec file for a program with no commands, and writes that program's file.
/// It does no I/O, and is here for fuzzing.
///
/// # Errors
/// The first mistake in `text`.
#[doc(hidden)]
pub fn rewrite(text: &str) -> Result<String, Error> {
    let spec = Spec::parse("spec.toml", text)?;
    write(&spec.own_setup(), &spec.model()?)
}

/// The JSON Schema of the format, in the draft that editors' TOML plugins read.
pub(crate) fn json_schema() -> Value {
    let without_null = RecursiveTransform(|schema: &mut schemars::Schema| {
        // TOML has no null: an optional key is left out.
        if let Some(only) = schema.get("type").and_then(|types| types.get(0)).cloned() {
            schema.insert("type".to_owned(), only);
        }
        schema.remove("format");
    });
    let settings = SchemaSettings::draft07().with_transform(without_null);
    settings.into_generator().into_root_schema_for::<File>().to_value()
}
