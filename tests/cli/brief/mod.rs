//! The reviewer's brief in `knockon diff`.

mod cases;
mod dismiss;
mod report;
