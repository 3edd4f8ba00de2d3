//! Names a positional after its field where its label is written for the eye, as `PATH(S)` is.

use super::walker::key_of;
use crate::argv::positional_name;
use crate::model::Command;
use crate::text::camel_case;

pub(super) fn replace_odd_labels(built: &clap::Command, model: &mut Command, is_camel_case: bool) {
    for arg in built.get_positionals() {
        let label = key_of(built, arg);
        let is_word = label.chars().all(|c| c.is_ascii_alphanumeric() || "_- ".contains(c));
        let found = model.positionals.iter_mut().find(|it| it.label == label && !is_word);
        if let Some(positional) = found {
            let name = positional_name(arg.get_id().as_str());
            positional.name.get_or_insert(if is_camel_case { camel_case(&name) } else { name });
        }
    }
    for (built, sub) in built.get_subcommands().zip(&mut model.subcommands) {
        replace_odd_labels(built, sub, is_camel_case);
    }
}
