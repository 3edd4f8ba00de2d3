//! Options that a caller may not set, and every spelling that might reach one.

use std::collections::BTreeSet;

use crate::model::{
    Command, CommandPath, Opt, ParsedLine, TokenKind, declared, is_flag, is_opaque, is_short,
    takes_values, tokens, up_to_colon,
};

/// One `--deny-option` rule, or a flag among the fixed arguments.
#[derive(Clone, Debug)]
pub(crate) struct Denial {
    /// The command at and below which it holds; empty for the whole program.
    pub path: CommandPath,
    pub flag: String,
    /// It concerns the root's own option, and not a subcommand's of the same spelling.
    pub root_only: bool,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Denials(pub Vec<Denial>);

impl Denial {
    /// Whether it holds for the last command of `chain`, or for the one that this runs by default.
    fn covers(&self, chain: &[&Command]) -> bool {
        let default = chain.last().and_then(|command| command.default_command());
        let mut names = chain[1..].iter().copied().chain(default).map(|command| &command.name);
        self.path.iter().all(|word| names.next() == Some(word))
    }
}

impl Denials {
    /// Whether `option`, declared at `depth`, is ruled out for the last command of `chain`.
    pub fn denies(&self, chain: &[&Command], depth: usize, option: &Opt) -> bool {
        // A long flag that a subcommand declares again would override a fixed or pinned one.
        let mut above = chain[..depth].iter().flat_map(|command| &command.options);
        let is_shared = |flag: &str| !is_short(flag) && option.spellings().any(|own| own == flag);
        if above.any(|it| it.pinned.is_some() && !it.local && it.spellings().any(is_shared)) {
            return true;
        }
        let is_ruled_out = |other: &Opt| {
            other.pinned.is_some() || (!other.sets_others && self.denies(chain, depth, other))
        };
        if option.sets_others && chain[depth].options.iter().any(is_ruled_out) {
            return true;
        }
        self.0.iter().any(|denial| {
            let reaches = !denial.root_only || depth == 0 || !is_short(&denial.flag);
            reaches && denial.covers(chain) && option.spellings().any(|flag| flag == denial.flag)
        })
    }

    /// Whether a `--deny-option` rule holds for the last command of `chain`, or for one below it.
    pub fn has_rule_within(&self, chain: &[&Command]) -> bool {
        let is_on_the_way = |denial: &Denial| {
            denial.path.iter().zip(&chain[1..]).all(|(word, it)| *word == it.name)
        };
        self.0.iter().any(|denial| !denial.root_only && is_on_the_way(denial))
    }

    /// The first suspect word, by its index, that might set a denied or pinned option, with that option.
    ///
    /// A word counts wherever it stands. Only the program knows for certain which words are values.
    pub fn first_breach<'w>(
        &self,
        line: &ParsedLine<'_>,
        words: &'w [String],
        is_suspect: impl Fn(usize) -> bool,
    ) -> Option<(&'w str, String)> {
        let banned = self.banned(line);
        let first = banned.first()?;
        if let Some((at, flag)) =
            set_by_place(line, words, &banned).filter(|(at, _)| is_suspect(*at))
        {
            return Some((&words[at], flag.to_owned()));
        }
        let mut banned_at_end = banned.clone();
        banned_at_end.retain(|flag| !self.is_reused(&line.chain, flag));
        words.iter().enumerate().filter(|(index, _)| is_suspect(*index)).find_map(
            |(index, word)| {
                let chain = line.chain_at(index);
                let is_sure = line.doubt.is_none_or(|doubt| index < doubt);
                let reached = if is_opaque(&line.chain, word) {
                    Some(first)
                } else if line.doubt.is_none() && chain.len() == line.chain.len() {
                    reached(&banned_at_end, chain, word)
                } else {
                    reached(&banned, if is_sure { chain } else { &[] }, word)
                };
                reached.map(|flag| (word.as_str(), flag.clone()))
            },
        )
    }

    /// Whether `flag` is a bare letter of the root's to which the last command gives its own meaning.
    fn is_reused(&self, chain: &[&Command], flag: &str) -> bool {
        let leaf = chain.len() - 1;
        let mut uses = chain.iter().filter_map(|command| command.option(flag));
        is_short(flag)
            && chain[0].option(flag).is_some_and(|option| !option.global && option.flags == [flag])
            && chain[leaf].option(flag).is_some_and(|option| !self.denies(chain, leaf, option))
            && chain[leaf].subcommands.is_empty()
            && uses.all(|option| option.pinned.is_none())
    }

