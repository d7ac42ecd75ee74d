//! `ack`, `gate`, `signoff` and `dismiss`: what people record about an analysis, and the check for it.

use anyhow::{Result, bail, ensure};

use super::Analyser;
use super::project::ProjectState;
use crate::code::markers;
use crate::code::markers::{Covered, Marker};
use crate::impact::fingerprint;
use crate::impact::need_change::{code_place, target};
use crate::record::dismissal::Dismissal;
use crate::record::fingerprint_v1::Signed;
use crate::record::session::{Session, Standing};
use crate::record::signoff::SignOffEntry;
use crate::record::{lines, session, signoff};
use crate::source::git::Repository;
use crate::source::{Gap, GapKind, text};

/// What was done for one need or marked place.
pub struct Answer {
    pub id: String,
    /// False only where `gate` blocks.
    pub passed: bool,
    pub deed: Deed,
}

/// See [`Answer`].
pub enum Deed {
    Acknowledged,
    Checked { typed: String, standing: Standing },
    SignedOff { target: String, by: String },
    Dismissed { by: String },
}

/// That `item` was checked against the need `target`, and is still valid.
pub struct SignOffRequest {
    /// A need's ID, or marked code as `FILE`, `FILE:SYMBOL` or `FILE:LINE`.
    pub item: String,
    pub target: String,
    /// The target no longer exists.
    pub is_removed: bool,
    pub reason: String,
    pub by: Option<String>,
    /// Stands in for `by` where git has no `user.name` either.
    pub login: Option<String>,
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
        lines::add(self.disk.root(), &entries)?;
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
        let (session, gaps) = match Session::read(&self.disk) {
            Ok(session) => (session, Vec::new()),
            Err(error) => (Session::default(), vec![Gap::Failure(GapKind::Session, format!("{error:#}"))]),
        };
        let blocks = self.pharaoh.enforcing && self.pharaoh.require_change_analysis;
        let answer = |typed: &String| {
            let id = key(&session, typed);
            let standing = session.standing(id);
            Answer {
                id: id.to_owned(),
                passed: !blocks || standing == Standing::Acknowledged,
                deed: Deed::Checked { typed: typed.clone(), standing },
            }
        };
        (typed.iter().map(answer).collect(), gaps)
    }
}

impl ProjectState<'_> {
    /// Adds a sign-off to the file of sign-offs.
    pub fn sign_off(&self, request: SignOffRequest) -> Result<Answer> {
        let (set, Analyser { config, disk, .. }) = (&self.needs, self.analyser);
        let target = match (request.is_removed, target::with_id(set, &request.target).is_empty()) {
            (true, true) => Signed { name: request.target, hash: signoff::REMOVED.to_owned() },
            (true, false) => bail!("{} still exists; leave out --removed", request.target),
            (false, _) => Signed::need(&set[target::by_id(set, &request.target)?], config),
        };
        let (typed_file, selector) = request.item.split_once(':').unwrap_or((&request.item, ""));
        let file = self.workspace_file(typed_file);
        let item = match file {
            Some(file) if target::with_id(set, &request.item).is_empty() => {
                self.marked_place(&file, selector.trim_start_matches(':'))?
            }
            _ if typed_file.contains('/') => {
                bail!("{typed_file}: no such file in the workspace; give the path as the report prints it")
            }
            _ => Signed::need(&set[target::by_id(set, &request.item)?], config),
        };
        let by = self.analyser.author(request.by, request.login);
        let entry = SignOffEntry::new(item, target, by, self.analyser.timestamp(), request.reason.trim().to_owned());
        lines::add(disk.root(), std::slice::from_ref(&entry))?;
        Ok(Answer { id: entry.item, passed: true, deed: Deed::SignedOff { target: entry.target, by: entry.by } })
    }

    fn marked_place(&self, file: &str, selector: &str) -> Result<Signed> {
        let code = self.marked_code(|id| self.needs.has_id(id))?;
        let markers: Vec<&Marker> = code.markers.in_file(file).iter().collect();
        let mut places: Vec<(&Marker, Covered)> =
            markers.iter().copied().zip(markers::scopes(&self.workspace, &markers)).collect();
        let line = selector.parse::<u32>().ok();
        let covers = |(marker, covered): &(&Marker, Covered), line| {
            marker.line == line || covered.scope.text.iter().any(|covered| covered.number == line)
        };
        if let Some(line) = line.filter(|line| !places.iter().any(|place| covers(place, *line))) {
            let quote = self.workspace.file(file)?.quote(line);
            ensure!(
                !quote.text.is_empty(),
                "{file}:{line}: there is nothing on this line; give the line as the report prints it"
            );
            return Ok(Signed::line(&quote));
        }
        if places.is_empty() {
            bail!("{file} has no marker; name the line that the report flags, as FILE:LINE");
        }
        let mut names: Vec<String> = places
            .iter()
            .map(|(marker, covered)| format!("{} (line {})", code_place(marker, covered), marker.line))
            .collect();
        names.dedup();
        places.retain(|place @ (marker, covered)| match line {
            Some(line) => covers(place, line),
            None => {
                selector.is_empty()
                    || [":", "."]
                        .iter()
                        .any(|joint| code_place(marker, covered).ends_with(&format!("{joint}{selector}")))
            }
        });
        // A line lies in its function and in its class too; the narrower is meant.
        places.sort_by_key(|(marker, covered)| (Some(marker.line) != line, covered.scope.text.len()));
        let signed: Vec<Signed> =
            places.iter().map(|(marker, covered)| Signed::code(code_place(marker, covered), &covered.scope)).collect();
        let is_clear = line.is_some() || signed.iter().all(|other| other.hash == signed[0].hash);
        match signed.into_iter().next() {
            Some(signed) if is_clear => Ok(signed),
            _ => bail!(
                "{file}: that names no single marked place; use FILE:SYMBOL or FILE:LINE for one of: {}",
                text::some_of(&names, 20)
            ),
        }
    }
}
