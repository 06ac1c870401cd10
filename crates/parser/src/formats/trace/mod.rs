//! Trace Event JSON, which Chrome, Node.js, clang's `-ftime-trace` and many tracing libraries write.
//!
//! The spans of all threads make one profile. Each recording of V8's sampler in the trace makes another.

mod spans;

use callsight_profile::{FunctionsBuilder, Interner, Limit, Problem, Profile};
use hashbrown::HashMap;

use self::spans::{Mark, Thread};
use super::cpuprofile;
use crate::Error;
use crate::io::Lines;
use crate::io::json::{Json, Step, Stop};

#[derive(Default)]
struct Trace {
    functions: FunctionsBuilder,
    /// The process and thread of each of `threads`. Either can be a number or a string.
    keys: Interner,
    threads: Vec<Thread>,
    process_names: HashMap<Vec<u8>, Vec<u8>>,
    /// V8's recordings, each with its thread and the fields that its events carry.
    recordings: Vec<(u32, Vec<u8>)>,
    recording_keys: Interner,
    events: usize,
    event: Event,
}

/// The event being read. Its keys come in any order, so nothing can be acted on before its end.
#[derive(Default)]
struct Event {
    name: Vec<u8>,
    process: Vec<u8>,
    thread: Vec<u8>,
    id: Vec<u8>,
    named: Vec<u8>,
    profile_fields: Vec<u8>,
}

pub(super) fn read(json: &mut Json) -> Result<Vec<Profile>, Error> {
    let mut trace = Trace::default();
    let is_list = matches!(json.peek(), Ok(b'['));
    let mut is_within_event = false;
    let mut events = |json: &mut Json| {
        json.list(|json| {
            // A writer that may be killed at any time need not close the list, and can leave a comma before its end.
            if json.peek()? == b']' {
                return Ok(());
            }
            is_within_event = true;
            trace.read_event(json).map(|()| is_within_event = false)
        })
    };
    let outcome = if is_list {
        events(json)
    } else {
        json.object(|json, key| if key == b"traceEvents" { events(json) } else { json.skip() })
    };
    let is_left_open = is_list && !is_within_event && matches!(outcome, Err(Stop::CutOff));
    let problem = if is_left_open { None } else { json.conclude(outcome, "the events")? };
    trace.into_profiles(problem)
}

impl Trace {
    /// Reads an event: `{"name":"paint","ph":"X","pid":1,"tid":2,"ts":17000,"dur":20000,"args":{…}}`.
    #[inline(never)]
    fn read_event(&mut self, json: &mut Json) -> Step {
        let Event { name, process, thread, id, named, profile_fields } = &mut self.event;
        [&mut *name, process, thread, id, named, profile_fields].into_iter().for_each(Vec::clear);
        let (mut phase, mut time, mut duration, mut is_summary) = (None, None, None, false);
        let text = |json: &mut Json, into: &mut Vec<u8>| match json.peek()? {
            b'{' | b'[' => json.skip(),
            _ => json.text().map(|text| into.extend_from_slice(text)),
        };
        json.object(|json, key| match key {
            b"name" => text(json, name),
            b"ph" => json.string().map(|text| phase = text.first().copied()),
            b"pid" => text(json, process),
            b"tid" => text(json, thread),
            b"id" => text(json, id),
            b"ts" if json.peek()? != b'n' => json.number().map(|number| time = Some(number)),
            b"dur" if json.peek()? != b'n' => json.number().map(|number| duration = Some(number)),
            b"args" if json.peek()? == b'{' => json.object(|json, key| match key {
                b"name" => text(json, named),
                // clang adds up each kind of span again, on a thread of its own.
                b"avg ms" => json.skip().map(|()| is_summary = true),
                b"data" if json.peek()? == b'{' => {
                    json.object(|json, key| copy_profile_field(json, key, profile_fields))
                }
                _ => json.skip(),
            }),
            _ => json.skip(),
        })?;
        let mark = match (phase, time) {
            (Some(b'B'), Some(start)) => Some((start, Mark::Begin(self.functions.intern(name)?))),
            (Some(b'E'), Some(end)) => Some((end, Mark::End)),
            (Some(b'X'), Some(start)) if !is_summary => Some((
                start,
                Mark::Whole(self.functions.intern(name)?, duration.unwrap_or(f64::INFINITY)),
            )),
            _ => None,
        };
        Ok(self.add_event(mark, phase == Some(b'M'))?)
    }

