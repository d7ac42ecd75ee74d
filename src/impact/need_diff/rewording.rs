//! Reads a change from two versions of a text: which values it replaces, and which phrases it removes.

use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};

use super::FieldEdit;
use super::token::{ProseToken, tokens};
use crate::impact::need_change::passage::passages;
use crate::impact::need_change::{NeedChange, ValueChange};
use crate::needs::Need;
use crate::project::Config;
use crate::source::hunks;
use crate::source::search::lists;
use crate::syntax::value::Value;
use crate::syntax::wording::{Term, TermCache, words};

/// Aligning two texts is quadratic at worst; beyond this many differing tokens they count as rewritten whole.
const MOST_ALIGNED: usize = 4000;
/// A rewrite of a long table has more, and each costs a search.
const MOST_VALUES: usize = 50;
const MOST_PHRASES: usize = 60;

/// A stretch of a word diff.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum WordRun {
    Kept(String),
    Removed(String),
    Added(String),
}

pub fn word_diff(before: &str, after: &str) -> Vec<WordRun> {
    let [old, new] = [before, after].map(|text| text.split_whitespace().collect::<Vec<_>>());
    let (mut runs, mut done) = (Vec::new(), 0);
    let mut push =
        |run: fn(String) -> WordRun, words: &[&str]| runs.extend((!words.is_empty()).then(|| run(words.join(" "))));
    for (removed, added) in hunks(&old, &new, MOST_ALIGNED) {
        push(WordRun::Kept, &old[done..removed.start]);
        done = removed.end;
        push(WordRun::Removed, &old[removed]);
        push(WordRun::Added, &new[added]);
    }
    push(WordRun::Kept, &old[done..]);
    runs
}

/// Fills in the values, phrases and words that the edits of `fields` change.
pub fn describe(before: &Need, after: &Need, fields: &[&FieldEdit], config: &Config, change: &mut NeedChange) {
    for field in fields {
        // A safety level is no value that others copy; lowering it has a rule of its own.
        if config.safety.fields.iter().any(|name| name.eq_ignore_ascii_case(&field.name)) {
            continue;
        }
        let [old, new] = [before, after].map(|need| {
            passages(need).filter(|passage| passage.name() == field.name).flat_map(tokens).collect::<Vec<_>>()
        });
        if !old.is_empty() || !new.is_empty() {
            pair_values(&old, &new, &mut change.values);
            removed_phrases(field, after, change);
        }
    }
    let mut seen: Vec<(Value, String)> = Vec::new();
    change.values.retain(|value| {
        let is_new = seen.len() < MOST_VALUES
            && !seen.iter().any(|(old, sentence)| old.same_as(&value.old) && *sentence == value.surroundings);
        seen.extend(is_new.then(|| (value.old.clone(), value.surroundings.clone())));
        is_new
    });
    change.removed_phrases.truncate(MOST_PHRASES);
}

fn pair_values(old: &[ProseToken], new: &[ProseToken], pairs: &mut Vec<ValueChange>) {
    let keys = |tokens: &[ProseToken]| tokens.iter().map(|token| token.key.clone()).collect::<Vec<_>>();
    let (old_keys, new_keys) = (keys(old), keys(new));
    let (old_counts, new_counts) = (counts(&old_keys), counts(&new_keys));
    let (mut gone, mut come): (Vec<&ProseToken>, Vec<&ProseToken>) = Default::default();
    for (removed, added) in hunks(&old_keys, &new_keys, MOST_ALIGNED) {
        if let ([old], [new]) = (&old[removed.clone()], &new[added.clone()])
            && (old.value.is_some() || new.value.is_some())
            && let (Some(old_name), Some(new_name)) = (old.as_name(), new.as_name())
        {
            if !old.key.eq_ignore_ascii_case(&new.key) {
                let surroundings = format!("{} {}", old.sentence, new.sentence);
                pairs.push(ValueChange { old: old_name, new: Some(new_name), is_dropped: false, surroundings });
            }
            continue;
        }
        let is_swap = removed.len() <= 2 && added.len() <= 2;
        let mut candidates: Vec<&ProseToken> = values_not_in(&new[added.clone()], &old_keys[removed.clone()]).collect();
        for token in values_not_in(&old[removed], &new_keys[added]).take(MOST_VALUES) {
            let has_moved = !is_swap && new_counts.get(&token.key) >= old_counts.get(&token.key);
            if has_moved {
                continue;
            }
            let replaces =
                |other: &&ProseToken| if is_swap { token.is_like(other) } else { token.measures_the_same(other) };
            match candidates.iter().position(replaces) {
                Some(at) => pairs.extend(replacement(token, Some(candidates.remove(at)))),
                None if !new_counts.contains_key(&token.key) => gone.push(token),
                None => {}
            }
        }
        come.extend(candidates.into_iter().filter(|token| !old_counts.contains_key(&token.key)));
    }
    // A value that moved within the sentence as it changed is in two hunks.
    for token in gone {
        let successor = come.iter().position(|other| token.measures_the_same(other)).map(|at| come.remove(at));
        if successor.is_some() || token.has_unit() {
            pairs.extend(replacement(token, successor));
        }
    }
    pairs.extend(displaced(old, new));
}

