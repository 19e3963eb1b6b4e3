"""What the fitness responded to."""

from reportgen.present.chart_context import Drawing, PairContext


def influence(context: PairContext) -> Drawing:
    return context.by_variable("settling", "influence", "Share of the response")
