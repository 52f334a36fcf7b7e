//! From positions of words back to the input's text and offsets.

use std::ops::Range;
use std::sync::Arc;

use super::draft::{Draft, Term};
use crate::document::Sentence;
use crate::syntax::{Passage, Traits};
use crate::triple::{Argument, Evidence, ExplainedStep, Explanation, Relation, Task, Triple};

const PAIRS: [(&str, &str); 4] = [("(", ")"), ("[", "]"), ("\"", "\""), ("'", "'")];

pub struct Renderer<'a> {
    sentence: &'a Sentence,
    evidence: Arc<Evidence>,
    forms: &'a [String],
    tags: &'a [Traits],
    bytes: &'a [Range<usize>],
    is_ascii: bool,
}

impl<'a> Renderer<'a> {
    pub fn new(sentence: &'a Sentence, passage: &'a Passage, tags: &'a [Traits]) -> Self {
        Self {
            sentence,
            evidence: Arc::new(sentence.evidence()),
            forms: &passage.words,
            tags,
            bytes: &sentence.word_bytes[passage.range.clone()],
            is_ascii: sentence.text.is_ascii(),
        }
    }

    /// Whether each word follows the one before it with no space.
    pub fn glued(&self) -> Vec<bool> {
        std::iter::once(false).chain(self.bytes.windows(2).map(|pair| pair[0].end == pair[1].start)).collect()
    }

    pub fn triple(&self, draft: &Draft, explain: bool) -> Triple {
        let optional = |words: &[usize]| (!words.is_empty()).then(|| self.argument(words));
        let slots = (self.argument(&draft.subject), self.relation(&draft.relation), self.argument(&draft.object));
        Triple {
            negated: draft.meaning.negated,
            modality: draft.meaning.modality,
            source: optional(&draft.meaning.source),
            condition: optional(&draft.meaning.condition),
            explain: explain.then(|| self.explanation(draft)),
            ..Triple::new(Task::Oie, self.sentence.doc.clone(), self.evidence.clone(), slots, draft.score)
        }
    }

    pub fn argument(&self, words: &[usize]) -> Argument {
        let runs = self.runs(words);
        let text = runs.iter().map(|run| self.text(run.clone())).collect::<Vec<_>>().join(" ");
        let spans: Vec<[usize; 2]> = runs.into_iter().map(|run| self.span(run)).collect();
        let (start, end) = (spans.iter().map(|span| span[0]).min(), spans.iter().map(|span| span[1]).max());
        Argument { text, start, end, spans: if spans.len() > 1 { spans } else { Vec::new() }, ..Argument::default() }
    }

    fn relation(&self, terms: &[Term]) -> Relation {
        let (mut pieces, mut spans) = (Vec::new(), Vec::new());
        for terms in terms.chunk_by(|one, other| one.word().is_some() && other.word().is_some()) {
            if let [Term::Implied(word)] = terms {
                pieces.push(*word);
            }
            for run in self.runs(&Vec::from_iter(terms.iter().filter_map(|term| term.word()))) {
                pieces.push(self.text(run.clone()));
                spans.push(self.span(run));
            }
        }
        Relation { text: pieces.join(" "), spans }
    }

    fn explanation(&self, draft: &Draft) -> Explanation {
        let word = |word: usize| self.text(word..word + 1).to_owned();
        let path: Vec<ExplainedStep> = (draft.trail.iter())
            .map(|link| ExplainedStep {
                step: link.step.to_owned(),
                from: word(link.from),
                to: word(link.to),
                arc: link.arc.map(|arc| arc.dep.name().to_owned()),
                arc_probability: link.arc.map(|arc| arc.probability),
                attention: link.attention,
                score: link.score,
            })
            .collect();
        let log_odds = draft.log_odds.iter().map(|&(name, term)| (name.to_owned(), term)).collect();
        Explanation {
            path_score: Some(path.iter().map(|step| step.score).sum()),
            path,
            log_odds,
            ..Explanation::default()
        }
    }

    /// Stretches of the text that hold the words, with the punctuation between them and whatever closes it.
    fn runs(&self, words: &[usize]) -> Vec<Range<usize>> {
        let is_punctuation = |word: usize| self.forms[word].chars().all(|c| c.is_ascii_punctuation() || c == '…');
        // A comma joins the parts of a name or a list, but parts a verb or a preposition from what precedes it.
        let is_pause = |one: usize, next: usize| {
            self.forms[one + 1] == ","
                && (self.tags[one].any(Traits::VERB) || self.tags[next].any(Traits::ADP | Traits::AUX))
        };
        let joins =
            |&one: &usize, &next: &usize| one < next && (one + 1..next).all(is_punctuation) && !is_pause(one, next);
        let mut runs = Vec::new();
        for stretch in words.chunk_by(joins) {
            let (run, stray) = self.balanced(stretch[0]..stretch[stretch.len() - 1] + 1, words);
            match stray {
                Some(mark) => runs.extend([run.start..mark, mark + 1..run.end]),
                None => runs.push(run),
            }
        }
        runs
    }

    /// Takes in an adjacent partner for any bracket or quote. Also gives one that has none, which is to be left out.
    fn balanced(&self, mut run: Range<usize>, words: &[usize]) -> (Range<usize>, Option<usize>) {
        let mut stray = None;
        for (open, close) in PAIRS {
            let is_mark = |word: &usize| [open, close].contains(&self.forms[*word].as_str()) && !words.contains(word);
            let marks: Vec<usize> = run.clone().filter(is_mark).collect();
            let Some(&last) = marks.last().filter(|_| marks.len() % 2 == 1) else { continue };
            if self.forms[last] == open && self.forms.get(run.end).is_some_and(|form| form == close) {
                run.end += 1;
            } else if self.forms[marks[0]] == close && run.start > 0 && self.forms[run.start - 1] == open {
                run.start -= 1;
            } else {
                stray = Some(last);
            }
        }
        (run, stray)
    }

    pub(super) fn text(&self, run: Range<usize>) -> &'a str {
        &self.sentence.text[self.bytes[run.start].start..self.bytes[run.end - 1].end]
    }

    fn span(&self, run: Range<usize>) -> [usize; 2] {
        let offset =
            |byte: usize| if self.is_ascii { self.sentence.char_start + byte } else { self.sentence.char_offset(byte) };
        [offset(self.bytes[run.start].start), offset(self.bytes[run.end - 1].end)]
    }
}
