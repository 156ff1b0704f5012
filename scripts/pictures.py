"""Draws docs/puzzles/: a solved board of each puzzle, and all of them on one sheet. It needs the package."""

import re
from pathlib import Path

import gridsmith as gs

FOLDER = Path(__file__).parents[1] / "docs/puzzles"
IN_A_ROW, SIDE, GAP, CAPTION = 4, 170, 20, 24


def main() -> None:
    FOLDER.mkdir(exist_ok=True)
    tiles = []
    for at, puzzle in enumerate(gs.PUZZLES):
        (board,), (label,), *_ = gs.generate(puzzle, 1, difficulty="medium")
        picture = gs.draw(puzzle, board, label)
        (FOLDER / f"{puzzle}.svg").write_text(picture + "\n")
        x, y = GAP + at % IN_A_ROW * (SIDE + GAP), GAP + at // IN_A_ROW * (SIDE + GAP + CAPTION)
        place = f'x="{x}" y="{y}" width="{SIDE}" height="{SIDE}"'
        tiles.append(re.sub(r'width="\d+" height="\d+"', place, picture, count=1))
        tiles.append(f'<text x="{x + SIDE // 2}" y="{y + SIDE + GAP}">{puzzle}</text>')
    rows = -(-len(gs.PUZZLES) // IN_A_ROW)
    width, height = GAP + IN_A_ROW * (SIDE + GAP), GAP + rows * (SIDE + GAP + CAPTION)
    style = 'font-family="sans-serif" font-size="15" text-anchor="middle"'
    start = f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}" {style}>'
    paper = f'<rect width="{width}" height="{height}" fill="#fff"/>'
    (FOLDER / "all.svg").write_text(start + paper + "".join(tiles) + "</svg>\n")


if __name__ == "__main__":
    main()
