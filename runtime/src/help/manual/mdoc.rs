//! The in-line macros of mdoc, in which the pages of macOS and the BSDs are written.

/// Macros that only choose a font or say what their words mean.
const MARKUP: &[&str] = &[
    "Ad", "An", "Cm", "D1", "Dl", "Dv", "Em", "Er", "Ev", "Fa", "Fn", "Ic", "It", "Li", "Lk", "Nd",
    "No", "Pa", "Sx", "Sy", "Tn", "Va", "Xc", "Xo", "Xr",
];

/// What the macros that enclose the rest of their line put around it.
fn enclosure(name: &str) -> Option<(&'static str, &'static str)> {
    match name {
        "Op" | "Bq" => Some(("[", "]")),
        "Dq" | "Qq" => Some(("\"", "\"")),
        "Sq" | "Ql" => Some(("'", "'")),
        "Pq" => Some(("(", ")")),
        "Aq" => Some(("<", ">")),
        "Brq" => Some(("{", "}")),
        _ => None,
    }
}

/// Whether `name` is a macro that stands for text.
pub(super) fn is_inline(name: &str) -> bool {
    MARKUP.contains(&name)
        || enclosure(name).is_some()
        || matches!(name, "Fl" | "Ar" | "Nm" | "Ns" | "Oo" | "Oc")
}

/// The text of a line of macros and their arguments. `title` is what a bare `Nm` stands for.
pub(super) fn text(words: &[String], title: &str) -> String {
    let is_punctuation = |word: &str| matches!(word, "." | "," | ";" | ":" | ")" | "]" | "?" | "!");
    let is_argument = |word: &str| !is_inline(word) && !is_punctuation(word) && word != "|";
    let enclosed = words.iter().rposition(|word| !is_punctuation(word)).map_or(0, |last| last + 1);

    let mut line = Line::default();
    let mut closers = Vec::new();
    let mut current = "";
    for (index, word) in words[..enclosed].iter().enumerate() {
        let has_argument = words.get(index + 1).is_some_and(|next| is_argument(next));
        if let Some((open, close)) = enclosure(word) {
            line.open(open);
            closers.push(close);
        }
        match word.as_str() {
            "Fl" if !has_argument => line.open("-"),
            "Ar" if !has_argument => line.word("<file>..."),
            "Nm" if !has_argument => line.word(title),
            "Ns" => line.joined = true,
            "Oo" => line.open("["),
            "Oc" => line.close("]"),
            name if is_inline(name) => {}
            mark if is_punctuation(mark) => line.close(mark),
            flag if current == "Fl" && flag != "|" => line.word(&format!("-{flag}")),
            label if current == "Ar" && label.starts_with(char::is_alphabetic) => {
                line.word(&format!("<{label}>"));
            }
            other => line.word(other),
        }
        if is_inline(word) {
            current = word;
        }
    }
    let marks = words[enclosed..].iter().map(String::as_str);
    closers.into_iter().rev().chain(marks).for_each(|mark| line.close(mark));
    line.text
}

#[derive(Default)]
struct Line {
    text: String,
    /// No space goes before the next word.
    joined: bool,
}

impl Line {
    fn word(&mut self, word: &str) {
        if !self.joined && !self.text.is_empty() {
            self.text.push(' ');
        }
        self.close(word);
    }

    fn open(&mut self, mark: &str) {
        self.word(mark);
        self.joined = true;
    }

    fn close(&mut self, mark: &str) {
        self.text.push_str(mark);
        self.joined = false;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn macros_become_the_notation_of_help() {
        for (source, wanted) in [
            ("It Fl o Ar file , Fl -out Ns = Ns Ar file", "-o <file>, --out=<file>"),
            ("It Fl Fl color Ns Op = Ns Ar when", "--color[=<when>]"),
            ("It Fl L Oo Ar host Oc Ns Ar port", "-L [<host>]<port>"),
            ("Dq Nm .", "\"brew\"."),
        ] {
            let words: Vec<_> = source.split(' ').map(String::from).collect();
            assert_eq!(text(&words, "brew"), wanted);
        }
    }
}
