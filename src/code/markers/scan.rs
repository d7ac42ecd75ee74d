//! Searches a snapshot for markers, with no parsing.

use std::borrow::Cow;
use std::sync::Arc;

use anyhow::{Result, anyhow, bail};
use globset::GlobSet;
use rayon::prelude::*;
use regex::{Match, Regex, RegexBuilder};
use rustc_hash::{FxHashMap, FxHashSet};

use super::declared::DeclaredLink;
use super::forms::{FORMS, MarkerForm, MarkerPosition, REFERENCE};
use super::ids::Found;
use super::{DefinedNeeds, Marker, MarkerOrigin, MarkerRole, Markers, StatedScope, forms, ids};
use crate::code::SourceFiles;
use crate::project::settings::code::CodeSettings;
use crate::source::search::LineCounter;
use crate::source::{Gap, ReadError, path, text};
use crate::syntax::language::unparsed;
use crate::syntax::{FileRole, SourceFile, lexer};

/// Data and binaries, which hold no comments and can be large.
const UNSEARCHED: &[&str] = &[
    "json", "csv", "tsv", "svg", "map", "lock", "log", "snap", "patch", "diff", "ipynb", "png", "jpg", "jpeg", "gif",
    "ico", "webp", "pdf", "zip", "gz", "xz", "tar", "jar", "mo", "woff", "woff2", "ttf", "mp4", "bin", "so", "a", "o",
    "exe", "dll", "pyc",
];

/// Finds the markers of every built-in and configured form.
pub struct Scanner {
    /// Find the openers that start with `@`, and the others. A lone `@` among those would slow their search down.
    openers: [Regex; 2],
    /// Each form with its openers, anchored.
    forms: Vec<(Regex, &'static MarkerForm)>,
    patterns: Vec<(Regex, Option<MarkerRole>)>,
    declarations: Vec<DeclaredLink>,
    excluded: GlobSet,
    pub reads_markers: bool,
    defined: DefinedNeeds,
    /// The IDs with signs that otherwise end one, and a pattern for the words that have those signs.
    unusual_ids: Option<(FxHashSet<String>, Regex)>,
}

impl Scanner {
    /// `reference_markers` stand in place of `@need-ids:`. Fails on a pattern or glob of knockon.toml that is not valid.
    pub fn new(settings: &CodeSettings, reference_markers: &[String]) -> Result<Self> {
        let own = reference_markers.iter().filter(|marker| !marker.trim().is_empty());
        let own = own.map(|marker| (vec![regex::escape(marker)], &REFERENCE));
        let built_in = FORMS.iter().map(|form| (form.openers.iter().map(|opener| opener.to_string()).collect(), form));
        let forms: Vec<(Vec<String>, &MarkerForm)> = own.chain(built_in).collect();
        let (with_at, others): (Vec<&str>, Vec<&str>) = forms
            .iter()
            .flat_map(|(openers, _)| openers)
            .map(String::as_str)
            .partition(|opener| opener.starts_with('@'));
        let anchored = |(openers, form): &(Vec<String>, &'static MarkerForm)| {
            Ok((Regex::new(&format!("^(?:{})", openers.join("|")))?, *form))
        };
        let neutral = settings.markers.iter().map(|pattern| Ok((compile("markers", pattern)?, None)));
        let verifying = settings
            .test_markers
            .iter()
            .map(|pattern| Ok((compile("test_markers", pattern)?, Some(MarkerRole::Verifies))));
        Ok(Self {
            openers: [Regex::new(&with_at.join("|"))?, Regex::new(&others.join("|"))?],
            forms: forms.iter().map(anchored).collect::<Result<_>>()?,
            patterns: neutral.chain(verifying).collect::<Result<_>>()?,
            declarations: DeclaredLink::all(settings)?,
            excluded: settings.excluded()?,
            reads_markers: true,
            defined: DefinedNeeds::default(),
            unusual_ids: None,
        })
    }

    /// One that also finds the needs that are `defined` in code, and reads each of `ids` whole, whatever signs it has.
    pub fn knowing<'a>(
        self,
        mut defined: DefinedNeeds,
        ids: impl Iterator<Item = &'a str>,
        files: &SourceFiles,
    ) -> Self {
        defined.ties.locate(files, |file| self.is_code(file));
        let is_unusual = |sign: &char| sign.is_ascii_punctuation() && !ids::is_id_letter(*sign);
        let unusual: FxHashSet<String> =
            ids.filter(|id| id.chars().any(|sign| is_unusual(&sign))).map(str::to_owned).collect();
        let signs = String::from_iter(text::sorted(unusual.iter().flat_map(|id| id.chars()).filter(is_unusual)));
        let words = || Regex::new(&format!(r"[\w.~-]*\w(?:[{}]+[\w.~-]*\w)+", regex::escape(&signs))).ok();
        Self { defined, unusual_ids: (!signs.is_empty()).then(words).flatten().map(|words| (unusual, words)), ..self }
    }

