//! Finds and signals the processes that a recording started.

use std::io;
use std::path::PathBuf;
use std::process::{Child, ExitStatus};
use std::time::Duration;

pub use sysinfo::Signal;
use sysinfo::{
    Pid, Process, ProcessRefreshKind, ProcessStatus, ProcessesToUpdate, System, UpdateKind,
};

fn look_at(which: ProcessesToUpdate<'_>, details: ProcessRefreshKind) -> Option<System> {
    let mut system = System::new().ok()?;
    system.refresh_processes_specifics(which, true, details.without_tasks());
    Some(system)
}

fn with_process<T>(pid: u32, ask: impl FnOnce(&Process) -> T) -> Option<T> {
    let pid = Pid::from_u32(pid);
    let details = ProcessRefreshKind::nothing()
        .with_exe(UpdateKind::Always)
        .with_cpu();
    look_at(ProcessesToUpdate::Some(&[pid]), details)?
        .process(pid)
        .map(ask)
}

fn is_alive(process: &Process) -> bool {
    !matches!(
        process.status(),
        ProcessStatus::Zombie | ProcessStatus::Dead
    )
}

pub fn is_running(pid: u32) -> bool {
    with_process(pid, is_alive).unwrap_or(false)
}

pub fn executable(pid: u32) -> Option<PathBuf> {
    with_process(pid, |process| process.exe().map(PathBuf::from))?
}

/// All that it has used so far.
pub fn cpu_time(pid: u32) -> Duration {
    Duration::from_millis(with_process(pid, Process::accumulated_cpu_time).unwrap_or(0))
}

/// Windows has no signals, so there any of them kills.
pub fn signal(pid: u32, signal: Signal) {
    with_process(pid, |process| {
        process.kill_with(signal).unwrap_or_else(|| process.kill())
    });
}

/// Our descendants. It remembers them, since outside Linux an orphan no longer looks like one.
pub struct Family {
    /// With each one's start time, which tells it from a later process of the same id.
    known: Vec<(Pid, u64)>,
}

impl Family {
    pub fn new() -> Self {
        // Orphans become our children, not those of init.
        #[cfg(target_os = "linux")]
        let _ = rustix::process::set_child_subreaper(Some(rustix::process::getpid()));
        Self { known: Vec::new() }
    }

    /// The ids of those that are running.
    pub fn members(&mut self) -> Vec<u32> {
        let Some(system) = look_at(ProcessesToUpdate::All, ProcessRefreshKind::nothing()) else {
            return Vec::new();
        };
        let key = |process: &Process| (process.pid(), process.start_time());
        self.known
            .retain(|known| system.process(known.0).map(key) == Some(*known));
        let us = Pid::from_u32(std::process::id());
        loop {
            let is_known = |pid: Pid| self.known.iter().any(|&(known, _)| known == pid);
            let is_new_child = |process: &&Process| {
                let has_our_parent = process
                    .parent()
                    .is_some_and(|parent| parent == us || is_known(parent));
                has_our_parent && !is_known(process.pid())
            };
            let children: Vec<_> = system
                .processes()
                .values()
                .filter(is_new_child)
                .map(key)
                .collect();
            if children.is_empty() {
                break;
            }
            self.known.extend(children);
        }
        let running = self
            .known
            .iter()
            .filter(|(pid, _)| system.process(*pid).is_some_and(is_alive));
        running.map(|(pid, _)| pid.as_u32()).collect()
    }
}

/// How `child` ended, if it has. Also clears away adopted orphans that have ended.
#[cfg(unix)]
pub fn reap(child: &mut Child) -> io::Result<Option<ExitStatus>> {
    use std::os::unix::process::ExitStatusExt;

    use rustix::process::{WaitOptions, wait};
    while let Some((pid, status)) = wait(WaitOptions::NOHANG)? {
        if pid == rustix::process::Pid::from_child(child) {
            return Ok(Some(ExitStatus::from_raw(status.as_raw())));
        }
    }
    Ok(None)
}

#[cfg(not(unix))]
pub fn reap(child: &mut Child) -> io::Result<Option<ExitStatus>> {
    child.try_wait()
}
