//! knockon: what else does this change touch? `docs/architecture.md` has the map of the layers.

mod analysis;
mod cli;
mod code;
// Public only in the build of cargo-fuzz, so nothing in it is promised.
#[cfg(fuzzing)]
pub mod fuzz;
#[cfg(all(test, not(fuzzing)))]
mod fuzz;
mod impact;
mod needs;
mod project;
mod record;
mod report;
mod source;
mod syntax;
mod workspace;

use std::process::ExitCode;

/// Runs the command that the process's arguments name. The exit code is 0 if it ran, 1 if a gate tripped, and 2 if
/// it could not run.
pub fn run() -> ExitCode {
    match cli::run() {
        Ok(cli::Outcome::Passed) => ExitCode::SUCCESS,
        Ok(cli::Outcome::Tripped) => ExitCode::from(1),
        Err(error) => {
            cli::console::error(&error);
            ExitCode::from(2)
        }
    }
}

/// Property tests draw the same cases on every run, and leave no file behind.
#[cfg(test)]
fn seeded() -> proptest::test_runner::Config {
    use proptest::test_runner::{Config, RngSeed};
    Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}
