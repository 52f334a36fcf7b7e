//! The known instances from which labels start.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use super::names::Kind;
use super::sources::{EDGE_COLUMNS, Records};
use crate::error::{Error, Result};

/// Classes, each with any number of instances.
#[derive(Clone, Debug, Default)]
pub struct Seeds(BTreeMap<String, (String, BTreeSet<String>)>);

impl Seeds {
    /// Makes `class` a label, with these among its seeds. Empty names of instances are passed over.
    pub fn add<'a>(&mut self, class: &str, instances: impl IntoIterator<Item = &'a str>) -> Result<(), String> {
        let class = Some(class.trim()).filter(|class| !class.is_empty()).ok_or("a seed needs a class")?;
        let (name, known) = self.0.entry(Kind::Class.key(class)).or_insert_with(|| (class.into(), BTreeSet::new()));
        *name = class.min(name).to_owned();
        known.extend(instances.into_iter().map(str::trim).filter(|name| !name.is_empty()).map(str::to_owned));
        Ok(())
    }

    /// Adds those of a CSV or TSV file with the columns `instance` and `class`. Fails at the first bad row.
    pub fn read(&mut self, path: &Path, encoding: Option<&str>) -> Result<()> {
        let records = Records::open(path, encoding, [EDGE_COLUMNS[0], EDGE_COLUMNS[1]], 2)?;
        let mut is_empty = true;
        records.for_each(&mut Err, |[instance, class]| {
            is_empty = false;
            self.add(class.unwrap_or_default(), instance)
        })?;
        if is_empty { Err(Error::input(path.display(), "it lists no seed")) } else { Ok(()) }
    }

    pub(super) fn classes(&self) -> impl Iterator<Item = (&str, &BTreeSet<String>)> {
        self.0.values().map(|(name, instances)| (name.as_str(), instances))
    }
}
