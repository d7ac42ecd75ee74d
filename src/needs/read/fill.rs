//! Puts what a format calls the parts of a need into the need model.

use crate::needs::{Field, Link, Name, Need, Spliced};
use crate::source::search::lists;

/// The keys that every need has in a needs.json.
const BUILT_IN: &str = "id type title content docname doctype lineno is_external parts parent_needs";

/// The name of a field or a link type as settings and JSON have it: `Safety Level` is `safety_level`.
pub fn key(name: &str) -> Name {
    let words: Vec<&str> = name.split(|sign: char| !sign.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
    let key = words.join("_").to_lowercase();
    if key.is_empty() || lists(BUILT_IN, &key) { format!("custom_{key}").into() } else { key.into() }
}

impl Need {
    pub(super) fn set_title(&mut self, title: &Spliced) {
        let title = title.trimmed();
        if !title.text.is_empty() {
            self.title = title.text.clone();
            self.show("title", title);
        }
    }

    pub(super) fn set_content(&mut self, content: &Spliced) {
        let content = content.trimmed();
        if !content.text.is_empty() {
            (self.content, self.content_line) = (content.text.clone(), content.first_line_if_unbroken());
            self.show("content", content);
        }
    }

    /// A field that comes again gains a paragraph.
    pub(super) fn add_field(&mut self, name: &str, value: &Spliced) {
        let (name, mut value) = (key(name), value.trimmed());
        match name.as_str() {
            _ if value.text.is_empty() => {}
            "status" => self.status = Some(value.text.into()),
            "tags" => {
                self.tags.extend(value.text.split(',').map(str::trim).filter(|tag| !tag.is_empty()).map(Name::from))
            }
            _ => {
                if let Some(mut earlier) = self.shown(&name).cloned() {
                    earlier.add_paragraph(&value);
                    value = earlier.trimmed();
                    self.fields.retain(|field| field.name != name);
                }
                let line = value.source_of(0).map(|(place, _)| place.line);
                self.fields.push(Field { name: name.clone(), value: value.text.clone().into(), line });
                self.show(&name, value);
            }
        }
    }

    /// With a `version`, the link is pinned to that version of its target.
    pub(super) fn add_link(&mut self, kind: &str, target: &str, version: Option<&str>) {
        let written = version.map_or_else(|| target.into(), |version| format!("{target}[version=={version}]").into());
        self.links.push(Link { kind: key(kind), written });
    }
}
