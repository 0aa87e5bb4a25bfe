//! How the examples show an access pattern: its name, the request that serves it, and its answer.

use std::fmt::Debug;

/// Prints a pattern and its request, and gives the request back to be sent.
macro_rules! ask {
    ($pattern:expr, $request:expr $(,)?) => {{
        let request = $request;
        println!("\n{}\n  {}", $pattern, request.explain().replace('\n', "\n  "));
        request
    }};
}
pub(crate) use ask;

pub fn answer(results: impl IntoIterator<Item: Debug>) {
    for result in results {
        println!("  => {result:?}");
    }
}
