//! Runs the program with the reader inside it.

use std::ffi::OsString;
use std::time::Duration;

use super::interpreter::Start;
use super::report::{self, Report};
use crate::model::{CommandPath, MAX_DEPTH};
use crate::process::{Answer, Attempt, Probe, Prober};
use crate::{Error, frameworks};

/// What every reader needs, and what waits for a framework to be loaded.
const SHARED_FILES: &[(&str, &str)] = reader_files![
    "python/sitecustomize.py",
    "python/cli2mcp_reader/__init__.py",
    "python/cli2mcp_reader/hooks.py",
    "python/cli2mcp_reader/report.py",
    "node/preload.cjs",
    "node/report.cjs",
];

/// Separates the words in the reader's variables.
const SEPARATOR: &str = "\x1f";
const TIMEOUT: Duration = Duration::from_secs(15);
/// A part may have hundreds of commands, and be read at low priority on a busy machine.
const PART_TIMEOUT: Duration = Duration::from_secs(60);
const MAX_BYTES: usize = 32 << 20;

/// Asks one program for reports.
pub(super) struct Reader<'a> {
    prober: &'a Prober,
    start: Start,
}

impl<'a> Reader<'a> {
    pub fn new(prober: &'a Prober, start: Start) -> Self {
        Self { prober, start }
    }

    /// Whether a command that ignored `--help` could do no harm, or the owner vouches for it.
    pub fn may_experiment(&self) -> bool {
        self.prober.may_experiment()
    }

    /// The report on the parser that answers `args --help`.
    pub fn read(&self, args: &[String]) -> Result<Report, Error> {
        self.read_with_siblings(args, &[]).map(|mut reports| reports.swap_remove(0))
    }

    /// The same, followed by as many reports as the process can give, at no further start-up cost,
    /// for `siblings` in place of the last word of `args`.
    pub fn read_with_siblings(
        &self,
        args: &[String],
        siblings: &[String],
    ) -> Result<Vec<Report>, Error> {
        self.run(&self.probe(args, siblings))
    }

    /// The report on the parser that answers `args --help`, in which these parts are filled in.
    pub fn read_parts(
        &self,
        args: &[String],
        parts: &[CommandPath],
        low_priority: bool,
    ) -> Result<Report, Error> {
        let mut probe = Probe {
            low_priority,
            timeout: PART_TIMEOUT + TIMEOUT * parts.len() as u32 / 2,
            // Each is then asked for alone.
            may_time_out: parts.len() > 1,
            ..self.probe(args, &[])
        };
        let parts: Vec<_> = parts.iter().map(ToString::to_string).collect();
        probe.env.push(("CLI2MCP_READER_PARTS".into(), parts.join(SEPARATOR).into()));
        self.run(&probe).map(|mut reports| reports.swap_remove(0))
    }

    /// The same report, in which the reader need describe no command at the top but this one.
    pub fn read_branch(&self, args: &[String], name: &str) -> Result<Report, Error> {
        let mut probe = self.probe(args, &[]);
        probe.env.push(("CLI2MCP_READER_BRANCH".into(), name.into()));
        self.run(&probe).map(|mut reports| reports.swap_remove(0))
    }

    fn run(&self, probe: &Probe) -> Result<Vec<Report>, Error> {
        let judge = |answer: &Answer| match answer.code {
            _ if report::is_in(answer) => Attempt::Succeeded,
            _ if report::was_denied(answer) => Attempt::MayNeedHome,
            Some(0) | None => Attempt::Failed,
            Some(_) => Attempt::MayNeedHome,
        };
        report::parse(&self.prober.run_or_retry_in_scratch_home(probe, judge)?)
    }

    fn probe(&self, args: &[String], siblings: &[String]) -> Probe {
        let asked = [args, &["--help".to_owned()]].concat();
        let scratch = Probe::SCRATCH;
        let list_separator = if cfg!(windows) { ";" } else { ":" };
        let mut python_path = OsString::from(format!("{scratch}/python"));
        let (executable, front) = match &self.start {
            Start::Launcher => {
                self.extend(&mut python_path, list_separator, "PYTHONPATH");
                (None, &[][..])
            }
            Start::Unisolated { python, args, .. } => (Some(python.clone()), &args[..]),
        };
        let mut node_options = format!("--require \"{scratch}/node/preload.cjs\"").into();
        self.extend(&mut node_options, " ", "NODE_OPTIONS");
        let files = frameworks::ALL.iter().flat_map(|it| it.reader).chain(SHARED_FILES);
        let mut probe = Probe {
            env: vec![
                ("PYTHONPATH".into(), python_path),
                ("NODE_OPTIONS".into(), node_options),
                // Help that is not wrapped is read more surely.
                ("COLUMNS".into(), "1000".into()),
                ("CLI2MCP_READER_ARGS".into(), asked.join(SEPARATOR).into()),
                ("CLI2MCP_READER_SIBLINGS".into(), siblings.join(SEPARATOR).into()),
                ("CLI2MCP_READER_DEPTH".into(), MAX_DEPTH.to_string().into()),
            ],
            retry_env: vec![("CLI2MCP_READER_LAST_TRY".into(), "1".into())],
            args: [front, &asked].concat(),
            executable,
            files: files.map(|&(path, text)| (path.into(), text.into())).collect(),
            timeout: TIMEOUT,
            max_bytes: MAX_BYTES,
            ..Probe::default()
        };
        if matches!(self.start, Start::Unisolated { has_safe_path: true, .. }) {
            probe.env.push(("PYTHONSAFEPATH".into(), "1".into()));
        }
        probe
    }

    /// Appends the value that the program would have had for `variable`.
    fn extend(&self, value: &mut OsString, separator: &str, variable: &str) {
        let launcher = self.prober.launcher();
        let is_given = !launcher.clear_env || launcher.env.iter().any(|(name, _)| name == variable);
        if let Some(own) = launcher.variable(variable).filter(|own| is_given && !own.is_empty()) {
            value.push(separator);
            value.push(own);
        }
    }
}
