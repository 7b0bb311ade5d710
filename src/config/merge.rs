//! Flags over the file, checked as a whole.

use super::flags::{Flags, GpuFlags};
use std::path::Path;
use std::time::Duration;

use anyhow::{Result, bail};

use super::file::{ConfigFile, GpuSection, SuiteSection};
use super::plan::*;
use super::units::TimeLimit;
use super::validate::{SET_RESULTS, contradiction, refuse_blanks};
use super::yaml;
use crate::notice::Notice;
use crate::sys::files::portable;

pub const DEFAULT_FILE: &str = "gpu-ci.config.yml";
const EVAL_TIMEOUT: Duration = Duration::from_secs(60 * 60);
const SERVICE_TIMEOUT: Duration = Duration::from_secs(10 * 60);

pub fn plan(flags: Flags) -> Result<Plan> {
    refuse_blanks(&flags)?;
    let file = flags
        .config
        .clone()
        .map_or_else(default_file, |name| Ok(Some(name)))?;
    let config = match &file {
        Some(name) => yaml::read(name)?,
        None => ConfigFile::default(),
    };
    let source = file.as_deref().unwrap_or("the flags");
    let determinism = flags.determinism.or(config.determinism);
    let suites: Vec<Suite> = (select(config.suites, &flags, source)?.into_iter())
        .map(|section| suite(section, &flags, determinism.is_some(), source))
        .collect::<Result<_>>()?;
    if flags.tolerance.is_some() && suites.iter().all(|suite| suite.results.is_empty()) {
        bail!(
            Notice::new("there is a `tolerance`, and there are no results to judge")
                .fix(SET_RESULTS)
        );
    }
    if flags.shard.is_some() && suites.iter().any(|suite| suite.against.is_some()) {
        bail!(
            Notice::new("`against` compares two whole runs in one job, and --shard runs a part")
                .fix("Leave out one of the two.")
        );
    }
    if flags.against.is_some() && suites.is_empty() {
        bail!(
            Notice::new("there is `against`, and no eval to run").fix("Pass --run and --results.")
        );
    }
    Ok(Plan {
        gpu: requirements(config.gpu, flags.gpu)?,
        determinism: determinism.unwrap_or_default(),
        price_per_minute: config.price_per_minute,
        suites,
        shard: flags.shard,
        records: flags.records,
        cpu_evals: false,
        file,
    })
}

/// Passing over a config that is only misnamed would turn its gate off.
fn default_file() -> Result<Option<String>> {
    let misnamed = DEFAULT_FILE.replace(".yml", ".yaml");
    if Path::new(&misnamed).exists() {
        let fix = format!("Move its settings to {DEFAULT_FILE}, or name it with --config.");
        bail!(Notice::new(format!("{misnamed} is not read")).fix(fix));
    }
    Ok(Path::new(DEFAULT_FILE)
        .exists()
        .then(|| DEFAULT_FILE.to_owned()))
}

fn requirements(file: GpuSection, flags: GpuFlags) -> Result<GpuRequirements> {
    fn listed<T>(flag: Vec<T>, file: Option<Vec<T>>) -> Vec<T> {
        let given = Some(flag).filter(|flag| !flag.is_empty());
        given.or(file).unwrap_or_default()
    }
    let models = listed(flags.gpu, file.model);
    let models = models.iter().flat_map(|model| model.split([',', '\n']));
    let count = flags.gpu_count.or(file.count);
    if count == Some(0) {
        bail!(
            Notice::new("the GPU count is 0")
                .fix("Set `gpu.count` or --gpu-count to 1 or more, or use --no-require-gpu.")
        );
    }
    Ok(GpuRequirements {
        optional: flags.no_require_gpu,
        models: trimmed(models),
        count,
        min_memory: flags.min_memory.or(file.min_memory),
        min_driver: flags.min_driver.or(file.min_driver),
        min_cuda: flags.min_cuda.or(file.min_cuda),
        min_compute: flags.min_compute.or(file.min_compute),
        frameworks: listed(flags.frameworks, file.frameworks),
    })
}

fn trimmed<'a>(texts: impl Iterator<Item = &'a str>) -> Vec<String> {
    let texts = texts.map(str::trim).filter(|text| !text.is_empty());
    texts.map(str::to_owned).collect()
}

/// The suites that this invocation is about.
fn select(mut all: Vec<SuiteSection>, flags: &Flags, source: &str) -> Result<Vec<SuiteSection>> {
    let gives_results = !flags.results.is_empty();
    let for_one_suite = flags.run.is_some()
        || flags.baseline.is_some()
        || (gives_results && !flags.results_are_shards);
    if all.is_empty() {
        let wanted = for_one_suite || gives_results || flags.suite.is_some();
        let name = flags.suite.clone();
        return Ok(Vec::from_iter(wanted.then(|| SuiteSection {
            name,
            ..SuiteSection::default()
        })));
    }
    let names: Vec<String> = all.iter().filter_map(|suite| suite.name.clone()).collect();
    let distinct: std::collections::BTreeSet<_> = names.iter().collect();
    if all.len() > 1 && distinct.len() < all.len() {
        bail!(
            Notice::new(format!("{source}: suites: a name is missing or repeated"))
                .fix("Give each suite a `name` of its own.")
        );
    }
    let choices = format!("Pass --suite with one of: {}.", names.join(", "));
    if let Some(name) = &flags.suite {
        all.retain(|suite| suite.name.as_ref().is_none_or(|own| own == name));
        if all.is_empty() {
            bail!(Notice::new(format!("{source}: there is no suite `{name}`")).fix(choices));
        }
    } else if all.len() > 1 && for_one_suite {
        all.retain(|suite| suite.results.as_ref() == Some(&flags.results));
        if all.len() != 1 {
            let message = "has several suites, and --run, --results and --baseline are for one";
            bail!(Notice::new(format!("{source} {message}")).fix(choices));
        }
    }
    Ok(all)
}

