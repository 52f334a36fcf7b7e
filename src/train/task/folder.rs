//! A trained model's folder. One rename replaces the model, so an interrupted training leaves the earlier one whole.

use std::fs;
use std::path::{Path, PathBuf};

use crate::engine::Models;
use crate::error::{Error, Result};
use crate::learned::{Description, MODEL_FILE, SYNTAX_PREFIX};
use crate::model::Weights;
use crate::rank::RANKER_FILE;
use crate::syntax::HEAD_FILE;
use crate::train::learner::Learner;

/// A place in which a model may be written.
pub struct Folder(PathBuf);

fn syntax_files(models: &Models) -> impl Iterator<Item = (&'static str, &[u8])> {
    let ranker = models.ranker.as_ref().map(|weights| (RANKER_FILE, weights.bytes()));
    [(HEAD_FILE, models.head.weights.bytes())].into_iter().chain(ranker)
}

/// It follows from the files' content, so a new copy never overwrites the one that the earlier model needs.
pub(super) fn syntax_name(models: &Models) -> String {
    let mut hasher = blake3::Hasher::new();
    syntax_files(models).for_each(|(_, bytes)| _ = hasher.update(bytes));
    format!("{SYNTAX_PREFIX}{:.12}", hasher.finalize().to_hex().as_str())
}

impl Folder {
    /// Fails now, before the training does its work, if nothing can be written there.
    pub fn open(path: &Path) -> Result<Self> {
        if path.join("config.json").exists() {
            return Err(Error::Options(format!("{} holds a pretrained model; give -o another folder", path.display())));
        }
        let nearest = path.ancestors().find(|folder| folder.exists()).unwrap_or(Path::new("."));
        tempfile::tempfile_in(nearest).map_err(|error| Error::output(path.display(), error))?;
        Ok(Self(path.to_owned()))
    }

    pub(super) fn replace(&self, models: &Models, learner: &Learner, description: &Description) -> Result<()> {
        let (file, syntax) = (self.0.join(MODEL_FILE), self.0.join(&description.syntax));
        let earlier = Weights::open(&file).and_then(|weights| Description::read(&weights));
        let copy = || -> std::io::Result<()> {
            fs::create_dir_all(&syntax)?;
            for (name, bytes) in syntax_files(models) {
                let partial = syntax.join(name).with_extension("partial");
                fs::write(&partial, bytes)?;
                fs::rename(partial, syntax.join(name))?;
            }
            Ok(())
        };
        copy().map_err(|error| Error::output(syntax.display(), error))?;
        learner.save(&file, description)?;
        if let Some(earlier) = earlier.ok().filter(|earlier| earlier.syntax != description.syntax) {
            let unused = self.0.join(earlier.syntax);
            // What is left over does no harm.
            _ = ([HEAD_FILE, RANKER_FILE].map(|name| fs::remove_file(unused.join(name))), fs::remove_dir(&unused));
        }
        Ok(())
    }
}
