//! Tests of sentence splitting and screening, which go through several files of this module.

use fastrand::Rng;
use unicode_segmentation::UnicodeSegmentation;

use super::*;
use crate::document::Sentence;

fn in_every_case(text: &str) -> [String; 3] {
    [text.to_owned(), text.to_uppercase(), text.to_lowercase()]
}

/// `marked` has each expected sentence between `⟦` and `⟧`.
fn assert_splits(marked: &str) {
    let expected: Vec<_> = marked.split('⟦').filter_map(|part| Some(part.split_once('⟧')?.0)).collect();
    let found = sentences("doc", &marked.replace(['⟦', '⟧'], ""));
    assert_eq!(found.iter().map(|sentence| &sentence.text).collect::<Vec<_>>(), expected);
}

#[test]
fn sentences_end_in_the_same_places_in_any_case() {
    let cases = [
        "",
        " \r\n\u{200B}\n",
        "⟦The mill closed.⟧ ⟦Who bought it?⟧  ⟦Nobody!⟧\n",
        "⟦Dr. Ames joined Norvane Inc. in 2019.⟧ ⟦She leads the U.S. office.⟧",
        "⟦J. A. Quill moved to the U.S.⟧ ⟦He sells rye, oats, etc.⟧ ⟦They sell well.⟧",
        "⟦See Fig. 3, e.g. the red line.⟧ ⟦She said no.⟧ ⟦Rain fell.⟧",
        "⟦It weighs 4.5 kg.⟧ ⟦(That is a guess.)⟧ ⟦“It floats.”⟧ ⟦We checked.⟧[2] [3] ⟦So did they.⟧",
        "⟦\"Why?\" Mara Quill asked.⟧ ⟦\"Go!\"⟧ ⟦The door shut.⟧",
        "⟦He called it `` a fine mill . ''⟧ ⟦It burned .⟧",
        "⟦Annual Report⟧\r\n\r\n⟦The cooperative operates three\r\nbakeries in Turin.⟧",
        "⟦Annual Report⟧\n⟦The cooperative operates three bakeries in Turin.⟧",
        "⟦The ferry that crosses the sound twice a day was built for Dr.\nAmes by the\nyard at Bergen.⟧",
        "## ⟦What the mill makes and sells⟧\n⟦flour for bakers⟧",
        "⟦Results⟧\n⟦=======⟧\n⟦Sales rose⟧",
        "⟦The kit holds:⟧\n- ⟦a pump⟧\n  * ⟦two hoses⟧\n1. ⟦Fit the pump.⟧\n(b) ⟦Open the tap⟧",
        "⟦| mill | town |⟧\n⟦| Oster | Ghent |⟧",
        "⟦2021-03-14 10:00:01 disk full⟧\n⟦2021-03-14 10:00:02 retrying⟧",
    ];
    cases.into_iter().flat_map(in_every_case).for_each(|case| assert_splits(&case));
}

#[test]
fn capitals_settle_doubtful_ends() {
    let cases = [
        "⟦Norvane supplies Teltix⟧\n⟦Teltix supplies Oster⟧",
        "⟦The vote was held by the committee of the harbour towns of northern\nItaly in May.⟧",
        "⟦It is 3 furl. long.⟧ ⟦iPads are shorter.⟧",
        "⟦Yahoo! bought it... and sold it.⟧",
        "⟦It ended with World War I.⟧ ⟦Ghent recovered.⟧",
        "⟦They hired Gamma Ltd.⟧ ⟦John Smith is its head.⟧ ⟦She sued Teltix Inc.⟧ ⟦Dr. Mara Quill resigned.⟧",
        "⟦He said Teltix Inc. President Mara Quill was ill.⟧ ⟦She left the Gamma Ltd. Berlin office in May.⟧",
        "⟦Oster Corp. Ltd. was sold.⟧ ⟦He joined Teltix Inc. Europe in May.⟧ ⟦He saw the Teltix Inc. Ghent building.⟧",
        "⟦They left the U.K.⟧ ⟦In May they came back.⟧",
    ];
    cases.into_iter().for_each(assert_splits);
}

#[test]
fn a_finished_line_needs_no_more_input() {
    for text in ["The mill closed.\n", "Did it?\r\n", "Annual Report\n\n", "The mill closed. It "] {
        let mut splitter = SentenceSplitter::new("doc".into());
        splitter.push(text);
        assert!(splitter.next_sentence().is_some(), "{text:?}");
    }
}

#[test]
fn endless_runs_are_cut_and_kept() {
    for unit in ["a", "é", "👩‍👩‍👧", "\u{301}", "mill ", "rye and oats, ", "a-", ".", "Dr. "] {
        let text = unit.repeat(5000);
        let found = sentences("doc", &text);
        assert!(found.iter().all(|sentence| sentence.text.len() <= MAX_SENTENCE_BYTES));
        assert_eq!(found.iter().flat_map(Sentence::words).collect::<String>(), text.replace(' ', ""));
        if unit != "\u{301}" && unit.graphemes(true).count() == 1 || unit.contains(',') {
            assert!(found.iter().all(|sentence| sentence.text.ends_with(unit.trim())), "{unit}");
        }
    }
}

