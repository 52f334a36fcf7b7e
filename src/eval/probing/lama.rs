//! LAMA: where the right token ranks in the whole vocabulary.

use std::collections::BTreeMap;
use std::path::Path;

use super::{MAJORITY, ProbingOptions, ProbingReport, by_majority, json_files, ranked};
use crate::error::{Error, Result};
use crate::eval::data::{locate, stratified};
use crate::io::read_list;
use crate::probe::{Choices, Ensemble, Fact, Prober, Question, Template, TemplateSet, consistency, fit, read_facts};

const METRICS: [&str; 4] = ["p_at_1", "p_at_10", "mrr", "consistency"];
/// The folders of the published data whose facts have a subject and a template.
const CORPORA: [&str; 2] = ["TREx", "Google_RE"];
const DEFAULT_TRAINING: usize = 100;
/// Facts whose readings are held at a time.
const FACTS_AT_ONCE: usize = 96;

/// One file's facts.
pub(super) struct Relation {
    pub corpus: String,
    pub name: String,
    pub facts: Vec<Fact>,
    /// Of each answer before sampling. Within a small sample, any answer would seem common.
    pub counts: BTreeMap<String, f32>,
}

/// `path` is the whole data's folder, a corpus's, or a relation's file. `limit` counts the facts that are `wanted`.
pub(super) fn read(
    path: &Path,
    limit: Option<usize>,
    mut is_wanted: impl FnMut(&Fact) -> bool,
) -> Result<Vec<Relation>> {
    let mut places = Vec::from_iter(CORPORA.iter().map(|corpus| path.join(corpus)).filter(|place| place.is_dir()));
    places.extend(places.is_empty().then(|| path.to_owned()));
    let (mut relations, mut facts) = (Vec::new(), Vec::new());
    for place in places {
        for (name, file) in json_files(&place)?.into_iter().filter(|(name, _)| name != "relations") {
            facts.extend(read_facts(&file)?.into_iter().filter(&mut is_wanted).map(|fact| (relations.len(), fact)));
            let corpus = place.file_prefix().unwrap_or_default().to_string_lossy().into_owned();
            relations.push(Relation {
                corpus,
                name: name.trim_end_matches("_test").to_owned(),
                facts: Vec::new(),
                counts: BTreeMap::new(),
            });
        }
    }
    for (relation, fact) in &facts {
        *relations[*relation].counts.entry(fact.object.clone()).or_default() += 1.0;
    }
    for (relation, fact) in stratified(facts, limit.unwrap_or(usize::MAX), |fact| fact.0) {
        relations[relation].facts.push(fact);
    }
    relations.retain(|relation| !relation.facts.is_empty());
    Ok(relations)
}

/// The `relations.jsonl` in `path` or just above it.
fn published_templates(path: &Path) -> Result<Option<TemplateSet>> {
    let path = std::path::absolute(path).map_err(|error| Error::input(path.display(), error))?;
    let file = path.ancestors().take(3).map(|folder| folder.join("relations.jsonl")).find(|file| file.is_file());
    file.map(|file| TemplateSet::open(&file.to_string_lossy())).transpose()
}

/// What ensembles are made from.
#[derive(Default)]
struct Paraphrases {
    sets: Vec<TemplateSet>,
    /// By relation.
    training: BTreeMap<String, Vec<Fact>>,
}

impl Paraphrases {
    fn read(options: &ProbingOptions) -> Result<Self> {
        let mut sets = options.templates.iter().map(|name| TemplateSet::open(name)).collect::<Result<Vec<_>>>()?;
        let Some(path) = &options.train else { return Ok(Self { sets, ..Self::default() }) };
        if sets.is_empty() {
            let beside = locate(path, &["templates.jsonl"]).ok().filter(|_| path.is_dir());
            let names = beside.iter().map(|file| file.to_string_lossy().into_owned()).chain(["wikidata".to_owned()]);
            sets = names.map(|name| TemplateSet::open(&name)).collect::<Result<_>>()?;
        }
        let (file, mut training) = (locate(path, &["facts.jsonl"])?, BTreeMap::<_, Vec<_>>::new());
        for fact in read_facts(&file)? {
            let relation =
                fact.relation.clone().ok_or_else(|| Error::input(file.display(), "a fact has no predicate_id"))?;
            training.entry(relation).or_default().push(fact);
        }
        Ok(Self { sets, training })
    }

    /// Google-RE's relations are Wikidata's under other names.
    fn training(&self, relation: &Relation) -> Vec<&Fact> {
        let names = self.sets.iter().filter_map(|set| Some(set.find(&relation.name)?.0));
        let facts = [relation.name.as_str()].into_iter().chain(names).find_map(|name| self.training.get(name));
        let tested = std::collections::BTreeSet::from_iter(relation.facts.iter().map(|fact| &fact.subject));
        facts.into_iter().flatten().filter(|fact| !tested.contains(&fact.subject)).collect()
    }
}

