//! Cost lines, and the `key=value` lines that say whose costs they are.

use callsight_profile::{
    Evidence, FunctionId, Limit, Line, LineCosts, ModuleId, PlaceId, Profile, ScaledMetric, Source,
};

use super::batch::{Batch, Cost, Item, Key};
use super::graph::GraphBuilder;
use super::header::Header;
use super::names::{FunctionName, Level, Name, Names, Role};
use super::parts::Parts;
use crate::formats::shared::Place;
use crate::formats::source_of;

/// Reads the body of one run, and tracks the current function, file and object.
#[derive(Default)]
pub struct Body {
    names: Names,
    /// The part being read.
    graph: GraphBuilder,
    pub parts: Parts,
    lines: LineCosts,
    object: Option<ModuleId>,
    function_file: Option<PlaceId>,
    /// The file of the current line. It differs from `function_file` in inlined code.
    line_file: Option<PlaceId>,
    name: Option<(FunctionName, Place)>,
    /// The function that `name` resolves to. It is set at the first cost line.
    function: Option<Level>,
    /// The callee's object and file apply to one call only, and default to the caller's.
    callee_object: Option<Option<ModuleId>>,
    callee_file: Option<Option<PlaceId>>,
    callee_name: Option<FunctionName>,
    /// What the next cost line is for.
    next_cost: Purpose,
}

/// Whether a cost line gives self cost, or the inclusive cost of the calls on the line before.
#[derive(Clone, Copy, Default)]
enum Purpose {
    #[default]
    Own,
    Call(Level, u64),
    UnreadableCall,
}

impl Body {
    pub fn set_metric_count(&mut self, count: usize) {
        self.graph.set_metric_count(count);
    }

    pub fn is_empty(&self) -> bool {
        self.names.functions.table.count() == 0
    }

    pub fn awaits_call_cost(&self) -> bool {
        !matches!(self.next_cost, Purpose::Own)
    }

    /// Reads the lines that were parsed from `text`, and returns how many they are. `unread` gets the position
    /// of each that makes no sense here.
    #[inline(never)]
    pub fn read(
        &mut self,
        batch: &Batch,
        text: &[u8],
        header: &Header,
        unread: &mut dyn FnMut(u32),
    ) -> Result<u32, Limit> {
        self.names.preload(&batch.function_aliases);
        let (mut lines_read, mut costs_read) = (0, 0);
        for item in &batch.items {
            let first = lines_read;
            lines_read += 1;
            let understood = match *item {
                Item::Costs { lines, end } => {
                    lines_read = first + lines;
                    let start = std::mem::replace(&mut costs_read, end as usize);
                    self.read_costs(&batch.costs[start..costs_read], header.has_lines)?
                }
                Item::BadCosts => {
                    self.next_cost = Purpose::Own;
                    false
                }
                Item::Calls(count) => self.read_calls(Some(count))?,
                Item::BadCalls => self.read_calls(None)?,
                Item::Alias(key, alias) => {
                    self.read_name(key, Name { alias: Some(alias), text: b"" })?
                }
                Item::Name(key, position) => {
                    let (alias, span) = batch.names[position as usize].clone();
                    self.read_written_name(key, Name { alias, text: &text[span] })?
                }
                Item::Nothing => true,
            };
            if !understood {
                (first..lines_read).for_each(&mut *unread);
            }
        }
        Ok(lines_read)
    }

    /// Keeps the work for names that are written out of the loop over all lines.
    #[inline(never)]
    fn read_written_name(&mut self, key: Key, name: Name) -> Result<bool, Limit> {
        self.read_name(key, name)
    }

    /// Reads a line such as `cfn=(630) openDatabase`. Returns whether it was understood.
    #[inline(always)]
    fn read_name(&mut self, key: Key, name: Name) -> Result<bool, Limit> {
        match key {
            Key::Callee => {
                self.callee_name = self.names.function_name(name, Role::Callee)?;
                return Ok(self.callee_name.is_some());
            }
            Key::Function => {
                // Some writers give every function's file with `fi`.
                let file = self.function_file.or(self.line_file);
                let place = Place { file, module: self.object, position: (0, 0) };
                self.name = self.names.function_name(name, Role::Caller)?.map(|name| (name, place));
                (self.function, self.line_file) = (None, file);
                return Ok(self.name.is_some());
            }
            Key::CalleeFile => self.callee_file = Some(self.names.file(name)?),
            Key::FunctionFile => {
                self.function_file = self.names.file(name)?;
                self.line_file = self.function_file;
            }
            Key::LineFile => self.line_file = self.names.file(name)?,
            Key::Object => self.object = self.names.object(name)?,
            Key::CalleeObject => self.callee_object = Some(self.names.object(name)?),
            // A jump has no cost, but its target can define an alias.
            Key::JumpTarget => {
                return Ok(self.names.function_name(name, Role::JumpTarget)?.is_some());
            }
            Key::JumpFile => _ = self.names.file(name)?,
        }
        Ok(true)
    }

