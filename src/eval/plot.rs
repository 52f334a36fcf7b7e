//! The precision-recall plot.

use std::error::Error;

use plotters::coord::Shift;
use plotters::prelude::*;

use super::report::Report;

const SIZE_PIXELS: (u32, u32) = (720, 600);
/// More points than the plot is wide only make the file larger.
const MAX_POINTS: usize = 1000;
pub(super) const FONT: &str = "sans-serif";
/// Okabe and Ito's colours, which colour-blind readers can tell apart.
pub(super) const OUR_COLOUR: RGBColor = RGBColor(0, 114, 178);
pub(super) const BASELINE_COLOURS: [RGBColor; 5] =
    [RGBColor(230, 159, 0), RGBColor(0, 158, 115), RGBColor(204, 121, 167), RGBColor(213, 94, 0), RGBColor(0, 0, 0)];

/// An SVG document.
pub(super) fn drawn(draw: impl FnOnce(&DrawingArea<SVGBackend, Shift>) -> Result<(), Box<dyn Error>>) -> String {
    let mut svg = String::new();
    let paint = |canvas: DrawingArea<SVGBackend, Shift>| -> Result<(), Box<dyn Error>> {
        canvas.fill(&WHITE)?;
        draw(&canvas)?;
        Ok(canvas.present()?)
    };
    paint(SVGBackend::with_string(&mut svg, SIZE_PIXELS).into_drawing_area())
        .expect("drawing into a string does no input or output");
    svg
}

pub(super) fn legend(style: ShapeStyle) -> impl Fn((i32, i32)) -> PathElement<(i32, i32)> {
    move |(x, y)| PathElement::new([(x, y), (x + 20, y)], style)
}

impl Report {
    /// The precision-recall curve as an SVG document. A dot marks the threshold. A baseline is drawn as the line of
    /// all points with its F1, since its own curve is not published.
    pub fn plot_svg(&self) -> String {
        drawn(|canvas| self.draw(canvas))
    }

    fn draw(&self, canvas: &DrawingArea<SVGBackend, Shift>) -> Result<(), Box<dyn Error>> {
        let mut chart = ChartBuilder::on(canvas)
            .caption(self.title(), (FONT, 22))
            .margin(20)
            .x_label_area_size(45)
            .y_label_area_size(55)
            .build_cartesian_2d(0.0..100.0, 0.0..100.0)?;
        chart
            .configure_mesh()
            .max_light_lines(0)
            .label_style((FONT, 15))
            .x_desc("Recall (%)")
            .y_desc("Precision (%)")
            .x_label_formatter(&|percent| format!("{percent:.0}"))
            .y_label_formatter(&|percent| format!("{percent:.0}"))
            .draw()?;

        let stride = self.curve.len().div_ceil(MAX_POINTS).max(1);
        let points = self.curve.iter().step_by(stride).chain(self.curve.last());
        let ours = (
            format!("{}: F1 {:.1} at {:.2}, AUC {:.1}", self.system, self.score, self.threshold, self.auc),
            points.map(|point| (point.recall, point.precision)).collect(),
            OUR_COLOUR.stroke_width(3),
        );
        let theirs = self.baselines.iter().zip(BASELINE_COLOURS.iter().cycle()).filter_map(|(baseline, colour)| {
            let f1 = baseline.f1?;
            Some((format!("{} ({}): F1 {f1:.1}", baseline.system, baseline.split), equal_f1(f1), colour.into()))
        });
        for (label, points, style) in std::iter::once(ours).chain(theirs) {
            chart.draw_series(LineSeries::new(points, style))?.label(label).legend(legend(style));
        }
        chart.draw_series([Circle::new((self.recall, self.precision), 5, OUR_COLOUR.filled())])?;
        chart
            .configure_series_labels()
            .position(SeriesLabelPosition::LowerLeft)
            .label_font((FONT, 15))
            .background_style(WHITE.mix(0.9))
            .border_style(BLACK.mix(0.3))
            .draw()?;
        Ok(())
    }
}

/// The (recall, precision) points whose F1 is `f1`, all in percent.
fn equal_f1(f1: f64) -> Vec<(f64, f64)> {
    let least_recall = 100.0 * f1 / (200.0 - f1);
    let recalls = (0..=100).map(|step| least_recall + (100.0 - least_recall) * f64::from(step) / 100.0);
    recalls.map(|recall| (recall, super::curve::ratio(f1 * recall, 2.0 * recall - f1))).collect()
}
