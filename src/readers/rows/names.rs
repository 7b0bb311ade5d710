//! What a column is for, told from its name.

use crate::config::Reading;
use crate::model::{among, plain_name};

/// Id columns, the most trusted first.
const IDS: &str = "id case_id sample_id example_id test_id instance_id question_id query_id \
    problem_id task_id item_id prompt_id row_id unique_id qid uid uuid guid image_id doc_id \
    case key idx index name test filename file request_id trace_id";
const USUAL_SLICES: &str = "category subject task slice";
const REFERENCES: &str = "reference references";
/// Free text, which is no metric even where every value is a number.
const TEXT: &str = "prompt question input query context passage instruction text answer answers \
    output response completion generation pred predicted predictions target expected actual gold \
    label truth ground_truth solution choices comment note notes description explanation \
    rationale message messages model_answer model_output model_response final_answer true_label \
    true_answer y_true y_pred";
/// Words that make text of a following word from [`TEXT`], as in `gold_answer`.
const TEXT_QUALIFIERS: &str =
    "expected predicted pred gold reference extracted parsed generated raw";
/// Numbers that identify or date a row or run, and measure nothing.
const BOOKKEEPING: &str = "seed timestamp date version step epoch shard level_0 suite model commit \
    gpu driver";
const SETTINGS: &str = "config configuration args arguments params parameters hyperparameters \
    hparams settings options env environment meta metadata";
/// Names that are surely meant as scores, so that leaving one out needs a word.
const SCORES: &str = "accuracy acc correct is_correct exact_match em f1 precision recall bleu score \
    pass passed success loss perplexity";

pub const NO_NUMBER: &str = "is left out, as it holds text or a list and not a number";
pub const NO_NUMBER_FIX: &str = "Write one number, true or false.";

pub fn names_a_score(name: &str) -> bool {
    among(SCORES, &folded(name))
}

pub fn names_settings(name: &str) -> bool {
    among(SETTINGS, name)
}

fn folded(name: &str) -> String {
    plain_name(name).to_lowercase()
}

/// The name without an outer key that only groups the scores.
pub fn unwrapped(name: &str) -> &str {
    match name.split_once('.') {
        Some((outer, inner)) if among("scores metrics results result", &folded(outer)) => inner,
        _ => name,
    }
}

/// How far a column is trusted as the id; lower is better.
pub fn id_rank(name: &str) -> Option<usize> {
    let name = folded(name).replace(['_', '-'], "");
    let same = |id: &str| id.bytes().filter(|&byte| byte != b'_').eq(name.bytes());
    IDS.split(' ').position(same)
}

pub fn id_name(rank: usize) -> &'static str {
    IDS.split(' ').nth(rank).unwrap_or_default()
}

/// `acc_id` is in distribution, and `f1.date` is of a class.
fn is_a_score_of(name: &str) -> bool {
    let parts = name.split_once(['_', '.']);
    parts.is_some_and(|(score, of)| {
        among(
            "accuracy acc f1 precision recall auc auroc em bleu loss",
            score,
        ) && among("id date", of)
    })
}

pub fn is_bookkeeping(name: &str) -> bool {
    if is_a_score_of(name) {
        return false;
    }
    let name = name.rsplit('.').next().unwrap_or(name);
    among(BOOKKEEPING, name)
        || ["_id", "_idx", "_version"].iter().any(|end| name.ends_with(end))
        || among("created_at updated_at started_at finished_at", name)
        // The index that pandas writes, under the names that it gets on the way.
        || name.is_empty()
        || name.starts_with("unnamed:")
        || name.starts_with("__index_level_")
}

pub fn is_free_text(name: &str) -> bool {
    let name = name.rsplit('.').next().unwrap_or(name);
    let qualified = |(first, rest)| among(TEXT_QUALIFIERS, first) && among(TEXT, rest);
    among(TEXT, name)
        || among(REFERENCES, name)
        || name == "prediction"
        || name.ends_with("_text")
        || name.split_once('_').is_some_and(qualified)
}

/// Whether a name such as `correct_answer` could be either a metric or text.
pub fn may_be_text(name: &str) -> bool {
    (name.rsplit(['_', '.']).next()).is_some_and(is_free_text)
}

#[derive(Clone, Copy, PartialEq)]
pub enum Content {
    /// A metric, if its values turn out to be numbers.
    Metric,
    Prediction,
    Reference,
    /// Not kept, except as an id or label.
    Other,
}

#[derive(Clone)]
pub struct Role {
    pub name: String,
    pub content: Content,
    pub id_rank: Option<usize>,
    /// The names under which the column slices or clusters cases, as the config spells them.
    pub slice: Option<String>,
    pub cluster: Option<String>,
}

impl Role {
    /// `header` is a column's name in the file, with dots between the keys of a nested one.
    pub fn of(header: &str, reading: &Reading) -> Self {
        let whole = folded(header);
        let role = Self::named(unwrapped(&whole), &whole, reading);
        let among_scores = whole.starts_with("scores.") || whole.starts_with("metrics.");
        if among_scores && role.content != Content::Metric && !role.is_label() {
            // `scores.answer` is a score, and must not be taken for the row's `answer`.
            return Self {
                name: whole,
                content: Content::Metric,
                id_rank: None,
                ..role
            };
        }
        role
    }

    fn named(name: &str, whole: &str, reading: &Reading) -> Self {
        let meant = |wanted: &&String| [name, whole].contains(&folded(wanted).as_str());
        let usual_slice = among(USUAL_SLICES, name);
        let slice = match &reading.slices {
            Some(wanted) => wanted.iter().find(meant).cloned(),
            None => usual_slice.then(|| name.to_owned()),
        };
        let cluster = reading.cluster.iter().find(meant).cloned();
        let id_rank = id_rank(name);
        let scoring = !reading.score.is_empty();
        let labels = usual_slice || slice.is_some() || cluster.is_some() || id_rank.is_some();
        let content = if scoring && name == "prediction" {
            Content::Prediction
        } else if scoring && among(REFERENCES, name) {
            Content::Reference
        } else if labels || is_free_text(name) || is_bookkeeping(name) {
            Content::Other
        } else {
            Content::Metric
        };
        Self {
            name: name.to_owned(),
            content,
            id_rank,
            slice,
            cluster,
        }
    }

    pub fn is_label(&self) -> bool {
        self.slice.is_some() || self.cluster.is_some()
    }

    pub fn is_kept(&self) -> bool {
        self.content != Content::Other || self.id_rank.is_some() || self.is_label()
    }
}
