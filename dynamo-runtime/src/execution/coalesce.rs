//! Gets that start together, sent as one batch.

use std::sync::{Arc, Mutex, PoisonError};

use tokio::sync::oneshot;
use tracing::Instrument as _;

use super::Handle;
use super::rows::{Row, Store};
use crate::Result;
use crate::codec::{Found, Scratch};
use crate::design::limits;
use crate::error::error;
use crate::requests::Lookup;

/// The gets that are waiting for a sender, which the first of them has spawned.
#[derive(Clone, Default)]
pub(super) struct Coalescer(Arc<Mutex<Vec<Waiting>>>);

struct Waiting {
    lookup: Lookup,
    answer: Answer,
}

/// Decodes a get's row and hands it to the caller.
type Answer = Box<dyn FnOnce(Result<(&Store, Option<&Row>)>, &mut Scratch) + Send>;

impl Coalescer {
    pub(super) async fn get<T: Send + 'static>(
        &self,
        handle: &Arc<Handle>,
        lookup: Lookup,
        decode: fn(Found<'_>) -> Result<Option<T>>,
    ) -> Result<Option<T>> {
        let (sender, receiver) = oneshot::channel();
        let answer: Answer = Box::new(move |read, scratch| {
            drop(sender.send(read.and_then(|(store, row)| store.decode_get(row, scratch, decode))));
        });
        self.enqueue(handle, Waiting { lookup, answer });
        receiver.await.unwrap_or_else(|_| Err(error!(Service, "the task that was to send a get has ended")))
    }

    /// The sender is a task of its own, so that it does not end with a caller that is cancelled.
    fn enqueue(&self, handle: &Arc<Handle>, waiting: Waiting) {
        let is_first = {
            let mut queue = self.0.lock().unwrap_or_else(PoisonError::into_inner);
            queue.push(waiting);
            queue.len() == 1
        };
        if is_first {
            let (turn, handle) = (Turn(Some(self.clone())), Arc::clone(handle));
            let sender = async move {
                // Lets every task that is ready to run add its get, and waits for no timer.
                tokio::task::yield_now().await;
                let mut queue = turn.take();
                let mut batches = Vec::new();
                while !queue.is_empty() {
                    batches.push(send(&handle, queue.split_off(queue.len().saturating_sub(limits::BATCH_GETS))));
                }
                futures_util::future::join_all(batches).await;
            };
            tokio::spawn(sender.in_current_span());
        }
    }
}

/// The duty to empty the queue. A sender whose runtime shuts down must not leave it full, or no later
/// get would be the first.
struct Turn(Option<Coalescer>);

impl Turn {
    fn take(mut self) -> Vec<Waiting> {
        self.empty_queue()
    }

    fn empty_queue(&mut self) -> Vec<Waiting> {
        self.0
            .take()
            .map(|queue| std::mem::take(&mut *queue.0.lock().unwrap_or_else(PoisonError::into_inner)))
            .unwrap_or_default()
    }
}

impl Drop for Turn {
    fn drop(&mut self) {
        self.empty_queue();
    }
}

async fn send(handle: &Handle, batch: Vec<Waiting>) {
    let (lookups, answers): (Vec<_>, Vec<_>) =
        batch.into_iter().map(|waiting| (waiting.lookup, waiting.answer)).unzip();
    let mut store = Store::default();
    let (rows, mut scratch) = (handle.get(&mut store, &lookups).await, Scratch::default());
    for (position, answer) in answers.into_iter().enumerate() {
        answer(rows.as_ref().map(|rows| (&store, rows[position].as_ref())).map_err(Clone::clone), &mut scratch);
    }
}

impl std::fmt::Debug for Coalescer {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("Coalescer")
    }
}
