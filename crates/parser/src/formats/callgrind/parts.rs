//! The parts of a run. Callgrind writes one for each dump and, with `--separate-threads=yes`, for each
//! thread. They are in one file or in several.

use callsight_profile::{Graph, GraphThread, Limit, ThreadKind};

use super::syntax;
use crate::formats::shared::trimmed_lines;

/// Which part of which process a header describes.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct PartId {
    process: Vec<u8>,
    command: Vec<u8>,
    dump: Option<u64>,
    thread: Option<u64>,
}

impl PartId {
    /// Reads the header at the start of `text`.
    pub(crate) fn of(text: &[u8]) -> Self {
        let mut id = Self::default();
        let header = trimmed_lines(text).take_while(|line| !line.starts_with(b"events:"));
        header.filter_map(syntax::keyed).for_each(|(key, _, value)| id.read(key, value));
        id
    }

    /// Takes note of a header line, such as `thread: 2`.
    pub(super) fn read(&mut self, key: &[u8], value: &[u8]) {
        let value = value.trim_ascii();
        let number = || syntax::number(value);
        match key {
            b"pid" => self.process = value.to_vec(),
            b"cmd" => self.command = value.to_vec(),
            b"part" => self.dump = number(),
            b"thread" => self.thread = number(),
            _ => {}
        }
    }

    /// Whether this is a further part of the run that has the `earlier` ones. A part that comes again
    /// starts another run, since runs in a container all get the same process number.
    pub(crate) fn continues<'a>(&self, mut earlier: impl Iterator<Item = &'a Self>) -> bool {
        !self.process.is_empty()
            && earlier.all(|other| {
                (&other.process, &other.command) == (&self.process, &self.command) && other != self
            })
    }
}

/// The parts that have been read to their end.
#[derive(Default)]
pub(super) struct Parts(Vec<(PartId, GraphThread)>);

impl Parts {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn ids(&self) -> impl Iterator<Item = &PartId> {
        self.0.iter().map(|(id, _)| id)
    }

    pub fn push(&mut self, id: &PartId, graph: Graph) -> Result<(), Limit> {
        if self.0.len() >= Limit::PROFILES {
            return Err(Limit::Profiles);
        }
        self.0.push((id.clone(), GraphThread::of(graph)));
        Ok(())
    }

    /// The sum of the parts. Its threads are the program's or, if those are not apart, the dumps.
    pub fn finish(mut self, functions: usize, metrics: usize, keeps_totals: bool) -> Graph {
        if !keeps_totals {
            self.0.iter_mut().for_each(|(_, part)| part.inclusive.clear());
        }
        let has_threads = self.ids().any(|id| id.thread != self.0[0].0.thread);
        let number = |id: &PartId| if has_threads { id.thread } else { id.dump };
        self.0.sort_by_key(|(id, _)| number(id));
        let sum = |parts: &[(PartId, GraphThread)]| {
            Graph::sum_of(
                &parts.iter().map(|(_, part)| part).collect::<Vec<_>>(),
                functions,
                metrics,
            )
        };
        let thread = |parts: &[(PartId, GraphThread)]| {
            let id = number(&parts[0].0);
            let name =
                if has_threads { String::new() } else { format!("part {}", id.unwrap_or(0)) };
            GraphThread { name, id: id.filter(|_| has_threads), ..GraphThread::of(sum(parts)) }
        };
        let mut threads: Vec<_> =
            self.0.chunk_by(|a, b| number(&a.0) == number(&b.0)).map(thread).collect();
        if threads.len() == 1 {
            threads.clear();
        }
        let thread_kind = if has_threads { ThreadKind::Threads } else { ThreadKind::Periods };
        Graph { threads, thread_kind, ..sum(&self.0) }
    }
}
