"""A directory of results. Each run appends to a log of its own, and no log is ever rewritten.

So runs need no lock, and a kill or a full disk can cost only the line that was being written.
"""

import json
import os
import secrets
import time
import warnings
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple

import attrs

from olframe.base.files import atomic_write
from olframe.engine.match import Match
from olframe.errors import InputError
from olframe.results.results import Results
from olframe.running import traces

FORMAT, VERSION = "olframe-results", 2
MARKER = "olframe-results.json"
_LOGS = "run-[0-9]*-*.jsonl"
_SYNC_SECONDS = 0.5


def is_stored(path: Path) -> bool:
    """Whether a file is one of those that hold a run."""
    return any(path.resolve().match(files) for files in (MARKER, _LOGS, traces.FILES))


class MatchKey(NamedTuple):
    """What makes two records the same match. The specs have their keys sorted."""

    learner: str
    nature: str
    seed: int | None
    horizon: str
    feedback: str
    repeat: int


class StoredMatch(NamedTuple):
    """A match, and the digests of the code and data that it was played with."""

    key: MatchKey
    checkpoints: int
    sources: Mapping[str, str]
    match: Match
    trace: Path | None = None

    def is_fresh(self, sources: Mapping[str, str]) -> bool:
        return self.sources.items() <= sources.items()


@attrs.frozen
class Snapshot:
    """What a run saw: the digest of each source, and each spec as it was typed, in order."""

    sources: dict[str, str] = attrs.field(factory=dict)
    learners: dict[str, str] = attrs.field(factory=dict)
    natures: dict[str, str] = attrs.field(factory=dict)

    def then(self, later: Snapshot) -> Snapshot:
        """This one, overruled by a later one. Keys in both share their old places, in the later order."""

        def merged(old: dict[str, str], new: dict[str, str]) -> dict[str, str]:
            again = (key for key in new if key in old)
            return dict.fromkeys((next(again) if key in new else key for key in old), "") | old | new

        own, other = (attrs.astuple(each, recurse=False) for each in (self, later))
        return Snapshot(*map(merged, own, other, strict=True))


