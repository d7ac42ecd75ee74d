//! What takes the whole project: the first need with an ID wins, then extends, then computed values.

mod bare_variants;
mod compute;
mod copies;
mod extend;
mod functions;

use std::borrow::Cow;
use std::collections::BTreeSet;

use rayon::prelude::*;

use super::create::Reader;
use super::draft::Draft;
use super::page::Page;
use super::problem::Problem;
use super::setting::Setting;
use super::{draft, infer, problem};
use crate::needs::ids::IdTable;
use crate::needs::read::ProjectNeeds;
use crate::needs::{Duplicate, Link, Name, Need, ProjectSummary};
use crate::project::sphinx::Project;
use crate::project::sphinx::schema::OptionRule;
use crate::source::{Gap, GapKind};
use crate::syntax::FileRole;

/// The needs of a project that Sphinx keeps, in document order.
struct NeedResolver<'a> {
    reader: &'a Reader<'a>,
    /// They stay in their pages: a draft is large, and moving each would be most of the work.
    drafts: Vec<&'a mut Draft>,
    positions: IdTable,
    duplicates: Vec<Duplicate>,
    problems: Vec<Problem>,
    /// The link types that no configuration declares.
    inferred: Vec<Name>,
}

pub fn project(reader: &Reader, mut pages: Vec<Page>, data_source: String) -> ProjectNeeds {
    let count = pages.iter().map(|page| page.drafts.len()).sum();
    let mut resolver = NeedResolver {
        reader,
        drafts: Vec::with_capacity(count),
        positions: IdTable::with_capacity(count),
        duplicates: Vec::new(),
        problems: Vec::new(),
        inferred: Vec::new(),
    };
    let (mut extends, mut citations, mut gaps) = (Vec::new(), Vec::new(), reader.project.gaps.clone());
    for page in &mut pages {
        let kept = resolver.admit(&mut page.drafts);
        extends
            .extend(page.extends.drain(..).filter(|extend| extend.parent.is_none_or(|parent| kept[parent as usize])));
        citations.append(&mut page.citations);
        resolver.problems.append(&mut page.problems);
        gaps.append(&mut page.gaps);
    }
    resolver.infer_links();
    resolver.extend(extends);
    resolver.report_bare_variants();
    resolver.compute();
    resolver.fill_in_copies();
    let NeedResolver { drafts, duplicates, problems, inferred, .. } = resolver;
    let finish = |draft: &mut Draft| {
        draft::tidy(&mut draft.need);
        std::mem::take(&mut draft.need)
    };
    let needs: Vec<Need> = drafts.into_par_iter().map(finish).collect();
    pages.into_par_iter().for_each(drop);
    gaps.extend(problem::gaps(&problems));
    let mut summary = ProjectSummary { data_source, ..summary(reader.project) };
    summary.link_types.extend(inferred);
    summary.link_types.sort();
    if summary.inferred && !needs.is_empty() {
        summary.types = kinds(&needs);
        let message = format!(
            "{}: no readable configuration names the need types, so each directive with an `:id:` is read as a need, \
             and each option that holds IDs as a link; add a ubproject.toml, or pass --needs",
            reader.project.origin
        );
        gaps.push(Gap::Failure(GapKind::InferredConfiguration, message));
    }
    ProjectNeeds { summary, needs, citations, duplicates, gaps, provenance: None }
}

/// What the configuration alone says.
pub fn summary(project: &Project) -> ProjectSummary {
    // Most documentation folders have one of a few names, which tell no project from another.
    let telling = project.source_folder.rsplit('/').find(|name| !["", "doc", "docs", "source", "src"].contains(name));
    let markers: BTreeSet<_> = project.code_projects.values().flat_map(|code| code.reference_markers.clone()).collect();
    let prefixes = project.externals.iter().map(|external| external.id_prefix.clone());
    ProjectSummary {
        name: if project.name.is_empty() { telling.unwrap_or("project") } else { &project.name }.to_owned(),
        source_folder: Some(project.source_folder.clone()),
        types: project.schema.types.keys().cloned().collect(),
        link_types: project.schema.all.link_types.clone(),
        inferred: project.infers_types,
        data_source: String::new(),
        has_dotted_ids: false,
        has_codelinks: !project.code_projects.is_empty(),
        reference_markers: markers.into_iter().collect(),
        unread_prefixes: project
            .externals
            .iter()
            .filter(|external| external.is_remote)
            .map(|external| external.id_prefix.clone())
            .collect(),
        unread_repositories: project
            .externals
            .iter()
            .filter(|external| external.is_remote)
            .map(|external| super::page::without_credentials(&external.location).to_owned())
            .collect(),

        external_prefixes: prefixes.filter(|prefix| !prefix.is_empty()).collect(),
    }
}

