//! knockon: what else does this change touch? `docs/architecture.md` has the map of the layers.

mod cli;
mod code;
mod impact;
mod needs;
mod project;
mod record;
mod report;
mod source;

use std::process::ExitCode;

/// Reading needs makes many small allocations on several threads, where the system allocator is slow.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    // A run is short, so memory that is handed back to the system would only have to be fetched again.
    // SAFETY: it sets a number in the allocator, and no other thread runs yet.
    unsafe { mimalloc::sys::mi_option_set(mimalloc::sys::mi_option_purge_delay, -1) };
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
