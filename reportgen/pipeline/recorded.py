"""A study's [[recorded]] entries, read into the output folder."""

import dataclasses
import shlex
from collections.abc import Sequence
from pathlib import Path

from reportgen.core.errors import InputError
from reportgen.core.runs import Names, Recording, pair_label
from reportgen.core.study import RecordedSource, Study
from reportgen.pipeline.importing import Import, import_recordings
from reportgen.pipeline.publishing import Say
from reportgen.pipeline.stored import Stored
from reportgen.store.folder import Folder
from reportgen.store.heading import Failure

UNREADABLE = "A log of recorded runs could not be read or imported."


def import_sources(
    study: Study, folder: Folder, stored: Stored, say: Say
) -> tuple[list[Names], list[Failure]]:
    """A source that cannot be read fails alone, so that an unattended report stays fresh."""
    results: list[Names] = []
    failures: list[Failure] = []
    taken = {pair.names for pair in study.pairs}
    command = shlex.join(["reportgen", "run", Path(study.source).name])
    how = Import(study.analysis, command, on_clash="add", study_folder=Path(study.source).parent, say=say)
    for source in study.recorded:
        try:
            recordings = _read_source(source, say)
            for names in taken & {(recording.algorithm, recording.problem) for recording in recordings}:
                raise InputError(
                    f"{study.source}: two entries give a pair named {pair_label(names)}. "
                    "Set 'algorithm' or 'problem' in the [[recorded]] entry."
                )
            taken |= {(recording.algorithm, recording.problem) for recording in recordings}
            imported = import_recordings(folder, stored, recordings, how)
            stored = Stored.of(folder)  # a later entry may concern the same pairs
        except InputError as error:
            failures.append(Failure(None, None, str(error), is_bad_input=True, public=UNREADABLE))
            continue
        results += imported
        if read := [each for each in recordings if (each.algorithm, each.problem) in imported]:
            say(understood(read))
    return results, failures


def _read_source(source: RecordedSource, say: Say) -> list[Recording]:
    from reportgen.read.sources import read_paths

    waiting = [
        path for path in source.paths if path.is_dir() and all(p.name[0] == "." for p in path.iterdir())
    ]
    for path in waiting:
        say(f"{path} holds no recorded runs yet.")
    source = dataclasses.replace(source, paths=tuple(path for path in source.paths if path not in waiting))
    return read_paths(source.paths, source.options) if source.paths else []


def understood(recordings: Sequence[Recording]) -> str:
    """The reader's notes. Those that hold for every pair are said once."""
    first, lines = recordings[0].notes, []
    shared = [n for n in first if len(recordings) > 1 and all(n in each.notes for each in recordings)]
    for each in recordings:
        if own := [note for note in each.notes if note not in shared]:
            lines.append("\n  ".join([f"Read {pair_label((each.algorithm, each.problem))}:", *own]))
    if shared:
        lines.append("\n  ".join([f"For each of {len(recordings)} pairs:", *shared]))
    return "\n".join(lines)
