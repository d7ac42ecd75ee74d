//! One `.sdoc` file. Its grammar is not needed to read it.

use std::ops::Range;

use crate::code::markers::{CodeTie, TiedPart};
use crate::needs::read::excerpt::SourceText;
use crate::needs::read::plain::ParsedFile;
use crate::needs::{Citation, CitationKind, Name, Need};
use crate::source::path;
use crate::source::search::{Pattern, compile};

pub type SdocFile = ParsedFile<SdocNames>;

/// What can be followed only once all documents are read.
#[derive(Default)]
pub struct SdocNames {
    /// Each `Child` relation, with its link type.
    pub children: Vec<(String, Citation)>,
    /// Each machine ID with the ID of its need.
    pub mids: Vec<(Name, Name)>,
    /// What a `[LINK]` may name that is no need.
    pub anchors: Vec<Name>,
    pub included: Vec<String>,
}

/// Names, each with the bytes of its value.
type SdocFields<'t> = Vec<(&'t str, Range<usize>)>;

#[derive(Default)]
struct SdocNode<'t> {
    tag: &'t str,
    bytes: Range<usize>,
    fields: SdocFields<'t>,
    relations: Vec<SdocFields<'t>>,
}

/// The paths in `File` relations start at `root`.
pub fn document(source: &SourceText, root: &str) -> SdocFile {
    let mut parsed = SdocFile::default();
    let nodes = nodes(source, &mut parsed);
    if nodes.first().is_none_or(|node| node.tag != "DOCUMENT") {
        parsed.refuse(source.malformed(0, "the file does not start with `[DOCUMENT]`"));
    }
    let links_by_mid = nodes.iter().any(|node| value(source, &node.fields, "RELATION_FIELD") == Some("MID"));
    for node in &nodes {
        let field = |name| value(source, &node.fields, name);
        let id = field("UID").or(field("MID").filter(|_| links_by_mid && !["TEXT", "SECTION"].contains(&node.tag)));
        let id = id.filter(|_| !["DOCUMENT", "GRAMMAR"].contains(&node.tag));
        match id {
            Some(id) => {
                let need = need(source, node, id, root, &mut parsed);
                parsed.needs.push(need);
                parsed.extra.mids.extend(field("MID").map(|mid| (mid.into(), id.into())));
            }
            None => parsed.extra.anchors.extend(["UID", "MID"].into_iter().filter_map(field).map(Name::from)),
        }
        if let Some(file) = field("FILE").filter(|_| node.tag == "DOCUMENT_FROM_FILE") {
            let file = path::join(path::parent(&source.file), file);
            parsed.citations.push(source.citation(
                CitationKind::Source { exists: true },
                &file,
                None,
                node.bytes.start,
            ));
            parsed.extra.included.push(file);
        }
        add_mentions(source, node.bytes.clone(), id, &mut parsed);
    }
    parsed
}

fn value<'t>(source: &SourceText<'t>, fields: &SdocFields, name: &str) -> Option<&'t str> {
    let (_, bytes) = fields.iter().find(|(known, _)| *known == name)?;
    Some(source.text[bytes.clone()].trim()).filter(|text| !text.is_empty())
}

fn is_name(word: &str) -> bool {
    word.starts_with(char::is_uppercase) && word.chars().all(|letter| letter.is_alphanumeric() || "_-".contains(letter))
}

fn nodes<'t>(source: &SourceText<'t>, parsed: &mut SdocFile) -> Vec<SdocNode<'t>> {
    let (mut nodes, mut lines, mut is_open) = (Vec::<SdocNode>::new(), source.lines(), false);
    while let Some((start, line)) = lines.next() {
        let mut end = start + line.len();
        let tag =
            line.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')).map(|tag| tag.trim_matches(['[', ']']));
        // Releases before 2024 have blocks of prose in place of `[TEXT]`.
        if tag == Some("FREETEXT") {
            lines.find(|(_, line)| *line == "[/FREETEXT]");
        } else if let Some(tag) = tag.filter(|tag| is_name(tag.trim_start_matches('/'))) {
            is_open = !tag.starts_with('/');
            nodes.extend(is_open.then(|| SdocNode { tag, bytes: start..end, ..SdocNode::default() }));
        } else if !line.is_empty() {
            let node = nodes.last_mut().filter(|_| is_open);
            let is_header = node.as_ref().is_some_and(|node| ["DOCUMENT", "GRAMMAR"].contains(&node.tag));
            let field = line.trim_start_matches(['-', ' ']).split_once(':').filter(|(name, _)| is_name(name));
            let Some((node, (name, rest))) = node.zip(field) else {
                if !is_header {
                    parsed.refuse(
                        source.malformed(start, "this line is neither a `[TAG]` nor a `NAME: value` below one"),
                    );
                }
                continue;
            };
            let mut bytes = end - rest.trim_start().len()..end;
            if rest.trim_start() == ">>>" {
                let closing = lines.find(|(_, line)| *line == "<<<").map(|(closing, _)| closing);
                if closing.is_none() {
                    parsed.refuse(source.malformed(start, "no line `<<<` closes this text"));
                }
                bytes = end..closing.unwrap_or(source.text.len());
                end = bytes.end;
            }
            node.bytes.end = end;
            match (line.as_bytes()[0], node.relations.last_mut()) {
                (b'-', _) => node.relations.push(vec![(name, bytes)]),
                (b' ', Some(relation)) => relation.push((name, bytes)),
                _ => node.fields.push((name, bytes)),
            }
        }
    }
    nodes
}

