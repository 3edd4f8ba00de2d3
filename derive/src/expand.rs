//! Writes the code that fills in the library's `Metadata` of a type.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Data, DeriveInput, Error};

use crate::ast::{Field, FieldRole, Input, Variant, VariantRole};
use crate::attr::{Setting, Value};
use crate::value_parser::{self, ValueParser};

pub fn implementation(input: &DeriveInput, ast: &Input<'_>) -> TokenStream {
    let name = input.ident.to_string();
    let fields = ast.fields.iter().map(field);
    let variants = ast.variants.iter().map(variant);
    let own_type = quote!(Self);
    let settings = ast.settings.iter().map(|setting| command_setting(setting, Some(&own_type)));
    let note_enum = (!ast.variants.is_empty() && !ast.settings.is_empty())
        .then(|| quote!(__metadata.enum_with_settings = ::core::option::Option::Some(__PATH);));
    let implementation = implement(
        input,
        &quote! {
            __metadata.note_type(__PATH);
            #(#fields)*
            #(#variants)*
            #(#settings)*
            #note_enum
        },
    );
    let registration = ast.all_settings().next().map(|_| registration(input, ast));
    quote! {
        #[allow(deprecated, unused, clippy::all, clippy::pedantic)]
        const _: () = {
            use ::cli2mcp::__private::{self as __mcp, Derived as _, Foreign as _};
            use ::cli2mcp::__private::{WithSchema as _, WithoutSchema as _};
            const __PATH: &str = ::core::concat!(::core::module_path!(), "::", #name);
            #implementation
            #registration
        };
    }
}

/// The error, and an empty implementation that spares the author the errors that would follow.
pub fn stub(input: &DeriveInput, error: &Error) -> TokenStream {
    let mut tokens = error.to_compile_error();
    tokens.extend(implement(input, &TokenStream::new()));
    tokens
}

fn implement(input: &DeriveInput, body: &TokenStream) -> TokenStream {
    let name = &input.ident;
    let (parameters, arguments, bounds) = input.generics.split_for_impl();
    quote! {
        #[automatically_derived]
        impl #parameters ::cli2mcp::McpTools for #name #arguments #bounds {
            fn metadata(__metadata: &mut ::cli2mcp::__private::Metadata) { #body }
        }
    }
}

/// Tells the linker of a type with settings, so that the server notices if it cannot reach them.
fn registration(input: &DeriveInput, ast: &Input<'_>) -> TokenStream {
    let name = &input.ident;
    let has_handler = ast.all_settings().any(|setting| matches!(setting.value, Value::Handler(_)));
    let shape = if !input.generics.params.is_empty() {
        // A generic type cannot be named here, so the names in it stand in for it.
        let ids = ast.fields.iter().filter_map(|field| match &field.role {
            FieldRole::Argument { id } => Some(id),
            _ => None,
        });
        let names = ast.variants.iter().filter_map(|variant| match &variant.role {
            VariantRole::Command { name } => Some(name),
            _ => None,
        });
        quote!(|| __mcp::shape_of_names(&[#(#ids.into()),*], &[#(#names.into()),*]))
    } else if matches!(input.data, Data::Enum(_)) {
        quote!(__mcp::shape_of_enum::<#name>)
    } else {
        quote!(__mcp::shape_of_struct::<#name>)
    };
    quote! {
        __mcp::submit! {
            __mcp::Declaring { path: __PATH, has_handler: #has_handler, shape: #shape }
        }
    }
}

/// Adds the metadata of `inner` if it has the derive, and notes that it lacks it otherwise.
fn descend(inner: &syn::Type) -> TokenStream {
    quote!((&__mcp::Probe::<#inner>::NEW).metadata_into(__metadata);)
}

fn variant(variant: &Variant<'_>) -> TokenStream {
    let payload = variant.payload.map(descend);
    match &variant.role {
        VariantRole::Command { name } => {
            let fields = variant.fields.iter().map(field);
            let arguments = variant.payload.map(ToTokens::to_token_stream);
            let settings =
                variant.settings.iter().map(|it| command_setting(it, arguments.as_ref()));
            let states_effect =
                variant.settings.iter().any(|it| it.key == "read_only" || it.key == "destructive");
            let forget_effect = states_effect.then(|| quote!(__metadata.forget_effect();));
            // The variant's settings come last, so that they win over those of its payload.
            quote!({
                let __metadata = __metadata.subcommand(#name);
                #payload
                #(#fields)*
                #forget_effect
                #(#settings)*
            })
        }
        VariantRole::Flatten => quote!(#payload __metadata.note_flattened();),
        VariantRole::External if !variant.settings.is_empty() => {
            quote!(__metadata.skip_external = true;)
        }
        VariantRole::External | VariantRole::Unparsed => TokenStream::new(),
    }
}

/// `arguments` is the type that a handler receives, if the command has any.
fn command_setting(setting: &Setting, arguments: Option<&TokenStream>) -> TokenStream {
    let key = &setting.key;
    let some = quote!(::core::option::Option::Some);
    match &setting.value {
        Value::Skip | Value::Confirm => quote!(__metadata.settings.#key = true;),
        Value::Name(name) => quote!(__metadata.settings.tool_name = #some(#name.into());),
        Value::Title(text) | Value::Description(text) => {
            quote!(__metadata.settings.#key = #some(::std::string::String::from(#text));)
        }
        Value::Annotation(holds) => quote!(__metadata.settings.annotations.#key = #some(#holds);),
        Value::SuccessCodes(codes) => {
            quote!(__metadata.settings.success_codes = ::std::vec![#(#codes),*];)
        }
        Value::Timeout(seconds) => quote!(__metadata.settings.timeout_secs = #some(#seconds);),
        Value::Pin(flag) => quote!(__metadata.pins.push(#flag);),
        Value::Output(output) => {
            quote!(__metadata.output = #some(__mcp::output_schema::<#output>);)
        }
        Value::Handler(function) => {
            let handler = match arguments {
                Some(arguments) => quote_spanned! {function.span()=>
                    ::cli2mcp::__private::Handler::with_arguments::<#arguments, _, _, _>(#function)
                },
                None => quote_spanned! {function.span()=>
                    ::cli2mcp::__private::Handler::without_arguments(#function)
                },
            };
            quote!(__metadata.handler = #some(#handler);)
        }
        Value::Config | Value::Secret | Value::MoreThanRead | Value::Schema(_) => {
            unreachable!("a field's setting")
        }
    }
}

fn field(field: &Field<'_>) -> TokenStream {
    let item_type = field.item_type;
    let settings = field.settings.iter().map(|setting| field_setting(setting, item_type));
    match &field.role {
        FieldRole::Argument { id } => {
            let grammar = grammar(field);
            quote!({
                let __field = __metadata.field(#id);
                __field.grammar = #grammar;
                #(#settings)*
            })
        }
        FieldRole::Flatten if !field.settings.is_empty() => {
            let inner = descend(item_type);
            quote! {
                #inner
                __metadata.each_field_of::<#item_type>(|__field| { #(#settings)* });
            }
        }
        FieldRole::Flatten | FieldRole::Subcommand => descend(item_type),
        FieldRole::Unparsed => TokenStream::new(),
    }
}

fn grammar(field: &Field<'_>) -> TokenStream {
    let item_type = field.item_type;
    match ValueParser::read(field.clap.value("value_parser")) {
        ValueParser::Custom => quote!(__mcp::Grammar::Custom),
        ValueParser::Standard(range) => {
            let [least, greatest] = value_parser::bounds(range);
            quote!(__mcp::Grammar::Standard {
                least: #least,
                greatest: #greatest,
                type_schema: (&__mcp::Probe::<#item_type>::NEW).schema(),
            })
        }
    }
}

fn field_setting(setting: &Setting, item_type: &syn::Type) -> TokenStream {
    let key = &setting.key;
    let some = quote!(::core::option::Option::Some);
    match &setting.value {
        Value::Skip | Value::Config | Value::Secret | Value::MoreThanRead => {
            quote!(__field.#key = true;)
        }
        Value::Name(name) => quote!(__field.name = #some(#name);),
        Value::Description(text) => {
            quote!(__field.description = #some(::std::string::String::from(#text));)
        }
        Value::Pin(Some(value)) => quote!(__field.pin = #some(__mcp::Pin::Value(#value));),
        Value::Pin(None) => quote!(__field.pin = #some(__mcp::Pin::Flag);),
        Value::Schema(named) => {
            let source = named.as_ref().unwrap_or(item_type);
            quote!(__field.schema = #some(__mcp::input_schema::<#source>);)
        }
        _ => unreachable!("a command's setting"),
    }
}
