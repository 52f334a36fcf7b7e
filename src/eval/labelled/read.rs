//! Each benchmark's files, as published.

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::{Average, Choice, Input, LabelledGold, Part, Scoring};
use crate::error::{Error, Result};
use crate::eval::data::locate;
use crate::io::labelled::{LabelledMention, LabelledPair, LabelledRecord, Labelling};
use crate::io::open_text;
use crate::schema::{Entry, SchemaFile};
use crate::triple::Task;

const CROSSNER_DOMAINS: [&str; 5] = ["ai", "literature", "music", "politics", "science"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dataset {
    Fewrel,
    Semeval,
    Conll04,
    Tacred,
    Ufet,
    Crossner,
    Smartdata,
    /// A user's own records.
    Labelled,
}

impl Dataset {
    pub fn name(self) -> String {
        format!("{self:?}").to_lowercase()
    }

    /// Of the built-in schema for one of its parts.
    pub fn schema_name(self, part: &str) -> Option<String> {
        (self != Self::Labelled).then(|| if self == Self::Smartdata { "mobility" } else { part }.to_owned())
    }

    fn scoring(self) -> Scoring {
        let (task, input, average, choice) = match self {
            Self::Fewrel => (Task::Relation, Input::Mentions, Average::Macro, Choice::Forced),
            Self::Semeval => (Task::Relation, Input::Mentions, Average::Macro, Choice::AtMostOne),
            Self::Tacred => (Task::Relation, Input::Mentions, Average::Micro, Choice::AtMostOne),
            Self::Conll04 | Self::Labelled => (Task::Relation, Input::Text, Average::Micro, Choice::Any),
            Self::Ufet => (Task::Typing, Input::Mentions, Average::Items, Choice::Any),
            Self::Crossner => (Task::Ner, Input::Tokens, Average::Micro, Choice::Any),
            Self::Smartdata => (Task::Event, Input::Triggers, Average::Micro, Choice::Any),
        };
        Scoring { task, input, average, choice }
    }

    /// In order of preference.
    pub fn file_names(self) -> &'static [&'static str] {
        match self {
            Self::Fewrel => &["val_wiki.json"],
            Self::Semeval => &["TEST_FILE_FULL.TXT", "test.txt", "dev.txt", "TRAIN_FILE.TXT", "train.txt"],
            Self::Conll04 => &["test.json", "conll04_test.json", "dev.json", "conll04_dev.json"],
            Self::Tacred => &["test.json", "dev.json"],
            Self::Ufet | Self::Smartdata | Self::Labelled => &["test.jsonl", "test.json", "dev.jsonl", "dev.json"],
            Self::Crossner => &["test.conll", "test.txt", "dev.conll", "dev.txt"],
        }
    }
}

pub(super) fn split_name(file: &Path) -> String {
    file.file_prefix().unwrap_or_default().to_string_lossy().into_owned()
}

impl LabelledGold {
    /// With `published_labels`, FewRel's schema is the names and descriptions of its `pid2name.json`.
    pub fn read(dataset: Dataset, path: &Path, published_labels: bool) -> Result<Self> {
        let mut places = vec![(dataset.name(), path.to_owned())];
        if dataset == Dataset::Crossner {
            let is_inside = |domain: &str| path.ancestors().take(2).any(|folder| folder.ends_with(domain));
            let place = |domain: &str| {
                Some(path.join(domain)).filter(|place| place.is_dir()).or(is_inside(domain).then(|| path.to_owned()))
            };
            places = CROSSNER_DOMAINS
                .iter()
                .filter_map(|domain| Some((format!("crossner-{domain}"), place(domain)?)))
                .collect();
        }
        let mut gold = Self { dataset, scoring: dataset.scoring(), split: String::new(), parts: Vec::new() };
        for (name, place) in places {
            let file = locate(&place, dataset.file_names())?;
            let text =
                std::io::read_to_string(open_text(&file)?).map_err(|error| Error::input(file.display(), error))?;
            let schema = &dataset.schema_name(&name).unwrap_or_default();
            let mut part =
                Part { schema: SchemaFile::open(schema, gold.scoring.task.label_kind())?, name, records: Vec::new() };
            let read = match dataset {
                Dataset::Fewrel => part.fewrel(&text, published_labels.then(|| file.with_file_name("pid2name.json"))),
                Dataset::Semeval => part.semeval(&text),
                Dataset::Conll04 => part.conll04(&text),
                Dataset::Tacred => part.tacred(&text),
                Dataset::Ufet => part.ufet(&text, &file.with_file_name("types.txt")),
                Dataset::Crossner => part.crossner(&text),
                Dataset::Smartdata => part.smartdata(&text),
                Dataset::Labelled => Err("a user's records need a task".into()),
            };
            read.and_then(|()| part.records.first().ok_or("it has no items".into()).map(drop))
                .map_err(|cause| Error::input(file.display(), cause))?;
            gold.split = split_name(&file);
            gold.parts.push(part);
        }
        if gold.parts.is_empty() {
            return Err(Error::input(
                path.display(),
                format!("give the folder that holds {}", CROSSNER_DOMAINS.join(", ")),
            ));
        }
        Ok(gold)
    }
}

