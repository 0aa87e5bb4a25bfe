//! A call as the JSON that is sent.

use crate::codec::wire::{close, write_string};
use crate::requests::{Body, Clause, Parameters, Returning, Verb};

pub(super) fn write(body: &Body<'_>, wants_capacity: bool) -> Vec<u8> {
    let size = |part: &Parameters<'_>| {
        part.attributes.len() + part.placeholders.values.iter().map(|value| value.0.len()).sum::<usize>()
    };
    let mut json = Object(Vec::with_capacity(512 + body.parts().iter().map(|part| size(part) + 32).sum::<usize>()));
    json.0.push(b'{');
    let table = body.parts().first().map_or("", |part| part.table);
    match body {
        Body::Single(part) => json.operation(part),
        Body::BatchGet(shared, keys) => json.table(table, |json| {
            json.members(|json| {
                json.options(shared);
                json.name("Keys");
                json.list(keys, |json, key| json.0.extend_from_slice(key));
            });
        }),
        Body::BatchWrite(parts) => json.table(table, |json| {
            json.list(parts, |json, part| {
                let name = if part.verb == Verb::Put { "PutRequest" } else { "DeleteRequest" };
                json.object(name, |json| json.attributes(part));
            });
        }),
        Body::TransactGet(parts) | Body::TransactWrite(parts, _) => {
            json.name("TransactItems");
            json.list(parts, |json, part| {
                json.object(part.verb.operation().trim_end_matches("Item"), |json| json.operation(part));
            });
        }
    }
    if let Body::TransactWrite(_, token) = body {
        json.text("ClientRequestToken", token);
    }
    if wants_capacity {
        json.text("ReturnConsumedCapacity", "TOTAL");
    }
    close(&mut json.0, b"}");
    json.0
}

/// An open JSON object.
struct Object(Vec<u8>);

impl Object {
    fn operation(&mut self, part: &Parameters<'_>) {
        self.text("TableName", part.table);
        self.attributes(part);
        self.options(part);
    }

    fn attributes(&mut self, part: &Parameters<'_>) {
        let name = match part.verb {
            Verb::Put => "Item",
            Verb::Query | Verb::Scan => "ExclusiveStartKey",
            Verb::Get | Verb::Update | Verb::Delete | Verb::Check => "Key",
        };
        if !part.attributes.is_empty() {
            self.object(name, |json| json.0.extend_from_slice(&part.attributes));
        }
    }

    fn options(&mut self, part: &Parameters<'_>) {
        if let Some(index) = part.index {
            self.text("IndexName", index);
        }
        for (clause, text) in &part.clauses {
            let name = match clause {
                Clause::KeyCondition => "KeyConditionExpression",
                Clause::Filter => "FilterExpression",
                Clause::Projection => "ProjectionExpression",
                Clause::Update => "UpdateExpression",
                Clause::Condition => "ConditionExpression",
            };
            self.text(name, text);
        }
        if !part.placeholders.names.is_empty() {
            self.object("ExpressionAttributeNames", |json| {
                part.placeholders.named().for_each(|(key, name)| json.text(&key, name));
            });
        }
        if !part.placeholders.values.is_empty() {
            self.object("ExpressionAttributeValues", |json| {
                part.placeholders.valued().for_each(|(key, value)| json.raw(&key, &value.0));
            });
        }
        if part.clause(Clause::Condition).is_some() {
            self.text("ReturnValuesOnConditionCheckFailure", "ALL_OLD");
        }
        if let Some(returning) = part.returning {
            self.text("ReturnValues", if returning == Returning::Old { "ALL_OLD" } else { "ALL_NEW" });
        }
        if part.consistent {
            self.raw("ConsistentRead", b"true");
        }
        if part.descending {
            self.raw("ScanIndexForward", b"false");
        }
        let (segment, segments) = part.segment.unzip();
        for (name, number) in [("Limit", part.limit), ("Segment", segment), ("TotalSegments", segments)] {
            number.inspect(|number| self.raw(name, itoa::Buffer::new().format(*number).as_bytes()));
        }
    }

    /// One of the service's own names, or a placeholder. Neither needs escapes.
    #[inline]
    fn name(&mut self, name: &str) {
        self.0.push(b'"');
        self.0.extend_from_slice(name.as_bytes());
        self.0.extend_from_slice(b"\":");
    }

    /// The member that is named after a table.
    fn table(&mut self, table: &str, value: impl FnOnce(&mut Self)) {
        self.object("RequestItems", |json| {
            write_string(&mut json.0, table);
            json.0.push(b':');
            value(json);
        });
    }

    fn text(&mut self, name: &str, text: &str) {
        self.name(name);
        write_string(&mut self.0, text);
        self.0.push(b',');
    }

    fn raw(&mut self, name: &str, json: &[u8]) {
        self.name(name);
        self.0.extend_from_slice(json);
        self.0.push(b',');
    }

    fn object(&mut self, name: &str, members: impl FnOnce(&mut Self)) {
        self.name(name);
        self.members(members);
    }

    fn members(&mut self, members: impl FnOnce(&mut Self)) {
        self.0.push(b'{');
        members(self);
        close(&mut self.0, b"},");
    }

    /// A list with an object for each element.
    fn list<T>(&mut self, elements: &[T], members: impl Fn(&mut Self, &T)) {
        self.0.push(b'[');
        for element in elements {
            self.members(|json| members(json, element));
        }
        close(&mut self.0, b"],");
    }
}
