//! Values in code and configuration: what they are assigned to, the record that they belong to, and what encloses them.

use std::ops::Range;
use std::sync::Arc;

use super::{Handling, Holding, PlaceKind, Sought, Surroundings, prose};
use crate::source::search::{Pattern, compile, group, is_word, lists};
use crate::syntax::outline::Lines;
use crate::syntax::value::{Quantity, literals};
use crate::syntax::{SourceFile, Span, lexer};

/// Keys that say nothing themselves. The record that they stand in, or what encloses them, has the name.
const VALUE_KEYS: &str = "default value val initial init defaultvalue default_value const return";
const BOUND_KEYS: &str = "min max minimum maximum";
const MOST_RECORD_LINES: u32 = 15;
const MOST_LINES_TO_PARENT: u32 = 600;
/// A comment covers this many statements below it, up to an empty line.
const PARAGRAPH: u32 = 4;

/// A name, the sign that gives it a value or compares it with one, and any wrappers such as `Duration::from_secs(`.
static NAMED: Pattern = Pattern::new(|| {
    compile(
        r#"(?x-u) (?: \#\s*define \s+ (?<macro>\w+) \s | \b(?:set|SET)\( \s* (?<variable>\w+) \s
            | (?<name>[A-Za-z_][\w-]*) (?:\(\))? ["'\]\)]* (?: :\ [\w<>:&\[\]|.\ ]+? | \ (?:u?int\d*|float\d+|time\.Duration) )? \s* (?<sign> [=!]== | [=!<>:?]= | [=<>:{] ) )
        \s* (?: (?:new\ )? [\w:.<>!]* [({] \s* | \([\w\ ]+\) \s* )*
        (?: (?:days|hours|minutes|(?:milli|micro)?seconds) = )? ["']? $"#,
    )
});
static RECORD_KEY: Pattern = Pattern::new(|| {
    compile(r#"(?-u)(?<key>\w+)["']?\s*[:=]\s*(?u:["'](?<quoted>[^"'\n]*)|(?<plain>[^\s"',][^,\n]*))"#)
});

/// Whether a line of a page is a sample of code.
pub(super) fn looks_like_code(line: &str) -> bool {
    static CODE: Pattern = Pattern::new(|| {
        compile(r#"(?-u)^\s*(?:\#define |[\w.\[\]>:<-]+(?: [\w:]+){0,3} ?= ?[\w"']|"\w+": |[\w.:>-]+\((?u:.)*\);)"#)
    });
    CODE.is_match(line)
}

/// The values on a line: in its code, then in its comment.
pub(super) fn on_line(file: &Arc<SourceFile>, line: u32, sought: Sought) -> Vec<Holding> {
    let (bytes, (code, comment)) = (file.line_bytes(line), split(file, line));
    let mut found = Vec::new();
    for (mut span, mut quantity) in sought.find(&file.text()[code.clone()], |text| literals(text, "")) {
        let (before, after) =
            (&file.text()[code.start..code.start + span.start], &file.text()[code.start + span.end..code.end]);
        if is_mask(before, after)
            || is_pure_specifier(file, before, after)
            || quantity.is_some() && is_part_of_word(before, after)
            || message_around(file, &code, &span).is_some()
        {
            continue;
        }
        span.start -= usize::from(before.ends_with('-') && quantity.as_ref().is_some_and(|found| found.number < 0.0));
        let around = surroundings(file, line, &before[..span.start], after, quantity.as_mut());
        let span = Span { file: file.clone(), bytes: code.start + span.start..code.start + span.end };
        found.push(Holding { text: span.text().to_owned(), span, quantity, kind: PlaceKind::Constant, around });
    }
    let quotes = file.text()[code.clone()].match_indices('"').map(|(at, _)| at + 1..at + 1).step_by(2);
    let messages = quotes.filter_map(|start| message_around(file, &code, &start));
    for text in messages.chain([comment]).filter(|text| !text.is_empty()) {
        for mut holding in prose::in_text(file, text.clone(), sought) {
            // A comment on a line of its own is about the code that follows it.
            let is_alone = file.text()[code.clone()].trim().is_empty();
            let next = (line + 1..line + PARAGRAPH).map(|below| code_of(file, below)).find(|code| !code.is_empty());
            holding.around.parent = if is_alone {
                next.unwrap_or_default()
            } else {
                &file.text()[bytes.start..text.start.max(bytes.start)]
            }
            .to_owned();
            holding.around.outer =
                [comments_on(file, comment_above(file, line)), ancestors(file, line).join("\n")].join("\n");
            found.push(holding);
        }
    }
    found
}

/// The bytes of the code and of the comment on a line.
fn split(file: &SourceFile, line: u32) -> (Range<usize>, Range<usize>) {
    let bytes = file.line_bytes(line);
    let regions = &file.regions()[file.regions().partition_point(|region| region.bytes.end <= bytes.start)..];
    let is_remark =
        |region: &&lexer::Region| region.is_comment || file.text()[region.bytes.clone()].starts_with("\"\"\"");
    let Some(remark) = regions.iter().take_while(|region| region.bytes.start < bytes.end).find(is_remark) else {
        return (bytes.clone(), bytes.end..bytes.end);
    };
    let comment = remark.bytes.start.max(bytes.start)..remark.bytes.end.min(bytes.end);
    // An argument may have its name before it: `/* retries */ 3`.
    let is_leading = !file.text()[comment.end..bytes.end].trim_matches([' ', ',', ';', ')']).is_empty();
    (if is_leading { bytes } else { bytes.start..comment.start }, comment)
}

fn code_of(file: &SourceFile, line: u32) -> &str {
    file.text()[split(file, line).0].trim()
}

/// The string of several words that holds `span`, which counts from the start of `code`.
fn message_around(file: &SourceFile, code: &Range<usize>, span: &Range<usize>) -> Option<Range<usize>> {
    let text = &file.text()[code.clone()];
    let start = text[..span.start].rfind('"').filter(|_| text[..span.start].matches('"').count() % 2 == 1)? + 1;
    let end = text[span.start..].find('"').map_or(text.len(), |end| span.start + end);
    (text[start..end].split_whitespace().count() > 2).then_some(code.start + start..code.start + end)
}

/// Whether the number is the `= 0` that marks a method of C++ as abstract.
fn is_pure_specifier(file: &SourceFile, before: &str, after: &str) -> bool {
    static DECLARATOR: Pattern = Pattern::new(|| compile(r"(?-u)(?:\)|\b(?:const|noexcept|override|final))[ &]*= *$"));
    after.starts_with(';') && DECLARATOR.is_match(before) && file.text().contains("virtual ")
}

fn is_mask(before: &str, after: &str) -> bool {
    let (before, after) = (before.trim_end_matches([' ', '(']), after.trim_start());
    let is_bitwise = |sign: &&str| before.ends_with(*sign) && !before.ends_with("&&") && !before.ends_with("||");
    ["&", "|", "^", "~", "&=", "|=", "^=", ">>"].iter().any(is_bitwise)
        || ["& ", "| ", "^ "].iter().any(|sign| after.starts_with(sign))
}

/// As in a version, an address, a date or a format: `1.30.2`, `utf-8`, `%5d`.
fn is_part_of_word(before: &str, after: &str) -> bool {
    let joins = |rest: Option<&str>| rest.is_some_and(|rest| rest.ends_with(char::is_alphanumeric));
    joins(before.strip_suffix(['.', '-', '/']))
        || before.ends_with('%')
        || after.strip_prefix(['.', '-']).is_some_and(|rest| rest.starts_with(char::is_numeric))
}

/// Reads what names a value between `before` and `after`, and gives `quantity` the unit that this implies.
fn surroundings(
    file: &SourceFile,
    line: u32,
    before: &str,
    after: &str,
    quantity: Option<&mut Quantity>,
) -> Surroundings {
    let parents = ancestors(file, line);
    let (own, above) = (&file.text()[split(file, line).1], comment_above(file, line));
    // A value on a line of its own continues the statement or the call above.
    let previous = code_of(file, line - 1).trim_end_matches([' ', '\\']);
    let continues = before.trim().is_empty() && (previous.ends_with(['=', '(']) || previous.starts_with("#define"));
    let statement = if continues { format!("{previous} ") } else { before.to_owned() };
    let mut around = naming(&statement, after);
    around.comment = format!("{own}\n{}", comments_on(file, above.clone()));
    around.comment_lines = above;
    let mut units = vec![around.name.clone()];
    let key = around.name.to_lowercase();
    if lists(VALUE_KEYS, &key) || lists(BOUND_KEYS, &key) {
        units = name_by_record(file, line, parents.first().copied().unwrap_or_default(), &mut around);
        around.handling = if lists(BOUND_KEYS, &key) { Handling::Calculates } else { Handling::Defines };
    } else if before.trim().is_empty() && !continues {
        let arguments = (line.saturating_sub(PARAGRAPH)..line).rev().map(|above| code_of(file, above));
        around.parent = Vec::from_iter(arguments.take_while(|code| code.ends_with(','))).join("\n");
    } else if !file.role().is_source_code() {
        around.parent = parents.first().copied().unwrap_or_default().to_owned();
    }
    let paragraph =
        (line.saturating_sub(PARAGRAPH)..line).rev().take_while(|above| !file.line(*above).trim().is_empty());
    let remark =
        paragraph.into_iter().find(|above| code_of(file, *above).is_empty()).map(|last| comment_above(file, last + 1));
    around.outer += &format!("\n{}\n{}", comments_on(file, remark.unwrap_or_default()), parents.join("\n"));
    if let Some(quantity) = quantity {
        // Where a line has several numbers, its comment does not say which one it describes.
        let is_alone = std::cell::LazyCell::new(|| literals(code_of(file, line), "").len() == 1);
        let comments = around.comment.lines().filter(|comment| !comment.is_empty() && *is_alone);
        let comments = comments.map(|comment| comment.trim_matches([' ', '/', '*', '#', '!', '<', '.']));
        units.iter().map(String::as_str).chain(comments).for_each(|text| quantity.adopt_unit_from(text));
    }
    around
}

/// What the statement itself says about the value between `before` and `after`.
fn naming(before: &str, after: &str) -> Surroundings {
    static OPERAND: Pattern = Pattern::new(|| compile(r"(?-u)^\s*[=!<>]=?\s*(?:\w+(?:\.|->))*([A-Za-z_]\w*)"));
    let clause = ["&&", "||", "; ", " and ", " or ", " ? ", ") {"]
        .iter()
        .fold(before, |rest, end| if rest.contains(end) { rest.rsplit(end).next().unwrap_or(rest) } else { rest });
    let is_operand = ["+", "-", "*", "/", "%", "+=", "-=", "*=", "/=", "<<"].iter().any(|sign| {
        clause.trim_end().strip_suffix(sign).is_some_and(|rest| !rest.trim().is_empty()) && clause.ends_with(' ')
    });
    let (name, handling) = match (NAMED.captures(clause), OPERAND.captures(after)) {
        (Some(found), _) => {
            let compares = ["==", "!=", "===", "!==", "<", ">", "<=", ">="].contains(&group(&found, "sign"));
            (
                ["macro", "variable", "name"].map(|name| group(&found, name)).concat(),
                if compares { Handling::Checks } else { Handling::Defines },
            )
        }
        (None, Some(found)) => (found[1].to_owned(), Handling::Checks),
        (None, None) => {
            let name = last_identifier(clause).to_owned();
            let asserts = ["assert", "expect", "require."].iter().any(|call| clause.to_lowercase().contains(call));
            let handling = if is_operand {
                Handling::Calculates
            } else if asserts {
                Handling::Checks
            } else {
                Handling::Uses
            };
            return Surroundings { name, label: clause.to_owned(), handling, ..Surroundings::default() };
        }
    };
    Surroundings { label: name.clone(), name, outer: before.to_owned(), handling, ..Surroundings::default() }
}

fn last_identifier(code: &str) -> &str {
    code.rsplit(|c| !is_word(c))
        .find(|word| word.starts_with(|c: char| c.is_alphabetic() || c == '_'))
        .unwrap_or_default()
}

/// Names a `default` or `value` by the other keys of its record, or else by `parent`. Returns the texts that may give its unit.
fn name_by_record(file: &SourceFile, line: u32, parent: &str, around: &mut Surroundings) -> Vec<String> {
    let (own, is_inline) =
        (file.line(line), file.line(line).contains(['{', '(']) && RECORD_KEY.find_iter(file.line(line)).count() > 1);
    let is_inside =
        |other: &u32| !is_inline && depth(file.line(*other)) >= depth(own) && !file.line(*other).trim().is_empty();
    let opens_item = |other: &u32| file.line(*other).trim_start().starts_with("- ");
    let above: Vec<u32> = (line.saturating_sub(MOST_RECORD_LINES)..line)
        .rev()
        .take_while(|other| is_inside(other) && !opens_item(&(other + 1)))
        .collect();
    let below = (line + 1..line + MOST_RECORD_LINES).take_while(|other| is_inside(other) && !opens_item(other));
    let (mut names, mut units) = (Vec::new(), Vec::new());
    for text in above.into_iter().rev().chain([line]).chain(below).map(|other| file.line(other).trim()) {
        for entry in RECORD_KEY.captures_iter(text) {
            let (key, value) =
                (entry["key"].to_lowercase(), [group(&entry, "quoted"), group(&entry, "plain")].concat());
            if lists("name key id label title", &key) {
                names.push(value);
            } else if lists("unit units", &key) {
                units.push(value);
            } else if lists("description help doc comment", &key) {
                around.comment += &format!("\n{value}");
            }
        }
        // Kconfig gives its prompt after the type.
        if let Some(prompt) = ["int \"", "hex \"", "prompt \""].iter().find_map(|start| text.strip_prefix(start)) {
            around.comment += &format!("\n{}", prompt.trim_end_matches('"'));
        }
    }
    if names.iter().all(|name| name.contains(' ')) {
        names.insert(0, last_identifier(parent.split('(').next().unwrap_or_default()).to_owned());
    }
    (around.name, around.label) = (names[0].clone(), names.join("\n"));
    units.into_iter().chain(names).collect()
}

/// The indentation, where the dash of a YAML item counts as a part of it.
fn depth(line: &str) -> usize {
    let text = line.trim_start();
    line.len() - text.strip_prefix("- ").unwrap_or(text).len()
}

/// The code of the lines that enclose a line, by indentation, and the header of its table. The nearest comes first.
fn ancestors(file: &SourceFile, line: u32) -> Vec<&str> {
    let (mut inner, mut found) = (depth(file.line(line)), Vec::new());
    let has_tables = !file.role().is_source_code();
    for above in (line.saturating_sub(MOST_LINES_TO_PARENT)..line).rev() {
        let text = file.line(above);
        if has_tables && text.starts_with('[') && text.trim_end().ends_with(']') {
            found.push(text);
            break;
        } else if inner == 0 && !has_tables {
            break;
        } else if depth(text) < inner
            && code_of(file, above).contains(char::is_alphabetic)
            && !lists("public: private: protected:", text.trim())
            && !text.starts_with('#')
        {
            inner = depth(text);
            found.push(code_of(file, above));
        } else if depth(text) < inner && has_tables && text.trim_end().ends_with('{') {
            inner = depth(text);
        }
    }
    found
}

/// The lines directly above `line` that hold a comment and nothing else.
fn comment_above(file: &SourceFile, line: u32) -> Range<u32> {
    const MOST_LINES: u32 = 8;
    let is_comment = |above: &u32| code_of(file, *above).is_empty() && !file.line(*above).trim().is_empty();
    (line.saturating_sub(MOST_LINES)..line).rev().take_while(is_comment).last().unwrap_or(line)..line
}

fn comments_on(file: &SourceFile, lines: Range<u32>) -> String {
    file.text_on(Lines { first: lines.start, last: lines.end.saturating_sub(1) }).to_owned()
}
