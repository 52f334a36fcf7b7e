//! Treebanks in the CoNLL-U format.

use std::io::{self, BufRead, Write};
use std::ops::Range;
use std::path::Path;

use super::{Dep, Language, Parse, Traits, Tree};
use crate::error::{Error, Result};

/// The key in the MISC column under which a parser's doubt is kept, as in `Heads=3:0.8,5:0.2`.
const SOFT_HEADS: &str = "Heads=";

#[derive(Clone, Debug, Default)]
pub struct Annotated {
    /// The `# text` comment, or empty.
    pub text: String,
    pub words: Vec<Word>,
    /// Tokens of the text that stand for several words, as "im" does for "in dem".
    pub contractions: Vec<(Range<usize>, String)>,
}

#[derive(Clone, Debug)]
pub struct Word {
    pub form: String,
    pub tag: Traits,
    /// Counting from 0. The root is its own head.
    pub head: usize,
    pub dep: Dep,
    /// Heads and their probabilities; `head` alone unless the file gives them.
    pub soft_heads: Vec<(usize, f32)>,
}

impl Annotated {
    /// `None` if the heads make a cycle.
    pub fn tree(&self) -> Option<Tree> {
        Tree::new(self.words.iter().map(|word| word.head).collect(), self.words.iter().map(|word| word.dep).collect())
    }

    /// The words as the text spells them. Of those that a contraction hides, the first has all its letters.
    pub fn spelled(&self) -> Vec<&str> {
        let mut forms = self.forms();
        for (words, token) in &self.contractions {
            if let Some(parts @ [_, ..]) = forms.get_mut(words.clone()).filter(|parts| parts.concat() != *token) {
                parts.fill("");
                parts[0] = token;
            }
        }
        forms
    }

    pub fn forms(&self) -> Vec<&str> {
        self.words.iter().map(|word| word.form.as_str()).collect()
    }
}

/// The language of most of a treebank's sentences.
pub fn language(treebank: &[Annotated]) -> Language {
    let german = treebank.iter().filter(|sentence| Language::of_words(sentence.forms()) == Language::German);
    if 2 * german.count() > treebank.len() { Language::German } else { Language::English }
}

pub fn read(path: &Path) -> Result<Vec<Annotated>> {
    let (mut sentences, mut sentence) = (Vec::new(), Annotated::default());
    for (index, line) in crate::io::open_text(path)?.lines().chain([Ok(String::new())]).enumerate() {
        let fail = |cause: String| Error::input(format!("{}:{}", path.display(), index + 1), cause);
        let line = line.map_err(|error| fail(error.to_string()))?;
        if let Some(text) = line.strip_prefix("# text = ") {
            sentence.text = text.to_owned();
        } else if line.trim().is_empty() && !sentence.words.is_empty() {
            let mut heads =
                sentence.words.iter().flat_map(|word| word.soft_heads.iter().map(|soft| soft.0).chain([word.head]));
            if let Some(head) = heads.find(|&head| head >= sentence.words.len()) {
                return Err(fail(format!("the sentence that ends here has no word {} to be a head", head + 1)));
            }
            sentences.push(std::mem::take(&mut sentence));
        } else if !line.trim().is_empty() && !line.starts_with('#') {
            sentence.contractions.extend(read_contraction(&line));
            sentence.words.extend(read_word(&line, sentence.words.len()).map_err(fail)?);
        }
    }
    if sentences.is_empty() {
        return Err(Error::input(path.display(), "no sentences; give a treebank in the CoNLL-U format"));
    }
    Ok(sentences)
}

fn read_contraction(line: &str) -> Option<(Range<usize>, String)> {
    let mut columns = line.split('\t');
    let (first, last) = columns.next()?.split_once('-')?;
    Some((first.parse::<usize>().ok()?.checked_sub(1)?..last.parse().ok()?, columns.next()?.to_owned()))
}

/// `None` for the lines of multiword tokens and empty nodes.
fn read_word(line: &str, position: usize) -> Result<Option<Word>, String> {
    let columns: Vec<&str> = line.split('\t').collect();
    let [id, form, _, class, _, features, head, dep, _, misc] = columns[..] else {
        return Err(format!("CoNLL-U has 10 columns between tabs, and this line has {}", columns.len()));
    };
    if id.contains(['-', '.']) {
        return Ok(None);
    }
    if id.parse() != Ok(position + 1) {
        return Err(format!("expected word {}, not `{id}`; sentences need a blank line between them", position + 1));
    }
    let index = |head: &str| head.parse::<usize>().ok().map(|head| head.checked_sub(1).unwrap_or(position));
    let head = index(head).ok_or_else(|| format!("the head `{head}` is not a number"))?;
    let soft_heads = match misc.split('|').find_map(|entry| entry.strip_prefix(SOFT_HEADS)) {
        Some(list) => list
            .split(',')
            .map(|entry| entry.split_once(':').and_then(|(head, share)| Some((index(head)?, share.parse().ok()?))))
            .collect::<Option<_>>()
            .ok_or_else(|| format!("`{list}` is not a list of HEAD:PROBABILITY"))?,
        None => vec![(head, 1.0)],
    };
    let class = Traits::named(class).ok_or_else(|| format!("`{class}` is not a universal word class"))?;
    let dep = Dep::named(dep).ok_or_else(|| format!("`{dep}` is not a universal relation"))?;
    Ok(Some(Word { form: form.to_owned(), tag: class | Traits::from_tag(features), head, dep, soft_heads }))
}

/// Writes a parse with its doubt about each head, for a smaller head to learn from.
pub fn write(out: &mut impl Write, forms: &[&str], parse: &Parse) -> io::Result<()> {
    for (word, (form, tag)) in forms.iter().zip(&parse.tags).enumerate() {
        let number = |head: usize| if head == word { 0 } else { head + 1 };
        let features = Some(tag.without(tag.word_class()).tag()).filter(|features| !features.is_empty());
        let (class, features) = (tag.word_class().tag(), features.as_deref().unwrap_or("_"));
        let (head, dep) = (number(parse.tree.head(word)), parse.tree.dep(word).name());
        let soft = parse.heads[word].iter().filter(|(_, probability)| *probability >= 0.005);
        let soft: Vec<String> = soft.map(|&(head, probability)| format!("{}:{probability:.3}", number(head))).collect();
        let misc = if soft.is_empty() { "_".to_owned() } else { format!("{SOFT_HEADS}{}", soft.join(",")) };
        writeln!(out, "{}\t{form}\t_\t{class}\t_\t{features}\t{head}\t{dep}\t_\t{misc}", word + 1)?;
    }
    writeln!(out)
}
