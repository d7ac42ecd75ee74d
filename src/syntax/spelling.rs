//! One name in the cases that programs write it in.

/// `["http", "status", "code"]` of `HTTPStatusCode`, `http_status_code` and `http-status.code`.
pub fn words(name: &str) -> Vec<String> {
    let letters: Vec<char> = name.chars().collect();
    let mut words = vec![String::new()];
    for (at, letter) in letters.iter().enumerate() {
        let follows = |test: fn(char) -> bool| at > 0 && test(letters[at - 1]);
        let ends_acronym = follows(char::is_uppercase) && letters.get(at + 1).is_some_and(|next| next.is_lowercase());
        let is_hump =
            letter.is_uppercase() && (follows(char::is_lowercase) || follows(char::is_numeric) || ends_acronym);
        if is_hump || !letter.is_alphanumeric() {
            words.push(String::new());
        }
        if let Some(word) = words.last_mut().filter(|_| letter.is_alphanumeric()) {
            word.extend(letter.to_lowercase());
        }
    }
    words.retain(|word| !word.is_empty());
    words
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
    name.len() >= 7 && words(name).iter().filter(|word| word.len() > 1).count() > 1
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
