//! What each changed file is, and who depends on it.

use rustc_hash::FxHashSet;

use super::Brief;
use crate::code::contracts::ContractFormat;
use crate::code::diff::Effect;
use crate::code::imports::ImportGraph;
use crate::impact::breaking::Verb;
use crate::impact::changed::{Inputs, ReviewedFile};
use crate::impact::signals::Area;
use crate::source::search::{Pattern, compile};
use crate::source::text::sorted;
use crate::source::{FileChange, FileChangeKind};
use crate::syntax::FileRole;
use crate::syntax::language::Language;

/// A helper that fewer files import is no more risky than other code.
const FEWEST_USERS_OF_A_HELPER: usize = 2;

/// The kinds of file where a small change does much harm.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RiskyKind {
    Entity,
    Repository,
    Controller,
    Dto,
    Security,
    Event,
    Migration,
    Workflow,
    SharedHelper,
}

impl RiskyKind {
    pub fn label(self) -> &'static str {
        match self {
            Self::Entity => "entity",
            Self::Repository => "repository interface",
            Self::Controller => "controller",
            Self::Dto => "DTO",
            Self::Security => "security configuration",
            Self::Event => "event",
            Self::Migration => "migration",
            Self::Workflow => "CI workflow",
            Self::SharedHelper => "shared helper",
        }
    }
}

pub struct ChangedFile {
    pub file: FileChange,
    pub layer: String,
    pub domain: String,
    pub is_product: bool,
    pub effect: Effect,
    pub kinds: Vec<RiskyKind>,
    /// It holds routes, a schema, or public names that the change alters.
    pub is_contract: bool,
    /// Its own domain and those of its direct consumers, if that makes several.
    pub shared_by: Vec<String>,
    pub direct_consumers: Vec<String>,
    pub indirect_consumers: Vec<String>,
    /// Those that import it or one of the consumers.
    pub tests: Vec<String>,
}

impl ChangedFile {
    pub fn of(edit: &ReviewedFile, inputs: &Inputs, brief: &Brief) -> Self {
        let later = &brief.changes[brief.changes.partition_point(|change| *change.file < *edit.path())..];
        let changes = || later.iter().take_while(|change| change.file == edit.path());
        let weakens = brief
            .signals
            .binary_search_by(|signal| (signal.area, signal.file.as_str()).cmp(&(Area::Security, edit.path())))
            .is_ok();
        let effect = match edit.effect {
            _ if changes().any(|change| change.rule().is_some()) => Effect::Behaviour,
            Effect::Additive if weakens && edit.change.kind != FileChangeKind::Added => Effect::Behaviour,
            effect => effect,
        };
        let [direct_consumers, indirect_consumers, tests] = match edit.change.kind {
            _ if Language::of(edit.path()).is_none() => consumers(edit.path(), inputs.new_imports),
            FileChangeKind::Deleted => consumers(edit.path(), inputs.branch.old.imports()),
            _ => consumers(edit.path(), inputs.new_imports),
        };
        let domains = direct_consumers
            .iter()
            .filter(|file| inputs.places.is_product(file))
            .map(|file| inputs.places.domain(file).to_owned());
        let shared_by = Some(sorted(domains.chain([edit.place.domain.clone()]))).filter(|domains| domains.len() > 1);
        let mut kinds = kinds(edit);
        kinds.retain(|kind| {
            *kind != RiskyKind::SharedHelper
                || direct_consumers.len() >= FEWEST_USERS_OF_A_HELPER
                || shared_by.is_some()
        });
        let is_contract = edit.place.is_contract
            || edit.is_schema()
            || declares_routes(edit)
            || changes().any(|change| change.verb != Verb::Reworked);
        Self {
            file: edit.change.clone(),
            layer: edit.place.layer.clone(),
            domain: edit.place.domain.clone(),
            is_product: edit.place.is_product,
            effect,
            kinds,
            is_contract: is_contract && edit.place.is_product,
            shared_by: shared_by.unwrap_or_default(),
            direct_consumers,
            indirect_consumers,
            tests,
        }
    }

    pub fn path(&self) -> &str {
        &self.file.path
    }

    /// Whether it is of `kind`, and more than its looks changed.
    pub fn is(&self, kind: RiskyKind) -> bool {
        self.kinds.contains(&kind) && self.effect != Effect::Cosmetic
    }

    pub fn is_risky(&self) -> bool {
        !self.kinds.is_empty() && self.effect != Effect::Cosmetic
    }

    pub fn changes_behaviour(&self) -> bool {
        self.is_product && self.effect == Effect::Behaviour
    }
}

