//! Finds the need that the user means.

use anyhow::{Result, bail};

use crate::needs::{Need, NeedIndex, NeedSet};
use crate::source::text;

const MOST_LISTED: usize = 20;

type NeedTest<'a> = &'a dyn Fn(&Need) -> bool;

pub struct Resolved {
    pub need: NeedIndex,
    /// What matched, unless it was the exact ID.
    pub matched: Option<MatchedBy>,
}

/// The part of a need that a query matched.
#[derive(Clone, Copy)]
pub enum MatchedBy {
    IdInOtherCase,
    Title,
    PartOfTitle,
    Content,
    /// A `FILE:LINE`.
    Line,
}

/// By ID, `PROJECT:ID`, exact title, part of a title, or part of the content, in that order.
pub fn resolve(set: &NeedSet, query: &str) -> Result<Resolved> {
    let by_id = with_id(set, query);
    if !by_id.is_empty() {
        return only(set, query, &by_id, None);
    }
    let fold = |text: &str| text::collapse(text).to_lowercase();
    let wanted = fold(query);
    // `REQ_1` in some need's text is a mention of a missing need, not a way to name that one.
    let is_prose = !query.contains('_') || query.contains(' ');
    let searches: [(MatchedBy, NeedTest); 4] = [
        (MatchedBy::IdInOtherCase, &|need| need.id.eq_ignore_ascii_case(query)),
        (MatchedBy::Title, &|need| fold(&need.title) == wanted),
        (MatchedBy::PartOfTitle, &|need| fold(&need.title).contains(&wanted)),
        (MatchedBy::Content, &|need| is_prose && need.shown_content().any(|content| fold(content).contains(&wanted))),
    ];
    for (matched, search) in searches.into_iter().filter(|_| !wanted.is_empty()) {
        let found: Vec<NeedIndex> = (0..set.needs.len()).filter(|need| search(&set[*need])).collect();
        if !found.is_empty() {
            return only(set, query, &found, Some(matched));
        }
    }
    bail!("no need has the ID, title or text `{query}`; {}", suggestion(set, query))
}

/// The one need that `ID` or `PROJECT:ID` names, where a guess would not do.
pub fn by_id(set: &NeedSet, query: &str) -> Result<NeedIndex> {
    match &with_id(set, query)[..] {
        [] => bail!("no need has the ID `{query}`; {}", suggestion(set, query)),
        found => Ok(only(set, query, found, None)?.need),
    }
}

/// The needs that `ID` or `PROJECT:ID` names.
pub fn with_id(set: &NeedSet, query: &str) -> Vec<NeedIndex> {
    let (project, id) = query.rsplit_once(':').unwrap_or_default();
    let qualified = set.with_id(id).filter(|need| {
        set.projects.get(set[*need].project).is_some_and(|known| known.name.eq_ignore_ascii_case(project))
    });
    set.with_id(query).chain(qualified).collect()
}

/// The remedy for an ID that does not exist.
fn suggestion(set: &NeedSet, query: &str) -> String {
    let lower = query.to_lowercase();
    let ids = || set.needs.iter().map(|need| need.id.as_str());
    let mut near = text::nearest(query, ids());
    if near.is_empty() {
        near.extend(ids().filter(|id| id.to_lowercase().contains(&lower)).take(3));
    }
    match (near.is_empty(), set.gaps.len()) {
        (false, _) => format!("did you mean {}?", near.join(", ")),
        (true, 0) => "`knockon needs` lists them".to_owned(),
        (true, gaps) => format!("`knockon needs` lists them, and {} in reading them", text::count(gaps, "gap")),
    }
}

fn only(set: &NeedSet, query: &str, found: &[NeedIndex], matched: Option<MatchedBy>) -> Result<Resolved> {
    if let [need] = found {
        return Ok(Resolved { need: *need, matched });
    }
    let line = |need: &NeedIndex| {
        let Need { id, title, place, .. } = &set[*need];
        format!(
            "\n  {}  {} ({}:{})",
            qualified_id(set, &set[*need]).unwrap_or(id.to_string()),
            text::collapse(title),
            place.file,
            place.line
        )
    };
    let more = found.len().checked_sub(MOST_LISTED + 1).map(|more| format!("\n  and {} more", more + 1));
    let list: String = found.iter().take(MOST_LISTED).map(line).chain(more).collect();
    bail!("`{query}` matches {} needs; name one of them:{list}", found.len())
}

/// `PROJECT:ID`, where the ID alone would not do.
fn qualified_id(set: &NeedSet, need: &Need) -> Option<String> {
    set.with_id(&need.id).nth(1).and(set.project_label(need)).map(|project| format!("{project}:{}", need.id))
}
