//! pprof's `profile.proto`.

use std::io::{self, Write};

use fastrand::Rng;

use crate::output::Output;
use crate::sampler::{Sampler, address};

const STRINGS: [&str; 6] = ["", "samples", "count", "cpu", "nanoseconds", "/usr/bin/demo"];
const PERIOD_NANOSECONDS: usize = 10_000_000;

pub fn write(output: &mut Output, random: &mut Rng) -> io::Result<()> {
    let sampler = Sampler::for_file_of(output.wanted, random);
    let (samples, cpu) = (numbers(&[1, 2]), numbers(&[3, 4]));
    let period = varints([12 << 3, PERIOD_NANOSECONDS]);
    output.write_all(&[field(1, &samples), field(1, &cpu), field(11, &cpu), period].concat())?;
    let tables = tables(&sampler);
    loop {
        let locations = varints(sampler.stack(random).iter().rev().map(|id| id + 1));
        let count = usize::from(random.u8(1..20));
        let values = varints([count, count * PERIOD_NANOSECONDS]);
        output.write_all(&field(2, &[field(1, &locations), field(2, &values)].concat()))?;
        if output.written + tables.len() >= output.wanted {
            return output.write_all(&tables);
        }
    }
}

/// Encodes the mapping, a location and a function record for each function, and the strings.
fn tables(sampler: &Sampler) -> Vec<u8> {
    let mut tables = field(3, &numbers(&[1, 0, 1 << 30, 0, 5]));
    let mut strings = STRINGS.map(str::to_owned).to_vec();
    for (id, function) in (1..).zip(&sampler.functions) {
        let ((address, line), name) = (address(id), strings.len());
        tables.extend(field(
            4,
            &[numbers(&[id, 1, address]), field(4, &numbers(&[id, line + 1]))].concat(),
        ));
        tables.extend(field(5, &numbers(&[id, name, name, name + 1])));
        strings.extend([function.name.clone(), format!("{}.cc", function.module)]);
    }
    tables.extend(strings.iter().flat_map(|string| field(6, string.as_bytes())));
    tables
}

/// A message whose fields, from 1 on, are these numbers.
fn numbers(values: &[usize]) -> Vec<u8> {
    varints((1..).zip(values).flat_map(|(field, &value)| [field << 3, value]))
}

/// Encodes a length-delimited protobuf field.
fn field(number: usize, body: &[u8]) -> Vec<u8> {
    [&varints([number << 3 | 2, body.len()]), body].concat()
}

fn varints(values: impl IntoIterator<Item = usize>) -> Vec<u8> {
    let mut bytes = Vec::new();
    for mut value in values {
        while value >= 0x80 {
            bytes.push(value as u8 | 0x80);
            value >>= 7;
        }
        bytes.push(value as u8);
    }
    bytes
}
