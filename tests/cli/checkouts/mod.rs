//! Checkouts as people leave them.
