//! Built-in partial spec files, each for one popular program. They hold what no source states.

use serde::Deserialize;

use super::command::Scope;
use super::file::Spec;
use super::outline::Outline;
use super::places::Places;
use crate::model::{CommandPath, PathSet, Program, ReadTerms};
use crate::source::{Focus, Foreknown};

macro_rules! profiles {
    ($($file:literal $(| $alias:literal)*),* $(,)?) => {
        &[$((&[$file $(, $alias)*], include_str!(concat!("../../profiles/", $file, ".toml")))),*]
    };
}

/// The names of the programs that each file may be for, and its text.
const PROFILES: &[(&[&str], &str)] = profiles![
    "aws",
    "cargo",
    "curl",
    "docker",
    "ffmpeg",
    "find" | "gfind",
    "gh",
    "git",
    "grep" | "ggrep",
    "helm",
    "jq",
    "just",
    "kubectl",
    "make" | "gmake",
    "npm",
    "pip" | "pip3",
    "python" | "python3",
    "rg",
    "rsync",
    "sed" | "gsed",
    "tar" | "gtar",
    "tofu" | "terraform",
    "uv",
];
/// Divides how the program is recognised from the spec file proper.
const DIVIDER: &str = "\n# ---\n";

pub(crate) struct Profile {
    pub name: &'static str,
    /// The arguments that make the program say what it is.
    pub ask: Vec<String>,
    marks: Vec<String>,
    /// It is written in Python or for Node, but with a parser that no reader knows.
    pub has_own_parser: bool,
    spec: Spec,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
struct Heading {
    ask: Vec<String>,
    marks: Vec<String>,
    #[serde(default)]
    own_parser: bool,
}

impl Profile {
    /// The profile that a program of this name may have. Its mark decides.
    pub fn for_name(program: &str) -> Option<Self> {
        let (names, text) = PROFILES.iter().find(|(names, _)| names.contains(&program))?;
        let (heading, body) = text.split_once(DIVIDER).expect("a profile has a heading");
        let Heading { ask, marks, own_parser } =
            toml_edit::de::from_str(heading).expect("a profile's heading is valid");
        let spec = Spec::parse(names[0], body).expect("a profile is a valid spec file");
        Some(Self { name: names[0], ask, marks, has_own_parser: own_parser, spec })
    }

    /// Whether a program that answered [`ask`](Self::ask) in this way is the one meant.
    pub fn matches(&self, answer: &str) -> bool {
        self.marks.iter().any(|mark| answer.contains(mark))
    }

    pub fn foreknown(&self) -> Foreknown {
        let mut foreknown = self.spec.foreknown();
        if Outline::of(self.name).is_some() {
            foreknown.everyday = Some(Focus::default());
        }
        foreknown
    }

    /// Describes the everyday commands that `program` has not read, well enough to list them.
    pub fn outline(&self, program: &mut Program) {
        if let Some(outline) = Outline::of(self.name).filter(|_| program.fixed_path.is_empty()) {
            outline.fill(program);
        }
    }
    pub fn probe_files(&self) -> Vec<(String, String)> {
        self.spec.probe_files()
    }

    /// Applies each entry whose command `program` has and has read.
    pub fn apply(&self, program: &mut Program) {
        let scope =
            Scope { complete: false, is_profile: true, prefix: &[], excluded: &PathSet::default() };
        let mut places = Places::default();
        let mut above = ReadTerms::default();
        for entry in &self.spec.file.commands {
            let words = entry.words().unwrap_or_default();
            let Some(path) = words.strip_prefix(&program.fixed_path[..]) else {
                if program.fixed_path.starts_with(&words) {
                    entry.read.iter().for_each(|read| read.apply(&mut above));
                    if let Some(syntax) = &entry.syntax {
                        program.root.visit_mut(&mut |_, command| syntax.apply(&mut command.syntax));
                    }
                }
                continue;
            };
            program.profile_reads.extend(entry.may_read().then(|| path.into()));
            program
                .profile_destructive
                .extend((entry.destructive == Some(true)).then(|| path.into()));
            if program.root.find(path).is_some_and(|it| !it.unexplored) {
                // Only a value that no version accepts is a mistake, and a test rules those out.
                entry.apply_at(&mut program.root, &mut places, path, &scope).ok();
            } else if let Some(unread) = program.root.find_mut(path) {
                // An excluded command is never read, and its rule still follows these.
                unread.runs.extend(entry.runs());
            }
        }
        program.root.settings.read.inherit(&above);
        self.name_everyday(program);
        program.tasks = self.spec.tasks();
        program.profile = Some(self.name.to_owned());
    }

    fn name_everyday(&self, program: &mut Program) {
        let below_root = |written: &String| {
            CommandPath::parse(written).strip_prefix(&program.fixed_path[..]).map(CommandPath::from)
        };
        let paths: Vec<_> =
            self.spec.file.everyday.iter().flatten().filter_map(below_root).collect();
        for path in &paths {
            program
                .root
                .find_mut(path)
                .into_iter()
                .for_each(|it| it.settings.everyday = Some(true));
        }
        program.everyday = Some(paths).filter(|paths| !paths.is_empty());
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::{Command, Position};

    #[test]
    fn every_file_is_listed_and_valid() {
        let files = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/profiles")).unwrap();
        for path in files.map(|file| file.unwrap().path()).filter(|path| path.is_file()) {
            let profile = Profile::for_name(path.file_stem().unwrap().to_str().unwrap()).unwrap();
            assert!(!profile.matches("another program 1.0"), "{}", profile.name);
            assert_eq!(profile.spec.file.options, Default::default(), "{}", profile.name);
        }
    }

    #[test]
    fn what_a_version_lacks_is_skipped_and_the_rest_applies() {
        let option = crate::model::Opt::new(["--sandbox"], Default::default());
        let root = Command { options: vec![option], ..Command::default() };
        let mut program = Program { root, ..Program::default() };
        Profile::for_name("sed").unwrap().apply(&mut program);
        let [only] = &program.root.options[..] else { panic!("{:?}", program.root.options) };
        assert_eq!(only.position, Position::First);
    }
}
