//! The risk of a change: six factors, each with the observation that set it, and a level.

use crate::code::contracts::sql::Destructive;
use crate::source::history::Unusable;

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
    pub observation: Observation,
}

/// What set the score of a factor. Names of kinds and findings are those that reports use.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Observation {
    Extent {
        files: usize,
        layers: usize,
        packages: usize,
        deployables: Vec<String>,
    },
    HardEdgesOnly,
    SoftEdges {
        count: usize,
        kinds: Vec<&'static str>,
        is_tested: bool,
    },
    SoftEdgeIntoSafety {
        finding: String,
        requirement: String,
    },
    CoupledInHistory {
        file: String,
    },
    NothingAltered,
    NoSourceFile,
    NoTest,
    UntestedCouplings {
        files: Vec<String>,
    },
    UntestedFiles {
        files: Vec<String>,
    },
    AllTested {
        tests: usize,
    },
    LossyMigration {
        file: String,
        step: Destructive,
    },
    StoredDataRemoved {
        finding: String,
    },
    Contract {
        kind: &'static str,
        file: String,
    },
    HarmlessMigration {
        file: String,
    },
    Addition,
    PlainRevert,
    Published {
        subject: String,
        package: String,
    },
    OtherConsumers(Vec<String>),
    LocalConsumers(usize),
    #[default]
    NoHome,
    NoHistory(Unusable),
    ChurnCentre {
        file: String,
        commits: usize,
        of: usize,
    },
    RecentCommits {
        file: String,
        commits: usize,
    },
    Stable {
        file: String,
    },
    LastChanged {
        file: String,
        days: i64,
    },
    Dormant {
        file: String,
        days: i64,
    },
    NeverChanged {
        file: String,
        commits_read: usize,
    },
}

/// Why the risk has its level.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum RiskReason {
    /// The sum of the factors.
    Score,
    Irreversible,
    UnlistedConsumers,
    UntestedCouplings,
    OnlyAdditions,
    NoProductCode,
    OnlyTests,
    NoFile,
    OnlyDocumentation,
    OnlyCosmetic,
    /// A kind of change that sets a least level, with the files, domains or needs that are of it.
    Floor(Floor, Vec<String>),
    Raised {
        from: Level,
        by: Vec<Raiser>,
    },
}

/// A kind of change that sets a least level.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Floor {
    Behaviour,
    Need,
    Migration,
    Released,
    LeftBehind,
    BrokenConsumer,
    Contract,
    ManyDomains,
    Safety,
    SafetyLowered,
    StoredData,
    Security,
}

/// Something that raises the level by one step.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Raiser {
    /// Each file with the date of the last note that names it.
    Incidents(Vec<(String, chrono::NaiveDate)>),
    Vulnerable(Vec<String>),
}

/// The default is the risk of a change with nothing to measure: low, with no factors.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Risk {
    pub level: Level,
    pub factors: Vec<Factor>,
    pub reasons: Vec<RiskReason>,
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
        risk.reasons.push(RiskReason::Score);
        let is_worst = |aspect| risk.factors.iter().any(|factor| factor.aspect == aspect && factor.score == Some(3));
        let floors = [
            (is_worst(Aspect::Reversibility), RiskReason::Irreversible),
            (is_worst(Aspect::ConsumerReach) && breaking, RiskReason::UnlistedConsumers),
            (is_worst(Aspect::TestCoverage) && is_worst(Aspect::CouplingOpacity), RiskReason::UntestedCouplings),
        ];
        for (_, reason) in floors.into_iter().filter(|(applies, _)| *applies) {
            risk.at_least(Level::High, reason);
        }
        risk
    }

    /// Applies a floor. Only the reasons for the highest level are kept.
    pub fn at_least(&mut self, level: Level, reason: RiskReason) {
        if level > self.level {
            self.level = level;
            self.reasons.clear();
        }
        if level == self.level {
            self.reasons.push(reason);
        }
    }

    /// The sum of the factors that could be measured.
    pub fn sum(&self) -> u8 {
        self.factors.iter().filter_map(|factor| factor.score).sum()
    }

    /// Whether the sum is only a minimum, because a factor could not be measured.
    pub fn is_minimum(&self) -> bool {
        self.factors.iter().any(|factor| factor.score.is_none())
    }
}

#[cfg(test)]
mod tests {
    use super::Aspect::*;
    use super::*;

    fn risk(scores: [Option<u8>; 6], breaking: bool) -> Risk {
        let aspects = [Breadth, CouplingOpacity, TestCoverage, Reversibility, ConsumerReach, Volatility];
        let factor = |(aspect, score)| Factor { aspect, score, observation: Observation::default() };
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
        let risk = risk([Some(2), Some(2), Some(2), Some(2), Some(1), None], false);
        assert_eq!((risk.sum(), risk.is_minimum()), (9, true));
    }
}
