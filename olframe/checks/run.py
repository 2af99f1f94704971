"""Run the checks on one player, against each opponent whose game it can play."""

import shlex
import traceback
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Literal

import attrs

from olframe import defaults
from olframe.checks import claims, learners, natures, optional
from olframe.checks.climbing import SECONDS, Climb, summary
from olframe.checks.subject import completed, subjects
from olframe.checks.trial import Breach, Caution, Check, Evidence, Ladders, NotOffered, Trial
from olframe.errors import InputError, OlframeError, Unsupported, unknown
from olframe.players.build import SpecLike, resolve
from olframe.players.protocols import Feedback, feedbacks
from olframe.players.registry import Role, registry
from olframe.players.spec import Spec

CHECKS: dict[Role, tuple[Check, ...]] = {
    "learner": learners.CHECKS + claims.CHECKS + optional.CHECKS,
    "nature": natures.CHECKS,
}
_PACKAGE = Path(__file__).parents[1]

Status = Literal["passed", "failed", "warning", "untested", "skipped", "n/a"]


@attrs.frozen
class Outcome:
    """``seen`` is what went wrong, how close a claim came to failing, or why the check did not apply.

    A claim is "untested" if it held only where it was at no risk. ``reproduce`` shows a failure again.
    """

    check: str
    status: Status
    expected: str
    seen: str = ""
    opponent: str | None = None
    reproduce: str | None = None


@attrs.frozen
class Verdict:
    """The outcomes for one player in one role."""

    player: str
    role: Role
    opponents: tuple[str, ...]
    outcomes: tuple[Outcome, ...]

    @property
    def failures(self) -> list[Outcome]:
        return [outcome for outcome in self.outcomes if outcome.status == "failed"]


def explain(failure: Outcome) -> list[tuple[str, str]]:
    """A failure as labelled paragraphs."""
    against = [("against", failure.opponent)] if failure.opponent else []
    return [("expected", failure.expected), ("saw", failure.seen), *against]


def check_names(player: SpecLike) -> list[str]:
    return list(dict.fromkeys(check.name for role, _ in subjects(player) for check in CHECKS[role]))


def run_checks(
    player: SpecLike,
    only: Iterable[str] = (),
    against: Iterable[SpecLike] = (),
    seed: int = 0,
    seconds: float = SECONDS,
) -> list[Verdict]:
    """Run the checks named in ``only``, or all, against the opponents in ``against``, or the usual ones.

    After the usual ones, each kind of claim meets larger games for ``seconds`` of processor time.
    """
    if not (isinstance(seconds, int | float) and seconds >= 0):
        raise InputError(f"seconds must be 0 or more; got {seconds!r}")
    only, names = list(only), check_names(player)
    for name in only:
        if name not in names:
            raise unknown("check", name, names)
    verdicts = []
    for role, typed in subjects(player):
        with completed(role, typed) as spec:
            verdicts.append(
                _Examination(role, typed, spec, list(against), seed, seconds).verdict(only or names)
            )
    return verdicts


def _described(error: BaseException) -> str:
    """The error, and the last line of the player's own code that it passed through."""
    notes = "".join(f" ({note})" for note in getattr(error, "__notes__", ()))
    if isinstance(error, Breach | OlframeError):
        return f"{error}{notes}"
    frames = [
        frame for frame in traceback.extract_tb(error.__traceback__) if not frame.filename.startswith("<")
    ]
    own = [frame for frame in frames if _PACKAGE not in Path(frame.filename).parents]
    where = f" at {own[0].filename}:{own[0].lineno}, in {own[0].name}" if own else ""
    return f"{type(error).__name__}: {error}{where}{notes}"


