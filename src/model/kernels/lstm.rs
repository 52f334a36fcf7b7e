//! The recurrence of a bidirectional LSTM over sequences of different lengths, and its gradient.
//!
//! A row of gates holds the input, forget, candidate and output gates of the forward direction, then of the backward.

use std::cmp::Reverse;
use std::ops::Range;

use rten_simd::ops::{BitOps, NumOps};
use rten_simd::{Isa, SimdOp, SimdUnaryOp};
use rten_vecmath::Sigmoid;

use super::{Activation, Dense};
use crate::model::Layout;

/// The number of units in a direction is a multiple of this, the widest vector.
pub const UNIT_MULTIPLE: usize = 16;

/// What the gradient needs from a forward pass. Each has a row for every row and direction.
#[derive(Clone, Debug)]
pub struct Tape {
    /// The four gates after their activations.
    gates: Vec<f32>,
    squashed_cells: Vec<f32>,
    earlier_cells: Vec<f32>,
    pub earlier_states: Vec<f32>,
}

impl Tape {
    pub fn new(rows: usize, units: usize) -> Self {
        let zeros = |count: usize| vec![0.0; 2 * rows * count * units];
        Self { gates: zeros(4), squashed_cells: zeros(1), earlier_cells: zeros(1), earlier_states: zeros(1) }
    }
}

/// The sequences, longest first, so that those still running at any step come first.
struct Schedule(Vec<Range<usize>>);

impl Schedule {
    fn new(layout: &Layout) -> Self {
        let mut sequences = layout.sequences().to_vec();
        sequences.sort_by_key(|rows| Reverse(rows.len()));
        Self(sequences)
    }

    fn steps(&self) -> Range<usize> {
        0..self.0.first().map_or(0, Range::len)
    }

    /// `2 * row + direction` for each running sequence.
    fn slots(&self, step: usize, direction: usize) -> impl ExactSizeIterator<Item = usize> {
        let running = &self.0[..self.0.partition_point(|rows| rows.len() > step)];
        running.iter().map(move |rows| 2 * [rows.start + step, rows.end - 1 - step][direction] + direction)
    }
}

/// The states, `[rows, 2 * units]`, given what the inputs add to the gates, `[rows, 8 * units]`.
pub fn scan(inputs: &[f32], recurrent: &[Dense; 2], layout: &Layout, mut tape: Option<&mut Tape>) -> Vec<f32> {
    let (units, schedule) = (recurrent[0].inputs(), Schedule::new(layout));
    let mut output = vec![0.0; layout.rows() * 2 * units];
    let (mut gates, mut squashed) = (vec![0.0; layout.count() * 4 * units], vec![0.0; units]);
    for (direction, recurrent) in recurrent.iter().enumerate() {
        let (mut states, mut cells) = (vec![0.0; layout.count() * units], vec![0.0; layout.count() * units]);
        for step in schedule.steps() {
            let slots = schedule.slots(step, direction);
            recurrent.apply(
                &states[..slots.len() * units],
                Activation::Identity,
                &mut gates[..slots.len() * 4 * units],
            );
            let buffers = states.chunks_mut(units).zip(cells.chunks_mut(units)).zip(gates.chunks_mut(4 * units));
            for (slot, ((state, cell), gates)) in slots.zip(buffers) {
                let (narrow, wide) = (slot * units..(slot + 1) * units, slot * 4 * units..(slot + 1) * 4 * units);
                if let Some(tape) = &mut tape {
                    tape.earlier_states[narrow.clone()].copy_from_slice(state);
                    tape.earlier_cells[narrow.clone()].copy_from_slice(cell);
                }
                Step { inputs: &inputs[wide.clone()], gates, cell, squashed: &mut squashed, state }.dispatch();
                if let Some(tape) = &mut tape {
                    tape.gates[wide].copy_from_slice(gates);
                    tape.squashed_cells[narrow.clone()].copy_from_slice(&squashed);
                }
                output[narrow].copy_from_slice(state);
            }
        }
    }
    output
}

