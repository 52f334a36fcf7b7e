use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use t2t::schema::{Constraints, Entry, Fact, LabelKind, SchemaFile};
use t2t::task::logic::{Decoder, Reach, Scored};
use t2t::triple::{Argument, Evidence, Relation, Task, Triple};

use crate::common::{run, slots, t2t, write};

/// A relation's name, a subject and an object.
type Plain = (String, usize, usize);
type Relations = BTreeMap<String, Entry>;

fn scored(constraints: &Constraints, (name, subject, object): &Plain, score: f32) -> Scored {
    let argument = |thing: usize| Argument { text: thing.to_string(), ..Argument::default() };
    let slots = (argument(*subject), Relation { text: name.clone(), spans: Vec::new() }, argument(*object));
    let sentence = Arc::new(Evidence { index: 0, start: 0, end: 0, text: String::new() });
    let fact = Fact { relation: constraints.relation(name).unwrap(), pair: [*subject, *object] };
    (fact, Triple::new(Task::Relation, "test".into(), sentence, slots, score))
}

fn plain(triple: &Triple) -> Plain {
    (triple.relation.text.clone(), triple.subject.text.parse().unwrap(), triple.object.text.parse().unwrap())
}

fn decode(relations: &Relations, found: &BTreeMap<Plain, f32>, reach: Reach) -> Vec<Triple> {
    let constraints = &Constraints::new(relations);
    let found = found.iter().map(|(fact, &score)| scored(constraints, fact, score)).collect();
    let decoded = Decoder { constraints, reach, admits: &|_| true, gives: &|_| true }.decode(found).unwrap();
    decoded.into_iter().map(|(_, triple)| triple).collect()
}

fn is_found(triple: &&Triple) -> bool {
    triple.decoding.as_ref().is_none_or(|decoding| decoding.follows_from.is_empty())
}

/// All that follows by the schema's own words, or `None` if that breaks them. It shares nothing with the decoder.
fn consequences(relations: &Relations, mut facts: BTreeSet<Plain>) -> Option<BTreeSet<Plain>> {
    loop {
        let mut more = facts.clone();
        for ((first, a, b), (name, entry)) in facts.iter().flat_map(|fact| relations.iter().map(move |it| (fact, it))) {
            let is_inverse = entry.inverse.as_ref() == Some(first) || relations[first].inverse.as_ref() == Some(name);
            more.extend((is_inverse || entry.symmetric && name == first).then(|| (name.clone(), *b, *a)));
            let itself = entry.transitive.then(|| vec![name.clone(); 2]);
            for chain in entry.implied_by.iter().chain(&itself).filter(|chain| chain[0] == *first) {
                let ends: Vec<usize> = match chain.get(1) {
                    Some(second) => {
                        facts.range((second.clone(), *b, 0)..(second.clone(), b + 1, 0)).map(|it| it.2).collect()
                    }
                    None => vec![*b],
                };
                more.extend(ends.into_iter().filter(|c| c != a).map(|c| (name.clone(), *a, c)));
            }
        }
        if std::mem::replace(&mut facts, more).len() == facts.len() {
            break;
        }
    }
    let is_broken = |(name, a, b): &Plain| {
        let entry = &relations[name];
        entry.asymmetric && facts.contains(&(name.clone(), *b, *a))
            || entry.excludes.iter().any(|other| facts.contains(&(other.clone(), *a, *b)))
            || entry.functional && facts.iter().any(|other| (&other.0, other.1) == (name, *a) && other.2 != *b)
    };
    (!facts.iter().any(is_broken)).then_some(facts)
}

/// One that is not refused.
fn random_schema(random: &mut fastrand::Rng) -> Relations {
    loop {
        let mut text = String::new();
        for name in ["a", "b", "c"] {
            let [one, other, third] = [(); 3].map(|()| ["a", "b", "c"][random.usize(..3)]);
            let lines = ["symmetric", "asymmetric", "transitive", "functional"].map(|key| format!("{key} = true"));
            let chains = [format!("implied_by = [['{one}']]"), format!("implied_by = [['{one}', '{other}']]")];
            let named =
                [format!("inverse = '{other}'"), format!("excludes = ['{third}']"), chains[random.usize(..2)].clone()];
            let chosen = Vec::from_iter(lines.into_iter().chain(named).filter(|_| random.f32() < 0.3));
            text += &format!("[relations.{name}]\n{}\n", chosen.join("\n"));
        }
        if let Ok(file) = SchemaFile::parse("random", &text) {
            return file.relations;
        }
    }
}

fn log_odds(score: f32) -> f32 {
    (score / (1.0 - score)).ln()
}

