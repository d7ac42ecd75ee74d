//! Why a requirement is at stake.

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{AffectedTest, State, TestReach, Verification, is_requirement, need};
use crate::code::diff::{Marked, MarkedDiff, Touch};
use crate::code::markers::{MarkedScope, Marker, MarkerOrigin, MarkerRole, TestLink};
use crate::needs::{Link, Name, Need, NeedSet};
use crate::project::settings::impact::{Flow, Links};
use crate::source::Evidence;
use crate::syntax::{SourceFile, lexer};

/// The strongest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, strum::IntoStaticStr)]
#[cfg_attr(test, derive(strum::VariantArray, strum::EnumMessage))]
#[strum(serialize_all = "snake_case")]
pub enum Via {
    /// One of its markers is gone, and did not move elsewhere.
    RemovedMarker,
    /// The code that a marker covers changed, or a constant that this code uses. An edit of the function next to it
    /// does not count.
    Marker,
    /// The same, for a link that `knockon.toml` or the need declares.
    Link,
    /// A test that verifies it changed, or reaches the change.
    Test,
    /// The same, for a test that only a `package.xml` leads to.
    Package,
    /// Its state differs between the reports, or it fails and there is no base report, or a report links it to a test
    /// that is not found in the workspace, or a test need that links to it has come to fail.
    Result,
    /// With `--include-parents`: an affected requirement links to it, directly or not. Organisational links are not
    /// followed.
    Parent,
}

/// What joins a requirement to the change.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Connection {
    /// One of its tests depends on the file that `changed`, or with no chain lies in it.
    Test {
        name: String,
        has_chain: bool,
        changed: String,
        /// The changed symbol that it reaches, if names can tell.
        through: Option<String>,
    },
    /// Code that is marked with it, here or in a header, changed or uses a constant that did.
    Code {
        symbol: String,
        constant: Option<String>,
        header: Option<String>,
    },
    RemovedMarker {
        symbol: String,
    },
    UnlocatedTest {
        name: String,
    },
    /// Its tests only import a changed file, and they ran.
    TestsRan,
    Results {
        has_failure: bool,
    },
    Child {
        id: Name,
        link: Name,
    },
}

/// One reason why a requirement is at stake.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Cause {
    pub via: Via,
    pub reason: Connection,
    pub evidence: Option<Evidence>,
}

#[derive(Default)]
pub struct Causes(BTreeMap<Name, Vec<Cause>>);

/// For each requirement, the files of its tests that import the change and do not reach it.
pub type Bystanders = BTreeMap<Name, Vec<String>>;

impl Causes {
    fn add(&mut self, id: &str, via: Via, reason: Connection, evidence: Option<&Evidence>) {
        self.0.entry(id.into()).or_default().push(Cause { via, reason, evidence: evidence.cloned() });
    }

    pub fn ids(&self) -> impl Iterator<Item = &str> {
        self.0.keys().map(Name::as_str)
    }

    pub(super) fn into_sorted(self) -> impl Iterator<Item = (Name, Vec<Cause>)> {
        self.0.into_iter().map(|(id, mut causes)| {
            causes.sort();
            causes.dedup();
            (id, causes)
        })
    }

    /// Takes out the IDs that name no need, and returns them.
    pub fn take_unknown(&mut self, needs: &NeedSet) -> Vec<Name> {
        self.0.extract_if(.., |id, _| !is_requirement(needs, id)).map(|(id, _)| id).collect()
    }

    /// Marked code that changed, and markers that went away.
    pub fn of_edits(edits: &[MarkedDiff]) -> Self {
        let mut causes = Self::default();
        edits.iter().flat_map(|edit| &edit.touches).for_each(|touch| causes.add_touch(touch));
        let mut gained: FxHashMap<(&str, MarkerRole), usize> = FxHashMap::default();
        for Marked { marker, .. } in edits.iter().flat_map(|edit| &edit.gained) {
            *gained.entry((&marker.id, marker.role)).or_default() += 1;
        }
        for lost in edits.iter().flat_map(|edit| &edit.lost) {
            match gained.get_mut(&(lost.marker.id.as_str(), lost.marker.role)) {
                // It moved, or its symbol was renamed.
                Some(count @ 1..) => *count -= 1,
                _ => causes.add(
                    &lost.marker.id,
                    Via::RemovedMarker,
                    Connection::RemovedMarker { symbol: subject(lost).to_owned() },
                    Some(&lost.evidence),
                ),
            }
        }
        causes
    }

