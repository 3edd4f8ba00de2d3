//! From text to the format's types. No I/O.

use serde::Deserialize;
use serde::de::DeserializeOwned;
use toml_edit::Document;

use super::error::{SpecError, report, reword, unknown_key};
use super::format::{File, OptionsTable, VERSION};
use crate::Error;
use crate::config::{Options, WrapOptions};

/// Reads the text of the file called `name`. The document remembers where each value stands.
pub(super) fn read(name: &str, text: &str) -> Result<(File, Document<String>), Error> {
    // The parser would keep the file's line ends in text of several lines.
    let text = &text.trim_start_matches('\u{feff}').replace("\r\n", "\n");
    let document = Document::parse(text.clone()).map_err(|error| {
        report(name, text, error.span(), &format!("this is not valid TOML: {}", error.message()))
    })?;
    // Before anything else, since a newer file may have keys that we do not know.
    check_version(&document).map_err(|mistake| mistake.report(name, &document))?;
    check_options(name, &document)?;
    Ok((deserialize(name, &document)?, document))
}

fn deserialize<T: DeserializeOwned>(name: &str, document: &Document<String>) -> Result<T, Error> {
    toml_edit::de::from_document(document.clone())
        .map_err(|error| report(name, document.raw(), error.span(), &reword(error.message())))
}

fn check_version(document: &Document<String>) -> Result<(), SpecError> {
    let message = match document.get("version").map(|version| version.as_integer()) {
        Some(Some(1..=VERSION)) => return Ok(()),
        Some(Some(newer)) if newer > VERSION => format!(
            "this file has format version {newer}, and this cli2mcp reads up to version \
             {VERSION}. Install a newer cli2mcp."
        ),
        _ => format!("a spec file starts with its format version: `version = {VERSION}`"),
    };
    Err(SpecError::at("version", message))
}

/// serde forgets unknown keys and lines in a flattened table, so each half is first read alone.
fn check_options(name: &str, document: &Document<String>) -> Result<(), Error> {
    #[derive(Deserialize)]
    struct Half<T> {
        #[serde(rename = "options")]
        _options: T,
    }

    let Some(table) = document.get("options").and_then(|options| options.as_table_like()) else {
        return Ok(());
    };
    let schema = schemars::schema_for!(OptionsTable);
    let properties = schema.get("properties").and_then(|properties| properties.as_object());
    let known: Vec<_> = properties.into_iter().flatten().map(|(key, _)| key.as_str()).collect();
    if let Some((key, _)) = table.iter().find(|(key, _)| !known.contains(key)) {
        let span = table.key(key).and_then(|key| key.span());
        return Err(report(name, document.raw(), span, &unknown_key(key, &known)));
    }
    deserialize::<Half<WrapOptions>>(name, document)?;
    deserialize::<Half<Options>>(name, document)?;
    for key in ["timeout", "detach-after"] {
        let Some(item) = table.get(key) else { continue };
        let seconds = item.as_float().or_else(|| item.as_integer().map(|whole| whole as f64));
        if !seconds.is_some_and(is_duration) {
            return Err(report(name, document.raw(), item.span(), NOT_A_DURATION));
        }
    }
    Ok(())
}

pub(super) const NOT_A_DURATION: &str = "expected a number of seconds above zero";

pub(super) fn is_duration(seconds: f64) -> bool {
    seconds > 0.0 && std::time::Duration::try_from_secs_f64(seconds).is_ok()
}
