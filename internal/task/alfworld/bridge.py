"""Plays ALFWorld games on TextWorld, for OpenEnv's messages as JSON lines.

A reset may hold "moves": commands that are played at once, from where the game
stands if that is on their way. So one process serves many episodes in turn.
A reset without a problem only shows that the engine is there.
"""

import copy
import functools
import importlib.util
import json
import os
import sys
import types
from pathlib import Path
from typing import Any

LOADED_GAMES = 32


def stand_in_for_jericho() -> None:
    """TextWorld imports Jericho, but takes only two names from it for these games."""
    if importlib.util.find_spec("jericho") is None:
        module = sys.modules["jericho"] = types.ModuleType("jericho")
        for name in "UnsupportedGameWarning", "TruncatedInputActionWarning":
            setattr(module, name, type(name, (Warning,), {}))


def remember_parses() -> None:
    """Spares the engine from parsing the same texts at every reset and step."""
    import fast_downward
    from textworld.envs.pddl import textgen
    from textworld.logic import Rule

    translate = functools.lru_cache(LOADED_GAMES)(fast_downward.pddl2sas)
    parse = functools.lru_cache(4096)(textgen._parse_and_convert)
    # The optimised translation serves only the planner, which never runs here.
    fast_downward.pddl2sas = lambda domain, problem, **_: translate(domain, problem)
    textgen._parse_and_convert = lambda *args, **kw: copy.deepcopy(parse(*args, **kw))
    Rule.parse_conjunctive_query = functools.cache(Rule.parse_conjunctive_query)
    # Each load writes a copy of the library, of over 30 MB. See Game.resume.
    fast_downward.load_lib = functools.cache(fast_downward.load_lib)


class Game:
    """A loaded game. Only the one that was last loaded, reset or resumed can step."""

    def __init__(self, text: str) -> None:
        import textworld
        from alfworld.agents.environment.alfred_tw_env import AlfredDemangler
        from textworld.envs import PddlEnv

        self.engine = PddlEnv(textworld.EnvInfos(won=True, admissible_commands=True))
        AlfredDemangler(self.engine).load(json.loads(text))
        self.reset()

    def reset(self) -> None:
        self.moves: list[str] = []
        self.operators: list[tuple[int, int]] = []
        self.engine.reset()

    def step(self, command: str) -> None:
        before = self.engine._pddl_state._operators
        self.engine.step(command)
        if (action := self.engine._last_action) is not None:
            self.moves.append(command)
            self.operators.append((action.id, before[action.id].nb_effect_atoms))

    def resume(self) -> None:
        """Puts this game's state back into the library that all games share."""
        from fast_downward import Atom

        library = self.engine.downward_lib
        library.load_sas(self.engine._pddl_state.sas.encode())
        for operator, effects in self.operators:
            library.get_applicable_operators_count()
            library.apply_operator(operator, (Atom * effects)())

    def go_to(self, moves: list[str]) -> None:
        if self.moves == moves[: len(self.moves)]:
            self.resume()
        else:
            self.reset()
        for move in moves[len(self.moves) :]:
            self.step(move)

    def observation(self) -> dict[str, Any]:
        state = self.engine.state
        seen = {"text": state.feedback, "actions": state["admissible_commands"]}
        won = bool(state["won"])
        return {"observation": seen, "reward": int(won), "done": won}


def main() -> None:
    # The engine prints, from Python and from C, so replies get a stream of their own.
    replies = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)
    stand_in_for_jericho()
    remember_parses()
    importlib.import_module("alfworld.agents.environment.alfred_tw_env")

    load = functools.lru_cache(LOADED_GAMES)(Game)
    game: Game | None = None
    for line in sys.stdin:
        request = json.loads(line)
        if request["type"] == "close":
            break
        data = request["data"]
        reply: dict[str, Any]
        try:
            if request["type"] == "reset" and data.get("problem"):
                game = load(Path(data["problem"]).read_text("utf-8-sig"))
                game.go_to(data.get("moves") or [])
            elif request["type"] == "step" and game:
                game.step(data["action"])
            reply = {"type": "observation", "data": game.observation() if game else {}}
        except (Exception, SystemExit) as error:  # noqa: BLE001 - the translator exits on bad PDDL
            reply = {"type": "error", "data": {"message": repr(error)}}
        print(json.dumps(reply), file=replies, flush=True)
    os._exit(0)  # freeing the games takes longer than playing them


if __name__ == "__main__":
    main()
