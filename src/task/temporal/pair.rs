//! Which pairs of events are asked about, and the evidence on their order, causes and parts.

use std::collections::{BTreeSet, HashMap};

use super::clause::{Role, Tense};
use super::dates::{self, Dated};
use super::story::{Event, Story};
use super::words::{Cue, WORDS};
use super::{Judgement, TemporalFinder};
use crate::error::Result;
use crate::schema::Slots;
use crate::triple::Modality;

/// How many earlier events each is compared with: of those that are given, and of those that have a date.
const GIVEN_NEIGHBOURS: usize = 12;
const DATED_NEIGHBOURS: usize = 2;
/// Log-odds of an order. Beyond the first no model is asked about it, and beyond the second a cause cannot be the later.
const SETTLED: f32 = 2.2;
const CERTAIN: f32 = 1.9;

/// What there is to say of two events. Each cause and part is first one way round, then the other.
pub struct Evidence {
    pub before: Judgement,
    pub equal: Judgement,
    pub causes: [Option<Judgement>; 2],
    pub subevent: [Option<Judgement>; 2],
}

impl Story<'_> {
    /// Those that the input gives. Else each event has a few, the earlier in the text first, so that time is linear.
    pub fn pairs(&self) -> Vec<[usize; 2]> {
        let actual = Vec::from_iter((0..self.events.len()).filter(|&event| !self.events[event].is_denied));
        let (mut pairs, mut given) = (BTreeSet::new(), BTreeSet::new());
        for run in actual.chunk_by(|&one, &other| self.events[one].place == self.events[other].place) {
            let asked = self.events[run[0]].sentence.given.as_ref().and_then(|given| given.pairs.as_ref());
            let numbers = HashMap::<_, _>::from_iter(run.iter().map(|&event| (self.events[event].given, event)));
            let known = |pair: &[usize; 2]| Some([*numbers.get(&Some(pair[0]))?, *numbers.get(&Some(pair[1]))?]);
            given.extend(asked.into_iter().flatten().filter_map(known));
        }
        if self.events.iter().any(|event| event.sentence.given.as_ref().is_some_and(|given| given.pairs.is_some())) {
            return given.into_iter().collect();
        }
        let mut link = |wanted: &dyn Fn(&Event) -> bool, count: usize, reach: usize| {
            let chosen = Vec::from_iter(actual.iter().copied().filter(|&event| wanted(&self.events[event])));
            for (place, &event) in chosen.iter().enumerate() {
                let near = chosen[place.saturating_sub(count)..place].iter();
                let near = near.filter(|&&other| self.events[event].place - self.events[other].place <= reach);
                pairs.extend(near.map(|&other| [other, event]));
            }
        };
        link(&|_| true, 1, 1);
        link(&|event| event.is_main && !event.is_saying, 1, 1);
        link(&|event| event.given.is_some(), GIVEN_NEIGHBOURS, usize::MAX);
        link(&|event| event.dates.iter().any(|dated| dated.start().is_some()), DATED_NEIGHBOURS, usize::MAX);
        // A noun that one sentence is about may be the whole, or the cause, of what the next tells.
        let mut topic: Option<usize> = None;
        for &own in &actual {
            let event = &self.events[own];
            let near = topic.filter(|&topic| event.is_main && self.events[topic].place + 1 >= event.place);
            pairs.extend(near.map(|topic| [topic, own]));
            let is_subject = event
                .governor
                .is_some_and(|(verb, role)| role == Role::Argument && verb > own && self.events[verb].is_main);
            topic = Some(own).filter(|_| event.is_noun && (event.is_main || is_subject)).or(topic);
        }
        let above = self.events.iter().enumerate().filter_map(|(own, event)| Some([own, event.governor?.0]));
        let linked =
            above.chain(self.cues.iter().map(|(pair, _)| *pair)).map(|[one, other]| [one.min(other), one.max(other)]);
        pairs.extend(
            linked.filter(|pair| pair[0] != pair[1] && pair.iter().all(|&event| !self.events[event].is_denied)),
        );
        pairs.into_iter().collect()
    }

    fn role(&self, [own, other]: [usize; 2]) -> Option<Role> {
        self.events[own].governor.filter(|&(governor, _)| governor == other).map(|(_, role)| role)
    }

    fn says_either(&self, [one, other]: [usize; 2], cue: Cue) -> bool {
        self.says([one, other], cue) || self.says([other, one], cue)
    }

    fn says_cause(&self, [cause, effect]: [usize; 2]) -> bool {
        self.says([cause, effect], Cue::Cause) || self.says([effect, cause], Cue::Effect)
    }

    /// The terms for the first starting before the second.
    fn order(&self, pair: [usize; 2]) -> Vec<(&'static str, f32)> {
        let [one, other] = pair.map(|event| &self.events[event]);
        let signed = |measure: &dyn Fn([usize; 2]) -> f32| measure(pair) - measure([pair[1], pair[0]]);
        let connective = signed(&|[first, second]| {
            let is_said = [Cue::Earlier, Cue::Whole].iter().any(|&cue| self.says([first, second], cue));
            f32::from(is_said || self.says([second, first], Cue::Later) || self.says_cause([first, second]))
        });
        let starts = [one, other].map(|event| event.dates.iter().find_map(Dated::start));
        let date = starts[0].zip(starts[1]).map_or(0.0, |(one, other)| dates::order(one, other));
        let is_one_day = date == 0.0
            && (one.place.abs_diff(other.place) <= 1 && other.dates.is_empty()
                || starts[0].is_some() && starts[0] == starts[1]);
        let clock =
            one.hour.zip(other.hour).filter(|_| is_one_day).map_or(0.0, |(one, other)| (other - one).clamp(-1.0, 1.0));
        let time = |tense| match tense {
            Tense::Pluperfect | Tense::Past | Tense::Perfect => -1.0,
            Tense::Present => -0.3,
            Tense::Modal => 0.7,
            Tense::Future => 2.0,
        };
        let tense = one.tense.zip(other.tense).map_or(0.0, |(one, other)| time(other) - time(one));
        let pluperfect = signed(&|pair| {
            let [first, second] = pair.map(|event| &self.events[event]);
            f32::from(first.tense == Some(Tense::Pluperfect) && second.tense == Some(Tense::Past) && !second.is_saying)
        });
        let is_supposed = |event: &Event| event.modality.is_some_and(|modality| modality != Modality::Reported);
        // What is told of has mostly begun by the time that it is told.
        let speech = |is_content: bool| {
            signed(&|[told, telling]| {
                let (event, saying) = (&self.events[told], &self.events[telling]);
                let is_over = !matches!(event.tense, Some(Tense::Future | Tense::Modal))
                    && event.governor.is_none_or(|(_, role)| role != Role::Outcome);
                f32::from(saying.is_saying && !event.is_saying && is_over && event.said_by.is_some() == is_content)
            })
        };
        let clause = signed(&|[first, second]| match (self.role([first, second]), self.role([second, first])) {
            (_, Some(Role::Outcome)) => 1.5,
            (_, Some(Role::Sequel | Role::Adjunct)) | (Some(Role::Background), _) => 1.0,
            (Some(Role::Argument), _) if first < second => 1.0,
            (Some(Role::Complement), _) if !self.events[second].is_saying => 1.0,
            _ => 0.0,
        });
        let is_narrated = [one, other].iter().all(|event| event.is_main && event.tense == Some(Tense::Past))
            && one.is_saying == other.is_saying
            && one.place.abs_diff(other.place) <= 1;
        let forward = if pair[0] < pair[1] { 1.0 } else { -1.0 };
        vec![
            ("connective", connective),
            ("date", date),
            ("clock", clock as f32),
            ("tense", tense),
            ("pluperfect", pluperfect),
            ("supposed", f32::from(is_supposed(other)) - f32::from(is_supposed(one))),
            ("speech", speech(false)),
            ("content", speech(true)),
            ("clause", if connective == 0.0 { clause } else { 0.0 }),
            ("narrative", forward * f32::from(is_narrated && connective == 0.0)),
            ("new-sentence", forward * f32::from(one.place != other.place)),
            ("bias", forward),
        ]
    }

    /// The text around two events.
    fn premise(&self, [one, other]: [usize; 2]) -> String {
        let [one, other] = [one.min(other), one.max(other)].map(|event| &self.events[event]);
        let (first, second) = (one.context(), other.context());
        match one.place == other.place && second.start <= first.end {
            true => one.sentence.text[first.start.min(second.start)..first.end.max(second.end)].to_owned(),
            false => format!("{} {}", &one.sentence.text[first], &other.sentence.text[second]),
        }
    }

    /// `wordings` are for an object that is a verb, and one that is a noun.
    fn hypothesis(&self, wordings: &[String; 2], [subject, object]: [usize; 2]) -> String {
        let clause = |event: &Event| format!("{} {}", event.phrase.subject, event.phrase.predicate);
        let (subject, event) = (&clause(&self.events[subject]), &self.events[object]);
        let object = &if event.is_noun { event.phrase.subject.clone() } else { clause(event) };
        let mut text = Slots { subject, object, ..Slots::default() }.fill(&wordings[usize::from(event.is_noun)]);
        text.get_mut(..1).into_iter().for_each(str::make_ascii_uppercase);
        text
    }
}

