//! jq's own process: values from stdin, through the filter, to stdout.

use std::cell::RefCell;
use std::io::{self, BufRead, BufReader, BufWriter, Read, Write};
use std::process::ExitCode;
use std::rc::Rc;

use jaq_core::{Ctx, Vars};

use super::super::flow::PIECE_BYTES;
use super::compile::compile;
use super::functions::{Data, INPUTS, next_input};
use super::limits;
use super::read::Reader;
use super::request::Request;
use super::value::{Value, take_fatal};
use super::write::write;
use crate::Error;
use crate::text::shorten;

/// The status with which `-e` is not satisfied.
pub(super) const UNTRUE: i32 = 4;
/// The status with which stderr says what went wrong.
pub(super) const FAILED: i32 = 5;
const MAX_MESSAGE_CHARS: usize = 300;

pub(super) fn main(words: Vec<String>) -> ExitCode {
    let outcome = limits::apply().and_then(|()| limits::on_deep_stack(|| run(&words)));
    let status = match outcome.map_err(failed).flatten() {
        Ok(true) => 0,
        Ok(false) => UNTRUE,
        Err(why) => {
            eprintln!("{}", shorten(&why.to_string(), MAX_MESSAGE_CHARS));
            FAILED
        }
    };
    ExitCode::from(status as u8)
}

type Printed = Rc<RefCell<BufWriter<io::Stdout>>>;

/// Passes on what was printed before it waits for more to read.
struct Stdin(Printed);

impl Read for Stdin {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.borrow_mut().flush()?;
        io::stdin().read(buffer)
    }
}

/// Returns whether `-e`, if given, is satisfied. The first error ends it, where jq would go on to
/// the next input, so that no `head` after it hides one.
fn run(words: &[String]) -> Result<bool, Error> {
    let request = Request::parse(words).map_err(failed)?;
    let filter = compile(&request).map_err(failed)?;
    let printed = Rc::new(RefCell::new(BufWriter::with_capacity(PIECE_BYTES, io::stdout())));
    INPUTS.set(inputs(&request, BufReader::with_capacity(PIECE_BYTES, Stdin(printed.clone()))));
    let variables = Vars::new(request.variables.iter().map(|(_, value)| value.clone()));
    let context = Ctx::<Data>::new(&filter.lut, variables);
    let mut null = Some(Ok(Value::Null));
    let mut next = || if request.starts_with_null { null.take() } else { next_input() };
    let (mut is_true, mut text) = (false, Vec::new());
    let mut filter_all = || {
        while let Some(input) = next() {
            for result in filter.id.run((context.clone(), input?)) {
                let value = match result.map_err(|exception| exception.get_err()) {
                    Ok(value) => value,
                    Err(Ok(error)) => return Err(message(&error.into_val())),
                    Err(Err(_halt)) => return take_fatal().map_or(Ok(()), Err),
                };
                is_true = value.is_true();
                text.clear();
                match &value {
                    Value::String(raw) if request.writes_raw => text.extend(raw.as_bytes()),
                    _ => write(&value, &request.layout, &mut text),
                }
                text.extend(request.ends_lines.then_some(b'\n'));
                printed.borrow_mut().write_all(&text).map_err(failed)?;
            }
        }
        Ok(())
    };
    let outcome = filter_all();
    printed.borrow_mut().flush().map_err(failed)?;
    outcome.map(|()| is_true || !request.needs_truth)
}

fn inputs(
    request: &Request,
    mut stdin: BufReader<Stdin>,
) -> Box<dyn Iterator<Item = Result<Value, Error>>> {
    let text = |bytes: Vec<u8>| Value::from(&*String::from_utf8_lossy(&bytes));
    let not_json =
        |why| Error::new(format!("its input is not JSON: {why}; -R reads lines of text"));
    match (request.reads_raw, request.slurps) {
        (true, true) => Box::new(std::iter::once_with(move || {
            let mut bytes = Vec::new();
            stdin.read_to_end(&mut bytes).map_err(failed).map(|_| text(bytes))
        })),
        (true, false) => {
            Box::new(stdin.split(b'\n').map(move |line| line.map(text).map_err(failed)))
        }
        (false, true) => Box::new(std::iter::once_with(move || {
            Reader::new(stdin).collect::<Result<_, _>>().map_err(not_json)
        })),
        (false, false) => Box::new(Reader::new(stdin).map(move |value| value.map_err(not_json))),
    }
}

fn message(error: &Value) -> Error {
    Error::new(error.as_str().map_or_else(|| format!("{error} (not a string)"), str::to_owned))
}

fn failed(why: impl ToString) -> Error {
    Error::new(why.to_string())
}
