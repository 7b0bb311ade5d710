//! Parsing a file's chunks on every core, with the outcome that one thread would have had.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};

use anyhow::Result;

use super::File;
use super::table::Table;

/// A chunk that is larger than this holds a huge row. It is parsed while no other is read, so
/// that memory does not grow with the number of threads.
const OVERSIZED: usize = 2 << 20;

/// A file that gives its rows a chunk at a time.
pub trait Chunked: Send {
    /// Reused from one read to the next.
    type Chunk: Default;

    /// Reads the next chunk, and says how large it is and whether it is the last.
    fn next(&mut self, chunk: &mut Self::Chunk) -> Result<Taken>;
}

pub struct Taken {
    pub bytes: usize,
    pub last: bool,
}

pub fn gather<'a, Source: Chunked>(
    file: &'a File,
    source: &mut Source,
    parse: impl Fn(&Source::Chunk, &mut Table<'a>) -> Result<()> + Sync,
) -> Result<Table<'a>> {
    let parsed = |chunk: &Source::Chunk| {
        let mut table = Table::new(file);
        parse(chunk, &mut table).map(|()| table)
    };
    // Most files are one chunk, and start no thread.
    let mut chunk = Source::Chunk::default();
    let first = source.next(&mut chunk)?;
    let table = parsed(&chunk)?;
    table.check_limits()?;
    if first.last {
        return Ok(table);
    }
    drop(chunk);

    let done = AtomicBool::new(false);
    let reader = Mutex::new((source, 0..));
    let joiner = Mutex::new(Joiner {
        whole: Ok(table),
        due: 0,
        early: BTreeMap::new(),
    });
    let work = || {
        let mut chunk = Source::Chunk::default();
        loop {
            let mut reading = lock(&reader);
            if done.load(Ordering::Relaxed) {
                return;
            }
            let number = reading.1.next().unwrap_or_default();
            let taken = reading.0.next(&mut chunk);
            if !taken.as_ref().is_ok_and(|taken| !taken.last) {
                done.store(true, Ordering::Relaxed);
            }
            let oversized = taken.as_ref().is_ok_and(|taken| taken.bytes > OVERSIZED);
            let alone = oversized.then_some(reading);
            let table = taken.and_then(|_| parsed(&chunk));
            if alone.is_some() {
                chunk = Source::Chunk::default();
            }
            drop(alone);
            if !lock(&joiner).add(number, table) {
                done.store(true, Ordering::Relaxed);
            }
        }
    };
    rayon::scope(|scope| (0..rayon::current_num_threads()).for_each(|_| scope.spawn(|_| work())));
    (joiner.into_inner().unwrap_or_else(PoisonError::into_inner)).whole
}

/// rayon passes a worker's panic on, so a poisoned lock needs no report of its own.
fn lock<T>(shared: &Mutex<T>) -> MutexGuard<'_, T> {
    shared.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Joins tables in the file's order, so that the error reported is the file's first.
struct Joiner<'a> {
    whole: Result<Table<'a>>,
    due: usize,
    early: BTreeMap<usize, Result<Table<'a>>>,
}

impl<'a> Joiner<'a> {
    /// False once the read has failed.
    fn add(&mut self, number: usize, table: Result<Table<'a>>) -> bool {
        self.early.insert(number, table);
        while let Ok(whole) = &mut self.whole
            && let Some(next) = self.early.remove(&self.due)
        {
            self.due += 1;
            if let Err(error) = next.and_then(|next| whole.append(next)) {
                self.whole = Err(error);
            }
        }
        self.whole.is_ok()
    }
}