    fn add_event(&mut self, mark: Option<(f64, Mark)>, is_metadata: bool) -> Result<(), Limit> {
        let Event { name, process, thread, id, named, profile_fields } = &mut self.event;
        let (process_length, key) = (process.len(), process);
        key.push(b'/');
        id.extend_from_slice(key);
        key.extend_from_slice(thread);
        let position = self.keys.intern(key)?;
        if position as usize == self.threads.len() {
            self.threads.push(Thread::new(&key[..process_length], thread));
        }
        match &name[..] {
            b"thread_name" if is_metadata => self.threads[position as usize].name.clone_from(named),
            b"process_name" if is_metadata => {
                _ = self.process_names.insert(key[..process_length].to_vec(), named.clone())
            }
            b"Profile" | b"ProfileChunk" | b"CpuProfile" if !profile_fields.is_empty() => {
                let recording = self.recording_keys.intern(id)? as usize;
                self.recordings.extend(
                    (recording == self.recordings.len()).then(|| (position, b"{".to_vec())),
                );
                self.recordings[recording].1.extend_from_slice(profile_fields);
            }
            _ => {}
        }
        self.events += usize::from(mark.is_some());
        self.threads[position as usize].marks.extend(mark);
        if self.events > Limit::NODES { Err(Limit::Nodes) } else { Ok(()) }
    }

    fn into_profiles(mut self, problem: Option<Problem>) -> Result<Vec<Profile>, Error> {
        let has_processes =
            self.threads.iter().any(|thread| thread.process != self.threads[0].process);
        for thread in self.threads.iter_mut().filter(|_| has_processes) {
            let process = self.process_names.get(&thread.process).unwrap_or(&thread.process);
            thread.name = [&thread.name[..], b" in ", process].concat().trim_ascii_start().to_vec();
        }
        let mut profiles = Vec::new();
        // A recording that was stopped at once has no tree.
        for (thread, mut fields) in self
            .recordings
            .into_iter()
            .filter(|(_, fields)| memchr::memmem::find(fields, b"\"nodes\"").is_some())
        {
            fields.pop();
            fields.push(b'}');
            let name = &self.threads[thread as usize].name;
            let title = (!name.is_empty()).then(|| String::from_utf8_lossy(name).into_owned());
            let read = cpuprofile::read(&mut Json::new(&mut Lines::new(&fields[..])))?;
            profiles.extend(
                read.into_iter().map(|profile| Profile { title: title.clone(), ..profile }),
            );
            if profiles.len() > Limit::PROFILES {
                return Err(Limit::Profiles.into());
            }
        }
        profiles.sort_by(|a, b| b.total(0).total_cmp(&a.total(0)));
        profiles.extend(spans::profile(self.threads, self.functions)?.map(|spans| Profile {
            title: (!profiles.is_empty()).then(|| "trace events".to_owned()),
            ..spans
        }));
        profiles.iter_mut().for_each(|profile| profile.problems.extend(problem.clone()));
        if profiles.is_empty() {
            return Err(Error::Unusable("this trace has no samples, and no events that begin and end on one thread. Record a CPU profile, \
                such as with `node --cpu-prof`, or open the trace at ui.perfetto.dev.".into()));
        }
        Ok(profiles)
    }
}

/// Appends `"key":value,` if the key is one of a V8 profile. The fields of all its events then make one object.
fn copy_profile_field(json: &mut Json, key: &[u8], fields: &mut Vec<u8>) -> Step {
    if !matches!(key, b"cpuProfile" | b"timeDeltas" | b"startTime" | b"endTime") {
        return json.skip();
    }
    fields.extend([b"\"", key, b"\":"].concat());
    json.copy(fields)?;
    fields.push(b',');
    Ok(())
}
