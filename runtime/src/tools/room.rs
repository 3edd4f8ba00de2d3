//! Fits a tool's parameters into the bytes that a listing has for it.

use std::cmp::Reverse;
use std::collections::HashSet;

use serde_json::Value;

use super::schema::{self, Object};
use crate::argv::{Declared, Parameter, ProcessParameter, Signature};
use crate::help::split_caption;
use crate::model::is_short;

/// Codex drops every description from a schema of over 5,000 bytes.
const MAX_SCHEMA_BYTES: usize = 4500;
/// What help is cut to before any parameter is left out.
const BRIEF_HELP_BYTES: usize = 100;

/// How much one tool may say.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Room {
    /// For its optional parameters to fill. Those that a call needs may take more.
    pub schema_bytes: usize,
    /// For what its command's help says after the summary.
    pub prose_bytes: usize,
    /// For the names of the parameters that are left out.
    pub names_bytes: usize,
    pub shows_inherited: bool,
    /// Where its common options are declared, it shows no others.
    pub is_lean: bool,
    pub own_parameters: OwnParameters,
}

/// How a tool shows the parameters that are ours, which the server's instructions explain too.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum OwnParameters {
    Described,
    Named,
    LeftOut,
}

impl Room {
    pub const UNLIMITED: Self = Self { schema_bytes: usize::MAX, names_bytes: 0, ..Self::WIDE };
    pub const WIDE: Self = Self {
        schema_bytes: MAX_SCHEMA_BYTES,
        prose_bytes: 600,
        names_bytes: 1500,
        shows_inherited: true,
        is_lean: false,
        own_parameters: OwnParameters::Described,
    };
    pub const NARROW: Self = Self {
        schema_bytes: 2000,
        prose_bytes: 200,
        names_bytes: 300,
        shows_inherited: false,
        own_parameters: OwnParameters::Named,
        ..Self::WIDE
    };
    pub const LEAN: Self =
        Self { schema_bytes: 1200, prose_bytes: 0, names_bytes: 0, is_lean: true, ..Self::NARROW };
}

/// An input schema, and the parameters that it lacks.
pub(super) struct Fitted<'s, 'a> {
    pub schema: Object,
    /// The most wanted first.
    pub left_out: Vec<&'s Parameter<'a>>,
}

/// `is_usable` tells the parameters that this tool can be sent.
pub(super) fn fit<'s, 'a>(
    signature: &'s Signature<'a>,
    room: Room,
    is_usable: &dyn Fn(&Parameter<'_>) -> bool,
) -> Fitted<'s, 'a> {
    let leaf = signature.chain.len() - 1;
    let mut ranked: Vec<_> = signature
        .offered()
        .filter(|it| is_usable(it))
        .map(|it| (want(signature, it), it))
        .collect();
    ranked.sort_by_key(|(want, _)| Reverse(*want));
    let only_common = room.is_lean && signature.command().settings.common.is_some();
    // The runner's own tool shows its options.
    let shows_inherited = room.shows_inherited && !signature.command().settings.is_task;
    let (shown, rest): (Vec<_>, Vec<_>) = ranked.into_iter().partition(|(want, it)| {
        matches!(want, Want::Needed | Want::Common(_))
            || (it.is_listed && !only_common && (shows_inherited || it.depth == leaf))
    });
    let mut left_out: Vec<_> = rest.into_iter().map(|(_, it)| it).collect();
    let required = || signature.offered().filter(|it| it.is_required()).map(|it| it.name.as_str());
    let names: HashSet<_> = shown.iter().map(|(_, it)| &it.name).collect();
    let described = |help_bytes| {
        let in_order = signature.offered().filter(|it| names.contains(&it.name));
        let mut properties: Object = in_order
            .map(|it| (it.name.clone(), schema::property(signature, it, help_bytes).into()))
            .collect();
        properties.extend(own_properties(signature, room));
        schema::object_schema(properties, required())
    };

    let mut schema = described(if room.is_lean { BRIEF_HELP_BYTES } else { usize::MAX });
    if room.schema_bytes == usize::MAX {
        return Fitted { schema, left_out };
    }
    if !room.is_lean && json_size(&schema) > room.schema_bytes {
        schema = described(BRIEF_HELP_BYTES);
    }
    let mut size = json_size(&schema);
    let Some(Value::Object(properties)) = schema.get_mut("properties") else {
        return Fitted { schema, left_out };
    };
    let mut dropped = Vec::new();
    for (want, parameter) in shown.iter().rev() {
        let most =
            if matches!(want, Want::Common(_)) { MAX_SCHEMA_BYTES } else { room.schema_bytes };
        if size > most && *want != Want::Needed {
            size -=
                json_size(&parameter.name) + json_size(&properties[&parameter.name]) + ":,".len();
            dropped.push(*parameter);
        }
    }
    let names: HashSet<_> = dropped.iter().map(|it| &it.name).collect();
    properties.retain(|name, _| !names.contains(name));
    left_out.splice(..0, dropped.into_iter().rev());
    abridge(properties, size.saturating_sub(MAX_SCHEMA_BYTES));
    Fitted { schema, left_out }
}

/// How much a listing wants a parameter, from least to most.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Want {
    Inherited,
    Other,
    /// Authors give letters to what is typed often.
    HasLetter,
    InExample,
    /// Declared so, at this place in the list.
    Common(Reverse<usize>),
    Needed,
}

