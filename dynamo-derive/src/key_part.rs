//! `#[derive(KeyPart)]`.

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use serde_derive_internals::ast::{Container, Data, Field, Style, Variant};
use serde_derive_internals::attr;
use syn::DeriveInput;
use syn::spanned::Spanned as _;

use crate::attr::Entries;
use crate::errors::Errors;
use crate::fields::{is_read_by_conversion, serde_container};
use crate::tokens::{located, scoped};
use crate::types::type_argument;

pub fn derive(input: &DeriveInput, errors: &mut Errors) -> TokenStream {
    let runtime = Entries::of(&input.attrs, &["crate"], "a key part", errors).runtime(errors);
    let body = match serde_container(input) {
        Some(Container { data: Data::Enum(variants), attrs, .. }) => choice(input, &variants, &attrs, errors),
        Some(Container { data: Data::Struct(_, fields), attrs, .. }) => newtype(input, &fields, &attrs, errors),
        None => wrong_shape(input, errors),
    };
    // After an error the type is treated as text, so that the entities that use it report no further errors.
    let body = body.unwrap_or_else(|| {
        quote! {
            type Kind = _d::kind::Text;
            const PART_TYPE: _d::KeyPartType = _d::KeyPartType::Text;
            fn write_key(&self, _: &mut _d::String) {}
            fn read_key(_: &_d::str) -> _d::Option<Self> { _d::None }
        }
    });
    let ident = &input.ident;
    let (generics, arguments, bounds) = input.generics.split_for_impl();
    scoped(&runtime, &quote!(impl #generics _d::KeyPart for #ident #arguments #bounds { #body }))
}

fn wrong_shape(input: &DeriveInput, errors: &mut Errors) -> Option<TokenStream> {
    let help = "for several values, make each a field of the entity and a `<part>` of the template";
    errors.add(&input.ident, "`KeyPart` needs a struct of one field, or an enum of unit variants", help);
    None
}

fn choice(
    input: &DeriveInput,
    variants: &[Variant<'_>],
    serde: &attr::Container,
    errors: &mut Errors,
) -> Option<TokenStream> {
    if variants.is_empty() {
        return wrong_shape(input, errors);
    }
    let names: Vec<_> = variants.iter().map(|variant| variant.attrs.name().serialize_name().value.as_str()).collect();
    for (position, variant) in variants.iter().enumerate() {
        if !matches!(variant.style, Style::Unit) {
            let message = format!("`{}` holds data, which its name in a key would lose", variant.ident);
            let help = "move the data to another field, so that this enum has only unit variants";
            errors.add(&variant.original.fields, message, help);
        } else if names[..position].contains(&names[position]) || names[position].is_empty() {
            let message =
                format!("\"{}\" does not tell `{}` from other values in a key", names[position], variant.ident);
            errors.add(&variant.ident, message, "give it a `#[serde(rename = \"…\")]` of its own that is not empty");
        }
    }
    let idents: Vec<_> = variants.iter().map(|variant| &variant.ident).collect();
    let is_converted =
        is_read_by_conversion(serde) || serde.type_into().is_some() || !matches!(serde.tag(), attr::TagType::External);
    let encoding = is_converted.then(|| {
        quote!(
            const ENCODING: _d::AttributeEncoding = _d::AttributeEncoding::Plain;
        )
    });
    errors.is_empty().then(|| {
        quote! {
            type Kind = _d::kind::Choice;
            const PART_TYPE: _d::KeyPartType = _d::KeyPartType::Choice(&[#(#names),*]);
            #encoding

            fn write_key(&self, __out: &mut _d::String) {
                __out.push_str(match self { #(Self::#idents => #names,)* });
            }

            fn read_key(__text: &_d::str) -> _d::Option<Self> {
                match __text { #(#names => _d::Some(Self::#idents),)* _ => _d::None }
            }
        }
    })
}

fn newtype(
    input: &DeriveInput,
    fields: &[Field<'_>],
    serde: &attr::Container,
    errors: &mut Errors,
) -> Option<TokenStream> {
    let (markers, values): (Vec<_>, Vec<_>) =
        fields.iter().partition(|field| type_argument(field.ty, "PhantomData").is_some());
    let [Field { member, ty, attrs, .. }] = values[..] else { return wrong_shape(input, errors) };
    let ty = located(ty, ty.span());
    let inner = quote_spanned!(ty.span()=> <#ty as _d::KeyPart>);
    let markers = markers.iter().map(|marker| &marker.member);
    let form = if serde.type_into().is_some() || attrs.serialize_with().is_some() {
        quote!(_d::AttributeEncoding::Plain)
    } else if is_read_by_conversion(serde) || attrs.deserialize_with().is_some() {
        quote!(#inner::ENCODING.converted())
    } else {
        quote!(#inner::ENCODING)
    };
    // The whole impl has one span, so that an inner type that is not a `KeyPart` is reported only once.
    Some(quote_spanned! {ty.span()=>
        type Kind = #inner::Kind;
        const PART_TYPE: _d::KeyPartType = #inner::PART_TYPE;
        const ENCODING: _d::AttributeEncoding = #form;
        const RANGE: (_d::i128, _d::i128) = #inner::RANGE;

        fn write_key(&self, __out: &mut _d::String) {
            #inner::write_key(&self.#member, __out);
        }

        fn read_key(__text: &_d::str) -> _d::Option<Self> {
            #inner::read_key(__text).map(|__value| Self { #member: __value, #(#markers: _d::PhantomData,)* })
        }
    })
}
