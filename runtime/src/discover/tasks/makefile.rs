//! Reads the targets of a makefile from its text. Asking the program would run every `$(shell ...)` in it.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::{Path, PathBuf};

use super::task::{Tasks, started_by, task};
use crate::model::{Command, CommandPath};
use crate::text::is_matched;

const DEFAULT_GOAL: &str = "$(.DEFAULT_GOAL)";
const MAX_FILES: usize = 64;
const MAX_EXPANDED_WORDS: usize = 1000;

#[derive(Default)]
struct Target {
    comment: String,
    prerequisites: Vec<String>,
    recipe: Vec<String>,
}

#[derive(Default)]
struct Makefile {
    order: Vec<String>,
    targets: HashMap<String, Target>,
    phony: HashSet<String>,
    /// Every word that each variable is given anywhere.
    variables: HashMap<String, Vec<String>>,
    /// The prerequisites of rules such as `%.o: %.c`, by their pattern with `*`.
    patterns: Vec<(String, Vec<String>)>,
    /// For a name, the targets such as `$(PROGRAMS)` that may stand for it.
    references: HashMap<String, BTreeSet<String>>,
    included: Vec<PathBuf>,
}

/// An included file is named from `folder`, and `text_of` reads it.
pub(super) fn read(
    text: &str,
    folder: &Path,
    runner: &str,
    text_of: &dyn Fn(&Path) -> Option<String>,
) -> Tasks {
    let mut file = Makefile::default();
    file.read(text, folder, text_of);
    let names: HashSet<&str> = file.order.iter().map(String::as_str).collect();
    let command = |name: &String| {
        let Target { comment, prerequisites, recipe } = &file.targets[name];
        let mut command = task(name, comment);
        // The others are files that the tasks need.
        let is_task = file.phony.contains(name) || !name.contains(['.', '/', '$']);
        command.hidden = !is_task || name.starts_with('_');
        let mut needed = file.expanded(prerequisites);
        let fits = |pattern: &String| {
            needed.iter().chain([name]).any(|it| is_matched(std::slice::from_ref(pattern), it))
        };
        let by_pattern: Vec<_> = file
            .patterns
            .iter()
            .filter(|(it, _)| fits(it))
            .flat_map(|(_, more)| file.expanded(more))
            .collect();
        needed.extend(by_pattern);
        let references = needed.iter().chain([name]).filter_map(|it| file.references.get(it));
        needed.extend(references.flatten().cloned().collect::<BTreeSet<_>>());
        let needed = needed.iter().filter(|it| names.contains(it.as_str()) && *it != name);
        command.runs = needed.map(|it| CommandPath::default().child(it)).collect();
        let started =
            recipe.iter().flat_map(|line| started_by(&file.with_values(line), runner, &names));
        command.runs.extend(started);
        command
    };
    let mut commands: Vec<_> = file.order.iter().map(command).collect();
    let mut default = file.expanded(&[DEFAULT_GOAL.to_owned()]).pop();
    // A reference may stand for no target, and the next one is then the first.
    let references = file.order.iter().take_while(|name| name.contains('$')).count();
    if default.is_none() && references > 0 {
        let candidates = file.order.iter().take(references + 1);
        let runs = candidates.map(|it| CommandPath::default().child(it)).collect();
        commands.insert(0, Command { hidden: true, runs, ..task(DEFAULT_GOAL, "") });
    }
    default = default.or(commands.first().map(|first| first.name.clone()));
    Tasks { commands, default, chain: true, take_options: true, sources: file.included }
}

impl Makefile {
    fn read(&mut self, text: &str, folder: &Path, text_of: &dyn Fn(&Path) -> Option<String>) {
        let (mut comment, mut current, mut is_defining) = (Vec::new(), Vec::<String>::new(), false);
        let text = text.replace("\r\n", "\n").replace("\\\n", " ");
        for line in text.lines() {
            let mut words =
                line.split_whitespace().skip_while(|word| matches!(*word, "override" | "export"));
            match words.next() {
                Some("endef") => is_defining = false,
                _ if is_defining => {}
                _ if line.starts_with('\t') => {
                    current.iter().for_each(|name| self.target(name).recipe.push(line.to_owned()));
                }
                Some(first) if first.starts_with('#') => {
                    let remark = line.trim_start_matches([' ', '#']);
                    // `##@ Build` and `#-----` head a section.
                    comment.extend(remark.starts_with(char::is_alphanumeric).then_some(remark));
                    continue;
                }
                Some("define") => is_defining = true,
                Some("include" | "-include" | "sinclude") => {
                    let written: Vec<_> =
                        words.take_while(|it| !it.starts_with('#')).map(str::to_owned).collect();
                    for path in
                        self.expanded(&written).iter().flat_map(|name| matching(&folder.join(name)))
                    {
                        if self.included.len() < MAX_FILES && !self.included.contains(&path) {
                            self.included.push(path.clone());
                            self.read(&text_of(&path).unwrap_or_default(), folder, text_of);
                        }
                    }
                }
                Some("ifeq" | "ifneq" | "ifdef" | "ifndef" | "else" | "endif") | None => {}
                Some(first) => {
                    current = self.read_rule(line, &comment.join(" "));
                    // It often stands between a comment and its target.
                    if first.starts_with(".PHONY") {
                        continue;
                    }
                }
            }
            comment.clear();
        }
    }

