//! The tuned CPU operations, on plain slices. [`layers`](super::layers) puts them in place of burn's own.
//!
//! Each treats every row or sequence on its own, in a fixed order, so no result depends on the batch.

pub mod attention;
mod dense;
mod int8;
pub mod lstm;
mod pairs;
pub mod rows;
#[cfg(target_arch = "x86_64")]
mod x86;

pub use dense::{Activation, Dense};
use rten_simd::{Isa, SimdOp};

/// Runs plain loops compiled for the widest vectors that the processor has. Mark the closure `#[inline(always)]`.
#[inline(always)]
fn vectorised<T>(body: impl FnOnce() -> T) -> T {
    struct Body<F>(F);

    impl<T, F: FnOnce() -> T> SimdOp for Body<F> {
        type Output = T;

        #[inline(always)]
        fn eval<I: Isa>(self, _: I) -> T {
            self.0()
        }
    }
    Body(body).dispatch()
}

#[cfg(test)]
pub(crate) fn random_values(count: usize, seed: u64) -> Vec<f32> {
    let mut random = fastrand::Rng::with_seed(seed);
    (0..count).map(|_| random.f32() * 2.0 - 1.0).collect()
}
