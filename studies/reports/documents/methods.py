"""The methods paragraphs, written from the settings that were really used."""

from processing import __version__
from processing.codings.agreement import RESAMPLES
from processing.wording import counted, decimal, interval, percent
from studies.analysis.models import Run
from studies.analysis.sheets import HUMAN
from studies.reports.documents.material import Material
from studies.reports.looking.findings import Findings
from studies.reports.results import Group

TRACKING = (
    "Faces were found with MediaPipe’s face mesh (Kartynnik et al., 2019), and followed in every frame with an active "
    "appearance model built for each person (Cootes et al., 2001; Matthews & Baker, 2004)."
)
MEASURES = (
    "A look was an unbroken run of one code, and one that crossed an episode’s edge counted in each episode for the "
    "part inside. The proportion at and the rate of shifts, which were direct changes between at and away, are of the "
    "codable time. A dyad’s visits were averaged before means were taken over dyads. The 95% intervals are "
    f"percentiles of {RESAMPLES:,} resamples of dyads."
)


def paragraphs(material: Material) -> list[str]:
    found = [" ".join(filter(None, [sample(each), coders(material, each)])) for each in material.sample.findings]
    found += [classifier(run, named=len(material.runs) > 1) for run in material.runs]
    found += [validation(group) for group in material.results.groups] if material.results else []
    compared = any(each.concordances(0) for each in material.sample.findings)
    concordance = (
        " The model’s measures were compared with the coders’ over the time on which it was scored, by the intraclass "
        "correlation (two-way, absolute agreement, single rater; McGraw & Wong, 1996) and by limits of agreement "
        "(Bland & Altman, 1986)."
    )
    return [*found, f"Measures were computed with gazeweb {__version__}. {MEASURES}{concordance * compared}"]


def sample(findings: Findings) -> str:
    person, steps = findings.person, findings.steps
    labs = counted(len({case.lab_id for case in findings.cases}), "lab")
    text = f"The {person}’s gaze was analysed in {counted(len(findings.cases), 'visit')} of "
    text += f"{counted(findings.dyads, 'dyad')} from {labs}, as at the partner, away or uncodable."
    if ages := [case.age_days for case in findings.cases if case.age_days is not None]:
        known = f", at the {len(ages):,} visits for which the age is known" * (len(ages) < len(findings.cases))
        text += f" Infants were {min(ages)} to {max(ages)} days old, {sum(ages) / len(ages):.0f} on average{known}."
    if rules := [
        f"{step.reason[0].lower()}{step.reason[1:]} ({step.left_out:,})" for step in steps[1:] if step.left_out
    ]:
        text += f" Of {counted(steps[0].remaining, 'visit')}, these were left out: {'; '.join(rules)}."
    pairs = zip(findings.cases, findings.included, strict=True)
    humans = [case.human[person] for case, number in pairs if findings.kinds[number] == HUMAN]
    sources = {
        "a consensus of coders": sum(each.role == "consensus" and not each.assisted for each in humans),
        "one coder": sum(each.role != "consensus" and not each.assisted for each in humans),
        "a person’s revision of the model’s coding": sum(each.assisted for each in humans),
        "the model alone": len(findings.by_model),
    }
    used = ", and from ".join(f"{source} in {counted(count, 'visit')}" for source, count in sources.items() if count)
    return text + f" The measures come from {used}." * bool(used)


def coders(material: Material, findings: Findings) -> str:
    for row in material.coders[findings.person].whole:
        visits = counted(len({pair.first.coding.visit_id for pair in row.pairs}), "visit")
        return (
            f"Two people coded {visits} independently. Over the time that both coded (coverage "
            f"{percent(row.tally.coverage)}), with the millisecond as the unit and each of the study’s codes as a "
            f"category, mean kappa (Cohen, 1960) was {decimal(row.mean_kappa)} (95% interval "
            f"{interval(row.mean_kappa_bounds)}) and agreement {percent(row.figures['agreement'].value)}."
        )
    return ""


def classifier(run: Run, *, named: bool) -> str:
    learning = run if run.learns else run.applies and run.applies.run
    start = (
        f"{f'In {run}, videos' if named else 'Videos'} were coded automatically with gazeweb {run.versions['gazeweb']}"
    )
    if not learning:
        return (
            f"{start}, by a model that was imported or has since been erased, so its settings are not known. {TRACKING}"
        )
    settings = learning.settings
    machine = (
        f"a support vector machine with a radial basis kernel (C = {settings.svm_c}), trained on one frame in "
        f"{settings.svm_stride}"
    )
    if settings.method == "paper":
        weights = "heat-kernel" if settings.weighting == "heat" else "binary"
        method = (
            f"Following Cadavid et al., 2009, each eye patch, minus the person’s neutral patch, was projected into "
            f"{settings.dimensions} dimensions by spectral regression ({settings.neighbours} neighbours from other "
            f"subjects, {weights} weights, one frame in {settings.subspace_stride}), and classified by {machine}. "
            "Frames in which the head was turned far were uncodable, and there was no smoothing."
        )
    else:
        method = (
            "In a method developed from that of Cadavid et al., 2009, features of the eyes were measured against the "
            f"person’s neutral, projected into {settings.dimensions} dimensions, and classified by {machine}. A hidden "
            "Markov model smoothed the result. A head that was turned far counted as away, and blinks did not "
            "end a look."
        )
    adapted = (
        f" The first {settings.adapt_s} s of a visit’s coding adapted the model to that person, and were not scored."
    )
    source = f", by the model of {learning}" * (learning != run)
    return (
        f"{start}{source} (seed {settings.seed}). {TRACKING} {method}{adapted * bool(settings.adapt_s and run.learns)}"
    )


def validation(group: Group) -> str:
    summary = group.summary
    how = (
        f"by leaving out each of {group.groups} groups of dyads in turn"
        if group.groups
        else "by leaving out each dyad in turn"
    )
    how = how if group.run.learns else "on dyads that it had not learnt from"
    text = (
        f"The {group.person} model of {group.run} was validated {how}. "
        f"Over {counted(summary.subjects_with_kappa, 'dyad')}, its mean frame-by-frame kappa (Cohen, 1960) against the "
        f"coders was {decimal(summary.mean_kappa)} (95% interval {interval(summary.mean_kappa_bounds)}; pooled "
        f"{decimal(summary.pooled.kappa)}), with {percent(summary.pooled.agreement)} agreement. It coded "
        f"{percent(summary.pooled.coverage)} of the frames that the coders called at or away."
    )
    if undefined := summary.subjects - summary.subjects_with_kappa:
        text += f" Kappa was undefined for {undefined} more."
    if lab := group.new_lab:
        coverage = percent(lab.pooled.coverage)
        text += f" With each lab left out, mean kappa was {decimal(lab.mean_kappa)} (coverage {coverage})."
    return text


def software(runs: list[Run]) -> list[str]:
    return [f"{run} used {', '.join(f'{name} {number}' for name, number in run.versions.items())}." for run in runs]
