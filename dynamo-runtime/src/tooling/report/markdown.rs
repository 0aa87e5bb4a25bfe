//! A page as GitHub's Markdown.

use super::page::{Block, Grid, Line, Page, Partition, Span, paragraphs, visible};

pub(super) fn page(page: &Page) -> String {
    let sections = page
        .sections
        .iter()
        .flat_map(|section| std::iter::once(format!("## {}", section.title)).chain(section.blocks.iter().map(block)));
    let all = [format!("# {}", escaped(page.title)), doc(page.doc)].into_iter().chain(sections);
    all.filter(|block| !block.is_empty()).collect::<Vec<_>>().join("\n\n") + "\n"
}

fn doc(text: &str) -> String {
    let paragraphs = paragraphs(text).map(|paragraph| {
        // At the start of a line these open a list or draw a rule.
        let digits = paragraph.bytes().take_while(u8::is_ascii_digit).count();
        let (number, rest) = paragraph.split_at(digits);
        let guard = if rest.starts_with(['-', '+', '.', ')']) { "\\" } else { "" };
        format!("{number}{guard}{}", escaped(rest))
    });
    paragraphs.collect::<Vec<_>>().join("\n\n")
}

fn block(block: &Block) -> String {
    match block {
        Block::Heading(spans) => format!("### {}", line(spans)),
        Block::Line(spans) => line(spans),
        Block::Doc(text) => doc(text),
        Block::Grid(table) => grid(table),
        Block::Picture(partitions) => picture(partitions),
    }
}

fn grid(grid: &Grid) -> String {
    let row = |cells: Vec<String>| format!("| {} |", cells.join(" | "));
    let headings = row(grid.headings.iter().map(|heading| escaped(&visible(heading))).collect());
    let rule = row(grid.headings.iter().map(|_| "---".to_owned()).collect());
    let rows = grid.groups.iter().flatten().map(|cells| row(cells.iter().map(line).collect()));
    [headings, rule].into_iter().chain(rows).collect::<Vec<_>>().join("\n")
}

/// An indented code block, which unlike a fenced one no text can close.
fn picture(partitions: &[Partition]) -> String {
    let plain = |spans: &Line| {
        let words = spans
            .iter()
            .map(|span| if let Span::Note(_) = span { format!("({})", span.plain()) } else { span.plain() });
        words.collect::<Vec<_>>().join(" ")
    };
    let members = partitions.iter().flat_map(|partition| &partition.members);
    let width = members.map(|(sort, _)| plain(sort).chars().count()).max().unwrap_or(0);
    let trees = partitions.iter().map(|partition| {
        let branches = partition.members.iter().enumerate().map(|(at, (sort, label))| {
            let branch = if at + 1 == partition.members.len() { '└' } else { '├' };
            format!("    {branch}─ {:width$}  {}", plain(sort), plain(label))
        });
        std::iter::once(format!("    {}", plain(&partition.key))).chain(branches).collect::<Vec<_>>().join("\n")
    });
    trees.collect::<Vec<_>>().join("\n\n")
}

fn line(spans: &Line) -> String {
    spans.iter().map(span).collect::<Vec<_>>().join(" ")
}

fn span(span: &Span) -> String {
    let text = span.plain();
    match span {
        Span::Note(_) => format!("*{}*", escaped(&text)),
        Span::Entity(_) => format!("**{}**", escaped(&text)),
        // A backtick would end the code, and renderers disagree on how to keep a bar from ending its cell.
        Span::Code(_) | Span::Template(_) | Span::Attribute(..) if !text.is_empty() && !text.contains(['`', '|']) => {
            format!("`{text}`")
        }
        _ => escaped(&text),
    }
}

fn escaped(text: &str) -> String {
    let mut escaped = String::new();
    for character in text.chars() {
        match character {
            '|' => escaped.push_str("&#124;"),
            '<' => escaped.push_str("&lt;"),
            '\\' | '`' | '*' | '_' | '[' | ']' | '>' | '&' | '~' | '#' | '$' | '@' => escaped.extend(['\\', character]),
            _ => escaped.push(character),
        }
    }
    escaped.replace("://", "\\://").replace("www.", "www\\.")
}
