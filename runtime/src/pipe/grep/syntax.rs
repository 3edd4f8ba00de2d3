//! Reads grep's dialects of patterns, byte by byte as in the C locale.
//!
//! An error ends the sentence "the pattern, which ...".

use super::super::arguments::whole_number;
use super::byte_set::ByteSet;
use super::pattern::{Node, Pattern};
use crate::Error;

/// The engines recurse on a pattern's depth.
const MAX_DEPTH: usize = 12;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Dialect {
    Basic,
    Extended,
    Fixed,
    Perl,
}

/// Each line of `text` is an alternative.
pub(super) fn parse(text: &str, dialect: Dialect, ignores_case: bool) -> Result<Pattern, Error> {
    let mut parsers = text.split('\n').map(|line| Parser {
        rest: line.as_bytes(),
        dialect,
        ignores_case,
        depth: 0,
    });
    if dialect == Dialect::Perl {
        return match (parsers.next(), parsers.next()) {
            (Some(parser), None) => parser.perl(),
            _ => Err(Error::new("is several, while -P takes one; join them by |")),
        };
    }
    let body = choice(parsers.map(Parser::posix).collect::<Result<_, _>>()?);
    Ok(Pattern { body, context: None, look_back: 0, takes_longest: true })
}

fn choice(mut nodes: Vec<Node>) -> Node {
    if nodes.len() == 1 { nodes.remove(0) } else { Node::Choice(nodes) }
}

struct Parser<'a> {
    rest: &'a [u8],
    dialect: Dialect,
    ignores_case: bool,
    depth: usize,
}

