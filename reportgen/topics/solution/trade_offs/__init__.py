"""Which variables can make up for each other?"""

from reportgen.topics.solution import settling
from reportgen.topics.solution.trade_offs.compute import compute, tables
from reportgen.topics.solution.trade_offs.findings import TradeOffFinding, findings
from reportgen.topics.topic import PairTopic, has_solution

TOPIC = PairTopic(
    package=__name__,
    version=2,
    needs=(settling.TOPIC,),
    applies=lambda inputs: has_solution(inputs) and not inputs.subject.is_cheap,
    compute=compute,
    tables=tables,
    findings=findings,
    finding_types=(TradeOffFinding,),
)
