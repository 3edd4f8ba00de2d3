//! Fills the gaps in a model that came from help, in its framework's way or else in the usual one.

use std::time::Duration;

use super::installation::Installation;
use super::manual;
use crate::enrich::{Printed, Probes, Questions, find_types};
use crate::frameworks;
use crate::model::{LongValue, PathSet, Program};
use crate::process::{Probe, Prober};
use crate::text::clean;

const MAX_ANSWER_BYTES: usize = 8 << 20;
const RISK_TIMEOUT: Duration = Duration::from_secs(2);

pub(super) fn enrich(
    program: &mut Program,
    prober: &Prober,
    fixed_args: &[String],
    excluded: &PathSet,
) {
    let installation = Installation::of(prober.launcher());
    let probes = EnrichingProbes {
        prober,
        earlier_failures: prober.failures(),
        installation: installation.as_ref(),
    };
    let questions = Questions { probes: &probes, fixed_args, excluded };
    if let Some(enrich) = frameworks::of(&program.root).and_then(|framework| framework.enrich) {
        return enrich(program, &questions);
    }
    let Some(installation) = &installation else { return };
    manual::enrich(program, prober.launcher(), installation);
    // Samples are written `--x=v --help`. They are not tried on a parser that takes `--x=false`, whose
    // help names its types, nor on a script, which may look for `--help` only in first place.
    let syntax = &program.root.syntax;
    if syntax.long_value == LongValue::Equals
        && !syntax.switch_takes_false
        && !installation.is_script()
    {
        find_types(&mut program.root, &questions);
    }
}

struct EnrichingProbes<'a> {
    prober: &'a Prober,
    earlier_failures: usize,
    installation: Option<&'a Installation>,
}

impl EnrichingProbes<'_> {
    /// `--trust-help` vouches for help alone, and after one question has hung the others would too.
    fn run(&self, probe: Probe) -> Option<Printed> {
        if !self.prober.is_sandboxed() || self.prober.failures() > self.earlier_failures {
            return None;
        }
        let env = vec![("LC_ALL".into(), "C".into())];
        let answer = self.prober.run(&Probe { env, max_bytes: MAX_ANSWER_BYTES, ..probe }).ok()?;
        Some(Printed {
            succeeded: answer.code? == 0,
            stdout: clean(&answer.stdout),
            stderr: clean(&answer.stderr),
        })
    }
}

impl Probes for EnrichingProbes<'_> {
    fn ask(&self, args: Vec<String>) -> Option<Printed> {
        self.run(Probe::new(args))
    }

    fn risk(&self, args: Vec<String>) -> Option<Printed> {
        self.run(Probe {
            in_empty_folder: true,
            timeout: RISK_TIMEOUT,
            may_time_out: true,
            ..Probe::new(args)
        })
    }

    fn installed_file(&self, start: &str) -> Option<String> {
        let installation = self.installation?;
        std::fs::read_to_string(
            installation.prefix()?.join(format!("{start}{}", installation.name())),
        )
        .ok()
    }
}
