//! The units of engineering, each as a dimension and a factor to its base unit.

use std::f64::consts::PI;
use std::sync::LazyLock;

use compact_str::CompactString;
use rustc_hash::FxHashMap;

/// The powers of metre, kilogram, second, ampere, degree Celsius, degree of angle and bit.
/// The last place tells apart what has none of these: percent, decibel, lux.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Dimension([i8; 8]);

const fn si(metre: i8, kilogram: i8, second: i8, ampere: i8) -> Dimension {
    Dimension([metre, kilogram, second, ampere, 0, 0, 0, 0])
}

const fn other(kind: i8) -> Dimension {
    Dimension([0, 0, 0, 0, 0, 0, 0, kind])
}

impl Dimension {
    pub const NONE: Self = si(0, 0, 0, 0);
    pub const TIME: Self = si(0, 0, 1, 0);
    pub const FREQUENCY: Self = si(0, 0, -1, 0);
    pub const SHARE: Self = other(1);
    const LENGTH: Self = si(1, 0, 0, 0);
    const VOLUME: Self = si(3, 0, 0, 0);
    const MASS: Self = si(0, 1, 0, 0);
    const SPEED: Self = si(1, 0, -1, 0);
    pub const ACCELERATION: Self = si(1, 0, -2, 0);
    const FORCE: Self = si(1, 1, -2, 0);
    const PRESSURE: Self = si(-1, 1, -2, 0);
    const ENERGY: Self = si(2, 1, -2, 0);
    const TEMPERATURE: Self = Self([0, 0, 0, 0, 1, 0, 0, 0]);
    const ANGLE: Self = Self([0, 0, 0, 0, 0, 1, 0, 0]);
    const TURN_RATE: Self = Self([0, 0, -1, 0, 0, 1, 0, 0]);
    pub const DATA: Self = Self([0, 0, 0, 0, 0, 0, 1, 0]);
    const DATA_RATE: Self = Self([0, 0, -1, 0, 0, 0, 1, 0]);

