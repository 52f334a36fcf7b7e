use std::path::PathBuf;

use tempfile::TempDir;

use super::*;

const SENTENCE: &str = "Mara Quill , a baker , sold the old mill to Ode in May .";
const BENCHIE: &str = "sent_id:7\tMara Quill , a baker , sold the old mill to Ode in May .
7--> Cluster 1:
[Mara] Quill --> sold --> [the] [old] mill
7-->Cluster 2:
Mara Quill[,] --> is --> [a] baker
Mara Quill --> is a --> baker

sent_id:8\tIt rained .
";

fn write(name: &str, content: &str) -> (TempDir, PathBuf) {
    let folder = TempDir::new().unwrap();
    let path = folder.path().join(name);
    std::fs::write(&path, content).unwrap();
    (folder, path)
}

fn read(suite: Suite, content: &str) -> Gold {
    let (_folder, path) = write("dev.txt", content);
    Gold::read(suite, &path).unwrap()
}

/// Gold for `SENTENCE`, from tuples written `relation|argument|...`.
fn tuples(suite: Suite, tuples: &[&str]) -> Gold {
    let lines: Vec<_> = tuples.iter().map(|tuple| format!("{SENTENCE}\t{}", tuple.replace('|', "\t"))).collect();
    read(suite, &lines.join("\n"))
}

/// A prediction for `SENTENCE`, written `subject|relation|object`.
fn predict(triple: &str, score: f32) -> Prediction {
    let [subject, relation, object] = triple.split('|').map(String::from).collect::<Vec<_>>().try_into().unwrap();
    Prediction { sentence: SENTENCE.into(), subject, relation, object, score }
}

#[track_caller]
fn assert_close(actual: f64, expected: f64, case: &str) {
    assert!((actual - expected).abs() < 1e-4, "{case}: {actual}, not {expected}");
}

#[test]
fn carb_scores_a_pair_by_shared_words() {
    let cases = [
        ("equal", "sold|Quill|the mill", "Quill|sold|the mill", 1.0, 1.0),
        ("later arguments joined", "sold|Quill|the mill|in May", "Quill|sold|the mill", 1.0, 4.0 / 6.0),
        ("context skipped", "sold|Quill|C: Ode says|the mill", "Quill|sold|the mill", 1.0, 1.0),
        ("case kept", "sold|Quill|the mill", "Quill|sold|The mill", 0.75, 0.75),
        ("multisets", "sold|Quill|the mill", "Quill|sold|the the mill", 0.8, 1.0),
        ("slot by slot", "sold|Quill|the mill", "the mill|sold|Quill", 0.25, 0.25),
        ("no shared relation word", "sold|Quill|the mill", "Quill|bought|the mill", 0.0, 0.0),
        ("object missing", "sold|Quill|the mill", "Quill|sold|", 0.0, 0.0),
        ("object not in the gold", "sold|Quill", "Quill|sold|the mill", 1.0, 1.0),
        ("be matches its forms", "was|Quill|a baker", "Quill|be|a baker", 1.0, 1.0),
        ("other forms do not", "was|Quill|a baker", "Quill|is|a baker", 0.0, 0.0),
        ("speech either way round", "said|Quill|it sold", "it sold|said|Quill", 1.0, 1.0),
    ];
    for (case, tuple, triple, precision, recall) in cases {
        let report = tuples(Suite::Carb, &[tuple]).score(&[predict(triple, 1.0)], 0.5);
        assert_close(report.precision, 100.0 * precision, case);
        assert_close(report.recall, 100.0 * recall, case);
    }
}

#[test]
fn carb_matches_one_to_one_for_precision_only() {
    let gold = tuples(Suite::Carb, &["sold|Quill|the mill", "sold|Quill|in May"]);
    let report = gold.score(&[predict("Quill|sold|the mill in May", 1.0)], 0.5);
    assert_close(report.precision, 100.0 * 4.0 / 6.0, "precision");
    assert_close(report.recall, 100.0, "recall");
    assert_eq!(gold.judge(&vec![predict("Quill|sold|the mill", 1.0); 3]), [1.0, 0.5, 0.0]);
}

