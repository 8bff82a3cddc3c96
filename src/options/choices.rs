//! The options that are one word from a list.

use crate::common::named::named_enum;

named_enum! {
    /// What the graph's full width stands for.
    Scale {
        /// A busy window: the graph narrows when there is less work.
        Load = "load",
        /// Each window's own total.
        Share = "share",
    }
}

named_enum! {
    /// How one window becomes the next.
    Transition {
        /// Boxes slide and grow.
        Morph = "morph",
        /// A cross-dissolve.
        Fade = "fade",
        /// At once.
        Cut = "cut",
    }
}

named_enum! {
    /// What happens at the end of the clip.
    Loop {
        /// It plays backwards to the start, for ever.
        Palindrome = "palindrome",
        /// It starts again, for ever.
        Forward = "forward",
        /// It stops.
        Once = "once",
    }
}

named_enum! {
    /// The overall look.
    Style {
        /// The profile burns in a fireplace.
        Fire = "fire",
        /// A labelled graph with a timeline and captions.
        Blog = "blog",
        /// A plain labelled flamegraph burns in a fireplace.
        Classic = "classic",
    }
}

named_enum! {
    /// How a comparison shows its versions.
    Layout {
        /// One graph, which shrinks or grows from the old into the new.
        Morph = "morph",
        /// Two graphs, which play together on one clock.
        Side = "side",
    }
}

named_enum! {
    /// The colours around the graph.
    Theme {
        /// Light text on dark.
        Dark = "dark",
        /// Dark text on light.
        Light = "light",
    }
}

named_enum! {
    /// The colours of the boxes.
    Colors {
        /// By height, from white-yellow to deep red.
        Fire = "fire",
        /// Reds, oranges and yellows.
        Hot = "hot",
        /// Greens.
        Mem = "mem",
        /// Blues.
        Io = "io",
        /// Java green, C++ yellow, kernel orange, other native code red.
        Java = "java",
        /// JavaScript green, built-ins aqua, C++ yellow, kernel orange, other native code red.
        Js = "js",
        /// Python green, the interpreter yellow, kernel orange, other native code red.
        Python = "python",
        /// Your crates aqua, the standard library yellow, kernel orange, other native code red.
        Rust = "rust",
        /// Native orange, JIT yellow, kernel sky blue: apart under the common kinds of colour blindness.
        Colorblind = "colorblind",
        /// Reds.
        Red = "red",
        /// Oranges.
        Orange = "orange",
        /// Yellows.
        Yellow = "yellow",
        /// Greens.
        Green = "green",
        /// Aquas.
        Aqua = "aqua",
        /// Blues.
        Blue = "blue",
        /// Purples.
        Purple = "purple",
        /// A hue for each phase, bright for own code and dim for the rest.
        Phases = "phases",
    }
}

named_enum! {
    /// A site with upload limits.
    Target {
        /// X.
        X = "x",
        /// Mastodon.
        Mastodon = "mastodon",
        /// Bluesky.
        Bluesky = "bluesky",
        /// GitHub issues, pull requests and READMEs.
        Github = "github",
        /// A Discord message.
        Discord = "discord",
        /// A Discord emoji.
        DiscordEmoji = "discord-emoji",
        /// A Slack emoji.
        SlackEmoji = "slack-emoji",
        /// LinkedIn.
        Linkedin = "linkedin",
        /// An email.
        Email = "email",
        /// The picture of a link's preview: a still of 1200 by 630.
        Card = "card",
        /// A slide: a video of 1920 by 1080.
        Slide = "slide",
        /// Stories and reels: a video of 1080 by 1920.
        Stories = "stories",
        /// A television: a fire of 1920 by 1080 with names on its bricks, which loops for a minute.
        Tv = "tv",
    }
}

/// A rectangle in a background picture: left, top, width and height.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Hearth {
    /// In the picture's own pixels, whatever the canvas and the crop.
    Pixels([u32; 4]),
    /// In percent of the picture's width and height.
    Percent([f32; 4]),
    /// The picture has no fireplace, so none is looked for.
    None,
}
