//! `-v`: says on stderr what is probed, chosen and run.
//!
//! An app that derives may have a `tracing` subscriber of its own, so this installs none.

use std::io::Write;
use std::sync::{Arc, OnceLock};
use std::time::Instant;

use crate::secrets::Redactor;
use crate::text::visible;

/// Any value but nothing and `0` turns the log on, as `-v` does.
const VARIABLE: &str = "CLI2MCP_LOG";

struct Log {
    started: Instant,
    redactor: Arc<Redactor>,
}

static LOG: OnceLock<Log> = OnceLock::new();

/// Turns the log on for the rest of the process, if `verbose` or the variable says so.
pub(crate) fn start_log(verbose: bool, redactor: &Arc<Redactor>) {
    if verbose || std::env::var_os(VARIABLE).is_some_and(|value| !value.is_empty() && value != "0")
    {
        LOG.get_or_init(|| Log { started: Instant::now(), redactor: redactor.clone() });
    }
}

/// Writes one line. The values of `--redact-env` are masked here; a command line must come masked.
pub(crate) fn log(message: impl FnOnce() -> String) {
    if let Some(Log { started, redactor }) = LOG.get() {
        let message = visible(&redactor.text(&message())).replace('\n', "\\n");
        let line = format!("cli2mcp {:7.3}s {message}\n", started.elapsed().as_secs_f64());
        // One write, so that the lines of parallel probes do not mix.
        std::io::stderr().write_all(line.as_bytes()).ok();
    }
}
