//! Reads the head of an option entry, such as `-o, --output <FILE>...`.

use super::brackets::{chunks, enclosed, is_upper, leading_group, strip_ellipsis};

/// The flags of one option, and the placeholders written after them.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Head {
    pub flags: Vec<String>,
    pub negations: Vec<String>,
    /// The placeholders as written, brackets and dots included.
    pub values: Vec<String>,
    /// A value was written after `=`.
    pub equals: bool,
    /// A value was written only in the same word as its flag.
    pub attached: bool,
    /// The attached value may be left out, as in `--color[=WHEN]`.
    pub optional: bool,
    /// Dots follow a flag, as in `--verbose...`.
    pub repeats: bool,
}

impl Head {
    /// `None` unless all of `text` is flags and placeholders. With `plain_words`, a lower-case word
    /// may be a placeholder.
    pub fn parse(text: &str, plain_words: bool) -> Option<Self> {
        // What follows `-q: ` describes it.
        if text
            .split_once(": ")
            .is_some_and(|(flag, _)| flag.len() > 2 && !flag.contains([' ', '=', '[']))
        {
            return None;
        }
        let mut head = Self::default();
        let mut values_of_flag = 0;
        let (mut separated, mut negating) = (true, false);
        for chunk in chunks(text) {
            let word = chunk.trim_end_matches(',');
            // Each flag may stand in brackets: `-f, [--force]`.
            // Or in parentheses: `-i (--in-place)`, `-i (or --in-place)`.
            let aside = enclosed(word, '(')
                .map(|it| it.trim_start_matches("or "))
                .filter(|it| it.starts_with("--") && !it.contains(' ') && !head.flags.is_empty());
            let bracketed = enclosed(word, '[')
                .or(aside)
                .filter(|inside| starts_with_flag(inside) && !inside.contains('|'));
            // `--changelist [--cl] ARG`
            separated |= bracketed.is_some_and(|it| it.starts_with("--")) && head.values.is_empty();
            let word = bracketed.unwrap_or(word);
            if matches!(word, "/" | "|" | "or" | "") && !head.flags.is_empty() {
                negating |= word == "/";
                separated = true;
                continue;
            }
            if starts_with_flag(word) {
                // Flags side by side are several options, unless a short one leads to a long one.
                let negates = |flag: &String| {
                    word.strip_prefix("--no-") == Some(flag.trim_start_matches('-'))
                };
                let pairs = word.starts_with("--")
                    && head.flags.iter().all(|flag| flag.len() == 2 || negates(flag));
                if !separated && !pairs {
                    return None;
                }
                // `-o / --output` are two spellings.
                negating &= !(matches!(&head.flags[..], [only] if only.len() == 2)
                    && word.len() > 2
                    && head.negations.is_empty()
                    && !word.starts_with("--no-"));
                head.read_flags(&with_optional_letters(word), &mut negating)?;
                values_of_flag = 0;
            } else if head.flags.is_empty() || values_of_flag >= 8 {
                return None;
            } else if separated && !word.starts_with('.') {
                // Another way to write the value (`USER | TOKEN`), or the flag (`-M, Z`).
            } else if is_placeholder(word) || (plain_words && values_of_flag < 2 && is_plain(word))
            {
                if values_of_flag == 0 && !(head.attached && strip_ellipsis(word).0.is_empty()) {
                    head.values.clear();
                    (head.attached, head.optional) = (false, false);
                }
                head.values.push(word.into());
                values_of_flag += 1;
            } else {
                return None;
            }
            separated = chunk.ends_with(',');
        }
        // `-IPATH, --include=PATH`
        if let [value] = &head.values[..] {
            let glued = head.flags.iter_mut().filter(|flag| {
                is_upper(value) && flag.get(2..) == Some(value) && !flag.starts_with("--")
            });
            glued.for_each(|flag| flag.truncate(2));
        }
        // A line that ends in a bar is part of a grammar.
        (!head.flags.is_empty() && !text.ends_with(" |")).then_some(head)
    }

