//! A pattern as a tree, whichever dialect it was written in.

use std::fmt;

use super::byte_set::ByteSet;
use crate::Error;

pub(super) enum Node {
    Byte(ByteSet),
    /// A place, such as `\b`, in the engines' syntax.
    Anchor(&'static str),
    Sequence(Vec<Node>),
    Choice(Vec<Node>),
    Repeat {
        node: Box<Node>,
        least: usize,
        most: Option<usize>,
        is_lazy: bool,
    },
}

/// What a match must span.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Extent {
    Any,
    Word,
    Line,
}

pub(super) struct Pattern {
    pub body: Node,
    /// What must come before and after the body without being part of the match, as in `a\Kb(?=c)`.
    pub context: Option<[Node; 2]>,
    /// How far what comes before may reach into an earlier match.
    pub look_back: usize,
    /// POSIX takes the longest match at a place, and Perl the first that it finds.
    pub takes_longest: bool,
}

impl Pattern {
    pub fn within(self, extent: Extent) -> Result<Self, Error> {
        let (start, end) = match extent {
            Extent::Any => return Ok(self),
            Extent::Word => (r"\b{start-half}", r"\b{end-half}"),
            Extent::Line => ("(?m:^)", "(?m:$)"),
        };
        if self.context.is_some() {
            return Err(Error::new("looks around, and so cannot have -w or -x"));
        }
        let body = Node::Sequence(vec![Node::Anchor(start), self.body, Node::Anchor(end)]);
        Ok(Self { body, ..self })
    }
}

impl Node {
    /// How many places it has once its repeats are written out.
    pub fn size(&self) -> usize {
        match self {
            Self::Byte(_) | Self::Anchor(_) => 1,
            Self::Sequence(nodes) | Self::Choice(nodes) => {
                nodes.iter().map(Self::size).fold(1, usize::saturating_add)
            }
            Self::Repeat { node, least, most, .. } => {
                node.size().saturating_mul(most.unwrap_or(*least).max(1))
            }
        }
    }

    /// The fewest bytes that it matches, and the most if there is a limit.
    pub fn lengths(&self) -> (usize, Option<usize>) {
        let join =
            |nodes: &[Self], least: fn(usize, usize) -> usize, most: fn(usize, usize) -> usize| {
                let both = |a: (_, Option<_>), b: (_, _)| {
                    (least(a.0, b.0), a.1.zip(b.1).map(|(a, b)| most(a, b)))
                };
                nodes.iter().map(Self::lengths).reduce(both).unwrap_or((0, Some(0)))
            };
        match self {
            Self::Byte(_) => (1, Some(1)),
            Self::Anchor(_) => (0, Some(0)),
            Self::Sequence(nodes) => join(nodes, usize::saturating_add, usize::saturating_add),
            Self::Choice(nodes) => join(nodes, usize::min, usize::max),
            Self::Repeat { node, least, most, .. } => {
                let (short, long) = node.lengths();
                (short.saturating_mul(*least), long.zip(*most).map(|(a, b)| a.saturating_mul(b)))
            }
        }
    }

    /// Whether the first match that an engine finds may not be the longest, as for `a|ab`.
    pub fn has_choice(&self) -> bool {
        match self {
            Self::Byte(_) | Self::Anchor(_) => false,
            Self::Sequence(nodes) => nodes.iter().any(Self::has_choice),
            Self::Choice(_) => true,
            Self::Repeat { node, .. } => !matches!(**node, Self::Byte(_)),
        }
    }

    /// Texts in lower case, of which every match holds one.
    #[cfg(any(test, not(feature = "wrap")))]
    pub fn needles(&self) -> Vec<Vec<u8>> {
        let letter = |node: &Self| if let Self::Byte(set) = node { set.letter() } else { None };
        match self {
            Self::Choice(nodes) => nodes.iter().flat_map(Self::needles).collect(),
            Self::Sequence(nodes) => {
                let runs = nodes.split(|node| letter(node).is_none());
                let runs = runs.map(|run| vec![run.iter().filter_map(letter).collect()]);
                let shortest = |texts: &Vec<Vec<u8>>| texts.iter().map(Vec::len).min();
                runs.chain(nodes.iter().map(Self::needles)).max_by_key(shortest).unwrap_or_default()
            }
            _ => vec![Vec::new()],
        }
    }
}

/// In the syntax that the engines share.
impl fmt::Display for Node {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Byte(set) => set.fmt(out),
            Self::Anchor(anchor) => out.write_str(anchor),
            Self::Sequence(nodes) => nodes.iter().try_for_each(|node| node.fmt(out)),
            Self::Choice(nodes) => {
                write!(out, "(?:{})", Vec::from_iter(nodes.iter().map(Self::to_string)).join("|"))
            }
            Self::Repeat { node, least, most, is_lazy } => {
                let most = most.map(|most| most.to_string()).unwrap_or_default();
                write!(out, "(?:{node}){{{least},{most}}}{}", if *is_lazy { "?" } else { "" })
            }
        }
    }
}
