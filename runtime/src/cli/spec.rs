//! `spec`: what was learned, as a complete spec file.

use std::sync::{Arc, Mutex, PoisonError};

use super::request::{Front, Request};
use super::served::Served;
use crate::config::current_folder;
use crate::model::Program;
use crate::policy::HelpPath;
use crate::source::{Check, Demand, Learned, Source};
use crate::{Error, spec};

pub(super) fn write(mut request: Request, front: impl Front) -> Result<String, Error> {
    // The file may be saved anywhere.
    request.setup.anchor(&current_folder()?);
    if !request.words.is_empty() {
        return Err(Error::new("a spec file describes one program")
            .hint("name one, or give a file with --spec"));
    }
    let mut prepared = front.prepare(&mut request)?;
    let Served::Commands(served) = &mut prepared.served else {
        return Err(Error::new("these tools come from elsewhere, so there is nothing to describe"));
    };
    let recorder = Arc::new(Recorder { source: served.source.clone(), program: Mutex::default() });
    served.source = recorder.clone();
    prepared.use_once(None, async |_| Ok(()))?;
    let program = recorder.program.lock().unwrap_or_else(PoisonError::into_inner).take();
    let program = program.ok_or_else(|| Error::new("nothing was learned"))?;

    request.setup.wrap.refresh = false;
    for (name, _) in request.setup.take_env_values() {
        eprintln!("note: {name} may be secret, so the file names it without its value");
    }
    spec::write(&request.setup, &program)
}

/// Keeps the model as it is before the fixed arguments and the rules, which the file holds apart.
struct Recorder {
    source: Arc<dyn Source>,
    program: Mutex<Option<Arc<Program>>>,
}

impl Source for Recorder {
    fn learn(
        &self,
        demand: &Arc<Demand>,
        publish: &mut dyn FnMut(Learned<'_>),
    ) -> Result<(), Error> {
        self.source.learn(demand, &mut |learned| {
            if let Learned::Complete(program) = &learned {
                *self.program.lock().unwrap_or_else(PoisonError::into_inner) =
                    Some(program.clone());
            }
            publish(learned);
        })
    }

    fn is_current(&self, check: &Check) -> bool {
        self.source.is_current(check)
    }

    fn must_probe_for(&self, check: &Check) -> bool {
        self.source.must_probe_for(check)
    }

    fn help(&self, program: &Program, path: &HelpPath) -> Result<String, Error> {
        self.source.help(program, path)
    }
}
