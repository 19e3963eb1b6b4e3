"""`explain --follow`: reading logs again whenever they change."""

import os
import time
from collections.abc import Sequence
from dataclasses import replace

from reportgen.core.errors import InputError, ObjectiveError
from reportgen.core.runs import Names, Recording, pair_label
from reportgen.core.words import listing
from reportgen.pipeline.importing import Import
from reportgen.pipeline.recorded import understood
from reportgen.pipeline.snapshots import Snapshots
from reportgen.pipeline.update import add_recordings
from reportgen.read.parsing.growing import whole_lines_only
from reportgen.store.folder import Folder

from . import interrupts
from .asking import LogReader, Unanswered
from .outcome import answers, report_failures
from .progress import say, show
from .watching import Stamps, stamps_of

POLL_SECONDS = 0.5
RETRY_SECONDS = 3  # a lock is released without a change to any file
CORE_SHARE = 0.25
_ROUTINE = ("Building the site.",)
_KEPT_ON_DISK = " What was replaced stays on disk until `reportgen prune --yes`."


def follow(reader: LogReader, folder: Folder, how: Import) -> int:
    follower = Follower(reader, folder, how)
    say("Following until Ctrl-C.")
    with interrupts.ends_here():
        while True:
            time.sleep(follower.look())
    if not follower.shown:
        say("Stopped before there was anything to report.")
    elif follower.is_behind():
        say("Stopped. The report is whole, but the log has changed since. Explain it again to catch up.")
    else:
        say("Stopped. The report is up to date.")
    return follower.status


class Follower:
    def __init__(self, reader: LogReader, folder: Folder, how: Import) -> None:
        self._reader, self._folder, self._how = reader, folder, replace(how, say=_say_news)
        self._snapshots = Snapshots(folder)
        self._reported: Stamps | None = None  # the files as they were for the report
        self._tried: Stamps | None = None  # and for an attempt that failed since
        self._told_obstacle = self._answers = ""
        self._told_cut = False
        self.shown: dict[Names, _Roles] = {}
        self.status = 0

    def is_behind(self) -> bool:
        return stamps_of(self._reader.paths) != self._reported

    def look(self) -> float:
        """Brings the report up to date, if the logs have changed. Returns the seconds to rest."""
        began, least = _cpu_seconds(), POLL_SECONDS
        # Before reading, so that what is written meanwhile counts as a change.
        stamps = stamps_of(self._reader.paths)
        if missing := [str(path) for path in self._reader.paths if not path.expanduser().exists()]:
            self._tell_obstacle(f"Waiting for {listing(missing, 4)} to appear.")
        elif stamps != self._reported:
            try:
                self._update(self._read(stamps))
                self._reported, self._tried, self._told_obstacle = stamps, None, ""
            except InputError as error:
                if interrupts.was_heard() or isinstance(error, ObjectiveError | Unanswered):
                    raise
                if self._tried is not None or not self.shown:  # most pass with the next write
                    self._tell_obstacle(f"Waiting: {error}")
                least = RETRY_SECONDS if stamps == self._tried else least
                self._tried = stamps
        return max(least, (_cpu_seconds() - began) * (1 / CORE_SHARE - 1))

    def _tell_obstacle(self, message: str) -> None:
        if message != self._told_obstacle:
            say(message)
        self._told_obstacle = message

    def _read(self, stamps: Stamps) -> list[Recording]:
        try:
            with whole_lines_only() as ends:
                recordings = self._reader.read()
        except InputError:
            raise
        except Exception as error:
            if stamps_of(self._reader.paths) == stamps:
                raise
            raise InputError("the log keeps changing while it is read.") from error
        if ends.cut and not self._told_cut:
            self._told_cut = True
            say(f"The last line of {ends.cut[0].name} is left out until it ends with a line break.")
        return list(map(self._how.constrain, recordings)) if self._how.constrain else recordings

    def _update(self, recordings: Sequence[Recording]) -> None:
        roles = {(each.algorithm, each.problem): _Roles(each) for each in recordings}
        if new := [each for each in recordings if (each.algorithm, each.problem) not in self.shown]:
            show(understood(new))
        reread = [
            names for names in roles if self.shown.get(names, roles[names]).columns != roles[names].columns
        ]
        how = replace(self._how, command=self._reader.command, analysed={})
        if reread and self._snapshots.are_outgrown(list(roles), recordings):
            how = replace(how, on_clash="replace")  # with other columns, it would pass for another experiment

        def tell(computed: Sequence[Names]) -> None:
            for names in (names for names in roles if names in self.shown):
                for change in roles[names].changes_from(self.shown[names]):
                    say(f"Warning: {pair_label(names)}: {change}")
            self.shown |= roles
            if (text := answers(self._folder, list(roles))) != self._answers:
                show(f"\nAt {time.strftime('%H:%M:%S')}\n{text}\n")
            self._answers = text

        with self._snapshots.replacing(recordings):
            outcome = add_recordings(recordings, self._folder, how, _say_news, tell=tell)
        if self._reported is None:
            show(f"The site is at {self._folder.site / 'index.html'}")
        if self._reported is None or outcome.site_built:
            self.status = report_failures(outcome.failures, self._folder)


class _Roles:
    """What more rows can change in a reading, and would turn its answer."""

    def __init__(self, recording: Recording) -> None:
        ways = {goal.name: goal.maximise for goal in recording.objectives}
        self.ways = ways or {recording.fitness_name: recording.maximise}
        self.is_known = not recording.direction_assumed
        self.columns = list(self.ways), [variable.name for variable in recording.variables]

    def changes_from(self, old: "_Roles") -> list[str]:
        if self.ways.keys() != old.ways.keys():
            return [
                f"with more rows, the fitness is taken to be {listing(self.ways)}, and no longer "
                f"{listing(old.ways)}. To fix it, start again with --fitness or --objectives."
            ]
        flags = "--maximise or --minimise" if len(self.ways) == 1 else "--objectives NAME:min,NAME:max"
        return [
            f'with more rows, a {"higher" if way else "lower"} "{name}" '
            f"{'is now taken as' if self.is_known else 'may be'} better. To fix it, start again with {flags}."
            for name, way in self.ways.items()
            if way != old.ways[name] or self.is_known != old.is_known
        ]


def _say_news(message: str) -> None:
    if message not in _ROUTINE:
        say(message.replace(_KEPT_ON_DISK, ""))


def _cpu_seconds() -> float:
    """With those of the processes that helped to build a site."""
    return sum(os.times()[:4])