    fn add_touch(&mut self, Touch { marked, constant }: &Touch) {
        let via = match marked.marker.origin {
            _ if marked.marker.role == MarkerRole::Verifies => Via::Test,
            MarkerOrigin::Written => Via::Marker,
            MarkerOrigin::DeclaredFile | MarkerOrigin::DeclaredSymbol => Via::Link,
        };
        let reason = Connection::Code { symbol: subject(marked).to_owned(), constant: constant.clone(), header: None };
        self.add(&marked.marker.id, via, reason, Some(&marked.evidence));
    }

    /// A marker in a header covers the definitions of what it declares. `symbol` is `None` if it covers the header.
    pub fn add_definition(&mut self, id: &str, symbol: Option<&str>, header: &str, source: &MarkedDiff) {
        // The source may leave out the namespaces that it is `using`.
        let declares = |function: &str| {
            let mut holders = std::iter::successors(Some(function), |name| Some(name.rsplit_once("::")?.0));
            symbol.is_none_or(|symbol| holders.any(|name| is_named(symbol, name)))
        };
        for (function, evidence) in source.functions.iter().filter(|(function, _)| declares(function)) {
            self.add(
                id,
                Via::Marker,
                Connection::Code { symbol: function.clone(), constant: None, header: Some(header.to_owned()) },
                Some(evidence),
            );
        }
    }

    /// Marked code that uses the changed constant `name` of `source`.
    pub fn add_constant(&mut self, marker: &Marker, scope: &MarkedScope, name: &str, source: &MarkedDiff) {
        let marked =
            Marked { marker: marker.clone(), symbol: scope.symbol.clone(), evidence: source.constants[name].clone() };
        self.add_touch(&Touch { marked, constant: Some(name.to_owned()) });
    }

    /// What the affected tests confirm, by their markers and by their results.
    pub fn add_tests(
        &mut self,
        tests: &[AffectedTest],
        links: &[TestLink],
        verification: &Verification,
        has_changed_code: bool,
    ) -> Bystanders {
        let mut bystanders = Bystanders::new();
        let affected: FxHashMap<&str, &AffectedTest> = tests.iter().map(|test| (test.file.as_str(), test)).collect();
        for link in links {
            let Some(test) = affected.get(&*link.marker.file) else { continue };
            let is_edited = |edited: &Vec<String>| {
                link.names.iter().any(|name| edited.iter().any(|function| is_named(function, name)))
            };
            let is_linked = |(function, _): &&(String, String)| {
                link.names.is_empty() || link.names.iter().any(|name| is_named(function, name))
            };
            let through = match &test.reach {
                _ if !test.only_tests.as_ref().is_none_or(is_edited) => continue,
                TestReach::Symbol(reached) => reached.iter().find(is_linked).map(|(_, changed)| Some(changed.clone())),
                TestReach::File => Some(None),
                TestReach::Import => None,
            };
            match through {
                Some(through) => self.add_test(
                    &link.marker.id,
                    link.symbol.as_deref().unwrap_or(&test.file),
                    test,
                    through,
                    Some(&link.evidence),
                ),
                None => bystanders.entry(link.marker.id.clone()).or_default().push(test.file.clone()),
            }
        }
        let marked: FxHashSet<(&str, &str)> =
            links.iter().map(|link| (link.marker.id.as_str(), &*link.marker.file)).collect();
        for (id, label, files) in verification.reported() {
            match files.iter().find_map(|file| affected.get(file)) {
                Some(test) if marked.contains(&(id, test.file.as_str())) => {}
                Some(test) if matches!(test.reach, TestReach::Import) => {
                    bystanders.entry(id.into()).or_default().push(test.file.clone())
                }
                Some(test) => self.add_test(id, &label, test, None, None),
                None if files.is_empty() && has_changed_code && !self.0.contains_key(id) => {
                    self.add(id, Via::Result, Connection::UnlocatedTest { name: label }, None);
                }
                _ => {}
            }
        }
        bystanders
    }

