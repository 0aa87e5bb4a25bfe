//! `#[derive(DynamoDocument)]`, and the paths that an entity has in the same way.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use syn::DeriveInput;
use syn::ext::IdentExt as _;

use crate::attr::Entries;
use crate::errors::Errors;
use crate::fields::{self, Field, Fields};

/// What a derive knows of a field beyond what serde does.
pub struct Treatment {
    /// A variant of `Role`, unless it is `Stored`.
    pub role: Option<TokenStream>,
    /// An expression of type `PartCodec`, where it has a canonical text.
    pub part: Option<TokenStream>,
    /// The role and the context of its path, where `__C` is the context of the struct.
    pub path: TokenStream,
}

impl Treatment {
    pub fn plain(field: &Field<'_>) -> Self {
        let path = if field.is_flattened { quote!(_d::Flattened, __C) } else { quote!(_d::Attribute, __C) };
        Self { role: field.is_flattened.then(|| quote!(Flattened)), part: None, path }
    }
}

pub fn derive(input: &DeriveInput, errors: &mut Errors) -> Option<TokenStream> {
    let runtime = Entries::of(&input.attrs, &["crate"], "a document", errors).runtime(errors);
    fields::is_concrete(input, "DynamoDocument", errors).then_some(())?;
    let fields = Fields::of(input, "DynamoDocument", errors).unwrap_or(Fields::none(&input.ident));
    for attribute in
        fields.all.iter().flat_map(|field| &field.syntax.attrs).filter(|attribute| attribute.path().is_ident("dynamo"))
    {
        errors.fix(
            attribute,
            "a document's fields take no `dynamo` attributes",
            "put keys, chunks, versions and times on the entity's own fields",
        );
    }
    let treatments: Vec<_> = fields.all.iter().map(Treatment::plain).collect();
    Some(crate::scoped(&runtime, &expand(input, &fields, &treatments)))
}

/// The struct of paths, and `DynamoDocument`.
pub fn expand(input: &DeriveInput, fields: &Fields<'_>, treatments: &[Treatment]) -> TokenStream {
    let DeriveInput { ident: owner, vis, .. } = input;
    let (paths, doc) = (format_ident!("{}_paths", owner.unraw()), format!("The paths of the fields of `{owner}`."));
    let each = || fields.all.iter().zip(treatments);
    let constants = each().map(|(field, treatment)| field.expand(treatment.role.as_ref(), treatment.part.as_ref()));
    let declarations = each().map(|(Field { syntax, ident, ty, .. }, Treatment { path, .. })| {
        let vis = &syntax.vis;
        quote!(#vis #ident: _d::Path<'__a, #ty, #path>)
    });
    let values = fields.all.iter().enumerate().map(|(position, field @ Field { ident, codec, .. })| {
        if field.is_plain() {
            quote!(#ident: _d::path(__fields, #position))
        } else {
            quote!(#ident: __at.field(__fields.1, #position, #codec))
        }
    });
    // The struct must use its parameters, which any field with no role does.
    let is_unused = treatments.iter().all(|treatment| treatment.role.is_some());
    let marker = is_unused.then(|| quote!(__context: _d::PhantomData<&'__a __C>));
    let marked = is_unused.then(|| quote!(__context: _d::PhantomData));
    quote! {
        #[doc = #doc]
        #vis struct #paths<'__a, __C> {
            #(#declarations,)*
            #marker
        }

        impl _d::DynamoDocument for #owner {
            type Paths<'__a, __C: 'static> = #paths<'__a, __C>;
            const FIELDS: &'static [_d::Field] = &[#(#constants),*];

            #[inline]
            fn paths<'__a, __C: 'static>(__at: &'__a _d::Place<'__a>) -> #paths<'__a, __C> {
                let __fields = _d::Fields(__at, <Self as _d::DynamoDocument>::FIELDS);
                #paths { #(#values,)* #marked }
            }
        }
    }
}
