//! What cobra's hidden `__complete` command tells about flags. It parses a command line and lists
//! the flags that may follow, without running the command.

use serde::{Deserialize, Serialize};

use crate::enrich::{Questions, ask_about_options, credit, is_known};
use crate::model::{Arity, Command, Delimiter, Kind, Opt, Origin, Program, Repeat, ValueType};
use crate::pool;

/// The placeholders by which pflag names a type. An author's own placeholder hides the type.
const TYPE_NAMES: &[&str] = &["", "string", "strings", "stringArray", "duration"];

/// Finds the required flags, and the lists, numbers and switches that hide behind a placeholder.
pub(super) fn enrich(program: &mut Program, questions: &Questions<'_>) {
    let root = &mut program.root;
    // One question saves a program without `__complete` from many. A call's are few, and each tells by itself.
    let completes = || questions.once(&"completes", || complete(questions, &[], &[]).map(|_| true));
    if !questions.is_awaited && completes().is_none() {
        return;
    }
    let hides_type = |_: &Command, option: &Opt| {
        !matches!(option.arity, Arity::Switch | Arity::Optional)
            && option.key().starts_with("--")
            && option.value.kind == Kind::String
            && option.value.choices.is_empty()
            && (!TYPE_NAMES.contains(&option.value.label.as_str())
                || option.value.delimiter == Some(Delimiter::PerhapsCsv))
    };
    let ask = |path: &[String], option: &Opt| type_of(questions, path, option.key());
    let types = ask_about_options(root, questions, "hidden type", hides_type, ask);
    types.apply(root, &Origin::Completions, Type::apply);
    mark_required(root, questions);
}

/// The answer to a command line that ends in `--`.
#[derive(Debug, PartialEq)]
struct Offer {
    flags: Vec<String>,
    /// Why the line could not be parsed, among other chatter.
    log: String,
}

impl Offer {
    /// `None` unless the last line is cobra's directive, such as `:4`.
    fn parse(stdout: &str, log: String) -> Option<Self> {
        stdout.lines().next_back()?.strip_prefix(':')?.parse::<u32>().ok()?;
        let words = stdout.lines().filter_map(|line| line.split_whitespace().next());
        let flags = words.filter(|word| word.starts_with("--"));
        Some(Self { flags: flags.map(|flag| flag.trim_end_matches('=').into()).collect(), log })
    }

    /// While a required flag is missing, cobra offers nothing else.
    fn may_be_demand(&self) -> bool {
        !self.flags.is_empty() && !self.has("--help")
    }

    fn has(&self, flag: &str) -> bool {
        self.flags.iter().any(|offered| offered == flag)
    }
}

fn complete(questions: &Questions<'_>, path: &[String], given: &[String]) -> Option<Offer> {
    let line = [&["__complete".into()], &questions.line(path)[..], given, &["--".into()]].concat();
    let printed = questions.ask(line)?;
    Offer::parse(&printed.stdout, printed.stderr)
}

/// The offer once each of `flags` has a value that most types accept.
fn complete_after<'a>(
    questions: &Questions<'_>,
    path: &[String],
    flags: impl Iterator<Item = &'a str>,
) -> Option<Offer> {
    complete(questions, path, &flags.map(|flag| format!("{flag}=1")).collect::<Vec<_>>())
}

#[derive(Serialize, Deserialize)]
enum Type {
    /// Repeats, and splits each value at commas.
    Slice,
    /// Repeats.
    Array,
    Integer,
    Switch,
}

impl Type {
    fn apply(option: &mut Opt, found: &Self) {
        match found {
            Self::Slice => {
                option.repeat = Repeat::Yes;
                option.value.delimiter = Some(Delimiter::Csv);
            }
            Self::Array => (option.repeat, option.value.delimiter) = (Repeat::Yes, None),
            Self::Integer => option.value.kind = Kind::Integer,
            Self::Switch => (option.arity, option.value) = (Arity::Switch, ValueType::default()),
        }
    }
}

/// Gives the flag a value that is neither CSV nor a number. Only lists are offered again.
fn type_of(questions: &Questions<'_>, path: &[String], flag: &str) -> Option<Type> {
    let offer = complete(questions, path, &[format!("{flag}=1\"")])?;
    let parses = |word: String| {
        complete(questions, path, &[word]).is_some_and(|offer| !offer.flags.is_empty())
    };
    let mentions = |text: &str| offer.log.contains(text);
    if mentions("in non-quoted-field") {
        Some(Type::Slice)
    } else if mentions("strconv.ParseInt") || mentions("strconv.ParseUint") {
        // pflag's own integers take any base. An author's type may take words as well.
        parses(format!("{flag}=0x1")).then_some(Type::Integer)
    } else if mentions("strconv.ParseBool") {
        parses(flag.into()).then_some(Type::Switch)
    } else if offer.may_be_demand() {
        let given = offer.flags.iter().map(String::as_str).chain([flag]);
        complete_after(questions, path, given)?.has(flag).then_some(Type::Array)
    } else {
        offer.has(flag).then_some(Type::Array)
    }
}

fn mark_required(root: &mut Command, questions: &Questions<'_>) {
    let takes_value = |option: &Opt| option.arity == Arity::One && !option.hidden && !option.global;
    let mut leaves = Vec::new();
    root.visit_mut(&mut |path, command| {
        let is_leaf = !command.is_group();
        if is_known(command) && is_leaf && command.options.iter().any(takes_value) {
            leaves.push(path.to_vec());
        }
    });
    let answers = pool::map(&leaves, |path| {
        questions.once(&("required", path), || required(questions, path)).unwrap_or_default()
    });
    for (path, flags) in leaves.iter().zip(answers) {
        let Some(command) = root.find_mut(path) else { continue };
        let mut told = false;
        for option in command.options.iter_mut().filter(|option| takes_value(option)) {
            if flags.iter().any(|flag| flag == option.key()) {
                told |= !std::mem::replace(&mut option.required, true);
            }
        }
        if told {
            credit(command, &Origin::Completions);
        }
    }
}

fn required(questions: &Questions<'_>, path: &[String]) -> Option<Vec<String>> {
    let first = complete(questions, path, &[]).filter(Offer::may_be_demand)?;
    let without = |left_out: &str| {
        let given = first.flags.iter().map(String::as_str).filter(|flag| *flag != left_out);
        complete_after(questions, path, given)
    };
    // Older versions never offer `--help`, so the first offer may have been every flag.
    without("").filter(|offer| offer.flags.iter().any(|flag| !first.has(flag)))?;
    // A group of which any one flag will do is offered in the same way.
    let is_needed = |flag: &&String| {
        first.flags.len() == 1 || without(flag).is_some_and(|offer| offer.flags == [flag.as_str()])
    };
    Some(first.flags.iter().filter(is_needed).cloned().collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_offer_ends_with_a_directive() {
        let offer = Offer::parse("--tag\tA tag\n--size=\n-t\tA tag\n:4\n", String::new()).unwrap();
        assert_eq!(offer.flags, ["--tag", "--size"]);
        assert_eq!(Offer::parse("Usage:\n--tag string\n", String::new()), None);
    }
}
