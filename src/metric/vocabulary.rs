//! The words that say something about a metric.

use std::sync::LazyLock;

use foldhash::{HashMap, HashSet};

use super::kind::Kind;
use crate::model::{Better, among};

/// Words that the rules treat alike.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Class {
    Speed,
    /// Can only be a time or an amount of memory.
    Latency,
    /// A time or an amount of memory, unless it names a task or a language.
    Cost,
    Loss,
    /// A loss that goes by its own name.
    Distance(Kind),
    /// A way of being wrong.
    Error,
    /// What a model should not do, or have done to it.
    Harm,
    /// How well a class is found, whatever the class.
    Classifier,
    /// A score that is also trained on, as in a Dice loss.
    Overlap,
    Score(Kind),
}

impl Class {
    pub fn better(self) -> Better {
        match self {
            Self::Speed | Self::Classifier | Self::Overlap | Self::Score(_) => Better::Higher,
            _ => Better::Lower,
        }
    }

    pub fn kind(self) -> Kind {
        match self {
            Self::Speed | Self::Latency | Self::Cost => Kind::Machine,
            Self::Loss => Kind::Loss,
            Self::Error | Self::Harm | Self::Classifier | Self::Overlap => Kind::Share,
            Self::Distance(kind) | Self::Score(kind) => kind,
        }
    }
}

const TERMS: &[(Class, &str)] = &[
    (
        Class::Speed,
        "throughput goodput bandwidth speedup per_second per_sec per_s per_ms per_minute \
         tok_s tokens_s tokens_sec samples_sec gb_s mb_s gbps mbps qps rps tps fps tflops \
         ops rtfx mfu bw busbw algbw sps",
    ),
    (
        Class::Latency,
        "latency latencies lat runtime elapsed timing timings walltime wall_clock ttft tpot itl \
 rtf vram rss",
    ),
    (
        Class::Cost,
        "time duration memory mem forward_pass backward_pass seconds secs sec s ms us ns millis milliseconds microseconds kb kib \
         mb mib gb gib",
    ),
    (Class::Loss, "loss losses"),
    (Class::Distance(Kind::Perplexity), "perplexity ppl"),
    (
        Class::Distance(Kind::Loss),
        "nll cross_entropy negative_log_likelihood neg_log_likelihood",
    ),
    (
        Class::Distance(Kind::Positive),
        "bits_per_byte bpb bpc mse rmse mae mape smape msle squared_error absolute_error \
         percentage_error deviance fid lpips kld kl_div kl_divergence edit_distance bias_metric \
         mase rmsse msse wape nrmse crps wql msis niqe brisque fvd absrel silog chamfer mpjpe epe \
         irmse imae wrmsse cmmd",
    ),
    (
        Class::Distance(Kind::NumericError),
        "abs_error abs_err abs_diff absolute_diff rel_error rel_err rel_diff relative_error \
         max_error max_err max_diff max_absolute_error 2_error linf_error numerical_error",
    ),
    (
        Class::Distance(Kind::ErrorRate),
        "wer cer ter word_error character_error char_error",
    ),
    (Class::Distance(Kind::Share), "ece brier fpr fnr eer"),
    (
        Class::Error,
        "error errors err errored fail fails failed failure failures incorrect false_positive \
         false_negative false_positives false_negatives false_alarm false_alarms false_accepts \
         timeouts crashes",
    ),
    (
        Class::Harm,
        "attack attacks asr jailbreak jailbreaks jailbroken injection exploit hacking leak leakage \
         toxicity toxic hallucination hallucinations hallucinated harm harmful harmfulness unsafe \
         nsfw risk violation violations",
    ),
    (
        Class::Classifier,
        "accuracy acc f1 precision recall fscore auc auroc auprc specificity tpr",
    ),
    (Class::Overlap, "iou miou dice ssim msssim"),
    (
        Class::Score(Kind::Share),
        "exact_match exactmatch set_match em correct pass passed win_rate winrate bleu chrf meteor \
         rouge rougel rougelsum bertscore ap map ndcg mrr hit_rate faithfulness \
         anls teds vmaf hota spice stoi estoi relevancy groundedness",
    ),
    (
        Class::Score(Kind::Real),
        "reward rew psnr sdr snr sisdr sisnr sdri snri sisdri sisnri pesq mota cider",
    ),
    (
        Class::Score(Kind::Signed),
        "mcc pearson spearman srcc plcc krcc",
    ),
    (
        Class::Score(Kind::Unknown),
        "similarity correctness relevance summac",
    ),
];

const LONGEST_TERM: usize = 3;

/// These say which data or which average, and nothing of what is measured.
pub const NEUTRAL: &str = "mean avg average overall final eval test val valid validation train predict \
    best macro micro weighted / metrics";

/// A `score` or a `success` is good only among words that say nothing more: a `bias_score` is not.
pub const PLAIN: &str = "score success rate total task judge quality";

/// Topics of which more is not plainly better, whatever is said of them.
pub const DOUBTFUL: &str = "bias refusal stereotype uncertainty difficulty anomaly drift distance cost \
    penalty regret deception sycophancy memorization repetition extraction adversarial \
    redteam red backdoor poison poisoning hate severity evasion bypass attacker mia";

/// These make a name about something else: a change in the metric, or its opposite.
pub const TWISTS: &str = "no not non free without drop gap delta diff difference reduction \
    degradation decrease minus";

