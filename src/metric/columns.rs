//! What a key or a column is for, told from its name.

use crate::model::{among, folded_name};

/// Id columns, the most trusted first.
const IDS: &str = "id case_id sample_id example_id test_id instance_id question_id query_id \
    problem_id task_id item_id prompt_id row_id unique_id qid uid uuid guid image_id doc_id \
    case key idx index name test filename file request_id trace_id";
pub const USUAL_SLICES: &str = "category subject task slice";
/// Rows that these count are a curve. The first that a file has is its axis.
pub const STEPS: &str = "step global_step iteration time/total_timesteps epoch";
/// Beside a step, these say which curve a row is of.
pub const PHASES: &str = "split phase mode stage";
/// So do these, in a file where they vary.
pub const RUNS: &str = "model dataset task seed fold rank run";
pub const REFERENCES: &str = "reference references";
/// Free text, which is no metric even where every value is a number.
const TEXT: &str = "prompt question input query context passage instruction text answer answers \
    output response completion generation pred predicted predictions target expected actual gold \
    label truth ground_truth solution choices comment note notes description explanation \
    rationale message messages model_answer model_output model_response final_answer true_label \
    true_answer y_true y_pred y_hat preds labels gt gt_label true_class pred_class predicted_class";
/// Words that make text of a following word from [`TEXT`], as in `gold_answer`.
const TEXT_QUALIFIERS: &str =
    "expected predicted pred gold reference extracted parsed generated raw";
/// Numbers that identify or date a row or run, and measure nothing.
const BOOKKEEPING: &str = "seed timestamp date version step epoch shard level_0 suite model commit \
    gpu driver";
const SETTINGS: &str = "config configuration args arguments params parameters hyperparameters \
    hparams settings options env environment meta metadata";
/// In a long table, the column that names each row's metric, and the one that holds its value.
const METRIC_NAMES: &str = "metric metrics metric_name metricname measure variable stat statistic";
/// These name it too, where their values bear that out.
const METRIC_LABELS: &str = "name key metric_type metric_key metric_id eval_metric score_type \
    score_name measure_name scorer scorer_name evaluator evaluator_name criterion";
const VALUES: &str = "value values score result metric_value mean avg 0";
/// These have the unit only where no number is named like a time or another amount.
pub const OUTCOMES: &str = "score result";

/// The most trusted first. Those after the [`SURE`] first may also hold free text.
pub const TRUTHS: &str = "y_true true_label gt_label gold_label true_class label labels gold target \
    ground_truth truth gt true expected actual answer";
pub const GUESSES: &str = "y_pred pred_label predicted_label pred_class predicted_class y_hat pred \
    preds prediction predictions predicted";
pub const SURE: [usize; 2] = [2, 3];
/// In a classification report, these stand where a class does.
pub const AVERAGES: &str = "avg average macro micro weighted overall total all accuracy";

/// These differ when one run is tried again.
pub const ATTEMPTS: &str = "timestamp date at commit version driver job";
/// The last words of names that identify one input.
pub const IDENTIFIERS: &str =
    "id path filepath file filename name url uri key image audio video utterance utt hash";
/// What a table of scores is broken down by.
pub const GROUPS: &str = "dataset benchmark split subset language lang domain group class";
/// Settings that a benchmark sweeps.
pub const SWEPT: &str = "model backend engine variant device dtype quantization batch bs seq length \
    len concurrency threads workers gpus tp shots fewshot";
/// The last words of names that hold what a model was told.
pub const PROMPTS: &str =
    "goal message prompt question query input instruction text sentence content";
pub const SURELY_SET: &str = "batch bs seq concurrency threads workers gpus tp shots fewshot";
/// What numbers the cases within a group.
pub const REPEATS: &str = "fold trial repeat rep turn sample";
/// These differ from run to run, or tell how a case went.
pub const PASSING: &str = "run job commit sha host hostname time timestamp date created status reason error \
    verdict grade outcome result judge response output pred prediction predicted hypothesis hyp answer completion generated unit units";

