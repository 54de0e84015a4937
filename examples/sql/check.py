"""Runs the query on standard input against a fixture, and compares its rows with the known ones."""

import json
import os
import sqlite3
import sys
from collections import Counter
from pathlib import Path

Rows = list[tuple[object, ...]]

HERE = Path(__file__).parent
READING = {sqlite3.SQLITE_SELECT, sqlite3.SQLITE_READ, sqlite3.SQLITE_FUNCTION}
MOST_STEPS = 1_000_000
SHOWN = 3


def load(fixture: str) -> sqlite3.Connection:
    """Returns a database in memory, on which a statement can only read, and not for long."""
    db = sqlite3.connect(":memory:")
    db.executescript((HERE / fixture).read_text(encoding="utf-8"))
    db.set_authorizer(
        lambda action, *_: (
            sqlite3.SQLITE_OK if action in READING else sqlite3.SQLITE_DENY
        )
    )
    db.set_progress_handler(lambda: 1, MOST_STEPS)
    return db


def run(db: sqlite3.Connection, query: str) -> Rows:
    return [
        tuple(round(v, 6) if isinstance(v, float) else v for v in row)
        for row in db.execute(query)
    ]


def reference(question: str) -> str | None:
    for path in HERE.glob("*.jsonl"):
        for line in path.read_text(encoding="utf-8").splitlines():
            problem = json.loads(line)
            if problem["input"] == question:
                return str(problem["reference"])
    return None


def describe(rows: Rows) -> str:
    if not rows:
        return "no rows"
    shown = "; ".join(", ".join(map(str, row)) for row in rows[:SHOWN])
    return (
        shown
        if len(rows) == 1
        else f"{len(rows)} rows ({shown}{'; ...' if len(rows) > SHOWN else ''})"
    )


def complaint(db: sqlite3.Connection, question: str, query: str) -> str | None:
    try:
        got = run(db, query)
    except (sqlite3.Error, sqlite3.Warning, ValueError) as error:
        return f"SQLite error: {error}"
    known = reference(question)
    if known is None:
        return None if got else "It returns no rows."
    want = run(db, known)
    if got and len(got[0]) != len(want[0]):
        return f"It selects {len(got[0])} columns, but should select {len(want[0])}."
    if Counter(got) != Counter(want):
        return f"It returns {describe(got)}, but should return {describe(want)}."
    return None


if __name__ == "__main__":
    sys.exit(complaint(load(sys.argv[1]), os.environ["RAMIFY_INPUT"], sys.stdin.read()))
