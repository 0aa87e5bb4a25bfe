//! From JSON text to [`Value`]s.
//!
//! This walks DynamoDB's envelope, which is most of a response's tokens. Escapes, literals and
//! unknown members are left to jiter.

#![allow(clippy::inline_always, reason = "one loop over an item is twice as fast as the calls")]

use std::fmt;

use bumpalo::Bump;
use jiter::{Jiter, JiterResult};

use super::{Attribute, Attributes, Value};
use crate::design::{KeyType, limits};

/// Text that is not the JSON expected.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Malformed {
    CutShort,
    TooDeep,
    At(usize),
}

impl fmt::Display for Malformed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::CutShort => f.write_str("it is cut short"),
            Self::TooDeep => write!(f, "a value is nested more than {} levels deep", limits::NESTING),
            Self::At(position) => write!(f, "it is cut short or not DynamoDB JSON at byte {position}"),
        }
    }
}

type Scan<T> = Result<T, Malformed>;

pub(crate) struct Scanner<'a> {
    text: &'a str,
    at: usize,
    depth: usize,
    arena: &'a Bump,
    /// Stacks of the members of the maps and lists that are open, whose lengths are not yet known.
    attributes: Vec<Attribute<'a>>,
    elements: Vec<Value<'a>>,
}

impl<'a> Scanner<'a> {
    pub(crate) fn new(text: &'a str, arena: &'a Bump) -> Self {
        Self { text, at: 0, depth: 0, arena, attributes: Vec::new(), elements: Vec::new() }
    }