#[test]
fn the_output_is_the_best_set_that_breaks_no_constraint_and_accounts_for_the_rest() {
    let (mut random, mut changed, mut better_than_greedy) = (fastrand::Rng::with_seed(8), 0, 0);
    for _ in 0..300 {
        let relations = random_schema(&mut random);
        let found = BTreeMap::from_iter((0..7).map(|_| {
            let (name, subject) = (["a", "b", "c"][random.usize(..3)].to_owned(), random.usize(..4));
            ((name, subject, (subject + random.usize(1..4)) % 4), 0.55 + 0.4 * random.f32())
        }));
        let decoded = decode(&relations, &found, Reach::All);
        let (all, kept) =
            (BTreeSet::from_iter(decoded.iter().map(plain)), Vec::from_iter(decoded.iter().filter(is_found)));
        let follows = consequences(&relations, kept.iter().copied().map(plain).collect()).expect("nothing is broken");
        let is_given = |(name, a, b): &Plain| {
            let is_symmetric = relations[name].symmetric || relations[name].inverse.as_ref() == Some(name);
            all.contains(&(name.clone(), *a, *b)) || is_symmetric && all.contains(&(name.clone(), *b, *a))
        };
        assert!(all.is_subset(&follows) && follows.iter().all(is_given), "{relations:?} {found:?}");

        let weight = |facts: &BTreeSet<Plain>| facts.iter().map(|fact| log_odds(found[fact])).sum::<f32>();
        let subset = |bits: u32| {
            BTreeSet::from_iter(found.keys().zip(0_u32..).filter(|it| bits >> it.1 & 1 == 1).map(|it| it.0.clone()))
        };
        let allowed =
            (0..1 << found.len()).map(subset).filter(|facts| consequences(&relations, facts.clone()).is_some());
        let best = allowed.map(|facts| weight(&facts)).fold(0.0, f32::max);
        assert!(weight(&kept.iter().copied().map(plain).collect()) > best - 0.01, "{relations:?} {found:?}");

        let overruled = decoded.iter().flat_map(|triple| &triple.decoding).flat_map(|decoding| &decoding.overrules);
        assert_eq!(kept.len() + overruled.count(), found.len(), "{relations:?} {found:?}");

        let (mut ranked, mut greedy) = (Vec::from_iter(found.keys()), BTreeSet::<Plain>::new());
        ranked.sort_by(|one, other| found[*other].total_cmp(&found[*one]));
        for fact in ranked {
            let more = &greedy | &BTreeSet::from([fact.clone()]);
            greedy = if consequences(&relations, more.clone()).is_some() { more } else { greedy };
        }
        changed += usize::from(kept.len() < found.len());
        better_than_greedy += usize::from(weight(&greedy) < best - 0.01);
    }
    assert!(changed > 100 && better_than_greedy > 10, "{changed} {better_than_greedy}");
}

fn temporal() -> Relations {
    SchemaFile::open("temporal", LabelKind::Relation).unwrap().relations
}

#[test]
fn near_conclusions_find_every_temporal_contradiction() {
    let (mut random, relations) = (fastrand::Rng::with_seed(8), temporal());
    for _ in 0..40 {
        let found = BTreeMap::from_iter((0..34).map(|_| {
            let name = ["before", "after", "before", "after", "equal", "subevent of", "causes"][random.usize(..7)];
            let (first, reach) = (random.usize(..16), if random.f32() < 0.1 { 12 } else { 3 });
            let mut pair = [first, first + random.usize(1..=reach)];
            random.shuffle(&mut pair);
            ((name.to_owned(), pair[0], pair[1]), 0.5 + 0.49 * random.f32())
        }));
        let decoded = decode(&relations, &found, Reach::Near);
        assert!(consequences(&relations, decoded.iter().map(plain).collect()).is_some(), "{found:?}");
    }
}

/// Noisy orders of each of some events, which truly run in order, against the next three.
fn noisy_orders(events: usize) -> BTreeMap<Plain, f32> {
    let mut random = fastrand::Rng::with_seed(8);
    let pairs = (0..events).flat_map(|first| (1..=3).map(move |step| (first, first + step)));
    let judged = pairs.map(|(first, second)| {
        let score = 0.55 + 0.4 * random.f32();
        ((if random.f32() < score { "before" } else { "after" }.to_owned(), first, second), score)
    });
    judged.collect()
}

#[test]
fn decoding_mends_noisy_orders_with_conclusions_in_proportion_to_the_events() {
    let found = noisy_orders(500);
    let decoded = decode(&temporal(), &found, Reach::Near);
    let right =
        |facts: BTreeSet<Plain>| found.keys().filter(|(_, a, b)| facts.contains(&("before".into(), *a, *b))).count();
    assert!(right(decoded.iter().map(plain).collect()) > right(found.keys().cloned().collect()));
    // All pairs would be 125,000.
    assert_eq!(BTreeSet::from_iter(decoded.iter().map(plain).map(|(_, a, b)| (a.min(b), a.max(b)))).len(), found.len());
}

