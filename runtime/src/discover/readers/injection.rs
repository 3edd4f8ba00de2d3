//! Runs the program with the reader inside it.

use std::ffi::OsString;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use super::interpreter::Start;
use super::report::{self, Report};
use crate::process::{Launcher, Probe, Prober};

macro_rules! embedded {
    ($($path:literal),* $(,)?) => { &[$(($path, include_str!(concat!("../../../readers/", $path)))),*] };
}

const SOURCES: &[(&str, &str)] = embedded![
    "python/sitecustomize.py",
    "python/cli2mcp_reader/__init__.py",
    "python/cli2mcp_reader/argparse_actions.py",
    "python/cli2mcp_reader/argparse_commands.py",
    "python/cli2mcp_reader/argparse_hook.py",
    "python/cli2mcp_reader/click_commands.py",
    "python/cli2mcp_reader/click_hook.py",
    "python/cli2mcp_reader/click_parameters.py",
    "python/cli2mcp_reader/hooks.py",
    "python/cli2mcp_reader/optparse_commands.py",
    "python/cli2mcp_reader/optparse_hook.py",
    "python/cli2mcp_reader/report.py",
    "node/commander-commands.cjs",
    "node/commander-hook.cjs",
    "node/commander-values.cjs",
    "node/preload.cjs",
    "node/report.cjs",
    "node/yargs-commands.cjs",
    "node/yargs-hook.cjs",
    "node/yargs-options.cjs",
];

/// Separates the words in the reader's variables.
const SEPARATOR: &str = "\x1f";
const TIMEOUT: Duration = Duration::from_secs(15);
const MAX_BYTES: usize = 32 << 20;

/// Asks one program for reports.
pub(super) struct Reader<'a> {
    prober: &'a Prober,
    launcher: &'a Launcher,
    start: Start,
    needs_scratch_home: AtomicBool,
}

impl<'a> Reader<'a> {
    pub fn new(prober: &'a Prober, launcher: &'a Launcher, start: Start) -> Self {
        Self { prober, launcher, start, needs_scratch_home: AtomicBool::new(false) }
    }

    /// Whether a command that ignored `--help` could do no harm, or the owner vouches for it.
    pub fn may_experiment(&self) -> bool {
        self.prober.is_sandboxed() || self.prober.is_trusted()
    }

    /// The report on the parser that answers `args --help`.
    pub fn read(&self, args: &[String]) -> Result<Report, String> {
        self.read_with_siblings(args, &[]).map(|mut reports| reports.swap_remove(0))
    }

    /// The same, followed by as many reports as the process can give, at no further start-up cost,
    /// for `siblings` in place of the last word of `args`.
    pub fn read_with_siblings(
        &self,
        args: &[String],
        siblings: &[String],
    ) -> Result<Vec<Report>, String> {
        let mut probe = self.probe(args, siblings);
        let answer = self.prober.run(&probe)?;
        let reports = report::parse(&answer);
        let may_have_failed_to_write = answer.code.is_some_and(|code| code != 0);
        if reports.is_ok() || probe.scratch_home || !may_have_failed_to_write {
            return reports;
        }
        probe.scratch_home = true;
        probe.env.push(("CLI2MCP_READER_LAST_TRY".into(), "1".into()));
        let again = report::parse(&self.prober.run(&probe)?);
        self.needs_scratch_home.fetch_or(again.is_ok(), Ordering::Relaxed);
        again.or(reports)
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
            Start::Unisolated { python, args } => (Some(python.clone()), &args[..]),
        };
        // Node reads backslashes inside quotes as escapes.
        let quote = if cfg!(windows) { "" } else { "\"" };
        let mut node_options = format!("--require {quote}{scratch}/node/preload.cjs{quote}").into();
        self.extend(&mut node_options, " ", "NODE_OPTIONS");
        Probe {
            env: vec![
                ("PYTHONPATH".into(), python_path),
                ("NODE_OPTIONS".into(), node_options),
                // Help that is not wrapped is read more surely.
                ("COLUMNS".into(), "1000".into()),
                ("CLI2MCP_READER_ARGS".into(), asked.join(SEPARATOR).into()),
                ("CLI2MCP_READER_SIBLINGS".into(), siblings.join(SEPARATOR).into()),
            ],
            args: [front, &asked].concat(),
            executable,
            files: SOURCES.iter().map(|&(path, text)| (path.into(), text.into())).collect(),
            scratch_home: self.needs_scratch_home.load(Ordering::Relaxed),
            timeout: TIMEOUT,
            may_time_out: false,
            in_empty_folder: false,
            isolated: None,
            max_bytes: MAX_BYTES,
        }
    }

    /// Appends the value that the program would have had for `variable`.
    fn extend(&self, value: &mut OsString, separator: &str, variable: &str) {
        let launcher = self.launcher;
        let is_given = !launcher.clear_env || launcher.env.iter().any(|(name, _)| name == variable);
        if let Some(own) = launcher.variable(variable).filter(|own| is_given && !own.is_empty()) {
            value.push(separator);
            value.push(own);
        }
    }
}
