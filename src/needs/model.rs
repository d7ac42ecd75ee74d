//! A need as its own tool would resolve it, with the place where a person can edit it.

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::Arc;

use compact_str::CompactString;
use rustc_hash::FxHashMap;

use super::Spliced;
use super::ids::IdTable;
use crate::code::markers::CodeTie;
use crate::source::{Evidence, Gap};

/// An ID, or the name of a type, field or link type. Short ones need no allocation.
pub type Name = CompactString;
/// A position in [`NeedSet::needs`].
pub type NeedIndex = usize;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Location {
    pub file: Arc<str>,
    /// Counts from 1.
    pub line: u32,
}

/// One entry of an outgoing link field.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Link {
    pub kind: Name,
    /// As needs.json has it: `ID`, `ID.part`, or either with a `[condition]`.
    pub written: Name,
}

impl Link {
    /// The link without its condition.
    pub fn address(&self) -> &str {
        self.written.split_once('[').map_or(self.written.as_str(), |(address, _)| address.trim_end())
    }

    pub fn condition(&self) -> Option<&str> {
        self.written.split_once('[')?.1.strip_suffix(']')
    }
}

/// A custom field that has a value.
#[derive(Clone, Debug, PartialEq)]
pub struct Field {
    pub name: Name,
    pub value: serde_json::Value,
    /// The line of the option in the need's own file, if it is written there.
    pub line: Option<u32>,
}

