//! Shows a file in the user's browser.

use std::env;
use std::path::Path;
use std::process::{Command, Stdio};
use std::thread::sleep;
use std::time::Duration;

/// A program that has not failed after this many checks is taken to be the browser, running.
const CHECKS: u32 = 50;
const CHECK_EVERY: Duration = Duration::from_millis(20);

/// Opens `page` with the commands in `BROWSER` or, if that is not set, the system's defaults.
/// Returns whether one worked.
pub fn show(page: &Path) -> bool {
    let commands = match env::var_os("BROWSER").filter(|list| !list.is_empty()) {
        Some(list) => env::split_paths(&list).filter_map(|entry| command(&entry, page)).collect(),
        None => open::commands(page),
    };
    commands.into_iter().any(starts)
}

/// Makes a command from one entry of `BROWSER`: a program's path, or a command line in which `%s`
/// stands for the page.
fn command(entry: &Path, page: &Path) -> Option<Command> {
    let line = entry.to_str()?;
    let words = if entry.is_file() { vec![line.to_owned()] } else { shlex::split(line)? };
    let (program, arguments) = words.split_first()?;
    let mut command = Command::new(program);
    command.args(arguments.iter().map(|word| word.replace("%s", &page.to_string_lossy())));
    command.args((!line.contains("%s")).then_some(page));
    Some(command)
}

/// Runs a command, and returns whether it succeeded or is still running after a short wait.
fn starts(mut command: Command) -> bool {
    // A browser that outlives this command must not hold its output open, or write to the terminal.
    command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
    let Ok(mut child) = command.spawn() else { return false };
    for _ in 0..CHECKS {
        if let Ok(Some(status)) = child.try_wait() {
            return status.success();
        }
        sleep(CHECK_EVERY);
    }
    true
}
