//! Takes the records of a recording one by one, and makes its profile.

use byteorder::LittleEndian;
use callsight_profile::{Evidence, Problem, Profile, ScaledMetric};
use hashbrown::HashMap;
use linux_perf_event_reader::{
    CpuMode, RawData, RawEventRecord, RecordType, SampleFormat, get_record_id, get_record_timestamp,
};

use super::header::Header;
use super::modules::Modules;
use super::order::{Order, Timed};
use super::processes::Processes;
use super::records::{DAMAGED, FINISHED_ROUND, Record};
use super::sample::Sample;
use super::stacks::{Address, Draft, Space};
use super::unwinding::Unwinding;
use super::{Recording, fields, names, unsupported};
use crate::Error;
use crate::formats::perf::events::Events;

/// The kinds of record that the library has no name for.
const DEFERRED_CHAIN: u32 = 22;
const EVENT: u32 = 64;
const BUILD_ID: u32 = 67;
const HARDWARE_TRACE: u32 = 70;
const FEATURE: u32 = 80;
/// The flag of a mapping that has a build ID, whose length is at this offset.
const HAS_BUILD_ID: (u16, usize) = (1 << 14, 32);
/// In a chain, a number from this one up says whose addresses follow.
const FIRST_MARKER: u64 = -4095_i64 as u64;
const KERNEL_MARKER: u64 = -128_i64 as u64;
const USER_MARKER: u64 = -512_i64 as u64;
/// A few stacks are always deeper than their copy.
const NOTABLE_CUT_SHORT: f64 = 0.1;

pub struct Recorder<'a> {
    header: Header,
    modules: Modules<'a>,
    order: Order,
    processes: Processes,
    unwinding: Unwinding,
    draft: Draft,
    events: Events,
    samples: u64,
    /// The kernel reports lost samples as it goes, and newer versions of perf count them again at the end.
    lost: [u64; 2],
    /// The last value of each counter that is read with the samples.
    counters: HashMap<u64, u64>,
    /// Whether samples have come since the last round ended, once one has.
    is_in_round: Option<bool>,
    has_clock: bool,
    stack: Vec<Address>,
}

impl<'a> Recorder<'a> {
    pub fn new(header: Header, modules: Modules<'a>) -> Self {
        let (
            order,
            processes,
            unwinding,
            events,
            samples,
            lost,
            counters,
            is_in_round,
            has_clock,
            stack,
        ) = Default::default();
        Self {
            header,
            modules,
            order,
            processes,
            unwinding,
            draft: Draft::new(),
            events,
            samples,
            lost,
            counters,
            is_in_round,
            has_clock,
            stack,
        }
    }

    /// A pipe has no mark at its end, but perf stops only at the end of a round.
    pub fn seems_whole(&self) -> bool {
        !self.header.is_piped || self.is_in_round != Some(true)
    }

    #[inline(never)]
    pub fn take(&mut self, record: Record) -> Result<(), Error> {
        let mut body = fields(record.body());
        match record.kind {
            EVENT => self.header.add_event(body.rest, &[]),
            FEATURE => self.header.add_feature(body.word().ok_or(DAMAGED)?, body.rest),
            BUILD_ID => self.header.add_build_id(record.flags.into(), body.rest).ok_or(DAMAGED),
            HARDWARE_TRACE => Err(match body.u32() {
                Some(1) => unsupported("is an Intel PT trace", "--itrace=i100usg "),
                _ => unsupported(
                    "is a hardware trace, such as Intel BTS, CoreSight or Arm SPE",
                    "--itrace=i100usg ",
                ),
            }),
            DEFERRED_CHAIN => Err(unsupported("has deferred call chains", "")),
            FINISHED_ROUND => {
                self.is_in_round = Some(false);
                let ready = self.order.end_round();
                self.apply_all(ready)
            }
            kind if kind > EVENT => Ok(()),
            _ => self.take_timed(record),
        }
    }

