//! Pairs formats with files, and writes a report to each.

use std::fs::File;
use std::io;
use std::io::{IsTerminal, Write};
use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow, bail, ensure};

use super::options::{Options, OutputFormat};
use super::progress;
use crate::analysis::Detail;
use crate::report::change::MOST_ROWS;
use crate::report::render::{annotations, csv, html, markdown, mermaid, patch, printable, terminal};
use crate::report::{Report, brief};
use crate::source::{git, path};

pub struct Outputs {
    /// No file means standard output.
    destinations: Vec<(OutputFormat, Option<PathBuf>)>,
    /// `--all`: nothing is folded into a count.
    all: bool,
    /// `--brief`: JSON has only what is open.
    is_brief: bool,
    /// The workspace root as seen from the top of its repository.
    prefix: String,
}

impl Outputs {
    pub fn new(options: &Options, root: &Path) -> Result<Self> {
        let (formats, files, all, is_brief) = (&options.format, &options.output, options.all, options.brief);
        let mut destinations = Vec::new();
        for position in 0..formats.len().max(files.len()).max(1) {
            let file = files.get(position).filter(|file| file.as_os_str() != "-");
            let format =
                formats.get(position).copied().unwrap_or_else(|| default_format(file.map(PathBuf::as_path), is_brief));
            if destinations.iter().any(|(_, earlier): &(_, Option<PathBuf>)| earlier.as_ref() == file) {
                let place = file.map_or("standard output".into(), |file| file.to_string_lossy());
                bail!(
                    "two formats would go to {place}; give each --format an --output of its own, and put the one for standard output last"
                );
            }
            // A branch could commit a link under the name that CI writes its report to.
            if let Some(link) = file.and_then(|file| link_on_the_way(root, file)) {
                bail!(
                    "{}: is a symbolic link, and no report is written through one; delete it, or choose another --output",
                    link.display()
                );
            }
            destinations.push((format, file.cloned()));
        }
        ensure!(
            !is_brief || destinations.iter().any(|(format, _)| *format == OutputFormat::Json),
            "--brief shortens JSON, and no output is JSON; add --format json, or leave it out"
        );
        let prefix = git::top_above(root).and_then(|top| path::from_native(top, root)).unwrap_or_default();
        Ok(Self { destinations, all, is_brief, prefix })
    }

    pub fn formats(&self) -> Vec<OutputFormat> {
        self.destinations.iter().map(|(format, _)| *format).collect()
    }

    /// How much the outputs will show of the needs that need no change.
    pub fn detail(&self) -> Detail {
        let lists_them =
            |format: &OutputFormat| *format == OutputFormat::Csv || *format == OutputFormat::Json && !self.is_brief;
        if self.all {
            Detail::Everything
        } else if self.formats().iter().any(lists_them) {
            Detail::Long(MOST_ROWS)
        } else {
            Detail::Short(MOST_ROWS)
        }
    }

    pub fn write(&self, report: &dyn Report) -> Result<()> {
        progress::finish();
        for (format, file) in &self.destinations {
            if *format == OutputFormat::Github {
                self.write_step_summary(report)?;
            }
            match file {
                Some(file) => File::create(file)
                    .and_then(|out| match format {
                        OutputFormat::Terminal => self.render(report, *format, &mut anstream::AutoStream::auto(out)),
                        _ => self.render(report, *format, &mut &out),
                    })
                    .map_err(|error| {
                        anyhow!("{}: cannot be written ({error}); choose another --output", file.display())
                    })?,
                None if *format == OutputFormat::Terminal => {
                    print(|_| self.render(report, *format, &mut anstream::stdout()))?
                }
                None => print(|out| self.render(report, *format, out))?,
            }
        }
        Ok(())
    }

    /// Appends to the page that GitHub shows for the job, where there is one.
    fn write_step_summary(&self, report: &dyn Report) -> Result<()> {
        let Some(file) = std::env::var_os("GITHUB_STEP_SUMMARY").filter(|file| !file.is_empty()) else { return Ok(()) };
        let summary = markdown::render_comment(&report.document(self.all), markdown::STEP_SUMMARY_LIMIT);
        (File::options().create(true).append(true).open(&file).and_then(|mut out| out.write_all(summary.as_bytes())))
            .map_err(|error| anyhow!("{}: cannot be written ({error}); check GITHUB_STEP_SUMMARY", file.display()))
    }

    fn render(&self, report: &dyn Report, format: OutputFormat, out: &mut dyn Write) -> io::Result<()> {
        let document = || report.document(self.all);
        let text = match format {
            OutputFormat::Json if self.is_brief => return brief::write(report, self.all, out),
            OutputFormat::Json => return report.write_json(out),
            OutputFormat::Csv => return csv::write(&report.rows(), out),
            OutputFormat::Patch => {
                return report.patch().map_or(Ok(()), |edits| patch::write(edits, &self.prefix, out));
            }
            OutputFormat::Terminal => terminal::render(
                &if self.all { document() } else { report.at_a_glance() },
                std::env::var("COLUMNS").ok().and_then(|columns| columns.parse().ok()),
            ),
            OutputFormat::Markdown if report.front_matter().is_empty() => match report.comment() {
                Some(_) if self.all => markdown::render_comment(&document(), markdown::COMMENT_LIMIT),
                Some(comment) => markdown::render_comment(&comment, markdown::COMMENT_LIMIT),
                None if report.has_size_limit() && !self.all => {
                    markdown::render_within(&document(), markdown::COMMENT_LIMIT)
                }
                None => markdown::render(&document()),
            },
            OutputFormat::Markdown => markdown::front_matter(&report.front_matter()) + &markdown::render(&document()),
            OutputFormat::Html => html::render(&report.page(self.all), &report.verdict(), &report.graph()),
            OutputFormat::Github => annotations::github(&report.annotations(), &self.prefix),
            OutputFormat::Gitlab => format!("{:#}\n", annotations::gitlab(&report.annotations(), &self.prefix)),
            OutputFormat::Pr => markdown::render(&report.pull_request(self.all)),
            OutputFormat::Mermaid => mermaid::render(&report.graph()),
            OutputFormat::Tests => report.test_files().iter().map(|file| format!("{}\n", printable(file))).collect(),
        };
        out.write_all(text.as_bytes())
    }
}

/// Writes to standard output. A reader that stops early, such as `head`, is no fault.
pub fn print(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
    let mut out = io::stdout();
    match write(&mut out).and_then(|()| out.flush()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            bail!("standard output cannot be written ({error}); check where it leads")
        }
        _ => Ok(()),
    }
}

/// `file`, or a folder above it, if that is a symbolic link in the workspace.
fn link_on_the_way<'f>(root: &Path, file: &'f Path) -> Option<&'f Path> {
    let folder_of = |link: &Path| std::path::absolute(link).ok()?.parent()?.canonicalize().ok();
    file.ancestors().find(|link| link.is_symlink() && folder_of(link).is_some_and(|folder| folder.starts_with(root)))
}

fn default_format(file: Option<&Path>, is_brief: bool) -> OutputFormat {
    match file.and_then(Path::extension).unwrap_or_default().to_string_lossy().to_lowercase().as_str() {
        "json" => OutputFormat::Json,
        "html" | "htm" => OutputFormat::Html,
        "csv" => OutputFormat::Csv,
        "patch" => OutputFormat::Patch,
        "mmd" | "mermaid" => OutputFormat::Mermaid,
        "md" => OutputFormat::Markdown,
        _ if is_brief => OutputFormat::Json,
        _ if file.is_none() && io::stdout().is_terminal() => OutputFormat::Terminal,
        _ => OutputFormat::Markdown,
    }
}
