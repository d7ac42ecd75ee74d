//! What names a need without linking to it: roles, and the directives that show, draw or extend needs.

use super::Walker;
use crate::needs::read::sphinx::markup::{Directive, InlineRole, MarkupLine};
use crate::needs::read::sphinx::setting;
use crate::needs::{Citation, CitationKind};
use crate::source::Evidence;
use crate::source::search::{Pattern, compile, lists};

/// The directives that select needs.
pub const SELECTING: &str =
    "needarch needbar needextend needextract needflow needgantt needlist needpie needsequence needtable needuml";

impl Walker<'_> {
    /// Notes that `line` names the need or part at `address`.
    pub(super) fn cite(&mut self, kind: CitationKind, address: &str, line: &MarkupLine) {
        let (target, part) = address.split_once('.').map_or((address, None), |(id, part)| (id, Some(part.into())));
        self.note(kind, target, part, line);
    }

    /// Notes that the directive on `line` takes from a file or folder .
    pub(super) fn cite_source(&mut self, line: u32, path: &str, exists: bool) {
        self.note(CitationKind::Source { exists }, path, None, &MarkupLine::new(path, line));
    }

    fn note(&mut self, kind: CitationKind, target: &str, part: Option<crate::needs::Name>, line: &MarkupLine) {
        let place = self.place(line.number);
        let holder = self.open.map(|open| self.page.drafts[open as usize].need.id.clone());
        let evidence = Evidence::new(&place.file, place.line, line.text);
        self.page.citations.push(Citation { kind, target: target.into(), part, holder, project: 0, evidence });
    }

    pub(super) fn role(&mut self, role: &InlineRole) {
        let explicit = role.text.strip_suffix('>').and_then(|text| text.rsplit_once('<'));
        let address = explicit.map_or(role.text.as_str(), |(_, address)| address).trim();
        match role.name.as_str() {
            "need" | "need_incoming" | "need_outgoing" => self.cite(CitationKind::Reference, address, &role.line),
            "ndf" | "need_func" | "need_count" => self.cite_quoted(&role.text, &role.line),
            _ => {}
        }
        if let Some(open) = self.open.filter(|_| role.name == "need") {
            self.page.drafts[open as usize].mentions.push(address.into());
        }
    }

    pub(super) fn cite_selected(&mut self, name: &str, directive: &Directive) {
        for (position, line) in directive.lines.iter().enumerate() {
            let opening = format!("{name}:: {}", line.text);
            let shown = if position == 0 { MarkupLine::new(&opening, line.number) } else { *line };
            let ids = match line.text.trim_start_matches(':').split_once(": ") {
                Some(("root_id" | "start", ids)) => ids,
                _ if position == 0
                    && lists("needextend needextract", name)
                    && !line.text.contains([' ', '"', '\'', '(']) =>
                {
                    line.text.trim_matches(['<', '>'])
                }
                _ => "",
            };
            setting::split(ids).for_each(|id| self.cite(CitationKind::Reference, id, &shown));
            self.cite_quoted(line.text, &shown);
        }
    }

    /// A quoted word may be an ID. As the argument of a function that looks a need up, it has to be one.
    fn cite_quoted(&mut self, text: &str, line: &MarkupLine) {
        static QUOTED: Pattern = Pattern::new(|| {
            compile(
                r#"(?<call>\b(?:flow|uml|ref)\(\s*|\bneeds\[|\bcopy\([^,()]+,\s*(?:need_id\s*=\s*)?)?["'](?<id>[^\s"']{3,})["']"#,
            )
        });
        for found in QUOTED.captures_iter(text) {
            self.cite(
                if found.name("call").is_some() { CitationKind::Reference } else { CitationKind::Filter },
                &found["id"],
                line,
            );
        }
    }
}
