//! The `knockon` program: it chooses the allocator, and leaves the rest to the library.

use std::process::ExitCode;

/// Reading needs makes many small allocations on several threads, where the system allocator is slow.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    // A run is short, so memory that is handed back to the system would only have to be fetched again.
    // SAFETY: it sets a number in the allocator, and no other thread runs yet.
    unsafe { mimalloc::sys::mi_option_set(mimalloc::sys::mi_option_purge_delay, -1) };
    knockon::run()
}
