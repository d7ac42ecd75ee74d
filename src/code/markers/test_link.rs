//! Markers that tie a test to a need.

use rayon::prelude::*;

use super::{MarkedFile, Marker, MarkerRole};
use crate::code::SourceFiles;
use crate::source::Evidence;
use crate::syntax::language::conventions;
use crate::syntax::outline::{Lines, Symbol, SymbolKind};

#[derive(Clone, Debug)]
pub struct TestLink {
    pub marker: Marker,
    /// The test or group of tests; `None` for the whole file.
    pub symbol: Option<String>,
    /// The tests in it, named as their runner would.
    pub names: Vec<String>,
    /// The file and the name of each further run of those, in a class that inherits them.
    pub inherited: Vec<(String, String)>,
    pub evidence: Evidence,
}

/// The ones among `markers`, which must be sorted, that stand on tests. This parses their files.
pub fn test_links(files: &SourceFiles, markers: &[&Marker]) -> Vec<TestLink> {
    let of_file = |markers: &[&Marker]| {
        let source = files.file_or_empty(&markers[0].file);
        let file = MarkedFile::new(&source);
        markers.iter().filter_map(|marker| file.test_link(marker)).collect::<Vec<_>>()
    };
    markers.par_chunk_by(|a, b| a.file == b.file).flat_map_iter(of_file).collect()
}

impl MarkedFile<'_> {
    /// `None` if `marker` stands on no test.
    pub fn test_link(&self, marker: &Marker) -> Option<TestLink> {
        let extent = self.covered_by(marker);

        // A marker on a local function of a test is one on the test.
        let mut outward = std::iter::successors(extent.symbol, |symbol| self.outline?.parent(symbol));
        let test = outward.find(is_test_function);
        let is_test_module =
            extent.symbol.is_some_and(|symbol| symbol.kind == SymbolKind::Module && symbol.name == "tests");
        if marker.role != MarkerRole::Verifies && test.is_none() && !is_test_module {
            return None;
        }
        let (symbol, names) = match test.or(extent.symbol).map(|symbol| (symbol, self.tests_of(symbol))) {
            Some((symbol, names)) if !names.is_empty() => (Some(self.run_name(symbol).to_owned()), names),
            // Above the first macro or constant, a marker speaks for the file.
            _ => match self.guess_test(extent.lines) {
                Some(name) => (Some(name.clone()), vec![name]),
                None => (None, self.names(self.source.symbols().iter())),
            },
        };
        let evidence = self.source.quote(marker.line);
        Some(TestLink { marker: marker.clone(), symbol, names, inherited: Vec::new(), evidence })
    }

    /// A function is its own test, a class has those in it, and a GoogleTest fixture those that name it.
    fn tests_of(&self, symbol: &Symbol) -> Vec<String> {
        if symbol.kind.is_callable() {
            return vec![self.run_name(symbol).to_owned()];
        }
        let belongs =
            |test: &&Symbol| symbol.lines.contains(test.line) || test.name.split('.').next() == Some(&symbol.name);
        self.names(self.source.symbols().iter().filter(belongs))
    }

    fn names<'s>(&self, symbols: impl Iterator<Item = &'s Symbol>) -> Vec<String> {
        symbols.filter(is_test_function).map(|test| self.run_name(test).to_owned()).collect()
    }

    /// C++ runners leave the namespaces out.
    fn run_name<'s>(&self, symbol: &'s Symbol) -> &'s str {
        let is_global = self
            .source
            .language()
            .is_some_and(|language| language.conventions.scope == conventions::Visibility::Program);
        if is_global { &symbol.name } else { &symbol.qualified_name }
    }

    /// In a language that we do not parse: the word before the first parenthesis, outside attributes.
    fn guess_test(&self, lines: Lines) -> Option<String> {
        if self.outline.is_some() || lines == self.whole().lines {
            return None;
        }
        let mut code =
            (lines.first..=lines.last).filter(|line| self.is_code(*line)).map(|line| self.source.line(line).trim());
        let (head, _) = code.find(|line| !line.starts_with(['[', '@']))?.split_once('(')?;
        Some(head.trim_end().rsplit_once(' ')?.1.to_owned())
    }
}

fn is_test_function(symbol: &&Symbol) -> bool {
    symbol.is_test && symbol.kind.is_callable()
}
