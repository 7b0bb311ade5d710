//! What a name's words say. They give a direction when they agree, or when one of the rules here
//! settles them. Otherwise it is unknown, which is safe.

use super::kind::Kind;
use super::vocabulary::{self as vocabulary, Class, Term, any_of, terms};
use super::words::is_number;
use crate::model::{Better, among};

#[derive(Debug, Clone, Copy)]
pub enum Said {
    Nothing,
    /// A direction, and the word that gave it.
    Directed(Better, Kind, &'static str),
    /// It has words of meaning, and they settle no direction.
    Doubtful(Kind),
}

impl From<Term> for Said {
    fn from(term: Term) -> Self {
        Self::Directed(term.class.better(), term.class.kind(), term.phrase)
    }
}

const DISAGREE: Said = Said::Doubtful(Kind::Unknown);

/// `size` is the metric's largest value, where it is known.
pub fn read(words: &[String], size: Option<f64>) -> Said {
    let words = subject(words);
    let terms = terms(words);
    let is_trained_on = |term: &Term| {
        matches!(
            term.class,
            Class::Loss | Class::Distance(_) | Class::Score(Kind::Real)
        )
    };
    let ending = &words[words.len().saturating_sub(1)..];
    let is_a_spread = any_of(vocabulary::SPREADS, words)
        || (any_of(vocabulary::SHORT_SPREADS, ending) && !terms.is_empty());
    if is_a_spread || (any_of(vocabulary::SETTINGS, ending) && terms.iter().any(is_trained_on)) {
        return Said::Doubtful(Kind::Bookkeeping);
    }
    let Some((&last, earlier)) = terms.split_last() else {
        return without_terms(words);
    };
    let said = if last.class.kind() == Kind::Machine {
        of_the_machine(words, earlier, last, size)
    } else {
        of_the_model(words, earlier, last, size)
    };
    let Said::Directed(better, kind, _) = said else {
        return said;
    };
    let in_a_term = |place| {
        terms
            .iter()
            .any(|term| (term.start..term.end).contains(&place))
    };
    let twists = |word| {
        among(vocabulary::TWISTS, word)
            || (better == Better::Lower && among(vocabulary::TWISTS_OF_A_COST, word))
    };
    let is_twisted = (0..words.len()).any(|place| !in_a_term(place) && twists(&words[place]));
    // The term of `cost_per_correct` is what is divided by.
    let divides = last.start > 1 && words[last.start - 1] == "per";
    match kind {
        _ if !is_twisted && !divides => said,
        Kind::Machine => Said::Doubtful(kind),
        _ => DISAGREE,
    }
}

/// In `recall_at_fpr` and `time_to_accuracy`, the words before the preposition are the metric.
fn subject(words: &[String]) -> &[String] {
    let terms = terms(words);
    let in_a_term = |place| {
        terms
            .iter()
            .any(|term| (term.start + 1..term.end).contains(&place))
    };
    let measures = |term: &&Term| term.class != Class::Harm;
    let Some(first) = terms.iter().find(measures) else {
        return words;
    };
    // `fpr_95_tpr` leaves its `at` out.
    let is_of_a_curve =
        |term: &Term| among("fpr fnr tpr recall precision specificity", term.phrase);
    if let [one, other] = &terms[..]
        && is_of_a_curve(one)
        && is_of_a_curve(other)
        && words[one.end..].iter().any(|word| is_number(word))
    {
        return &words[..one.end];
    }
    let is_preposition =
        |&place: &usize| among(vocabulary::PREPOSITIONS, &words[place]) && !in_a_term(place);
    let Some(cut) = (first.end..words.len()).find(is_preposition) else {
        return words;
    };
    // `mb_per_s` is one unit, and in `recall_at_10_latency` the preposition takes only its number.
    let rest = &words[cut + 1..];
    let is_a_rate = (first.class.kind() == Kind::Machine || first.end < cut)
        && terms
            .iter()
            .any(|term| term.start == cut && term.class == Class::Speed);
    let is_a_cut_off = words[cut] == "at"
        && rest.first().is_some_and(|word| is_number(word))
        && !any_of("fpr tpr recall precision", rest);
    let qualifies = |list| rest.len() > 1 && any_of(list, &rest[rest.len() - 1..]);
    let is_qualified = [
        vocabulary::TWISTS,
        vocabulary::SHORT_SPREADS,
        vocabulary::SPREADS,
    ]
    .into_iter()
    .any(qualifies);
    // Neither side of SWE-bench's `fail_to_pass` is the subject.
    let is_a_transition = words[cut] == "to"
        && any_of("pass fail correct incorrect", rest)
        && first.class.kind() != Kind::Machine;
    if is_a_rate || is_a_cut_off || is_qualified || is_a_transition {
        words
    } else {
        &words[..cut]
    }
}

fn without_terms(words: &[String]) -> Said {
    let is_plain =
        |word: &String| among(vocabulary::NEUTRAL, word) || among(vocabulary::PLAIN, word);
    match words {
        [rest @ .., top, k] if top == "top" && is_number(k) && rest.iter().all(is_plain) => {
            Said::Directed(Better::Higher, Kind::Share, "top")
        }
        _ if !words.iter().all(is_plain) => Said::Nothing,
        _ if any_of("success", words) => Said::Directed(Better::Higher, Kind::Share, "success"),
        _ if any_of("score", words) => Said::Directed(Better::Higher, Kind::Unknown, "score"),
        _ => Said::Nothing,
    }
}

fn of_the_machine(words: &[String], earlier: &[Term], last: Term, size: Option<f64>) -> Said {
    if last.class == Class::Speed && any_of(vocabulary::DOUBTFUL, words) {
        return DISAGREE;
    } else if last.class != Class::Cost {
        return last.into();
    }
    // A unit adds nothing to what it follows: `throughput_mb` is still better higher.
    let is_machine = |term: &&Term| term.class.kind() == Kind::Machine;
    if let Some(&term) = earlier.iter().rfind(is_machine) {
        let is_a_time = among("time duration", last.phrase);
        return if is_a_time { last.into() } else { term.into() };
    }
    // A timing is not gated by default, so `accuracy_ms` and `long_memory` must not pass for one.
    let is_a_score = |term: &Term| {
        among(
            "accuracy acc f1 auc auroc exact_match em bleu ndcg mrr wer cer",
            term.phrase,
        )
    };
    let rest = &words[last.end..];
    let largest_share = if rest.is_empty() { 1.0 } else { 100.0 };
    let may_be_a_task = among("memory mem", last.phrase)
        && !any_of(vocabulary::OF_HARDWARE, words)
        && size.is_some_and(|size| size <= largest_share);
    if earlier.iter().any(is_a_score) || may_be_a_task || any_of("rate score series", rest) {
        return DISAGREE;
    }
    last.into()
}

fn of_the_model(words: &[String], earlier: &[Term], last: Term, size: Option<f64>) -> Said {
    let has = |class| last.class == class || earlier.iter().any(|term| term.class == class);
    let (has_harm, has_classifier) = (
        has(Class::Harm) || has(Class::Error),
        has(Class::Classifier),
    );
    if has_harm && any_of(vocabulary::DEFENCES, words) && !has_classifier {
        return DISAGREE;
    }
    let is_negated = any_of("neg negative negated", &words[..last.start]);
    let said = match last.class {
        Class::Error if is_negated && size.is_some_and(|size| size < 0.0) => {
            Said::Directed(Better::Higher, Kind::Real, "neg")
        }
        Class::Harm | Class::Error => of_a_fault(words, earlier, last),
        Class::Loss if any_of("win", words) => DISAGREE,
        // scikit-learn negates its errors, while `neg_loss` may be the loss on negative pairs.
        Class::Distance(_) if is_negated => Said::Directed(Better::Higher, Kind::Real, "neg"),
        Class::Loss if is_negated && size.is_some_and(|size| size <= 0.0) => {
            Said::Directed(Better::Higher, Kind::Real, "neg")
        }
        // The precision of the negative class is no negated score.
        Class::Classifier if is_negated && size.is_none_or(|size| size >= 0.0) => {
            of_a_score(words, earlier, last)
        }
        Class::Loss | Class::Classifier | Class::Overlap | Class::Score(_) if is_negated => {
            DISAGREE
        }
        // A loss or a distance measures whatever stands before it, as in `dice_loss`.
        Class::Loss | Class::Distance(_) => last.into(),
        _ => of_a_score(words, earlier, last),
    };
    match said {
        Said::Directed(better, Kind::Share, word) if any_of("num count", words) => match last.class
        {
            Class::Error => Said::Directed(better, Kind::Failures, word),
            _ if among("correct passed", word) => Said::Directed(better, Kind::Positive, word),
            _ => DISAGREE,
        },
        _ if any_of("num count", words) => DISAGREE,
        said => said,
    }
}

/// The last term is an error or a harm.
fn of_a_fault(words: &[String], earlier: &[Term], last: Term) -> Said {
    let rest = &words[last.end..];
    let score = earlier
        .iter()
        .rfind(|term| term.class.better() == Better::Higher && term.class != Class::Speed);
    match score {
        _ if any_of(vocabulary::DEFENCES_AFTER, rest) => DISAGREE,
        None => last.into(),
        Some(_) if any_of("rate success", rest) => last.into(),
        Some(&score)
            if score.class == Class::Classifier && among(vocabulary::CLASSES, last.phrase) =>
        {
            score.into()
        }
        Some(score) if score.class == Class::Classifier || last.phrase == "asr" => DISAGREE,
        // In `win_rate/harmful` the harm may be a slice.
        Some(_) if last.start > 0 && words[last.start - 1] == "/" => DISAGREE,
        Some(_) => last.into(),
    }
}

/// The last term is better higher.
fn of_a_score(words: &[String], earlier: &[Term], last: Term) -> Said {
    let before = &words[last.start.saturating_sub(1)..last.start];
    let is_false = any_of("false", before) && last.class != Class::Classifier;
    if is_false
        || any_of(vocabulary::OPPONENTS, before)
        || any_of(vocabulary::FAULTS_OF_A_SCORE, &words[last.end..])
    {
        return DISAGREE;
    }
    // A time or a speech recogniser before a score names its task, as in `ms_marco_mrr`.
    let opposes = |term: &&Term| {
        term.class.better() == Better::Lower
            && term.class.kind() != Kind::Machine
            && term.phrase != "asr"
    };
    let Some(&opposed) = earlier.iter().rfind(opposes) else {
        return last.into();
    };
    let adjacent = words[opposed.end..last.start]
        .iter()
        .all(|word| word == "/");
    let leads = words[..opposed.start]
        .iter()
        .all(|word| among(vocabulary::NEUTRAL, word));
    let is_accuracy = among("accuracy acc", last.phrase);
    match (opposed.class, last.class) {
        // `loss_dice` is the Dice part of a loss, and `focal_loss_accuracy` is an accuracy.
        (Class::Loss, _) if is_accuracy && !(leads && adjacent) => last.into(),
        (Class::Loss, Class::Overlap) if adjacent => opposed.into(),
        (Class::Loss, _) if leads && !is_accuracy => opposed.into(),
        (Class::Loss, _) => DISAGREE,
        (_, Class::Classifier | Class::Score(Kind::Signed)) => last.into(),
        _ if last.phrase == "reward" && opposed.class != Class::Harm => last.into(),
        _ => DISAGREE,
    }
}