    /// `text` with underscores for the signs in unusual IDs, so that every form reads them as one word.
    fn with_plain_ids<'t>(&self, text: &'t str) -> Cow<'t, str> {
        let Some((known, words)) = &self.unusual_ids else { return text.into() };
        words.replace_all(text, |word: &regex::Captures| match known.contains(&word[0]) {
            true => word[0].replace(|sign: char| sign.is_ascii_punctuation(), "_"),
            false => word[0].to_owned(),
        })
    }

    /// One that finds only the links of knockon.toml.
    pub fn declared_only(self) -> Self {
        Self { reads_markers: false, ..self }
    }

    /// Whether `file` can have markers.
    pub fn searches(&self, file: &str) -> bool {
        self.is_code(file)
            || self.defined.ties.has_file(file)
            || self.declarations.iter().any(|declaration| declaration.files.is_match(file))
    }

    fn is_code(&self, file: &str) -> bool {
        let is_other = UNSEARCHED.contains(&path::extension(file))
            || FileRole::of(file).is_documentation() && !unparsed::is_diagram(file)
            || FileRole::of(file).is_build_output();
        !is_other && !FileRole::of(file).is_installed() && file != "knockon.toml" && !self.excluded.is_match(file)
    }

    /// Every marker in `files`.
    pub fn scan(&self, files: &SourceFiles) -> Markers {
        let searched = files.files().par_iter().filter(|file| self.searches(file));
        let results: Vec<_> = searched.map(|file| self.scan_file(files, file)).collect();
        let mut markers = Markers::default();
        for result in results {
            match result {
                Ok(found) => markers.list.extend(found),
                Err(error) if error.is_binary() => {}
                Err(error) => markers.gaps.push(Gap::unreadable(&error)),
            }
        }
        let declared: Vec<&Marker> =
            markers.list.iter().filter(|marker| marker.origin != MarkerOrigin::Written).collect();
        markers.gaps.extend(self.declarations.iter().filter_map(|declaration| declaration.unmatched(&declared)));
        markers.gaps.extend(self.defined.ties.unmatched(&declared).filter(|_| self.reads_markers));
        markers
    }

    /// The markers in one file, sorted.
    pub fn scan_file(&self, files: &SourceFiles, file: &str) -> Result<Vec<Marker>, ReadError> {
        let text = files.text(file)?;
        let usual_role = if FileRole::of(file).is_test() { MarkerRole::Verifies } else { MarkerRole::Implements };
        let mut markers = if self.reads_markers && self.is_code(file) {
            self.written(files, file, &text, usual_role)
        } else {
            Vec::new()
        };
        let declarations = self.declarations.iter().filter(|declaration| declaration.files.is_match(file));
        markers
            .extend(declarations.flat_map(|declaration| declaration.markers(&files.file_or_empty(file), usual_role)));
        if self.reads_markers && self.defined.has_file(file) {
            self.defined.add_markers(&files.file_or_empty(file), &mut markers);
        }
        markers.sort_unstable();
        markers.dedup_by(|a, b| (a.line, &a.id, a.origin) == (b.line, &b.id, b.origin));
        Ok(markers)
    }

    fn written(&self, files: &SourceFiles, file: &str, original: &str, usual_role: MarkerRole) -> Vec<Marker> {
        let text = &*self.with_plain_ids(original);
        let mut found = self.built_in(files, file, text);
        for (pattern, role) in &self.patterns {
            let lists = pattern
                .captures_iter(text)
                .filter_map(|groups| groups.name("id").or_else(|| groups.iter().skip(1).flatten().next()));
            found.extend(lists.flat_map(|list| ids::all(list.as_str())).map(|id| (Found::certain(id), *role)));
        }

        // Copied code and sample data name the needs of other projects.
        let is_foreign = FileRole::of(file).is_vendored() || FileRole::of(file).is_sample_data();
        let (file, mut lines) = (Arc::<str>::from(file), LineCounter::new(text));
        let marker = |(Found { id, is_tentative, has_package, scope }, role): (Found, Option<MarkerRole>)| {
            let start = lexer::offset_in(text, id);
            let (id, rest) = original[start..].split_at(id.len());
            let revision = rest
                .strip_prefix('@')
                .and_then(|rest| rest.split(|digit: char| !digit.is_ascii_digit()).next()?.parse().ok());
            let plain = Marker::new(file.clone(), lines.line_at(start), id, role.unwrap_or(usual_role));
            Marker { is_tentative: is_tentative || is_foreign, has_package, scope, revision, ..plain }
        };
        with_paired_ranges(found.into_iter().map(marker).collect())
    }

    fn built_in<'a>(&self, files: &SourceFiles, file: &str, text: &'a str) -> Vec<(Found<'a>, Option<MarkerRole>)> {
        let source = std::cell::LazyCell::new(|| files.file_or_empty(file));
        let mut found = Vec::new();
        let read = |opener: Match| {
            let (written, rest) = (&text[opener.start()..opener.end()], &text[opener.end()..]);
            let before = &text.as_bytes()[..opener.start()];
            let joins_word = before.last().is_some_and(|last| lexer::is_word(*last))
                && !written.starts_with(|first: char| first.is_ascii_punctuation() && first != '@');
            if let Some((_, form)) =
                self.forms.iter().find(|(pattern, _)| pattern.is_match(written)).filter(|_| !joins_word)
            {
                let (ids, role) = (form.read)(written, rest);
                if !ids.is_empty() && is_in_place(&source, form.place, opener.start()) {
                    let is_example = is_in_code_span(text, opener.start());
                    found.extend(
                        ids.into_iter().map(|id| (Found { is_tentative: id.is_tentative || is_example, ..id }, role)),
                    );
                }
            }
        };
        self.openers.iter().flat_map(|openers| openers.find_iter(text)).for_each(read);
        for (id, role) in forms::coverage_tags(text) {
            // A tag counts anywhere, but one in a string may be the input of a test.
            let at = lexer::offset_in(text, id);
            let is_meant = is_in_place(&source, MarkerPosition::Comment, at) && !is_in_code_span(text, at);
            found.push((if is_meant { Found::certain(id) } else { Found::tentative(id) }, role));
        }
        for (id, lead) in forms::list_items(text) {
            let comment =
                lexer::region_at(source.regions(), lexer::offset_in(text, id)).filter(|region| region.is_comment);
            // A lone sign continues a comment and is no bullet, except in a docstring.
            if comment.is_some_and(|comment| {
                lead.split_whitespace().count() > 1
                    || !text[comment.bytes.start..].starts_with(['/', '-'])
                    || lead.trim() == "-"
            }) {
                found.push((Found::tentative(id), None));
            }
        }
        found
    }
}

