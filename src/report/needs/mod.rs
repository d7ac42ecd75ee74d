//! The needs as read.

pub mod json;

use std::io;
use std::io::Write;

use super::Report;
use super::document::{Block, Document, Table, Text};
use super::fold::Fold;
use crate::needs::{DeadLink, Location, Need, NeedSet};
use crate::source::text;

/// How many rows of a table are printed without `--all`.
const ROWS_SHOWN: usize = 50;

pub struct NeedsReport<'a> {
    pub set: &'a NeedSet,
    pub dead_links: &'a [DeadLink],
}

impl Report for NeedsReport<'_> {
    fn document(&self, all: bool) -> Document {
        let (set, mut document) = (self.set, Document::default());
        document.heading(2, "Needs as Read");
        let mut table = |title: &str, headers: &[&'static str], rows: &mut dyn ExactSizeIterator<Item = Vec<Text>>| {
            document.section(title, Fold::new(ROWS_SHOWN, "row", all).blocks(rows, |rows| Block::table(headers, rows)));
        };
        let mut counts = vec![(0, 0); set.projects.len()];
        for need in &set.needs {
            counts[need.project] = (counts[need.project].0 + 1, counts[need.project].1 + need.links.len());
        }
        let mut projects = set.projects.iter().zip(counts).map(|(project, (needs, links))| {
            let folder =
                project.source_folder.as_deref().map_or("", |folder| if folder.is_empty() { "." } else { folder });
            [&project.name, folder, &project.data_source, &needs.to_string(), &links.to_string()].map(Text::from).into()
        });
        table("Projects", &["Project", "Folder", "Data source", "Needs", "Links"], &mut projects);
        let mut needs = set.needs.iter().map(|need| {
            let status = need.status.as_deref().unwrap_or_default();
            vec![
                self.id(need),
                (&need.kind).into(),
                text::collapse(&need.title).into(),
                status.into(),
                need.links.len().to_string().into(),
                place(&need.place),
            ]
        });
        table("Needs", &["Need ID", "Type", "Title", "Status", "Links", "Place"], &mut needs);
        let mut dead = self.dead_links.iter().map(|DeadLink { from, link }| {
            vec![self.id(&set[*from]), (&link.kind).into(), Text::code(link.written.as_str()), place(&set[*from].place)]
        });
        table("Dead Links", &["Need ID", "Link Type", "Target", "Place"], &mut dead);
        let mut duplicates =
            set.duplicates.iter().map(|twice| vec![(&twice.id).into(), place(&twice.kept), place(&twice.dropped)]);
        table("Duplicate IDs", &["Need ID", "Kept", "Dropped"], &mut duplicates);
        super::gaps_section(&mut document, &set.gaps);
        document
    }

    fn write_json(&self, out: &mut dyn Write) -> io::Result<()> {
        super::json::write(out, "needs", json::ExportJson::of(self), &self.set.gaps)
    }

    fn rows(&self) -> Table {
        let row = |need: &Need| {
            let links: Vec<String> = need.links.iter().map(|link| format!("{}: {}", link.kind, link.written)).collect();
            let (project, status) = (&self.set.projects[need.project].name, need.status.as_deref().unwrap_or_default());
            let line = need.place.line.to_string();
            [
                project,
                &*need.id,
                &need.kind,
                &need.title,
                status,
                &need.tags.join(", "),
                &links.join("; "),
                &need.place.file,
                &line,
            ]
            .map(Text::from)
            .into()
        };
        let headers = vec!["project", "id", "type", "title", "status", "tags", "links", "file", "line"];
        Table { headers, rows: self.set.needs.iter().map(row).collect() }
    }
}

impl NeedsReport<'_> {
    fn id(&self, need: &Need) -> Text {
        let project = self.set.project_label(need).map(|name| format!(" (project: {name})")).unwrap_or_default();
        format!("{}{project}{}", need.id, if need.is_external { " (external)" } else { "" }).into()
    }
}

fn place(place: &Location) -> Text {
    Text::place(&place.file, place.line)
}
