//! Recognises Linux's idle task, which a recording of a whole machine samples like any other.

use crate::recording::{FrameId, FrameKind, MeasureName, Recording, StackId};

/// The idle loop, and the places where it waits, which are all that a sample without callers has.
const IDLE_FUNCTIONS: &[&str] = &[
    "do_idle",
    "cpu_idle",
    "cpu_idle_loop",
    "cpu_idle_poll",
    "cpu_startup_entry",
    "cpuidle_idle_call",
    "cpuidle_enter",
    "cpuidle_enter_state",
    "default_idle",
    "default_idle_call",
    "arch_cpu_idle",
    "poll_idle",
    // x86
    "intel_idle",
    "intel_idle_irq",
    "intel_idle_ibrs",
    "intel_idle_xstate",
    "mwait_idle",
    "mwait_idle_with_hints",
    "acpi_idle_do_entry",
    "acpi_idle_enter",
    "acpi_safe_halt",
    "acpi_processor_ffh_cstate_enter",
    "io_idle",
    "native_safe_halt",
    "pv_native_safe_halt",
    "xen_safe_halt",
    // arm64
    "cpu_do_idle",
    "psci_cpu_suspend_enter",
    "psci_enter_idle_state",
];

/// Parts of the names through which an idle CPU is given work.
const INTERRUPT_WORDS: &[&str] = &[
    "interrupt",
    "softirq",
    "handle_irq",
    "irq_handler",
    "irq_enter",
    "irq_exit",
    "flush_smp_call_function",
    // x86
    "sysvec_",
    "do_IRQ",
    "ret_from_intr",
    "exc_nmi",
    "do_nmi",
    // arm64
    "el1_irq",
    "el1h_64_",
];

/// `swapper`, `swapper/3`, or with the ids that stackcollapse-perf adds, `swapper-0/0`.
fn is_idle_task(name: &str) -> bool {
    let rest = name.strip_prefix("swapper");
    rest.is_some_and(|rest| !rest.contains(char::is_alphabetic))
}

/// Without a compiler's suffix, such as `.constprop.0`.
fn is_idle_function(name: &str) -> bool {
    IDLE_FUNCTIONS.contains(&name.split('.').next().unwrap_or(name))
}

fn is_interrupt(name: &str) -> bool {
    INTERRUPT_WORDS.iter().any(|word| name.contains(word))
}

/// For each stack, whether it is the idle task's with nothing to do. `None` if none can be.
fn idle_stacks(Recording { frames, stacks, .. }: &Recording) -> Option<Vec<bool>> {
    let flags = |test: fn(&str) -> bool| -> Vec<bool> {
        frames.ids().map(|id| test(frames.name(id))).collect()
    };
    let waits = flags(is_idle_function);
    if !waits.contains(&true) {
        return None;
    }
    let containing = |flags: &[bool]| stacks.containing(|frame| flags[frame as usize]);
    let is_kernel = |frame: FrameId| frames.kind(frame) == FrameKind::Kernel;
    // A program may have a `do_idle` of its own, and folded text need not mark the kernel's.
    let in_kernel_wait = stacks.containing(|frame| waits[frame as usize] && is_kernel(frame));
    let in_wait = containing(&waits);
    let in_idle_task = containing(&flags(is_idle_task));
    let in_interrupt = containing(&flags(is_interrupt));
    let is_idle = |stack: usize| {
        let is_waiting = in_kernel_wait[stack] || (in_wait[stack] && in_idle_task[stack]);
        is_waiting && !in_interrupt[stack]
    };
    Some((0..stacks.len()).map(is_idle).collect())
}

/// Makes the leaf of each idle sample an idle frame of the same name. Its callers stay as they are,
/// since interrupts share them.
pub fn mark(recording: &mut Recording) {
    let Some(is_idle) = idle_stacks(recording) else {
        return;
    };
    let Recording {
        frames,
        stacks,
        events,
        ..
    } = recording;
    let mut marked: Vec<Option<StackId>> = vec![None; is_idle.len()];
    // A tracepoint or a cache miss in the idle task did happen, and is not time spent waiting.
    let timed = events
        .iter_mut()
        .filter(|event| event.meaning.measure == MeasureName::Cpu || event.name.is_empty());
    for sample in timed.flat_map(|event| &mut event.samples) {
        let stack = sample.stack;
        if is_idle[stack as usize] {
            sample.stack = *marked[stack as usize].get_or_insert_with(|| {
                let name = frames.name(stacks.frame(stack)).to_owned();
                let leaf = frames.intern(&name, FrameKind::Idle);
                stacks.child(stacks.parent(stack), leaf)
            });
        }
    }
}
