//! Finds the tagged paragraphs of a manual page, written with the man or the mdoc macros.

use super::{escapes, mdoc};

/// What a page says.
#[derive(Debug, Default, PartialEq)]
pub(crate) struct Manual {
    /// The words of its title line: name, section, date, source.
    pub(super) title: Vec<String>,
    /// Its outermost tagged paragraphs whose tags were looked for.
    pub(crate) entries: Vec<TaggedParagraph>,
    /// Each line of its text, after the heading that it stands under.
    pub(super) lines: Vec<(String, String)>,
    /// The same text as it is laid out, with the headings of its subsections.
    pub(super) paragraphs: Vec<Paragraph>,
}

/// Lines that stand together. A tag and the heading of a subsection each stand alone.
#[derive(Debug, Default, PartialEq)]
pub(super) struct Paragraph {
    /// The headings that it stands under, in capitals.
    pub section: String,
    pub subsection: String,
    /// 0 for a heading; what a tag introduces is deeper than the tag.
    pub indent: usize,
    pub lines: Vec<String>,
}

impl Paragraph {
    /// Some pages have one section, and subsections where others have sections.
    pub fn is_under(&self, heading: &str) -> bool {
        self.section.contains(heading) || self.subsection.starts_with(heading)
    }
}

/// An option as a page presents it.
#[derive(Debug, Default, PartialEq)]
pub(crate) struct TaggedParagraph {
    /// The heading that it stands under, in capitals.
    pub(super) section: String,
    /// Its flags and placeholders, such as `-o FILE, --out=FILE`.
    pub(super) head: String,
    /// The paragraphs below that.
    pub(super) prose: Vec<String>,
}

/// Reads any text; what is not roff has no entries.
pub(crate) fn parse(source: &str) -> Manual {
    parse_tagged(source, false)
}

/// With `wants_words`, the entries are those whose tags begin with a plain word, in place of a flag.
pub(super) fn parse_tagged(source: &str, wants_words: bool) -> Manual {
    let source = source.replace("\r\n", "\n").replace("\\\n", "");
    let mut reader = Reader { wants_words, ..Reader::default() };
    let mut lines = source.lines();
    let mut strings = escapes::Strings::default();
    while let Some(line) = lines.next() {
        let line = strings.expand(line);
        let Some(request) = line.strip_prefix(['.', '\'']) else {
            reader.text(&escapes::plain(&line));
            continue;
        };
        let words = escapes::arguments(request);
        match words.first().map(String::as_str) {
            Some("de" | "de1" | "ig") => drop(lines.find(|line| line.trim_end() == "..")),
            Some("ds") => strings.define(&words[1..]),
            Some(_) => reader.request(&words),
            None => {}
        }
    }
    reader.end_entry();
    reader.page
}

/// What the next line of text is.
#[derive(Clone, Copy, Default, PartialEq)]
enum Next {
    #[default]
    Prose,
    Heading,
    /// The tag of a `.TP`.
    Tag,
    /// More of an mdoc tag, up to `.Xc`.
    LongTag,
}

#[derive(Default)]
struct Reader {
    wants_words: bool,
    page: Manual,
    section: String,
    subsection: String,
    next: Next,
    /// The next line of text goes on with the last of the page's paragraphs.
    is_in_paragraph: bool,
    /// The text is indented below a tag or a bullet.
    is_below_tag: bool,
    /// How many `.RS` or `.Bl` are open.
    depth: usize,
    /// The entry being read, and the depth of its tag.
    open: Option<(TaggedParagraph, usize)>,
    /// The lines of a paragraph outside any entry. DocBook and pandoc write a tag as such a
    /// paragraph, and indent its prose.
    paragraph: Vec<String>,
}

