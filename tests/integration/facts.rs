//! `--task fact`

use crate::common::{run, t2t};

const LIFE: &str =
    "Zoë Müller is a chemist at Siemens. She was born in San Luis Obispo. Her rival, Tom Reed, was born in Leeds.";

fn objects(flags: &[&str], text: &str) -> Vec<[String; 3]> {
    let triples = run(t2t("extract --task fact").args(flags), text).succeeded().triples();
    let slots = triples.into_iter().map(|triple| {
        let (start, end) =
            (triple.object.start.unwrap() - triple.sentence.start, triple.object.end.unwrap() - triple.sentence.start);
        assert_eq!(String::from_iter(triple.sentence.text.chars().take(end).skip(start)), triple.object.text);
        [triple.subject.entity.unwrap_or(triple.subject.text), triple.relation.text, triple.object.text]
    });
    slots.collect()
}

#[test]
fn each_subject_gets_its_own_object_or_none() {
    let flags =
        ["--subject", "Zoë Müller", "--subject", "Tom Reed", "--subject", "Ann Lee", "--labels", "born in,died in"];
    assert_eq!(objects(&flags, LIFE), [["Zoë Müller", "born in", "San Luis Obispo"], ["Tom Reed", "born in", "Leeds"]]);
}

#[test]
fn a_record_brings_its_own_question_and_every_slot_mode_answers_it() {
    let record =
        r#"{"text": "Tom Reed, who met Ann Lee, was born in Leeds.", "subject": "Tom Reed", "relation": "P19"}"#;
    for mode in ["auto", "attention", "prompt", "qa", "generate"] {
        let found = objects(&["--input-format", "jsonl", "--mode", mode, "--min-score", "0"], record);
        assert_eq!(found, [["Tom Reed", "P19", "Leeds"]], "{mode}");
    }
    run(&mut t2t("extract --task fact --mode embed"), "").failed(2, &["auto, attention, prompt, qa, generate"]);
}

#[test]
fn what_the_text_denies_or_supposes_is_no_plain_fact() {
    let text = "Tom Reed was not born in Leeds.\nTom Reed may have been born in Leeds.\nCritics claim that Tom Reed was born in Leeds.";
    let mut command = t2t("extract --task fact --labels P19 --input-format lines --subject");
    let triples = run(command.arg("Tom Reed"), text).succeeded().triples();
    assert!(
        !triples.is_empty() && triples.iter().all(|triple| triple.negated || triple.modality.is_some()),
        "{triples:?}"
    );
}

#[test]
fn a_seller_is_followed_by_pronoun_until_another_person_comes_up() {
    let story = |between: &str| {
        let text =
            format!("Ingrid Berg opened a boatyard. {between} She sold two boats to Fjordlink AS for 4 million euros.");
        objects(&["--subject", "Ingrid Berg", "--labels", "sold to"], &text)
    };
    for between in ["", "A storm damaged the pier in March."] {
        assert_eq!(story(between), [["Ingrid Berg", "sold to", "Fjordlink AS"]], "{between}");
    }
    assert!(story("A woman from Oslo bought the pier.").is_empty());
}
