//! The `#if` lines that decide whether a line of C is compiled.

use std::hash::BuildHasher;

use rustc_hash::FxBuildHasher;

use crate::syntax::SourceFile;

const DEEPEST: usize = 64;
const GUARD: u64 = 0;

/// From each conditional line on, the line and the hash of each condition that is in force.
#[derive(Default)]
pub struct Conditions(Vec<(u32, Vec<(u32, u64)>)>);

impl Conditions {
    /// There are none in a language with no preprocessor.
    pub fn read(file: &SourceFile) -> Self {
        let has_preprocessor = file.language().is_some_and(|language| language.conventions.has_preprocessor);
        let lines: Vec<&str> = if has_preprocessor { file.without_comments().lines().collect() } else { Vec::new() };
        let (mut conditions, mut open) = (Self::default(), Vec::<(u32, u64)>::new());
        for (number, line) in (1..).zip(&lines) {
            let Some(directive) = directive(line) else { continue };
            // A guard against double inclusion has no say, whatever it is called.
            let is_guard = || {
                let next = lines.get(number as usize).and_then(|next| self::directive(next));
                directive.strip_prefix("ifndef").is_some_and(|name| next == Some(format!("define{name}")))
            };
            if directive.starts_with("if") && open.len() < DEEPEST {
                open.push((number, if is_guard() { GUARD } else { FxBuildHasher.hash_one(&directive) }));
            } else if directive.starts_with("endif") {
                open.pop();
            } else if let Some((_, earlier)) = open.last_mut().filter(|_| directive.starts_with("el")) {
                // A later branch depends on the earlier ones too.
                *earlier = FxBuildHasher.hash_one((*earlier, &directive));
            } else {
                continue;
            }
            conditions.0.push((number, open.iter().filter(|(_, hash)| *hash != GUARD).copied().collect()));
        }
        conditions
    }

    /// The conditions that are in force on `line`, outermost first.
    pub fn at(&self, line: u32) -> &[(u32, u64)] {
        self.0[..self.0.partition_point(|(from, _)| *from < line)].last().map_or(&[], |(_, open)| open)
    }
}

/// What follows the `#`, without spaces.
fn directive(line: &str) -> Option<String> {
    let text = line.trim_start().strip_prefix('#')?;
    Some(text.split_whitespace().take(100).collect())
}
