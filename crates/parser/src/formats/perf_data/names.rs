//! Turns the locations of a recording into frames: functions and, if they are wanted, lines and code.
//!
//! A function is a symbol, as it is for `perf report`. What was inlined into it shows in its lines.

use std::cell::OnceCell;

use callsight_binary::{CallDecoder, DebugInfo, DebugSections, SpanId};
use callsight_profile::{
    Code, Frame, FrameId, FunctionId, Functions, Inlining, Limit, ModuleId, Stacks, StacksBuilder,
};
use hashbrown::HashMap;

use super::files::{Age, Need};
use super::header::Header;
use super::maps::Location;
use super::modules::{Binary, KERNEL, Kind, Modules};
use super::symbol_list::SymbolList;
use crate::formats::shared::{
    Place, PlacedFunctions, UNKNOWN, code_of, name_of, readable, unit_file,
};

pub struct Named {
    pub functions: Functions,
    pub stacks: Stacks,
    pub code: Vec<Code>,
}

/// Names the stacks of `draft`, each of whose functions is a position in `locations`. `advice` says how to
/// be sure of the names, if the recording has no build IDs.
pub fn name(
    draft: &Stacks,
    locations: &[Option<Location>],
    modules: &Modules,
    header: &Header,
    advice: &str,
) -> Result<Named, Limit> {
    let mut is_sampled = vec![false; locations.len()];
    for (node, _) in draft.own.iter().flat_map(|own| own.costs()) {
        is_sampled[draft.function[node as usize].index()] = true;
    }
    let mut located: Vec<_> =
        locations.iter().enumerate().filter_map(|(at, &location)| Some((location?, at))).collect();
    located.sort_unstable();

    let (functions, code, kallsyms, unchecked) = Default::default();
    let mut namer = Namer { modules, header, functions, code, kallsyms, unchecked };
    let mut stacks = StacksBuilder::like(draft);
    let mut frames: Vec<Option<FrameId>> = vec![None; locations.len()];
    for in_module in located.chunk_by(|a, b| a.0.0 == b.0.0) {
        let offsets: Vec<_> =
            in_module.iter().map(|&((_, offset), at)| (offset, is_sampled[at])).collect();
        for (&(_, at), frame) in in_module.iter().zip(namer.frames(in_module[0].0.0, &offsets)?) {
            frames[at] = Some(stacks.frame(frame)?);
        }
    }
    if !namer.unchecked.is_empty() {
        modules.outcome.borrow_mut().problems.push(format!(
            "The recording has no build ID to check {} against. If that has been rebuilt since, its names are wrong. {advice}",
            namer.unchecked.join(", ")
        ));
    }

    let mut cursors = Vec::with_capacity(draft.parent.len());
    for thread in &draft.threads {
        let top = stacks.numbered_thread(&thread.name, thread.id)?;
        thread
            .frameless
            .iter()
            .enumerate()
            .for_each(|(metric, &cost)| stacks.add(top, metric, cost));
        for node in thread.nodes.clone().map(|node| node as usize) {
            let parent = cursors.get(draft.parent[node] as usize).copied().unwrap_or(top);
            let at = match frames[draft.function[node].index()] {
                Some(frame) => stacks.child(parent, frame),
                None => stacks.child(
                    parent,
                    namer.functions.table.unknown(UNKNOWN, stacks.function(parent))?,
                ),
            }?;
            draft
                .own
                .iter()
                .enumerate()
                .for_each(|(metric, own)| stacks.add(at, metric, own[node]));
            cursors.push(at);
        }
        stacks.copy_samples(top, thread, |node| {
            Some(cursors.get(node as usize).copied().unwrap_or(top))
        });
    }
    Ok(Named {
        functions: namer.functions.table.finish(),
        stacks: stacks.finish()?,
        code: namer.code,
    })
}

struct Namer<'a, 'b> {
    modules: &'b Modules<'a>,
    header: &'b Header,
    functions: PlacedFunctions,
    code: Vec<Code>,
    /// The kernel's symbols, and how much higher they lie in that list than in the recording.
    kallsyms: OnceCell<Option<(SymbolList<'a>, u64)>>,
    /// The files that gave names, and could be from another build.
    unchecked: Vec<String>,
}

impl<'a> Namer<'a, '_> {
    /// The frame at each of a module's offsets. Each comes with whether samples ended there.
    fn frames(&mut self, position: u32, offsets: &[(u64, bool)]) -> Result<Vec<Frame>, Limit> {
        let (modules, header) = (self.modules, self.header);
        let (recorded, wanted) =
            (&modules.all[position as usize], modules.wanted(position, Need::JitMap, header));
        let module = self.functions.table.module(recorded.path.as_bytes(), wanted.build_id)?;
        let (names, lacking) = match recorded.kind {
            Kind::Kernel => (self.kernel_names(position, offsets), "kallsyms"),
            Kind::Jit => {
                let list = modules.symbol_list(&wanted).map(|(list, _)| list.sorted());
                (
                    list.map(|list| {
                        offsets.iter().map(|&(address, _)| list.name_at(address)).collect()
                    }),
                    wanted.path,
                )
            }
            Kind::File => (None, wanted.path),
        };
        if names.is_none()
            && let Some(binary) = modules.binary(position, header)
        {
            return self.frames_in(binary, module, &recorded.path, offsets);
        }
        if names.is_none() && !lacking.starts_with('[') {
            self.functions.table.set_lacking(module, lacking.to_owned());
        }
        let function = |name: Option<&[u8]>| match name {
            Some(name) => {
                self.functions.intern(name, Place { module: Some(module), ..Place::default() })
            }
            None => self.functions.unnamed_in(recorded.path.as_bytes()),
        };
        names
            .unwrap_or_else(|| vec![None; offsets.len()])
            .into_iter()
            .map(function)
            .map(|id| id.map(Frame::from))
            .collect()
    }

