//! Drawing a picture.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::{self, Write};

use html_escape::encode_text;

use super::picture::{Dot, Picture};
use super::tiles::Tile;

/// The width of a dot's cell, and the room for labels above the cells and to their left.
const CELL: f64 = 28.0;
const BORDER: f64 = 44.0;
/// The styles `tile0` to `tile5` of the style sheet.
const COLOURS: usize = 6;
/// Of more arrows of one kind, the shortest are drawn, and the caption says so.
const MOST_ARROWS: usize = 2400;

/// The key to the pictures, with the arrowheads that they share.
pub(super) const LEGEND: &str = r#"<p class="legend">Each dot is an iteration, at small sizes.
Each colour is a tile, drawn in its true shape but about 4 iterations wide; grey iterations are
computed by several tiles. A loop that counts down is negated. Only arrows
with both ends in a picture are drawn.</p>
<svg width="0" height="0" aria-hidden="true"><marker id="head" viewBox="0 0 8 8" refX="12" refY="4"
markerWidth="6" markerHeight="6" orient="auto"><path d="M0 0L8 4L0 8z"/></marker></svg>
<input type="checkbox" id="flows" checked><label for="flows">values, from write to read</label>
<input type="checkbox" id="overwrites"><label for="overwrites">overwrites of a value</label>"#;

/// Where the cells of a picture lie.
struct Grid {
    first_row: i64,
    first_column: i64,
    layers: usize,
    /// Of one layer.
    height: f64,
}

impl Grid {
    fn centre(&self, dot: Dot) -> (f64, f64) {
        let line = (dot.row - self.first_row) as f64 * self.layers as f64 + dot.layer as f64;
        let x = BORDER + CELL * ((dot.column - self.first_column) as f64 + 0.5);
        (x, BORDER + self.height * (line + 0.5))
    }
}

