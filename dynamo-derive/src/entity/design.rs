//! Emits an entity's constant, its checks, and the traits that the runtime reads it through.

use proc_macro2::TokenStream;
use quote::{format_ident, quote, quote_spanned};
use syn::ext::IdentExt as _;
use syn::spanned::Spanned as _;

use super::{Entity, Home, Keys, Role};
use crate::document::{self, Treatment};
use crate::template::Template;
use crate::{attr, option};

impl Entity<'_> {
    pub(super) fn expand_design(&self, is_valid: bool) -> TokenStream {
        let (owner, table) = (&self.input.ident, self.table());
        let treatments: Vec<_> = (0..self.fields.all.len()).map(|field| self.treatment(field)).collect();
        let (paths, design) = (document::expand(self.input, &self.fields, &treatments), self.constant(is_valid));
        let (checks, own_table, rules) = (is_valid.then(|| self.checks()), self.own_table(), self.rules());
        let rule_constants = self.rule_constants();
        let locking = if self.roles.iter().flatten().any(|(role, _)| *role == Role::Version) {
            quote!(Versioned)
        } else {
            quote!(Unversioned)
        };
        let texts = || self.fields.all.iter().enumerate().filter(|(position, _)| self.has_text(*position));
        let conversions = texts().map(|(position, field)| {
            let (part, codec) = (field.part(), &field.codec);
            quote!(.converting(#position, #part, #codec))
        });
        let parts = texts().map(|(position, field)| {
            let (part, ident) = (field.part(), field.ident);
            quote!(#position => (#part.write)(&self.#ident, __out))
        });
        quote! {
            #paths
            #own_table
            const __TABLE: &_d::TableDesign = <#table as _d::TableModel>::TABLE;
            const __DESIGN: &_d::EntityDesign = #design;
            #checks
            #(#rule_constants)*

            impl _d::Entity for #owner {
                type Table = #table;
                type Locking = _d::locking::#locking;
                const DESIGN: &'static _d::EntityDesign = __DESIGN;

                fn model() -> &'static _d::Model {
                    static MODEL: _d::LazyLock<_d::Model> = _d::LazyLock::new(|| _d::Model::of::<#owner>() #(#conversions)*);
                    &MODEL
                }

                #[inline]
                fn write_part(&self, __field: _d::usize, __out: &mut _d::String) -> _d::bool {
                    match __field { #(#parts,)* _ => false }
                }

                #rules
            }

            impl _d::Readable for #owner {
                fn decode(__found: _d::Found<'_>) -> _d::Result<Self, _d::Error> {
                    __found.entity()
                }
            }

            impl _d::DynamoProjection for #owner {
                type Of = Self;
                const FIELDS: _d::Option<&'static [&'static _d::str]> = _d::None;
            }
        }
    }

    fn treatment(&self, position: usize) -> Treatment {
        let (plain, role) = (Treatment::plain(&self.fields.all[position]), self.role(position));
        if self.fields.all[position].is_flattened {
            return plain;
        }
        let writing = match role {
            _ if self.primary.has(position) => quote!(PrimaryKey),
            Some(role) if role.is_managed() => quote!(Managed),
            _ => quote!(Attribute),
        };
        let context = match role {
            Some(Role::KeyOnly) => quote!(_d::roles::KeyOnly),
            Some(Role::Chunk(_)) => quote!(_d::roles::InChunk<__C>),
            _ if self.accesses().any(|keys| self.may_be_key(keys, position)) => {
                quote!(_d::roles::MaybeKey<__C, #position>)
            }
            _ => quote!(__C),
        };
        let role = role.map_or(plain.role, |role| match role {
            Role::KeyOnly => quote!(KeyOnly),
            Role::Chunk(chunk) => quote!(Chunk(#chunk)),
            Role::Version => quote!(Version),
            Role::Ttl => quote!(Ttl),
            Role::CreatedAt => quote!(CreatedAt),
            Role::UpdatedAt => quote!(UpdatedAt),
        });
        Treatment { role, has_shape: self.has_text(position), path: quote!(_d::roles::#writing, #context) }
    }

    fn constant(&self, is_valid: bool) -> TokenStream {
        let owner = &self.input.ident;
        let (name, doc) = (owner.unraw().to_string(), attr::doc(&self.input.attrs));
        let position_of = |entity: TokenStream| match &self.home {
            Home::Table(table) => quote_spanned!(table.span()=> <#table as _d::Lists<#entity>>::POSITION),
            Home::Own(_) => quote!(0),
        };
        let (position, shadows) =
            (position_of(quote!(#owner)), self.shadows.iter().map(|other| position_of(quote!(#other))));
        // The table's checks pass over a key with a part that is unfit.
        let primary = if is_valid { self.primary.expand() } else { quote!(_d::Keys::UNFIT) };
        let indexes = self.indexes.iter().map(|index| {
            let (accessor, on, keys, inherits) = (index.accessor.unraw().to_string(), &index.on, index.keys.expand(), index.inherits_partition);
            let rule = option(index.rule.as_ref().map(|rule| &rule.fields).map(|fields| quote!(&[#(#fields),*])));
            quote!(_d::IndexKeys { accessor: #accessor, on: #on, index: __TABLE.index(#on), keys: #keys, inherits_partition: #inherits, rule: #rule })
        });
        let chunks = self.chunks.iter().filter(|_| is_valid).map(|chunk| {
            let (field, sort, versioned, ty) =
                (chunk.field, chunk.sort.expand(), chunk.is_versioned, &self.fields.all[chunk.field].ty);
            let document =
                option((!chunk.is_value).then(|| quote_spanned!(ty.span()=> <#ty as _d::DynamoDocument>::FIELDS)));
            quote!(_d::Chunk { field: #field, sort: #sort, document: #document, versioned: #versioned })
        });
        let uniques = self.uniques.iter().filter(|_| is_valid).map(|unique| {
            let (accessor, key) = (unique.accessor.unraw().to_string(), unique.key.expand());
            quote!(_d::Unique { accessor: #accessor, key: #key })
        });
        let (constants, values): (Vec<_>, Vec<_>) =
            self.constants.iter().map(|(name, value)| (name.text(), value)).unzip();
        quote! {
            &_d::EntityDesign {
                name: #name,
                doc: #doc,
                table: __TABLE,
                position: #position,
                fields: __FIELDS,
                primary: #primary,
                indexes: &[#(#indexes),*],
                chunks: &[#(#chunks),*],
                uniques: &[#(#uniques),*],
                constants: &[#((#constants, #values)),*],
                shadows: &[#(#shadows),*],
            }
        }
    }

    /// A constant for each site, so that every mistake is reported, and on the user's own token.
    fn checks(&self) -> TokenStream {
        let owner = &self.input.ident;
        let mut checks = TokenStream::new();
        let mut check = |span, function: &str, arguments: TokenStream| {
            let function = format_ident!("{function}", span = span);
            checks.extend(quote_spanned!(span=> const _: () = _d::check::#function(__DESIGN, #arguments);));
        };
        for (position, field) in self.fields.all.iter().enumerate() {
            check(field.ident.span(), "field", quote!(#position));
        }
        for (number, keys) in self.accesses().enumerate() {
            let (access, partition) = (super::queries::access(number), &keys.partition.source);
            let index = number.checked_sub(1).map(|index| &self.indexes[index]);
            let partition =
                index.filter(|index| index.inherits_partition).map_or(partition.span(), |index| index.accessor.span());
            check(partition, "key", quote!(#access, _d::Side::Partition));
            check(
                keys.sort.as_ref().map_or(partition, |sort| sort.source.span()),
                "key",
                quote!(#access, _d::Side::Sort),
            );
        }
        for (position, index) in self.indexes.iter().enumerate() {
            check(index.on.span(), "index", quote!(#position));
            let (span, view) = index
                .returns
                .as_ref()
                .map_or((index.accessor.span(), quote!(#owner)), |view| (view.span(), quote!(#view)));
            let name = view.to_string().replace(' ', "");
            check(span, "returns", quote_spanned!(span=> #position, #name, _d::returned::<#view, #owner>()));
        }
        self.chunks
            .iter()
            .enumerate()
            .for_each(|(position, chunk)| check(chunk.sort.source.span(), "chunk", quote!(#position)));
        self.uniques
            .iter()
            .enumerate()
            .for_each(|(position, unique)| check(unique.key.source.span(), "unique", quote!(#position)));
        self.constants
            .iter()
            .enumerate()
            .for_each(|(position, (name, _))| check(name.span(), "constant", quote!(#position)));
        checks
    }

    fn own_table(&self) -> Option<TokenStream> {
        let (Home::Own(schema), owner) = (&self.home, &self.input.ident) else { return None };
        let design = schema.expand(&owner.unraw().to_string(), "");
        Some(quote! {
            impl _d::TableModel for #owner {
                const TABLE: &'static _d::TableDesign = #design;
                const ENTITIES: &'static [&'static _d::EntityDesign] = &[__DESIGN];
                const MODELS: &'static [fn() -> &'static _d::Model] = &[<Self as _d::Entity>::model];
            }
        })
    }

    /// Each `when` is asked of an entity and of stored fields, so its closure stands once, in a constant.
    fn rules(&self) -> Option<TokenStream> {
        let rules: Vec<_> = self
            .indexes
            .iter()
            .enumerate()
            .filter_map(|(position, index)| Some((position, index.rule.as_ref()?)))
            .collect();
        let arms = |argument: &dyn Fn(usize, &crate::fields::Field<'_>) -> TokenStream| {
            let arm = |(position, rule): &(usize, &super::Rule)| {
                let (name, arguments) = (
                    format_ident!("__RULE_{position}"),
                    rule.fields.iter().map(|field| argument(*field, &self.fields.all[*field])),
                );
                quote!(#position => #name(#(#arguments),*),)
            };
            rules.iter().map(arm).collect::<TokenStream>()
        };
        let typed = arms(&|_, crate::fields::Field { ident, .. }| quote!(&self.#ident));
        let stored =
            arms(&|at, crate::fields::Field { codec, .. }| quote!(&#codec.read(&__FIELDS[#at], __inputs(#at))?));
        (!rules.is_empty()).then(|| {
            quote! {
                fn passes(&self, __index: _d::usize) -> _d::bool {
                    match __index { #typed _ => true }
                }

                fn would_pass(__index: _d::usize, __inputs: _d::Inputs<'_>) -> _d::Result<_d::bool, _d::CodecError> {
                    _d::Ok(match __index { #stored _ => true })
                }
            }
        })
    }

    fn rule_constants(&self) -> impl Iterator<Item = TokenStream> {
        self.indexes.iter().enumerate().filter_map(|(position, index)| {
            let super::Rule { closure, fields } = index.rule.as_ref()?;
            let (name, types) =
                (format_ident!("__RULE_{position}"), fields.iter().map(|field| &self.fields.all[*field].ty));
            Some(quote!(const #name: fn(#(&#types),*) -> _d::bool = #closure;))
        })
    }
}

impl Keys {
    fn expand(&self) -> TokenStream {
        let (partition, sort) = (self.partition.expand(), option(self.sort.as_ref().map(Template::expand)));
        quote!(_d::Keys { partition: #partition, sort: #sort })
    }
}
