//! Which sources fill the gaps in which program's help.

use super::discovery::Target;
use super::installation::Installation;
use super::survey::{Family, Survey};
use super::{completions, manual, trials};
use crate::model::Program;
use crate::process::Prober;

/// Adds to a model that came from help.
pub(super) fn fill(program: &mut Program, target: &Target, prober: &Prober) {
    let survey = Survey::new(prober, &target.fixed_args);
    // The manual pages of clap and cobra programs are generated from their help, and add nothing.
    match Family::of(&program.root.syntax) {
        Family::Clap => {
            if !completions::clap::enrich(program, target, &survey) {
                trials::find_repeats(&mut program.root, &survey);
            }
            trials::find_types(&mut program.root, &survey);
            trials::find_list_ends(&mut program.root, &survey);
        }
        Family::Cobra => completions::cobra::enrich(&mut program.root, &survey),
        family => {
            let Some(installation) = Installation::of(&target.launcher) else { return };
            manual::enrich(program, target, &installation);
            // A script may look for `--help` only in first place, and is slow to start.
            if family == Family::Getopt && !installation.is_script() {
                trials::find_types(&mut program.root, &survey);
            }
        }
    }
}
