//! What a recording says about itself: its events, and the builds that ran.
//!
//! A file has its events before the records, and its *features* after them. A recording that was written
//! to a pipe has both among its first records.

use std::io::{Cursor, Read};

use byteorder::LittleEndian;
use callsight_binary::hexadecimal;
use hashbrown::HashMap;
use linux_perf_event_reader::{
    AttrFlags, BranchSampleFormat, Endianness, PerfEventAttr, PerfEventType, ReadFormat,
    RecordParseInfo, SampleFormat, SamplingPolicy, SoftwareCounterType,
};

use super::{fields, text, unsupported};
use crate::Error;
use crate::formats::shared::check_metric_count;

const PIPE_HEADER: u64 = 16;
const FILE_HEADER: u64 = 104;
/// The most bytes that may come before the records.
const LONGEST_START: u64 = 64 << 20;
const BUILD_IDS: u64 = 2;
const KERNEL_RELEASE: u64 = 4;
const MACHINE: u64 = 6;
const EVENT_NAMES: u64 = 12;
const FOLDER_FORMAT: u64 = 24;
/// The flag that says that a build ID's length follows its 20 bytes.
const HAS_ID_LENGTH: u32 = 1 << 15;

/// One kind of event that was sampled.
pub struct Event {
    pub name: String,
    pub layout: RecordParseInfo,
    /// The period of each sample, if it does not vary.
    pub period: Option<u64>,
    /// Whether it takes no samples, and is there for the records of processes and mappings.
    pub is_dummy: bool,
}

#[derive(Default)]
pub struct Header {
    pub events: Vec<Event>,
    /// The position in `events` for each id that records carry.
    pub event_of: HashMap<u64, usize>,
    /// By path.
    pub build_ids: HashMap<String, String>,
    pub kernel_release: String,
    /// Such as `x86_64`.
    pub machine: String,
    pub is_piped: bool,
    /// Whether the samples are in other files, as `--threads` leaves them.
    pub is_in_folder: bool,
    /// Whether perf never wrote the end of the file, or that end is lost.
    pub is_unfinished: bool,
}

const DAMAGED: Error = Error::Damaged("the header of this perf recording");

