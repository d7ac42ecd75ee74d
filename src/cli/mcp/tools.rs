//! The tools: what a model is told about each, and the analysis behind it. The comments on arguments are part of that.

use std::sync::mpsc;

use anyhow::{Result, anyhow, ensure};
use rmcp::model::{JsonObject, Tool, ToolAnnotations};
use schemars::JsonSchema;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::analysis::change::Proposal;
use crate::analysis::check::CheckRequest;
use crate::analysis::diff::{Compared, DiffRequest};
use crate::analysis::map::MapRequest;
use crate::analysis::{Analyser, Notice};
use crate::cli::change::KindFlag;
use crate::cli::options::Options;
use crate::cli::{diff, map};
use crate::impact::need_change::target;
use crate::report::brief::need::NeedReport;
use crate::report::check::CheckReport;
use crate::report::diff::DiffReport;
use crate::report::map::MapReport;
use crate::report::{brief, wording};

pub struct ToolEntry {
    pub name: &'static str,
    pub describe: fn() -> Tool,
    pub call: fn(&Options, JsonObject) -> Result<Value>,
}

pub const TOOLS: [ToolEntry; 5] =
    [entry::<ChangeCall>(), entry::<DiffCall>(), entry::<MapCall>(), entry::<CheckCall>(), entry::<NeedCall>()];

/// The arguments of one tool.
trait ToolCall: DeserializeOwned + JsonSchema + 'static {
    const NAME: &'static str;
    const DESCRIPTION: &'static str;

    fn run(self, analyser: &Analyser) -> Result<Value>;
}

const fn entry<T: ToolCall>() -> ToolEntry {
    ToolEntry { name: T::NAME, describe: describe::<T>, call: call::<T> }
}

fn describe<T: ToolCall>() -> Tool {
    let hints = ToolAnnotations::new().read_only(true).idempotent(true).open_world(false);
    Tool::new(T::NAME, T::DESCRIPTION, JsonObject::new()).with_input_schema::<T>().annotate(hints)
}

fn call<T: ToolCall>(options: &Options, mut arguments: JsonObject) -> Result<Value> {
    // Some clients send every argument, with null or no text for those that the model left out.
    arguments.retain(|_, value| !value.is_null() && value != "");
    let request: T = serde_json::from_value(arguments.into())
        .map_err(|error| anyhow!("the arguments of `{}` do not fit its input schema: {error}", T::NAME))?;
    let (sender, warnings) = mpsc::channel();
    let observer = move |notice: Notice| {
        if !matches!(notice, Notice::Started(_) | Notice::NeedsRead(..) | Notice::LargeScope { .. }) {
            drop(sender.send(wording::notice(&notice)));
        }
    };
    let mut result = request.run(&options.analyser(options.open_workspace()?, Box::new(observer))?)?;
    let warnings: Vec<String> = warnings.try_iter().collect();
    if !warnings.is_empty() {
        result["warnings"] = warnings.into();
    }
    Ok(result)
}

fn given(text: String) -> Option<String> {
    Some(text).filter(|text| !text.is_empty())
}