    /// Returns the targets whose recipe follows.
    fn read_rule(&mut self, line: &str, above: &str) -> Vec<String> {
        let (rule, beside) = line.split_once('#').unwrap_or((line, ""));
        let (rule, recipe) = rule.split_once(';').unwrap_or((rule, ""));
        if let Some((name, value)) = split_outside_references(rule, '=') {
            let name = name
                .trim_end_matches([':', '?', '+', ' ', '\t'])
                .rsplit(' ')
                .next()
                .unwrap_or_default();
            self.variables
                .entry(name.to_owned())
                .or_default()
                .extend(value.split_whitespace().map(str::to_owned));
            return Vec::new();
        }
        let Some((targets, rest)) = split_outside_references(rule, ':') else { return Vec::new() };
        let rest = rest.trim_start_matches(':').replace('|', " ");
        let needed = || rest.split_whitespace().map(str::to_owned);
        if targets.trim() == ".PHONY" {
            self.phony.extend(needed());
        }
        let patterns = targets.split_whitespace().filter(|it| it.contains('%'));
        self.patterns.extend(patterns.map(|it| (it.replace('%', "*"), needed().collect())));
        let words: Vec<_> = targets.split_whitespace().map(str::to_owned).collect();
        // After a `$`, as in `$(sort a b)`, nothing tells what is a name.
        let (plain, computed) =
            words.split_at(words.iter().take_while(|name| !name.contains('$')).count());
        // The first reference becomes a hidden target, which holds the rule for them all.
        let names: Vec<_> = (plain.iter().chain(computed.first()))
            .filter(|name| !name.starts_with(['.', '-']) && !name.contains(['%', '&']))
            .cloned()
            .collect();
        for name in self.expanded(computed) {
            self.references.entry(name).or_default().insert(computed[0].clone());
        }
        let comment = Some(beside.trim_start_matches('#').trim())
            .filter(|it| !it.is_empty())
            .unwrap_or(above);
        for name in &names {
            let target = self.target(name);
            target.prerequisites.extend(needed());
            target.recipe.push(recipe.to_owned());
            if target.comment.is_empty() {
                comment.clone_into(&mut target.comment);
            }
        }
        names
    }

    /// The names that `words` may stand for, through variables that are plainly named.
    fn expanded(&self, words: &[String]) -> Vec<String> {
        let (mut open, mut names): (Vec<_>, _) = (words.iter().rev().collect(), Vec::new());
        for _ in 0..words.len() + MAX_EXPANDED_WORDS {
            let Some(word) = open.pop() else { break };
            match word.strip_prefix('$') {
                Some(reference) => {
                    let value = self.variables.get(reference.trim_matches(['(', ')', '{', '}']));
                    open.extend(value.into_iter().flatten().rev().take(MAX_EXPANDED_WORDS));
                }
                None => names.push(word.trim_start_matches("./").to_owned()),
            }
        }
        names
    }

    /// `line` with what each variable may hold after its reference.
    fn with_values(&self, line: &str) -> String {
        let with_value = |word: &str| match word.starts_with('$') {
            true => format!("{word} {}", self.expanded(&[word.to_owned()]).join(" ")),
            false => word.to_owned(),
        };
        line.split_whitespace().map(with_value).collect::<Vec<_>>().join(" ")
    }

    fn target(&mut self, name: &str) -> &mut Target {
        self.targets.entry(name.to_owned()).or_insert_with(|| {
            self.order.push(name.to_owned());
            Target::default()
        })
    }
}

/// Splits at the first `sign` that is in no `$(...)`.
fn split_outside_references(line: &str, sign: char) -> Option<(&str, &str)> {
    let mut depth = 0;
    let at = line.find(|c| {
        depth += i32::from("({".contains(c)) - i32::from(")}".contains(c));
        c == sign && depth <= 0
    })?;
    Some((&line[..at], &line[at + 1..]))
}

/// The files that a `*` in the last name of `path` stands for, after their folder, which changes with them.
fn matching(path: &Path) -> Vec<PathBuf> {
    let pattern = [path.file_name().unwrap_or_default().to_string_lossy().into_owned()];
    let Some(folder) = path.parent().filter(|_| pattern[0].contains('*')) else {
        return vec![path.to_owned()];
    };
    let entries = folder.read_dir().into_iter().flatten().flatten();
    let fitting = entries.filter(|it| is_matched(&pattern, &it.file_name().to_string_lossy()));
    let mut paths: Vec<_> = fitting.map(|it| it.path()).chain([folder.to_owned()]).collect();
    paths.sort();
    paths
}