/// Only the facts whose answers are one token for every model are scored, so that the models can be compared.
pub fn score_lama(
    path: &Path,
    limit: Option<usize>,
    probers: &[Prober],
    options: &ProbingOptions,
) -> Result<ProbingReport> {
    let (mut report, paraphrases) = (ProbingReport::new("lama", &METRICS), Paraphrases::read(options)?);
    let words = options.vocabulary.as_deref().map(|path| read_list(path, None)).transpose()?;
    let shortlists = Vec::from_iter(probers.iter().map(|prober| {
        let mut places =
            Vec::from_iter(words.as_ref()?.iter().filter_map(|word| prober.place(word, Choices::Vocabulary)));
        places.sort_unstable();
        places.dedup();
        Some(places)
    }));
    let models = Vec::from_iter(probers.iter().zip(shortlists).map(|(prober, shortlist)| Model { prober, shortlist }));
    let relations = read(path, limit, |fact| {
        let is_known = models.iter().all(|model| model.place(fact).is_some());
        report.leave_out("their answers are not one token of every vocabulary", usize::from(!is_known));
        is_known
    })?;
    let sets = Vec::from_iter(published_templates(path)?.into_iter().chain([TemplateSet::open("wikidata")?]));
    for relation in &relations {
        let Some(template) = sets.iter().find_map(|set| set.find(&relation.name)?.1.first()) else {
            report.leave_out("their relations have no template", relation.facts.len());
            continue;
        };
        let mut add = |system: &str, items: &[Vec<f64>]| report.add([&relation.corpus, &relation.name, system], items);
        for model in &models {
            let clozes = Vec::from_iter(relation.facts.iter().map(|fact| template.cloze(&fact.subject, "")));
            let name = &model.prober.name;
            add(
                name,
                &model
                    .prober
                    .read(&clozes, Choices::Vocabulary, |fact, scores| model.ranked(scores, &relation.facts[fact]))?,
            );
            if !paraphrases.sets.is_empty() {
                for (what, items) in model.ensembles(relation, template, &paraphrases, options)? {
                    add(&format!("{name}: {what}"), &items);
                }
            }
        }
        add(MAJORITY, &by_majority(&relation.counts, &relation.facts));
    }
    report.finish(if options.train.is_some() { 2 } else { usize::from(!paraphrases.sets.is_empty()) })
}

/// A way to mix templates, and each fact's figures under it.
type Row = (&'static str, Vec<Vec<f64>>);

struct Model<'a> {
    prober: &'a Prober,
    /// The tokens that are ranked, in order, if not all are.
    shortlist: Option<Vec<usize>>,
}

impl Model<'_> {
    /// Of its answer among the tokens that are ranked.
    fn place(&self, fact: &Fact) -> Option<usize> {
        let token = self.prober.place(&fact.object, Choices::Vocabulary)?;
        self.shortlist.as_ref().map_or(Some(token), |tokens| tokens.binary_search(&token).ok())
    }

    fn ranked(&self, scores: &[f32], fact: &Fact) -> Vec<f64> {
        let right = self.place(fact).expect("other facts were left out");
        match &self.shortlist {
            Some(tokens) => ranked(&Vec::from_iter(tokens.iter().map(|&token| scores[token])), right),
            None => ranked(scores, right),
        }
    }

    /// The figures of each fact under each way to mix the templates. A relation with no training facts has equal weights.
    fn ensembles(
        &self,
        relation: &Relation,
        published: &Template,
        paraphrases: &Paraphrases,
        options: &ProbingOptions,
    ) -> Result<[Row; 2]> {
        let mut pool = TemplateSet::pooled(&paraphrases.sets, &relation.name);
        pool.retain(|template| !template.is_like(published));
        pool.insert(0, published.clone());
        let pool = Question::new(pool).suited_to(self.prober).ensemble.templates;
        let sample = options.train_limit.map_or(DEFAULT_TRAINING, Into::into);
        let (ensemble, uncalibrated) =
            match fit(self.prober, pool.clone(), &paraphrases.training(relation), Choices::Vocabulary, sample)? {
                Some(training) => (training.ensemble, training.uncalibrated),
                None => (Ensemble::untrained(pool.clone(), true), Ensemble::untrained(pool, false).mix),
            };
        let (blank, mut plain, mut calibrated) =
            (ensemble.blank(self.prober, Choices::Vocabulary)?, Vec::new(), Vec::new());
        for facts in relation.facts.chunks(FACTS_AT_ONCE) {
            let subjects = Vec::from_iter(facts.iter().map(|fact| fact.subject.as_str()));
            for (readings, fact) in ensemble.read(self.prober, &subjects, "", Choices::Vocabulary)?.iter().zip(facts) {
                let mut figures = self.ranked(&uncalibrated.combine(readings, &[]), fact);
                figures.extend(consistency(readings).map(f64::from));
                plain.push(figures);
                calibrated.push(self.ranked(&ensemble.mix.combine(readings, &blank), fact));
            }
        }
        Ok([("ensemble", plain), ("ensemble, calibrated", calibrated)])
    }
}
