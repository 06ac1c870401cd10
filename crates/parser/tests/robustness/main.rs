//! Every fixture, read in awkward pieces and with damage; and input past each limit.

mod finds;
mod fixtures;
mod limits;
mod soundness;
