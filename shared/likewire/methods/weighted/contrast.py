"""Examples of what the subscriber does not want."""

import numpy as np

from likewire.methods.weighted.evidence import OWN_WORDS, Weights, own_words, strongest
from likewire.methods.weighted.examples import ExampleFeatures
from likewire.model_file.file import ModelFile

NEAR = 2.0  # an unwanted example that scores further than this below the threshold is no concern of the interest
CLEARANCE = 1.0  # how far below the threshold the others should end up
_STEPS = (0.5, 1.0, 1.5, 2.0, 3.0, 4.0, 6.0, 8.0, 12.0, 16.0, 24.0)


def steer_away(
    model: ModelFile, weights: Weights, threshold: float, liked: ExampleFeatures, unliked: ExampleFeatures
) -> tuple[Weights, float]:
    """Tilt an interest from the unwanted examples that it comes close to matching, no more than it takes to miss them.

    The tilt goes from their mean to that of the wanted examples, and leaves the mean score of those where it was.
    """
    margins = weights.scores(unliked.codes) - threshold
    if not len(close := np.flatnonzero(margins > -NEAR)):
        return weights, threshold
    unliked = unliked.take(close)
    margins = margins[close]
    against = own_words(model, unliked).clip(0) - own_words(model, liked).clip(0)
    tilt = Weights(
        -strongest(against.clip(0), OWN_WORDS // 2),
        liked.vectors.mean(0) - unliked.vectors.mean(0),
        np.minimum(liked.chances.mean(0) - unliked.chances.mean(0), 0).astype(np.float32),
    )
    level = float(tilt.scores(liked.codes).mean())
    drops = level - tilt.scores(unliked.codes)
    if drops.mean() < 0.02:  # they are the wanted examples over again
        return weights, threshold
    enough = (step for step in _STEPS if (margins - step * drops / drops.mean() < -CLEARANCE).all())
    step = next(enough, max(margins.mean() + CLEARANCE, _STEPS[0])) / drops.mean()
    tilted = Weights(*(own + np.float32(step) * change for own, change in zip(weights, tilt, strict=True)))
    return tilted, threshold + step * level
