//! The native half of the Python package. Options cross as JSON, and `t2t/_native.pyi` has the types.
//!
//! No thread that is started here touches the interpreter, so none can hold up its exit.

mod blocking;
mod export;
mod extract;
mod probe;
mod triple;
mod verify;

use std::ffi::OsString;
use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use pyo3::prelude::*;
use serde_json::{Map, Value};
use t2t::Error;

// As in the binary. Python's own allocations do not go through it.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

mod exceptions {
    pyo3::import_exception!(t2t._errors, Error);
    pyo3::import_exception!(t2t._errors, DeviceError);
    pyo3::import_exception!(t2t._errors, InputError);
    pyo3::import_exception!(t2t._errors, ModelError);
    pyo3::import_exception!(t2t._errors, OptionsError);
}

fn exception(error: Error) -> PyErr {
    let message = error.to_string();
    match error {
        Error::Input { place, cause } => exceptions::InputError::new_err((place, cause)),
        Error::Model { .. } => exceptions::ModelError::new_err(message),
        Error::Device(_) => exceptions::DeviceError::new_err(message),
        Error::Options(_) => exceptions::OptionsError::new_err(message),
        Error::Output { .. } => exceptions::Error::new_err(message),
    }
}

fn named(json: &str) -> PyResult<Map<String, Value>> {
    serde_json::from_str(json).map_err(|error| exception(Error::Options(format!("the options are invalid: {error}"))))
}

fn options<T: clap::Args>(json: &str) -> PyResult<T> {
    t2t::request::options(&named(json)?).map_err(exception)
}

#[pyfunction]
fn main(py: Python<'_>, words: Vec<OsString>) -> u8 {
    let status = py.detach(|| t2t::cli::main(words));
    // Rust does this at exit only in a program of its own.
    let _ = std::io::stdout().flush();
    (0..=u8::MAX).find(|&code| ExitCode::from(code) == status).unwrap_or(u8::MAX)
}

#[pyfunction]
fn set_reader_command(program: PathBuf, arguments: Vec<OsString>) {
    t2t::io::set_reader_command(program, arguments);
}

#[pyfunction]
fn serve_reader() {
    t2t::io::serve_reader()
}

#[pymodule]
mod _native {
    #[pymodule_export]
    use super::{
        export::{graph, page, parquet},
        extract::{Extractor, Stream, check_options, is_field},
        main,
        probe::{Probe, Prober, expand},
        serve_reader, set_reader_command,
        triple::Triple,
        verify::Verifier,
    };

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}
