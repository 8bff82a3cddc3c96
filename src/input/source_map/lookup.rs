//! Looks up a script's functions in one source map, and tells whether the map is of that build.

use std::path::Path;

use foldhash::HashMap;
use oxc_sourcemap::{SourceMap, Token};

use super::Position;
use super::files::{self, Map};
use super::heads::{self, Head};
use super::script::Script;

/// With fewer functions found for each that is not, the map is of another build.
const FOUND_FOR_EACH_LOST: usize = 3;
const FEWEST_LOST: usize = 3;
/// The columns from a function's position to its first token, at most, as in `async()=>{`.
const LONGEST_OPENING: u32 = 12;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Original {
    Function {
        name: String,
        url: String,
        line: u32,
    },
    /// The compiler or the bundler wrote it.
    Glue,
    /// The map leads to code where no function starts.
    Lost,
}

pub enum Misfit {
    Invalid,
    OtherBuild,
}

struct Source {
    script: Script,
    heads: Vec<Head>,
}

struct Lookup<'a> {
    map: &'a SourceMap<'a>,
    /// In the order of the generated code.
    tokens: Vec<Token>,
    /// The directory that the sources count from, as a path or a URL.
    base: &'a str,
    /// The map's own, if it is on this machine.
    directory: Option<&'a Path>,
    sources: HashMap<u32, Option<Source>>,
}

/// One for each position.
pub fn originals(map: &Map, url: &str, positions: &[&Position]) -> Result<Vec<Original>, Misfit> {
    let decoded = SourceMap::from_json_string(files::without_guard(&map.json))
        .map_err(|_| Misfit::Invalid)?;
    let mut tokens: Vec<Token> = decoded.get_tokens().collect();
    tokens.sort_by_key(|token| (token.get_dst_line(), token.get_dst_col()));
    let mut lookup = Lookup {
        map: &decoded,
        tokens,
        base: map.base.as_deref().unwrap_or(files::directory_of(url)),
        directory: map.directory.as_deref(),
        sources: HashMap::default(),
    };
    let originals: Vec<Original> = positions
        .iter()
        .map(|position| lookup.original(position))
        .collect();
    let lost = originals
        .iter()
        .filter(|&one| *one == Original::Lost)
        .count();
    let glue = originals
        .iter()
        .filter(|&one| *one == Original::Glue)
        .count();
    match (
        originals.len() - lost - glue >= FOUND_FOR_EACH_LOST * lost,
        lost,
    ) {
        (true, _) => Ok(originals),
        // That is too little to trust the map, and too little to blame it.
        (false, ..FEWEST_LOST) => Ok(vec![Original::Lost; originals.len()]),
        (false, _) => Err(Misfit::OtherBuild),
    }
}

