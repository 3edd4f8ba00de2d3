//! Carries what the derive recorded into the model, or says why a setting cannot apply.

use std::collections::HashSet;

use clap::Arg;
use serde_json::{Number, Value};

use super::metadata::{Field, Grammar, Metadata, Pin};
use super::schema::value_type;
use super::walker::{default_of, key_of};
use crate::Error;
use crate::model::{Annotations, Arity, Command, Kind, Opt, Settings, ValueType};

/// Applies `metadata` to `root`, the model of `built`.
pub(super) fn apply(
    built: &clap::Command,
    metadata: &Metadata,
    root: &mut Command,
) -> Result<(), Error> {
    apply_to_command(built, Some(metadata), root, &Inherited::default())?;
    let mut names = HashSet::new();
    let mut repeated = None;
    root.visit_mut(&mut |_, command| {
        repeated = repeated.take().or(command
            .settings
            .tool_name
            .clone()
            .filter(|name| !names.insert(name.clone())));
    });
    match repeated {
        Some(name) => Err(Error::new(format!("two commands have #[mcp(name = \"{name}\")]"))
            .hint("give each variant a name of its own")),
        None => Ok(()),
    }
}

/// What a command takes over from the groups above it.
#[derive(Clone, Default)]
struct Inherited {
    /// What was declared on groups that have no tool of their own.
    settings: Settings,
    pins: Vec<&'static str>,
    /// The result schema of the nearest handler, if there is a handler.
    handler: Option<Option<Value>>,
    /// The options of each ancestor, from the root down.
    options: Vec<Vec<Opt>>,
}

fn apply_to_command(
    built: &clap::Command,
    metadata: Option<&Metadata>,
    model: &mut Command,
    above: &Inherited,
) -> Result<(), Error> {
    let place = built.get_bin_name().unwrap_or(built.get_name());
    let fault = |problem: &str| Error::new(format!("#[mcp] on the command `{place}`: {problem}"));
    let nothing = Metadata::default();
    let metadata = metadata.unwrap_or(&nothing);
    if let Some((name, _)) =
        metadata.subcommands.iter().find(|(name, _)| built.find_subcommand(name.as_str()).is_none())
    {
        return Err(fault(&format!("clap has no subcommand `{name}` here")).hint(
            "name the variant with #[command(name = ...)] rather than by changing the Command",
        ));
    }
    let misdirected = |name: &str, effect: &str| {
        fault(&format!("the settings of the enum `{name}` would apply to {effect}"))
            .hint("move them from the enum to its variants")
    };
    if let Some(name) = metadata.flattened_with_settings {
        return Err(misdirected(name, "every command beside which it is flattened"));
    }
    if metadata.settings.skip || model.hidden {
        (model.hidden, model.settings.skip) = (true, metadata.settings.skip);
        return Ok(());
    }
    if let Some(name) = metadata.enum_with_settings.filter(|_| model.runs_alone) {
        return Err(misdirected(name, "this command, which also runs alone"));
    }
    if !above.options.is_empty() && metadata.fields.iter().any(|(_, field)| field.config) {
        return Err(fault(
            "only the root's options can stand before `mcp`, so `config` cannot apply",
        )
        .hint("move the option to the root, or use `skip`"));
    }
    apply_fields(built, metadata, model).map_err(|problem| fault(&problem.to_string()))?;

    let has_tool = model.runs_alone || !built.has_subcommands();
    let mut here = Inherited {
        settings: merged(metadata, &above.settings),
        pins: [&above.pins[..], &metadata.pins].concat(),
        handler: metadata.handler.as_ref().map(|it| (it.result_schema)()).or(above.handler.clone()),
        options: above.options.clone(),
    };
    if has_tool {
        model.settings = std::mem::replace(&mut here.settings, above.settings.clone());
        if let Some(result_schema) = &here.handler {
            if model.settings.output_schema.is_some() || !model.settings.success_codes.is_empty() {
                return Err(fault(
                    "it has a handler, so `output` and `success_codes` cannot apply",
                )
                .hint("return `Json<T>`, or an error, from the handler"));
            }
            model.settings.output_schema.clone_from(result_schema);
        }
        for flag in std::mem::replace(&mut here.pins, above.pins.clone()) {
            pin(model, &above.options, flag).map_err(|problem| fault(&problem.to_string()))?;
        }
    } else if here.settings.tool_name.is_some() || here.settings.title.is_some() {
        return Err(fault(
            "it only groups others and gets no tool, so it takes no `name` or `title`",
        )
        .hint("name each of its subcommands; for the prefix of all tools, set #[command(name)]"));
    } else {
        model.settings.confirm = here.settings.confirm;
        if let Some(description) = here.settings.description.clone() {
            (model.summary, model.description) = (description, String::new());
        }
    }

    let exceptions = metadata.fields.iter().filter(|(_, field)| field.more_than_read);
    let exceptions =
        exceptions.filter_map(|(id, _)| built.get_arguments().find(|arg| arg.get_id() == id));
    model.settings.read.except = exceptions.map(|arg| key_of(built, arg)).collect();
    here.options.push(model.options.clone());
    for (built, sub) in built.get_subcommands().zip(&mut model.subcommands) {
        apply_to_command(built, metadata.find_subcommand(&sub.name), sub, &here)?;
    }
    Ok(())
}