    /// Reads a map of attribute values.
    pub(crate) fn item(&mut self) -> Scan<Attributes<'a>> {
        let start = self.attributes.len();
        self.attributes.reserve(32);
        self.object(|scanner, name| {
            let value = scanner.value()?;
            scanner.attributes.push((name, value));
            Ok(())
        })?;
        let members = self.arena.alloc_slice_copy(&self.attributes[start..]);
        self.attributes.truncate(start);
        Ok(Attributes(members))
    }

    /// Reads an attribute value. Text and numbers as DynamoDB spells them take the short way.
    #[inline(always)]
    pub(crate) fn value(&mut self) -> Scan<Value<'a>> {
        let start = self.at;
        if let Some(head @ (br#"{"S":""# | br#"{"N":""#)) = self.rest().first_chunk::<6>() {
            self.at += head.len();
            let text = self.string_body()?;
            if self.rest().first() == Some(&b'}') {
                self.at += 1;
                return Ok(if head[2] == b'S' { Value::Text(text) } else { Value::Number(text) });
            }
            self.at = start;
        }
        self.any_value()
    }

    fn any_value(&mut self) -> Scan<Value<'a>> {
        // Local servers allow a little more than the service, and the stack has room for it.
        if self.depth > 2 * limits::NESTING {
            return Err(Malformed::TooDeep);
        }
        self.depth += 1;
        let mut value = Value::Unknown;
        self.object(|scanner, tag| {
            value = match tag {
                _ if scanner.is_null()? => return Ok(()),
                "M" => Value::Map(scanner.item()?),
                "L" => Value::List(scanner.elements(Self::value)?),
                "BOOL" => Value::Bool(scanner.token(Jiter::next_bool)?),
                "NULL" => scanner.token(Jiter::next_bool).map(|_| Value::Null)?,
                "S" => scanner.scalar(KeyType::Text)?,
                "N" => scanner.scalar(KeyType::Number)?,
                "B" => scanner.scalar(KeyType::Binary)?,
                "SS" => scanner.set(KeyType::Text)?,
                "NS" => scanner.set(KeyType::Number)?,
                "BS" => scanner.set(KeyType::Binary)?,
                _ => return scanner.skip(),
            };
            Ok(())
        })?;
        self.depth -= 1;
        Ok(value)
    }

    fn scalar(&mut self, kind: KeyType) -> Scan<Value<'a>> {
        let text = self.string()?;
        Ok(match kind {
            KeyType::Text => Value::Text(text),
            KeyType::Number => Value::Number(text),
            KeyType::Binary => {
                let base64 = base64_simd::STANDARD;
                let buffer = self.arena.alloc_slice_fill_copy(base64.estimated_decoded_length(text.len()), 0);
                let decoded = base64.decode(text.as_bytes(), base64_simd::Out::from_slice(buffer));
                Value::Binary(decoded.map_err(|_| self.malformed())?)
            }
        })
    }

    fn set(&mut self, kind: KeyType) -> Scan<Value<'a>> {
        Ok(Value::Set(kind, self.elements(|scanner| scanner.scalar(kind))?))
    }

    fn elements(&mut self, element: impl Fn(&mut Self) -> Scan<Value<'a>>) -> Scan<&'a [Value<'a>]> {
        let start = self.elements.len();
        self.array(|scanner| element(scanner).map(|value| scanner.elements.push(value)))?;
        let elements = self.arena.alloc_slice_copy(&self.elements[start..]);
        self.elements.truncate(start);
        Ok(elements)
    }

    /// Calls `member` at each member's value, which it must read or skip.
    #[inline(always)]
    pub(crate) fn object(&mut self, mut member: impl FnMut(&mut Self, &'a str) -> Scan<()>) -> Scan<()> {
        self.sequence(*b"{}", |scanner| {
            let name = scanner.string()?;
            scanner.expect(b':')?;
            member(scanner, name)
        })
    }

    #[inline(always)]
    pub(crate) fn array(&mut self, element: impl FnMut(&mut Self) -> Scan<()>) -> Scan<()> {
        self.sequence(*b"[]", element)
    }

    #[inline(always)]
    fn sequence(&mut self, [open, close]: [u8; 2], mut each: impl FnMut(&mut Self) -> Scan<()>) -> Scan<()> {
        self.expect(open)?;
        if self.peek()? != close {
            loop {
                each(self)?;
                if self.peek()? != b',' {
                    break;
                }
                self.at += 1;
            }
        }
        self.expect(close)
    }

    #[inline(always)]
    fn string(&mut self) -> Scan<&'a str> {
        self.expect(b'"')?;
        self.string_body()
    }

    /// Reads on from just after an opening quote.
    #[inline(always)]
    fn string_body(&mut self) -> Scan<&'a str> {
        let rest = self.rest();
        let length = quote_or_backslash(rest).ok_or(Malformed::CutShort)?;
        match (rest.get(length), self.text.get(self.at..self.at + length)) {
            (Some(b'"'), Some(text)) => {
                self.at += length + 1;
                Ok(text)
            }
            _ => self.escaped_string(),
        }
    }

    fn escaped_string(&mut self) -> Scan<&'a str> {
        self.at -= 1;
        let arena = self.arena;
        self.token(|jiter| jiter.next_str().map(|text| &*arena.alloc_str(text)))
    }

    pub(crate) fn float(&mut self) -> Scan<f64> {
        self.token(Jiter::next_float)
    }

    pub(crate) fn count(&mut self) -> Scan<u64> {
        self.token(|jiter| jiter.next_number_bytes().map(|digits| str::from_utf8(digits).ok()?.parse().ok()))?
            .ok_or_else(|| self.malformed())
    }

    pub(crate) fn skip(&mut self) -> Scan<()> {
        self.token(Jiter::next_skip)
    }

    /// Reads a `null` if one comes next. To the SDK, such a member is not there.
    #[inline]
    pub(crate) fn is_null(&mut self) -> Scan<bool> {
        if self.peek()? == b'n' { self.token(Jiter::next_null).map(|()| true) } else { Ok(false) }
    }

    pub(crate) fn finish(&mut self) -> Scan<()> {
        self.peek().map_or(Ok(()), |_| Err(self.malformed()))
    }

    fn token<T>(&mut self, read: impl FnOnce(&mut Jiter<'a>) -> JiterResult<T>) -> Scan<T> {
        let mut jiter = Jiter::new(self.rest());
        let token = read(&mut jiter).map_err(|error| Malformed::At(self.at + error.index))?;
        self.at += jiter.current_index();
        Ok(token)
    }

    #[inline(always)]
    fn expect(&mut self, byte: u8) -> Scan<()> {
        if self.peek()? != byte {
            return Err(self.malformed());
        }
        self.at += 1;
        Ok(())
    }

    /// The next byte that is not white space.
    #[inline(always)]
    pub(crate) fn peek(&mut self) -> Scan<u8> {
        loop {
            match self.text.as_bytes().get(self.at) {
                Some(b' ' | b'\n' | b'\r' | b'\t') => self.at += 1,
                Some(byte) => return Ok(*byte),
                None => return Err(Malformed::CutShort),
            }
        }
    }

    #[inline(always)]
    fn rest(&self) -> &'a [u8] {
        self.text.as_bytes().get(self.at..).unwrap_or_default()
    }

    fn malformed(&self) -> Malformed {
        Malformed::At(self.at)
    }
}

/// Most strings end within a few words, sooner than a call to `memchr2` pays for itself.
#[inline(always)]
fn quote_or_backslash(bytes: &[u8]) -> Option<usize> {
    const ONES: u64 = u64::from_le_bytes([1; 8]);
    let marks = |word: u64, byte: u8| {
        let differences = word ^ (ONES * u64::from(byte));
        differences.wrapping_sub(ONES) & !differences & (ONES << 7)
    };
    let mut scanned = 0;
    for word in bytes.first_chunk::<32>().map_or(&[][..], |head| head.as_chunks::<8>().0) {
        let word = u64::from_le_bytes(*word);
        let found = marks(word, b'"') | marks(word, b'\\');
        if found != 0 {
            return Some(scanned + found.trailing_zeros() as usize / 8);
        }
        scanned += 8;
    }
    Some(scanned + memchr::memchr2(b'"', b'\\', &bytes[scanned..])?)
}