/// Lists of the cases that went one way, which differ from run to run.
pub const SELECTIONS: &str = "failures failed errors mistakes wrong incorrect misclassified worst best \
    top slowest skipped warnings";
/// What is numbered and is no case. Averaging these would hide the one that broke.
pub const NO_CASES: &str = "class classes label labels layer layers block blocks head epoch epochs step \
    steps batch bs fold seed rank checkpoint subject subjects category categories tasks";
/// What is numbered and is a case. Under another word, as in `mmlu_3`, a row is a task's scores.
pub const CASES: &str = "q qid query question case sample example ex item id doc document problem prompt \
    test row instance img image utt utterance";

/// In printed text, what a run is broken down by. The value of any other key may be an answer.
const LABEL_KEYS: &str = "model checkpoint dataset data task benchmark split subset set language \
    lang category subject domain class phase mode stage env method backend \
    dtype seed fold trial run layer k batch bs batch_size seq_len \
    concurrency threshold id sample example case episode request";

/// The innermost key of a nested name.
pub fn last_key(name: &str) -> &str {
    name.rsplit('.').next().unwrap_or(name)
}

pub fn names_settings(name: &str) -> bool {
    among(SETTINGS, name)
}

pub fn names_the_metric(name: &str) -> bool {
    among(METRIC_NAMES, name)
}

pub fn may_name_the_metric(name: &str) -> bool {
    among(METRIC_LABELS, name)
}

pub fn names_the_value(name: &str) -> bool {
    among(VALUES, name)
}

/// The name without an outer key that only groups the scores.
pub fn unwrapped(name: &str) -> &str {
    match name.split_once('.') {
        Some((outer, inner)) if among("scores metrics results result", &folded_name(outer)) => {
            inner
        }
        _ => name,
    }
}

/// How far a column is trusted as the id; lower is better.
pub fn id_rank(name: &str) -> Option<usize> {
    let name = folded_name(name).replace(['_', '-'], "");
    let same = |id: &str| id.bytes().filter(|&byte| byte != b'_').eq(name.bytes());
    IDS.split(' ').position(same)
}

pub fn id_name(rank: usize) -> &'static str {
    IDS.split(' ').nth(rank).unwrap_or_default()
}

/// Whether a column surely names cases. A `name` may be a metric's or a benchmark's.
pub fn names_cases(name: &str) -> bool {
    name.ends_with("_id") || (id_rank(name).is_some() && !among("name key test index", name))
}

pub fn is_bookkeeping(name: &str) -> bool {
    let name = last_key(name);
    among(BOOKKEEPING, name)
        || ["_id", "_idx", "_version"]
            .iter()
            .any(|end| name.ends_with(end))
        || among("created_at updated_at started_at finished_at", name)
        || is_an_index(name)
}

/// The index that pandas writes, under the names that it gets on the way.
pub fn is_an_index(name: &str) -> bool {
    name.is_empty() || name.starts_with("unnamed:") || name.starts_with("__index_level_")
}

pub fn is_free_text(name: &str) -> bool {
    let name = last_key(name);
    let qualified = |(first, rest)| among(TEXT_QUALIFIERS, first) && among(TEXT, rest);
    among(TEXT, name)
        || among(REFERENCES, name)
        || name == "prediction"
        || name.ends_with("_text")
        || name.split_once('_').is_some_and(qualified)
}

/// Whether a name such as `correct_answer` or `attack_id` could be either a metric or text.
pub fn may_be_text(name: &str) -> bool {
    is_bookkeeping(name) || (name.rsplit(['_', '.']).next()).is_some_and(is_free_text)
}

/// Whether a column holds what a case asks of the model. Such text names a row only as a digest.
pub fn is_a_prompt(name: &str) -> bool {
    among(
        "prompt question input query instruction text sentence source src problem reference",
        last_key(&folded_name(name)),
    )
}

/// Whether a printed key's value says whose the numbers beside it are, as in `split: dev`.
pub fn is_a_label_key(name: &str) -> bool {
    let name = name.strip_suffix("_name").unwrap_or(name);
    name.len() <= 12 && among(LABEL_KEYS, &name.to_ascii_lowercase())
}
