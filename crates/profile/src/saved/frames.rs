//! The lines and addresses of frames in the stored format.
//!
//! A thread's `nodes` merge the frames of each function, which is what other tools want. Its `by_frame`
//! is the same tree with the frames apart, so that costs by line can follow a range or a transform.

use hashbrown::HashMap;
use serde::{Deserialize, Serialize};

use super::open::{check_cells, checked};
use super::{Flaw, SavedProfile, is_false};
use crate::{
    Cursor, Frame, FrameId, Functions, FunctionsBuilder, Inlining, Interner, Limit, Marks,
    NO_PARENT, Profile, Stacks, StacksBuilder,
};

/// A [`Frame`]. Each text is a position in the profile's `texts`.
#[derive(Serialize, Deserialize)]
pub(super) struct SavedFrame {
    function: u32,
    /// The file and the line.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    line: Option<(u32, u32)>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    address: Option<u64>,
    #[serde(default, skip_serializing_if = "is_false")]
    inlined: bool,
    /// The name, the file and the line of each inlined call that it lies in, innermost first.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    within: Vec<(u32, u32, u32)>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    lock: Option<u32>,
}

/// One thread's tree of frames, in columns.
#[derive(Serialize, Deserialize)]
pub(super) struct SavedTree {
    frame: Vec<u32>,
    parent: Vec<Option<u32>>,
    /// Per metric, then per node.
    own: Vec<Vec<f64>>,
    /// Per event, the node of each sample.
    pub samples: Vec<Vec<Option<u32>>>,
}

impl SavedFrame {
    fn new(
        frame: Frame,
        functions: &Functions,
        stacks: &Stacks,
        texts: &mut Interner,
    ) -> Result<Self, Limit> {
        let lock = frame.lock.map(|lock| texts.intern(stacks.locks.bytes(lock))).transpose()?;
        let mut text = |place| texts.intern(functions.place(place).as_bytes());
        let line =
            frame.line.map(|(file, number)| text(file).map(|file| (file, number))).transpose()?;
        let within = functions
            .inlinings_of(frame)
            .map(|Inlining { name, call, .. }| Ok((text(name)?, text(call.0)?, call.1)));
        let within = within.collect::<Result<_, Limit>>()?;
        Ok(Self {
            function: frame.function.0,
            line,
            address: frame.address,
            inlined: frame.is_inlined,
            within,
            lock,
        })
    }
}

impl SavedProfile {
    /// Adds the frames of `profile`, which is what was saved, before its frames were merged.
    pub fn keep_frames(&mut self, profile: &Profile) -> Result<(), Limit> {
        let is_plain =
            |stacks: &&Stacks| stacks.marks.iter().all(|&marks| marks.stored() == Marks::default());
        let Some(stacks) = profile.stacks().filter(|stacks| stacks.has_places()).filter(is_plain)
        else {
            return Ok(());
        };
        let (mut texts, mut rows) = (Interner::default(), HashMap::new());
        for (thread, saved) in stacks.threads.iter().zip(&mut self.threads) {
            let nodes = thread.nodes.start as usize..thread.nodes.end as usize;
            let within = |&node: &u32| (node != NO_PARENT).then(|| node - thread.nodes.start);
            let mut column = Vec::with_capacity(nodes.len());
            for node in nodes.clone() {
                let row = *rows.entry(stacks.frames[node]).or_insert(self.frames.len() as u32);
                if row as usize == self.frames.len() {
                    self.frames.push(SavedFrame::new(
                        stacks.frame(node),
                        &profile.functions,
                        stacks,
                        &mut texts,
                    )?);
                }
                column.push(row);
            }
            saved.by_frame = Some(SavedTree {
                frame: column,
                parent: stacks.parent[nodes.clone()].iter().map(within).collect(),
                own: stacks.own.iter().map(|own| own[nodes.clone()].to_vec()).collect(),
                samples: thread
                    .samples
                    .iter()
                    .map(|samples| samples.node.iter().map(within).collect())
                    .collect(),
            });
        }
        let texts = texts.finish();
        self.texts = (0..texts.len() as u32).map(|row| texts.get(row).to_owned()).collect();
        Ok(())
    }

    pub(super) fn open_frames(
        &self,
        functions: &mut FunctionsBuilder,
        stacks: &mut StacksBuilder,
        locks: &mut Interner,
    ) -> Result<Vec<FrameId>, Flaw> {
        let text =
            |row: u32| self.texts.get(row as usize).map(String::as_bytes).ok_or(Flaw::Frames);
        let open = |saved: &SavedFrame| {
            let mut frame = Frame {
                address: saved.address,
                is_inlined: saved.inlined,
                ..self.id(saved.function)?.into()
            };
            if let Some((file, number)) = saved.line {
                frame.line = Some((functions.place(text(file)?)?, number));
            }
            for &(name, file, number) in saved.within.iter().rev() {
                let (name, file) = (functions.place(text(name)?)?, functions.place(text(file)?)?);
                frame.inlining = Some(functions.inlining(Inlining {
                    name,
                    call: (file, number),
                    within: frame.inlining,
                }));
            }
            if let Some(lock) = saved.lock {
                frame.lock = Some(locks.intern(text(lock)?)?);
            }
            Ok(stacks.frame(frame)?)
        };
        self.frames.iter().map(open).collect()
    }
}

impl SavedTree {
    /// Adds the tree under `top`, and returns the cursor of each node.
    pub fn open(
        &self,
        frames: &[FrameId],
        metrics: usize,
        top: Cursor,
        stacks: &mut StacksBuilder,
    ) -> Result<Vec<Cursor>, Flaw> {
        let nodes = self.frame.len();
        check_cells(metrics, nodes)?;
        if self.parent.len() != nodes
            || self.own.len() != metrics
            || self.own.iter().any(|own| own.len() != nodes)
        {
            return Err(Flaw::Frames);
        }
        let mut cursors = Vec::with_capacity(nodes);
        for (node, (&frame, parent)) in self.frame.iter().zip(&self.parent).enumerate() {
            let under = *parent
                .map_or(Some(&top), |parent| cursors.get(parent as usize))
                .ok_or(Flaw::Parent(node))?;
            let at = stacks.push(under, *frames.get(frame as usize).ok_or(Flaw::Frames)?)?;
            for (metric, own) in self.own.iter().enumerate() {
                stacks.add(at, metric, checked(own[node])?);
            }
            cursors.push(at);
        }
        Ok(cursors)
    }
}
