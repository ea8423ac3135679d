//! Every item that the first release exports, one file for each crate. Nothing here runs: the test is
//! that it compiles. It stops compiling when an item goes, changes its signature or loses a trait, when a
//! struct that can be built from outside gains a field, and when an enum gains a variant.
//!
//! A line in these files changes only for a release that announces a breaking change. An item that moves
//! leaves a deprecated alias at its old path.

// Nothing is called, and an alias may be deprecated. The signatures are the released ones, however long.
#![allow(dead_code, deprecated, clippy::let_unit_value, clippy::too_many_arguments, clippy::type_complexity)]

/// Stands for a value of any type.
fn any<T>() -> T {
    unreachable!("this code is only compiled")
}

/// Turns declarations into code that compiles only while they hold.
///
/// They read as in Rust, with two additions. `fields` names the public fields of a struct that has private
/// ones too, and `impl Type: A, B;` names traits that a type has.
macro_rules! exported {
    ($($declarations:tt)*) => {
        const _: () = {
            async fn check() {
                statements!($($declarations)*);
            }
        };
    };
}

macro_rules! statements {
    () => {};
    (struct $($name:ident)::+ { $($field:tt: $type:ty),* } $($rest:tt)*) => {
        let _ = $($name)::+ { $($field: super::any::<$type>()),* };
        statements!($($rest)*);
    };
    (fields $name:ty { $($field:tt: $type:ty),* } $($rest:tt)*) => {
        $(let _: &$type = &super::any::<$name>().$field;)*
        statements!($($rest)*);
    };
    (
        enum $name:ty { $($variant:ident $(($($item:ty),*))? $({ $($field:ident: $type:ty),* })?),* }
        $($rest:tt)*
    ) => {
        // A pattern can name a variant through an alias, and not through a macro's type.
        type Enum<T> = T;
        match super::any::<$name>() {
            $(Enum::<$name>::$variant { .. } => {
                let _ = Enum::<$name>::$variant
                    $(($(super::any::<$item>()),*))?
                    $({ $($field: super::any::<$type>()),* })?;
            })*
        }
        statements!($($rest)*);
    };
    (impl $name:ty: $($bound:path),+; $($rest:tt)*) => {
        $({
            fn has<T: $bound>() {}
            has::<$name>();
        })+
        statements!($($rest)*);
    };
    (type $name:ty = $type:ty; $($rest:tt)*) => {
        let _: $name = super::any::<$type>();
        statements!($($rest)*);
    };
    (const $($name:ident)::+: $type:ty; $($rest:tt)*) => {
        let _: $type = $($name)::+;
        statements!($($rest)*);
    };
    (fn $($name:ident)::+($($argument:ty),*) -> impl $bound:path; $($rest:tt)*) => {
        let _: &dyn $bound = &$($name)::+($(super::any::<$argument>()),*);
        statements!($($rest)*);
    };
    (fn $($name:ident)::+($($argument:ty),*) $(-> $result:ty)?; $($rest:tt)*) => {
        let _: result!($($result)?) = $($name)::+($(super::any::<$argument>()),*);
        statements!($($rest)*);
    };
    (async fn $($name:ident)::+($($argument:ty),*) $(-> $result:ty)?; $($rest:tt)*) => {
        let _: result!($($result)?) = $($name)::+($(super::any::<$argument>()),*).await;
        statements!($($rest)*);
    };
}

/// A function's result, which is `()` if none is written.
macro_rules! result {
    () => {
        ()
    };
    ($result:ty) => {
        $result
    };
}

mod authoring;
mod demo;
mod drive;
mod flows;
mod golden;
mod guards;
mod inventory;
mod mutation;
mod probes;
mod reports;
mod runtime;
mod stores;
mod suite;
