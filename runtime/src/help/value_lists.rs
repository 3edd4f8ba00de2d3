//! Reads a section that lists an option's values, as `JSON FIELDS` does for `--json`.

use super::sections::Section;
use super::topic::Topic;
use crate::model::{Arity, Opt};

const MIN_VALUES: usize = 3;
const MAX_TITLE_WORDS: usize = 3;

pub(super) fn add(options: &mut [Opt], sections: &[Section<'_>]) {
    for section in sections.iter().filter(|it| it.topic == Topic::Other) {
        let title: Vec<_> = section.title.split(' ').collect();
        let names = |flag: &String| {
            let name = flag.strip_prefix("--");
            title.iter().any(|word| {
                name == Some(word) || (name.is_some() && name == word.strip_suffix('s'))
            })
        };
        let option =
            options.iter_mut().find(|it| it.arity != Arity::Switch && it.flags.iter().any(names));
        let Some(option) = option.filter(|_| title.len() <= MAX_TITLE_WORDS) else { continue };
        let cells = section.lines.iter().flat_map(|line| line.text.split(',')).map(str::trim);
        let values: Vec<_> = cells.filter(|cell| !cell.is_empty()).map(str::to_owned).collect();
        let is_word =
            |value: &String| value.chars().all(|c| c.is_alphanumeric() || "-_.".contains(c));
        if values.len() >= MIN_VALUES && values.iter().all(is_word) {
            option.value.suggestions = values;
        }
    }
}
