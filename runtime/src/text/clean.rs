//! Removing what only a terminal understands.
//!
//! A terminal parser would do the wrong thing here: it drops bytes that are not UTF-8, and lets one
//! unterminated sequence swallow all that follows.

const ESCAPE: u8 = 0x1b;
const BACKSPACE: u8 = 0x08;
const BELL: u8 = 0x07;

/// A longer line is data, not something being redrawn, and is passed on in pieces.
const MAX_HELD_LINE_BYTES: usize = 16 << 10;

/// The text of `bytes`, without escape sequences and overstrike. Line ends are kept, and bytes
/// that are not UTF-8 become U+FFFD.
pub fn clean(bytes: &[u8]) -> String {
    let (mut cleaner, mut text) = (Cleaner::new(false), Vec::new());
    cleaner.push(bytes, &mut text);
    text.extend_from_slice(cleaner.open_line());
    String::from_utf8_lossy(&text).into_owned()
}

#[derive(Clone, Copy, PartialEq)]
enum State {
    Text,
    /// After ESC.
    Escape,
    /// After ESC and an intermediate byte, as in `ESC ( B`.
    Intermediate,
    /// After `ESC [`, with the first parameter so far.
    Control(u8),
    /// In a title, a hyperlink or the like, which ends with BEL or `ESC \`.
    String,
}

/// Cleans a stream that arrives in pieces.
pub(crate) struct Cleaner {
    collapse_redraws: bool,
    state: State,
    line: Vec<u8>,
    /// The cursor went back to the margin, so the next text replaces the line.
    returned: bool,
    /// What the last backspace took away, if nothing has come since.
    struck: Vec<u8>,
}

impl Cleaner {
    pub(crate) fn new(collapse_redraws: bool) -> Self {
        let (line, struck) = (Vec::new(), Vec::new());
        Self { collapse_redraws, state: State::Text, line, returned: false, struck }
    }

    /// The line that is still being written, and may yet change.
    pub(crate) fn open_line(&self) -> &[u8] {
        &self.line
    }

    /// Appends to `settled` the text that can no longer change.
    pub(crate) fn push(&mut self, mut bytes: &[u8], settled: &mut Vec<u8>) {
        while let Some((&byte, rest)) = bytes.split_first() {
            let special = |byte: &u8| matches!(*byte, ESCAPE | BACKSPACE | b'\r' | b'\n');
            if self.state != State::Text {
                if self.continue_sequence(byte) {
                    bytes = rest;
                }
            } else if special(&byte) {
                self.control(byte, settled);
                bytes = rest;
            } else {
                let (text, rest) =
                    bytes.split_at(bytes.iter().position(special).unwrap_or(bytes.len()));
                self.print(text);
                bytes = rest;
            }
            if self.line.len() > MAX_HELD_LINE_BYTES {
                // The end stays, in case a backspace follows.
                settled.extend(self.line.drain(..self.line.len() - char::MAX.len_utf8()));
            }
        }
    }

    fn print(&mut self, mut text: &[u8]) {
        if std::mem::take(&mut self.returned) {
            self.line.clear();
        }
        // An underscore struck over a letter underlines it.
        if let (false, Some(rest)) = (self.struck.is_empty(), text.strip_prefix(b"_")) {
            self.line.append(&mut self.struck);
            text = rest;
        }
        self.struck.clear();
        self.line.extend_from_slice(text);
    }

    fn control(&mut self, byte: u8, settled: &mut Vec<u8>) {
        self.struck.clear();
        match byte {
            ESCAPE => self.state = State::Escape,
            BACKSPACE => {
                let last = self.line.iter().rposition(|&byte| !continues_character(byte));
                self.struck = self.line.split_off(last.unwrap_or(0));
            }
            b'\r' if self.collapse_redraws => self.returned = true,
            b'\r' => self.line.push(byte),
            _ => {
                self.returned = false;
                settled.append(&mut self.line);
                settled.push(byte);
            }
        }
    }

    /// Returns whether `byte` belongs to the sequence. If not, the sequence was malformed.
    fn continue_sequence(&mut self, byte: u8) -> bool {
        let (next, consumed) = match (self.state, byte) {
            (_, ESCAPE) => (State::Escape, true),
            (_, b'\n') => (State::Text, false),
            (State::String, BELL) => (State::Text, true),
            (State::String, _) => (State::String, true),
            (State::Escape, b'[') => (State::Control(0), true),
            (State::Escape, b']' | b'P' | b'X' | b'^' | b'_') => (State::String, true),
            (State::Control(first), b'0'..=b'9') => {
                (State::Control(first.saturating_mul(10).saturating_add(byte - b'0')), true)
            }
            (State::Control(_), b' '..=b'?') => (self.state, true),
            (State::Control(first), b'@'..=b'~') => {
                self.redraw(byte, first);
                (State::Text, true)
            }
            (_, b' '..=b'/') => (State::Intermediate, true),
            (_, b'0'..=b'~') => (State::Text, true),
            _ => (State::Text, false),
        };
        self.state = next;
        consumed
    }

    fn redraw(&mut self, action: u8, parameter: u8) {
        match (action, parameter) {
            _ if !self.collapse_redraws => {}
            (b'G', 0 | 1) => self.returned = true,
            (b'K', _) if self.returned || parameter == 2 => self.line.clear(),
            _ => {}
        }
    }
}

/// Whether `byte` is a later byte of a UTF-8 character.
pub(crate) fn continues_character(byte: u8) -> bool {
    byte & 0xc0 == 0x80
}

#[cfg(test)]
mod tests {
    use super::*;

    fn in_pieces(bytes: &[u8], size: usize, collapse_redraws: bool) -> String {
        let (mut cleaner, mut text) = (Cleaner::new(collapse_redraws), Vec::new());
        bytes.chunks(size).for_each(|piece| cleaner.push(piece, &mut text));
        text.extend_from_slice(cleaner.open_line());
        String::from_utf8_lossy(&text).into_owned()
    }

    #[test]
    fn decoration_goes_and_data_stays_however_it_is_split() {
        for (printed, text) in [
            (&b"\x1b[1;31mred\x1b[0m\x1b(B plain"[..], "red plain"),
            (b"\x1b]8;;http://x\x1b\\link\x1b]8;;\x07!", "link!"),
            (b"N\x08NA\x08A _\x08x y\x08_ \xc3\xa9\x08\xc3\xa9", "NA x y \u{e9}"),
            (b"a\r\nb\rc\0d\te\x0c\n", "a\r\nb\rc\0d\te\x0c\n"),
            (b"caf\xe9 ok", "caf\u{fffd} ok"),
            (b"\x1b]never closed\nkept\x1b[\xc3\xa9", "\nkept\u{e9}"),
        ] {
            for size in 1..=printed.len() {
                assert_eq!(in_pieces(printed, size, false), text);
            }
        }
    }

    #[test]
    fn redraws_leave_their_last_frame() {
        for (printed, text) in [
            (&b"10%\r50%\r100%\r\ndone\r\n"[..], "100%\ndone\n"),
            (b"working\r", "working"),
            (b"working\r\x1b[Kok\x1b[K\n", "ok\n"),
            (b"a\x1b[2K\x1b[1Gb", "b"),
        ] {
            assert_eq!(in_pieces(printed, 1, true), text);
        }
    }
}
