//! Turns a page into plain lines: tabs become spaces, and drawn boxes become titled sections.

use super::context::PageContext;
use crate::text::CharBoundary;

/// Nothing useful is longer, and the limit bounds the work done for one line.
const MAX_LINE_BYTES: usize = 16_000;

/// One line of help.
#[derive(Clone, Debug, Default)]
pub(super) struct Line {
    pub indent: usize,
    /// Without the space around it; empty for a blank line.
    pub text: String,
    /// It was the title or a row of a box.
    pub boxed: bool,
}

impl Line {
    fn new(raw: &str, boxed: bool) -> Self {
        let text = raw.trim();
        let indent = raw.chars().take_while(|char| char.is_whitespace()).count();
        Self { indent: if text.is_empty() { 0 } else { indent }, text: text.into(), boxed }
    }

    pub fn is_blank(&self) -> bool {
        self.text.is_empty()
    }
}

pub(super) fn lines(page: &str) -> Vec<Line> {
    let mut in_box = false;
    let read = |raw: &str| {
        let raw = expand_tabs(&raw[..raw.boundary_before(MAX_LINE_BYTES)]);
        let trimmed = raw.trim();
        if let Some(title) = border_title(trimmed) {
            // A rounded panel may have no title; other untitled borders are tables or ornament.
            let title =
                if title.is_empty() && trimmed.starts_with('╭') { "Options" } else { title };
            in_box = !title.is_empty();
            return Line::new(&if in_box { format!("{title}:") } else { String::new() }, in_box);
        }
        if let Some(title) = marked_title(raw.trim_end()) {
            return Line::new(&format!("{title}:"), false);
        }
        match trimmed.strip_prefix(is_side).and_then(|row| row.strip_suffix(is_side)) {
            Some(row) if in_box => Line::new(&format!(" {row}"), true),
            _ => Line::new(&raw, false),
        }
    };
    let mut lines: Vec<Line> = page.trim_start_matches('\u{feff}').lines().map(read).collect();
    if is_manual(page) {
        // Its lines are padded to one width, which would pass for columns.
        let padded = lines
            .iter_mut()
            .skip(1)
            .filter(|line| line.text.len() > 60 && !line.text.starts_with('-'));
        padded.for_each(|line| {
            line.text = line.text.split_whitespace().collect::<Vec<_>>().join(" ")
        });
    }
    if lines
        .iter()
        .filter(|line| line.text.contains(" ..... ") || line.text.contains("...... "))
        .count()
        > 2
    {
        lines.iter_mut().for_each(blank_leader);
    }
    for index in 1..lines.len() {
        if let [title, rule] = &mut lines[index - 1..=index]
            && underlines(rule, title)
        {
            title.text = format!("{}:", title.text.trim_end_matches(':'));
            *rule = Line::default();
        }
    }
    lines
}

/// A formatted manual starts `SHOP(1)  User Commands  SHOP(1)`.
pub(super) fn is_manual(page: &str) -> bool {
    page.lines()
        .next()
        .map(str::trim_end)
        .is_some_and(|top| top.ends_with(')') && top.contains(")  "))
}
/// Whether the title of a formatted manual names a group above the command, as `SHOP-STOCK(1)` does for `shop stock add`.
pub(super) fn is_manual_of_group(page: &str, context: &PageContext<'_>) -> bool {
    let title = page.split('(').next().unwrap_or_default().trim();
    let names = |depth| [&[context.program.to_owned()], &context.path[..depth]].concat().join("-");
    is_manual(page)
        && (1..context.path.len()).any(|depth| title.eq_ignore_ascii_case(&names(depth)))
}
/// Dots may lead from a name to its description: `-q ...... say less`.
fn blank_leader(line: &mut Line) {
    let mut words = line.text.split(' ');
    let Some(dots) = words.find(|word| !word.is_empty() && word.bytes().all(|byte| byte == b'.'))
    else {
        return;
    };
    line.text = line.text.replacen(&format!(" {dots} "), &" ".repeat(dots.len() + 2), 1);
}
/// A heading at the margin, written `<Commands>`, `### Commands` or `== Commands ==`.
fn marked_title(line: &str) -> Option<&str> {
    let inside = |open, close| line.strip_prefix(open)?.strip_suffix(close);
    let title = inside("<", ">").or(inside("### ", "")).or(inside("== ", " =="))?;
    let is_name = title.starts_with(char::is_uppercase) && title.contains(char::is_lowercase);
    (is_name && !title.contains(['<', '>', '['])).then_some(title)
}
fn underlines(rule: &Line, title: &Line) -> bool {
    rule.text.len() > 3
        && rule.text.len() == title.text.len()
        && rule.text.chars().all(|char| "-=~".contains(char))
}

/// The page as it is shown to a model: the same lines, without borders and padding.
pub(crate) fn tidy(page: &str) -> String {
    render(&lines(page))
}

pub(super) fn render(lines: &[Line]) -> String {
    let mut tidy = String::new();
    for line in lines {
        if !line.is_blank() || !(tidy.is_empty() || tidy.ends_with("\n\n")) {
            tidy.extend(std::iter::repeat_n(' ', line.indent));
            tidy.push_str(&line.text);
            tidy.push('\n');
        }
    }
    tidy
}

fn is_side(char: char) -> bool {
    matches!(char, '│' | '┃' | '║' | '|')
}

/// The title in the top border of a box; empty for a bottom border.
fn border_title(line: &str) -> Option<&str> {
    let inside = line.strip_prefix(['╭', '╰', '┌', '└', '┏', '┗', '╔', '╚', '+'])?;
    let inside = inside.strip_suffix(['╮', '╯', '┐', '┘', '┓', '┛', '╗', '╝', '+'])?;
    let is_rule = |char| matches!(char, '─' | '━' | '═' | '-');
    inside.starts_with(is_rule).then(|| inside.trim_matches(is_rule).trim())
}

fn expand_tabs(raw: &str) -> String {
    let mut expanded = String::with_capacity(raw.len());
    let mut column = 0;
    for char in raw.chars() {
        if char == '\t' {
            // A tab separates columns even where it happens to be one space wide.
            let width = (8 - column % 8).max(2);
            expanded.extend(std::iter::repeat_n(' ', width));
            column += width;
        } else {
            expanded.push(char);
            column += 1;
        }
    }
    expanded
}
