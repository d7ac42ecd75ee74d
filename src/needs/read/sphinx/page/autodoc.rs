//! The docstrings that autodoc directives pull into a page. The modules are parsed, never imported.

use std::sync::Arc;

use tree_sitter::Node;

use super::docstrings::{definitions, docstring, exported};
use super::{Input, Walker};
use crate::needs::read::sphinx::markup::{Markup, Parts};
use crate::needs::read::sphinx::{markup, setting};
use crate::project::sphinx::python;
use crate::project::sphinx::python::{children, text_of};
use crate::source::{GapKind, path};

/// How many `from ... import` statements are followed for one name.
const MOST_HOPS: usize = 5;
const DEEPEST_CLASS: usize = 10;

/// Which members are documented along with a module or class.
struct DocumentedMembers {
    /// `None` for no members, empty for all.
    named: Option<Vec<String>>,
    excluded: Vec<String>,
    private: bool,
    special: bool,
}

/// A parsed Python file.
struct PythonModule<'a> {
    file: &'a Arc<str>,
    text: &'a str,
    members: &'a DocumentedMembers,
    hops: usize,
}

impl Walker<'_> {
    pub(super) fn autodoc(&mut self, line: u32, markup: Markup, parts: Parts) {
        let defaults = &self.reader.project.autodoc_options;
        let option = |name: &str| {
            let default = Some(&defaults[name]).filter(|value| defaults.get(name).is_some() && **value != false);
            let default = default
                .map(|value| value.as_str().unwrap_or_default())
                .filter(|_| parts.option(&format!("no-{name}")).is_none());
            parts.option(name).or(default).map(|text| setting::split_at(text, &[',']).map(str::to_owned).collect())
        };
        let members = DocumentedMembers {
            named: option("members"),
            excluded: option("exclude-members").unwrap_or_default(),
            private: option("private-members").is_some(),
            special: option("special-members").is_some(),
        };
        let name = parts.argument.split('(').next().unwrap_or_default().trim().replace("::", ".");
        let needs_before = self.page.drafts.len();
        match self.locate_in_scope(&name) {
            Some((_, file, inner)) => self.document(line, &file, &inner, &members, 0),
            None => self.report(line, GapKind::MissingModule, "autodoc names a module that is not in the workspace, so needs in its docstrings are missed; widen --root, or pass --needs"),
        }
        if parts.option("inherited-members").is_some() && self.page.drafts.len() > needs_before {
            self.report(
                line,
                GapKind::GeneratedNeeds,
                "needs in the docstrings of inherited members are not read; pass --needs",
            );
        }
        self.walk(markup, parts.content);
    }

    /// With `:toctree:`, a build writes a page for each name that has none yet.
    pub(super) fn autosummary(&mut self, line: u32, _: Markup, parts: Parts) {
        let Some(folder) = parts.option("toctree") else { return };
        let folder = path::join(path::parent(&self.source.file), folder);
        let members = DocumentedMembers { named: None, excluded: Vec::new(), private: false, special: false };
        for name in parts.content.iter().filter_map(|line| line.text.trim_start_matches('~').split(' ').next()) {
            let Some((name, file, inner)) = self.locate_in_scope(name) else { continue };
            if !self.reader.snapshot.exists(&path::join(&folder, &format!("{name}.rst"))) {
                self.document(line, &file, &inner, &members, 0);
            }
        }
    }

    /// The same as [`Self::locate`] for a name that may start from the current module, with the full name first.
    fn locate_in_scope(&mut self, name: &str) -> Option<(String, Arc<str>, Vec<String>)> {
        if !self.page.inputs.iter().any(|input| matches!(input, Input::Folder(folder) if folder.is_empty())) {
            self.page.inputs.push(Input::Folder(String::new()));
        }
        let in_current = Some(format!("{}.{name}", self.module)).filter(|_| !self.module.is_empty());
        let mut names = [Some(name.to_owned()), in_current].into_iter().flatten().filter(|_| !name.is_empty());
        names.find_map(|name| self.locate(&name).map(|(file, inner)| (name, file, inner)))
    }

    /// The file of the longest module that starts `name`, and the rest of the name. The one nearest to the page wins.
    fn locate(&self, name: &str) -> Option<(Arc<str>, Vec<String>)> {
        let parts: Vec<&str> = name.split('.').take(30).collect();
        (1..=parts.len()).rev().find_map(|length| {
            let stem = parts[..length].join("/");
            let is_module = |file: &&String| {
                let before = file
                    .strip_suffix(".py")
                    .and_then(|file| file.strip_suffix("/__init__").unwrap_or(file).strip_suffix(&stem));
                before.is_some_and(|before| before.is_empty() || before.ends_with('/'))
            };
            let nearness = |file: &&String| {
                (
                    file.bytes().zip(self.source.file.bytes()).take_while(|(a, b)| a == b).count(),
                    std::cmp::Reverse(file.len()),
                )
            };
            let file = self.reader.snapshot.files().iter().filter(is_module).max_by_key(nearness)?;
            Some((file.as_str().into(), parts[length..].iter().map(|part| part.to_string()).collect()))
        })
    }

    fn document(&mut self, line: u32, file: &Arc<str>, name: &[String], members: &DocumentedMembers, hops: usize) {
        let Some(text) = self.load(line, file) else { return };
        let is_here = name.first().map_or(!text.contains("__all__"), |name| {
            [format!("def {name}"), format!("class {name}"), format!("\n{name} =")]
                .iter()
                .any(|start| text.contains(start))
        });
        let has_markup = [":id:", ":need:`", ".. need"].iter().any(|sign| text.contains(sign))
            || text.lines().any(|line| self.opens_need(&markup::MarkupLine::new(line, 0)));
        let Some(tree) = (has_markup || !is_here).then(|| python::parse(&text)).flatten() else { return };
        let module = PythonModule { file, text: &text, members, hops };
        match name.iter().try_fold(tree.root_node(), |holder, name| {
            definitions(holder, &text).into_iter().rfind(|(known, _)| known == name).map(|(_, node)| node)
        }) {
            Some(node) => self.definition(line, &module, node, 0),
            None => self.follow_import(line, &module, tree.root_node(), name, members),
        }
    }

    /// Goes to where a name that the module only passes on is defined.
    fn follow_import(
        &mut self,
        line: u32,
        module: &PythonModule,
        root: Node,
        name: &[String],
        members: &DocumentedMembers,
    ) {
        let Some((first, rest)) = name.split_first().filter(|_| module.hops < MOST_HOPS) else { return };
        for statement in children(root).into_iter().filter(|node| node.kind() == "import_from_statement") {
            let names = python::imported_names(statement, module.text);
            let Some((original, _)) = names.iter().find(|(original, alias)| alias == first || *original == "*") else {
                continue;
            };
            let from = statement.child_by_field_name("module_name").map_or("", |node| text_of(node, module.text));
            let bare = from.trim_start_matches('.');
            let package = (bare.len()..from.len()).fold(&**module.file, |folder, _| path::parent(folder));
            let prefix = if bare == from { String::new() } else { package.replace('/', ".") };
            let parts = [prefix.as_str(), bare, if *original == "*" { first.as_str() } else { original }]
                .into_iter()
                .chain(rest.iter().map(String::as_str));
            if let Some((file, inner)) =
                self.locate(&parts.filter(|part| !part.is_empty()).collect::<Vec<_>>().join("."))
            {
                self.document(line, &file, &inner, members, module.hops + 1);
            }
        }
    }

    fn definition(&mut self, line: u32, module: &PythonModule, node: Node, depth: usize) {
        let (text, members) = (module.text, module.members);
        let defined = definitions(node, text);
        let is_hidden = |node: Node| {
            !members.private && docstring(node, text).is_some_and(|(text, _)| text.contains(":meta private:"))
        };
        let initialiser = defined.iter().find(|(name, _)| *name == "__init__").map(|(_, node)| *node);
        let shown = match (self.reader.project.autoclass_content.as_str(), initialiser) {
            ("init", Some(initialiser)) => vec![initialiser],
            ("both", Some(initialiser)) => vec![node, initialiser],
            _ => vec![node],
        };
        shown.into_iter().for_each(|node| self.docstring(module, node));
        let Some(named) = members
            .named
            .as_ref()
            .filter(|_| matches!(node.kind(), "module" | "class_definition") && depth < DEEPEST_CLASS)
        else {
            return;
        };
        let listed =
            Some(named.clone()).filter(|named| depth == 0 && !named.is_empty()).or_else(|| exported(node, text));
        let is_shown = |name: &str| match &listed {
            _ if members.excluded.iter().any(|excluded| excluded == name) => false,
            Some(listed) => listed.iter().any(|listed| listed == name),
            None if name.starts_with("__") && name.ends_with("__") => members.special,
            None => members.private || !name.starts_with('_'),
        };
        defined
            .iter()
            .filter(|(name, member)| is_shown(name) && !is_hidden(*member))
            .for_each(|(_, member)| self.definition(line, module, *member, depth + 1));
        for name in
            listed.iter().flatten().filter(|name| is_shown(name) && defined.iter().all(|(known, _)| known != name))
        {
            let all = DocumentedMembers { named: Some(Vec::new()), excluded: members.excluded.clone(), ..*members };
            self.follow_import(line, module, node, std::slice::from_ref(name), &all);
        }
    }

    fn docstring(&mut self, module: &PythonModule, node: Node) {
        let Some((text, first_line)) = docstring(node, module.text) else { return };
        let text = Markup::Rst.prepare(&text);
        let mut lines = markup::lines(&text, first_line);
        lines[0].indent = 0;
        markup::dedent(&mut lines[1..]);
        self.within(module.file.clone(), None, |walker| walker.walk(Markup::Rst, &mut lines));
    }
}
