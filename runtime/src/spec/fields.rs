//! Small steps between a key of the file and a field of the model.

use super::error::SpecError;

/// A path as the format writes it.
pub(super) fn path_text(path: &[String]) -> String {
    match shlex::try_join(path.iter().map(String::as_str)) {
        Ok(text) if text.is_empty() => ".".to_owned(),
        Ok(text) => text,
        Err(_) => path.join(" "),
    }
}

pub(super) fn set<T>(field: &mut T, written: Option<T>) {
    if let Some(written) = written {
        *field = written;
    }
}

pub(super) fn changed<T: Clone + PartialEq>(usual: &T, value: &T) -> Option<T> {
    (usual != value).then(|| value.clone())
}

/// Refuses a name that some client would.
pub(super) fn check_name(key: &'static str, name: &str, longest: usize) -> Result<(), SpecError> {
    let is_safe = |c: char| c.is_ascii_alphanumeric() || matches!(c, '_' | '-');
    if (1..=longest).contains(&name.len()) && name.chars().all(is_safe) {
        return Ok(());
    }
    Err(SpecError::at(key, format!("a name is 1 to {longest} letters, digits, `_` or `-`")))
}
