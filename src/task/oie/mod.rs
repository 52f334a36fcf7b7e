//! Open information extraction: relations in the text's own words.

mod calibration;
mod decode;
mod deepex;
mod doubt;
mod draft;
mod entity;
mod frame;
mod meaning;
mod mentions;
mod render;
mod select;

pub use calibration::calibrate;
pub use decode::{DEFAULT_BEAM, Style, drafts};
pub use deepex::{DEEPEX_BEAM, DEEPEX_TOP_K, deepex_drafts};
pub use draft::{Draft, Term};
pub use entity::Resolver;
pub use meaning::Meaning;
pub use mentions::{Mention, mentions};
pub use render::Renderer;
pub use select::select;
