//! One metric over the whole suite: measuring it, and judging it as it was resolved.

use anyhow::Result;

use super::comparable::{absent, other_weights, require_cases, usable_pairs};
use super::decide::{self, Candidate, Family, HEADLINE_LEVEL, Test};
use super::measure::Paired;
use super::missing_values::{check_coverage, check_unpaired};
use super::runs::{Judged, Runs};
use super::{Metric, Reason, slices, ungated};
use crate::metric::{Resolved, Treatment};
use crate::model::case_count;
use crate::model::series::Series;
use crate::verdict::MetricVerdict;

pub fn judge<'a>(resolved: &Resolved<'a>, runs: &Runs<'a>) -> Result<Judged<'a>> {
    let (name, stat) = (&resolved.name, resolved.stat());
    let mut metric = Metric::from(resolved);
    let mut judged = Judged::default();
    let paired = paired(resolved, runs);
    require_cases(resolved, paired.is_some(), runs)?;

    let pairs = paired.map(|paired| usable_pairs(name, paired, runs, &mut judged));
    let pairs = pairs.filter(|pairs| !pairs.is_empty());
    let measured = paired.zip(pairs).map(|(paired, pairs)| {
        let evidence = paired.measure(&pairs, &mut metric);
        metric.of_new_cases = paired.of_new_cases();
        (paired, pairs, evidence)
    });
    if measured.is_none() {
        let value = |series: Option<Series>| series.map_or(f64::NAN, |series| series.value(stat));
        metric.set_values(value(resolved.before), value(resolved.now));
        metric.n = case_count(runs.current);
    }
    if !resolved.is_gated() {
        judged = Judged::default();
        match resolved.treatment {
            Treatment::Equal => judged.mismatch = ungated::unequal_work(&mut metric, runs),
            Treatment::Watched(_) => {
                let evidence = measured.map(|(.., evidence)| evidence);
                ungated::watch(&mut metric, evidence, resolved.now.is_some());
            }
            _ => {}
        }
        judged.candidates.push(Candidate { metric, test: None });
        return Ok(judged);
    }

    if paired.is_none() {
        check_unpaired(resolved, runs, &mut judged);
        check_coverage(name, runs, &mut judged);
    }
    judged.whole = match resolved.now {
        Some(now) if metric.n != case_count(runs.current) => {
            Some(now.value(stat)).filter(|it| it.is_finite())
        }
        _ => metric.current,
    };
    judged.mismatch = (judged.mismatch.take())
        .or_else(|| absent(resolved, &metric, judged.whole, runs))
        .or_else(|| resolved.fault.clone())
        .or_else(|| {
            measured
                .as_ref()
                .and_then(|(paired, pairs, _)| other_weights(name, paired, pairs))
        });
    let shares_no_case = resolved.is_compared() && paired.is_some() && measured.is_none();
    if judged.mismatch.is_some() || shares_no_case {
        metric.conclude(MetricVerdict::Mismatch, Reason::NotComparable);
    }
    let (Some(baseline), Treatment::Compared, MetricVerdict::Info) =
        (metric.baseline, resolved.treatment, metric.verdict)
    else {
        judged.candidates.push(Candidate { metric, test: None });
        return Ok(judged);
    };

    let bands = resolved.bands(baseline);
    judged.warning = resolved.doubt(baseline).or(judged.warning);
    let (mut headline, slices) = match measured {
        None => {
            decide::by_band(&mut metric, bands.tolerance);
            let slices = slices::of_scores(&metric, resolved, runs, &mut judged.mismatch);
            (Candidate { metric, test: None }, slices)
        }
        Some((paired, pairs, evidence)) => {
            let slices = slices::of_cases(
                &metric,
                resolved,
                paired,
                &pairs,
                bands.tolerance,
                runs.look,
            );
            paired.list_changes(&pairs, &mut metric);
            let test = Test {
                paired,
                pairs,
                family: Family::Headlines,
                level: runs.look.level(HEADLINE_LEVEL, resolved.rule.sigma),
                max_drop: Some(bands.max_drop),
                collapsed: false,
            };
            (
                decide::by_test(metric, evidence, bands.tolerance, test),
                slices,
            )
        }
    };
    if resolved.tolerance.is_none() && resolved.scale.span.is_some() {
        decide::doubt_a_small_rate(&mut headline.metric);
    }
    judged.candidates.push(headline);
    judged.candidates.extend(slices);
    Ok(judged)
}

fn paired<'a>(resolved: &Resolved<'a>, runs: &Runs<'a>) -> Option<Paired<'a>> {
    let pairing = runs.pairing?;
    Some(Paired {
        pairing,
        baseline: resolved.before?.sample()?,
        current: resolved.now?.sample()?,
        stat: resolved.stat(),
        better: resolved.better,
        clusters: if runs.clustered {
            pairing.clusters()
        } else {
            None
        },
    })
}
