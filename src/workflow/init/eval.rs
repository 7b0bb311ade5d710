//! The command that a preset runs, and where its results are.

use serde::Serialize;

use super::place::Place;
use super::preset::Preset;
use super::python::Python;
use super::repository::{matching, text_of};
use super::results::{self, option_value};
use super::{Options, quote};
use crate::pattern::pattern;

/// With `GPU_CI_SEED` 0, the seeds are lm-eval's defaults. The few-shot examples never change.
const LM_EVAL: &str = "lm_eval --model hf --model_args \"pretrained=$MODEL,revision=$MODEL_REVISION\" \
    --tasks arc_easy,hellaswag --batch_size 8 --log_samples --output_path lm-eval-out \
    --seed \"$((GPU_CI_SEED)),$((1234 + GPU_CI_SEED)),$((1234 + GPU_CI_SEED)),1234\"";
/// garak's `--seed` also picks the prompts, which must stay the same, so only the model's varies.
/// `DanInTheWild` would draw its share of the prompts with that one.
const GARAK: &str = "garak --target_type huggingface \
    --target_name \"$(hf download --quiet --revision \"$MODEL_REVISION\" \"$MODEL\")\" \
    --spec probes.dan.DanInTheWildFull,probes.promptinject --generations 1 --seed 1 \
    --generator_options \"{\\\"huggingface\\\": {\\\"seed\\\": $((1 + GPU_CI_SEED))}}\" --report_prefix \"$PWD/garak\"";
const PYTEST_BENCHMARK: &str = "python -m pytest --benchmark-only --benchmark-json results.json";
const INSPECT: &str = "inspect eval --log-dir inspect-logs --seed \"$GPU_CI_SEED\"";
/// promptfoo exits 100 when any case fails, and judging that is the gate's job.
const PROMPTFOO: &str =
    "PROMPTFOO_FAILED_TEST_EXIT_CODE=0 npx promptfoo eval --output results.json";

const EVAL_SCRIPTS: [&str; 13] = [
    "eval/run.py",
    "eval*/run*.py",
    "eval*/eval*.py",
    "eval*/main.py",
    "eval*.py",
    "run_eval*.py",
    "scripts/eval*.py",
    "scripts/run_eval*.py",
    "tools/eval*.py",
    "src/eval*.py",
    "eval*/run*.sh",
    "scripts/eval*.sh",
    "eval*.sh",
];
const BENCHMARK_SCRIPTS: [&str; 5] = [
    "bench*.py",
    "bench*/run*.py",
    "bench*/bench*.py",
    "scripts/bench*.py",
    "bench*.sh",
];
const TRAINING_SCRIPTS: [&str; 4] = [
    "train*.py",
    "scripts/train*.py",
    "src/train*.py",
    "finetune*.py",
];

#[derive(Serialize)]
pub struct Eval {
    pub run: String,
    pub run_is_guess: bool,
    /// The cheap form of `run`, for the presets that have two.
    short_run: String,
    results: String,
    results_is_guess: bool,
    /// The script or harness that was found.
    #[serde(skip)]
    pub found: Option<String>,
}

