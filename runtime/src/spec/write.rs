//! From the model to a complete file.

use std::collections::{BTreeMap, HashSet};

use serde_json::{Number, Value};
use toml_edit::{Item, Table};

use super::fields::{changed, path_text};
use super::format::{
    CommandEntry, File, OptionsTable, ParameterEntry, PositionEntry, ReadEntry, RuleEntry,
    SequenceEntry, SyntaxEntry, Takes, Type, VERSION,
};
use super::values::is_plain;
use crate::Error;
use crate::model::{
    Annotations, Arity, Command, Delimiter, Form, Opt, Origin, Positional, Program, Repeat, Rule,
    Settings, Syntax, ValueType,
};
use crate::server_config::ServerConfig;

const HEADING: &str = "\
# A cli2mcp spec file; serve it with --spec FILE.
# It is complete, so the program is never probed. To keep only your corrections and let the rest
# be learned, remove `complete` and the entries that you did not change.
";

/// The text of a file that serves `program` as `setup` does, with no probing.
pub(crate) fn write(setup: &ServerConfig, program: &Program) -> Result<String, Error> {
    let mut file = File {
        version: VERSION,
        program: setup.program.clone(),
        fixed_args: setup.fixed_args.clone(),
        complete: true,
        fixed_path_length: program.fixed_path_len,
        fixed_path: given(&program.fixed_path),
        probe_files: BTreeMap::new(),
        instructions: setup.instructions.clone(),
        everyday: program.everyday.as_ref().map(|paths| {
            paths
                .iter()
                .filter(|path| program.root.find(path).is_some())
                .map(ToString::to_string)
                .collect()
        }),
        tasks: None,
        options: OptionsTable { wrap: setup.wrap.clone(), serve: setup.options.clone() },
        commands: Vec::new(),
    };
    describe(&mut vec![&program.root], &mut file.commands);

    let mut document = toml_edit::ser::to_document(&file)
        .map_err(|error| Error::new(format!("cannot write the spec file: {error}")))?;
    unfold(&mut document);
    let notes = program.notes.iter().map(|note| {
        let line = format!("# Not understood, in `{}`: {}", path_text(&note.path), note.message);
        line.replace(char::is_control, " ") + "\n"
    });
    Ok(format!("{HEADING}{}\n{document}", notes.collect::<String>()))
}

/// Gives the long tables headings of their own, in place of braces.
fn unfold(table: &mut Table) {
    for (mut key, item) in table.iter_mut() {
        let folded = std::mem::take(item);
        *item = match key.get() {
            "options" | "syntax" | "read" => {
                folded.into_table().map_or_else(|item| item, Item::Table)
            }
            "command" | "parameter" | "sequence" => {
                folded.into_array_of_tables().map_or_else(|item| item, Item::ArrayOfTables)
            }
            _ => folded,
        };
        key.leaf_decor_mut().clear();
        item.as_array_of_tables_mut()
            .into_iter()
            .flat_map(|tables| tables.iter_mut())
            .for_each(unfold);
    }
}

fn given<T: Clone + Default + PartialEq>(value: &T) -> Option<T> {
    changed(&T::default(), value)
}

/// Adds an entry for the last command of `chain`, and for each command below it.
fn describe(chain: &mut Vec<&Command>, entries: &mut Vec<CommandEntry>) {
    entries.push(command_entry(chain));
    let mut names = HashSet::new();
    for sub in chain[chain.len() - 1].subcommands.iter().filter(|sub| names.insert(&sub.name)) {
        chain.push(sub);
        describe(chain, entries);
        chain.pop();
    }
}

