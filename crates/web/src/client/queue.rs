//! The jobs that need the loader, which does one at a time.

use std::collections::VecDeque;

use super::worker_error::WorkerError;

/// Work that needs the loader. `B` is a batch of files.
#[derive(Debug, PartialEq)]
pub enum Job<B> {
    Open(B),
    /// Read the open profiles again, because the store stopped. The flag says that the newest is the likely cause.
    Recover(WorkerError, bool),
}

pub struct Queue<B> {
    jobs: VecDeque<Job<B>>,
    is_running: bool,
}

impl<B> Default for Queue<B> {
    fn default() -> Self {
        Self { jobs: VecDeque::new(), is_running: false }
    }
}

impl<B> Queue<B> {
    /// Adds a job, and says whether the caller must start working through the queue. Recovery goes
    /// first, since new profiles need a store.
    pub fn push(&mut self, job: Job<B>) -> bool {
        match job {
            Job::Open(_) => self.jobs.push_back(job),
            Job::Recover(..) => self.jobs.push_front(job),
        }
        !std::mem::replace(&mut self.is_running, true)
    }

    /// The next job. After `None`, the next `push` starts the work again.
    pub fn pop(&mut self) -> Option<Job<B>> {
        self.is_running = !self.jobs.is_empty();
        self.jobs.pop_front()
    }

    /// Whether any files wait to be opened.
    pub fn has_files(&self) -> bool {
        self.jobs.iter().any(|job| matches!(job, Job::Open(_)))
    }

    /// Forgets the files that wait to be opened.
    pub fn cancel(&mut self) {
        self.jobs.retain(|job| matches!(job, Job::Recover(..)));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const RECOVER: Job<u8> = Job::Recover(WorkerError::OutOfMemory, false);

    #[test]
    fn jobs_run_in_order_under_one_runner_with_recovery_first() {
        let mut queue = Queue::default();
        assert_eq!(
            [Job::Open(1), Job::Open(2), RECOVER].map(|job| queue.push(job)),
            [true, false, false]
        );
        assert_eq!([(); 3].map(|()| queue.pop().unwrap()), [RECOVER, Job::Open(1), Job::Open(2)]);
        assert!(!queue.push(Job::Open(3)), "the last job is still running");
        assert_eq!([queue.pop(), queue.pop()], [Some(Job::Open(3)), None]);
        assert!(queue.push(Job::Open(4)));
    }

    #[test]
    fn cancelling_spares_recovery() {
        let mut queue = Queue::default();
        _ = [Job::Open(1), RECOVER].map(|job| queue.push(job));
        queue.cancel();
        assert_eq!([queue.pop(), queue.pop()], [Some(RECOVER), None]);
    }
}
