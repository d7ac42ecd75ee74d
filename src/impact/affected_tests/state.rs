//! How far the tests confirm a requirement.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashMap;

use crate::code::junit::{Case, Results, TestOutcome};
use crate::code::markers::{TestLink, ids};
use crate::needs::{Name, NeedSet};

/// Worst first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, strum::IntoStaticStr)]
#[cfg_attr(test, derive(strum::VariantArray, strum::EnumMessage))]
#[strum(serialize_all = "snake_case")]
pub enum State {
    /// All its tests passed before, and one fails now.
    Regression,
    /// A test fails and none passes.
    Failing,
    /// Some tests pass; others fail, were skipped or have no result.
    Partial,
    /// It has no test.
    Gap,
    /// All its tests were skipped or have no result.
    Unconfirmed,
    /// All its tests pass.
    Confirmed,
}

impl State {
    fn of(outcomes: impl IntoIterator<Item = Option<TestOutcome>>) -> Self {
        let outcomes: BTreeSet<Option<TestOutcome>> = outcomes.into_iter().collect();
        match (outcomes.contains(&Some(TestOutcome::Passed)), outcomes.len()) {
            (_, 0) => Self::Gap,
            (true, 1) => Self::Confirmed,
            (true, _) => Self::Partial,
            (false, _) if outcomes.contains(&Some(TestOutcome::Failed)) => Self::Failing,
            (false, _) => Self::Unconfirmed,
        }
    }

    pub fn has_failure(runs: &[TestRun]) -> bool {
        runs.iter().any(|run| run.outcome == Some(TestOutcome::Failed))
    }
}

/// A test of a requirement, and how it came out.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct TestRun {
    /// `None` if there is no result.
    pub outcome: Option<TestOutcome>,
    pub name: String,
    pub file: Option<String>,
}

/// The tests on one side of the change, by the ID that they verify.
struct TestsOfSide<'a> {
    results: &'a Results<'a>,
    marked: BTreeMap<&'a str, Vec<&'a TestLink>>,
    /// Positions in the results, by the IDs that the report gives them.
    reported: BTreeMap<&'a str, Vec<usize>>,
}

impl<'a> TestsOfSide<'a> {
    fn new(links: impl IntoIterator<Item = &'a TestLink>, results: &'a Results<'a>, needs: &NeedSet) -> Self {
        let mut side = Self { results, marked: BTreeMap::new(), reported: BTreeMap::new() };
        links.into_iter().for_each(|link| side.marked.entry(&link.marker.id).or_default().push(link));
        let is_known = |id: &&str| needs.has_id(id);
        let is_id = |word: &&str| match needs.needs.is_empty() {
            true => ids::is_id_like(word) && (word.starts_with(char::is_uppercase) || word.contains("__")),
            false => is_known(word),
        };
        for (index, case) in results.cases.iter().enumerate() {
            let need = |id: &'a Name, has_package| {
                ids::shortened(id, has_package, |id| is_known(&id)).filter(|_| !is_known(&id.as_str())).unwrap_or(id)
            };
            let stated =
                case.verifies.iter().map(|id| need(id, false)).chain(case.traces.iter().map(|id| need(id, true)));
            for id in stated.chain(case.bracketed().filter(is_id)) {
                side.reported.entry(id).or_default().push(index);
            }
        }
        side
    }

    fn run(&self, index: usize, file: Option<&str>) -> TestRun {
        let located = Some(self.results.files_of(index)).filter(|files| files.len() == 1).map(|files| files[0]);
        let case = &self.results.cases[index];
        TestRun { outcome: Some(case.outcome), name: case.label(), file: file.or(located).map(str::to_owned) }
    }

    fn runs(&self, id: &str) -> Vec<TestRun> {
        let mut cases: BTreeMap<usize, Option<&str>> =
            self.reported.get(id).into_iter().flatten().map(|index| (*index, None)).collect();
        let mut runs = Vec::new();
        for link in self.marked.get(id).into_iter().flatten() {
            let (file, own) = (&*link.marker.file, self.results.of(link));
            // A marker that the test also reports as a property has its results, even if the names do not meet.
            let is_reported = || {
                cases.keys().any(|index| self.results.files_of(*index).is_empty())
                    && link.evidence.text.contains(['"', '\''])
            };
            if own.is_empty() && !is_reported() {
                runs.push(TestRun {
                    outcome: None,
                    name: link.symbol.as_deref().unwrap_or(file).to_owned(),
                    file: Some(file.to_owned()),
                });
            }
            cases.extend(own.into_iter().map(|index| (index, Some(file))));
        }
        runs.extend(cases.into_iter().map(|(index, file)| self.run(index, file)));
        runs
    }
}

/// Which tests verify which requirement, before and after the change.
pub struct Verification<'a> {
    before: Option<TestsOfSide<'a>>,
    after: TestsOfSide<'a>,
    /// Positions in the new results, by class and name.
    namesakes: FxHashMap<(&'a str, &'a str), usize>,
    /// For each need, the needs of a test type that link to it.
    test_needs: FxHashMap<&'a str, Vec<&'a str>>,
}

