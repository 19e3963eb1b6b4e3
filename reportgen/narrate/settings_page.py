"""Which settings of the study's grids matter on which problems."""

from collections import Counter, defaultdict

from reportgen.narrate.page import Page
from reportgen.present.report import Report, natural
from reportgen.topics.comparison.settings.findings import GridFinding, SettingEffect
from reportgen.warehouse.connection import Row


class SettingsPage(Page):
    template = "settings.md.j2"

    def __init__(self, report: Report) -> None:
        super().__init__(report, "settings.md", "Settings")
        self.grids: dict[str, dict[str, GridFinding]] = defaultdict(dict)  # by name, then problem
        rows = report.rows(f"FROM problem_findings WHERE topic = '{GridFinding.topic}' ORDER BY position")
        for row in sorted(rows, key=lambda row: natural(row["problem"])):
            finding = GridFinding.from_row(row)
            self.grids[finding.grid][row["problem"]] = finding

    def columns(self, grid: str) -> list[tuple[str, ...]]:
        """Every setting, and the interactions that matter anywhere."""
        effects = (effect for finding in self.grids[grid].values() for effect in finding.effects)
        shown = {effect.settings for effect in effects if effect.named or len(effect.settings) == 1}
        return sorted(shown, key=lambda settings: (len(settings), settings))

    def effects(self, grid: str, settings: tuple[str, ...]) -> dict[str, SettingEffect]:
        """By problem."""
        return {p: e for p, own in self.grids[grid].items() for e in own.effects if e.settings == settings}

    def removals(self, grid: str) -> list[Row]:
        """For each component, on how many problems its removal had each outcome."""
        times = Counter((r.component, r.outcome) for own in self.grids[grid].values() for r in own.removals)
        return [
            {"component": name} | {outcome: times[name, outcome] for outcome in ("worse", "same", "better")}
            for name in dict.fromkeys(name for name, _ in times)
        ]

    def rows(self, grid: str) -> list[Row]:
        columns = {" × ".join(key): self.effects(grid, key) for key in self.columns(grid)}
        return [
            {"problem": problem}
            | {name: own[problem].share.value if problem in own else None for name, own in columns.items()}
            | {"noise": finding.noise and finding.noise.value}
            for problem, finding in self.grids[grid].items()
        ]
