//! One `.reqif` file as its objects and relations, which still name each other by `IDENTIFIER`.

use quick_xml::escape;
use quick_xml::events::{BytesStart, Event};
use rustc_hash::FxHashMap;

use crate::needs::read::excerpt::SourceText;
use crate::needs::{Location, Name, Spliced};
use crate::source::search::lists;
use crate::source::{Gap, text};

const BLOCKS: &str = "p div br li tr ul ol table pre blockquote hr dt dd h1 h2 h3 h4 h5 h6";

#[derive(Default)]
pub struct ReqIfContent {
    pub created: String,
    /// The `LONG-NAME` of each type, attribute and enumeration value.
    pub names: FxHashMap<Name, String>,
    pub objects: Vec<SpecObject>,
    /// Each with the defaults of its attributes as its values.
    pub types: Vec<SpecObject>,
    pub relations: Vec<SpecRelation>,
    /// For each object, the name of the specification that lists it.
    pub modules: FxHashMap<Name, Name>,
}

#[derive(Default)]
pub struct SpecObject {
    pub identifier: Name,
    pub kind: Name,
    pub place: Location,
    pub last_line: u32,
    pub values: Vec<SpecValue>,
    /// Its own `LONG-NAME` and `DESC`, which some tools fill in place of attributes.
    pub labels: [Spliced; 2],
}

#[derive(Default)]
pub struct SpecValue {
    pub definition: Name,
    pub text: Spliced,
    /// The values of an enumeration.
    pub choices: Vec<Name>,
    pub line: u32,
}

#[derive(Default)]
pub struct SpecRelation {
    pub kind: Name,
    /// The source and the target.
    pub ends: [Name; 2],
}

/// The element whose children are being read.
enum OpenElement {
    Object(SpecObject),
    Relation(SpecRelation),
    Specification(Name),
    Other,
}

struct XmlWalk<'s, 't> {
    source: &'s SourceText<'t>,
    content: ReqIfContent,
    open: OpenElement,
    is_in_target: bool,
    /// The text since the last tag.
    characters: String,
    /// What `THE-VALUE` holds so far, if that is open.
    xhtml: Option<Spliced>,
}

/// What stands before a fault is kept.
pub fn parse(source: &SourceText) -> (ReqIfContent, Option<Gap>) {
    let mut walk = XmlWalk {
        source,
        content: ReqIfContent::default(),
        open: OpenElement::Other,
        is_in_target: false,
        characters: String::new(),
        xhtml: None,
    };
    let mut reader = quick_xml::Reader::from_str(source.text);
    reader.config_mut().expand_empty_elements = true;
    let (mut depth, mut has_root) = (0_usize, false);
    let position = |offset: u64| source.text.floor_char_boundary(offset as usize);
    let fault = loop {
        let start = position(reader.buffer_position());
        let event = reader.read_event();
        let end = position(reader.buffer_position());
        match event {
            Ok(Event::Start(tag)) if depth == 0 && tag.local_name().as_ref() != "REQ-IF" => {
                break Some((start, "the root element is not `REQ-IF`".into()));
            }
            Ok(Event::Start(tag)) => {
                (depth, has_root) = (depth + 1, true);
                walk.start(&tag, start, end);
            }
            Ok(Event::End(tag)) => {
                depth = depth.saturating_sub(1);
                walk.end(tag.local_name().as_ref(), start);
            }
            Ok(Event::Text(_)) => walk.text(&source.text[start..end], start, true),
            Ok(Event::CData(data)) => walk.text(&data, start + "<![CDATA[".len(), true),
            Ok(Event::GeneralRef(_)) => walk.text(&unescaped(&source.text[start..end]), start, false),
            Ok(Event::Eof) if !has_root => break Some((0, "there is no element `REQ-IF`".into())),
            Ok(Event::Eof) => {
                break (depth > 0).then(|| (source.text.trim_end().len(), "the XML ends too early".into()));
            }
            Ok(_) => {}
            Err(error) => {
                break Some((
                    position(reader.error_position()),
                    format!("not valid XML ({})", text::shorten(&error.to_string(), 120)),
                ));
            }
        }
    };
    (walk.content, fault.map(|(offset, cause): (usize, String)| source.malformed(offset, &cause)))
}

/// Some tools write the `&nbsp;` of HTML, which XML does not have.
fn unescaped(written: &str) -> String {
    let entity = |name: &str| escape::resolve_predefined_entity(name).or((name == "nbsp").then_some("\u{a0}"));
    escape::unescape_with(written, entity).map_or_else(|_| written.to_owned(), String::from)
}

fn attribute(tag: &BytesStart, name: &str) -> Option<String> {
    Some(unescaped(&tag.try_get_attribute(name).ok()??.value))
}

impl XmlWalk<'_, '_> {
    fn value(&mut self) -> Option<&mut SpecValue> {
        if let OpenElement::Object(object) = &mut self.open { object.values.last_mut() } else { None }
    }

