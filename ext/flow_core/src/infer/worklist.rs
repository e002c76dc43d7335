//! The routines that must be walked again, because something that they read has grown.
//!
//! The cheapest go first. A long method then waits until its inputs have mostly settled, and is walked less often.

use std::collections::VecDeque;

use super::tables::Number;

#[derive(Default)]
pub(super) struct Worklist {
    /// By rank.
    queues: [VecDeque<Number>; 16],
    routines: Vec<State>,
}

#[derive(Clone, Copy, Default)]
struct State {
    is_waiting: bool,
    /// Its last walk met a call that only a guess can answer.
    would_guess: bool,
    /// The logarithm of its last walk's work.
    rank: u8,
}

impl Worklist {
    fn state(&mut self, number: Number) -> &mut State {
        self.routines.resize(self.routines.len().max(number as usize + 1), State::default());
        &mut self.routines[number as usize]
    }

    pub fn note_work(&mut self, number: Number, work: usize) {
        self.state(number).rank = (work + 1).ilog2().min(self.queues.len() as u32 - 1) as u8;
    }

    pub fn note_guess(&mut self, number: Number, would_guess: bool) {
        self.state(number).would_guess = would_guess;
    }

    pub fn wake_those_that_would_guess(&mut self) {
        for number in 0..self.routines.len() as Number {
            if self.state(number).would_guess {
                self.wake(number);
            }
        }
    }

    pub fn wake(&mut self, number: Number) {
        let state = self.state(number);
        if !std::mem::replace(&mut state.is_waiting, true) {
            let rank = usize::from(state.rank);
            self.queues[rank].push_back(number);
        }
    }

    pub fn take(&mut self) -> Option<Number> {
        let number = self.queues.iter_mut().find_map(VecDeque::pop_front)?;
        self.state(number).is_waiting = false;
        Some(number)
    }
}