impl Reader {
    fn request(&mut self, words: &[String]) {
        let arguments = &words[1..];
        self.lay_out(&words[0], arguments);
        match words[0].as_str() {
            "TH" | "Dt" => self.page.title = arguments.to_vec(),
            "SH" | "Sh" => {
                self.end_section();
                self.section = arguments.join(" ").to_uppercase();
                self.next = if arguments.is_empty() { Next::Heading } else { Next::Prose };
            }
            "SS" | "Ss" => self.end_section(),
            "TP" | "TQ" | "HP" => self.next = Next::Tag,
            "IP" if arguments.first().is_some_and(|tag| !tag.is_empty()) => self.tag(&arguments[0]),
            "PP" | "P" | "LP" if !self.is_nested() => self.end_entry(),
            "PP" | "P" | "LP" | "IP" | "Pp" | "sp" => self.text(""),
            "RS" | "Bl" => {
                let lines = std::mem::take(&mut self.paragraph);
                if words[0] == "RS"
                    && !lines.is_empty()
                    && lines.iter().all(|line| self.is_wanted(line))
                {
                    lines.iter().for_each(|line| self.tag(line));
                }
                self.depth += 1;
            }
            "RE" | "El" => {
                self.depth = self.depth.saturating_sub(1);
                self.paragraph.clear();
                if self.open.as_ref().is_some_and(|(_, depth)| self.depth < *depth) {
                    self.end_entry();
                }
            }
            "B" | "I" | "SM" | "SB" if !arguments.is_empty() => self.text(&arguments.join(" ")),
            // `.BI \-D name`: the change of font is all that parts the letter from its value.
            "BI" if matches!(arguments, [flag, value, ..] if flag.len() == 2 && is_flag(flag) && value.starts_with(char::is_alphabetic)) =>
            {
                self.text(&format!("{}<{}>", arguments[0], arguments[1..].concat()));
            }
            "BR" | "RB" | "BI" | "IB" | "IR" | "RI" => self.text(&arguments.concat()),
            name if mdoc::is_inline(name) => self.mdoc(words),
            _ => {}
        }
    }

    /// Follows the requests that end a paragraph.
    fn lay_out(&mut self, request: &str, arguments: &[String]) {
        match request {
            "SH" | "Sh" => (self.subsection, self.is_below_tag) = (String::new(), false),
            "SS" | "Ss" => {
                let heading = arguments.join(" ");
                (self.subsection, self.is_below_tag) = (heading.to_uppercase(), false);
                self.start_paragraph(0, &heading);
            }
            "IP" => {
                if let Some(tag) = arguments.first().filter(|it| it.contains(char::is_alphabetic)) {
                    self.start_paragraph(2 * self.depth + 1, tag);
                }
                self.is_below_tag = true;
            }
            "PP" | "P" | "LP" | "TP" | "TQ" | "HP" | "RE" | "El" => self.is_below_tag = false,
            "Pp" | "sp" | "RS" | "Bl" | "It" | "nf" | "fi" | "EX" | "EE" | "Bd" | "Ed" => {}
            _ => return,
        }
        self.is_in_paragraph = false;
    }

    fn start_paragraph(&mut self, indent: usize, line: &str) {
        let (section, subsection) = (self.section.clone(), self.subsection.clone());
        let lines = vec![line.to_owned()];
        self.page.paragraphs.push(Paragraph { section, subsection, indent, lines });
    }

    fn add_to_paragraph(&mut self, line: &str) {
        match self.page.paragraphs.last_mut().filter(|_| self.is_in_paragraph) {
            Some(paragraph) => paragraph.lines.push(line.to_owned()),
            None => self.start_paragraph(2 * self.depth + 1 + usize::from(self.is_below_tag), line),
        }
        self.is_in_paragraph = self.next != Next::Tag;
        self.is_below_tag |= self.next == Next::Tag;
    }

    fn mdoc(&mut self, words: &[String]) {
        let title = self.page.title.first().map(|name| name.to_lowercase()).unwrap_or_default();
        let text = mdoc::text(words, &title);
        if words[0] == "It" {
            self.tag(&text);
        } else if !text.is_empty() {
            self.text(&text);
        }
        if words.last().is_some_and(|last| last == "Xc") {
            self.next = Next::Prose;
        } else if words.iter().any(|word| word == "Xo") && !self.is_nested() {
            self.next = Next::LongTag;
        }
    }

    fn text(&mut self, line: &str) {
        let line = line.trim();
        if self.next != Next::Heading && !line.is_empty() {
            self.page.lines.push((self.section.clone(), line.to_owned()));
            self.add_to_paragraph(line);
        } else {
            self.is_in_paragraph = false;
        }
        match (self.next, &mut self.open) {
            (Next::Heading, _) => {
                self.section = line.to_uppercase();
                self.next = Next::Prose;
            }
            (Next::Tag, _) if line.is_empty() => {}
            (Next::Tag, _) => self.tag(line),
            (Next::LongTag, Some((entry, _))) => append(&mut entry.head, line),
            (_, Some((entry, _))) => match entry.prose.last_mut() {
                Some(last) if !line.is_empty() => append(last, line),
                _ => entry.prose.push(line.to_owned()),
            },
            (_, None) if line.is_empty() => self.paragraph.clear(),
            (_, None) => self.paragraph.push(line.to_owned()),
        }
    }

