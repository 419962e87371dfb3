from studies.analysis.models.angles import AngleEntry, AngleTrace
from studies.analysis.models.calibration import CalibrationPerson, CalibrationSet, CalibrationSubject, CalibrationUpload
from studies.analysis.models.reports import Report, Rules, Sheet
from studies.analysis.models.runs import Entry, Model, Run
from studies.analysis.models.tracks import Track

__all__ = [
    "AngleEntry",
    "AngleTrace",
    "CalibrationPerson",
    "CalibrationSet",
    "CalibrationSubject",
    "CalibrationUpload",
    "Entry",
    "Model",
    "Report",
    "Rules",
    "Run",
    "Sheet",
    "Track",
]