/// Makes one marker of the two ends of each range. An end that has no partner is a marker like any other.
fn with_paired_ranges(markers: Vec<Marker>) -> Vec<Marker> {
    let (mut paired, mut open) = (Vec::<Marker>::new(), FxHashMap::<_, Vec<usize>>::default());
    for marker in markers {
        if marker.scope == StatedScope::RangeEnd
            && let Some(start) = open.get_mut(&marker.id).and_then(Vec::pop)
        {
            paired[start].scope = StatedScope::UpTo(marker.line);
            continue;
        }
        if marker.scope == StatedScope::RangeStart {
            open.entry(marker.id.clone()).or_default().push(paired.len());
        }
        paired.push(marker);
    }
    paired
}

fn compile(key: &str, pattern: &str) -> Result<Regex> {
    let compiled = RegexBuilder::new(pattern).multi_line(true).build().map_err(|error| {
        let cause = error.to_string().lines().last().unwrap_or_default().trim_start_matches("error: ").to_owned();
        anyhow!("knockon.toml: `{pattern}` in `code.{key}` is no regular expression ({cause}); correct it")
    })?;
    if compiled.captures_len() < 2 {
        bail!(
            "knockon.toml: `{pattern}` in `code.{key}` has no group; put parentheses around the part that matches the IDs"
        );
    }
    Ok(compiled)
}

/// Whether a marker at `offset` stands where its form counts.
fn is_in_place(file: &SourceFile, place: MarkerPosition, offset: usize) -> bool {
    if unparsed::is_diagram(file.path()) {
        return place == MarkerPosition::Comment && lexer::region_at(file.regions(), offset).is_some();
    }
    let Some(language) = file.language() else { return looks_in_place(file.text(), place, offset) };
    match lexer::region_at(file.regions(), offset) {
        // Where `@confirms(...)` is no decorator, it is written in a comment.
        Some(region) if region.is_comment => {
            place == MarkerPosition::Comment
                || !language.conventions.has_decorators && file.text()[offset..].starts_with('@')
        }
        Some(_) => false,
        None => place == MarkerPosition::Code,
    }
}

/// For any other language: no quote is open, and a comment sign or nothing stands before it in the line.
fn looks_in_place(text: &str, place: MarkerPosition, offset: usize) -> bool {
    const COMMENT_SIGNS: [&str; 9] = ["#", "//", "/*", "(*", "--", ";", "%", "!", "' "];
    const LONGEST_LINE: usize = 1024;
    let before = &text[text.ceil_char_boundary(offset.saturating_sub(LONGEST_LINE))..offset];
    let before = before.rsplit('\n').next().unwrap_or_default();
    let is_unquoted = |end: usize| before[..end].matches('"').count().is_multiple_of(2);
    match place {
        MarkerPosition::Code => is_unquoted(before.len()),
        MarkerPosition::Comment => {
            ids::without_leader(before).is_empty()
                || COMMENT_SIGNS.iter().any(|sign| before.match_indices(sign).any(|(at, _)| is_unquoted(at)))
        }
    }
}

/// Whether `offset` lies between backticks, where a comment shows what a marker looks like.
fn is_in_code_span(text: &str, offset: usize) -> bool {
    const LONGEST_LEAD: usize = 200;
    let before = text.as_bytes()[..offset].iter().rev().take(LONGEST_LEAD).take_while(|byte| **byte != b'\n');
    before.filter(|byte| **byte == b'`').count() % 2 == 1
}
