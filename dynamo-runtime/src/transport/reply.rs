//! A successful response, as items that borrow from it.

use bumpalo::Bump;

use super::typed::Output;
use crate::codec::wire::{Attributes, Malformed, Scanner};

/// Is shown the items of a query or a scan as they are read, in place of the reply keeping them.
pub(crate) type Visitor<'v> = dyn FnMut(Attributes<'_>) + Send + 'v;

enum Source {
    Json(Vec<u8>),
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
    visited: u64,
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
    pub(super) fn parse(json: Vec<u8>, visitor: Option<&mut Visitor<'_>>) -> Result<Self, Malformed> {
        // A tree is seldom larger than its text.
        let arena = Bump::with_capacity(if visitor.is_some() { 0 } else { json.len() });
        Self::of(Source::Json(json), arena, visitor)
    }

    pub(super) fn typed(output: Output, visitor: Option<&mut Visitor<'_>>) -> Result<Self, Malformed> {
        Self::of(Source::Typed(output), Bump::new(), visitor)
    }

    fn of(source: Source, arena: Bump, visitor: Option<&mut Visitor<'_>>) -> Result<Self, Malformed> {
        let body = Parsed::try_new((source, arena), |(source, arena)| source.content(arena, visitor))?;
        Ok(Self { body, follows_doubt: false })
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
        let content = self.body.borrow_dependent();
        content.scanned.unwrap_or(0).max(content.visited + content.items.iter().flatten().count() as u64)
    }

    pub(super) fn capacity(&self) -> f64 {
        self.body.borrow_dependent().capacity
    }
}

impl Source {
    fn content<'a>(&'a self, arena: &'a Bump, mut visitor: Option<&mut Visitor<'_>>) -> Result<Content<'a>, Malformed> {
        let (mut content, borrow) = (Content::default(), |item| Attributes::from_sdk(item, arena));
        match self {
            Self::Typed(output) => {
                content = Content {
                    items: output.items.iter().map(|item| item.as_ref().map(borrow)).collect(),
                    last_key: output.last_key.as_ref().map(borrow),
                    unprocessed: output.unprocessed.iter().map(borrow).collect(),
                    scanned: output.scanned,
                    visited: 0,
                    capacity: output.capacity,
                };
                if let Some(visitor) = visitor {
                    content.visited = content.items.drain(..).flatten().map(visitor).count() as u64;
                }
            }
            Self::Json(json) => {
                let mut scanner = Scanner::new(json, arena)?;
                members(&mut scanner, |scanner, name| match (name, &mut visitor) {
                    ("Items", Some(visitor)) => scanner.visit_items(&mut |item| {
                        content.visited += 1;
                        visitor(item);
                    }),
                    _ => content.read(scanner, name),
                })?;
                scanner.finish()?;
            }
        }
        Ok(content)
    }
}

type Scanned = Result<(), Malformed>;

impl<'a> Content<'a> {
    fn read(&mut self, scanner: &mut Scanner<'a>, name: &str) -> Scanned {
        let Self { items, last_key, unprocessed, scanned, capacity, .. } = self;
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
