//! Deciding, once for each metric of a suite, what it means and what the gate does with it.

use std::cell::RefCell;

use anyhow::{Result, bail};

use super::accepted::accept;
use super::configured::{Match, Rules};
use super::curves::summarise;
use super::kind::Kind;
use super::meaning::{self, Evidence};
use super::measures::{is_memory, unit_in_name};
use super::name::has_a_guessed_unit;
use super::printed::{PRINTED, match_repeats};
use super::questions::counts_work;
use super::resolved::{Exempt, Resolved, Treatment};
use super::restated::defer_to_cases;
use super::scale::Scale;
use super::sides::{self, Sides};
use super::words::bare;
use crate::config::{Policy, Suite};
use crate::digits::short;
use crate::gpu::model_slug;
use crate::model::series::{self, Series};
use crate::model::{Better, LegacyColumn, Results, Stat, Tolerance};
use crate::notice::{Notice, counted};

/// For timings that are measured in turns, and so share the machine's noise.
const INTERLEAVED_TOLERANCE: Tolerance = Tolerance::Percent(3.0);

/// Ends the name of a score that is judged beside the column of the same name.
pub const STATED: &str = " (stated)";

pub struct Resolution<'a> {
    /// This run's metrics, then the gated ones that only the baseline has.
    pub metrics: Vec<Resolved<'a>>,
    pub warnings: Vec<Notice>,
}

/// What the metrics of a suite share.
struct Context<'a> {
    policy: &'a Policy,
    baseline: Option<&'a Results>,
    other_gpu: bool,
    /// The unit in each name of a sweep's column.
    units: RefCell<foldhash::HashMap<String, Option<String>>>,
}

pub fn resolve<'a>(
    baseline: Option<&'a Results>,
    current: &'a Results,
    suite: &Suite,
) -> Result<Resolution<'a>> {
    let context = Context {
        policy: &suite.policy,
        baseline,
        other_gpu: baseline.is_some_and(|it| gpus_differ(it, current)),
        units: RefCell::default(),
    };
    require_patterns(current, suite)?;
    let rules = Rules::of(&suite.policy);
    let (mut metrics, mut warnings) = (Vec::new(), Vec::new());
    for sides in sides::matched(baseline, current, suite.reading.weight.as_deref())? {
        let configured = rules.find(sides.name);
        metrics.push(context.resolve(sides, configured.as_ref(), &mut warnings)?);
    }
    context.gate_lone_timings(&mut metrics);
    match_repeats(&mut metrics);
    if current.format == PRINTED {
        // Printed progress is no golden curve, so it may gain.
        for metric in metrics.iter_mut().filter(|it| it.is_a_curve()) {
            metric.rule.better = metric.better;
        }
    }
    warnings.extend(leave_out_undefined(&mut metrics, &rules));
    warnings.extend(pooled(&metrics, current));
    if !rules.gate_anything() {
        context.watch_the_ungated(&mut metrics);
    }
    warnings.extend(baseline.and_then(|baseline| misspelt(baseline, &metrics)));
    metrics.retain(|metric| metric.now.is_some() || metric.is_gated());
    if !current.is_of_a_harness() {
        defer_to_cases(&mut metrics);
    }
    for metric in metrics.iter().filter(|metric| metric.is_compared()) {
        metric.check_tolerance()?;
    }
    accept(&suite.policy, &mut metrics);
    Ok(Resolution { metrics, warnings })
}

/// Results that are no printed text were never searched for the patterns.
fn require_patterns(current: &Results, suite: &Suite) -> Result<(), Notice> {
    let mut names = suite.reading.patterns.keys();
    let is_read = |name: &&String| series::all(current).keys().any(|it| bare(it) == bare(name));
    names.find(|name| !is_read(name)).map_or(Ok(()), |name| {
        let what = format!("{}: the pattern for {name} matches nothing", current.origin);
        Err(Notice::new(what).fix("`patterns` are for `results: stdout`, or a file of text."))
    })
}

/// Whether the runs are known to be from different GPU models, whose timings cannot be compared.
pub fn gpus_differ(baseline: &Results, current: &Results) -> bool {
    let both = (baseline.lineage.gpu.as_ref()).zip(current.lineage.gpu.as_ref());
    both.is_some_and(|(before, now)| model_slug(before) != model_slug(now))
}

