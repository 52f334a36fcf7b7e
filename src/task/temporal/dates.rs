//! The dates in a text, each read against the day of writing or the date before it.

use std::ops::Range;

use jiff::civil;

use super::story::Scene;
use super::words::{WORDS, keys_of};
use crate::syntax::{Dep, Traits};
use crate::value::{self, Date, Value};

const LONGEST_DATE: usize = 8;
/// The sentences for which a date stays in a reader's mind.
const MEMORY: usize = 2;
/// The sentences for which a date of long ago leaves in doubt which March "in March" is.
const DOUBT: usize = 12;
/// With no day of writing, "last year" and "yesterday" are counted from this, to be ordered but not given a value.
const SOME_DAY: civil::Date = civil::date(9000, 7, 16);
pub const DATE: &str = "date";

#[derive(Clone, Debug)]
pub struct Dated {
    pub relation: &'static str,
    pub bytes: Range<usize>,
    /// Absent if it cannot be told.
    date: Option<Date>,
}

impl Dated {
    pub fn value(&self) -> Option<Date> {
        self.date.filter(|date| !is_notional(*date))
    }

    /// When its event starts, if it says.
    pub fn start(&self) -> Option<Date> {
        self.date.filter(|_| [DATE, "since"].contains(&self.relation))
    }
}

fn is_notional(date: Date) -> bool {
    date.days().start().year() > SOME_DAY.year() / 2
}

/// 1 if the first is over before the second, -1 if the reverse, and 0 if they overlap or cannot be compared.
pub fn order(one: Date, other: Date) -> f32 {
    let precedes = |one: Date, other: Date| f32::from(one.days().end() < other.days().start());
    if is_notional(one) == is_notional(other) { precedes(one, other) - precedes(other, one) } else { 0.0 }
}

pub struct Calendar {
    today: Option<civil::Date>,
    /// The last date, and the place of its sentence.
    last: Option<(Date, usize)>,
    /// Others count from it: it is near, and no date that could not be told has come since.
    is_fresh: bool,
}

impl Calendar {
    pub fn new(today: Option<civil::Date>) -> Self {
        Self { today, last: None, is_fresh: false }
    }

    /// Each date of a passage that is an event's.
    pub fn read(&mut self, scene: &Scene, place: usize, is_future: impl Fn(usize) -> bool) -> Vec<(usize, Dated)> {
        let (clauses, mut found, mut start) = (scene.clauses, Vec::new(), 0);
        let count = clauses.tree.words().end;
        self.last = self.last.filter(|&(_, last)| last + DOUBT >= place);
        self.is_fresh &= self.last.is_some_and(|(_, last)| last + MEMORY >= place);
        while start < count {
            let bytes = |end: usize| scene.sentence.bytes_of(&(scene.start + start..scene.start + end));
            let is_edge = |word: usize| !clauses.is(word, Traits::ADP | Traits::PUNCT | Traits::VERB | Traits::AUX);
            let is_date = |&end: &usize| {
                is_edge(start)
                    && is_edge(end - 1)
                    && !clauses.is(end - 1, Traits::DET)
                    && value::is_date(&scene.sentence.text[bytes(end)])
            };
            let Some(end) = (start + 1..=count.min(start + LONGEST_DATE)).rev().find(is_date) else {
                start += 1;
                continue;
            };
            // "The 1906 earthquake"
            let first = start
                + usize::from(end == start + 2 && clauses.is(start, Traits::DET) && clauses.is(start + 1, Traits::NUM));
            let bytes = scene.sentence.bytes_of(&(scene.start + first..scene.start + end));
            let (text, owner) = (&scene.sentence.text[bytes.clone()], scene.owner(&bytes));
            let opener =
                |length| keys_of(&WORDS.dating, &clauses.words.forms[first.saturating_sub(length)..first].join(" "));
            let relation = [2, 1].into_iter().flat_map(opener).next();
            // A lone word may be a count or a name: "2000 attacks", "Theresa May".
            let (dep, head) = (clauses.tree.dep(first), clauses.tree.head(first));
            let is_doubtful = end == first + 1
                && match clauses.is(first, Traits::NUM) && text.len() == 4 {
                    true if matches!(dep, Dep::Nummod | Dep::Compound) && head > first => {
                        clauses.is(head, Traits::PLURAL)
                    }
                    true => relation.is_none(),
                    false => {
                        matches!(dep, Dep::Flat | Dep::Nsubj | Dep::NsubjPass)
                            || !clauses.is(first, Traits::TIME | Traits::NUM)
                    }
                };
            if !is_doubtful {
                let date = self.resolve(text, owner.is_some_and(&is_future));
                (self.last, self.is_fresh) = (date.map(|date| (date, place)).or(self.last), date.is_some());
                found.extend(
                    owner.map(|event| (event, Dated { relation: relation.map_or(DATE, String::as_str), bytes, date })),
                );
            }
            start = end;
        }
        found
    }

    fn resolve(&self, text: &str, is_future: bool) -> Option<Date> {
        let last = self.last.map(|(date, _)| date);
        let from_writing = value::of_argument(text, self.today.or(Some(SOME_DAY)));
        // "The next year" goes on from the last date, and "next year" from the day of writing.
        let has_article = text.to_lowercase().split_whitespace().next() == Some(&WORDS.wording.article);
        match (from_writing, value::shifted(text, Date::Day(SOME_DAY)).is_some()) {
            (Some(Value::Date(date)), is_shift) if !(is_shift && has_article) => return Some(date),
            (_, true) => return value::shifted(text, last.filter(|_| self.is_fresh)?),
            _ => {}
        }
        // In a story of long ago, "in March" goes on from the story's last date. After a bare year it may do either.
        let is_distant =
            |date: &Date| self.today.is_none_or(|today| (today.year() - date.days().start().year()).abs() > 1);
        let from_today = || value::nearest(text, self.today?, is_future);
        match last.filter(|date| is_distant(date) && !is_notional(*date)) {
            Some(_) if self.today.is_some() && (is_future || value::is_weekday(text)) => from_today(),
            Some(_) if !self.is_fresh => None,
            Some(Date::Day(day)) => value::nearest(text, day, true),
            Some(Date::Month(first)) if !value::is_weekday(text) => value::nearest(text, first, true),
            Some(_) => None,
            None => from_today(),
        }
    }
}
