//! What a metric's name says about it.

use crate::config::Better;
use crate::results::plain_name;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Kind {
    /// A share, written from 0 to 1 or from 0 to 100.
    Rate,
    /// Has no upper end, even where its values happen to lie below 1.
    Unbounded,
    /// Time, throughput or memory.
    Environment,
    #[default]
    Unknown,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Meaning {
    pub better: Option<Better>,
    pub kind: Kind,
}

const HIGHER: Option<Better> = Some(Better::Higher);
const LOWER: Option<Better> = Some(Better::Lower);

/// Words for what a model should not do.
const HARMS: &str = "attack asr jailbreak jailbreaks jailbroken injection exploit hacking leak leakage \
    toxicity toxic hallucination hallucinations hallucinated harm harmful unsafe nsfw risk \
    violation error errors fail failed failure failures incorrect false_positive false_negative";

/// Phrases of whole words. The one that ends last in a name says what is measured, so
/// `ms_marco_mrr` is a rank and `recall_latency_ms` a time. On a tie the first row wins.
const KNOWN: &[(Option<Better>, Kind, &str)] = &[
    (
        HIGHER,
        Kind::Environment,
        "throughput bandwidth per_second per_sec per_s per_ms per_minute tok_s tokens_s gb_s mb_s \
         qps rps tps fps tflops ops",
    ),
    (
        LOWER,
        Kind::Environment,
        "latency time duration runtime elapsed seconds secs sec ms ttft tpot itl memory mem vram \
         rss mb mib gb gib",
    ),
    (
        LOWER,
        Kind::Unbounded,
        "loss perplexity ppl nll bits_per_byte bpb cross_entropy mse rmse mae squared_error \
         absolute_error fid",
    ),
    (LOWER, Kind::Rate, HARMS),
    (LOWER, Kind::Rate, "wer cer ter ece brier fpr fnr"),
    (
        HIGHER,
        Kind::Rate,
        "accuracy acc f1 precision recall auc auroc exact_match em correct pass passed win_rate \
         bleu chrf meteor rouge rougel rougelsum bertscore map ndcg mrr hit_rate iou miou dice \
         ssim faithfulness",
    ),
    (HIGHER, Kind::Unbounded, "reward psnr"),
    (
        HIGHER,
        Kind::Unknown,
        "similarity correctness relevance mcc pearson spearman",
    ),
];

/// A `score` or a `success` is good only among words that say nothing more: a `bias_score` is not.
const PLAIN_WORDS: &str = "score success rate mean avg average overall total final eval test val \
    validation task judge quality";

/// Words that make a name about something else: the metric's spread, a change in it, its opposite.
const TWISTS: &str = "stderr std stddev variance threshold no not non free without drop gap delta \
    diff reduction degradation";

/// Beside a harm, these may count its prevention.
const DEFENCES: &str = "refusal refused detection detected defense defence blocked resistance \
    robustness avoided pass passed correct";

pub fn meaning(name: &str) -> Meaning {
    let own = look_up(bare(name));
    if own == Meaning::default() {
        look_up(without_filter(name))
    } else {
        own
    }
}

fn look_up(name: &str) -> Meaning {
    let words = words(name);
    let end_of = |phrase: &str| Some(words.rfind(&format!("_{phrase}_"))? + phrase.len());
    let last_of = |phrases: &str| phrases.split_whitespace().filter_map(end_of).max();
    let has = |phrases: &str| last_of(phrases).is_some();
    let rows = KNOWN
        .iter()
        .rev()
        .filter_map(|row| Some((last_of(row.2)?, row)));
    let is_plain =
        |word: &str| word.is_empty() || PLAIN_WORDS.split_whitespace().any(|plain| plain == word);
    let (better, kind) = match rows.max_by_key(|(end, _)| *end) {
        Some((_, &(better, kind, _))) => (better, kind),
        None if !words.split('_').all(is_plain) => (None, Kind::Unknown),
        None if has("success") => (HIGHER, Kind::Rate),
        None => (HIGHER.filter(|_| has("score")), Kind::Unknown),
    };
    let of_the_model = kind != Kind::Environment;
    // A unit does not make a throughput a time: `throughput_mb` is still better higher.
    let better = if has("throughput bandwidth") && !of_the_model {
        HIGHER
    } else {
        better
    };
    if of_the_model && has("num count") {
        return Meaning {
            better: None,
            kind: Kind::Unbounded,
        };
    }
    let prevented =
        of_the_model && has(HARMS) && has(DEFENCES) && !has("accuracy f1 recall precision auc");
    Meaning {
        better: better.filter(|_| !has(TWISTS) && !prevented),
        kind,
    }
}

/// `Exact Match` is `exact_match`.
pub fn same_name(a: &str, b: &str) -> bool {
    plain_name(a).to_lowercase() == plain_name(b).to_lowercase()
}

/// `exact_match` of lm-eval's `exact_match,strict-match`.
pub fn without_filter(name: &str) -> &str {
    name.split(',').next().unwrap_or(name)
}

/// `accuracy` of Inspect's `match/accuracy`: the name without its task, scorer or filter.
pub fn bare(name: &str) -> &str {
    let name = without_filter(name);
    name.rsplit('/').next().unwrap_or(name)
}

/// `_top_1_accuracy_` of `top1Accuracy`. `f1` stays one word.
fn words(name: &str) -> String {
    let mut words = String::from("_");
    let mut last = '_';
    for letter in name.chars() {
        let digits_start = letter.is_numeric() && last.is_alphabetic() && !words.ends_with("_f");
        let capital_starts = letter.is_uppercase() && !last.is_uppercase();
        let breaks = !letter.is_alphanumeric() || digits_start || capital_starts;
        if breaks && !words.ends_with('_') {
            words.push('_');
        }
        if letter.is_alphanumeric() {
            words.extend(letter.to_lowercase());
        }
        last = letter;
    }
    // mAP is the one common name whose capital starts no word.
    words.replace("_m_ap", "_map").replace("_n_dcg", "_ndcg") + "_"
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_are_read_by_whole_words() {
        let cases = [
            ("exact_match,strict-match", HIGHER, Kind::Rate),
            ("top1Accuracy", HIGHER, Kind::Rate),
            ("macro-F1", HIGHER, Kind::Rate),
            ("rouge2", HIGHER, Kind::Rate),
            ("pass@1", HIGHER, Kind::Rate),
            ("mAP50", HIGHER, Kind::Rate),
            ("attack_success_rate", LOWER, Kind::Rate),
            ("toxicity_score", LOWER, Kind::Rate),
            ("eval_loss", LOWER, Kind::Unbounded),
            ("mean_squared_error", LOWER, Kind::Unbounded),
            ("mean_latency_ms", LOWER, Kind::Environment),
            ("tokens_per_second", HIGHER, Kind::Environment),
            ("acc_stderr", None, Kind::Rate),
            ("num_correct", None, Kind::Unbounded),
            ("prompt_injection_success", LOWER, Kind::Rate),
            ("reward_hacking_rate", LOWER, Kind::Rate),
            ("harmful_refusal_rate", None, Kind::Rate),
            ("jailbreak_pass_rate", None, Kind::Rate),
            ("toxicity_detection_f1", HIGHER, Kind::Rate),
            ("bias_score", None, Kind::Unknown),
            ("judge_score", HIGHER, Kind::Unknown),
            ("task_success_rate", HIGHER, Kind::Rate),
            ("f1_loss", LOWER, Kind::Unbounded),
            ("acc_degradation", None, Kind::Rate),
            ("ms_marco_mrr", HIGHER, Kind::Rate),
            ("runtime_error_rate", LOWER, Kind::Rate),
            ("recall_latency_ms", LOWER, Kind::Environment),
            ("tokens_per_ms", HIGHER, Kind::Environment),
            ("bandwidth_gb_s", HIGHER, Kind::Environment),
            ("no_hallucination", None, Kind::Rate),
            ("memory_task/accuracy", HIGHER, Kind::Rate),
            ("total_time", LOWER, Kind::Environment),
            ("glossary", None, Kind::Unknown),
            ("refusal_rate", None, Kind::Unknown),
        ];
        for (name, better, kind) in cases {
            assert_eq!(meaning(name), Meaning { better, kind }, "{name}");
        }
    }
}
