"""Choose a study's model, try one on it, and take one to or from another site."""

import numpy as np
from django.core.files.uploadedfile import UploadedFile
from django.db import transaction
from django.db.models import Q
from django.utils import timezone

from processing.errors import InputError
from processing.gaze.portable import MOST_BYTES, Portable, mark_of
from studies.analysis.applying import apply, code_new_uploads
from studies.analysis.models import Model, Run
from studies.catalog.files import store_written
from studies.catalog.models import Recording, Study
from studies.labs import audit
from studies.labs.models import User

MOST_IMPORTED = 50


def choose(model: Model) -> None:
    Model.objects.filter(pk=model.pk).update(chosen_at=timezone.now())
    code_new_uploads(model.study_id)


def try_out(model: Model) -> Run | None:
    """None if there is no tracked video that it has not learnt from."""
    return apply(model, ~Q(recording__visit__dyad__in=model.dyads.all()))


def export(model: Model, user: User) -> bytes:
    portable, counts = model.portable(), model.error_counts()
    portable.error_counts = np.sum(counts, axis=0).tolist() if counts else None
    assert model.study
    told = {model.study.owner_id, *model.dyads.values_list("lab", flat=True)}
    audit.downloaded(told, user, f"{model} of {model.study}")
    return portable.model_dump_json().encode()


def take_in(study: Study, file: UploadedFile | None) -> Model:
    if file is None:
        raise InputError("choose a model's file")
    if study.models.filter(run=None).count() >= MOST_IMPORTED:
        raise InputError(f"a study can import {MOST_IMPORTED} models")
    portable = Portable.read(data := file.read(MOST_BYTES + 1))
    stored = store_written(lambda out: out.write(data), study.prefix, "model.json")
    # If it learnt from families of this very site, their consent goes on holding for it.
    videos, seen = Recording.objects.values_list("sha256", "visit__dyad"), set(portable.seen)
    with transaction.atomic():
        model = study.models.create(person=portable.person, file=stored, name=(file.name or "model")[:120])
        model.dyads.set({dyad for sha256, dyad in videos if mark_of(sha256) in seen})
    return model
