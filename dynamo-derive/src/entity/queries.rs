//! Emits `query`, the index accessors, and the type that they return.
//!
//! That type is `Entity_query<ACCESS, PARTS>`: the table is access 0, and `PARTS` counts the parts of the
//! sort key that are selected. It holds only the methods of those parts; `ReadRequest` has the rest.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use syn::Ident;
use syn::ext::IdentExt as _;

use super::requests::Signature;
use super::{Entity, Keys};
use crate::template::Format;

/// The `Access` of a number.
pub(super) fn access(number: usize) -> TokenStream {
    number.checked_sub(1).map_or(quote!(_d::Access::Table), |index| quote!(_d::Access::Index(#index)))
}

impl Entity<'_> {
    pub(super) fn expand_queries(&self) -> TokenStream {
        let (owner, vis, table) = (&self.input.ident, &self.input.vis, self.table());
        let (query, doc) =
            (format_ident!("{}_query", owner.unraw()), format!("A query of `{owner}`: see `ReadRequest` and `Fetch`."));
        let accessors = self.accesses().enumerate().map(|(number, keys)| self.accessor(&query, number, keys));
        quote! {
            #[doc = #doc]
            #[derive(_d::Clone, _d::Debug)]
            #[must_use = "a request does nothing until it is sent"]
            #vis struct #query<const ACCESS: _d::usize, const PARTS: _d::usize>(_d::Listing);

            impl<const __A: _d::usize, const __P: _d::usize> _d::ReadRequest for #query<__A, __P>
            where
                #query<__A, 0>: _d::access::Returns,
            {
                type Item = <#query<__A, 0> as _d::access::Returns>::Item;
                type Table = #table;
                type Entity = #owner;
                type Access = #query<__A, 0>;
                type Stage = _d::access::Stage<__P>;

                fn listing(&self) -> &_d::Listing {
                    &self.0
                }

                fn into_listing(self) -> _d::Listing {
                    self.0
                }

                fn from_listing(__listing: _d::Listing) -> Self {
                    Self(__listing)
                }
            }

            #(#accessors)*
        }
    }

    fn accessor(&self, query: &Ident, number: usize, keys: &Keys) -> TokenStream {
        let (owner, access) = (&self.input.ident, access(number));
        let index = number.checked_sub(1).map(|index| &self.indexes[index]);
        let item = index.and_then(|index| index.returns.as_ref()).map_or(quote!(#owner), |view| quote!(#view));
        let on = index.map_or(
            quote!(false, 0),
            |super::Index { on, .. }| quote!({ __TABLE.is_global(#on) }, { __TABLE.index_number(#on) }),
        );
        let place = index.map_or("the table".to_owned(), |index| format!("the index `{}`", index.on.value()));
        let doc = format!("Queries the partition `{}` of {place}.", keys.partition.source.value());
        let Signature { parameters, arguments } = self.signature([&keys.partition]);
        let name = index.map_or(Some(format_ident!("query")), |index| {
            self.is_free(&index.accessor).then(|| index.accessor.clone())
        });
        let function = name.map(|name| {
            quote! {
                #[doc = #doc]
                pub fn #name(#parameters) -> #query<#number, 0> {
                    #query(_d::Listing::query::<#item>(#access, #arguments))
                }
            }
        });
        let doubtful =
            (0..self.fields.all.len()).filter(|field| self.accesses().any(|any| self.may_be_key(any, *field)));
        let keyed = doubtful.map(|field| {
            let answer = if self.may_be_key(keys, field) {
                quote!({ __DESIGN.is_key_of(#access, #field) })
            } else {
                quote!(false)
            };
            quote!(impl _d::roles::Keyed<#field> for #query<#number, 0> { type Answer = _d::roles::IsKey<#answer>; })
        });
        let parts = self.part_methods(query, number, keys);
        quote! {
            impl #owner { #function }
            impl _d::access::Accessor for #query<#number, 0> { type Index = _d::access::On<#on>; }
            impl _d::access::Returns for #query<#number, 0> { type Item = #item; }
            #(#keyed)*
            impl<const __P: _d::usize> #query<#number, __P> { #parts }
        }
    }

    /// A part that the partition key has too is fixed by its argument, and has no methods.
    fn part_methods(&self, query: &Ident, number: usize, keys: &Keys) -> TokenStream {
        let slots = keys.sort.iter().flat_map(|sort| &sort.slots);
        let open: Vec<_> =
            slots.filter(|slot| keys.partition.fields().all(|field| Some(field) != slot.field)).collect();
        let last = open.len();
        let methods = open.iter().enumerate().filter_map(|(stage, slot)| {
            let (field, next) = (&self.fields.all[slot.field?], stage + 1);
            let (name, ty) = (&field.name, field.inner_type(&self.input.ident));
            let [equal, within, starting] = ["eq", "in", "starts_with"].map(|verb| format_ident!("{name}_{verb}"));
            let [is, is_in, starts] = ["is this", "is in this range", "starts with this"].map(|what| format!("Selects the entities whose `{name}` {what}."));
            let format = if slot.format == Format::Plain { quote!(Plain) } else { quote!(Sorted) };
            let bound = quote!(where _d::access::Stage<__P>: _d::access::Next<#stage>);
            Some(quote! {
                #[doc = #is]
                pub fn #equal(self, value: impl _d::Arg<#ty>) -> #query<#number, #next> #bound {
                    #query(self.0.equal(value, _d::Probe::<#ty>::PART))
                }

                #[doc = #is_in]
                pub fn #within(self, range: impl _d::KeyRange<#ty, _d::format::#format>) -> #query<#number, #last> #bound {
                    #query(self.0.within(range, _d::Probe::<#ty>::PART))
                }

                #[doc = #starts]
                pub fn #starting(self, prefix: impl _d::Prefix<#ty>) -> #query<#number, #last> #bound {
                    #query(self.0.starting(prefix))
                }
            })
        });
        methods.collect()
    }
}
