//! A report as one HTML page, with a bar for each system.

use html_escape::encode_text;

use super::ProbingReport;
use super::report::{Figures, Part, cell, heading};

const STYLE: &str = include_str!("../../../templates/report.css");
/// Degrees between two systems' colours: the golden angle keeps any number of them apart.
const HUE_STEP: usize = 137;

impl ProbingReport {
    pub fn page(&self) -> String {
        let title = format!("t2t bench {}", self.suite);
        let parts = String::from_iter(self.parts.iter().map(|part| self.section(part)));
        format!(
            "<!doctype html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n\
             <meta name=\"viewport\" content=\"width=device-width\">\n<title>{title}</title>\n<style>\n{STYLE}</style>\n\
             <h1>{title}</h1>\n<p>{} items scored{}. Figures are in percent, and the bars show {}.</p>\n{parts}</html>\n",
            self.items,
            self.omissions(),
            heading(self.metric),
        )
    }

    fn section(&self, part: &Part) -> String {
        let metrics = self.metrics_of(part);
        let group = |name: &str, figures: &dyn Fn(usize) -> Option<Figures>| {
            let row = |(number, system): (usize, &super::report::System)| {
                let figures = figures(number);
                let cells = String::from_iter(
                    metrics.iter().map(|metric| format!("<td>{}</td>", cell(figures.as_ref(), metric))),
                );
                let length = figures.and_then(|figures| figures.get(self.metric).copied()).unwrap_or(0.0);
                let bar = format!("<div style=\"width:{length:.1}%;--hue:{}\"></div>", 215 + number * HUE_STEP);
                let (name, system) = (encode_text(if number == 0 { name } else { "" }), encode_text(&system.system));
                format!(
                    "<tr><th>{name}</th><td class=\"system\">{system}</td><td class=\"bar\">{bar}</td>{cells}</tr>\n"
                )
            };
            format!("<tbody>\n{}</tbody>\n", String::from_iter(part.systems.iter().enumerate().map(row)))
        };
        let relations = part.items.iter().map(|(relation, count)| {
            group(&format!("{relation} ({count})"), &|number| part.systems[number].relations.get(relation).cloned())
        });
        format!(
            "<h2>{}</h2>\n<table>\n<thead><tr><td colspan=\"3\"></td>{}</tr></thead>\n{}{}</table>\n",
            encode_text(&part.name),
            String::from_iter(metrics.iter().map(|metric| format!("<th>{}</th>", heading(metric)))),
            group("Mean", &|number| Some(part.systems[number].means.clone())),
            String::from_iter(relations),
        )
    }
}
