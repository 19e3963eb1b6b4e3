"""A plain count of first places, for final results that no test can rank."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from reportgen.present.axes import sql_list
from reportgen.present.report import Report, natural

_SIGNS = {"best": "if(maximise, -1, 1)", "lowest": "1", "highest": "-1"}


@dataclass(frozen=True)
class Leads:
    times: Counter[str]  # by algorithm
    contests: int  # the problems with rivals
    has_ties: bool

    @property
    def most(self) -> int:
        return max(self.times.values())

    @property
    def leaders(self) -> list[str]:
        return sorted((name for name in self.times if self.times[name] == self.most), key=natural)


def count_leads(
    report: Report, problems: Sequence[str], end: Literal["best", "lowest", "highest"]
) -> Leads | None:
    rows = report.rows(
        f"""SELECT algorithm, problem FROM runs JOIN pairs USING (algorithm, problem)
        WHERE best_fitness IS NOT NULL AND problem IN ({sql_list(problems)})
        GROUP BY algorithm, problem, maximise
        QUALIFY count(*) OVER (PARTITION BY problem) > 1
          AND rank() OVER (PARTITION BY problem ORDER BY {_SIGNS[end]} * median(best_fitness)) = 1"""
    )
    contests = len({row["problem"] for row in rows})
    return Leads(Counter(row["algorithm"] for row in rows), contests, len(rows) > contests) if rows else None