    /// Takes a record from the kernel.
    fn take_timed(&mut self, record: Record) -> Result<(), Error> {
        let (kind, data, events) =
            (RecordType(record.kind), RawData::Single(record.body()), &self.header.events);
        let id_layout = &events.first().ok_or(DAMAGED)?.layout.id_parse_info;
        let id = (events.len() > 1)
            .then(|| get_record_id::<LittleEndian>(kind, data, id_layout))
            .flatten();
        let event = id.and_then(|id| self.header.event_of.get(&id)).map_or(0, |&event| event);
        if let (Some(is_in_round), RecordType::SAMPLE, false) =
            (&mut self.is_in_round, kind, record.was_packed)
        {
            *is_in_round = true;
        }
        match get_record_timestamp::<LittleEndian>(kind, data, &events[event].layout) {
            // What perf itself writes about the processes that are already running has no time.
            None | Some(0) => self.apply((0, event, record)),
            Some(time) => {
                let ready = self.order.push((time, event, record));
                self.apply_all(ready)
            }
        }
    }

    fn apply_all(&mut self, records: Vec<Timed>) -> Result<(), Error> {
        records.into_iter().try_for_each(|timed| self.apply(timed))
    }

    #[inline(never)]
    fn apply(&mut self, (time, event, record): Timed) -> Result<(), Error> {
        let (kind, body, flags) = (RecordType(record.kind), record.body(), record.flags);
        let mut lose = |position: usize, offset: usize| {
            let count = body.get(offset..).and_then(|rest| fields(rest).word()).ok_or(DAMAGED)?;
            self.lost[position] = self.lost[position].saturating_add(count);
            Ok(())
        };
        match kind {
            RecordType::SAMPLE => self.add_sample(time, event, &record),
            RecordType::LOST => lose(0, 8),
            RecordType::LOST_SAMPLES => lose(1, 0),
            // The library would panic.
            RecordType::MMAP2
                if flags & HAS_BUILD_ID.0 != 0 && body.get(HAS_BUILD_ID.1) > Some(&20) =>
            {
                Err(DAMAGED)
            }
            RecordType::MMAP | RecordType::MMAP2 | RecordType::COMM | RecordType::FORK => {
                let parsed =
                    RawEventRecord::new(kind, flags, body.into(), self.header.events[event].layout)
                        .parse();
                self.processes.apply(parsed.map_err(|_| DAMAGED)?, flags, &mut self.modules);
                Ok(())
            }
            _ => Ok(()),
        }
    }

    fn add_sample(&mut self, time: u64, event: usize, record: &Record) -> Result<(), Error> {
        let events = &self.header.events;
        if self.samples == 0 {
            // The metrics follow the order in which the user named the events.
            events
                .iter()
                .filter(|event| !event.is_dummy)
                .try_for_each(|event| self.events.add(event.name.as_bytes(), true).map(drop))?;
        }
        let sample = Sample::parse(record.body(), &events[event].layout).ok_or(DAMAGED)?;
        self.find_stack(&sample, event, CpuMode::from_misc(record.flags))?;
        let place = self.draft.place(
            (sample.process, sample.thread),
            &self.stack,
            &self.processes,
            &mut self.modules,
        )?;
        self.has_clock |= time != 0;
        let time = if self.has_clock { time as f64 / 1e9 } else { self.samples as f64 };
        self.samples += 1;

        let mut add = |event: usize, period: Option<u64>| {
            let event = &self.header.events[event];
            let counted = self.events.count_sample(
                event.name.as_bytes(),
                period.or(event.period).or(Some(1)),
                time,
            )?;
            self.draft.add(place, counted);
            Ok(())
        };
        if sample.counters.is_empty() {
            return add(event, sample.period);
        }
        // With `:S`, one sample says how far each event of a group has come since the last.
        sample.counters.iter().try_for_each(|&(value, id)| {
            match value.saturating_sub(self.counters.insert(id, value).unwrap_or(0)) {
                0 => Ok(()),
                period => {
                    add(self.header.event_of.get(&id).map_or(event, |&event| event), Some(period))
                }
            }
        })
    }

