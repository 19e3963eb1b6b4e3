"""What the fitness responded to."""

from reportgen.present.canvas import Drawing, PairCanvas


def influence(canvas: PairCanvas) -> Drawing:
    return canvas.by_variable("settling", "influence", "Share of the response")
