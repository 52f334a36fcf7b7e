//! Weight files, in the safetensors format.

use std::collections::{BTreeMap, HashMap};
use std::fmt::Display;
use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use burn::tensor::Tensor;
use half::{bf16, f16};
use memmap2::Mmap;
use safetensors::tensor::{Metadata, TensorInfo, TensorView};
use safetensors::{Dtype, SafeTensors};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::layers::floats;
use super::{Compute, Precision};
use crate::error::{Error, Result};

/// The metadata entry in which a trained network describes itself, as JSON.
const DESCRIPTION: &str = "t2t";
/// A file starts with its header's length, as a u64.
const LENGTH_BYTES: usize = 8;

/// A network's source of weights: a file, or the values being trained.
pub trait Parameters {
    /// A vector is a matrix of one row.
    fn matrix(&mut self, name: &str, shape: [usize; 2]) -> Result<Tensor<2>>;

    /// The precision in which to pack matrices for the CPU kernels, or `None` to leave them to burn.
    fn packing(&self) -> Option<Precision>;
}

/// A weight file, or a checkpoint's shards. Only the parts that are read take up memory.
#[derive(Clone)]
pub struct Weights {
    place: String,
    shards: Vec<Shard>,
}

#[derive(Clone)]
struct Shard {
    bytes: Arc<dyn AsRef<[u8]> + Send + Sync>,
    header: Arc<Metadata>,
    data_start: usize,
}

impl Weights {
    #[allow(unsafe_code)]
    pub fn open(path: &Path) -> Result<Self> {
        // SAFETY: the map is read-only, and weight files are replaced by renaming, never rewritten in place.
        let map = File::open(path).and_then(|file| unsafe { Mmap::map(&file) });
        Self::new(path.display(), map.map_err(|error| Error::model(path.display(), error))?)
    }

    pub fn new(place: impl Display, bytes: impl AsRef<[u8]> + Send + Sync + 'static) -> Result<Self> {
        let (header_bytes, header) = SafeTensors::read_metadata(bytes.as_ref()).map_err(|error| {
            let remedy = "delete it and run again to download it afresh, or copy it again";
            Error::model(&place, format!("the weight file is truncated or damaged ({error}); {remedy}"))
        })?;
        let data_start = LENGTH_BYTES + header_bytes;
        let shard = Shard { bytes: Arc::new(bytes), header: Arc::new(header), data_start };
        Ok(Self { place: place.to_string(), shards: vec![shard] })
    }

    pub fn open_shards(paths: &[PathBuf]) -> Result<Self> {
        let files = paths.iter().map(|path| Self::open(path)).collect::<Result<Vec<_>>>()?;
        let place = match paths {
            [path] => Some(path.as_path()),
            _ => paths.first().and_then(|path| path.parent()),
        };
        let place = place.map_or("without shards".to_owned(), |place| place.display().to_string());
        Ok(Self { place, shards: files.into_iter().flat_map(|file| file.shards).collect() })
    }

    fn find(&self, name: &str) -> Option<(&Shard, &TensorInfo)> {
        self.shards.iter().find_map(|shard| Some((shard, shard.header.info(name)?)))
    }

    /// The bytes of a file that is not in shards.
    pub fn bytes(&self) -> &[u8] {
        (*self.shards[0].bytes).as_ref()
    }

    /// Of all the values in a file that is not in shards, in order of name.
    pub fn checksum(&self) -> String {
        let (Shard { header, data_start, .. }, mut hasher) = (&self.shards[0], blake3::Hasher::new());
        for TensorInfo { data_offsets: (start, end), .. } in BTreeMap::from_iter(header.tensors()).into_values() {
            hasher.update(&self.bytes()[data_start + start..data_start + end]);
        }
        hasher.finalize().to_string()
    }

    pub fn error(&self, cause: impl Display) -> Error {
        Error::model(&self.place, cause)
    }

    pub fn contains(&self, name: &str) -> bool {
        self.find(name).is_some()
    }

    /// What [`save_weights`] recorded beside the tensors.
    pub fn description<T: DeserializeOwned>(&self) -> Result<T> {
        let json = self.shards.iter().find_map(|shard| shard.header.metadata().as_ref()?.get(DESCRIPTION));
        let json = json.ok_or_else(|| self.error("not written by `t2t train`; give a folder that it wrote"))?;
        serde_json::from_str(json).map_err(|error| self.error(format!("its description cannot be read: {error}")))
    }

