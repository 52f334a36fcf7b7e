use std::collections::BTreeMap;

use serde_json::json;
use t2t::task::temporal::measure;
use t2t::triple::Triple;

use crate::common::{extract_with, run, slots, t2t, write};

/// By line, from 0.
fn by_line<'a>(flags: &str, texts: impl Iterator<Item = &'a str>) -> BTreeMap<usize, Vec<Triple>> {
    let lines = String::from_iter(
        texts.enumerate().map(|(id, text)| format!("{}\n", json!({"id": id.to_string(), "text": text}))),
    );
    let mut found: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for triple in extract_with(&format!("--task temporal --input-format jsonl {flags}"), &lines).triples() {
        found.entry(triple.doc.parse().unwrap()).or_default().push(triple);
    }
    found
}

/// In percent. A case marks its subject with brackets and its object with braces, but t2t has to find them itself.
fn accuracy(cases: &str, relation: &str) -> usize {
    let cases = Vec::from_iter(cases.lines().filter(|line| !line.starts_with('#')).map(|line| line.split_at(2)));
    let plain = |text: &str| text.replace(['[', ']', '{', '}'], "");
    let texts = Vec::from_iter(cases.iter().map(|(_, text)| plain(text)));
    let found = by_line("--labels before,after,equal,vague,causes,subevent_of", texts.iter().map(String::as_str));
    let is_right = |&(line, (sign, text)): &(usize, &(&str, &str))| {
        let starts = ['[', '{'].map(|mark| Some(plain(text.split_once(mark).unwrap().0).len()));
        let is_it =
            |triple: &Triple| triple.relation.text == relation && [triple.subject.start, triple.object.start] == starts;
        let is_right = found.get(&line).into_iter().flatten().any(is_it) == sign.starts_with('+');
        println!("{} {sign}{text}", if is_right { "right" } else { "WRONG" });
        is_right
    };
    100 * cases.iter().enumerate().filter(is_right).count() / cases.len()
}

#[test]
fn subevents_and_causes_are_told_from_their_look_alikes() {
    let found =
        [(include_str!("../cases/subevent.txt"), "subevent of"), (include_str!("../cases/cause.txt"), "causes")];
    let found = found.map(|(cases, relation)| accuracy(cases, relation));
    println!("{found:?}");
    assert!(found.iter().all(|&accuracy| accuracy >= 70), "{found:?}");
}

/// Each text must give its triple. An object is given by its value, if it has one.
fn check(flags: &str, cases: &[(&str, [&str; 3])]) {
    let found = by_line(flags, cases.iter().map(|case| case.0));
    let missed = cases.iter().enumerate().filter_map(|(line, (text, wanted))| {
        let valued = |triple: &'_ Triple| {
            [&triple.subject.text, &triple.relation.text, triple.object.value.as_ref().unwrap_or(&triple.object.text)]
                .map(String::clone)
        };
        let all = Vec::from_iter(found.get(&line).into_iter().flatten().map(valued));
        (!all.iter().any(|triple| triple == wanted)).then(|| format!("{text} {all:?}\n"))
    });
    assert_eq!(String::from_iter(missed), "");
}

#[test]
fn order_comes_from_connectives_tense_and_dates() {
    check(
        "--preset fast",
        &[
            ("She locked the door before she left.", ["locked", "before", "left"]),
            ("She left after locking the door.", ["left", "after", "locking"]),
            ("Before the election, the mayor resigned.", ["election", "after", "resigned"]),
            ("He reached the station. The train had departed.", ["reached", "after", "departed"]),
            ("The firm will open a shop. It bought the site.", ["open", "after", "bought"]),
            ("Anna sang while Peter played the piano.", ["sang", "equal", "played"]),
            ("The minister said that exports rose.", ["said", "after", "rose"]),
            ("He washed the car. Earlier, he mowed the lawn.", ["washed", "after", "mowed"]),
            (
                "The mill closed in 1970. It is red. It is tall. It is old. A fire damaged it in 1931.",
                ["closed", "after", "damaged"],
            ),
            ("The firm hired a lawyer yesterday. It lost a contract last year.", ["hired", "after", "lost"]),
        ],
    );
}

