//! Bounds the work of a backtracking search before it starts.
//!
//! `regress` cannot be interrupted, and a clock would make the result depend on the machine's load.

use super::syntax::Node;

/// The most steps that a search through a subject of `length` bytes can take.
pub fn worst_case_steps(root: &Node, length: usize) -> u64 {
    let length = length as u64;
    let starts = if is_anchored(root) { 1 } else { length + 1 };
    Cost::of(root, length).steps.saturating_mul(starts)
}

fn is_anchored(node: &Node) -> bool {
    match node {
        Node::Assertion(text) => *text == "^",
        Node::Sequence(items) => items.first().is_some_and(is_anchored),
        Node::Alternatives(branches) => branches.iter().all(is_anchored),
        _ => false,
    }
}

/// Upper bounds for matching a node at one position.
struct Cost {
    /// How many ways it can match. What follows it is tried once for each.
    ways: u64,
    /// The steps to try them all.
    steps: u64,
    /// The fewest characters that it takes.
    shortest: u64,
}

impl Cost {
    fn of(node: &Node, length: u64) -> Self {
        match node {
            Node::Set(_) => Self::one_way(1, 1),
            Node::Assertion(_) => Self::one_way(1, 0),
            Node::Opaque => Self::one_way(length + 1, 0),
            // A search never goes back into a look-around that it has left.
            Node::LookAround(body) => Self::one_way(Self::of(body, length).steps, 0),
            Node::Flagged(body) => Self::of(body, length),
            Node::Sequence(items) => items
                .iter()
                .map(|item| Self::of(item, length))
                .fold(Self::one_way(1, 0), |first, next| first.then(&next)),
            Node::Alternatives(branches) => branches
                .iter()
                .map(|branch| Self::of(branch, length))
                .reduce(|first, other| first.or(&other))
                .unwrap_or(Self::one_way(1, 0)),
            Node::Repeat { body, min, max } => Self::of(body, length).repeated(*min, *max, length),
        }
    }

    fn one_way(steps: u64, shortest: u64) -> Self {
        Self {
            ways: 1,
            steps,
            shortest,
        }
    }

    fn then(&self, next: &Self) -> Self {
        let later_steps = self.ways.saturating_mul(next.steps);
        Self {
            ways: self.ways.saturating_mul(next.ways),
            steps: self.steps.saturating_add(later_steps),
            shortest: self.shortest.saturating_add(next.shortest),
        }
    }

    fn or(&self, other: &Self) -> Self {
        Self {
            ways: self.ways.saturating_add(other.ways),
            steps: self.steps.saturating_add(other.steps),
            shortest: self.shortest.min(other.shortest),
        }
    }

    fn repeated(&self, min: u32, max: Option<u32>, length: u64) -> Self {
        // Only the first `min` rounds may match nothing.
        let fitting = length
            .checked_div(self.shortest)
            .unwrap_or(length + u64::from(min));
        let rounds = fitting.min(max.map_or(u64::MAX, u64::from));
        let ways = if self.ways == 1 {
            rounds + 1
        } else {
            // Twice the last term bounds the sum of a geometric series.
            let exponent = u32::try_from(rounds).unwrap_or(u32::MAX);
            self.ways.saturating_pow(exponent).saturating_mul(2)
        };
        Self {
            ways,
            steps: ways.saturating_mul(self.steps),
            shortest: self.shortest.saturating_mul(min.into()),
        }
    }
}