impl Field {
    /// The value as a person would write it.
    pub fn text(&self) -> String {
        fn plain(value: &serde_json::Value) -> String {
            match value {
                serde_json::Value::Null => String::new(),
                serde_json::Value::String(text) => text.clone(),
                serde_json::Value::Array(items) => items.iter().map(plain).collect::<Vec<_>>().join(", "),
                other => other.to_string(),
            }
        }
        plain(&self.value)
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Part {
    pub id: Name,
    pub content: String,
}

/// The record that somebody checked a link against one version of its target.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LinkStamp {
    pub target: Name,
    /// The target still is that version.
    pub holds: bool,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Need {
    pub id: Name,
    /// The directive name: `req`, `spec`.
    pub kind: Name,
    pub title: String,
    /// The dedented body, nested needs included.
    pub content: String,
    pub status: Option<Name>,
    pub tags: Vec<Name>,
    pub fields: Vec<Field>,
    /// Outgoing links only, `parent_needs` among them.
    pub links: Vec<Link>,
    pub parts: Vec<Part>,
    pub stamps: Vec<LinkStamp>,
    /// The code that it names as its own.
    pub code: Vec<CodeTie>,
    /// A position in [`NeedSet::projects`].
    pub project: usize,
    /// The line that opens the need, in the file that really holds it.
    pub place: Location,
    /// The line of that file on which `content` starts, if the two run line by line from there.
    pub content_line: Option<u32>,
    /// The line that ends it, where that does not follow from its content.
    pub last_line: Option<u32>,
    /// The byte ranges of `content` that nested needs take up: whole lines, in order.
    pub nested: Vec<Range<usize>>,
    /// The `content`, `title` or field of that name as a reader sees it, where some of it is written elsewhere.
    pub shown: Vec<(Name, Spliced)>,
    pub docname: Option<Arc<str>>,
    pub is_external: bool,
}

impl Need {
    /// The stretches of `content` that belong to no nested need, each with its offset.
    pub fn own_content(&self) -> impl Iterator<Item = (usize, &str)> {
        let starts = std::iter::once(0).chain(self.nested.iter().map(|child| child.end));
        let ends = self.nested.iter().map(|child| child.start).chain([self.content.len()]);
        starts.zip(ends).filter_map(|(start, end)| Some((start, self.content.get(start..end)?)))
    }

    /// The lines of its file that it takes up. Where its content cannot be placed, as many as that would need.
    pub fn lines(&self) -> std::ops::RangeInclusive<u32> {
        if let Some(last) = self.last_line {
            return self.place.line..=last;
        }
        let options = self.fields.iter().filter_map(|field| field.line).max().unwrap_or(self.place.line);
        let length = self.content.lines().count() as u32;
        self.place.line
            ..=self.content_line.map_or(options + length + 2, |first| first + length).saturating_sub(1).max(options)
    }

    /// The `content`, the `title` or a field, if some of it is written elsewhere.
    pub fn shown(&self, name: &str) -> Option<&Spliced> {
        self.shown.iter().find(|(known, _)| known == name).map(|(_, text)| text)
    }

    /// Its own content as a reader sees it, in stretches.
    pub fn shown_content(&self) -> impl Iterator<Item = &str> {
        let shown = self.shown("content").map(|shown| shown.text.as_str());
        shown.into_iter().chain(self.own_content().filter(move |_| shown.is_none()).map(|(_, text)| text))
    }

    /// The `content`, the `title` or a field as it stands so far, to put more into it.
    pub fn spliced(&self, name: &str) -> Spliced {
        let at = |text: &str, line: Option<u32>| match line {
            Some(line) => Spliced::written(text, Location { line, ..self.place.clone() }, 0),
            None => Spliced::pinned(text, self.place.clone()),
        };
        match (self.shown(name), name, self.field(name)) {
            (Some(shown), ..) => shown.clone(),
            (_, "content", _) => at(&self.content, self.content_line)
                .replaced(self.nested.iter().map(|child| (child.clone(), Spliced::default()))),
            (_, "title", _) => at(&self.title, Some(self.place.line)),
            (.., field) => field.map(|field| at(&field.text(), field.line)).unwrap_or_default(),
        }
    }

    /// Sets what a reader sees as the `content`, the `title` or a field.
    pub fn show(&mut self, name: &str, text: Spliced) {
        self.shown.retain(|(known, _)| known != name);
        self.shown.push((name.into(), text));
    }

    /// The lines that its text is put together from, where some of it is written elsewhere.
    pub fn other_sources(&self) -> impl Iterator<Item = (&str, std::ops::RangeInclusive<u32>)> {
        self.shown.iter().flat_map(|(_, text)| text.sources())
    }

    /// Whether its type is that of a test.
    pub fn is_test(&self) -> bool {
        self.kind.as_bytes().windows(4).any(|word| word.eq_ignore_ascii_case(b"test"))
    }

    /// Whether the stamp of its link to `target` holds; `None` if that link has none.
    pub fn stamp_holds(&self, target: &str) -> Option<bool> {
        self.stamps.iter().find(|stamp| stamp.target == target).map(|stamp| stamp.holds)
    }

    pub fn field(&self, name: &str) -> Option<&Field> {
        self.fields.iter().find(|field| field.name == name)
    }
}

/// What was found out about one project.
#[derive(Clone, Debug, Default)]
pub struct ProjectSummary {
    /// Unique in the workspace.
    pub name: String,
    /// The folder of its documents, if they are in the workspace.
    pub source_folder: Option<String>,
    pub types: Vec<Name>,
    pub link_types: Vec<Name>,
    /// The types were inferred, because no configuration names them.
    pub inferred: bool,
    /// Where the needs came from, for people: `RST sources (12 files)`, `needs.json (build/needs.json)`.
    pub data_source: String,
    /// It configures sphinx-codelinks.
    pub has_codelinks: bool,
    /// A dot in its links sets off no part.
    pub has_dotted_ids: bool,
    /// What stands in place of `@need-ids:` in its code.
    pub reference_markers: Vec<String>,
    /// What it puts before the IDs of external needs.
    pub external_prefixes: Vec<String>,
    /// The same for those that are known only by their address, and were not read. One may be empty.
    pub unread_prefixes: Vec<String>,
    /// What it calls the repositories of those.
    pub unread_repositories: Vec<String>,
}

impl ProjectSummary {
    /// Whether `id` may be that of an external need that was not read.
    pub fn may_have_unread(&self, id: &str) -> bool {
        self.unread_prefixes
            .iter()
            .any(|prefix| id.get(..prefix.len()).is_some_and(|start| start.eq_ignore_ascii_case(prefix)))
    }

    /// What the need that this project calls `id` may be called in the project that defines it.
    pub fn original_ids<'a>(&self, id: &'a str) -> impl Iterator<Item = &'a str> {
        // Up to version 8, sphinx-needs put the prefix in upper case.
        let bare =
            |prefix: &String| id.split_at_checked(prefix.len()).filter(|(start, _)| start.eq_ignore_ascii_case(prefix));
        std::iter::once(id).chain(self.external_prefixes.iter().filter_map(bare).map(|(_, rest)| rest))
    }
}

/// A line that names a need, or a file of needs, other than by a link.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Citation {
    pub kind: CitationKind,
    /// The ID without a part, or the path.
    pub target: Name,
    pub part: Option<Name>,
    /// The need in whose text it stands.
    pub holder: Option<Name>,
    pub project: usize,
    pub evidence: Evidence,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CitationKind {
    /// It refers to the need, shows it or changes it, so the build fails without that.
    Reference,
    /// A word that may be an ID, as a quoted one in a filter is. No build fails without that need.
    Filter,
    /// It takes text or needs from a file or folder.
    Source { exists: bool },
}

/// A second definition of an ID, which is dropped.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Duplicate {
    pub id: Name,
    pub kept: Location,
    pub dropped: Location,
}

/// The needs of every project in a workspace, in document order.
#[derive(Debug, Default)]
pub struct NeedSet {
    pub projects: Vec<ProjectSummary>,
    pub needs: Vec<Need>,
    pub citations: Vec<Citation>,
    pub duplicates: Vec<Duplicate>,
    pub gaps: Vec<Gap>,
    first_with_id: IdTable,
    /// For the rare ID that several projects define: the needs after the first.
    others_with_id: FxHashMap<Name, Vec<NeedIndex>>,
}

