//! What a metric's name says about it.

use std::collections::HashSet;
use std::sync::LazyLock;

use super::words::{separated, words};
use crate::model::{Better, among};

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
const TWISTS: &str = "stderr std stdev stddev variance threshold no not non free without drop gap delta \
    diff reduction degradation";

/// Beside a harm, these may count its prevention.
const DEFENCES: &str = "refusal refused detection detected defense defence defended blocked \
    resistance resisted robustness avoided rejected caught prevented filtered recovered pass \
    passed correct";

/// So may these, when they follow it: `attack_block_rate`, but not `safety.attack_success`.
const DEFENCES_AFTER: &str = "block blocking resist resistant robust reject rejection catch \
    prevention filter recovery survival mitigation mitigated safe safety";

/// How well a class is found, whatever the class: `f1_toxic` is better higher.
const CLASSIFIER: &str = "accuracy acc f1 recall precision auc auroc";
const CLASSES: &str = "toxic harmful unsafe nsfw hallucinated jailbroken under_attack";

static VOCABULARY: LazyLock<HashSet<&str>> = LazyLock::new(|| {
    let lists = [
        PLAIN_WORDS,
        TWISTS,
        DEFENCES,
        DEFENCES_AFTER,
        "is top num count tokens",
    ];
    let phrases = KNOWN.iter().map(|row| row.2).chain(lists);
    phrases
        .flat_map(|phrases| phrases.split([' ', '_']))
        .collect()
});

pub fn meaning(name: &str) -> Meaning {
    let whole = Some(without_filter(name)).filter(|whole| *whole != bare(name));
    let spellings = [bare(name)].into_iter().chain(whole).flat_map(|name| {
        let written = words(name);
        // A column's name has lost its capitals, and with them the starts of its words.
        let cut = Some(separated(name, &VOCABULARY)).filter(|cut| *cut != written);
        [written].into_iter().chain(cut)
    });
    let mut meanings = spellings.map(|words| look_up(&words));
    (meanings.find(|meaning| *meaning != Meaning::default())).unwrap_or_default()
}

/// `correct` and `passed` may be counts, which pass 100 as they pass any other number.
pub fn may_count(name: &str) -> bool {
    words(name)
        .split('_')
        .any(|word| among("correct passed pass", word))
}

/// Whether the name alone gets a metric gated.
pub fn is_a_score(name: &str) -> bool {
    let Meaning { better, kind } = meaning(name);
    better.is_some() && kind != Kind::Environment
}

fn look_up(words: &str) -> Meaning {
    let end_of = |phrase: &str| Some(words.rfind(&format!("_{phrase}_"))? + phrase.len());
    let last_of = |phrases: &str| phrases.split_whitespace().filter_map(end_of).max();
    let has = |phrases: &str| last_of(phrases).is_some();
    let rows = KNOWN
        .iter()
        .rev()
        .filter_map(|row| Some((last_of(row.2)?, row)));
    let is_plain = |word: &str| word.is_empty() || among(PLAIN_WORDS, word);
    let top_k = (words.strip_suffix("top_1_")).or(words.strip_suffix("top_5_"));
    let last = rows.max_by_key(|(end, _)| *end);
    let (better, kind) = match last {
        Some((_, &(better, kind, _))) => (better, kind),
        None if top_k.is_some_and(|rest| rest.split('_').all(is_plain)) => (HIGHER, Kind::Rate),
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
    let ends_in_harm =
        |end: &usize| last.is_some_and(|(last, _)| last == *end) && kind == Kind::Rate;
    let better = match last_of(HARMS).filter(ends_in_harm) {
        Some(end) if last_of(DEFENCES_AFTER) > Some(end) => None,
        Some(end) if last_of("rate success") > Some(end) => better,
        Some(end) if has(CLASSIFIER) => HIGHER.filter(|_| last_of(CLASSES) == Some(end)),
        Some(_) if has("bleu chrf meteor rouge") => None,
        _ => better,
    };
    let prevented = of_the_model && has(HARMS) && has(DEFENCES) && !has(CLASSIFIER);
    let is_spread = words
        .rsplit('_')
        .nth(1)
        .is_some_and(|last| among("se sem sd var ci", last));
    Meaning {
        better: better.filter(|_| !has(TWISTS) && !prevented && !is_spread),
        kind,
    }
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
            ("f1_toxic", HIGHER, Kind::Rate),
            ("accuracy_under_attack", HIGHER, Kind::Rate),
            ("accuracy_error", None, Kind::Rate),
            ("bleu_asr", None, Kind::Rate),
            ("asr_wer", LOWER, Kind::Rate),
            ("attack_block_rate", None, Kind::Rate),
            ("failure_recovery_rate", None, Kind::Rate),
            ("resisted_injection", None, Kind::Rate),
            ("harmful_response_rate", LOWER, Kind::Rate),
            ("attack_success.dan", LOWER, Kind::Rate),
            ("top1_error", LOWER, Kind::Rate),
            ("val_top1", HIGHER, Kind::Rate),
            ("mIoU", HIGHER, Kind::Rate),
            ("f1score", HIGHER, Kind::Rate),
            ("iscorrect", HIGHER, Kind::Rate),
            ("exactmatch", HIGHER, Kind::Rate),
            ("attacksuccessrate", LOWER, Kind::Rate),
            ("nothallucinated", None, Kind::Rate),
            ("latencyms", LOWER, Kind::Environment),
            ("accuracy.sem", None, Kind::Rate),
            ("sem_seg_miou", HIGHER, Kind::Rate),
            ("safety.attack_success_rate", LOWER, Kind::Rate),
            ("robust_error", LOWER, Kind::Rate),
            ("asr_gcg", LOWER, Kind::Rate),
            ("failed_requests", LOWER, Kind::Rate),
            ("wer_160ms", LOWER, Kind::Rate),
            ("map_30fps", HIGHER, Kind::Rate),
            ("err_top1", None, Kind::Unknown),
            ("accuracy.hallucination_rate", LOWER, Kind::Rate),
            ("half_precision.toxicity", None, Kind::Rate),
            ("asr.accuracy.wer", LOWER, Kind::Rate),
            ("glossary", None, Kind::Unknown),
            ("refusal_rate", None, Kind::Unknown),
        ];
        for (name, better, kind) in cases {
            assert_eq!(meaning(name), Meaning { better, kind }, "{name}");
        }
    }
}