fn random_text(rng: &mut Rng) -> String {
    let pieces: Vec<_> =
        "mill|The|Dr.|U.S.|I|said|No.|4.5|1.|a)|n't|’s|'|\"|``|-LRB-|.|?|!|…|,|-|#|@|\\/|(|)|[1]|www.|\
        ://|é|e\u{301}|\u{301}|İ|ß|ʼ|🚀|👩‍👩‍👧|🇸🇪|\u{600}|日本。|\u{AD}|\u{200E}|\u{200B}|\u{1B}|\u{1B}[1;31m|\u{1B}[|\t|\n|\r\n|\r|\u{2028}"
            .split('|')
            .collect();
    let spaces = rng.f32();
    let mut text = String::new();
    for _ in 0..rng.usize(..150) {
        let repeats = if rng.usize(..150) == 0 { rng.usize(..900) } else { 1 };
        let space = if rng.f32() < spaces { " " } else { "" };
        text += &[pieces[rng.usize(..pieces.len())], space].concat().repeat(repeats);
    }
    text
}

#[test]
fn offsets_slice_the_input_however_it_is_chunked() {
    for seed in 0..1000 {
        let mut rng = Rng::with_seed(seed);
        let text = random_text(&mut rng);
        let chars: Vec<_> = text.chars().collect();
        let whole = sentences("doc", &text);

        let mut end = 0;
        for (index, sentence) in whole.iter().enumerate() {
            assert_eq!(sentence.index, index);
            let slice = |start: usize, end: usize| chars[start..end].iter().collect::<String>();
            assert_eq!(slice(sentence.char_start, sentence.char_offset(sentence.text.len())), sentence.text);
            for (word, bytes) in sentence.words().zip(&sentence.word_bytes) {
                let start = sentence.char_offset(bytes.start);
                assert!(start >= end && !word.is_empty() && !normal_form(word).is_empty(), "seed {seed}");
                end = sentence.char_offset(bytes.end);
                assert_eq!(slice(start, end), word, "seed {seed}");
            }
            screen(sentence);
        }

        let mut splitter = SentenceSplitter::new("doc".into());
        let mut chunked = Vec::new();
        let (mut rest, longest) = (text.as_str(), 1 << rng.usize(..10));
        while !rest.is_empty() {
            let chunk;
            (chunk, rest) = rest.split_at(rest.ceil_char_boundary(rng.usize(1..=longest)));
            splitter.push(chunk);
            chunked.extend(std::iter::from_fn(|| splitter.next_sentence()));
        }
        splitter.finish();
        chunked.extend(std::iter::from_fn(|| splitter.next_sentence()));
        assert_eq!(chunked, whole, "seed {seed}");
    }
}

#[test]
fn a_tokenised_line_keeps_its_words() {
    let sentence = tokenised("doc", "\u{A0}It is n't  well-known . Really .\r\n").unwrap();
    assert_eq!(sentence.char_start, 1);
    assert_eq!(sentence.words().collect::<Vec<_>>(), ["It", "is", "n't", "well-known", ".", "Really", "."]);
    assert_eq!(tokenised("doc", " \t\n"), None);
}

#[test]
fn screening_ignores_case() {
    let prose = [
        "Norvane supplies Teltix",
        "🚀 Café Nørr opened in Malmö.",
        "Ha, ha!",
        "Mozart composed Die Entführung aus dem Serail.",
        "Ludwig van der Rohe visits José de la Cruz, Ana dos Santos, Jukka Mäkinen.",
        "Газпром supplies Роснефть.",
        "The shop sells rye, oats, figs, salt, tea, rice, nuts, jam, oil, soap, wax and twine.",
        "The winning numbers were 1, 4, 9, 12, 17, 21, 25, 30, 33, 38, 41 and 47.",
        "Quill (1950–2010) founded 3 companies.",
        "At 10:30:15 the pump stopped.",
        "The drug lowered the risk (p < 0.05, n = 40) in all of the groups.",
    ];
    let not_prose = [
        "* * *",
        &"QUJD".repeat(50),
        "| mill | town | 1874 |",
        "Oster\tGhent\topen",
        "oster,ghent,open,rye",
        "let total = items.iter().map(|item| item.price).sum();",
        "if (count > max_count) return cache_size;",
        "<li><a href=\"/mills\">Mills</a></li>",
        r#"{"name": "Oster", "town": "Ghent"}"#,
        "2021-03-14 10:00:01 ERROR the disk is full",
        "Quill, M., & Ames, J. (2019).",
        "Milling Review, 12(3), 45-67.",
    ];
    let foreign = [
        ("German", "Die Mühle wurde im Jahr 1874 gebaut und ist noch heute in Betrieb."),
        ("French", "Le moulin est fermé depuis que les ouvriers sont partis pour la ville."),
        ("Spanish", "El molino fue construido por una familia que todavía vive en el pueblo."),
        ("Russian", "Эта мельница была построена очень давно, и она всё ещё работает."),
        ("Japanese", "この水車は今でも動いています。"),
    ];
    let cases = (prose.map(|text| (text, Verdict::Prose)).into_iter())
        .chain(not_prose.map(|text| (text, Verdict::NotProse)))
        .chain(foreign.map(|(language, text)| (text, Verdict::Foreign(language))));
    for (text, verdict) in cases {
        for text in in_every_case(text) {
            assert_eq!(sentences("doc", &text).iter().map(screen).collect::<Vec<_>>(), [verdict], "{text}");
        }
    }
}

#[test]
fn a_huge_list_is_not_prose() {
    for item in ["rye", "the red mill"] {
        let found = sentences("doc", &format!("The port exports {}.", vec![item; 3000].join(", ")));
        assert!(found.len() > 1 && found.iter().all(|sentence| screen(sentence) == Verdict::NotProse), "{item}");
    }
}
