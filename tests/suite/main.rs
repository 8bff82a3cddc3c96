//! Tests through behaviour: they run the command or the library, and decode what it wrote.

mod backgrounds;
mod browser;
mod captions;
mod changes;
mod command;
mod compare;
mod config;
mod corpus;
mod damage;
mod editing;
mod faults;
mod fire;
mod fitting;
mod formats;
mod frames;
mod functions;
mod golden;
mod info;
mod library;
mod perf;
mod perf_records;
mod perf_script;
mod profilers;
mod readers;
mod real_files;
mod record;
mod samples;
mod story;
mod support;
#[cfg(unix)]
mod terminal;
mod video;
mod widths;
mod windows;
