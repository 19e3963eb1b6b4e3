"""Which of a pair's topics are out of date, and working them out from its trajectories."""

import dataclasses
from collections.abc import Iterable, Mapping
from typing import Any

import pyarrow as pa

from reportgen.core.containment import Contained
from reportgen.core.objective import Memo, Objective
from reportgen.core.runs import Run, pair_label
from reportgen.core.threads import one_thread
from reportgen.optimise.registry import ALGORITHMS
from reportgen.store.manifest import Manifest, Stamp
from reportgen.store.results import Analysed
from reportgen.topics.analysis import TopicResult, analyse, with_needs
from reportgen.topics.registry import PAIR_TOPICS, schema
from reportgen.topics.subject import Subject
from reportgen.topics.topic import Grid, PairTopic, Tables
from reportgen.warehouse.arrow import from_grid, from_rows

SUITES = ("bbobtorch", "bbob", "bits", "permutations")  # whose objectives we can make, and call at will


def stale_topics(manifest: Manifest) -> list[PairTopic[Any]]:
    """Those that the objective would renew. A topic goes stale with its needs, and with its allowance."""
    stale: list[PairTopic[Any]] = []
    for topic in PAIR_TOPICS:
        stamp = manifest.topics.get(topic.name, Stamp(None))
        follows = any(
            other in topic.needs or (other.calls_objective and topic.calls_objective) for other in stale
        )
        if follows or (stamp.version, stamp.state) != (topic.version, "done"):
            stale.append(topic)
    return stale


def _planned(manifest: Manifest, misses_objective: bool) -> tuple[list[PairTopic[Any]], dict[str, Stamp]]:
    """The topics to work out, and the stamps of all, but for the evaluations of the former."""
    stamps, due = dict(manifest.topics), []
    # Results that took the objective are not replaced by ones made without it.
    held = {name for name, stamp in stamps.items() if stamp.version and stamp.state != "without_objective"}
    for topic in stale_topics(manifest):
        spenders = [other.name for other in with_needs([topic]) if other.calls_objective and misses_objective]
        old = stamps.get(topic.name, Stamp(None))
        if held.intersection(spenders):
            stamps[topic.name] = dataclasses.replace(old, state="kept" if old.version else "waiting")
        elif (
            not spenders
            or old.version != topic.version
            or old.state == "failed"
            or any(need in due for need in topic.needs)
        ):
            stamps[topic.name] = Stamp(topic.version, "without_objective" if spenders else "done")
            due.append(topic)
    return due, stamps


def needs_renewal(manifest: Manifest, objective_at_hand: bool) -> bool:
    due, stamps = _planned(manifest, manifest.has_objective and not objective_at_hand)
    return bool(due) or stamps != manifest.topics


def renew(
    old: Analysed, runs: Iterable[Run], objective: Objective | None, memo: Memo | None = None
) -> Analysed:
    """`old` with every topic that can be brought up to date."""
    manifest = old.manifest
    subject = Subject(
        runs,
        manifest.runs,
        manifest.length,
        manifest.variables,
        manifest.maximise,
        has_populations=manifest.coverage == "full",
        objective=objective,
        is_cheap=manifest.provenance.get("suite") in SUITES,
        misses_objective=manifest.has_objective and objective is None,
        settings=manifest.settings,
        is_unordered=manifest.is_unordered,
        settings_known=manifest.settings_known or not manifest.imported,
        by_trial=manifest.by_trial,
        direction_assumed=manifest.direction_assumed,
        constraint_names=manifest.constraint_names,
        limits=manifest.limits,
        units=manifest.units,
        is_slow=manifest.is_slow,
        optimum=manifest.optimum,
        benchmark=manifest.provenance.get("benchmark"),
        fitness_name=manifest.fitness_name,
        only_improvements=manifest.coverage == "improvements",
        memo=memo,
        data="search" if manifest.provenance.get("kind") in ALGORITHMS else manifest.data,
        result_names=manifest.result_names,
        contexts=manifest.contexts,
        folds=manifest.folds,
        cost=manifest.cost,
        baseline=manifest.baseline,
        objectives=manifest.objectives,
    )
    due, stamps = _planned(manifest, subject.misses_objective)
    results, spent = dict(old.results), {name: stamp.evaluations for name, stamp in stamps.items()}
    # Until a topic has succeeded, it keeps what results it had.
    intended, label = dict(stamps), pair_label(manifest.names)
    for topic in due:
        stamps[topic.name] = dataclasses.replace(manifest.topics.get(topic.name, Stamp(None)), state="failed")
    with one_thread(), Contained(f"the analysis of {label}"):
        for answer in analyse(subject, due, spent, label) if due else ():
            if answer.topic in due and not answer.failed:
                name = answer.topic.name
                with Contained(f"the topic {name} of {label}"):
                    results[name] = _tables(answer, manifest)
                    stamps[name] = dataclasses.replace(intended[name], evaluations=answer.evaluations)
    return Analysed(dataclasses.replace(manifest, topics=stamps), results)


def _tables(answer: TopicResult[Any], manifest: Manifest) -> dict[str, pa.Table]:
    if answer.result is None and answer.inputs.subject.shape not in answer.topic.shapes:
        return {}
    names = {"algorithm": manifest.algorithm, "problem": manifest.problem}
    findings = from_rows(schema()["findings"], (finding.as_row() for finding in answer.findings()), **names)
    return as_arrow(answer.tables(), names) | {"findings": findings}


def as_arrow(tables: Tables, names: Mapping[str, str]) -> dict[str, pa.Table]:
    return {
        part.table: from_grid(schema()[part.table], part.columns, **names)
        if isinstance(part, Grid)
        else from_rows(schema()[part.table], part.rows, **names)
        for part in tables
    }
