//! The templates of a need. Plain variables are put in, and all other Jinja is read as written.

use std::sync::Arc;

use super::substitutions::{Substitutions, add_table, substitute_in};
use super::{WalkedText, Walker, is_container};
use crate::needs::read::sphinx::create::{Given, flag};
use crate::needs::read::sphinx::markup;
use crate::needs::read::sphinx::markup::{Markup, MarkupElement};
use crate::needs::{Location, Spliced};
use crate::source::path;
use crate::source::search::{Pattern, compile};

impl Walker<'_> {
    pub(super) fn apply_templates(&mut self, position: usize, markup: Markup, options: &[Given]) {
        static CONTENT: Pattern = Pattern::new(|| compile(r"\{\{-?\s*content\b[^{}]*\}\}"));
        if !self.page.drafts[position].is_local() {
            return;
        }
        let [before, main, after] = ["pre_template", "template", "post_template"].map(|option| {
            let template = self.template(position, option)?;
            let template = if option == "template" { template } else { without_views(template, markup) };
            (!template.text.trim().is_empty()).then_some(template)
        });
        if before.is_none()
            && main.is_none()
            && after.is_none()
            && !matches!(flag(options, "jinja_content"), Ok(Some(true)))
        {
            return;
        }
        let (need, project) = (&mut self.page.drafts[position].need, self.reader.project);
        let own = need.spliced("content");
        let body = match main {
            Some(main) if CONTENT.is_match(&main.text) => {
                main.replaced(CONTENT.find(&main.text).map(|found| (found.range(), own)))
            }
            // Jinja that is not run may still show the content.
            Some(mut main) => {
                main.add_paragraph(&own);
                main
            }
            None => own,
        };
        let mut content = Spliced::default();
        before.iter().chain([&body]).chain(&after).for_each(|part| content.add_paragraph(part));
        need.show("content", content);
        let mut variables = Substitutions::default();
        let file = if project.text.file.is_empty() { &project.origin } else { &project.text.file };
        add_table(&mut variables, self.reader, file, "", &project.needs["render_context"]);
        let own = need.fields.iter().map(|field| field.name.as_str()).chain(["title"]);
        variables.extend(own.map(|name| (format!("{{{{{name}}}}}"), need.spliced(name))));
        substitute_in(need, &|name| variables.get(name).cloned());
    }

    fn template(&mut self, position: usize, option: &str) -> Option<Spliced> {
        let (need, project) = (&self.page.drafts[position].need, self.reader.project);
        let name = need.field(option)?.value.as_str().filter(|name| !name.is_empty())?;
        let folder = project.needs["template_folder"].as_str().unwrap_or("needs_templates");
        let file: Arc<str> =
            path::join(&path::join(&project.source_folder, folder.trim_start_matches('/')), &format!("{name}.need"))
                .into();
        // A build may make the template, or take it from an extension.
        self.page.inputs.push(super::Input::File(file.clone()));
        let text = self.reader.snapshot.text(&file).ok()?;
        Some(Spliced::written(&text, Location { file, line: 1 }, 0))
    }
}

/// A template that frames every need mostly draws tables and pictures of its links, which say nothing of their own.
fn without_views(template: Spliced, markup: Markup) -> Spliced {
    let mut views = WalkedText::default();
    markup.scan(&mut markup::lines(&template.text, 1), &mut |element| match element {
        MarkupElement::Directive(directive) if !is_container(directive.name) => {
            views.children.push((directive.line, directive.last_line))
        }
        _ => {}
    });
    views.assemble(template, 1)
}
