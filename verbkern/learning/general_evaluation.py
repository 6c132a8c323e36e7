"""How well a classifier or regressor of any trees does."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np
from sklearn import metrics

from verbkern.errors import VerbkernError
from verbkern.learning.scores import class_scores
from verbkern.learning.tree_models import TreeClassifier, TreeRegressor, as_numbers


def score_examples(
    model: TreeClassifier | TreeRegressor, X: Sequence[Any], y: np.ndarray
) -> dict[str, Any]:
    """Score a general model. A classifier's baseline is the commonest label of `y` itself."""
    if any(label is None for label in y):
        raise VerbkernError(f"example {list(y).index(None) + 1} has no label")
    if isinstance(model, TreeRegressor):
        pair = as_numbers(y), model.predict(X)
        return {
            "instances": len(y),
            "mean_squared_error": float(metrics.mean_squared_error(*pair)),
            "mean_absolute_error": float(metrics.mean_absolute_error(*pair)),
            "r2": float(metrics.r2_score(*pair)) if len(y) > 1 else 0.0,
        }
    predicted = model.predict(X).astype(str).astype(object)
    return {
        "instances": len(y),
        "accuracy": float(np.mean(predicted == y)),
        "baseline_accuracy": max(Counter(y).values()) / len(y),
        "classes": class_scores(y, predicted),
    }
