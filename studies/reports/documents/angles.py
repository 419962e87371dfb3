"""What the PDF of a run of angles says."""

from datetime import datetime

from processing.angles.settings import METHODS
from processing.codings.agreement import RESAMPLES
from processing.wording import angle_name, counted, decimal, degrees, interval, p_value
from studies.analysis.models import Run
from studies.reports.angles import charts
from studies.reports.angles.results import AngleResults
from studies.reports.documents.methods import software
from studies.reports.documents.references import cited_in
from studies.reports.documents.typesetting import Document
from studies.reports.shown import Shown


def method(results: AngleResults) -> str:
    settings, run = results.settings, results.run
    if settings.method == "paper":
        how = (
            "linear regression on the parameters of an active appearance model (Cootes et al., 2001), selected by "
            f"{settings.criterion.upper()}, following Takatani et al., 2010"
        )
    else:
        how = f"{'kernel ' * settings.unseen}ridge regression on the eye region and the landmarks"
    source = "the other subjects’ training images alone" if settings.unseen else "their own training images"
    return (
        f"Angles were estimated for {counted(len(results.entries), 'subject')} with gazeweb {run.versions['gazeweb']}. "
        f"Landmarks came from MediaPipe’s face mesh (Kartynnik et al., 2019). The method was {how}. Each subject’s "
        f"test images were estimated from the angles of {source}. An error is the mean over subjects of each one’s "
        f"mean absolute error, with a 95% interval from {RESAMPLES:,} resamples of subjects (seed {settings.seed})."
    )


def angle_report(run: Run, made_at: datetime) -> Document:
    results = AngleResults(run)
    doc = Document(run.scope.name, f"Report on {run}: head and gaze angles", made_at)
    doc.heading("Methods")
    doc.say(paragraph := method(results), " ".join(results.sentences))
    for angle, view in results.views.items():
        if view.main.subjects:
            doc.heading(angle_name(angle).capitalize())
            errors = [
                (each.name, degrees(each.mae), interval(each.bounds), f"{each.images:,}") for each in view.methods
            ]
            doc.table(Shown.of("Each method", ["Method", "Error", "95% interval", "Images"], errors), "")
            tests = [
                (METHODS[test.first], METHODS[test.second], decimal(test.difference), p_value(test.p_holm))
                for test in view.paired
                if view.main.method in (test.first, test.second) and test.p_holm is not None
            ]
            header = ["First", "Second", "Difference, °", "Holm’s p"]
            doc.table(Shown.of("Paired t-tests", header, tests, words=2), "Subjects are the unit.")
            doc.chart(charts.scatter_chart(view), "Estimated against true, with a point for each test image.")
    doc.heading("Each subject")
    maes = [dict(view.subjects) for view in results.views.values()]
    rows = [
        (
            entry.title,
            f"{results.estimated_images(entry)} of {len(tests.shots)}",
            *(degrees(each.get(entry)) for each in maes),
        )
        for entry, tests in results.tests.items()
    ]
    header = ["Subject", "Test images", *(angle_name(angle).capitalize() for angle in results.angles)]
    doc.table(Shown.of("Mean absolute errors", header, rows), "A subject who was left out has none.")
    doc.heading("References and software")
    doc.say(*cited_in([paragraph]), *software([run]), kind="reference")
    return doc
