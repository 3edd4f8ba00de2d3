//! Lets generated code use a type's derive or schema only if it has one.

use std::marker::PhantomData;

use schemars::JsonSchema;

use super::derive::McpTools;
use super::metadata::{MakeSchema, Metadata};
use super::schema::input_schema;

/// Asks, where a type is named, whether it implements a trait.
///
/// A method call on `&Probe<T>` tries the implementation for `Probe<T>` first, and takes the one
/// for `&Probe<T>` only if the bounds of the first do not hold.
pub struct Probe<T>(PhantomData<T>);

impl<T> Probe<T> {
    pub const NEW: Self = Self(PhantomData);
}

pub trait Derived {
    fn metadata_into(&self, metadata: &mut Metadata);
}

impl<T: McpTools> Derived for Probe<T> {
    fn metadata_into(&self, metadata: &mut Metadata) {
        T::metadata(metadata);
    }
}

pub trait Foreign {
    fn metadata_into(&self, metadata: &mut Metadata);
}

impl<T> Foreign for &Probe<T> {
    fn metadata_into(&self, metadata: &mut Metadata) {
        metadata.foreign_types.push(std::any::type_name::<T>());
    }
}

pub trait WithSchema {
    fn schema(&self) -> Option<MakeSchema>;
}

impl<T: JsonSchema> WithSchema for Probe<T> {
    fn schema(&self) -> Option<MakeSchema> {
        Some(input_schema::<T>)
    }
}

pub trait WithoutSchema {
    fn schema(&self) -> Option<MakeSchema> {
        None
    }
}

impl<T> WithoutSchema for &Probe<T> {}
