//! speedscope's JSON: a shared list of frames, and sampled or evented profiles that refer to it.

mod track;

use callsight_profile::{Cursor, Evidence, FunctionId, Profile, ScaledMetric, StacksBuilder};

use self::track::{Track, TrackReader};
use super::shared::{Place, PlacedFunctions};
use crate::Error;
use crate::formats::source_of;
use crate::io::json::{Json, Step};

pub(super) fn read(json: &mut Json) -> Result<Vec<Profile>, Error> {
    let mut functions = PlacedFunctions::default();
    let (mut frames, mut tracks, mut title) = (Vec::new(), Vec::new(), String::new());
    let outcome = json.object(|json, key| match key {
        b"name" => json.string().map(|name| title = String::from_utf8_lossy(name).into_owned()),
        b"shared" => json.object(|json, key| match key {
            b"frames" => {
                json.list(|json| read_frame(json, &mut functions).map(|id| frames.push(id)))
            }
            _ => json.skip(),
        }),
        b"profiles" => json.list(|json| {
            let mut reader = TrackReader::new()?;
            let outcome = reader.read(json);
            tracks.push(reader.finish()?);
            outcome
        }),
        _ => json.skip(),
    });
    let problem = json.conclude(outcome, "the profiles")?;
    let no_frame = || match problem {
        Some(_) => malformed("it is cut off before the names of its frames"),
        None => malformed("it refers to a frame that it does not list"),
    };
    tracks.retain_mut(|track: &mut Track| {
        !track.draft.parent.is_empty() || track.samples().weight.iter().any(|&weight| weight > 0.0)
    });
    let functions = functions.table.finish();
    let frames_merge = functions.len() < frames.len();
    let mut profiles = Vec::new();
    // The entries that measure the same thing are the threads of one profile.
    while let Some(first) = tracks.first() {
        let (mut metric, has_clock) = (first.metric.clone(), first.draft.has_clock);
        let is_alike = |track: &Track| {
            let (one, other) = (&track.metric.metric, &metric.metric);
            one.name == other.name || one.has_plain_weights && other.has_plain_weights
        };
        let alike: Vec<Track>;
        (alike, tracks) = tracks.into_iter().partition(is_alike);
        let mut stacks = StacksBuilder::new(1);
        for mut track in alike {
            track.convert_to(&mut metric);
            let thread = stacks.thread(&track.name)?;
            let draft = &track.draft;
            let mut copies: Vec<Cursor> = Vec::with_capacity(draft.parent.len());
            for (&parent, frame) in draft.parent.iter().zip(&draft.function) {
                let under = copies.get(parent as usize).copied().unwrap_or(thread);
                let function = *frames.get(frame.index()).ok_or_else(no_frame)?;
                copies.push(if frames_merge {
                    stacks.child(under, function)
                } else {
                    stacks.push(under, function)
                }?);
            }
            let samples = std::mem::take(track.samples());
            let copy = |&node: &u32| copies.get(node as usize).copied().unwrap_or(thread);
            let at: Vec<Cursor> = samples.node.iter().map(copy).collect();
            at.iter().zip(&samples.weight).for_each(|(&at, &weight)| stacks.add(at, 0, weight));
            stacks.keep_samples(thread, at, samples);
        }
        let mut stacks = stacks.finish()?;
        stacks.has_clock = has_clock;
        let evidence = Evidence::Stacks(stacks);
        let mut profile =
            Profile::new(source_of("speedscope"), Vec::new(), functions.clone(), evidence);
        ScaledMetric::apply(vec![metric], &mut profile);
        profile.title = (!title.is_empty()).then(|| title.clone());
        profile.problems.extend(problem.clone());
        profiles.push(profile);
    }
    if profiles.is_empty() { Err(malformed("it holds no stacks")) } else { Ok(profiles) }
}

/// Reads a frame: `{"name":"fib","file":"squares.py","line":5,"col":null}`.
fn read_frame(json: &mut Json, functions: &mut PlacedFunctions) -> Step<FunctionId> {
    let (mut name, mut place, mut line, mut column) = (Vec::new(), Place::default(), 0, None);
    json.object(|json, key| match key {
        b"name" => json.string().map(|text| name = text.to_vec()),
        b"file" => {
            place.file = functions.place(json.string()?)?;
            Ok(())
        }
        b"line" if json.peek()? != b'n' => json.number().map(|number| line = number as u32),
        b"col" if json.peek()? != b'n' => json.number().map(|number| column = Some(number as u32)),
        _ => json.skip(),
    })?;
    // Tell functions apart by line only if there is a column too. py-spy and rbspy give just the
    // line that was running, so they list many frames for one function.
    place.position = column.map_or((0, 0), |column| (line, column));
    Ok(functions.intern(if name.is_empty() { b"(anonymous)" } else { &name }, place)?)
}

fn malformed(cause: &str) -> Error {
    Error::Unusable(format!("this speedscope file cannot be used: {cause}. Export it again."))
}
