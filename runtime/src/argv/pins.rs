//! Spells the values that an owner has pinned.

use serde_json::Value;

use super::signature::{Declared, Parameter};
use super::word::{Author, Word};
use super::{coerce, flags};
use crate::model::{Command, Opt};
use crate::refusal::Refusal;

/// The words of an option that is pinned on `command`, for a line that a caller wrote.
pub(crate) fn pinned_words(command: &Command, option: &Opt) -> Result<Vec<Word>, Refusal> {
    let parameter = Parameter {
        name: option.key().to_owned(),
        depth: 0,
        target: Declared::Option(option),
        is_listed: true,
    };
    let Some(pinned) = &option.pinned else { return Ok(Vec::new()) };
    let Some(setting) = coerce::setting(&parameter, &command.syntax, pinned)? else {
        return Ok(Vec::new());
    };
    let spelled =
        flags::spell(&setting, option, command, false).map_err(|it| it.about(option.key()))?;
    if spelled.is_open || !command.accepts_ahead_of_options(option) {
        return Err(Refusal::forbidden(format!(
            "`{}` is pinned, so use this command's own tool.",
            option.key()
        )));
    }
    Ok(Word::all(spelled.words, Author::Owner))
}

/// Why `pin` could never be sent, in words that follow the parameter's name.
pub(crate) fn check_pin(
    target: Declared<'_>,
    command: &Command,
    pin: &Value,
) -> Result<(), Refusal> {
    let parameter = &Parameter { name: String::new(), depth: 0, target, is_listed: true };
    match (coerce::setting(parameter, &command.syntax, pin)?, target) {
        (Some(setting), Declared::Option(option)) => {
            flags::spell(&setting, option, command, false).map(drop)
        }
        (None, _) if parameter.is_required() => Err(Refusal::invalid("is required.")),
        _ => Ok(()),
    }
}
