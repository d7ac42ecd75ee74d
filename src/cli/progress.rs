//! A line on a terminal that says what a slow run is doing. A quick run never shows it.

use std::io;
use std::io::{IsTerminal, Write};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

const QUIET_TIME: Duration = Duration::from_secs(1);

struct ProgressLine {
    stage: String,
    /// The number of characters on the screen.
    shown: usize,
    is_finished: bool,
}

static LINE: Mutex<ProgressLine> = Mutex::new(ProgressLine { stage: String::new(), shown: 0, is_finished: false });

fn line() -> MutexGuard<'static, ProgressLine> {
    LINE.lock().unwrap_or_else(PoisonError::into_inner)
}

impl ProgressLine {
    fn show(&mut self, text: &str) {
        if self.shown > 0 || !text.is_empty() {
            let _ = write!(io::stderr(), "\r{:1$}\r{text}", "", self.shown);
            self.shown = text.chars().count();
        }
    }
}

pub fn start() {
    if !io::stderr().is_terminal() {
        return;
    }
    let start = Instant::now();
    std::thread::spawn(move || {
        loop {
            std::thread::sleep(if start.elapsed() < QUIET_TIME { QUIET_TIME } else { Duration::from_millis(100) });
            let mut line = line();
            if line.is_finished {
                return;
            }
            let text = format!("knockon: {}… {:.1} s", line.stage, start.elapsed().as_secs_f32());
            line.show(&text);
        }
    });
}

pub fn set_stage(stage: String) {
    line().stage = stage;
}

/// Clears the line while `print` writes a message in its place.
pub fn make_room(print: impl FnOnce()) {
    let mut line = line();
    line.show("");
    print();
}

pub fn finish() {
    let mut line = line();
    line.show("");
    line.is_finished = true;
}
