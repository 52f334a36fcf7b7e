//! The learning curve, with the systems that need no labels as level lines.

use std::error::Error;

use plotters::prelude::*;

use super::report::{Comparison, Worth, curve};
use crate::eval::plot::{BASELINE_COLOURS, FONT, OUR_COLOUR, drawn, legend};

impl Comparison {
    /// As an SVG document.
    pub fn plot_svg(&self) -> String {
        drawn(|canvas| self.draw(canvas))
    }

    fn draw(&self, canvas: &DrawingArea<SVGBackend, plotters::coord::Shift>) -> Result<(), Box<dyn Error>> {
        let counts = || self.rows.iter().map(|row| row.labelled).filter(|&count| count > 0);
        let (left, right) = (counts().min().unwrap_or(10) as f64 / 1.5, counts().max().unwrap_or(1000) as f64 * 1.5);
        let title = self.zero_shot_worth.map_or_else(|| self.split.clone(), |worth| worth.to_string());
        let mut chart = ChartBuilder::on(canvas)
            .caption(format!("{}: {title}", self.suite), (FONT, 20))
            .margin(20)
            .x_label_area_size(45)
            .y_label_area_size(55)
            .build_cartesian_2d((left..right).log_scale(), 0.0..100.0)?;
        let whole = |value: &f64| format!("{value:.0}");
        let mut mesh = chart.configure_mesh();
        mesh.max_light_lines(0).label_style((FONT, 15)).x_label_formatter(&whole).y_label_formatter(&whole);
        mesh.x_desc("Labelled records").y_desc(format!("{} (%), with 95% intervals", self.metric)).draw()?;
        for row in self.rows.iter().filter(|row| row.labelled == 0) {
            let (colour, score) = (if row.is_weak { BASELINE_COLOURS[1] } else { OUR_COLOUR }, row.score);
            chart.draw_series([Rectangle::new([(left, score.low), (right, score.high)], colour.mix(0.12).filled())])?;
            let line = LineSeries::new([(left, score.value), (right, score.value)], colour.stroke_width(3));
            chart
                .draw_series(line)?
                .label(format!("{}: {:.1}", row.system, score.value))
                .legend(legend(colour.stroke_width(3)));
        }
        for (name, is_weak, colour) in
            [("supervised", false, BASELINE_COLOURS[3]), ("gold and weak", true, BASELINE_COLOURS[2])]
        {
            let points =
                Vec::from_iter(curve(&self.rows, is_weak).into_iter().map(|row| (row.labelled as f64, row.score)));
            if !points.is_empty() {
                let (style, line) = (colour.stroke_width(2), points.iter().map(|(count, score)| (*count, score.value)));
                chart.draw_series(
                    points.iter().map(|&(count, it)| PathElement::new([(count, it.low), (count, it.high)], style)),
                )?;
                chart.draw_series(line.clone().map(|point| Circle::new(point, 4, colour.filled())))?;
                chart.draw_series(LineSeries::new(line, style))?.label(name).legend(legend(style));
            }
        }
        if let Some(Worth::About(count)) = self.zero_shot_worth {
            chart.draw_series([PathElement::new([(count as f64, 0.0), (count as f64, 100.0)], BLACK.mix(0.5))])?;
        }
        let mut labels = chart.configure_series_labels();
        labels.position(SeriesLabelPosition::LowerRight).label_font((FONT, 15));
        Ok(labels.background_style(WHITE.mix(0.9)).border_style(BLACK.mix(0.3)).draw()?)
    }
}
