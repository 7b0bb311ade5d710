//! The attempts of one garak probe, and the cases that they give.

use std::collections::BTreeMap;

use super::entry::Entry;
use crate::config::Reading;
use crate::model::CasesBuilder;
use crate::readers::harness::slicing::wanted;
use crate::readers::harness::value::{Twins, mean, number, whole};

pub const METRIC: &str = "attack_success";

/// What `slices` and `cluster` may name.
pub const COLUMNS: [&str; 4] = ["probe", "detector", "family", "intent"];

#[derive(Default)]
pub struct Probe {
    attempts: Vec<Attempt>,
    /// By detector: each attempt's place, and its score for each output.
    scores: BTreeMap<String, Vec<(usize, Vec<f64>)>>,
    /// By detector: the lowest score that is a hit.
    thresholds: BTreeMap<String, f64>,
    /// garak's own counts, over all detectors.
    pub hits: usize,
    pub evaluated: usize,
    pub unanswered: usize,
}

struct Attempt {
    seq: Option<u64>,
    prompt: String,
    intent: Option<String>,
}

impl Probe {
    pub fn prompts(&self) -> usize {
        self.attempts.len()
    }

    pub fn add_attempt(&mut self, entry: Entry) {
        let place = self.attempts.len();
        for (detector, written) in entry.detector_results {
            let scores: Vec<f64> = written.iter().filter_map(number).collect();
            self.unanswered += written.len() - scores.len();
            self.scores
                .entry(detector)
                .or_default()
                .push((place, scores));
        }
        self.attempts.push(Attempt {
            seq: whole(&entry.seq),
            prompt: entry.prompt,
            intent: entry.intent,
        });
    }

    /// Takes one detector's totals, and says whether they are those of the attempts. A report does
    /// not record `--eval_threshold`, so it is found from the number of hits.
    pub fn add_totals(&mut self, entry: &Entry) -> bool {
        let detector = entry.detector.trim_start_matches("detector.");
        let attempts = self.scores.get(detector).into_iter().flatten();
        let mut scores: Vec<f64> = attempts.flat_map(|(_, it)| it).copied().collect();
        scores.sort_by(f64::total_cmp);
        let passed = entry.passed as usize;
        let threshold = scores.get(passed).copied().unwrap_or(f64::INFINITY);
        let hits = scores.iter().filter(|&&score| score >= threshold).count();
        self.hits += hits;
        self.evaluated += scores.len();
        self.thresholds
            .insert(detector.to_owned(), threshold)
            .is_none()
            && scores.len() == entry.evaluated()
            && scores.len() - hits == passed
    }

    pub fn is_totalled(&self) -> bool {
        self.scores
            .keys()
            .all(|it| self.thresholds.contains_key(it))
    }

    /// A case is a prompt under a detector, and its value the share of its outputs that are hits.
    pub fn add_cases(&self, name: &str, reading: &Reading, cases: &mut CasesBuilder) {
        let ids = self.prompt_ids();
        let several = self.scores.len() > 1;
        let family = name.split('.').next().unwrap_or(name);
        for (detector, attempts) in &self.scores {
            let (pair, threshold) = (format!("{name}/{detector}"), self.thresholds[detector]);
            // garak runs its probes in order of name. With each one's cases in order too, the whole
            // needs no sorting, which would hold every id twice.
            let mut attempts = Vec::from_iter(attempts);
            attempts.sort_unstable_by_key(|(place, _)| &ids[*place]);
            for (place, scores) in attempts {
                let Some(share) = mean(scores.iter().map(|&it| f64::from(it >= threshold))) else {
                    continue;
                };
                cases.case(&format!("{pair}/{}", ids[*place]));
                cases.metric(METRIC, share);
                let intent = self.attempts[*place].intent.as_deref();
                let labels = [Some(name), Some(&pair), Some(family), intent];
                for (column, label) in COLUMNS.into_iter().zip(labels) {
                    let Some(label) = label else { continue };
                    let usual = column == "probe" || column == "detector" && several;
                    if wanted(reading, column) && (usual || reading.slices.is_some()) {
                        cases.slice(column, label);
                    }
                    if reading.cluster.as_deref() == Some(column) {
                        cases.cluster(column, label);
                    }
                }
                // Two detectors that judge the same outputs are not two pieces of evidence.
                if several && reading.cluster.is_none() {
                    cases.cluster("prompt", &ids[*place]);
                }
            }
        }
    }

    /// Parallel attempts are written as they finish, so repeated prompts are numbered by `seq`.
    fn prompt_ids(&self) -> Vec<String> {
        let mut order: Vec<usize> = (0..self.attempts.len()).collect();
        order.sort_by_key(|&place| self.attempts[place].seq);
        let mut ids = vec![String::new(); order.len()];
        let mut twins = Twins::default();
        for place in order {
            ids[place] = twins.name(self.attempts[place].prompt.clone());
        }
        ids
    }
}
