//! `src-trace`: the needs that sphinx-codelinks takes from comments.

use std::sync::Arc;

use rayon::prelude::*;

use super::comments::CommentMarker;
use super::{Input, Walker, comments};
use crate::needs::read::sphinx::create::{Given, Raw};
use crate::needs::read::sphinx::markup;
use crate::needs::read::sphinx::markup::{Markup, Parts};
use crate::project::sphinx::Globs;
use crate::project::sphinx::codelinks::CodeProject;
use crate::source::{Gap, GapKind, path};

impl Walker<'_> {
    pub(super) fn trace(&mut self, line: u32, _: Markup, parts: Parts) {
        if self.is_traced {
            let message = "a `src-trace` inside a need from a comment is not followed; move it to a page";
            return self.report(line, GapKind::InvalidDirective, message);
        }
        let (reader, name) = (self.reader, parts.option("project").unwrap_or_default());
        let Some(code) = reader.project.code_projects.get(name) else {
            return self.report(
                line,
                GapKind::GeneratedNeeds,
                format!("no readable configuration has the codelinks project `{name}`; add it, or pass --needs"),
            );
        };
        let files = match parts.option("file") {
            Some(file) => vec![path::join(&code.folder, file)],
            None => self.code_files(code, &path::join(&code.folder, parts.option("directory").unwrap_or("."))),
        };
        let named = path::join(&code.folder, parts.option("file").or(parts.option("directory")).unwrap_or("."));
        self.cite_source(line, &named, files.iter().any(|file| reader.snapshot.exists(file)));
        if files.is_empty() {
            let message = format!(
                "the codelinks project `{name}` matches no file below {}; correct its `source_discover`, or pass --needs",
                code.folder
            );
            self.report(line, GapKind::NoSourceFiles, message);
        }
        let read = |file: &String| reader.snapshot.text(file).map(|text| comments::markers(file, &text, code));
        self.is_traced = true;
        for (file, markers) in files.iter().zip(files.par_iter().map(read).collect::<Vec<_>>()) {
            let file: Arc<str> = file.as_str().into();
            self.page.inputs.push(Input::File(file.clone()));
            match markers {
                Ok(markers) => {
                    self.within(file, None, |walker| markers.into_iter().for_each(|marker| walker.add_marker(marker)))
                }
                Err(error) => self.page.gaps.push(Gap::unreadable(&error)),
            }
        }
        self.is_traced = false;
    }

    fn code_files(&mut self, code: &CodeProject, folder: &str) -> Vec<String> {
        let (snapshot, origin) = (self.reader.snapshot, &self.reader.project.origin);
        let include = Globs::floating(&code.include, origin, &mut self.page.gaps);
        let exclude = Globs::floating(&code.exclude, origin, &mut self.page.gaps);
        self.page.inputs.push(Input::Folder(folder.to_owned()));
        let mut files = if code.gitignore {
            snapshot.files_under(folder).to_vec()
        } else {
            snapshot.all_files_under(folder, &|_, linked| linked)
        };
        files.retain(|file| {
            let relative = path::below(&code.folder, file).unwrap_or(file);
            code.reads(file) && (include.is_empty() || include.covers(relative)) && !exclude.covers(relative)
        });
        files
    }

    fn add_marker(&mut self, marker: CommentMarker) {
        if let Some(fault) = marker.fault {
            return self.report(
                marker.line,
                GapKind::RefusedNeed,
                format!("sphinx-codelinks refuses this marker: {fault}"),
            );
        }
        let text = |name: &str| marker.options.iter().find(|(given, _)| given == name).map_or("", |(_, text)| text);
        let mut content = markup::lines(text("content"), marker.content_line.unwrap_or(marker.line));
        let draft = self.draft(text("type"), text("title"), marker.line, markup::trim(&mut content));
        let options = marker.options.iter().filter(|(name, _)| name != "type" && name != "content");
        let options: Vec<Given> =
            options.map(|(name, text)| Given { name, value: Raw::Text(text), line: None }).collect();
        self.add(
            draft,
            &options,
            if marker.is_markdown { self.myst() } else { Markup::Rst },
            markup::trim(&mut content),
        );
    }
}
