//! Every integration test, in one binary. Each runs the real `knockon` on a temporary folder.

mod assistants;
mod brief;
mod change;
mod check;
mod checkouts;
mod ci;
mod diff;
mod faults;
mod formats;
mod html;
mod imports;
mod layers;
mod manual;
mod map;
mod pages;
mod reader;
mod reverse;
mod session;
mod several;
mod support;
mod text;
mod ties;
mod tools;