#[test]
fn the_sweep_agrees_with_scoring_each_threshold_alone() {
    let mut rng = fastrand::Rng::with_seed(1);
    let mut random_triple = || {
        let mut word = || ["a", "b", "c"][rng.usize(..3)];
        format!("{} {}|{} {}|{} {}", word(), word(), word(), word(), word(), word())
    };
    for suite in [Suite::Carb, Suite::Oie2016].repeat(20) {
        let gold = tuples(suite, &[&random_triple(), &random_triple(), &random_triple()]);
        let predictions: Vec<_> = (0..20).map(|i| predict(&random_triple(), (i * 5 % 7) as f32)).collect();
        for point in gold.score(&predictions, 0.0).curve {
            let kept = predictions.iter().filter(|prediction| prediction.score >= point.threshold);
            let kept: Vec<_> = kept.map(|prediction| Prediction { score: 1.0, ..prediction.clone() }).collect();
            let alone = gold.score(&kept, 0.0);
            assert_close(point.precision, alone.precision, "precision");
            assert_close(point.recall, alone.recall, "recall");
        }
    }
}

#[test]
fn benchie_wants_an_exact_wording() {
    let cases = [
        ("Mara Quill|sold|the old mill", 1.0),
        ("Quill|sold|old  mill", 1.0),
        ("Mara Quill ,|is|baker", 1.0),
        ("Mara Quill|is a|baker", 1.0),
        ("Mara|sold|the mill", 0.0),
        ("Quill|sold|old the mill", 0.0),
        ("Quill|sold the|mill", 0.0),
        ("Quill|sold|the mill to Ode", 0.0),
        ("quill|sold|mill", 0.0),
        ("Quill|sold|", 0.0),
    ];
    let gold = read(Suite::Benchie, BENCHIE);
    for (triple, correctness) in cases {
        assert_eq!(gold.judge(&[predict(triple, 1.0)]), [correctness], "{triple}");
    }
}