/// The values that the text still has, but no longer after the same words: `within 50 ms (was 100 ms)`.
fn displaced(old: &[ProseToken], new: &[ProseToken]) -> Vec<ValueChange> {
    const LEAD: usize = 3;
    let has = |tokens: &[ProseToken], token: &ProseToken| tokens.iter().any(|other| other.key == token.key);
    let lead = |tokens: &'_ [ProseToken], at: usize| -> Vec<String> {
        tokens[at.saturating_sub(LEAD)..at].iter().map(|token| token.key.clone()).collect()
    };
    let values =
        |tokens: &[ProseToken]| (1..tokens.len()).filter(|at| tokens[*at].has_unit()).take(MOST_VALUES).collect();
    let (before, after): (Vec<usize>, Vec<usize>) = (values(old), values(new));
    let replaced = |from: usize| {
        let token = Some(&old[from]).filter(|token| has(new, token))?;
        let mut in_its_place = after.iter().filter(|to| lead(new, **to) == lead(old, from));
        let to = *in_its_place.clone().next().filter(|_| in_its_place.all(|to| new[*to].key != token.key))?;
        // `50 to 100 ms` and `50 ms or 100 ms` keep the old value.
        let is_joined = new[to..].iter().take(3).take_while(|next| next.key != "was").any(|next| next.key == token.key);
        (token.is_like(&new[to]) && !has(old, &new[to]) && !is_joined).then(|| replacement(token, Some(&new[to])))?
    };
    before.into_iter().filter_map(replaced).collect()
}

fn values_not_in<'t>(tokens: &'t [ProseToken], keys: &'t [String]) -> impl Iterator<Item = &'t ProseToken> {
    let keys = FxHashSet::from_iter(keys);
    tokens.iter().filter(move |token| token.value.is_some() && !keys.contains(&token.key))
}

fn replacement(old: &ProseToken, new: Option<&ProseToken>) -> Option<ValueChange> {
    Some(ValueChange {
        old: old.value.clone()?,
        new: new.and_then(|new| new.value.clone()),
        is_dropped: new.is_none(),
        surroundings: old.sentence.clone(),
    })
}

fn counts(keys: &[String]) -> FxHashMap<&String, usize> {
    let mut counts = FxHashMap::default();
    keys.iter().for_each(|key| *counts.entry(key).or_default() += 1);
    counts
}

/// Each pair of neighbouring words that the need no longer has, and a word that it loses in a small edit.
fn removed_phrases(field: &FieldEdit, after: &Need, change: &mut NeedChange) {
    let mut cache = TermCache::default();
    let mut located = |text: &str| {
        words(text)
            .filter_map(|(at, word)| Some((cache.term(word)?, at..at + word.len())))
            .unzip::<Term, Range<usize>, Vec<_>, Vec<_>>()
    };
    let ((old, old_spans), (new, new_spans)) = (located(&field.before), located(&field.after));
    let remaining: Vec<Term> = passages(after).flat_map(|passage| located(passage.body()).0).collect();
    let remaining_pairs: FxHashSet<&[Term]> = remaining.windows(2).collect();
    for (removed, added) in hunks(&old, &new, MOST_ALIGNED) {
        let edited = old_spans[removed.clone()]
            .iter()
            .map(|span| &field.before[span.clone()])
            .chain(new_spans[added].iter().map(|span| &field.after[span.clone()]));
        change.edited_words.extend(edited.flat_map(|word| [word, " "]));
        let text_of = |range: Range<usize>| &field.before[old_spans[range.start].start..old_spans[range.end - 1].end];
        let pairs =
            (removed.start.saturating_sub(1)..removed.end.min(old.len().saturating_sub(1))).map(|at| at..at + 2);
        let pairs = pairs.filter(|pair| !removed.is_empty() && !remaining_pairs.contains(&old[pair.clone()]));
        let alone = Some(removed.clone())
            .filter(|word| word.len() == 1 && !remaining.contains(&old[word.start]) && text_of(word.clone()).len() > 4);
        // Numbers are values, which have rules of their own; and no phrase spans two sentences.
        let is_phrase = |text: &&str| !text.contains(char::is_numeric) && !text.contains(". ");
        change.removed_phrases.extend(pairs.chain(alone).map(text_of).filter(is_phrase).map(str::to_owned));
    }
}

