//! Questions about all files of one snapshot.

pub mod references;
