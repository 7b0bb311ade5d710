//! The jobs that run before and after a job.

use super::{Job, Workflow};

impl Workflow {
    /// The jobs that this one needs directly.
    pub fn needed_by<'a>(&'a self, job: &Job) -> impl Iterator<Item = &'a Job> {
        let needs = &self.graph.needs[self.graph.places[&job.id]];
        needs.iter().map(|&place| &self.jobs[place])
    }

    /// The job, and every job that runs before it.
    pub fn chain<'a>(&'a self, job: &'a Job) -> Vec<&'a Job> {
        self.walk(job, &self.graph.needs, |_| true)
    }

    /// The job, and every job that runs after it.
    pub fn followers<'a>(&'a self, job: &'a Job) -> Vec<&'a Job> {
        self.walk(job, &self.graph.waiters, |_| true)
    }

    /// The job and those before it, looking behind only the jobs that `depends` on theirs.
    pub fn chain_while<'a>(&'a self, job: &'a Job, depends: impl Fn(&Job) -> bool) -> Vec<&'a Job> {
        self.walk(job, &self.graph.needs, depends)
    }

    fn walk<'a>(
        &'a self,
        job: &'a Job,
        edges: &[Vec<usize>],
        goes_on: impl Fn(&Job) -> bool,
    ) -> Vec<&'a Job> {
        let mut found = vec![(self.graph.places[&job.id], job)];
        let mut seen = vec![false; self.jobs.len()];
        seen[found[0].0] = true;
        let mut next = 0;
        while let Some(&(place, current)) = found.get(next) {
            if goes_on(current) {
                let unseen = edges[place]
                    .iter()
                    .filter(|&&other| !std::mem::replace(&mut seen[other], true));
                found.extend(unseen.map(|&other| (other, &self.jobs[other])));
            }
            next += 1;
        }
        found.into_iter().map(|(_, job)| job).collect()
    }
}
