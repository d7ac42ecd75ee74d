//! The `knockon` program: it chooses the allocator, and leaves the rest to the library.

use mimalloc::sys::mi_calloc;
use mimalloc::sys::mi_free;
use mimalloc::sys::mi_malloc;
use mimalloc::sys::mi_option_purge_delay;
use mimalloc::sys::mi_option_set;
use mimalloc::sys::mi_realloc;
use std::process::ExitCode;
use tree_sitter::Allocator;

/// Reading needs makes many small allocations on several threads, where the system allocator is slow.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    // A run is short, so memory that is handed back to the system would only have to be fetched again.
    // SAFETY: no other thread runs yet, and the parser has allocated nothing.
    unsafe {
        mi_option_set(mi_option_purge_delay, -1);
        tree_sitter::set_allocator(Some(Allocator {
            malloc: mi_malloc,
            calloc: mi_calloc,
            realloc: mi_realloc,
            free: mi_free,
        }));
    }
    knockon::run()
}
