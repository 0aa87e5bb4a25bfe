//! What the callers were told, and so what the table may hold.

use std::collections::BTreeMap;

/// An attribute, by its partition key and its name.
pub type Cell = (String, &'static str);

/// A cell's value as text, or `None` where the attribute or the entity is missing.
pub type Content = Option<String>;

/// What a write does if it is applied.
#[derive(Clone, Debug)]
pub enum Effect {
    Set(Cell, Content),
    /// Sets the first cell only if the second has this content at the time.
    SetIf(Cell, Content, (Cell, Content)),
    Add(Cell, i64),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    Confirmed,
    Unknown,
    Refused,
}

/// When an operation began and ended, on the history's own clock.
#[derive(Clone, Copy, Debug)]
pub struct Span {
    pub start: u64,
    pub end: u64,
}

#[derive(Debug)]
struct Written {
    content: Content,
    span: Span,
    is_confirmed: bool,
    given: Option<(Cell, Content)>,
}

#[derive(Debug, Default)]
pub struct History {
    clock: u64,
    writes: BTreeMap<Cell, Vec<Written>>,
    reads: Vec<(Cell, Content, Span)>,
    /// The least and the most that each counter can be.
    counters: BTreeMap<Cell, (i64, i64)>,
}

impl History {
    pub fn tick(&mut self) -> u64 {
        self.clock += 1;
        self.clock
    }

    pub fn wrote(&mut self, effects: Vec<Effect>, span: Span, outcome: Outcome) {
        let is_confirmed = outcome == Outcome::Confirmed;
        for effect in effects.into_iter().filter(|_| outcome != Outcome::Refused) {
            match effect {
                Effect::Set(cell, content) => {
                    self.writes.entry(cell).or_default().push(Written { content, span, is_confirmed, given: None });
                }
                Effect::SetIf(cell, content, given) => {
                    let write = Written { content, span, is_confirmed: false, given: Some(given) };
                    self.writes.entry(cell).or_default().push(write);
                }
                Effect::Add(cell, amount) => {
                    let (least, most) = self.counters.entry(cell).or_default();
                    *least += if is_confirmed { amount } else { amount.min(0) };
                    *most += if is_confirmed { amount } else { amount.max(0) };
                }
            }
        }
    }

    /// Records a consistent read that has just ended.
    pub fn read(&mut self, cells: Vec<(Cell, Content)>, start: u64) {
        let span = Span { start, end: self.tick() };
        self.reads.extend(cells.into_iter().map(|(cell, content)| (cell, content, span)));
    }

    /// Lists each read that the recorded writes cannot explain.
    pub fn unexplained_reads(&self) -> impl Iterator<Item = &(Cell, Content, Span)> {
        self.reads.iter().filter(|(cell, content, span)| !self.allows(cell, content, *span))
    }

    /// Lists each read, and each final value that `stored` gives, that the recorded writes cannot explain.
    pub fn violations(&self, stored: impl Fn(&Cell) -> Content) -> Vec<String> {
        let last = Span { start: u64::MAX, end: u64::MAX };
        let at_end = self.writes.keys().map(|cell| (cell.clone(), stored(cell), last));
        let lost = (self.unexplained_reads().cloned())
            .chain(at_end.filter(|(cell, content, span)| !self.allows(cell, content, *span)))
            .map(|(cell, content, _)| format!("lost write: {cell:?} was read as {content:?}"));
        let miscounted = self.counters.iter().filter_map(|(cell, (least, most))| {
            let count = stored(cell).map_or(0, |count| count.parse().unwrap());
            (count < *least || count > *most).then(|| format!("counter: {cell:?} is {count}, not in {least}..={most}"))
        });
        lost.chain(miscounted).collect()
    }

    /// Whether a read may return `content`. It may see any write that began before it ended, unless a confirmed write
    /// ran entirely between the two.
    pub fn allows(&self, cell: &Cell, content: &Content, read: Span) -> bool {
        let writes = self.writes.get(cell).map_or(&[][..], Vec::as_slice);
        let settled = writes.iter().filter(|write| write.is_confirmed && write.span.end < read.start);
        let latest = settled.map(|write| write.span.start).max();
        let is_visible = |write: &Written| write.span.start < read.end && Some(write.span.end) > latest;
        let may_have_applied =
            |write: &Written| write.given.as_ref().is_none_or(|(cell, content)| self.allows(cell, content, write.span));
        latest.is_none() && content.is_none()
            || writes.iter().any(|write| write.content == *content && is_visible(write) && may_have_applied(write))
    }
}

#[test]
fn the_history_refuses_an_overwritten_value_and_a_doubled_add() {
    let mut history = History::default();
    let cell = ("A".to_owned(), "a");
    let counter = ("A".to_owned(), "n");
    for (start, text, outcome) in
        [(1, "1", Outcome::Confirmed), (3, "2", Outcome::Confirmed), (5, "3", Outcome::Unknown)]
    {
        let effects = vec![Effect::Set(cell.clone(), Some(text.into())), Effect::Add(counter.clone(), 1)];
        history.wrote(effects, Span { start, end: start + 1 }, outcome);
    }
    let violations = ["1", "2", "3", "4"].map(|text| history.violations(|_| Some(text.into())).len());
    assert_eq!(violations, [2, 0, 0, 2]);
}

#[test]
fn the_history_allows_a_conditional_effect_only_where_its_condition_may_have_held() {
    let [cell, switch] = ["a", "switch"].map(|name| ("A".to_owned(), name));
    let text = |text: &str| Some(text.to_owned());
    let set_if = |given| Effect::SetIf(cell.clone(), text(given), (switch.clone(), text(given)));
    let mut history = History::default();
    history.wrote(vec![Effect::Set(switch.clone(), text("on"))], Span { start: 1, end: 2 }, Outcome::Confirmed);
    history.wrote(vec![set_if("on"), set_if("off")], Span { start: 3, end: 4 }, Outcome::Confirmed);
    let allowed = ["on", "off"].map(|given| history.allows(&cell, &text(given), Span { start: 5, end: 6 }));
    assert_eq!(allowed, [true, false]);
}