/// Whether an edit changes what a text said. Spelling, punctuation, articles and added sentences do not.
pub fn alters_meaning(field: &FieldEdit) -> bool {
    let [old, new] = [&field.before, &field.after].map(|text| text.split_whitespace().collect::<Vec<_>>());
    let letters = |words: &[&str]| -> String {
        let words = words.iter().map(|word| word.to_lowercase()).filter(|word| !lists("a an the", word));
        words.flat_map(|word| word.chars().filter(|letter| letter.is_alphanumeric()).collect::<Vec<_>>()).collect()
    };
    hunks(&old, &new, MOST_ALIGNED).into_iter().any(|(removed, added)| {
        let follows_sentence =
            removed.start == 0 || removed.start == old.len() || old[removed.start - 1].ends_with(['.', ':']);
        let (gone, come) = (letters(&old[removed]), letters(&new[added]));
        let is_spelling = gone == come || (5..40).contains(&gone.len()) && strsim::osa_distance(&gone, &come) <= 1;
        !(is_spelling || gone.is_empty() && follows_sentence)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn pairs(before: &str, after: &str) -> Vec<String> {
        let [old, new] = [before, after].map(|content| Need { content: content.to_owned(), ..Need::default() });
        let field = FieldEdit {
            name: "content".into(),
            before: before.to_owned(),
            after: after.to_owned(),
            is_significant: true,
            follows_rename: false,
        };
        let mut change = NeedChange::default();
        describe(&old, &new, &[&field], &Config::default(), &mut change);
        change
            .values
            .iter()
            .map(|value| format!("{} > {}", value.old.text, value.new.as_ref().map_or("", |new| &new.text)))
            .collect()
    }

    #[test]
    fn old_and_new_values_are_paired() {
        let cases: [(&str, &str, &[&str]); 21] = [
            ("Stop the pump within 100 ms.", "Stop the pump within 50 ms (was 100 ms).", &["100 ms > 50 ms"]),
            ("Stop the pump within 100 ms.", "Stop the pump within 50 ms, and log within 100 ms.", &["100 ms > 50 ms"]),
            ("Stop the pump within 100 ms.", "Stop the pump within 50 to 100 ms.", &[]),
            ("Stop the pump within 100 ms.", "Stop the pump within 100 ms, and log within 50 ms.", &[]),
            ("Stop within 100ms above 90 °C.", "Stop within 50 ms above 95 °C.", &["100ms > 50 ms", "90 °C > 95 °C"]),
            ("Stop within 100 ms.", "Stop within 0.1 s.", &[]),
            ("Stop the pump within 100 ms.", "Within 50 ms, stop the pump.", &["100 ms > 50 ms"]),
            ("Stop the pump within 100 ms.", "Within 100 ms, stop the pump.", &[]),
            ("Hold 85-95°C.", "Hold 85-92°C.", &["95°C > 92°C"]),
            ("Weak: 3 min. Strong: 4 min.", "Weak: 4 min. Strong: 5 min.", &["3 min > 4 min", "4 min > 5 min"]),
            ("Lock after three attempts.", "Lock after 5 attempts.", &["three > 5"]),
            ("Use AES-128 over CAN.", "Use AES-256 over FlexRay.", &["AES-128 > AES-256", "CAN > FlexRay"]),
            ("Lock after 3 attempts.", "Lock after at most 5 consecutive attempts.", &["3 > 5"]),
            ("Connect over CAN.", "Connect over Ethernet.", &["CAN > Ethernet"]),
            ("Use TLS 1.2 here.", "Use TLS 1.3 here.", &["TLS 1.2 > TLS 1.3"]),
            ("Rated ASIL B.", "Rated ASIL D.", &["ASIL B > ASIL D"]),
            ("Reset the ECU 3 times.", "Reset the ECU 4 times.", &["3 > 4"]),
            ("It SHALL stop.", "It MUST stop.", &[]),
            ("Call the Api.", "Call the API.", &[]),
            ("Stop within 100 ms.", "Stop quickly.", &["100 ms > "]),
            ("1. Open\n2. Close", "1. Look\n2. Open\n3. Close", &[]),
        ];
        for (before, after, expected) in cases {
            assert_eq!(pairs(before, after), expected, "{before}");
        }
    }
}