impl Lookup<'_> {
    fn original(&mut self, position: &Position) -> Original {
        let place = (position.line, position.column);
        let index = self
            .tokens
            .partition_point(|token| (token.get_dst_line(), token.get_dst_col()) <= place);
        let earlier = index.checked_sub(1).map(|index| self.tokens[index]);
        let [earlier, later] = [earlier, self.tokens.get(index).copied()];
        let source_of = |token: Option<Token>| token?.get_source_id();
        let on_line = earlier.filter(|token| {
            token.get_dst_line() == position.line && token.get_source_id().is_some()
        });
        let is_within_source =
            source_of(earlier).is_some() && source_of(earlier) == source_of(later);
        let is_near = |token: &Token| {
            is_within_source
                || (token.get_dst_line() == position.line
                    && token.get_dst_col() - position.column <= LONGEST_OPENING)
        };
        for id in [source_of(on_line), source_of(later)].into_iter().flatten() {
            self.read_source(id);
        }
        let found = match on_line.filter(|&token| self.place_of(token).is_none()) {
            Some(token) => self.by_token_alone(token, position),
            None => self.head_around(on_line, later.filter(is_near), is_within_source),
        };
        found.unwrap_or(
            match (is_within_source && on_line.is_some()) || (later.is_none() && on_line.is_none())
            {
                true => Original::Lost,
                false => Original::Glue,
            },
        )
    }

    fn read_source(&mut self, id: u32) {
        let on_disk = || files::text_of(&self.directory?.join(path_of(self.map, id)?));
        self.sources.entry(id).or_insert_with(|| {
            let script = match self.map.get_source_content(id) {
                Some(text) => Script::new(text),
                None => Script::new(&on_disk()?),
            };
            Some(Source {
                heads: heads::of(&script),
                script,
            })
        });
    }

    /// `None` without the source's text.
    fn place_of(&self, token: Token) -> Option<(&Source, usize)> {
        let source = self.sources.get(&token.get_source_id()?)?.as_ref()?;
        let offset = source
            .script
            .offset(token.get_src_line(), token.get_src_col());
        Some((source, offset.unwrap_or(usize::MAX)))
    }

    fn function(&self, token: Token, name: &str, line: u32) -> Option<Original> {
        let path = path_of(self.map, token.get_source_id()?)?;
        Some(Original::Function {
            name: name.to_owned(),
            url: files::resolve(self.base, &path),
            line,
        })
    }

    /// The function that has one of the tokens on either side of the position in its head, or lies between them.
    fn head_around(
        &self,
        earlier: Option<Token>,
        later: Option<Token>,
        is_within_source: bool,
    ) -> Option<Original> {
        let search = |token: Option<Token>, find: &dyn Fn(&[Head], usize) -> Option<&Head>| {
            let (source, offset) = self.place_of(token?)?;
            let head = find(&source.heads, offset)?;
            self.function(token?, &head.name, source.script.line_of(head.parameters))
        };
        let opened_by =
            |heads: &[Head], offset: usize| heads.partition_point(|head| head.parameters <= offset);
        let later_offset = later.and_then(|token| Some(self.place_of(token)?.1));
        let holding_earlier = || {
            search(earlier, &|heads, offset| {
                let nearest = &heads[opened_by(heads, offset).saturating_sub(1)..];
                nearest
                    .iter()
                    .take(2)
                    .rfind(|head| head.span.contains(&offset))
            })
        };
        let holding_later = || {
            search(later, &|heads, offset| {
                heads[..opened_by(heads, offset)]
                    .last()
                    .filter(|head| offset <= head.body)
            })
        };
        let between = || {
            search(earlier.filter(|_| is_within_source), &|heads, offset| {
                heads
                    .get(opened_by(heads, offset))
                    .filter(|head| Some(head.span.start) <= later_offset)
            })
        };
        holding_earlier().or_else(holding_later).or_else(between)
    }

    /// Without the source's text, only a declaration gets its name back. Others keep theirs.
    fn by_token_alone(&self, token: Token, position: &Position) -> Option<Original> {
        const KEYWORD: &str = "async function* ";
        let distance = (position.column - token.get_dst_col()) as usize;
        let earlier = self.tokens.binary_search_by_key(
            &(
                position.line,
                position.column.saturating_sub(position.name.len() as u32),
            ),
            |token| (token.get_dst_line(), token.get_dst_col()),
        );
        let at_name = earlier
            .ok()
            .filter(|_| !position.name.is_empty())
            .map(|index| self.tokens[index]);
        let name = at_name.and_then(|token| self.map.get_name(token.get_name_id()?));
        self.function(
            token,
            name.unwrap_or(&position.name),
            token.get_src_line() + 1,
        )
        .filter(|_| distance <= KEYWORD.len() + position.name.len())
    }
}

/// Relative, or absolute as a path or a URL.
fn path_of(map: &SourceMap<'_>, id: u32) -> Option<String> {
    let source = map.get_source(id)?;
    let path = match map
        .get_source_root()
        .filter(|root| !root.is_empty() && !source.contains("://"))
    {
        Some(root) => format!("{}/{source}", root.trim_end_matches('/')),
        None => source.to_owned(),
    };
    // A bundler's own scheme is followed by the project's name, as in `webpack://shop/./src/cart.ts`.
    Some(match path.split_once("://") {
        Some((scheme, rest)) if !["file", "http", "https"].contains(&scheme) => rest
            .split_once('/')
            .map_or(rest, |(_, path)| path)
            .to_owned(),
        _ => path,
    })
}
