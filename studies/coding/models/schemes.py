from django.db import models

from processing.codings.intervals import MEANINGS
from studies.catalog.models import Study


def plain_codes() -> dict[str, str]:
    return {meaning: meaning for meaning in MEANINGS}


class Scheme(models.Model):
    study = models.OneToOneField(Study, models.CASCADE, related_name="scheme")
    meanings = models.JSONField(default=plain_codes)  # each code, in lower case, and what it counts as

    def __str__(self) -> str:
        return f"The codes of {self.study}"

    @classmethod
    def meanings_in(cls, study: Study | None) -> dict[str, str]:
        scheme = cls.objects.filter(study=study).first() if study else None
        return dict(sorted((scheme.meanings if scheme else plain_codes()).items()))
