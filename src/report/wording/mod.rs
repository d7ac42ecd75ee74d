//! The sentences for typed results. Every format takes them from here, so that JSON and documents say the same.

mod brief;
mod gaps;
mod map;
mod needs;
mod notices;
mod risk;

pub use brief::{breach, cause, concern, noun, suggestion, task, turn};
pub use gaps::gap;
pub use map::{deferral, finding_action, finding_quotes, question, relationship, step, unusable};
pub use needs::{advice_cause, description, fault, reason, safety_mark, tie};
pub use notices::{answer, notice};
pub use risk::{observation, risk_reasons, risk_total};
