//! A true step from a position.

use super::Game;
use crate::engine::Rule;
use crate::explain::{Detail, Goal, Proof, Step, only_solution};
use crate::{Grid, UNDECIDED};
use serde::Serialize;

#[derive(Clone, Debug, Serialize)]
pub struct Hint {
    /// It decides a cell. Its text is the whole reason, and its clues include the moves that it reads.
    #[serde(flatten)]
    pub step: Step,
    /// The steps that it rests on, which its `because` points to.
    pub earlier: Vec<Step>,
}

impl Game {
    /// The step that corrects the first wrong move, or else one that decides another cell. `None` once it is solved.
    pub fn hint(&self) -> Result<Option<Hint>, String> {
        if self.is_solved() {
            return Ok(None);
        }
        let solution = self.solution()?;
        let is_right = |cell: &usize| self.position.cells[*cell] == solution.cells[*cell];
        let (right, wrong): (Vec<usize>, Vec<usize>) = self.moves.iter().copied().partition(is_right);

        let mut telling = self.puzzle.telling(&self.board);
        for cell in right {
            for number in telling.variables_of(cell) {
                // No step is made of a given, so its rule is never named.
                telling.statement.holds(Rule::new(0), telling.literal(number, solution.cells[cell]));
                telling.subjects[number].is_given = true;
            }
        }
        let goal = wrong.first().map_or(Goal::AnyCell, |&cell| Goal::Cell(cell));
        let proof = Proof::of(telling, Some(solution), Detail::Words, goal)?;

        let mut position = self.position.clone();
        wrong.into_iter().for_each(|cell| position.cells[cell] = UNDECIDED);
        let mut earlier = proof.steps();
        let step = earlier.pop().expect("some cell is open or wrong");
        Ok(Some(Hint { step: Step { text: proof.sentences(position), ..step }, earlier }))
    }

    fn solution(&self) -> Result<&Grid, String> {
        let find = || only_solution(self.puzzle, &self.board)?.ok_or("it has several solutions".to_string());
        self.solution.get_or_init(find).as_ref().map_err(|cause| format!("this board has no hints: {cause}"))
    }
}