class _Examination:
    def __init__(
        self, role: Role, typed: Spec, spec: Spec, against: Sequence[SpecLike], seed: int, seconds: float
    ) -> None:
        self._seconds = 0 if against else seconds
        self._climbs: dict[Ladders, Climb] = {}
        self._role, self._typed, self._spec, self._seed = role, typed, spec, seed
        self._checks = {check.name: check for check in CHECKS[role]}
        self._outcomes: dict[str, Outcome] = {}
        self._trials: list[Trial] = []
        self._refusals: dict[str, None] = {}
        usual = defaults.CHECK_NATURES if role == "learner" else defaults.CHECK_LEARNERS
        for opponent in against or usual:
            self._admit(resolve("nature" if role == "learner" else "learner", opponent).spec)

    def _admit(self, opponent: Spec) -> None:
        pair = (self._spec, opponent) if self._role == "learner" else (opponent, self._spec)
        trial = Trial(*pair, self._seed)
        taken: list[Feedback] = ["full"]
        try:
            taken = feedbacks(trial.learner())
        except Unsupported as refusal:
            self._refusals[str(refusal)] = None
            return
        except InputError:  # a bad parameter is the caller's mistake, not the player's
            raise
        except Exception, SystemExit:  # valid-moves meets it again, and reports it
            pass
        self._trials += [attrs.evolve(trial, feedback=feedback) for feedback in taken]

    def verdict(self, names: Sequence[str]) -> Verdict:
        wanted = [name for name in self._checks if name in names]
        # Shared state is looked for first, before long matches have filled it until it no longer moves.
        for name in sorted(wanted, key=lambda name: name != "no-shared-state"):
            self._outcome(name)
        outcomes = [self._outcome(name) for name in wanted]
        # A check that could not run leaves the reason on show, whether or not that one was asked for.
        blockers = [
            found for name, found in self._outcomes.items() if name not in wanted and found.status == "failed"
        ]
        blocked = any(outcome.status == "skipped" for outcome in outcomes)
        shown = (*blockers, *outcomes) if blocked else tuple(outcomes)
        opponents = tuple(dict.fromkeys(str(self._opponent(trial)) for trial in self._trials))
        return Verdict(str(self._typed), self._role, opponents, shown)

    def _outcome(self, name: str) -> Outcome:
        if name not in self._outcomes:
            self._outcomes[name] = self._judge(self._checks[name])
        return self._outcomes[name]

    def _judge(self, check: Check) -> Outcome:
        """A failure stands only if the check that this one needs has passed."""
        outcome = self._attempt(check)
        needs = check.needs if outcome.status == "failed" else None
        while needs:
            if self._outcome(needs).status == "failed":
                return Outcome(check.name, "skipped", check.expected, f"{needs} must pass first")
            needs = self._checks[needs].needs if self._outcome(needs).status == "skipped" else None
        return outcome

    def _attempt(self, check: Check) -> Outcome:
        if not self._trials:
            expected = "It plays some opponent's game. Name an opponent that suits it with --against SPEC."
            seen = f"every game was refused: {'; '.join(self._refusals)}"
            return Outcome(check.name, "failed", expected, seen, None, self._reproduce(check, None))
        reasons: list[str] = []
        found: list[tuple[Trial, Evidence]] = []
        tried: list[Trial] = []

        def attempt(trial: Trial) -> None:
            tried.append(trial)
            for evidence in check.run(trial) or ():
                found.append((trial, evidence))

        try:
            for trial in self._trials:
                try:
                    attempt(trial)
                except NotOffered as reason:
                    reasons.append(str(reason))
            if len(reasons) == len(self._trials):
                return Outcome(check.name, "n/a", check.expected, reasons[0])
            hurried = bool(check.ladders and self._seconds) and self._climb(check.ladders).ascend(attempt)
        except Caution as caution:
            return Outcome(check.name, "warning", check.expected, str(caution))
        except (Exception, SystemExit) as error:
            opponent = self._opponent(tried[-1])
            again = self._reproduce(check, opponent)
            return Outcome(check.name, "failed", check.expected, _described(error), str(opponent), again)
        at_risk, closeness = summary(found, hurried) if check.ladders else (True, "")
        return Outcome(check.name, "passed" if at_risk else "untested", check.expected, closeness)

    def _opponent(self, trial: Trial) -> Spec:
        return trial.nature_spec if self._role == "learner" else trial.learner_spec

    def _climb(self, ladders: Ladders) -> Climb:
        if ladders not in self._climbs:
            taken = list(dict.fromkeys(trial.feedback for trial in self._trials))
            self._climbs[ladders] = Climb(self._spec, ladders, taken, self._seed, self._seconds)
        return self._climbs[ladders]

    def _reproduce(self, check: Check, opponent: Spec | None) -> str:
        """A command or, where a spec holds a class or an object, a call."""
        if all(spec.is_text for spec in (self._typed, opponent) if spec):
            words = ["python", "-m", "olframe", "check", str(self._typed), "--only", check.name]
            words += ["--against", str(opponent)] if opponent else []
            words += ["--seed", str(self._seed)] if self._seed else []
            return shlex.join(words + [word for file in registry().files for word in ("--plugin", str(file))])
        against = f", against={opponent.in_python()}" if opponent else ""
        seed = f", seed={self._seed}" if self._seed else ""
        return f"olframe.testing.check({self._typed.in_python()}, only={check.name!r}{against}{seed})"