#[test]
fn dates_count_from_the_day_of_writing_or_from_the_date_before() {
    check(
        "--preset fast --date 2024-03-14",
        &[
            ("The ship sailed on Monday.", ["sailed", "date", "2024-03-11"]),
            ("The ship will sail on Monday.", ["sail", "date", "2024-03-18"]),
            ("The shop closed in November.", ["closed", "date", "2023-11"]),
            ("The shop opened two years ago.", ["opened", "date", "2022"]),
            ("They landed on 20 July 1969. Four days later they returned.", ["returned", "date", "1969-07-24"]),
            ("She graduated in 1990. The following year she married.", ["married", "date", "1991"]),
            ("He arrived in May 1851. He left in August.", ["left", "date", "1851-08"]),
            ("She has taught here since 2001.", ["taught", "since", "2001"]),
            ("The 1906 earthquake ruined the city.", ["earthquake", "date", "1906"]),
        ],
    );
    check(
        "--preset fast",
        &[
            ("The ship sailed on Monday.", ["sailed", "date", "Monday"]),
            ("It sank yesterday.", ["sank", "date", "yesterday"]),
        ],
    );
    let record = json!({"text": "The ship sailed yesterday.", "date": "2001-01-01"}).to_string();
    let triples =
        extract_with("--task temporal --preset fast --date 2024-03-14 --input-format jsonl", &record).triples();
    assert_eq!(triples[0].object.value.as_deref(), Some("2000-12-31"));
    let texts =
        ["Theresa May resigned.", "They sold 2000 tickets.", "She read the 1990 report.", "He swims every Monday."];
    assert_eq!(by_line("--preset fast --labels date --date 2024-03-14", texts.into_iter()), BTreeMap::new());
}

#[test]
fn times_are_taken_from_the_text_or_else_marked_as_estimates() {
    check(
        "--preset fast",
        &[
            ("They waited for three hours.", ["waited", "duration", "3 hour"]),
            ("The meeting lasted two days.", ["meeting", "duration", "2 day"]),
            ("She swims twice a week.", ["swims", "frequency", "twice a week"]),
            ("The train leaves at 7:30 pm.", ["leaves", "typical time", "7:30 pm"]),
        ],
    );
    let texts = [
        "They waited for three hours.",
        "She brushed her teeth.",
        "The Romans built an empire.",
        "He did not sleep for two days.",
    ];
    let found = by_line("--labels duration,frequency,typical_time", texts.into_iter());
    let marks = |line: usize| {
        Vec::from_iter(found[&line].iter().map(|triple| (&*triple.relation.text, triple.estimated, triple.negated)))
    };
    assert_eq!(marks(0), [("duration", false, false), ("frequency", true, false), ("typical time", true, false)]);
    assert_eq!(marks(3), [("duration", false, true)]);
    let [brushing, building] = [1, 2].map(|line| measure::duration(&found[&line][0].object.text).unwrap());
    assert!(brushing <= 3600.0 && building >= 2e6, "{brushing} {building}");
}

#[test]
fn times_are_read_as_numbers() {
    assert_eq!(
        ["twenty-five minutes", "half an hour", "a three-hour", "soon"].map(measure::duration),
        [Some(1500.0), Some(1800.0), Some(10_800.0), None]
    );
    assert_eq!(
        ["twice a day", "every other hour", "3 times every 2 minutes", "often"].map(measure::period),
        [Some(43_200.0), Some(7200.0), Some(40.0), None]
    );
    assert_eq!(["12:30 AM", "3 p.m.", "18:05", "noon"].map(measure::hour), [0.0, 15.0, 18.0, 12.0].map(Some));
}

