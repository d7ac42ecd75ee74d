//! Weak cryptography, open doors, SQL built from strings, and secrets in logs.

use std::ops::Range;

use super::{Concern, Hit};
use crate::code::diff::DiffSide;
use crate::source::search::{Pattern, compile, matches};
use crate::syntax::lexer;

static WEAK_CRYPTOGRAPHY: Pattern = Pattern::new(|| {
    compile(
        r#"(?x) \b(?i-u:md5|md4|sha1)(?:\.(?:New|Sum|new)|::(?:new|digest|compute)|_Init|Hex)?\s*\( | \bEVP_(?:md5|sha1|rc4|des_\w+|\w+_ecb)\b
        | \b(?:getInstance|createHash|createHmac|createCipher(?:iv)?|digest|hashlib\.new)\(\s*["'](?i-u:md5|sha-?1|des|desede|rc4|aes[\w/-]*ecb)\b
        | \b(?:DES|DES3|ARC4|Blowfish|des|rc4)\.[nN]ew\w*\( | \bMODE_ECB\b | \bmodes\.ECB\b | \bPROTOCOL_(?:SSLv[23]|TLSv1(?:_1)?)\b
        | \bMinVersion:\s*tls\.DiffSide(?:SSL30|TLS1[01])\b"#,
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

pub fn weaknesses(version: &DiffSide) -> Vec<Hit> {
    let rules = [
        (Concern::WeakCryptography, &WEAK_CRYPTOGRAPHY),
        (Concern::TlsCheckDisabled, &TLS_OFF),
        (Concern::CorsWidened { allows_any: true }, &OPEN_CORS),
    ];
    let mut hits = Vec::new();
    for (concern, pattern) in rules {
        for (line, found) in matches(pattern, version.code()) {
            let start = found.get_match().start();
            let is_declared_harmless = version.line(line).contains("usedforsecurity=False");
            let is_key = version.code()[..start].ends_with(['"', '\''])
                && version.code_without_strings().as_bytes()[start - 1] != b' ';
            if (version.code_without_strings().as_bytes()[start] != b' ' || is_key) && !is_declared_harmless {
                hits.push(Hit {
                    concern: concern.clone(),
                    subject: found[0].to_lowercase().replace(|c: char| !c.is_alphanumeric(), ""),
                    line,
                });
            }
        }
    }
    hits.extend(origins(version).chain(built_sql(version)).chain(logged_secrets(version)));
    hits
}

/// Each origin in a list of allowed ones, so that one more is seen.
fn origins(version: &DiffSide) -> impl Iterator<Item = Hit> {
    static LIST: Pattern = Pattern::new(|| {
        compile(
            r#"(?i-u:cors\w*origins?|allow(?:ed)?[_-]?origins?|\borigin)["']?\s*[:=(](?:[\s,\[("'-]+https?://[^\s"',\])]+)+"#,
        )
    });
    static ORIGIN: Pattern = Pattern::new(|| compile(r#"https?://[^\s"',\])]+"#));
    matches(&LIST, version.code())
        .filter(|_| version.code().to_lowercase().contains("cors") || version.code().contains("llow"))
        .flat_map(|(first, list)| {
            let hit = move |(line, origin): (u32, regex::Captures)| Hit {
                concern: Concern::CorsWidened { allows_any: false },
                subject: origin[0].to_owned(),
                line: first + line - 1,
            };
            matches(&ORIGIN, list.get_match().as_str()).map(hit)
        })
}

fn built_sql(version: &DiffSide) -> impl Iterator<Item = Hit> {
    static SQL: Pattern = Pattern::new(|| {
        compile(
            r"(?sx) \bSELECT\s.*\bFROM\s | \b(?:INSERT\s+INTO|DELETE\s+FROM|DROP\s+TABLE|ORDER\s+BY)\s | \bUPDATE\s+\S+\s+SET\s | \b(?:WHERE\s+\S+|(?:AND|OR)\s+[a-z_][\w.]*)\s*(?:=|LIKE|IN)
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
        let code = version.code();
        let (before, text) =
            (&code[code.floor_char_boundary(string.start.saturating_sub(80))..string.start], &code[string.clone()]);
        // A tag before a template, such as sql`...`, binds the values.
        let is_template = text.starts_with('`') && text.contains("${") && !before.ends_with(char::is_alphanumeric);
        SQL.is_match(text)
            && (is_template || FORMATS.is_match(before) && HOLE.is_match(text) || JOINS.is_match(&code[string.end..]))
    };

    version
        .strings()
        .map(|string| &string.bytes)
        .filter(move |string| version.code().get((*string).clone()).is_some() && is_built(string))
        .map(move |string| Hit {
            concern: Concern::SqlFromStrings,
            subject: version.function_at(string.start).map_or(String::new(), |function| function.name.clone()),
            line: version.line_at(string.start),
        })
}

fn logged_secrets(version: &DiffSide) -> impl Iterator<Item = Hit> {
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
        .any(|word| version.code_without_strings().contains(word));
    matches(&LOGGING, version.code_without_strings()).filter_map(move |(line, call)| {
        let open = call.get_match().end() - 1;
        let arguments = open..lexer::closing(version.code_without_strings().as_bytes(), open).0;
        let holes = HOLE.find_iter(version.code().get(arguments.clone())?).map(|hole| hole.as_str());
        let mut secrets =
            holes.chain(version.code_without_strings().get(arguments)).flat_map(|text| SECRET.captures_iter(text));
        let is_value = |found: &regex::Captures| {
            found.name("measured").is_none()
                && found.name("used").is_none()
                && !(is_about_syntax && found["name"].eq_ignore_ascii_case("token"))
        };
        let name = secrets.find(is_value)?["name"].to_owned();
        Some(Hit { concern: Concern::SecretLogged, subject: name, line })
    })
}