/// The types that `needs` have, sorted.
pub fn kinds(needs: &[Need]) -> Vec<Name> {
    let mut kinds = BTreeSet::new();
    kinds.extend(needs.iter().map(|need| &need.kind));
    kinds.into_iter().cloned().collect()
}

impl<'a> NeedResolver<'a> {
    /// Takes the drafts of one page, and tells which were kept.
    fn admit(&mut self, drafts: &'a mut [Draft]) -> Vec<bool> {
        let is_nested = |draft: &Draft| draft.parent.or(draft.hidden_after).is_some();
        let holders = if drafts.iter().any(is_nested) { &*drafts } else { &[] };
        let ids: Vec<Name> = holders.iter().map(|draft| draft.need.id.clone()).collect();
        let (mut kept, mut parents) = (Vec::<bool>::new(), Vec::<Option<u32>>::new());
        for draft in drafts {
            // The items of a list are not in each other's content: one whose parent is dropped moves up.
            let mut parent = draft.parent;
            for _ in 0..draft.list_depth {
                parent =
                    parent.and_then(|above| if kept[above as usize] { Some(above) } else { parents[above as usize] });
            }
            if let Some(holder) = draft.hidden_after.filter(|sibling| kept[*sibling as usize]).or(parent) {
                draft.need.links.push(Link { kind: "parent_needs".into(), written: ids[holder as usize].clone() });
            }
            parents.push(parent);
            kept.push(parent.is_none_or(|parent| kept[parent as usize]) && self.admit_one(draft));
        }
        kept
    }

    fn admit_one(&mut self, draft: &'a mut Draft) -> bool {
        let position = self.positions.add(&draft.need.id, self.drafts.len(), |known| &self.drafts[known].need.id);
        let Some(first) = self.drafts.get_mut(position) else {
            self.drafts.push(draft);
            return true;
        };
        if first.need.is_external && !draft.need.is_external {
            *first = draft;
            return true;
        }
        if first.need.place == draft.need.place
            && draft.is_local()
            && !FileRole::of(&draft.need.place.file).is_source_code()
        {
            let message = "Sphinx reads this need twice, and warns of a duplicate ID; include its file once, and leave that out of the pages with `exclude_patterns`";
            self.problems.push(Problem::of(&draft.need, GapKind::DuplicateId, message));
        }
        // An imported need that is nested in another comes twice too.
        if first.need.place != draft.need.place
            && !(first.need.place.file == draft.need.place.file && first.is_import != draft.is_import)
        {
            let message =
                "Sphinx drops this need, as an earlier one has its ID; rename one (`knockon needs` shows both)";
            self.problems.push(Problem::of(&draft.need, GapKind::DuplicateId, message));
            self.duplicates.push(Duplicate {
                id: draft.need.id.clone(),
                kept: first.need.place.clone(),
                dropped: draft.need.place.clone(),
            });
        }
        false
    }

    fn position(&self, id: &str) -> Option<usize> {
        self.positions.find(id, |known| &self.drafts[known].need.id)
    }

    fn infer_links(&mut self) {
        let project = self.reader.project;
        if !project.infers_options {
            return;
        }
        let needs = self.drafts.iter().map(|draft| &draft.need);
        self.inferred = infer::link_types(needs, |name| project.schema.all.get(name).is_none());
        let rules: Vec<OptionRule> = self.inferred.iter().map(|name| OptionRule::undeclared(name, true)).collect();
        self.drafts.par_iter_mut().for_each(|draft| {
            for rule in &rules {
                let Some(field) = draft.need.field(&rule.name) else { continue };
                if let Ok(setting) = Setting::from_json(rule, &field.value) {
                    draft.need.fields.retain(|field| field.name != rule.name);
                    draft.insert(rule, setting, None);
                }
            }
        });
    }

    /// How `name` is read for the need at `position`, also where that is inferred.
    fn rule(&self, position: usize, name: &str) -> Option<Cow<'a, OptionRule>> {
        let project = self.reader.project;
        let inferred = || {
            project.infers_options.then(|| OptionRule::undeclared(name, self.inferred.iter().any(|link| link == name)))
        };
        project
            .schema
            .rules(&self.drafts[position].need.kind)
            .get(name)
            .map(Cow::Borrowed)
            .or_else(|| inferred().map(Cow::Owned))
    }

    /// The value of `name` in a filter on the need at `position`.
    fn variable(&self, position: usize, name: &str) -> Option<serde_json::Value> {
        let draft = &self.drafts[position];
        self.reader.variable(draft, name).or_else(|| {
            let targets = draft.need.links.iter().filter(|link| link.kind == name).map(|link| link.address());
            self.rule(position, name).map(|rule| if rule.is_link { targets.collect() } else { "".into() })
        })
    }
}
