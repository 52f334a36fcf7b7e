//! The best projective tree with one root, by Eisner's dynamic programme.

/// Each word's head, the root being its own. `scores[dependent * length + head]` has the root's on the diagonal.
pub fn best_tree(scores: &[f32], length: usize) -> Vec<usize> {
    let chart = Chart::fill(scores, length);
    let last = length - 1;
    let whole = |root: usize| chart.closed(root, 0) + chart.closed(root, last) + scores[root * length + root];
    let root = best(0..length, whole).0;
    let mut heads = vec![root; length];
    let mut spans = vec![(root, 0), (root, last)];
    while let Some((head, end)) = spans.pop() {
        if head != end {
            let dependent = chart.outermost(head, end).0;
            let (left, right) = (head.min(dependent), head.max(dependent));
            let split = chart.meeting(left, right).0;
            heads[dependent] = head;
            spans.extend([(dependent, end), (left, split), (right, split + 1)]);
        }
    }
    heads
}

/// Both tables are `[head, end]`, for spans that run from a head in either direction.
struct Chart {
    length: usize,
    /// The head and all that it governs up to `end`.
    closed: Vec<f32>,
    /// An arc from the head to `end`, and all between.
    open: Vec<f32>,
}

impl Chart {
    fn fill(scores: &[f32], length: usize) -> Self {
        let mut chart = Self { length, closed: vec![0.0; scores.len()], open: vec![0.0; scores.len()] };
        for width in 1..length {
            for (left, right) in (width..length).enumerate() {
                let between = chart.meeting(left, right).1;
                for (head, end) in [(left, right), (right, left)] {
                    chart.open[head * length + end] = between + scores[end * length + head];
                    chart.closed[head * length + end] = chart.outermost(head, end).1;
                }
            }
        }
        chart
    }

    fn closed(&self, head: usize, end: usize) -> f32 {
        self.closed[head * self.length + end]
    }

    /// The last word that `left` governs, where `right` governs the rest up to itself.
    fn meeting(&self, left: usize, right: usize) -> (usize, f32) {
        best(left..right, |split| self.closed(left, split) + self.closed(right, split + 1))
    }

    /// The dependent through which `head` governs `end`.
    fn outermost(&self, head: usize, end: usize) -> (usize, f32) {
        let words = if head < end { head + 1..end + 1 } else { end..head };
        best(words, |word| self.open[head * self.length + word] + self.closed(word, end))
    }
}

fn best(range: std::ops::Range<usize>, score: impl Fn(usize) -> f32) -> (usize, f32) {
    let first = (range.start, f32::MIN);
    range.map(|index| (index, score(index))).fold(first, |best, next| if next.1 > best.1 { next } else { best })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn is_projective_tree(heads: &[usize]) -> bool {
        let governs = |head: usize, word: usize| {
            std::iter::successors(Some(word), |&word| Some(heads[word])).take(heads.len()).any(|above| above == head)
        };
        let roots: Vec<usize> = (0..heads.len()).filter(|&word| heads[word] == word).collect();
        roots.len() == 1
            && heads.iter().enumerate().all(|(word, &head)| {
                governs(roots[0], word) && (word.min(head)..word.max(head)).all(|between| governs(head, between))
            })
    }

    #[test]
    fn no_projective_tree_scores_higher() {
        let mut random = fastrand::Rng::with_seed(7);
        for length in (1..=5usize).cycle().take(40) {
            let scores: Vec<f32> = (0..length * length).map(|_| random.f32()).collect();
            let total =
                |heads: &[usize]| heads.iter().enumerate().map(|(word, head)| scores[word * length + head]).sum();
            let every = (0..length.pow(length as u32))
                .map(|code| (0..length).map(|word| code / length.pow(word as u32) % length).collect::<Vec<_>>());
            let highest =
                every.filter(|heads| is_projective_tree(heads)).map(|heads| total(&heads)).fold(0.0, f32::max);
            let found = best_tree(&scores, length);
            assert!(is_projective_tree(&found));
            assert_eq!(total(&found), highest);
        }
    }
}
