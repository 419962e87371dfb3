"""What the PDF of a study, or of one of its runs, says."""

from processing.progress import Progress
from processing.wording import decimal, interval, percent
from studies.analysis.changes import changes_since
from studies.reports.charts import calibration_chart
from studies.reports.coders.reliability import Reliability
from studies.reports.documents import methods
from studies.reports.documents.material import Material
from studies.reports.documents.references import cited_in
from studies.reports.documents.typesetting import Document
from studies.reports.forest import forest_chart, labs_table, subjects_table
from studies.reports.looking import charts, tables
from studies.reports.looking.findings import NOT_GIVEN, SOURCES, Findings
from studies.reports.looking.terms import TERMS
from studies.reports.results import Group
from studies.reports.shown import Cell, Shown

LEAD = "proportion_at"
MEANS = "Means over dyads, each with its 95% interval and the number of dyads."


def study_report(material: Material, on_progress: Progress) -> Document:
    scope, everyone = material.scope, material.sample.findings
    subtitle = f"Report on {scope.run or 'the study'} · Codings: {SOURCES[material.sample.source].lower()}"
    doc = Document(scope.study.name, subtitle, material.made_at)
    doc.say(*warnings(material), kind="warning")
    doc.heading("Methods")
    doc.say(*(paragraphs := methods.paragraphs(material)))
    for done, findings in enumerate(everyone):
        on_progress(done / len(everyone))
        whose = f": the {findings.person}s" * (len(everyone) > 1)
        doc.heading(f"Sample and exclusions{whose}")
        doc.table(tables.flow_table(findings), "Families who withdrew their consent are not counted.")
        doc.heading(f"Agreement between coders{whose}")
        between_coders(doc, material.coders[findings.person])
        if group := material.results and material.results.group(findings.person):
            doc.heading(f"The model against the coders{whose}")
            model_against_coders(doc, group, findings)
        if findings.cases:
            doc.heading(f"How the {findings.person}s looked")
            looking(doc, findings)
    doc.heading("References and software")
    doc.say(*cited_in(paragraphs), *methods.software(material.runs), kind="reference")
    for findings in everyone:
        doc.heading(f"Appendix: each {findings.person}")
        if group := material.results and material.results.group(findings.person):
            doc.table(subjects_table(group.subjects), f"In {group.run}. A dyad’s visits are pooled.")
        doc.table(tables.visits_table(findings, 0, range(len(findings.cases))), "Over the whole visit.")
        doc.table(tables.left_out_table(findings), "")
    if material.results:
        rows = [(entry.title, entry.left_out) for entry, _ in material.results.left_out()]
        doc.table(Shown.of(f"What {material.results.run} could not use", ["Recording", "Why"], rows, words=2), "")
    return doc


def warnings(material: Material) -> list[str]:
    found = ["This is the synthetic demo. Its figures say nothing about real infants."] * material.scope.study.synthetic
    if run := material.results and material.results.run:
        if run.outdated:
            found.append(f"{run} used someone whose consent has since changed. Its pooled figures still count them.")
        if changes := changes_since(run):
            found.append(f"Since {run} took its inputs, {', and '.join(changes)}.")
    return found


def between_coders(doc: Document, found: Reliability) -> None:
    if not found.pairs:
        doc.say("No visit has two independent codings, so agreement between coders is not known.")
        return
    rows = [
        (
            row.name,
            str(len(row.pairs)),
            Cell(decimal(row.mean_kappa), interval(row.mean_kappa_bounds) * bool(row.mean_kappa_bounds)),
            percent(row.tally.coverage),
            percent(row.figures["agreement"].value),
            decimal(row.figures["ac1"].value),
        )
        for row in (*found.whole, *(found.labs if len(found.labs) > 1 else ()))
    ]
    header = ["Family’s lab", "Pairs", "Mean kappa", "Coverage", "Agreement", "Gwet’s AC1"]
    caption = "From the coders’ originals. Coverage is the share of the shorter coding that the other covers too."
    doc.table(Shown.of("Double coding", header, rows), caption)
    iccs = [(label, Cell(decimal(each.value), each.why)) for label, each in found.whole[0].labelled_iccs]
    doc.table(Shown.of("The two coders’ measures", ["Measure", "ICC"], iccs), "Over the time that both coded.")


def model_against_coders(doc: Document, group: Group, findings: Findings) -> None:
    doc.say(
        f"{group.sentence} Kappa is agreement with chance taken out: 0 is chance, and 1 is perfect. Coverage is the "
        "share of the coder’s at and away frames that the model coded too. These figures are over all whom "
        f"{group.run} scored, before any rule of exclusion."
    )
    caption = "Each dyad’s kappa, and each lab’s mean with its 95% interval. Coverage is in brackets."
    doc.chart(forest_chart(group), f"{caption} The paper’s figures are from other infants and another procedure.")
    doc.table(labs_table(group), "")
    counts = [(f"Coder: {code}", *(f"{count:,}" for count, _ in cells)) for code, cells in group.confusion]
    doc.table(Shown.of("Frames by code", ["", "Model: at", "Model: away", "Model: uncodable"], counts), "")
    doc.chart(calibration_chart(group), "How often the model was right, against its confidence.")
    doc.table(tables.concordance_table(findings, 0), "For the included visits. The bias is the model minus the coder.")
    for measure in (LEAD, "shifts_per_min"):
        caption = f"Bland–Altman plot of {TERMS[measure].label.lower()}, with a point for each visit."
        doc.chart(charts.bland_altman_chart(findings, 0, measure), caption)


def looking(doc: Document, findings: Findings) -> None:
    doc.table(tables.overview_table(findings), MEANS)
    doc.chart(charts.course_chart(findings, ""), "Looking over time: the mean over dyads, with its 95% interval.")
    for by, grouping in findings.sample.groupings.items():
        if len(set(findings.levels(by)) - {NOT_GIVEN}) > 1:
            doc.heading(f"By {grouping.lower()}", level=2)
            doc.chart(
                charts.means_chart(findings, by, LEAD),
                f"{TERMS[LEAD].label} by {grouping.lower()}, with 95% intervals.",
            )
            for measure in (LEAD, "shifts_per_min"):
                doc.table(tables.levels_table(findings, by, measure), MEANS)
    doc.heading("Definitions", level=2)
    doc.say(*(f"{TERMS[name].label}. {TERMS[name].definition}" for name in findings.measures), kind="reference")
