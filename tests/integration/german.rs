//! German: choosing the language, splitting, open triples with their marks, and labels.

use t2t::text::{SentenceSplitter, sentences};
use t2t::triple::{Modality, Triple};

use crate::common::{extract, extract_with, run, slots, t2t, write};

const ENGLISH: &str = "The mayor opened the new bridge.";
const GERMAN: &str = "Der Bürgermeister hat die neue Brücke eröffnet.";
const OPENED: [&str; 3] = ["Der Bürgermeister", "hat eröffnet", "die neue Brücke"];

#[track_caller]
fn find(text: &str, wanted: &str) -> Triple {
    let triples = extract(text);
    let found = triples.iter().find(|triple| slots(triple).join("; ") == wanted);
    found.unwrap_or_else(|| panic!("{wanted} is not in {:?}", Vec::from_iter(triples.iter().map(slots)))).clone()
}

#[test]
fn sentences_do_not_end_at_ordinals_or_abbreviations() {
    let expected = [
        "Am 3. Oktober 1990 zog Prof. Weber nach Bonn.",
        "Er leitete dort u. a. ein Labor bzw. Institut für ca. 1,5 Mio. Euro.",
        "Im 19. Jahrhundert regierte dort Wilhelm II. ohne das Parlament.",
        "Die Zahl der Gäste stieg auf 85.",
        "Müller sagte: „Das ist nicht genug.“",
        "Danach ging er.",
    ];
    let text = expected.join(" ");
    assert_eq!(Vec::from_iter(sentences("a", &text).iter().map(|sentence| &*sentence.text)), expected);

    let (mut splitter, mut streamed) = (SentenceSplitter::new("a".into()), Vec::new());
    for letter in text.chars() {
        splitter.push(&letter.to_string());
        streamed.extend(std::iter::from_fn(|| splitter.next_sentence()));
    }
    splitter.finish();
    streamed.extend(std::iter::from_fn(|| splitter.next_sentence()));
    assert_eq!(streamed, sentences("a", &text));
}

#[test]
fn a_relation_has_all_its_verbs_in_the_order_of_a_main_clause() {
    let cases = [
        ("Siemens kaufte Mentor Graphics.", "Siemens; kaufte; Mentor Graphics"),
        ("Die Regierung kündigte eine Reform an.", "Die Regierung; kündigte an; eine Reform"),
        (
            "Die Straße ist gesperrt, weil ein Laster seine Ladung verloren hat.",
            "ein Laster; hat verloren; seine Ladung",
        ),
        ("Der Ingenieur, der die Brücke entworfen hat, lebt in Zürich.", "Der Ingenieur; hat entworfen; die Brücke"),
        ("Die Firma wurde 1990 von Anna Keller gegründet.", "Die Firma; wurde gegründet von; Anna Keller"),
        ("Den Preis erhielt der Autor.", "der Autor; erhielt; Den Preis"),
        ("Der Hauptsitz befindet sich in München.", "Der Hauptsitz; befindet sich in; München"),
        ("Bern ist die Hauptstadt der Schweiz.", "Bern; ist; die Hauptstadt der Schweiz"),
        ("Das Spiel findet im Max-Morlock-Stadion statt.", "Das Spiel; findet statt im; Max-Morlock-Stadion"),
    ];
    for (text, wanted) in cases {
        let triple = find(text, wanted);
        assert_eq!((triple.negated, triple.modality), (false, None), "{text}");
        let letters = Vec::from_iter(text.chars());
        let pieces = triple.relation.spans.iter().map(|&[start, end]| String::from_iter(&letters[start..end]));
        assert_eq!(Vec::from_iter(pieces).join(" "), triple.relation.text);
    }
}

#[test]
fn what_is_denied_is_marked() {
    let correction = "Die Firma baut nicht Autos, sondern Motoren.";
    let cases = [
        ("Die Bank hat das Grundstück nicht verkauft.", "Die Bank; hat nicht verkauft; das Grundstück", true),
        ("Das Museum besitzt keine Gemälde.", "Das Museum; besitzt; keine Gemälde", true),
        ("Der Konzern bestritt, dass er Kunden getäuscht hat.", "er; hat getäuscht; Kunden", true),
        (correction, "Die Firma; baut nicht; Autos", true),
        (correction, "Die Firma; baut; Motoren", false),
    ];
    for (text, wanted, negated) in cases {
        assert_eq!(find(text, wanted).negated, negated, "{wanted}");
    }
}

