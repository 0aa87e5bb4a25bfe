//! A successful response, as items that borrow from it.

use bumpalo::Bump;

use super::typed::Output;
use crate::codec::wire::{Attributes, Malformed, Scanner};

enum Source {
    Json(String),
    Typed(Output),
}

#[derive(Default)]
struct Content<'a> {
    /// Only a read transaction has gaps.
    items: Vec<Option<Attributes<'a>>>,
    last_key: Option<Attributes<'a>>,
    /// The keys, or the whole items, that a batch did not get to.
    unprocessed: Vec<Attributes<'a>>,
    scanned: Option<u64>,
    capacity: f64,
}

/// The response to any operation.
pub(crate) struct Reply {
    body: Parsed,
    /// Whether an earlier attempt may have been applied too.
    pub follows_doubt: bool,
}

self_cell::self_cell! {
    struct Parsed {
        owner: (Source, Bump),
        #[covariant]
        dependent: Content,
    }
}

impl Reply {
    pub(super) fn parse(bytes: Vec<u8>) -> Result<Self, String> {
        let text = String::from_utf8(bytes).map_err(|_| "it is not UTF-8".to_owned())?;
        let arena = Bump::with_capacity(text.len() / 2);
        let body = Parsed::try_new((Source::Json(text), arena), |(source, arena)| source.content(arena));
        Ok(Self { body: body.map_err(|malformed| malformed.to_string())?, follows_doubt: false })
    }

    pub(super) fn typed(output: Output) -> Self {
        let body = Parsed::new((Source::Typed(output), Bump::new()), |(source, arena)| {
            source.content(arena).unwrap_or_default()
        });
        Self { body, follows_doubt: false }
    }

    pub(crate) fn items(&self) -> &[Option<Attributes<'_>>] {
        &self.body.borrow_dependent().items
    }

    pub(crate) fn last_key(&self) -> Option<Attributes<'_>> {
        self.body.borrow_dependent().last_key.filter(|key| !key.0.is_empty())
    }

    pub(crate) fn unprocessed(&self) -> &[Attributes<'_>] {
        &self.body.borrow_dependent().unprocessed
    }

    /// Before any filter.
    pub(crate) fn items_read(&self) -> u64 {
        self.body.borrow_dependent().scanned.unwrap_or(0).max(self.items().iter().flatten().count() as u64)
    }

    pub(super) fn capacity(&self) -> f64 {
        self.body.borrow_dependent().capacity
    }
}

impl Source {
    fn content<'a>(&'a self, arena: &'a Bump) -> Result<Content<'a>, Malformed> {
        let borrow = |item| Attributes::from_sdk(item, arena);
        match self {
            Self::Typed(output) => Ok(Content {
                items: output.items.iter().map(|item| item.as_ref().map(borrow)).collect(),
                last_key: output.last_key.as_ref().map(borrow),
                unprocessed: output.unprocessed.iter().map(borrow).collect(),
                scanned: output.scanned,
                capacity: output.capacity,
            }),
            Self::Json(text) => {
                let (mut scanner, mut content) = (Scanner::new(text, arena), Content::default());
                members(&mut scanner, |scanner, name| content.read(scanner, name))?;
                scanner.finish().map(|()| content)
            }
        }
    }
}

type Scanned = Result<(), Malformed>;

impl<'a> Content<'a> {
    fn read(&mut self, scanner: &mut Scanner<'a>, name: &str) -> Scanned {
        let Self { items, last_key, unprocessed, scanned, capacity } = self;
        let mut found = |scanner: &mut Scanner<'a>| scanner.item().map(|item| items.push(Some(item)));
        let mut left = |scanner: &mut Scanner<'a>| scanner.item().map(|item| unprocessed.push(item));
        let mut units = |scanner: &mut Scanner<'a>| {
            member(scanner, &["CapacityUnits"], |scanner| scanner.float().map(|units| *capacity += units))
        };
        match (name, scanner.peek()?) {
            ("Item" | "Attributes", _) => found(scanner),
            ("Items", _) => scanner.array(found),
            ("Responses", b'{') => members(scanner, |scanner, _| scanner.array(&mut found)),
            ("Responses", _) => scanner.array(|scanner| {
                let mut item = None;
                if !scanner.is_null()? {
                    member(scanner, &["Item"], |scanner| scanner.item().map(|found| item = Some(found)))?;
                }
                items.push(item);
                Ok(())
            }),
            ("LastEvaluatedKey", _) => scanner.item().map(|key| *last_key = Some(key)),
            ("UnprocessedKeys", _) => {
                members(scanner, |scanner, _| member(scanner, &["Keys"], |scanner| scanner.array(&mut left)))
            }
            ("UnprocessedItems", _) => members(scanner, |scanner, _| {
                scanner.array(|scanner| {
                    member(scanner, &["PutRequest", "DeleteRequest"], |scanner| {
                        member(scanner, &["Item", "Key"], &mut left)
                    })
                })
            }),
            ("ScannedCount", _) => scanner.count().map(|count| *scanned = Some(count)),
            ("ConsumedCapacity", b'{') => units(scanner),
            ("ConsumedCapacity", _) => scanner.array(units),
            _ => scanner.skip(),
        }
    }
}

/// Reads each member of an object that is not `null`.
fn members<'a>(scanner: &mut Scanner<'a>, mut read: impl FnMut(&mut Scanner<'a>, &'a str) -> Scanned) -> Scanned {
    scanner.object(|scanner, name| if scanner.is_null()? { Ok(()) } else { read(scanner, name) })
}

/// Reads the members of these names, and skips the rest.
fn member<'a>(scanner: &mut Scanner<'a>, names: &[&str], mut read: impl FnMut(&mut Scanner<'a>) -> Scanned) -> Scanned {
    members(scanner, |scanner, name| if names.contains(&name) { read(scanner) } else { scanner.skip() })
}