impl Context<'_> {
    fn resolve<'a>(
        &self,
        mut sides: Sides<'a>,
        configured: Option<&Match>,
        warnings: &mut Vec<Notice>,
    ) -> Result<Resolved<'a>> {
        let row = sides.declared.row.clone();
        // A shape that could not run before is a new one.
        let is_nan = |side: Option<Series>| side.and_then(Series::score).map(f64::is_nan);
        if row.is_some() && is_nan(sides.before) == Some(true) && is_nan(sides.now) != Some(true) {
            sides.before = None;
        }
        let Sides {
            name, before, now, ..
        } = sides;
        let reference = before.or(now).unwrap_or(Series::Score(f64::NAN));
        let is_whole = |side: &Series| side.score().is_some_and(|score| score.fract() == 0.0);
        let (mut meaning, overruled) = meaning::decide(&Evidence {
            name: row.as_ref().map_or(name, |row| &row.column),
            configured,
            declared: &sides.declared,
            reference,
            is_a_count: before.iter().chain(&now).all(is_whole),
        });
        warnings.extend(overruled);
        let mut rule = configured.map(|it| it.rule.clone()).unwrap_or_default();
        let by_glob = configured.is_some_and(|it| it.by_glob);
        if by_glob && meaning.kind.describes_the_run() && !rule.ungates() {
            rule = Default::default();
        }
        let has_cases = now.is_some_and(|now| now.sample().is_some());
        if sides.is_stated || (by_glob && !has_cases) {
            (rule.stat, rule.sigma) = (None, None);
        }
        if let Some(stat) = summarise(&mut sides, meaning.kind, &mut rule) {
            meaning.why += &format!("; the {stat} of its steps");
        }
        let (before, now) = (sides.before, sides.now);
        let reference = before.or(now).unwrap_or(reference);
        let scale = Scale::of(&meaning, &rule, reference, now);
        scale.check_bounds(name, meaning.kind, &rule, reference)?;
        let measure = row.as_ref().filter(|_| meaning.kind == Kind::Machine);
        let in_its_name = || self.unit_of(&measure?.column, meaning.better?);
        let unit = measure
            .and(sides.declared.unit.clone())
            .or_else(in_its_name);
        let fault = (sides.fault)
            .or_else(|| reads_zero(name, &measure?.column, unit.as_deref(), [before?, now?]))
            .or_else(|| scale.fault(name, &meaning, before, now?));
        if sides.is_stated {
            meaning.why +=
                "; the run states it beside its cases or steps, and it is not their score";
        }
        let interleaved = self.policy.interleaved && meaning.kind == Kind::Machine;
        let mut metric = Resolved {
            name: if sides.is_stated {
                format!("{name}{STATED}")
            } else {
                name.to_owned()
            },
            before,
            now,
            better: meaning.better,
            kind: meaning.kind,
            why: meaning.why,
            has_a_guessed_unit: sides.declared.unit.is_none()
                && sides.declared.role.is_none()
                && row.is_none()
                && has_a_guessed_unit(name),
            row,
            unit,
            scale,
            treatment: Treatment::Compared,
            tolerance: (self.policy.tolerance.or(rule.tolerance))
                .or(self.baseline.and_then(|baseline| baseline.tolerance))
                .or(interleaved.then_some(INTERLEAVED_TOLERANCE)),
            rule,
            fault,
        };
        let asked = configured.is_some() && metric.rule.asks_for_comparison();
        metric.treatment = self.treatment(&metric, asked);
        // A rule for `f1` has its metric, though the baseline lacks a breakdown such as `de/f1`.
        let is_a_new_part = before.is_none()
            && configured.is_some_and(|it| it.by_bare_name)
            && (self.baseline).is_some_and(|it| match metric.row {
                Some(_) => it.scores.keys().any(|other| bare(other) == bare(name)),
                None => it.scores.contains_key(bare(name)),
            });
        if asked && !by_glob && !sides.is_stated && !is_a_new_part {
            self.honour_its_rule(&mut metric, warnings)?;
        } else if asked && metric.treatment == Treatment::Shown(Exempt::NoDirection) {
            metric.treatment = Treatment::Watched(Exempt::NoDirection);
            let message = format!("{name} is covered by a glob in the config, but is not compared");
            warnings.push(Notice::new(message).fix("Give it a `better`, or `gate: false`."));
        }
        if sides.is_stated && metric.treatment == Treatment::Shown(Exempt::NoBaseline) {
            warnings.push(stated_alone(name, reference));
        }
        Ok(metric)
    }

    fn unit_of(&self, column: &str, better: Better) -> Option<String> {
        let mut units = self.units.borrow_mut();
        let unit = units.entry(column.to_owned());
        unit.or_insert_with(|| unit_in_name(column, better)).clone()
    }

    fn treatment(&self, metric: &Resolved, asked: bool) -> Treatment {
        let exempt = match metric.kind {
            _ if metric.rule.ungates() => Exempt::ByConfig,
            Kind::Work if metric.before.is_some() => return Treatment::Equal,
            _ if metric.better.is_none() && did_no_work(metric) => return Treatment::Equal,
            Kind::Work | Kind::Bookkeeping => Exempt::Bookkeeping,
            Kind::Machine if !asked => Exempt::OfTheMachine,
            Kind::Machine if self.other_gpu => Exempt::OtherGpu,
            // A curve needs no direction to be held to the baseline's.
            _ if metric.better.is_none() && !(asked && metric.is_a_curve()) => Exempt::NoDirection,
            _ if metric.before.is_none() => Exempt::NoBaseline,
            _ => return Treatment::Compared,
        };
        Treatment::Shown(exempt)
    }

    /// The config names this metric and asks for a comparison, so its absence must not be silent.
    fn honour_its_rule(&self, metric: &mut Resolved, warnings: &mut Vec<Notice>) -> Result<()> {
        let notice = Notice::new(format!(
            "{} is in the config, but is not compared",
            metric.name
        ));
        match metric.treatment {
            Treatment::Shown(Exempt::NoDirection) => {
                let notice = notice.fix("Add `better: higher` or `better: lower` to its rule.");
                if metric.rule.limits_change() || metric.rule.gate == Some(true) {
                    bail!(notice);
                }
                warnings.push(notice);
            }
            Treatment::Shown(Exempt::NoBaseline) if self.baseline.is_some() => {
                metric.treatment = Treatment::Compared
            }
            Treatment::Shown(Exempt::NoBaseline) => {
                warnings.push(notice.fix("It needs a baseline."))
            }
            _ => {}
        }
        Ok(())
    }

    /// In a suite of timings alone, a tolerance can be meant for nothing else. A count of failed
    /// requests, a numeric error or a sweep's check beside them does not change that, unless the tolerance is an amount.
    fn gate_lone_timings(&self, metrics: &mut [Resolved]) {
        let is_relative = matches!(self.policy.tolerance, None | Some(Tolerance::Percent(_)));
        let is_beside_the_point = |metric: &Resolved| {
            let checks_a_row = metric.row.is_some() && metric.kind != Kind::Machine;
            (checks_a_row || matches!(metric.kind, Kind::Failures | Kind::NumericError))
                && is_relative
        };
        let holds_more = metrics
            .iter()
            .any(|it| it.is_gated() && !is_beside_the_point(it));
        let gates_all = !holds_more && (self.policy.interleaved || self.policy.tolerance.is_some());
        // A rule for one noisy row must not leave the rest of its column ungated.
        let compared = metrics
            .iter()
            .filter(|it| it.is_compared() && self.policy.interleaved && !gates_all);
        let columns =
            foldhash::HashSet::from_iter(compared.filter_map(|it| Some(it.row.clone()?.column)));
        for metric in metrics {
            let is_wanted = gates_all
                || metric
                    .row
                    .as_ref()
                    .is_some_and(|row| columns.contains(&row.column));
            if is_wanted && metric.treatment == Treatment::Shown(Exempt::OfTheMachine) {
                metric.treatment = self.treatment(metric, true);
            }
        }
    }

    /// Where nobody has said what matters, a large move in what is not gated is worth a look.
    fn watch_the_ungated(&self, metrics: &mut [Resolved]) {
        let compared = || metrics.iter().filter(|metric| metric.is_compared());
        let only_failures =
            !self.other_gpu && compared().count() > 0 && compared().all(counts_failures);
        for metric in metrics.iter_mut().filter(|metric| metric.before.is_some()) {
            metric.treatment = match metric.treatment {
                Treatment::Shown(why @ Exempt::NoDirection) if metric.kind != Kind::Machine => {
                    Treatment::Watched(why)
                }
                // Its direction is as much a guess as its unit.
                Treatment::Shown(Exempt::OfTheMachine)
                    if metric.has_a_guessed_unit && !only_failures =>
                {
                    (metric.better, metric.kind) = (None, Kind::Unknown);
                    metric.why = "its last word may be a unit, or a part of its name".to_owned();
                    Treatment::Watched(Exempt::NoDirection)
                }
                Treatment::Shown(why @ Exempt::OfTheMachine)
                    if only_failures && metric.better.is_some() =>
                {
                    Treatment::Watched(why)
                }
                other => other,
            };
        }
    }
}

