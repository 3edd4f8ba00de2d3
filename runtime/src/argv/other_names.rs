//! The names under which an argument may come, besides its parameter's own.

use std::borrow::Cow;

use serde_json::Value;

use super::parameter_names::positional_name;
use super::signature::{Declared, Signature};
use crate::model::{Arity, is_short};
use crate::refusal::Refusal;
use crate::text::snake_case;
use crate::toolbox::{Arguments, CLIENT_KEYS, KeyOrder};

/// `arguments` under the parameters' own names, without the keys that clients add. `order` follows.
pub(crate) fn with_own_names<'a>(
    signature: &Signature<'_>,
    arguments: &'a Arguments,
    order: &mut KeyOrder,
) -> Result<Cow<'a, Arguments>, Refusal> {
    let mut renamed = Cow::Borrowed(arguments);
    for (sent, value) in
        arguments.iter().filter(|(sent, _)| signature.names().all(|name| name != *sent))
    {
        if CLIENT_KEYS.contains(&sent.as_str()) {
            renamed.to_mut().remove(sent);
        } else if let Some((name, value)) = by_other_flag(signature, sent, value) {
            renamed.to_mut().remove(sent);
            if value.is_null() {
                continue;
            }
            if renamed
                .to_mut()
                .insert(name.to_owned(), value.clone())
                .is_some_and(|other| !other.is_null() && other != value)
            {
                return Err(Refusal::invalid(format!("`{sent}` is another name for `{name}`."))
                    .hint("Send one."));
            }
            order.rename(sent, name);
        }
    }
    Ok(renamed)
}

/// The one parameter that has a long flag of this name, with what `value` means for it: `staged` for
/// `cached`, and `no_verify` for `verify` turned off. A renamed positional still answers to its label.
fn by_other_flag<'s>(
    signature: &'s Signature<'_>,
    sent: &str,
    value: &Value,
) -> Option<(&'s str, Value)> {
    let wanted = snake_case(sent);
    let spells =
        |flags: &[String]| flags.iter().any(|flag| !is_short(flag) && snake_case(flag) == wanted);
    let mut found = signature.offered().filter_map(|parameter| {
        let option = match parameter.target {
            Declared::Option(option) => option,
            Declared::Positional(positional) => {
                let is_renamed =
                    positional.name.is_some() && positional_name(&positional.label) == wanted;
                return is_renamed.then(|| (parameter.name.as_str(), value.clone()));
            }
        };
        let value = match value {
            _ if spells(&option.flags) => value.clone(),
            _ if option.arity != Arity::Switch || !spells(&option.negations) => return None,
            Value::Bool(true) => false.into(),
            Value::Bool(false) | Value::Null => Value::Null,
            _ => return None,
        };
        Some((parameter.name.as_str(), value))
    });
    found.next().filter(|_| found.next().is_none())
}
