//! Any text as a template, and as an item with its attributes. A derive reports mistakes and never panics.

use proc_macro2::TokenStream;
use quote::quote;
use syn::DeriveInput;

use crate::errors::Errors;
use crate::{collection, document, entity, key_part, projection, table};

pub fn check(input: &[u8]) {
    let Ok(text) = str::from_utf8(input) else { return };
    // syn recurses without a limit, and is not what is tested.
    let is_shallow = text.matches(['(', '[', '{', '<', '&', '!', '-', '*', '|']).count() < 100;
    match is_shallow.then(|| Errors::default().take(syn::parse_str(text))).flatten() {
        Some(item) => derive_all(&item),
        None => derive(&with_template(text), entity::derive),
    }
}

fn with_template(template: &str) -> DeriveInput {
    syn::parse_quote! {
        #[dynamo(pk = #template, sk = "S#<id>", index(by, pk = "<id>", sk = #template), unique(one, key = #template))]
        struct Order { id: String, number: u32, r#type: Kind, größe: Option<i64>, at: Timestamp }
    }
}

fn derive_all(item: &DeriveInput) {
    for each in [entity::derive, table::derive, document::derive, projection::derive, collection::derive] {
        derive(item, each);
    }
    derive(item, |item, errors| Some(key_part::derive(item, errors)));
}

fn derive(item: &DeriveInput, derive: fn(&DeriveInput, &mut Errors) -> Option<TokenStream>) {
    let mut errors = Errors::default();
    let items = derive(item, &mut errors);
    assert!(items.is_some() || !errors.is_empty(), "neither code nor an error");
    errors.into_tokens();
}

pub fn seeds() -> Vec<Vec<u8>> {
    let templates = ["ORDER#<id:lower>#<number:06>", "<<<r#type>>>-<größe:plain>", "<at:ms>#{id}#<id"];
    let items = [
        quote! {
            #[dynamo(table = Shop, pk = "C#<id>", sk = "O#<n:04>", shadows(Other), constant(Kind = "order"))]
            #[dynamo(index(open, on = "G", pk = "S#<s>", sk = "<t:s>", when = |n| *n > 0, returns = Summary))]
            #[dynamo(unique(by_s, key = "U#<s:lower>"))]
            struct Order { #[dynamo(key_only)] id: String, n: u32, s: Option<String>, #[dynamo(ttl)] t: i64 }
        },
        quote! {
            #[dynamo(pk = "U#<id>", sk = "HEAD", crate = other)]
            #[serde(rename_all = "camelCase")]
            struct User {
                #[serde(rename = "Id")] id: Uuid,
                #[dynamo(version)] v: u64,
                #[dynamo(updated_at)] at: Timestamp,
                #[dynamo(chunk = "BIO", unversioned)] bio: Option<Bio>,
                #[dynamo(chunk("TAGS", value))] #[serde(default, with = "m")] tags: Vec<String>,
            }
        },
        quote! {
            #[dynamo(partition_key = "PK", sort_key = number("n"), gsi_quota = 25)]
            #[dynamo(gsi(name = "one", project("a", "b")), lsi(name = "two", sort_key = binary("b"), project = keys))]
            enum Shop { Order(Box<Order>), #[dynamo(other)] Other(Item) }
        },
        quote!(
            #[dynamo(of = Order, on = "G")]
            struct Account {
                user: Option<User>,
                orders: Vec<Order>,
            }
        ),
        quote!(
            #[serde(rename_all = "kebab-case")]
            enum Status {
                Open,
                InReview,
            }
        ),
        quote!(
            struct Id<T>(T);
        ),
    ];
    let items = items.iter().map(TokenStream::to_string);
    templates.into_iter().map(String::from).chain(items).map(String::into_bytes).collect()
}
