"""mealpy's HHO around scikit-learn, on the paper's protocol. It runs in a process of its own.

The arguments are a file of spectra, a target and splits, then seeds. Each gives a line of JSON.
"""

import json
import sys
import time

import numpy as np
from mealpy import HHO, FloatVar
from sklearn.cross_decomposition import PLSRegression
from sklearn.svm import SVC


def hunt(spectra, target, train, test, seed):
    n_evaluations = 0

    def cost(position):
        nonlocal n_evaluations
        n_evaluations += 1
        chosen = position > 0.5
        if not chosen.any():
            return 1.0
        model = PLSRegression(min(2, chosen.sum())) if target.dtype.kind == "f" else SVC()
        bands = spectra[:, chosen]
        score = model.fit(bands[train], target[train]).score(bands[test], target[test])
        return 0.99 * (1 - score) + 0.01 * chosen.mean()

    box = FloatVar(np.zeros(spectra.shape[1]), np.ones(spectra.shape[1]))
    problem = {"obj_func": cost, "bounds": box, "minmax": "min", "log_to": None}
    began = time.perf_counter()
    best = HHO.OriginalHHO(epoch=100, pop_size=10).solve(problem, seed=seed)
    return time.perf_counter() - began, best.target.fitness, n_evaluations


if __name__ == "__main__":
    job = np.load(sys.argv[1])
    for seed in map(int, sys.argv[2:]):
        split = job["train"][seed], job["test"][seed]
        print(json.dumps(hunt(job["spectra"], job["target"], *split, seed)))