impl NeedSet {
    pub fn new(projects: Vec<ProjectSummary>, needs: Vec<Need>) -> Self {
        let mut set = Self { projects, first_with_id: IdTable::with_capacity(needs.len()), ..Self::default() };
        for (index, need) in needs.iter().enumerate() {
            if set.first_with_id.add(&need.id, index, |known| &needs[known].id) != index {
                set.others_with_id.entry(need.id.clone()).or_default().push(index);
            }
        }
        Self { needs, ..set }
    }

    /// The needs with exactly this ID: one per project at most.
    pub fn with_id(&self, id: &str) -> impl Iterator<Item = NeedIndex> {
        let others = self.others_with_id.get(id).map_or(&[][..], Vec::as_slice);
        self.first(id).into_iter().chain(others.iter().copied())
    }

    fn first(&self, id: &str) -> Option<NeedIndex> {
        self.first_with_id.find(id, |known| &self.needs[known].id)
    }

    pub fn has_id(&self, id: &str) -> bool {
        self.first(id).is_some()
    }

    /// The need that `id` means in `project`: its own if it has one.
    pub fn resolve(&self, id: &str, project: usize) -> Option<NeedIndex> {
        let Some(first) = self.first(id) else {
            let mut originals = self.projects.get(project)?.original_ids(id).flat_map(|id| self.with_id(id));
            return originals.find(|index| self.needs[*index].project != project);
        };
        let own = |index: &NeedIndex| self.needs[*index].project == project;
        Some(self.others_with_id.get(id).and_then(|others| others.iter().copied().find(own)).unwrap_or(first))
    }

    /// The need that a link leads to; a link to a part leads to the part's need.
    pub fn target_of(&self, link: &Link, project: usize) -> Option<NeedIndex> {
        let address = link.address();
        let has_parts = || self.projects.get(project).is_none_or(|project| !project.has_dotted_ids);
        self.resolve(address, project)
            .or_else(|| self.resolve(address.split_once('.').filter(|_| has_parts())?.0, project))
            .or_else(|| self.resolve(&link.written, project))
    }

    /// Whether `link` leads to no need here, and may lead into a repository that `project` names and that is absent.
    pub fn leads_abroad(&self, link: &Link, project: usize) -> bool {
        self.projects.get(project).is_some_and(|known| known.may_have_unread(link.address()))
            && self.target_of(link, project).is_none()
    }

    /// Where needs may lie unread, a link to an ID that starts like none here is taken to lead to one of those.
    pub fn expect_foreign_ids(&mut self) {
        let own: BTreeSet<&str> = self.needs.iter().filter_map(|need| id_head(&need.id)).collect();
        let linked = self.needs.iter().flat_map(|need| &need.links).filter_map(|link| id_head(link.address()));
        let foreign: BTreeSet<String> = linked
            .filter(|head| !own.iter().any(|known| known.eq_ignore_ascii_case(head)))
            .map(str::to_owned)
            .collect();
        self.projects.iter_mut().for_each(|project| project.unread_prefixes.extend(foreign.clone()));
    }

    /// Adds the one gap for all links that lead into absent repositories. Where the links of a project reach as many
    /// other projects as it names repositories, none of those is absent, and a link that leads nowhere is dead.
    pub fn note_absent_repositories(&mut self) {
        let (mut names, mut links) = (BTreeSet::new(), 0);
        for project in 0..self.projects.len() {
            let declared = self.projects[project].unread_repositories.clone();
            let own = || self.needs.iter().filter(|need| need.project == project).flat_map(|need| &need.links);
            if declared.is_empty() {
                continue;
            }
            let reached: BTreeSet<usize> = own()
                .filter_map(|link| Some(self[self.target_of(link, project)?].project))
                .filter(|other| *other != project)
                .collect();
            if reached.len() >= declared.len() {
                self.projects[project].unread_prefixes.clear();
            } else if let abroad @ 1.. = own().filter(|link| self.leads_abroad(link, project)).count() {
                names.extend(declared);
                links += abroad;
            }
        }
        self.gaps.splice(0..0, (links > 0).then(|| Gap::AbsentRepositories { names: Vec::from_iter(names), links }));
    }

    /// What stands in place of `@need-ids:` in the code of any project.
    pub fn reference_markers(&self) -> Vec<String> {
        self.projects.iter().flat_map(|project| project.reference_markers.clone()).collect()
    }

    /// The name of the need's project, where the workspace has several.
    pub fn project_label(&self, need: &Need) -> Option<&str> {
        self.projects.get(need.project).filter(|_| self.projects.len() > 1).map(|project| project.name.as_str())
    }
}

impl std::ops::Index<NeedIndex> for NeedSet {
    type Output = Need;

    fn index(&self, index: NeedIndex) -> &Need {
        &self.needs[index]
    }
}

/// `REQ_` of `REQ_12`.
pub fn id_head(id: &str) -> Option<&str> {
    id.find(['_', '-', '~']).filter(|end| *end > 0).map(|end| &id[..=end])
}
