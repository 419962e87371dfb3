"""What each column of a report's tables holds."""

from processing.tables import Listing
from studies.reports.looking.findings import Sample
from studies.reports.looking.listings import group_columns, wide_columns
from studies.reports.looking.terms import TERMS

UNITS = {"share": "From 0 to 1.", "points": "From −1 to 1.", "ms": "In milliseconds.", "rate": ""}
SCORES = {
    "frames": "Frames that both the coder and the model called at or away.",
    "coverage": "The share of the coder’s at and away frames that the model coded too.",
    "kappa": "Cohen’s kappa between the coder and the model, frame by frame.",
    "agreement": "The share of scored frames on which the coder and the model agree.",
    "coverage_at": "Coverage of the coder’s at frames.",
    "coverage_away": "Coverage of the coder’s away frames.",
}
WITH_INTERVALS = {"mean_kappa": "the mean kappa", "pooled_kappa": "the pooled kappa", "icc": "the ICC"}
COLUMNS = {
    "lab": "The family’s lab.",
    "dyad": "The pseudonym, which is unique within its lab.",
    "visit": "The visit’s label.",
    "person": "Whose gaze: infant or parent.",
    "episode": "The episode. Empty for the whole visit.",
    "source": "Whose coding: human or model.",
    "onset_ms": "The start of the episode or visit, in milliseconds on the visit’s clock.",
    "offset_ms": "Its end.",
    "coded_ms": "The time in it that has any code, uncodable included.",
    "role": "The coding’s role: primary, reliability, consensus or automatic.",
    "model_assisted": "1 if a person began this coding from the model’s, else 0.",
    "partner_source": "Whose coding of the partner mutual gaze comes from.",
    "included": "1 if this row counts in the summaries, else 0.",
    "left_out": "The rule that left the visit out.",
    "age_days": "The infant’s age in days.",
    "grouping": "What the visits are grouped by.",
    "level": "The group. In reliability.csv, what the row pools: all, lab, coder pair or visit.",
    "measure": "The figure that the row gives. In means.csv and concordance.csv, a column of measures.csv.",
    "dyads": "The number of dyads. In trials.csv, those that the model learnt from.",
    "visits": "The number of visits.",
    "mean": "The mean over dyads, in the measure’s unit.",
    "sd": "The standard deviation over dyads.",
    "low": "The lower end of the mean’s 95% interval.",
    "high": "The upper end of the mean’s 95% interval.",
    "icc": "The intraclass correlation of coder and model: two-way, absolute agreement, single rater.",
    "bias": "The mean of the model’s value minus the coder’s.",
    "limit_low": "The bias minus 1.96 standard deviations of those differences.",
    "limit_high": "The bias plus 1.96 standard deviations of those differences.",
    "why_undefined": "Why the figure is empty.",
    "step": "The order in which the step was taken, from 0.",
    "reason": "Why it was left out.",
    "visits_left_out": "The visits that this step left out.",
    "visits_remaining": "The visits that remain after it.",
    "coders": "The two coders.",
    "pairs": "The number of pairs of codings.",
    "both_coded_ms": "The time that both coded.",
    "tolerance_ms": "The tolerance for the figures that have one.",
    "value": "The figure’s value.",
    "unit": "What the figure counts: ms, onset or visit.",
    "subjects": "The number of dyads that were scored.",
    "subjects_with_kappa": "Those for whom kappa is defined.",
    "outdated": "1 if the run used someone whose consent has since changed, else 0.",
    "human": "The coder’s code.",
    "model": "The model’s code.",
    "subspace": "How the features were reduced: radial, spectral or pca.",
    "m": "The classifier learnt from every m-th frame.",
    "trial": "lab: each lab was left out. dyads: the model learnt from fewer dyads.",
    "caution": "Why the automatic coding is more likely to be wrong than others.",
    "video": "Empty in a report, since a file’s name stays within its lab.",
    "kind": "human or model, as measured; scored_human or scored_model, over the time that was scored; or original.",
    "coder": "Who made an original.",
    "file": "The coding’s place in the archive. Its columns are onset_ms, offset_ms and code.",
    **SCORES,
    **{f"mean_{name}": f"The mean over dyads. {text}" for name, text in SCORES.items()},
    **{f"pooled_{name}": f"Over all dyads’ frames together. {text}" for name, text in SCORES.items()},
    **{f"{name}_low": f"The lower end of the 95% interval of {what}." for name, what in WITH_INTERVALS.items()},
    **{f"{name}_high": f"The upper end of the 95% interval of {what}." for name, what in WITH_INTERVALS.items()},
}
OF_ONE_FILE = {("confusion.csv", "frames"): "The frames with these two codes."}


def dictionary(tables: dict[str, Listing], sample: Sample) -> Listing:
    meanings = dict(COLUMNS)
    for column, (place, name) in wide_columns(sample).items():
        term, where = TERMS[name], f" in “{sample.episodes[place]}”" * bool(place)
        meanings[column] = f"{term.label}{where}. {term.definition} {UNITS[term.unit]}".strip()
    for column, field in zip(group_columns(sample), sample.fields, strict=True):
        meanings[column] = f"The grouping field “{field.name}”: {', '.join(field.levels)}."
    rows = [
        (name, column, OF_ONE_FILE.get((name, column), meanings[column]))
        for name, table in tables.items()
        for column in table.header
    ]
    return Listing(["file", "column", "meaning"], rows)
