//! Runs the core on a thread of its own, while the calling Ruby thread waits without the GVL.
//!
//! So Ruby's small stacks are never used, a panic costs one call, and Ctrl-C or `Timeout` end the wait at once, even
//! in work that cannot be cancelled.

use std::ffi::{c_int, c_void};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc;
use std::time::Duration;
use std::{ptr, thread};

use flow_core::workers::{self, Interrupt};
use magnus::{Error, Ruby};

use crate::convert;

/// How often a waiting thread looks for a signal or an exception from another thread.
const POLL: Duration = Duration::from_millis(20);

/// The number of calls whose work has not ended.
static RUNNING: AtomicUsize = AtomicUsize::new(0);

/// Counts in `RUNNING` until it is dropped.
struct Running;

impl Running {
    fn start() -> Self {
        RUNNING.fetch_add(1, Ordering::SeqCst);
        Self
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        RUNNING.fetch_sub(1, Ordering::SeqCst);
    }
}

pub fn run<T: Send + 'static>(
    ruby: &Ruby,
    work: impl FnOnce(&Interrupt) -> flow_core::Result<T> + Send + 'static,
) -> Result<T, Error> {
    let (sender, receiver) = mpsc::channel();
    let (interrupt, running) = (Interrupt::default(), Running::start());
    let seen_by_work = interrupt.clone();
    workers::detach(move || {
        // Nobody is listening after an interrupt.
        drop(sender.send(catch_unwind(AssertUnwindSafe(|| work(&seen_by_work)))));
        drop(running);
    })
    .map_err(|error| convert::error(ruby, &error))?;

    loop {
        let mut outcome = None;
        without_gvl(&mut || outcome = receiver.recv_timeout(POLL).ok());
        match outcome {
            Some(Ok(result)) => return result.map_err(|error| convert::error(ruby, &error)),
            Some(Err(panic)) => return Err(convert::panic(ruby, &*panic)),
            None => ruby.thread_check_ints().inspect_err(|_| interrupt.set())?,
        }
    }
}

/// Drops a value without waiting for that. With no thread to be had, it is dropped here.
pub fn discard(value: impl Send + 'static) {
    let running = Running::start();
    workers::detach(move || drop((value, running))).ok();
}

/// Calls `wait`, unless Ruby has an interrupt to handle first.
fn without_gvl(mut wait: &mut dyn FnMut()) {
    unsafe extern "C" fn call(wait: *mut c_void) -> *mut c_void {
        // SAFETY: this is the pointer that is made below, and its target outlives the call.
        unsafe { (*wait.cast::<&mut dyn FnMut()>())() };
        ptr::null_mut()
    }
    // SAFETY: `wait` uses no Ruby object, and this variant never raises, so no Rust frame is jumped over.
    unsafe { rb_sys::rb_thread_call_without_gvl2(Some(call), (&raw mut wait).cast(), None, ptr::null_mut()) };
}

/// Makes `fork` wait for work in progress, whose locks would otherwise stay held in the child for ever.
pub fn hold_forks() {
    type Handler = Option<extern "C" fn()>;
    unsafe extern "C" {
        fn pthread_atfork(prepare: Handler, parent: Handler, child: Handler) -> c_int;
    }

    /// A Ruby thread forks with the GVL, so no more work can start. The work's own threads must not wait for it.
    extern "C" fn wait_for_work() {
        // SAFETY: any thread may ask this.
        let in_ruby = unsafe { rb_sys::ruby_native_thread_p() } != 0;
        while in_ruby && RUNNING.load(Ordering::SeqCst) > 0 {
            thread::sleep(Duration::from_millis(1));
        }
    }

    // SAFETY: Ruby never unloads an extension, so the handler stays valid.
    unsafe { pthread_atfork(Some(wait_for_work), None, None) };
}
