//! Records native code with samply, which also runs on macOS and Windows.

use std::fs;
use std::io;
use std::path::PathBuf;
use std::process::Command;

use super::profiler::{
    FREQUENCY, Launch, Profiler, Stop, ignoring_hangup, interruption, runnable, shield,
};
use super::session::Session;

/// The flag that has samply look names up, as newer and older versions spell it. Nothing else can
/// name code on Windows, or in macOS's system libraries.
const NAME_FLAGS: [&str; 2] = ["--presymbolicate", "--unstable-presymbolicate"];
/// Replaces the last extension of the profile, to give the file of names.
const NAMES_EXTENSION: &str = "syms.json";

pub struct Samply(pub PathBuf);

fn profile(session: &Session<'_>) -> PathBuf {
    session.scratch.join("profile.json.gz")
}

impl Profiler for Samply {
    fn extension(&self) -> &'static str {
        "profile.json.gz"
    }

    fn launch(&mut self, session: &Session<'_>) -> io::Result<Launch> {
        let help = Command::new(&self.0).args(["record", "--help"]).output()?;
        let help = String::from_utf8_lossy(&help.stdout);
        let rate = session.request.profiling.frequency.unwrap_or(FREQUENCY);
        let mut command = ignoring_hangup(&self.0);
        command.args(["record", "--save-only", "--rate", &rate.to_string()]);
        command.args(NAME_FLAGS.into_iter().find(|flag| help.contains(flag)));
        command.arg("--output").arg(profile(session));
        // samply exits without saving at a second interrupt. One that has started a program ignores
        // the first, and one that has joined a process saves at it.
        let stop = match session.request.pid {
            Some(pid) => {
                shield(command.args(["--pid", &pid.to_string()]));
                interruption(&mut command, session.request)
            }
            None => {
                command.arg("--").args(runnable(session.request.command));
                Stop::EndChild
            }
        };
        Ok(Launch::new(command, stop, "recording with samply"))
    }

    fn collect(&mut self, session: &mut Session<'_>) -> io::Result<()> {
        // Without --include-args, samply writes no arguments, and never the environment.
        if profile(session).exists() {
            fs::write(&session.file, fs::read(profile(session))?)?;
        }
        let names = profile(session).with_extension(NAMES_EXTENSION);
        if names.exists() {
            fs::copy(names, session.file.with_extension(NAMES_EXTENSION))?;
        }
        Ok(())
    }
}
