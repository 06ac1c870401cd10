//! Figures and names as text.

mod escape;
mod scale;

pub use escape::printable;
pub(crate) use escape::{svg_start, text_width, xml};
pub use scale::{Scale, count, counted};
pub(crate) use scale::{percent, percent_range, rough_percent, signed};
