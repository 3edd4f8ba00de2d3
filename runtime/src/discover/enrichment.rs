//! Which sources fill the gaps in which program's help.

use super::discovery::CacheKey;
use super::installation::Installation;
use super::manual;
use crate::enrich::{Family, Questions, sample_values};
use crate::frameworks::{enrich_clap, enrich_cobra};
use crate::model::Program;
use crate::process::Prober;

/// Adds to a model that came from help.
pub(super) fn fill(program: &mut Program, key: &CacheKey, prober: &Prober) {
    let questions = Questions::new(prober, &key.fixed_args);
    // The manual pages of clap and cobra programs are generated from their help, and add nothing.
    match Family::of(&program.root.syntax) {
        Family::Clap => {
            if !enrich_clap(program, key, &questions) {
                sample_values::find_repeats(&mut program.root, &questions);
            }
            sample_values::find_types(&mut program.root, &questions);
            sample_values::find_list_ends(&mut program.root, &questions);
        }
        Family::Cobra => enrich_cobra(&mut program.root, &questions),
        family => {
            let Some(installation) = Installation::of(&key.launcher) else { return };
            manual::enrich(program, key, &installation);
            // A script may look for `--help` only in first place, and is slow to start.
            if family == Family::Getopt && !installation.is_script() {
                sample_values::find_types(&mut program.root, &questions);
            }
        }
    }
}
