//! What the brief result of each command keeps.

use serde_json::Value;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Priority {
    /// Something is wrong.
    Urgent,
    Open,
}

/// What is kept of an object, or of each entry of a list.
pub struct Shape {
    /// Groups of keys, with spaces between them.
    keys: &'static [&'static str],
    /// For the keys whose values are cut in turn.
    parts: &'static [(&'static str, &'static Shape)],
    /// `None` for an entry that calls for nothing.
    pub priority: fn(&Value) -> Option<Priority>,
    /// The bytes of the list for entries that are not urgent.
    pub room: usize,
}

impl Shape {
    pub fn keys(&self) -> impl Iterator<Item = &'static str> {
        self.keys.iter().flat_map(|group| group.split(' '))
    }

    pub fn part(&self, key: &str) -> Option<&'static Self> {
        self.parts.iter().find(|(known, _)| *known == key).map(|(_, part)| *part)
    }
}

pub fn of(command: &str) -> Option<&'static Shape> {
    [("change", &CHANGE), ("diff", &DIFF), ("check", &CHECK), ("map", &MAP), ("need", &NEED)]
        .into_iter()
        .find_map(|(name, shape)| (name == command).then_some(shape))
}

const OPENING: &str = "schema command version headline actionable summary";
const VERDICT: &str = "action rule confidence reason evidence sign_off";

const PLAIN: Shape = Shape { keys: &[], parts: &[], priority: |_| Some(Priority::Open), room: 1000 };
const QUOTES: Shape = Shape { keys: &["file line text"], ..PLAIN };
const GAPS: Shape = Shape { keys: &["kind message"], priority: by_gap, ..PLAIN };
const RISK: Shape = Shape { keys: &["level reasons"], ..PLAIN };
const EDITS: Shape = Shape { keys: &["field word_diff"], room: 300, ..PLAIN };
const ITEMS: Shape = Shape {
    keys: &["id item title need targets target commit file line symbol stated actual edits", VERDICT],
    parts: &[("evidence", &QUOTES), ("edits", &EDITS), ("targets", &Shape { room: 200, ..PLAIN })],
    priority: by_verdict,
    room: 4000,
};
const FAULTS: Shape = Shape { keys: &["rule id file line action message"], priority: by_verdict, ..PLAIN };
const FINDING: &str = "file line symbol target class confidence relationship evidence next_action requirements";
const FINDINGS: Shape = Shape {
    keys: &[FINDING],
    parts: &[("evidence", &Shape { room: 300, ..QUOTES }), ("requirements", &Shape { room: 50, ..PLAIN })],
    priority: by_class,
    room: 2500,
};

const CHANGE: Shape =
    Shape { keys: &[OPENING, "documents gaps"], parts: &[("documents", &DOCUMENTS), ("gaps", &GAPS)], ..PLAIN };
const DOCUMENTS: Shape = Shape {
    keys: &["target change summary narrowed_by needs unlinked code places citations"],
    parts: &[
        ("change", &Shape { keys: &["kind description values"], ..PLAIN }),
        ("summary", &Shape { keys: &["must_update review no_change large_scope recommendation cause"], ..PLAIN }),
        ("narrowed_by", &Shape { keys: &["left_out"], ..PLAIN }),
        ("needs", &ITEMS),
        ("unlinked", &Shape { room: 2000, ..ITEMS }),
        ("code", &Shape { room: 2000, ..ITEMS }),
        ("places", &Shape { room: 2000, ..ITEMS }),
        ("citations", &Shape { room: 500, ..QUOTES }),
    ],
    room: usize::MAX,
    ..PLAIN
};

