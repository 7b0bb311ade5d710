//! What the report of a suite with `against` says of the base.

use crate::config::Suite;
use crate::gate::blame::{Blame, Judgement, Reference};
use crate::gate::{accept, edited_eval};
use crate::github;
use crate::model::Lineage;
use crate::notice::Notice;
use crate::report::doubts::{self, Doubt};
use crate::report::{Against, Rechecked, RecordUsed, of_the_base};
use crate::sys::shell;
use crate::trial::base_commit::BaseCommit;
use crate::trial::request::Purpose;
use crate::trial::runs::Runs;
use crate::trial::trailers;
use crate::verdict::Verdict;

/// None where the stored baseline was all that it took.
pub fn report(
    base: &BaseCommit,
    runs: &Runs,
    doubts: &[Doubt],
    judgement: &mut Judgement,
    suite: &Suite,
) -> Option<Against> {
    let (of_the_runs, comparison) = (runs.base.as_ref()?, &mut judgement.comparison);
    if judgement.reference != Reference::Stored || runs.stored.is_none() {
        comparison
            .mismatches
            .iter_mut()
            .chain(&mut comparison.warnings)
            .for_each(of_the_base::reword);
    }
    let edited = base.change().map(|change| change.edited_by_run(suite));
    let edited = edited.into_iter().flatten().filter(|file| !file.is_new);
    edited_eval::flag(comparison, &Vec::from_iter(edited.map(|file| &*file.path)));
    let commit = base.tree().map(|(_, commit)| commit);
    let was_needed = of_the_runs.results.is_some()
        || (of_the_runs.failure.is_some()
            && (commit.is_some() || judgement.verdict != Verdict::Pass));
    let is_not_said_below =
        |warning: &&Notice| !was_needed || Some(*warning) != of_the_runs.failure.as_ref();
    comparison
        .warnings
        .extend(base.warnings.iter().filter(is_not_said_below).cloned());
    if !was_needed && !judgement.used_the_record {
        return None;
    }
    comparison.warnings.extend(base.warning_of_the_base.clone());
    let doubts = if of_the_runs.results.is_some() {
        doubts
    } else {
        &[]
    };
    let is_convicted =
        judgement.reference == Reference::Base && judgement.verdict > Verdict::Inconclusive;
    if !doubts.is_empty() && judgement.verdict != Verdict::Pass && !is_convicted {
        comparison
            .warnings
            .push(match comparison.verdict() < Verdict::Regression {
                true => doubts::with_advice(doubts, suite),
                false => doubts::explain(doubts),
            });
    }
    let record = base.record.as_ref().filter(|_| judgement.used_the_record);
    let then = match judgement.reference {
        _ if judgement.blame != Some(Blame::NotThisChange) => None,
        Reference::Record => of_the_runs.record,
        Reference::Stored | Reference::Base => runs.stored,
    };
    let then = then.map(|results| &results.lineage);
    let rechecks = runs.log.iter().filter(|it| it.purpose == Purpose::Recheck);
    let accepted = record.map_or(&base.accepted, |_| &of_the_runs.accepted_since_the_record);
    let [accepted, idle] = accept::sort_out(accepted, comparison);
    if judgement.verdict != Verdict::Pass {
        let idle = trailers::values(&idle);
        comparison.warnings.extend(idle.iter().map(|value| {
            Notice::new(format!(
                "`{}: {value}` accepts nothing in this suite",
                trailers::KEY
            ))
            .fix("Check the metric's name. On a scale from 0 to 1, one point is 0.01.")
        }));
    }
    let wanted = accept::offered(judgement, runs, suite);
    Some(Against {
        revision: base.revision.clone(),
        commit: commit.map(str::to_owned),
        problem: (of_the_runs.failure.clone()).map(|it| {
            if commit.is_some() {
                with_advice(it, of_the_runs.may_lack_the_suite)
            } else {
                it
            }
        }),
        record: record.map(|record| RecordUsed {
            commit: record.name.commit.clone(),
            run: record.name.run.and_then(github::run_url),
            commits_before_the_base: record.age as u64,
            is_current: of_the_runs.record_is_current,
            is_in_the_table: judgement.reference == Reference::Record,
        }),
        doubts: doubts.iter().map(|it| it.path.clone()).collect(),
        accepted: trailers::values(&accepted),
        accept: accept_command(&wanted),
        rounds: runs.timed_rounds(),
        timings: std::mem::take(&mut judgement.comparison.ratios),
        peak_memory_bytes: None,
        recheck: (rechecks.clone().count() > 0).then(|| Rechecked {
            runs: runs.count(|purpose| purpose == Purpose::Recheck),
            cases: runs.recheck.ids.len() as u64,
            cost: rechecks.map(|it| it.share).sum(),
        }),
        blame: judgement.blame,
        figures: std::mem::take(&mut judgement.figures),
        differences: then
            .map(|then| differences(then, &runs.head.lineage))
            .unwrap_or_default(),
        // The record is of the base's own commit, so no commit lies between the two.
        bisect: then
            .filter(|_| judgement.reference != Reference::Record)
            .map(|then| bisect_command([then.commit.as_deref(), commit], suite)),
    })
}

fn with_advice(mut notice: Notice, may_lack_the_suite: bool) -> Notice {
    let said = Vec::from_iter(notice.cause.take().into_iter().chain(notice.fix.take()));
    notice.cause = Some(said.join(" ")).filter(|it| !it.is_empty());
    let expected = if may_lack_the_suite {
        "That is to be expected where this change adds or alters the suite. "
    } else {
        ""
    };
    notice.fix(format!(
        "{expected}If it needs what git does not track, build that with `setup`, or run the gate on the default branch too, so that the base leaves a record."
    ))
}

fn accept_command(values: &[String]) -> Option<String> {
    let lines = Vec::from_iter(
        values
            .iter()
            .map(|value| format!("{}: {value}", trailers::KEY)),
    );
    let words = ["git", "commit", "--allow-empty", "-m", "Accept the change"].into_iter();
    let words = words.chain(lines.iter().flat_map(|line| ["-m", line]));
    shell::users_dialect()
        .line(words)
        .ok()
        .filter(|_| !values.is_empty())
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
fn bisect_command(ends: [Option<&str>; 2], suite: &Suite) -> String {
    let [good, bad] = ends.map(|commit| commit.unwrap_or("COMMIT"));
    let words = ["gpu-ci", "bisect", "--good", good, "--bad", bad].into_iter();
    shell::users_dialect()
        .line(words.chain(suite.flags.iter().map(String::as_str)))
        .unwrap_or_default()
}