    fn kernel_names(
        &mut self,
        position: u32,
        offsets: &[(u64, bool)],
    ) -> Option<Vec<Option<&'a [u8]>>> {
        let modules = self.modules;
        let (list, shift) = self
            .kallsyms
            .get_or_init(|| {
                let kernel = modules.all.iter().position(|module| module.path == KERNEL)?;
                let (list, file) = modules.symbol_list(&modules.wanted(
                    kernel as u32,
                    Need::Kallsyms,
                    self.header,
                ))?;
                // The kernel moves at each boot. If it has not moved, the list is very likely from the same boot.
                let shift = modules.kernel_landmark.as_ref().and_then(|(name, address)| {
                    Some(list.address_of(name)?.wrapping_sub(*address))
                });
                self.unchecked
                    .extend((shift != Some(0) && file.age != Age::Unchanged).then_some(file.name));
                Some((list.sorted(), shift.unwrap_or(0)))
            })
            .as_ref()?;
        // Its modules do not move with it.
        (*shift == 0 || modules.all[position as usize].path == KERNEL).then(|| {
            offsets.iter().map(|&(address, _)| list.name_at(address.wrapping_add(*shift))).collect()
        })
    }

    fn frames_in(
        &mut self,
        binary: &Binary,
        module: ModuleId,
        path: &str,
        offsets: &[(u64, bool)],
    ) -> Result<Vec<Frame>, Limit> {
        let (program, wants_lines) = (&binary.program, self.modules.options.lines);
        // A module that only makes calls is checked by whether those are where the recording has them.
        let decoder = CallDecoder::of(&program.image);
        let is_call = |offset| {
            decoder
                .as_ref()
                .zip(binary.address_of(offset))
                .is_some_and(|(code, at)| code.call_before(at.wrapping_add(1)).is_some())
        };
        if !binary.is_checked
            && offsets.iter().any(|&(offset, is_sampled)| is_sampled || !is_call(offset))
        {
            self.unchecked.push(program.name.to_owned());
        }
        let sections = program.debug_image().filter(|_| wants_lines).and_then(DebugSections::load);
        let source = sections.as_ref().and_then(|sections| sections.parse(program));
        let mut known: HashMap<SpanId, FunctionId> = HashMap::new();
        let mut frames = Vec::with_capacity(offsets.len());
        for &(offset, _) in offsets {
            let located =
                binary.address_of(offset).map(|address| (address, program.spans.at(address)));
            let Some((address, span)) = located.filter(|&(_, span)| !program.spans.is_gap(span))
            else {
                if program.is_stripped && !path.starts_with('[') {
                    self.functions.table.set_lacking(module, format!("the debug file of {path}"));
                }
                frames.push(self.functions.unnamed_in(path.as_bytes())?.into());
                continue;
            };
            let function = match known.get(&span) {
                Some(&function) => function,
                None => *known.entry(span).or_insert(self.function(
                    binary,
                    source.as_ref(),
                    module,
                    span,
                )?),
            };
            let frame = Frame { address: wants_lines.then_some(address), ..function.into() };
            frames.push(
                source
                    .as_ref()
                    .map_or(Ok(frame), |source| self.with_lines(frame, source, address))?,
            );
        }
        Ok(frames)
    }

    fn function(
        &mut self,
        Binary { program, .. }: &Binary,
        source: Option<&DebugInfo>,
        module: ModuleId,
        span: SpanId,
    ) -> Result<FunctionId, Limit> {
        let symbol = program.spans.symbol(span);
        self.functions.table.add_checksums(
            source.map(|source| source.new_checksums(symbol.address)).unwrap_or_default(),
        );
        let file = source
            .and_then(|source| source.file(symbol.address).ok()?)
            .map(str::as_bytes)
            .or(unit_file(symbol));
        // Static functions can share a name, so the symbol's position tells them apart.
        let place = Place {
            file: self.functions.place(file.unwrap_or_default())?,
            module: Some(module),
            position: (span as u32, 1),
        };
        let function = self.functions.intern(name_of(symbol).as_bytes(), place)?;
        self.code.extend(
            self.modules.options.lines.then(|| code_of(program, source, span, function)).flatten(),
        );
        Ok(function)
    }

    /// Adds the line of an address to its frame, with the inlined calls that lead there.
    fn with_lines(
        &mut self,
        mut frame: Frame,
        source: &DebugInfo,
        address: u64,
    ) -> Result<Frame, Limit> {
        let table = &mut self.functions.table;
        for inner in source.frames(address).unwrap_or_default().iter().rev() {
            let Some((file, number)) = inner.line else { break };
            if let Some(call) = frame.line {
                let name = table.place(readable(inner.name).as_bytes())?;
                frame.inlining =
                    Some(table.inlining(Inlining { name, call, within: frame.inlining }));
            }
            frame.line = Some((table.place(file.as_bytes())?, number));
        }
        Ok(frame)
    }
}
