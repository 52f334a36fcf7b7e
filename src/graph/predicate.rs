//! One form for the paraphrases of a relation. It keeps tense, modal verbs, adverbs and prepositions.

use std::collections::{HashMap, HashSet};
use std::sync::{Arc, LazyLock};

use regex::Regex;

use super::words::{FILE, List, look_up};
use crate::output::lemma::lemma;
use crate::text::normal_form;

#[derive(Clone)]
pub struct Predicate {
    pub text: Arc<str>,
    /// It holds from the triple's object to its subject.
    pub is_swapped: bool,
    /// Its object says what its subject is: "is", "has become", "sounded".
    pub is_linking: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Tense {
    Present,
    Past,
    Future,
}

const TENSES: [Tense; 3] = [Tense::Present, Tense::Past, Tense::Future];

/// What a relation's words cannot show.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Context {
    pub is_negated: bool,
    pub object: Object,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Object {
    Name,
    /// A phrase that, after "by", says who acts.
    Agent,
    /// A time, an amount or a means, or not yet known.
    Other,
}

const PLAIN: Context = Context { is_negated: false, object: Object::Name };

impl Predicate {
    /// For words of the text.
    pub fn open(text: &str, context: Context) -> Self {
        let plain = Self::plain(text, context);
        if context.object != Object::Name && KNOWN.named.contains(&*plain.text) { plain } else { plain.paraphrased() }
    }

    /// For a schema's label, which is never taken for another.
    pub fn label(text: &str) -> Self {
        Self { text: text.trim().to_lowercase().replace('_', " ").into(), is_swapped: false, is_linking: false }
    }

    pub fn paraphrased(self) -> Self {
        match KNOWN.paraphrases.get(&self.text) {
            Some(usual) => Self { text: usual.text.clone(), is_swapped: self.is_swapped != usual.is_swapped, ..self },
            None => self,
        }
    }

