//! What each directive means for the needs of a page.

use super::{Extend, Walker};
use crate::needs::read::sphinx::markup;
use crate::needs::read::sphinx::markup::{Directive, Markup, MarkupElement, MarkupLine, Parts};
use crate::needs::read::sphinx::problem::Problem;
use crate::source::GapKind;
use crate::source::search::lists;

const USUAL_PRIORITY: u64 = 500;

/// The directives of docutils, Sphinx and common extensions whose body is parsed.
const CONTAINERS: &str = "admonition attention attribute callout card card-carousel caution class classmethod \
    cmdoption collapse compound confval container danger data decorator deprecated describe div dropdown envvar \
    epigraph error exception figure figure-md flat-table function glossary grid grid-item grid-item-card group-tab \
    highlights hint hlist ifconfig important list-table margin method note object only option property pull-quote \
    rst-class seealso sidebar staticmethod syntax-example tab tab-item tab-set table tabs tip todo toggle topic \
    version-added version-changed version-deprecated version-removed versionadded versionchanged versionremoved warning";
/// Those whose body is known to be no markup.
const VERBATIM: &str = "code code-block code-cell code-tab digraph doctest graph graphviz image literalinclude math \
    mermaid needarch needbar needextract needflow needgantt needlist needpie needreport needsequence needtable needuml \
    parsed-literal plantuml raw sourcecode testcode testoutput toctree uml";
/// Those that make needs from what only a build can reach.
const GENERATORS: &str = "needservice test-case test-file test-report test-suite";

pub fn is_container(name: &str) -> bool {
    let domain = name.split_once(':').map(|(domain, _)| domain);
    lists(CONTAINERS, name) || domain.is_some_and(|domain| lists("c cpp http js py rst std", domain))
}

impl Walker<'_> {
    pub(super) fn directive(&mut self, directive: Directive) {
        let project = self.reader.project;
        if project.schema.types.contains_key(directive.name) {
            return self.need_directive(directive);
        }
        let (name, line, markup) = (directive.name.to_lowercase(), directive.line, directive.markup);
        self.span = (line, directive.last_line);
        if lists(super::names::SELECTING, &name) {
            self.cite_selected(&name, &directive);
        }
        if self.open.is_some() && lists(super::files::SHOWING, &name) {
            self.show_file(&name, &directive);
        }
        let handler: fn(&mut Self, u32, Markup, Parts) = match name.as_str() {
            "include" => Self::include,
            "needextend" => Self::extend,
            "needimport" => Self::import,
            "list2need" => Self::list,
            "if" => Self::conditional,
            "choose" => Self::choose,
            "csv-table" => Self::csv_table,
            "src-trace" => Self::trace,
            "autosummary" => Self::autosummary,
            "autoattribute" | "autoclass" | "autodata" | "autodecorator" | "autoexception" | "autofunction"
            | "automethod" | "automodule" | "autoproperty" => {
                if name == "automodule" {
                    self.module = directive.lines[0].text.to_owned();
                }
                Self::autodoc
            }
            "currentmodule" | "module" | "py:currentmodule" | "py:module" => {
                self.module = directive.lines[0].text.to_owned();
                return self.walk(markup, directive.body());
            }
            "eval-rst" => return self.walk(Markup::Rst, &mut directive.lines[1..]),
            name if lists(VERBATIM, name) => return,
            name if lists(GENERATORS, name) => {
                return self.report(
                    line,
                    GapKind::GeneratedNeeds,
                    format!("only a build knows the needs that `{name}` makes; pass --needs"),
                );
            }
            _ if project.infers_types && directive.has_id() => return self.need_directive(directive),
            name if !directive.has_id() && is_container(name) || project.directives.get(name) == Some(&true) => {
                return self.walk(markup, directive.body());
            }
            _ => return self.unknown(&directive),
        };
        match directive.parts() {
            Ok(parts) => handler(self, line, markup, parts),
            Err(cause) => {
                self.report(line, GapKind::InvalidDirective, format!("Sphinx rejects this `{name}`: {cause}"))
            }
        }
    }

    fn need_directive(&mut self, directive: Directive) {
        let (kind, span, markup) = (directive.name, (directive.line, directive.last_line), directive.markup);
        match directive.parts() {
            Ok(parts) => self.need(kind, span, markup, parts),
            Err(cause) => self.report(span.0, GapKind::RefusedNeed, format!("Sphinx refuses this need: {cause}")),
        }
    }

    fn unknown(&mut self, directive: &Directive) {
        let name = directive.name;
        if self.reader.project.directives.contains_key(name) {
            return;
        }
        if directive.has_id() {
            let message =
                format!("`{name}` has an `:id:` but is no configured need type; add the type, or pass --needs");
            self.report(directive.line, GapKind::UnknownType, message);
        } else if directive.lines.iter().any(|line| self.opens_need(line) || line.text.starts_with(":id:")) {
            let message = format!(
                "the needs inside the unknown directive `{name}` are not read; if Sphinx reads them, set \
                 `parse_content = true` under `[parse.extend_directives.{name}]` in ubproject.toml, or pass --needs"
            );
            self.report(directive.line, GapKind::UnknownDirective, message);
        }
    }

    pub(super) fn opens_need(&self, line: &MarkupLine) -> bool {
        markup::directive_name(line.text).is_some_and(|name| self.reader.project.schema.types.contains_key(name))
    }

    fn extend(&mut self, line: u32, _: Markup, parts: Parts) {
        let changes = parts.options.iter().filter(|option| !matches!(&*option.name, "strict" | "extend_priority"));
        self.page.extends.push(Extend {
            argument: parts.argument.trim().to_owned(),
            // Sphinx takes the options from the last to the first.
            changes: changes.rev().map(|option| (option.name.to_string(), option.value.to_string())).collect(),
            priority: parts.option("extend_priority").and_then(|text| text.parse().ok()).unwrap_or(USUAL_PRIORITY),
            docname: self.docname.clone(),
            place: self.place(line),
            parent: self.open,
        });
    }

    /// Whether a condition on the variant data holds; `None` if it fails.
    fn test(&mut self, line: u32, condition: &str) -> Option<bool> {
        let holds = self.reader.evaluator.holds(condition, &|name| self.reader.global(name).filter(|_| name == "var"));
        holds.map_err(|cause| self.page.problems.push(Problem::filter(&self.place(line), condition, &cause))).ok()
    }

    fn conditional(&mut self, line: u32, markup: Markup, parts: Parts) {
        if self.test(line, &parts.argument) == Some(true) {
            self.walk(markup, parts.content);
        }
    }

    fn choose(&mut self, _: u32, markup: Markup, parts: Parts) {
        let mut is_decided = false;
        markup.scan(parts.content, &mut |element| {
            let MarkupElement::Directive(branch) = element else { return };
            let (name, line) = (branch.name, branch.line);
            let Some(parts) = branch.parts().ok().filter(|_| !is_decided && matches!(name, "when" | "otherwise"))
            else {
                return;
            };
            let holds = if name == "when" { self.test(line, &parts.argument) } else { Some(true) };
            is_decided = holds != Some(false);
            if holds == Some(true) {
                self.walk(markup, parts.content);
            }
        });
    }

    fn csv_table(&mut self, _: u32, markup: Markup, parts: Parts) {
        for (cell, line) in markup::csv_cells(parts.content) {
            self.walk(markup, &mut markup::lines(&cell, line));
        }
    }
}
