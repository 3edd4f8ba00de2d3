//! Which sources fill the gaps in which program's help.

use super::discovery::Target;
use super::installation::Installation;
use super::manual;
use crate::enrich::{Family, Survey, sample_values};
use crate::frameworks::{enrich_clap, enrich_cobra};
use crate::model::Program;
use crate::process::Prober;

/// Adds to a model that came from help.
pub(super) fn fill(program: &mut Program, target: &Target, prober: &Prober) {
    let survey = Survey::new(prober, &target.fixed_args);
    // The manual pages of clap and cobra programs are generated from their help, and add nothing.
    match Family::of(&program.root.syntax) {
        Family::Clap => {
            if !enrich_clap(program, target, &survey) {
                sample_values::find_repeats(&mut program.root, &survey);
            }
            sample_values::find_types(&mut program.root, &survey);
            sample_values::find_list_ends(&mut program.root, &survey);
        }
        Family::Cobra => enrich_cobra(&mut program.root, &survey),
        family => {
            let Some(installation) = Installation::of(&target.launcher) else { return };
            manual::enrich(program, target, &installation);
            // A script may look for `--help` only in first place, and is slow to start.
            if family == Family::Getopt && !installation.is_script() {
                sample_values::find_types(&mut program.root, &survey);
            }
        }
    }
}