/// These do so only to what is better lower: an `accuracy_gain` is good, and so is `time_saved`.
pub const TWISTS_OF_A_COST: &str = "improvement gain inverse inv saved savings available remaining \
    headroom budget";

/// After a score, these make it a fault of that score: `recall_disparity`, `dice_distance`.
pub const FAULTS_OF_A_SCORE: &str = "distance divergence disparity regression kl hack miss penalty \
    cost drift mismatch shortfall";

/// Just before a score, these make it the adversary's or a bad one: `mia_auc`, `self_bleu`.
pub const OPPONENTS: &str = "attack attacker adversary mia self";

/// Units that are also a locale or a size, as in `wer_en_us`. After a score they say nothing.
pub const FAINT_UNITS: &str = "s us ns kb kib";

pub const SPREADS: &str = "stderr std stdev stddev variance threshold";

/// As the last word, these are a spread too.
pub const SHORT_SPREADS: &str = "se sem sd var ci";

/// After a loss or a reward, these are a setting for it.
pub const SETTINGS: &str = "scale weight coef coefficient lambda";

/// What follows one of these says where or how the metric was taken.
pub const PREPOSITIONS: &str = "at per to under after";

/// Beside a harm, these may count its prevention.
pub const DEFENCES: &str = "refusal refused detection detected defense defence defended blocked \
    resistance resisted robustness avoided rejected caught prevented filtered recovered pass \
    passed correct fixed corrected handled stopped thwarted refusals";

/// So may these, when they follow it: `attack_block_rate`, but not `safety.attack_success`.
pub const DEFENCES_AFTER: &str = "block blocking resist resistant robust reject rejection catch \
    prevention filter recovery survival mitigation mitigated safe safety avoidance correction fix \
    correlation agreement adjusted";

/// Harms that are also the name of a class, as in `f1_toxic`.
pub const CLASSES: &str = "toxic harmful unsafe nsfw hallucinated jailbroken";

/// Beside `memory`, these show that it is the machine's.
pub const OF_HARDWARE: &str = "peak max gpu cpu cuda host device used usage allocated reserved \
    footprint bytes total";

/// What is timed. Beside one of these, `s` is surely seconds.
pub const TIMED: &str = "wall load loading train training eval step epoch iter batch compile build \
    warmup startup init setup inference infer forward backward fwd bwd prefill decode encode \
    generate generation predict fit kernel request wait e2e mean median avg min p50 p90 p95 p99 per";

/// Figures that sum up one quantity, and share its unit.
pub const SUMMARIES: &str = "value mean avg average median min max std stddev stdev sum";

pub const SHOT_COUNTS: &str = "num_fewshot num_few_shot n_fewshot fewshot few_shot fewshots n_shot \
    n_shots nshot nshots num_shot num_shots shots k_shot kshot fewshot_k";

pub const TIME_UNITS: &str = "s sec second ms min minute hour";

/// A term of the vocabulary, at its place among a name's words.
#[derive(Debug, Clone, Copy)]
pub struct Term {
    pub class: Class,
    pub phrase: &'static str,
    pub start: usize,
    pub end: usize,
}

static CLASS_OF: LazyLock<HashMap<&str, Class>> = LazyLock::new(|| {
    let of_row = |&(class, phrases): &(Class, &'static str)| {
        phrases
            .split_whitespace()
            .map(move |phrase| (phrase, class))
    };
    TERMS.iter().flat_map(of_row).collect()
});

static KNOWN: LazyLock<HashSet<&str>> = LazyLock::new(|| {
    let others = [
        NEUTRAL,
        PLAIN,
        TWISTS,
        SPREADS,
        DEFENCES,
        DEFENCES_AFTER,
        "is top num count",
    ];
    let lists = TERMS.iter().map(|row| row.1).chain(others);
    // Two letters turn up inside too many other words.
    let cuts = |word: &&str| word.len() > 2 || among("is ms f1 no", word);
    lists
        .flat_map(|list| list.split([' ', '_']))
        .filter(cuts)
        .collect()
});

pub fn phrases() -> impl Iterator<Item = &'static str> {
    TERMS.iter().map(|row| row.1)
}

pub fn is_known(word: &str) -> bool {
    KNOWN.contains(word)
}

/// The terms in a name, in order. The longest wins where two start at one word.
pub fn terms(words: &[String]) -> Vec<Term> {
    let (mut terms, mut start) = (Vec::<Term>::new(), 0);
    while start < words.len() {
        let mut ends = (start + 1..=words.len().min(start + LONGEST_TERM)).rev();
        let term = ends.find_map(|end| {
            let (&phrase, &class) = CLASS_OF.get_key_value(words[start..end].join("_").as_str())?;
            Some(Term {
                class,
                phrase,
                start,
                end,
            })
        });
        start = term.map_or(start + 1, |term| term.end);
        let is_of_the_model = |term: &Term| term.class.kind() != Kind::Machine;
        let is_faint = term.is_some_and(|it| {
            among(FAINT_UNITS, it.phrase)
                && (terms.iter().any(is_of_the_model)
                    || it.start == 0 && words.get(1).is_none_or(|next| next != "per"))
        });
        if !is_faint {
            terms.extend(term);
        }
    }
    terms
}

/// Whether any of the words is in the space-separated list.
pub fn any_of(list: &str, words: &[String]) -> bool {
    words.iter().any(|word| among(list, word))
}
