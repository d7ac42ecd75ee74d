//! `knockon mcp` over pipes.

use std::io::{BufRead, BufReader, Lines, Write};
use std::process::{Child, ChildStdout, Stdio};

use serde_json::{Value, json};

use super::door;
use crate::support::{Workspace, column};

const CURRENT: &str = "2026-07-28";

struct Client {
    server: Child,
    answers: Lines<BufReader<ChildStdout>>,
    /// What each request names; none after `initialize`.
    version: Option<&'static str>,
    requests: u32,
}

impl Client {
    fn start(workspace: &Workspace, version: Option<&'static str>) -> Self {
        let mut server = workspace.command("mcp").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let answers = BufReader::new(server.stdout.take().unwrap()).lines();
        Self { server, answers, version, requests: 0 }
    }

    fn send(&mut self, line: &str) {
        writeln!(self.server.stdin.as_mut().unwrap(), "{line}").unwrap();
    }

    /// The next line has to be the answer, so anything else on standard output fails the test.
    fn ask(&mut self, method: &str, mut params: Value) -> Value {
        if let Some(version) = self.version {
            params["_meta"] = json!({
                "io.modelcontextprotocol/protocolVersion": version,
                "io.modelcontextprotocol/clientCapabilities": {},
            });
        }
        self.requests += 1;
        self.send(&json!({"jsonrpc": "2.0", "id": self.requests, "method": method, "params": params}).to_string());
        let answer: Value = serde_json::from_str(&self.answers.next().unwrap().unwrap()).unwrap();
        assert_eq!(answer["id"], self.requests);
        answer
    }

    fn call(&mut self, name: &str, arguments: Value) -> Value {
        self.ask("tools/call", json!({"name": name, "arguments": arguments}))["result"].take()
    }

    fn result(&mut self, name: &str, arguments: Value) -> Value {
        let mut result = self.call(name, arguments);
        assert_eq!(result["isError"], false, "{result}");
        let texts = column(&result["content"], "text");
        assert!(texts[0].starts_with(result["structuredContent"]["headline"].as_str().unwrap()));
        assert_eq!(texts[1], result["structuredContent"].to_string());
        result["structuredContent"].take()
    }

    fn error(&mut self, name: &str, arguments: Value) -> String {
        let result = self.call(name, arguments);
        assert_eq!(result["isError"], true, "{result}");
        column(&result["content"], "text").concat()
    }

    fn finish(mut self) {
        drop(self.server.stdin.take());
        assert!(self.answers.next().is_none() && self.server.wait().unwrap().success());
    }
}

#[test]
fn a_current_client_needs_no_handshake() {
    let workspace = door();
    let mut client = Client::start(&workspace, Some("1999-01-01"));
    assert_eq!(client.ask("tools/list", json!({}))["error"]["code"], -32022);
    client.version = Some(CURRENT);
    let found = &client.ask("server/discover", json!({}))["result"];
    assert!(found["supportedVersions"].as_array().unwrap().contains(&CURRENT.into()));
    assert!(found["capabilities"]["tools"].is_object());
    let listed = &client.ask("tools/list", json!({}))["result"];
    assert_eq!(column(&listed["tools"], "name"), ["change", "diff", "map", "check", "need"]);
    assert!(listed["resultType"] == "complete" && listed["ttlMs"].is_number());
    assert!(listed["tools"].as_array().unwrap().iter().all(|tool| tool["annotations"]["readOnlyHint"] == true));
    let schema = jsonschema::validator_for(&listed["tools"][0]["inputSchema"]).unwrap();
    assert!(schema.is_valid(&json!({"targets": ["A"], "kind": "removal"})) && !schema.is_valid(&json!({})));
    assert_eq!(client.result("need", json!({"id": "REQ_LAMP"}))["content"], "The lamp is green.");
    client.finish();
}