    /// A matrix's rows, left in the file until they are needed.
    pub fn table(&self, name: &str, shape: [usize; 2]) -> Result<Table> {
        // Checkpoints converted from TensorFlow keep its names for a layer norm's parts.
        let old_name = name.replace("Norm.weight", "Norm.gamma").replace("Norm.bias", "Norm.beta");
        let found = self.find(name).or_else(|| self.find(&old_name));
        let (shard, info) =
            found.ok_or_else(|| self.error(format!("it has no tensor {name}; choose another model")))?;
        if info.shape != shape && (shape[0] != 1 || info.shape != shape[1..]) {
            let cause = format!("{name} has the shape {:?}, but its configuration implies {shape:?}", info.shape);
            return Err(self.error(cause));
        }
        if !matches!(info.dtype, Dtype::F32 | Dtype::F16 | Dtype::BF16) {
            return Err(self.error(format!("{name} holds {} values; choose a model in f32, f16 or bf16", info.dtype)));
        }
        let start = shard.data_start + info.data_offsets.0;
        Ok(Table { bytes: shard.bytes.clone(), start, shape, dtype: info.dtype })
    }
}

/// A matrix inside a weight file.
pub struct Table {
    bytes: Arc<dyn AsRef<[u8]> + Send + Sync>,
    start: usize,
    pub shape: [usize; 2],
    dtype: Dtype,
}

impl Table {
    /// The given rows, one after another.
    pub fn rows(&self, rows: impl ExactSizeIterator<Item = usize>) -> Vec<f32> {
        let row_bytes = self.shape[1] * self.dtype.bitsize() / 8;
        let table = &(*self.bytes).as_ref()[self.start..][..self.shape[0] * row_bytes];
        let mut values = Vec::with_capacity(rows.len() * self.shape[1]);
        for row in rows {
            let bytes = &table[row * row_bytes..][..row_bytes];
            match self.dtype {
                Dtype::F16 => values.extend(bytes.as_chunks().0.iter().map(|&x| f16::from_le_bytes(x).to_f32())),
                Dtype::BF16 => values.extend(bytes.as_chunks().0.iter().map(|&x| bf16::from_le_bytes(x).to_f32())),
                _ => values.extend(bytes.as_chunks().0.iter().map(|&x| f32::from_le_bytes(x))),
            }
        }
        values
    }

    /// A checksum of the first rows, which tells two trainings of a network apart.
    pub fn digest(&self) -> String {
        let mut digest = flate2::Crc::new();
        self.rows(0..self.shape[0].min(16)).iter().for_each(|value| digest.update(&value.to_le_bytes()));
        format!("{:08x}", digest.sum())
    }

    pub fn values(&self) -> Vec<f32> {
        self.rows(0..self.shape[0])
    }
}

/// Reads a file's weights onto a device.
#[derive(Clone)]
pub struct Loader<'a> {
    pub weights: &'a Weights,
    pub compute: &'a Compute,
}

impl Parameters for Loader<'_> {
    fn matrix(&mut self, name: &str, shape: [usize; 2]) -> Result<Tensor<2>> {
        Ok(floats(self.weights.table(name, shape)?.values(), shape, self.compute.device()))
    }

    fn packing(&self) -> Option<Precision> {
        self.compute.packing()
    }
}

/// Values as they are saved.
pub fn half_bytes(values: &[f32]) -> Vec<u8> {
    values.iter().flat_map(|&x| f16::from_f32(x).to_le_bytes()).collect()
}

/// Writes named matrices in f16. An existing file is replaced only once the new one is whole.
pub fn save_weights(
    path: &Path,
    matrices: &[(&str, [usize; 2], Vec<f32>)],
    description: &impl Serialize,
) -> Result<()> {
    let write = || -> std::io::Result<()> {
        let bytes: Vec<Vec<u8>> = matrices.iter().map(|(_, _, values)| half_bytes(values)).collect();
        let views = matrices.iter().zip(&bytes).map(|((name, shape, _), bytes)| {
            Ok((*name, TensorView::new(Dtype::F16, shape.to_vec(), bytes).map_err(std::io::Error::other)?))
        });
        let metadata = HashMap::from([(DESCRIPTION.to_owned(), serde_json::to_string(description)?)]);
        let file = safetensors::serialize(views.collect::<std::io::Result<Vec<_>>>()?, Some(metadata));
        let partial = path.with_extension("partial");
        std::fs::write(&partial, file.map_err(std::io::Error::other)?)?;
        std::fs::rename(partial, path)
    };
    write().map_err(|error| Error::output(path.display(), error))
}
