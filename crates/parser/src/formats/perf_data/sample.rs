//! The fields of a sample, in the order that `perf_event_open(2)` gives. The library's parser mistakes
//! the two forms of counter values for each other, and trusts the length of the chain.

use callsight_binary::Reader;
use linux_perf_event_reader::{
    BranchSampleFormat, ReadFormat, RecordParseInfo, SampleFormat as Has,
};

use super::fields;

/// The `abi` of the registers of a 64-bit process.
const ABI_64: u64 = 2;

#[derive(Default)]
pub struct Sample<'a> {
    pub ip: Option<u64>,
    pub process: i32,
    pub thread: i32,
    pub period: Option<u64>,
    /// The value and the id of each counter that was read with the sample.
    pub counters: Vec<(u64, u64)>,
    /// The addresses that the kernel found, innermost first, with markers between them.
    pub chain: &'a [[u8; 8]],
    /// The registers in user code, in the order of the bits of `sample_regs_user`.
    pub registers: &'a [[u8; 8]],
    /// The top of the stack of the user code, and whether it fills the room that it had.
    pub stack: Option<(&'a [u8], bool)>,
}

impl<'a> Sample<'a> {
    #[inline]
    pub fn parse(body: &'a [u8], layout: &RecordParseInfo) -> Option<Self> {
        let (mut body, mut sample, format) = (fields(body), Self::default(), layout.sample_format);
        let mut field =
            |flag| if format.contains(flag) { body.word().map(Some) } else { Some(None) };
        field(Has::IDENTIFIER)?;
        sample.ip = field(Has::IP)?;
        let ids = field(Has::TID)?.unwrap_or(u64::MAX);
        (sample.process, sample.thread) = (ids as i32, (ids >> 32) as i32);
        for unused in [Has::TIME, Has::ADDR, Has::ID, Has::STREAM_ID, Has::CPU] {
            field(unused)?;
        }
        sample.period = field(Has::PERIOD)?;
        if format.contains(Has::READ) {
            sample.counters = counters(&mut body, layout.read_format)?;
        }
        if format.contains(Has::CALLCHAIN) {
            sample.chain = body.word().and_then(|length| words(&mut body, length))?;
        }
        if !format.contains(Has::REGS_USER | Has::STACK_USER) {
            return Some(sample);
        }
        if format.contains(Has::RAW) {
            body.u32().and_then(|length| body.bytes(length.into()))?;
        }
        if format.contains(Has::BRANCH_STACK) {
            let has_index = layout.branch_sample_format.contains(BranchSampleFormat::HW_INDEX);
            body.word().and_then(|branches| {
                words(&mut body, branches.checked_mul(3)?.checked_add(has_index.into())?)
            })?;
        }
        let abi = body.word()?;
        sample.registers =
            words(&mut body, if abi == 0 { 0 } else { layout.user_regs_count.into() })?;
        let room = body.word().and_then(|size| body.bytes(size))?;
        if !room.is_empty() && abi == ABI_64 {
            let used = fields(room).bytes(body.word()?)?;
            sample.stack = Some((used, used.len() == room.len()));
        }
        Some(sample)
    }
}

#[inline]
fn words<'a>(body: &mut Reader<'a>, count: u64) -> Option<&'a [[u8; 8]]> {
    Some(body.bytes(count.checked_mul(8)?)?.as_chunks().0)
}

fn counters(body: &mut Reader, format: ReadFormat) -> Option<Vec<(u64, u64)>> {
    let times = (format & (ReadFormat::TOTAL_TIME_ENABLED | ReadFormat::TOTAL_TIME_RUNNING))
        .bits()
        .count_ones()
        .into();
    let is_group = format.contains(ReadFormat::GROUP);
    let count = if is_group { body.word()? } else { 1 };
    words(body, if is_group { times } else { 0 })?;
    let counter = |_| {
        let value = body.word()?;
        words(body, if is_group { 0 } else { times })?;
        let id = if format.contains(ReadFormat::ID) { body.word()? } else { 0 };
        words(body, u64::from(format.bits() & HAS_LOST != 0))?;
        Some((value, id))
    };
    (0..count).map(counter).collect()
}

/// The flag in `read_format` for a count of lost samples after each counter. The library does not know it.
const HAS_LOST: u64 = 1 << 4;
