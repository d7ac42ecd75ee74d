//! Every integration test, in one binary. Each runs the real `knockon` on a temporary folder.

mod brief;
mod change;
mod diff;
mod faults;
mod formats;
mod imports;
mod layers;
mod map;
mod reader;
mod reverse;
mod session;
mod support;
mod ties;
