//! Authentication, permission and validation checks that a branch took away.

use rustc_hash::FxHashMap;

use super::{Area, Concern, Hit, Signal, SignalRule};
use crate::code::contracts;
use crate::code::diff::DiffSide;
use crate::impact::changed::ReviewedFile;
use crate::source::search::{Pattern, compile, has_word, matches};
use crate::source::text;
use crate::syntax::language::Language;

static CHECK: Pattern = Pattern::new(|| {
    compile(
        r"(?x) (?<auth> @(?:\w+\.)*(?:\w*(?:login|auth\w*|permissions?|roles?|jwt|token|admin|staff\w*)_required|requires?_(?:auth|login|role|permission|admin|scope)\w*
                |user_passes_test|csrf_protect|PreAuthorize|PostAuthorize|Secured|RolesAllowed|UseGuards|Roles|Authenticated)\b
            | \b(?i-u:(?:require|ensure|check|verify|assert|has|is)_?(?:auth(?:enticated|ori[sz]ed|ori[sz]ation|entication)?|log(?:ged_?)?in|admin|superuser|(?:any_?)?(?:role|authority)|perm(?:ission)?s?|csrf\w*|jwt)
                |(?:check|verify|validate)_?(?:password|token|signature|api_?key|access)|auth_?(?:middleware|required|guard)|get_current_(?:active_)?(?:super)?user)\b
            | \b(?:authenticate|authori[sz]e|authenticated|Authenticate|Authori[sz]e)\s*[(,] | \b(?:PermissionDenied|PermissionError|(?:Forbidden|Unauthorized|AccessDenied)\w*|(?:Login|Permission)RequiredMixin|CurrentUser)\b
            | (?:abort\(|status(?:_code)?\s*[=(]\s*|HTTP_)40[13] | \bStatus(?:Unauthorized|Forbidden)\b )
        | (?<validation> @Valid(?:ated)?\b | \b(?:_?[vV]alidate(?:_\w+|[A-Z]\w*)?|sanitize\w*|is_valid|isValid|full_clean)\s*\(
            | \b(?:raise|throw\ new)\ (?:ValidationError|ValueError|IllegalArgumentException|BadRequest\w*|RangeError)\b )",
    )
});

/// Each check with the function that holds it.
fn checks(version: &DiffSide) -> Vec<(&str, Hit)> {
    static DECLARES: Pattern = Pattern::new(|| {
        compile(r"^\s*(?:import|from|use|export \{|\w+,$)|\brequire\(|\b(?:def|fn|func|function|class)\s+$")
    });
    let mut checks = Vec::new();
    for (line, found) in matches(&CHECK, version.code_without_strings()) {
        let (start, name) = (found.get_match().start(), found[0].trim_end_matches(['(', ',', ' ']));
        let function = version.function_at(start);
        let whole_line = version.line(line);
        let is_declaration = function.is_some_and(|function| function.name == name && function.line == line)
            || function.is_none() && DECLARES.is_match(whole_line);
        let holder = function.map_or("", |function| function.name.as_str());
        let concern = match found.name("auth") {
            Some(_) => Concern::AuthCheckRemoved { function: holder.to_owned() },
            None => Concern::ValidationRemoved { function: holder.to_owned() },
        };
        if !is_declaration {
            checks.push((holder, Hit { concern, subject: text::collapse(name), line }));
        }
    }
    checks
}

/// The checks that a function lost while it stayed, unless it now calls something that has them.
pub fn removed(edits: &[&ReviewedFile]) -> Vec<Signal> {
    let edits: Vec<&ReviewedFile> = edits.iter().copied().filter(|edit| Language::of(edit.path()).is_some()).collect();
    let after: Vec<Vec<(&str, Hit)>> = edits.iter().map(|edit| checks(&edit.new)).collect();
    let mut signals = Vec::new();
    for (edit, kept) in edits.iter().zip(&after) {
        let mut remaining: FxHashMap<(&str, &str), i32> = FxHashMap::default();
        kept.iter().for_each(|(holder, hit)| *remaining.entry((holder, &hit.subject)).or_default() += 1);
        let before = checks(&edit.old);
        for (holder, hit) in &before {
            let count = remaining.entry((holder, &hit.subject)).or_default();
            *count -= 1;
            let Some(function) = (*count < 0).then(|| survivor(edit, holder, hit)).flatten() else { continue };
            let is_delegated = after.iter().flatten().any(|(other, moved)| {
                moved.concern.rule() == hit.concern.rule()
                    && other != holder
                    && !other.is_empty()
                    && has_word(function.1, other)
            });
            let is_replaced = kept.iter().any(|(other, new)| {
                other == holder
                    && new.concern == hit.concern
                    && hit.concern.rule() == SignalRule::ValidationRemoved
                    && edit.wrote(new.line)
            });
            if !is_delegated && !is_replaced {
                let signal = hit.clone().signal(Area::Security, &edit.change.old_path, &edit.old);
                signals.push(Signal { file: edit.path().to_owned(), line: function.0, ..signal });
            }
        }
    }
    signals.dedup_by(|a, b| (a.concern.rule(), &a.file, a.line) == (b.concern.rule(), &b.file, b.line));
    signals
}

/// The line and the code of what held a check, if the branch kept it.
fn survivor<'a>(edit: &'a ReviewedFile, holder: &str, check: &Hit) -> Option<(u32, &'a str)> {
    if !holder.is_empty() {
        let function = edit.new.symbols().iter().find(|symbol| symbol.name == holder && symbol.kind.is_callable())?;
        return Some((function.line, edit.new.code_without_strings().get(function.bytes.clone())?));
    }
    // Outside functions, a check belongs to the route that it follows.
    let routes = |version: &'a DiffSide| {
        version.elements().iter().filter(|element| element.kind == contracts::ElementKind::Route)
    };
    match routes(&edit.old).rfind(|route| route.line <= check.line) {
        Some(old) => routes(&edit.new).find(|new| new.name == old.name).map(|new| (new.line, "")),
        None => Some((check.line.min(edit.new.text().lines().count() as u32), "")).filter(|(line, _)| *line > 0),
    }
}
