//! A page as HTML. `maud` escapes all that is spliced in.

use maud::{DOCTYPE, Markup, PreEscaped, html};

use super::page::{Block, Grid, Line, Page, Partition, Span, paragraphs, visible};

pub(super) fn page(page: &Page) -> String {
    let anchor = |title: &str| title.to_lowercase().replace(' ', "-");
    let markup = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'";
                title { (page.title) ": table design" }
                style { (PreEscaped(include_str!("style.css"))) }
            }
            body {
                header {
                    h1 { (page.title) " " small { "table design" } }
                    (doc(page.doc))
                    nav { @for section in &page.sections { a href={ "#" (anchor(section.title)) } { (section.title) } } }
                }
                @for section in &page.sections {
                    section id=(anchor(section.title)) {
                        h2 { (section.title) }
                        @for part in &section.blocks { (block(part)) "\n" }
                    }
                }
            }
        }
    };
    markup.into_string() + "\n"
}

fn doc(text: &str) -> Markup {
    html! { @for paragraph in paragraphs(text) { p { (paragraph) } } }
}

fn block(block: &Block) -> Markup {
    match block {
        Block::Heading(spans) => html! { h3 { (line(spans)) } },
        Block::Line(spans) => html! { p { (line(spans)) } },
        Block::Doc(text) => doc(text),
        Block::Grid(table) => grid(table),
        Block::Picture(partitions) => html! { .picture { @for drawn in partitions { (partition(drawn)) } } },
    }
}

fn grid(grid: &Grid) -> Markup {
    html! {
        .grid { table {
            thead { tr { @for heading in &grid.headings { th { (visible(heading)) } } } }
            @for group in &grid.groups {
                tbody { @for row in group { tr { @for cell in row { td { (line(cell)) } } } "\n" } }
            }
        } }
    }
}

fn partition(partition: &Partition) -> Markup {
    let colour = |label: &Line| label.first().and_then(colour);
    html! {
        figure {
            figcaption { (line(&partition.key)) }
            ol { @for (sort, label) in &partition.members {
                li style=[colour(label)] { span { (line(sort)) } " " span { (line(label)) } }
            } }
        }
    }
}

fn line(spans: &Line) -> Markup {
    html! { @for (at, one) in spans.iter().enumerate() { @if at > 0 { " " } (span(one)) } }
}

fn span(span: &Span) -> Markup {
    let text = span.plain();
    match span {
        Span::Text(_) => html! { (text) },
        Span::Note(_) => html! { small { (text) } },
        Span::Code(_) => html! { code.chained[text.starts_with('.')] { (text) } },
        Span::Template(_) => {
            html! { code { @for clause in text.split_inclusive(" AND ") { span.clause { (template(clause)) } } } }
        }
        Span::Attribute(name, value) => html! { code.attribute { span { (visible(name)) ":" } " " (visible(value)) } },
        Span::Entity(_) => html! { b.entity style=[colour(span)] { (text) } },
    }
}

/// Marks each `<part>`. A doubled `<` is a literal.
fn template(text: &str) -> Markup {
    let is_name = |name: &str| !name.is_empty() && name.chars().all(|c| c.is_alphanumeric() || "_:".contains(c));
    let is_escape = |before: &str| before.bytes().rev().take_while(|byte| *byte == b'<').count() % 2 == 1;
    html! {
        @for piece in text.split_inclusive('>') {
            @match piece.strip_suffix('>').and_then(|piece| piece.rsplit_once('<')) {
                Some((literal, name)) if is_name(name) && !is_escape(literal) => { (literal) var { "<" (name) ">" } }
                _ => (piece),
            }
        }
    }
}

/// Steps of the golden angle keep any number of entities apart.
fn colour(span: &Span) -> Option<String> {
    if let Span::Entity(entity) = span { Some(format!("--hue:{}", (215 + 137 * entity.position) % 360)) } else { None }
}
