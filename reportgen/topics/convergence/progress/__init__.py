"""How far did the fitness improve?"""

from reportgen.topics.convergence.progress.course import Course
from reportgen.topics.convergence.progress.findings import AssumedDirection, Feasibility, Outcome, findings
from reportgen.topics.convergence.progress.tables import tables
from reportgen.topics.topic import EVERY_SHAPE, PairTopic

TOPIC = PairTopic(
    package=__name__,
    shapes=EVERY_SHAPE,
    version=9,
    applies=lambda inputs: True,
    compute=lambda inputs: inputs.summaries,
    tables=tables,
    findings=findings,
    finding_types=(Outcome, Feasibility, AssumedDirection, Course),
    fills={"pairs": ("problem", "evaluations", "failed_evaluations", "extra_budget", "data")},
)
