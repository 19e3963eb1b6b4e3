"""Run with `reportgen run examples/deliveries/study.toml`."""

import math

PLACES = {
    "Depot": (1, 1), "Bakery": (3, 2), "School": (6, 1), "Clinic": (9, 2), "Station": (8, 4),
    "Mill": (2, 4), "Harbour": (11, 4), "Library": (4, 6), "Market": (6, 7), "Garage": (10, 6),
    "Farm": (1, 9), "Quarry": (11, 10), "Hotel": (7, 10), "Chapel": (3, 8),
}  # fmt: skip
BRIDGE = (5, 5)  # the river runs from west to east


def leg(start, end):
    if (start[1] < BRIDGE[1]) == (end[1] < BRIDGE[1]):
        return math.dist(start, end)
    return math.dist(start, BRIDGE) + math.dist(BRIDGE, end)


def distance(route):
    stops = [PLACES[name] for name in route]
    return sum(map(leg, stops, stops[1:] + stops[:1]))
