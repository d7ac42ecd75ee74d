//! Every integration test, in one binary. Each runs the real `knockon` on a temporary folder.

mod brief;
mod imports;
mod map;
mod reader;
mod reverse;
mod support;
