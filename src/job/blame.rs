//! A run that has both a stored baseline and a base: whether the change is at fault.

use crate::config::Suite;
use crate::gate::rounds::{crosses_a_bound, is_gated_timing};
use crate::gate::{Comparison, Metric};
use crate::git::Occasion;
use crate::metric::Kind;
use crate::model::{Lineage, Results};
use crate::report::{Against, Blame, Figures};
use crate::sys::shell;
use crate::verdict::{MetricVerdict, Verdict};

/// The comparison to report and its verdict, from the head's with the baseline and with the base.
/// Timings are judged by the base alone.
pub fn apportion(
    mut stored: Comparison,
    mut versus: Comparison,
    [baseline, head]: [&Results; 2],
    occasion: &Occasion,
    against: &mut Against,
) -> (Comparison, Verdict) {
    let of_the_machine = |metric: &mut Metric| metric.kind == Kind::Machine;
    let timings = Vec::from_iter(versus.metrics.extract_if(.., of_the_machine));
    stored.metrics.retain(|metric| metric.kind != Kind::Machine);

    let troubled = |metric: &&Metric| metric.verdict >= MetricVerdict::Inconclusive;
    let excused = |metric: &Metric| {
        versus.row(metric).is_some_and(|row| {
            // A change that makes most of the drop is not excused by staying within the tolerance.
            let is_mostly_older =
                row.harm() <= metric.harm().max(0.0) / 2.0 || crosses_a_bound(metric);
            matches!(row.verdict, MetricVerdict::Pass | MetricVerdict::Improved) && is_mostly_older
        })
    };
    let fell =
        |metric: &Metric| metric.verdict == MetricVerdict::Regression && !crosses_a_bound(metric);
    let mut verdict = stored.verdict();
    if verdict != Verdict::Pass {
        against.figures = figures(&stored, &versus);
        if versus.verdict() == Verdict::Pass && stored.metrics.iter().filter(troubled).all(excused)
        {
            against.blame = Some(Blame::NotThisChange);
            against.differences = differences(&baseline.lineage, &head.lineage);
            if occasion.proposes_a_change() {
                verdict = Verdict::Inconclusive;
            }
        } else if verdict != Verdict::Mismatch
            && versus.verdict() == Verdict::Regression
            && versus.metrics.iter().any(fell)
        {
            against.blame = Some(Blame::ThisChange);
            std::mem::swap(&mut stored, &mut versus);
            verdict = Verdict::Regression;
        }
    }

    let mut timed = Comparison {
        metrics: timings,
        ..Comparison::default()
    };
    if timed
        .metrics
        .iter()
        .any(|it| is_gated_timing(it) || it.verdict == MetricVerdict::Mismatch)
    {
        timed.mismatches = versus.mismatches;
        timed
            .mismatches
            .retain(|notice| !stored.mismatches.contains(notice));
    }
    if timed.verdict() >= Verdict::Regression && against.blame == Some(Blame::NotThisChange) {
        against.blame = None;
    }
    verdict = verdict.max(timed.verdict());
    stored.mismatches.extend(timed.mismatches);
    stored.metrics.extend(timed.metrics);
    stored.metrics.sort_by_key(|metric| metric.slice.is_some());
    (stored, verdict)
}

fn figures(stored: &Comparison, versus: &Comparison) -> Vec<Figures> {
    let shown = |metric: &&Metric| match metric.slice {
        Some(_) => metric.verdict >= MetricVerdict::Inconclusive,
        None => metric.verdict != MetricVerdict::Info && metric.is_one_number(),
    };
    let figures = |metric: &Metric| Figures {
        name: metric.name.clone(),
        slice: metric.slice.clone(),
        baseline: metric.baseline,
        base: versus.row(metric).and_then(|row| row.baseline),
        head: metric.current,
    };
    stored.metrics.iter().filter(shown).map(figures).collect()
}

/// What is not as it was when the baseline was recorded.
pub fn differences(then: &Lineage, now: &Lineage) -> Vec<String> {
    let facts = [
        ("GPU", &then.gpu, &now.gpu),
        ("driver", &then.driver, &now.driver),
        ("image", &then.image, &now.image),
    ];
    let changed = |(what, then, now): (&str, &Option<String>, &Option<String>)| {
        let (then, now) = then.as_ref().zip(now.as_ref())?;
        (then != now).then(|| format!("the {what} was {then}, and is {now}"))
    };
    facts.into_iter().filter_map(changed).collect()
}

/// With whole hashes, since no other can be fetched.
pub fn bisect_command(ends: [Option<&str>; 2], suite: &Suite) -> String {
    let [good, bad] = ends.map(|commit| commit.unwrap_or("COMMIT"));
    let words = ["gpu-ci", "bisect", "--good", good, "--bad", bad].into_iter();
    shell::users_dialect()
        .line(words.chain(suite.flags.iter().map(String::as_str)))
        .unwrap_or_default()
}
