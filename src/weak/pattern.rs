//! Patterns of words and typed mentions. `docs/weak-supervision.md` gives their syntax.

use std::collections::BTreeMap;
use std::ops::Range;

use super::scene::{Mention, Scene};
use super::words::{self, Glob};
use crate::io::parse::Parsed;
use crate::schema::SchemaFile;

/// The words that `*` may stand for.
const SHORT_GAP: usize = 6;
const DEEPEST: usize = 20;
const SPECIAL: [char; 9] = ['(', ')', '|', '?', '{', '}', '^', '$', '\\'];

/// The names that a pattern may use.
pub struct Vocabulary<'a> {
    pub schema: &'a SchemaFile,
    pub slots: &'a [&'a str],
    pub terms: &'a BTreeMap<String, String>,
}

/// Entity types, of which a mention must have one. With none, any mention will do.
#[derive(Clone, Default)]
pub struct Types(Vec<Glob>);

impl Types {
    /// A type takes in those below it. A schema with no entities leaves the types to the input.
    pub fn add(&mut self, name: &str, schema: &SchemaFile) -> Parsed<()> {
        let glob = Glob::new(name);
        let is_within = |name: &&String| lineage(schema, name).any(|name| glob.matches(name));
        let within = Vec::from_iter(schema.entities.keys().filter(is_within).map(|name| Glob::exactly(name)));
        if within.is_empty() && !schema.entities.is_empty() && name != crate::task::event::UNTYPED {
            return Err(super::rules::unknown(name, "an entity type", schema.entities.keys()));
        }
        self.0.extend(within.into_iter().chain([glob]));
        Ok(())
    }

    pub fn is_any(&self) -> bool {
        self.0.is_empty()
    }

    pub fn admits(&self, mention: &Mention) -> bool {
        self.is_any() || mention.kind().is_some_and(|kind| self.0.iter().any(|glob| glob.matches(kind)))
    }
}

/// A type, then its parent, and so on.
pub fn lineage<'a>(schema: &'a SchemaFile, name: &'a str) -> impl Iterator<Item = &'a str> {
    std::iter::successors(Some(name), |name| schema.entities.get(*name)?.parent.as_deref())
}

/// What stands in braces: `slot`, `slot:types` or `:types`.
#[derive(Clone)]
pub struct Placeholder {
    pub slot: Option<usize>,
    pub types: Types,
}

impl Vocabulary<'_> {
    pub fn placeholder(&self, inside: &str) -> Parsed<Placeholder> {
        let (name, kinds) = inside.split_once(':').unwrap_or((inside, "*"));
        let slot = self.slots.iter().position(|slot| *slot == name.trim());
        if slot.is_none() && !(name.trim().is_empty() && inside.contains(':')) {
            let slots = String::from_iter(self.slots.iter().map(|slot| format!("{{{slot}}}, ")));
            return Err(format!("{{{inside}}} is not a placeholder here; there are {slots}{{:TYPE}} and {{:*}}"));
        }
        let mut types = Types::default();
        let mut kinds = kinds.split('|').map(str::trim).filter(|&kind| kind != "*");
        kinds.try_for_each(|kind| types.add(kind, self.schema)).map(|()| Placeholder { slot, types })
    }
}

pub enum Pattern {
    Word(Glob),
    Mention(Placeholder),
    /// Up to so many words.
    Gap(usize),
    SentenceStart,
    SentenceEnd,
    Sequence(Vec<Pattern>),
    Choice(Vec<Pattern>),
}

/// A word as a pattern spells it.
pub fn escaped(word: &str) -> String {
    if word.starts_with(SPECIAL) || word == "*" { format!("\\{word}") } else { word.to_owned() }
}

impl Pattern {
    pub fn new(text: &str, vocabulary: &Vocabulary) -> Parsed<Self> {
        let pattern = Reader { rest: text, vocabulary, is_term: false }.whole()?;
        match pattern.may_be_empty() {
            true => Err("it matches everywhere; give a word or a placeholder that must be there".into()),
            false => Ok(pattern),
        }
    }

    /// A named part of patterns, which has no slots and uses no other.
    pub fn term(name: &str, schema: &SchemaFile, terms: &BTreeMap<String, String>) -> Parsed<Self> {
        let rest = terms.get(name).ok_or_else(|| super::rules::unknown(name, "a term", terms.keys()))?;
        let term = Reader { rest, vocabulary: &Vocabulary { schema, slots: &[], terms }, is_term: true }.whole();
        term.map_err(|cause| format!("the term {name} is bad: {cause}"))
    }

