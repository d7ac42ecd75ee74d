//! What the rules know about English: synonyms, filler, and the words that tell what a time is for.

use std::cell::RefCell;
use std::hash::BuildHasher;
use std::sync::LazyLock;

use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use crate::syntax::wording::{Corpus, Term, TermCache, is_stop_word, term};

/// Words that requirements use for one thing. The first of each line stands for the line.
const SYNONYMS: [&str; 33] = [
    "respond response react reaction latency reply answer",
    "period periodic interval cycle cyclic",
    "shutdown shut stop halt",
    "attempt retry try",
    "temperature temp",
    "speed velocity",
    "mass weight weigh",
    "deceleration decel",
    "acceleration accel",
    "voltage volt",
    "encrypt cipher",
    "transmit transmission send sent",
    "receive reception",
    "fail failure fault",
    "start startup boot",
    "alarm alert",
    "lock lockout",
    "bitrate baudrate baud",
    "expire expiry expiration ttl lifetime",
    "idle inactive inactivity",
    "standby sleep quiescent",
    "retain retention",
    "available availability uptime",
    "altitude height ceiling",
    "character char",
    "message msg",
    "identifier id",
    "password passphrase passwd pwd",
    "watchdog wdt wdg",
    "heartbeat keepalive",
    "delete purge erase",
    "reject refuse",
    "charge charger",
];

/// Words of testing, limits and programming, and the small words of German, which any value may have around it.
const FILLER: &str = "verify verification check test expect assert ensure confirm measure observe set apply keep kept hold use take \
    taken require requirement system software value limit maximum minimum max min most least less more below above under over \
    time equal exceed greater reach provide support run arrive complete finish occur happen case step objective result pass \
    exactly approximately nominal default configure allow permit wait item stay remain make later long longer every now still \
    given e g i define const constexpr static let var final int unsigned uint float double auto self def fn pub return public \
    private std chrono eq le lt k u range than up down accept clamp cap bound \
    der die das den dem des ein eine einer muss soll darf wird werden ist sind sein von nach mit und bei auf für im zu alle \
    innerhalb spätestens höchstens mindestens maximal";

/// Names of what a unit measures: every value in °C is a temperature, so they tell two such values apart poorly.
const MEASURES: &str = "temperature speed acceleration deceleration mass length distance force pressure voltage current power \
    frequency rate angle size torque volume";

/// Words that name the kind of a value, and say nothing of whose it is.
const GENERIC: &str = "timeout period delay duration count number id level threshold buffer config setting option parameter param \
    data type mode name index offset total error status state main src lib include component common util core base doc spec req impl";

/// Words for how exact a value is, as opposed to how large.
const PRECISION: &str = "accuracy accurate tolerance resolution precision noise deviation drift ripple hysteresis";

/// What a time is for. The same number in two roles is two different facts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TimeRole {
    Deadline,
    Period,
    Duration,
    Tolerance,
}

const ROLE_CUES: [(TimeRole, &str); 3] = [
    (TimeRole::Deadline, "respond deadline timeout delay elapsed budget"),
    (TimeRole::Period, "period refresh rate poll sample heartbeat frequency tick"),
    (TimeRole::Duration, "debounce pulse sustain width window"),
];

struct Vocabulary {
    synonyms: FxHashMap<Term, Term>,
    /// For the first of each line of synonyms, the others.
    spellings: FxHashMap<Term, Vec<Term>>,
    filler: FxHashSet<Term>,
    measures: FxHashSet<Term>,
    precision: FxHashSet<Term>,
    generic: FxHashSet<Term>,
    cues: FxHashMap<Term, TimeRole>,
}

