def cost(x):
    return 9 * x[0] ** 2 + (x[1] - 1) ** 2 + x[0] * x[2] + 2 * x[2] ** 2


def score(x):
    return x[0] + x[1] + 5 * (x[2] == "b") + x[3]


def limit(x):
    return x[0] - 4
