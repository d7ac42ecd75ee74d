//! What could not be read or computed, place by place, and its grouping into gaps.

use std::collections::BTreeMap;

use crate::needs::{Location, Name, Need};
use crate::source::{Gap, GapKind, text};

const PLACES_SHOWN: usize = 5;

#[derive(Clone, Debug)]
pub struct Problem {
    kind: GapKind,
    /// The cause and the remedy. Problems with the same text become one gap.
    message: String,
    place: Location,
    need: Name,
}

impl Problem {
    pub fn at(place: &Location, kind: GapKind, message: impl Into<String>) -> Self {
        Self { kind, message: message.into(), place: place.clone(), need: Name::default() }
    }

    pub fn of(need: &Need, kind: GapKind, message: impl Into<String>) -> Self {
        Self { need: need.id.clone(), ..Self::at(&need.place, kind, message) }
    }

    pub fn filter(place: &Location, filter: &str, cause: &str) -> Self {
        let filter = text::shorten(&text::collapse(filter), 100);
        Self::at(
            place,
            GapKind::UnevaluatedFilter,
            format!("`{filter}` cannot be evaluated: {cause}; correct it, or pass --needs"),
        )
    }
}

pub fn gaps(problems: &[Problem]) -> Vec<Gap> {
    let mut groups: BTreeMap<_, Vec<&Problem>> = BTreeMap::new();
    for problem in problems {
        groups.entry((problem.kind, problem.message.as_str())).or_default().push(problem);
    }
    let label = |Problem { place, need, .. }: &Problem| match (place.line, need.as_str()) {
        (0, _) => place.file.to_string(),
        (line, "") => format!("{}:{line}", place.file),
        (line, id) => format!("{}:{line} ({id})", place.file),
    };
    let gap = |((kind, message), mut group): ((GapKind, &str), Vec<&Problem>)| {
        group.sort_by_key(|problem| (&problem.place.file, problem.place.line));
        let mut places: Vec<String> = group.into_iter().map(label).collect();
        places.dedup();
        Gap::Failure(kind, format!("{}: {message}", text::some_of(&places, PLACES_SHOWN)))
    };
    groups.into_iter().map(gap).collect()
}
