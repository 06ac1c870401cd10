//! The sizes past which input is refused.

/// A limit that the input passed. Each is set above what real profiles reach.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Limit {
    /// See [`Limit::LINE_BYTES`].
    #[error("a line is longer than the limit of {} MiB", Self::LINE_BYTES >> 20)]
    LineLength,
    /// See [`Limit::DEPTH`].
    #[error("a stack is deeper than the limit of {} frames", Self::DEPTH)]
    Depth,
    /// See [`Limit::NODES`].
    #[error("it has more than the limit of {} call-tree nodes, arcs or lines", Self::NODES)]
    Nodes,
    /// See [`Limit::NAME_BYTES`].
    #[error("its distinct names take more than the limit of {} MiB", Self::NAME_BYTES >> 20)]
    Names,
    /// See [`Limit::DECOMPRESSED_BYTES`].
    #[error("it unpacks to more than the limit of {} GiB", Self::DECOMPRESSED_BYTES >> 30)]
    Decompressed,
    /// See [`Limit::DOCUMENT_BYTES`].
    #[error("this web page or notebook is larger than the limit of {} MiB", Self::DOCUMENT_BYTES >> 20)]
    Document,
    /// See [`Limit::ARCHIVE_BYTES`].
    #[error("this zip file holds more than the limit of {} GiB or {} files", Self::ARCHIVE_BYTES >> 30, Self::ARCHIVE_FILES)]
    Archive,
    /// See [`Limit::PROFILES`].
    #[error("it holds more than the limit of {} reports", Self::PROFILES)]
    Profiles,
}

impl Limit {
    /// Bytes in one line of a text format.
    pub const LINE_BYTES: usize = 64 << 20;
    /// Frames in one stack.
    pub const DEPTH: usize = 1_000_000;
    /// Nodes of a stack tree; also functions, arcs and source lines.
    pub const NODES: usize = 30_000_000;
    /// Bytes of packed costs by line in one metric, which is over [`Limit::NODES`] of them.
    pub const LINE_COST_BYTES: usize = 1 << 30;
    /// Bytes of distinct names.
    pub const NAME_BYTES: usize = 1 << 30;
    /// Bytes in a web page, or in the text of a notebook.
    pub const DOCUMENT_BYTES: usize = 512 << 20;
    /// Bytes that come out of a zip file, or of a packed executable or gmon file.
    pub const ARCHIVE_BYTES: u64 = 2 << 30;
    /// Files in a zip file.
    pub const ARCHIVE_FILES: usize = 100_000;
    /// Bytes that come out of a gzip or zstd file.
    pub const DECOMPRESSED_BYTES: u64 = 16 << 30;
    /// Reports or runs of one kind in a text.
    pub const PROFILES: usize = 10_000;
}
