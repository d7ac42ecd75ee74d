//! How verdicts, paths and quotes read.

use crate::impact::need_change::{Action, Advice, CodeItem, NeedItem, Quote, Recommendation, Verdict};
use crate::needs::Direction;
use crate::report::document::{Style, Text, Tone};
use crate::report::{document, wording};

const MOST_QUOTES: usize = 3;

pub fn tone(action: Action) -> Tone {
    match action {
        Action::MustUpdate => Tone::Danger,
        Action::Review => Tone::Warning,
        Action::NoChange => Tone::Neutral,
    }
}

pub fn verdict_tone(verdict: &Verdict) -> Tone {
    if verdict.is_flagged() && !verdict.is_open() { Tone::Good } else { tone(verdict.action()) }
}

pub fn action(verdict: &Verdict) -> Text {
    let name = match verdict.action() {
        Action::MustUpdate => "Must update",
        Action::Review => "Review needed",
        Action::NoChange => "No change needed",
    };
    let state = match &verdict.sign_off {
        _ if verdict.updated => " (updated)",
        Some(sign_off) if sign_off.saw_other_change => " (signed off for another change)",
        Some(sign_off) if sign_off.lapsed => " (sign-off lapsed)",
        Some(_) => " (signed off)",
        None => "",
    };
    Text::toned(verdict_tone(verdict), format!("{name}{state}"))
}

pub fn advice(advice: &Advice) -> Text {
    let (name, cause) = advice_parts(advice);
    name.plain(format!(": {cause}."))
}

/// The recommendation, and the clause that says why.
pub fn advice_parts(advice: &Advice) -> (Text, String) {
    let (tone, name) = match advice.recommendation {
        Recommendation::Proceed => (Tone::Good, "Proceed"),
        Recommendation::Discuss => (Tone::Warning, "Discuss"),
        Recommendation::Escalate => (Tone::Danger, "Escalate"),
    };
    (Text::toned(tone, name), wording::advice_cause(&advice.cause))
}

pub fn direction(direction: Direction) -> &'static str {
    if direction == Direction::In { "incoming" } else { "outgoing" }
}

/// `REQ_1 ← SPEC_1 (links) ← IMPL_1 (implements)`. Each arrow points the way its link is written.
pub fn path(target: &str, item: &NeedItem) -> String {
    let elided = item.distance as usize - item.path.len();
    let steps = item.path.iter().enumerate().map(|(position, step)| {
        let gap = if elided > 0 && position == item.path.len() / 2 {
            format!(" … {elided} more …")
        } else {
            String::new()
        };
        format!("{gap} {} {} ({})", if step.direction == Direction::In { '←' } else { '→' }, step.id, step.link)
    });
    [target.to_owned()].into_iter().chain(steps).collect()
}

pub fn cycle(needs: &[&str]) -> String {
    const END: usize = 6;
    let mut shown = needs.to_vec();
    let gap = format!("({} more)", needs.len().saturating_sub(2 * END));
    if needs.len() > 2 * END + 1 {
        shown.splice(END..needs.len() - END, [gap.as_str()]);
    }
    format!("Circular link chain detected: {} -> {}", shown.join(" -> "), needs[0])
}

pub fn location(item: &CodeItem) -> String {
    let line = item.marker.line;
    item.covered.scope.symbol.as_ref().map_or(format!("line {line}"), |symbol| format!("{symbol} (line {line})"))
}

/// `file:line: the text`, with the value highlighted.
pub fn quote(quote: &Quote) -> Text {
    let Quote { evidence, sentence, highlight, .. } = quote;
    highlighted(Text::place(&evidence.file, evidence.line).plain(": "), sentence, highlight)
}

/// `text`, and then `sentence` with `highlight` standing out.
pub fn highlighted(text: Text, sentence: &str, highlight: &str) -> Text {
    // The first spot at which it is not the tail of something longer: `100ms`, not `1100ms`.
    let mut spots = sentence.match_indices(highlight).map(|(at, _)| at).filter(|_| !highlight.is_empty());
    match spots.find(|at| !sentence[..*at].ends_with(char::is_numeric)) {
        Some(at) => text
            .with(Style::Code, &sentence[..at])
            .with(Style::Highlight, highlight)
            .with(Style::Code, &sentence[at + highlight.len()..]),
        None => text.with(Style::Code, sentence),
    }
}

/// A list entry: what is flagged, why, and the lines that show it.
pub fn evidence(name: Text, verdict: &Verdict) -> document::ListItem {
    let mut below: Vec<Text> = verdict.quotes.iter().take(MOST_QUOTES).map(quote).collect();
    if verdict.quotes.len() > MOST_QUOTES {
        let lines: Vec<String> =
            verdict.quotes[MOST_QUOTES..].iter().map(|quote| quote.evidence.line.to_string()).collect();
        below.push(format!("Also on line {}.", crate::source::text::some_of(&lines, 10)).into());
    }
    below.extend(verdict.sign_off.as_ref().map(|sign_off| {
        let lapse = match (sign_off.saw_other_change, sign_off.lapsed) {
            (true, _) => " That was for another change than this one.",
            (_, true) => " It has lapsed, because one of the two texts changed.",
            _ => "",
        };
        let reference = sign_off.reference.as_ref().map(|text| format!(" ({text})")).unwrap_or_default();
        format!("Signed off by {} on {}{reference}: \"{}\".{lapse}", sign_off.by, sign_off.date, sign_off.reason).into()
    }));
    document::ListItem {
        text: name.plain(" · ").then(action(verdict)).plain(format!(" · {}", wording::reason(&verdict.reason))),
        below,
    }
}
