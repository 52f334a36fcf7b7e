//! Who may ask: the Host header, the page that a browser's request comes from, and the token.

use std::net::IpAddr;

use axum::http::uri::Authority;
use axum::http::{HeaderMap, Method, StatusCode};

use super::Settings;
use super::answer::Refusal;

pub struct Access {
    names: Vec<String>,
    is_loopback: bool,
    /// Hashes are compared in constant time.
    token: Option<blake3::Hash>,
}

impl Access {
    pub fn new(settings: &Settings, is_loopback: bool, token: Option<&str>) -> Self {
        let given = settings.allow_host.iter().chain([&settings.host]).map(String::as_str).chain(["localhost"]);
        let names = given.map(|name| host_name(name).unwrap_or_else(|| name.to_owned())).collect();
        Self { names, is_loopback, token: token.map(|token| blake3::hash(token.as_bytes())) }
    }

    pub fn needs_token(&self) -> bool {
        self.token.is_some()
    }

    pub fn check(&self, method: &Method, headers: &HeaderMap, is_public: bool) -> Result<(), Refusal> {
        let header = |name: &str| headers.get(name).map(|value| value.to_str().unwrap_or_default());
        let host = header("host").unwrap_or_default();
        if !host_name(host).is_some_and(|name| self.is_own(&name)) {
            let cause =
                format!("the Host {host:.100?} is not this server's; if it is, start it with --allow-host NAME");
            return Err(Refusal::new(StatusCode::FORBIDDEN, cause));
        }
        // Any site's page can make a browser post to loopback.
        let is_foreign = match (header("sec-fetch-site"), header("origin")) {
            (Some(site), _) => !matches!(site, "same-origin" | "none"),
            (None, Some(origin)) => origin.split_once("://").is_none_or(|(_, own)| !own.eq_ignore_ascii_case(host)),
            (None, None) => false,
        };
        if is_foreign && !method.is_safe() {
            return Err(Refusal::new(StatusCode::FORBIDDEN, "a page of another site cannot post to this server"));
        }
        let given = header("authorization").and_then(|value| value.split_once(' '));
        let given = given.filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer"));
        match self.token.filter(|_| !is_public) {
            Some(token) if given.is_none_or(|(_, given)| blake3::hash(given.trim().as_bytes()) != token) => {
                let cause = "the token is missing or wrong; send it as `Authorization: Bearer TOKEN`";
                Err(Refusal::new(StatusCode::UNAUTHORIZED, cause))
            }
            _ => Ok(()),
        }
    }

    /// Only a name can be pointed at this machine by a stranger, so a server that has many addresses takes any.
    fn is_own(&self, name: &str) -> bool {
        self.names.iter().any(|own| own == name)
            || name.parse::<IpAddr>().is_ok_and(|address| address.is_loopback() || !self.is_loopback)
    }
}

/// Without the port, which a tunnel or a container changes.
fn host_name(authority: &str) -> Option<String> {
    let authority = authority.parse::<Authority>().ok().filter(|_| !authority.contains('@'))?;
    Some(authority.host().trim_matches(['[', ']']).trim_end_matches('.').to_ascii_lowercase())
}
