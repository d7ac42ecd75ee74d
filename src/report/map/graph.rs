//! The dependency paths, and the findings as a picture.

use std::collections::{BTreeMap, BTreeSet};

use super::findings::tone;
use crate::impact::dependents::{Chain, Class, Finding, FindingKind, Map, Relationship, change_label};
use crate::report::document::{
    Arrow, Block, Document, Graph, GraphNode, Joint, Text, Tone, Urgency, WorkItem, Worklist,
};
use crate::report::fold::Fold;
use crate::report::{findings, wording};
use crate::source::path;
use crate::source::text::count;
use crate::syntax::{FileRole, Layer};

const MOST_NODES: usize = 24;
const MOST_CHAINS: usize = 6;

pub(super) fn sections(map: &Map, document: &mut Document, all: bool) {
    let of_direction = |is_outgoing| {
        let chains = map.chains.iter().filter(|chain| chain.is_outgoing == is_outgoing);
        let (lines, more) = Fold::new(MOST_CHAINS, "path", all).split(chains.map(chain_text).collect::<Vec<_>>());
        let lead = (!lines.is_empty()).then(|| Text::strong(if is_outgoing { "What it uses" } else { "Who uses it" }));
        [Block::Paragraph(lead.unwrap_or_default()), Block::list(lines), more]
    };
    document.section("Dependency paths", [false, true].into_iter().flat_map(of_direction));
    let graph = sketch(map);
    let forks =
        |end: fn(&Arrow) -> usize| graph.arrows.iter().map(end).collect::<BTreeSet<_>>().len() < graph.arrows.len();
    if forks(|arrow| arrow.from) || forks(|arrow| arrow.to) {
        document.section("Graph", [Block::Graph(graph.into())]);
    }
}

fn chain_text(chain: &Chain) -> Text {
    let text = chain.stops.iter().fold(Text::default(), |text, stop| match stop.relation {
        Some(relation) => text.then(Text::code(&stop.symbol)).plain(format!(" → {} ", relation.label())),
        None => text.then(Text::code(&stop.symbol)),
    });
    let far_end = if chain.is_outgoing { chain.stops.last() } else { chain.stops.first() };
    far_end.into_iter().fold(text, |text, stop| text.plain(format!(" ({}:{})", stop.file, stop.line)))
}

#[derive(Clone, Copy, PartialEq)]
enum Grain {
    Symbol,
    File,
    Layer,
}

pub(super) fn of(map: &Map) -> Graph {
    Graph { worklist: worklist(map), ..sketch(map) }
}

/// At the finest grain that stays readable.
fn sketch(map: &Map) -> Graph {
    let finer = [Grain::Symbol, Grain::File].into_iter().map(|grain| MapGraphBuilder::draw(map, grain));
    finer
        .into_iter()
        .find(|graph| graph.nodes.len() <= MOST_NODES)
        .unwrap_or_else(|| MapGraphBuilder::draw(map, Grain::Layer))
}

struct MapGraphBuilder<'a> {
    grain: Grain,
    graph: Graph,
    nodes: BTreeMap<(Layer, &'a str, &'a str), usize>,
    arrows: BTreeSet<(usize, usize, bool)>,
}

impl<'a> MapGraphBuilder<'a> {
    fn draw(map: &'a Map, grain: Grain) -> Graph {
        let mut builder = Self { grain, graph: Graph::default(), nodes: BTreeMap::new(), arrows: BTreeSet::new() };
        let is_drawn = |finding: &&Finding| {
            let is_import =
                finding.kind == FindingKind::Reference && finding.symbol.is_none() && grain == Grain::Symbol;
            let has_use = || map.findings.iter().any(|other| other.file == finding.file && other.symbol.is_some());
            let is_sure = finding.class <= Class::LikelyAffected && finding.kind != FindingKind::Definition;
            is_sure && !(is_import && map.findings.len() < 500 && has_use())
        };
        builder.subject(map, 0);
        let mut files: BTreeMap<usize, BTreeSet<&str>> = BTreeMap::new();
        for finding in map.findings.iter().filter(is_drawn) {
            let to = builder.subject(map, finding.subject);
            let is_code = finding.kind < FindingKind::History;
            let name = if grain == Grain::Layer {
                finding.class.label()
            } else {
                finding.symbol.as_deref().filter(|_| is_code).unwrap_or_default()
            };
            let from = builder.node(finding.layer, &finding.file, name, tone(finding.class));
            let label = match finding.relationship {
                _ if finding.kind.is_soft() && grain == Grain::Layer => "names it in text",
                _ if finding.kind.is_soft() => finding.kind.label(),
                Relationship::Code { relation: Some(relation), .. } if grain == Grain::Symbol => relation.label(),
                _ => "uses",
            };
            builder.arrow(from, to, label, finding.kind.is_soft());
            files.entry(from).or_default().insert(&finding.file);
        }
        for (node, files) in files.into_iter().filter(|_| grain == Grain::Layer) {
            let node = &mut builder.graph.nodes[node];
            node.label = format!("{}: {}", count(files.len(), "file"), node.label);
        }
        for chain in map.chains.iter().filter(|chain| chain.is_outgoing && grain == Grain::Symbol) {
            for pair in chain.stops.windows(2) {
                let [from, to] = [&pair[0], &pair[1]].map(|stop| {
                    builder.node(FileRole::of(&stop.file).layer(), &stop.file, &stop.symbol, Tone::Neutral)
                });
                builder.arrow(from, to, pair[0].relation.map_or("uses", |relation| relation.label()), false);
            }
        }
        builder.graph
    }

