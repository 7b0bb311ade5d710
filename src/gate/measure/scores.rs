//! One metric over the whole suite, measured as it was resolved.

use anyhow::Result;

use super::cases::{Drops, Paired};
use super::comparable::{absent, other_weights, require_cases, unequal_work, usable_pairs};
use super::evidence::{Bounds, Evidence, Finding, Score, Test};
use super::missing_values::{check_coverage, check_unpaired};
use super::recheck::Fresh;
use super::sides::{Rows, Sides};
use super::{runs, slices};
use crate::gate::levels::level;
use crate::gate::{Metric, Reason};
use crate::metric::{Exempt, Resolved, Treatment};
use crate::model::case_count;
use crate::model::series::Series;
use crate::notice::Notice;

pub fn measure<'a>(resolved: &Resolved<'a>, sides: &Sides<'a>) -> Result<Rows> {
    let (name, stat) = (&resolved.name, resolved.stat());
    let mut metric = Metric::from(resolved);
    let mut rows = Rows::default();
    let paired = paired(resolved, sides);
    require_cases(resolved, paired.is_some(), sides)?;

    let pairs = paired.map(|paired| usable_pairs(name, paired, sides, &mut rows));
    let pairs = pairs.filter(|pairs| !pairs.is_empty());
    let cases = paired.zip(pairs).map(|(paired, pairs)| {
        let drops = paired.measure(&pairs, &mut metric);
        metric.of_new_cases = paired.of_new_cases();
        (paired, pairs, drops)
    });
    if cases.is_none() {
        let value = |series: Option<Series>| series.map_or(f64::NAN, |series| series.value(stat));
        metric.set_values(value(resolved.before), value(resolved.now));
        metric.n = case_count(sides.current).filter(|_| !sides.current.is_of_tests());
    }
    if !resolved.is_gated() {
        return Ok(ungated(
            resolved,
            metric,
            cases.map(|(.., drops)| drops),
            sides,
        ));
    }

    if paired.is_none() {
        check_unpaired(resolved, sides, &mut rows);
        check_coverage(name, sides, &mut rows);
    }
    let whole = match resolved.now {
        Some(now) if metric.n != case_count(sides.current) => {
            Some(now.value(stat)).filter(|it| it.is_finite())
        }
        _ => metric.current,
    };
    let is_whole_here = rows.mismatch.is_none() && whole.and(metric.current).is_some();
    let reweighed =
        || (cases.as_ref()).and_then(|(paired, pairs, _)| other_weights(name, paired, pairs));
    rows.mismatch = (rows.mismatch.take())
        .or_else(|| absent(resolved, &metric, whole, sides))
        .or_else(|| resolved.fault.clone())
        .or_else(reweighed);
    // Sides that no longer measure the same thing share nothing to judge.
    let is_left_out =
        sides.policy.accepted.suite_change && is_whole_here && rows.mismatch.is_some();
    if is_left_out {
        rows.warning = rows
            .mismatch
            .take()
            .map(|it| Notice::new(it.message).cause("It is left out."));
        metric.reason = Reason::NoBaseline;
    }
    let shares_no_case = resolved.is_compared() && paired.is_some() && cases.is_none();
    let mut of_slices = Vec::new();
    let finding = match metric.baseline.filter(|_| resolved.is_compared()) {
        _ if is_left_out || (shares_no_case && sides.policy.accepted.suite_change) => {
            Finding::Shown
        }
        _ if rows.mismatch.is_some() || shares_no_case => {
            Finding::Incomparable(Reason::NotComparable)
        }
        None => Finding::Shown,
        Some(baseline) => {
            let bands = resolved.bands(baseline);
            (metric.tolerance, metric.max_drop) = (Some(bands.tolerance), Some(bands.max_drop));
            rows.warning = resolved.doubt(baseline).or(rows.warning);
            let test = match cases {
                None => {
                    of_slices = slices::of_scores(&metric, resolved, sides, &mut rows.mismatch);
                    let mut test = runs::test(&mut metric, sides);
                    rows.warning = runs::warning(name, &test).or(rows.warning);
                    let size = slices::size_of_an_average(&of_slices, sides);
                    slices::add_sampling_noise(&mut test, &metric, resolved, size);
                    test
                }
                Some((paired, pairs, drops)) => {
                    let fresh = sides.recheck.and_then(|it| Fresh::of(it, name, paired));
                    of_slices =
                        slices::of_cases(&metric, resolved, paired, &pairs, fresh.as_ref(), sides);
                    paired.list_changes(&pairs, &mut metric);
                    let level = level(false, resolved.rule.sigma) / sides.case_tests as f64;
                    let mut test = paired.test(&pairs, &drops, &metric, level);
                    if let Test::Cases(test) = &mut test {
                        test.recheck = fresh.and_then(|it| it.measure(&pairs, level));
                    }
                    test
                }
            };
            Finding::Score(Score {
                test,
                sigma: resolved.rule.sigma,
                has_the_default_band: resolved.tolerance.is_none() && resolved.scale.span.is_some(),
            })
        }
    };
    let bounds = Bounds::of(&resolved.rule, whole);
    rows.evidence.push(Evidence {
        metric,
        finding,
        bounds,
    });
    rows.evidence.extend(of_slices);
    Ok(rows)
}

/// A metric that is not gated can still keep a run from a clean pass.
fn ungated(resolved: &Resolved, metric: Metric, drops: Option<Drops>, sides: &Sides) -> Rows {
    let mut rows = Rows::default();
    let finding = match (resolved.treatment, metric.baseline) {
        (Treatment::Equal, _) => {
            rows.mismatch = unequal_work(&metric, sides);
            let unequal = |_| Finding::Incomparable(Reason::UnequalWork);
            rows.mismatch.as_ref().map_or(Finding::Shown, unequal)
        }
        (Treatment::Watched(_), Some(_)) => Finding::Watched {
            moved: match (metric.delta, metric.direction) {
                (None, _) if resolved.now.is_some() => f64::INFINITY,
                (None, _) => 0.0,
                (Some(delta), None) => delta.abs(),
                (Some(_), Some(_)) => metric.worse_by(),
            },
            p: drops.map(|drops| drops.p_worse().min(drops.p_better())),
        },
        (Treatment::Shown(Exempt::OfTheMachine), Some(before))
            if sides.policy.interleaved
                && metric.direction.is_some()
                && before > 0.0
                && metric.current.is_some_and(|now| now > 0.0) =>
        {
            Finding::UnconfiguredTiming
        }
        _ => Finding::Shown,
    };
    rows.evidence.push(Evidence::new(metric, finding));
    rows
}

fn paired<'a>(resolved: &Resolved<'a>, sides: &Sides<'a>) -> Option<Paired<'a>> {
    let pairing = sides.pairing?;
    Some(Paired {
        pairing,
        baseline: resolved.before?.sample()?,
        current: resolved.now?.sample()?,
        stat: resolved.stat(),
        better: resolved.better,
        clusters: pairing.clusters().filter(|_| sides.clustered),
        both_repeat: sides.policy.interleaved,
    })
}