/// A benchmark that has died writes 0 for its time or its throughput.
fn reads_zero(name: &str, column: &str, unit: Option<&str>, sides: [Series; 2]) -> Option<Notice> {
    let [before, now] = [sides[0].score()?, sides[1].score()?];
    (before > 0.0 && now == 0.0 && !is_memory(column, unit)).then(|| {
        Notice::new(format!(
            "{name} reads 0, and {} in the baseline",
            short(before)
        ))
        .cause("Its benchmark did not run, or the number is written with too few digits.")
        .fix("Look for that row in the eval's log.")
    })
}

/// A server that has died answers fast, with no tokens.
fn did_no_work(metric: &Resolved) -> bool {
    metric.now.is_some_and(|now| now.extent() == (0.0, 0.0))
        && metric.before.is_some_and(|it| it.extent().1 > 0.0)
        && counts_work(&metric.name)
}

/// Leaves out what is NaN in both runs, as the precision for small objects is where there are none.
fn leave_out_undefined(metrics: &mut Vec<Resolved>, rules: &Rules) -> Option<Notice> {
    // Values that are all NaN have no least and greatest.
    let is_nan = |side: Option<Series>| {
        side.is_some_and(|it| it.extent().0.is_nan() || it.extent().0 > it.extent().1)
    };
    let is_undefined = |it: &Resolved| is_nan(it.before) && is_nan(it.now);
    let stands = |it: &Resolved| it.is_gated() && it.kind != Kind::Failures && !is_undefined(it);
    if !metrics.iter().any(stands) {
        return None;
    }
    let is_left_out = |it: &mut Resolved| {
        let is_judged = it.is_compared() || it.treatment == Treatment::Shown(Exempt::NoDirection);
        let is_asked_for =
            |found: Match| it.row.is_none() || !(found.by_glob || found.by_bare_name);
        is_judged && is_undefined(it) && !rules.find(&it.name).is_some_and(is_asked_for)
    };
    let names = Vec::from_iter(metrics.extract_if(.., is_left_out).map(|it| it.name));
    let more = match names.len() {
        0 => return None,
        1 => " is".to_owned(),
        count => format!(" and {} are", counted(count - 1, "other metric")),
    };
    let notice = Notice::new(format!(
        "{}{more} not a number in either run, and left out",
        names[0]
    ));
    Some(notice.fix("If it should have a value, mend the eval and record a new baseline."))
}