    fn add_test(
        &mut self,
        id: &str,
        name: &str,
        test: &AffectedTest,
        through: Option<String>,
        evidence: Option<&Evidence>,
    ) {
        let reason = Connection::Test {
            name: name.to_owned(),
            has_chain: !test.chain.is_empty(),
            changed: test.changed.clone(),
            through,
        };
        self.add(id, if test.is_by_package() { Via::Package } else { Via::Test }, reason, evidence);
    }

    /// Requirements that the change does not reach, but whose tests fail or came out differently.
    pub fn add_results(&mut self, verification: &Verification, bystanders: &Bystanders) {
        for id in verification.ids().filter(|id| !self.0.contains_key(*id)).collect::<Vec<_>>() {
            let (runs, before, after) = verification.assess(id, &[]);
            if before.map_or_else(|| State::has_failure(&runs), |before| before != after) {
                self.add(id, Via::Result, Connection::Results { has_failure: State::has_failure(&runs) }, None);
            } else if bystanders.contains_key(id) && runs.iter().any(|run| run.outcome.is_some()) {
                self.add(id, Via::Result, Connection::TestsRan, None);
            }
        }
        for id in verification.behind_failed_test_needs() {
            if !self.0.contains_key(id) {
                self.add(id, Via::Result, Connection::Results { has_failure: true }, None);
            }
        }
    }

    /// Adds all that the requirements link to, directly or not. Returns each such parent with those below it.
    pub(super) fn add_parents(&mut self, needs: &NeedSet, settings: &Links) -> BTreeMap<Name, Vec<Name>> {
        let mut children: BTreeMap<Name, Vec<Name>> = BTreeMap::new();
        let mut explained = FxHashSet::default();
        for start in self.0.keys().filter_map(|id| need(needs, id)).collect::<Vec<_>>() {
            let (mut seen, mut pending) = (FxHashSet::from_iter([&start.id]), vec![start]);
            while let Some(child) = pending.pop() {
                for (link, parent) in parents(child, needs, settings).filter(|(_, parent)| seen.insert(&parent.id)) {
                    if explained.insert((&child.id, &parent.id)) {
                        self.add(
                            &parent.id,
                            Via::Parent,
                            Connection::Child { id: child.id.clone(), link: link.kind.clone() },
                            None,
                        );
                    }
                    children.entry(parent.id.clone()).or_default().push(start.id.clone());
                    pending.push(parent);
                }
            }
        }
        children
    }
}

/// The words of marked code that may name a constant of another file, each as that file calls it.
pub fn names_used(file: &SourceFile, scope: &MarkedScope) -> Vec<String> {
    let Some(language) = file.language() else { return Vec::new() };
    let own = scope.constants.iter().flat_map(|constant| &constant.text);
    let text = scope.text.iter().chain(own).map(|line| line.text.as_str()).collect::<Vec<_>>().join("\n");
    let originals: FxHashMap<&str, &str> =
        file.imports().iter().rev().map(|import| (import.local.as_str(), import.name.as_str())).collect();
    let names = lexer::words(&text, &language.grammar.lexicon).map(|word| *originals.get(word).unwrap_or(&word));
    let names = crate::source::text::sorted(names).into_iter();
    names.filter(|name| scope.constants.iter().all(|own| own.name != *name)).map(str::to_owned).collect()
}

/// Whether `name` is `qualified`, with or without its namespaces.
fn is_named(qualified: &str, name: &str) -> bool {
    qualified.strip_suffix(name).is_some_and(|rest| rest.is_empty() || rest.ends_with("::"))
}

fn subject(marked: &Marked) -> &str {
    marked.symbol.as_deref().unwrap_or(&marked.marker.file)
}

fn parents<'a>(child: &'a Need, needs: &'a NeedSet, settings: &Links) -> impl Iterator<Item = (&'a Link, &'a Need)> {
    let leads_up =
        |link: &&Link| !matches!(settings.impact.get(link.kind.as_str()), Some(Flow::Targets | Flow::Organisational));
    let linked = child
        .links
        .iter()
        .filter(leads_up)
        .filter_map(|link| Some((link, &needs[needs.target_of(link, child.project)?])));
    linked.filter(|(_, parent)| !settings.organisational_types.iter().any(|kind| *kind == parent.kind))
}
