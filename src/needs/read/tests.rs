//! Properties of the readers of plain formats, over seeded random input.

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use super::{READERS, with};
use crate::needs::NeedSet;
use crate::project::settings::projects::Projects;
use crate::source::Snapshot;

/// The ID of a need, and its text as lines of words.
type Item = (String, Vec<String>);

/// Writes an item from its ID, its lines and the ID of its parent.
type ItemWriter<'a> = &'a dyn Fn(&str, &[String], Option<&str>) -> String;

/// Each file by its path and its text.
type Files = Vec<(String, String)>;

/// The files in which each format has `items`, each but the first depending on the one before, and the prefix of their IDs.
fn written(items: &[Item]) -> [(Files, &'static str); 5] {
    let each = |write: ItemWriter| {
        let parents = [None].into_iter().chain(items.iter().map(|(id, _)| Some(id.as_str())));
        Vec::from_iter(items.iter().zip(parents).map(|((id, lines), parent)| write(id, lines, parent)))
    };
    let link = |parent: Option<&str>, before: &str, after: &str| {
        parent.map(|id| format!("{before}{id}{after}")).unwrap_or_default()
    };
    let sdoc = each(&|id, lines, parent| {
        format!(
            "\n[R]\nUID: {id}\nSTATEMENT: >>>\n{}\n<<<\n{}",
            lines.join("\n"),
            link(parent, "RELATIONS:\n- TYPE: Parent\n  VALUE: ", "\n")
        )
    });
    let yaml =
        each(&|_, lines, parent| format!("links: [{}]\ntext: >\n  {}\n", link(parent, "", ""), lines.join("\n  ")));
    let markdown = each(&|id, lines, parent| {
        format!("# T\n`req~{id}~1`\n\n{}\n\n{}", lines.join("\n"), link(parent, "Covers:\n* req~", "~1\n"))
    });
    let trlc = each(&|id, lines, parent| {
        format!("T {id} {{ text = '''{}''' {}}}\n", lines.join("\n    "), link(parent, "from = [", "]"))
    });
    let reqif = each(&|id, lines, parent| {
        let text = quick_xml::escape::escape(lines.join("\n")).replace('\n', "<br/>\n");
        let source =
            format!("<SPEC-RELATION><SOURCE><SPEC-OBJECT-REF>{id}</SPEC-OBJECT-REF></SOURCE><TARGET><SPEC-OBJECT-REF>");
        format!(
            "<SPEC-OBJECT IDENTIFIER=\"{id}\"><ATTRIBUTE-VALUE-XHTML><ATTRIBUTE-DEFINITION-XHTML-REF>ReqIF.Text</ATTRIBUTE-DEFINITION-XHTML-REF>\
             <THE-VALUE>{text}</THE-VALUE></ATTRIBUTE-VALUE-XHTML></SPEC-OBJECT>{}\n",
            link(parent, &source, "</SPEC-OBJECT-REF></TARGET></SPEC-RELATION>")
        )
    });
    let one = |file: &str, start: &str, parts: Vec<String>, end: &str| {
        vec![(file.to_owned(), format!("{start}{}{end}", parts.concat()))]
    };
    let items = items.iter().zip(yaml).map(|((id, _), text)| (format!("{id}.yml"), text));
    [
        (one("a.sdoc", "[DOCUMENT]\nTITLE: T\n", sdoc, ""), ""),
        (items.chain([(".doorstop.yml".into(), "settings: {prefix: N}\n".into())]).collect(), ""),
        (one("a.md", "", markdown, ""), "req~"),
        (one("a.trlc", "package P\n", trlc, ""), "P."),
        (one("a.reqif", "<REQ-IF>\n", reqif, "</REQ-IF>"), ""),
    ]
}

fn read(files: &[(String, String)]) -> NeedSet {
    let files: Vec<(&str, &str)> = files.iter().map(|(file, text)| (file.as_str(), text.as_str())).collect();
    with(READERS, &Snapshot::in_memory(&files), &Projects::default()).unwrap()
}

fn items() -> impl Strategy<Value = Vec<Item>> {
    let lines = prop::collection::vec("[a-zé][a-z0-9]{0,5}( [a-z0-9°{}\\[\\]<>&\"/:=@-]{1,6}){0,4}", 1..4);
    prop::collection::vec(lines, 1..5)
        .prop_map(|texts| (1..).zip(texts).map(|(number, lines)| (format!("N{number}"), lines)).collect())
}

proptest! {
    #![proptest_config(Config { cases: 128, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn what_is_written_is_read_back_with_its_lines(items in items()) {
        for (files, prefix) in written(&items) {
            let set = read(&files);
            prop_assert_eq!((set.needs.len(), &set.gaps[..]), (items.len(), &[][..]), "{:?}", files);
            for (position, (need, (id, lines))) in set.needs.iter().zip(&items).enumerate() {
                prop_assert_eq!(need.id.as_str(), format!("{prefix}{id}"));
                prop_assert_eq!(need.links.first().and_then(|link| set.target_of(link, 0)), position.checked_sub(1));
                prop_assert_eq!(crate::source::text::collapse(&need.content), lines.join(" "));
                let (shown, text) = (need.spliced("content"), &files.iter().find(|(file, _)| **file == *need.place.file).unwrap().1);
                for (offset, digit) in shown.text.char_indices().filter(|(_, letter)| letter.is_ascii_digit()) {
                    let (place, from_end) = shown.source_of(offset).unwrap();
                    let line = text.lines().nth(place.line as usize - 1).unwrap().trim_end();
                    prop_assert!(line[line.len() - from_end..].starts_with(digit), "{:?} at {} of {:?}", digit, offset, files);
                }
            }
        }
    }

    #[test]
    fn a_damaged_file_gives_needs_that_lie_inside_it(items in items(), cut in any::<(prop::sample::Index, u8)>(), noise in "[\\[\\]{}<>\"'~:=&#\n é/*-]{0,4}") {
        for (mut files, _) in written(&items) {
            let text = &mut files[0].1;
            let start = text.floor_char_boundary(cut.0.index(text.len()));
            text.replace_range(start..text.floor_char_boundary(start + usize::from(cut.1 % 32)), &noise);
            let lines = text.split('\n').count() as u32;
            for need in read(&files).needs.iter().filter(|need| *need.place.file == files[0].0) {
                let ranges = need.other_sources().map(|(_, lines)| lines).chain([need.lines()]);
                prop_assert!(ranges.into_iter().all(|range| *range.start() >= 1 && *range.end() <= lines), "{:?}", files);
            }
        }
    }
}
