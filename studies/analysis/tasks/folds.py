from contextlib import suppress

from django.utils import timezone

from processing.codings.agreement import confusion
from processing.gaze.classifier import Classifier
from processing.gaze.examples import TooLittleError
from processing.gaze.fold import Fold
from processing.gaze.portable import Portable, mark_of
from processing.gaze.settings import all_variants, main_variant
from processing.progress import ignore, stage
from studies.analysis.models import Entry, Run
from studies.analysis.tasks.clips import opened, require_consent, track_of
from studies.analysis.tasks.lessons import lessons_of, taking_part
from studies.analysis.tasks.outcomes import settle, split_coding
from studies.catalog.files import store_written
from studies.jobs.attempt import Attempt


def fold(attempt: Attempt, run_id: int, person: str, unseen: list[int]) -> None:
    """Learn from all coded dyads but the `unseen`, and code the entries that were given to this job."""
    run = Run.objects.get(pk=run_id)
    require_consent(run_id)
    everyone, settings, main = taking_part(run, person), run.settings, main_variant(run.settings)
    members = list(everyone.filter(fold=attempt.job))
    teaching = everyone.exclude(human=None).exclude(visit__dyad__in=unseen)
    scoring = any(entry.human and not entry.human.assisted for entry in members)
    # A model-assisted coding holds traces of the codings that its model learnt from, which may be the very ones scored.
    teachers = list(teaching.exclude(human__assisted=True) if scoring else teaching)
    lessons = lessons_of(run, teachers, stage(attempt.report, 0, 0.3))
    model = Fold(lessons, settings, all_variants(settings) if scoring else [main], stage(attempt.report, 0.3, 0.9))

    stores = []
    for entry in members:
        with opened(entry) as clip:
            given, truth = split_coding(entry, clip)
            stores.append(settle(entry, clip, model.code(clip, given), model.classifiers[main].machine, truth))
        attempt.report(0.95)
    stored = "" if unseen or settings.method == "paper" else store_model(run, model.classifiers[main], teachers)

    with attempt.finishing():
        for store in stores:
            store()
        if stored:
            kept = run.models.create(person=person, file=stored, study=run.study, chosen_at=timezone.now())
            kept.dyads.set({entry.visit.dyad_id for entry in teachers})


def store_model(run: Run, classifier: Classifier, teachers: list[Entry]) -> str:
    portable = Portable.of(
        classifier,
        person=teachers[0].person,
        dyad_count=len({entry.visit.dyad_id for entry in teachers}),
        seen=sorted({mark_of(track_of(entry).recording.sha256) for entry in teachers}),
    )
    return store_written(lambda file: file.write(portable.model_dump_json().encode()), run.prefix, "model.json")


def trial(
    attempt: Attempt, run_id: int, person: str, scored: list[int], trials: list[tuple[str, int, list[int]]]
) -> None:
    """Score these dyads with models that learnt from fewer. Each trial is its kind, its size and those dyads."""
    run = Run.objects.get(pk=run_id)
    require_consent(run_id)
    coded, main = list(taking_part(run, person).filter(human__assisted=False)), main_variant(run.settings)
    models = {}
    for done, (kind, size, dyads) in enumerate(trials):
        attempt.report(0.7 * done / len(trials))
        with suppress(TooLittleError):
            lessons = lessons_of(run, [entry for entry in coded if entry.visit.dyad_id in dyads], ignore)
            models[kind, size] = Fold(lessons, run.settings, [main])
    found: dict[int, list[object]] = {}
    for entry in (entry for entry in coded if entry.visit.dyad_id in scored):
        attempt.report(0.8)
        with opened(entry) as clip:
            given, truth = split_coding(entry, clip)
            if truth is not None:
                codes = {variant: model.code(clip, given)[main].codes for variant, model in models.items()}
                found[entry.pk] = [[*variant, confusion(truth, each).tolist()] for variant, each in codes.items()]
    with attempt.finishing():
        for entry in Entry.objects.select_for_update().filter(pk__in=found):
            entry.trials += found[entry.pk]
            entry.save(update_fields=["trials"])
