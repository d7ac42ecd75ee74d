//! The other programs that an analysis runs when it is asked to: `ubc`, and the `--infer-command`.

use std::io::{Read, Write};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc;
use std::sync::mpsc::Receiver;
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};

use crate::needs::read::ExportReader;
use crate::project::settings::projects::Projects;
use crate::project::sphinx::Finder;
use crate::source;
use crate::source::{Snapshot, path, text};

const LONGEST_OUTPUT: u64 = 1 << 20;
const POLL: Duration = Duration::from_millis(5);

/// Lets ubCode's command line export each project.
pub fn ubc_exports(snapshot: &Snapshot, settings: &Projects) -> Result<ExportReader> {
    let projects = Finder::new(snapshot, settings).configured();
    let folders = projects
        .iter()
        .filter(|project| project.origin.ends_with(".toml"))
        .map(|project| path::parent(&project.origin));
    let mut folders: Vec<&str> = folders.collect();
    folders.dedup();
    ensure!(!folders.is_empty(), "`ubc` needs a ubproject.toml, and there is none");
    let export = |folder: &&str| {
        let scratch = tempfile::tempdir().context("there is no temporary folder for the output of `ubc`")?;
        let file = scratch.path().join("needs.json");
        let mut command = Command::new("ubc");
        command.args(["build", "needs", "--outpath"]).arg(&file).current_dir(snapshot.root().join(folder));
        let output = command.stdin(Stdio::null()).output().context("`ubc` cannot be started from PATH")?;
        let complaint = text::shorten(&text::collapse(&String::from_utf8_lossy(&output.stderr)), 200);
        ensure!(output.status.success(), "`ubc build needs` failed ({}): {complaint}", output.status);
        Ok((
            path::join(folder, "ubc build needs"),
            source::read_named_file(&file).ok().context("`ubc build needs` wrote no needs.json")?,
        ))
    };
    Ok(ExportReader(folders.iter().map(export).collect::<Result<_>>()?))
}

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
