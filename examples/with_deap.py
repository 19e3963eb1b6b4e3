"""Five runs of a DEAP genetic algorithm that maximises a score."""

import random

from deap import algorithms, base, creator, tools
from planted import HIGH, LOW, NAMES, cost

import reportgen

creator.create("Score", base.Fitness, weights=(1.0,))
creator.create("Individual", list, fitness=creator.Score)
toolbox = base.Toolbox()
toolbox.register("mate", tools.cxBlend, alpha=0.3)
toolbox.register("mutate", tools.mutGaussian, mu=0, sigma=0.5, indpb=0.2)

recorder = reportgen.Recorder(variables=NAMES, maximise=True, algorithm="DEAP GA", problem="planted")
for seed in range(5):
    random.seed(seed)
    recorder.new_run()
    population = [creator.Individual(random.uniform(LOW, HIGH) for _ in NAMES) for _ in range(20)]
    for _ in range(25):
        for individual in population:
            individual.fitness.values = (100 - cost(individual),)
        recorder.record(population, [individual.fitness.values[0] for individual in population])
        parents = tools.selTournament(population, len(population), tournsize=3)
        population = algorithms.varAnd(parents, toolbox, cxpb=0.7, mutpb=0.3)
print(reportgen.explain(recorder, out="report"))
