//! Turns pprof's tables into a profile.

use callsight_profile::{
    Evidence, FunctionId, Limit, Line, LineCosts, Problem, Profile, Stacks, StacksBuilder,
};
use hashbrown::HashMap;

use super::malformed;
use super::tables::{Location, Tables};
use crate::Error;
use crate::machine::shared::{
    LineCostsBuilder, Place, PlacedFunctions, ScaledMetric, UNKNOWN, graft,
};

pub fn profile(tables: &Tables, draft: &Stacks) -> Result<Profile, Error> {
    let columns = default_first(tables);
    let metrics: Option<Vec<_>> = columns.iter().map(|&column| metric(tables, column)).collect();
    let metrics = metrics.filter(|metrics| !metrics.is_empty());
    let metrics = metrics.ok_or_else(|| malformed("it ends before it says what was measured"))?;

    let mut resolver = Resolver {
        tables,
        functions: Default::default(),
        known: HashMap::new(),
        any_missing: false,
    };
    let frames = tables.locations.rows.iter().map(|location| resolver.frames(location));
    let frames = frames.collect::<Result<Vec<_>, _>>()?;
    let Resolver { mut functions, any_missing, .. } = resolver;

    let mut stacks = StacksBuilder::new(columns.len());
    let thread = stacks.thread("")?;
    graft(draft, &columns, &mut stacks, thread, &mut |stacks, mut at, location| {
        for &frame in frames[location].iter().rev() {
            let function = match frame {
                Some(function) => function,
                None => functions.table.unknown(UNKNOWN, stacks.function(at))?,
            };
            at = stacks.child(at, function)?;
        }
        Ok(at)
    })?;
    let innermost = |location: usize| {
        let (function, [_, number]) =
            (frames[location][0]?, *tables.locations.rows[location].lines.first()?);
        let file = functions.place_of(function).file?;
        Some(Line { function, file, number: number.try_into().ok()?, inlined: None })
    };
    let lines = line_costs(draft, &columns, &innermost)?;

    let evidence = Evidence::Stacks(stacks.finish()?);
    let mut profile = Profile::new("pprof", Vec::new(), functions.table.finish(), evidence);
    profile.lines = lines;
    ScaledMetric::apply(metrics, &mut profile);
    if any_missing {
        profile.problems.push(Problem::Missing(
            "The file does not list some of the frames that it refers to, so they have no name."
                .into(),
        ));
    }
    Ok(profile)
}

/// The sample types, starting with the one that the file prefers, or else its last.
fn default_first(tables: &Tables) -> Vec<usize> {
    let types = &tables.sample_types;
    let preferred = types.iter().position(|&[name, _]| name != 0 && name == tables.default_type);
    let default = preferred.or(types.len().checked_sub(1));
    default.into_iter().chain((0..types.len()).filter(|&other| Some(other) != default)).collect()
}

fn metric(tables: &Tables, column: usize) -> Option<ScaledMetric> {
    let [name, unit] = tables.sample_types[column];
    let mut scaled = ScaledMetric::new(tables.string(name)?, tables.string(unit)?);
    if tables.period_type == [name, unit] && tables.period.cast_signed() > 0 {
        scaled.metric.sample_size = Some(tables.period as f64);
    }
    Some(scaled)
}

fn line_costs(
    draft: &Stacks,
    columns: &[usize],
    innermost: &dyn Fn(usize) -> Option<Line>,
) -> Result<LineCosts, Limit> {
    let mut lines = LineCostsBuilder::default();
    for (node, location) in draft.function.iter().enumerate() {
        for (metric, &column) in columns.iter().enumerate() {
            let cost = draft.own[column][node];
            if cost > 0.0
                && let Some(line) = innermost(location.index())
            {
                lines.add(line, metric, cost)?;
            }
        }
    }
    Ok(lines.finish(columns.len()))
}

struct Resolver<'a> {
    tables: &'a Tables,
    functions: PlacedFunctions,
    /// By the file's ids of function and mapping.
    known: HashMap<(u64, u64), Option<FunctionId>>,
    any_missing: bool,
}

impl<'a> Resolver<'a> {
    /// At least one frame, innermost first. `None` has neither name nor module.
    fn frames(&mut self, location: &Location) -> Result<Vec<Option<FunctionId>>, Limit> {
        self.any_missing |= !location.listed;
        let without_symbols = location.lines.is_empty().then_some(0);
        let ids = location.lines.iter().map(|&[id, _]| id).chain(without_symbols);
        ids.map(|id| self.function(id, location.mapping)).collect()
    }

    fn function(&mut self, id: u64, mapping: u64) -> Result<Option<FunctionId>, Limit> {
        if let Some(&function) = self.known.get(&(id, mapping)) {
            return Ok(function);
        }
        let module = self.text(self.tables.mappings.get(mapping).copied().unwrap_or(0));
        let listed = self.tables.functions.get(id);
        self.any_missing |= id != 0 && listed.is_none();
        let (name, file) = listed.map_or((0, 0), |function| (function.name, function.file));
        let function = match (self.text(name), self.text(file)) {
            (b"", _) if module.is_empty() => None,
            (b"", _) => Some(self.functions.unnamed_in(module)?),
            (name, file) => {
                let (file, module) = (self.functions.place(file)?, self.functions.place(module)?);
                Some(self.functions.intern(name, Place { file, module, position: (0, 0) })?)
            }
        };
        self.known.insert((id, mapping), function);
        Ok(function)
    }

    fn text(&mut self, index: u64) -> &'a [u8] {
        let text = self.tables.string(index);
        self.any_missing |= text.is_none();
        text.unwrap_or_default().as_bytes()
    }
}