fn need(source: &SourceText, node: &SdocNode, id: &str, root: &str, parsed: &mut SdocFile) -> Need {
    let mut need = source.need(id, &node.tag.to_lowercase(), node.bytes.start);
    need.last_line = Some(source.line(node.bytes.end));
    let content =
        ["STATEMENT", "DESCRIPTION", "CONTENT"].into_iter().find(|name| value(source, &node.fields, name).is_some());
    for (name, bytes) in &node.fields {
        let text = source.copy(bytes.clone());
        match *name {
            // These say where the node stands, and not what it says.
            "UID" | "MID" | "LEVEL" | "PREFIX" | "REQ_PREFIX" | "HASH" => {}
            "TITLE" => need.set_title(&text),
            _ if Some(*name) == content => need.set_content(&text),
            _ => need.add_field(name, &text),
        }
    }
    for relation in &node.relations {
        let field = |name| value(source, relation, name);
        let target = relation.iter().find(|(name, _)| ["VALUE", "PATH"].contains(name));
        let Some((at, target)) = target.map(|(_, bytes)| (bytes.start, &source.text[bytes.clone()])) else {
            parsed.refuse(source.malformed(relation[0].1.start, "this relation has no `VALUE`"));
            continue;
        };
        let (kind, cited) =
            (field("ROLE").unwrap_or("parent"), |kind, target| source.citation(kind, target, Some(id.into()), at));
        match field("TYPE") {
            Some("Parent") => need.add_link(kind, target, None),
            Some("Child") => parsed.extra.children.push((kind.to_owned(), cited(CitationKind::Reference, target))),
            Some("File") => {
                let lines = field("LINE_RANGE").and_then(|range| range.split_once(','));
                let lines = lines.and_then(|(first, last)| {
                    Some(TiedPart::Lines(first.trim().parse().ok()?, last.trim().parse().ok()?))
                });
                let symbol = ["FUNCTION", "CLASS", "ID"]
                    .into_iter()
                    .find_map(field)
                    .map(|name| TiedPart::Symbol(name.to_owned()));
                let file = path::join(root, target);
                parsed.citations.push(source.citation(CitationKind::Source { exists: true }, &file, None, at));
                need.code.push(CodeTie { file: Some(file.into()), part: symbol.or(lines).unwrap_or(TiedPart::File) });
            }
            Some("BibRef") => {}
            _ => parsed.refuse(source.malformed(at, "the `TYPE` of this relation is not `Parent`, `Child` or `File`")),
        }
    }
    need
}

/// Adds each `[LINK: UID]` and `[ANCHOR: UID, title]`. StrictDoc takes none for one that stands in a literal.
fn add_mentions(source: &SourceText, bytes: Range<usize>, holder: Option<&str>, parsed: &mut SdocFile) {
    static MENTION: Pattern = Pattern::new(|| compile(r"\[(LINK|ANCHOR): ([^\],\n]+)[\],]"));
    for found in MENTION.captures_iter(&source.text[bytes.clone()]) {
        let (at, [kind, name]) = (bytes.start + found.get_match().start(), found.extract().1);
        match kind {
            "ANCHOR" => parsed.extra.anchors.push(name.into()),
            _ if source.text[..at].ends_with('`') => {}
            _ => parsed.citations.push(source.citation(CitationKind::Reference, name, holder.map(Name::from), at)),
        }
    }
}
