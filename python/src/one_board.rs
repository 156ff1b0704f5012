//! What is asked of one board at a time.

use crate::convert::{Array, Packed, end_to_end, exception, puzzle_named};
use gridsmith_puzzles::{BareGraph, ConnectionCell, Grid, PUZZLES, Puzzle, text};
use numpy::{IntoPyArray, PyReadonlyArray1};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

fn board_of(puzzle: &str, board: &Packed) -> PyResult<(&'static dyn Puzzle, Grid)> {
    let puzzle = puzzle_named(puzzle)?;
    Ok((puzzle, board.board(puzzle).map_err(exception)?))
}

fn answer_to(puzzle: &dyn Puzzle, board: &Grid, answer: &Packed) -> PyResult<Grid> {
    Ok(answer.beside(puzzle, std::slice::from_ref(board)).map_err(exception)?.remove(0))
}

#[derive(IntoPyObject)]
pub struct Graph<'py> {
    variables: Array<'py, u8>,
    groups: Array<'py, u8>,
    members: Array<'py, u32>,
    ends: Array<'py, u32>,
    targets: Option<Array<'py, bool>>,
    /// For each member, if the graph has signs.
    denied: Option<Array<'py, bool>>,
}

#[pyfunction]
pub fn graph<'py>(py: Python<'py>, puzzle: &str, board: Packed, label: Option<Packed>) -> PyResult<Graph<'py>> {
    let (puzzle, board) = board_of(puzzle, &board)?;
    let label = label.map(|label| answer_to(puzzle, &board, &label)).transpose()?;
    let graph = puzzle.graph(&board);
    let denied: Vec<bool> = graph.members.iter().map(|member| member % 2 == 1).collect();
    let members: Vec<u32> = graph.members.iter().map(|member| member / graph.signs() as u32).collect();
    Ok(Graph {
        denied: graph.has_signs.then(|| denied.into_pyarray(py)),
        members: members.into_pyarray(py),
        variables: graph.variables.into_pyarray(py),
        groups: graph.groups.into_pyarray(py),
        ends: graph.ends.into_pyarray(py),
        targets: label.map(|label| puzzle.encode(&board, &label).into_pyarray(py)),
    })
}

#[derive(IntoPyObject)]
pub struct Statement<'py> {
    variables: usize,
    groups: Array<'py, u8>,
    bounds: Array<'py, u32>,
    /// Twice a variable, plus 1 where it is denied.
    members: Array<'py, u32>,
    ends: Array<'py, u32>,
    /// For each member, its cell of a connection and that connection's first cell, or -1.
    cells: Array<'py, i64>,
    first_cells: Array<'py, i64>,
}

/// What the generalist is given.
#[pyfunction]
pub fn statement<'py>(py: Python<'py>, puzzle: &str, board: Packed) -> PyResult<Statement<'py>> {
    let (puzzle, board) = board_of(puzzle, &board)?;
    Ok(Statement::new(py, puzzle.statement(&board).bare_graph()))
}

impl<'py> Statement<'py> {
    pub fn new(py: Python<'py>, bare: BareGraph) -> Statement<'py> {
        let numbers = |of_cell: fn(ConnectionCell) -> u32| {
            let numbers = bare.cells.iter().map(|cell| cell.map(of_cell).map_or(-1, i64::from));
            numbers.collect::<Vec<_>>().into_pyarray(py)
        };
        Statement {
            cells: numbers(|cell| cell.number),
            first_cells: numbers(|cell| cell.first),
            variables: bare.graph.variables.len(),
            groups: bare.graph.groups.into_pyarray(py),
            bounds: bare.bounds.into_pyarray(py),
            members: bare.graph.members.into_pyarray(py),
            ends: bare.graph.ends.into_pyarray(py),
        }
    }
}

#[pyfunction]
pub fn decode_beliefs<'py>(
    py: Python<'py>,
    puzzle: &str,
    board: Packed,
    beliefs: PyReadonlyArray1<f32>,
) -> PyResult<Array<'py, u8>> {
    let (puzzle, board) = board_of(puzzle, &board)?;
    let (beliefs, variables) = (beliefs.as_array().to_vec(), puzzle.graph(&board).variables.len());
    if beliefs.len() != variables {
        return Err(PyValueError::new_err(format!("there are {} beliefs for {variables} variables", beliefs.len())));
    }
    Ok(puzzle.decode(&board, &beliefs).cells.into_pyarray(py))
}

