//! Checks every item of a table against the design.
//!
//! Some findings rest on several items, which a scan does not read at one moment. Such a finding is
//! reported only if it still holds when those items are read again, in one transaction.

use std::borrow::Cow;
use std::collections::HashMap;

use super::sweep::Sweep;
use super::sweep::index_check::IndexCheck;
use super::sweep::runner::{PageVisitor, SweepProgress, SweepRunner};
use super::sweep::summary::{Finding, FindingKind, FindingSubject, PageFindings, Summary};
use crate::design::{ItemKind, limits};
use crate::execution::read::Responses;
use crate::execution::read::items::{read_atomically, read_items};
use crate::execution::schema;
use crate::keys::PrimaryKey;
use crate::mapping::{DecodeBuffers, EntityModel, StoredEntity, classify, foreign_chunk};
use crate::plan::KeyRead;
use crate::transport::Response;
use crate::value::AttributesRef;
use crate::{DynamoTable, Result, Table};

/// Prepares a scan that reports each [`FindingKind`] of item that does not fit the design. It writes nothing.
///
/// It can run beside writers: every finding was true of the table at some moment. Expired items are passed
/// over, since the service removes an entity's items one by one.
///
/// ```
#[doc = example!(outdated)]
///
/// let summary = tooling::audit(&orders).run().await?;
/// assert_eq!((summary.scanned, summary.found), (3, 3));
/// assert_eq!(summary.findings[0].kind, FindingKind::MissingIndexKey);
#[doc = example!(end)]
/// ```
pub fn audit<'a, T: DynamoTable>(table: &Table<T>) -> Sweep<'a, Audit> {
    Sweep::new(table, Audit(()))
}

/// Marks a [`Sweep`] as an [`audit()`].
#[derive(Debug)]
pub struct Audit(());

impl Sweep<'_, Audit> {
    /// Scans the table. Its indexes need not exist yet.
    ///
    /// ```
    #[doc = example!(orders)]
    ///
    /// let summary = dynamo_entity::tooling::audit(&orders).run().await?;
    /// assert_eq!(summary.to_string(), "items: 3, findings: 0");
    #[doc = example!(end)]
    /// ```
    pub async fn run(self) -> Result<Summary> {
        let runner = self.runner.start()?;
        let handle = &runner.handle;
        let live = schema::live_table(handle).await?;
        if let Some(difference) = schema::differences_in(handle.design.primary, [], &live).pop() {
            return Err(handle.mismatch(&difference));
        }
        Box::pin(runner.run(&self.job, &live, SweepProgress::default(), self.observers)).await
    }
}

impl PageVisitor for Audit {
    async fn visit(&self, runner: &SweepRunner, page: Response) -> Result<PageFindings> {
        let handle = &runner.handle;
        let items =
            page.items().iter().flatten().map(|item| AuditedItem::new(runner, *item)).collect::<Result<Vec<_>>>()?;
        let in_page: HashMap<_, _> = items.iter().map(|audited| (&audited.key, audited.item)).collect();

        let mut findings = Vec::new();
        // A small item can have large related items, so those are read for a group of items at a time.
        for group in items.chunks(limits::BATCH_GETS) {
            let related = group.iter().flat_map(|audited| &audited.related);
            let elsewhere: Vec<_> = related.filter(|key| !in_page.contains_key(key)).collect();
            let keys = elsewhere.iter().copied().map(Cow::Borrowed).collect();
            let table = handle.design;
            let batch = KeyRead { entity: table.name, table, keys, consistent: true, attributes: None, range: None };
            let mut responses = Responses::new(handle);
            let ids = read_items(&mut responses, &batch).await?;
            let read = elsewhere.into_iter().zip(ids).filter_map(|(key, id)| Some((key, responses.item(id?))));
            let read: HashMap<_, _> = read.collect();
            for audited in group {
                let related = audited.related.iter().map(|key| in_page.get(key).or(read.get(key)).copied());
                let found = audited.check(runner, &related.collect::<Vec<_>>());
                if found.is_empty() || audited.related.is_empty() {
                    findings.extend(found);
                } else {
                    findings.extend(confirm(runner, &audited.key, audited.related.clone()).await?);
                }
            }
        }
        Ok(PageFindings { repaired: 0, findings })
    }
}

/// Checks an item again, from what it and its related items hold at one moment.
async fn confirm(runner: &SweepRunner, key: &PrimaryKey, mut related: Vec<PrimaryKey>) -> Result<Vec<Finding>> {
    let handle = &runner.handle;
    let mut backoff = handle.backoff();
    loop {
        let keys: Vec<_> = std::iter::once(key).chain(&related).map(|key| (handle, key)).collect();
        let mut responses = Responses::new(handle);
        let ids = read_atomically(&mut responses, &keys, handle.design.name).await?;
        let items: Vec<_> = ids.into_iter().map(|id| Some(responses.item(id?))).collect();
        let Some((Some(item), others)) = items.split_first() else { return Ok(Vec::new()) };
        let audited = AuditedItem::new(runner, *item)?;
        if audited.related == related {
            return Ok(audited.check(runner, others));
        } else if !backoff.wait().await {
            bail!(Contended, "other writers kept changing the unique values of the item {key}");
        }
        related = audited.related;
    }
}

/// One item, and the keys of the other items that are needed to check it.
struct AuditedItem<'a> {
    item: AttributesRef<'a>,
    key: PrimaryKey,
    /// The entity that the item belongs to, and which of its items it is.
    owner: Option<(&'static EntityModel, ItemKind)>,
    /// For a head, these are the keys of its chunks, for each split in turn, and then those of its markers. For a chunk or a marker, that of its head.
    related: Vec<PrimaryKey>,
}

