//! Where a name or value occurs, and in what role.