#[test]
fn an_older_client_sends_initialize() {
    let workspace = door();
    for version in ["2024-11-05", "2025-06-18", "2025-11-25"] {
        let mut client = Client::start(&workspace, None);
        let hello =
            json!({"protocolVersion": version, "capabilities": {}, "clientInfo": {"name": "t", "version": "1"}});
        let result = &client.ask("initialize", hello)["result"];
        assert_eq!((&result["protocolVersion"], &result["serverInfo"]["name"]), (&version.into(), &"knockon".into()));
        client.send(r#"{"jsonrpc": "2.0", "method": "notifications/initialized"}"#);
        assert_eq!(client.ask("ping", json!({}))["result"], json!({}));
        assert_eq!(client.result("need", json!({"id": "REQ_LAMP"}))["content"], "The lamp is green.");
        client.finish();
    }
}

#[test]
fn each_tool_returns_the_brief_result_of_its_command_and_writes_nothing() {
    let workspace = door();
    workspace.edit("index.rst", "80 ms", "70 ms");
    let files = || {
        let entries = ignore::WalkBuilder::new(workspace.path("..")).standard_filters(false).build().flatten();
        let stamped = entries.map(|entry| (entry.metadata().unwrap().modified().unwrap(), entry.into_path()));
        stamped.collect::<std::collections::BTreeSet<_>>()
    };
    let (before, mut client) = (files(), Client::start(&workspace, Some(CURRENT)));
    for (tool, arguments, flags) in [
        ("change", json!({"targets": ["REQ_DOOR"], "from": "70ms", "to": "6ms"}), "REQ_DOOR --from 70ms --to 6ms"),
        ("change", json!({"targets": ["REQ_DOOR"], "kind": "removal", "to": null}), "REQ_DOOR --kind removal"),
        ("diff", json!({}), ""),
        ("diff", json!({"range": "HEAD..HEAD"}), "HEAD..HEAD"),
        ("map", json!({"targets": [workspace.path("door.py")], "message": "remove"}), "door.py -m remove"),
        ("check", json!({"since": "HEAD"}), "--since HEAD"),
    ] {
        assert_eq!(client.result(tool, arguments), workspace.json(&format!("{tool} {flags} --brief --no-session")));
    }
    client.finish();
    assert_eq!(files(), before);
}

#[test]
fn a_need_comes_with_its_links_and_its_code() {
    let workspace = door();
    workspace.edit("index.rst", ":asil: B", ":asil: B\n   :links: REQ_LAMP, REQ_GONE");
    let mut client = Client::start(&workspace, Some(CURRENT));
    let need = client.result("need", json!({"id": "REQ_DOOR"}));
    assert_eq!(need["headline"], "REQ_DOOR (req) Closing time, index.rst:1");
    assert_eq!(need["fields"], json!({"asil": "B"}));
    assert_eq!(column(&need["links"], "id"), ["REQ_LAMP", "SPEC_MOTOR", "SPEC_SEAL"]);
    assert_eq!(column(&need["links"], "direction"), ["out", "in", "in"]);
    assert_eq!(need["dead_links"], json!([{"link": "links", "target": "REQ_GONE"}]));
    assert_eq!(need["code"], json!([{"file": "door.py", "line": 1, "symbol": "close_door", "role": "implements"}]));
    client.finish();
}

#[test]
fn a_call_sees_what_was_edited_since_the_last() {
    let workspace = door();
    let mut client = Client::start(&workspace, Some(CURRENT));
    assert_eq!(client.result("diff", json!({}))["actionable"], false);
    workspace.edit("index.rst", "80 ms", "60 ms");
    assert_eq!(client.result("diff", json!({}))["untouched"][0]["item"], "SPEC_MOTOR");
    workspace.commit("Faster");
    assert_eq!(client.result("diff", json!({}))["actionable"], false);
    workspace.write("knockon.toml", "[broken");
    assert!(client.error("diff", json!({})).contains("knockon.toml"));
    workspace.remove("knockon.toml");
    assert_eq!(client.result("check", json!({}))["suspects"][0]["id"], "SPEC_MOTOR");
    client.finish();
}

#[test]
fn a_mistake_is_an_error_that_says_what_to_do_and_ends_nothing() {
    let workspace = door();
    let mut client = Client::start(&workspace, Some(CURRENT));
    for (tool, arguments, said) in [
        ("need", json!({"id": "REQ_DOR"}), "did you mean REQ_DOOR"),
        ("need", json!({"id": "rubber"}), "no need has the ID `rubber`"),
        ("change", json!({"targets": ["SPEC_MOTRO"]}), "did you mean SPEC_MOTOR"),
        ("change", json!({"targets": []}), "`targets` is empty"),
        ("change", json!({"id": "REQ_DOOR"}), "unknown field `id`, expected one of `targets`"),
        ("diff", json!({"range": "no-such-base"}), "no-such-base"),
    ] {
        let error = client.error(tool, arguments);
        assert!(error.contains(said), "{error}");
    }
    assert_eq!(client.ask("tools/call", json!({"name": "signoff"}))["error"]["code"], -32602);
    client.send("not JSON");
    let result = client.result("change", json!({"targets": ["REQ_DOOR"], "from": "9 s", "to": "1 s"}));
    assert!(result["warnings"][0].as_str().unwrap().contains("does not contain the old value 9 s"));
    client.finish();
}

#[test]
fn options_that_would_spoil_the_protocol_are_refused() {
    let workspace = door();
    for option in ["--needs -", "--output x.json", "--root absent"] {
        assert!(workspace.error(&format!("mcp {option}")).contains(option.split(' ').next().unwrap()));
    }
    assert_eq!(workspace.stdout("mcp"), "");
}
