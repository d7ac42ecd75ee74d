//! Tests of reverse.
