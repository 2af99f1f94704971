"""Hold each repeated cell of a text file once, as its blocks are parsed."""

import numpy as np
import polars as pl


class Pool:
    """The texts of a file's cells. A cache by 64-bit hash finds most repeats far sooner than Polars does."""

    def __init__(self, characters: int) -> None:
        self._cache = np.zeros((1 << min(22, (characters // 32).bit_length()), 2), np.uint64)
        self._texts: list[pl.Series] = []
        self._count = 0

    def places(self, block: pl.DataFrame) -> pl.DataFrame:
        """The block with each text replaced by its place in the pool."""
        return block.with_columns(map(self._places, block.drop("line")))

    def _places(self, texts: pl.Series) -> pl.Series:
        hashes = texts.hash().to_numpy()
        slots = (hashes % len(self._cache)).view(np.int64)
        cached, places = self._cache.take(slots, axis=0).T
        new = np.flatnonzero((cached != hashes) | (hashes == 0))
        places[new] = np.arange(self._count, self._count + len(new))
        self._cache[slots[new]] = np.column_stack([hashes[new], places[new]])
        self._texts.append(texts.gather(new).fill_null("").cast(pl.Categorical))
        self._count += len(new)
        return pl.Series(texts.name, places.astype(np.uint32))

    def texts(self, frame: pl.DataFrame) -> pl.DataFrame:
        """The inverse of :meth:`places`, with the texts as categories."""
        pool = pl.concat(self._texts, rechunk=True)
        return frame.with_columns(pool.gather(places).alias(places.name) for places in frame.drop("line"))
