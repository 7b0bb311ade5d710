//! What readers ask of a name, to tell what a number is for.

use super::kind::Kind;
use super::name::{is_a_score, of_name};
use super::vocabulary::{self, SHOT_COUNTS, SUMMARIES, any_of};
use super::words::{last_part, words};
use crate::model::{Better, Unit, among, folded_name, has_word};

/// Words that make a setting of a score's name, as in `target_accuracy`.
const SETTING_WORDS: &str = "weight weights coef coeff scale factor threshold target min max alpha \
    lambda eps interval steps every use mixed type fn id";
/// Columns that qualify a table's values.
const SPREAD_COLUMNS: &str =
    "std stddev stdev stderr sd se ci low high lower upper n count min max range";
/// A row with such a name is no case, and must not be averaged with rows that are better higher.
/// The name must be whole: `handles_an_error` is a test.
const ERROR_MEASURES: &str = "loss logloss log_loss nll perplexity ppl bpb wer cer ter mse rmse mae \
    mape fid ece brier error_rate latency";
const COUNTS: &str = "n count num iterations repetitions threads samples index size batch rounds";
const TIMES: &str = "time latency duration elapsed runtime ttft tpot itl";
const OTHER_AMOUNTS: &str = "throughput speed bandwidth rate memory mem";

const JUDGES: &str = "judge judging judgement judgment grader grading scorer scoring evaluator";
const FAULTS: &str = "failed fail failure error errored exception timeout crashed";
const WORK: &str = "tokens token requests samples examples images frames episodes queries \
    characters chars words len length";
/// With any other word, as in `cached_tokens`, none may be the right amount.
const OF_WORK: &str = "generated generation gen output outputs completion response decode decoded \
    new input prompt processed completed successful evaluated total num n count mean avg average \
    median eval test sum";

/// Whether a number is a score although it stands among settings. `precision: 16` is not.
pub fn is_a_score_among_settings(name: &str, value: f64) -> bool {
    !is_a_width(name, value) && !has_word(SETTING_WORDS, name) && is_a_score(name)
}

/// Whether it is a number of bits, as in `precision: 16`.
pub fn is_a_width(name: &str, value: f64) -> bool {
    has_word("precision", name) && [4.0, 8.0, 16.0, 32.0, 64.0].contains(&value)
}

pub fn is_a_spread(column: &str) -> bool {
    has_word(SPREAD_COLUMNS, column)
}

/// Whether the labels of a table's rows name metrics. `values` is the column beside them.
pub fn are_metrics<'a>(labels: impl ExactSizeIterator<Item = &'a str>, values: &str) -> bool {
    let labels = Vec::from_iter(labels);
    let directions = Vec::from_iter(labels.iter().filter_map(|it| of_name(it, None).better));
    // A `score` of `toxicity` and of `jailbreak` may be how well each was resisted.
    labels.iter().any(|label| is_an_error_measure(label))
        || (directions.len() * 2 >= labels.len()
            && (values != "score" || directions.contains(&Better::Higher)))
}

fn is_an_error_measure(row: &str) -> bool {
    let name = folded_name(row.rsplit('/').next().unwrap_or(row));
    let name = match name.split_once('_') {
        Some((split, rest))
            if among("train val valid validation dev eval test mean avg", split) =>
        {
            rest
        }
        _ => &name,
    };
    among(ERROR_MEASURES, name)
}

/// Whether no word of a name speaks for or against either direction.
pub fn says_nothing(name: &str) -> bool {
    let meaning = of_name(name, None);
    meaning.better.is_none()
        && meaning.kind == Kind::Unknown
        && !any_of(vocabulary::DOUBTFUL, &words(name))
}

pub fn may_have_a_unit(name: &str) -> bool {
    !has_word(COUNTS, name) && !has_word("per", name) && !is_a_score(name)
}

/// Whether a name is that of something which is measured in `unit`.
pub fn is_measured_in(unit: &str, name: &str) -> bool {
    let is_a_time = Unit::factor(unit, "s").is_some();
    has_word(if is_a_time { TIMES } else { OTHER_AMOUNTS }, name)
}

pub fn is_a_summary(name: &str) -> bool {
    let is_a_percentile = (name.strip_prefix('p')).is_some_and(|rest| rest.parse::<f64>().is_ok());
    !name.contains(['_', '.']) && (has_word(SUMMARIES, name) || is_a_percentile)
}

/// As `judge_failed` and `grader.error` do. `judge_found_error` is the judge's verdict.
pub fn flags_a_failed_judge(name: &str) -> bool {
    let words = words(name);
    let words = match &words[..] {
        [rest @ .., last] if among("message msg", last) => rest,
        all => all,
    };
    match words {
        [.., judge, step, fault] if among("parse parsing api call", step) => {
            among(JUDGES, judge) && among(FAULTS, fault)
        }
        [.., invalid, judge, reply] if invalid == "invalid" && among("response output", reply) => {
            among(JUDGES, judge)
        }
        [.., judge, fault] => among(JUDGES, judge) && among(FAULTS, fault),
        _ => false,
    }
}

/// As `judge_status` is.
pub fn is_a_judges_status(name: &str) -> bool {
    name.ends_with("status") && matches!(&words(name)[..], [.., judge, _] if among(JUDGES, judge))
}

/// Whether a status says that the judge broke. `failed` may be its verdict on the case.
pub fn is_a_breakdown(status: &str) -> bool {
    let words = words(status);
    any_of(
        "error errored exception timeout timed crashed limited",
        &words,
    ) && !any_of("no", &words)
}

/// Whether it is the number of examples in each prompt.
pub fn counts_shots(name: &str) -> bool {
    among(SHOT_COUNTS, &words(last_part(name)).join("_"))
}

/// Whether it is an amount that may vary, and is zero only if the run did nothing.
pub fn counts_work(name: &str) -> bool {
    let words = words(last_part(name));
    any_of(WORK, &words) && (words.iter()).all(|word| among(WORK, word) || among(OF_WORK, word))
}
