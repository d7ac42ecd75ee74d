//! The marked code in other files that uses a constant which the branch changed.

use rustc_hash::{FxHashMap, FxHashSet};

use super::CodeChange;
use crate::code::diff::MarkedDiff;
use crate::code::markers;
use crate::code::markers::{Marker, MarkerRole, Markers};
use crate::impact::affected_tests;
use crate::impact::affected_tests::Causes;
use crate::source::path;
use crate::syntax::language::conventions;
use crate::workspace::Workspace;

impl CodeChange<'_> {
    /// Each marked file that sees an edited one is read once, however many it sees.
    pub(super) fn add_users_of_constants<'e>(
        &'e self,
        markers: &'e Markers,
        edits: &'e [MarkedDiff],
        causes: &mut Causes,
    ) {
        let sources = edits.iter().filter(|edit| edit.alters_code() && !edit.constants.is_empty());
        let (new, mut by_name) = (&*self.branch.new, FxHashMap::<&str, Vec<&MarkedDiff>>::default());
        for source in sources.clone() {
            source.constants.keys().for_each(|name| by_name.entry(name).or_default().push(source));
        }
        let mut sight = Sight { workspace: new, relays: FxHashMap::default(), offers: FxHashMap::default() };
        let offers: FxHashSet<Offer> = sources.flat_map(|source| sight.offers(source.path()).clone()).collect();
        let seeing = markers
            .list
            .chunk_by(|a, b| a.file == b.file)
            .filter(|in_file| taken(new, &in_file[0].file).any(|offer| offers.contains(&offer)));
        let marked: Vec<&Marker> = seeing.flatten().filter(|marker| marker.role != MarkerRole::Verifies).collect();
        // Where many files change a constant of one name, a few of them are cause enough.
        let most = self.project.analyser.detail.share_of(marked.len());
        for (marker, covered) in marked.iter().zip(markers::scopes(new, &marked)) {
            for name in affected_tests::names_used(&new.file_or_empty(&marker.file), &covered.scope) {
                let sees = |source: &&&'e MarkedDiff| {
                    let offers = sight.offers(source.path());
                    source.path() != &*marker.file && taken(new, &marker.file).any(|offer| offers.contains(&offer))
                };
                for source in by_name.get(name.as_str()).into_iter().flatten().filter(sees).take(most) {
                    causes.add_constant(marker, &covered.scope, &name, source);
                }
            }
        }
    }
}

/// A way to get at the names of a file.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Offer<'a> {
    Import(&'a str),
    /// To lie in this folder, in a language whose packages are folders.
    Folder(&'a str),
}

fn taken<'a>(workspace: &'a Workspace, file: &'a str) -> impl Iterator<Item = Offer<'a>> {
    let imported = workspace.imports().imports_of(file).iter().filter(|edge| edge.line.is_some());
    imported.map(|edge| Offer::Import(&edge.to)).chain([Offer::Folder(path::parent(file))])
}

/// Who sees a file: in its package, or by import, also through headers and index files.
struct Sight<'a> {
    workspace: &'a Workspace,
    /// The headers and index files that take an offer, and so pass it on.
    relays: FxHashMap<Offer<'a>, Vec<&'a str>>,
    offers: FxHashMap<&'a str, FxHashSet<Offer<'a>>>,
}

impl<'a> Sight<'a> {
    fn offers(&mut self, source: &'a str) -> &FxHashSet<Offer<'a>> {
        let Self { workspace, relays, offers } = self;
        offers.entry(source).or_insert_with(|| {
            let (mut offers, mut pending) = (FxHashSet::default(), vec![source]);
            while let Some(file) = pending.pop() {
                let folder = conventions::shares_folder(file).then(|| Offer::Folder(path::parent(file)));
                for offer in folder.into_iter().chain([Offer::Import(file)]).filter(|offer| offers.insert(*offer)) {
                    pending.extend(&*relays.entry(offer).or_insert_with(|| relays_of(workspace, offer)));
                }
            }
            offers
        })
    }
}

fn relays_of<'a>(workspace: &'a Workspace, offer: Offer) -> Vec<&'a str> {
    let mut takers: Vec<&str> = match offer {
        Offer::Import(file) => {
            workspace.imports().importers_of(file).filter(|edge| edge.line.is_some()).map(|edge| &*edge.from).collect()
        }
        Offer::Folder(folder) => workspace
            .files_under(folder)
            .iter()
            .map(String::as_str)
            .filter(|file| path::parent(file) == folder)
            .collect(),
    };
    takers.retain(|file| conventions::passes_names_on(file));
    takers
}