fn pooled(metrics: &[Resolved], current: &Results) -> Option<Notice> {
    let is_pooled = |it: &&Resolved| {
        matches!(
            current.legacy.columns.get(&it.name),
            Some(LegacyColumn::Pooled(_))
        )
    };
    let name = &metrics.iter().find(is_pooled)?.name;
    let notice = Notice::new(format!(
        "the baseline's {name} is a mean of different metrics"
    ));
    Some(notice.fix("Record a new baseline, so that each is gated alone."))
}

/// A rate that is better lower and stands at zero, as `error_rate` does beside timings, is one too.
fn counts_failures(metric: &Resolved) -> bool {
    let is_at_zero = metric
        .before
        .is_some_and(|before| before.extent() == (0.0, 0.0));
    metric.kind == Kind::Failures || (metric.better == Some(Better::Lower) && is_at_zero)
}

fn stated_alone(name: &str, stated: Series) -> Notice {
    let stated = stated.value(Stat::Mean);
    Notice::new(format!(
        "`{name}` is stated as {stated}, which is not the mean of its cases"
    ))
    .cause("The baseline states no such score, so only the cases are compared.")
    .fix("Record a new baseline to gate both. If it is a weighted mean, set `weight`.")
}

/// A metric goes ungated when a hand-written baseline has it under a slightly wrong name.
fn misspelt(baseline: &Results, metrics: &[Resolved]) -> Option<Notice> {
    // Short names are all alike, and long ones are slow to compare.
    let names = |of: fn(&Resolved) -> bool| {
        let typed = metrics
            .iter()
            .filter(move |it| of(it) && (5..=40).contains(&it.name.len()));
        typed.map(|metric| metric.name.as_str()).take(100)
    };
    let new: Vec<&str> = names(|it| it.treatment == Treatment::Shown(Exempt::NoBaseline)).collect();
    names(|it| it.now.is_none() && !it.is_gated()).find_map(|name| {
        let meant = new
            .iter()
            .find(|new| strsim::damerau_levenshtein(name, new) <= 2)?;
        let message = format!("{}: this run has no {name}", baseline.origin);
        Some(Notice::new(message).fix(format!("Did you mean `{meant}`? It is not gated.")))
    })
}
