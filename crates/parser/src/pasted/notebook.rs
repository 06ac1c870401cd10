//! Takes the text out of a Jupyter notebook: what its cells hold, and what they printed.

use callsight_profile::Limit;

use crate::Error;
use crate::io::json::{Json, Step};

pub(crate) fn text(json: &mut Json) -> Result<Vec<u8>, Error> {
    let mut text = Vec::new();
    let outcome = json.object(|json, key| match key {
        b"cells" => json.list(|json| read_cell(json, &mut text)),
        _ => json.skip(),
    });
    json.conclude(outcome, "")?.map_or(Ok(text), |_| Err(Error::Damaged("this notebook")))
}

fn read_cell(json: &mut Json, text: &mut Vec<u8>) -> Step {
    json.object(|json, key| {
        match key {
            b"source" => read_lines(json, text)?,
            // A long output comes in pieces, which can end within a line.
            b"outputs" => json.list(|json| read_output(json, text))?,
            _ => return json.skip(),
        }
        text.extend((!text.ends_with(b"\n")).then_some(b'\n'));
        Ok(())
    })
}

fn read_output(json: &mut Json, text: &mut Vec<u8>) -> Step {
    json.object(|json, key| match key {
        b"text" => read_lines(json, text),
        b"data" => {
            json.object(
                |json, kind| {
                    if kind == b"text/plain" { read_lines(json, text) } else { json.skip() }
                },
            )
        }
        _ => json.skip(),
    })
}

/// Reads a string, or a list of them.
fn read_lines(json: &mut Json, text: &mut Vec<u8>) -> Step {
    let mut append = |json: &mut Json| {
        text.extend_from_slice(json.string()?);
        if text.len() > Limit::DOCUMENT_BYTES { Err(Limit::Document.into()) } else { Ok(()) }
    };
    if json.peek()? == b'[' { json.list(append) } else { append(json) }
}
