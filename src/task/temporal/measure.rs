//! Durations, frequencies and times of day as numbers.

use text2num::{Language, text2digits};

use super::words::{Aspect, PATTERNS, WORDS};

/// The seconds in the first unit that a text names, and the counts before it.
fn counted(text: &str) -> Option<(f64, Vec<f64>)> {
    let (text, mut counts) = (text.to_lowercase().replace(',', ""), Vec::new());
    for word in text.split_whitespace().flat_map(|word| {
        let is_numeral = text2digits(word, &Language::english()).is_ok();
        word.split(move |letter| letter == '-' && !is_numeral)
    }) {
        let word = word.trim_end_matches('.');
        if let Some(unit) = WORDS.lengths.get(word).or_else(|| WORDS.lengths.get(word.strip_suffix('s')?)) {
            return Some((unit, counts));
        }
        let numeral = text2digits(word, &Language::english()).unwrap_or_else(|_| word.to_owned());
        counts.extend(WORDS.counts.get(word).or_else(|| numeral.parse().ok().filter(|count: &f64| count.is_normal())));
    }
    None
}

/// The seconds that "three hours" takes.
pub fn duration(text: &str) -> Option<f64> {
    counted(text).map(|(unit, counts)| unit * counts.iter().product::<f64>())
}

/// The seconds between the times of "twice a week" or "every three days".
pub fn period(text: &str) -> Option<f64> {
    let mut patterns = PATTERNS.iter().filter(|(aspect, _)| *aspect == Aspect::Frequency);
    let (number, bytes) = patterns
        .by_ref()
        .enumerate()
        .find_map(|(number, (_, pattern))| Some((number, pattern.find(text).next()?.0)))?;
    let (unit, counts) = counted(&text[bytes])?;
    // The first pattern counts the times, and then the units.
    let (times, units) = counts.split_at(usize::from(number == 0).min(counts.len()));
    Some(unit * units.iter().product::<f64>() / times.iter().product::<f64>())
}

/// From 0 to 24.
pub fn hour(text: &str) -> Option<f64> {
    let clock = PATTERNS.iter().flat_map(|(_, pattern)| pattern.find(text)).find_map(|(_, found)| {
        let hour: f64 = found.name("hour")?.as_str().parse().ok()?;
        Some(hour % 12.0 + if found.name("pm").is_some() { 12.0 } else { 0.0 })
    });
    let on_the_clock = || text.split_once(':')?.0.parse().ok().filter(|hour| (0.0..24.0).contains(hour));
    clock
        .or_else(on_the_clock)
        .or_else(|| text.split_whitespace().find_map(|word| WORDS.hours.get(&word.to_lowercase())))
}
