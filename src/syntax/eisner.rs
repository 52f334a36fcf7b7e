//! Projective trees with one root, by Eisner's dynamic programme.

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

/// The probability of each arc over all projective trees with one root, given that of each arc on its own.
///
/// This is the gradient of the logarithm of the trees' total weight, taken by running the inside pass backwards.
pub fn marginals(weights: &[f32], length: usize) -> Vec<f32> {
    let at = |head: usize, end: usize| head * length + end;
    let weight = |head: usize, dependent: usize| f64::from(weights[at(dependent, head)]);
    let reach = |head: usize, end: usize| if head < end { head + 1..end + 1 } else { end..head };
    let spans = (1..length).flat_map(|width| (width..length).enumerate());
    let (mut closed, mut open) = (vec![0.0; weights.len()], vec![0.0; weights.len()]);
    (0..length).for_each(|word| closed[at(word, word)] = 1.0);
    for (left, right) in spans.clone() {
        let between: f64 = (left..right).map(|split| closed[at(left, split)] * closed[at(right, split + 1)]).sum();
        for (head, end) in [(left, right), (right, left)] {
            open[at(head, end)] = between * weight(head, end);
            closed[at(head, end)] = reach(head, end).map(|word| open[at(head, word)] * closed[at(word, end)]).sum();
        }
    }
    let last = length - 1;
    let total: f64 = (0..length).map(|root| closed[at(root, 0)] * closed[at(root, last)] * weight(root, root)).sum();
    if !total.is_normal() {
        return weights.to_vec();
    }

    let (mut of_closed, mut of_open) = (vec![0.0; weights.len()], vec![0.0; weights.len()]);
    let mut marginals = vec![0.0; weights.len()];
    for root in 0..length {
        let share = weight(root, root) / total;
        of_closed[at(root, 0)] += share * closed[at(root, last)];
        of_closed[at(root, last)] += share * closed[at(root, 0)];
        marginals[at(root, root)] = (share * closed[at(root, 0)] * closed[at(root, last)]) as f32;
    }
    for width in (1..length).rev() {
        for (left, right) in (width..length).enumerate() {
            let mut of_between = 0.0;
            for (head, end) in [(left, right), (right, left)] {
                let outer = of_closed[at(head, end)];
                for word in reach(head, end) {
                    of_open[at(head, word)] += outer * closed[at(word, end)];
                    of_closed[at(word, end)] += outer * open[at(head, word)];
                }
                marginals[at(end, head)] = (of_open[at(head, end)] * open[at(head, end)]) as f32;
                of_between += of_open[at(head, end)] * weight(head, end);
            }
            for split in left..right {
                of_closed[at(left, split)] += of_between * closed[at(right, split + 1)];
                of_closed[at(right, split + 1)] += of_between * closed[at(left, split)];
            }
        }
    }
    marginals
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

    fn every_tree(length: usize) -> impl Iterator<Item = Vec<usize>> {
        let heads =
            move |code: usize| (0..length).map(|word| code / length.pow(word as u32) % length).collect::<Vec<_>>();
        (0..length.pow(length as u32)).map(heads).filter(|heads| is_projective_tree(heads))
    }

    #[test]
    fn the_chart_agrees_with_trying_every_tree() {
        let mut random = fastrand::Rng::with_seed(7);
        for length in (1..=5usize).cycle().take(40) {
            let scores: Vec<f32> = (0..length * length).map(|_| random.f32()).collect();
            let arcs =
                |heads: &[usize]| Vec::from_iter(heads.iter().enumerate().map(|(word, head)| word * length + head));
            let sum = |heads: &[usize]| arcs(heads).iter().map(|&arc| scores[arc]).sum::<f32>();
            let found = best_tree(&scores, length);
            assert!(is_projective_tree(&found));
            assert_eq!(sum(&found), every_tree(length).map(|heads| sum(&heads)).fold(0.0, f32::max));

            let (mut total, mut through) = (0.0, vec![0.0; scores.len()]);
            for heads in every_tree(length) {
                let weight: f32 = arcs(&heads).iter().map(|&arc| scores[arc]).product();
                arcs(&heads).iter().for_each(|&arc| through[arc] += weight);
                total += weight;
            }
            for (found, through) in marginals(&scores, length).iter().zip(through) {
                assert!((found - through / total).abs() < 1e-4, "{found} for {}", through / total);
            }
        }
    }
}