#[test]
fn dates_overrule_the_order_of_telling_and_the_change_is_reported() {
    let text = "The bridge collapsed in 1950. Workers cleared the river. The town built a ferry in 1920.";
    let triples = extract_with("--task temporal --preset fast --labels before,after", text).triples();
    assert!(triples.iter().any(|triple| slots(triple) == ["collapsed", "after", "built"]), "{triples:?}");
    let overruled = triples.iter().flat_map(|triple| &triple.decoding).flat_map(|decoding| &decoding.overrules);
    assert_eq!(Vec::from_iter(overruled.map(|cited| &cited.relation)), ["before"]);
}

#[test]
fn an_implied_event_is_placed_in_its_story() {
    let text = "Tom walked to the shop. He chose a loaf of bread and paid. He carried it home. He made a sandwich.";
    let record = json!({"text": text, "subject": "Tom bought bread", "relation": "before"}).to_string();
    let triples = extract_with("--task temporal --labels before,after --input-format jsonl", &record).triples();
    for wanted in [["Tom bought bread", "after", "walked"], ["Tom bought bread", "before", "made"]] {
        assert!(triples.iter().any(|triple| slots(triple) == wanted && triple.estimated), "{triples:?}");
    }
    let mail = json!({"text": text, "subject": "Re: lunch"}).to_string();
    let triples = extract_with("--task temporal --preset fast --input-format jsonl", &mail).triples();
    assert!(!triples.is_empty() && triples.iter().all(|triple| triple.subject.start.is_some()));
}

#[test]
fn triples_grow_in_proportion_to_the_events() {
    let text = |events: usize| {
        String::from_iter((0..events).map(|event| format!("The firm opened a shop in {}. ", 1400 + event * 7 % 601)))
    };
    let [few, many] =
        [125, 500].map(|events| extract_with("--task temporal --preset fast", &text(events)).triples().len());
    assert!(few >= 2 * 125 && many <= 4 * few + 20, "{few} {many}");
}

#[test]
fn options_of_other_tasks_are_refused() {
    for (flags, cause) in [("--schema general", "--schema is not for"), ("--labels before,soon", "no relation `soon`")]
    {
        run(&mut t2t(&format!("extract --task temporal {flags}")), "").failed(2, &[cause]);
    }
}

#[test]
fn the_benchmarks_score_right_and_wrong_answers() {
    let folder = tempfile::tempdir().unwrap();
    let pair = |e1, e2, label| json!({"tokens": ["She", "ate", "before", "she", "left", "."], "e1": e1, "e2": e2, "label": label});
    let claim = |order, answer| {
        format!(
            "event: Tom bought bread starts {order} he made a sandwich story: Tom walked to the shop. He paid for a loaf. He made a sandwich.\tanswer: {answer}\n"
        )
    };
    let answer = |answer, label| {
        format!("She brushed her teeth.\tHow long did she brush her teeth?\t{answer}\t{label}\tEvent Duration\n")
    };
    let cases = [
        (
            "temprel",
            format!(
                "{}\n{}\n{}\n{}",
                pair(1, 4, "BEFORE"),
                pair(4, 1, "AFTER"),
                pair(1, 4, "BEFORE"),
                pair(1, 4, "EQUAL")
            ),
            75.0,
        ),
        (
            "tracie",
            [("before", "positive"), ("after", "positive")].map(|(order, answer)| claim(order, answer)).concat(),
            50.0,
        ),
        (
            "mctaco",
            [("5 minutes", "yes"), ("9 years", "no"), ("2 centuries", "yes"), ("3 decades", "yes")]
                .map(|it| answer(it.0, it.1))
                .concat(),
            50.0,
        ),
    ];
    for (suite, gold, wanted) in cases {
        let bench =
            |gold: &str| run(t2t(&format!("bench {suite} --json --data")).arg(write(folder.path(), "gold", gold)), "");
        let report: serde_json::Value = serde_json::from_str(&bench(&gold).succeeded().out).unwrap();
        assert_eq!(report["score"], wanted, "{suite}");
        bench("nonsense").failed(2, &["gold:1"]);
    }
}