/// The direct consumers, those of the second level, and the tests of all these.
fn consumers(file: &str, imports: &ImportGraph) -> [Vec<String>; 3] {
    let (mut seen, mut tests) =
        (FxHashSet::from_iter([file]), Vec::from_iter(imports.is_test(file).then(|| file.to_owned())));
    let mut next_level = |level: &[String]| {
        let importers = level.iter().flat_map(|file| imports.importers_of(file)).filter(|edge| seen.insert(&edge.from));
        let importers: Vec<String> = importers.map(|edge| edge.from.to_string()).collect();
        tests.extend(importers.iter().filter(|file| imports.is_test(file)).cloned());
        sorted(importers.into_iter().filter(|file| !FileRole::of(file).is_test()))
    };
    let direct = next_level(&[file.to_owned()]);
    let indirect = next_level(&direct);
    next_level(&indirect);
    [direct, indirect, sorted(tests)]
}

fn declares_routes(edit: &ReviewedFile) -> bool {
    let contracts = edit
        .sides()
        .into_iter()
        .flat_map(|side| side.contract())
        .filter(|contract| contract.format == ContractFormat::Code);
    contracts
        .flat_map(|contract| &contract.elements)
        .any(|element| element.kind == crate::code::contracts::ElementKind::Route)
}

fn kinds(edit: &ReviewedFile) -> Vec<RiskyKind> {
    /// Each kind with what its path, in lower case with `_` between words, or else its code must match.
    static SIGNS: std::sync::LazyLock<Vec<(RiskyKind, regex::Regex, regex::Regex)>> = std::sync::LazyLock::new(|| {
        const NEVER: &str = r"\b\B";
        let signs = [
            (
                RiskyKind::Entity,
                r"(?:^|[/_.])entit(?:y|ies)[/.]|(?:^|/)models?(?:/|\.py$)",
                r"@Entity\b|\(\s*(?:models|db)\.Model\b|\b__tablename__\b|\btable\s*=\s*True\b|\bgorm\.Model\b|\bDeriveEntityModel\b",
            ),
            (
                RiskyKind::Repository,
                r"[/_.](?:repositories|dao)[/.]|\w[_.](?:repository|repo)\.|/repository/",
                r"\b(?:interface|trait)\s+\w*Repository\b",
            ),
            (RiskyKind::Controller, r"(?:^|/)controllers?/", r"@(?:Rest)?Controller\b"),
            (RiskyKind::Dto, r"(?:^|[/_.])(?:dtos?|serializers?)[/.]|(?:^|/)schemas(?:\.py$|/)", NEVER),
            (
                RiskyKind::Security,
                r"(?:^|[/_.-])(?:security|cors|csp|rbac|acl|permissions)(?:[_.-](?:config\w*|settings|policy|rules))?\.\w+$|(?:^|[/_.-])(?:o?auth\w*|jwt|tls|ssl|security)[/_.-](?:config\w*|settings|polic\w+)[/.]|(?:^|/)config\w*/(?:o?auth|jwt|tls|ssl|security)[/.]",
                r"@EnableWebSecurity\b|\bSecurityFilterChain\b",
            ),
            (RiskyKind::Event, r"(?:^|[/_.])events?[/.]", NEVER),
            (RiskyKind::SharedHelper, r"(?:^|[/_.])(?:utils?|helpers?|common|shared)[/.]", NEVER),
        ];
        signs.map(|(kind, path, code)| (kind, compile(path), compile(code))).into()
    });
    static WORKFLOW: Pattern = Pattern::new(|| {
        compile(
            r"^(?:\.github/(?:workflows|actions)/|\.circleci/|\.gitlab/ci/|\.ci/)|(?:^|/)(?:\.gitlab-ci\.yml|Jenkinsfile|azure-pipelines\.yml|\.travis\.yml)$",
        )
    });
    static HUMP: Pattern = Pattern::new(|| compile("([a-z])([A-Z])"));
    match edit.path() {
        file if WORKFLOW.is_match(file) => return vec![RiskyKind::Workflow],
        _ if !edit.place.is_product => return Vec::new(),
        _ if edit.new.is_migration() => return vec![RiskyKind::Migration],
        _ => {}
    }
    let (words, is_code) =
        (HUMP.replace_all(edit.path(), "${1}_$2").to_lowercase(), Language::of(edit.path()).is_some());
    let applies = |(kind, path, code): &&(RiskyKind, regex::Regex, regex::Regex)| match kind {
        _ if !is_code => {
            path.is_match(&words) && (*kind == RiskyKind::Security || *kind == RiskyKind::Event && edit.is_schema())
        }
        RiskyKind::Controller if declares_routes(edit) => true,
        _ => {
            path.is_match(&words)
                || code.is_match(edit.new.code_without_strings())
                || code.is_match(edit.old.code_without_strings())
        }
    };
    SIGNS.iter().filter(applies).map(|(kind, ..)| *kind).collect()
}
