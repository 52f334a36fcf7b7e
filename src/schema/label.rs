//! A label with every wording that a mode may need.

use super::{Entry, Form, Wording};
use crate::text::Language;

/// An entity type or a relation, with its wordings for every mode.
#[derive(Clone, Debug)]
pub struct Label {
    /// Its place among all the schema's labels.
    pub index: usize,
    /// As the schema spells it.
    pub name: String,
    /// What the schema says of it.
    pub entry: Entry,
    /// Its name as plain words, then its aliases.
    pub aliases: Vec<String>,
    /// Its name with its description, for embedding.
    pub gloss: String,
    /// It holds if any of these does.
    pub templates: Vec<String>,
    /// Other ways to say the first template.
    pub paraphrases: Vec<String>,
    /// For `qa`.
    pub questions: Vec<String>,
    /// Texts whose `{mask}` stands for `key_word`.
    pub clozes: Vec<String>,
    /// The word that carries its meaning.
    pub key_word: String,
    /// Absent for an entity type.
    pub form: Option<Form>,
    /// It is the parent of another type.
    pub is_parent: bool,
    /// That of its wordings.
    pub language: Language,
}

impl Label {
    pub(super) fn entity(wording: &'static Wording, index: usize, name: &str, entry: &Entry) -> Self {
        Self::new(wording, index, name, entry, None)
    }

    /// A relation that is worded in English.
    pub fn relation(index: usize, name: &str, entry: &Entry) -> Self {
        Self::worded_relation(Wording::english(), index, name, entry)
    }

    pub(super) fn worded_relation(wording: &'static Wording, index: usize, name: &str, entry: &Entry) -> Self {
        Self::new(wording, index, name, entry, Some(wording.form(&wording.spoken(name))))
    }

    /// A bare name such as "sold to" with the thing put in that it leaves out: "sold something to".
    pub fn as_dealing(&self) -> Option<Self> {
        let dealing = Wording::of(self.language).dealing.as_ref().filter(|_| self.entry.is_bare())?;
        let (verb, preposition) = self.aliases[0].split_once(' ')?;
        let worded = |pattern| vec![fill(pattern, &[("verb", verb), ("preposition", preposition)])];
        (dealing.verbs.has(verb) && dealing.prepositions.has(preposition)).then(|| Self {
            templates: worded(&dealing.template),
            questions: worded(&dealing.question),
            ..self.clone()
        })
    }

    fn new(wording: &'static Wording, index: usize, name: &str, entry: &Entry, form: Option<Form>) -> Self {
        let words = if form.is_some() { wording.spoken(name) } else { wording.as_noun(wording.spoken(name)) };
        let patterns = form.map_or(&wording.entity, |form| wording.patterns(form));
        // An identifier such as "programlang" is no word, so a type is spoken of by its first alias.
        let spoken = entry.aliases.first().filter(|_| form.is_none()).unwrap_or(&words);
        let article = if spoken.starts_with(['a', 'e', 'i', 'o']) || spoken.starts_with("um") { "an" } else { "a" };
        let worded = |pattern: &String| fill(pattern, &[("a", article), ("label", spoken)]);
        let or_default =
            |given: &Vec<String>, pattern| if given.is_empty() { vec![worded(pattern)] } else { given.clone() };
        // A code such as "P177" has no word to mask, so its first alias stands in.
        let masked = entry.aliases.first().filter(|_| words.contains(|c: char| c.is_ascii_digit())).unwrap_or(spoken);
        let masked_form = form.map(|_| wording.form(masked));
        let key_word = wording.key_word(masked, masked_form.unwrap_or(Form::Noun)).to_owned();
        let clozes = match masked_form.map(|form| &wording.patterns(form).template) {
            Some(template) => {
                vec![format!("{{context}} {}", fill(template, &[("label", &masked.replacen(&key_word, "{mask}", 1))]))]
            }
            None => patterns.clozes.clone(),
        };
        let described =
            |description: &String| fill(&wording.wording.gloss, &[("label", spoken), ("description", description)]);
        Self {
            index,
            name: name.to_owned(),
            gloss: entry.description.as_ref().map_or_else(|| spoken.clone(), described),
            templates: or_default(&entry.templates, &patterns.template),
            paraphrases: patterns.paraphrases.iter().map(worded).collect(),
            questions: or_default(&entry.questions, &patterns.question),
            aliases: std::iter::once(words.clone()).chain(entry.aliases.clone()).collect(),
            entry: entry.clone(),
            clozes,
            key_word,
            form,
            is_parent: false,
            language: wording.language,
        }
    }
}

impl Entry {
    /// Whether its label is worded from its name alone.
    pub fn is_bare(&self) -> bool {
        self.templates.is_empty() && self.questions.is_empty()
    }
}

/// What a template's placeholders stand for.
#[derive(Clone, Copy, Debug, Default)]
#[doc(hidden)]
pub struct Slots<'a> {
    pub subject: &'a str,
    pub object: &'a str,
    pub context: &'a str,
    pub before: &'a str,
    pub after: &'a str,
}

impl Slots<'_> {
    /// With no content, to measure a model's bias towards a label.
    pub fn blank() -> Self {
        let blank = &Wording::english().blank;
        Self { subject: &blank.subject, object: &blank.object, context: &blank.context, before: "", after: "" }
    }

    pub fn fill(&self, template: &str) -> String {
        let Self { subject, object, context, before, after } = *self;
        fill(
            template,
            &[("subject", subject), ("object", object), ("context", context), ("before", before), ("after", after)],
        )
    }

    /// A context that has the mentions and nothing about them.
    pub fn mentions_alone(&self) -> String {
        let blank = &Wording::english().blank;
        self.fill(if self.object.is_empty() { &blank.mention } else { &blank.mentions })
    }
}

pub(super) fn placeholders(template: &str) -> impl Iterator<Item = &str> {
    template.split('{').skip(1).map(|rest| rest.split_once('}').map_or(rest, |(name, _)| name))
}

/// In one pass, so that braces in a value stay text. A placeholder with no value stays too.
#[doc(hidden)]
pub fn fill(template: &str, values: &[(&str, &str)]) -> String {
    let mut parts = template.split('{');
    let mut text = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        let filled = |&(name, value): &(&str, _)| Some([value, part.strip_prefix(name)?.strip_prefix('}')?]);
        text.extend(values.iter().find_map(filled).unwrap_or(["{", part]));
    }
    text
}