    fn plain(text: &str, context: Context) -> Self {
        let words = words(text, context.is_negated);
        // Adverbs before the main verb go to the front, whichever auxiliary they follow.
        let group = words.iter().position(|word| !is_auxiliary(word) && !is_adverb(word)).unwrap_or(0);
        let (adverbs, auxiliaries): (Vec<_>, Vec<_>) = words[..group].iter().cloned().partition(|word| is_adverb(word));
        let simple = simple_form(&[&auxiliaries, &words[group..]].concat(), context);
        let (words, is_swapped) =
            simple.map_or((words, false), |(simple, is_swapped)| ([adverbs, simple].concat(), is_swapped));
        let last = words.iter().rfind(|word| !is_adverb(word));
        let is_linking = !is_swapped && last.is_some_and(|word| look_up(&verb(word)).is(List::Linking));
        Self { text: if words.is_empty() { text.into() } else { words.join(" ").into() }, is_swapped, is_linking }
    }
}

/// In lower case and the singular, without contractions, articles, idle adverbs or the word that negates.
fn words(text: &str, is_negated: bool) -> Vec<String> {
    let (grammar, mut words) = (&FILE.grammar, Vec::<String>::new());
    let [ceasing, negator] = &grammar.ceasing;
    let text = Vec::from_iter(text.split_whitespace().map(normal_form)).join(" ").replace(ceasing, negator);
    for (word, next) in text.split(' ').zip(text.split(' ').skip(1).chain([""])) {
        // Before a participle, "'s" may be "is" or "has".
        if word == grammar.possessive_ending && is_past(next) {
            words.push(word.into());
            continue;
        }
        let stem = word.strip_suffix(&grammar.negative_ending).filter(|_| !FILE.contractions.contains_key(word));
        let parts = stem.map_or([word, ""], |stem| [stem, &grammar.negative_ending]);
        let parts =
            parts.into_iter().flat_map(|part| FILE.contractions.get(part).map_or(part, |full| full).split_whitespace());
        words.extend(parts.map(|part| grammar.singular.get(part).map_or(part, |singular| singular).to_owned()));
    }
    let is = |at: usize, list| words.get(at).is_some_and(|word| look_up(word).is(list));
    // Only the verb group's own negation is the triple's: "did not agree not to sell" keeps its second "not".
    let verb = (0..words.len()).find(|&at| {
        !is_auxiliary(&words[at]) && !is_adverb(&words[at]) && !is(at, List::Idle) && !is(at, List::Negator)
    });
    let is_dropped = |at: usize| match at < verb.unwrap_or(words.len()) {
        true => is(at, List::Idle) || is_negated && is(at, List::Negator),
        false => is(at, List::Article) && !is(at + 1, List::Counted) && at + 1 < words.len(),
    };
    (0..words.len()).filter(|&at| !is_dropped(at)).map(|at| words[at].clone()).collect()
}

fn verb(word: &str) -> String {
    lemma(word, "VERB")
}

fn is_auxiliary(word: &str) -> bool {
    look_up(word).is(List::Modal) || [&FILE.grammar.be, &FILE.grammar.have, &FILE.grammar.r#do].contains(&&verb(word))
}

fn is_adverb(word: &str) -> bool {
    look_up(word).is(List::Adverb) || word.ends_with(&FILE.grammar.adverb_ending) && !look_up(word).is(List::Verb)
}

/// A past tense or a past participle.
fn is_past(word: &str) -> bool {
    let grammar = &FILE.grammar;
    let is_present = word.ends_with(&grammar.present_ending) || word.ends_with(&grammar.progressive_ending);
    look_up(word).is(List::Past) || !is_present && verb(word) != word
}

/// The simple tense of a verb group that has one, and whether that turned a passive round.
fn simple_form(words: &[String], context: Context) -> Option<(Vec<String>, bool)> {
    let grammar = &FILE.grammar;
    let is_participle = |word: &str| is_past(word) || look_up(word).is(List::Unchanged);
    let is = |word: &str, auxiliary: &String| verb(word) == *auxiliary;
    let tense_of = |word: &str| if is_past(word) { Tense::Past } else { Tense::Present };
    let is_stative = |word: &str| look_up(&verb(word)).is(List::Stative);
    let by_agent = |rest: &[String]| context.object != Object::Other && matches!(rest, [by] if *by == grammar.by);
    let active = |tense, word: &str, rest: &[String]| Some(([&[conjugate(&verb(word), tense)], rest].concat(), false));
    let passive = |tense, word: &String, rest: &[String]| match by_agent(rest) {
        true => Some((vec![conjugate(&verb(word), tense)], true)),
        false => Some(([&[conjugate(&grammar.be, tense), word.clone()], rest].concat(), false)),
    };
    match words {
        [will, be, main, rest @ ..] if *will == grammar.will && *be == grammar.be && is_participle(main) => {
            passive(Tense::Future, main, rest)
        }
        [has, been, main, rest @ ..]
            if is(has, &grammar.have)
                && is(been, &grammar.be)
                && is_participle(main)
                && !is_stative(main)
                && by_agent(rest) =>
        {
            passive(Tense::Past, main, rest)
        }
        [be, main, rest @ ..] if is(be, &grammar.be) && is_participle(main) && !is(main, &grammar.be) => {
            passive(tense_of(be), main, rest)
        }
        [be, main, rest @ ..]
            if is(be, &grammar.be)
                && main.ends_with(&grammar.progressive_ending)
                && is_stative(main)
                && !is(main, &grammar.be) =>
        {
            active(tense_of(be), main, rest)
        }
        [has, main, rest @ ..] if is(has, &grammar.have) && is_participle(main) && !is_stative(main) => {
            active(Tense::Past, main, rest)
        }
        // Without a negation, "did" is more often a verb of its own: "did research on".
        [does, main, rest @ ..] if is(does, &grammar.r#do) && context.is_negated => {
            Some(([&[conjugate(main, tense_of(does))], rest].concat(), false))
        }
        [main, rest @ ..]
            if is_past(main)
                && by_agent(rest)
                && !is_auxiliary(main)
                && !look_up(&verb(main)).is(List::Intransitive) =>
        {
            passive(if is_stative(main) { Tense::Present } else { Tense::Past }, main, rest)
        }
        // A verb for a plural subject.
        [main, rest @ ..]
            if verb(main) == *main
                && !is_past(main)
                && !is_adverb(main)
                && !main.ends_with(&grammar.present_ending) =>
        {
            let entry = look_up(main);
            let is_verb = is_auxiliary(main) || !entry.is_function();
            let is_word = main.bytes().all(|byte| byte.is_ascii_lowercase());
            active(Tense::Present, main, rest).filter(|_| is_verb && is_word && !entry.is(List::Modal))
        }
        _ => None,
    }
}

fn conjugate(verb: &str, tense: Tense) -> String {
    type Rules = Vec<(Regex, &'static str)>;
    fn compiled(rules: &'static [[String; 2]]) -> Rules {
        rules
            .iter()
            .map(|[pattern, ending]| (Regex::new(pattern).expect("the patterns are valid"), &**ending))
            .collect()
    }
    static TO_PRESENT: LazyLock<Rules> = LazyLock::new(|| compiled(&FILE.grammar.to_present));
    static TO_PAST: LazyLock<Rules> = LazyLock::new(|| compiled(&FILE.grammar.to_past));
    static PASTS: LazyLock<HashMap<String, String>> = LazyLock::new(|| {
        FILE.lists[&List::Past].split_whitespace().map(|past| (self::verb(past), past.into())).collect()
    });

    let (irregular, rules) = match tense {
        Tense::Present => (&FILE.grammar.present, &*TO_PRESENT),
        Tense::Past => (&*PASTS, &*TO_PAST),
        Tense::Future => return format!("{} {verb}", FILE.grammar.will),
    };
    let regular = || {
        rules.iter().find(|rule| rule.0.is_match(verb)).map(|(pattern, ending)| pattern.replace(verb, *ending).into())
    };
    irregular.get(verb).cloned().or_else(regular).unwrap_or_else(|| verb.into())
}

/// The lists of relations, in every tense.
pub struct Known {
    paraphrases: HashMap<Arc<str>, Predicate>,
    named: HashSet<String>,
    pub symmetric: HashSet<String>,
    pub opposite: Vec<[String; 2]>,
}

pub static KNOWN: LazyLock<Known> = LazyLock::new(|| {
    let relations = &FILE.relations;
    let in_tense = |phrase: &str, tense| match phrase.split_once(' ') {
        Some((verb, rest)) => format!("{} {rest}", conjugate(verb, tense)),
        None => conjugate(phrase, tense),
    };
    let conjugated = relations.conjugated.iter().flat_map(|line| TENSES.map(|tense| (line, Some(tense))));
    let mut paraphrases = HashMap::new();
    for (line, tense) in conjugated.chain(relations.fixed.iter().map(|line| (line, None))) {
        let phrases = Vec::from_iter(line.split('|').map(str::trim).map(|phrase| {
            let words = phrase.trim_start_matches('<');
            let plain = Predicate::plain(&tense.map_or(words.into(), |tense| in_tense(words, tense)), PLAIN);
            Predicate { is_swapped: plain.is_swapped != phrase.starts_with('<'), ..plain }
        }));
        let usual = |phrase: &Predicate| Predicate { text: phrases[0].text.clone(), ..*phrase };
        paraphrases.extend(phrases[1..].iter().map(|phrase| (phrase.text.clone(), usual(phrase))));
    }
    let in_all_tenses =
        |list: &[String]| list.iter().flat_map(|phrase| TENSES.map(|tense| in_tense(phrase, tense))).collect();
    Known {
        paraphrases,
        named: in_all_tenses(&relations.named),
        symmetric: in_all_tenses(&relations.symmetric),
        opposite: relations
            .opposite
            .iter()
            .flat_map(|pair| TENSES.map(|tense| pair.each_ref().map(|verb| in_tense(verb, tense))))
            .collect(),
    }
});
