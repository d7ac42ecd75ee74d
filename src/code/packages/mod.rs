//! The packages of a repository, and which depends on which.
