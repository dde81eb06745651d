//! Finds the cycles among a crate's files, and among its sibling modules.

use std::collections::{BTreeMap, BTreeSet};

use crate::resolve::dependencies;
use crate::source::Crate;

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct Edge {
    from: String,
    to: String,
}

#[derive(Default)]
pub struct Graph {
    /// Each edge, with the items that make it.
    edges: BTreeMap<Edge, BTreeSet<String>>,
}

pub fn of_files(source: &Crate) -> Vec<Graph> {
    let mut graph = Graph::default();
    for dependency in dependencies(source) {
        let from = source.modules[dependency.from].file.display().to_string();
        let to = source.modules[dependency.to].file.display().to_string();
        if from != to {
            graph.add(Edge { from, to }, dependency.item);
        }
    }
    graph.cycles()
}

/// A dependency counts between the two modules at which the paths of its ends part.
pub fn of_siblings(source: &Crate) -> Vec<Graph> {
    let mut graph = Graph::default();
    for dependency in dependencies(source) {
        let user = &source.modules[dependency.from];
        let used = &source.modules[dependency.to];
        let Some(fork) = user.path.iter().zip(&used.path).position(|(a, b)| a != b) else {
            continue;
        };
        let edge = Edge {
            from: user.path[..=fork].join("::"),
            to: used.path[..=fork].join("::"),
        };
        graph.add(
            edge,
            format!("{} in {}", dependency.item, user.file.display()),
        );
    }
    graph.cycles()
}

pub fn describe(cycles: &[Graph]) -> String {
    let mut text = String::new();
    for cycle in cycles {
        text += &format!("a cycle of {}:\n", cycle.members().len());
        for (Edge { from, to }, items) in &cycle.edges {
            let items = Vec::from_iter(items.iter().cloned()).join(", ");
            text += &format!("  {from} -> {to}: {items}\n");
        }
    }
    text
}

impl Graph {
    pub fn members(&self) -> Vec<&str> {
        let mut members: Vec<_> = self.edges.keys().map(|edge| edge.from.as_str()).collect();
        members.dedup();
        members
    }

    fn add(&mut self, edge: Edge, item: String) {
        self.edges.entry(edge).or_default().insert(item);
    }

    /// The strongly connected parts. Members of one part all reach the same nodes.
    fn cycles(&self) -> Vec<Self> {
        let mut parts: BTreeMap<BTreeSet<&str>, Self> = BTreeMap::new();
        for (edge, items) in &self.edges {
            let reached = self.reached_from(&edge.to);
            if reached.contains(edge.from.as_str()) {
                let part = parts.entry(reached).or_default();
                part.edges.insert(edge.clone(), items.clone());
            }
        }
        parts.into_values().collect()
    }

    fn reached_from<'a>(&'a self, start: &'a str) -> BTreeSet<&'a str> {
        let mut reached = BTreeSet::from([start]);
        let mut pending = vec![start];
        while let Some(node) = pending.pop() {
            for edge in self.edges.keys() {
                if edge.from == node && reached.insert(&edge.to) {
                    pending.push(&edge.to);
                }
            }
        }
        reached
    }
}
