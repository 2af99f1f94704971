"""The one round loop, for every game."""

import math
from collections.abc import Callable
from time import perf_counter

import numpy as np

from olframe.base.aliases import Facts, Floats, Items
from olframe.base.kernels import compilations
from olframe.engine.ledger import Ledger
from olframe.engine.moves import Foul, Moves
from olframe.engine.trace import Trace
from olframe.errors import IllegalMove
from olframe.games.game import Game
from olframe.players.protocols import Learner, Nature, optional_method, teach

_NUMBERS_PER_BATCH = 8192


class Referee:
    """Plays a learner against a Nature, checks each move and keeps the score.

    A player is handed only tuples and fresh arrays, so nothing that it writes reaches the score or the
    other player. ``seconds`` is the learner's own time, without Numba's compilation.

    While a Nature's facts say that a moment ``continues``, the learner is told no payoff. It learns the
    moment's rounds when the last is scored. ``was_delayed`` says that this has happened.
    """

    def __init__(
        self, game: Game, learner: Learner, nature: Nature, names: tuple[str, str], trace: Trace | None = None
    ) -> None:
        self.game, self.learner, self.nature = game, learner, nature
        self._learner_name, self._nature_name = f"learner {names[0]}", f"Nature {names[1]}"
        self._moves = Moves(game)
        self.ledger = Ledger(game, trace)
        self.round = 0
        self.seconds = 0.0
        self.was_delayed = False
        self._waiting: list[tuple[Items, Floats, Facts, Facts]] = []

    def play_until(self, last: int, progress: Callable[[int], None] | None = None) -> None:
        """Play up to round ``last``, telling ``progress`` now and then how many rounds are done."""
        batch = max(1, _NUMBERS_PER_BATCH // math.prod(self.game.shape))
        with compilations() as compiled:
            while self.round < last:
                self._play(min(batch, last - self.round), compiled)
                self.ledger.settle()
                if progress:
                    progress(self.round)

    def _play(self, rounds: int, compiled: list[tuple[float, float]]) -> None:
        learner, nature, moves, ledger = self.learner, self.nature, self._moves, self.ledger
        forecast = optional_method(learner, "forecast")
        observe = optional_method(learner, "observe")
        facts_before = optional_method(nature, "facts_before")
        facts_after = optional_method(nature, "facts_after") if observe else None
        shape, flat = self.game.shape, len(self.game.shape) == 1
        seconds, now, mover, waiting = 0.0, self.round, self._nature_name, self._waiting
        try:
            for now in range(self.round + 1, self.round + rounds + 1):  # noqa: B007  (errors name it)
                mover = self._nature_name
                items = moves.items(nature.present())
                before = facts_before() if facts_before else None

                mover = self._learner_name
                asked = perf_counter()
                if before and observe:
                    observe(dict(before))
                if forecast:
                    ledger.forecasts += moves.distribution(forecast(items))
                move = learner.predict(items)
                answered = perf_counter()
                prediction = moves.distribution(move)

                mover = self._nature_name
                shown = np.array(prediction)
                payoff = moves.payoff(nature.reveal(items, shown if flat else shown.reshape(shape)))
                facts = facts_after() if facts_after else None

                mover = self._learner_name
                shown = np.array(payoff) if flat else np.array(payoff).reshape(shape)
                told = perf_counter()
                if waiting or (before and before.get("continues")):
                    self._delay(items, shown, before or {}, facts or {})
                else:
                    if facts and observe:
                        observe(dict(facts))
                    learner.update(items, shown)
                seconds += perf_counter() - told + answered - asked
                if compiled:
                    seconds -= sum(took for at, took in compiled if asked <= at <= answered or at >= told)
                    compiled.clear()

                ledger.items += items
                ledger.predictions += prediction
                ledger.payoffs += payoff
        except Foul as foul:
            raise IllegalMove(f"in round {now}, {mover} {foul}") from None
        except StopIteration as error:  # which would quietly end a caller's map() over matches
            raise IllegalMove(f"in round {now}, {mover} ran out of moves (StopIteration)") from error
        except Exception as error:
            error.add_note(f"raised by {mover} in round {now}")
            raise
        self.round = now
        self.seconds += seconds

    def _delay(self, items: Items, payoff: Floats, before: Facts, after: Facts) -> None:
        """Keep a round until its moment ends. Then each is asked again, unscored, and learned."""
        self.was_delayed = True
        self._waiting.append((items, payoff, dict(before), dict(after)))
        if not before.get("continues"):
            for lesson in self._waiting:
                teach(self.learner, *lesson)
            self._waiting.clear()