/// The command's own settings, completed by those that its groups hand down.
fn merged(metadata: &Metadata, above: &Settings) -> Settings {
    let own = metadata.settings.clone();
    let (mine, theirs) = (&own.annotations, &above.annotations);
    // These two answer one question, so they come from one place.
    let effect = if mine.read_only.or(mine.destructive).is_some() { mine } else { theirs };
    let codes =
        if own.success_codes.is_empty() { &above.success_codes } else { &own.success_codes };
    Settings {
        annotations: Annotations {
            read_only: effect.read_only,
            destructive: effect.destructive,
            idempotent: mine.idempotent.or(theirs.idempotent),
            open_world: mine.open_world.or(theirs.open_world),
        },
        success_codes: codes.clone(),
        timeout_secs: own.timeout_secs.or(above.timeout_secs),
        output_schema: metadata.output.map(|make| make()).or_else(|| above.output_schema.clone()),
        ..own
    }
}

/// Pins `written`, a flag with or without `=value`. An ancestor's option is pinned in a copy, so
/// that other commands still offer it.
fn pin(model: &mut Command, inherited: &[Vec<Opt>], written: &str) -> Result<(), Error> {
    let (flag, value) = written.split_once('=').map_or((written, None), |(f, v)| (f, Some(v)));
    let is_named = |option: &Opt| option.flags.iter().any(|known| known == flag);
    if !model.options.iter().any(is_named) {
        model.options.extend(inherited.iter().enumerate().rev().find_map(|(depth, options)| {
            let option = options.iter().find(|option| is_named(option) && !option.local)?;
            let written_at = (!option.global).then_some(depth);
            Some(Opt { global: false, local: true, written_at, ..option.clone() })
        }));
    }
    let option = model.options.iter_mut().find(|option| is_named(option));
    let option = option.ok_or_else(|| Error::new(format!("it has no option `{flag}` to pin")))?;
    option.pinned =
        Some(pinned_value(option.arity, value).map_err(|it| Error::new(format!("`{flag}` {it}")))?);
    Ok(())
}

fn pinned_value(arity: Arity, value: Option<&str>) -> Result<Value, Error> {
    match (arity, value) {
        (Arity::Switch | Arity::Optional | Arity::Many { min: 0, .. }, None) => Ok(true.into()),
        (Arity::Switch, Some(_)) => Err(Error::new("takes no value, so pin it without one")),
        (_, None) => Err(Error::new("takes a value, so pin it with one")),
        (_, Some(value)) => Ok(value.into()),
    }
}

/// What options and positionals have in common.
struct Parameter<'a> {
    name: &'a mut Option<String>,
    help: &'a mut String,
    value: &'a mut ValueType,
    default: &'a mut Option<Value>,
    hidden: &'a mut bool,
    pinned: &'a mut Option<Value>,
    arity: Arity,
    required: bool,
}

