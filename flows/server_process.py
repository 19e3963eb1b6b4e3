"""Prefect's own command line, in a process that ends with its parent and takes its folder with it."""

import os
import runpy

from .lifeline import die_with_parent
from .startup import collect_seldom

if __name__ == "__main__":
    die_with_parent(os.environ["REPORTGEN_SCRATCH"])
    collect_seldom()
    runpy.run_module("prefect", run_name="__main__")