class Store:
    """The contents of a directory: the latest ``snapshot``, and every record of each match, oldest first."""

    def __init__(self, directory: str | os.PathLike[str]) -> None:
        self.directory = Path(directory).expanduser()
        self.snapshot = Snapshot()
        self.records: dict[MatchKey, list[StoredMatch]] = {}
        if self.directory.exists() and not self.directory.is_dir():
            raise InputError(f"{directory} is a file, not a directory of results")
        self.exists = (self.directory / MARKER).exists()
        self._version = self._checked_version() if self.exists else None
        self._logs = sorted(self.directory.glob(_LOGS)) if self.exists else []
        for log in self._logs:
            self._read(log)

    def _checked_version(self) -> int:
        marker = self.directory / MARKER
        try:
            found = json.loads(marker.read_bytes())
            version = found["version"] if found["format"] == FORMAT else None
        except ValueError, KeyError, TypeError:
            version = None
        if not isinstance(version, int) or version < 1:
            raise InputError(f"{marker} was not written by olframe, or is damaged")
        if version > VERSION:
            raise InputError(
                f"{self.directory} holds results in format version {version}, and this olframe reads "
                f"version {VERSION}; upgrade olframe"
            )
        return version

    def _read(self, log: Path) -> None:
        damaged = []
        with log.open("rb") as lines:
            for number, line in enumerate(lines, 1):
                try:
                    self._add(json.loads(line))
                except ValueError, KeyError, TypeError:
                    if line.endswith(b"\n") and line.strip():  # a last line cut short is no surprise
                        damaged.append(number)
        if damaged:
            warnings.warn(
                f"{log}: skipped {len(damaged)} damaged line(s), from line {damaged[0]}", stacklevel=1
            )

    def _add(self, line: dict[str, Any]) -> None:
        if "match" not in line:
            self.snapshot = self.snapshot.then(
                Snapshot(*(dict(line[key]) for key in attrs.fields_dict(Snapshot)))
            )
            return
        trace = traces.located(self.directory, line["trace"]) if "trace" in line else None
        match = traces.attached(Match.from_record(line["match"]), trace)
        key = MatchKey(
            line["learner"], line["nature"], match.seed, match.horizon, match.feedback, match.repeat
        )
        self.records.setdefault(key, []).append(
            StoredMatch(key, line["checkpoints"], dict(line["sources"]), match, trace)
        )

    @contextmanager
    def log(
        self, snapshot: Snapshot, versions: Mapping[str, str]
    ) -> Iterator[Callable[[StoredMatch], Match]]:
        """Start this run's log, and yield the function that adds a match to it.

        That gives the match back with its trace on disk, so that a long run does not fill the memory.
        """
        if self._version != VERSION:  # an older olframe would take the new lines for damage
            self.directory.mkdir(parents=True, exist_ok=True)
            with atomic_write(self.directory / MARKER) as marker:
                marker.write(json.dumps({"format": FORMAT, "version": VERSION}).encode() + b"\n")
        numbers = (log.name.split("-")[1] for log in self._logs)
        number = 1 + max((int(number) for number in numbers if number.isdecimal()), default=0)
        path = self.directory / f"run-{number:06}-{secrets.token_hex(4)}.jsonl"
        file, synced, known = path.open("xb"), time.monotonic(), dict(snapshot.sources)

        def write(line: Mapping[str, Any]) -> None:
            nonlocal synced
            try:
                file.write(json.dumps(line).encode() + b"\n")
                file.flush()
                if time.monotonic() - synced > _SYNC_SECONDS:
                    os.fsync(file.fileno())
                    synced = time.monotonic()
            except OSError as error:
                error.filename = str(path)
                raise

        def add(stored: StoredMatch) -> Match:
            key, checkpoints, sources, match, _ = stored
            if unknown := dict(sources.items() - known.items()):
                write(attrs.asdict(Snapshot(unknown)))
                known.update(unknown)
            specs = {"learner": key.learner, "nature": key.nature}
            trace = traces.save(self.directory, match.trace) if match.trace else None
            named = {"trace": trace.name} if trace else {}
            write(
                {**specs, "checkpoints": checkpoints, "sources": sources, "match": match.to_record(), **named}
            )
            return traces.attached(match, trace)

        try:
            write({"versions": versions, **attrs.asdict(snapshot)})
            yield add
            os.fsync(file.fileno())
        finally:
            with suppress(OSError):  # it would only repeat the error of a failed write
                file.close()


def load_results(directory: str | os.PathLike[str]) -> Results:
    """The matches stored in a directory, each once. No plugin is needed.

    A match is left out, with a warning, if a later run there saw other code or data behind its players.
    """
    store = Store(directory)
    if not store.exists:
        problem = f"it has no {MARKER}" if store.directory.exists() else "no such directory"
        raise InputError(f"{directory} holds no results of olframe: {problem}")
    snapshot = store.snapshot
    current: dict[MatchKey, Match] = {}
    for key, records in store.records.items():
        if fresh := [stored.match for stored in reversed(records) if stored.is_fresh(snapshot.sources)]:
            current[key] = next((match for match in fresh if match.status != "failed"), fresh[0])
    if stale := len(store.records) - len(current):
        warnings.warn(
            f"{directory}: left out {stale} stale match(es), played before a change to their code or data",
            stacklevel=2,
        )
    learners, natures = (
        {spec: at for at, spec in enumerate(specs)} for specs in (snapshot.learners, snapshot.natures)
    )
    order = sorted(current, key=lambda key: (learners.get(key.learner, -1), natures.get(key.nature, -1), key))
    return Results(
        attrs.evolve(
            current[key],
            learner=snapshot.learners.get(key.learner, key.learner),
            nature=snapshot.natures.get(key.nature, key.nature),
        )
        for key in order
    )
