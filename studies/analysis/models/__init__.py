from studies.analysis.models.angles import AngleEntry, AngleTrace
from studies.analysis.models.calibration import CalibrationPerson, CalibrationSet, CalibrationSubject, CalibrationUpload
from studies.analysis.models.runs import Entry, Model, Report, Run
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
    "Run",
    "Track",
]
