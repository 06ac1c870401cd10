//! Figures and names as text.

mod axis;
mod escape;
mod scale;

pub use axis::Axis;
pub use escape::printable;
pub(crate) use escape::{svg_start, text_width, xml};
pub use scale::{Scale, count, counted};
pub(crate) use scale::{duration, percent, percent_range, rough_percent, signed};
