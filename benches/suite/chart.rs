//! The speed-ups as bars on a logarithmic scale, in SVG.

use crate::table::{Table, figure, geometric_mean};

const WIDTH: f64 = 760.0;
const LINE: f64 = 16.0;
/// The bars lie between these, with names to the left and figures to the right.
const LEFT: f64 = 130.0;
const RIGHT: f64 = 700.0;

/// Positions of ratios, from one power of two to another.
struct Scale {
    low: i32,
    high: i32,
}

impl Scale {
    fn x(&self, ratio: f64) -> f64 {
        let share = (ratio.log2() - f64::from(self.low)) / f64::from(self.high - self.low);
        LEFT + share * (RIGHT - LEFT)
    }
}

pub fn svg(tables: &[Table]) -> String {
    let rows = tables.iter().flat_map(|table| &table.rows);
    let exponents = rows.filter_map(|row| row.speed_up()).map(f64::log2);
    let scale = Scale {
        low: exponents.clone().fold(0.0, f64::min).floor() as i32,
        high: exponents.fold(1.0, f64::max).ceil() as i32,
    };
    let (mut body, mut y) = (String::new(), 0.0);
    for table in tables {
        body += &panel(table, &scale, &mut y);
    }
    format!(
        "<svg xmlns='http://www.w3.org/2000/svg' width='{WIDTH}' height='{y}' \
         font-family='sans-serif' font-size='12'>\n\
         <rect width='100%' height='100%' fill='white'/>\n{body}</svg>\n"
    )
}

fn text(x: f64, y: f64, attributes: &str, content: &str) -> String {
    format!("<text x='{x:.1}' y='{y}' {attributes}>{content}</text>\n")
}

/// Draws one table's bars, the longest first, from `y` down.
fn panel(table: &Table, scale: &Scale, y: &mut f64) -> String {
    let named = table.rows.iter().map(|row| (&row.name, row.speed_up()));
    let mut bars: Vec<(&str, f64, &str)> =
        named.filter_map(|(name, ratio)| Some((name.as_str(), ratio?, "#4878b0"))).collect();
    bars.sort_by(|a, b| b.1.total_cmp(&a.1));
    let mean = geometric_mean(bars.iter().map(|bar| bar.1));
    bars.extend(mean.map(|mean| ("geometric mean", mean, "#d08030")));

    let title = format!("Speed over the best peer: {}", table.title);
    let mut svg = text(10.0, *y + 1.5 * LINE, "font-weight='bold'", &title);
    *y += 3.0 * LINE;
    for ratio in (scale.low..=scale.high).map(|exponent| 2f64.powi(exponent)) {
        let (x, height) = (scale.x(ratio), LINE * bars.len() as f64 + 6.0);
        svg += &text(x, *y - 4.0, "text-anchor='middle'", &format!("{ratio}×"));
        svg += &format!("<path d='M{x:.1} {y}v{height}' stroke='#ccc'/>\n");
    }
    for (name, ratio, colour) in bars {
        *y += LINE;
        let (from, to) = (scale.x(ratio.min(1.0)), scale.x(ratio.max(1.0)));
        let (top, width) = (*y - 10.0, to - from);
        svg += &text(LEFT - 8.0, *y, "text-anchor='end'", name);
        svg += &format!(
            "<rect x='{from:.1}' y='{top}' width='{width:.1}' height='12' fill='{colour}'/>\n"
        );
        svg += &text(to + 4.0, *y, "", &figure(ratio));
    }
    *y += LINE;
    svg
}
