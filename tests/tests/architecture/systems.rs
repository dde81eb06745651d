//! The systems for which a module is compiled.

use syn::punctuated::Punctuated;
use syn::{Attribute, Expr, Lit, Meta, Token};

pub const ALL: [&str; 3] = ["linux", "macos", "windows"];

pub fn is_compiled_for(system: &str, attributes: &[Attribute]) -> bool {
    let mut conditions = attributes
        .iter()
        .filter(|attribute| attribute.path().is_ident("cfg"));
    conditions.all(|condition| holds(&condition.parse_args().unwrap(), system))
}

fn holds(condition: &Meta, system: &str) -> bool {
    let name = condition.path().require_ident().unwrap().to_string();
    match condition {
        Meta::Path(_) if name == "unix" => system != "windows",
        Meta::Path(_) if name == "windows" => system == "windows",
        Meta::Path(_) => name != "test",
        Meta::NameValue(pair) => name != "target_os" || is_text(&pair.value, system),
        Meta::List(list) => {
            let parts = list.parse_args_with(Punctuated::<Meta, Token![,]>::parse_terminated);
            let parts = parts.unwrap();
            match name.as_str() {
                "all" => parts.iter().all(|part| holds(part, system)),
                "any" => parts.iter().any(|part| holds(part, system)),
                _ => !holds(&parts[0], system),
            }
        }
    }
}

fn is_text(value: &Expr, wanted: &str) -> bool {
    let Expr::Lit(literal) = value else {
        return false;
    };
    matches!(&literal.lit, Lit::Str(text) if text.value() == wanted)
}
