//! Numbers with their units.

use std::fmt;

use serde::Deserialize;
use text2num::{Language, text2digits};

use super::words::WORDS;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Quantity {
    pub bound: Bound,
    /// An exact decimal in its shortest form, such as `-4.5` or `30000000`.
    pub amount: String,
    /// A currency's ISO 4217 code, a symbol or a singular word.
    pub unit: Option<String>,
}

/// How the true amount stands to the stated one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Bound {
    AtLeast,
    AtMost,
    Above,
    Below,
    About,
    Exactly,
}

impl Bound {
    /// Each sign comes before those that it starts with.
    const ALL: [Self; 6] = [Self::AtLeast, Self::AtMost, Self::Above, Self::Below, Self::About, Self::Exactly];

    pub fn sign(self) -> &'static str {
        [">=", "<=", ">", "<", "~", ""][self as usize]
    }
}

impl Quantity {
    pub(super) fn read(mut tokens: &[&str]) -> Option<Self> {
        let bound = WORDS.bounds.take(&mut tokens).unwrap_or(Bound::Exactly);
        let currency = WORDS.currencies.take(&mut tokens);
        // "One" alone is a pronoun, and "a second" or "a day" is rarely a measure.
        if matches!(tokens, [only] if WORDS.articles.get(only).is_some()) {
            return None;
        }
        let is_article =
            matches!(tokens, [first, ..] if WORDS.articles.get(first).is_some() && spelled(first).is_none());
        let number = take_number(&mut tokens)?;
        let mut power = 0;
        while let Some(scale) = WORDS.scales.take(&mut tokens) {
            power += usize::from(scale);
        }
        if currency.is_some() && power == 0 {
            power = WORDS.money_scales.take(&mut tokens).map_or(0, usize::from);
        }
        let unit = currency.or_else(|| WORDS.currencies.take(&mut tokens)).or_else(|| WORDS.units.take(&mut tokens));
        let is_whole = tokens.is_empty() && !(is_article && power == 0 && bound == Bound::Exactly);
        // A bare "1500" or "about 1900" may be a year.
        let may_be_year = unit.is_none() && power == 0 && super::date::bare_year(&number).is_some();
        let amount = decimal(&number, power)?;
        (is_whole && !may_be_year).then_some(Self { bound, amount, unit })
    }

    pub(super) fn parse(written: &str) -> Option<Self> {
        let (bound, rest) =
            Bound::ALL.into_iter().find_map(|bound| Some((bound, written.strip_prefix(bound.sign())?)))?;
        let (number, unit) = rest.split_once(' ').map_or((rest, None), |(number, unit)| (number, Some(unit.into())));
        Some(Self { bound, amount: decimal(number, 0)?, unit })
    }
}

impl fmt::Display for Quantity {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}{}", self.bound.sign(), self.amount)?;
        match &self.unit {
            Some(unit) => write!(f, " {unit}"),
            // Four digits alone are a year in ISO 8601.
            None if self.amount.len() == 4 && self.amount.bytes().all(|byte| byte.is_ascii_digit()) => {
                f.write_str(".0")
            }
            None => Ok(()),
        }
    }
}

/// Takes a number in digits, in words or as an article off the front of `tokens`.
pub(super) fn take_number(tokens: &mut &[&str]) -> Option<String> {
    let first = *tokens.first()?;
    let (count, number) = match first.contains(|c: char| c.is_ascii_digit()) {
        true => (1, first.to_owned()),
        false => (1..=tokens.len())
            .rev()
            .find_map(|count| Some((count, spelled(&tokens[..count].join(" "))?)))
            .or_else(|| WORDS.articles.get(first).map(|()| (1, "1".into())))?,
    };
    *tokens = &tokens[count..];
    Some(number)
}

/// A cardinal. The library also reads plurals, and "two millions" is one where "hundreds" and "twenties" are not.
fn spelled(words: &str) -> Option<String> {
    let digits = text2digits(words, &Language::english()).ok().filter(|_| !words.ends_with('s'))?;
    // Grouped, it cannot be taken for a year.
    let grouped =
        |digits: String| if digits.len() == 4 { format!("{},{}", &digits[..1], &digits[1..]) } else { digits };
    digits.bytes().all(|byte| byte.is_ascii_digit()).then(|| grouped(digits))
}

/// `number` times ten to the `power`. Commas must group thousands, and a leading zero shows a code.
fn decimal(number: &str, power: usize) -> Option<String> {
    let (sign, unsigned) = number.strip_prefix('-').map_or(("", number), |unsigned| ("-", unsigned));
    let (whole, fraction) = unsigned.split_once('.').unwrap_or((unsigned, ""));
    let mut groups = whole.split(',');
    let is_grouped = groups.next().is_some_and(|first| (1..=3).contains(&first.len())) && groups.all(|g| g.len() == 3);
    let digits = whole.replace(',', "") + fraction;
    let is_code = whole.len() > 1 && whole.starts_with('0');
    if is_code || digits.is_empty() || !digits.bytes().all(|b| b.is_ascii_digit()) || whole.contains(',') && !is_grouped
    {
        return None;
    }
    let point = digits.len() - fraction.len() + power;
    let digits = format!("{digits:0<point$}");
    let (whole, fraction) = (digits[..point].trim_start_matches('0'), digits[point..].trim_end_matches('0'));
    Some(match (whole, fraction) {
        ("", "") => "0".into(),
        (_, "") => format!("{sign}{whole}"),
        _ => format!("{sign}{whole:0>1}.{fraction}"),
    })
}
