//! Moving values between tensors and plain memory. On the CPU nothing is copied.

use burn::backend::Flex;
use burn::backend::flex::FlexTensor;
use burn::tensor::{Device, Int, Tensor, TensorData};

use crate::error::{Error, Result};

pub fn floats<const D: usize>(values: Vec<f32>, shape: [usize; D], device: &Device) -> Tensor<D> {
    Tensor::from_data(TensorData::new(values, shape), device)
}

pub fn indices<const D: usize>(values: &[usize], shape: [usize; D], device: &Device) -> Tensor<D, Int> {
    Tensor::from_data(TensorData::new(values.iter().map(|&value| value as i32).collect(), shape), device)
}

pub fn pick_rows(matrix: Tensor<2>, rows: &[usize]) -> Tensor<2> {
    let rows = indices(rows, [rows.len()], &matrix.device());
    matrix.select(0, rows)
}

/// Waits for the device, whose failures surface here.
pub fn read_floats<const D: usize>(tensor: Tensor<D>) -> Result<Vec<f32>> {
    tensor.try_into_vec_as().map_err(device_failure)
}

pub fn read_indices<const D: usize>(tensor: Tensor<D, Int>) -> Result<Vec<i32>> {
    tensor.try_into_vec_as().map_err(device_failure)
}

fn device_failure(error: impl std::fmt::Display) -> Error {
    Error::Device(format!("the device failed ({error}); run with --device cpu"))
}

/// A CPU tensor's values, in row-major order, for a kernel.
pub struct Host(FlexTensor);

impl Host {
    /// Only for a tensor that [`Parameters::packing`](crate::model::Parameters::packing) or a packed layout puts on
    /// the CPU.
    pub fn new<const D: usize>(tensor: Tensor<D>) -> Self {
        tensor.try_into_primitive::<Flex>().expect("kernels are only given CPU tensors").into()
    }

    pub fn values(&self) -> &[f32] {
        self.0.as_slice().expect("the tensor is contiguous")
    }

    pub fn into_values(self) -> Vec<f32> {
        self.0.into_data().try_into_vec().expect("CPU tensors hold f32")
    }

    pub fn tensor<const D: usize>(values: Vec<f32>, shape: [usize; D]) -> Tensor<D> {
        Tensor::from_primitive::<Flex>(FlexTensor::from_data(TensorData::new(values, shape)))
    }
}

impl From<FlexTensor> for Host {
    fn from(tensor: FlexTensor) -> Self {
        Self(if tensor.as_slice::<f32>().is_some() { tensor } else { tensor.to_contiguous() })
    }
}
