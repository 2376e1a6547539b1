//! What the user is told when weft itself is at fault.

use std::backtrace::{Backtrace, BacktraceStatus};
use std::panic::{self, PanicHookInfo};
use std::sync::{Arc, Mutex, PoisonError};

use weft_graph::Diagnostic;

use super::{Failure, Outcome, terminal};

/// As for any Rust program that panics.
const INTERNAL_ERROR: u8 = 101;
/// Compiling recurses as deep as source may nest, which a main thread has no room for on Windows.
const STACK_BYTES: usize = 256 << 20;

/// Does the work, and makes a failure of a panic that ends it. One that is caught stays silent: the
/// runtime catches wgpu's when a device is lost.
pub fn guard(work: impl FnOnce() -> Outcome + Send) -> Outcome {
    let last = Arc::new(Mutex::new(Diagnostic::default()));
    let noted = Arc::clone(&last);
    panic::set_hook(Box::new(move |panic| *noted.lock().unwrap_or_else(PoisonError::into_inner) = describe(panic)));
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, work);
        let thread = thread.map_err(|error| Diagnostic::new(format!("cannot start a thread: {error}")))?;
        thread.join().unwrap_or_else(|_| {
            let errors = last.lock().unwrap_or_else(PoisonError::into_inner).clone().into();
            Err(Failure { status: INTERNAL_ERROR, errors })
        })
    })
}

/// For the editor, whose threads may outlive one another.
pub fn report_at_once() {
    panic::set_hook(Box::new(|panic| terminal::tell(&describe(panic).render(false))));
}

fn describe(panic: &PanicHookInfo<'_>) -> Diagnostic {
    let error = Diagnostic::new("internal error: this is a bug in weft, not a mistake of yours")
        .note(format!("weft {} {panic}", env!("CARGO_PKG_VERSION")))
        .help(
            "please report it in weft's issue tracker, with the document, the command and what `weft devices` prints",
        );
    let backtrace = Backtrace::capture();
    if backtrace.status() == BacktraceStatus::Captured { error.note(backtrace.to_string()) } else { error }
}

#[cfg(test)]
mod tests {
    #[test]
    fn an_internal_error_says_whose_it_is() {
        let outcome = super::guard(|| panic!("a slot was set twice"));
        drop(std::panic::take_hook());
        let failure = outcome.expect_err("it panics");
        let message = failure.errors.render(false);
        assert_eq!(failure.status, 101);
        assert!(["a bug in weft", "set twice", "report it"].iter().all(|part| message.contains(part)), "{message}");
    }
}