#[test]
fn a_contradictory_schema_is_refused_with_its_lines() {
    let folder = tempfile::tempdir().unwrap();
    let cases: [(&str, &[usize]); 7] = [
        ("[relations.a]\nsymmetric = true\ndescription = 'x'\nasymmetric = true", &[2, 4]),
        ("[relations.a]\ntransitive = true\nfunctional = true", &[2, 3]),
        ("[relations.a]\nexcludes = ['a']", &[2]),
        ("[relations.a]\nsymmetric = true\ninverse = 'b'\n[relations.b]", &[2, 3]),
        (
            "[relations.a]\ntransitive = true\n[relations.b]\nimplied_by = [['a']]\n[relations.c]\nimplied_by = [['b']]\nexcludes = ['a']",
            &[4, 6, 7],
        ),
        ("[relations.a]\ninverse = 'b'\n[relations.b]\n[relations.c]\ninverse = 'b'", &[2, 5]),
        ("[entities.x]\n[entities.y]\n[relations.a]\nsubject = ['x']\nobject = ['y']\nsymmetric = true", &[4, 5, 6]),
    ];
    for (schema, lines) in cases {
        let path = write(folder.path(), "logic.toml", schema);
        let refusal = run(t2t("extract --task relation --schema").arg(path), "").failed(2, &["conflict"]).err;
        for (line, number) in schema.lines().zip(1..) {
            let quoted =
                refusal.lines().any(|quoted| quoted.contains(&format!("line {number},")) && quoted.ends_with(line));
            assert_eq!(quoted, lines.contains(&number), "{refusal}");
        }
    }
    for (schema, cause) in [("excludes = ['z']", "`z` is not a relation"), ("implied_by = [[]]", "one relation or two")]
    {
        let path = write(folder.path(), "logic.toml", format!("[relations.a]\n{schema}"));
        run(t2t("schema show").arg(path), "").failed(2, &["logic.toml:2", cause]);
    }
}

fn relations(schema: &str, text: &str) -> Vec<Triple> {
    let folder = tempfile::tempdir().unwrap();
    run(t2t("extract --task relation --schema").arg(write(folder.path(), "logic.toml", schema)), text)
        .succeeded()
        .triples()
}

#[test]
fn transitivity_reaches_across_sentences_but_not_through_what_is_denied() {
    let text =
        "Teltix is a subsidiary of Norvane. Norvane is a subsidiary of Siemens. Siemens is not a subsidiary of Bosch.";
    let triples = relations("[relations.'is a subsidiary of']\ntransitive = true", text);
    let [added] = Vec::from_iter(triples.iter().filter(|triple| !is_found(triple)))[..] else { panic!("{triples:?}") };
    assert_eq!(slots(added), ["Teltix", "is a subsidiary of", "Siemens"]);
    let premises = added.decoding.iter().flat_map(|decoding| &decoding.follows_from);
    assert_eq!(Vec::from_iter(premises.map(|cited| &cited.subject)), ["Teltix", "Norvane"]);
}

#[test]
fn a_functional_relation_keeps_the_object_with_most_evidence_in_the_document() {
    let text = "Helen Marsh was born in Leeds. Helen Marsh was born in Oslo. Helen Marsh, a chemist, was born in Oslo. \
                Peter Jones was born in Leeds.";
    let triples = relations("[relations.'was born in']\nfunctional = true", text);
    let found = Vec::from_iter(triples.iter().map(|triple| [triple.subject.name(), triple.object.name()]));
    assert_eq!(found, [["Helen Marsh", "Oslo"], ["Helen Marsh", "Oslo"], ["Peter Jones", "Leeds"]]);
    let overruled = Vec::from_iter(triples.iter().flat_map(|triple| &triple.decoding).flat_map(|it| &it.overrules));
    assert_eq!(
        Vec::from_iter(overruled.iter().map(|it| [&it.object, &it.constraint])),
        [["Leeds", "was born in.functional"]]
    );
}

#[test]
fn a_repeated_name_gives_one_triple_and_two_sentences_may_run_both_ways() {
    let triples = relations("[relations.acquired]", "Norvane acquired Teltix, and Norvane then renamed Teltix.");
    assert_eq!(Vec::from_iter(triples.iter().map(slots)), [["Norvane", "acquired", "Teltix"]]);
    let schema = "[relations.loves]\nexcludes = ['hates']\n[relations.hates]";
    assert_eq!(relations(schema, "Anna Berg loves Peter Jones. Peter Jones loves Anna Berg.").len(), 2);
}

#[test]
fn only_rules_that_join_facts_make_a_schema_wait_for_the_whole_document() {
    let joins = |schema: &str| Constraints::new(&SchemaFile::parse("test", schema).unwrap().relations).joins_facts();
    assert!(!joins("[relations.a]\ninverse = 'b'\n[relations.b]\n[relations.c]\nsymmetric = true"));
    assert!(joins("[relations.a]\nfunctional = true"));
    assert!(!Constraints::new(&SchemaFile::open("general", LabelKind::Relation).unwrap().relations).joins_facts());
}
