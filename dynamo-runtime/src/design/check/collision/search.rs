//! A breadth-first search for a text that two automata both accept.

use super::automaton::{Automaton, NODES, Node};
use crate::design::check::message::{Buffer, CAPACITY};

/// The pairs of nodes that one search may visit.
const STEPS: usize = 4_096;

#[expect(clippy::large_enum_variant, reason = "const evaluation has no `Box`")]
pub(super) enum Outcome {
    Shared(Witness),
    Apart,
    /// The search ran out of room.
    TooLarge,
}

/// A text that both automata accept.
pub(super) struct Witness {
    pub(super) text: Buffer,
    /// For each automaton and each byte, the position of the part that read it.
    pub(super) parts: [[usize; CAPACITY]; 2],
}

#[derive(Clone, Copy)]
struct Step {
    a: usize,
    b: usize,
    parent: usize,
    /// What was read on the way from the parent.
    byte: Option<u8>,
    /// The bytes read since the start.
    depth: usize,
}

struct Queue {
    steps: Steps,
    /// This goes on counting past the capacity.
    len: usize,
    seen: Seen,
}

type Steps = [Step; STEPS];
type Seen = [[u64; NODES / 64]; NODES];

impl Queue {
    const fn push(&mut self, step: Step) {
        // A pair that was reached by the empty text must stay open to a longer one, as a key is never empty.
        if step.depth > 0 {
            let (word, bit) = (&mut self.seen[step.a][step.b / 64], 1 << (step.b % 64));
            if *word & bit != 0 {
                return;
            }
            *word |= bit;
        }
        if self.len < STEPS {
            self.steps[self.len] = step;
        }
        self.len += 1;
    }
}

/// Looks for a short text that both accept. The empty one counts only if `may_be_empty`.
#[expect(clippy::large_stack_arrays, reason = "const evaluation has no heap")]
pub(super) const fn search(a: &Automaton, b: &Automaton, may_be_empty: bool) -> Outcome {
    if !a.is_whole() || !b.is_whole() {
        return Outcome::TooLarge;
    }
    let start = Step { a: 0, b: 0, parent: 0, byte: None, depth: 0 };
    let mut queue = Queue { steps: [start; STEPS], len: 1, seen: [[0; NODES / 64]; NODES] };
    let mut at = 0;
    while at < queue.len {
        if at == STEPS {
            return Outcome::TooLarge;
        }
        let here = Step { parent: at, byte: None, ..queue.steps[at] };
        match (&a.nodes[here.a], &b.nodes[here.b]) {
            (&Node::Jump(to), _) => queue.push(Step { a: to, ..here }),
            (_, &Node::Jump(to)) => queue.push(Step { b: to, ..here }),
            (&Node::Fork(first, second), _) => {
                queue.push(Step { a: first, ..here });
                queue.push(Step { a: second, ..here });
            }
            (_, &Node::Fork(first, second)) => {
                queue.push(Step { b: first, ..here });
                queue.push(Step { b: second, ..here });
            }
            (Node::Read(x), Node::Read(y)) => {
                if let byte @ Some(_) = x.meet(y) {
                    queue.push(Step { a: here.a + 1, b: here.b + 1, parent: at, byte, depth: here.depth + 1 });
                }
            }
            (Node::Accept, Node::Accept) if here.depth > 0 || may_be_empty => return retrace(a, b, &queue.steps, at),
            _ => {}
        }
        at += 1;
    }
    Outcome::Apart
}

/// Reads the text off the path that ends at a step.
#[expect(clippy::large_stack_arrays, reason = "const evaluation has no heap")]
const fn retrace(a: &Automaton, b: &Automaton, steps: &Steps, mut at: usize) -> Outcome {
    let len = steps[at].depth;
    if len > CAPACITY {
        return Outcome::TooLarge;
    }
    let mut bytes = [0; CAPACITY];
    let mut witness = Witness { text: Buffer::new(), parts: [[0; CAPACITY]; 2] };
    while at > 0 {
        let step = steps[at];
        let from = steps[step.parent];
        if let (Some(byte), Node::Read(x), Node::Read(y)) = (step.byte, &a.nodes[from.a], &b.nodes[from.b]) {
            bytes[from.depth] = byte;
            witness.parts[0][from.depth] = x.part;
            witness.parts[1][from.depth] = y.part;
        }
        at = step.parent;
    }
    while at < len {
        witness.text.push(bytes[at]);
        at += 1;
    }
    Outcome::Shared(witness)
}
