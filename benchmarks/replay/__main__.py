"""Runs the judges. Each is a module here with `judge(tables, seeds)`, which prints its figures.

PYTHONPATH=benchmarks python -m replay --measured FOLDER [JUDGE ...]
"""

import argparse
import importlib
from pathlib import Path

from replay.tables import SETS, load

MODULES = sorted(Path(__file__).parent.glob("[a-z]*.py"))
JUDGES = [path.stem for path in MODULES if "\ndef judge(" in path.read_text(encoding="utf-8")]


def main() -> None:
    parser = argparse.ArgumentParser(prog="replay", description=__doc__)
    parser.add_argument("judges", nargs="*", metavar="JUDGE", help=f"{', '.join(JUDGES)}; by default, all")
    parser.add_argument("--measured", type=Path, required=True, help="the folder of the tables")
    parser.add_argument("--set", choices=SETS, default="tuning")
    parser.add_argument("--tables", nargs="+", help="only these")
    parser.add_argument("--seeds", type=int, default=3, help="studies of each table, sampler and size")
    parser.add_argument("--seed", type=int, default=0, help="the first")
    arguments = parser.parse_args()
    tables = load(arguments.measured, arguments.set)
    for given, known in ((arguments.judges, JUDGES), (arguments.tables or (), tables)):
        if unknown := [name for name in given if name not in known]:
            parser.error(f"{unknown[0]} is not one of {', '.join(known)}")
    chosen = [tables[name] for name in arguments.tables or tables]
    for name in arguments.judges or JUDGES:
        print(f"\n## {name}\n", flush=True)
        seeds = range(arguments.seed, arguments.seed + arguments.seeds)
        importlib.import_module(f"replay.{name}").judge(chosen, seeds)


if __name__ == "__main__":
    main()
