//! `ack`, `gate` and `dismiss`: what people record about an analysis, and the check for it.

use anyhow::{Result, ensure};

use super::{Analyser, NeedOrigin};
use crate::impact::fingerprint;
use crate::impact::need_change::target;
use crate::needs::{Need, NeedSet};
use crate::record::dismissal::Dismissal;
use crate::record::fingerprint_v2::{Expectation, REMOVED};
use crate::record::session::{AnalysedNeed, Session, Standing};
use crate::record::{fingerprint_v2, lines, session};
use crate::source::git::Repository;
use crate::source::{Gap, GapKind};

/// What was done for one need or marked place.
pub struct Answer {
    pub id: String,
    /// False only where `gate` blocks.
    pub passed: bool,
    pub deed: Deed,
}

/// See [`Answer`].
#[derive(Clone)]
pub enum Deed {
    Acknowledged,
    Checked {
        typed: String,
        standing: Standing,
    },
    /// The need no longer says what was analysed, nor what was proposed.
    Outdated {
        typed: String,
        proposal: Option<Expectation>,
    },
    SignedOff {
        target: String,
        by: String,
    },
    Linked {
        place: String,
        by: String,
    },
    Dismissed {
        by: String,
    },
}

/// The session knows needs by ID alone, so `PROJECT:ID` is looked up as `ID`.
fn key<'a>(session: &Session, id: &'a str) -> &'a str {
    id.rsplit_once(':').filter(|_| session.standing(id) == Standing::NotAnalysed).map_or(id, |(_, plain)| plain)
}

impl Analyser {
    /// Who makes a record: the name that was given, else git's `user.name`, else the login.
    pub fn author(&self, by: Option<String>, login: Option<String>) -> String {
        let from_git = || Repository::containing(self.disk.root()).ok()??.config("user.name");
        by.or_else(from_git).or(login).unwrap_or_else(|| "user".to_owned())
    }

    /// Records that the findings with `fingerprints` are false or accepted.
    pub fn dismiss(&self, fingerprints: &[String], by: &str, reason: &str) -> Result<Vec<Answer>> {
        let entry = |typed: &String| {
            ensure!(
                typed.len() == fingerprint::LENGTH && typed.chars().all(|c| c.is_ascii_hexdigit()),
                "`{typed}` is no fingerprint; copy the {} hexadecimal digits that `knockon diff` gives for the finding",
                fingerprint::LENGTH
            );
            Ok(Dismissal::new(typed.to_lowercase(), by.to_owned(), self.timestamp(), reason.trim().to_owned()))
        };
        let entries = fingerprints.iter().map(entry).collect::<Result<Vec<_>>>()?;
        lines::add(self.disk.root(), &entries, |old| entries.iter().any(|new| new.fingerprint == old.fingerprint))?;
        Ok(entries
            .into_iter()
            .map(|entry| Answer { id: entry.fingerprint, passed: true, deed: Deed::Dismissed { by: entry.by } })
            .collect())
    }

    /// Marks the analyses of `typed` as read.
    pub fn acknowledge(&self, typed: &[String]) -> Result<Vec<Answer>> {
        let session = Session::read(&self.disk)?;
        let ids: Vec<&str> = typed.iter().map(|id| key(&session, id)).collect();
        session::acknowledge(&self.disk, &ids, &self.timestamp())?;
        Ok(ids.iter().map(|id| Answer { id: id.to_string(), passed: true, deed: Deed::Acknowledged }).collect())
    }

    /// Whether each of `typed` may be edited. A session file that cannot be read is a gap, and counts as empty.
    pub fn gate(&self, typed: &[String]) -> (Vec<Answer>, Vec<Gap>) {
        let (session, mut gaps) = match Session::read(&self.disk) {
            Ok(session) => (session, Vec::new()),
            Err(error) => (Session::default(), vec![Gap::Failure(GapKind::Session, format!("{error:#}"))]),
        };
        let blocks = self.pharaoh.enforcing && self.pharaoh.require_change_analysis;
        let read = || {
            let own = self.working_tree()?;
            self.read_needs(&own, &self.join(&own, None))
        };
        // Sessions of other tools do not say what was analysed, and then no page is read.
        let knows_texts = typed.iter().any(|typed| !session.analysed(key(&session, typed)).is_empty());
        let set = knows_texts.then(read).transpose().unwrap_or_else(|error| {
            gaps.push(Gap::Failure(GapKind::Session, format!("{error:#}")));
            Some(NeedSet::default())
        });
        let answer = |typed: &String| {
            let id = key(&session, typed);
            let (mut standing, mut analysed) = (session.standing(id), session.analysed(id));
            if id != typed && !analysed.is_empty() {
                analysed.retain(|name, _| name == id || name.eq_ignore_ascii_case(typed));
                standing = if analysed.is_empty() { Standing::NotAnalysed } else { standing };
            }
            let outdated = set
                .as_ref()
                .and_then(|set| analysed.into_iter().find(|(name, then)| self.is_outdated(then, name, set)));
            let passed = !blocks || standing == Standing::Acknowledged && outdated.is_none();
            let deed = match outdated {
                Some((_, then)) => Deed::Outdated { typed: typed.clone(), proposal: then.proposal },
                None => Deed::Checked { typed: typed.clone(), standing },
            };
            Answer { id: id.to_owned(), passed, deed }
        };
        (typed.iter().map(answer).collect(), gaps)
    }

    /// Whether the need called `name` is neither as it was analysed nor as was proposed.
    fn is_outdated(&self, then: &AnalysedNeed, name: &str, set: &NeedSet) -> bool {
        let is_vouched_for = |need: Option<&Need>| {
            need.map_or(REMOVED.into(), |need| fingerprint_v2::need(need, &self.config)) == then.hash
                || then.proposal.as_ref().is_some_and(|proposal| proposal.is_met_by(need, &self.config))
        };
        then.from_sources == (self.needs == NeedOrigin::Sources)
            && match &target::with_id(set, name)[..] {
                [] => !is_vouched_for(None),
                needs => !needs.iter().any(|need| is_vouched_for(Some(&set[*need]))),
            }
    }
}
