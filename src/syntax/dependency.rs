//! The relations of Universal Dependencies, with the subtypes that extraction tells apart.

use serde::Deserialize;

macro_rules! relations {
    ($($variant:ident $name:literal)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Dep { $($variant),* }

        impl Dep {
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            pub fn name(self) -> &'static str {
                match self { $(Self::$variant => $name),* }
            }
        }
    };
}

relations! {
    Root "root" Nsubj "nsubj" NsubjPass "nsubj:pass" NsubjOuter "nsubj:outer" Csubj "csubj" Obj "obj" Iobj "iobj"
    Ccomp "ccomp" Xcomp "xcomp" Obl "obl" OblAgent "obl:agent" OblUnmarked "obl:unmarked" Vocative "vocative"
    Expl "expl" Dislocated "dislocated" Advcl "advcl" AdvclRelcl "advcl:relcl" Advmod "advmod" Discourse "discourse"
    Aux "aux" AuxPass "aux:pass" Cop "cop" Mark "mark" Nmod "nmod" NmodPoss "nmod:poss" NmodUnmarked "nmod:unmarked"
    NmodDesc "nmod:desc" Appos "appos" Nummod "nummod" Acl "acl" AclRelcl "acl:relcl" Amod "amod" Det "det" Clf "clf"
    Case "case" Conj "conj" Cc "cc" CcPreconj "cc:preconj" Fixed "fixed" Flat "flat" Compound "compound"
    CompoundPrt "compound:prt" List "list" Parataxis "parataxis" Orphan "orphan" Goeswith "goeswith"
    Reparandum "reparandum" Punct "punct" Unspecified "dep" OblArg "obl:arg" DetPoss "det:poss"
}

impl Dep {
    pub(super) fn exactly(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|dep| dep.name() == name)
    }

    /// A subtype that is not listed counts as its universal relation.
    pub fn named(name: &str) -> Option<Self> {
        Self::exactly(name).or_else(|| Self::exactly(name.split_once(':')?.0))
    }

    /// The name without a subtype.
    pub fn universal(self) -> &'static str {
        self.name().split_once(':').map_or(self.name(), |(universal, _)| universal)
    }
}

/// A set of relations, written as their names with spaces between.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(try_from = "String")]
pub struct Deps(u64);

pub const SUBJECTS: Deps = Deps::of(&[Dep::Nsubj, Dep::NsubjPass, Dep::NsubjOuter, Dep::Csubj]);
pub const OBLIQUES: Deps = Deps::of(&[Dep::Obl, Dep::OblAgent, Dep::OblUnmarked]);
pub const COMPLEMENTS: Deps = OBLIQUES.with(Deps::of(&[Dep::Obj, Dep::Iobj, Dep::Xcomp, Dep::Ccomp]));
pub const AUXILIARIES: Deps = Deps::of(&[Dep::Aux, Dep::AuxPass, Dep::Cop]);
pub const MARKERS: Deps = Deps::of(&[Dep::Case, Dep::Mark]);

impl Deps {
    pub const fn of(deps: &[Dep]) -> Self {
        match deps {
            [] => Self(0),
            [first, rest @ ..] => Self(1 << *first as u8 | Self::of(rest).0),
        }
    }

    pub const fn with(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    pub fn has(self, dep: Dep) -> bool {
        self.0 >> dep as u8 & 1 == 1
    }
}

impl From<Dep> for Deps {
    fn from(dep: Dep) -> Self {
        Self(1 << dep as u8)
    }
}

impl<const COUNT: usize> From<[Dep; COUNT]> for Deps {
    fn from(deps: [Dep; COUNT]) -> Self {
        Self::of(&deps)
    }
}

impl TryFrom<String> for Deps {
    type Error = String;

    fn try_from(names: String) -> Result<Self, String> {
        names.split_whitespace().try_fold(Self::default(), |deps, name| {
            Ok(deps.with(Dep::exactly(name).ok_or_else(|| format!("unknown relation `{name}`"))?.into()))
        })
    }
}
