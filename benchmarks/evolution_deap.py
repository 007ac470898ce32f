"""The paper's algorithm as one would plainly write it with DEAP: the yardstick for speed.

An individual is a list of (next state, output) genes, row after row. The operators, rates,
selection and escape are those of `--setup paper`.
"""

import random

from deap import base, creator, tools

from minfsm import Traces

POPULATION, WINDOW, GRADIENT, CUTOFF, PENALTY, SIMILARITY = 200, 50, 0.1, 0.95, 0.5, 0.27
RATES, ESCAPE_RATES = (0.65, 0.05, 0.30), (0.60, 0.15, 0.25)

creator.create("Hits", base.Fitness, weights=(1.0,))
creator.create("Individual", list, fitness=creator.Hits)


def make_toolbox(traces: Traces, states: int) -> base.Toolbox:
    inputs, outputs = traces.inputs.codes, traces.outputs.codes
    cases = [[(inputs[i], outputs[o]) for i, o in steps] for _, steps in traces]
    width = 2 * len(inputs)
    length = states * width

    def genes():
        return [random.randrange(len(outputs) if gene % 2 else states) for gene in range(length)]

    def evaluate(individual):
        hits = 0
        for case in cases:
            state = 0
            for symbol, output in case:
                gene = state * width + 2 * symbol
                hits += individual[gene + 1] == output
                state = individual[gene]
        return (hits,)

    def swap_subtrees(first, second, points):
        for _ in range(points):
            node = random.randrange(length + states + 1)
            if node < length:
                here, there, size = node, random.randrange(node % 2, length, 2), 1
            elif node < length + states:
                here, there, size = (node - length) * width, random.randrange(states) * width, width
            else:
                here, there, size = 0, 0, length
            ours, theirs = slice(here, here + size), slice(there, there + size)
            first[ours], second[theirs] = second[theirs], first[ours]

    toolbox = base.Toolbox()
    toolbox.register("individual", tools.initIterate, creator.Individual, genes)
    toolbox.register("evaluate", evaluate)
    toolbox.register("mate", swap_subtrees, points=2)
    toolbox.register("mutate", lambda individual: swap_subtrees(individual, genes(), 1))
    # A tournament of two is linear ranking with a pressure of 2.
    toolbox.register("select", tools.selTournament, tournsize=2, fit_attr="standing")
    return toolbox


def breed(toolbox: base.Toolbox, population: list, rates: tuple[float, float, float]) -> list:
    children = []
    while len(children) < POPULATION - 1:
        parents = random.choices((2, 1, 0), (rates[0] / 2, rates[1], rates[2]))[0]
        if not parents:
            children += toolbox.select(population, 1)
            continue
        family = [toolbox.clone(parent) for parent in toolbox.select(population, parents)]
        (toolbox.mate if parents == 2 else toolbox.mutate)(*family)
        for child in family:
            del child.fitness.values
        children += family
    return children[: POPULATION - 1] + tools.selBest(population, 1, fit_attr="standing")


def similarity(first: list, second: list) -> float:
    return sum(a == b for a, b in zip(first[::2], second[::2], strict=True)) / (len(first) // 2)


def evolve(traces: Traces, states: int, generations: int, seed: int) -> tuple[int, float]:
    """The generations run, and the best fitness."""
    random.seed(seed)
    toolbox = make_toolbox(traces, states)
    population = [toolbox.individual() for _ in range(POPULATION)]
    history, best_ever, to_beat, optimum, remaining = [], 0, None, None, 0
    for generation in range(generations + 1):
        for individual in population:
            if not individual.fitness.valid:
                individual.fitness.values = toolbox.evaluate(individual)
        best = tools.selBest(population, 1)[0]
        fitness = best.fitness.values[0]
        best_ever = max(best_ever, fitness)
        if fitness == traces.steps or generation == generations:
            break
        if to_beat is not None and fitness > to_beat:
            to_beat = None
        off = fitness > CUTOFF * traces.steps
        remaining = 0 if off else max(0, remaining - 1)
        if not remaining:
            history.append(fitness)
            if not off and len(history) > WINDOW:
                rise = fitness - history[-1 - WINDOW]
                if rise / WINDOW < GRADIENT:
                    history, to_beat, optimum, remaining = [], best_ever, best, WINDOW
        for individual in population:
            penalised = remaining and similarity(individual, optimum) > SIMILARITY
            individual.standing = individual.fitness.values[0] * (PENALTY if penalised else 1)
        population = breed(toolbox, population, RATES if to_beat is None else ESCAPE_RATES)
    return generation, best_ever
