//! `--audit`: one line of JSON for each call or refusal, with secrets masked.

mod pending;

use std::fs::{File, OpenOptions};
use std::io::Write;
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use serde_json::{Value, json};

use crate::Error;
use crate::config::ServerSettings;
use crate::secrets::Redactor;
use crate::text::CharBoundary;
use crate::toolbox::{Arguments, Outcome};
use pending::Pending;

const MAX_TEXT_BYTES: usize = 2000;

pub(super) struct Audit {
    file: File,
    redactor: Arc<Redactor>,
    pending: Pending,
}

/// What is written of one call. Its secrets are masked already, but for those of `--redact-env`.
#[derive(Default)]
pub(super) struct Record {
    pub tool: String,
    pub arguments: Arguments,
    pub argv: Option<Vec<String>>,
    /// Why it was refused.
    pub reason: Option<String>,
}

impl Audit {
    pub fn open(settings: &ServerSettings) -> Result<Option<Self>, Error> {
        let Some(path) = &settings.audit else { return Ok(None) };
        let mut how = OpenOptions::new();
        how.append(true).create(true);
        #[cfg(unix)]
        std::os::unix::fs::OpenOptionsExt::mode(&mut how, 0o600);
        let file = how.open(path).map_err(|error| {
            Error::new(format!("cannot open the audit file {}: {error}", path.display()))
                .hint("name a file in a folder that exists and that you may write to")
        })?;
        let pending = Pending::new(&file).map_err(|error| {
            Error::new(format!("--audit cannot keep a record of running calls: {error}"))
                .hint("it needs /bin/sh and a temporary folder that you may write to")
        })?;
        Ok(Some(Self { file, pending, redactor: settings.redactor.clone() }))
    }

    /// Leaves the line that is to be written if the server dies while the call runs.
    pub fn begin(&self, call: u64, record: &Record) {
        report(self.pending.set(call, Some(self.line(record, Outcome::Interrupted, None))));
    }

    pub fn end(&self, call: u64, record: &Record, outcome: Outcome, took: Duration) {
        // One write to a file opened for appending, so that several servers can share it.
        report((&self.file).write_all(self.line(record, outcome, Some(took)).as_bytes()));
        report(self.pending.set(call, None));
    }

    fn line(&self, record: &Record, outcome: Outcome, took: Option<Duration>) -> String {
        let Record { tool, arguments, argv, reason } = record;
        let mut line = json!({"tool": tool, "arguments": arguments});
        if let Some(reason) = reason {
            line["reason"] = reason.as_str().into();
        }
        let mut line = self.redactor.value(line);
        shorten(&mut line);
        // The words that ran are never cut, or padding would hide the rest.
        if let Some(argv) = argv {
            line["argv"] = self.redactor.value(json!(argv));
        }
        line["outcome"] = json!(outcome);
        line["time"] =
            json!(SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_millis() as f64 / 1000.0);
        if let Some(took) = took {
            line["duration_ms"] = json!(took.as_millis());
        }
        format!("{line}\n")
    }
}

fn report(written: std::io::Result<()>) {
    if let Err(error) = written {
        eprintln!("error: cannot write to the audit file: {error}");
    }
}

fn shorten(value: &mut Value) {
    match value {
        Value::String(text) if text.len() > MAX_TEXT_BYTES => {
            *text = format!(
                "{}... ({} bytes)",
                &text[..text.boundary_before(MAX_TEXT_BYTES)],
                text.len()
            );
        }
        Value::Array(items) => items.iter_mut().for_each(shorten),
        Value::Object(fields) => fields.values_mut().for_each(shorten),
        _ => {}
    }
}