impl TemporalFinder {
    pub(super) fn evidence(&self, story: &Story, pair: [usize; 2]) -> Result<Evidence> {
        let (ways, wording) = ([pair, [pair[1], pair[0]]], &WORDS.wording);
        let [one, other] = pair.map(|event| &story.events[event]);
        let mut before = Judgement::new("order", story.order(pair));
        let is_near = one.place.abs_diff(other.place) <= 1;
        let is_apart = ["date", "clock", "connective"].iter().any(|term| before.term(term) != 0.0);
        let together = f32::from(story.says_either(pair, Cue::Together));
        let equal =
            Judgement::new("equal", vec![("connective", together), ("apart", f32::from(is_apart)), ("bias", 1.0)]);

        // The model is asked only what the words leave open.
        let is_open = self.entailment.is_some()
            && is_near
            && together == 0.0
            && !one.is_saying
            && !other.is_saying
            && !story.says_either(pair, Cue::Unrelated)
            && ways.iter().all(|&way| {
                !story.says_cause(way) && !story.says(way, Cue::Whole) && story.role(way) != Some(Role::Argument)
            });
        let mut questions: Vec<(&mut Judgement, String)> = Vec::new();
        let judged = |name, is_said: bool, is_hinted: bool, may_be: bool| {
            let terms = vec![("connective", f32::from(is_said)), ("hint", f32::from(is_hinted)), ("bias", 1.0)];
            (is_said || is_open && may_be).then(|| Judgement::new(name, terms))
        };
        let mut causes = [(ways[0], 1.0), (ways[1], -1.0)].map(|([cause, effect], sign)| {
            let is_hinted =
                story.says([cause, effect], Cue::MaybeCause) || story.role([effect, cause]) == Some(Role::Adjunct);
            let may_be =
                sign * before.log_odds() > -CERTAIN && (is_hinted || cause < effect || one.place != other.place);
            judged("cause", story.says_cause([cause, effect]), is_hinted, may_be).filter(|_| self.wants(super::CAUSES))
        });
        let mut subevent = ways.map(|[part, whole]| {
            let is_adjunct = story.role([part, whole]) == Some(Role::Adjunct);
            let is_hinted = story.says([whole, part], Cue::MaybeWhole);
            let may_be = (story.events[whole].is_noun || is_adjunct) && !is_apart;
            judged("subevent", story.says([whole, part], Cue::Whole), is_hinted, may_be)
                .filter(|_| self.wants(super::SUBEVENT))
        });
        if is_open {
            for (judgement, [cause, effect]) in causes.iter_mut().zip(ways) {
                questions.extend(judgement.as_mut().map(|it| (it, story.hypothesis(&wording.cause, [effect, cause]))));
            }
            for (judgement, way) in subevent.iter_mut().zip(ways) {
                questions.extend(judgement.as_mut().map(|it| (it, story.hypothesis(&wording.subevent, way))));
            }
        }
        let Some(model) = &self.entailment else { return Ok(Evidence { before, equal, causes, subevent }) };
        let is_unsettled = is_near && together == 0.0 && before.log_odds().abs() < SETTLED;
        let orders = ways
            .iter()
            .filter(|_| is_unsettled)
            .map(|&[first, second]| story.hypothesis(&wording.after, [second, first]));
        let (premise, hypotheses) =
            (story.premise(pair), questions.iter().map(|question| question.1.clone()).chain(orders));
        let asked = Vec::from_iter(hypotheses.map(|hypothesis| (premise.clone(), hypothesis)));
        let found = model.infer(&asked)?;
        let count = questions.len();
        for ((judgement, hypothesis), inference) in questions.into_iter().zip(&found) {
            judgement.add("entailment", inference.entails, hypothesis);
        }
        if let [forward, backward] = &found[count..] {
            before.add("entailment", forward.entails - backward.entails, asked[count].1.clone());
        }
        Ok(Evidence { before, equal, causes, subevent })
    }
}