#[test]
fn a_report_has_every_figure() {
    let predictions = [
        predict("Quill|sold|mill", 0.95),
        predict("Quill|sold|the mill", 0.91),
        predict("Ode|sold|May", 0.65),
        Prediction { sentence: "7".into(), ..predict("Mara Quill|is|a baker", 0.25) },
        Prediction { sentence: "Another sentence .".into(), ..predict("Quill|sold|mill", 0.9) },
    ];
    let report = read(Suite::Benchie, BENCHIE).score(&predictions, 0.65);
    assert_eq!(report.counts, Counts { sentences: 2, facts: 2, predictions: 4, kept: 3, outside_gold: 1 });
    assert_eq!((report.precision, report.recall, report.score, report.best_threshold), (50.0, 50.0, 50.0, 0.25));
    assert_close(report.best_f1, 80.0, "best F1");
    assert_close(report.auc, 50.0 + 50.0 * (0.5 + 2.0 / 3.0) / 2.0, "AUC");
    assert_close(report.calibration_error.unwrap(), (0.14 + 0.65 + 0.75) / 4.0, "calibration");

    let json = serde_json::to_string(&report).unwrap();
    assert!(json.starts_with(r#"{"suite":"benchie","metric":"f1","score":50.0,"#), "{json}");
    for expected in ["development figures", "ClausIE", "rule-based", "not in the gold: 1"] {
        assert!(report.to_string().contains(expected), "no {expected:?} in {report}");
    }
    assert!(report.plot_svg().contains("F1 50.0 at 0.65"));
}

#[test]
fn odd_scores_and_empty_selections_are_harmless() {
    let gold = read(Suite::Benchie, BENCHIE);
    for scores in [&[][..], &[-80.0, 3.0], &[f32::NAN, f32::INFINITY]] {
        let predictions: Vec<_> = scores.iter().map(|&score| predict("Ode|sold|mill", score)).collect();
        for report in [gold.score(&predictions, 0.5), gold.limit(0).score(&predictions, 0.5)] {
            assert_eq!((report.score, report.auc, report.calibration_error), (0.0, 0.0, None));
            assert!(report.plot_svg().contains("</svg>"));
        }
    }
}

#[test]
fn oie2016_ignores_slots_and_length() {
    let gold = tuples(Suite::Oie2016, &[r#"('sold', [6])|("Quill 's", [1])|('1\\/2 mill', [9])"#, "is|Quill|a baker"]);
    let cases = [(r"1\/2|'s|sold", 1.0), ("Quill|sold|", 0.0), ("a baker , truly|is|no fool at all", 1.0)];
    for (triple, correctness) in cases {
        assert_eq!(gold.judge(&[predict(triple, 1.0)]), [correctness], "{triple}");
    }
    let trivial = gold.score(&[], 0.5).baselines.pop().unwrap();
    assert_eq!(trivial.kind, Kind::Trivial);
    assert_close(trivial.f1.unwrap(), 80.0, "two of three repeats match");
}

#[test]
fn sentences_are_keyed_without_spaces_and_punctuation() {
    let gold = read(Suite::Carb, "Zoë ( 9 ) did n't go .\tgo\tZoë");
    for (sentence, outside) in [("Zoë (9) didn’t go", 0), ("Zoë -LRB- 9 -RRB- did n't go .", 0), ("Zoë did go .", 1)]
    {
        let prediction = Prediction { sentence: sentence.into(), ..predict("Zoë|go|", 1.0) };
        assert_eq!(gold.score(&[prediction], 0.5).counts.outside_gold, outside, "{sentence}");
    }
}

#[test]
fn selections_keep_the_order_and_the_numbers() {
    let gold = read(Suite::Carb, &["a", "b", "a", "c", "d", "e"].map(|text| format!("{text}\tis\tx\n")).concat());
    assert_eq!(gold.half(Half::Odd).sentences(), ["a", "c", "e"]);
    assert_eq!(gold.half(Half::Even).sentences(), ["b", "d"]);
    assert!(gold.half(Half::Even).half(Half::Odd).sentences().is_empty());
    assert_eq!(gold.limit(9).sentences(), gold.sentences());
    let sample = gold.limit(3);
    assert!(sample.sentences().len() == 3 && sample.sentences().is_sorted());
    assert_eq!(sample.sentences(), gold.limit(3).sentences());
    assert_eq!(sample.half(Half::Odd).score(&[], 0.5).split, "dev, sample of 3, odd half");
}

#[test]
fn a_folder_gives_its_test_split_if_it_has_one() {
    let (folder, _) = write("dev.tsv", "a\tis\tx");
    let split = || Gold::read(Suite::Carb, folder.path()).unwrap().score(&[], 0.5);
    assert_eq!((split().split.as_str(), split().development), ("dev", true));
    std::fs::write(folder.path().join("test.tsv"), "b\tis\tx").unwrap();
    assert_eq!((split().split.as_str(), split().development), ("test", false));
    assert!(Gold::read(Suite::Oie2016, folder.path()).unwrap_err().to_string().contains("test.oie, dev.oie"));
}

#[test]
fn predictions_are_read_in_every_form() {
    let json = serde_json::json!({
        "v": 1, "task": "oie", "doc": "a", "sentence": {"index": 0, "start": 0, "end": 56, "text": SENTENCE},
        "subject": {"text": "Quill"}, "relation": {"text": "sold"}, "object": {"text": "it"}, "score": 0.5,
    });
    let cases = [
        (json.to_string(), predict("Quill|sold|it", 0.5)),
        (format!("{SENTENCE}\t-2.5\tsold\tQuill\tit\tin May\r"), predict("Quill|sold|it in May", -2.5)),
        (format!("{SENTENCE}\t1\tsold\tQuill\t"), predict("Quill|sold|", 1.0)),
        ("7\t1990\twas\tdry".into(), Prediction { sentence: "7".into(), ..predict("1990|was|dry", 1.0) }),
    ];
    for (line, expected) in cases {
        let (_folder, path) = write("system.txt", &format!("{line}\n\n"));
        assert_eq!(read_predictions(&path).unwrap(), [expected]);
    }
}

#[test]
fn bad_lines_are_named_with_their_place() {
    let cases = [
        (Some(Suite::Carb), "a\tis\tx\n\nno tabs", "bad.txt:3: expected a sentence"),
        (Some(Suite::Carb), "", "bad.txt: holds no CaRB sentences"),
        (Some(Suite::Oie2016), "no tabs", "bad.txt:1: expected a sentence"),
        (Some(Suite::Benchie), "1--> Cluster 1:", "bad.txt:1: expected a `sent_id:N`"),
        (Some(Suite::Benchie), "sent_id:1\ta\na --> b --> c", "bad.txt:2: expected a `Cluster`"),
        (Some(Suite::Benchie), "sent_id:1\ta\n1--> Cluster 1:\n[a --> b --> c", "bad.txt:3: the brackets"),
        (None, "{\"v\": 1}", "bad.txt:1: not a t2t triple"),
        (None, "a\tNaN\tis\tx", "bad.txt:1: the confidence \"NaN\""),
        (None, "a b c", "bad.txt:1: expected a JSON triple"),
    ];
    for (suite, content, expected) in cases {
        let (_folder, path) = write("bad.txt", content);
        let error = match suite {
            Some(suite) => Gold::read(suite, &path).unwrap_err(),
            None => read_predictions(&path).unwrap_err(),
        };
        assert!(error.to_string().contains(expected), "{error}");
    }
}
