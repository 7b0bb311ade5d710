//! Which jobs wait for which. Of a matrix, one combination stands for all.

use std::collections::HashMap;

use super::Job;

/// Its numbers are places in the workflow's list of jobs.
#[derive(Default)]
pub struct Graph {
    pub places: HashMap<String, usize>,
    pub needs: Vec<Vec<usize>>,
    pub waiters: Vec<Vec<usize>>,
}

impl Graph {
    pub fn of(jobs: &[Job]) -> Self {
        let mut graph = Self {
            places: HashMap::new(),
            needs: vec![Vec::new(); jobs.len()],
            waiters: vec![Vec::new(); jobs.len()],
        };
        for (place, job) in jobs.iter().enumerate() {
            graph.places.entry(job.id.clone()).or_insert(place);
        }
        for (place, job) in jobs
            .iter()
            .enumerate()
            .filter(|(place, job)| graph.places[&job.id] == *place)
        {
            for need in job.node.get("needs").items() {
                if let Some(&needed) = graph.places.get(need.text()) {
                    graph.needs[place].push(needed);
                    graph.waiters[needed].push(place);
                }
            }
        }
        graph
    }
}