#[test]
fn what_is_not_asserted_is_marked() {
    use Modality::{Conditional, Possible, Question, Reported};
    let cases = [
        ("Der Chef sagte, dass Opel Stellen streicht.", "Opel; streicht; Stellen", Reported, "Der Chef"),
        ("Die Anlage sei defekt.", "Die Anlage; sei; defekt", Reported, ""),
        ("Nach Angaben der Polizei floh der Täter nach Polen.", "der Täter; floh nach; Polen", Reported, "der Polizei"),
        ("Der Mann soll das Auto gestohlen haben.", "Der Mann; soll gestohlen haben; das Auto", Reported, ""),
        ("Wenn es regnet, sperrt die Stadt den Weg.", "die Stadt; sperrt; den Weg", Conditional, "Wenn es regnet"),
        ("Steigt der Pegel, sperrt die Stadt den Weg.", "die Stadt; sperrt; den Weg", Conditional, "Steigt der Pegel"),
        ("Die Stadt könnte das Theater schließen.", "Die Stadt; könnte schließen; das Theater", Possible, ""),
        ("Hat Müller das Haus gekauft?", "Müller; Hat gekauft; das Haus", Question, ""),
    ];
    for (text, wanted, modality, span) in cases {
        let triple = find(text, wanted);
        let found = triple.source.or(triple.condition).unwrap_or_default().text;
        assert_eq!((triple.modality, &*found), (Some(modality), span), "{text}");
    }
}

#[test]
fn numbers_and_dates_are_read_as_german_writes_them() {
    let value = |text: &str, object: &str| {
        extract(text).into_iter().find(|triple| triple.object.text == object).expect(text).object.value
    };
    assert_eq!(value("Der Umbau kostete 1.200 Euro.", "1.200 Euro"), value("It cost 1,200 euros.", "1,200 euros"));
    assert_eq!(value("Die Firma wurde am 3. Oktober 1990 gegründet.", "3. Oktober 1990").unwrap(), "1990-10-03");
}

#[test]
fn a_sentence_takes_its_language_from_its_own_document_alone() {
    // Nothing in its words shows it to be German.
    let (folder, bare) = (tempfile::tempdir().unwrap(), "Opel streicht Stellen.");
    let [german, alone] =
        [("german.txt", GERMAN), ("bare.txt", bare)].map(|(name, text)| write(folder.path(), name, text));
    let after_german = run(t2t("extract").args([&german, &alone]), "").succeeded().out;
    assert_eq!(after_german.split_once('\n').unwrap().1, run(t2t("extract").arg(&alone), "").succeeded().out);

    let mixed = extract(&format!("{GERMAN} {bare} {ENGLISH}"));
    let cut = ["Opel", "streicht", "Stellen"];
    assert_eq!(Vec::from_iter(mixed.iter().map(slots)), [OPENED, cut, ["The mayor", "opened", "the new bridge"]]);
    assert_eq!(slots(&extract_with("--lang de", bare).triples()[0]), cut);
}

#[test]
fn a_language_that_is_not_read_is_reported() {
    let french = "Le moulin est fermé depuis que les ouvriers sont partis pour la ville.";
    let cases = [
        ("--lang en", GERMAN, ["German", "--lang en"]),
        ("--lang de", "The mayor has opened the bridge that she had planned.", ["English", "--lang de"]),
        ("--lang de", french, ["French", "English and German"]),
        ("--task fact --mode attention --labels capital", GERMAN, ["German", "fact reads only English"]),
    ];
    for (flags, text, messages) in cases {
        assert_eq!(run(&mut t2t(&format!("extract {flags}")), text).failed(1, &messages).out, "");
    }
    run(&mut t2t("extract --lang fr"), "").failed(2, &["auto, en or de"]);
}

#[test]
fn german_labels_need_no_english_model() {
    let text = "Die Physikerin Anna Keller wurde in Bremen geboren.";
    let top = |flags: &str, labels: &str| {
        let mut command = t2t(&format!("extract --lang de --top-k 1 --min-score 0 {flags} --labels"));
        let triples = run(command.arg(labels), text).succeeded().triples();
        Vec::from_iter(triples.iter().map(|triple| slots(triple).join("; ")))
    };
    for mode in ["embed", "prompt"] {
        let found = top(&format!("--task ner --mode {mode}"), "Person,Stadt,Firma");
        assert!(found.contains(&"Bremen; is a; Stadt".into()), "{mode}: {found:?}");
    }
    let found = top("--task relation --mode attention", "geboren in,arbeitet für");
    assert!(found.contains(&"Anna Keller; geboren in; Bremen".into()), "{found:?}");

    let found = extract_with("--task ner --mode prompt", text).triples();
    assert_eq!(slots(&found[0]), ["Anna Keller", "is a", "person"]);
}
