use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Mutex;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

/// As much as the main thread of a program has on Linux.
const STACK_BYTES: usize = 8 << 20;

/// Tests the items on all cores, and returns the names of those that fail or panic. Why is printed at once.
pub fn failures<T: Sync>(
    items: &[T],
    name: impl Fn(&T) -> String + Sync,
    test: impl Fn(&T) -> Result<(), String> + Sync,
) -> Vec<String> {
    let (next, failed) = (AtomicUsize::new(0), Mutex::new(Vec::new()));
    let work = || {
        while let Some(item) = items.get(next.fetch_add(1, Relaxed)) {
            let outcome = catch_unwind(AssertUnwindSafe(|| test(item)));
            if let Err(why) = outcome.unwrap_or_else(|_| Err("it panicked".to_owned())) {
                eprintln!("---- {} ----\n{why}\n", name(item));
                failed.lock().unwrap().push(name(item));
            }
        }
    };
    std::thread::scope(|scope| {
        for _ in 0..std::thread::available_parallelism().map_or(1, usize::from) {
            std::thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, work).unwrap();
        }
    });
    failed.into_inner().unwrap()
}
