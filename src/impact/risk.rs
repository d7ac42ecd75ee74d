//! The risk of a change: six factors, each with the observation that set it, and a level.

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Level {
    #[default]
    Low,
    Medium,
    High,
    Critical,
}

impl Level {
    pub fn label(self) -> &'static str {
        match self {
            Self::Low => "Low",
            Self::Medium => "Medium",
            Self::High => "High",
            Self::Critical => "Critical",
        }
    }

    /// The next level up; `Critical` stays.
    pub fn raised(self) -> Self {
        match self {
            Self::Low => Self::Medium,
            Self::Medium => Self::High,
            Self::High | Self::Critical => Self::Critical,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Aspect {
    Breadth,
    CouplingOpacity,
    TestCoverage,
    Reversibility,
    ConsumerReach,
    Volatility,
}

impl Aspect {
    pub fn label(self) -> &'static str {
        match self {
            Self::Breadth => "Breadth",
            Self::CouplingOpacity => "Coupling opacity",
            Self::TestCoverage => "Test coverage",
            Self::Reversibility => "Reversibility",
            Self::ConsumerReach => "Consumer reach",
            Self::Volatility => "Volatility",
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Factor {
    pub aspect: Aspect,
    /// From 0 to 3; `None` where it cannot be measured.
    pub score: Option<u8>,
    pub observation: String,
}

/// The default is the risk of a change with nothing to measure: low, with no factors.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Risk {
    pub level: Level,
    pub factors: Vec<Factor>,
    /// What set the level, as phrases that follow "because".
    pub reasons: Vec<String>,
}

impl Risk {
    /// `breaking` says that the change removes or renames something that consumers use.
    pub fn of(factors: Vec<Factor>, breaking: bool) -> Self {
        let mut risk = Self { factors, ..Self::default() };
        risk.level = match risk.sum() {
            0..=4 => Level::Low,
            5..=10 => Level::Medium,
            _ => Level::High,
        };
        risk.reasons.push(format!("the six factors score {}", risk.total()));
        let is_worst = |aspect| risk.factors.iter().any(|factor| factor.aspect == aspect && factor.score == Some(3));
        let floors = [
            (is_worst(Aspect::Reversibility), "the change cannot be undone without loss"),
            (is_worst(Aspect::ConsumerReach) && breaking, "it breaks consumers that cannot be listed"),
            (
                is_worst(Aspect::TestCoverage) && is_worst(Aspect::CouplingOpacity),
                "no test would notice its hidden couplings break",
            ),
        ];
        for (_, reason) in floors.into_iter().filter(|(applies, _)| *applies) {
            risk.at_least(Level::High, reason);
        }
        risk
    }

    /// Applies a floor. Only the reasons for the highest level are kept.
    pub fn at_least(&mut self, level: Level, reason: impl Into<String>) {
        if level > self.level {
            self.level = level;
            self.reasons.clear();
        }
        if level == self.level {
            self.reasons.push(reason.into());
        }
    }

    pub fn sum(&self) -> u8 {
        self.factors.iter().filter_map(|factor| factor.score).sum()
    }

    /// `9 of 18`; `9+ of 18` if a factor could not be measured.
    pub fn total(&self) -> String {
        let is_minimum = self.factors.iter().any(|factor| factor.score.is_none());
        format!("{}{} of 18", self.sum(), if is_minimum { "+" } else { "" })
    }
}

#[cfg(test)]
mod tests {
    use super::Aspect::*;
    use super::*;

    fn risk(scores: [Option<u8>; 6], breaking: bool) -> Risk {
        let aspects = [Breadth, CouplingOpacity, TestCoverage, Reversibility, ConsumerReach, Volatility];
        let factor = |(aspect, score)| Factor { aspect, score, observation: String::new() };
        Risk::of(aspects.into_iter().zip(scores).map(factor).collect(), breaking)
    }

    #[test]
    fn bands_and_floors() {
        for (scores, breaking, level) in [
            ([1, 1, 1, 1, 0, 0], true, Level::Low),
            ([1, 1, 1, 1, 1, 0], true, Level::Medium),
            ([2, 2, 2, 2, 2, 0], true, Level::Medium),
            ([2, 2, 2, 2, 2, 1], false, Level::High),
            ([0, 0, 0, 3, 0, 0], false, Level::High),
            ([0, 0, 0, 0, 3, 0], false, Level::Low),
            ([0, 0, 0, 0, 3, 0], true, Level::High),
            ([0, 3, 3, 0, 0, 0], false, Level::High),
        ] {
            assert_eq!(risk(scores.map(Some), breaking).level, level, "{scores:?}");
        }
    }

    #[test]
    fn an_unknown_factor_makes_the_sum_a_minimum() {
        assert_eq!(risk([Some(2), Some(2), Some(2), Some(2), Some(1), None], false).total(), "9+ of 18");
    }
}
