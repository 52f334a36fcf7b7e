//! `t2t label`, and its label model.

use serde_json::{Value, json};
use t2t::io::labelled::{LabelledRecord, Labelling};
use t2t::weak::{Posteriors, Voter, Votes};

use crate::common::{Run, run, t2t, write};

const SCHEMA: &str = r#"
[entities]
person = {}
organisation = {}
company.parent = "organisation"
city = {}
[relations]
founded = { subject = ["person"], object = ["organisation"], aliases = ["founder of"], templates = ["{subject} founded {object}."] }
married.symmetric = true
[events.Sale.roles]
buyer = {}
seller = {}
[events.Birth.roles]
child = {}
"#;

/// Runs in a folder that has the schema, the rules and `files`.
fn label(flags: &str, rules: &str, files: &[(&str, &str)], input: &str) -> Run {
    let folder = tempfile::tempdir().unwrap();
    for (name, content) in [("schema.toml", SCHEMA), ("rules.toml", rules), ("in.jsonl", input)].iter().chain(files) {
        write(folder.path(), name, content);
    }
    let rules = if rules.is_empty() { "" } else { "--rules rules.toml" };
    let mut command = t2t(&format!("label --threads 1 --schema schema.toml {rules} {flags} in.jsonl"));
    run(command.current_dir(folder.path()), "")
}

/// JSON Lines, with the mentions that `[text|type]` marks.
fn corpus(texts: &[&str]) -> String {
    let line = |marked: &&str| {
        let (mut text, mut mentions) = (String::new(), Vec::new());
        for (index, part) in marked.split(['[', ']']).enumerate() {
            let ((words, kind), start) = (part.split_once('|').unwrap_or((part, "")), text.chars().count());
            text += words;
            let mention =
                json!({"start": start, "end": text.chars().count(), "type": Some(kind).filter(|it| !it.is_empty())});
            mentions.extend((index % 2 == 1).then_some(mention));
        }
        json!({"text": text, "mentions": mentions}).to_string() + "\n"
    };
    texts.iter().map(line).collect()
}