/// Tokens joined by spaces.
struct Joined {
    text: String,
    /// In code points, with one more for the end.
    starts: Vec<usize>,
}

impl Joined {
    fn new(tokens: &[impl AsRef<str>]) -> Self {
        let tokens = Vec::from_iter(tokens.iter().map(AsRef::as_ref));
        let ends = tokens.iter().scan(0, |end, token| {
            *end += token.chars().count() + 1;
            Some(*end)
        });
        Self { starts: std::iter::once(0).chain(ends).collect(), text: tokens.join(" ") }
    }

    fn span(&self, tokens: Range<usize>) -> Result<[usize; 2], String> {
        let ends = self.starts.get(tokens.start).zip(self.starts.get(tokens.end)).filter(|_| !tokens.is_empty());
        ends.map(|(&start, &end)| [start, end - 1])
            .ok_or_else(|| format!("tokens {tokens:?} are not in {:?}", self.text))
    }
}

fn mention([start, end]: [usize; 2], label: Option<String>) -> LabelledMention {
    LabelledMention { start, end, labelling: Labelling { label, probabilities: None }, types: Vec::new() }
}

fn json<T: DeserializeOwned>(text: &str) -> Result<T, String> {
    serde_json::from_str(text).map_err(|error| error.to_string())
}

impl Part {
    /// Names a record by its number.
    pub(super) fn push(&mut self, record: LabelledRecord) {
        self.records.push(LabelledRecord { id: format!("{}:{}", self.name, self.records.len() + 1), ..record });
    }

    /// `labels` hold of the first pair, or of the first mention if there is none.
    fn push_given(
        &mut self,
        text: &str,
        mentions: &[([usize; 2], Option<String>)],
        pairs: &[[usize; 2]],
        labels: &[String],
    ) {
        let mut mentions = Vec::from_iter(mentions.iter().map(|(span, kind)| mention(*span, kind.clone())));
        let related = |label| {
            pairs.first().map(|&[subject, object]| LabelledPair { subject, object, labelling: Labelling::sure(label) })
        };
        mentions[0].types.extend_from_slice(if pairs.is_empty() { labels } else { &[] });
        let (text, pairs, relations) =
            (text.to_owned(), Some(pairs.to_vec()), labels.iter().filter_map(related).collect());
        self.push(LabelledRecord { text, mentions, pairs, relations, ..LabelledRecord::default() });
    }

    fn fewrel(&mut self, text: &str, names: Option<PathBuf>) -> Result<(), String> {
        #[derive(Deserialize)]
        struct Instance {
            tokens: Vec<String>,
            h: (String, String, Vec<Vec<usize>>),
            t: (String, String, Vec<Vec<usize>>),
        }
        let names =
            names.map(|path| std::fs::read_to_string(&path).map_err(|error| format!("{}: {error}", path.display())));
        let names: Option<BTreeMap<String, [String; 2]>> = names.map(|text| json(&text?)).transpose()?;
        if names.is_some() {
            self.schema.relations.clear();
        }
        for (mut label, instances) in json::<BTreeMap<String, Vec<Instance>>>(text)? {
            if let Some([name, description]) = names.as_ref().and_then(|names| names.get(&label)).cloned() {
                self.schema
                    .relations
                    .insert(name.clone(), Entry { description: Some(description), ..Entry::default() });
                label = name;
            } else if !self.schema.relations.contains_key(&label) {
                return Err(format!("the built-in schema lacks {label}; run with --published-labels"));
            }
            for Instance { tokens, h, t } in instances {
                let joined = Joined::new(&tokens);
                let first = |places: &[Vec<usize>]| {
                    places.first().and_then(|place| Some(*place.first()?..place.last()? + 1)).unwrap_or_default()
                };
                let mentions = [(joined.span(first(&h.2))?, None), (joined.span(first(&t.2))?, None)];
                self.push_given(&joined.text, &mentions, &[[0, 1]], std::slice::from_ref(&label));
            }
        }
        Ok(())
    }

    fn semeval(&mut self, text: &str) -> Result<(), String> {
        let mut lines = text.lines().zip(1..);
        while let Some((line, number)) = lines.find(|(line, _)| line.starts_with(|c: char| c.is_ascii_digit())) {
            let broken = || format!("line {number} is not a sentence with <e1> and <e2> above its label");
            let mut text = line.split_once('\t').ok_or_else(broken)?.1.trim().trim_matches('"').to_owned();
            let mut cut = |tag: &str| {
                let byte = text.find(tag).ok_or_else(broken)?;
                text.replace_range(byte..byte + tag.len(), "");
                Result::<_, String>::Ok(text[..byte].chars().count())
            };
            let mut mentions = [([cut("<e1>")?, cut("</e1>")?], None), ([cut("<e2>")?, cut("</e2>")?], None)];
            let label = lines.next().ok_or_else(broken)?.0.trim();
            if label.ends_with("(e2,e1)") {
                mentions.reverse();
            }
            let labels = Vec::from_iter(label.split_once('(').map(|(name, _)| name.to_owned()));
            self.push_given(&text, &mentions, &[[0, 1], [1, 0]], &labels);
        }
        Ok(())
    }