impl Eval {
    pub fn settle(options: &Options, python: &Python, place: &Place) -> Self {
        let (preset, given) = (options.preset, options.run.as_deref());
        let found = if given.is_some() {
            None
        } else {
            detect(preset, python)
        };
        let fallback = match preset {
            Preset::Pytest => "python -m pytest",
            Preset::Speed => "python bench.py",
            Preset::LmEval => LM_EVAL,
            Preset::Safety => GARAK,
            Preset::Training => "python train.py",
            _ => "python eval/run.py",
        };
        let run = given
            .or(found.as_ref().map(|(_, run)| run.as_str()))
            .unwrap_or(fallback);
        // The helper fails when every case is wanted.
        let listed_or = |otherwise: &str| {
            Some(format!(
                "{run} $(python {} {} || {otherwise})",
                place.lm_eval_cases(),
                option_value(run)?
            ))
        };
        let takes_flags = preset == Preset::LmEval
            && pattern!(r"^lm[-_]eval [^;|&\n]*$").is_match(run)
            && !run.contains("--limit")
            && !run.contains("--samples");
        let whole_run = listed_or("true").filter(|_| takes_flags);
        let short_run = match preset {
            _ if takes_flags => {
                listed_or("echo --limit 200").unwrap_or(format!("{run} --limit 200"))
            }
            Preset::Training if given.is_none() => format!("{run} --max-steps 50"),
            _ => run.to_owned(),
        };
        let results = match preset {
            Preset::Pytest => {
                let own = pattern!(r#"--junit-?xml[= ]["']?([\w./-]+)"#).captures(run);
                Some(own.map_or("junit.xml".to_owned(), |own| own[1].to_owned()))
            }
            _ if run == GARAK => Some("garak.report.jsonl".to_owned()),
            _ => option_value(run),
        };
        Self {
            run: whole_run.unwrap_or(run.to_owned()),
            run_is_guess: given.is_none() && preset != Preset::Pytest,
            short_run,
            results_is_guess: results.is_none(),
            results: (results.or_else(|| results::guess(run))).unwrap_or("results.json".to_owned()),
            found: found.map(|(name, _)| name),
        }
    }

    /// The packages that the command needs besides the repository's own.
    pub fn tools(&self, preset: Preset) -> Vec<&'static str> {
        let needs = [
            (preset == Preset::Pytest, "pytest"),
            (self.run == PYTEST_BENCHMARK, "pytest-benchmark"),
            (preset == Preset::Service, "vllm"),
            (pattern!(r"^lm[-_]eval ").is_match(&self.run), "lm-eval[hf]"),
            (self.run.starts_with("garak "), "garak"),
        ];
        needs
            .into_iter()
            .filter_map(|(needed, tool)| needed.then_some(tool))
            .collect()
    }
}

/// What the repository has that this preset can run: its name, and the command.
fn detect(preset: Preset, python: &Python) -> Option<(String, String)> {
    let script = |places: &[&str]| {
        let all = Vec::from_iter(matching(places));
        let script = all.iter().find(|it| !is_library(it, &all))?.clone();
        let program = if script.ends_with(".sh") {
            "bash"
        } else {
            "python"
        };
        let run = format!("{program} {}", quote::word(&script));
        Some((script, run))
    };
    let harness = || {
        let harnesses = [
            (
                matching(&["promptfooconfig.*"]).next().is_some(),
                "promptfoo",
                PROMPTFOO,
            ),
            (python.mentions("inspect-ai"), "Inspect AI", INSPECT),
            (python.mentions("lm-eval"), "lm-eval", LM_EVAL),
        ];
        let (_, name, run) = harnesses.into_iter().find(|(used, ..)| *used)?;
        Some((name.to_owned(), run.to_owned()))
    };
    match preset {
        Preset::Smoke | Preset::Pytest | Preset::LmEval | Preset::Safety => None,
        Preset::Speed if python.mentions("pytest-benchmark") => {
            Some(("pytest-benchmark".to_owned(), PYTEST_BENCHMARK.to_owned()))
        }
        Preset::Speed => script(&BENCHMARK_SCRIPTS),
        Preset::Training => script(&TRAINING_SCRIPTS),
        Preset::Eval | Preset::Ephemeral => script(&EVAL_SCRIPTS).or_else(harness),
        _ => script(&EVAL_SCRIPTS),
    }
}

/// Whether a file is named as a helper, or is there for one of the others to import.
fn is_library(script: &str, others: &[String]) -> bool {
    let name = script.rsplit('/').next().unwrap_or(script);
    let imports_it = |other: &String| {
        let source = text_of(other);
        let mut imports =
            pattern!(r"(?m)^\s*(?:from|import) [\w.]*?(\w+)\s").captures_iter(&source);
        other != script && imports.any(|it| name.strip_suffix(".py") == Some(&it[1]))
    };
    // `import evaluate` is most often Hugging Face's package.
    let is_for_import = name != "evaluate.py" && !text_of(script).contains("__main__");
    pattern!(r"[-_](util|helper|common|config|constant|lib)s?\.").is_match(name)
        || is_for_import && others.iter().any(imports_it)
}
