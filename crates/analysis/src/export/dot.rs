//! The call graph in Graphviz's language.

use crate::names::cut;
use crate::text::printable;
use crate::views::Diagram;

/// Joins lines into a quoted label. It escapes them, because Graphviz reads backslash escapes and
/// HTML entities inside quotes.
fn quoted(lines: &[&str]) -> String {
    let escape = |line: &&str| {
        printable(line).replace('\\', r"\\").replace('"', "\\\"").replace('&', "&amp;")
    };
    format!(
        "\"{}\"",
        lines.iter().filter(|line| !line.is_empty()).map(escape).collect::<Vec<_>>().join(r"\n")
    )
}

pub(crate) fn dot(diagram: &Diagram, caption: &str) -> String {
    let mut dot = format!(
        "digraph calls {{\n  graph [fontname=Helvetica, label={}];\n  node [fontname=Helvetica, shape=box, style=\"filled,rounded\"];\n  edge [fontname=Helvetica, fontsize=10];\n",
        quoted(&[caption, &diagram.note]),
    );
    for (index, node) in diagram.nodes.iter().enumerate() {
        let label = quoted(&[cut(&node.function.label.text(), 1000), &node.figures, &node.notes]);
        let statement = format!("n{index} [label={label}, fillcolor=\"{}\"];", node.fill());
        dot += &match node.cycle {
            Some(cycle) => {
                format!("  subgraph cluster_{cycle} {{ label=\"cycle {cycle}\"; {statement} }}\n")
            }
            None => format!("  {statement}\n"),
        };
    }
    for edge in &diagram.edges {
        let (label, style) = (quoted(&[&edge.label]), if edge.direct { "solid" } else { "dotted" });
        let width = edge.stroke_width();
        dot += &format!(
            "  n{} -> n{} [label={label}, penwidth={width:.1}, style={style}];\n",
            edge.from, edge.to
        );
    }
    dot + "}\n"
}
