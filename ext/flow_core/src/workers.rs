//! Threads for the pipeline, and the flag that stops it.
//!
//! Each call makes its own threads and ends them: a pool that outlived the call would hang a forked child.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use crate::{Error, Result};

/// Prism and the tree walks recurse as deep as the code nests. Pages that are never touched cost nothing.
const STACK_BYTES: usize = 256 << 20;

/// Set from another thread to make the work end early with `Error::Interrupted`.
#[derive(Clone, Debug, Default)]
pub struct Interrupt(Arc<AtomicBool>);

impl Interrupt {
    pub fn set(&self) {
        self.0.store(true, Ordering::Relaxed);
    }

    pub fn is_set(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }

    pub fn check(&self) -> Result<()> {
        if self.is_set() { Err(Error::Interrupted) } else { Ok(()) }
    }
}

/// Runs `work` on one thread with a large stack.
pub fn on_large_stack<T: Send>(work: impl FnOnce() -> Result<T> + Send) -> Result<T> {
    let mut ended = None;
    // A join would also wait while the thread frees all that it has remembered.
    std::thread::scope(|scope| {
        let run = || ended = Some(catch_unwind(AssertUnwindSafe(work)));
        std::thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, run).map(drop).map_err(no_thread)
    })?;
    ended.expect("a scope waits for its threads").unwrap_or_else(|panic| resume_unwind(panic))
}

/// Starts `work` on one thread with a large stack, and does not wait for it.
pub fn detach(work: impl FnOnce() + Send + 'static) -> Result<()> {
    std::thread::Builder::new().stack_size(STACK_BYTES).spawn(work).map(drop).map_err(no_thread)
}

/// Runs `work` in a pool of threads with large stacks, where rayon's parallel iterators can be used.
pub fn in_pool<T: Send>(work: impl FnOnce() -> Result<T> + Send) -> Result<T> {
    let builder = rayon::ThreadPoolBuilder::new().stack_size(STACK_BYTES);
    builder.build_scoped(|thread| thread.run(), |pool| pool.install(work)).map_err(no_thread)?
}

fn no_thread(cause: impl std::fmt::Display) -> Error {
    Error::Invalid(format!("Could not start a thread: {cause}. Raise the limit on threads or on virtual memory."))
}
