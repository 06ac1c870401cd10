//! What every reader needs to get at its input: gzip, zstd, lines, numbers, tokens and JSON.
//!
//! A reader keeps the body of its main loop in a function that is marked `#[inline(never)]`, for the reason that
//! [`callsight_profile::HotLoop`] gives.

pub(crate) mod json;
mod lines;
mod numbers;
pub(crate) mod packed;
pub(crate) mod tokens;
mod unread;
mod zstd;

pub(crate) use lines::{Lines, line_length};
pub(crate) use numbers::{decimal, leading_digits, short_number, whole_number};
pub(crate) use unread::Unread;