fn suite(mut file: SuiteSection, flags: &Flags, pins_rounds: bool, source: &str) -> Result<Suite> {
    file.name = file.name.or(flags.suite.clone());
    file.run = flags.run.clone().or(file.run);
    file.baseline = flags.baseline.clone().or(file.baseline);
    file.against = flags.against.clone().or(file.against);
    file.setup = flags.setup.clone().or(file.setup);
    let only_a_command = file.run.is_some()
        && file.results.is_none()
        && file.baseline.is_none()
        && file.metrics.is_empty();
    if !(flags.results.is_empty() || (flags.results_are_shards && only_a_command)) {
        file.results = Some(flags.results.clone());
    }
    let results = trimmed(file.results.iter().flatten().flat_map(|text| text.lines()));
    if let Some((fault, fix)) = contradiction(&file, &results) {
        let name = file.name.map(|name| format!(" suite {name}:"));
        let name = name.unwrap_or_default();
        bail!(Notice::new(format!("{source}:{name} {fault}")).fix(fix));
    }
    let limit = |limit: Option<TimeLimit>, default| limit.map_or(default, |limit| limit.0);
    let eval = file.run.map(|command| Eval {
        command,
        service: file.service.map(|service| Service {
            command: service.run,
            ready: service.ready,
            timeout: limit(service.timeout, SERVICE_TIMEOUT),
        }),
        timeout: limit(flags.timeout.or(file.timeout), EVAL_TIMEOUT),
        ok_exit_codes: (file.ok_exit_codes).map_or(vec![0], |codes| {
            codes.iter().map(|code| code.0.into()).collect()
        }),
        retries: file.retries.unwrap_or(0),
    });
    let named = file.metrics.keys().cloned().collect();
    let needs_cases =
        (file.metrics.values().flatten()).any(|it| it.stat.is_some() || it.sigma.is_some());
    let rules = file.metrics.into_iter();
    Ok(Suite {
        flags: repeated(flags, file.name.as_deref()),
        name: file.name,
        eval,
        results: results.iter().map(portable).collect(),
        baseline: file.baseline.map(portable),
        against: file.against,
        setup: file.setup,
        unrelated: file.unrelated.unwrap_or_default(),
        rounds: file.rounds,
        extra_runs: file.extra_runs,
        budget: flags.budget.or(file.budget).map(|budget| budget.0),
        pins_rounds,
        inconclusive: file.inconclusive.unwrap_or_default(),
        reading: Reading {
            rows: file.rows.filter(|path| !path.trim().is_empty()),
            id: file.id.filter(|columns| !columns.is_empty()),
            patterns: file.patterns,
            metrics: named,
            needs_cases,
            swept: Default::default(),
            skips_older_names: false,
            slices: file.slices,
            cluster: file.cluster,
            weight: file.weight,
            score: file.score.unwrap_or_default(),
            logprobs: file.drift.is_some(),
            show: file.show.unwrap_or_default(),
            sought: Default::default(),
        },
        policy: Policy {
            tolerance: flags.tolerance,
            metrics: (rules.map(|(name, rule)| (name, rule.unwrap_or_default()))).collect(),
            rtol: file.rtol,
            atol: file.atol,
            max_kl: file.drift.and_then(|drift| drift.max_kl),
            ..Policy::default()
        },
    })
}

/// A command may hold a secret that is in no variable, so each has a placeholder.
fn repeated(flags: &Flags, suite: Option<&str>) -> Vec<String> {
    let tolerance = flags.tolerance.map(|tolerance| tolerance.to_string());
    let values = [
        ("--config", flags.config.as_deref()),
        ("--suite", suite),
        ("--setup", flags.setup.as_ref().map(|_| "YOUR_SETUP")),
        ("--run", flags.run.as_ref().map(|_| "YOUR_EVAL")),
        ("--baseline", flags.baseline.as_deref()),
        ("--tolerance", tolerance.as_deref()),
    ];
    let results = flags
        .results
        .iter()
        .map(|path| ("--results", Some(path.as_str())));
    let given = values
        .into_iter()
        .chain(results)
        .filter_map(|(flag, value)| Some([flag, value?]));
    let optional = flags.gpu.no_require_gpu.then_some("--no-require-gpu");
    given.flatten().chain(optional).map(str::to_owned).collect()
}