    /// Plain words, with `*` for letters or for a gap.
    pub fn keyword(text: &str) -> Parsed<Self> {
        let pattern = Self::Sequence(text.split_whitespace().flat_map(Self::chunk).collect());
        if pattern.may_be_empty() { Err("it has no word".into()) } else { Ok(pattern) }
    }

    fn chunk(text: &str) -> Vec<Self> {
        let words = words::split(text, |c| c.is_alphanumeric() || c == '*', |_| false);
        match text {
            "*" => vec![Self::Gap(SHORT_GAP)],
            "**" => vec![Self::Gap(usize::MAX)],
            _ => words.iter().map(|word| Self::Word(Glob::new(&word.form))).collect(),
        }
    }

    fn may_be_empty(&self) -> bool {
        match self {
            Self::Word(_) | Self::Mention(_) => false,
            Self::Gap(_) | Self::SentenceStart | Self::SentenceEnd => true,
            Self::Sequence(parts) => parts.iter().all(Self::may_be_empty),
            Self::Choice(parts) => parts.iter().any(Self::may_be_empty),
        }
    }

    /// Whether every match gives a slot a type.
    pub fn types(&self, slot: usize) -> bool {
        match self {
            Self::Mention(placeholder) => placeholder.slot == Some(slot) && !placeholder.types.is_any(),
            Self::Sequence(parts) => parts.iter().any(|part| part.types(slot)),
            Self::Choice(parts) => parts.iter().all(|part| part.types(slot)),
            _ => false,
        }
    }

    /// Whether it matches anywhere among `words`.
    pub fn occurs(&self, scene: &Scene, slots: [usize; 2], words: Range<usize>) -> bool {
        !self.ends(scene, slots, words.end, &Vec::from_iter(words.start..=words.end)).is_empty()
    }

    /// The shortest match of a keyword from each word on, within its sentence.
    pub fn find<'a>(&'a self, scene: &'a Scene) -> impl Iterator<Item = Range<usize>> + 'a {
        let sentences = scene.words.chunk_by(|one, other| one.sentence == other.sentence);
        let sentences = sentences.scan(0, |end, own| Some(std::mem::replace(end, *end + own.len())..*end));
        // A keyword has no placeholder, so the slots are never read.
        let sentences = sentences.filter(|words| self.occurs(scene, [0; 2], words.clone()));
        sentences.flat_map(move |words| {
            let end = words.end;
            words.filter_map(move |start| Some(start..*self.ends(scene, [0; 2], end, &[start]).first()?))
        })
    }

    /// Where a match that begins at any of `starts` may end, up to `limit`. Both lists ascend. Following all at once
    /// keeps the time linear in the pattern and in the text.
    fn ends(&self, scene: &Scene, slots: [usize; 2], limit: usize, starts: &[usize]) -> Vec<usize> {
        let (words, each) = (&scene.words, starts.iter().copied());
        let is_boundary = |&at: &usize| at == 0 || at == words.len() || words[at - 1].sentence != words[at].sentence;
        let mut ends: Vec<usize> = match self {
            Self::Word(glob) => {
                each.filter(|&at| at < limit && glob.matches(&words[at].form)).map(|at| at + 1).collect()
            }
            Self::Mention(Placeholder { slot, types }) => {
                let all = match (slot, starts) {
                    (Some(slot), _) => vec![slots[*slot]],
                    (None, [first, .., last] | [first @ last]) => scene.starting(*first..last + 1).collect(),
                    (None, []) => Vec::new(),
                };
                let all = all.into_iter().map(|mention| &scene.mentions[mention]).filter(|own| types.admits(own));
                let all = all.filter(|own| own.words.end <= limit && starts.binary_search(&own.words.start).is_ok());
                all.map(|own| own.words.end).collect()
            }
            Self::Gap(most) => {
                let mut next = 0;
                let fresh = |at: usize| {
                    let end = at.saturating_add(*most).min(limit) + 1;
                    at.max(std::mem::replace(&mut next, end))..end
                };
                each.flat_map(fresh).collect()
            }
            Self::SentenceStart => each.filter(is_boundary).collect(),
            Self::SentenceEnd => {
                let is_stop = |at: usize| words.get(at).is_some_and(|word| matches!(&*word.form, "." | "!" | "?"));
                each.filter(|at| is_boundary(at) || is_stop(*at) && is_boundary(&(at + 1))).collect()
            }
            Self::Sequence(parts) => {
                let step = |starts: &[usize], part: &Self| {
                    Some(part.ends(scene, slots, limit, starts)).filter(|ends| !ends.is_empty())
                };
                let Some((first, rest)) = parts.split_first() else { return starts.to_vec() };
                let ends =
                    step(starts, first).and_then(|ends| rest.iter().try_fold(ends, |ends, part| step(&ends, part)));
                return ends.unwrap_or_default();
            }
            Self::Choice(parts) => parts.iter().flat_map(|part| part.ends(scene, slots, limit, starts)).collect(),
        };
        ends.sort_unstable();
        ends.dedup();
        ends
    }
}

