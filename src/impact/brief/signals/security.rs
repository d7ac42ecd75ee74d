//! Checks that went, and weaknesses that came.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::{Area, Hit, Signal};
use crate::code::api::conventions::has_word;
use crate::code::api::{self, Pattern, Version, compile};
use crate::code::language::Language;
use crate::code::lexer::LineCounter;
use crate::impact::brief::Edit;
use crate::source::text;

static WEAK_CRYPTOGRAPHY: Pattern = Pattern::new(|| {
    compile(
        r#"(?x) \b(?i-u:md5|md4|sha1)(?:\.(?:New|Sum|new)|::(?:new|digest|compute)|_Init|Hex)?\s*\( | \bEVP_(?:md5|sha1|rc4|des_\w+|\w+_ecb)\b
        | \b(?:getInstance|createHash|createHmac|createCipher(?:iv)?|digest|hashlib\.new)\(\s*["'](?i-u:md5|sha-?1|des|desede|rc4|aes[\w/-]*ecb)\b
        | \b(?:DES|DES3|ARC4|Blowfish|des|rc4)\.[nN]ew\w*\( | \bMODE_ECB\b | \bmodes\.ECB\b | \bPROTOCOL_(?:SSLv[23]|TLSv1(?:_1)?)\b
        | \bMinVersion:\s*tls\.Version(?:SSL30|TLS1[01])\b"#,
    )
});
static TLS_OFF: Pattern = Pattern::new(|| {
    compile(
        r#"(?x) \b(?:verify|check_hostname)\s*=\s*False\b | \bCERT_NONE\b | \b_create_unverified_context\b | \bSSL_VERIFY_NONE\b
        | \b(?i-u:(?:insecure_?)?skip_?(?:tls_?)?verify)["']?\s*[:=]\s*(?i-u:true)\b
        | \b(?i-u:reject_?unauthorized|verify[_-]?(?:ssl|tls|certs?)|(?:ssl|tls)[_.-]?verify|strictSSL)["']?\s*[:=]\s*(?i-u:false)\b
        | \bNODE_TLS_REJECT_UNAUTHORIZED\W+0 | \bdanger_accept_invalid_\w+\(\s*true | \b(?:NoopHostnameVerifier|TrustAllStrategy|InsecureTrustManagerFactory)\b[.(]
        | \bCURLOPT_SSL_VERIFY(?:PEER|HOST)\s*,\s*(?:0|false)"#,
    )
});
static OPEN_CORS: Pattern = Pattern::new(|| {
    compile(
        r#"(?x) (?: ["']Access-Control-Allow-Origin["'] | \b(?i-u:(?:cors[_.-]?)?(?:allow(?:ed)?[_-]?|addAllowed|setAllowed)?origin(?:s|Patterns?)?) )
            ["']?[\s:=,(\[\]{-]+(?:List\.of\(|Arrays\.asList\(|string\{)?(?:["'][^"'\n]*["'],\s*)*["']\*["']
        | \b(?:CORS_ALLOW_ALL_ORIGINS|CORS_ORIGIN_ALLOW_ALL|AllowAllOrigins)\s*[:=]\s*[tT]rue | \borigin:\s*true\b
        | \b[cC]ors(?:Layer)?::(?:very_)?permissive\( | \ballow_any_origin\( | \ballow_origin\(\s*Any\b | \buse\(\s*cors\(\s*\) | \bCORS\(\s*app\s*\) | (?m:@CrossOrigin\s*$)"#,
    )
});

pub fn weaknesses(version: &Version) -> Vec<Hit> {
    let rules = [
        (
            "weak_cryptography",
            &WEAK_CRYPTOGRAPHY,
            "Weak cryptography: check that nothing secret or trusted depends on it",
        ),
        ("tls_check_disabled", &TLS_OFF, "TLS certificates are not verified: check that this cannot reach production"),
        ("cors_widened", &OPEN_CORS, "CORS allows any origin: check that the responses are meant to be public"),
    ];
    let mut hits = Vec::new();
    for (rule, pattern, reason) in rules {
        for (line, found) in api::matches(pattern, &version.code) {
            let (start, rest) = (found.get_match().start(), &version.code[found.get_match().end()..]);
            let is_declared_harmless = rest.lines().next().is_some_and(|rest| rest.contains("usedforsecurity=False"));
            let is_key = version.code[..start].ends_with(['"', '\'']) && version.bare.as_bytes()[start - 1] != b' ';
            if (version.bare.as_bytes()[start] != b' ' || is_key) && !is_declared_harmless {
                hits.push(Hit {
                    rule,
                    subject: found[0].to_lowercase().replace(|c: char| !c.is_alphanumeric(), ""),
                    line,
                    reason: reason.to_owned(),
                });
            }
        }
    }
    hits.extend(origins(version).chain(built_sql(version)).chain(logged_secrets(version)));
    hits
}

/// Each origin in a list of allowed ones, so that one more is seen.
fn origins(version: &Version) -> impl Iterator<Item = Hit> {
    static LIST: Pattern = Pattern::new(|| {
        compile(
            r#"(?i-u:cors\w*origins?|allow(?:ed)?[_-]?origins?|\borigin)["']?\s*[:=(](?:[\s,\[("'-]+https?://[^\s"',\])]+)+"#,
        )
    });
    static ORIGIN: Pattern = Pattern::new(|| compile(r#"https?://[^\s"',\])]+"#));
    api::matches(&LIST, &version.code)
        .filter(|_| version.code.to_lowercase().contains("cors") || version.code.contains("llow"))
        .flat_map(|(first, list)| {
            let hit = move |(line, origin): (u32, regex::Captures)| Hit {
                rule: "cors_widened",
                subject: origin[0].to_owned(),
                line: first + line - 1,
                reason: format!("CORS now allows {}: check that this origin is trusted", &origin[0]),
            };
            api::matches(&ORIGIN, list.get_match().as_str()).map(hit)
        })
}

fn built_sql(version: &Version) -> impl Iterator<Item = Hit> {
    static SQL: Pattern = Pattern::new(|| {
        compile(
            r"(?sx) \bSELECT\s.*\bFROM\s | \b(?:INSERT\s+INTO|DELETE\s+FROM|DROP\s+TABLE|ORDER\s+BY)\s | \bUPDATE\s+\S+\s+SET\s | \bWHERE\s+\S+\s*(?:=|LIKE|IN)
            | ^\W*(?: select\s+(?:\*|[\w.()*]+(?:,\s*[\w.()*]+)*)\s+from\s+\S+\s+where | select\s+\*\s+from | insert\s+into\s+\S+\s*(?:\(|values) | delete\s+from\s+\S+\s+where | update\s+\S+\s+set )\s",
        )
    });
    static FORMATS: Pattern = Pattern::new(|| {
        compile(r"(?:\b(?:f|rf|fr|F)|(?:format!|Sprintf|String\.format)\(\s*r?#*|sn?printf\([^;]*,\s*)$")
    });
    static JOINS: Pattern = Pattern::new(|| {
        compile(r#"^(?:\s*\+?\s*"[^"]*")*\s*(?:\+\s*(?:[a-z_(]|[A-Z][a-z])|%\s*[\w(]|\.format(?:ted)?\(|<<\s*[a-z])"#)
    });
    static HOLE: Pattern = Pattern::new(|| compile(r"\{(?:\}|[a-z_\d])|%[sv]"));
    let is_built = |string: &Range<usize>| {
        let code = &version.code;
        let (before, text) =
            (&code[code.floor_char_boundary(string.start.saturating_sub(80))..string.start], &code[string.clone()]);
        // A tag before a template, such as sql`...`, binds the values.
        let is_template = text.starts_with('`') && text.contains("${") && !before.ends_with(char::is_alphanumeric);
        SQL.is_match(text)
            && (is_template || FORMATS.is_match(before) && HOLE.is_match(text) || JOINS.is_match(&code[string.end..]))
    };
    let mut lines = LineCounter::new(&version.code);
    version.strings.iter().filter(move |string| version.code.get((*string).clone()).is_some() && is_built(string)).map(
        move |string| Hit {
            rule: "sql_from_strings",
            subject: version.function_at(string.start).map_or(String::new(), |function| function.name.clone()),
            line: lines.line_at(string.start),
            reason: "SQL is built from strings: check that no input reaches it unbound".to_owned(),
        },
    )
}

fn logged_secrets(version: &Version) -> impl Iterator<Item = Hit> {
    static LOGGING: Pattern = Pattern::new(|| {
        compile(
            r"(?x) \b(?i-u:\w*log(?:ger|ging)?|console|tracing|fmt|System\.(?:out|err))(?:\.|::|->)(?i-u:debug|info|warn|error|trace|critical|exception|fatal|log|print)\w*!?\(
            | \b(?:print|printf|fprintf|syslog|(?:e?println|debug|info|warn|error|trace)!)\(",
        )
    });
    static SECRET: Pattern = Pattern::new(|| {
        compile(
            r"(?x) (?<measured>\b(?:len|bool|\w*(?i-u:mask|redact|hash)\w*)\([\w.]*|!)?
            \b(?<name>\w*(?i-u:passw(?:or)?d|passphrase|secret|(?:api|secret|private|access)_?key|credentials|token))\b (?<used>\s*[(=!.\[]|\s+is\b)?",
        )
    });
    static HOLE: Pattern = Pattern::new(|| compile(r#"\{[^{}\n]*\}|[\[(]["']\w+["'][\])]"#));
    let is_about_syntax = ["lexer", "Lexer", "tokenize", "Tokenize", "parser", "Parser", "tokens"]
        .iter()
        .any(|word| version.bare.contains(word));
    api::matches(&LOGGING, &version.bare).filter_map(move |(line, call)| {
        let open = call.get_match().end() - 1;
        let arguments = open..api::closing(version.bare.as_bytes(), open).0;
        let holes = HOLE.find_iter(version.code.get(arguments.clone())?).map(|hole| hole.as_str());
        let mut secrets = holes.chain(version.bare.get(arguments)).flat_map(|text| SECRET.captures_iter(text));
        let is_value = |found: &regex::Captures| {
            found.name("measured").is_none()
                && found.name("used").is_none()
                && !(is_about_syntax && found["name"].eq_ignore_ascii_case("token"))
        };
        let name = secrets.find(is_value)?["name"].to_owned();
        Some(Hit {
            rule: "secret_logged",
            reason: format!("{name} is logged: check that it is no secret"),
            subject: name,
            line,
        })
    })
}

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
fn checks(version: &Version) -> Vec<(&str, Hit)> {
    static DECLARES: Pattern = Pattern::new(|| {
        compile(r"^\s*(?:import|from|use|export \{|\w+,$)|\brequire\(|\b(?:def|fn|func|function|class)\s+$")
    });
    let mut checks = Vec::new();
    for (line, found) in api::matches(&CHECK, &version.bare) {
        let (start, name) = (found.get_match().start(), found[0].trim_end_matches(['(', ',', ' ']));
        let function = version.function_at(start);
        let whole_line = version.line(line);
        let is_declaration = function.is_some_and(|function| function.name == name && function.line == line)
            || function.is_none() && DECLARES.is_match(whole_line);
        let (rule, what) = match found.name("auth") {
            Some(_) => ("auth_check_removed", "An authentication or permission check"),
            None => ("validation_removed", "A validation check"),
        };
        let holder = function.map_or("", |function| function.name.as_str());
        let reason = format!(
            "{what} ({name}) is gone{}{holder}: check that something else does its job",
            if holder.is_empty() { "" } else { " from " }
        );
        checks.extend((!is_declaration).then(|| (holder, Hit { rule, subject: text::collapse(name), line, reason })));
    }
    checks
}

/// The checks that a function lost while it stayed, unless it now calls something that has them.
pub fn removed_checks(edits: &[&Edit]) -> Vec<Signal> {
    let edits: Vec<&Edit> = edits.iter().copied().filter(|edit| Language::of(edit.path()).is_some()).collect();
    let after: Vec<Vec<(&str, Hit)>> = edits.iter().map(|edit| checks(&edit.new)).collect();
    let mut signals = Vec::new();
    for (edit, kept) in edits.iter().zip(&after) {
        let mut remaining: FxHashMap<(&str, &str), i32> = FxHashMap::default();
        kept.iter().for_each(|(holder, hit)| *remaining.entry((holder, &hit.subject)).or_default() += 1);
        let before = checks(&edit.old);
        for (holder, hit) in &before {
            let count = remaining.entry((holder, &hit.subject)).or_default();
            *count -= 1;
            let Some(function) = survivor(edit, holder, hit).filter(|_| *count < 0) else { continue };
            let is_delegated = after.iter().flatten().any(|(other, moved)| {
                moved.rule == hit.rule && other != holder && !other.is_empty() && has_word(function.1, other)
            });
            let is_replaced = kept.iter().any(|(other, new)| {
                other == holder && new.rule == hit.rule && hit.rule == "validation_removed" && edit.wrote(new.line)
            });
            if !is_delegated && !is_replaced {
                let signal = Hit { subject: hit.subject.clone(), reason: hit.reason.clone(), ..*hit }.signal(
                    Area::Security,
                    &edit.file.old_path,
                    &edit.old,
                );
                signals.push(Signal { file: edit.path().to_owned(), line: function.0, ..signal });
            }
        }
    }
    signals.dedup_by(|a, b| (a.rule, &a.file, a.line) == (b.rule, &b.file, b.line));
    signals
}

/// The line and the code of what held a check, if the branch kept it.
fn survivor<'a>(edit: &'a Edit, holder: &str, check: &Hit) -> Option<(u32, &'a str)> {
    if !holder.is_empty() {
        let function = edit.new.symbols.iter().find(|symbol| symbol.name == holder && symbol.kind.is_callable())?;
        return Some((function.line, edit.new.bare.get(function.bytes.clone())?));
    }
    // Outside functions, a check belongs to the route that it follows.
    let routes = |version: &'a Version| {
        version
            .contract
            .iter()
            .flat_map(|contract| &contract.elements)
            .filter(|element| element.kind == api::Kind::Route)
    };
    match routes(&edit.old).rfind(|route| route.line <= check.line) {
        Some(old) => routes(&edit.new).find(|new| new.name == old.name).map(|new| (new.line, "")),
        None => Some((check.line.min(edit.new.text.lines().count() as u32), "")).filter(|(line, _)| *line > 0),
    }
}
