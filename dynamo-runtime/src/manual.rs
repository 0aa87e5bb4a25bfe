//! The manual. Each module below is one of its pages, and contains no code.
//!
//! | topic | pages |
//! |---|---|
//! | first steps | [getting started](getting_started), [adopting an existing table](adopting) |
//! | designing a table | [modelling], [keys and the stored format](keys), [compile errors](compile_errors) |
//! | writing an application | [reading], [writing], [web services](services), [testing] |
//! | running in production | [deploying], [operating] |
//! | evaluating the crate | [performance], [limits], [comparison] |
//! | contributing | [architecture] |

// A page defines its links as paths to Markdown files, which rustdoc cannot follow. In CommonMark the first
// definition of a link wins, so the definitions here override the page's own.
macro_rules! pages {
    ($($module:ident: $file:literal,)*) => {$(
        /// [comparison]: crate::manual::comparison
        /// [compile-errors#compile-time]: crate::manual::compile_errors#compile-time
        /// [deploying]: crate::manual::deploying
        /// [getting-started#connect-to-aws]: crate::manual::getting_started#connect-to-aws
        /// [getting-started#glossary]: crate::manual::getting_started#glossary
        /// [keys]: crate::manual::keys
        /// [keys#3-selections-are-exact]: crate::manual::keys#3-selections-are-exact
        /// [keys#chunks]: crate::manual::keys#chunks
        /// [keys#unique-markers]: crate::manual::keys#unique-markers
        /// [limits]: crate::manual::limits
        /// [limits#clients]: crate::manual::limits#clients
        /// [limits#global-tables]: crate::manual::limits#global-tables
        /// [limits#values]: crate::manual::limits#values
        /// [modelling]: crate::manual::modelling
        /// [modelling#chunks]: crate::manual::modelling#chunks
        /// [modelling#foreign-chunks]: crate::manual::modelling#foreign-chunks
        /// [operating]: crate::manual::operating
        /// [operating#audit]: crate::manual::operating#audit
        /// [operating#backfill]: crate::manual::operating#backfill
        /// [operating#streams]: crate::manual::operating#streams
        /// [operating#throttling]: crate::manual::operating#throttling
        /// [performance]: crate::manual::performance
        /// [reading]: crate::manual::reading
        /// [reading#filters]: crate::manual::reading#filters
        /// [reading#gets]: crate::manual::reading#gets
        /// [reading#items-that-cannot-be-read]: crate::manual::reading#items-that-cannot-be-read
        /// [reading#other-stored-forms]: crate::manual::reading#other-stored-forms
        /// [reading#sealed-cursors]: crate::manual::reading#sealed-cursors
        /// [services]: crate::manual::services
        /// [testing]: crate::manual::testing
        /// [testing#faults]: crate::manual::testing#faults
        /// [testing#time]: crate::manual::testing#time
        /// [writing]: crate::manual::writing
        /// [writing#time-to-live]: crate::manual::writing#time-to-live
        /// [writing#what-a-write-keeps]: crate::manual::writing#what-a-write-keeps
        /// [writing#retries-and-unknown-outcomes]: crate::manual::writing#retries-and-unknown-outcomes
        ///
        #[doc = include_str!(concat!("../docs/", $file))]
        pub mod $module {}
    )*};
}

pages! {
    adopting: "adopting.md",
    architecture: "architecture.md",
    comparison: "comparison.md",
    compile_errors: "compile-errors.md",
    deploying: "deploying.md",
    getting_started: "getting-started.md",
    keys: "keys.md",
    limits: "limits.md",
    modelling: "modelling.md",
    operating: "operating.md",
    performance: "performance.md",
    reading: "reading.md",
    services: "services.md",
    testing: "testing.md",
    writing: "writing.md",
}
