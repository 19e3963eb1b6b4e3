"""The parameters of bbobtorch's instances. The presets' are shipped, and bbobtorch makes the others.

`python -m reportgen.problems.bbob_instances` writes the shipped file again.
"""

import inspect
import warnings
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from reportgen.core.errors import InputError

Parameters = dict[str, NDArray[Any]]

SHIPPED = (10, 0)  # the dimension and the instance
SHIPPED_FILE = Path(__file__).parent / "instances" / "bbobtorch.npz"
RELEASE = "1.0.1"  # of bbobtorch
INSTALL = f'pip install "bbobtorch=={RELEASE}" "torch>=2.6,<2.14"'


def parameters(function: int, dimension: int, instance: int) -> Parameters:
    """Under bbobtorch's names, and the least value as `optimum`."""
    check_available(dimension, instance)
    if (dimension, instance) != SHIPPED:
        return made_by_bbobtorch(function, dimension, instance)
    prefix = f"f{function}."
    with np.load(SHIPPED_FILE) as held:
        return {key.removeprefix(prefix): held[key] for key in held if key.startswith(prefix)}


def makers(dimension: int, instance: int) -> dict[str, str]:
    """The versions of the libraries behind an instance's parameters."""
    if (dimension, instance) == SHIPPED:
        return {"bbobtorch": RELEASE}
    return {name: version(name) for name in ("bbobtorch", "torch")}


def check_available(dimension: int, instance: int) -> None:
    """Without importing torch, which takes seconds."""
    if (dimension, instance) == SHIPPED:
        return
    torch = version("torch") if find_spec("torch") else None
    if torch and tuple(map(int, torch.split(".")[:2])) >= (2, 14):
        remedy = (
            f", which fails on your torch {torch}. To keep that torch, install reportgen in an environment "
            f"of its own. Then add the extra with: {INSTALL}"
        )
    elif not (torch and find_spec("bbobtorch")):
        remedy = f", which brings torch (on Linux, several gigabytes). Install it with: {INSTALL}"
    else:
        return
    raise InputError(
        f"only instance {SHIPPED[1]} in {SHIPPED[0]} dimensions comes with reportgen. "
        f"Instance {instance} in {dimension} dimensions needs the extra bbobtorch{remedy}"
    )


def reference(function: int, dimension: int, instance: int) -> Any:
    """bbobtorch's own problem."""
    import bbobtorch
    import torch

    torch.set_num_threads(1)
    # Seeding an instance reseeds torch's global generator, and calls the deprecated torch.qr.
    with torch.random.fork_rng(devices=[]), warnings.catch_warnings():
        warnings.simplefilter("ignore")
        return getattr(bbobtorch, f"create_f{function:02d}")(dimension, seed=instance)


def made_by_bbobtorch(function: int, dimension: int, instance: int) -> Parameters:
    # It has no public way to an instance's rotations, which is why its release is held.
    problem = reference(function, dimension, instance)
    _, *names = inspect.signature(problem._function).parameters
    named = zip((*names, "optimum"), (*problem._parameters, float(problem.f_opt)), strict=True)
    return {name: np.asarray(value.numpy() if hasattr(value, "numpy") else value) for name, value in named}


def write_shipped(path: Path) -> None:
    arrays: dict[str, Any] = {
        f"f{function}.{name}": values
        for function in range(1, 25)
        for name, values in made_by_bbobtorch(function, *SHIPPED).items()
    }
    np.savez_compressed(path, **arrays)


if __name__ == "__main__":
    write_shipped(SHIPPED_FILE)
