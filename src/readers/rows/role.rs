//! What is done with each value of a column.

use super::classes::ClassColumn;
use super::file::{File, Naming};
use super::references::ReferenceColumn;
use super::{tokens, units};
use crate::config::TextScore;
use crate::metric::columns::{
    self, REFERENCES, USUAL_SLICES, id_rank, is_bookkeeping, is_free_text, unwrapped,
};
use crate::metric::{flags_a_failed_judge, is_a_judges_status, is_a_score};
use crate::model::{among, folded_name, has_word};
use crate::readers::left_out::{BOOKKEEPING, FREE_TEXT};

#[derive(Clone, Copy, PartialEq)]
pub enum Content {
    /// A metric, if its values turn out to be numbers.
    Metric,
    Prediction,
    Reference,
    /// A speech manifest's `pred_text` and `text`, which serve where a row has neither of those.
    Heard,
    Said,
    /// `y_true` and `y_pred`.
    Truth,
    Guess,
    /// A number for each token.
    Logprobs,
    /// Kept only as an id or a label.
    Name,
    /// Not kept, for this reason.
    LeftOut(&'static str),
}

#[derive(Clone)]
pub struct Role {
    pub name: String,
    pub content: Content,
    pub id_rank: Option<usize>,
    /// Its place among the columns that together name a row.
    pub id_part: Option<usize>,
    /// The names under which the column slices or clusters cases, as the config spells them.
    pub slice: Option<String>,
    pub cluster: Option<String>,
    /// Its text says what other columns hold: their unit, or their metric.
    pub describes: bool,
    /// Its text may name each row's metric.
    pub may_name_metrics: bool,
    pub class: Option<ClassColumn>,
    pub reference: Option<ReferenceColumn>,
    pub is_a_prediction: bool,
    /// It says whether the judge failed, which a message does as well as `true`.
    pub is_a_flag: bool,
    /// It holds the judge's verdict, or says that the judge broke.
    pub is_a_status: bool,
    /// It is left out, but may say which curve a row is of, as `run_id` and `gpu` do.
    pub tags_curves: bool,
    /// A survey notes its values, in case they name the rows.
    pub surveyed: bool,
    /// Its place among the columns that `show` names, when cases are sought.
    pub shown: Option<usize>,
}

impl Role {
    /// `header` is a column's name in the file, with dots between the keys of a nested one.
    pub fn of(header: &str, file: &File) -> Self {
        let whole = folded_name(header);
        let role = Self::named(unwrapped(&whole), &whole, file);
        let among_scores = whole.starts_with("scores.") || whole.starts_with("metrics.");
        if among_scores
            && role.content != Content::Metric
            && !role.is_label()
            && role.id_part.is_none()
        {
            // `scores.answer` is a score, and must not be taken for the row's `answer`.
            return Self {
                name: whole,
                content: Content::Metric,
                id_rank: None,
                class: None,
                reference: None,
                is_a_prediction: false,
                ..role
            };
        }
        role
    }

    /// A key of an object around the rows, which may name or slice them and is none of their scores.
    pub fn inherited(header: &str, file: &File) -> Self {
        Self {
            content: Content::Name,
            describes: false,
            may_name_metrics: false,
            class: None,
            reference: None,
            ..Self::of(header, file)
        }
    }

    fn named(name: &str, whole: &str, file: &File) -> Self {
        let reading = file.reading;
        let meant = |wanted: &&String| [name, whole].contains(&folded_name(wanted).as_str());
        let usual_slice = among(USUAL_SLICES, name);
        let slice = match &reading.slices {
            Some(wanted) => wanted.iter().find(meant).cloned(),
            // A text that names each row by itself makes no slices, and may be a prompt.
            None if matches!(&file.naming, Naming::Texts(id) if id == &[name]) => None,
            None => usual_slice.then(|| name.to_owned()),
        };
        let cluster = reading.cluster.iter().find(meant).cloned();
        let id_part = file.id_columns().iter().position(|column| meant(&column));
        let is_label = slice.is_some() || cluster.is_some();
        let scoring = !reading.score.is_empty();
        let scores_speech =
            (reading.score.iter()).any(|it| matches!(it, TextScore::Wer | TextScore::Cer));
        let is_a_curve = file.naming == Naming::Steps;
        let names_a_curve = is_a_curve
            && ([columns::PHASES, columns::RUNS, "name tag key"]
                .iter()
                .any(|it| among(it, name)));
        let class = ClassColumn::of(name).filter(|it| it.is_sure() || !(scoring || is_a_curve));
        let content = if reading.logprobs && name == tokens::COLUMN {
            Content::Logprobs
        } else if is_a_curve && among(columns::STEPS, name) {
            Content::Metric
        } else if names_a_curve {
            Content::Name
        } else if scoring && name == "prediction" {
            Content::Prediction
        } else if scoring && among(REFERENCES, name) {
            Content::Reference
        } else if scores_speech && name == "pred_text" {
            Content::Heard
        } else if scores_speech && name == "text" {
            Content::Said
        } else if let Some(class) = class.filter(|it| it.is_sure()) {
            match class.is_predicted() {
                true => Content::Guess,
                false => Content::Truth,
            }
        } else if is_label || id_part.is_some() {
            Content::Name
        } else if reading.weight.iter().any(|weight| meant(&weight)) || flags_a_failed_judge(name) {
            Content::Metric
        } else if usual_slice || id_rank(name).is_some() {
            Content::LeftOut(BOOKKEEPING)
        } else if is_free_text(name) && !is_a_score(name) {
            Content::LeftOut(FREE_TEXT)
        } else if is_bookkeeping(name) && !is_a_score(name) {
            Content::LeftOut(BOOKKEEPING)
        } else {
            Content::Metric
        };
        Self {
            name: name.to_owned(),
            is_a_status: is_a_judges_status(name),
            content,
            id_rank: if file.naming == Naming::Usual {
                id_rank(name)
            } else {
                None
            },
            id_part,
            slice,
            cluster,
            describes: names_a_curve
                || units::is_a_unit_key(name)
                || columns::names_the_metric(name),
            may_name_metrics: !is_a_curve && !is_label && columns::may_name_the_metric(name),
            class,
            reference: ReferenceColumn::of(name).filter(|_| !is_a_curve),
            is_a_prediction: ClassColumn::of(name).is_some_and(ClassColumn::is_predicted),
            is_a_flag: flags_a_failed_judge(name),
            tags_curves: is_a_curve
                && matches!(content, Content::LeftOut(_))
                && !has_word(columns::ATTEMPTS, name),
            surveyed: matches!(file.naming, Naming::Survey | Naming::Sweep),
            shown: if reading.sought.is_empty() {
                None
            } else {
                reading.show.iter().position(|column| meant(&column))
            },
        }
    }

    pub fn is_label(&self) -> bool {
        self.slice.is_some() || self.cluster.is_some()
    }

    /// Whether its text is of any use. Its numbers always are, if only to say that they are left out.
    pub fn is_kept(&self) -> bool {
        !matches!(self.content, Content::LeftOut(_))
            || self.id_rank.is_some()
            || self.class.is_some()
            || self.reference.is_some()
            || self.may_name_metrics
            || self.surveyed
            || self.tags_curves
            || self.shown.is_some()
    }
}