static LEXICON: LazyLock<Vocabulary> = LazyLock::new(|| {
    let terms = |words: &'static str| words.split(' ').map(term);
    let synonyms: FxHashMap<Term, Term> =
        SYNONYMS.iter().flat_map(|line| terms(line).filter_map(|word| Some((word, terms(line).next()?)))).collect();
    let mut spellings: FxHashMap<Term, Vec<Term>> = FxHashMap::default();
    synonyms
        .iter()
        .filter(|(word, first)| word != first)
        .for_each(|(word, first)| spellings.entry(*first).or_default().push(*word));
    Vocabulary {
        synonyms,
        spellings,
        filler: terms(FILLER).collect(),
        measures: terms(MEASURES).collect(),
        precision: terms(PRECISION).collect(),
        generic: terms(GENERIC).chain(terms(MEASURES)).chain([term("identifier")]).collect(),
        cues: ROLE_CUES.iter().flat_map(|(role, words)| terms(words).map(|word| (word, *role))).collect(),
    }
});

/// The term that stands for `word` and its synonyms; `None` for a word that says nothing about a property.
pub fn concept(word: &str) -> Option<Term> {
    // Every word of every text that is weighed comes through here. Like a term, it is known by its hash alone.
    thread_local!(static KNOWN: RefCell<FxHashMap<u64, Option<Term>>> = RefCell::default());
    if word.len() < 2 || word.starts_with(char::is_numeric) {
        return None;
    }
    KNOWN.with_borrow_mut(|known| {
        *known.entry(FxBuildHasher.hash_one(word.as_bytes())).or_insert_with(|| {
            let term = (!is_stop_word(word)).then(|| term(word))?;
            // A test step says "measure", while a measurement is a thing that has properties.
            let is_filler = LEXICON.filler.contains(&term)
                && !word.get(..11).is_some_and(|start| start.eq_ignore_ascii_case("measurement"));
            (!is_filler).then(|| LEXICON.synonyms.get(&term).copied().unwrap_or(term))
        })
    })
}

/// Every term that [`concept`] turns into this one.
pub fn spellings(concept: Term) -> impl Iterator<Item = Term> {
    LEXICON.spellings.get(&concept).into_iter().flatten().copied().chain([concept])
}

/// From 1 for a concept that at most `common` needs hold, down towards 0 for one that most do.
pub fn rarity(concept: Term, corpus: &Corpus, common: usize) -> f32 {
    (common as f32 / spellings(concept).map(|term| corpus.holder_count(term) as f32).sum::<f32>()).sqrt().min(1.0)
}

/// Whether one word in lower case is short for the other or joins it to more: `meas`, `lockout`, `Reversierzeit`.
pub fn is_akin(word: &str, other: &str) -> bool {
    // Words that neither start nor end alike are the usual case.
    if word.bytes().next() != other.bytes().next() && word.bytes().last() != other.bytes().last() {
        return false;
    }
    let is_part = |part: &str, whole: &str| {
        part.len() >= 4 && whole.len() >= part.len() + 3 && (whole.starts_with(part) || whole.ends_with(part))
    };
    // Other languages have endings that the English stemmer does not know: `reversieren`, `reversiert`.
    let stem = word.bytes().zip(other.bytes()).take_while(|(a, b)| a == b).count();
    stem >= 8 && stem + 2 >= word.len().min(other.len())
        || word.len() >= 3 && other.len() > word.len() + 1 && other.starts_with(word)
        || is_part(other, word)
        || word.len() > 4 && is_part(word, other)
}

/// Whether `sentence` tells of looking out for something, as opposed to sending or showing it.
pub fn speaks_of_watching(sentence: &str) -> bool {
    const WATCHING: &str =
        "poll sample read scan check evaluate probe detect detector monitor supervise query sense abfragen fragt prüft";
    let watching: Vec<Term> = WATCHING.split(' ').map(term).collect();
    TermCache::default().terms(sentence).any(|word| watching.contains(&word))
}

/// Whether the concept names the kind of a value, as `timeout` and `size` do.
pub fn is_generic(concept: Term) -> bool {
    LEXICON.generic.contains(&concept)
}

pub fn is_measure(concept: Term) -> bool {
    LEXICON.measures.contains(&concept)
}

pub fn is_precision(concept: Term) -> bool {
    LEXICON.precision.contains(&concept)
}

pub fn role_cued_by(concept: Term) -> Option<TimeRole> {
    LEXICON.cues.get(&concept).copied()
}