    fn tag(&mut self, tag: &str) {
        self.next = Next::Prose;
        if self.is_nested() {
            self.text("");
            return self.text(tag);
        }
        // Tags in a row share their prose, but need not be one option.
        self.end_entry();
        if self.is_wanted(tag) {
            let entry = TaggedParagraph {
                section: self.section.clone(),
                head: tag.trim().into(),
                prose: vec![],
            };
            self.open = Some((entry, self.depth));
        }
    }

    fn is_wanted(&self, tag: &str) -> bool {
        if self.wants_words {
            tag.trim_start().starts_with(|it: char| it.is_ascii_lowercase())
        } else {
            is_flag(tag)
        }
    }
    fn is_nested(&self) -> bool {
        self.open.as_ref().is_some_and(|(_, depth)| self.depth > *depth)
    }

    fn end_entry(&mut self) {
        self.paragraph.clear();
        let Some((mut entry, _)) = self.open.take() else { return };
        entry.prose.retain(|paragraph| !paragraph.is_empty());
        for earlier in self.page.entries.iter_mut().rev() {
            if entry.prose.is_empty() || !earlier.prose.is_empty() {
                break;
            }
            earlier.prose.clone_from(&entry.prose);
        }
        self.page.entries.push(entry);
    }

    fn end_section(&mut self) {
        self.end_entry();
        self.depth = 0;
    }
}

fn is_flag(text: &str) -> bool {
    let name = text.trim_start().strip_prefix('-');
    name.is_some_and(|name| name.starts_with(|first: char| !first.is_whitespace()))
}

fn append(text: &mut String, more: &str) {
    if !text.is_empty() {
        text.push(' ');
    }
    text.push_str(more);
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};

    use super::*;

    fn entries(source: &str) -> Vec<String> {
        let show = |entry: &TaggedParagraph| format!("{}: {}", entry.head, entry.prose.join(" / "));
        parse(source).entries.iter().map(show).collect()
    }

    #[test]
    fn tagged_paragraphs_are_entries() {
        let source = r#".TH BREW 1
.de XX
.TP
\-\-in\-a\-macro
..
.SH OPTIONS
.TP 8
.BI \-t " TEA" "\fR,\fP \-\-tea=" TEA
Steep
.IR TEA .
.IP
Green is best.
.TP
.B \-q
.TQ
.B \-s
Say less.
.IP "\-\-milk" 4
Add milk.
.RS
.IP \-\-oat
Nested.
.RE
.PP
Closing words.
"#;
        let wanted = [
            "-t TEA, --tea=TEA: Steep TEA. / Green is best.",
            "-q: Say less.",
            "-s: Say less.",
            "--milk: Add milk. / --oat Nested.",
        ];
        assert_eq!(entries(source), wanted);
        assert_eq!(entries(&source.replace('\n', "\r\n")), wanted);
    }

    #[test]
    fn a_paragraph_of_flags_before_an_indent_is_a_tag() {
        let source = ".SH OPTIONS\n.PP\n\\fB\\-\\-hot\\fR\n.RS 4\nBoil.\n.PP\n\\-\\-inner\n.RS 4\n\
                      No.\n.RE\n.RE\n.PP\nAs in\n\\-\\-prose\n.RS 4\nAn example.\n.RE\n";
        assert_eq!(entries(source), ["--hot: Boil. / --inner No."]);
    }

    #[test]
    fn mdoc_lists_are_entries() {
        let source = ".Dt BREW 1\n.Sh DESCRIPTION\n.Bl -tag\n.It Fl t Xo\n.Ar tea\n.Xc\nMakes\n.Nm\n\
                      steep.\n.Bl -tag\n.It Fl x\nInner.\n.El\n.El\nAfter.\n";
        assert_eq!(entries(source), ["-t <tea>: Makes brew steep. / -x Inner."]);
    }

    proptest! {
        #![proptest_config(Config { rng_seed: RngSeed::Fixed(5), ..Config::default() })]
        #[test]
        fn every_entry_of_any_text_starts_with_a_flag(
            source in r#"((\.(TP|IP|RS|RE|PP|SH|It|Bl|El|Op|BI|de) ?)?(Fl |Xo|\\[-f(*sh\[]?|[-"a é]){0,5}\n){0,20}"#
        ) {
            prop_assert!(parse(&source).entries.iter().all(|entry| entry.head.starts_with('-')));
        }
    }
}
