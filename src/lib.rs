//! The examples, tests and benchmarks of dynamo-entity. This library only has the tests compile the manual's code.

macro_rules! pages {
    ($($module:ident: $path:literal,)*) => {$(
        #[cfg(doctest)]
        #[doc = include_str!($path)]
        mod $module {}
    )*};
}

pages! {
    compile_errors: "../docs/compile-errors.md",
    writing: "../docs/writing.md",
    testing: "../docs/testing.md",
    adopting: "../docs/adopting.md",
    modelling: "../docs/modelling.md",
    deploying: "../docs/deploying.md",
    operating: "../docs/operating.md",
    keys: "../docs/keys.md",
    services: "../docs/services.md",
    reading: "../docs/reading.md",
    getting_started: "../docs/getting-started.md",
    readme: "../README.md",
}
