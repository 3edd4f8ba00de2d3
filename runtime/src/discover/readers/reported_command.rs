//! A command as a reader reports it. This holds only what a parser accepts, so that a program
//! cannot declare itself read-only or pin a value, and any other key is an error.

use serde::{Deserialize, Deserializer};
use serde_json::Value;

use crate::frameworks;
use crate::model::{
    Arity, Command, DoubleDash, Hazard, Opt, Position, Positional, Repeat, Rule, Sequence, Syntax,
    ValueType,
};

pub(super) fn command<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Command, D::Error> {
    ReportedCommand::deserialize(deserializer).map(Command::from)
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct ReportedCommand {
    name: String,
    aliases: Vec<String>,
    summary: String,
    description: String,
    options: Vec<ReportedOption>,
    positionals: Vec<ReportedPositional>,
    rules: Vec<Rule>,
    ordered: Vec<ReportedOrder>,
    subcommands: Vec<ReportedCommand>,
    default_subcommand: Option<String>,
    runs_alone: bool,
    hidden: bool,
    unexplored: bool,
    help_args: Vec<String>,
    #[serde(deserialize_with = "syntax")]
    syntax: Syntax,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct ReportedOption {
    flags: Vec<String>,
    negations: Vec<String>,
    help: String,
    arity: Arity,
    repeat: Repeat,
    value: ValueType,
    default: Option<Value>,
    required: bool,
    hidden: bool,
    rare: bool,
    sets_others: bool,
    by_place: bool,
    global: bool,
    local: bool,
    greedy: bool,
    takes_dashed_values: bool,
    /// It is written after the positionals, which it would swallow.
    trails: bool,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct ReportedPositional {
    label: String,
    help: String,
    arity: Option<Arity>,
    value: ValueType,
    default: Option<Value>,
    required: bool,
    hidden: bool,
    takes_rest: bool,
    before_subcommand: bool,
}

/// Options that add to one list, so that their order carries meaning.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct ReportedOrder {
    name: String,
    flags: Vec<String>,
}

/// A framework's preset, and what this parser object changes in it.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct ReportedSyntax {
    like: String,
    takes_dashed_value: Option<bool>,
    short_attaches: Option<bool>,
    double_dash: Option<DoubleDash>,
    negative_numbers: Option<bool>,
    chains_commands: Option<bool>,
    #[serde(default)]
    more_hazards: Vec<Hazard>,
}

fn syntax<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Syntax, D::Error> {
    let reported = ReportedSyntax::deserialize(deserializer)?;
    let unknown = || serde::de::Error::unknown_variant(&reported.like, frameworks::NAMES);
    let preset = frameworks::preset(&reported.like).ok_or_else(unknown)?;
    Ok(Syntax {
        takes_dashed_value: reported.takes_dashed_value.unwrap_or(preset.takes_dashed_value),
        short_attaches: reported.short_attaches.unwrap_or(preset.short_attaches),
        double_dash: reported.double_dash.unwrap_or(preset.double_dash),
        negative_numbers: reported.negative_numbers.unwrap_or(preset.negative_numbers),
        chains_commands: reported.chains_commands.unwrap_or(preset.chains_commands),
        hazards: [preset.hazards, reported.more_hazards].concat(),
        ..preset
    })
}

impl From<ReportedCommand> for Command {
    fn from(it: ReportedCommand) -> Self {
        Self {
            name: it.name,
            aliases: it.aliases,
            summary: it.summary,
            description: it.description,
            options: it.options.into_iter().map(Into::into).collect(),
            positionals: it.positionals.into_iter().map(Into::into).collect(),
            rules: it.rules,
            sequences: it.ordered.into_iter().map(Into::into).collect(),
            subcommands: it.subcommands.into_iter().map(Into::into).collect(),
            default_subcommand: it.default_subcommand,
            runs_alone: it.runs_alone,
            hidden: it.hidden,
            unexplored: it.unexplored,
            help_args: it.help_args,
            syntax: it.syntax,
            ..Self::default()
        }
    }
}

impl From<ReportedOrder> for Sequence {
    fn from(it: ReportedOrder) -> Self {
        let flags = it.flags.join(" and ");
        Self {
            name: it.name,
            description: format!(
                "{flags} with their values, one word each, in the order in which they apply."
            ),
            sets: it.flags.into_iter().map(|flag| vec![flag]).collect(),
            ..Self::default()
        }
    }
}

impl From<ReportedOption> for Opt {
    fn from(it: ReportedOption) -> Self {
        Self {
            flags: it.flags,
            negations: it.negations,
            help: it.help,
            arity: it.arity,
            repeat: it.repeat,
            value: it.value,
            default: it.default,
            required: it.required,
            hidden: it.hidden,
            rare: it.rare,
            sets_others: it.sets_others,
            by_place: it.by_place,
            global: it.global,
            local: it.local,
            greedy: it.greedy,
            takes_dashed_values: it.takes_dashed_values,
            position: if it.trails { Position::Trailing } else { Position::AsSent },
            ..Self::default()
        }
    }
}

impl From<ReportedPositional> for Positional {
    fn from(it: ReportedPositional) -> Self {
        Self {
            arity: it.arity.unwrap_or(Arity::One),
            label: it.label,
            help: it.help,
            value: it.value,
            default: it.default,
            required: it.required,
            hidden: it.hidden,
            takes_rest: it.takes_rest,
            before_subcommand: it.before_subcommand,
            ..Self::default()
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_syntax_is_a_preset_with_changes() {
        let syntax = json!({"like": "click", "chains_commands": true, "more_hazards": [{"flag_prefix": "+"}]});
        let syntax = command(json!({"syntax": syntax})).unwrap().syntax;
        assert!(syntax.chains_commands && syntax.optional_takes_next);
        assert_eq!(
            syntax.hazards,
            [Hazard::DashedOptionalValue, Hazard::ExpandsOnWindows, Hazard::FlagPrefix('+')]
        );
    }

    #[test]
    fn a_report_cannot_hold_an_owners_decision() {
        for report in [
            json!({"settings": {"annotations": {"read_only": true}}}),
            json!({"subcommands": [{"options": [{"flags": ["-f"], "pinned": true}]}]}),
            json!({"syntax": {"like": "nothing"}}),
        ] {
            assert!(command(&report).is_err(), "{report}");
        }
    }
}