impl fmt::Display for Picture {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let grid = &Grid {
            first_row: self.dots.keys().map(|dot| dot.row).min().unwrap_or(0),
            first_column: self.dots.keys().map(|dot| dot.column).min().unwrap_or(0),
            layers: self.layers.len(),
            height: if self.layers.len() == 1 { CELL } else { 20.0 },
        };
        let centres = self.dots.keys().map(|&dot| grid.centre(dot));
        let (right, bottom) = centres.fold((0.0, 0.0), |(a, b), (x, y)| (x.max(a), y.max(b)));
        let (width, height) = (right + CELL, bottom + CELL);
        writeln!(f, r#"<svg role="img" width="{width}" viewBox="0 0 {width} {height}">"#)?;
        writeln!(f, "<title>{}</title>", encode_text(&self.caption))?;
        self.tiles(f, grid)?;
        self.labels(f, grid)?;
        arrows(f, "overwrites", &self.overwrites, grid)?;
        arrows(f, "flows", &self.flows, grid)?;
        for &dot in self.dots.keys() {
            let ((x, y), name) = (grid.centre(dot), &self.layers[dot.layer]);
            let class = if dot.layer == 0 { "" } else { r#" class="later""# };
            write!(f, r#"<circle cx="{x}" cy="{y}" r="3"{class}><title>{name}</title></circle>"#)?;
        }
        f.write_str("</svg>")
    }
}

impl Picture {
    pub fn omitted_arrows(&self) -> usize {
        [&self.flows, &self.overwrites]
            .iter()
            .map(|all| all.len().saturating_sub(MOST_ARROWS))
            .sum()
    }

    fn tiles(&self, f: &mut fmt::Formatter<'_>, grid: &Grid) -> fmt::Result {
        let mut cells = BTreeMap::<&BTreeSet<Tile>, String>::new();
        for (&dot, tiles) in self.dots.iter().filter(|(_, tiles)| !tiles.is_empty()) {
            let ((x, y), height) = (grid.centre(dot), grid.height);
            let (left, top) = (x - CELL / 2.0, y - height / 2.0);
            write!(cells.entry(tiles).or_default(), "M{left} {top}h{CELL}v{height}h-{CELL}z")?;
        }
        let colours = self.colours(grid);
        cells.iter().try_for_each(|(tiles, path)| match colours.get(tiles) {
            Some(colour) => writeln!(f, r#"<path class="tile tile{colour}" d="{path}"/>"#),
            None => writeln!(f, r#"<path class="tile shared" d="{path}"/>"#),
        })
    }

    /// A colour for the dots of each single tile, unlike those of the tiles that it touches.
    fn colours(&self, grid: &Grid) -> BTreeMap<&BTreeSet<Tile>, usize> {
        let mut colours = BTreeMap::new();
        let near = |a: Dot, b: Dot| {
            let (a, b) = (grid.centre(a), grid.centre(b));
            (a.0 - b.0).abs() <= CELL && (a.1 - b.1).abs() <= CELL
        };
        for tile in self.dots.values().filter(|tiles| tiles.len() == 1) {
            if colours.contains_key(tile) {
                continue;
            }
            let own: Vec<Dot> = self.dots.iter().filter(|d| d.1 == tile).map(|d| *d.0).collect();
            let around = self.dots.iter().filter(|(dot, _)| own.iter().any(|&o| near(o, **dot)));
            let taken: Vec<usize> = around.filter_map(|(_, t)| colours.get(t).copied()).collect();
            let mut choices = (0..COLOURS).map(|k| (k + colours.len()) % COLOURS);
            let free = choices.find(|colour| !taken.contains(colour));
            colours.insert(tile, free.unwrap_or(0));
        }
        colours
    }

    fn labels(&self, f: &mut fmt::Formatter<'_>, grid: &Grid) -> fmt::Result {
        let (edge, across) = (BORDER - 6.0, encode_text(&self.axes.1));
        let down = self.axes.0.as_ref().map(|name| format!("{} ↓ ", encode_text(name)));
        let names = format!(r#"{}<tspan dx="12">{across} →</tspan>"#, down.unwrap_or_default());
        writeln!(f, r#"<text class="axis" x="16" y="16">{names}</text>"#)?;
        for column in self.dots.keys().map(|dot| dot.column).collect::<BTreeSet<_>>() {
            let (x, _) = grid.centre(Dot { row: grid.first_row, layer: 0, column });
            write!(f, r#"<text x="{x}" y="{edge}" text-anchor="middle">{column}</text>"#)?;
        }
        if self.axes.0.is_none() {
            return Ok(());
        }
        for row in self.dots.keys().map(|dot| dot.row).collect::<BTreeSet<_>>() {
            let (_, y) = grid.centre(Dot { row, layer: 0, column: grid.first_column });
            write!(f, r#"<text x="{edge}" y="{y}" dy="4" text-anchor="end">{row}</text>"#)?;
        }
        Ok(())
    }
}

fn arrows(
    f: &mut fmt::Formatter<'_>,
    class: &str,
    arrows: &BTreeSet<(Dot, Dot)>,
    grid: &Grid,
) -> fmt::Result {
    let mut ends: Vec<_> = arrows.iter().map(|&(a, b)| (grid.centre(a), grid.centre(b))).collect();
    let length = |(from, to): &((f64, f64), (f64, f64))| (to.0 - from.0).hypot(to.1 - from.1);
    ends.sort_by(|a, b| length(a).total_cmp(&length(b)));
    write!(f, r#"<g class="{class}">"#)?;
    for arrow @ ((x, y), to) in ends.iter().take(MOST_ARROWS) {
        // A long arrow bends, so as not to run through the dots in between.
        let bend = if length(arrow) > 1.5 * CELL { 0.15 } else { 0.0 };
        let (dx, dy) = (to.0 - x, to.1 - y);
        let (cx, cy) = (dx / 2.0 + bend * dy, dy / 2.0 - bend * dx);
        write!(f, r#"<path d="M{x} {y}q{cx:.0} {cy:.0} {dx} {dy}"/>"#)?;
    }
    writeln!(f, "</g>")
}
