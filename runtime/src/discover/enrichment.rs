//! Fills the gaps in a model that came from help, in its framework's way or else in the usual one.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use serde_json::Value;

use super::answers::Answers;
use super::installation::Installation;
use super::manual;
use crate::Error;
use crate::discover::pace::Pace;
use crate::enrich::{Printed, Probes, Questions, find_types, settle_doubts, test_examples};
use crate::frameworks;
use crate::model::{LongValue, PathSet, Program};
use crate::process::{Probe, Prober};
use crate::text::clean;

const MAX_ANSWER_BYTES: usize = 8 << 20;
const RISK_TIMEOUT: Duration = Duration::from_secs(2);

/// `prober` must be new, since its first failure ends the asking. With no `answers` to add to, the
/// program is asked nothing. Returns whether each question got its answer.
pub(super) fn enrich(
    program: &mut Program,
    prober: &Prober,
    answers: Option<&Answers>,
    pace: Pace<'_>,
    fixed_args: &[String],
    excluded: &PathSet,
) -> bool {
    let installation = Installation::of(prober.launcher());
    let probes =
        EnrichingProbes { prober, answers, pace, installation, has_gaps: AtomicBool::new(false) };
    fill_gaps(
        program,
        &probes,
        &Questions {
            probes: &probes,
            fixed_args,
            excluded,
            is_awaited: matches!(pace, Pace::Awaited),
        },
    );
    prober.failures() == 0 && !probes.has_gaps.into_inner()
}

fn fill_gaps(program: &mut Program, probes: &EnrichingProbes<'_>, questions: &Questions<'_>) {
    let framework = frameworks::of(&program.root);
    let enrich = framework.and_then(|framework| framework.enrich);
    let installation = probes.installation.as_ref().filter(|_| enrich.is_none());
    if let Some(installation) = installation {
        manual::enrich(program, probes.prober.launcher(), installation);
    }
    let is_usage_exact = framework.is_some_and(|it| it.dialect.generates_usage);
    test_examples(program, is_usage_exact, |root| settle_doubts(root, questions));
    if let Some(enrich) = enrich {
        return enrich(program, questions);
    }
    let Some(installation) = installation else { return };
    // Samples are written `--x=v --help`. They are not tried on a parser that takes `--x=false`, whose
    // help names its types, nor on a script, which may look for `--help` only in first place.
    let syntax = &program.root.syntax;
    if syntax.long_value == LongValue::Equals
        && !syntax.switch_takes_false
        && !installation.is_script()
    {
        find_types(&mut program.root, questions);
    }
}

struct EnrichingProbes<'a> {
    prober: &'a Prober,
    answers: Option<&'a Answers>,
    pace: Pace<'a>,
    installation: Option<Installation>,
    has_gaps: AtomicBool,
}

impl EnrichingProbes<'_> {
    /// `--trust-help` vouches for help alone, and after one question has hung the others would too.
    fn run(&self, probe: Probe) -> Option<Printed> {
        if self.answers.is_none() || !self.prober.is_sandboxed() || self.prober.failures() > 0 {
            return None;
        }
        // Without UTF-8, quotes in a complaint are plain.
        let env = vec![("LC_ALL".into(), "C".into())];
        let low_priority = self.pace.is_gentle();
        let answer = self
            .prober
            .run(&Probe { env, low_priority, max_bytes: MAX_ANSWER_BYTES, ..probe })
            .ok()?;
        Some(Printed {
            succeeded: answer.code? == 0,
            stdout: clean(&answer.stdout),
            stderr: clean(&answer.stderr),
        })
    }
}

impl Probes for EnrichingProbes<'_> {
    fn ask(&self, args: Vec<String>) -> Option<Printed> {
        self.run(Probe { distrusts_project: true, ..Probe::new(args) })
    }

    fn risk(&self, args: Vec<String>) -> Option<Printed> {
        self.run(Probe {
            in_empty_folder: true,
            timeout: RISK_TIMEOUT,
            may_time_out: true,
            ..Probe::new(args)
        })
    }

    fn recall(&self, question: &str, conclude: &mut dyn FnMut() -> Value) -> Option<Value> {
        let recalled = self.answers?.recall(
            &question,
            self.pace.demand(),
            |_| true,
            || {
                let conclusion = conclude();
                if self.prober.failures() == 0 {
                    Ok(conclusion)
                } else {
                    Err(Error::new("a probe failed"))
                }
            },
        );
        self.has_gaps.fetch_or(recalled.answer.is_err(), Ordering::Relaxed);
        recalled.answer.ok()
    }

    fn installed_file(&self, start: &str) -> Option<String> {
        let installation = self.installation.as_ref()?;
        std::fs::read_to_string(
            installation.prefix()?.join(format!("{start}{}", installation.name())),
        )
        .ok()
    }
}