/// The gradient of the gates, given that of the states. `transposed` are the recurrent layers, transposed.
pub fn gradient(of_states: &[f32], transposed: &[Dense; 2], layout: &Layout, tape: &Tape) -> Vec<f32> {
    let (units, schedule) = (transposed[0].outputs(), Schedule::new(layout));
    let mut of_gates = vec![0.0; layout.rows() * 8 * units];
    for (direction, transposed) in transposed.iter().enumerate() {
        let (mut carried, mut of_cells) = (vec![0.0; layout.count() * units], vec![0.0; layout.count() * units]);
        let mut running = Vec::new();
        for step in schedule.steps().rev() {
            running.clear();
            for (sequence, slot) in schedule.slots(step, direction).enumerate() {
                let part = |values, index| row_of(values, index, units);
                let [input, forget, candidate, output] = [0, 1, 2, 3].map(|gate| part(&tape.gates, 4 * slot + gate));
                let (squashed, earlier) = (part(&tape.squashed_cells, slot), part(&tape.earlier_cells, slot));
                let (direct, later) = (part(of_states, slot), &carried[sequence * units..][..units]);
                let of_cell = &mut of_cells[sequence * units..][..units];
                let row = &mut of_gates[slot * 4 * units..][..4 * units];
                let (front, back) = row.split_at_mut(2 * units);
                let ((of_input, of_forget), (of_candidate, of_output)) =
                    (front.split_at_mut(units), back.split_at_mut(units));
                for unit in 0..units {
                    let state = direct[unit] + later[unit];
                    let cell = of_cell[unit] + state * output[unit] * (1.0 - squashed[unit] * squashed[unit]);
                    of_input[unit] = cell * candidate[unit] * input[unit] * (1.0 - input[unit]);
                    of_forget[unit] = cell * earlier[unit] * forget[unit] * (1.0 - forget[unit]);
                    of_candidate[unit] = cell * input[unit] * (1.0 - candidate[unit] * candidate[unit]);
                    of_output[unit] = state * squashed[unit] * output[unit] * (1.0 - output[unit]);
                    of_cell[unit] = cell * forget[unit];
                }
                running.extend_from_slice(row);
            }
            transposed.apply(&running, Activation::Identity, &mut carried[..running.len() / 4]);
        }
    }
    of_gates
}

/// One step of one sequence. `gates` comes in as the recurrent layer's output and leaves activated.
struct Step<'a> {
    inputs: &'a [f32],
    gates: &'a mut [f32],
    cell: &'a mut [f32],
    squashed: &'a mut [f32],
    state: &'a mut [f32],
}

impl SimdOp for Step<'_> {
    type Output = ();

    #[inline(always)]
    fn eval<I: Isa>(self, isa: I) {
        let (ops, units) = (isa.f32(), self.state.len());
        let gates = self.gates.chunks_exact_mut(units).zip(self.inputs.chunks_exact(units));
        for (index, (gate, inputs)) in gates.enumerate() {
            for (gate, inputs) in gate.chunks_exact_mut(ops.len()).zip(inputs.chunks_exact(ops.len())) {
                let sum = ops.add(ops.load(gate), ops.load(inputs));
                ops.store(if index == 2 { tanh(isa, sum) } else { Sigmoid::apply(isa, sum) }, gate);
            }
        }
        for unit in (0..units).step_by(ops.len()) {
            let (input, forget) = (ops.load(&self.gates[unit..]), ops.load(&self.gates[units + unit..]));
            let (candidate, output) =
                (ops.load(&self.gates[2 * units + unit..]), ops.load(&self.gates[3 * units + unit..]));
            let cell = ops.mul_add(forget, ops.load(&self.cell[unit..]), ops.mul(input, candidate));
            let squashed = tanh(isa, cell);
            ops.store(cell, &mut self.cell[unit..]);
            ops.store(squashed, &mut self.squashed[unit..]);
            ops.store(ops.mul(output, squashed), &mut self.state[unit..]);
        }
    }
}

/// Cheaper than rten's, which also keeps the relative error small near 0.
#[inline(always)]
fn tanh<I: Isa>(isa: I, x: I::F32) -> I::F32 {
    let ops = isa.f32();
    ops.mul_add(Sigmoid::apply(isa, ops.add(x, x)), ops.splat(2.0), ops.splat(-1.0))
}

fn row_of(values: &[f32], row: usize, width: usize) -> &[f32] {
    &values[row * width..][..width]
}
