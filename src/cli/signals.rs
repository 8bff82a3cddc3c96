//! Ctrl-C and its kin: put everything back, then exit.

use std::sync::atomic::{AtomicBool, Ordering};

/// The shell's code for an interrupt.
const INTERRUPTED: u8 = 130;

/// While a recording runs, a signal only ends the recording.
static IS_DEFERRED: AtomicBool = AtomicBool::new(false);
static HAS_ARRIVED: AtomicBool = AtomicBool::new(false);

pub fn install() {
    // Without a handler the command still works; an interrupt then leaves its hidden directory
    // behind.
    let _ = ctrlc::set_handler(|| {
        if IS_DEFERRED.load(Ordering::SeqCst) {
            HAS_ARRIVED.store(true, Ordering::SeqCst);
            return;
        }
        super::play::restore_terminal();
        flamereel::Output::abandon_all();
        std::process::exit(INTERRUPTED.into());
    });
}

/// Runs `work`, which asks its argument whether a signal has come, instead of being ended by one.
pub fn deferred<T>(work: impl FnOnce(&dyn Fn() -> bool) -> T) -> T {
    IS_DEFERRED.store(true, Ordering::SeqCst);
    let result = work(&|| HAS_ARRIVED.load(Ordering::SeqCst));
    IS_DEFERRED.store(false, Ordering::SeqCst);
    result
}
