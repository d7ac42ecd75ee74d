//! The risk as text and as JSON, for `map` and `diff` alike.

use schemars::JsonSchema;
use serde::Serialize;

use super::document::{Block, Document, Text, Tone};
use super::wording;
use crate::impact::risk::{Factor, Level, Risk};

pub fn tone(level: Level) -> Tone {
    match level {
        Level::Low => Tone::Good,
        Level::Medium => Tone::Warning,
        Level::High | Level::Critical => Tone::Danger,
    }
}

/// `High, because ...`.
pub fn verdict(risk: &Risk) -> Text {
    let level = Text::toned(tone(risk.level), risk.level.label());
    if risk.reasons.is_empty() {
        level
    } else {
        level.plain(format!(", because {}", wording::risk_reasons(risk).join("; ")))
    }
}

pub fn factor_table(risk: &Risk) -> Block {
    let row = |factor: &Factor| {
        let score = factor.score.map_or("?".to_owned(), |score| score.to_string());
        vec![factor.aspect.label().into(), score.into(), wording::observation(&factor.observation).into()]
    };
    let total = (!risk.factors.is_empty())
        .then(|| vec![Text::strong("Total"), wording::risk_total(risk).into(), Text::default()]);
    Block::table(&["Factor", "Score", "Observation"], risk.factors.iter().map(row).chain(total))
}

pub fn section(risk: &Risk, document: &mut Document) {
    document.section("Risk", [Block::Paragraph(verdict(risk).plain(".")), factor_table(risk)]);
}

/// How risky the change is.
#[derive(Serialize, JsonSchema)]
pub struct RiskJson {
    level: LevelJson,
    /// What set the level.
    reasons: Vec<String>,
    factors: Vec<FactorJson>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum LevelJson {
    Low,
    Medium,
    High,
    Critical,
}

#[derive(Serialize, JsonSchema)]
struct FactorJson {
    /// `breadth`, `coupling_opacity`, `test_coverage`, `reversibility`, `consumer_reach` or `volatility`.
    name: String,
    /// From 0 to 3; null where it cannot be measured.
    score: Option<u8>,
    observation: String,
}

pub fn json(risk: &Risk) -> RiskJson {
    let factor = |factor: &Factor| FactorJson {
        name: factor.aspect.label().to_lowercase().replace(' ', "_"),
        score: factor.score,
        observation: wording::observation(&factor.observation),
    };
    let level = match risk.level {
        Level::Low => LevelJson::Low,
        Level::Medium => LevelJson::Medium,
        Level::High => LevelJson::High,
        Level::Critical => LevelJson::Critical,
    };
    RiskJson { level, reasons: wording::risk_reasons(risk), factors: risk.factors.iter().map(factor).collect() }
}
