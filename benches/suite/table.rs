//! One set's results as a Markdown table that also lines up in a terminal.

use crate::ours::Cost;
use crate::timing::Timing;

pub struct Row {
    pub name: String,
    pub ours: Timing,
    pub peers: Vec<Option<Timing>>,
    pub variants: Vec<Timing>,
    pub openblas: Option<f64>,
    pub compile: Option<Cost>,
    pub compile_baseline: Option<f64>,
}

pub struct Table {
    pub title: String,
    pub rows: Vec<Row>,
    columns: Vec<Column>,
}

struct Column {
    heading: String,
    content: Content,
}

type Cell<T> = Box<dyn Fn(&Row) -> Option<T>>;

enum Content {
    /// A time, or why there is none.
    Time(Cell<Timing>),
    /// The last row gives its geometric mean.
    Number(Cell<f64>),
}

impl Row {
    fn times_faster_than(&self, seconds: Option<f64>) -> Option<f64> {
        Some(seconds? / self.ours.seconds()?)
    }

    /// Over the best C compiler or, where none is installed, over the loops as written.
    pub fn speed_up(&self) -> Option<f64> {
        let peers = self.peers.iter().flatten().filter_map(Timing::seconds);
        self.times_faster_than(match self.peers.as_slice() {
            [] => self.variants.first()?.seconds(),
            _ => peers.reduce(f64::min),
        })
    }
}

fn time(heading: impl Into<String>, get: impl Fn(&Row) -> Option<Timing> + 'static) -> Column {
    Column { heading: heading.into(), content: Content::Time(Box::new(get)) }
}

fn number(heading: impl Into<String>, get: impl Fn(&Row) -> Option<f64> + 'static) -> Column {
    Column { heading: heading.into(), content: Content::Number(Box::new(get)) }
}

impl Table {
    pub fn new(title: String, peers: Vec<&str>, variants: Vec<String>) -> Table {
        let mut columns = vec![time("polylift", |row| Some(row.ours.clone()))];
        for (index, &peer) in peers.iter().enumerate() {
            columns.push(time(peer, move |row| row.peers[index].clone()));
        }
        if !peers.is_empty() {
            columns.push(number("× best peer", Row::speed_up));
        }
        for (index, variant) in variants.iter().enumerate() {
            columns.push(time(variant, move |row| Some(row.variants[index].clone())));
            columns.push(number(format!("× {variant}"), move |row| {
                row.times_faster_than(row.variants[index].seconds())
            }));
        }
        columns.extend([
            number("× OpenBLAS", |row| row.times_faster_than(row.openblas)),
            number("compile", |row| Some(1e3 * row.compile?.seconds)),
            number("× Polly's", |row| Some(row.compile_baseline? / row.compile?.seconds)),
            number("heap MB", |row| Some(row.compile?.peak_bytes as f64 / 1e6)),
        ]);
        Table { title, rows: Vec::new(), columns }
    }

    pub fn has_failure(&self) -> bool {
        let failed = |timing: &Timing| timing.seconds().is_none();
        let in_row = |row: &Row| failed(&row.ours) || row.variants.iter().any(failed);
        self.rows.iter().any(in_row)
    }

    fn line(&self, first: &str, cell: impl Fn(&Column) -> String) -> String {
        let padded = |column| format!(" {:>1$} |", cell(column), Column::width(column));
        let cells: String = self.columns.iter().map(padded).collect();
        format!("| {first:16} |{cells}\n")
    }

    pub fn head(&self) -> String {
        let headings = self.line("kernel", |column| column.heading.clone());
        let rule = self.line(&"-".repeat(16), |c| "-".repeat(c.width() - 1) + ":");
        format!("{}. Times are in milliseconds.\n\n{headings}{rule}", self.title)
    }

    /// Gives the row's line.
    pub fn add(&mut self, row: Row) -> String {
        let line = self.line(&row.name, |column| column.cell(&row));
        self.rows.push(row);
        line
    }

    pub fn foot(&self) -> String {
        self.line("geometric mean", |column| match &column.content {
            Content::Time(_) => String::new(),
            Content::Number(get) => {
                geometric_mean(self.rows.iter().filter_map(get)).map_or(String::new(), figure)
            }
        })
    }

    pub fn markdown(&self) -> String {
        let line = |row: &Row| self.line(&row.name, |column| column.cell(row));
        self.head() + &self.rows.iter().map(line).collect::<String>() + &self.foot()
    }
}

impl Column {
    fn width(&self) -> usize {
        self.heading.chars().count().max(7)
    }

    fn cell(&self, row: &Row) -> String {
        match &self.content {
            Content::Number(get) => get(row).map_or(String::new(), figure),
            Content::Time(get) => match get(row) {
                Some(Timing::Seconds(seconds)) => figure(1e3 * seconds),
                Some(Timing::Stopped(seconds)) => format!(">{}", figure(1e3 * seconds)),
                Some(Timing::Failed(cause)) => cause,
                None => String::new(),
            },
        }
    }
}

pub fn geometric_mean(values: impl Iterator<Item = f64>) -> Option<f64> {
    let logarithms: Vec<f64> = values.map(f64::ln).collect();
    let count = logarithms.len() as f64;
    (count > 0.0).then(|| (logarithms.iter().sum::<f64>() / count).exp())
}

/// Three significant digits, or the whole number.
pub fn figure(value: f64) -> String {
    let decimals = (2.0 - value.log10().floor()).clamp(0.0, 5.0) as usize;
    format!("{value:.decimals$}")
}
