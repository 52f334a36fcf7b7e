//! Dates, as exact as their text.

use std::fmt;
use std::ops::RangeInclusive;

use jiff::civil::{self, ISOWeekDate, Weekday};
use jiff::{Span, ToSpan};
use text2num::{Language, text2digits};

use super::quantity::take_number;
use super::words::WORDS;

/// Four digits alone are taken for a year only within these.
const BARE_YEARS: RangeInclusive<i16> = 1000..=2100;
/// Up to here, a round hundred is as often a count as a year.
const LAST_ROUND_COUNT: i16 = 1500;

/// A period of the calendar, by its first day. `Display` gives ISO 8601.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Date {
    Year(civil::Date),
    Month(civil::Date),
    Week(civil::Date),
    Day(civil::Date),
}

impl Date {
    /// Its first and last day.
    pub fn days(self) -> RangeInclusive<civil::Date> {
        match self {
            Self::Year(first) => first..=first.last_of_year(),
            Self::Month(first) => first..=first.last_of_month(),
            Self::Week(first) => first..=first.saturating_add(6.days()),
            Self::Day(day) => day..=day,
        }
    }

    pub(super) fn read(mut tokens: &[&str], reference: Option<civil::Date>) -> Option<Self> {
        let count = tokens.len();
        while WORDS.fillers.take(&mut tokens).is_some() {}
        if let [only] = tokens
            && let Some(year) = bare_year(only)
        {
            let is_doubtful = count == 1 && year <= LAST_ROUND_COUNT && year % 100 == 0;
            return civil::Date::new(year, 1, 1).ok().filter(|_| !is_doubtful).map(Self::Year);
        }
        let written = Vec::from_iter(tokens.iter().copied().filter(|token| WORDS.fillers.get(token).is_none()));
        absolute(&written).or_else(|| relative(tokens, reference?).filter(|date| date.days().start().year() > 0))
    }

    pub(super) fn parse(written: &str) -> Option<Self> {
        let (year, rest) = written.split_at_checked(4)?;
        let year = four_digits(year)?;
        match (rest.len(), rest.strip_prefix("-W")) {
            (0, _) => civil::Date::new(year, 1, 1).ok().map(Self::Year),
            (_, Some(week)) => {
                Some(Self::Week(ISOWeekDate::new(year, week.parse().ok()?, Weekday::Monday).ok()?.date()))
            }
            (3, _) => format!("{written}-01").parse().ok().map(Self::Month),
            (6, _) => written.parse().ok().map(Self::Day),
            _ => None,
        }
    }
}

impl fmt::Display for Date {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match *self {
            Self::Year(first) => write!(f, "{:04}", first.year()),
            Self::Month(first) => write!(f, "{:04}-{:02}", first.year(), first.month()),
            Self::Week(first) => write!(f, "{:04}-W{:02}", first.iso_week_date().year(), first.iso_week_date().week()),
            Self::Day(day) => day.fmt(f),
        }
    }
}

fn four_digits(token: &str) -> Option<i16> {
    token.parse().ok().filter(|_| token.len() == 4 && token.bytes().all(|byte| byte.is_ascii_digit()))
}

pub(super) fn bare_year(token: &str) -> Option<i16> {
    four_digits(token).filter(|year| BARE_YEARS.contains(year))
}

pub(super) fn absolute(mut tokens: &[&str]) -> Option<Date> {
    let weekday = WORDS.weekdays.take(&mut tokens);
    let (year, rest) = tokens.split_last()?;
    let day = if rest.is_empty() {
        in_digits(year)?
    } else {
        let year = four_digits(year)?;
        let (month, day) = match rest {
            [month, day @ ..] | [day @ .., month] if WORDS.months.get(month).is_some() => {
                (WORDS.months.get(month)?, day)
            }
            _ => return None,
        };
        let day = match day {
            [] => return civil::Date::new(year, month, 1).ok().filter(|_| weekday.is_none()).map(Date::Month),
            [digits, ending] if WORDS.ordinals.get(ending).is_some() => digits.parse().ok()?,
            words => words.join(" ").parse().ok().or_else(|| {
                text2digits(&words.join(" "), &Language::english())
                    .ok()?
                    .trim_end_matches(char::is_alphabetic)
                    .parse()
                    .ok()
            })?,
        };
        civil::Date::new(year, month, day).ok()?
    };
    weekday.is_none_or(|weekday| weekday == day.weekday().to_monday_one_offset()).then_some(Date::Day(day))
}

/// 2024-03-25, or 25/03/2024 and 03/25/2024 where only one order gives a date.
fn in_digits(token: &str) -> Option<civil::Date> {
    let separator = token.chars().find(|c| "-/.".contains(*c))?;
    let [first, second, third] = Vec::from_iter(token.split(separator))[..] else { return None };
    let date = |year, month: &str, day: &str| {
        civil::Date::new(four_digits(year)?, month.parse().ok()?, day.parse().ok()?).ok()
    };
    date(first, second, third).or_else(|| match (date(third, first, second), date(third, second, first)) {
        (Some(one), Some(other)) if one != other => None,
        (one, other) => one.or(other),
    })
}

fn relative(mut tokens: &[&str], today: civil::Date) -> Option<Date> {
    let date = if let Some(days) = WORDS.days.take(&mut tokens) {
        moved(today, "day", days.into())
    } else if let Some(step) = WORDS.steps.take(&mut tokens) {
        if let Some(weekday) = WORDS.weekdays.take(&mut tokens) {
            // "This Tuesday" may be past or to come, and jiff refuses its step of 0.
            today.nth_weekday(step.into(), Weekday::from_monday_one_offset(weekday).ok()?).ok().map(Date::Day)
        } else if let Some(month) = WORDS.months.take(&mut tokens) {
            let is_within_year = step == 0 || (month - today.month()).signum() == step;
            civil::Date::new(today.year() + i16::from(if is_within_year { 0 } else { step }), month, 1)
                .ok()
                .map(Date::Month)
        } else {
            // "Next day" and "last decade" do not count from today.
            let unit = WORDS.units.take(&mut tokens).filter(|unit| !["day", "decade", "century"].contains(&&**unit))?;
            moved(today, &unit, step.into())
        }
    } else {
        let count: i32 = take_number(&mut tokens)?.replace(',', "").parse().ok()?;
        let unit = WORDS.units.take(&mut tokens)?;
        moved(today, &unit, i64::from(count) * i64::from(WORDS.directions.take(&mut tokens)?))
    };
    date.filter(|_| tokens.is_empty())
}

/// The period that lies `count` units from `today`. Units are the keys of the word list.
pub(super) fn moved(today: civil::Date, unit: &str, count: i64) -> Option<Date> {
    let after = |span: Result<Span, jiff::Error>| today.checked_add(span.ok()?).ok();
    let year = |years| Some(Date::Year(after(Span::new().try_years(years))?.first_of_year()));
    match unit {
        "day" => after(Span::new().try_days(count)).map(Date::Day),
        "week" => Some(Date::Week(after(Span::new().try_weeks(count))?.iso_week_date().first_of_week().ok()?.date())),
        "month" => Some(Date::Month(after(Span::new().try_months(count))?.first_of_month())),
        "year" => year(count),
        "decade" => year(count * 10),
        "century" => year(count * 100),
        _ => None,
    }
}
