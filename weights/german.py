"""Brings the German treebanks GSD and PUD to one convention, for `t2t train`. Reads CoNLL-U and writes it.

With --surface, words are as t2t finds them in text: "im", "3." and "US-Präsident" are one word each.
"""

import argparse
import random
import sys
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

NOMINAL = {"NOUN", "PROPN", "PRON", "NUM"}
# The features that t2t reads, on the classes where it reads them. Any more would only split the tags.
KEPT = {"VerbForm": {"VERB", "AUX"}, "Tense": {"VERB", "AUX"}, "Number": {"NOUN", "PROPN", "PRON"}, "Degree": {"ADJ"}}
PUD_FORMS = {"VBC": "Fin", "VB": "Inf", "VBN": "Part"}
# In the past subjunctive these look like the indicative, and mostly are.
AMBIGUOUS = ("sollte", "wollte", "möchte")


@dataclass(eq=False)
class Word:
    form: str
    upos: str
    xpos: str
    features: dict[str, str]
    dep: str
    head: "Word | None" = None
    glued: bool = False
    """No space follows."""
    contraction: str = ""
    """The token that stands for this word and the next."""


def read(lines: Iterable[str]) -> Iterator[list[Word]]:
    rows: list[list[str]] = []
    for line in [*lines, ""]:
        if line.strip() and not line.startswith("#"):
            rows.append(line.rstrip("\n").split("\t"))
        elif rows and not line.strip():
            own = [row for row in rows if row[0].isdigit()]
            words = {
                row[0]: Word(row[1], row[3], row[4], features(row[5]), row[7], glued="SpaceAfter=No" in row[9])
                for row in own
            }
            for row in rows:
                if "-" in row[0]:
                    words[row[0].split("-")[0]].contraction = row[1]
            for row in own:
                words[row[0]].head = words.get(row[6])
            yield list(words.values())
            rows = []


def features(column: str) -> dict[str, str]:
    return {name: value for name, _, value in (pair.partition("=") for pair in column.split("|"))}


def mend_likenesses(words: list[Word]) -> None:
    """PUD has "als" and "wie" as conjunctions, where GSD has prepositions."""
    if any(word.form.lower() == "sowohl" for word in words):
        return
    for place, like in enumerate(words):
        if like.dep != "cc" or like.form.lower() not in ("als", "wie") or like.head is None:
            continue
        later = words[place + 1 :]
        word = like.head if like.head in later else next((word for word in later if word.head is like.head), None)
        if word and word.dep == "amod":
            word = word.head
        if word is None or word.head is None:
            continue
        is_clause = word.upos == "VERB" or any(other.head is word and other.dep == "nsubj" for other in words)
        like.head, like.dep, like.upos = (word, "mark", "SCONJ") if is_clause else (word, "case", "ADP")
        if word.dep not in ("conj", "acl", "advcl"):
            continue
        is_apart = word.head.upos == "PRON" or (word.head.dep.startswith("nsubj") and word.head is not words[place - 1])
        if is_apart and word.head.head:
            word.head = word.head.head
        word.dep = "advcl" if is_clause else "nmod" if word.head.upos in NOMINAL else "obl"


def relabel(words: list[Word]) -> None:
    """Adds the subtypes that the grammar reads."""
    for place, word in enumerate(words):
        head = word.head
        if head is None:
            continue
        deps = {other.dep for other in words if other.head is word}
        if word.dep == "nummod" and head.upos == "VERB":
            word.dep = "obl"
        is_bare = "case" not in deps
        if word.dep in ("obl", "obl:tmod") and is_bare:
            is_dative = word.features.get("Case") == "Dat" and word.upos == "PRON"
            word.dep = "obl:arg" if is_dative else "obl:unmarked"
        elif word.dep == "obl:arg" and not is_bare:
            word.dep = "obl"
        elif word.dep == "nmod" and is_bare and place < words.index(head) and word.upos in ("PROPN", "PRON"):
            word.dep = "nmod:poss"
        elif word.dep == "acl" and "mark" not in deps and deps & {"nsubj", "nsubj:pass"}:
            word.dep = "acl:relcl"


