//! Reads a table of names and descriptions, such as a list of commands or of arguments.

use super::brackets::{column_of, split_at_gap};
use super::layout::Line;

/// One row, with the lines that continue it.
#[derive(Debug)]
pub(super) struct Row {
    pub indent: usize,
    /// The first column.
    pub head: String,
    pub prose: Vec<String>,
    /// The column at which the description starts, once that is known.
    column: Option<usize>,
}

/// The rows of `lines`. With `nested`, a line that is indented by two more starts a row too, as
/// subcommands do below their placeholder.
pub(super) fn read(lines: &[Line], nested: bool) -> Vec<Row> {
    let mut rows: Vec<Row> = Vec::new();
    let lines = || lines.iter().filter(|line| !line.is_blank());
    // Rows that right-align a first column are indented unevenly, but their descriptions line up.
    let first_column = lines().map(Row::new).find_map(|row| row.column);
    for line in lines() {
        let row = Row::at_column(line, first_column).unwrap_or_else(|| Row::new(line));
        match rows.last_mut() {
            Some(above) if above.goes_on_in(&row, nested, first_column) => {
                above.column.get_or_insert(line.indent);
                above.prose.push(line.text.clone());
            }
            // A synopsis too wide for its column wraps beside the description.
            Some(above)
                if row.indent == above.indent
                    && above.column.is_some()
                    && above.head.contains(' ')
                    && row.head.starts_with(['<', '['])
                    && above.head.len() < 1_000
                    && !nested
                    && above.head.starts_with(char::is_lowercase) =>
            {
                above.head = format!("{} {}", above.head, row.head);
                above.prose.extend(row.prose);
            }
            _ => rows.push(row),
        }
    }
    rows
}

impl Row {
    fn new(line: &Line) -> Self {
        let text = line
            .text
            .strip_prefix("* ")
            .filter(|_| line.boxed)
            .map_or(&*line.text, str::trim_start);
        let (mut head, mut rest) = split_at_gap(text);
        if let Some(at) =
            [" - ", " # ", " -- ", " : ", ": "].iter().filter_map(|mark| head.find(mark)).min()
            && (!head[..at].contains(['[', '<']) || text[at..].starts_with(" #"))
        {
            (head, rest) = (&text[..at], text[at + 1..].trim_start());
        }
        let prose = ["- ", "# ", "-- ", ": "]
            .iter()
            .find_map(|mark| rest.strip_prefix(mark))
            .unwrap_or(rest);
        Self {
            indent: line.indent,
            head: head.trim_end().into(),
            prose: Some(prose.to_owned()).filter(|prose| !prose.is_empty()).into_iter().collect(),
            column: (!rest.is_empty()).then(|| line.indent + column_of(&line.text, rest)),
        }
    }

    /// A row whose name is so long that one space leads to the description.
    fn at_column(line: &Line, column: Option<usize>) -> Option<Self> {
        let (head, prose) = line.text.split_once(' ')?;
        let is_aligned =
            Some(line.indent + head.len() + 1) == column && prose.starts_with(char::is_alphabetic);
        is_aligned.then(|| Self {
            indent: line.indent,
            head: head.into(),
            prose: vec![prose.into()],
            column,
        })
    }

    fn goes_on_in(&self, below: &Self, nested: bool, first_column: Option<usize>) -> bool {
        match self.column {
            _ if below.indent <= self.indent => false,
            _ if nested && below.indent == self.indent + 2 && self.indent <= 2 => false,
            Some(column) if below.indent >= column => true,
            _ => below.column.is_none() || below.column != self.column.or(first_column),
        }
    }
}
