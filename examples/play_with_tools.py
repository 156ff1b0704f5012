"""Lets a language model play a dataset's test boards through tool calls, and reports on the grids that it leaves.

    gridsmith generate tents --size 6 --count 100 --out data
    export OPENAI_BASE_URL=http://localhost:8000/v1 OPENAI_API_KEY=unused
    python examples/play_with_tools.py data MODEL report.html

It needs `pip install openai`, and any server with that client's chat API. The client wants a key even if the server does not.
"""

import inspect
import json
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

from openai import OpenAI

import gridsmith as gs

MOST_TURNS = 200
JSON_TYPES = {"int": "integer", "str": "string"}
TASK = "Do not write the grid. Play it with the tools, until they say that the board is solved."


def schema(tool: Callable[..., str]) -> Any:
    parameters = inspect.signature(tool).parameters
    properties = {name: {"type": JSON_TYPES[parameter.annotation]} for name, parameter in parameters.items()}
    shape = {"type": "object", "properties": properties, "required": list(properties)}
    return {"type": "function", "function": {"name": tool.__name__, "description": tool.__doc__, "parameters": shape}}


def play(client: OpenAI, model: str, game: gs.Game) -> None:
    tools = {tool.__name__: tool for tool in game.tools()}
    schemas = [schema(tool) for tool in tools.values()]
    messages: list[Any] = [{"role": "user", "content": f"{gs.prompt(game.puzzle, game.board)}\n\n{TASK}"}]
    for _ in range(MOST_TURNS):
        reply: Any = client.chat.completions.create(model=model, messages=messages, tools=schemas).choices[0].message
        messages.append(reply)
        for call in reply.tool_calls or []:
            try:
                result = tools[call.function.name](**json.loads(call.function.arguments))
            except (KeyError, TypeError, ValueError) as error:
                result = f"That call could not be made: {error!r}"
            messages.append({"role": "tool", "tool_call_id": call.id, "content": result})
        if game.solved or not reply.tool_calls:
            return


def main(folder: Path, model: str, report: Path) -> None:
    client, boards, answers = OpenAI(), gs.Dataset(folder, "test"), report.with_suffix(".jsonl")
    with answers.open("w") as lines:
        for at, name in enumerate(boards.ids):
            game = gs.Game(boards.puzzle, boards[at][0])
            play(client, model, game)
            print(json.dumps({"id": name, "prediction": game.grid.tolist()}), file=lines, flush=True)
    command = [sys.executable, "-m", "gridsmith", "report", f"--boards={folder}", "--only=test", f"--out={report}"]
    command += [f"--answers=player={answers}", "--given=player=the rules, and after each move what is broken"]
    if subprocess.run(command, check=False).returncode > 1:
        raise SystemExit("the grids could not be scored")


if __name__ == "__main__":
    if len(sys.argv) != 4:
        raise SystemExit(__doc__)
    main(Path(sys.argv[1]), sys.argv[2], Path(sys.argv[3]))