// The patterns below name every field, so that a new one cannot be forgotten here.
fn command_entry(chain: &[&Command]) -> CommandEntry {
    let Command {
        name: _,
        aliases,
        summary,
        description: details,
        examples,
        options,
        doubtful_options: _,
        positionals,
        forms,
        accepted_sets,
        sequences,
        rules,
        subcommands: _,
        default_subcommand,
        runs,
        runs_alone,
        hidden,
        unexplored,
        help_args,
        syntax,
        settings,
        framework: _,
        origins,
    } = chain[chain.len() - 1];
    let Settings {
        skip,
        tool_name,
        title,
        description,
        annotations: Annotations { read_only, destructive, idempotent, open_world },
        confirm,
        success_codes,
        timeout_secs,
        output_schema,
        everyday,
        common,
        is_task,
        needs_terminal,
        read,
    } = settings;

    // Reading refuses a name that leads nowhere, which the model merely ignores.
    let existing = |names: &[String]| -> Vec<String> {
        let is_option = |name: &str| chain.iter().any(|command| command.option(name).is_some());
        let is_label = |name: &str| positionals.iter().any(|place| place.label == name);
        names.iter().filter(|name| is_option(name) || is_label(name)).cloned().collect()
    };
    let rule = |rule: &Rule| match rule {
        Rule::AtMostOne(names) => RuleEntry::AtMostOne(existing(names)),
        Rule::AtLeastOne(names) => RuleEntry::AtLeastOne(existing(names)),
    };
    let is_selectable = |form: &&Form| form.needs.iter().all(|keys| existing(keys) == *keys);
    let mut keys = HashSet::new();
    let options = options.iter().filter(|option| keys.insert(option.key())).map(option_entry);
    let positionals = positionals.iter().map(|place| positional_entry(place, &existing));
    let inherited = chain.iter().nth_back(1).map(|parent| &parent.syntax);
    let syntax = SyntaxEntry::between(inherited.unwrap_or(&Syntax::default()), syntax);
    let path: Vec<_> = chain[1..].iter().map(|command| command.name.clone()).collect();

    CommandEntry {
        path: path_text(&path),
        also: Vec::new(),
        index: 0,
        add: summary.is_empty() && !path.is_empty(),
        aliases: given(aliases),
        summary: given(summary),
        details: given(details),
        examples: given(examples),
        description: description.clone(),
        tool_name: tool_name.clone(),
        title: title.clone(),
        hidden: given(hidden),
        skip: given(skip),
        confirm: given(confirm),
        read_only: *read_only,
        can_read: given(&read.can_read),
        read: ReadEntry::of(chain),
        needs_terminal: given(needs_terminal),
        prominent: *everyday,
        task: given(is_task),
        runs: given(runs).map(|paths| paths.iter().map(|it| path_text(it)).collect()),
        common: common.as_deref().map(existing),
        destructive: *destructive,
        idempotent: *idempotent,
        open_world: *open_world,
        success_codes: given(success_codes),
        timeout: *timeout_secs,
        output_schema: output_schema.as_ref().map(json_text),
        runs_alone: given(runs_alone),
        default_subcommand: default_subcommand.clone(),
        unexplored: given(unexplored),
        read_from: origins.iter().find_map(|origin| match origin {
            Origin::Parser(framework) => Some(framework.clone()),
            _ => None,
        }),
        help_args: given(help_args),
        forms: given(accepted_sets).map(|sets| sets.iter().map(|set| existing(set)).collect()),
        usage: given(&forms.iter().filter(is_selectable).map(Form::words).collect()),
        positionals: None,
        sequences: sequences.iter().map(|it| SequenceEntry::of(it, existing)).collect(),
        rules: given(rules).map(|rules| rules.iter().map(rule).collect()),
        syntax: (syntax != SyntaxEntry::default()).then_some(syntax),
        parameters: positionals.chain(options).collect(),
    }
}

fn option_entry(option: &Opt) -> ParameterEntry {
    let Opt {
        flags,
        negations,
        name,
        help,
        description,
        arity,
        repeat,
        value,
        default,
        required,
        hidden,
        rare,
        needs_terminal,
        sets_others,
        by_place,
        global,
        local,
        greedy,
        attached_only,
        takes_dashed_values,
        takes_negative_numbers,
        runs_on,
        position,
        terminator,
        closing_words,
        pinned,
        written_at,
    } = option;
    ParameterEntry {
        flag: flags.first().cloned(),
        aliases: given(&flags.iter().skip(1).cloned().collect()),
        negations: given(negations),
        name: name.clone(),
        help: given(help),
        description: description.clone(),
        repeats: given(repeat).map(|repeat| repeat == Repeat::Yes),
        required: given(required),
        hidden: given(hidden),
        global: given(global),
        rare: given(rare),
        needs_terminal: given(needs_terminal),
        sets_others: given(sets_others),
        by_place: given(by_place),
        local: given(local),
        greedy: given(greedy),
        attached_only: given(attached_only),
        takes_dashed_values: given(takes_dashed_values),
        takes_negative_numbers: given(takes_negative_numbers),
        runs_on: (*runs_on || matches!(arity, Arity::Many { .. })).then_some(*runs_on),
        position: PositionEntry::of(*position),
        terminator: terminator.clone(),
        closing_words: given(closing_words),
        written_at: *written_at,
        ..value_entry(*arity, value, default.as_ref(), pinned.as_ref())
    }
}