    fn start(&mut self, tag: &BytesStart, start: usize, end: usize) {
        let (source, name) = (self.source, tag.local_name());
        let name: &str = name.as_ref();
        if self.xhtml.is_some() {
            return self.markup(name, start);
        }
        self.characters.clear();
        let (identifier, long_name) = (attribute(tag, "IDENTIFIER").map(Name::from), attribute(tag, "LONG-NAME"));
        let written = |name: &str| {
            let from = source.text[start..end].find(name).map_or(end, |at| start + at + name.len());
            source.found(&attribute(tag, name).unwrap_or_default(), from..end)
        };
        match (name, &mut self.open) {
            ("SPEC-OBJECT" | "SPEC-OBJECT-TYPE", _) => {
                let identifier = identifier.clone().unwrap_or_default();
                let labels = ["LONG-NAME", "DESC"].map(written);
                self.open = OpenElement::Object(SpecObject {
                    identifier,
                    labels,
                    place: source.place(start),
                    ..SpecObject::default()
                });
            }
            ("SPEC-RELATION", _) => self.open = OpenElement::Relation(SpecRelation::default()),
            ("SPECIFICATION", _) => {
                self.open = OpenElement::Specification(long_name.as_deref().unwrap_or_default().into())
            }
            ("SOURCE" | "TARGET", _) => self.is_in_target = name == "TARGET",
            ("THE-VALUE", _) => self.xhtml = Some(Spliced::default()),
            (_, OpenElement::Object(object)) if name.starts_with("ATTRIBUTE-VALUE-") => {
                object.values.push(SpecValue {
                    text: written("THE-VALUE"),
                    line: source.line(start),
                    ..SpecValue::default()
                });
            }
            _ => {}
        }
        self.content.names.extend(identifier.zip(long_name));
    }

    fn end(&mut self, name: &str, start: usize) {
        if let Some(text) = self.xhtml.take_if(|_| name == "THE-VALUE") {
            return self.value().into_iter().for_each(|value| value.text = text.clone());
        } else if self.xhtml.is_some() {
            return self.markup(name, start);
        }
        let named = Name::from(self.characters.trim());
        match (name, &mut self.open) {
            ("CREATION-TIME", _) => self.content.created = named.into(),
            ("SPEC-OBJECT-TYPE-REF", OpenElement::Object(object)) => object.kind = named,
            ("SPEC-RELATION-TYPE-REF", OpenElement::Relation(relation)) => relation.kind = named,
            ("SPEC-OBJECT-REF", OpenElement::Relation(relation)) => {
                relation.ends[usize::from(self.is_in_target)] = named
            }
            ("SPEC-OBJECT-REF", OpenElement::Specification(module)) => {
                drop(self.content.modules.insert(named, module.clone()))
            }
            ("ENUM-VALUE-REF", _) => self.value().into_iter().for_each(|value| value.choices.push(named.clone())),
            ("SPEC-OBJECT" | "SPEC-OBJECT-TYPE" | "SPEC-RELATION" | "SPECIFICATION", open) => {
                match std::mem::replace(open, OpenElement::Other) {
                    OpenElement::Object(object) if name == "SPEC-OBJECT" => {
                        self.content.objects.push(SpecObject { last_line: self.source.line(start), ..object })
                    }
                    OpenElement::Object(defaults) => self.content.types.push(defaults),
                    OpenElement::Relation(relation) => self.content.relations.push(relation),
                    _ => {}
                }
            }
            _ if name.starts_with("ATTRIBUTE-DEFINITION-") && name.ends_with("-REF") => {
                self.value().into_iter().for_each(|value| value.definition = named.clone());
            }
            _ => {}
        }
    }

    /// Keeps the blocks and the cells of XHTML apart.
    fn markup(&mut self, name: &str, offset: usize) {
        let Some(text) = self.xhtml.as_mut().filter(|text| !text.text.is_empty() && !text.text.ends_with('\n')) else {
            return;
        };
        if lists(BLOCKS, name) {
            text.append(&self.source.stand_in(if name == "br" { "\n" } else { "\n\n" }, offset));
        } else if lists("td th", name) && !text.text.ends_with(' ') {
            text.append(&self.source.stand_in(" ", offset));
        }
    }

    /// With `is_verbatim`, the file has `characters` at `offset` just so.
    fn text(&mut self, characters: &str, offset: usize, is_verbatim: bool) {
        let Some(text) = &mut self.xhtml else { return self.characters.push_str(characters) };
        if !is_verbatim {
            return text.append(&self.source.stand_in(&characters.replace('\u{a0}', " "), offset));
        }
        // The line breaks and the indentation of the XML are one space to a reader.
        let mut start = offset;
        for line in characters.split_inclusive('\n') {
            let from = start + line.len() - line.trim_ascii_start().len();
            let to = from + line.trim_ascii().len();
            for (is_spaced, bytes) in [(from > start, from..to), (to < start + line.len(), to..to)] {
                if is_spaced && !text.text.is_empty() && !text.text.ends_with([' ', '\n']) {
                    text.append(&self.source.stand_in(" ", bytes.start));
                }
                text.append(&self.source.copy(bytes));
            }
            start += line.len();
        }
    }
}
