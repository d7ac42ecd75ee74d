//! Runs the `--infer-command`.

use std::io::{Read, Write};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc;
use std::sync::mpsc::Receiver;
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};

use crate::source::text;

const LONGEST_OUTPUT: u64 = 1 << 20;
const POLL: Duration = Duration::from_millis(5);

/// What `command` prints for `prompt`. An error completes the sentence "the command ...".
pub fn ask(command: &str, prompt: String, seconds: u32) -> Result<String> {
    let (shell, flag) = if cfg!(windows) { ("cmd", "/C") } else { ("sh", "-c") };
    let mut command_line = Command::new(shell);
    command_line.args([flag, command]).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = command_line.spawn().context("could not be started")?;
    let answer = converse(&mut child, prompt, seconds);
    // These fail only if it has ended already.
    let _ = child.kill().and_then(|()| child.wait());
    answer
}

fn converse(child: &mut Child, prompt: String, seconds: u32) -> Result<String> {
    let deadline = Instant::now() + Duration::from_secs(seconds.into());
    let remaining = || deadline.saturating_duration_since(Instant::now());
    let too_slow = || format!("timed out after {seconds} s (see `timeout_seconds` under [infer] in knockon.toml)");
    let input = child.stdin.take();
    // A command may answer without reading all of its input.
    thread::spawn(move || input.map(|mut input| input.write_all(prompt.as_bytes())));
    let (output, errors) = (collect(child.stdout.take()), collect(child.stderr.take()));
    let output = output.recv_timeout(remaining()).ok().with_context(too_slow)?;
    if output.len() as u64 >= LONGEST_OUTPUT {
        bail!("printed more than 1 MiB");
    }
    loop {
        match child.try_wait()? {
            Some(status) if status.success() => return Ok(output),
            Some(status) => {
                let errors = errors.recv_timeout(remaining().min(Duration::from_secs(1))).unwrap_or_default();
                let last_words = errors.lines().rfind(|line| !line.trim().is_empty()).unwrap_or("no message");
                bail!("failed ({status}: {})", text::shorten(last_words.trim(), 200));
            }
            None if remaining().is_zero() => bail!(too_slow()),
            None => thread::sleep(POLL),
        }
    }
}

/// Reads on a thread that nobody waits for, because a child of the command may keep the pipe open.
fn collect(pipe: Option<impl Read + Send + 'static>) -> Receiver<String> {
    let (sender, receiver) = mpsc::channel();
    thread::spawn(move || {
        let mut bytes = Vec::new();
        // What was read before an error is all there is.
        let _ = pipe.map(|pipe| pipe.take(LONGEST_OUTPUT).read_to_end(&mut bytes));
        sender.send(String::from_utf8_lossy(&bytes).into_owned())
    });
    receiver
}