fn records(run: &Run) -> Vec<LabelledRecord> {
    run.out.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

/// For each record, its relations or events in short, or else its mentions.
fn summary(run: Run, lists_mentions: bool) -> Vec<String> {
    let short = |record: &LabelledRecord| {
        let text = |index: usize| {
            let mention = &record.mentions[index];
            String::from_iter(record.text.chars().take(mention.end).skip(mention.start))
        };
        let name = |labelling: &Labelling| labelling.label.clone().unwrap_or("none".into());
        let mentions = record.mentions.iter().enumerate().filter(|_| lists_mentions).map(|(index, own)| {
            format!(
                "{} = {}",
                text(index),
                if own.types.is_empty() { name(&own.labelling) } else { own.types.join("+") }
            )
        });
        let relations = record.relations.iter();
        let relations =
            relations.map(|own| format!("{} {} {}", text(own.subject), name(&own.labelling), text(own.object)));
        let events = record.events.iter().map(|event| {
            let arguments = event.arguments.iter().filter(|own| own.labelling.label.is_some());
            let arguments = arguments.map(|own| format!(", {} {}", name(&own.labelling), text(own.mention)));
            format!("{} = {}{}", text(event.trigger), name(&event.labelling), String::from_iter(arguments))
        });
        assert!(record.partial && record.v == Some(1));
        Vec::from_iter(mentions.chain(relations).chain(events)).join("; ")
    };
    records(&run.succeeded()).iter().map(short).collect()
}

const ITEMS: usize = 3000;
const LABELS: [&str; 3] = ["a", "b", "c"];

/// The true labels, and a voter of each accuracy that votes on 70% of the items.
fn simulated(seed: u64, accuracies: &[f64]) -> (Vec<usize>, Votes) {
    let mut rng = fastrand::Rng::with_seed(seed);
    let truth = Vec::from_iter((0..ITEMS).map(|_| rng.usize(..3)));
    let voters = accuracies.iter().map(|&accuracy| {
        let votes = truth.iter().enumerate().filter_map(|(item, &label)| {
            let vote = if rng.f64() < accuracy { label } else { (label + rng.usize(1..3)) % 3 };
            (rng.f64() < 0.7).then_some((item, LABELS[vote]))
        });
        Voter::new("", votes)
    });
    let voters = voters.collect();
    (truth, Votes { items: ITEMS, voters })
}

fn accuracy(posteriors: &Posteriors, truth: &[usize]) -> f64 {
    let credits = truth.iter().enumerate().filter_map(|(item, &label)| posteriors.credit(item, LABELS[label]));
    credits.sum::<f64>() / ITEMS as f64
}

fn all(posteriors: &Posteriors) -> Vec<Vec<(&str, f32)>> {
    (0..ITEMS).map(|item| posteriors.of(item).collect()).collect()
}

#[test]
fn the_model_learns_whom_to_trust() {
    let (truth, votes) = simulated(1, &[0.95, 0.9, 0.5, 0.5, 0.45, 0.55, 0.5]);
    let [model, majority] = [votes.model(), votes.majority()].map(|own| accuracy(&own, &truth));
    assert!(model > majority + 0.07, "{model} against {majority}");
}

#[test]
fn copies_of_a_poor_function_do_not_outvote_the_rest() {
    let (truth, mut votes) = simulated(2, &[0.8, 0.8, 0.8, 0.5]);
    let (alone, poor) = (votes.model(), votes.voters[3].clone());
    votes.voters.extend(vec![poor.clone(); 5]);
    assert_eq!(all(&votes.model()), all(&alone));

    let mut rng = fastrand::Rng::with_seed(3);
    votes.voters[4..].fill_with(|| Voter::new("", poor.iter().filter(|_| rng.f64() < 0.93)));
    let [alone, model, majority] = [alone, votes.model(), votes.majority()].map(|own| accuracy(&own, &truth));
    assert!(model > alone - 0.03 && model > majority + 0.15, "{alone}, {model}, {majority}");
}

#[test]
fn unanimous_votes_stand_and_order_changes_nothing() {
    for (seed, accuracies) in [(4, &[0.9, 0.9, 0.9, 0.05][..]), (5, &[0.34; 5]), (6, &[0.6, 0.6]), (7, &[0.2])] {
        let (_, mut votes) = simulated(seed, accuracies);
        let (model, majority) = (votes.model(), votes.majority());
        let unanimous =
            Vec::from_iter((0..ITEMS).filter(|&item| majority.of(item).filter(|own| own.1 > 0.0).count() == 1));
        assert!(unanimous.len() > 100);
        assert!(unanimous.into_iter().all(|item| model.best(item).eq(majority.best(item))));
        fastrand::Rng::with_seed(seed).shuffle(&mut votes.voters);
        votes.voters.rotate_left(1);
        assert_eq!(all(&votes.model()), all(&model));
    }
}

#[test]
fn a_vote_matrix_is_labelled_row_by_row() {
    let folder = tempfile::tempdir().unwrap();
    let matrix = |name: &str, content: &str, flags: &str| {
        write(folder.path(), name, content);
        run(t2t(&format!("label --votes {name} --report report.json {flags}")).current_dir(folder.path()), "")
    };
    let lines =
        |run: Run| Vec::from_iter(run.succeeded().out.lines().map(|line| serde_json::from_str::<Value>(line).unwrap()));
    let rows = lines(matrix("votes.csv", "id,f,g,gold\nw,1,1.0,1\nx,0,-1.0e+00,1\ny,,n/a,0\nz,1,0,\n", ""));
    assert_eq!(Vec::from_iter(rows.iter().map(|row| row["majority"].as_str())), [Some("1"), Some("0"), None, None]);
    assert_eq!((&rows[1]["type"], &rows[2]), (&json!("0"), &json!({"v": 1, "id": "y"})));
    let report: Value = serde_json::from_slice(&std::fs::read(folder.path().join("report.json")).unwrap()).unwrap();
    let figures =
        ["coverage", "overlap", "conflict", "accuracy"].map(|key| report["tables"][0]["functions"][0][key].as_f64());
    assert_eq!(figures, [75.0, 50.0, 25.0, 50.0].map(Some));

    let listed = [("w", json!([1, 1])), ("x", json!([0, -1])), ("y", json!([null, -1])), ("z", json!([1, 0]))];
    let listed = listed.map(|(id, votes)| json!({"id": id, "votes": votes}).to_string()).join("\n");
    assert_eq!(lines(matrix("votes.jsonl", &listed, "")), rows);
    matrix("votes.csv", "f,g\nham,spam\nham,spom\n", "--labels ham,spam").failed(2, &["votes.csv:3", "spom"]);
    matrix("votes.csv", "f,g\n0,1\n1,#DIV/0!\n", "").failed(2, &["votes.csv:3", "#DIV/0!"]);
    matrix("votes.csv", "1,-1\n0,1\n", "").failed(2, &["add a header"]);
    matrix("votes.csv", "f,g\n0,1\n", "-o votes.csv").failed(2, &["votes.csv"]);
}

#[test]
fn mentions_are_found_and_the_longest_wins() {
    let rules = r#"
        [[mention]]
        label = "city"
        gazetteer = "cities.txt"
        unless = "mr.? {mention}"
        [[mention]]
        label = "company"
        regex = '(\p{Lu}\w+ )+(Inc|Times)'
        [[mention]]
        label = "person"
        keywords = "*son"
        when = "{mention} (said | says)""#;
    let input = corpus(&[
        "😀 The New York Times left #Köln for New York.",
        "A nice day, Mr. Nice. Jonson said so to Ericson.",
        "",
    ]);
    let found = summary(label("", rules, &[("cities.txt", "New York\nYork\nKo\u{308}ln\nNice\n")], &input), true);
    assert_eq!(found, ["The New York Times = company; Köln = city; New York = city", "Jonson = person", ""]);
}

#[test]
fn given_types_are_not_read_where_they_are_the_labels() {
    let rules = "[[mention]]\nlabel = 'company'\nkeywords = 'inc'\n[[mention]]\nlabel = 'city'\npattern = ['in {mention}', '{:person} *']";
    let input = corpus(&["[Ada|person] works in [Acme Inc|city] and in [Rome|person]."]);
    let found = summary(label("--task typing", rules, &[], &input), true);
    assert_eq!(found, ["Acme Inc = city+company+organisation; Rome = city"]);
}

#[test]
fn patterns_match_between_typed_mentions() {
    let text = "[Ada|person], a (young) engineer, set up [Acme|company] in [Rome|city]. [Bo|person] left.";
    let cases = [
        ("pattern = '{subject:person} ** set up {object:organisation}'", "Ada founded Acme"),
        ("pattern = '{subject} * set up {object}'", ""),
        (
            r"pattern = '^ {subject} , an? a \( young \) *eer , (set up | founded) the? {object} in {:city} $'",
            "Ada founded Acme",
        ),
        ("pattern = '{object} in {subject}'", ""),
        ("keywords = 'set up'", "Ada founded Acme"),
        ("regex = 'set u.'\nsubject = 'person'\nonly = 'nearest'", "Ada founded Acme"),
        ("subject = 'person'\nobject = 'c*'\nunless = 'in {object}'\nwhen = '$job'", "Ada founded Acme"),
        ("within = 8", ""),
        ("pattern = '{subject:person} ** {object:person}'", ""),
    ];
    for (condition, expected) in cases {
        let rules = format!("terms.job = 'cook | engineer'\n[[relation]]\nlabel = 'founded'\n{condition}");
        assert_eq!(summary(label("", &rules, &[], &corpus(&[text])), false), [expected], "{condition}");
    }
    // With no types to tell, the subject comes first, unless the relation is symmetric.
    let rules = "[[relation]]\nlabel = 'founded'\nkeywords = 'built'\n[[relation]]\nlabel = 'married'\nkeywords = 'wed'\nonly = 'nearest'";
    let found = summary(label("", rules, &[], &corpus(&["[A] built [B]", "[A] wed [B] in [C]"])), false);
    assert_eq!(found, ["A founded B", "A married B; B married A; C married A"]);
}

#[test]
fn abstentions_are_left_out_unless_there_is_a_default() {
    let mentions = json!([{"start": 12, "end": 16, "type": "company"}, {"start": 0, "end": 3, "type": "person"}, {"start": 20, "end": 24}]);
    let line = json!({"id": "a", "text": "Ada founded Acme in Rome.", "mentions": mentions, "pairs": [[1, 0], [1, 2]]})
        .to_string();
    let rules = "[[relation]]\nlabel = 'founded'\npattern = '{subject} founded {object}'\n[[relation]]\nlabel = 'married'\npattern = '{subject} in {object}'";
    let run = label("", rules, &[], &line);
    let (given, record) = (serde_json::from_str::<LabelledRecord>(&line).unwrap(), &records(&run)[0]);
    assert_eq!((&record.id, &record.mentions, &record.pairs), (&given.id, &given.mentions, &given.pairs));
    assert_eq!(summary(run, false), ["Ada founded Acme"]);
    let run = label("", &format!("defaults.relation = 'none'\n{rules}"), &[], &line);
    assert_eq!(summary(run, false), ["Ada founded Acme; Ada none Rome"]);
}

#[test]
fn paths_follow_the_parse_between_the_parsers_own_mentions() {
    let rules = r#"
        [[relation]]
        label = "founded"
        path = ["{subject} <nsubj founded >obj {object}", "{object} <nsubj:pass founded >obl*/by {subject}"]
        unless_path = "founded >advmod never|not""#;
    let texts = [
        "Maria Lopez, who lives in Paris, founded Acme.",
        "Globex was founded in Berlin by Tom Baker.",
        "Anna Weber never founded Initech.",
    ];
    assert_eq!(
        summary(label("", rules, &[], &corpus(&texts)), false),
        ["Maria Lopez founded Acme", "Tom Baker founded Globex", ""]
    );
}

#[test]
fn seeds_lead_to_patterns_and_those_to_more() {
    let texts = [
        "[Ada] established [Acme].",
        "[Bo] established [Bolt].",
        "[Cy] established [Core].",
        "[Bolt], the brainchild of [Bo]",
        "[Core], the brainchild of [Cy]",
        "[Dyn], the brainchild of [Di]",
        "[Ada] visited [Acme].",
        "[Ada] visited [Rome].",
        "[Ada] and [Acme]",
        "[Ed] and [Flo]",
    ];
    let run = label("", "[[relation]]\nlabel = 'founded'\nseeds = [['Ada', 'Acme']]", &[], &corpus(&texts));
    assert!(run.err.contains("{object} , the brainchild of {subject}"), "{}", run.err);
    assert_eq!(summary(run, false)[4..], ["Cy founded Core", "Di founded Dyn", "", "", "", ""]);
}

#[test]
fn facts_and_infoboxes_vote_alike() {
    let input = corpus(&["Ada Byron left Acme.", "Bo met Ada Byron.", "Bo sued Acme, an acme of greed."]);
    let expected = [
        "Ada Byron founded Acme; Acme none Ada Byron",
        "Bo married Ada Byron; Ada Byron married Bo",
        "Bo none Acme; Acme none Bo",
    ];
    let files = [
        ("facts.csv", "Subject;Relation;Object\nAda Byron;founded;Acme\nAda Byron;married;Bo\nBo;is a;person\n"),
        ("boxes.tsv", "name\tFounder of\tmarried\tborn\nAda Byron\tAcme\tBo\t1815\n"),
        ("boxes.jsonl", r#"{"title": "Ada Byron", "infobox": {"founded": ["Acme", "Bolt"], "married": "Bo"}}"#),
    ];
    for (name, _) in files {
        let run = label(&format!("--kb {name}"), "", &files, &input);
        assert_eq!(run.err.contains("no such label: born"), name == "boxes.tsv");
        assert_eq!(summary(run, false), expected, "{name}");
    }
    let bad = [("kb.csv", "subject,relation,object\nAda,founded,Acme\nAda,funded,Bolt\n")];
    label("--kb kb.csv", "", &bad, &input).failed(2, &["kb.csv:3", "`funded`", "founded, married"]);
}

#[test]
fn triggers_get_only_their_own_roles() {
    let rules = r#"
        [[trigger]]
        label = "Sale"
        keywords = "sold"
        [[trigger]]
        label = "Birth"
        keywords = "born"
        [[role]]
        label = "seller"
        pattern = "{argument:person} was? {trigger}""#;
    let input = corpus(&[
        "[Ada|person] sold it to [Bo|person].",
        "[Cy|person] was born.",
        "[Di|person] sold one to [Bo|person].",
    ]);
    let known = [("kb.csv", "event,seller,buyer\nSale,Ada,Bo\n")];
    let found = summary(label("--kb kb.csv", rules, &known, &input), false);
    assert_eq!(found, ["sold = Sale, seller Ada, buyer Bo", "born = Birth", "sold = Sale, seller Di"]);
}

#[test]
fn gold_is_only_scored_against() {
    let input = corpus(&["[Ada] founded [Acme].", "[Bo] founded [Rome].", "[Cy] built [Core].", "[Di] founded [Dyn]."]);
    let gold = input.lines().take(3).enumerate().map(|(index, line)| {
        let mut record: Value = serde_json::from_str(line).unwrap();
        record["relations"] =
            if index == 1 { json!([]) } else { json!([{"subject": 0, "object": 1, "type": "founded"}]) };
        record.to_string() + "\n"
    });
    let (gold, rules) =
        (String::from_iter(gold), "[[relation]]\nlabel = 'founded'\npattern = '{subject} founded {object}'");
    let scored = label("--gold gold.jsonl", rules, &[("gold.jsonl", &gold)], &input).succeeded();
    assert_eq!(scored.out, label("", rules, &[], &input).out);
    for name in ["label model", "majority vote"] {
        let cells = scored.err.lines().find_map(|line| line.strip_prefix(name)).unwrap().split_whitespace();
        assert_eq!(Vec::from_iter(cells), ["3", "0", "0", "50.0", "50.0"]);
    }
}

#[test]
fn a_zero_shot_mode_votes_for_and_against() {
    let input = corpus(&["[Maria Lopez|person] founded [Acme|company] in 1990."]);
    let found = summary(label("--task relation --zero-shot nli", "", &[], &input), false);
    assert_eq!(found, ["Maria Lopez founded Acme; Acme none Maria Lopez"]);
}

#[test]
fn a_bad_rule_is_an_error_at_its_line() {
    let cases = [
        ("[[relation]]\nkeywords = 'a'\nlabel = 'funded'", 3, "founded, married, none"),
        (
            "[[relation]]\nlabel = 'founded'\npattern = [\n'{subject} a {object}',\n'{subject} (a {object}',\n]",
            5,
            "not closed",
        ),
        ("[[relation]]\nlabel = 'founded'\npattern = '{subject:persn} a {object}'", 3, "`persn` is not an entity type"),
        ("[[relation]]\nlabel = 'founded'\npattern = '{subj} a {object}'", 3, "{subject}, {object}"),
        ("[[relation]]\nlabel = 'founded'\nunless = 'not? *'", 3, "matches everywhere"),
        ("[[relation]]\nlabel = 'founded'\npattern = '$verb'", 3, "`verb` is not a term"),
        ("[[relation]]\nlabel = 'founded'\npath = '{subject} <subj a >obj {object}'", 3, "`subj` is not a dependency"),
        ("[[relation]]\nlabel = 'founded'\npath = '{subject} <nsubj'", 3, "take turns"),
        ("[[relation]]\nlabel = 'founded'\nseeds = [\n['Ada', 'Acme'],\n['Bo'],\n]", 5, "a subject and an object"),
        ("[[relation]]\nlabel = 'founded'\nsentences = 2", 3, "top of the file"),
        ("[[mention]]\nlabel = 'city'\n\nregex = '[a-'", 4, "regular expression"),
        ("[[mention]]\nlabel = 'city'\nregex = 'a*'", 3, "empty text"),
        ("[[mention]]\nlabel = 'city'\ngazetteer = 'nowhere.txt'", 3, "nowhere.txt"),
        ("[[mention]]\nlabel = 'city'\nkeyword = 'a'", 3, "unknown field"),
        ("[[mention]]\nlabel = 'city'\nevents = 'Sale'", 3, "that is for [[role]]"),
        ("\n[[mention]]\nlabel = 'city'", 2, "no condition"),
        ("[[role]]\nlabel = 'buyer'\nevents = 'Birth'", 3, "with the role buyer"),
        ("[defaults]\ntrigger = 'Sail'", 2, "`Sail` is not an event type"),
        ("[terms]\na = 'b'\nc = '$a'", 3, "cannot use another"),
        ("v = 2", 1, "a later t2t"),
    ];
    for (rules, line, cause) in cases {
        label("", rules, &[], "").failed(2, &[&format!("rules.toml:{line}: "), cause]);
    }
}

#[test]
fn a_bad_record_costs_only_itself_and_no_source_is_replaced() {
    let rules = "[[mention]]\nlabel = 'city'\ngazetteer = 'cities.txt'";
    let (files, input) = ([("cities.txt", "Rome")], "{\"text\": \"Rome\"}\n{\"txt\": 1}\n{\"text\": \"Oslo\"}\n");
    assert_eq!(records(&label("", rules, &files, input).failed(1, &["in.jsonl:2"])).len(), 2);
    for source in ["cities.txt", "rules.toml", "schema.toml", "in.jsonl"] {
        label(&format!("-o {source}"), rules, &files, input).failed(2, &[source]);
    }
}

#[test]
fn the_mobility_example_runs() {
    let mut command = t2t("label --threads 1 --schema mobility --rules rules.toml --kb facts.csv corpus.jsonl");
    let found = summary(run(command.current_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/examples/mobility")), ""), false);
    let jam = "stockender Verkehr = TrafficJam, location A3, direction Nürnberg, start_loc Geiselwind, end_loc Schlüsselfeld, jam_length 4 km";
    assert_eq!(found[1], jam);
    assert!(found[..36].iter().all(|events| events.split("; ").any(|event| event.contains(", "))), "{found:#?}");
    assert!(found[36..].iter().all(|events| events.is_empty() || events.ends_with("= none")), "{found:#?}");
}

#[test]
fn wrench_counts_ties_and_abstentions_by_their_expected_value() {
    let folder = tempfile::tempdir().unwrap();
    let rows = [(0, [0, 0]), (1, [0, 1]), (1, [-1, -1]), (1, [0, -1])].into_iter().zip(0..);
    let rows = rows.map(|((label, votes), id)| (format!("{id}"), json!({"label": label, "weak_labels": votes})));
    write(folder.path(), "train.json", Value::from_iter(rows).to_string());
    write(folder.path(), "label.json", r#"{"0": "ham", "1": "spam"}"#);
    let run = run(t2t("bench wrench --json --data").arg(folder.path()), "").succeeded();
    assert_eq!(serde_json::from_str::<Value>(&run.out).unwrap()["rows"][1]["score"], 50.0);
}
