//! Beam search over the words of a passage.

/// A move to a word. `kind` is what the walk needs to remember of it.
#[derive(Clone, Copy, Debug)]
pub struct Hop<K> {
    pub word: usize,
    pub attention: f32,
    pub score: f32,
    pub kind: K,
}

#[derive(Clone, Debug)]
pub struct Path<K> {
    pub start: usize,
    pub hops: Vec<Hop<K>>,
    /// The sum of the hops' scores.
    pub score: f32,
}

impl<K> Path<K> {
    pub fn last_word(&self) -> usize {
        self.hops.last().map_or(self.start, |hop| hop.word)
    }

    /// The start, then the word of each hop.
    pub fn words(&self) -> impl Iterator<Item = usize> {
        std::iter::once(self.start).chain(self.hops.iter().map(|hop| hop.word))
    }
}

/// Which moves are legal, and what each is worth. No path may be able to go on for ever.
pub trait Walk {
    type Kind: Copy;

    fn moves(&self, path: &Path<Self::Kind>, offer: impl FnMut(Hop<Self::Kind>));

    /// Whether a path that ends with this hop makes a triple. It may still go on.
    fn completes(&self, hop: &Hop<Self::Kind>) -> bool;
}

/// Every complete path from `start` that was among the best `width` of its length.
pub fn search<W: Walk>(walk: &W, start: usize, width: usize) -> Vec<Path<W::Kind>> {
    let mut beam = vec![Path { start, hops: Vec::new(), score: 0.0 }];
    let (mut offers, mut complete) = (Vec::new(), Vec::new());
    while !beam.is_empty() {
        for (index, path) in beam.iter().enumerate() {
            walk.moves(path, |hop| offers.push((path.score + hop.score, index, hop)));
        }
        offers.sort_by(|one, other| other.0.total_cmp(&one.0));
        let extend = |(score, index, hop): (f32, usize, _)| Path {
            start,
            hops: [&beam[index].hops[..], &[hop]].concat(),
            score,
        };
        let next = offers.drain(..).take(width).map(extend).collect();
        let earlier = std::mem::replace(&mut beam, next);
        complete.extend(earlier.into_iter().filter(|path| path.hops.last().is_some_and(|hop| walk.completes(hop))));
    }
    complete
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Moves rightwards to the last word, with `scores[from][to]`.
    struct Rightwards(Vec<Vec<f32>>);

    impl Walk for Rightwards {
        type Kind = ();

        fn moves(&self, path: &Path<()>, mut offer: impl FnMut(Hop<()>)) {
            for (word, &score) in self.0[path.last_word()].iter().enumerate().skip(path.last_word() + 1) {
                offer(Hop { word, attention: 0.0, score, kind: () });
            }
        }

        fn completes(&self, hop: &Hop<()>) -> bool {
            hop.word + 1 == self.0.len()
        }
    }

    #[test]
    fn a_wide_beam_finds_every_path_and_a_beam_of_one_is_greedy() {
        let mut random = fastrand::Rng::with_seed(3);
        for length in 2..8 {
            let walk = Rightwards((0..length).map(|_| (0..length).map(|_| -random.f32()).collect()).collect());
            assert_eq!(search(&walk, 0, 1000).len(), 1 << (length - 2));
            let best_after =
                |&from: &usize| (from + 1..length).max_by(|&a, &b| walk.0[from][a].total_cmp(&walk.0[from][b]));
            let [greedy] = &search(&walk, 0, 1)[..] else { panic!("a beam of one has one path") };
            assert!(greedy.words().eq(std::iter::successors(Some(0), best_after)));
        }
    }
}