    /// Every spelling of every option that is ruled out for a command that the line may select.
    fn banned(&self, line: &ParsedLine<'_>) -> BTreeSet<String> {
        let mut banned = BTreeSet::new();
        let command = line.command();
        if command.unexplored {
            // Its own letters are unknown; those that its relatives use are the best guide.
            self.gather(&mut vec![line.chain[0]], true, &mut banned);
        }
        let may_go_deeper = line.doubt.is_some() || command.default_subcommand.is_some();
        self.gather(&mut line.chain.clone(), may_go_deeper, &mut banned);
        banned
    }

    fn gather(&self, chain: &mut Vec<&Command>, descend: bool, banned: &mut BTreeSet<String>) {
        banned.extend(
            self.0.iter().filter(|denial| denial.covers(chain)).map(|denial| denial.flag.clone()),
        );
        for (depth, command) in chain.iter().enumerate() {
            for option in &command.options {
                if option.pinned.is_some() || self.denies(chain, depth, option) {
                    banned.extend(option.spellings().map(str::to_owned));
                }
            }
        }
        if descend {
            for sub in &chain[chain.len() - 1].subcommands {
                chain.push(sub);
                self.gather(chain, true, banned);
                chain.pop();
            }
        }
    }
}

/// The index of a plain word past the command's positionals, with the banned option that it may set.
fn set_by_place<'a>(
    line: &ParsedLine<'a>,
    words: &[String],
    banned: &BTreeSet<String>,
) -> Option<(usize, &'a str)> {
    let command = line.command();
    let option = command.options.iter().find(|it| it.by_place && banned.contains(it.key()))?;
    let operands = tokens(&line.chain, words, *line.starts.last()?)
        .filter(|it| matches!(it.kind, TokenKind::Operand));
    // A positional may have a flag of its own, so all plain words are in doubt beside an unknown one.
    let has_unknown = tokens(&line.chain, words, *line.starts.last()?)
        .any(|it| matches!(it.kind, TokenKind::Unknown));
    let places = if has_unknown { 0 } else { command.positionals.len() };
    Some((operands.skip(places).last()?.at, option.key()))
}
/// The banned flag that some parser would take `word` for. `chain` is empty where it is not known.
pub(super) fn reached<'b>(
    banned: &'b BTreeSet<String>,
    chain: &[&Command],
    word: &str,
) -> Option<&'b String> {
    if !is_flag(word) || word == "--" {
        return None;
    }
    let name = word.split_once('=').map_or(word, |(name, _)| name);
    if let Some(flag) = banned.get(name).or_else(|| banned.get(up_to_colon(word)?)) {
        return Some(flag);
    }
    if declared(chain, name).is_some() {
        return None;
    }
    let in_bundle = || {
        for letter in word.strip_prefix('-').filter(|rest| !rest.starts_with('-'))?.chars() {
            let flag = format!("-{letter}");
            let rest_is_value = declared(chain, &flag)
                .is_some_and(|option| takes_values(option, &flag))
                && chain.last().is_some_and(|command| command.syntax.short_attaches);
            if banned.contains(&flag) || rest_is_value || letter == '=' {
                return banned.get(&flag);
            }
        }
        None
    };
    in_bundle().or_else(|| banned.iter().find(|flag| is_variant(name, flag)))
}

/// Whether `name` is `flag` abbreviated, negated, in another case or with other dashes.
fn is_variant(name: &str, flag: &str) -> bool {
    let bare = |text: &str| text.trim_start_matches('-').to_owned();
    let (name, flag) = (bare(name), bare(flag));
    // Some parsers read `--force.x` as a field of `--force`.
    let stem = name.split('.').next().unwrap_or_default();
    let positive = stem.strip_prefix("no-").or_else(|| stem.strip_prefix("no")).unwrap_or(stem);
    if flag.chars().count() == 1 {
        return stem == flag || positive == flag;
    }
    let fold = |text: &str| text.replace(['-', '_'], "").to_lowercase();
    let targets = [fold(&flag), fold(flag.strip_prefix("no-").unwrap_or(&flag))];
    let abbreviates =
        |text: String| !text.is_empty() && targets.iter().any(|t| t.starts_with(&text));
    abbreviates(fold(stem)) || abbreviates(fold(positive))
}
