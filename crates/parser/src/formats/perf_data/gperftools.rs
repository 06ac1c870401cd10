//! The CPU profiles of gperftools. Like perf.data, they hold addresses and the mappings that those lie in.
//!
//! The file is machine words: a header, then a count, a depth and the addresses for each stack, then an end
//! mark. The text of `/proc/self/maps` follows.

use std::io::{BufReader, ErrorKind, Read};

use bstr::ByteSlice;
use callsight_binary::Layout;
use callsight_profile::{
    Evidence, FunctionId, Limit, Metric, Problem, Profile, ScaledMetric, StacksBuilder,
};
use hashbrown::HashMap;
use typed_arena::Arena;

use super::header::Header;
use super::maps::{Mapping, Maps};
use super::modules::{Kind, Modules};
use super::{Files, Recording, names};
use crate::Error;
use crate::formats::source_of;
use crate::gmon::Options;
use crate::io::Lines;

const DAMAGED: Error = Error::Damaged("this gperftools profile");

/// The layout of the machine that wrote `head`, if that is such a profile.
pub fn layout(head: &[u8]) -> Option<Layout> {
    Layout::ALL.into_iter().find(|layout| {
        let mut header = layout.reader(head);
        matches!(
            [(); 5].map(|()| header.word()),
            [Some(0), Some(3), Some(0), Some(1..=10_000_000), Some(0)]
        )
    })
}

pub fn read(
    input: &mut dyn Read,
    layout: Layout,
    files: &dyn Files,
    options: Options,
) -> Result<Recording, Error> {
    let mut input = BufReader::new(input);
    let mut word = || {
        let bytes = &mut [0; 8][..layout.word];
        input.read_exact(bytes).map(|()| layout.number(bytes)).map_err(|error| {
            if error.kind() == ErrorKind::UnexpectedEof { DAMAGED } else { error.into() }
        })
    };
    let [_, _, _, period, _] = [word()?, word()?, word()?, word()?, word()?];
    let (mut draft, mut addresses, mut positions) =
        (StacksBuilder::new(1), Vec::new(), HashMap::new());
    let (thread, mut stack) = (draft.thread("")?, Vec::new());
    while let (count @ 1.., depth) = (word()?, word()?) {
        if depth > Limit::DEPTH as u64 {
            return Err(DAMAGED);
        }
        stack.clear();
        for position in 0..depth {
            // A caller's address is where its call returns to.
            stack.push(word()?.saturating_sub(u64::from(position > 0)));
        }
        let mut at = thread;
        for &address in stack.iter().rev() {
            let position = *positions.entry(address).or_insert_with(|| {
                addresses.push(address);
                addresses.len() as u32 - 1
            });
            at = draft.child(at, FunctionId(position))?;
        }
        draft.add(at, 0, count as f64 * period as f64);
    }
    word()?;

    let (contents, mut maps, mut lines) = (Arena::new(), Maps::default(), Lines::new(input));
    let mut modules = Modules::new(files, &contents, options);
    while let Some(line) = lines.next()? {
        let Some((mapping, inode, path)) = mapping(&line.to_str_lossy()) else { continue };
        let module = modules.position(path, None, Kind::File);
        let known = &mut modules.all[module as usize];
        (known.inode, known.code_offset) = (Some(inode), mapping.offset);
        maps.insert(Mapping { module, ..mapping });
    }
    let locations: Vec<_> = addresses.into_iter().map(|address| maps.locate(address)).collect();
    let names::Named { functions, stacks, code } = names::name(
        &draft.finish()?,
        &locations,
        &modules,
        &Header::default(),
        "Record again after each build.",
    )?;
    let mut profile =
        Profile::new(source_of("gperftools"), Vec::new(), functions, Evidence::Stacks(stacks));
    ScaledMetric::apply(
        vec![ScaledMetric { metric: Metric::time(Some(period as f64)), per_unit: 1e6 }],
        &mut profile,
    );
    profile.code = code.into();
    if modules.all.is_empty() {
        profile.problems.push(Problem::EndsEarly("The list of libraries at its end is missing, so nothing can be named. Copy or record it again.".into()));
    }
    Ok(modules.into_recording(profile))
}

/// Parses a mapping of code: `561a3ae9c000-561a3ae9d000 r-xp 00001000 00:00 10019774    /opt/painter`.
fn mapping(line: &str) -> Option<(Mapping, u64, String)> {
    let [range, access, offset, _, inode, path] =
        line.trim().splitn(6, ' ').collect::<Vec<_>>()[..]
    else {
        return None;
    };
    let number = |text| u64::from_str_radix(text, 16).ok();
    let (start, end) = range.split_once('-').filter(|_| access.contains('x'))?;
    Some((
        Mapping { start: number(start)?, end: number(end)?, module: 0, offset: number(offset)? },
        inode.parse().ok()?,
        path.trim().to_owned(),
    ))
}
