"""Tables like real ones: correlated similarities in [0, 1], and a noisy score from 0 to 5."""

import numpy as np
from sklearn.svm import SVR


def similarities(n_rows, n_columns, seed=0):
    generator = np.random.default_rng(seed)
    likeness = generator.random(n_rows)
    bent = likeness[:, None] ** np.linspace(0.6, 2, n_columns)
    table = np.clip(bent + generator.normal(0, 0.1, bent.shape), 0, 1)
    return table, np.clip(5 * likeness + generator.normal(0, 0.6, n_rows), 0, 5).round(1)


def smoreg(table, gold, unseen, C=1.0, gamma=0.01, epsilon=0.001):
    """Weka's recipe by libsvm: columns and target min-max scaled."""
    low, span = table.min(axis=0), np.ptp(table, axis=0)
    svr = SVR(C=C, gamma=gamma, epsilon=epsilon, tol=1e-6)
    svr.fit((table - low) / span, (gold - gold.min()) / np.ptp(gold))
    return svr.predict((unseen - low) / span) * np.ptp(gold) + gold.min()


def pearson(left, right):
    return np.corrcoef(left, right)[0, 1]