/// The item under each of the `related` keys, where there is one.
type Related<'a> = &'a [Option<AttributesRef<'a>>];

impl<'a> AuditedItem<'a> {
    fn new(runner: &SweepRunner, item: AttributesRef<'a>) -> Result<Self> {
        let handle = &runner.handle;
        let key = handle.key_of(item)?;
        let owner = classify(runner.models, &key);
        // A key that cannot be rendered has no item. It is left out here, and `check` reports what is missing.
        let related = match owner {
            None => Vec::new(),
            Some((model, ItemKind::Head)) => {
                let split = StoredEntity::of_head(model, item, &DecodeBuffers::default()).key_split();
                let chunks = split.for_chunks().flat_map(|split| {
                    (0..model.design.chunks.len()).map_while(|chunk| model.chunk_key(&key, split, chunk).ok())
                });
                chunks.chain(markers(model, item).into_iter().map(|(_, key)| key)).collect()
            }
            Some((model, chunk @ ItemKind::Chunk(_))) => model.head_of(&key, chunk, item).into_iter().collect(),
            Some((model, ItemKind::Marker(_))) => model.marker_owner(item).into_iter().collect(),
        };
        Ok(Self { item, key: key.to_key(), owner, related })
    }

    /// `related` has an entry for each related key.
    fn check(&self, runner: &SweepRunner, related: Related<'_>) -> Vec<Finding> {
        let handle = &runner.handle;
        let model = self.owner.map(|(model, _)| model);
        let subject = FindingSubject { schema: handle.design.primary, model, key: &self.key };
        let Some((model, kind)) = self.owner else {
            let near_miss =
                runner.models.iter().find_map(|model| Some((model(), self.key.borrowed().near_miss(model().design)?)));
            return vec![match near_miss {
                Some((model, why)) => FindingSubject::of(model, &self.key).finding(FindingKind::Undecodable, why),
                None => subject
                    .finding(FindingKind::Unclaimed, format_args!("no entity of {} has this key", handle.design.name)),
            }];
        };
        let is_live = |item: &AttributesRef<'_>| !model.is_expired(*item, handle.transport.now());
        let head = related.first().copied().flatten().filter(is_live);
        match kind {
            _ if !is_live(&self.item) => Vec::new(),
            ItemKind::Head => self.check_head(runner, model, related),
            ItemKind::Chunk(chunk) if head.is_none() => {
                let field = model.chunk_field(chunk).name;
                vec![subject.finding(FindingKind::OrphanChunk, format_args!("the chunk `{field}` has no head item"))]
            }
            ItemKind::Chunk(_) => Vec::new(),
            ItemKind::Marker(unique) => {
                let why = match (self.related.first(), head) {
                    (_, Some(head)) if markers(model, head).iter().any(|(_, key)| *key == self.key) => {
                        return Vec::new();
                    }
                    (Some(owner), Some(_)) => format!("names {owner}, which does not have the value"),
                    (Some(owner), None) => format!("names {owner}, which does not exist"),
                    (None, _) => "names no owner".to_owned(),
                };
                let accessor = model.design.uniques[unique].accessor;
                vec![subject.finding(FindingKind::OrphanMarker, format_args!("the marker of `{accessor}` {why}"))]
            }
        }
    }

    fn check_head(&self, runner: &SweepRunner, model: &'static EntityModel, related: Related<'_>) -> Vec<Finding> {
        let subject = FindingSubject::of(model, &self.key);
        let is_live = |item: &AttributesRef<'_>| !model.is_expired(*item, runner.handle.transport.now());
        let expected = markers(model, self.item);
        let buffers = DecodeBuffers::default();
        let (chunks, stored) = related.split_at(related.len().saturating_sub(expected.len()));
        let count = model.design.chunks.len();
        let first_found = |chunk| chunks.iter().skip(chunk).step_by(count).find_map(|item| *item);
        let chunks = &(0..count).map(first_found).collect::<Vec<_>>();
        let found = StoredEntity { chunks, ..StoredEntity::of_head(model, self.item, &buffers) };
        if let Err(error) = found.is_live(runner.handle.transport.now()).and_then(|_| (runner.check_decodes)(found)) {
            let foreign = (0..chunks.len()).filter(|chunk| found.is_foreign_chunk(*chunk));
            let foreign: Vec<_> = foreign
                .map(|chunk| subject.finding(FindingKind::ForeignChunk, foreign_chunk(model.chunk_field(chunk))))
                .collect();
            return if foreign.is_empty() { vec![subject.undecodable(&error)] } else { foreign };
        }
        let mut findings = match IndexCheck::of(found) {
            Ok(check) => check.findings(subject),
            Err(error) => vec![subject.finding(FindingKind::Unrepairable, error)],
        };
        for ((unique, key), marker) in expected.iter().zip(stored) {
            let why = match marker.filter(is_live).map(|marker| model.marker_owner(marker)) {
                Some(Some(owner)) if owner == self.key => continue,
                Some(Some(owner)) => format!("names {owner}"),
                Some(None) => "names no owner".to_owned(),
                None => "is missing".to_owned(),
            };
            let accessor = model.design.uniques[*unique].accessor;
            let what = format_args!("the marker {key} of its unique value `{accessor}` {why}");
            findings.push(subject.finding(FindingKind::MissingMarker, what));
        }
        findings
    }
}

/// The position and the marker's key of each unique value that a head has.
fn markers(model: &'static EntityModel, head: AttributesRef<'_>) -> Vec<(usize, PrimaryKey)> {
    let buffers = DecodeBuffers::default();
    let found = StoredEntity::of_head(model, head, &buffers);
    (0..model.design.uniques.len()).filter_map(|unique| Some((unique, found.marker_key(unique)?))).collect()
}
