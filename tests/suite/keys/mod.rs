//! Keys: their stored format, their four rules, and selections against a model.

mod golden;
mod model;
mod ordered;
mod rules;
mod splits;
mod text;