impl Header {
    /// Reads all but the records, and returns those as a stream. `read_from` gives the file from an
    /// offset on. If it cannot, the records have to be held in memory to get at what follows them.
    pub fn read<'a>(
        input: &'a mut dyn Read,
        read_from: impl FnOnce(u64) -> Option<Vec<u8>>,
    ) -> Result<(Self, Box<dyn Read + 'a>), Error> {
        let mut start = Vec::new();
        let mut read_to = |end: u64, start: &mut Vec<u8>| match input
            .take(end.saturating_sub(start.len() as u64))
            .read_to_end(start)?
        {
            _ if (start.len() as u64) < end => Err(DAMAGED),
            _ => Ok(()),
        };
        read_to(PIPE_HEADER, &mut start)?;
        if !start.starts_with(b"PERFILE2") {
            return Err(unsupported(
                "comes from a big-endian machine or a perf from before 2012",
                "",
            ));
        }
        if fields(&start[8..]).word() == Some(PIPE_HEADER) {
            return Ok((Self { is_piped: true, ..Self::default() }, Box::new(input)));
        }
        read_to(FILE_HEADER, &mut start)?;
        let words: Vec<u64> = start.as_chunks().0.iter().copied().map(u64::from_le_bytes).collect();
        let [_, _, event_size, events_at, events_size, data_at, data_size, _, _, features, ..] =
            words[..]
        else {
            return Err(DAMAGED);
        };
        let data_end = data_at
            .checked_add(data_size)
            .filter(|_| (FILE_HEADER..LONGEST_START).contains(&data_at))
            .ok_or(DAMAGED)?;
        read_to(data_at, &mut start)?;

        let mut header = Self::default();
        let events = section(&start, 0, events_at, events_size)
            .filter(|_| (80..=events_size).contains(&event_size))
            .ok_or(DAMAGED)?;
        for event in events.chunks_exact(event_size as usize) {
            let (attributes, ids) = event.split_at(event.len() - 16);
            header.add_event(attributes, listed_section(&start, 0, ids).ok_or(DAMAGED)?)?;
        }
        // perf fills in the size of the records when it ends.
        if data_size == 0 {
            return Ok((Self { is_unfinished: true, ..header }, Box::new(input)));
        }
        let (end, data): (_, Box<dyn Read>) = match read_from(data_end) {
            Some(end) => (end, Box::new(input.take(data_size))),
            None => {
                let mut data = Vec::new();
                input.read_to_end(&mut data)?;
                (
                    data.split_off(data_size.min(data.len() as u64) as usize),
                    Box::new(Cursor::new(data)),
                )
            }
        };
        for (position, feature) in (0..64).filter(|bit| features >> bit & 1 == 1).enumerate() {
            match end.get(16 * position..).and_then(|listed| listed_section(&end, data_end, listed))
            {
                Some(content) => header.add_feature(feature, content)?,
                None => header.is_unfinished = true,
            }
        }
        Ok((header, data))
    }

    /// Adds an event. In a pipe its `ids` are empty, and follow the attributes.
    pub fn add_event(&mut self, mut attributes: &[u8], ids: &[u8]) -> Result<(), Error> {
        let read_format =
            attributes.get(32..).and_then(|rest| fields(rest).word()).ok_or(DAMAGED)?;
        let (mut event, _) =
            PerfEventAttr::parse::<_, LittleEndian>(&mut attributes).map_err(|_| DAMAGED)?;
        // Keep the flags that the library does not know.
        event.read_format = ReadFormat::from_bits_retain(read_format);
        if event.sample_format.contains(SampleFormat::BRANCH_STACK)
            && event.branch_sample_format.contains(BranchSampleFormat::CALL_STACK)
        {
            return Err(unsupported("has LBR stacks", ""));
        }
        let ids = if self.is_piped { attributes } else { ids };
        self.event_of.extend(
            ids.as_chunks().0.iter().map(|&id| (u64::from_le_bytes(id), self.events.len())),
        );
        self.events.push(Event {
            name: usual_name(&event),
            layout: RecordParseInfo::new(&event, Endianness::LittleEndian),
            period: if let SamplingPolicy::Period(period) = event.sampling_policy {
                Some(period.get())
            } else {
                None
            },
            is_dummy: matches!(
                event.type_,
                PerfEventType::Software(
                    SoftwareCounterType::Dummy | SoftwareCounterType::BpfOutput
                )
            ),
        });
        check_metric_count(self.events.len())
    }

    pub fn add_feature(&mut self, feature: u64, content: &[u8]) -> Result<(), Error> {
        let string = || content.get(4..).map(text);
        let read = match feature {
            BUILD_IDS => self.add_build_ids(content),
            KERNEL_RELEASE => string().map(|release| self.kernel_release = release),
            MACHINE => string().map(|machine| self.machine = machine),
            EVENT_NAMES => self.add_names(content),
            _ => Some(()),
        };
        self.is_in_folder |= feature == FOLDER_FORMAT;
        read.ok_or(DAMAGED)
    }

    fn add_build_ids(&mut self, content: &[u8]) -> Option<()> {
        let mut records = fields(content);
        while !records.rest.is_empty() {
            let (_kind, flags_and_size) = (records.u32()?, records.u32()?);
            self.add_build_id(
                flags_and_size,
                records.bytes(u64::from(flags_and_size >> 16).checked_sub(8)?)?,
            )?;
        }
        Some(())
    }

    /// Reads a record of a process id, 24 bytes for the build ID, and a path.
    pub fn add_build_id(&mut self, flags: u32, record: &[u8]) -> Option<()> {
        let (id, path) = record.get(4..)?.split_at_checked(24)?;
        let length = if flags & HAS_ID_LENGTH != 0 { id[20].min(20) } else { 20 };
        let id = &id[..length.into()];
        self.build_ids
            .extend(id.iter().any(|&byte| byte != 0).then(|| (text(path), hexadecimal(id))));
        Some(())
    }

    fn add_names(&mut self, content: &[u8]) -> Option<()> {
        let mut list = fields(content);
        let (count, size) = (list.u32()?, list.u32()?);
        for event in self.events.iter_mut().take(count as usize) {
            let (_attributes, ids, length) = (list.bytes(size.into())?, list.u32()?, list.u32()?);
            event.name = text(list.bytes(length.into())?);
            list.bytes(8 * u64::from(ids))?;
        }
        Some(())
    }
}

/// The section whose offset and size are `listed`. `bytes` is the file from the offset `base` on.
fn listed_section<'a>(bytes: &'a [u8], base: u64, listed: &[u8]) -> Option<&'a [u8]> {
    let mut listed = fields(listed);
    section(bytes, base, listed.word()?, listed.word()?)
}

fn section(bytes: &[u8], base: u64, offset: u64, size: u64) -> Option<&[u8]> {
    let mut file = fields(bytes);
    if size == 0 {
        Some(&[])
    } else {
        file.bytes(offset.checked_sub(base)?).and_then(|_| file.bytes(size))
    }
}

/// What perf calls an event, for a recording that ends before the names.
fn usual_name(event: &PerfEventAttr) -> String {
    let hyphenated = |words: String| {
        let part = |letter: char| {
            letter.is_uppercase().then_some('-').into_iter().chain([letter.to_ascii_lowercase()])
        };
        words.chars().flat_map(part).skip(1).collect()
    };
    let name: String = match event.type_ {
        PerfEventType::Hardware(counter, _) => {
            hyphenated(format!("{counter:?}").replace("Cpu", ""))
        }
        PerfEventType::Software(counter) => hyphenated(format!("{counter:?}")),
        PerfEventType::Tracepoint(number) => format!("tracepoint {number}"),
        PerfEventType::DynamicPmu(unit, number, ..) => format!("event {number:#x} of unit {unit}"),
        other => format!("{other:?}"),
    };
    name + if event.flags.contains(AttrFlags::EXCLUDE_KERNEL) { ":u" } else { "" }
}
