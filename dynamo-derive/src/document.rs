//! `#[derive(DynamoDocument)]`. An entity is a document too, and gets its typed paths from here.

use proc_macro2::TokenStream;
use quote::quote;
use syn::DeriveInput;

use crate::attr::{Entries, dynamo_attributes};
use crate::errors::Errors;
use crate::fields::{self, Field, Fields};
use crate::tokens::{Expansion, sibling_type};

/// The pieces of a field's generated code that depend on how its struct uses it, and not on serde.
pub struct FieldTokens {
    /// A variant of the runtime's `FieldRole`, or `None` for `Stored`.
    pub role: Option<TokenStream>,
    /// An expression of type `KeyPartCodec`, if the runtime needs the field as a key part.
    pub part: Option<TokenStream>,
    /// The last two type arguments of its `Path`: the role, and the context. `__C` is the context of the struct.
    pub path: TokenStream,
}

impl FieldTokens {
    pub fn plain(field: &Field<'_>, runtime: &TokenStream) -> Self {
        let role = if field.is_flattened { quote!(FlattenedField) } else { quote!(OrdinaryField) };
        let path = quote!(#runtime::bounds::#role, __C);
        Self { role: field.is_flattened.then(|| quote!(Flattened)), part: None, path }
    }
}

pub fn derive(input: &DeriveInput, errors: &mut Errors) -> Option<TokenStream> {
    let runtime = Entries::of(&input.attrs, &["crate"], "a document", errors).runtime(errors);
    fields::reject_generics(input, "DynamoDocument", errors)?;
    let fields = Fields::of(input, "DynamoDocument", errors).unwrap_or(Fields::empty(&input.ident));
    for attribute in fields.all.iter().flat_map(|field| dynamo_attributes(&field.syntax.attrs)) {
        let help = "put keys, chunks, versions and times on the entity's own fields";
        errors.add(attribute, "a document's fields take no `dynamo` attributes", help);
    }
    let field_tokens: Vec<_> = fields.all.iter().map(|field| FieldTokens::plain(field, &runtime)).collect();
    Some(expand(input, &runtime, &fields, &field_tokens).finish(&runtime))
}

/// Emits the struct of the fields' paths, and the impl of `DynamoDocument`.
pub fn expand(input: &DeriveInput, runtime: &TokenStream, fields: &Fields<'_>, tokens: &[FieldTokens]) -> Expansion {
    let DeriveInput { ident: owner, vis, .. } = input;
    let paths = sibling_type(owner, "paths");
    let doc = format!("The paths of the fields of [`{owner}`], as a filter, a `when` or an update is given them.");
    let each = || fields.all.iter().zip(tokens);
    let constants = each().map(|(field, tokens)| field.expand(tokens.role.as_ref(), tokens.part.as_ref()));
    let declarations = each().map(|(Field { syntax, ident, ty, .. }, FieldTokens { path, .. })| {
        let vis = &syntax.vis;
        quote!(#vis #ident: #runtime::Path<'__a, #ty, #path>)
    });
    let values = fields.all.iter().enumerate().map(|(position, field @ Field { ident, codec, .. })| {
        let equality = field.equality();
        match (field.is_plain(), equality) {
            (true, None) => quote!(#ident: _d::path(__fields, #position)),
            (_, equality) => quote!(#ident: __at.field(__fields.1, #position, #codec #equality)),
        }
    });
    // The struct must use its generic parameters. A field with no role does; without one, a marker has to.
    let is_unused = tokens.iter().all(|tokens| tokens.role.is_some());
    let marker = is_unused.then(|| quote!(__context: ::core::marker::PhantomData<&'__a __C>));
    let marked = is_unused.then(|| quote!(__context: _d::PhantomData));
    let conversion = fields.is_converted.then(|| {
        quote!(
            const IS_CONVERTED: _d::bool = true;
        )
    });
    let public = quote! {
        #[doc = #doc]
        #vis struct #paths<'__a, __C> {
            #(#declarations,)*
            #marker
        }
    };
    let scoped = quote! {
        impl _d::DynamoDocument for #owner {
            type Paths<'__a, __C: 'static> = #paths<'__a, __C>;
            const FIELDS: &'static [_d::Field] = &[#(#constants),*];
            #conversion

            #[inline]
            fn paths<'__a, __C: 'static>(__at: &'__a _d::PathNode<'__a>) -> #paths<'__a, __C> {
                let __fields = _d::Fields(__at, <Self as _d::DynamoDocument>::FIELDS);
                #paths { #(#values,)* #marked }
            }
        }
    };
    Expansion { public: vec![public], scoped }
}
