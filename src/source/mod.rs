//! Files as they are in the working tree, the index or a commit, and the plain tools for reading them.
//!
//! This layer turns bytes into text and data trees. It knows nothing of needs or code.

mod comparison;
pub mod data;
mod disk;
mod evidence;
mod gap;
pub mod git;
pub mod history;
mod hunks;
mod links;
mod listing;
pub mod mainline;
mod memo;
pub mod path;
pub mod search;
mod snapshot;
mod submodules;
pub mod text;

pub use comparison::{Comparison, FileChange, FileChangeKind, Range};
pub use disk::{Disk, ReadError, named_text, read_named_bytes, read_named_file};
pub use evidence::Evidence;
pub use gap::{Gap, GapKind, InferenceFault, Sighting, TraceLimit};
pub use hunks::{Hunk, hunks};
pub use memo::Memo;
pub use snapshot::Snapshot;
