//! Zero-shot text-to-triple extraction with pretrained language models.
//!
//! # From a text
//!
//! An [`Engine`](engine::Engine) loads its models once, downloading any that are not cached, and can then be cloned and
//! shared between threads. [`Options`](engine::Options) has a field for each flag of `t2t extract`.
//!
//! ```no_run
//! use t2t::engine::{Engine, Options};
//! use t2t::triple::Task;
//!
//! let open = Engine::new(&Options::default())?;
//! for triple in open.extract_text("memo", "Helen Marsh discovered two comets.")? {
//!     println!("({}; {}; {}) {:.2}", triple.subject.text, triple.relation.text, triple.object.text, triple.score);
//! }
//!
//! let own = Engine::new(&Options { task: Task::Relation, labels: Some("works for".into()), ..Options::default() })?;
//! let found = own.extract_text("memo", "Helen Marsh is an engineer at Norvane.")?;
//! assert_eq!(found[0].object.text, "Norvane");
//! # Ok::<(), t2t::Error>(())
//! ```
//!
//! # From files to a graph
//!
//! Results stream in the order of the input. An [`Error::Input`] costs only its own document.
//!
//! ```no_run
//! use t2t::engine::{Engine, Extracted, Options};
//! use t2t::graph::{Base, Builder, Format};
//! use t2t::io::{InputOptions, Inputs};
//!
//! // First in `main`, so that a broken PDF is read in a process of its own.
//! t2t::io::serve_reader_child();
//!
//! let (inputs, mut graph) = (Inputs::new(&["reports".into()], &InputOptions::default()), Builder::default());
//! for extracted in Engine::new(&Options::default())?.extract(inputs) {
//!     match extracted {
//!         Ok(Extracted::Triples(triples)) => triples.iter().for_each(|triple| graph.add(triple)),
//!         Ok(_) => {}
//!         Err(error @ t2t::Error::Input { .. }) => eprintln!("{error}"),
//!         Err(error) => return Err(error.into()),
//!     }
//! }
//! graph.build().write(Format::Turtle, 0, &Base::default(), &mut std::io::stdout())?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! # Where to look
//!
//! | For | See |
//! |---|---|
//! | extracting and verifying | [`engine`], with the labels of a [`schema`] |
//! | what goes in | [`io`] for files, [`text::sentences`] for strings, [`document`] |
//! | what comes out | [`triple`], and [`output`] to write it or read it back |
//! | merging and looking | [`graph`], [`view`] |
//! | what a language model knows | [`probe`], [`probe::expand`] |
//! | labelling by rule, and spreading classes | [`weak`], [`propagate`] |
//! | serving other programs | [`request`], [`serve`] |
//!
//! A model from `t2t train` is loaded like any other, through [`ModelOptions::models`](engine::ModelOptions::models).
//! Modules and items that these pages do not show are public only for t2t's own tests and bindings, and may change.
#![deny(unsafe_code)]
#![warn(missing_docs)]

#[doc(hidden)]
pub mod cli;
pub mod document;
pub mod engine;
pub mod error;
#[doc(hidden)]
pub mod eval;
pub mod graph;
pub mod io;
#[doc(hidden)]
pub mod learned;
#[doc(hidden)]
pub mod mode;
#[doc(hidden)]
pub mod model;
#[doc(hidden)]
pub mod odds;
pub mod output;
#[doc(hidden)]
pub mod parallel;
pub mod probe;
pub mod propagate;
#[doc(hidden)]
pub mod rank;
pub mod request;
pub mod schema;
#[doc(hidden)]
pub mod search;
pub mod serve;
#[doc(hidden)]
pub mod syntax;
#[doc(hidden)]
pub mod task;
pub mod text;
#[doc(hidden)]
pub mod train;
pub mod triple;
#[doc(hidden)]
pub mod value;
pub mod view;
pub mod weak;

pub use error::{Error, Result};
