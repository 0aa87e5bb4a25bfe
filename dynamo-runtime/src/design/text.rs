//! Comparisons of text that run in const evaluation.

pub(crate) const fn equal(a: &str, b: &str) -> bool {
    matches!(after(a.as_bytes(), b.as_bytes()), Some([]))
}

pub(crate) const fn starts_with(text: &str, prefix: &str) -> bool {
    after(text.as_bytes(), prefix.as_bytes()).is_some()
}

/// What follows a prefix. The interpreter pays for each call, `len()` included, hence the patterns.
pub(crate) const fn after<'a>(mut text: &'a [u8], mut prefix: &[u8]) -> Option<&'a [u8]> {
    while let [wanted, prefix_rest @ ..] = prefix {
        match text {
            [byte, rest @ ..] if *byte == *wanted => text = rest,
            _ => return None,
        }
        prefix = prefix_rest;
    }
    Some(text)
}

/// A bit that stands for the last byte.
pub(crate) const fn ending(text: &str) -> u128 {
    if let [.., last] = text.as_bytes() { 1 << (*last & 127) } else { 1 }
}

pub(crate) const fn contains(list: &[&str], wanted: &str) -> bool {
    let mut at = 0;
    while at < list.len() {
        if equal(list[at], wanted) {
            return true;
        }
        at += 1;
    }
    false
}
