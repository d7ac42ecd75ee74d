//! Files as they are in the working tree, the index or a commit. Knows nothing of needs or code.

mod comparison;
mod disk;
mod evidence;
pub mod git;
pub mod history;
pub mod path;
pub mod search;
mod snapshot;
pub mod text;

pub use comparison::{Comparison, FileChange, FileChangeKind, Range};
pub use disk::{Disk, ReadError, read_named_file};
pub use evidence::{Evidence, Gap};
pub use snapshot::Snapshot;
