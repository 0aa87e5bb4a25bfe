//! Finds the old element of a list that each changed element was made from.
//!
//! Elements have no identity, so this goes by their places among the unchanged ones, and by the entries that they share.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use crate::value::Value;

/// What a new element that equals no old one was made from.
#[derive(Clone, Debug)]
pub(super) enum Origin {
    /// The old element at this position.
    Element(usize),
    /// It may have been made from one of the old elements at these positions. With none, it is surely new.
    Perhaps(Vec<usize>),
}

/// An element that only one of the two lists has.
struct Changed<'a> {
    position: usize,
    value: &'a Value,
    /// The old position of the nearest unchanged element before it.
    gap: Option<usize>,
}

/// The origin of each changed element, by its position in `new`.
pub(super) fn origins(old: &[Value], new: &[Value]) -> BTreeMap<usize, Origin> {
    let (old, new) = changed_elements(old, new);
    let scores = shared_entries(&old, &new);
    // For each old element, the highest score that any new one has with it, and how many have that.
    let mut best = vec![(0, 0); old.len()];
    for (candidate, score) in scores.iter().flatten() {
        let (highest, count) = &mut best[*candidate];
        *count = if score > highest { 1 } else { *count + usize::from(score == highest) };
        *highest = *score.max(highest);
    }
    let (old_gaps, new_gaps) = (by_gap(&old), by_gap(&new));
    let origin = |at: usize, element: &Changed<'_>| {
        let score = |candidate: usize| scores[at].get(&candidate).copied().unwrap_or(0);
        let highest = scores[at].values().copied().max().unwrap_or(0);
        // A gap that has as many elements as before has been edited in place, unless their entries say otherwise.
        let (before, after) = (old_gaps.get(&element.gap).map_or(&[][..], Vec::as_slice), &new_gaps[&element.gap]);
        let in_place = after.binary_search(&at).ok().filter(|_| before.len() == after.len()).map(|place| before[place]);
        let in_place = in_place.filter(|candidate| {
            score(*candidate) == highest.max(best[*candidate].0)
                && have_something_in_common(old[*candidate].value, element.value)
        });
        let is_likely = |candidate: &usize| {
            let is_near = old[*candidate].gap == element.gap;
            score(*candidate) == highest.max(best[*candidate].0)
                && (is_near || is_mostly_alike(old[*candidate].value, element.value))
        };
        let likely: Vec<_> = scores[at].keys().copied().filter(is_likely).collect();
        match (in_place, likely.as_slice()) {
            (Some(only), _) => Origin::Element(old[only].position),
            (_, [only]) if best[*only].1 == 1 && old[*only].gap == element.gap => Origin::Element(old[*only].position),
            _ => Origin::Perhaps(likely.iter().map(|candidate| old[*candidate].position).collect()),
        }
    };
    new.iter().enumerate().map(|(at, element)| (element.position, origin(at, element))).collect()
}

fn changed_elements<'a>(old: &'a [Value], new: &'a [Value]) -> (Vec<Changed<'a>>, Vec<Changed<'a>>) {
    let mut unmatched = BTreeMap::<_, VecDeque<_>>::new();
    for (position, value) in old.iter().enumerate() {
        unmatched.entry(unordered(value)).or_default().push_back(position);
    }
    let matches: Vec<_> = new.iter().map(|value| unmatched.get_mut(&unordered(value))?.pop_front()).collect();
    let kept: BTreeSet<_> = matches.iter().flatten().collect();
    let changed = |list: &'a [Value], old_position: &dyn Fn(usize) -> Option<usize>| {
        let mut gap = None;
        let elements = list.iter().enumerate().filter_map(|(position, value)| {
            gap = old_position(position).or(gap);
            old_position(position).is_none().then_some(Changed { position, value, gap })
        });
        elements.collect()
    };
    (
        changed(old, &|position| kept.contains(&position).then_some(position)),
        changed(new, &|position| matches[position]),
    )
}

/// For each new element, how many entries it shares with each old one. An entry that several old ones have tells nothing.
fn shared_entries(old: &[Changed<'_>], new: &[Changed<'_>]) -> Vec<BTreeMap<usize, usize>> {
    let mut owners = BTreeMap::new();
    for (at, element) in old.iter().enumerate() {
        for entry in entries(element.value) {
            owners.entry(entry).and_modify(|owner| *owner = None).or_insert(Some(at));
        }
    }
    let scores = |element: &Changed<'_>| {
        let mut scores = BTreeMap::new();
        for owner in entries(element.value).filter_map(|entry| *owners.get(&entry)?) {
            *scores.entry(owner).or_default() += 1;
        }
        scores
    };
    new.iter().map(scores).collect()
}

fn by_gap(elements: &[Changed<'_>]) -> BTreeMap<Option<usize>, Vec<usize>> {
    let mut gaps = BTreeMap::<_, Vec<_>>::new();
    for (at, element) in elements.iter().enumerate() {
        gaps.entry(element.gap).or_default().push(at);
    }
    gaps
}

fn entries(value: &Value) -> impl Iterator<Item = (&String, &Value)> {
    if let Value::Map(entries) = value { Some(entries) } else { None }.into_iter().flatten()
}

fn count_equal_entries(a: &Value, b: &Value) -> usize {
    let Value::Map(b) = b else { return 0 };
    entries(a).filter(|(name, value)| b.get(*name) == Some(value)).count()
}

fn have_something_in_common(a: &Value, b: &Value) -> bool {
    match (a, b) {
        (Value::Map(entries), Value::Map(_)) => entries.len() <= 1 || count_equal_entries(a, b) > 0,
        _ => matches!((a, b), (Value::List(_), Value::List(_))),
    }
}

fn is_mostly_alike(a: &Value, b: &Value) -> bool {
    2 * count_equal_entries(a, b) >= entries(a).count()
}

/// The value with each of its lists sorted, so that the order of a set in it does not count.
pub(super) fn unordered(value: &Value) -> Value {
    match value {
        Value::List(elements) => {
            let mut elements: Vec<_> = elements.iter().map(unordered).collect();
            elements.sort_unstable();
            Value::List(elements)
        }
        Value::Map(entries) => {
            Value::Map(entries.iter().map(|(name, value)| (name.clone(), unordered(value))).collect())
        }
        other => other.clone(),
    }
}