    /// Whether parts add up to a whole, as times and masses do and temperatures do not.
    pub fn is_budget(self) -> bool {
        let levels = [Self::NONE, Self::TEMPERATURE, Self::PRESSURE];
        let rates = [Self::SPEED, Self::ACCELERATION, Self::FREQUENCY, Self::TURN_RATE];
        !levels.contains(&self) && !rates.contains(&self)
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Unit {
    pub dimension: Dimension,
    factor: f64,
    offset: f64,
    /// The factor in a second reading: a kilobyte may be 1,024 bytes, and a month 30 days.
    other_factor: Option<f64>,
    /// It is `degrees`, with no scale.
    pub may_be_temperature: bool,
}

impl Unit {
    pub const NONE: Self = Self::new(Dimension::NONE, 1.0);
    pub const GRAM: Self = Self::new(Dimension::MASS, 1e-3);
    /// The other meaning of `g`.
    pub const GRAVITY: Self = Self::new(Dimension::ACCELERATION, 9.806_65);

    const fn new(dimension: Dimension, factor: f64) -> Self {
        Self { dimension, factor, offset: 0.0, other_factor: None, may_be_temperature: false }
    }

    pub fn is_temperature(self) -> bool {
        self.dimension == Dimension::TEMPERATURE
    }

    pub fn in_base_unit(self, number: f64) -> f64 {
        number * self.factor + self.offset
    }

    pub fn of_base_unit(self, magnitude: f64) -> f64 {
        (magnitude - self.offset) / self.factor
    }

    /// Whether people round when they convert between the two: psi and bar, but not bar and kPa.
    pub fn converts_unevenly(self, other: Self) -> bool {
        let ratio = self.factor.max(other.factor) / self.factor.min(other.factor);
        let is_counted = [Dimension::TIME, Dimension::DATA, Dimension::DATA_RATE].contains(&self.dimension);
        self.dimension == other.dimension
            && !is_counted
            && (self.offset != other.offset || (ratio / ratio.round() - 1.0).abs() > 1e-9)
    }

    pub fn in_other_reading(self, number: f64) -> Option<f64> {
        self.other_factor.map(|factor| number * factor)
    }

    fn scaled(self, by: f64) -> Self {
        let binary =
            (self.dimension == Dimension::DATA && by >= 1e3).then(|| self.factor * 1024_f64.powf(by.log10() / 3.0));
        Self { factor: self.factor * by, other_factor: binary, ..self }
    }

    fn times(self, other: Self, power: i8) -> Self {
        let dimension =
            std::array::from_fn(|at| self.dimension.0[at].saturating_add(other.dimension.0[at].saturating_mul(power)));
        Self::new(Dimension(dimension), self.factor * other.factor.powi(power.into()))
    }
}

const PREFIXES: [(char, &str, f64); 12] = [
    ('p', "pico", 1e-12),
    ('n', "nano", 1e-9),
    ('u', "micro", 1e-6),
    ('µ', "micro", 1e-6),
    ('μ', "micro", 1e-6),
    ('m', "milli", 1e-3),
    ('c', "centi", 1e-2),
    ('h', "hecto", 1e2),
    ('k', "kilo", 1e3),
    ('M', "mega", 1e6),
    ('G', "giga", 1e9),
    ('T', "tera", 1e12),
];

/// The prefixes that the unit takes, its symbols (case matters), its names (case does not), and what it is.
#[rustfmt::skip]
const UNITS: &[(&str, &str, &str, Unit)] = &[
    ("pnuµμm", "s sec secs", "second sec sekunde sekunden seconde", Unit::new(Dimension::TIME, 1.0)),
    ("", "", "ms msec milli", Unit::new(Dimension::TIME, 1e-3)),
    ("", "", "minute min minuten", Unit::new(Dimension::TIME, 60.0)),
    ("", "h", "hour hr stunde stunden heure", Unit::new(Dimension::TIME, 3600.0)),
    ("", "d", "day tage tagen jour", Unit::new(Dimension::TIME, 86_400.0)),
    ("", "", "week", Unit::new(Dimension::TIME, 604_800.0)),
    ("", "", "month", Unit { other_factor: Some(30.0 * 86_400.0), ..Unit::new(Dimension::TIME, 2_629_800.0) }),
    ("", "", "year yr", Unit { other_factor: Some(365.0 * 86_400.0), ..Unit::new(Dimension::TIME, 31_557_600.0) }),
    ("mkMG", "Hz hz HZ SPS sps", "hertz fps", Unit::new(Dimension::FREQUENCY, 1.0)),
    ("", "", "bpm", Unit::new(Dimension::FREQUENCY, 1.0 / 60.0)),
    ("nuµμmck", "m", "metre meter", Unit::new(Dimension::LENGTH, 1.0)),
    ("", "", "micron", Unit::new(Dimension::LENGTH, 1e-6)),
    ("", "", "inch inches", Unit::new(Dimension::LENGTH, 0.0254)),
    ("k", "ft", "foot feet", Unit::new(Dimension::LENGTH, 0.3048)),
    ("", "mi", "mile", Unit::new(Dimension::LENGTH, 1609.344)),
    ("uµμmc", "l L", "litre liter", Unit::new(Dimension::VOLUME, 1e-3)),
    ("", "", "gallon gal", Unit::new(Dimension::VOLUME, 3.785_411_784e-3)),
    ("", "", "kph kmh kmph", Unit::new(Dimension::SPEED, 1.0 / 3.6)),
    ("", "", "mph", Unit::new(Dimension::SPEED, 0.44704)),
    ("", "kn kt", "knot kts kias kcas ktas", Unit::new(Dimension::SPEED, 1852.0 / 3600.0)),
    ("uµμmk", "g", "gram gramme", Unit::GRAM),
    ("", "t", "tonne ton", Unit::new(Dimension::MASS, 1e3)),
    ("", "", "lb pound", Unit::new(Dimension::MASS, 0.453_592_37)),
    ("mkM", "N", "newton", Unit::new(Dimension::FORCE, 1.0)),
    ("", "", "lbf", Unit::new(Dimension::FORCE, 4.448_222)),
    ("mk", "Nm", "", Unit::new(Dimension::ENERGY, 1.0)),
    ("", "Ncm", "", Unit::new(Dimension::ENERGY, 1e-2)),
    ("hkMG", "Pa", "pascal", Unit::new(Dimension::PRESSURE, 1.0)),
    ("m", "bar barg bara", "bar", Unit::new(Dimension::PRESSURE, 1e5)),
    ("", "", "psi", Unit::new(Dimension::PRESSURE, 6_894.757)),
    ("", "atm", "", Unit::new(Dimension::PRESSURE, 101_325.0)),
    ("", "mmHg Torr", "", Unit::new(Dimension::PRESSURE, 133.322)),
    ("uµμmk", "V v VDC VAC Vdc Vac Vrms Vpp", "volt", Unit::new(si(2, 1, -3, -1), 1.0)),
    ("nuµμmk", "A", "ampere amp", Unit::new(si(0, 0, 0, 1), 1.0)),
    ("uµμmkMG", "W VA", "watt", Unit::new(si(2, 1, -3, 0), 1.0)),
    ("mkM", "Ω \u{2126} Ohm ohm", "ohm", Unit::new(si(2, 1, -3, -2), 1.0)),
    ("pnuµμm", "F", "farad", Unit::new(si(-2, -1, 4, 2), 1.0)),
    ("nuµμm", "H", "henry", Unit::new(si(2, 1, -2, -2), 1.0)),
    ("mkM", "J", "joule", Unit::new(Dimension::ENERGY, 1.0)),
    ("mkMG", "Wh", "", Unit::new(Dimension::ENERGY, 3600.0)),
    ("m", "Ah", "", Unit::new(si(0, 0, 1, 1), 3600.0)),
    ("", "C ℃", "degc celsius centigrade", Unit::new(Dimension::TEMPERATURE, 1.0)),
    ("", "K", "kelvin", Unit { offset: -273.15, ..Unit::new(Dimension::TEMPERATURE, 1.0) }),
    ("", "℉", "degf fahrenheit", Unit { offset: -160.0 / 9.0, ..Unit::new(Dimension::TEMPERATURE, 5.0 / 9.0) }),
    ("", "° º", "", Unit::new(Dimension::ANGLE, 1.0)),
    ("", "", "degree deg grad", Unit { may_be_temperature: true, ..Unit::new(Dimension::ANGLE, 1.0) }),
    ("m", "rad", "radian", Unit::new(Dimension::ANGLE, 180.0 / PI)),
    ("", "", "rpm", Unit::new(Dimension::TURN_RATE, 6.0)),
    ("", "", "revolution rev", Unit::new(Dimension::ANGLE, 360.0)),
    ("kMGT", "b bit bits Bit", "bit", Unit::new(Dimension::DATA, 1.0)),
    ("kMGT", "B byte bytes Byte Bytes", "byte octet", Unit::new(Dimension::DATA, 8.0)),
    ("", "", "kib kibibyte", Unit::new(Dimension::DATA, 8.0 * 1024.0)),
    ("", "", "mib mebibyte", Unit::new(Dimension::DATA, 8.0 * 1_048_576.0)),
    ("", "", "gib gibibyte", Unit::new(Dimension::DATA, 8.0 * 1_073_741_824.0)),
    ("", "", "tib tebibyte", Unit::new(Dimension::DATA, 8.0 * 1_099_511_627_776.0)),
    ("kMGT", "bps Bd baud Baud", "baud", Unit::new(Dimension::DATA_RATE, 1.0)),
    ("kMG", "Bps", "", Unit::new(Dimension::DATA_RATE, 8.0)),
    ("", "%", "percent pct prozent", Unit::new(Dimension::SHARE, 1e-2)),
    ("", "‰", "permille", Unit::new(Dimension::SHARE, 1e-3)),
    ("", "", "ppm", Unit::new(Dimension::SHARE, 1e-6)),
    ("", "", "ppb", Unit::new(Dimension::SHARE, 1e-9)),
    ("uµμm", "Sv Gy", "sievert", Unit::new(si(2, 0, -2, 0), 1.0)),
    ("", "dB dBA", "decibel", Unit::new(other(10), 1.0)),
    ("", "dBm", "", Unit::new(other(20), 1.0)),
    ("k", "lx", "lux", Unit::new(other(30), 1.0)),
    ("", "lm", "lumen", Unit::new(other(40), 1.0)),
    ("", "px", "pixel", Unit::new(other(50), 1.0)),
];

/// Spellings in which the case is lost or wrong, and what they mean in practice.
const SLOPPY: &str = "ns=ns us=us usec=us nsec=ns micros=us nanos=ns khz=kHz mhz=MHz ghz=GHz mm=mm cm=cm km=km ml=ml mg=mg kg=kg \
    kn=kN nm=Nm pa=Pa hpa=hPa kpa=kPa mpa=MPa mbar=mbar mv=mV kv=kV ua=uA ma=mA mw=mW kw=kW wh=Wh kwh=kWh ah=Ah mah=mAh kb=kB \
    mb=MB gb=GB tb=TB bps=bps kbps=kbps mbps=Mbps gbps=Gbps kbit=kbit mbit=Mbit kbaud=kbaud kbyte=kB kbytes=kB db=dB dbm=dBm \
    rad=rad hz=Hz mmhg=mmHg";
/// The same for what is a unit only at the end of an identifier.
const SUFFIXES: &str = "s=s h=h m=m g=g n=N v=V a=A w=W c=C k=K mps=m/s dps=deg/s";

/// Units of several words or signs, and what they stand for.
const PHRASES: [(&str, &str); 16] = [
    ("calendar days", "d"),
    ("consecutive days", "d"),
    ("milli-seconds", "ms"),
    ("milli seconds", "ms"),
    ("micro-seconds", "us"),
    ("per cent", "%"),
    ("%RH", "%"),
    ("%rH", "%"),
    ("1/min", "rpm"),
    ("U/min", "rpm"),
    ("r/min", "rpm"),
    ("min⁻¹", "rpm"),
    ("times per second", "Hz"),
    ("times a second", "Hz"),
    ("frames per second", "Hz"),
    ("samples per second", "Hz"),
];

struct UnitTable {
    symbols: FxHashMap<String, Unit>,
    names: FxHashMap<String, Unit>,
}

static TABLE: LazyLock<UnitTable> = LazyLock::new(|| {
    let mut table = UnitTable { symbols: FxHashMap::default(), names: FxHashMap::default() };
    for (takes, symbols, names, unit) in UNITS {
        let prefixes = PREFIXES.iter().filter(|prefix| takes.contains(prefix.0));
        let prefixed = prefixes.map(|(symbol, name, by)| (symbol.to_string(), *name, unit.scaled(*by)));
        for (prefix, prefix_name, unit) in prefixed.chain([(String::new(), "", *unit)]) {
            table.symbols.extend(symbols.split_whitespace().map(|symbol| (format!("{prefix}{symbol}"), unit)));
            for name in names.split_whitespace() {
                table.names.extend([(format!("{prefix_name}{name}"), unit), (format!("{prefix_name}{name}s"), unit)]);
            }
        }
    }
    for (sloppy, symbol) in pairs(SLOPPY) {
        table.names.extend(table.symbols.get(symbol).map(|unit| (sloppy.to_owned(), *unit)));
    }
    table
});

fn pairs(list: &str) -> impl Iterator<Item = (&str, &str)> {
    list.split(' ').filter_map(|pair| pair.split_once('='))
}

fn lookup(word: &str) -> Option<Unit> {
    TABLE.symbols.get(word).or_else(|| TABLE.names.get(&word.to_ascii_lowercase())).copied()
}

/// Whether `word` could be the unit in an identifier, such as the `MS` of `TIMEOUT_MS`.
pub fn is_unit_word(word: &str) -> bool {
    in_identifier(word, true).is_some()
}

/// Whether `word` is the symbol of a unit, as the `µs` of "the delay, in µs" is.
pub fn is_unit_symbol(word: &str) -> bool {
    TABLE.symbols.contains_key(word)
}

/// The unit that one word of an identifier names. A single letter counts only as a suffix.
pub fn in_identifier(word: &str, is_suffix: bool) -> Option<Unit> {
    static BY_SUFFIX: LazyLock<FxHashMap<&str, Unit>> =
        LazyLock::new(|| pairs(SUFFIXES).filter_map(|(suffix, unit)| Some((suffix, parse(unit)?.0))).collect());
    let mut word = CompactString::from(word);
    word.make_ascii_lowercase();
    BY_SUFFIX.get(word.as_str()).filter(|_| is_suffix).or_else(|| TABLE.names.get(word.as_str())).copied()
}

/// The unit that is all of `text`.
pub fn exactly(text: &str) -> Option<Unit> {
    parse(text).filter(|(_, length)| *length == text.len()).map(|(unit, _)| unit)
}

/// For identifiers such as `M_PER_S2`.
pub fn ratio(numerator: Unit, denominator: Unit, power: i8) -> Unit {
    numerator.times(denominator, -power)
}

/// The unit that `text` starts with, and its length: `ms`, `m/s²`, `kilometres per hour`, `° C`.
pub fn parse(text: &str) -> Option<(Unit, usize)> {
    let (mut unit, mut length) = with_power(text)?;
    // Real units have few factors; the bound keeps `m/m/m/...` cheap.
    for _ in 0..3 {
        let rest = &text[length..];
        let joints = [("/", -1), (" / ", -1), (" per ", -1), ("·", 1), ("⋅", 1), ("-", 1), (" ", 1)];
        let next = joints.into_iter().find_map(|(joint, sign)| {
            let after = rest.strip_prefix(joint)?;
            let (factor, factor_length) = with_power(after)?;
            let written = &after[..factor_length];
            let is_product = written.starts_with("met")
                || written.starts_with("hour")
                || written.contains(['⁻', '-'])
                || (written == "m" && unit.dimension == Dimension::FORCE);
            (!matches!(joint, "-" | " ") || is_product).then_some((factor, sign, joint.len() + factor_length))
        });
        let Some((factor, sign, more)) = next else { break };
        (unit, length) = (unit.times(factor, sign), length + more);
    }
    Some((unit, length))
}

fn with_power(text: &str) -> Option<(Unit, usize)> {
    #[rustfmt::skip]
    const POWERS: [(&str, i8); 13] = [
        ("²", 2), ("^2", 2), ("**2", 2), ("2", 2), (" squared", 2), ("\\ :sup:`2`", 2), (":sup:`2`", 2), ("<sup>2</sup>", 2),
        ("³", 3), ("^3", 3), ("3", 3), ("⁻¹", -1), ("⁻²", -2),
    ];
    let (unit, length) = simple(text)?;
    let (unit, length) = match POWERS.iter().find(|(mark, _)| text[length..].starts_with(mark)) {
        Some((mark, power)) => (Unit::NONE.times(unit, *power), length + mark.len()),
        None => (unit, length),
    };
    // `90%SpO2` names what it is a share of, while `90%d` is a format.
    let names_whole = text[..length] == *"%" && text[length..].starts_with(char::is_uppercase);
    (names_whole || !text[length..].starts_with(|c: char| c.is_alphanumeric() || c == '_')).then_some((unit, length))
}

fn simple(text: &str) -> Option<(Unit, usize)> {
    if let Some((phrase, symbol)) = PHRASES.iter().find(|(phrase, _)| text.starts_with(phrase)) {
        return Some((lookup(symbol)?, phrase.len()));
    }
    let first = leading_word(text);
    let unit = lookup(first)?;
    if unit.dimension == Dimension::ANGLE && unit.factor == 1.0 {
        let rest = text[first.len()..].trim_start_matches([' ', '\u{a0}', '\n']);
        let scale = leading_word(rest);
        let temperature = lookup(if scale == "F" { "℉" } else { scale }).filter(|unit| unit.is_temperature());
        if let Some(temperature) = temperature {
            return Some((temperature, text.len() - rest.len() + scale.len()));
        }
    }
    Some((unit, first.len()))
}

/// The letters that `text` starts with, or its first character if that is a sign such as `%`.
fn leading_word(text: &str) -> &str {
    let letters = text.find(|c: char| !c.is_alphabetic() || c == 'º').unwrap_or(text.len());
    &text[..if letters > 0 { letters } else { text.chars().next().map_or(0, char::len_utf8) }]
}

/// The unit that a description gives: `Timeout (ms)`, `Time between beacons, in µs`, or the unit alone.
pub fn described_by(text: &str) -> Option<(Unit, &str)> {
    let bracketed = text.split(['(', '[']).skip(1).filter_map(|rest| Some(rest.split_once([')', ']'])?.0));
    let after_in = text.match_indices("in ").filter(|(at, _)| !text[..*at].ends_with(char::is_alphanumeric));
    let after_in = after_in.filter_map(|(at, _)| text[at + 3..].split([' ', ',', '.', ')', ';', '"']).next());
    bracketed.chain(after_in).chain([text.trim()]).find_map(|written| Some((exactly(written)?, written)))
}

/// Every unit of a dimension, some of them more than once.
pub fn all_of(dimension: Dimension) -> impl Iterator<Item = Unit> {
    TABLE.symbols.values().chain(TABLE.names.values()).copied().filter(move |unit| unit.dimension == dimension)
}

/// The shortest symbol or name of `unit`.
pub fn symbol_of(unit: Unit) -> Option<&'static str> {
    let spellings = TABLE.symbols.iter().chain(&TABLE.names).filter(|(_, other)| **other == unit);
    // A lone `B`, `b` or `C` reads badly, so bytes, bits and degrees are spelled out.
    spellings
        .map(|(name, _)| name.as_str())
        .filter(|name| !["B", "b", "C", "℃", "Byte", "Bit"].contains(name))
        .min_by_key(|name| (name.len(), *name))
}