impl<'a> Verification<'a> {
    pub fn new(
        before: Option<(Vec<&'a TestLink>, &'a Results<'a>)>,
        (links, results): (&'a [TestLink], &'a Results<'a>),
        needs: &'a NeedSet,
    ) -> Self {
        let key = |case: &'a Case| (case.class.as_str(), case.name.as_str());
        Self {
            before: before.map(|(links, results)| TestsOfSide::new(links, results, needs)),
            after: TestsOfSide::new(links, results, needs),
            namesakes: results.cases.iter().map(key).zip(0..).collect(),
            test_needs: Self::test_needs(needs),
        }
    }

    /// For each need, the needs of a test type that link to it. Their tests are its tests too.
    pub fn test_needs(needs: &NeedSet) -> FxHashMap<&str, Vec<&str>> {
        let mut linked: FxHashMap<&str, Vec<&str>> = FxHashMap::default();
        for test in needs.needs.iter().filter(|need| need.is_test()) {
            for target in test.links.iter().filter_map(|link| needs.target_of(link, test.project)) {
                linked.entry(&needs[target].id).or_default().push(&test.id);
            }
        }
        linked
    }

    /// Every ID that has a test on either side.
    pub(super) fn ids(&self) -> impl Iterator<Item = &'a str> {
        let sides = self.before.iter().chain([&self.after]);
        sides
            .flat_map(|side| side.marked.keys().chain(side.reported.keys()).copied())
            .collect::<BTreeSet<_>>()
            .into_iter()
    }

    /// The needs that are verified by a test need which has come to fail.
    pub(super) fn behind_failed_test_needs(&self) -> impl Iterator<Item = &'a str> {
        let has_come_to_fail = |test: &&str| {
            let (runs, before, after) = self.assess(test, &[]);
            State::has_failure(&runs) && before != Some(after)
        };
        self.test_needs.iter().filter(move |(_, tests)| tests.iter().any(has_come_to_fail)).map(|(id, _)| *id)
    }

    /// The positions of the failed cases of the new side that neither a marker nor the report ties to an ID.
    pub fn untied_failures(&self) -> Vec<usize> {
        let TestsOfSide { results, marked, reported } = &self.after;
        let mut failed: BTreeSet<usize> =
            (0..results.cases.len()).filter(|index| results.cases[*index].outcome == TestOutcome::Failed).collect();
        if !failed.is_empty() {
            let tied =
                marked.values().flatten().flat_map(|link| results.of(link)).chain(reported.values().flatten().copied());
            tied.for_each(|index| _ = failed.remove(&index));
        }
        failed.into_iter().collect()
    }

    /// Each link that a report states: the ID, the test, and the files that the test may be in.
    pub(super) fn reported(&self) -> impl Iterator<Item = (&'a str, String, &'a [&'a str])> {
        [&self.after].into_iter().chain(&self.before).flat_map(|side| {
            let cases = side.reported.iter().flat_map(|(id, cases)| cases.iter().map(move |index| (*id, *index)));
            cases.map(|(id, index)| (id, side.results.cases[index].label(), side.results.files_of(index)))
        })
    }

    /// The runs of a requirement's tests, and its state before and after. The tests of `children` count too.
    pub(super) fn assess(&self, id: &str, children: &[Name]) -> (Vec<TestRun>, Option<State>, State) {
        let before = self.before.as_ref().map(|side| self.gather(id, children, |id| side.runs(id)).1);
        let (runs, after) = self.gather(id, children, |id| self.runs_after(id));
        let has_regressed = before == Some(State::Confirmed) && State::has_failure(&runs);
        (runs, before, if has_regressed { State::Regression } else { after })
    }

    fn gather(&self, id: &str, children: &[Name], runs_of: impl Fn(&str) -> Vec<TestRun>) -> (Vec<TestRun>, State) {
        let with_test_needs = |id: &str| -> Vec<TestRun> {
            self.test_needs.get(id).into_iter().flatten().copied().chain([id]).flat_map(&runs_of).collect()
        };
        let below: Vec<Vec<TestRun>> = children.iter().map(|child| with_test_needs(child)).collect();
        let has_untested_child = below.iter().any(Vec::is_empty);
        let mut runs: Vec<TestRun> = below.into_iter().flatten().chain(with_test_needs(id)).collect();
        runs.sort_by(|a, b| {
            (a.outcome != Some(TestOutcome::Failed), a).cmp(&(b.outcome != Some(TestOutcome::Failed), b))
        });
        runs.dedup();
        let missing = (has_untested_child && !runs.is_empty()).then_some(None);
        let state = State::of(runs.iter().map(|run| run.outcome).chain(missing));
        (runs, state)
    }

    /// A test that fails before it records its properties still verifies what it did in the base.
    fn runs_after(&self, id: &str) -> Vec<TestRun> {
        let mut runs = self.after.runs(id);
        let Some(before) = &self.before else { return runs };
        let is_unreported = runs.is_empty();
        for index in before.reported.get(id).into_iter().flatten() {
            let case = &before.results.cases[*index];
            let run = match self.namesakes.get(&(case.class.as_str(), case.name.as_str())) {
                Some(namesake) => {
                    Some(self.after.run(*namesake, None)).filter(|run| run.outcome != Some(TestOutcome::Passed))
                }
                None => is_unreported.then(|| TestRun { outcome: None, ..before.run(*index, None) }),
            };
            runs.extend(run.filter(|run| runs.iter().all(|known| known.name != run.name)));
        }
        runs
    }
}