    /// Makes the next cost line the cost of `count` calls.
    #[inline(always)]
    fn read_calls(&mut self, count: Option<u64>) -> Result<bool, Limit> {
        let place = Place {
            file: self.callee_file.take().unwrap_or(self.line_file),
            module: self.callee_object.take().unwrap_or(self.object),
            position: (0, 0),
        };
        self.next_cost = match (self.callee_name, count) {
            (Some(name), Some(count)) => Purpose::Call(self.names.function(name, place)?, count),
            _ => Purpose::UnreadableCall,
        };
        Ok(matches!(self.next_cost, Purpose::Call(..)))
    }

    /// Adds the costs of some lines of the current function, or of the calls on the line before. Returns whether
    /// it is known whose they are.
    #[inline(always)]
    fn read_costs(&mut self, costs: &[Cost], has_lines: bool) -> Result<bool, Limit> {
        let purpose = std::mem::take(&mut self.next_cost);
        if self.function.is_none() {
            self.enter_function()?;
        }
        let Some(Level { function, nested }) = self.function else { return Ok(false) };
        let mut file = self.line_file.filter(|_| has_lines);
        let callee = match purpose {
            Purpose::Own => {
                for &Cost { metric, cost, .. } in costs {
                    self.graph.add_own(metric as usize, cost as f64);
                }
                None
            }
            Purpose::Call(callee, calls) => {
                let arc = self.graph.add_calls(callee, calls)?;
                for &Cost { metric, cost, .. } in costs {
                    self.graph.add_call_cost(arc, metric as usize, cost as f64);
                }
                // The outermost call of a recursion already holds the cost of those inside it.
                file.take_if(|_| nested && function == callee.function);
                Some(callee.function)
            }
            Purpose::UnreadableCall => return Ok(false),
        };
        if let Some(file) = file {
            self.add_lines(Line { function, file, number: 0, inlined: None }, callee, costs)?;
        }
        Ok(true)
    }

    #[inline(never)]
    fn add_lines(
        &mut self,
        place: Line,
        callee: Option<FunctionId>,
        costs: &[Cost],
    ) -> Result<(), Limit> {
        costs.iter().try_for_each(|&Cost { metric, line, cost }| {
            self.lines.push_whole(metric as usize, Line { number: line, ..place }, callee, cost)
        })
    }

    #[inline(never)]
    fn enter_function(&mut self) -> Result<(), Limit> {
        if let Some((name, place)) = self.name {
            let level = self.names.function(name, place)?;
            self.graph.enter(level);
            self.function = Some(level);
        }
        Ok(())
    }

    /// Sets the part being read aside, if it has any cost lines.
    pub fn end_part(&mut self, header: &Header) -> Result<(), Limit> {
        if self.graph.is_empty() {
            return Ok(());
        }
        let graph =
            std::mem::take(&mut self.graph).finish(self.names.functions.table.count(), true);
        self.function = None;
        self.parts.push(&header.part, graph)
    }

    pub fn finish(mut self, header: &Header, cut_off: bool) -> Result<Profile, Limit> {
        let separates_recursion = self.names.separates_recursion() && !cut_off;
        let count = self.names.functions.table.count();
        let mut graph = if self.parts.is_empty() {
            self.graph.finish(count, separates_recursion)
        } else {
            self.end_part(header)?;
            self.parts.finish(count, header.events.len(), separates_recursion)
        };
        let functions = self.names.functions.table.finish();
        // A summary can hold cost that no line lists. One that is smaller than the lines is no total.
        for (costs, &summary) in graph.costs.iter_mut().zip(&header.summary) {
            costs.stated_total = Some(summary).filter(|&summary| summary > costs.total());
        }
        let listed = graph.costs[0].own.iter().sum();
        let mut source = source_of("callgrind");
        if header.is_from_other_tool {
            source.blind_spots = Source::new("").blind_spots;
        }
        let mut profile = Profile::new(source, Vec::new(), functions, Evidence::Graph(graph));
        profile.title.clone_from(&header.command);
        profile.lines = self.lines;
        if !cut_off {
            profile.problems.extend(header.check_total(listed));
        }
        ScaledMetric::apply(header.metrics(), &mut profile);
        Ok(profile)
    }
}
