//! Learns a program in the folder in which its calls run, where that folder may choose the program.

use std::env;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::discovery::Discovery;
use crate::Error;
use crate::model::Program;
use crate::policy::HelpPath;
use crate::source::{Check, Demand, Focus, Learned, Source};
use crate::toolbox::Project;

pub(crate) struct InProject {
    project: Arc<Project>,
    /// Where the server started, and how the program is learned there.
    start: (PathBuf, Arc<Discovery>),
    /// The same for the latest call to [`Source::learn`].
    latest: Mutex<(PathBuf, Arc<Discovery>)>,
}

impl InProject {
    /// `discovery` itself, unless the program is one such as `uv run mycli` or a version manager's shim.
    pub fn source(discovery: Discovery, project: Arc<Project>) -> Arc<dyn Source> {
        if !discovery.depends_on_folder() || !project.wants_roots() {
            return Arc::new(discovery);
        }
        let start = (env::current_dir().unwrap_or_default(), Arc::new(discovery));
        Arc::new(Self { project, latest: Mutex::new(start.clone()), start })
    }

    fn latest(&self) -> MutexGuard<'_, (PathBuf, Arc<Discovery>)> {
        self.latest.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn discovery(&self) -> Arc<Discovery> {
        Arc::clone(&self.latest().1)
    }
}

impl Source for InProject {
    fn learn(
        &self,
        demand: &Arc<Demand>,
        publish: &mut dyn FnMut(Learned<'_>),
    ) -> Result<(), Error> {
        let folder = self.project.folder();
        let mut latest = self.latest();
        if latest.0 != folder {
            latest.1.abandon();
            *latest = match folder == self.start.0 {
                true => self.start.clone(),
                false => (folder.clone(), Arc::new(self.start.1.in_folder(folder))),
            };
        }
        drop(latest);
        self.discovery().learn(demand, publish)
    }

    fn learn_part(&self, focus: &Focus) -> Option<Program> {
        self.discovery().learn_part(focus)
    }

    fn learn_outline(&self, focus: &Focus) -> Option<Program> {
        self.discovery().learn_outline(focus)
    }

    fn is_current(&self, check: &Check) -> bool {
        let (folder, discovery) = self.latest().clone();
        folder == self.project.folder() && discovery.is_current(check)
    }

    fn must_probe_for(&self, check: &Check) -> bool {
        self.discovery().must_probe_for(check)
    }

    fn follows_project(&self) -> bool {
        self.latest().0 != self.project.folder()
    }

    fn help(&self, program: &Program, path: &HelpPath) -> Result<String, Error> {
        self.discovery().help(program, path)
    }

    fn confines_help(&self) -> bool {
        self.discovery().confines_help()
    }
}
