//! A gap as a sentence that names the place, the cause and the remedy.

use crate::source::text::{count, some_of};
use crate::source::{Gap, InferenceFault, Sighting, TraceLimit};

const MOST_NAMED: usize = 10;

/// The sentence, in which backticks mark code.
pub fn gap(gap: &Gap) -> String {
    let place = |Sighting { file, line, name }: &Sighting, rest: &str| format!("{name} ({file}:{line}{rest})");
    match gap {
        Gap::Failure(_, message) => message.clone(),
        Gap::AbsentRepositories { names, links } => {
            let (number, some) = (count(*links, "link"), some_of(names, 5));
            format!("{number} could not be followed into {some}; pass a checkout or a needs.json of each to --with")
        }
        Gap::AbsentSubmodules { folders } => format!("{}: not checked out, so needs and code may be missing; run `git submodule update --init`, \
            or list the submodule in `exclude` under [projects] in knockon.toml", some_of(folders, 5)),
        Gap::ChangedLink { link, before, after } => {
            let change = match (before, after) {
                (Some(before), Some(after)) => format!("now leads to {after}, not {before}"),
                (Some(before), None) => format!("to {before} is gone"),
                (None, after) => format!("to {} is new", after.as_deref().unwrap_or_default()),
            };
            format!("{link}: the symbolic link {change}, and what uses it was not traced; check that by hand")
        }
        Gap::InBase(inner) => format!("in the base, {}", self::gap(inner)),
        Gap::InCheckout(checkout, inner) => format!("in {checkout}, {}", self::gap(inner)),
        Gap::UnjoinedRepository { entry, is_refused } => {
            let (cause, remedy) = if *is_refused { ("lies outside the workspace", "if you trust it, pass it to --with") } else { ("has no needs here", "check it out there") };
            format!("{entry}: named by `with` in knockon.toml, but {cause}, so links into it were not followed; {remedy}")
        }
        Gap::CodelinksOff => "markers were not read, so requirements may be missing; set `enabled = true` under [pharaoh.codelinks] in pharaoh.toml".into(),
        Gap::CommonWord { subject, lines, files } => {
            let (lines, number, some) = (count(*lines, "more line"), count(files.len(), "file"), some_of(files, 3));
            format!("{subject} has a common name: {lines} in {number} may or may not mean it and are not listed ({some}); \
             let a type checker or the tests find those that matter")
        }
        Gap::DeadLinks(links) => {
            let links: Vec<String> = links.iter().map(|(id, link)| format!("{id} to {}", place(link, ""))).collect();
            let (number, some) = (count(links.len(), "link"), some_of(&links, 5));
            format!("{number} could not be followed: {some}; correct the ID, or add the project that defines it")
        }
        Gap::EmptyReport { file } => format!("{file}: the report has no test case; check that the tests ran"),
        Gap::Inference(fault) => format!("the --infer-command {}; check the command, or leave it out", inference(fault)),
        Gap::InvalidManifest { file, cause } => format!("{file}: not valid ({cause}), so its package or some imports may be missing; correct it"),
        Gap::NoHistory { is_shallow: true } => "this clone is shallow, so suspect links may be missing; run `git fetch --unshallow --tags`, or set `fetch-depth: 0` (GitHub) or `GIT_DEPTH: 0` (GitLab)".into(),
        Gap::NoHistory { .. } => "no history of the needs is at hand, so no suspect link can be found; run this on their sources in a git repository".into(),
        Gap::NoBaseResults => "no regression can be found without test results of both sides; pass --junit and --junit-base".into(),
        Gap::MovedSubmodule { folder } => format!("{folder}: the submodule changed and was not compared; run `knockon diff` inside it"),
        Gap::TraceLimit(limit) => trace_limit(limit),
        Gap::UnclaimedPages { files } => format!(
            "{}: no project takes in the needs here, so they are not read; add the files to a project, \
             or leave them out with `exclude` under [projects] in knockon.toml",
            some_of(files, 5)
        ),
        Gap::UnknownMarkers(ids) => {
            let others = |more: usize| if more > 0 { format!(" and {more} more") } else { String::new() };
            let ids: Vec<String> = ids.iter().map(|(first, more)| place(first, &others(*more))).collect();
            let (number, some) = (count(ids.len(), "ID"), some_of(&ids, MOST_NAMED));
            format!("markers name {number} that no need has: {some}; correct the markers, \
             or leave their files out with `exclude` under [code] in knockon.toml")
        }
        Gap::UnmatchedFailures { cases } => {
            let (number, some) = (count(cases.len(), "failed case"), some_of(cases, 5));
            format!("found no test for {number} of the report, so a regression may be missed: {some}; look at each by hand")
        }
        Gap::UnmatchedLink { id, written } => format!("knockon.toml: `{written}` in `code.links.{id}` matches nothing; correct or remove it"),
        Gap::UnparsedContract { file, cause } => format!("{file}: not checked for breaking changes ({cause}); review it by hand"),
        Gap::UnreadableRepository { checkout, cause } => {
            let cause = self::gap(cause);
            format!("{checkout}: not searched in full ({cause}); pass a readable checkout or needs.json to --with")
        }
        Gap::UnresolvedImports { imports, configuration } => {
            let some = some_of(&Vec::from_iter(imports.iter().map(|import| place(import, ""))), MOST_NAMED);
            let (number, look) = (count(imports.len(), "import"), if imports.len() == 1 { "looks" } else { "look" });
            let remedy = |file: &&str| if file.starts_with("tsconfig") { format!(", or set paths in {file}") } else { format!(", or supply {file}") };
            let remedies: String = configuration.iter().map(remedy).collect();
            format!("found no single file for {number} that {look} local: {some}; correct the import or generate the file{remedies}")
        }
        Gap::UnsupportedLanguage { files } => {
            let some = some_of(files, 5);
            format!("the language of {some} is not parsed, so tests and breaking changes may be missing; look for them by hand")
        }
    }
}

fn inference(fault: &InferenceFault) -> String {
    match fault {
        InferenceFault::Failed(error) => error.clone(),
        InferenceFault::Malformed { suggestions } => {
            format!("gave {} with no `id`, or no `confidence` from 0 to 1", count(*suggestions, "suggestion"))
        }
        InferenceFault::UnknownIds(ids) => {
            format!("named IDs that no need has, which were left out: {}", some_of(ids, MOST_NAMED))
        }
        InferenceFault::NoAnswer => "printed no JSON list of suggestions".into(),
    }
}

fn trace_limit(limit: &TraceLimit) -> String {
    match limit {
        TraceLimit::Files { first, most_files, most_symbols } => format!(
            "{first}: only the first {most_files} files and {most_symbols} symbols were traced; name fewer at a time"
        ),
        TraceLimit::Symbols { first, left_out } => {
            format!("{left_out} more changed symbols were not traced, such as `{first}`; pass them to `knockon map`")
        }
        TraceLimit::Matches { file, most } => {
            format!("{file}: only its first {most} matches were read; check it by hand")
        }
        TraceLimit::Users { left_out } => {
            format!("the callers of {} were not traced; pass --deep, or map those symbols", count(*left_out, "user"))
        }
    }
}