const DIFF: Shape = Shape {
    keys: &[
        OPENING,
        "base head risk changed_needs untouched disagreements faults breaking consumers findings signals",
        "requirements tests gaps",
    ],
    parts: &[
        ("risk", &RISK),
        ("changed_needs", &CHANGED_NEEDS),
        ("untouched", &ITEMS),
        ("disagreements", &ITEMS),
        ("faults", &FAULTS),
        ("breaking", &BREAKING),
        ("consumers", &CONSUMERS),
        ("findings", &LEFT_BEHIND),
        ("signals", &SIGNALS),
        ("requirements", &REQUIREMENTS),
        ("tests", &Shape { keys: &["file"], priority: |test| open_if(test["reach"] != "import"), ..PLAIN }),
        ("gaps", &GAPS),
    ],
    ..PLAIN
};
const CHANGED_NEEDS: Shape =
    Shape { keys: &["id change file line fields"], priority: |need| open_if(need["significant"] == true), ..PLAIN };
const BREAKING: Shape = Shape {
    keys: &["file line symbol alike kind reason migration callers fingerprint"],
    parts: &[("callers", &Shape { room: 2000, ..QUOTES }), ("alike", &Shape { room: 300, ..PLAIN })],
    priority: |change| Some(if change["callers"][0].is_null() { Priority::Open } else { Priority::Urgent }),
    room: 4000,
};
const CONSUMERS: Shape = Shape {
    keys: &["provider consumer contract breaks evidence"],
    parts: &[("evidence", &QUOTES)],
    priority: |consumer| (consumer["breaks"] == true).then_some(Priority::Urgent),
    ..PLAIN
};
const LEFT_BEHIND: Shape = Shape {
    keys: &[FINDING, "fingerprint"],
    priority: |finding| {
        by_class(finding).filter(|worst| *worst == Priority::Urgent || finding["class"] == "hidden_coupling")
    },
    ..FINDINGS
};
const SIGNALS: Shape = Shape { keys: &["area rule file line reason fingerprint"], room: 2000, ..PLAIN };
const REQUIREMENTS: Shape = Shape {
    keys: &["id title via safety after causes"],
    parts: &[("causes", &Shape { keys: &["reason"], room: 1, ..PLAIN })],
    room: 2000,
    ..PLAIN
};

const CHECK: Shape = Shape {
    keys: &[OPENING, "baseline disagreements suspects faults lapsed gaps"],
    parts: &[
        ("disagreements", &ITEMS),
        ("suspects", &ITEMS),
        ("faults", &FAULTS),
        ("lapsed", &Shape { keys: &["item target by date reason cause"], ..PLAIN }),
        ("gaps", &GAPS),
    ],
    ..PLAIN
};

const MAP: Shape = Shape {
    keys: &[OPENING, "targets risk findings tests questions gaps"],
    parts: &[
        ("targets", &Shape { keys: &["name kind change file line"], ..PLAIN }),
        ("risk", &RISK),
        ("findings", &FINDINGS),
        ("tests", &Shape { keys: &["file"], ..PLAIN }),
        ("questions", &PLAIN),
        ("gaps", &GAPS),
    ],
    ..PLAIN
};

const NEED: Shape = Shape {
    keys: &[OPENING, "id type title project file line status tags fields content links dead_links code gaps"],
    parts: &[
        ("links", &Shape { keys: &["id link direction title file line"], room: 6000, ..PLAIN }),
        ("code", &Shape { keys: &["file line symbol role"], room: 3000, ..PLAIN }),
        ("gaps", &GAPS),
    ],
    ..PLAIN
};

fn open_if(is_open: bool) -> Option<Priority> {
    is_open.then_some(Priority::Open)
}

pub fn by_verdict(item: &Value) -> Option<Priority> {
    match item["action"].as_str()? {
        _ if item["updated"] == true || item["signed_off"] == true => None,
        "must_update" => Some(Priority::Urgent),
        action => open_if(action == "review"),
    }
}

/// A file that went unread may hide anything.
pub fn by_gap(gap: &Value) -> Option<Priority> {
    let hides_a_file =
        ["unreadable_file", "unparsed_contract", "merge_conflict"].iter().any(|kind| gap["kind"] == *kind);
    Some(if hides_a_file { Priority::Urgent } else { Priority::Open })
}

fn by_class(finding: &Value) -> Option<Priority> {
    match finding["class"].as_str()? {
        "must_change" => Some(Priority::Urgent),
        class => open_if(class != "out_of_scope"),
    }
}
