//! Flags that are a program's commands, as in `shop -list -store FILE`.

use super::pointer::Pointer;
use crate::model::{Command, Opt, Position};

const MAX_MODES: usize = 64;

/// If every flag of `root` is among `modes`, each goes first, and has a page with the options that follow it.
pub(super) fn lead_with_modes(root: &mut Command, modes: &[String]) -> Vec<Pointer> {
    let is_mode = |option: &Opt| modes.iter().any(|mode| mode == option.key());
    if !(1..=MAX_MODES).contains(&modes.len())
        || !root.options.iter().all(|it| it.hidden || is_mode(it))
    {
        return Vec::new();
    }
    root.doubtful_options.retain(|option| !is_mode(option));
    let lead = |mode: &mut Opt| {
        mode.position = Position::First;
        Pointer::Topic(vec![mode.key().into(), "--help".into()])
    };
    root.options.iter_mut().filter(|it| !it.hidden).map(lead).collect()
}
