//! What can be told from the way two types are written.

use super::format::Field;

/// Types that are stored alike.
const KIN: [&[&str]; 3] = [&["HashMap", "BTreeMap"], &["HashSet", "BTreeSet"], &["Vec", "VecDeque"]];

/// A field's type without its `Option`, which is compared on its own.
pub(super) fn required(field: &Field) -> &str {
    let unwrapped = field.type_name.strip_suffix('>').and_then(|rest| rest.split_once('<'));
    unwrapped.filter(|(outer, _)| last_segment(outer) == "Option").map_or(&field.type_name, |(_, inner)| inner)
}

/// Whether a type surely reads all that another has written.
pub(super) fn reads(reader: &str, writer: &str) -> bool {
    let is_punctuation = |character: char| "<>()[],; ".contains(character);
    let names = |name| str::split(name, is_punctuation);
    reader.matches(is_punctuation).eq(writer.matches(is_punctuation))
        && names(reader).zip(names(writer)).all(|(reader, writer)| reads_name(reader, writer))
}

fn reads_name(reader: &str, writer: &str) -> bool {
    let is_short_for = |short: &str, long: &str| long.strip_suffix(short).is_some_and(|path| path.ends_with("::"));
    let are_kin = |kin: &&[&str]| kin.contains(&last_segment(reader)) && kin.contains(&last_segment(writer));
    reader == writer
        || is_short_for(reader, writer)
        || is_short_for(writer, reader)
        || KIN.iter().any(are_kin)
        || number(reader).zip(number(writer)).is_some_and(|((kind, bits), (earlier, fewer))| {
            bits > fewer && (kind == earlier || (earlier, kind) == ("u", "i"))
        })
}

/// The letter and the width of a primitive number.
fn number(name: &str) -> Option<(&str, u8)> {
    let (kind, bits) = name.split_at_checked(1).filter(|(kind, _)| ["u", "i", "f"].contains(kind))?;
    Some((kind, bits.parse().ok()?))
}

fn last_segment(path: &str) -> &str {
    path.rsplit("::").next().unwrap_or(path)
}
