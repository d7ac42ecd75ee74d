//! Builds the graph from a snapshot.

use std::sync::{Arc, OnceLock};

use globset::GlobSet;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{ImportEdge, ImportGraph, companions, ros};
use crate::code::SourceFiles;
use crate::source::search::LineCounter;
use crate::source::{Gap, Sighting, text};
use crate::syntax::FileRole;
use crate::syntax::language::resolver::{FileIndex, ImportingFile, Resolver, Targets};
use crate::syntax::language::{EdgeKind, LANGUAGES, Language, named_files};

/// An edge whose ends are still the snapshot's own strings, with the line and the offset that state it.
pub(super) type RawEdge<'a> = (&'a str, &'a str, Option<(u32, usize)>, EdgeKind);

#[derive(Default)]
struct FileResult<'a> {
    dependencies: Vec<RawEdge<'a>>,
    /// Those that hold only if no code names their target.
    unless_named: Vec<RawEdge<'a>>,
    external: Vec<Sighting>,
    unresolved: Vec<Sighting>,
    is_test: bool,
}

impl ImportGraph {
    /// Reads the imports of every source file that is neither built, installed nor `excluded`.
    pub fn read(snapshot: &SourceFiles, excluded: &GlobSet) -> Self {
        let is_own = |file: &&str| {
            !FileRole::of(file).is_build_output() && !FileRole::of(file).is_installed() && !excluded.is_match(file)
        };
        let files = FileIndex::new(snapshot, snapshot.files().par_iter().map(String::as_str).filter(is_own).collect());
        let resolvers: Vec<OnceLock<Box<dyn Resolver>>> = LANGUAGES.iter().map(|_| OnceLock::new()).collect();
        let (mut graph, mut dependencies) = (Self::default(), Vec::new());
        let mut seen: FxHashSet<&str> = files.own.iter().copied().collect();
        let (mut pending, mut tests, mut unless_named) = (files.own.clone(), Vec::new(), Vec::new());
        // What looks like build output is source code after all, once something imports it.
        while !pending.is_empty() {
            let resolver = |file| {
                let language = Language::of(file)?;
                let position = LANGUAGES.iter().position(|known| *known == language)?;
                Some((file, &**resolvers[position].get_or_init(|| (language.resolver)(&files))))
            };
            let sources: Vec<_> = pending.drain(..).filter_map(resolver).collect();
            let results: Vec<_> =
                sources.par_iter().map(|(file, resolver)| read_file(snapshot, &files, file, *resolver)).collect();
            for ((file, _), result) in sources.iter().zip(results) {
                let targets = result.dependencies.iter().map(|(_, to, ..)| *to);
                pending.extend(targets.filter(|to| seen.insert(to) && !excluded.is_match(to)));
                dependencies.extend(result.dependencies);
                unless_named.extend(result.unless_named);
                graph.external.extend(result.external);
                if !FileRole::of(file).is_vendored()
                    && !FileRole::of(file).is_generated()
                    && !FileRole::of(file).is_sample_data()
                {
                    graph.unresolved.extend(result.unresolved);
                }
                if result.is_test {
                    tests.push(*file);
                }
                graph.file_count += 1;
            }
        }
        tests.sort_unstable();
        graph.tests = tests.iter().copied().map(Arc::from).collect();
        dependencies.extend(companions::dependencies(&files, &tests));
        if !unless_named.is_empty() {
            let named: FxHashSet<&str> = dependencies.iter().map(|(_, to, ..)| *to).collect();
            dependencies.extend(unless_named.into_iter().filter(|(_, to, ..)| !named.contains(to)));
        }
        graph.external.sort_unstable();
        graph.unresolved.sort_unstable();
        dependencies.extend(ros::dependencies(&files, |file| graph.is_test(file)));
        graph.gaps = files.take_gaps();
        Gap::sort(&mut graph.gaps);
        graph.set_edges(dependencies);
        graph
    }

    fn set_edges(&mut self, dependencies: Vec<RawEdge>) {
        // Files are numbered in their order, because paths are slow to compare.
        let files = text::sorted(dependencies.iter().flat_map(|(from, to, ..)| [*from, *to]).collect::<FxHashSet<_>>());
        let numbers: FxHashMap<&str, usize> = files.iter().copied().zip(0..).collect();
        let files = Vec::from_iter(files.into_iter().map(Arc::<str>::from));
        let numbered = dependencies.into_iter().map(|(from, to, line, kind)| (numbers[from], numbers[to], line, kind));
        let mut dependencies = Vec::from_iter(numbered.filter(|(from, to, ..)| from != to));
        dependencies.sort_unstable_by_key(|&(from, to, line, kind)| (from, to, line.is_none(), line, kind));
        let (mut targets, mut counts) = (Vec::new(), vec![[0, 0]; files.len()]);
        for same_pair in dependencies.chunk_by(|a, b| (a.0, a.1) == (b.0, b.1)) {
            // An import says more than a path that stands above it.
            let (from, to, first, kind) =
                *same_pair.iter().find(|edge| edge.3 != EdgeKind::Resource).unwrap_or(&same_pair[0]);
            targets.push(to);
            counts[from][0] += 1;
            counts[to][1] += 1;
            let offsets = same_pair.iter().filter_map(|(_, _, stated, _)| Some(stated.as_ref()?.1)).collect();
            self.edges.push(ImportEdge {
                from: files[from].clone(),
                to: files[to].clone(),
                line: first.map(|(line, _)| line),
                kind,
                offsets,
            });
        }
        self.by_target = (0..self.edges.len() as u32).collect();
        self.by_target.sort_by_key(|index| targets[*index as usize]);
        let mut ends = [0, 0];
        let part = |counts: [usize; 2]| {
            [0, 1].map(|list| {
                ends[list] += counts[list];
                ends[list] - counts[list]..ends[list]
            })
        };
        self.parts = files.into_iter().zip(counts.into_iter().map(part)).collect();
    }
}

fn read_file<'a>(
    snapshot: &SourceFiles,
    files: &FileIndex<'a>,
    file: &'a str,
    resolver: &dyn Resolver<'a>,
) -> FileResult<'a> {
    let source = match snapshot.file(file) {
        Ok(source) => source,
        Err(error) => {
            // `.ts` is also a video format.
            if !error.is_binary() {
                files.report(Gap::unreadable(&error));
            }
            return FileResult::default();
        }
    };
    let mut imports = Targets::default();
    let text = source.text();
    resolver.resolve(ImportingFile { file, text, regions: source.regions(), imports: source.imports() }, &mut imports);
    named_files::add(&source, files, &mut imports);
    let (mut lines, name) = (LineCounter::new(text), Arc::<str>::from(file));
    let written =
        imports.written.iter().map(|&(offset, to, kind)| (file, to, Some((lines.line_at(offset), offset)), kind));
    let dependencies = written.chain(imports.implied.iter().map(|&(from, to, kind)| (from, to, None, kind))).collect();
    let mut outside = |mut found: Vec<(usize, String)>| {
        let mut seen = FxHashSet::default();
        found.retain(|(_, name)| seen.insert(name.clone()));
        found
            .into_iter()
            .map(|(offset, written)| Sighting { file: name.clone(), line: lines.line_at(offset), name: written })
            .collect()
    };
    FileResult {
        dependencies,
        unless_named: imports.unless_named.iter().map(|&(to, kind)| (file, to, None, kind)).collect(),
        external: outside(imports.external),
        unresolved: outside(imports.unresolved),
        is_test: imports.is_test,
    }
}
