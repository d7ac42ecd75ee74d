//! One name in the cases that programs write it in.

/// `["http", "status", "code"]` of `HTTPStatusCode`, `http_status_code` and `http-status.code`.
pub fn words(name: &str) -> Vec<String> {
    written_words(name).map(str::to_lowercase).collect()
}

/// The same as `name` writes them.
pub fn written_words(name: &str) -> impl Iterator<Item = &str> {
    let mut rest = name;
    std::iter::from_fn(move || {
        rest = rest.trim_start_matches(|c: char| !c.is_alphanumeric());
        let (mut letters, mut last) = (rest.char_indices(), None::<char>);
        let end = letters.find(|(at, letter)| {
            let ends_acronym =
                |last: char| last.is_uppercase() && rest[at + letter.len_utf8()..].starts_with(char::is_lowercase);
            let follows = last.replace(*letter);
            !letter.is_alphanumeric()
                || letter.is_uppercase()
                    && follows.is_some_and(|last| last.is_lowercase() || last.is_numeric() || ends_acronym(last))
        });
        let word;
        (word, rest) = rest.split_at(end.map_or(rest.len(), |(at, _)| at));
        (!word.is_empty()).then_some(word)
    })
}

/// `name` in snake, camel, Pascal, kebab and upper case, without the case that it has.
pub fn variants(name: &str) -> Vec<String> {
    // The `k` of `kMaxSpeed` marks a constant and is no part of its name.
    let words = words(name.strip_prefix('k').filter(|rest| rest.starts_with(char::is_uppercase)).unwrap_or(name));
    let Some((first, rest)) = words.split_first() else { return Vec::new() };
    let humps: String = rest.iter().map(|word| capitalised(word)).collect();
    let snake = words.join("_");
    let mut variants =
        vec![snake.to_uppercase(), snake, words.join("-"), format!("{first}{humps}"), capitalised(first) + &humps];
    variants.sort();
    variants.dedup();
    variants.retain(|variant| variant != name);
    variants
}

fn capitalised(word: &str) -> String {
    let mut letters = word.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}

/// Whether two equal names are likely to mean one thing: `pending_review` yes, `status` no.
pub fn is_distinctive(name: &str) -> bool {
    name.len() >= 7 && written_words(name).filter(|word| word.len() > 1).nth(1).is_some()
}

/// Whether a string is a name that programs agree on, and no sentence, number or pattern.
pub fn is_key(text: &str) -> bool {
    let is_plain = text.chars().all(|c| c.is_alphanumeric() || "_-.:/{}<>".contains(c));
    is_plain && (2..=100).contains(&text.len()) && text.chars().filter(|c| c.is_alphabetic()).count() * 2 > text.len()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn five_cases() {
        assert_eq!(variants("HTTPStatus"), ["HTTP_STATUS", "HttpStatus", "http-status", "httpStatus", "http_status"]);
        assert_eq!(variants("kLimit"), ["LIMIT", "Limit", "limit"]);
        assert_eq!(words("get_object_or_404"), ["get", "object", "or", "404"]);
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn every_case_has_the_same_words(name in "[a-jé]{2,5}(_[a-zé]{2,5}){0,3}") {
            for variant in variants(&name) {
                prop_assert_eq!(words(&variant), words(&name));
            }
        }
    }
}