impl<'a> Parameter<'a> {
    fn find(model: &'a mut Command, arg: &Arg, key: &str) -> Option<Self> {
        macro_rules! view {
            ($found:expr) => {
                $found.map(|it| Self {
                    name: &mut it.name,
                    help: &mut it.help,
                    value: &mut it.value,
                    default: &mut it.default,
                    hidden: &mut it.hidden,
                    pinned: &mut it.pinned,
                    arity: it.arity,
                    required: it.required,
                })
            };
        }
        if arg.is_positional() {
            view!(model.positionals.iter_mut().find(|positional| positional.label == key))
        } else {
            view!(model.options.iter_mut().find(|option| option.key() == key))
        }
    }
}

fn apply_fields(
    built: &clap::Command,
    metadata: &Metadata,
    model: &mut Command,
) -> Result<(), Error> {
    let mut names = HashSet::new();
    for (id, field) in &metadata.fields {
        let Some(arg) = built.get_arguments().find(|arg| arg.get_id() == id) else {
            if field.has_settings() {
                return Err(Error::new(format!("clap has no argument `{id}` here")));
            }
            continue;
        };
        if let Some(name) = field.name.filter(|name| !names.insert(*name)) {
            return Err(Error::new(format!("two of its fields have the name \"{name}\"")));
        }
        let key = key_of(built, arg);
        if field.has_settings() && Parameter::find(model, arg, &key).is_none() {
            return Err(Error::new(format!(
                "`{key}` repeats a parent's global option; move its settings there"
            )));
        }
        if let Some(parameter) = Parameter::find(model, arg, &key) {
            apply_field(field, arg, parameter)
                .map_err(|problem| Error::new(format!("`{key}` {problem}")))?;
        }
    }
    Ok(())
}

fn apply_field(field: &Field, arg: &Arg, parameter: Parameter<'_>) -> Result<(), Error> {
    if field.skip && parameter.required {
        return Err(Error::new(
            "is required, so no call could work without it; pin it, or give it a default",
        ));
    }
    if field.schema.is_some() && parameter.arity == Arity::Switch {
        return Err(Error::new("takes no value, so it cannot have a `schema`"));
    }
    *parameter.hidden |= field.skip || field.config;
    *parameter.name = field.name.map(str::to_owned);
    if let Some(description) = &field.description {
        parameter.help.clone_from(description);
    }
    if let Some(pin) = field.pin {
        let value = match pin {
            Pin::Flag => None,
            Pin::Value(value) => Some(value),
        };
        *parameter.pinned = Some(pinned_value(parameter.arity, value)?);
    }
    if parameter.arity != Arity::Switch {
        refine(parameter.value, field);
        let is_shown = !field.secret && parameter.value.json_schema.is_none();
        let shown = parameter.default.take().filter(|_| is_shown);
        *parameter.default = shown.and_then(|_| default_of(arg, parameter.value.kind));
    }
    Ok(())
}

/// Corrects the type that the walker guessed from the parser's result.
fn refine(value: &mut ValueType, field: &Field) {
    let is_number = |value: &ValueType| matches!(value.kind, Kind::Integer | Kind::Number);
    let mut refined = match (field.schema, &field.grammar) {
        (Some(make), _) => {
            let stated = value_type(make());
            ValueType { accepts_text: is_number(&stated), ..stated }
        }
        (None, Grammar::Custom) if is_number(value) => ValueType::default(),
        (None, Grammar::Standard { .. }) if is_number(value) => {
            ValueType { accepts_text: false, ..value.clone() }
        }
        // A newtype over a number. Its `FromStr` may read more than its schema says.
        (None, Grammar::Standard { type_schema: Some(make), .. }) if value.choices.is_empty() => {
            let implied = Some(value_type(make())).filter(is_number);
            implied.map_or_else(|| value.clone(), |it| ValueType { accepts_text: true, ..it })
        }
        (None, _) => value.clone(),
    };
    if let Grammar::Standard { least, greatest, .. } = field.grammar {
        refined.minimum = least.and_then(Number::from_i128).or(refined.minimum);
        refined.maximum = greatest.and_then(Number::from_i128).or(refined.maximum);
    }
    *value = ValueType {
        label: std::mem::take(&mut value.label),
        delimiter: value.delimiter,
        secret: value.secret || field.secret,
        ..refined
    };
}