    /// Reads one word, which may join several spellings: `-c|--color[=WHEN]`, `--on/--off`.
    fn read_flags(&mut self, mut word: &str, negating: &mut bool) -> Option<()> {
        loop {
            let (dashes, name) = word.split_at(if word.starts_with("--") { 2 } else { 1 });
            let negatable = name.strip_prefix("[no-]").or_else(|| name.strip_prefix("(no-)"));
            let (name, rest) = split_name(negatable.unwrap_or(name))?;
            let flag = format!("{dashes}{name}");
            if negatable.is_some() {
                self.negations.push(format!("{dashes}no-{name}"));
            }
            let is_known = self.flags.contains(&flag);
            if !is_known {
                if *negating { &mut self.negations } else { &mut self.flags }.push(flag);
            }
            match rest.strip_prefix([',', '|', '/']).filter(|next| starts_with_flag(next)) {
                Some(next) => {
                    // `-c/--config` are two spellings, but `--on/--off` and `-c/-C` are opposites.
                    *negating |=
                        rest.starts_with('/') && next.starts_with("--") == (dashes == "--");
                    word = next;
                }
                None => {
                    // `--check, --check=WHEN` shows that the value may be left out.
                    let was_bare = is_known && self.values.is_empty();
                    self.read_attached(rest)?;
                    self.optional |= was_bare && self.attached;
                    return Some(());
                }
            }
        }
    }

    /// Reads what follows a flag's name in the same word.
    fn read_attached(&mut self, rest: &str) -> Option<()> {
        let (stem, dots) = strip_ellipsis(rest);
        let value = if stem.is_empty() || rest == ":" {
            self.repeats |= dots;
            return Some(());
        } else if rest.starts_with('|') {
            // `-v|vv|vvv`
            self.repeats = true;
            return Some(());
        } else if let Some(value) =
            rest.strip_prefix(':').filter(|it| is_placeholder(it) && self.flags.len() == 1)
        {
            // In `--define:NAME` the colon ends the flag.
            self.flags[0].push(':');
            value
        } else if let Some(value) = rest.strip_prefix('=') {
            self.equals = true;
            value
        } else if let Some((inside, _)) = leading_group(rest).filter(|_| rest.starts_with('[')) {
            self.optional = true;
            self.equals |= inside.starts_with('=');
            inside.trim_start_matches('=')
        } else if rest.starts_with('<')
            || (rest.starts_with('{') && self.flags.iter().all(|flag| flag.len() == 2))
        {
            rest
        } else {
            return None;
        };
        self.attached = true;
        self.values = vec![value.into()];
        Some(())
    }
}

/// `--excl[ude]-flags` as `--exclude-flags`.
fn with_optional_letters(word: &str) -> String {
    let parts =
        word.split_once('[').and_then(|(start, rest)| Some((start, rest.split_once("]-")?)));
    match parts
        .filter(|(start, (letters, _))| start.len() > 3 && letters.chars().all(char::is_alphabetic))
    {
        Some((start, (letters, end))) => format!("{start}{letters}-{end}"),
        None => word.into(),
    }
}
/// Whether `text` starts with something that could be a flag.
pub(super) fn starts_with_flag(text: &str) -> bool {
    let Some(name) = text.strip_prefix('-') else { return false };
    let name = name.strip_prefix('-').unwrap_or(name);
    name.starts_with(|char: char| char.is_ascii_alphanumeric() || "?#@:".contains(char))
        || name.starts_with("[no-]")
        || name.starts_with("(no-)")
        || text.starts_with("-., ")
        || text == "-."
}

/// Splits a flag's name from what follows it. Patterns such as `-NUM` and `--no-OPTION` are no flags.
fn split_name(text: &str) -> Option<(&str, &str)> {
    if text.starts_with(['?', '#', '@', ':', '.']) {
        return Some(text.split_at(1));
    }
    let in_name = |char: char| char.is_ascii_alphanumeric() || "-_.".contains(char);
    let end = text.find(|char| !in_name(char)).unwrap_or(text.len());
    let name = text[..end].trim_end_matches('.');
    let is_pattern = matches!(name, "NUM" | "NUMBER")
        || name.ends_with('-')
        || name.strip_prefix("no-").is_some_and(|rest| rest.len() > 3 && is_upper(rest));
    (!name.is_empty() && !is_pattern).then(|| text.split_at(name.len()))
}

/// Whether `word` is marked as standing for a value, by brackets or capitals.
pub(super) fn is_placeholder(word: &str) -> bool {
    let (stem, dots) = strip_ellipsis(word);
    let is_aside = word.starts_with('(') && !word.contains('|');
    let is_tag = word.starts_with('[') && (word.contains(": ") || word == "[required]");
    let holds_flag = word.strip_prefix('[').is_some_and(starts_with_flag);
    let is_marked =
        leading_group(stem).is_some() || (is_upper(stem) && !stem.ends_with(['.', ':']));
    (dots && stem.is_empty()) || (is_marked && !is_aside && !is_tag && !holds_flag)
}

fn is_plain(word: &str) -> bool {
    let (stem, _) = strip_ellipsis(word);
    !stem.ends_with(['.', ';', ':', ')']) && !stem.starts_with(['(', '-', '[', '#'])
}
