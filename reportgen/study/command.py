"""The `command` of a problem: finding its program and its files."""

import os
import shutil
from contextlib import suppress
from pathlib import Path

from reportgen.core.errors import ObjectiveError
from reportgen.core.fields import Fields
from reportgen.core.study import Code, Command
from reportgen.problems.code import gather_code
from reportgen.problems.command import INPUT, OUTPUT, fingerprint

PYTHON = "{python}"
_PLACEHOLDERS = ("{input}", "{output}", PYTHON)
_EXAMPLE = 'command = ["./solver", "{input}", "{output}"]'
_FOR_FUNCTIONS = {
    "vectorised": "A program is called once for each solution. Remove it.",
    "constraints": "Have the program write those values, and bound them in 'limits'.",
    "constraint_names": "The keys of 'limits' are their names. Remove it.",
}


def read_command(entry: Fields, folder: Path) -> tuple[Command, Code]:
    """The code holds a fingerprint of each file whose edit makes another problem. Nothing is run."""
    for key, remedy in _FOR_FUNCTIONS.items():
        if key in entry:
            raise entry.error(f"{key!r} is for a Python function, not for a 'command'. {remedy}")
    program, *arguments = _read_words(entry)
    start, files = _find_program(entry, program, folder)
    words = [start]
    for argument in arguments:
        option, name = _split_option(argument)
        if _is_beside(name, folder):
            words.append(_literal(f"{option}{folder / name}{os.sep * name.endswith('/')}"))
            files += [name] * (folder / name).is_file()
        else:
            words.append(_template(argument))
    script = _python_script(program, arguments)
    if script and not (folder / script).is_file():
        raise entry.error(
            f"the script {script!r} is not at {folder / script}. Paths start at the study file."
        )
    reference = Path(script or program.strip("{}")).name  # for messages
    files += [item.text("depends_on") for item in entry.each("depends_on", [])]
    for module in [name for name in files if name.endswith(".py")]:
        with suppress(ObjectiveError):  # it may be for another Python than ours
            files += gather_code(f"{module}:main", folder).files
    return Command(tuple(words)), Code(reference, str(folder), _fingerprints(entry, files, folder))


def _read_words(entry: Fields) -> list[str]:
    words = entry.values["command"]
    if not isinstance(words, list) or not words or words[0] == "":
        raise entry.error(
            f"'command' must be a list of the program and each of its arguments, as in {_EXAMPLE}. "
            "No shell splits it."
        )
    for word in words:
        if not isinstance(word, str) or "\0" in word:
            raise entry.error(f"each item of 'command' must be text in quotes, with no NUL, not {word!r}.")
    return words


def _find_program(entry: Fields, program: str, folder: Path) -> tuple[str, list[str]]:
    """Its word, and its file unless it is an installed one."""
    if program == PYTHON:
        return PYTHON, []
    path, is_bare = folder / program, not _has_slash(program)
    if found := shutil.which(str(path)):  # on Windows, perhaps with .exe
        return _literal(found), [str(Path(program).with_name(Path(found).name))]
    if is_bare and shutil.which(program):
        return _literal(program), []
    if shutil.which(str(path), os.F_OK):
        raise entry.error(
            f"the program {path} is not executable. Make it so with chmod +x, or put its interpreter "
            f'first, as in command = ["{PYTHON}", "solver.py", "{{input}}", "{{output}}"].'
        )
    where = f"neither in {folder} nor on PATH" if is_bare else f"not at {os.path.normpath(path)}"
    remedy = "Paths start at the study file."
    if " " in program:
        remedy = f"Give each argument as an item of its own, as in {_EXAMPLE}."
    raise entry.error(f"the program {program!r} is {where}. {remedy}")


def _python_script(program: str, arguments: list[str]) -> str | None:
    if program != PYTHON and not Path(program).name.startswith("python"):
        return None
    first = next((argument for argument in arguments if not argument.startswith("-")), "")
    return first if first.endswith(".py") else None


def _split_option(argument: str) -> tuple[str, str]:
    """`--mesh=wing.msh` names a file too."""
    option, sign, value = argument.partition("=")
    return (option + sign, value) if sign and option.startswith("-") else ("", argument)


def _is_beside(name: str, folder: Path) -> bool:
    """A folder needs a slash, since a word such as `run` may name one by chance."""
    if Path(name).is_absolute() or os.path.normpath(name) in (INPUT, OUTPUT):
        return False
    with suppress(OSError):  # text may be too long for a file's name
        return (folder / name).is_file() or (_has_slash(name) and (folder / name).is_dir())
    return False


def _has_slash(name: str) -> bool:
    return "/" in name or os.sep in name


def _literal(text: str) -> str:
    return text.replace("{", "{{").replace("}", "}}")


def _template(argument: str) -> str:
    template = _literal(argument)
    for placeholder in _PLACEHOLDERS:
        template = template.replace(_literal(placeholder), placeholder)
    return template


def _fingerprints(entry: Fields, names: list[str], folder: Path) -> dict[str, bytes]:
    try:
        return {Path(name).as_posix(): fingerprint(folder / name) for name in names}
    except OSError as error:
        raise entry.error(
            f"cannot read {error.filename} ({error.strerror}). Paths start at the study file."
        ) from None
