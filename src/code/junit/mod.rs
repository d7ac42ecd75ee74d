//! Test results in JUnit XML.

mod matching;
mod programs;

use anyhow::{Result, anyhow, bail, ensure};
use compact_str::CompactString;
pub use matching::Results;
pub use programs::Programs;
use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, XmlVersion};

use super::markers::ids;
use crate::source::search::LineCounter;

/// Runners nest a few suites; the limit keeps a case's copy of their names small.
const DEEPEST_SUITE: usize = 100;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum TestOutcome {
    Failed,
    Skipped,
    #[default]
    Passed,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Case {
    /// The names of the suites around it, joined by spaces.
    pub suite: String,
    pub class: String,
    pub name: String,
    /// As the runner saw it, if it says.
    pub file: String,
    pub outcome: TestOutcome,
    /// The IDs that its properties, or those of its suites, say it verifies.
    pub verifies: Vec<CompactString>,
    /// The same, where each is `Package.Name`.
    pub traces: Vec<CompactString>,
}

impl Case {
    pub fn label(&self) -> String {
        if self.name.is_empty() {
            if self.class.is_empty() { self.suite.trim() } else { &self.class }.to_owned()
        } else if self.class.is_empty() || self.name.contains(&self.class) {
            self.name.clone()
        } else {
            format!("{}.{}", self.class, self.name)
        }
    }

    /// What stands in square brackets in its name: IDs, or the values of parameters.
    pub fn bracketed(&self) -> impl Iterator<Item = &str> {
        self.name.split('[').skip(1).filter_map(|rest| Some(rest.split_once(']')?.0)).flat_map(ids::all)
    }
}

/// The test cases of a report. `label` names it in errors.
pub fn read(label: &str, text: &str) -> Result<Vec<Case>> {
    let mut reader = Reader::from_str(text);
    reader.config_mut().expand_empty_elements = true;
    let mut report = ReportReader::default();
    report.read(&mut reader).map_err(|error| {
        let line = LineCounter::new(text).line_at((reader.buffer_position() as usize).min(text.len()));
        anyhow!("{label}:{line}: not a JUnit report ({error}); pass the XML file that the test runner wrote")
    })?;
    Ok(report.cases)
}

#[derive(Default)]
struct ReportReader {
    cases: Vec<Case>,
    /// Each open suite as a case, with the position of its first real one.
    suites: Vec<(Case, usize)>,
    open: Option<Case>,
}

impl ReportReader {
    fn read(&mut self, reader: &mut Reader<&[u8]>) -> Result<()> {
        let (mut depth, mut has_suite) = (0_usize, false);
        loop {
            match reader.read_event()? {
                Event::Start(tag) => {
                    depth += 1;
                    has_suite |= tag.local_name().as_ref().starts_with("testsuite");
                    self.start(&tag)?;
                }
                Event::End(tag) => {
                    depth = depth.saturating_sub(1);
                    self.end(tag.local_name().as_ref());
                }
                Event::Eof if depth > 0 => bail!("it ends inside an element"),
                Event::Eof if !has_suite => bail!("it has no <testsuite>"),
                Event::Eof => return Ok(()),
                _ => {}
            }
        }
    }

    fn start(&mut self, tag: &BytesStart) -> Result<()> {
        match (tag.local_name().as_ref(), &mut self.open) {
            ("testsuite", _) => {
                ensure!(self.suites.len() < DEEPEST_SUITE, "suites nest deeper than {DEEPEST_SUITE}");
                self.suites.push((case_of(tag)?, self.cases.len()));
            }
            ("testcase", open) => *open = Some(case_of(tag)?),
            ("failure" | "error", Some(case)) => case.outcome = TestOutcome::Failed,
            ("skipped", Some(case)) => case.outcome = case.outcome.min(TestOutcome::Skipped),
            ("property", open) => {
                let attributes = attributes(tag)?;
                let value = |key| attributes.iter().find(|(name, _)| name == key).map_or("", |(_, value)| value);
                if let Some(owner) = open.as_mut().or(self.suites.last_mut().map(|(suite, _)| suite)) {
                    add_property(owner, value("name"), value("value"));
                }
            }
            _ => {}
        }
        Ok(())
    }

    fn end(&mut self, tag: &str) {
        match tag {
            "testcase" => self.cases.extend(self.open.take()),
            "testsuite" => {
                let Some((suite, first)) = self.suites.pop() else { return };
                for case in &mut self.cases[first..] {
                    case.suite = format!("{} {}", suite.name, case.suite);
                    case.verifies.extend_from_slice(&suite.verifies);
                    case.traces.extend_from_slice(&suite.traces);
                    if case.file.is_empty() {
                        case.file.clone_from(&suite.file);
                    }
                }
            }
            _ => {}
        }
    }
}

fn attributes(tag: &BytesStart) -> Result<Vec<(String, String)>> {
    let mut all = Vec::new();
    for attribute in tag.attributes().with_checks(false) {
        let attribute = attribute?;
        // Runners write bare ampersands and control characters.
        let value = attribute.normalized_value(XmlVersion::Implicit1_0).unwrap_or_else(|_| attribute.value.clone());
        all.push((attribute.key.as_ref().to_owned(), value.trim().to_owned()));
    }
    Ok(all)
}

fn case_of(tag: &BytesStart) -> Result<Case> {
    let mut case = Case::default();
    for (key, value) in attributes(tag)? {
        match (key.as_str(), value.as_str()) {
            ("name", _) => case.name = value,
            ("classname", _) => case.class = value,
            ("file", _) => case.file = value.replace('\\', "/"),
            ("status" | "result", "notrun" | "disabled" | "skipped" | "suppressed") => {
                case.outcome = TestOutcome::Skipped
            }
            ("status", "fail" | "failed") => case.outcome = TestOutcome::Failed,
            // GoogleTest before 1.8.1 wrote properties as attributes.
            _ => add_property(&mut case, &key, &value),
        }
    }
    Ok(case)
}

fn add_property(case: &mut Case, name: &str, value: &str) {
    if ids::is_verifying_property(name) {
        case.verifies.extend(ids::all(value).map(CompactString::from));
    } else if name == ids::TRACING_PROPERTY {
        case.traces.extend(ids::all(value).map(CompactString::from));
    }
}

#[cfg(test)]
mod tests;
