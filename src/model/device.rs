//! Where networks run, in what precision, and how each device likes its batches.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use burn::cubecl::config::cache::CacheConfig;
use burn::cubecl::config::{CubeClRuntimeConfig, RuntimeConfig};
use burn::tensor::{DType, Device, DeviceConfig, FloatDType};

use super::Layout;
use crate::error::{Error, Result};

/// Pieces in a CPU batch: enough sentences to fill the LSTM's products, few enough to stay in the cache.
const CPU_BATCH: usize = 512;
/// Padded pieces in a GPU batch, until the memory runs out.
const GPU_BATCH: usize = 32_768;
/// Starting a GPU takes seconds, in which one CPU thread reads about this much text.
const GPU_BYTES_PER_THREAD: u64 = 1 << 20;
const SHORTEST_STRIDE: usize = 32;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum DeviceChoice {
    /// A real GPU if there is one and the input is large, else the CPU
    #[default]
    Auto,
    Cpu,
    /// The best graphics adapter, even a software renderer
    Gpu,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Precision {
    /// int8 on the CPU; on a GPU, f16 where it is supported
    #[default]
    Auto,
    /// CPU only
    Int8,
    /// GPU only
    F16,
    /// The exact path
    F32,
}

/// A device that is ready for work.
#[derive(Clone, Debug)]
pub struct Compute {
    device: Device,
    is_gpu: bool,
    precision: Precision,
    batch_pieces: Arc<AtomicUsize>,
}

impl Compute {
    /// `bytes_per_thread` is the size of the input over the CPU threads, where the size is known.
    pub fn choose(choice: DeviceChoice, precision: Precision, bytes_per_thread: Option<u64>) -> Result<Self> {
        let is_large = bytes_per_thread.is_some_and(|bytes| bytes >= GPU_BYTES_PER_THREAD);
        let refuse = |cause: &str| Err(Error::Options(cause.to_owned()));
        match (choice, precision) {
            (DeviceChoice::Gpu, Precision::Int8) => refuse("int8 runs on the CPU only; give a GPU f16 or f32"),
            (DeviceChoice::Cpu, Precision::F16) => refuse("f16 runs on a GPU only; give the CPU int8 or f32"),
            (DeviceChoice::Gpu, _) => Self::gpu(open_gpu()?, precision),
            (DeviceChoice::Auto, Precision::F16) => match real_gpu() {
                Some(device) => Self::gpu(device, precision),
                None => refuse("f16 needs a GPU, and none was found; use --precision int8 or f32"),
            },
            (DeviceChoice::Auto, Precision::Auto | Precision::F32) if is_large => {
                real_gpu().map_or_else(|| Ok(Self::cpu(precision)), |device| Self::gpu(device, precision))
            }
            _ => Ok(Self::cpu(precision)),
        }
    }

    pub fn cpu(precision: Precision) -> Self {
        let precision = if precision == Precision::F32 { precision } else { Precision::Int8 };
        Self { device: Device::flex(), is_gpu: false, precision, batch_pieces: Arc::new(CPU_BATCH.into()) }
    }

    fn gpu(mut device: Device, precision: Precision) -> Result<Self> {
        let precision = match (precision, device.supports_dtype(DType::F16)) {
            (Precision::F16, false) => return Err(Error::Device("this GPU has no f16; use --precision f32".into())),
            (Precision::Auto | Precision::F16, true) => Precision::F16,
            _ => Precision::F32,
        };
        let floats = if precision == Precision::F16 { FloatDType::F16 } else { FloatDType::F32 };
        // burn lets a process configure a device once.
        if device.configure(DeviceConfig::default().float_dtype(floats)).is_err()
            && device.settings().float_dtype != floats
        {
            return Err(Error::Device("this process already uses the GPU in another precision".into()));
        }
        Ok(Self { device, is_gpu: true, precision, batch_pieces: Arc::new(GPU_BATCH.into()) })
    }

    /// Sets the most pieces in a batch, which bounds the memory in use. A longer sequence is a batch of its own.
    pub fn with_batch_pieces(self, pieces: usize) -> Self {
        Self { batch_pieces: Arc::new(pieces.into()), ..self }
    }

    pub fn batch_pieces(&self) -> usize {
        self.batch_pieces.load(Ordering::Relaxed)
    }

    /// How many sentences a thread should take at a time: a few batches, to be sorted by length.
    pub fn chunk_sentences(&self) -> usize {
        self.batch_pieces().div_ceil(12)
    }

    pub fn device(&self) -> &Device {
        &self.device
    }

    pub fn is_gpu(&self) -> bool {
        self.is_gpu
    }

    pub fn precision(&self) -> Precision {
        self.precision
    }

    pub(super) fn packing(&self) -> Option<Precision> {
        (!self.is_gpu).then_some(self.precision)
    }

    /// The rows that a sequence takes up. A GPU sees few lengths, so that it compiles and tunes few kernels.
    fn stride(&self, length: usize) -> usize {
        if self.is_gpu { length.next_power_of_two().max(SHORTEST_STRIDE) } else { length }
    }

    pub(super) fn layout(&self, mut lengths: Vec<usize>) -> Layout {
        if !self.is_gpu {
            return Layout::packed(lengths);
        }
        let stride = self.stride(lengths.iter().copied().max().unwrap_or(0));
        // Likewise few counts: a full batch, an eighth of one, and so on.
        let counts = std::iter::successors(Some(self.batch_pieces() / stride), |count| Some(count / 8));
        let count = counts.take_while(|&count| count >= lengths.len().max(1)).last();
        lengths.resize(count.unwrap_or(lengths.len()), 0);
        Layout::padded(lengths, stride)
    }

    /// Runs `work` on batches of items of similar length, and returns its results in the items' order.
    ///
    /// A batch that fails on a GPU, as it does when memory runs out, is tried again in halves.
    pub fn in_batches<'a, T, R>(
        &self,
        items: &'a [T],
        length: impl Fn(&T) -> usize,
        work: impl Fn(&[&'a T]) -> Result<Vec<R>>,
    ) -> Result<Vec<R>> {
        let mut order: Vec<(usize, usize)> = items.iter().map(|item| self.stride(length(item))).zip(0..).collect();
        order.sort_unstable();
        let (mut waiting, mut results) = (order.as_slice(), Vec::with_capacity(items.len()));
        while let Some(&(first_stride, _)) = waiting.first() {
            let (budget, mut pieces) = (self.batch_pieces(), 0);
            let fitting = waiting.iter().take_while(|&&(stride, _)| {
                pieces += stride;
                pieces <= budget && (!self.is_gpu || stride == first_stride)
            });
            let (batch, rest) = waiting.split_at(fitting.count().max(1));
            let members: Vec<&T> = batch.iter().map(|&(_, index)| &items[index]).collect();
            match self.attempt(|| work(&members)) {
                Ok(done) => {
                    results.extend(batch.iter().map(|&(_, index)| index).zip(done));
                    waiting = rest;
                }
                Err(Error::Device(_)) if budget > first_stride => {
                    self.batch_pieces.fetch_min(budget / 2, Ordering::Relaxed);
                    self.device.memory_cleanup();
                }
                Err(error) => return Err(error),
            }
        }
        results.sort_by_key(|&(index, _)| index);
        Ok(results.into_iter().map(|(_, result)| result).collect())
    }

    /// burn reports some failures of a GPU by panicking.
    fn attempt<R>(&self, work: impl FnOnce() -> Result<R>) -> Result<R> {
        if !self.is_gpu {
            return work();
        }
        catch_unwind(AssertUnwindSafe(work))
            .unwrap_or_else(|_| Err(Error::Device("the GPU failed; run with --device cpu".into())))
    }
}

fn open_gpu() -> Result<Device> {
    // By default the tuning results would go into any Cargo project that the user happens to be in.
    let mut config = CubeClRuntimeConfig::default().override_from_env();
    config.environment.path = CacheConfig::Global;
    CubeClRuntimeConfig::try_set(config);

    #[cfg(feature = "cuda")]
    let opened = catch_unwind(|| Device::cuda(0).sync().map(|()| Device::cuda(0)))
        .map_err(|_| "CUDA did not start".to_owned())
        .and_then(|device| device.map_err(|error| error.to_string()));
    #[cfg(not(feature = "cuda"))]
    let opened = Device::wgpu_options().init();
    opened.map_err(|error| {
        Error::Device(format!("no GPU can be used ({error}); install its driver, or use --device cpu"))
    })
}

/// Without a card, wgpu falls back on a software renderer, which is far slower than the CPU path.
fn real_gpu() -> Option<Device> {
    open_gpu().ok().filter(|device| device.identity().is_some_and(|identity| identity.physical.is_some()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_batch_that_fails_shrinks_and_nothing_is_lost() {
        let compute = Compute::cpu(Precision::Auto).with_batch_pieces(64);
        let lengths = [9, 3, 7, 1, 8, 2];
        let with_room = |room: usize| {
            compute.in_batches(
                &lengths,
                |&length| length,
                |batch| {
                    let fits = batch.iter().copied().sum::<usize>() <= room;
                    fits.then(|| batch.iter().map(|&&length| length * 10).collect()).ok_or(Error::Device("full".into()))
                },
            )
        };
        assert_eq!(with_room(10).unwrap(), [90, 30, 70, 10, 80, 20]);
        assert_eq!(compute.batch_pieces(), 8);
        assert!(with_room(5).is_err());
    }
}
