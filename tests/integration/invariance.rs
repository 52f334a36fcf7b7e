//! What must not change a result, and what must hold of every result.

use t2t::syntax::Lexicon;
use t2t::triple::{Argument, Triple};

use crate::cases::cases;
use crate::common::{EXAMPLE, extract, extract_with, slots};

fn json_lines(texts: impl Iterator<Item = (usize, String)>) -> String {
    texts.map(|(id, text)| serde_json::json!({"id": id, "text": text}).to_string() + "\n").collect()
}

fn documents() -> Vec<(usize, String)> {
    cases().into_iter().map(|case| case.text).chain([EXAMPLE.to_owned()]).enumerate().collect()
}

#[test]
fn output_is_byte_identical_whatever_the_batch_threads_or_neighbours() {
    for precision in ["int8", "f32"] {
        let flags = format!("--input-format jsonl --device cpu --precision {precision} --min-score 0 --explain");
        let input = json_lines(documents().into_iter());
        let usual = extract_with(&flags, &input).out;
        assert!(usual.lines().count() > documents().len());
        for other in ["--threads 1 --batch-size 1", "--threads 3 --batch-size 50", "--threads 2 --batch-size 9000"] {
            assert!(extract_with(&format!("{flags} {other}"), &input).out == usual, "{precision} {other}");
        }
        let some = extract_with(&flags, &json_lines(documents().into_iter().rev().step_by(3))).out;
        assert!(some.lines().count() > 20 && some.lines().all(|line| usual.contains(line)), "{precision}");
    }
}

#[test]
fn capitals_and_the_full_stop_change_no_fact() {
    let facts = |text: &str| {
        let fact = |triple: &Triple| (slots(triple).map(str::to_lowercase), triple.negated, triple.modality);
        extract(text).iter().map(fact).collect::<Vec<_>>()
    };
    let is_one_sentence = |text: &String| text.find(['.', '\n']) == Some(text.len() - 1);
    // Only their capitals tell "Fjordlink AS" and "the WHO" from function words.
    let needs_capitals = |text: &String| {
        let words = Vec::from_iter(text.split([' ', '.', ',']));
        words.windows(2).any(|pair| {
            pair[1].starts_with(char::is_uppercase) && Lexicon::english().stand_in(pair[0], pair[1]).is_some()
        })
    };
    let sentences = cases().into_iter().map(|case| case.text).filter(is_one_sentence);
    let sentences = Vec::from_iter(sentences.filter(|text| !needs_capitals(text)));
    assert!(sentences.len() > 40);
    for text in sentences {
        for variant in [text.to_uppercase(), text.to_lowercase(), text.trim_end_matches('.').to_owned()] {
            assert_eq!(facts(&variant), facts(&text), "{variant}");
        }
    }
}

#[test]
fn every_offset_slices_the_input() {
    const NOISE: [&str; 14] =
        ["🚀 ", "👩‍👩‍👧 ", "e\u{301}", "\u{200b}", "\u{a0}", "\r\n", "\t", "  ", "“", "’", "İ", "𝒜", "東京 ", "\u{ad}"];
    let (mut random, sentences) = (fastrand::Rng::with_seed(7), documents());
    let mut texts = vec![String::new(); 150];
    for text in &mut texts {
        for character in (0..3)
            .flat_map(|_| sentences[random.usize(..sentences.len() - 1)].1.chars().chain([' ']))
            .collect::<Vec<_>>()
        {
            text.push(character);
            text.extend((random.f32() < 0.03).then(|| NOISE[random.usize(..NOISE.len())]));
        }
    }
    let input = json_lines(texts.iter().cloned().enumerate());
    for style in ["compact", "full"] {
        let triples = extract_with(&format!("--input-format jsonl --min-score 0 --style {style}"), &input).triples();
        assert!(triples.len() > 300);
        for triple in triples {
            check_offsets(&triple, &texts[triple.doc.parse::<usize>().unwrap()]);
        }
    }
}

fn check_offsets(triple: &Triple, text: &str) {
    let slice = |&[start, end]: &[usize; 2]| text.chars().skip(start).take(end - start).collect::<String>();
    assert_eq!(slice(&[triple.sentence.start, triple.sentence.end]), triple.sentence.text);
    for Argument { text, start, end, spans, .. } in
        [&triple.subject, &triple.object].into_iter().chain(&triple.source).chain(&triple.condition)
    {
        let whole = Vec::from_iter(start.zip(*end).map(<[usize; 2]>::from));
        let pieces = if spans.is_empty() { &whole } else { spans };
        assert_eq!(Vec::from_iter(pieces.iter().map(slice)).join(" "), *text);
        assert!(pieces.iter().all(|piece| whole[0][0] <= piece[0] && piece[1] <= whole[0][1]));
    }
    let mut rest = triple.relation.text.as_str();
    for piece in triple.relation.spans.iter().map(slice) {
        rest = rest.split_once(&piece).unwrap_or_else(|| panic!("{piece:?} is not in {:?}", triple.relation)).1;
    }
}