    fn conll04(&mut self, text: &str) -> Result<(), String> {
        #[derive(Deserialize)]
        struct Instance {
            tokens: Vec<String>,
            entities: Vec<Typed>,
            relations: Vec<Related>,
        }
        #[derive(Deserialize)]
        struct Related {
            r#type: String,
            head: usize,
            tail: usize,
        }
        #[derive(Deserialize)]
        struct Typed {
            r#type: String,
            start: usize,
            end: usize,
        }
        for Instance { tokens, entities, relations } in json::<Vec<Instance>>(text)? {
            let joined = Joined::new(&tokens);
            if relations.iter().any(|related| related.head.max(related.tail) >= entities.len()) {
                return Err(format!("a relation of {:?} names an entity that is not listed", joined.text));
            }
            // "Other" is no type of the schema, and is in no relation.
            let kind = |name: String| self.schema.entities.contains_key(&name).then_some(name);
            let mentions = entities.into_iter().map(|it| Ok(mention(joined.span(it.start..it.end)?, kind(it.r#type))));
            let mentions = mentions.collect::<Result<_, String>>()?;
            let pair =
                |it: Related| LabelledPair { subject: it.head, object: it.tail, labelling: Labelling::sure(it.r#type) };
            let relations = relations.into_iter().map(pair).collect();
            self.push(LabelledRecord { text: joined.text, mentions, relations, ..LabelledRecord::default() });
        }
        Ok(())
    }

    fn tacred(&mut self, text: &str) -> Result<(), String> {
        #[derive(Deserialize)]
        struct Instance {
            token: Vec<String>,
            relation: String,
            subj_start: usize,
            subj_end: usize,
            subj_type: String,
            obj_start: usize,
            obj_end: usize,
            obj_type: String,
        }
        for instance in json::<Vec<Instance>>(text)? {
            let joined = Joined::new(&instance.token);
            let subject = (joined.span(instance.subj_start..instance.subj_end + 1)?, Some(instance.subj_type));
            let object = (joined.span(instance.obj_start..instance.obj_end + 1)?, Some(instance.obj_type));
            let labels = Vec::from_iter(Some(instance.relation).filter(|label| label != "no_relation"));
            self.push_given(&joined.text, &[subject, object], &[[0, 1]], &labels);
        }
        Ok(())
    }

    fn ufet(&mut self, text: &str, types: &Path) -> Result<(), String> {
        #[derive(Deserialize)]
        struct Instance {
            left_context_token: Vec<String>,
            mention_span: String,
            right_context_token: Vec<String>,
            y_str: Vec<String>,
        }
        let listed = std::fs::read_to_string(types).map_err(|error| format!("{}: {error}", types.display()))?;
        listed.split_whitespace().for_each(|name| _ = self.schema.entities.entry(name.to_owned()).or_default());
        for instance in serde_json::Deserializer::from_str(text).into_iter() {
            let Instance { left_context_token: left, mention_span, right_context_token: right, y_str } =
                instance.map_err(|error| error.to_string())?;
            let (place, joined) = (left.len(), Joined::new(&[left, vec![mention_span], right].concat()));
            self.push_given(&joined.text, &[(joined.span(place..place + 1)?, None)], &[], &y_str);
        }
        Ok(())
    }

    fn crossner(&mut self, text: &str) -> Result<(), String> {
        let lines = Vec::from_iter(text.lines().map(str::trim));
        for lines in lines.split(|line| line.is_empty()).filter(|lines| !lines.is_empty()) {
            let tagged = lines
                .iter()
                .map(|line| line.rsplit_once(['\t', ' ']).ok_or_else(|| format!("{line:?} is not a token and a tag")));
            let (tokens, tags): (Vec<&str>, Vec<&str>) = tagged.collect::<Result<_, _>>()?;
            let joined = Joined::new(&tokens);
            let mentions =
                tags.iter().enumerate().filter_map(|(start, tag)| Some((start, tag.strip_prefix("B-")?))).map(
                    |(start, label)| {
                        let length = tags[start + 1..].iter().take_while(|tag| tag.starts_with("I-")).count();
                        Ok(mention(joined.span(start..start + 1 + length)?, Some(label.to_owned())))
                    },
                );
            let mentions = mentions.collect::<Result<_, String>>()?;
            self.push(LabelledRecord { text: joined.text, mentions, ..LabelledRecord::default() });
        }
        Ok(())
    }
}
