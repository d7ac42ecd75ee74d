//! Builds the graph from a snapshot.

use std::collections::BTreeSet;
use std::sync::{Arc, OnceLock};

use anyhow::Result;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Edge, EdgeKind, Files, ImportGraph, Importer, Imports, Outside, ros};
use crate::code::paths;
use crate::project::settings::code::Code;
use crate::source::{Gap, Snapshot};
use crate::syntax::language::{LANGUAGES, Language};
use crate::syntax::lexer::LineCounter;

/// An edge whose ends are still the snapshot's own strings.
pub(super) type Dependency<'a> = (&'a str, &'a str, Option<u32>, EdgeKind);

#[derive(Default)]
struct FileResult<'a> {
    dependencies: Vec<Dependency<'a>>,
    external: Vec<Outside>,
    unresolved: Vec<Outside>,
    is_test: bool,
}

impl ImportGraph {
    /// Fails on a glob of knockon.toml that is not valid.
    pub fn read(snapshot: &Snapshot, settings: &Code) -> Result<Self> {
        let excluded = settings.excluded()?;
        let is_own =
            |file: &&str| !paths::is_build_output(file) && !paths::is_installed(file) && !excluded.is_match(file);
        let files = Files::new(snapshot, snapshot.files().par_iter().map(String::as_str).filter(is_own).collect());
        let importers: Vec<OnceLock<Box<dyn Importer>>> = LANGUAGES.iter().map(|_| OnceLock::new()).collect();
        let (mut graph, mut dependencies) = (Self::default(), Vec::new());
        let mut seen: FxHashSet<&str> = files.own.iter().copied().collect();
        let mut pending = files.own.clone();
        // What looks like build output is source code after all, once something imports it.
        while !pending.is_empty() {
            let importer = |file| {
                let language = Language::of(file)?;
                let position = LANGUAGES.iter().position(|known| std::ptr::eq(*known, language))?;
                Some((file, &**importers[position].get_or_init(|| (language.importer)(&files))))
            };
            let sources: Vec<_> = pending.drain(..).filter_map(importer).collect();
            let results: Vec<_> =
                sources.par_iter().map(|(file, importer)| read_file(&files, file, *importer)).collect();
            for ((file, _), result) in sources.iter().zip(results) {
                let targets = result.dependencies.iter().map(|(_, to, ..)| *to);
                pending.extend(targets.filter(|to| seen.insert(to) && !excluded.is_match(to)));
                dependencies.extend(result.dependencies);
                graph.external.extend(result.external);
                if !paths::is_vendored(file) && !paths::is_generated(file) && !paths::is_sample_data(file) {
                    graph.unresolved.extend(result.unresolved);
                }
                graph.tests.extend(result.is_test.then(|| Arc::from(*file)));
                graph.file_count += 1;
            }
        }
        graph.tests.sort_unstable();
        graph.external.sort_unstable();
        graph.unresolved.sort_unstable();
        dependencies.extend(ros::dependencies(&files, |file| graph.is_test(file)));
        graph.gaps = BTreeSet::from_iter(files.take_gaps()).into_iter().collect();
        graph.set_edges(dependencies);
        Ok(graph)
    }

    fn set_edges(&mut self, mut dependencies: Vec<Dependency>) {
        dependencies.retain(|(from, to, ..)| from != to);
        dependencies.par_sort_unstable_by_key(|&(from, to, line, kind)| (from, to, line.is_none(), line, kind));
        dependencies.dedup_by_key(|&mut (from, to, ..)| (from, to));
        let mut names: FxHashMap<&str, Arc<str>> = FxHashMap::default();
        let mut shared = |file| names.entry(file).or_insert_with(|| Arc::from(file)).clone();
        self.edges = dependencies
            .iter()
            .map(|&(from, to, line, kind)| Edge { from: shared(from), to: shared(to), line, kind })
            .collect();
        self.by_target = (0..self.edges.len() as u32).collect();
        self.by_target.par_sort_by_key(|index| dependencies[*index as usize].1);
    }
}

fn read_file<'a>(files: &Files, file: &'a str, importer: &dyn Importer<'a>) -> FileResult<'a> {
    let text = match files.snapshot.text(file) {
        Ok(text) => text,
        Err(error) => {
            // `.ts` is also a video format.
            if !error.is_binary() {
                files.report(Gap::unreadable(&error));
            }
            return FileResult::default();
        }
    };
    let mut imports = Imports::default();
    importer.read(file, &text, &mut imports);
    let (mut lines, name) = (LineCounter::new(&text), Arc::<str>::from(file));
    let written = imports.written.iter().map(|&(offset, to, kind)| (file, to, Some(lines.line_at(offset)), kind));
    let dependencies = written.chain(imports.implied.iter().map(|&(from, to, kind)| (from, to, None, kind))).collect();
    let mut outside = |mut found: Vec<(usize, String)>| {
        let mut seen = FxHashSet::default();
        found.retain(|(_, name)| seen.insert(name.clone()));
        found
            .into_iter()
            .map(|(offset, written)| Outside { file: name.clone(), line: lines.line_at(offset), name: written })
            .collect()
    };
    FileResult {
        dependencies,
        external: outside(imports.external),
        unresolved: outside(imports.unresolved),
        is_test: imports.is_test,
    }
}
