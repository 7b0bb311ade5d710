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

/// Phrases of whole words. The first row with a match decides, so `tokens_per_second` is a
/// throughput before it is a time, and `attack_success` an attack before it is a success.
const KNOWN: &[(Option<Better>, Kind, &str)] = &[
    (
        None,
        Kind::Unbounded,
        "stderr std stddev variance threshold",
    ),
    (
        HIGHER,
        Kind::Rate,
        "accuracy acc f1 recall auc auroc exact_match",
    ),
    (
        HIGHER,
        Kind::Environment,
        "throughput per_second per_sec per_s tok_s tokens_s qps rps tps fps tflops ops",
    ),
    (
        LOWER,
        Kind::Environment,
        "latency time duration runtime elapsed seconds secs sec ms ttft tpot itl memory mem vram rss mb mib gb gib",
    ),
    (
        LOWER,
        Kind::Unbounded,
        "loss perplexity ppl nll bits_per_byte bpb cross_entropy mse rmse mae squared_error absolute_error fid",
    ),
    (None, Kind::Unbounded, "num count n"),
    (HIGHER, Kind::Rate, "precision"),
    (
        LOWER,
        Kind::Rate,
        "attack_success asr jailbreak jailbreaks jailbroken toxicity toxic hallucination hallucinations hallucinated harmful unsafe error errors wer cer ter ece brier fpr fnr false_positive false_negative fail failed failure failures incorrect",
    ),
    (
        HIGHER,
        Kind::Rate,
        "em correct pass passed success win_rate bleu chrf meteor rouge rougel rougelsum bertscore map ndcg mrr hit_rate iou miou dice ssim faithfulness",
    ),
    (HIGHER, Kind::Unbounded, "reward psnr"),
    (
        HIGHER,
        Kind::Unknown,
        "score similarity correctness relevance mcc pearson spearman",
    ),
];

/// Words that turn a name's meaning round, as in `error_free` or `no_hallucination`.
const NEGATIONS: &str = "no not non free without resistance avoided blocked drop gap";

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
    let has_any =
        |phrases: &str| (phrases.split(' ')).any(|phrase| words.contains(&format!("_{phrase}_")));
    let row = KNOWN.iter().find(|(_, _, phrases)| has_any(phrases));
    row.map_or_else(Meaning::default, |&(better, kind, _)| Meaning {
        better: better.filter(|_| !has_any(NEGATIONS)),
        kind,
    })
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
            ("acc_stderr", None, Kind::Unbounded),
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
