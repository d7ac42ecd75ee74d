//! The environment variables, feature flags and command-line flags that source code reads.

use super::{ContractElement, ElementKind};
use crate::source::search::{Pattern, compile, matches};

static VARIABLE: Pattern = Pattern::new(|| {
    compile(
        r#"(?x) (?: \b(?:[gG]etenv|LookupEnv|environ\.get|env::var(?:_os)?|env\.get|env(?:\.(?:str|int|bool|list))?)\( | \b(?:environ|env)\[ )
            \s*["']([A-Z][A-Z0-9_]+)["']
        | \b(?:process|import\.meta|Bun)\.env\.([A-Z][A-Z0-9_]+)\b
        | \benv(?:var)?\s*=\s*["']([A-Z][A-Z0-9_]+)["']"#,
    )
});
static FEATURE: Pattern = Pattern::new(|| {
    compile(
        r#"(?xi-u) \b(?: (?:is_?)?(?:feature|flag)_?(?:is_?)?(?:enabled|active|on) | (?:use_?)?feature_?flag | use_?flag
            | (?:features?|feature_?flags?|flags|toggles?|unleash)\.(?:is_?)?(?:enabled|active|on) | bool_?variation )
        \(\s*(?:\w+\s*,\s*)?["']([\w.:-]+)["']"#,
    )
});
static OPTION: Pattern = Pattern::new(|| {
    compile(
        r#"(?x) \b(?:add_argument|add_option|[oO]ption|requiredOption)\(\s*(?:["']-\w["']\s*,\s*)?["'](?:-\w,\ )?--([\w-]+)
        | \b(?:p?flag|Flags\(\))\.(?:String|Bool|Int|Int64|Duration|Float64)(?:Var)?P?\((?:&[\w.]+,\s*)?"([\w-]+)"
        | \#\[(?:arg|clap)\((?:[^\[\]]|\[[^\]]*\])*\blong\b(?:[^\[\]]|\[[^\]]*\])*\]\s*(?:pub\s+)?(\w+)\s*:"#,
    )
});

/// Variables that every system sets.
const AMBIENT: [&str; 12] =
    ["HOME", "PATH", "USER", "PWD", "TERM", "LANG", "SHELL", "TMPDIR", "CI", "NODE_ENV", "OUT_DIR", "COLUMNS"];

pub fn read(code: &str) -> Vec<ContractElement> {
    let mut elements = Vec::new();
    for (kind, pattern) in [
        (ElementKind::Variable, &VARIABLE),
        (ElementKind::FeatureFlag, &FEATURE),
        (ElementKind::CommandLineFlag, &OPTION),
    ] {
        for (line, found) in matches(pattern, code) {
            let (_, [name]) = found.extract();
            match kind {
                ElementKind::CommandLineFlag => {
                    elements.push(ContractElement::new(kind, format!("--{}", name.replace('_', "-")), line))
                }
                _ if AMBIENT.contains(&name) => {}
                _ => elements.push(ContractElement::new(kind, name, line)),
            }
        }
    }
    elements
}
