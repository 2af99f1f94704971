"""Set a model beside peers that each have their best setting in hindsight."""

from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import ArrayLike

from benchmarks.leagues import Results
from benchmarks.raters import Peer

HEADER = ["`auto`'s errors", "Best peer's", "`auto`'s log loss", "Best peer's", "Fewest errors; least loss"]


def judged(streams: Sequence[Results], leans: Iterable[ArrayLike]) -> tuple[float, float]:
    """Errors and log loss on rows not drawn; in a simulation, their expectations. A tie is half an error."""
    figures = []
    for results, given in zip(streams, leans, strict=True):
        decided = results.signs != 0
        truth = ((1 + results.signs) / 2 if results.chances is None else results.chances)[decided]
        own = np.nan_to_num(given)[decided]
        figures.append((0.5 - np.sign(own) * (truth - 0.5), np.logaddexp(0, own) - truth * own))
    errors, loss = np.concatenate(figures, axis=1).mean(axis=1)
    return errors, loss


def compared(streams: Sequence[Results], ours: Iterable[ArrayLike], peers: Iterable[Peer]) -> list[str]:
    """The best peer is chosen for errors and for log loss apart."""
    with np.errstate(all="ignore"):  # a large step can diverge
        tried = [(*judged(streams, map(peer.leans, streams)), peer) for peer in peers]
    errors, loss = judged(streams, ours)
    fewest = min(tried, key=lambda each: each[0])
    least = min((each for each in tried if each[2].gives_log_odds), key=lambda each: each[1])
    who = dict.fromkeys(f"{peer.family}, {peer.setting}" for _, _, peer in (fewest, least))
    return [f"{errors:.2%}", f"{fewest[0]:.2%}", f"{loss:.4f}", f"{least[1]:.4f}", "; ".join(who)]
