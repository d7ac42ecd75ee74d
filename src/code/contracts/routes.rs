//! The HTTP routes that source code declares, in the spellings of the common web frameworks.

use regex::Captures;
use rustc_hash::FxHashMap;

use super::{ContractElement, ElementKind};
use crate::source::path;
use crate::source::search::{Pattern, compile, group, matches};

const ANY: &str = "ANY";

/// Flask, FastAPI, Express, Hono, Gin, Echo, chi, net/http, Actix and Rocket: a verb, then a path.
static VERB: Pattern = Pattern::new(|| {
    compile(
        r#"(?x) (?: (?<decorator>@|\#\[) (?:(?<on>[\w.]+)\.)? | \b(?<receiver>\w+)\. )
        (?<verb>(?i-u:get|post|put|patch|delete|head|options|all|any|route|api_route|websocket|add_url_rule|handle|handlefunc))
        \(\s*(?:path\s*=\s*)? ["'`] (?:(?<method>[A-Z]+)\ )? (?<path>(?:/[^"'`\s]*)?) ["'`] (?<comma>\s*,)?"#,
    )
});
/// Spring, JAX-RS and NestJS: annotations on a class and on its methods.
static ANNOTATION: Pattern = Pattern::new(|| {
    compile(
        r#"(?x) @(?<name>(?:Get|Post|Put|Patch|Delete|Request)Mapping|Get|Post|Put|Patch|Delete|All|Controller|Path
            |GET|POST|PUT|PATCH|DELETE)\b (?:\((?<arguments>[^)]*)\))?
        | (?m:^)[\w\ \t]*\b(?<class>class|interface)\s+\w+ | \)[\w\s,:<>\[\]]*[{;]"#,
    )
});
static DJANGO: Pattern =
    Pattern::new(|| compile(r#"(?:^|[^.\w])(?:path|re_path|url)\(\s*r?["'](?<path>[^"']*)["']\s*,"#));
/// A router that puts a prefix before its routes.
static PREFIX: Pattern = Pattern::new(|| {
    compile(
        r#"(?x) \b(?<name>\w+)\s*:?=\s* (?: (?<parent>\w+)\.Group\(\s* | [\w.]*(?:APIRouter|Blueprint)\([^)]*?prefix\s*=\s* )
        ["'](?<path>[^"']*)["']"#,
    )
});

pub fn read(file: &str, code: &str) -> Vec<ContractElement> {
    let mut routes = match path::extension(file) {
        "java" => annotated(code),
        "py" if code.contains("urlpatterns") => matches(&DJANGO, code)
            .map(|(line, found)| route(ANY, "", found["path"].trim_matches(['^', '$']), line))
            .collect(),
        "c" | "h" | "cc" | "cpp" | "hpp" => Vec::new(),
        _ if code.contains("@Controller") => annotated(code),
        _ => by_verb(file, code),
    };
    routes.extend(by_folder(file, code));
    routes
}

fn route(method: &str, prefix: &str, path: &str, line: u32) -> ContractElement {
    let path = format!("{}/{}", prefix.trim_matches('/'), path.trim_start_matches('/'));
    let path = if path.ends_with('/') && !prefix.is_empty() { path.trim_end_matches('/') } else { &path };
    ContractElement::new(
        ElementKind::Route,
        format!("{} /{}", method.to_uppercase(), path.trim_start_matches('/')),
        line,
    )
}

fn by_verb(file: &str, code: &str) -> Vec<ContractElement> {
    let mut prefixes: FxHashMap<&str, String> = FxHashMap::default();
    for found in PREFIX.captures_iter(code) {
        let outer = prefixes.get(group(&found, "parent")).map_or("", String::as_str);
        prefixes.insert(group(&found, "name"), format!("{outer}/{}", found["path"].trim_matches('/')));
    }
    let mut routes = Vec::new();
    for (line, found) in matches(&VERB, code).filter(|(_, found)| declares(file, code, found)) {
        let prefix = prefixes.get(group(&found, "on")).or(prefixes.get(group(&found, "receiver")));
        let methods = methods(&found, &code[found.get_match().end()..]);
        routes.extend(
            methods.iter().map(|method| route(method, prefix.map_or("", String::as_str), &found["path"], line)),
        );
    }
    if path::extension(file) == "rs" {
        static CHAINED: Pattern = Pattern::new(|| compile(r#"[\s)]\.(?<verb>route)\(\s*"(?<path>/[^"]*)"\s*,"#));
        for (line, found) in matches(&CHAINED, code) {
            let methods = methods(&found, &code[found.get_match().end()..]);
            routes.extend(methods.iter().map(|method| route(method, "", &found["path"], line)));
        }
    }
    routes
}

/// Clients call `get("/path")` too. A server is told by its name, or by the handler that follows the path.
fn declares(file: &str, code: &str, found: &Captures) -> bool {
    static SERVER: Pattern = Pattern::new(|| compile(r"(?i)(?:app|router|routes?|server|fastify|mux|bp)$"));
    static HANDLER: Pattern = Pattern::new(|| compile(r"^\s*(?:async\b|func(?:tion)?\b|\([\w\s,:]*\)\s*=>|\w+\s*=>)"));
    let (verb, receiver) = (&found["verb"], group(found, "receiver"));
    let is_call_with_handler = found.name("comma").is_some() && !found["path"].is_empty();
    match path::extension(file) {
        _ if found.name("decorator").is_some() => !matches!(group(found, "on"), "mock" | "responses"),
        "py" => verb == "add_url_rule",
        "go" => {
            found.name("comma").is_some()
                && !receiver.to_lowercase().contains("client")
                && (receiver != "http" || verb.starts_with("Handle"))
        }
        _ => is_call_with_handler && (SERVER.is_match(receiver) || HANDLER.is_match(&code[found.get_match().end()..])),
    }
}

fn methods(found: &Captures, rest: &str) -> Vec<String> {
    static NAMED: Pattern =
        Pattern::new(|| compile(r#"["']((?i-u:get|post|put|patch|delete))["']|\b(get|post|put|patch|delete)\("#));
    static NEXT: Pattern = Pattern::new(|| compile(r"\.route\(|\bdef\s|;|\n\s*@|\n\n|\bfunc\b|=>"));
    let verb = found["verb"].to_lowercase();
    match verb.as_str() {
        _ if found.name("method").is_some() => vec![found["method"].to_owned()],
        "all" | "any" | "handle" | "handlefunc" => vec![ANY.to_owned()],
        "route" | "api_route" | "add_url_rule" => {
            let rest = &rest[..rest.floor_char_boundary(400)];
            let arguments = NEXT.split(rest).next().unwrap_or_default();
            let named: Vec<String> =
                NAMED.captures_iter(arguments).map(|named| named.extract::<1>().1[0].into()).collect();
            // Flask's default.
            if named.is_empty() { vec!["GET".to_owned()] } else { named }
        }
        _ => vec![verb],
    }
}

fn annotated(code: &str) -> Vec<ContractElement> {
    static PATH: Pattern =
        Pattern::new(|| compile(r#"(?:^|\b(?:value|path)\s*[=:])\s*(\{(?:\s*"[^"]*"\s*,?)+|["'][^"']*["'])"#));
    static METHOD: Pattern = Pattern::new(|| compile(r"RequestMethod\.(\w+)"));
    let (mut routes, mut prefix) = (Vec::new(), "");
    // What the annotations since the last class or method say.
    let (mut first_line, mut method, mut paths) = (None, None, Vec::new());
    for (line, found) in matches(&ANNOTATION, code) {
        let (name, arguments) = (group(&found, "name"), group(&found, "arguments"));
        if !name.is_empty() {
            first_line.get_or_insert(line);
            let quoted = PATH.captures(arguments).and_then(|paths| paths.get(1)).map_or("", |paths| paths.as_str());
            paths.extend(quoted.split(['"', '\'']).skip(1).step_by(2));
            method = match name.trim_end_matches("Mapping") {
                "Path" | "Controller" => method,
                "Request" | "All" => Some(METHOD.captures(arguments).map_or(ANY, |named| named.extract::<1>().1[0])),
                verb => Some(verb),
            };
            continue;
        }
        if found.name("class").is_some() {
            prefix = if first_line.is_some() { paths.first().copied().unwrap_or_default() } else { prefix };
        } else if let (Some(line), Some(method)) = (first_line, method) {
            paths.extend(paths.is_empty().then_some(""));
            routes.extend(paths.iter().map(|path| route(method, prefix, path, line)));
        }
        (first_line, method, paths) = (None, None, Vec::new());
    }
    routes
}

/// Next.js and SvelteKit: the folder is the path.
fn by_folder(file: &str, code: &str) -> Vec<ContractElement> {
    static FILE: Pattern = Pattern::new(|| compile(r"(?:^|/)(?:app|routes)/(?<path>.*/)?(?:route|\+server)\.[jt]s$"));
    static EXPORT: Pattern =
        Pattern::new(|| compile(r"export\s+(?:async\s+)?(?:function|const)\s+(GET|POST|PUT|PATCH|DELETE)\b"));
    let Some(place) = file.ends_with('s').then(|| FILE.captures(file)).flatten() else { return Vec::new() };
    let folders: Vec<&str> =
        group(&place, "path").split_terminator('/').filter(|name| !name.starts_with('(')).collect();
    matches(&EXPORT, code).map(|(line, found)| route(&found[1], "", &folders.join("/"), line)).collect()
}

fn segments(route: &str) -> impl Iterator<Item = Option<&str>> {
    let path = route.split_once(' ').map_or(route, |(_, path)| path);
    let fixed = |segment: &str| !segment.contains([':', '{', '<', '[', '(', '*']);
    path.split('/').filter(|segment| !segment.is_empty()).map(move |segment| fixed(segment).then_some(segment))
}

/// The method and the path, without the names of its parameters: `GET /users/*`.
pub fn route_key(route: &str) -> String {
    let path: Vec<&str> = segments(route).map(|segment| segment.unwrap_or("*")).collect();
    format!("{} /{}", route.split(' ').next().unwrap_or_default(), path.join("/"))
}

/// A regular expression for the path of `route` as a client writes it; `None` if no part of it is fixed.
pub fn path_pattern(route: &str) -> Option<String> {
    segments(route).flatten().next()?;
    let parts = segments(route).map(|segment| {
        segment.map_or(r#"/(?:[^/\s"'`]+|["'`]\s*\+\s*[\w.()]+(?:\s*\+\s*["'`])?)"#.into(), |fixed| {
            format!("/{}", regex::escape(fixed))
        })
    });
    Some(format!(r#"{}/?(?:["'`?\s),;]|$)"#, parts.collect::<String>()))
}
