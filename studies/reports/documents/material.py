"""All that a report on a study, or on one of its runs, draws on."""

from datetime import datetime
from functools import cached_property

from studies.analysis.cases import Scope
from studies.analysis.models import Run
from studies.coding.models import Coding
from studies.reports.coders.reliability import Reliability
from studies.reports.looking.findings import Sample
from studies.reports.results import Results, latest_run


class Material:
    """It holds only what every lab of the study may see, since every lab gets the same file."""

    def __init__(self, scope: Scope, source: str, made_at: datetime) -> None:
        self.scope, self.made_at, self.sample = scope, made_at, Sample(scope, source=source)
        run = scope.run or latest_run(scope.study)
        self.results = Results(run, released=True) if run else None
        codings = Coding.objects.filter(visit__in=[case.visit_id for case in self.sample.cases])
        self.coders = {each.person: Reliability(scope.study, codings, each.person) for each in self.sample.findings}

    @cached_property
    def runs(self) -> list[Run]:
        """Those whose figures or automatic codings it uses."""
        used = {each.run_id for case in self.sample.cases for each in case.model.values()}
        return list(Run.objects.filter(pk__in=[*used, (self.results and self.results.run.pk) or 0]).order_by("number"))
