//! The threads that a job runs on.
//!
//! Each job has a pool to itself. Rayon's global one would hang in a process that R or Python has
//! forked, and would make jobs from several threads wait for each other.

use std::ops::Deref;
use std::sync::Mutex;

use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::{Error, Result, Settings};

/// Pools are kept for the next job, because starting one takes as long as a small fit.
static IDLE: Mutex<Vec<(Purpose, ThreadPool)>> = Mutex::new(Vec::new());
const MOST_IDLE: usize = 2;

#[derive(Clone, Copy, PartialEq)]
struct Purpose {
    process: u32,
    threads: Option<usize>,
}

/// A pool that is lent until it is dropped.
pub struct Threads(Option<(Purpose, ThreadPool)>);

impl Threads {
    /// As many threads as the settings ask for.
    pub fn new(settings: &Settings) -> Result<Self> {
        settings.validate()?;
        let purpose = Purpose { process: std::process::id(), threads: settings.threads };
        // A fork may have copied the lock while it was held, so nothing waits for it.
        if let Ok(mut idle) = IDLE.try_lock() {
            // The parent's threads are not here to be stopped.
            idle.extract_if(.., |kept| kept.0.process != purpose.process)
                .for_each(std::mem::forget);
            if let Some(at) = idle.iter().position(|kept| kept.0 == purpose) {
                return Ok(Self(Some(idle.remove(at))));
            }
        }
        match ThreadPoolBuilder::new().num_threads(settings.threads.unwrap_or(0)).build() {
            Ok(pool) => Ok(Self(Some((purpose, pool)))),
            Err(error) => {
                Err(Error::Settings(format!("cannot start threads ({error}); lower --threads")))
            }
        }
    }
}

impl Deref for Threads {
    type Target = ThreadPool;

    fn deref(&self) -> &ThreadPool {
        &self.0.as_ref().expect("the pool is only given back in the end").1
    }
}

impl Drop for Threads {
    fn drop(&mut self) {
        if let Ok(mut idle) = IDLE.try_lock() {
            idle.splice(..0, self.0.take());
            idle.truncate(MOST_IDLE);
        }
    }
}

/// Runs `work` on the threads that the settings ask for.
pub fn with_threads<T: Send>(
    settings: &Settings,
    work: impl FnOnce() -> Result<T> + Send,
) -> Result<T> {
    settings.validate()?;
    let inherited = rayon::current_thread_index().map(|_| rayon::current_num_threads());
    if inherited.is_some() && (settings.threads.is_none() || settings.threads == inherited) {
        return work();
    }
    Threads::new(settings)?.install(work)
}
