//! The phrases that fill an event's roles.

use std::collections::BTreeMap;
use std::ops::Range;

use super::ontology::Role;
use super::reader::{Context, LEAST, Reply};
use super::recipe::{SUREST, Score};
use super::scene::Scene;
use super::{Event, EventFinder};
use crate::document::overlap;
use crate::error::Result;
use crate::odds::softmax;
use crate::schema::{Function, fill};
use crate::syntax::{Dep, Traits};

/// A role that takes several arguments takes those whose log-odds are this near to its best.
const NEAR_BEST: f32 = 1.5;
const MOST_ARCS: usize = 6;
/// Scenes on either side of an event in which its arguments may lie. Given mentions are few, so they may lie farther.
const REACH: [usize; 2] = [1, 2];

#[derive(Clone)]
pub struct Filler<'a> {
    pub role: &'a Role,
    pub scene: usize,
    pub head: usize,
    pub words: Range<usize>,
    /// If the input or a pattern gives them.
    pub exact_bytes: Option<Range<usize>>,
    /// As the input gives it.
    pub kind: Option<&'a str>,
    pub score: Score,
}

impl Filler<'_> {
    pub fn bytes(&self, scenes: &[Scene]) -> Range<usize> {
        self.exact_bytes.clone().unwrap_or_else(|| scenes[self.scene].bytes_of(&self.words))
    }

    fn text<'a>(&self, scenes: &[Scene<'a>]) -> &'a str {
        &scenes[self.scene].text[self.bytes(scenes)]
    }

    fn holds(&self, other: &Self) -> bool {
        self.scene == other.scene && self.words.contains(&other.head)
    }
}

/// The search for one event's arguments.
pub struct Search<'a, 'b> {
    pub finder: &'a EventFinder,
    pub scenes: &'a [Scene<'a>],
    pub event: &'b Event<'a>,
    /// Whether the input gives the mentions.
    pub are_given: bool,
    pub chosen: Vec<Filler<'a>>,
}

