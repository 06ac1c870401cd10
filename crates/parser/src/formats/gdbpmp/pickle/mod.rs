//! The file that `gdbpmp -o` saves: a pickled dictionary of threads, each with its whole tree.

mod values;

use std::io::Read;

use callsight_profile::{Cursor, Limit, Metric, Profile};
use hashbrown::HashMap;

use crate::Error;
use crate::formats::shared::samples::{Callee, Samples, UNKNOWN};
use values::{Class, Fault, Id, Value};

/// The most bytes to read. A larger file would hold more values than [`Limit::NODES`].
const LARGEST_FILE: u64 = 1 << 30;
/// How many fields of an object are searched, so that look-ups stay quick. Both classes have four.
const MOST_FIELDS: usize = 16;
/// Thread names are cut to this length, because one long name could be copied for many threads.
const LONGEST_THREAD_NAME: usize = 256;

/// Whether `head` starts a pickle of protocol 2 to 5.
pub(crate) fn claims(head: &[u8]) -> bool {
    matches!(head, [0x80, 2..=5, ..])
}

pub(crate) fn read(input: &mut dyn Read) -> Result<Vec<Profile>, Error> {
    let mut bytes = Vec::new();
    input.take(LARGEST_FILE).read_to_end(&mut bytes)?;
    let cause = match profile(&bytes) {
        Ok(profile) => return Ok(vec![profile]),
        Err(Fault::Limit(limit)) => return Err(limit.into()),
        Err(Fault::Ends) if bytes.len() as u64 == LARGEST_FILE => return Err(Limit::Nodes.into()),
        Err(Fault::Ends) => "this Python pickle is cut off, and a part of one cannot be read",
        Err(Fault::Foreign) => "this Python pickle is damaged, or is not one that gdbpmp saved",
    };
    Err(Error::Unusable(format!("{cause}. Save the samples again with `gdbpmp.py -o FILE`.")))
}

fn profile(bytes: &[u8]) -> Result<Profile, Fault> {
    let (values, top) = values::read(bytes)?;
    let Value::Dictionary(by_number) = &values[top as usize] else { return Err(Fault::Foreign) };
    let mut walk = Walk {
        values: &values,
        is_visited: vec![false; values.len()],
        names: HashMap::new(),
        samples: Samples::default(),
    };
    let mut threads = Vec::new();
    for &[number, thread] in by_number.as_chunks().0 {
        threads.push((walk.count(number)?, thread));
    }
    threads.sort_unstable();
    for &(number, thread) in &threads {
        walk.add_thread(number, thread)?;
    }
    if threads.is_empty() {
        return Err(Fault::Foreign);
    }
    Ok(walk.samples.into_profile("gdbpmp", Metric::samples())?)
}

/// Walks the unpickled objects, and builds stacks from them.
struct Walk<'a> {
    values: &'a [Value<'a>],
    is_visited: Vec<bool>,
    /// The function of each name already seen, since a pickle can refer to a long name many times.
    names: HashMap<Id, Callee>,
    samples: Samples,
}

impl<'a> Walk<'a> {
    fn add_thread(&mut self, number: u64, thread: Id) -> Result<(), Fault> {
        let [name, root] = self.fields(thread, Class::Thread, ["name", "function"])?;
        let name = self.text(name)?;
        let thread =
            self.samples.thread(&name[..name.len().min(LONGEST_THREAD_NAME)], Some(number))?;
        // The root stands for the thread, and is no frame.
        let mut work: Vec<(Id, Option<Cursor>)> = vec![(root, None)];
        while let Some((object, parent)) = work.pop() {
            let [name, count, callees] =
                self.fields(object, Class::Function, ["name", "count", "subfunctions"])?;
            let at = parent.map_or(Ok(thread), |parent| self.add_frame(name, parent))?;
            self.samples.stacks.add(at, 0, self.count(count)? as f64);
            let is_shared = std::mem::replace(&mut self.is_visited[callees as usize], true);
            let callees = match &self.values[callees as usize] {
                Value::List(callees) if !is_shared || callees.is_empty() => callees,
                _ => return Err(Fault::Foreign),
            };
            work.extend(callees.iter().rev().map(|&callee| (callee, Some(at))));
        }
        Ok(())
    }

    fn add_frame(&mut self, name: Id, parent: Cursor) -> Result<Cursor, Fault> {
        let callee = match self.names.get(&name) {
            Some(&callee) => callee,
            None => self.samples.callee(self.text(name)?)?,
        };
        self.names.insert(name, callee);
        let function = self.samples.function(callee, parent, UNKNOWN)?;
        Ok(self.samples.stacks.child(parent, function)?)
    }

    /// The named fields of an object. Fails if it is visited twice, which cannot happen in a tree.
    fn fields<const N: usize>(
        &mut self,
        object: Id,
        class: Class,
        names: [&str; N],
    ) -> Result<[Id; N], Fault> {
        let is_new = !std::mem::replace(&mut self.is_visited[object as usize], true);
        let fields = match self.values[object as usize] {
            Value::Object(actual, Some(fields)) if is_new && actual == class => fields,
            _ => return Err(Fault::Foreign),
        };

        let Value::Dictionary(pairs) = &self.values[fields as usize] else {
            return Err(Fault::Foreign);
        };
        let mut found = [0; N];
        for (value, name) in found.iter_mut().zip(names) {
            let is_named =
                |pair: &&[Id; 2]| self.text(pair[0]).is_ok_and(|key| key == name.as_bytes());
            *value = pairs
                .as_chunks()
                .0
                .iter()
                .take(MOST_FIELDS)
                .find(is_named)
                .ok_or(Fault::Foreign)?[1];
        }
        Ok(found)
    }

    /// A string; empty for `None`.
    fn text(&self, id: Id) -> Result<&'a [u8], Fault> {
        match self.values[id as usize] {
            Value::Text(text) => Ok(text),
            Value::None => Ok(b""),
            _ => Err(Fault::Foreign),
        }
    }

    fn count(&self, id: Id) -> Result<u64, Fault> {
        match self.values[id as usize] {
            Value::Integer(count) => count.try_into().map_err(|_| Fault::Foreign),
            _ => Err(Fault::Foreign),
        }
    }
}
