//! What a page shows: each sentence once, and the triples and the graph, which point to it by index.

use std::collections::HashMap;
use std::sync::Arc;

use serde::Serialize;

use super::Text;
use super::graph::{Edge, Node, nodes_and_edges};
use crate::error::{Error, Result};
use crate::graph;
use crate::triple::{Argument, Decoding, Evidence, Explanation, Modality, Relation, Task, Triple};

/// Of triples and texts, as JSON. With the graph added it must fit a browser's longest string, about 512 MiB.
const MAX_BYTES: usize = 256 << 20;

/// The argument of the script's `render`.
#[derive(Default, Serialize)]
pub struct Data {
    title: String,
    documents: Vec<Document>,
    sentences: Vec<Sentence>,
    triples: Vec<Row>,
    nodes: Vec<Node>,
    edges: Vec<Edge>,
    /// Those of the graph, for whoever makes the page.
    #[serde(skip)]
    pub warnings: Vec<String>,
}

#[derive(Serialize)]
struct Document {
    id: Arc<str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    text: Option<String>,
}

#[derive(Serialize)]
struct Sentence {
    doc: usize,
    #[serde(flatten)]
    evidence: Arc<Evidence>,
    #[serde(skip_serializing_if = "Option::is_none")]
    page: Option<u32>,
}

/// A [`Triple`] less what its sentence holds.
#[derive(Serialize)]
struct Row {
    task: Task,
    sentence: usize,
    subject: Argument,
    relation: Relation,
    object: Argument,
    score: f32,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    negated: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    modality: Option<Modality>,
    #[serde(skip_serializing_if = "Option::is_none")]
    source: Option<Argument>,
    #[serde(skip_serializing_if = "Option::is_none")]
    condition: Option<Argument>,
    #[serde(skip_serializing_if = "Option::is_none")]
    explain: Option<Explanation>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    estimated: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    decoding: Option<Box<Decoding>>,
}

/// Gathers triples, and then any whole texts.
#[derive(Default)]
pub struct Page {
    data: Data,
    graph: graph::Builder,
    /// By a document's name: its index, and its sentences that no whole text has claimed.
    named: HashMap<Arc<str>, (usize, Vec<usize>)>,
    /// By document, start and text.
    sentences: HashMap<(usize, usize, String), usize>,
    bytes: usize,
}

impl Page {
    /// Adds a triple. Fails if the page would grow past its limit.
    pub fn add(&mut self, triple: Triple) -> Result<()> {
        self.graph.add(&triple);
        let Data { documents, sentences, .. } = &mut self.data;
        let (doc, unclaimed) = self.named.entry(triple.doc.clone()).or_insert_with(|| {
            documents.push(Document { id: triple.doc.clone(), text: None });
            (documents.len() - 1, Vec::new())
        });
        let (doc, evidence, page) = (*doc, triple.sentence, triple.page);
        let sentence = *self.sentences.entry((doc, evidence.start, evidence.text.clone())).or_insert_with(|| {
            self.bytes += json_len(&(&evidence, &triple.doc));
            unclaimed.push(sentences.len());
            sentences.push(Sentence { doc, evidence, page });
            sentences.len() - 1
        });
        let Triple {
            task,
            subject,
            relation,
            object,
            score,
            negated,
            modality,
            source,
            condition,
            explain,
            estimated,
            decoding,
            ..
        } = triple;
        let row = Row {
            task,
            sentence,
            subject,
            relation,
            object,
            score,
            negated,
            modality,
            source,
            condition,
            explain,
            estimated,
            decoding,
        };
        self.grow(json_len(&row))?;
        self.data.triples.push(row);
        Ok(())
    }

    /// Shows the text in place of the sentences that it has at their offsets. Says whether there were any.
    ///
    /// Names need not be unique, so each text makes a document of its own.
    pub fn add_text(&mut self, Text { id, text }: Text) -> Result<bool> {
        let Some((_, unclaimed)) = self.named.get_mut(id.as_str()) else { return Ok(false) };
        let Data { documents, sentences, .. } = &mut self.data;
        let bytes = Vec::from_iter(text.char_indices().map(|(byte, _)| byte).chain([text.len()]));
        let has = |Evidence { start, end, text: sentence, .. }: &Evidence| {
            bytes.get(*start).zip(bytes.get(*end)).and_then(|(&start, &end)| text.get(start..end)) == Some(sentence)
        };
        let claimed = Vec::from_iter(unclaimed.extract_if(.., |index| has(&sentences[*index].evidence)));
        if claimed.is_empty() {
            return Ok(false);
        }
        claimed.into_iter().for_each(|index| sentences[index].doc = documents.len());
        let len = json_len(&text);
        documents.push(Document { id: id.into(), text: Some(text) });
        self.grow(len).map(|()| true)
    }

    /// The documents that have a sentence which is in no whole text, each with the first such sentence.
    pub fn without_text(&self) -> impl Iterator<Item = (&str, &Evidence)> {
        self.data.documents.iter().filter(|document| document.text.is_none()).filter_map(|document| {
            let first = self.named[&document.id].1.first()?;
            Some((&*document.id, &*self.data.sentences[*first].evidence))
        })
    }

    /// Whether it has no triple.
    pub fn is_empty(&self) -> bool {
        self.data.triples.is_empty()
    }

    /// All that [`write_html`](super::write_html) needs.
    pub fn finish(self, title: String) -> Data {
        let mut graph = self.graph.build();
        let warnings = std::mem::take(&mut graph.warnings);
        let (nodes, edges) = nodes_and_edges(graph);
        Data { title, nodes, edges, warnings, ..self.data }
    }

    fn grow(&mut self, bytes: usize) -> Result<()> {
        self.bytes += bytes;
        (self.bytes <= MAX_BYTES).then_some(()).ok_or_else(|| {
            Error::Options(format!(
                "a page holds at most {} MiB of triples and text, and this passes that at {} triples; view a part",
                MAX_BYTES >> 20,
                self.data.triples.len()
            ))
        })
    }
}

fn json_len(value: &impl Serialize) -> usize {
    serde_json::to_vec(value).map_or(0, |json| json.len())
}
