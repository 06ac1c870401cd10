//! The call tree of a V8 profile.

use callsight_profile::{Cursor, FunctionId, Limit, StacksBuilder};

use crate::Error;
use crate::formats::shared::{ById, Place, PlacedFunctions, file_name};
use crate::io::json::{Json, Step};

/// How deep the old layout may nest. V8 records at most 255 frames.
const DEEPEST: usize = 400;

#[derive(Clone, Copy, Default)]
pub struct Node {
    /// Its frame. `None` until the node itself is read, because others can refer to it first.
    function: Option<Frame>,
    parent: Option<u32>,
    pub hits: f64,
}

#[derive(Clone, Copy)]
enum Frame {
    /// `(root)`, which V8 makes up.
    Root,
    Function(FunctionId),
}

#[derive(Default)]
pub struct Nodes {
    pub functions: PlacedFunctions,
    pub table: ById<Node>,
    /// Self samples by line: the node's position, the line and the samples.
    pub line_ticks: Vec<(u32, u32, f64)>,
    frame: CallFrame,
    children: Vec<u64>,
    ticks: Vec<(u32, f64)>,
}

impl Nodes {
    /// Reads a node: `{"id":3,"callFrame":{…},"hitCount":1,"children":[4,8],"positionTicks":[…]}`.
    #[inline(never)]
    pub fn read_node(&mut self, json: &mut Json) -> Step {
        let (mut id, mut parent, mut function, mut hits) = (None, None, None, 0.0);
        json.object(|json, key| match key {
            b"id" => json.index().map(|number| id = Some(number)),
            b"callFrame" => self.read_frame(json).map(|frame| function = Some(frame)),
            b"hitCount" => json.index().map(|count| hits = count as f64),
            b"children" => json.list(|json| json.index().map(|child| self.children.push(child))),
            b"parent" if json.peek()? != b'n' => json.index().map(|number| parent = Some(number)),
            b"positionTicks" => {
                json.list(|json| read_ticks(json).map(|line| self.ticks.push(line)))
            }
            _ => json.skip(),
        })?;
        let (Some(id), Some(_)) = (id, function) else {
            return Err(malformed("a node has no id or no callFrame").into());
        };
        let position = self.table.place(id)?;
        let node = &mut self.table.rows[position];
        (node.function, node.hits) = (function, hits);
        if let Some(parent) = parent {
            self.table.rows[position].parent = Some(self.table.place(parent)? as u32);
        }
        for child in self.children.drain(..) {
            self.table.row(child)?.parent = Some(position as u32);
        }
        self.line_ticks
            .extend(self.ticks.drain(..).map(|(line, ticks)| (position as u32, line, ticks)));
        Ok(())
    }

    /// Reads a node of the old layout, which holds its frame's fields and its children themselves. Returns its position.
    pub fn read_nested(&mut self, json: &mut Json, depth: usize) -> Step<usize> {
        if depth > DEEPEST {
            return Err(
                malformed(&format!("its nodes nest deeper than the limit of {DEEPEST}")).into()
            );
        }
        let (mut id, mut hits, mut frame, mut children) =
            (None, 0.0, CallFrame::default(), Vec::new());
        json.object(|json, key| match key {
            b"id" => json.index().map(|number| id = Some(number)),
            b"hitCount" => json.index().map(|count| hits = count as f64),
            b"children" => json
                .list(|json| self.read_nested(json, depth + 1).map(|child| children.push(child))),
            _ => frame.read_field(json, key, &mut self.functions, 0.0),
        })?;
        // The oldest files have no samples, and so need no ids.
        let position = self.table.place(id.unwrap_or(u64::MAX - self.table.rows.len() as u64))?;
        let function = Some(frame.intern(&mut self.functions)?);
        self.table.rows[position] = Node { function, parent: None, hits };
        children
            .into_iter()
            .for_each(|child| self.table.rows[child].parent = Some(position as u32));
        Ok(position)
    }