def retag(word: Word) -> None:
    given = word.features
    if word.xpos in PUD_FORMS:
        given.setdefault("VerbForm", PUD_FORMS[word.xpos])
    if given.get("VerbForm") == "Part":
        given["Tense"] = "Past"
    word.features = {name: value for name, value in given.items() if word.upos in KEPT.get(name, ())}
    if word.upos in ("PRON", "DET") and ("Rel" in given.get("PronType", "") or word.xpos == "REL"):
        word.features = {"PronType": "Rel"} if word.dep != "det" and word.xpos != "PDS" else {}
    if given.get("PronType") == "Int" or word.xpos in ("PWAV", "WRB"):
        word.features = {"PronType": "Int"}
    form = word.form.lower()
    if given.get("Mood") == "Sub" and word.upos in ("VERB", "AUX") and not form.startswith(AMBIGUOUS):
        if given.get("Tense") == "Past" and any(umlaut in form for umlaut in "äöü"):
            word.features = {"VerbForm": "Fin", "Mood": "Cnd"}
        elif given.get("Tense") == "Pres" and given.get("Person") == "3":
            word.features = {"VerbForm": "Fin", "Evident": "Nfh"}


def merge(words: list[Word], start: int, end: int, kept: Word, form: str) -> None:
    """Makes one word of `words[start:end]`, with the tag of `kept` and the arc that leaves them."""
    parts = words[start:end]
    top = next(part for part in [kept, *parts] if not any(above in parts for above in ancestors(part)))
    kept.form, kept.glued, kept.head, kept.dep = form, parts[-1].glued, top.head, top.dep
    words[start:end] = [kept]
    for word in words:
        if word.head in parts:
            word.head = kept


def ancestors(word: Word) -> Iterator[Word]:
    while word.head:
        word = word.head
        yield word


def to_surface(words: list[Word]) -> None:
    for place in reversed(range(len(words) - 1)):
        word, following = words[place], words[place + 1 : place + 3]
        is_hyphen = word.glued and following[0].form == "-" and word.upos != "PUNCT"
        is_ordinal = word.glued and word.form.isdigit() and following[0].form == "." and len(following) > 1
        if word.contraction:
            merge(words, place, place + 2, word, word.contraction)
        elif is_hyphen and following[0].glued and following[1:] and following[1].form[0].isalpha():
            merge(words, place, place + 3, following[1], f"{word.form}-{following[1].form}")
        elif is_ordinal or (is_hyphen and word.form.isalpha()):
            merge(words, place, place + 2, word, word.form + following[0].form)


def named_clauses(sentences: list[list[Word]]) -> Iterator[list[Word]]:
    """Short clauses whose subject is a name, as is the object of half: treebanks have few such."""
    chance = random.Random(1)
    names = [
        [word.form for word in words if word is first or (word.head is first and word.dep.startswith("flat"))]
        for words in sentences
        for first in words
        if first.upos == "PROPN" and not first.dep.startswith("flat")
    ]

    def name(verb: Word, dep: str) -> list[Word]:
        forms = chance.choice(names)
        first = Word(forms[0], "PROPN", "", {}, dep, verb)
        return [first, *(Word(form, "PROPN", "", {}, "flat", first) for form in forms[1:])]

    for words in sentences * 3:
        for old in (word for word in words if word.upos == "VERB" and word.features.get("VerbForm") == "Fin"):
            own = {word.dep: word for word in words if word.head is old}
            subject, thing = own.get("nsubj"), own.get("obj")
            if not subject or not thing or old.form.endswith("n") or subject.form.lower() in ("ich", "du"):
                continue
            if thing.upos not in ("NOUN", "PROPN") or (old.dep != "root" and "mark" in own):
                continue
            verb = replace(old, form=old.form.lower(), dep="root", head=None)
            head = replace(thing, head=verb)
            parts = [word for word in words if word.head is thing and word.dep in ("det", "det:poss", "amod")]
            phrase = [*(replace(word, form=word.form.lower(), head=head) for word in parts), head]
            last = [replace(own["compound:prt"], head=verb)] if "compound:prt" in own else []
            middle = name(verb, "obj") if chance.random() < 0.5 else phrase
            yield [*name(verb, "nsubj"), verb, *middle, *last, Word(".", "PUNCT", "", {}, "punct", verb)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--surface", action="store_true")
    parser.add_argument("--lower", type=int, metavar="N", help="write every Nth sentence in lower case")
    parser.add_argument("--named", action="store_true", help="write short clauses with names in place of the sentences")
    arguments = parser.parse_args()
    sentences = list(read(sys.stdin))
    for words in sentences:
        mend_likenesses(words)
        relabel(words)
        for word in words:
            retag(word)
        if arguments.surface:
            to_surface(words)
    for count, words in enumerate(named_clauses(sentences) if arguments.named else sentences, 1):
        for number, word in enumerate(words, 1):
            form = word.form.lower() if arguments.lower and count % arguments.lower == 0 else word.form
            tags = "|".join(f"{name}={value}" for name, value in word.features.items()) or "_"
            head = words.index(word.head) + 1 if word.head else 0
            print(number, form, "_", word.upos, "_", tags, head, word.dep, "_", "_", sep="\t")
        print()


if __name__ == "__main__":
    main()