    /// At the coarsest grain, all that was asked for is one node.
    fn subject(&mut self, map: &'a Map, index: usize) -> usize {
        let index = if self.grain == Grain::Layer { 0 } else { index };
        let Some(subject) = map.trace.subjects.get(index) else { return 0 };
        let file = subject.file.as_deref().unwrap_or_default();
        let tone = if subject.via.is_some() { Tone::Neutral } else { Tone::Danger };
        let node = self.node(FileRole::of(file).layer(), file, &subject.label, tone);
        if index == 0 {
            let more = if self.grain == Grain::Layer { map.trace.requested - 1 } else { 0 };
            let label = if more > 0 { format!("{} and {more} more", subject.label) } else { subject.label.clone() };
            self.graph.nodes[node] = GraphNode {
                label,
                tone,
                group: subject.file.as_ref().map(|file| FileRole::of(file).layer().label().to_owned()),
            };
        }
        node
    }

    fn node(&mut self, layer: Layer, file: &'a str, name: &'a str, tone: Tone) -> usize {
        let (key, label) = match self.grain {
            Grain::Symbol if !name.is_empty() => ((layer, file, name), format!("{name} ({})", path::file_name(file))),
            Grain::Layer => ((layer, "", name), name.to_owned()),
            _ => ((layer, file, ""), file.to_owned()),
        };
        let index = *self.nodes.entry(key).or_insert(self.graph.nodes.len());
        match self.graph.nodes.get_mut(index) {
            Some(node) => node.tone = node.tone.min(tone),
            None => self.graph.nodes.push(GraphNode { label, tone, group: Some(layer.label().to_owned()) }),
        }
        index
    }

    fn arrow(&mut self, from: usize, to: usize, label: &str, soft: bool) {
        if from != to && self.arrows.insert((from, to, soft)) {
            self.graph.arrows.push(Arrow { from, to, label: label.to_owned(), soft });
        }
    }
}

/// Each finding below the symbol that it depends on.
fn worklist(map: &Map) -> Worklist {
    let (mut list, trace) = (Worklist::default(), &map.trace);
    list.words = vec![(Urgency::MustUpdate, "Must change"), (Urgency::Reached, "Likely affected")];
    let mut of_subject: Vec<Vec<&Finding>> = vec![Vec::new(); trace.subjects.len()];
    for finding in &map.findings {
        if let Some(findings) = of_subject.get_mut(finding.subject) {
            findings.push(finding);
        }
    }
    let (mut twigs, mut users) = (Vec::new(), BTreeMap::new());
    for (subject, found) in trace.subjects.iter().zip(of_subject) {
        let own = match subject.definitions.first() {
            Some(definition) => findings::code_item(Some(&subject.label), definition.file(), definition.symbol.line),
            None => WorkItem { name: subject.label.clone(), ..WorkItem::default() },
        };
        // A subject that was not asked for is a user of an earlier one, and may be drawn as its finding already.
        let twig = match subject.via.map(|via| &trace.references[via]) {
            None => {
                list.origin(WorkItem { reason: format!("Read as: {}.", change_label(subject.change)).into(), ..own })
            }
            Some(via) => users
                .get(&(via.subject, via.quote.file.as_str(), via.holder.as_deref()))
                .copied()
                .unwrap_or_else(|| {
                    let item = list.add_new(own);
                    list.hang(item, twigs.get(via.subject).map(|parent| Joint::firm(*parent, "uses")))
                }),
        };
        twigs.push(twig);
        let (unrelated, found): (Vec<&Finding>, Vec<_>) =
            found.iter().partition(|finding| finding.class == Class::OutOfScope);
        for finding in found {
            let user = findings::add_dependent(&mut list, finding, twig, Urgency::MustUpdate);
            users.entry((finding.subject, finding.file.as_str(), finding.symbol.as_deref())).or_insert(user);
        }
        if !unrelated.is_empty() {
            let line = |finding: &&Finding| {
                Text::place(&finding.file, finding.line).plain(format!(" {}", wording::relationship(finding)))
            };
            let name = format!("{} out of scope", count(unrelated.len(), "place"));
            list.fold(twig, name, Text::default(), unrelated.iter().take(MOST_NODES).map(line).collect());
        }
    }
    list
}
