from studies.catalog.models.binning import Binnable, BinQuerySet
from studies.catalog.models.consent import ANALYSABLE, Consent, ConsentEntry, ConsentRecord, Dyad, Participant
from studies.catalog.models.recordings import Recording, Transfer, Upload
from studies.catalog.models.studies import GroupingField, LabInvitation, Study
from studies.catalog.models.visits import Episode, PartOfVisit, Person, Visit

__all__ = [
    "ANALYSABLE",
    "BinQuerySet",
    "Binnable",
    "Consent",
    "ConsentEntry",
    "ConsentRecord",
    "Dyad",
    "Episode",
    "GroupingField",
    "LabInvitation",
    "PartOfVisit",
    "Participant",
    "Person",
    "Recording",
    "Study",
    "Transfer",
    "Upload",
    "Visit",
]
