//! Reads the targets of a makefile from its text. Asking the program would run every `$(shell ...)` in it.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use super::task::{Tasks, started_by, task};
use crate::model::CommandPath;

const MAX_FILES: usize = 64;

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
    default_goal: Option<String>,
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
        let is_task = file.phony.contains(name) || !name.contains(['.', '/']);
        command.hidden = !is_task || name.starts_with('_');
        let needed = prerequisites.iter().filter(|it| names.contains(it.as_str()));
        command.runs = needed.map(|it| CommandPath::default().child(it)).collect();
        command.runs.extend(recipe.iter().flat_map(|line| started_by(line, runner, &names)));
        command
    };
    let commands = file.order.iter().map(command).collect();
    let default = file.default_goal.or(file.order.first().cloned());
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
                    for path in
                        words.take_while(|it| !it.starts_with('#')).map(|name| folder.join(name))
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
        if let Some((name, value)) = rule.split_once('=') {
            if name.trim_end_matches([':', '?', ' ', '\t']) == ".DEFAULT_GOAL" {
                self.default_goal = Some(value.trim().to_owned());
            }
            return Vec::new();
        }
        let Some((targets, rest)) = rule.split_once(':') else { return Vec::new() };
        let needed = || rest.trim_start_matches(':').split_whitespace().map(str::to_owned);
        if targets.trim() == ".PHONY" {
            self.phony.extend(needed());
        }
        // After a `$`, as in `$(info a: b)`, nothing tells what is a name.
        let plain = targets.split_whitespace().take_while(|name| !name.contains('$'));
        let names: Vec<_> = plain
            .filter(|name| !name.starts_with(['.', '-']) && !name.contains(['%', '&']))
            .map(str::to_owned)
            .collect();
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

    fn target(&mut self, name: &str) -> &mut Target {
        self.targets.entry(name.to_owned()).or_insert_with(|| {
            self.order.push(name.to_owned());
            Target::default()
        })
    }
}
