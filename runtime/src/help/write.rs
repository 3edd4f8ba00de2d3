//! Writes help from the model, for a command whose own page cannot be shown.

use crate::model::{Arity, Command};

pub(crate) fn help_text(command_line: &str, command: &Command) -> String {
    let places = command.positionals.iter().filter(|place| !place.hidden && place.pinned.is_none());
    let options = command.options.iter().filter(|option| !option.hidden && option.pinned.is_none());
    let subcommands = command.subcommands.iter().filter(|sub| !sub.hidden && !sub.settings.skip);
    let options = options.map(|option| {
        let value = if option.arity == Arity::Switch { "" } else { " VALUE" };
        (
            option.spellings().collect::<Vec<_>>().join(", ") + value,
            option.description.as_ref().unwrap_or(&option.help),
        )
    });
    let places = places
        .map(|place| (place.label.clone(), place.description.as_ref().unwrap_or(&place.help)));
    let sections: [(_, Vec<_>); 3] = [
        ("Arguments", places.collect()),
        ("Options", options.collect()),
        ("Commands", subcommands.map(|sub| (sub.name.clone(), &sub.summary)).collect()),
    ];

    let mut paragraphs =
        vec![command_line.to_owned(), command.summary.clone(), command.description.clone()];
    for (heading, rows) in sections.iter().filter(|(_, rows)| !rows.is_empty()) {
        let rows =
            rows.iter().map(|(name, help)| format!("\n  {name}  {help}").trim_end().to_owned());
        paragraphs.push(format!("{heading}:{}", rows.collect::<String>()));
    }
    paragraphs.retain(|paragraph| !paragraph.is_empty());
    paragraphs.join("\n\n")
}
