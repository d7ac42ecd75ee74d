//! The users of a change that were left behind, here and in other repositories.

use std::ops::{Range, RangeInclusive};

use rustc_hash::FxHashSet;

use super::mentions::call;
use super::{Change, INDEXES, Usage, Verb, mentions};
use crate::code::contracts;
use crate::code::contracts::conventions::{Conventions, Scope, is_header, passes_names_on};
use crate::code::contracts::uses::{Use, User, Uses};
use crate::impact::review::{Edit, Inputs, files};
use crate::source::search::has_word;
use crate::source::{Evidence, path};
use crate::syntax::lexer;
use crate::syntax::outline::{Lines, Symbol, SymbolKind};

/// The uses in this repository that the branch did not edit.
pub fn left_behind(change: &Change, inputs: &Inputs) -> Vec<Evidence> {
    let viewers = std::cell::LazyCell::new(|| viewers(change, inputs));
    let scope = Conventions::of(&change.old_file).map(|conventions| conventions.scope);
    let can_see = |user: &User| {
        if !change.is_code() {
            return user.path != change.file && !files::is_named_as_migration(&user.path);
        }
        let defines = |symbol: &Symbol| symbol.name == change.word && symbol.kind != SymbolKind::Export;
        if change.noun == "export" && user.symbols().iter().any(defines) {
            return false;
        }
        let old_path = inputs.edit(&user.path).map_or(&user.path, |edit| &edit.file.old_path);
        let is_neighbour = match scope {
            Some(Scope::Folder) => path::parent(&user.path) == path::parent(&change.old_file),
            // What no header declares, its users declare themselves.
            Some(Scope::Program) => {
                !is_header(&change.old_file)
                    && user.symbols().iter().any(|symbol| symbol.is_prototype && symbol.name == change.word)
            }
            _ => false,
        };
        (is_neighbour || *old_path == change.old_file || viewers.contains(old_path.as_str()))
            && !has_followed(change, user, inputs)
    };
    let is_left = |used: &Use| {
        inputs.edit(&used.file.path).is_none_or(|edit| !is_updated(change, used, edit))
            && !(change.is_internal && may_fit(change, used))
    };
    mentions::quotes(mentions::of(change, inputs.uses, can_see).filter(is_left))
}

/// The uses in another repository. Code counts in files that import one of `packages`, or the changed module.
pub fn external_uses(change: &Change, uses: &Uses, packages: &[String]) -> Vec<Evidence> {
    let module = Some(path::stem(&change.old_file)).filter(|stem| !INDEXES.contains(stem));
    let module = module.unwrap_or(path::file_name(path::parent(&change.old_file)));
    let is_ours = |import: &String| {
        let is_relative = ["\"./", "'./", "from .", "crate::", "super::"].iter().any(|sign| import.contains(sign));
        !is_relative
            && (packages.iter().any(|name| has_word(import, name))
                || !module.is_empty() && !uses.has_module(module) && has_word(import, module))
    };
    let can_see = |user: &User| match change.usage {
        // Each program has settings of its own.
        Usage::Key => false,
        _ if change.is_code() => {
            user.imports().iter().any(is_ours) || packages.iter().any(|name| user.code.contains(&format!("{name}::")))
        }
        _ => true,
    };
    mentions::quotes(mentions::of(change, uses, can_see))
}

/// The files that imported a symbol's file before the change, also by way of others that pass it on.
fn viewers<'a>(change: &'a Change, inputs: &'a Inputs) -> FxHashSet<&'a str> {
    let naming: FxHashSet<&str> = inputs.uses.of(change.top()).map(|used| used.file.path.as_str()).collect();
    let has_moved = change.is_by(&["module_moved", "symbol_moved"]);
    let passes_on = |file: &str| !has_moved && (naming.contains(file) || passes_names_on(file));
    let (mut viewers, mut pending) = (FxHashSet::default(), vec![change.old_file.as_str()]);
    while let Some(file) = pending.pop() {
        let importers = (inputs.old_imports)().importers_of(file).map(|edge| &*edge.from);
        pending.extend(importers.filter(|importer| viewers.insert(*importer) && passes_on(importer)));
    }
    viewers
}

