//! Tells which runtime a shell script ends in, from its last command.

use std::path::Path;

use super::program::{Runtime, installed, interpreter_of, runtime_named};

const SHELLS: [&str; 6] = ["sh", "ash", "bash", "dash", "ksh", "zsh"];
/// A longer script is a program of its own, or has an archive at its end.
const LONGEST_SCRIPT: u64 = 1 << 20;
/// One wrapper may start another.
const MOST_WRAPPERS: usize = 3;
/// A line that starts with one of these runs nothing.
const CLOSING_WORDS: [&str; 9] = [
    "fi", "done", "esac", "}", ";;", "else", "exit", "return", "wait",
];
/// These stand before the command itself.
const LEADING_WORDS: [&str; 6] = ["exec", "eval", "env", "command", "nohup", "time"];

pub fn runtime_of(script: &Path) -> Option<Runtime> {
    let mut script = script.to_owned();
    for _ in 0..MOST_WRAPPERS {
        let interpreter = interpreter_of(&script)?.into_iter().next()?;
        if !SHELLS
            .iter()
            .any(|&shell| Path::new(&interpreter).ends_with(shell))
        {
            return runtime_named(&interpreter);
        }
        script
            .metadata()
            .ok()
            .filter(|file| file.len() <= LONGEST_SCRIPT)?;
        let command = last_command(&String::from_utf8_lossy(&std::fs::read(&script).ok()?))?;
        match runtime_in(&command) {
            None => script = installed(command)?,
            found => return found,
        }
    }
    None
}

/// Its first word, without quotes.
fn last_command(script: &str) -> Option<String> {
    let script = script.replace("\\\n", " ");
    let command_in = |line: &str| {
        // Of `cd "$dir" && ./app`, the last part.
        let part = line.rsplit("&&").next()?.split(" || ").next()?;
        let words = part
            .split_whitespace()
            .map(|word| word.replace(['"', '\'', '\\'], ""));
        let mut words = words.skip_while(|word| {
            LEADING_WORDS.contains(&&**word) || word.contains('=') || word.starts_with('-')
        });
        words
            .next()
            .filter(|word| !CLOSING_WORDS.contains(&&**word))
    };
    script
        .lines()
        .rev()
        .filter(|line| !line.trim_start().starts_with('#'))
        .find_map(command_in)
}

/// By a program's name, or by that of a variable or a function, such as `$JAVACMD` and `run_java`.
fn runtime_in(command: &str) -> Option<Runtime> {
    let name = command.rsplit('/').next()?.to_lowercase();
    let is_indirect = name.contains('$') || name.starts_with("run_");
    let mut words = name
        .split(|letter: char| !letter.is_ascii_alphanumeric())
        .filter(|_| is_indirect);
    runtime_named(name.as_ref()).or_else(|| {
        words.find_map(|word| {
            runtime_named(
                word.trim_start_matches("run")
                    .trim_end_matches("cmd")
                    .as_ref(),
            )
        })
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_last_command_counts() {
        for (script, wanted) in [
            (
                "find_java_runtime\nrun_java com.acme.Main \"$@\"\n",
                Some(Runtime::Jvm),
            ),
            (
                "exec \"$JAVACMD\" \\\n  -jar a.jar\n# The end.\n",
                Some(Runtime::Jvm),
            ),
            (
                "if a; then\n exec \"$dir/node\" b\nelse\n exec node b\nfi\nexit $?",
                Some(Runtime::Node),
            ),
            (
                "cd /opt && HOME=/ ${PYTHON:-python3} -m app",
                Some(Runtime::Python),
            ),
            ("python3 generate.py\n./solver java", None),
            ("exec /opt/java-tools/node_exporter", None),
        ] {
            assert_eq!(
                runtime_in(&last_command(script).unwrap()),
                wanted,
                "{script}"
            );
        }
    }
}
