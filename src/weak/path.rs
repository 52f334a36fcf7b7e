//! Patterns along the arcs of a dependency tree: `{subject} <nsubj found* >obj {object}`.

use super::pattern::{Placeholder, Vocabulary};
use super::scene::{Parse, Scene};
use super::words::{Glob, form};
use crate::document::overlap;
use crate::io::parse::Parsed;
use crate::syntax::Dep;

pub struct Path {
    start: Node,
    steps: Vec<(Arc, Node)>,
}

enum Node {
    Words(Vec<Glob>),
    Mention(Placeholder),
}

struct Arc {
    is_upward: bool,
    deps: Vec<Dep>,
    /// The dependent must have one of these prepositions, if there are any.
    markers: Vec<Glob>,
}

fn globs(text: &str) -> Vec<Glob> {
    text.split('|').filter(|word| !word.is_empty()).map(|word| Glob::new(&form(word))).collect()
}

impl Path {
    pub fn new(text: &str, vocabulary: &Vocabulary) -> Parsed<Self> {
        const SHAPE: &str = "words and arcs take turns, as in `{subject} <nsubj found* >obj {object}`";
        let (mut parts, mut is_inside) = (Vec::new(), false);
        let is_gap = |c: char| {
            is_inside = c == '{' || is_inside && c != '}';
            c.is_whitespace() && !is_inside
        };
        parts.extend(text.split(is_gap).filter(|part| !part.is_empty()));
        let node = |text: &str| match text.strip_prefix('{').and_then(|rest| rest.strip_suffix('}')) {
            Some(inside) => vocabulary.placeholder(inside).map(Node::Mention),
            None if text.contains(['<', '>', '{', '}', '(', ')']) => Err(format!("`{text}` is not a word; {SHAPE}")),
            None => Ok(Node::Words(globs(text))),
        };
        let arc = |text: &str| {
            let rest = text.strip_prefix(['<', '>']).ok_or_else(|| format!("`{text}` is not an arc; {SHAPE}"))?;
            let (names, markers) = rest.split_once('/').unwrap_or((rest, ""));
            let mut deps = Vec::new();
            for name in names.split('|') {
                let glob = Glob::new(name);
                // `nsubj` leaves out `nsubj:pass`, whose meaning is the opposite.
                let own = Vec::from_iter(Dep::ALL.iter().filter(|dep| glob.matches(dep.name())));
                if own.is_empty() {
                    return Err(super::rules::unknown(name, "a dependency", Dep::ALL.iter().map(|dep| dep.name())));
                }
                deps.extend(own);
            }
            Ok(Arc { is_upward: text.starts_with('<'), deps, markers: globs(markers) })
        };
        let Some((start, steps)) = parts.split_first().filter(|(_, steps)| !steps.is_empty() && steps.len() % 2 == 0)
        else {
            return Err(SHAPE.into());
        };
        let steps = steps.chunks(2).map(|step| Ok((arc(step[0])?, node(step[1])?)));
        Ok(Self { start: node(start)?, steps: steps.collect::<Parsed<_>>()? })
    }

    /// Whether it gives a slot a type.
    pub fn types(&self, slot: usize) -> bool {
        let mut nodes = self.steps.iter().map(|step| &step.1).chain([&self.start]);
        nodes.any(|node| matches!(node, Node::Mention(own) if own.slot == Some(slot) && !own.types.is_any()))
    }

    /// Whether the tree of an item's last slot has it.
    pub fn occurs(&self, scene: &Scene, slots: [usize; 2]) -> bool {
        let start = scene.mentions[slots[1]].chars.start;
        let place = scene.parses.partition_point(|parse| parse.words.last().is_some_and(|last| last.0.end <= start));
        let Some(parse @ Parse { words, tree }) = scene.parses.get(place) else { return false };
        let is_arc = |arc: &Arc, dependent: usize| {
            let is_marker = |word: usize| arc.markers.iter().any(|glob| glob.matches(&words[word].1));
            tree.head(dependent) != dependent
                && arc.deps.contains(&tree.dep(dependent))
                && (arc.markers.is_empty() || tree.by(dependent, [Dep::Case, Dep::Mark]).any(is_marker))
        };
        let mut reached = Vec::from_iter(tree.words().filter(|&word| self.start.admits(scene, slots, parse, word)));
        for (arc, node) in &self.steps {
            let next = reached.iter().flat_map(|&word| {
                let up = Some(tree.head(word)).filter(|_| arc.is_upward && is_arc(arc, word));
                tree.dependents(word).filter(|&dependent| !arc.is_upward && is_arc(arc, dependent)).chain(up)
            });
            reached = next.filter(|&word| node.admits(scene, slots, parse, word)).collect();
            reached.sort_unstable();
            reached.dedup();
        }
        !reached.is_empty()
    }
}

impl Node {
    fn admits(&self, scene: &Scene, slots: [usize; 2], parse: &Parse, word: usize) -> bool {
        let (chars, form) = &parse.words[word];
        let is_part = |mention: usize, placeholder: &Placeholder| {
            overlap(&scene.mentions[mention].chars, chars) && placeholder.types.admits(&scene.mentions[mention])
        };
        match self {
            Self::Words(globs) => globs.iter().any(|glob| glob.matches(form)),
            Self::Mention(own @ Placeholder { slot: Some(slot), .. }) => is_part(slots[*slot], own),
            Self::Mention(own) => scene.starting(scene.context(slots)).any(|mention| is_part(mention, own)),
        }
    }
}