/// Whether `user` still reaches a name that moved or became private.
fn has_followed(change: &Change, user: &User, inputs: &Inputs) -> bool {
    let edit = inputs.edit(&user.path);
    let imports = || inputs.new_imports.imports_of(&user.path).iter();
    match change.breach.as_ref().map(|breach| breach.rule) {
        Some("module_moved") => {
            user.path == change.file || edit.is_some() && imports().any(|edge| *edge.to == change.file)
        }
        Some("symbol_moved") => {
            edit.is_some_and(|edit| user.imports().iter().any(|import| !edit.old.code.contains(import)))
        }
        Some("symbol_hidden") => user.path == change.file,
        _ => false,
    }
}

/// A use that calls a changed function.
struct Call<'c> {
    /// Its brackets; empty if they do not close.
    bytes: Range<usize>,
    arguments: usize,
    /// How many the new signature takes.
    allowed: &'c RangeInclusive<usize>,
}

impl<'c> Call<'c> {
    fn at(used: &Use, change: &'c Change) -> Option<Self> {
        let Usage::Symbol { arguments: Some(allowed), .. } = &change.usage else { return None };
        let open = call(used, change)?;
        let (end, arguments) = contracts::closing(&used.file.bare, open);
        Some(Self { bytes: open..end, arguments, allowed })
    }
}

/// A call may well be right as it is, if the new signature takes that many arguments or the result is not used.
fn may_fit(change: &Change, used: &Use) -> bool {
    let Some(Call { bytes, arguments, allowed }) = Call::at(used, change) else { return false };
    let bare = &used.file.bare;
    let is_statement = || {
        let before = bare[lexer::line_start(bare, used.offset)..used.offset].trim_ascii_start();
        before.iter().all(|byte| lexer::is_word(*byte) || b".:".contains(byte))
            && matches!(bare.get(bytes.end), Some(b';' | b'\n'))
    };
    change.is_by(&["parameter_added", "parameter_removed", "parameter_required"]) && allowed.contains(&arguments)
        || change.is_by(&["return_type_changed"]) && is_statement()
}

/// A call that has too few arguments is wrong however it was edited. Where there are overloads, another may take them.
fn lacks_arguments(change: &Change, used: &Use) -> bool {
    let Some(Call { bytes, arguments, allowed }) = Call::at(used, change) else { return false };
    let written = &used.file.bare[bytes];
    let may_unpack = written.contains(&b'*') || written.windows(3).any(|dots| dots == b"...");
    let has_overloads = Conventions::of(&change.file).is_none_or(|conventions| conventions.implies_receiver);
    change.is_by(&["parameter_added", "parameter_required"])
        && !written.is_empty()
        && arguments < *allowed.start()
        && !may_unpack
        && !has_overloads
}

/// An edit to a call answers a changed signature, but not a name that is gone.
fn is_updated(change: &Change, used: &Use, edit: &Edit) -> bool {
    let is_gone =
        change.is_by(&["symbol_removed", "symbol_renamed"]) && !change.is_internal && change.top() == change.word;
    let end = call(used, change).map_or(used.offset, |open| contracts::closing(&used.file.bare, open).0);
    let last = used.line + memchr::memchr_iter(b'\n', &used.file.bare[used.offset..end]).count() as u32;
    // The calls of an alias are not known, so any edit of the file may have been to them.
    let is_alias =
        mentions::is_aliased(used, change) && matches!(change.usage, Usage::Symbol { arguments: Some(_), .. });
    !is_gone && !lacks_arguments(change, used) && (is_alias || edit.touches(Lines { first: used.line, last }))
}

/// Whether a removed member is still there by way of a base type in another file.
pub fn is_inherited(change: &Change, inputs: &Inputs) -> bool {
    let is_removed_member = change.verb == Verb::Removed && change.top() != change.word;
    let Some(edit) = inputs.edit(&change.file).filter(|_| is_removed_member) else { return false };
    let bases = edit.new.bases(change.top());
    let mut users: Vec<&User> = inputs.uses.of(&change.word).map(|used| used.file).collect();
    users.dedup_by(|a, b| a.path == b.path);
    let symbols =
        users.into_iter().filter(|user| bases.iter().any(|base| has_word(&user.code, base))).flat_map(User::symbols);
    symbols
        .filter(|symbol| symbol.name == change.word)
        .any(|symbol| symbol.qualified_name.rsplit(['.', ':']).skip(1).any(|owner| bases.contains(&owner)))
}