impl Parser<'_> {
    fn posix(mut self) -> Result<Node, Error> {
        if self.dialect == Dialect::Fixed {
            return Ok(Node::Sequence(self.rest.iter().map(|&byte| self.literal(byte)).collect()));
        }
        let node = self.alternatives()?;
        self.end()?;
        Ok(node)
    }

    /// The engines cannot look around, but at the ends of a pattern a group does as well.
    fn perl(mut self) -> Result<Pattern, Error> {
        self.ignores_case |= self.eat("(?i)");
        let mut before = self.eat("(?<=").then(|| self.group()).transpose()?;
        let look_back = match before.as_ref().map_or((0, Some(0)), Node::lengths) {
            (least, most) if most == Some(least) => least,
            _ => return Err(Error::new(r"looks behind by no fixed length; use \K")),
        };
        let mut body = self.alternatives()?;
        let mut is_split = matches!(body, Node::Choice(_));
        if before.is_none() && self.eat(r"\K") {
            before = Some(std::mem::replace(&mut body, self.alternatives()?));
            is_split |= matches!(body, Node::Choice(_));
        }
        let after = self.eat("(?=").then(|| self.group()).transpose()?;
        let has_context = before.is_some() || after.is_some();
        if has_context && (is_split || !self.rest.is_empty()) {
            return Err(misplaced_look());
        }
        self.end()?;
        let context = [before, after].map(|node| node.unwrap_or(Node::Sequence(Vec::new())));
        Ok(Pattern {
            body,
            context: has_context.then_some(context),
            look_back,
            takes_longest: false,
        })
    }

    fn end(&self) -> Result<(), Error> {
        match self.rest {
            [] => Ok(()),
            _ if self.is_at_look() => Err(misplaced_look()),
            _ => Err(Error::new("closes a group that it never opened; -F takes plain text")),
        }
    }

    fn eat(&mut self, text: &str) -> bool {
        self.rest.strip_prefix(text.as_bytes()).map(|rest| self.rest = rest).is_some()
    }

    /// An operator, which takes a backslash in a basic pattern.
    fn operator(&self, symbol: char) -> String {
        if self.dialect == Dialect::Basic { format!(r"\{symbol}") } else { symbol.into() }
    }

    fn next(&mut self) -> Option<u8> {
        self.rest.split_off_first().copied()
    }

    fn is_at_look(&self) -> bool {
        self.dialect == Dialect::Perl
            && matches!(self.rest, [b'\\', b'K', ..] | [b'(', b'?', b'=', ..])
    }

    fn is_at_branch_end(&self) -> bool {
        let is_at = |symbol| self.rest.starts_with(self.operator(symbol).as_bytes());
        self.rest.is_empty() || is_at('|') || is_at(')') || (self.depth == 0 && self.is_at_look())
    }

    fn alternatives(&mut self) -> Result<Node, Error> {
        let mut branches = vec![self.branch()?];
        while self.eat(&self.operator('|')) {
            branches.push(self.branch()?);
        }
        Ok(choice(branches))
    }

    fn branch(&mut self) -> Result<Node, Error> {
        let mut nodes = Vec::new();
        if self.dialect == Dialect::Basic {
            nodes.extend(self.eat("^").then_some(Node::Anchor("(?m:^)")));
            nodes.extend(self.eat("*").then(|| self.literal(b'*')));
        }
        while !self.is_at_branch_end() {
            // GNU grep reads such a brace in two ways, depending on -o.
            let has_nothing = matches!(nodes.last(), None | Some(Node::Anchor(_)));
            if has_nothing && self.dialect == Dialect::Extended && self.rest.starts_with(b"{") {
                return Err(Error::new(r"has a { that follows nothing; write \{"));
            }
            let Some((least, most)) = self.repeat()? else {
                nodes.push(self.atom()?);
                continue;
            };
            let node = match nodes.pop() {
                None | Some(Node::Anchor(_)) => {
                    return Err(Error::new(
                        "repeats nothing; escape the sign, or write .* for any text",
                    ));
                }
                Some(Node::Repeat { .. }) => {
                    return Err(Error::new("repeats a repeat; use a group, or -P for a lazy .*?"));
                }
                Some(node) => node,
            };
            let is_perl = self.dialect == Dialect::Perl;
            // Engines disagree on when such a loop ends.
            if is_perl && node.lengths().0 == 0 && most != Some(1) {
                return Err(Error::new("repeats a group that can be empty"));
            }
            let is_lazy = is_perl && self.eat("?");
            nodes.push(Node::Repeat { node: Box::new(node), least, most, is_lazy });
        }
        Ok(Node::Sequence(nodes))
    }

    fn repeat(&mut self) -> Result<Option<(usize, Option<usize>)>, Error> {
        let signs = [
            ("*".into(), 0, None),
            (self.operator('+'), 1, None),
            (self.operator('?'), 0, Some(1)),
        ];
        if let Some((_, least, most)) = signs.into_iter().find(|(sign, ..)| self.eat(sign)) {
            return Ok(Some((least, most)));
        }
        let start = self.rest;
        if !self.eat(&self.operator('{')) {
            return Ok(None);
        }
        let least = self.number();
        let has_comma = self.eat(",");
        let most = if has_comma { self.number() } else { least };
        if !self.eat(&self.operator('}')) && self.dialect != Dialect::Basic {
            // As in `:{"a"`.
            self.rest = start;
            return Ok(None);
        }
        let is_closed = start[..start.len() - self.rest.len()].ends_with(b"}");
        let has_least = least.is_some() || (has_comma && self.dialect != Dialect::Perl);
        let least = least.unwrap_or(0);
        if !is_closed || !has_least || most.is_some_and(|most| most < least) {
            return Err(Error::new("has a count in braces that is not like {2} or {2,5}"));
        }
        Ok(Some((least, most)))
    }

    fn number(&mut self) -> Option<usize> {
        let digits = self.rest.iter().take_while(|byte| byte.is_ascii_digit()).count();
        let digits = str::from_utf8(self.rest.split_off(..digits)?).ok()?;
        whole_number(digits).map(|number| usize::try_from(number).unwrap_or(usize::MAX))
    }

    fn atom(&mut self) -> Result<Node, Error> {
        if self.eat(&self.operator('(')) {
            if self.dialect == Dialect::Perl && !self.eat("?:") && self.rest.starts_with(b"?") {
                return Err(misplaced_look());
            }
            return self.group();
        }
        let is_basic = self.dialect == Dialect::Basic;
        Ok(match self.next().unwrap_or_default() {
            b'.' => Node::Byte(ByteSet::default().inverse()),
            b'[' => Node::Byte(self.bracket()?),
            b'^' if !is_basic => Node::Anchor("(?m:^)"),
            b'$' if !is_basic || self.is_at_branch_end() => Node::Anchor("(?m:$)"),
            b'\\' => match self.anchor() {
                Some(anchor) => Node::Anchor(anchor),
                None => self.escape().map(|set| Node::Byte(self.cased(set)))?,
            },
            byte => self.literal(byte),
        })
    }

    /// What follows an opening parenthesis.
    fn group(&mut self) -> Result<Node, Error> {
        self.depth += 1;
        if self.depth > MAX_DEPTH {
            return Err(Error::new(format!("nests over {MAX_DEPTH} groups")));
        }
        let node = self.alternatives()?;
        self.depth -= 1;
        if !self.eat(&self.operator(')')) {
            return Err(Error::new("never closes a group; -F takes plain text"));
        }
        Ok(node)
    }

    fn anchor(&mut self) -> Option<&'static str> {
        let anchor = match (self.rest.first()?, self.dialect == Dialect::Perl) {
            (b'b', _) => r"(?:\b)",
            (b'B', _) => r"\B",
            (b'<', false) => r"\b{start}",
            (b'>', false) => r"\b{end}",
            (b'`', false) | (b'A', true) => "(?m:^)",
            (b'\'', false) | (b'z' | b'Z', true) => "(?m:$)",
            _ => return None,
        };
        self.next();
        Some(anchor)
    }

    /// What follows a backslash.
    fn escape(&mut self) -> Result<ByteSet, Error> {
        let is_perl = self.dialect == Dialect::Perl;
        let letter = self.next().ok_or_else(|| Error::new("ends with a backslash"))?;
        let set = match letter.to_ascii_lowercase() {
            b'w' => Some(ByteSet::of(|byte| byte.is_ascii_alphanumeric() || byte == b'_')),
            b's' => ByteSet::named(b"space"),
            b'd' if is_perl => ByteSet::named(b"digit"),
            _ => None,
        };
        let byte = match (letter, set) {
            (b'A'..=b'Z', Some(set)) => return Ok(set.inverse()),
            (_, Some(set)) => return Ok(set),
            (b't', _) if is_perl => b'\t',
            (b'r', _) if is_perl => b'\r',
            (b'1'..=b'9', _) => {
                return Err(Error::new("refers back to a group, and that is not supported"));
            }
            (b'K', _) if is_perl => return Err(misplaced_look()),
            _ if letter.is_ascii_alphanumeric() => {
                let why = if is_perl { "is not supported" } else { "means nothing without -P" };
                return Err(Error::new(format!(r"has \{}, and that {why}", char::from(letter))));
            }
            _ => letter,
        };
        Ok(ByteSet::of(|it| it == byte))
    }

    /// What follows an opening bracket.
    fn bracket(&mut self) -> Result<ByteSet, Error> {
        let (start, is_inverted) = (self.rest, self.eat("^"));
        let mut set = self.bracket_item()?;
        while !self.eat("]") {
            set = set.union(self.bracket_item()?);
        }
        if matches!(start[..start.len() - self.rest.len()], [b':', _, .., b':', b']']) {
            return Err(Error::new("has a class outside brackets; write it like [[:space:]]"));
        }
        Ok(if is_inverted { self.cased(set).inverse() } else { self.cased(set) })
    }

    fn bracket_item(&mut self) -> Result<ByteSet, Error> {
        let is_range = |rest: &[u8]| matches!(rest, [b'-', next, ..] if *next != b']');
        let first = self.bracket_member()?;
        if !is_range(self.rest) {
            return Ok(first);
        }
        self.next();
        match (first.only(), self.bracket_member()?.only()) {
            (Some(low), Some(high))
                if low <= high && (self.dialect == Dialect::Perl || !is_range(self.rest)) =>
            {
                Ok(ByteSet::of(|byte| (low..=high).contains(&byte)))
            }
            _ => Err(Error::new("has a range that is not like a-z; put a plain - last")),
        }
    }

    fn bracket_member(&mut self) -> Result<ByteSet, Error> {
        if let [b'[', kind @ (b':' | b'.' | b'='), rest @ ..] = self.rest {
            let end = rest.windows(2).position(|it| it == b":]").filter(|_| *kind == b':');
            let class = end.and_then(|end| Some((ByteSet::named(&rest[..end])?, end)));
            let (set, end) = class.ok_or_else(|| Error::new("has a class that is not known"))?;
            self.rest = &rest[end + 2..];
            return Ok(set);
        }
        match self.next().ok_or_else(|| Error::new("never closes a [; -F takes plain text"))? {
            b'\\' if self.dialect == Dialect::Perl => self.escape(),
            byte => Ok(ByteSet::of(|it| it == byte)),
        }
    }

    fn literal(&self, byte: u8) -> Node {
        Node::Byte(self.cased(ByteSet::of(|it| it == byte)))
    }

    fn cased(&self, set: ByteSet) -> ByteSet {
        if self.ignores_case { set.in_both_cases() } else { set }
    }
}

fn misplaced_look() -> Error {
    Error::new(
        r"goes beyond what -P has here: (?:), and around a pattern with no bare |, (?i), (?<=) or \K before and (?=) after",
    )
}
