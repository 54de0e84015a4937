"""Prints a small game of our own for a goal, with ALFWorld's domain and grammar.

The houses are those of the examples. The grammar is the newer one.
"""

import importlib.util
import json
import re
import sys
from pathlib import Path

KITCHEN = {
    "cabinet 1": ["bowl 1"],
    "cabinet 2": ["plate 1", "winebottle 1"],
    "countertop 1": ["bread 1", "spoon 1"],
    "diningtable 1": ["cup 1", "ladle 1"],
    "drawer 1": ["fork 1"],
    "fridge 1": ["potato 1", "tomato 1"],
    "microwave 1": [],
    "shelf 1": [],
    "sinkbasin 1": [],
}
LOUNGE = {
    "armchair 1": ["newspaper 1"],
    "coffeetable 1": ["candle 1", "remotecontrol 1"],
    "drawer 1": ["creditcard 1"],
    "drawer 2": ["candle 2", "tissuebox 1"],
    "dresser 1": ["desklamp 1", "statue 1"],
    "ottoman 1": [],
    "sofa 1": ["laptop 1", "newspaper 2"],
}
OPENABLE = ("cabinet", "drawer", "fridge", "microwave")
STATES = {"clean": "isClean", "heat": "isHot", "hot": "isHot", "cool": "isCool"}


def kind(name: str) -> str:
    return name.split()[0]


def symbol(name: str) -> str:
    """ALFWorld numbers things in the reverse order of their symbols."""
    rank = 9 - int(name.split()[1])
    if kind(name) == "sinkbasin":
        return f"sink_bar_{rank}_bar_sinkbasin"
    return f"{kind(name)}_bar_{rank}"


def condition(words: list[str], thing: str, place: str) -> str:
    wanted = f"(objectType ?o {thing}type)"
    if words[0] in ("look", "examine"):
        return f"""(exists (?o ?p - object ?r - receptacle ?l - location) (and
            {wanted} (holds agent1 ?o) (isToggled ?p) (inReceptacle ?p ?r)
            (receptacleAtLocation ?r ?l) (atLocation agent1 ?l)))"""
    wanted += "".join(f"({STATES[w]} ?o)" for w in words if w in STATES)
    if "two" in words:
        wanted += f"""(exists (?p - object)
            (and (not (= ?o ?p)) (objectType ?p {thing}type) (inReceptacle ?p ?r)))"""
    return f"""(exists (?o - object ?r - receptacle)
        (and {wanted} (receptacleType ?r {place}type) (inReceptacle ?o ?r)))"""


def problem(goal: str) -> str:
    words = re.findall(r"\w+", goal)
    in_kitchen = any(word in STATES for word in words)
    house = KITCHEN if in_kitchen else LOUNGE
    things = {kind(thing) for held in house.values() for thing in held}
    places = {kind(place) for place in KITCHEN | LOUNGE}
    objects = ["agent1 - agent", "loc_bar_0 - location"]
    objects += [f"{t}type - otype" for t in sorted(things | {"knife", "butterknife"})]
    objects += [f"{p}type - rtype" for p in sorted(places)]
    facts = ["atLocation agent1 loc_bar_0"]
    facts += [f"canContain {p}type {t}type" for p in places for t in things]
    for i, (place, held) in enumerate(house.items(), 1):
        r, spot = symbol(place), f"loc_bar_{i}"
        objects += [f"{r} - receptacle", f"{spot} - location"]
        facts += [f"receptacleType {r} {kind(place)}type"]
        facts += [f"receptacleAtLocation {r} {spot}"]
        facts += [f"openable {r}"] if kind(place) in OPENABLE else []
        for thing in held:
            o = symbol(thing)
            objects += [f"{o} - object"]
            facts += [f"objectType {o} {kind(thing)}type", f"inReceptacle {o} {r}"]
            facts += [f"objectAtLocation {o} {spot}"]
            traits = ["pickupable", "cleanable", "heatable", "coolable"]
            traits = ["toggleable"] if kind(thing) == "desklamp" else traits
            facts += [f"{trait} {o}" for trait in traits]
    wanted = next(word for word in words if word in things)
    return f"""(define (problem small) (:domain alfred) (:objects {" ".join(objects)})
        (:init {" ".join(f"({fact})" for fact in sorted(facts))})
        (:goal (and {condition(words, wanted, words[-1])})))"""


def game(goal: str) -> dict[str, object]:
    package = importlib.util.find_spec("alfworld")
    assert package and package.origin
    data = Path(package.origin).parent / "data"
    return {
        "pddl_domain": (data / "alfred.pddl").read_text(),
        "grammar": (data / "alfred.twl2").read_text().replace("UNKNOWN GOAL", goal),
        "pddl_problem": problem(goal),
        "solvable": True,
    }


if __name__ == "__main__":
    print(json.dumps(game(sys.argv[1])))
