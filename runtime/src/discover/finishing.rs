//! What a learned model gets from elsewhere: its profile, and notes on how it was learned.

use std::path::Path;

use super::learner::Learner;
use crate::model::{Note, Program};
use crate::process::Prober;
use crate::spec::Profile;

/// Adds what does not come from the program itself.
pub(super) fn complete(program: &mut Program, profile: Option<&Profile>, prober: &Prober) {
    if let Some(profile) = profile {
        profile.apply(program);
    }
    if let Some(why) = prober.unconfined() {
        program.notes.insert(0, Note { path: Vec::new(), message: unconfined_notice(why) });
        program.unconfined = Some(why.to_owned());
    }
}

/// Names a likely cause, if commands gave no help. The argument itself may be secret.
pub(super) fn note_missing_path(
    program: &mut Program,
    Learner { launcher, fixed_args, .. }: &Learner,
) {
    let is_missing = |word: &String| {
        let path = Path::new(word.split_once('=').map_or(&**word, |(_, value)| value));
        (path.has_root() || path.starts_with(".") || path.starts_with("..")) && !path.exists()
    };
    let has_failed = |note: &Note| program.root.find(&note.path).is_some_and(|it| it.unexplored);
    if let Some(at) = fixed_args.iter().position(is_missing)
        && !launcher.is_remote()
        && program.notes.iter().any(has_failed)
    {
        let message = format!(
            "fixed argument {} is a path that does not exist, which may be why help is missing",
            at + 1
        );
        program.notes.insert(0, Note { path: Vec::new(), message });
    }
}

/// What to tell the owner of a system on which probes cannot be confined.
pub(crate) fn unconfined_notice(why: &str) -> String {
    format!(
        "help is asked for without a sandbox, since {why}. Only requests that surely just print help \
         are made, so commands may lack parameters; --trust-help asks them all"
    )
}
