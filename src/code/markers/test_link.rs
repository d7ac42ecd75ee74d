//! Markers that tie a test to a need.

use rayon::prelude::*;

use super::{MarkedFile, Marker, Role};
use crate::code::outline::{Symbol, SymbolKind};
use crate::source::{Evidence, Snapshot};

#[derive(Clone, Debug)]
pub struct TestLink {
    pub marker: Marker,
    /// The test or group of tests; `None` for the whole file.
    pub symbol: Option<String>,
    /// The tests in it, named as their runner would.
    pub names: Vec<String>,
    pub evidence: Evidence,
}

/// The ones among `markers`, which must be sorted, that stand on tests. This parses their files.
pub fn test_links(snapshot: &Snapshot, markers: &[&Marker]) -> Vec<TestLink> {
    let of_file = |markers: &[&Marker]| {
        let text = snapshot.text(&markers[0].file).unwrap_or_default();
        let file = MarkedFile::new(&markers[0].file, &text);
        markers.iter().filter_map(|marker| file.test_link(marker)).collect::<Vec<_>>()
    };
    markers.par_chunk_by(|a, b| a.file == b.file).flat_map_iter(of_file).collect()
}

impl MarkedFile<'_> {
    pub fn test_link(&self, marker: &Marker) -> Option<TestLink> {
        let extent = self.covered_by(marker);
        let is_test_function = |symbol: &&Symbol| symbol.is_test && symbol.kind.is_callable();
        // A marker on a local function of a test is one on the test.
        let mut outward = std::iter::successors(extent.symbol, |symbol| self.outline.as_ref()?.parent(symbol));
        let test = outward.find(is_test_function);
        let is_test_module =
            extent.symbol.is_some_and(|symbol| symbol.kind == SymbolKind::Module && symbol.name == "tests");
        if marker.role != Role::Verifies && test.is_none() && !is_test_module {
            return None;
        }
        let symbol = test.or(extent.symbol);
        let lines = symbol.map_or(self.whole().lines, |symbol| symbol.lines);
        let inside = self.symbols()[self.symbols().partition_point(|symbol| symbol.lines.first < lines.first)..].iter();
        let mut tests: Vec<&Symbol> =
            inside.take_while(|symbol| symbol.lines.first <= lines.last).filter(is_test_function).collect();
        if tests.is_empty() {
            tests.extend(symbol);
        }
        // C++ runners leave the namespaces out.
        let is_c = self.outline.as_ref().is_some_and(|outline| outline.language.name == "C");
        let name = |symbol: &Symbol| if is_c { symbol.name.clone() } else { symbol.qualified_name.clone() };
        let evidence = Evidence::new(&marker.file, marker.line, self.line(marker.line));
        Some(TestLink {
            marker: marker.clone(),
            symbol: symbol.map(name),
            names: tests.into_iter().map(name).collect(),
            evidence,
        })
    }
}