fn proposal(targets: Vec<String>) -> Proposal {
    Proposal { targets, message: None, from: None, to: None, kind: None, by: String::new() }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct ChangeCall {
    /// The needs to change: each an ID, a title, or the FILE:LINE of a need or of code that serves one.
    targets: Vec<String>,
    /// The value that goes, with its unit: "100 ms".
    #[serde(default)]
    from: String,
    /// The value that comes: "50 ms".
    #[serde(default)]
    to: String,
    /// The change in words, where it is not one value: "CAN -> FlexRay".
    #[serde(default)]
    message: String,
    /// The kind of change, if the other arguments do not tell it.
    #[serde(default)]
    #[schemars(with = "KindFlag", skip_serializing_if = "Option::is_none")]
    kind: Option<KindFlag>,
    /// List every open item, however many.
    #[serde(default)]
    all: bool,
}

impl ToolCall for ChangeCall {
    const NAME: &'static str = "change";
    const DESCRIPTION: &'static str = "Call this before you edit or remove a requirement, specification or test case \
        (a need), or a constant that implements one. It lists the needs, code, configuration and tests that must be \
        updated or reviewed with it, each with its file, line and quoted text. For a number, pass `from` and `to`: \
        the old value is then found in any unit. Once the edit is made, call `diff` instead.";

    fn run(self, analyser: &Analyser) -> Result<Value> {
        ensure!(!self.targets.is_empty(), "`targets` is empty; name a need by its ID, title or FILE:LINE");
        let (message, from, to) = (given(self.message), given(self.from), given(self.to));
        let proposal = Proposal { message, from, to, kind: self.kind.map(Into::into), ..proposal(self.targets) };
        analyser.open()?.change(&proposal, |impact| Ok(brief::of(impact, self.all)?))
    }
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
struct DiffCall {
    /// A git base such as "origin/main", to cover the whole branch, or "BASE..HEAD". Without it: the uncommitted edits.
    range: String,
    /// List every open item, however many.
    all: bool,
}

impl ToolCall for DiffCall {
    const NAME: &'static str = "diff";
    const DESCRIPTION: &'static str = "Call this after you edit requirements or code and before you commit, or to \
        review a branch. It lists what the edits left behind: needs and code that still state an old value, needs \
        that now disagree with the code, dead links, breaking changes with their callers, and the tests to run. \
        `actionable` is false when nothing is left to do.";

    fn run(self, analyser: &Analyser) -> Result<Value> {
        let sides = analyser.compare(Compared::Revisions(diff::range(&self.range, false)?))?;
        sides.analyse(&DiffRequest::default(), |impact| {
            Ok(brief::of(&DiffReport { impact, fail_on: Vec::new() }, self.all)?)
        })
    }
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
struct MapCall {
    /// Each a symbol, a file or folder, PATH:SYMBOL, PATH:LINE, or a column, route or key. Without any: the uncommitted edits.
    targets: Vec<String>,
    /// What is to change: "rename to DISPATCHED", "remove it", "add a parameter". Without it, a rename is assumed.
    message: String,
    /// List every open item, however many.
    all: bool,
}

impl ToolCall for MapCall {
    const NAME: &'static str = "map";
    const DESCRIPTION: &'static str = "Call this before you rename, remove, move or alter a symbol, file, column, \
        route or configuration key in code. It lists what depends on it, also through strings, SQL and configuration \
        that no compiler checks, with the tests that would notice and the risk. For a requirement, call `change`.";

    fn run(self, analyser: &Analyser) -> Result<Value> {
        let targets = self.targets.iter().map(|typed| map::as_workspace_path(analyser, typed)).collect();
        let request = MapRequest { targets, message: given(self.message), is_deep: false, wants_plan: false };
        let map = analyser.map(&request)?;
        Ok(brief::of(&MapReport { request: &request, map: &map, plan: &map.plan() }, self.all)?)
    }
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
struct CheckCall {
    /// The git revision from which history is read. Without it: the project's baseline, or its newest tag.
    since: String,
    /// List every open item, however many.
    all: bool,
}

impl ToolCall for CheckCall {
    const NAME: &'static str = "check";
    const DESCRIPTION: &'static str = "Call this when there is no change in hand: before a release or an audit, or \
        when asked whether requirements and code still agree. It lists values that have drifted apart, needs and code \
        whose parent was edited after them, dead links, and sign-offs that have lapsed.";

    fn run(self, analyser: &Analyser) -> Result<Value> {
        let request = CheckRequest { since: given(self.since), junit: Vec::new() };
        analyser.open()?.check(&request, |audit| Ok(brief::of(&CheckReport { audit, fail_on: Vec::new() }, self.all)?))
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct NeedCall {
    /// The exact ID, or PROJECT:ID where several projects have it.
    id: String,
    /// List every link and marked place, however many.
    #[serde(default)]
    all: bool,
}

impl ToolCall for NeedCall {
    const NAME: &'static str = "need";
    const DESCRIPTION: &'static str = "Call this to read one requirement, specification or test case whose ID you \
        have met. It gives the text and fields, the file and line, the links in both directions, and the code and \
        tests that are marked with the ID.";

    fn run(self, analyser: &Analyser) -> Result<Value> {
        analyser.open()?.change(&proposal(vec![self.id.clone()]), |impact| {
            let position = target::by_id(impact.documents.set, &self.id)?;
            Ok(brief::of(&NeedReport { impact, position }, self.all)?)
        })
    }
}
