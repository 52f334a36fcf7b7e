//! The page around its data: the template, the style sheet, the script and the policy that allows only those.

use std::io::{self, Write};

use base64::prelude::{BASE64_STANDARD, Engine};
use serde::Serialize;
use serde_json::ser::{Formatter, Serializer};
use sha2::{Digest, Sha256};

use super::Data;

macro_rules! templates {
    ($($name:literal),+) => { concat!($(include_str!(concat!("../../templates/page/", $name))),+) };
}

const TEMPLATE: &str = templates!("page.html");
const STYLE: &str = templates!("page.css");
/// The files share one scope.
const SCRIPT: &str = templates!(
    "dom.js",
    "model.js",
    "triple.js",
    "text.js",
    "table.js",
    "layout.js",
    "drawing.js",
    "graph.js",
    "timeline.js",
    "explain.js",
    "evidence.js",
    "app.js"
);

/// Writes the page, with its scripts and data inside.
pub fn write_html(data: &Data, out: impl Write) -> io::Result<()> {
    write(data, STYLE, templates!("main.js"), "'none'", out)
}

/// The server's page, which posts pasted text to `view` and shows the [`Data`] that comes back.
pub fn write_paste_page(settings: &impl Serialize, out: impl Write) -> io::Result<()> {
    write(settings, &[STYLE, templates!("paste.css")].concat(), templates!("paste.js"), "'self'", out)
}

/// `peers` are those that the script may connect to.
fn write(data: &impl Serialize, style: &str, main: &str, peers: &str, mut out: impl Write) -> io::Result<()> {
    let script = &[SCRIPT, main].concat();
    let policy = format!(
        "default-src 'none'; script-src {}; style-src {}; connect-src {peers}; base-uri 'none'; form-action 'none'; \
         require-trusted-types-for 'script'; trusted-types 'none'",
        hash_source(script),
        hash_source(style),
    );
    let fill = |part: &str| part.replace("{policy}", &policy).replace("{style}", style).replace("{script}", script);
    let (before, after) = TEMPLATE.split_once("{data}").expect("the template has a place for the data");
    out.write_all(fill(before).as_bytes())?;
    data.serialize(&mut Serializer::with_formatter(&mut out, WithinScript))?;
    out.write_all(fill(after).as_bytes())
}

fn hash_source(code: &str) -> String {
    // A browser hashes what it has parsed, and parsing drops the carriage returns of a checkout on Windows.
    format!("'sha256-{}'", BASE64_STANDARD.encode(Sha256::digest(code.replace("\r\n", "\n"))))
}

/// JSON with no `<`, which alone can end a script element or open a comment in one.
struct WithinScript;

impl Formatter for WithinScript {
    fn write_string_fragment<W: Write + ?Sized>(&mut self, out: &mut W, fragment: &str) -> io::Result<()> {
        out.write_all(fragment.replace('<', "\\u003c").as_bytes())
    }
}
