//! Parsing a file's chunks on every core, with the outcome that one thread would have had.

use std::sync::{Mutex, PoisonError, mpsc};
use std::thread;

use anyhow::Result;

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

struct Reader<'a, Source, Join> {
    source: &'a mut Source,
    ended: bool,
    /// Gives `join` to the next chunk's thread, or the error that ended the read.
    turn: mpsc::Receiver<Result<Join>>,
}

/// Parses chunks on every core and joins them in the file's order, so that the error reported is
/// the file's first.
///
/// The thread that parses a chunk also joins it: freeing rows on another thread than the one that
/// made them costs more than a second core saves. So `join` is passed from thread to thread.
pub fn parse_in_order<Source: Chunked, Parsed, Join: FnMut(Parsed) -> Result<()> + Send>(
    source: &mut Source,
    parse: impl Fn(&Source::Chunk) -> Result<Parsed> + Sync,
    join: Join,
) -> Result<()> {
    let (first, turn) = mpsc::channel();
    let _ = first.send(Ok(join));
    let reader = Mutex::new(Reader {
        source,
        ended: false,
        turn,
    });
    // The scope passes a thread's panic on, so a poisoned lock needs no report of its own.
    let lock = || reader.lock().unwrap_or_else(PoisonError::into_inner);
    let one_chunk = |chunk: &mut Source::Chunk| {
        let mut reading = lock();
        if reading.ended {
            return false;
        }
        let (pass_on, next_turn) = mpsc::channel();
        let turn = std::mem::replace(&mut reading.turn, next_turn);
        let taken = reading.source.next(chunk);
        let more = taken.as_ref().is_ok_and(|taken| !taken.last);
        reading.ended = !more;
        let oversized = taken.as_ref().is_ok_and(|taken| taken.bytes > OVERSIZED);
        let still_locked = oversized.then_some(reading);
        let parsed = taken.and_then(|_| parse(chunk));
        if still_locked.is_some() {
            *chunk = Source::Chunk::default();
        }
        drop(still_locked);

        // No turn comes if the thread before has panicked.
        let Ok(join) = turn.recv() else { return false };
        let join = join.and_then(|mut join: Join| join(parsed?).map(|()| join));
        let goes_on = more && join.is_ok();
        let _ = pass_on.send(join);
        goes_on
    };
    // Most files are one chunk, and start no thread.
    if one_chunk(&mut Source::Chunk::default()) {
        thread::scope(|scope| {
            for _ in 0..rayon::current_num_threads() {
                scope.spawn(|| {
                    let mut chunk = Source::Chunk::default();
                    while one_chunk(&mut chunk) {}
                });
            }
        });
    }
    let last = lock().turn.recv();
    last?.map(drop)
}
