//! The words that stand around a printed score: headings, prompts and settings.

use super::sweep_words::{COUNTED, DOUBTFUL, PASSING, REPEATS, SETTINGS};
use super::words::words;
use crate::model::{among, has_word};

/// What headings are made of.
const OF_HEADINGS: &str = "train training dev val valid validation test testing eval evaluate \
    evaluating evaluation predict final best overall average result results metrics scores summary \
    report for on of the set split subset data dataset task benchmark model checkpoint class fold \
    seed run trial pass layer sample example case request episode annotation type bbox segm \
    keypoints before after baseline word character error rate loss accuracy";
/// What a program says of its own progress, in some runs and not in others.
const PROGRESS: &str = "loading loaded downloading downloaded saving saved cached starting started \
    running done finished complete completed ok ready warning retrying";
/// After one of these and a colon comes a case's own text.
const PASSAGES: &str = "prompt question q a answer generated generation response completion \
    prediction pred predicted hypothesis hyp reference ref gold input output user assistant";
const LISTS_OF_SETTINGS: &str = "config configuration cfg args arguments hyperparameters hparams \
    settings options params parameters";

pub fn is_of_headings(word: &str) -> bool {
    word.bytes().all(|it| it.is_ascii_digit()) || among(OF_HEADINGS, &word.to_ascii_lowercase())
}

pub fn is_a_split(word: &str) -> bool {
    word.len() <= 10
        && among(
            "train val valid validation dev test",
            &word.to_ascii_lowercase(),
        )
}

pub fn tells_progress(word: &str) -> bool {
    among(PROGRESS, &word.to_ascii_lowercase())
}

pub fn opens_a_passage(word: &str) -> bool {
    word.len() <= 10 && among(PASSAGES, &word.to_ascii_lowercase())
}

/// As `model_args` and `TrainingArguments` do, and Ultralytics' `engine/trainer`.
pub fn lists_settings(key: &str) -> bool {
    key.ends_with("engine/trainer")
        || (words(key).last()).is_some_and(|it| among(LISTS_OF_SETTINGS, it))
}

/// Whether a score's name is that of a limit, where it stands among settings.
pub fn may_be_a_limit(name: &str) -> bool {
    has_word("min max target weight", name) || words(name).first().is_some_and(|it| it == "iou")
}

/// Whether a key's number says what a timing is of, as in `M=64` and `seq_len=512`.
pub fn is_swept(key: &str) -> bool {
    let is_a_dimension = key.len() == 1 && !"iItT".contains(key);
    (is_a_dimension || has_word(SETTINGS, key)) && !may_vary(key)
}

/// Whether a key's number only counts, or may differ in the next run.
pub fn may_vary(key: &str) -> bool {
    (key.len() > 1 && [DOUBTFUL, PASSING].iter().any(|it| has_word(it, key))) || counts(key)
}

fn counts(word: &str) -> bool {
    let word = word.to_lowercase();
    among(COUNTED, &word) || among(REPEATS, &word)
}

/// As `request=7` and `sample_12` are.
pub fn is_a_counter(label: &str) -> bool {
    let stem = label.trim_end_matches(|it: char| it.is_ascii_digit());
    stem.len() < label.len() && counts(stem.trim_end_matches(['=', '-', '_', ' ', '#', '/']))
}
