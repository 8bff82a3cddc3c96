//! Paths joined by `::`. Without a hash, Rust's cannot be told from C++'s, so one parser reads both.

use foldhash::HashSet;

use super::{Description, Origin, cpp, rust, text};

/// What ends a closure's identity.
const CLOSURE: &str = "::{closure}";

#[derive(Default)]
struct Path<'a> {
    /// Without generics, arguments and closures.
    parts: Vec<&'a str>,
    /// What the brackets hold in `<Type as Trait>::f` or `module::<impl Trait for Type>::f`.
    implementation: Option<&'a str>,
    is_closure: bool,
}

pub fn describe(name: &str) -> Option<Description> {
    if !name.contains("::")
        && !name.contains(['<', '(', '[', '{'])
        && !name.starts_with("operator ")
    {
        return None;
    }
    let path = Path::parse(rust::without_hash(name));
    let (owner, trait_name) = path
        .implementation
        .map(rust::type_and_trait)
        .unwrap_or_default();
    let mut trait_path = Path::parse(trait_name).parts;
    let owner = Path::parse(owner).parts;
    let is_qualified = name.starts_with('<');
    let mut parts = path.parts;
    if is_qualified {
        parts.splice(..0, owner.iter().copied());
    }
    let Some((&function, scope)) = parts.split_last() else {
        let origin = if path.is_closure {
            Origin::Program
        } else {
            Origin::Unresolved
        };
        return Some(Description {
            is_anonymous: path.is_closure,
            ..Description::verbatim(name, origin)
        });
    };
    let parent = match owner.last() {
        Some(owner) if !is_qualified => Some(owner),
        _ => scope.last().or(trait_path.last()),
    };
    let label = match parent {
        Some(parent) => format!("{parent}::{function}"),
        None => function.to_owned(),
    };
    let mut identity = parts.join("::");
    let mut origin = origin_of(&identity, parts[0]);
    let mut package = scope.first().copied().unwrap_or_default();
    if !is_qualified && !owner.is_empty() {
        identity = format!("{identity} for {}", owner.join("::"));
    }
    if let Some(&trait_crate) = trait_path.first() {
        let trait_name = trait_path.join("::");
        trait_path.push(function);
        let by_trait = origin_of(&trait_path.join("::"), trait_crate);
        // By the orphan rule, an impl on a primitive or foreign type is in the trait's crate.
        let is_foreign_type = owner.len() == 1 || (by_trait > origin.max(Origin::Library));
        let is_shim = by_trait == Origin::Plumbing && origin == Origin::Library;
        if is_qualified && (is_foreign_type || is_shim || owner.is_empty()) {
            (origin, package) = (by_trait, trait_crate);
        }
        identity = format!("{identity} as {trait_name}");
    }
    if path.is_closure {
        identity.push_str(CLOSURE);
    }
    Some(Description {
        is_anonymous: path.is_closure || identity == "operator()",
        is_entry: function == "main" && scope.len() <= 1 && !path.is_closure,
        package: package.to_owned(),
        ..Description::new(identity, label, origin)
    })
}

/// The body of an `async fn` is a closure, and the function itself is never seen. Such a closure is the function.
pub fn name_lone_closures(descriptions: &mut [Description]) {
    let mut lone: HashSet<&str> = descriptions
        .iter()
        .filter_map(|about| about.identity.strip_suffix(CLOSURE))
        .collect();
    for about in descriptions.iter() {
        lone.remove(&*about.identity);
    }
    let is_lone = |about: &Description| {
        about.origin == Origin::Program
            && about
                .identity
                .strip_suffix(CLOSURE)
                .is_some_and(|owner| lone.contains(owner))
    };
    let are_lone: Vec<bool> = descriptions.iter().map(is_lone).collect();
    for (about, is_lone) in descriptions.iter_mut().zip(are_lone) {
        about.is_anonymous &= !is_lone;
    }
}

fn origin_of(path: &str, root: &str) -> Origin {
    rust::origin(path, root)
        .or_else(|| cpp::origin(path, root))
        .unwrap_or(Origin::Program)
}

impl<'a> Path<'a> {
    fn parse(name: &'a str) -> Self {
        let mut path = Self::default();
        let mut rest = name;
        let mut is_after_arguments = false;
        let mut is_part_start = true;
        while let Some(first) = rest.chars().next() {
            let length = if let Some(length) = cpp::operator_length(rest) {
                path.push(rest[..length].trim_end());
                length
            } else if matches!(first, '<' | '(' | '[' | '{') {
                let end = text::group_end(rest);
                let inside = &rest[1..end.unwrap_or(rest.len())];
                is_after_arguments |= first == '(' && !is_part_start;
                if is_part_start {
                    path.note_group(inside, first == '<' && rest.len() == name.len());
                }
                end.map_or(rest.len(), |end| end + 1)
            } else if first == ' ' {
                let is_qualifier = is_after_arguments || rest[1..].starts_with(['[', '(']);
                // The text before this space was a return type, so discard it.
                if !is_qualifier {
                    path = Self::default();
                }
                1
            } else if matches!(first, ':' | '*' | '&') {
                1
            } else {
                let length = rest
                    .find([':', ' ', '<', '(', '[', '{'])
                    .unwrap_or(rest.len());
                let word = &rest[..length];
                let is_lifetime = word.starts_with('\'') && !word.starts_with("'lambda");
                if !is_lifetime
                    && !matches!(word, "const" | "volatile" | "noexcept" | "mutable" | "mut")
                {
                    path.push(word);
                }
                length
            };
            is_part_start = first == ':';
            is_part_start |= first == ' ' && !is_after_arguments;
            rest = &rest[length..];
        }
        path
    }

    fn push(&mut self, part: &'a str) {
        if part.starts_with("$_") || part.starts_with("'lambda") {
            self.is_closure = true;
        } else if self.is_closure && matches!(part, "operator()" | "_FUN" | "__invoke") {
            // The closure's call operator adds no part: it keeps its enclosing function's name.
        } else if !cpp::is_inline_namespace(part) {
            self.is_closure = false;
            self.parts.push(part);
        }
    }

    /// Handles a bracketed path part: `<Type as Trait>`, `<impl Type>`, `{closure}` or a lambda.
    fn note_group(&mut self, inside: &'a str, is_qualifier: bool) {
        let word = inside.trim_start_matches('{');
        if (is_qualifier && !word.starts_with("lambda")) || inside.starts_with("impl ") {
            self.implementation = Some(inside);
        } else if ["closure", "lambda", "async_block"]
            .iter()
            .any(|kind| word.starts_with(kind))
        {
            self.is_closure = true;
        }
    }
}
