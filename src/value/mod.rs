//! Dates and quantities, read from English text. A form with two readings, such as 01/02/2024, is no value.

mod context;
mod date;
mod quantity;
mod translated;
mod words;

use std::fmt;

pub use context::{is_date, is_weekday, nearest, shifted};
pub use date::Date;
pub use quantity::{Bound, Quantity};
pub use translated::of_argument_in;

/// No value is longer, so longer texts need no look.
const LONGEST_BYTES: usize = 80;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Value {
    Date(Date),
    Quantity(Quantity),
}

/// The value that the whole of `text` spells. "Last Tuesday" and "two years ago" count from `reference`.
pub fn of_argument(text: &str, reference: Option<jiff::civil::Date>) -> Option<Value> {
    if text.len() > LONGEST_BYTES || !words::WORDS.can_open(text) {
        return None;
    }
    let tokens = words::tokens(text);
    let tokens = Vec::from_iter(tokens.iter().map(String::as_str));
    match Date::read(&tokens, reference) {
        Some(date) => Some(Value::Date(date)),
        None => Quantity::read(&tokens).map(Value::Quantity),
    }
}

impl Value {
    /// Reads what `Display` wrote.
    pub fn parse(written: &str) -> Option<Self> {
        let written = Some(written).filter(|written| written.len() <= 2 * LONGEST_BYTES)?;
        Date::parse(written).map(Self::Date).or_else(|| Quantity::parse(written).map(Self::Quantity))
    }
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Date(date) => date.fmt(f),
            Self::Quantity(quantity) => quantity.fmt(f),
        }
    }
}
