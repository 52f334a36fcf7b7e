//! Dates that only their context completes: "Sunday", "5 March", "two days later".

use jiff::civil::{self, Weekday};

use super::date::{absolute, moved};
use super::quantity::take_number;
use super::words::{self, WORDS};
use super::{Date, LONGEST_BYTES, Value, of_argument};

fn with_tokens<R>(text: &str, read: impl FnOnce(&[&str]) -> Option<R>) -> Option<R> {
    let tokens = words::tokens(Some(text).filter(|text| text.len() <= LONGEST_BYTES)?);
    read(&Vec::from_iter(tokens.iter().map(String::as_str).filter(|token| WORDS.fillers.get(token).is_none())))
}

/// Whether the whole of `text` is a date, in some context.
pub fn is_date(text: &str) -> bool {
    // A leap year, and far from the ends of the calendar.
    let day = civil::date(5004, 7, 16);
    matches!(of_argument(text, Some(day)), Some(Value::Date(_)))
        || nearest(text, day, false).or_else(|| shifted(text, Date::Day(day))).is_some()
}

pub fn is_weekday(text: &str) -> bool {
    with_tokens(text, weekday).is_some()
}

fn weekday(tokens: &[&str]) -> Option<Weekday> {
    let [only] = tokens else { return None };
    Weekday::from_monday_one_offset(WORDS.weekdays.get(only)?).ok()
}

/// A weekday, a month or a day of a month: the last up to `reference`, or else the first from it on.
pub fn nearest(text: &str, reference: civil::Date, is_ahead: bool) -> Option<Date> {
    let step = if is_ahead { 1 } else { -1 };
    with_tokens(text, |tokens| match weekday(tokens) {
        Some(weekday) if weekday == reference.weekday() => Some(Date::Day(reference)),
        Some(weekday) => reference.nth_weekday(step.into(), weekday).ok().map(Date::Day),
        None if tokens.iter().all(|token| WORDS.months.get(token).is_none()) => None,
        None => [0, step].into_iter().find_map(|years: i16| {
            let date = absolute(&[tokens, &[&(reference.year() + years).to_string()]].concat())?;
            let is_reached = if is_ahead { *date.days().end() >= reference } else { *date.days().start() <= reference };
            is_reached.then_some(date)
        }),
    })
}

/// "Two days later" or "the following year", if `anchor` is exact enough to count from.
pub fn shifted(text: &str, anchor: Date) -> Option<Date> {
    with_tokens(text, |mut tokens| {
        let (count, unit) = match WORDS.shifts.take(&mut tokens) {
            Some(step) => (i64::from(step), WORDS.units.take(&mut tokens)?),
            None => {
                let count: i32 = take_number(&mut tokens)?.replace(',', "").parse().ok()?;
                let unit = WORDS.units.take(&mut tokens)?;
                (i64::from(count) * i64::from(WORDS.sequels.take(&mut tokens)?), unit)
            }
        };
        let date = moved(*anchor.days().start(), &unit, count).filter(|date| date.days().start().year() > 0)?;
        (tokens.is_empty() && moved(*anchor.days().end(), &unit, count) == Some(date)).then_some(date)
    })
}