fn positional_entry(
    positional: &Positional,
    existing: &impl Fn(&[String]) -> Vec<String>,
) -> ParameterEntry {
    let Positional {
        label,
        name,
        help,
        description,
        arity,
        value,
        default,
        required,
        hidden,
        after_separator,
        takes_rest,
        terminator,
        stand_in,
        runs_command,
        passed_on,
        before_options,
        before_subcommand,
        replaced_by,
        pinned,
    } = positional;
    ParameterEntry {
        positional: Some(label.clone()),
        name: name.clone(),
        help: given(help),
        description: description.clone(),
        required: given(required),
        hidden: given(hidden),
        after_separator: given(after_separator),
        takes_rest: given(takes_rest),
        terminator: terminator.clone(),
        stand_in: given(stand_in),
        runs_command: given(runs_command),
        passed_on: given(passed_on),
        before_options: given(before_options),
        before_subcommand: given(before_subcommand),
        replaced_by: given(&existing(replaced_by)),
        ..value_entry(*arity, value, default.as_ref(), pinned.as_ref())
    }
}

fn value_entry(
    arity: Arity,
    value: &ValueType,
    default: Option<&Value>,
    pinned: Option<&Value>,
) -> ParameterEntry {
    let ValueType {
        kind,
        accepts_text,
        json_schema,
        kinds_by_place,
        label,
        choices,
        suggestions,
        minimum,
        maximum,
        delimiter,
        secret,
    } = value;
    let (takes, count, min_count, max_count) = match arity {
        Arity::Switch => (Some(Takes::Nothing), None, None, None),
        Arity::One => (Some(Takes::One), None, None, None),
        Arity::Optional => (Some(Takes::Optional), None, None, None),
        Arity::Fixed(count) => (None, Some(count), None, None),
        Arity::Many { min, max } => (Some(Takes::Many), None, changed(&1, &min), max),
    };
    let described = choices.iter().filter(|choice| !choice.help.is_empty());
    let descriptions: BTreeMap<_, _> =
        described.map(|choice| (choice.value.clone(), choice.help.clone())).collect();
    let bound = |bound: &Number| plain(&bound.clone().into());
    ParameterEntry {
        takes,
        count,
        min_count,
        max_count,
        r#type: given(kind).map(Type::from),
        types: given(kinds_by_place).map(|kinds| kinds.into_iter().map(Type::from).collect()),
        accepts_text: given(accepts_text),
        json_schema: json_schema.as_ref().map(json_text),
        value_name: given(label),
        suggestions: given(suggestions),
        choices: given(&choices.iter().map(|choice| choice.value.clone()).collect()),
        choice_descriptions: given(&descriptions),
        minimum: minimum.as_ref().map(bound),
        maximum: maximum.as_ref().map(bound),
        delimiter: delimiter.map(|delimiter| match delimiter {
            Delimiter::Char(character) => character.to_string(),
            Delimiter::Csv => "csv".to_owned(),
            Delimiter::CsvPairs => "csv-pairs".to_owned(),
            Delimiter::PerhapsCsv => "perhaps-csv".to_owned(),
        }),
        secret: given(secret),
        default: default.filter(|value| is_plain(value)).cloned(),
        default_json: default.filter(|value| !is_plain(value)).map(Value::to_string),
        pin: pinned.map(plain),
        ..ParameterEntry::default()
    }
}

/// `value` itself where TOML can hold it, else its JSON text.
fn plain(value: &Value) -> Value {
    if is_plain(value) { value.clone() } else { value.to_string().into() }
}

fn json_text(value: &Value) -> Value {
    format!("{value:#}").into()
}