    /// Reads a `callFrame`: `{"functionName":"fib","url":"file:///a.js","lineNumber":1,…}`.
    fn read_frame(&mut self, json: &mut Json) -> Step<Frame> {
        self.frame.name.clear();
        self.frame.script.clear();
        self.frame.place = Place::default();
        // The file counts lines and columns from 0, and writes -1 if they are unknown.
        json.object(|json, key| self.frame.read_field(json, key, &mut self.functions, 1.0))?;
        Ok(self.frame.intern(&mut self.functions)?)
    }

    /// The function of the node at `position`.
    pub fn function(&self, position: usize) -> Option<FunctionId> {
        match self.table.rows[position].function? {
            Frame::Root => None,
            Frame::Function(function) => Some(function),
        }
    }

    /// Adds every node to `thread`, parents first, and returns the cursor of each.
    pub fn plant(&self, stacks: &mut StacksBuilder, thread: Cursor) -> Result<Vec<Cursor>, Error> {
        let nodes = &self.table.rows;
        let mut cursors: Vec<Option<Cursor>> = vec![None; nodes.len()];
        let mut waiting = Vec::new();
        for start in 0..nodes.len() {
            let mut next = Some(start);
            while let Some(node) = next.filter(|&node| cursors[node].is_none()) {
                if waiting.len() >= nodes.len() {
                    return Err(malformed("a node is its own ancestor"));
                }
                waiting.push(node);
                next = nodes[node].parent.map(|parent| parent as usize);
            }
            let mut at = next.and_then(|node| cursors[node]).unwrap_or(thread);
            for node in waiting.drain(..).rev() {
                at = self
                    .function(node)
                    .map_or(Ok::<_, Limit>(at), |function| stacks.child(at, function))?;
                cursors[node] = Some(at);
            }
        }
        Ok(cursors.into_iter().flatten().collect())
    }

    /// Whether the file has the node at `position`, and does not just refer to it.
    pub fn is_defined(&self, position: usize) -> bool {
        self.table.rows[position].function.is_some()
    }
}

/// The fields of a frame, as they are read.
#[derive(Default)]
struct CallFrame {
    name: Vec<u8>,
    script: Vec<u8>,
    place: Place,
}

impl CallFrame {
    /// Reads one field. `offset` makes the file's lines and columns count from 1.
    fn read_field(
        &mut self,
        json: &mut Json,
        key: &[u8],
        functions: &mut PlacedFunctions,
        offset: f64,
    ) -> Step {
        match key {
            b"functionName" => json.string().map(|name| name.clone_into(&mut self.name)),
            b"url" => {
                let url = json.string()?;
                file_name(url).clone_into(&mut self.script);
                self.place.file = functions.place(url.strip_prefix(b"file://").unwrap_or(url))?;
                Ok(())
            }
            b"lineNumber" => {
                json.number().map(|line| self.place.position.0 = (line + offset) as u32)
            }
            b"columnNumber" => {
                json.number().map(|column| self.place.position.1 = (column + offset) as u32)
            }
            _ => json.skip(),
        }
    }

    fn intern(&self, functions: &mut PlacedFunctions) -> Result<Frame, Limit> {
        match (&self.name[..], String::from_utf8_lossy(&self.script)) {
            (b"(root)", _) => return Ok(Frame::Root),
            ([], script) if script.is_empty() => functions.intern(b"(anonymous)", self.place),
            ([], script) => functions.intern(
                format!("(anonymous {script}:{})", self.place.position.0).as_bytes(),
                self.place,
            ),
            (name, _) => functions.intern(name, self.place),
        }
        .map(Frame::Function)
    }
}

/// Reads an item of `positionTicks`: `{"line":11,"ticks":1}`.
fn read_ticks(json: &mut Json) -> Step<(u32, f64)> {
    let (mut line, mut ticks) = (0, 0.0);
    json.object(|json, key| match key {
        b"line" => json.number().map(|number| line = number as u32),
        b"ticks" => json.index().map(|count| ticks = count as f64),
        _ => json.skip(),
    })?;
    Ok((line, ticks))
}

pub fn malformed(cause: &str) -> Error {
    Error::Unusable(format!("this V8 profile cannot be used: {cause}. Record it again."))
}