    /// Puts the frames of a sample in `stack`, innermost first.
    #[inline]
    fn find_stack(&mut self, sample: &Sample, event: usize, mode: CpuMode) -> Result<(), Error> {
        let sampled = match mode {
            CpuMode::Kernel => Space::Kernel,
            CpuMode::User | CpuMode::Unknown => Space::User,
            _ => Space::Other,
        };
        let (stack, mut space, mut is_calling) = (&mut self.stack, sampled, false);
        stack.clear();
        for &word in sample.chain {
            match u64::from_le_bytes(word) {
                KERNEL_MARKER => (space, is_calling) = (Space::Kernel, false),
                USER_MARKER => (space, is_calling) = (Space::User, false),
                FIRST_MARKER.. => (space, is_calling) = (Space::Other, false),
                address => stack.push((
                    address.wrapping_sub(std::mem::replace(&mut is_calling, true).into()),
                    space,
                )),
            }
        }
        if sample.stack.is_some() && stack.last().is_none_or(|&(_, space)| space != Space::User) {
            let (saved, maps) = (
                self.header.events[event].layout.sample_regs_user,
                self.processes.maps(sample.process),
            );
            self.unwinding.walk(sample, saved, maps, &self.modules, &self.header, |address| {
                stack.push((address, Space::User))
            })?;
        }
        // A precise event knows the instruction better than the registers do, which have moved on.
        match (sample.ip, stack.first_mut()) {
            (Some(ip), Some(innermost)) if innermost.1 == sampled => innermost.0 = ip,
            (Some(ip), _) => stack.insert(0, (ip, sampled)),
            (None, _) => {}
        }
        Ok(())
    }

    pub fn finish(mut self, is_whole: bool) -> Result<Recording, Error> {
        let ready = self.order.finish();
        self.apply_all(ready)?;
        if self.samples == 0 {
            return Err(match (self.header.is_in_folder, is_whole) {
                (true, _) => unsupported("is spread over a folder by --threads", ""),
                (_, true) => Error::Unusable("this perf recording holds no samples. Record a longer run, with `perf record`.".into()),
                (_, false) => Error::Unusable("this perf recording is cut off before its first sample. Stop perf with Ctrl+C, and copy the whole file.".into()),
            });
        }
        let metrics = self.events.metrics();
        let (draft, locations) = self.draft.finish(metrics.len())?;
        let names::Named { functions, mut stacks, code } = names::name(
            &draft,
            &locations,
            &self.modules,
            &self.header,
            "Record to a file and let perf finish it, or add --buildid-mmap.",
        )?;
        stacks.has_clock = self.has_clock;
        let records_callers = self.header.events.iter().any(|event| {
            !event.is_dummy && event.layout.sample_format.contains(SampleFormat::CALLCHAIN)
        });
        let mut profile = Profile::new(
            self.events.source(records_callers),
            Vec::new(),
            functions,
            Evidence::Stacks(stacks),
        );
        profile.code = code.into();
        ScaledMetric::apply(metrics, &mut profile);

        let lost = self.lost[0].max(self.lost[1]);
        profile.problems.extend((lost > 0).then_some(Problem::Lost { lost, kept: self.samples }));
        let cut_short = self.unwinding.cut_short as f64 / self.samples as f64;
        if cut_short >= NOTABLE_CUT_SHORT {
            profile.problems.push(Problem::Missing(format!(
                "{:.0}% of the stacks are deeper than the part that perf copied, so their outer callers are missing and totals \
                 are too low. Record with --call-graph dwarf,65528.",
                cut_short * 100.0
            )));
        }
        Ok(self.modules.into_recording(profile))
    }
}