impl<'a> Search<'a, '_> {
    /// In the event's own scene, then in its neighbours for the roles that are still open, and then for the roles that
    /// are parts of others. Gives `None` if a role that the event requires stays open.
    pub fn run(mut self) -> Result<Option<Vec<Filler<'a>>>> {
        let (own, roles) = (self.event.scene, &self.event.trigger.kind.roles);
        let reach = REACH[usize::from(self.are_given)];
        let around = own.saturating_sub(reach)..self.scenes.len().min(own + reach + 1);
        let (wholes, parts): (Vec<_>, Vec<_>) = roles.iter().partition(|role| role.part_of.is_none());
        self.fill(&wholes, own..own + 1)?;
        if around.len() > 1 {
            self.fill(&Vec::from_iter(wholes.into_iter().filter(|role| self.is_open(role))), around)?;
        }
        self.fill(&parts, own..own + 1)?;
        let is_complete = !roles.iter().any(|role| role.required && self.is_open(role));
        Ok(is_complete.then(|| self.finish()))
    }

    fn is_open(&self, role: &Role) -> bool {
        self.chosen.iter().all(|filler| filler.role.name != role.name)
    }

    /// Takes the best candidates first. A phrase fills one role, and any that is part of that.
    fn fill(&mut self, roles: &[&'a Role], within: Range<usize>) -> Result<()> {
        let mut fillers = self.scored(roles, within)?;
        fillers.retain(|filler| filler.score.probability() >= self.finder.threshold(filler.role.threshold));
        fillers.sort_by(|one, other| one.score.best_first(&other.score));
        for filler in fillers {
            let clashes = |other: &Filler| match other.role.name == filler.role.name {
                true => other.holds(&filler) || filler.holds(other),
                false => {
                    (other.scene, other.head) == (filler.scene, filler.head)
                        && filler.role.part_of.as_ref() != Some(&other.role.name)
                }
            };
            let rivals = Vec::from_iter(self.chosen.iter().filter(|other| other.role.name == filler.role.name));
            let has_room = match (self.finder.selection.top_k, rivals.first()) {
                (Some(most), _) => rivals.len() < most,
                (None, Some(best)) => filler.role.several && best.score.log_odds - filler.score.log_odds <= NEAR_BEST,
                (None, None) => true,
            };
            if has_room && !self.chosen.iter().any(clashes) {
                self.chosen.push(filler);
            }
        }
        Ok(())
    }

    /// Cuts each phrase short of the other arguments, and splits lists.
    fn finish(self) -> Vec<Filler<'a>> {
        let mut all = Vec::new();
        for filler in &self.chosen {
            if filler.exact_bytes.is_some() {
                all.push(filler.clone());
                continue;
            }
            let scene = &self.scenes[filler.scene];
            let inner = self.chosen.iter().filter(|other| filler.holds(other) && other.role.part_of.is_none());
            let inner = inner.filter(|other| filler.role.part_of.as_ref() != Some(&other.role.name));
            let words =
                inner.fold(filler.words.clone(), |words, other| scene.clipped(words, filler.head, &other.words));
            let items = scene.items(words, filler.head).into_iter();
            all.extend(items.map(|(head, words)| Filler { head, words, ..filler.clone() }));
        }
        all.sort_by_key(|filler| (filler.scene, filler.words.start, &filler.role.name));
        all
    }

    /// Each step is costlier than the last, and reads only the candidates that may still pass.
    fn scored(&self, roles: &[&'a Role], within: Range<usize>) -> Result<Vec<Filler<'a>>> {
        let Self { finder, scenes, event, .. } = *self;
        let text = |scene: usize| if scene == event.scene { &event.bearing.asserted } else { scenes[scene].text };
        let context = Context::new(within.clone().map(|scene| (scene, text(scene))));
        let searched = Vec::from_iter(within.clone().filter(|&scene| within.len() == 1 || scene != event.scene));
        let mut fillers = Vec::new();
        for (role, replies) in roles.iter().zip(self.replies(roles, &context)?) {
            let mut own = Vec::from_iter(searched.iter().flat_map(|&scene| self.candidates(role, scene, &replies)));
            self.generate(role, &context, &mut own)?;
            own.retain(|filler| {
                filler.score.clone().with("type-fits", true).may_reach(finder.threshold(role.threshold))
            });
            self.compare_types(role, &mut own)?;
            own.retain(|filler| filler.score.may_reach(finder.threshold(role.threshold)));
            own.sort_by(|one, other| one.score.best_first(&other.score));
            own.truncate(if role.several {
                usize::MAX
            } else {
                finder.shortlist.max(finder.selection.top_k.unwrap_or(0))
            });
            fillers.extend(own);
        }
        let stated = fillers.iter_mut().map(|filler| {
            let statements = filler.role.templates.iter().map(|template| self.worded(template, filler.text(scenes)));
            let statements = statements.collect();
            (&mut filler.score, context.text.as_str(), statements)
        });
        finder.entail(stated)?;
        Ok(fillers)
    }

    fn worded(&self, wording: &str, argument: &str) -> String {
        let trigger = &self.scenes[self.event.scene].text[self.event.trigger.bytes.clone()];
        fill(wording, &[("trigger", trigger), ("argument", argument)])
    }

    fn reserved(&self, scene: usize) -> Range<usize> {
        if scene == self.event.scene { self.event.trigger.reserved() } else { 0..0 }
    }

    /// For each role, by scene and head: the best reply to any of its questions, and the question.
    fn replies(&self, roles: &[&Role], context: &Context) -> Result<Vec<Replies>> {
        let mut all = vec![Replies::new(); roles.len()];
        let Some(qa) = &self.finder.qa else { return Ok(all) };
        let asking = roles.iter().enumerate().filter(|(_, role)| role.pattern.is_none());
        let questions = asking.flat_map(|(index, role)| role.questions.iter().map(move |question| (index, question)));
        let (owners, asked): (Vec<_>, Vec<_>) =
            questions.map(|(index, question)| (index, (self.worded(question, ""), context.text.as_str()))).unzip();
        let head = |number: usize, words: Range<usize>| {
            let (scene, reserved) = (&self.scenes[number], self.reserved(number));
            let head = scene.head_of(words.clone().filter(|word| !reserved.contains(word)))?;
            let mut touched = scene.given.iter().filter(|given| overlap(&given.words, &words));
            match self.are_given {
                true => touched
                    .clone()
                    .find(|given| given.words.contains(&head))
                    .or(touched.next())
                    .map(|given| given.words.start),
                false => Some(scene.words[head].referent),
            }
        };
        for ((owner, windows), (question, _)) in owners.into_iter().zip(qa.read(&asked)?).zip(&asked) {
            for (place, reply) in windows.iter().flat_map(|spans| context.replies(self.scenes, spans, head)) {
                if all[owner].get(&place).is_none_or(|(best, _)| reply.log_odds > best.log_odds) {
                    all[owner].insert(place, (reply, question.clone()));
                }
            }
        }
        Ok(all)
    }

    /// The matches of the role's pattern, or the given mentions, or else noun phrases and the model's own answers.
    fn candidates(&self, role: &'a Role, number: usize, replies: &Replies) -> Vec<Filler<'a>> {
        let (scene, reserved, recipes) = (&self.scenes[number], self.reserved(number), &self.finder.recipes);
        let filler = |words: Range<usize>, exact_bytes, score| {
            let head = scene.head_of(words.clone()).unwrap_or(words.start);
            Filler { role, scene: number, head, words, exact_bytes, kind: None, score }
        };
        let answered = |word: usize| {
            let (reply, question) = replies.get(&(number, word)).cloned().unzip();
            let Reply { log_odds, log_share, .. } = reply.filter(|_| self.finder.qa.is_some()).unwrap_or(LEAST);
            let is_free = self.event.trigger.kind.whole_sentence || role.is_free();
            let score = Score::new(if is_free { recipes.free_arguments } else { recipes.arguments });
            let mut score = score.with("qa", log_odds).with("qa-share", log_share);
            score.add("qa-elsewhere", if number == self.event.scene { 0.0 } else { log_odds });
            score.asked = question;
            score
        };
        let mut found = Vec::new();
        if let Some(pattern) = &role.pattern {
            // A pattern's first group, if it has one, is the argument.
            for bytes in pattern.captures_iter(scene.text).filter_map(|groups| groups.iter().flatten().take(2).last()) {
                let words = scene.words_of(&bytes.range());
                if !bytes.is_empty() && !words.is_empty() {
                    found.push(filler(words, Some(bytes.range()), Score::new(recipes.patterns)));
                }
            }
        } else if self.are_given {
            for given in
                scene.given.iter().filter(|given| number != self.event.scene || given.bytes != self.event.trigger.bytes)
            {
                let is_allowed = given.kind.is_some_and(|kind| role.types.iter().any(|allowed| allowed == kind));
                let is_known = given.kind.is_some_and(|kind| self.finder.ontology.entities.contains_key(kind));
                if is_allowed || !self.finder.is_trigger(given) && (role.types.is_empty() || !is_known) {
                    let score = answered(given.words.start).with("typed", is_allowed);
                    found.push(Filler {
                        kind: given.kind,
                        ..filler(given.words.clone(), Some(given.bytes.clone()), score)
                    });
                }
            }
        } else {
            for (head, word) in
                scene.words.iter().enumerate().filter(|(head, word)| !reserved.contains(head) && word.referent == *head)
            {
                let reply = replies.get(&(number, head)).map(|(reply, _)| reply);
                let own = reply.filter(|reply| reply.words.contains(&head) && reply.log_share > LEAST.log_share / 2.0);
                if word.is_mention || own.is_some() {
                    let mut words = own.map_or(&word.phrase, |reply| &reply.words).clone();
                    // An answer is often only the core of its phrase, or the first item of a list.
                    if scene.starts_list(head) {
                        words.end = words.end.max(word.phrase.end);
                    }
                    if role.part_of.is_none() {
                        words = words.start.min(word.phrase.start)..words.end.max(word.phrase.end);
                    }
                    let words = scene.clipped(words, head, &reserved);
                    let score =
                        answered(head).with("unlisted", !word.is_mention).with("verb", scene.is(head, Traits::VERB));
                    found.push(Filler { head, ..filler(words, None, score) });
                }
            }
        }
        found.iter_mut().for_each(|filler| self.place(filler));
        found
    }

    /// Adds what a candidate's place in the text tells.
    fn place(&self, filler: &mut Filler) {
        let Event { trigger, bearing, .. } = self.event;
        let (scene, role, head) = (&self.scenes[filler.scene], filler.role, filler.head);
        let is_inside =
            |whole: &String| self.chosen.iter().any(|other| other.role.name == *whole && other.holds(filler));
        let is_outside = role.part_of.as_ref().is_some_and(|whole| !is_inside(whole));
        let (score, is_own) = (&mut filler.score, filler.scene == self.event.scene);
        let extents = [Some(&filler.words), filler.exact_bytes.is_none().then_some(&scene.words[head].phrase)];
        let cues =
            role.cues.iter().filter(|cue| extents.iter().flatten().any(|words| cue.surrounds(&scene.words, words)));
        let cue = cues.map(|cue| cue.length()).max();
        let (wants_time, is_time) = (role.grammar.contains(&Function::Time), scene.is_time(head));
        let tree = &scene.passage.tree;
        let named = if tree.dep(head) == Dep::Appos { tree.head(head) } else { head };
        let functions = bearing.functions.iter().filter(|(word, _)| is_own && [head, named].contains(word));
        let fits = functions.clone().any(|(_, function)| role.grammar.contains(function));
        score.add("grammar", fits);
        score.add("other-grammar", !fits && functions.count() > 0);
        score.add("cue", cue.is_some());
        score.add("other-cue", !fits && cue.is_none() && scene.is(head, Traits::HAS_MARKER));
        score.add("pronoun", scene.is(head, Traits::PRON));
        score.add("name", scene.is(head, Traits::PROPN));
        score.add("cue-words", cue.map_or(0, |length| length.saturating_sub(1)) as f32);
        score.add("free-role", role.is_free());
        score.add("time", wants_time && is_time);
        score.add("time-clash", wants_time != is_time && !self.are_given && !role.is_free());
        score.add("outside-whole", is_outside);
        if is_own {
            let arcs = scene.arcs(head, trigger.head).min(MOST_ARCS) as f32;
            let gap = filler.words.start.saturating_sub(trigger.words.end)
                + trigger.words.start.saturating_sub(filler.words.end);
            // Such a trigger only stands in for its sentence, so nearness to it tells nothing.
            if !trigger.kind.whole_sentence {
                score.add("arcs", arcs);
                score.add("distance", (gap as f32).ln_1p());
            }
        } else {
            score.add("elsewhere", filler.scene.abs_diff(self.event.scene) as f32);
        }
    }

    /// How far each candidate of no known type is from those that the role allows.
    fn compare_types(&self, role: &'a Role, fillers: &mut [Filler<'a>]) -> Result<()> {
        let entities = &self.finder.ontology.entities;
        let is_open = |filler: &&mut Filler| {
            !role.types.is_empty()
                && filler.score.awaits("type-doubt")
                && filler.kind.is_none_or(|kind| !entities.contains_key(kind))
        };
        let fillers = Vec::from_iter(fillers.iter_mut().filter(is_open));
        let name = |filler: &Filler| self.scenes[filler.scene].entity(filler.head).unwrap_or(filler.text(self.scenes));
        let vectors = self.finder.vectors.of(fillers.iter().map(|filler| name(filler)))?;
        for filler in fillers {
            let nearness = |kind: &String| entities[kind].nearness(&vectors[name(filler)]);
            let allowed = role.types.iter().map(nearness).fold(-1.0, f32::max);
            let doubt = entities.keys().map(nearness).fold(-1.0, f32::max) - allowed;
            filler.score.add("type-doubt", doubt);
            filler.score.add("type-fits", doubt == 0.0);
        }
        Ok(())
    }

    /// How likely a decoder is to put each candidate in the blank of the role's template, rather than another or none.
    fn generate(&self, role: &Role, context: &Context, fillers: &mut [Filler]) -> Result<()> {
        let wording = self.finder.wording;
        let Some(decoder) = self.finder.decoder.as_ref().filter(|_| role.pattern.is_none() && !fillers.is_empty())
        else {
            return Ok(());
        };
        let (blank, question) = (self.worded(&role.templates[0], "___"), self.worded(&role.questions[0], ""));
        let request =
            |context| fill(&wording.request, &[("context", context), ("template", &blank), ("question", &question)]);
        let texts = fillers.iter().map(|filler| filler.text(self.scenes).to_owned());
        let outputs = Vec::from_iter(texts.chain([wording.unanswerable.clone()]));
        let likelihoods = decoder.likelihoods(&request(&context.text), &outputs)?;
        for (filler, share) in fillers.iter_mut().zip(softmax(likelihoods.into_iter())) {
            filler.score.add("generate", (share / (1.0 - share).max(0.0)).ln().clamp(LEAST.log_odds, SUREST));
            filler.score.asked = Some(request("").trim().to_owned());
        }
        Ok(())
    }
}

type Replies = BTreeMap<(usize, usize), (Reply, String)>;
