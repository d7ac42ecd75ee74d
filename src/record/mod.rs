//! The only state: `.pharaoh/session.json`, the sign-offs, the dismissals and the accepted links. Knows nothing of output formats.

pub mod anchor;
pub mod dismissal;
mod file;
pub mod fingerprint_v1;
pub mod fingerprint_v2;
pub mod ledger;
pub mod lines;
pub mod link;
pub mod session;
pub mod signoff;

use chrono::{DateTime, SecondsFormat, Utc};

/// ISO 8601 in UTC, to the second.
pub fn timestamp(time: DateTime<Utc>) -> String {
    time.to_rfc3339_opts(SecondsFormat::Secs, true)
}
