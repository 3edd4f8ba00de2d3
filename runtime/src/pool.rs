//! Runs blocking work, such as probes, on a few threads at once.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::mpsc;
use std::thread;
use std::time::Duration;

const MAX_THREADS: usize = 16;

/// Work that is under way. A panic in it reaches whoever takes its result.
pub(crate) struct Pool<'scope, 'env, T> {
    scope: &'scope thread::Scope<'scope, 'env>,
    sender: mpsc::Sender<thread::Result<T>>,
    results: mpsc::Receiver<thread::Result<T>>,
    running: usize,
    width: usize,
}

impl<'scope, 'env, T: Send + 'scope> Pool<'scope, 'env, T> {
    pub fn new(scope: &'scope thread::Scope<'scope, 'env>) -> Self {
        // Probes mostly compute, so a few more than the cores keep them busy.
        let width = (thread::available_parallelism().map_or(2, usize::from) + 2).min(MAX_THREADS);
        let (sender, results) = mpsc::channel();
        Self { scope, sender, results, running: 0, width }
    }

    pub fn has_room(&self) -> bool {
        self.running < self.width
    }

    pub fn is_idle(&self) -> bool {
        self.running == 0
    }

    pub fn start(&mut self, work: impl FnOnce() -> T + Send + 'scope) {
        let sender = self.sender.clone();
        self.running += 1;
        self.scope.spawn(move || sender.send(catch_unwind(AssertUnwindSafe(work))).ok());
    }

    /// The next result, unless none comes within `timeout`.
    pub fn next_result(&mut self, timeout: Duration) -> Option<T> {
        let result = self.results.recv_timeout(timeout).ok()?;
        self.running -= 1;
        Some(result.unwrap_or_else(|panic| resume_unwind(panic)))
    }
}

/// `work` for each of `items`, in their order.
pub(crate) fn map<I: Send, T: Send>(
    items: impl IntoIterator<Item = I>,
    work: impl Fn(I) -> T + Sync,
) -> Vec<T> {
    let (work, mut items, mut done) = (&work, items.into_iter().enumerate().fuse(), Vec::new());
    thread::scope(|scope| {
        let mut pool = Pool::new(scope);
        loop {
            while pool.has_room()
                && let Some((index, item)) = items.next()
            {
                pool.start(move || (index, work(item)));
            }
            if pool.is_idle() {
                break;
            }
            done.extend(pool.next_result(Duration::MAX));
        }
    });
    done.sort_by_key(|(index, _)| *index);
    done.into_iter().map(|(_, result)| result).collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn results_keep_the_order_of_their_items() {
        assert_eq!(
            super::map(0..100, |number| number * 2),
            (0..200).step_by(2).collect::<Vec<_>>()
        );
    }

    #[test]
    #[should_panic = "the seventh"]
    fn a_panic_reaches_the_caller() {
        super::map(0..100, |number| assert!(number != 7, "the seventh"));
    }
}
