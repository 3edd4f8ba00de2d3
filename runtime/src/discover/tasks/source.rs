//! A source that adds the project's tasks to what another learns. They are never cached.

use std::borrow::Cow;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::reading::{Reading, Runner};
use crate::Error;
use crate::discover::cache::Stamp;
use crate::help::help_text;
use crate::model::{PathSet, Program, TaskList};
use crate::policy::HelpPath;
use crate::process::Launcher;
use crate::source::{Check, Demand, Focus, Learned, Source};
use crate::toolbox::Project;

pub(crate) struct TaskSource {
    learner: Arc<dyn Source>,
    runner: Runner,
    project: Arc<Project>,
    /// A spec file's, which outranks a profile's.
    declared: Option<TaskList>,
    /// What every model since the latest call to [`Source::learn`] has been given.
    reading: Mutex<Option<Arc<Reading>>>,
    /// The last one before that call.
    earlier: Mutex<Option<Arc<Reading>>>,
}

impl TaskSource {
    pub fn new(
        learner: Arc<dyn Source>,
        (launcher, name, fixed_args): (&Launcher, &str, &[String]),
        project: Arc<Project>,
        declared: Option<TaskList>,
        excluded: PathSet,
    ) -> Self {
        let runner = Runner {
            launcher: launcher.clone(),
            name: name.to_owned(),
            fixed_args: fixed_args.to_vec(),
            excluded,
        };
        Self {
            learner,
            runner,
            project,
            declared,
            reading: Mutex::default(),
            earlier: Mutex::default(),
        }
    }

    /// `None` if it has none here.
    fn list_of<'a>(&'a self, program: &'a Program) -> Option<&'a TaskList> {
        self.declared
            .as_ref()
            .or(program.tasks.as_ref())
            .filter(|_| !self.runner.launcher.is_remote())
    }

    fn with_tasks<'a>(&self, program: &'a Program) -> Cow<'a, Program> {
        let Some(list) = self.list_of(program) else { return Cow::Borrowed(program) };
        let kept = self.reading().clone();
        // Not under the lock, which the server's own thread takes.
        let reading = kept.unwrap_or_else(|| {
            let fresh = Reading::new(list, self.project.settled_folder(), &self.runner, program);
            let fresh =
                fresh.after(self.earlier.lock().unwrap_or_else(PoisonError::into_inner).as_deref());
            Arc::clone(self.reading().get_or_insert(Arc::new(fresh)))
        });
        let mut program = program.clone();
        reading.add_to(&mut program, list, &self.runner.excluded);
        Cow::Owned(program)
    }

    fn completed(&self, part: Program) -> Program {
        if self.list_of(&part).is_some() { self.with_tasks(&part).into_owned() } else { part }
    }

    fn reading(&self) -> MutexGuard<'_, Option<Arc<Reading>>> {
        self.reading.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Source for TaskSource {
    fn learn(
        &self,
        demand: &Arc<Demand>,
        publish: &mut dyn FnMut(Learned<'_>),
    ) -> Result<(), Error> {
        if let Some(last) = self.reading().take() {
            *self.earlier.lock().unwrap_or_else(PoisonError::into_inner) = Some(last);
        }
        self.learner.learn(demand, &mut |learned| match learned {
            Learned::Outline(program, is_enough) => {
                publish(Learned::Outline(&self.with_tasks(program), is_enough))
            }
            Learned::Complete(program) if self.list_of(&program).is_some() => {
                // The handshake waits for the summary, and the project's folder for the handshake.
                publish(Learned::Summary(&program.root.summary));
                publish(Learned::Complete(Arc::new(self.with_tasks(&program).into_owned())));
            }
            other => publish(other),
        })
    }

    fn learn_part(&self, focus: &Focus) -> Option<Program> {
        Some(self.completed(self.learner.learn_part(focus)?))
    }

    fn learn_outline(&self, focus: &Focus) -> Option<Program> {
        Some(self.completed(self.learner.learn_outline(focus)?))
    }

    fn can_keep_listing(&self) -> bool {
        self.reading().is_none() && self.learner.can_keep_listing()
    }

    fn kept_listing(&self, key: &str) -> Option<String> {
        self.learner.kept_listing(key)
    }

    fn keep_listing(&self, key: &str, listing: &str) {
        self.learner.keep_listing(key, listing);
    }

    fn is_current(&self, check: &Check) -> bool {
        let holds = |it: Arc<Reading>| {
            it.folder == self.project.folder() && it.stamps.iter().all(Stamp::holds)
        };
        let reading = self.reading().clone();
        reading.is_none_or(holds) && self.learner.is_current(check)
    }

    fn must_probe_for(&self, check: &Check) -> bool {
        self.learner.must_probe_for(check)
    }

    fn follows_project(&self) -> bool {
        self.reading().is_some() || self.learner.follows_project()
    }

    fn help(&self, program: &Program, path: &HelpPath) -> Result<String, Error> {
        // Asked for help, a task would run.
        match program.root.chain(path).pop().filter(|command| command.settings.is_task) {
            Some(task) => Ok(help_text(
                &[program.prefix(&self.runner.name), path.to_vec()].concat().join(" "),
                task,
            )),
            None => self.learner.help(program, path),
        }
    }

    fn confines_help(&self) -> bool {
        self.learner.confines_help()
    }
}
