//! The values that a template is filled with, each as its canonical text.

/// Appends the canonical text of the field at a position, and tells whether it has a value.
pub(crate) type Parts<'a> = &'a dyn Fn(usize, &mut String) -> bool;

/// The canonical text of each key argument, by its field's position.
pub type Arguments<'a> = &'a [(usize, Option<String>)];

/// The answer of [`Parts`] for a field whose text is at hand.
#[inline]
pub(crate) fn append(text: Option<impl AsRef<str>>, out: &mut String) -> bool {
    let Some(text) = text else { return false };
    out.push_str(text.as_ref());
    true
}

/// A request's arguments as [`Parts`].
pub(crate) fn parts(arguments: Arguments<'_>) -> impl Fn(usize, &mut String) -> bool {
    |field, out| {
        let argument = arguments.iter().find(|(position, _)| *position == field);
        append(argument.and_then(|(_, text)| text.as_ref()), out)
    }
}
