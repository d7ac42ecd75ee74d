//! Finds the needs inside a text without reading them, for needs that come from a needs.json.

use std::ops::Range;

use super::{DEEPEST, byte_ranges, is_container};
use crate::needs::read::sphinx::markup;
use crate::needs::read::sphinx::markup::{Directive, Markup, MarkupElement, MarkupLine};

/// The byte ranges of the needs that are written inside `content`.
pub fn nested(content: &str, markup: Markup, is_type: &dyn Fn(&str) -> bool) -> Vec<Range<usize>> {
    if !content.contains(if markup == Markup::Rst { "::" } else { "{" }) {
        return Vec::new();
    }
    let mut spans = Vec::new();
    each_need(markup, &mut markup::lines(content, 1), is_type, 0, &mut |directive| {
        spans.push((directive.line, directive.last_line));
        None
    });
    byte_ranges(content, 1, &mut spans)
}

/// Is given a need's directive, and hands back its content if that is to be searched too.
type DirectiveVisitor<'v, 'a> = &'v mut dyn for<'l> FnMut(Directive<'l, 'a>) -> Option<&'l mut [MarkupLine<'a>]>;

pub fn each_need<'a>(
    markup: Markup,
    lines: &mut [MarkupLine<'a>],
    is_type: &dyn Fn(&str) -> bool,
    depth: usize,
    visit: DirectiveVisitor<'_, 'a>,
) {
    markup.scan(lines, &mut |element| {
        let inner = match element {
            MarkupElement::Directive(directive) if is_type(directive.name) || directive.has_id() => {
                visit(directive).map(|lines| (markup, lines))
            }
            MarkupElement::Directive(directive) if directive.name == "eval-rst" => Some((Markup::Rst, directive.lines)),
            MarkupElement::Directive(directive) if is_container(directive.name) => Some((markup, directive.body())),
            MarkupElement::Nested(lines) => Some((markup, lines)),
            _ => None,
        };
        if let Some((markup, lines)) = inner.filter(|_| depth < DEEPEST) {
            each_need(markup, lines, is_type, depth + 1, visit);
        }
    });
}