/// Its name, rows, columns and numbers.
type Part<'py> = (&'static str, usize, usize, Array<'py, i16>);

#[pyfunction]
pub fn parts<'py>(py: Python<'py>, puzzle: &str, board: Packed) -> PyResult<Vec<Part<'py>>> {
    let (puzzle, board) = board_of(puzzle, &board)?;
    let parts = puzzle.parts(&board).into_iter();
    Ok(parts.map(|part| (part.name, part.size.rows, part.size.cols, part.numbers.into_pyarray(py))).collect())
}

/// How many channels there are, unless they are the codes, and the planes end to end.
#[pyfunction]
pub fn planes<'py>(py: Python<'py>, puzzle: &str, board: Packed) -> PyResult<(Option<usize>, Array<'py, u8>)> {
    let (puzzle, board) = board_of(puzzle, &board)?;
    Ok((puzzle.channels(board.size), end_to_end(puzzle.planes(&board)).into_pyarray(py)))
}

#[pyfunction]
pub fn puzzles() -> Vec<&'static str> {
    PUZZLES.iter().map(|puzzle| puzzle.facts().name).collect()
}

#[pyfunction]
pub fn draw(puzzle: &str, board: Packed, answer: Option<Packed>) -> PyResult<String> {
    let (puzzle, board) = board_of(puzzle, &board)?;
    let answer = answer.map(|answer| answer_to(puzzle, &board, &answer)).transpose()?;
    Ok(gridsmith_eval::report::draw::board_svg(puzzle, &board, answer.as_ref()))
}

#[pyfunction]
pub fn prompt(puzzle: &str, board: Packed) -> PyResult<String> {
    let (puzzle, board) = board_of(puzzle, &board)?;
    Ok(text::write_prompt(puzzle, &board))
}

#[pyfunction]
pub fn answer_text(puzzle: &str, board: Packed, answer: Packed) -> PyResult<String> {
    let (puzzle, board) = board_of(puzzle, &board)?;
    Ok(text::write_answer(puzzle, &board, &answer_to(puzzle, &board, &answer)?))
}

#[pyfunction]
pub fn reward(
    py: Python,
    puzzle: &str,
    board: Packed,
    reply_as_json: &str,
    strict: bool,
    partial: bool,
) -> PyResult<f64> {
    let (puzzle, board) = board_of(puzzle, &board)?;
    let reply = text::parse_json(reply_as_json).map_err(PyValueError::new_err)?;
    let reward = text::Reward { is_strict: strict, is_partial: partial };
    Ok(py.detach(|| reward.of(puzzle, &board, &reply)))
}

#[pyfunction]
pub fn png(py: Python, svg: &str) -> PyResult<Vec<u8>> {
    py.detach(|| gridsmith_eval::report::render::png(svg)).map_err(PyValueError::new_err)
}

/// What `recurrent` is given, as `[rows, cols, 7]`.
#[pyfunction]
pub fn scene<'py>(py: Python<'py>, puzzle: &str, board: Packed) -> PyResult<Array<'py, u8>> {
    let (puzzle, board) = board_of(puzzle, &board)?;
    let cells = gridsmith_puzzles::SeenCell::all(puzzle, &board);
    Ok(cells.into_iter().flat_map(|cell| cell.numbers()).collect::<Vec<u8>>().into_pyarray(py))
}
