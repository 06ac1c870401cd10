//! Cost lines, and the `key=value` lines that say whose costs they are.

use callsight_profile::{
    Evidence, Limit, Line, LineCost, LineCosts, ModuleId, PlaceId, Problem, Profile, ScaledMetric,
    Source,
};

use super::graph::GraphBuilder;
use super::header::Header;
use super::names::{FunctionName, Level, Names};
use super::parts::Parts;
use super::syntax;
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
    line_number: u64,
    name: Option<(FunctionName, Place)>,
    /// The function that `name` resolves to. It is set at the first cost line.
    function: Option<Level>,
    /// The callee's object and file apply to one call only, and default to the caller's.
    callee_object: Option<Option<ModuleId>>,
    callee_file: Option<Option<PlaceId>>,
    callee_name: Option<FunctionName>,
    /// What the next cost line is for.
    next_cost: Purpose,
    costs: Vec<f64>,
    any_negative: bool,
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

    /// Reads a line such as `cfn=(630) openDatabase`. Returns whether it was understood.
    #[inline]
    pub fn read_context(&mut self, key: &[u8], value: &[u8]) -> Result<bool, Limit> {
        Ok(match key {
            b"cfn" => {
                self.callee_name = self.names.function_name(value)?;
                self.callee_name.is_some()
            }
            b"calls" => self.read_calls(value)?,
            b"fl" | b"fi" | b"fe" | b"cfi" | b"cfl" | b"jfi" => {
                let file = self.names.file(value)?;
                match key {
                    b"fl" => (self.function_file, self.line_file) = (file, file),
                    b"fi" | b"fe" => self.line_file = file,
                    b"cfi" | b"cfl" => self.callee_file = Some(file),
                    _ => {}
                }
                true
            }
            b"fn" => {
                // Some writers give every function's file with `fi`.
                let file = self.function_file.or(self.line_file);
                let place = Place { file, module: self.object, position: (0, 0) };
                self.name = self.names.function_name(value)?.map(|name| (name, place));
                (self.function, self.line_file) = (None, file);
                self.name.is_some()
            }
            b"ob" | b"cob" => {
                let object = self.names.object(value)?;
                match key {
                    b"ob" => self.object = object,
                    _ => self.callee_object = Some(object),
                }
                true
            }
            // A jump has no cost, but its target can define an alias.
            b"jfn" => self.names.function_name(value)?.is_some(),
            b"jump" | b"jcnd" => true,
            _ => false,
        })
    }

    /// Reads the value of `calls=3 183023`, and makes the next cost line the cost of those calls.
    fn read_calls(&mut self, value: &[u8]) -> Result<bool, Limit> {
        let place = Place {
            file: self.callee_file.take().unwrap_or(self.line_file),
            module: self.callee_object.take().unwrap_or(self.object),
            position: (0, 0),
        };
        self.next_cost = match (&self.callee_name, syntax::number(value.trim_ascii_start())) {
            (Some(name), Some((calls, _))) => {
                Purpose::Call(self.names.function(name, place)?, calls)
            }
            _ => Purpose::UnreadableCall,
        };
        Ok(matches!(self.next_cost, Purpose::Call(..)))
    }

    /// Reads positions and then costs, as in `+4 -9 12 0 3`. Returns whether they were understood.
    #[inline]
    pub fn read_costs(&mut self, line: &[u8], header: &Header) -> Result<bool, Limit> {
        let purpose = std::mem::take(&mut self.next_cost);
        let Some(function) = self.current_function()? else { return Ok(false) };
        if self.parse_costs(line, header).is_none() {
            return Ok(false);
        }
        let number = u32::try_from(self.line_number).unwrap_or(0);
        let file = self.line_file.filter(|_| header.has_lines);
        let mut line =
            file.map(|file| Line { function: function.function, file, number, inlined: None });
        let call = match purpose {
            Purpose::Own => None,
            Purpose::Call(callee, calls) => {
                // The outermost call of a recursion already holds the cost of those inside it.
                line.take_if(|_| function.nested && function.function == callee.function);
                Some((callee.function, self.graph.add_calls(function, callee, calls)?))
            }
            Purpose::UnreadableCall => return Ok(false),
        };
        for (&metric, &cost) in header.columns.iter().zip(&self.costs) {
            self.any_negative |= cost < 0.0;
            if cost <= 0.0 {
                continue;
            }
            match call {
                None => self.graph.add_own(function, metric, cost),
                Some((_, arc)) => self.graph.add_call_cost(function, arc, metric, cost),
            }
            if let Some(line) = line {
                self.lines.push(
                    metric,
                    LineCost { line, callee: call.map(|(callee, _)| callee), cost },
                )?;
            }
        }
        Ok(true)
    }

    #[inline]
    fn parse_costs(&mut self, mut text: &[u8], header: &Header) -> Option<()> {
        // Keep only the last position, which is the line number if the file has line numbers.
        let mut position = self.line_number;
        for _ in 0..header.positions {
            (position, text) = syntax::position(text, self.line_number)?;
        }
        self.line_number = position;
        self.costs.clear();
        syntax::costs(text, &mut self.costs).filter(|()| self.costs.len() <= header.columns.len())
    }

    #[inline]
    fn current_function(&mut self) -> Result<Option<Level>, Limit> {
        if let (None, Some((name, place))) = (self.function, &self.name) {
            self.function = Some(self.names.function(name, *place)?);
        }
        Ok(self.function)
    }

    /// Sets the part being read aside, if it has any cost lines.
    pub fn end_part(&mut self, header: &Header) -> Result<(), Limit> {
        if self.graph.is_empty() {
            return Ok(());
        }
        let graph =
            std::mem::take(&mut self.graph).finish(self.names.functions.table.count(), true);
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
        if self.any_negative {
            profile.problems.push(Problem::Missing(
                "Negative costs, such as memory that was freed, are counted as zero.".into(),
            ));
        }
        ScaledMetric::apply(header.metrics(), &mut profile);
        Ok(profile)
    }
}