fn want(signature: &Signature<'_>, parameter: &Parameter<'_>) -> Want {
    let command = signature.command();
    let option = match parameter.target {
        Declared::Option(option) if !option.required => option,
        Declared::Positional(it) if it.stand_in && !it.takes_rest => return Want::HasLetter,
        _ => return Want::Needed,
    };
    let is_in = |example: &String| {
        split_caption(example)
            .0
            .split([' ', '='])
            .any(|word| option.spellings().any(|flag| flag == word))
    };
    let is_shadowed = || command.option(option.key()).is_some_and(|own| !std::ptr::eq(own, option));
    match command.settings.common.iter().flatten().position(|key| key == option.key()) {
        Some(place) if !is_shadowed() => Want::Common(Reverse(place)),
        _ if parameter.depth + 1 < signature.chain.len() => Want::Inherited,
        _ if command.examples.iter().any(is_in) => Want::InExample,
        _ if option.flags.iter().any(|flag| is_short(flag)) => Want::HasLetter,
        _ => Want::Other,
    }
}

fn own_properties(signature: &Signature<'_>, room: Room) -> Object {
    let ordered = signature
        .sequences
        .iter()
        .map(|(name, it)| (name.clone(), schema::sequence_property(it).into()));
    let mut properties: Object = ordered.collect();
    let own = &signature.process_parameters;
    for ((name, mut property), (_, kind)) in schema::process_properties(own).zip(own) {
        match room.own_parameters {
            _ if kind.is_rare() => continue,
            OwnParameters::LeftOut => continue,
            OwnParameters::Named if *kind != ProcessParameter::Pipe => {
                drop(property.as_object_mut().map(|it| it.remove("description")))
            }
            _ => {}
        }
        properties.insert(name, property);
    }
    properties
}

/// Frees `excess` bytes where even the needed parameters are too large, by saying less of the largest.
/// A call is still checked against all that is known.
fn abridge(properties: &mut Object, mut excess: usize) {
    let mut largest: Vec<_> = properties.values_mut().filter_map(Value::as_object_mut).collect();
    largest.sort_by_cached_key(|property| Reverse(json_size(property)));
    for kept in [&["type", "items", "description"][..], &["type", "items"]] {
        for property in &mut largest {
            if excess == 0 {
                return;
            }
            let before = json_size(property);
            property.retain(|key, _| kept.contains(&key.as_str()));
            if let Some(Value::Object(items)) =
                property.get_mut("items").filter(|it| it["type"] != "array")
            {
                items.retain(|key, _| key == "type");
            }
            excess = excess.saturating_sub(before - json_size(property));
        }
    }
}

pub(crate) fn json_size(value: &impl serde::Serialize) -> usize {
    serde_json::to_vec(value).map_or(0, |json| json.len())
}
