//! What is known of a word, as a set that the grammar can test in one operation.

use std::ops::{BitOr, BitOrAssign};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, serde::Serialize, serde::Deserialize)]
pub struct Traits(u128);

macro_rules! traits {
    ($($constant:ident $name:literal)*) => {
        #[allow(non_camel_case_types, clippy::upper_case_acronyms)]
        enum Bit { $($constant),* }

        impl Traits {
            $(pub const $constant: Self = Self(1 << Bit::$constant as u8);)*
            const NAMES: &[&str] = &[$($name),*];
        }
    };
}

traits! {
    // The head's tags: universal word classes, and the features that tell clauses and pronouns apart.
    ADJ "ADJ" ADP "ADP" ADV "ADV" AUX "AUX" CCONJ "CCONJ" DET "DET" INTJ "INTJ" NOUN "NOUN" NUM "NUM" PART "PART"
    PRON "PRON" PROPN "PROPN" PUNCT "PUNCT" SCONJ "SCONJ" SYM "SYM" VERB "VERB" X "X"
    FINITE "VerbForm=Fin" INFINITIVE "VerbForm=Inf" PARTICIPLE "VerbForm=Part" GERUND "VerbForm=Ger"
    PAST "Tense=Past" IMPERATIVE "Mood=Imp" PLURAL "Number=Plur" RELATIVE "PronType=Rel" INTERROGATIVE "PronType=Int"
    COMPARATIVE "Degree=Cmp" SUPERLATIVE "Degree=Sup" QUOTATIVE "Evident=Nfh" HYPOTHETICAL "Mood=Cnd"

    // The lists of `prompts/en/words.toml`, which explains each.
    NEGATOR "negator" NEGATIVE "negative" RESTRICTOR "restrictor" CONNECTIVE "connective" POSSIBILITY "possibility"
    HEARSAY "hearsay" REPORTING "reporting" DENYING "denying" FACTIVE "factive" CONDITIONAL "conditional"
    ASKING "asking" FACTUAL "factual" REMARKING "remarking" PLACING "placing" DEPICTING "depicting" CIRCUMSTANCE "circumstance" CAUSING "causing" DISJUNCTION "disjunction" COLLECTIVE "collective"
    QUANTITY "quantity" GENITIVE "genitive" LIGHT_VERB "light_verb" LIGHT_OBJECT "light_object" VAGUE "vague"
    ROLE "role" HONORIFIC "honorific" WEATHER "weather" RELATIVE_WORD "relative_word" INDEFINITE "indefinite"
    EXEMPLIFYING "exemplifying" LIKENING "likening" TIME "time" PERSONAL "personal" MALE "male" FEMALE "female"
    NEUTER "neuter" SEVERAL "several" COMPANY_SUFFIX "company_suffix" ORGANISATION "organisation" AGENTIVE "agentive"
    CONTINUING "continuing" IDIOMATIC "idiomatic" PREPOSITIONAL "prepositional" GOAL "goal" ABSTRACT "abstract"
    REFLEXIVE "reflexive" DEICTIC "deictic" BELIEVING "believing" RESULTING "resulting" REJECTING "rejecting" LOCATING "locating" UNREAL "unreal" ABILITY "ability" BOUND_OBJECT "bound_object" THING_RELATIVE "thing_relative" CONTRASTING "contrasting"
    // The lists that only `prompts/de/words.toml` has.
    ACCOUNT "account" AMBIGUOUS "ambiguous" SPEAKER "speaker" PERFECT "perfect" CORRECTING "correcting" ADDRESS "address"
    GRAMMATICAL "grammatical" CONTRACTED "contracted" OBLIQUE "oblique"

    // What a word's place in a tree shows. `reading.rs` defines each.
    HAS_SUBJECT "has_subject" HAS_OBJECT "has_object" HAS_CLAUSE "has_clause" HAS_CONTROL "has_control"
    HAS_COMPLEMENT "has_complement" HAS_MARKER "has_marker" HAS_RELATIVE "has_relative" COPULAR "copular"
    RELATIVE_SUBJECT "relative_subject" IMPERSONAL "impersonal" AVERTED "averted" SET_OFF "set_off"
    BRACKETED "bracketed" DESCRIPTIVE "descriptive" PRO_FORM "pro_form" HELD "held" INCOMPLETE "incomplete"
    SEPARABLE "separable" BOUND "bound" FRONTED "fronted" NEGATED "negated" EXAMPLE "example" ASIDE "aside"
    FULL_NAME "full_name" HAS_AUXILIARY "has_auxiliary" HAS_ATTRIBUTE "has_attribute" MAIN "main" UNSPECIFIED "unspecified" PASSIVE "passive" EQUATED "equated" INDIRECT "indirect" ENUMERATED "enumerated"
}

impl Traits {
    pub const NONE: Self = Self(0);
    pub const NOMINAL: Self = Self::NOUN.with(Self::PROPN).with(Self::PRON).with(Self::NUM).with(Self::SYM);
    const WORD_CLASSES: Self = Self((Self::X.0 << 1) - 1);

    pub fn named(name: &str) -> Option<Self> {
        Self::NAMES.iter().position(|known| *known == name).map(|bit| Self(1 << bit))
    }

    /// Reads a tag such as `VERB|Tense=Past`, passing over the features that are not listed.
    pub fn from_tag(tag: &str) -> Self {
        tag.split('|').filter_map(Self::named).fold(Self::NONE, Self::with)
    }

    pub fn names(self) -> impl Iterator<Item = &'static str> {
        Self::NAMES.iter().enumerate().filter(move |(bit, _)| self.0 >> bit & 1 == 1).map(|(_, name)| *name)
    }

    pub fn tag(self) -> String {
        self.names().collect::<Vec<_>>().join("|")
    }

    pub fn word_class(self) -> Self {
        self.only(Self::WORD_CLASSES)
    }

    pub const fn with(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    pub fn without(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }

    pub fn only(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }

    pub fn any(self, of: Self) -> bool {
        self.0 & of.0 != 0
    }

    pub fn all(self, of: Self) -> bool {
        self.0 & of.0 == of.0
    }
}

impl BitOr for Traits {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        self.with(other)
    }
}

impl BitOrAssign for Traits {
    fn bitor_assign(&mut self, other: Self) {
        self.0 |= other.0;
    }
}
