//! Prints for a person or a script.

use std::io::{IsTerminal, Write};
use std::process::ExitCode;

use crate::toolbox::{Content, Reply};

/// Prints to standard output, where a reader that has left (`| head`) is no error.
pub(super) fn print(text: &str) {
    let mut out = std::io::stdout().lock();
    let _ = out.write_all(text.as_bytes()).and_then(|()| out.flush());
}

/// Prints a reply for a person or a script, and gives the status to exit with.
pub fn print_reply(reply: &Reply) -> ExitCode {
    let mut out: Box<dyn Write> = if reply.is_error {
        Box::new(std::io::stderr().lock())
    } else {
        Box::new(std::io::stdout().lock())
    };
    let wants_bytes = reply.content.len() == 1 && !std::io::stdout().is_terminal();
    for block in &reply.content {
        let _ = match block {
            Content::Text(text) if text.is_empty() || text.ends_with('\n') => write!(out, "{text}"),
            Content::Text(text) => writeln!(out, "{text}"),
            Content::Image { bytes, .. } if wants_bytes => out.write_all(bytes),
            Content::Image { bytes, mime_type } => {
                writeln!(out, "[{mime_type}, {} bytes]", bytes.len())
            }
        };
    }
    let _ = out.flush();
    if reply.is_error { ExitCode::FAILURE } else { ExitCode::SUCCESS }
}