struct Reader<'a> {
    rest: &'a str,
    vocabulary: &'a Vocabulary<'a>,
    is_term: bool,
}

impl<'a> Reader<'a> {
    fn whole(mut self) -> Parsed<Pattern> {
        let pattern = self.choice(0)?;
        if self.rest.is_empty() { Ok(pattern) } else { Err(r"a `)` closes nothing; write `\)` for the mark".into()) }
    }

    fn eat(&mut self, mark: char) -> bool {
        self.rest.strip_prefix(mark).map(|rest| self.rest = rest).is_some()
    }

    fn take_until(&mut self, is_end: impl Fn(char) -> bool) -> &'a str {
        let taken;
        (taken, self.rest) = self.rest.split_at(self.rest.find(is_end).unwrap_or(self.rest.len()));
        taken
    }

    fn choice(&mut self, depth: usize) -> Parsed<Pattern> {
        let (mut choices, mut parts) = (Vec::new(), Vec::new());
        loop {
            self.rest = self.rest.trim_start();
            if !(self.rest.is_empty() || self.rest.starts_with(['|', ')'])) {
                // In `ca.?` only the stop is optional.
                match self.take_until(|c| c.is_whitespace() || SPECIAL.contains(&c)) {
                    "" => parts.push(self.part(depth)?),
                    chunk => parts.extend(Pattern::chunk(chunk)),
                }
                let optional = parts.pop_if(|_| self.eat('?'));
                parts.extend(optional.map(|part| Pattern::Choice(vec![part, Pattern::Sequence(Vec::new())])));
                continue;
            }
            if parts.is_empty() {
                return Err(
                    r"it has an empty choice; write `(...)?` for what is optional, and `\|` for the mark".into()
                );
            }
            choices.push(Pattern::Sequence(std::mem::take(&mut parts)));
            if !self.eat('|') {
                return Ok(if choices.len() == 1 { choices.remove(0) } else { Pattern::Choice(choices) });
            }
        }
    }

    /// What begins with a special mark.
    fn part(&mut self, depth: usize) -> Parsed<Pattern> {
        let mark;
        (mark, self.rest) = self.rest.split_at(1);
        let unclosed = || format!(r"a `{mark}` is not closed; write `\{mark}` for the mark");
        match mark {
            "(" if depth == DEEPEST => Err(format!("brackets may be {DEEPEST} deep")),
            "(" => Some(self.choice(depth + 1)?).filter(|_| self.eat(')')).ok_or_else(unclosed),
            "{" => {
                let inside = Some(self.take_until(|c| c == '}' || c == '{')).filter(|_| self.eat('}'));
                self.vocabulary.placeholder(inside.ok_or_else(unclosed)?).map(Pattern::Mention)
            }
            "^" => Ok(Pattern::SentenceStart),
            "$" => match self.take_until(|c| !c.is_alphanumeric() && c != '_') {
                "" => Ok(Pattern::SentenceEnd),
                name if self.is_term => Err(format!("a term cannot use another, as it does ${name}")),
                name => Pattern::term(name, self.vocabulary.schema, self.vocabulary.terms),
            },
            "\\" => match self.rest.chars().next().filter(|c| c.is_ascii_punctuation()) {
                Some(c) if self.eat(c) => Ok(Pattern::Word(Glob::exactly(&c.to_string()))),
                _ => Err(r"`\` goes before a mark; a regular expression goes under `regex`".into()),
            },
            _ => Err(format!(r"a `{mark}` follows nothing; write `\{mark}` for the mark")),
        }
    }
}
