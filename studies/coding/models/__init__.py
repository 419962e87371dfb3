from studies.coding.models.assignments import Assignment
from studies.coding.models.codings import REFERENCE_ROLES, Coding, CodingRole, CodingVersion, save_coding
from studies.coding.models.imports import CodingUpload, SavedChoices
from studies.coding.models.schemes import Scheme, plain_codes

__all__ = [
    "REFERENCE_ROLES",
    "Assignment",
    "Coding",
    "CodingRole",
    "CodingUpload",
    "CodingVersion",
    "SavedChoices",
    "Scheme",
    "plain_codes",
    "save_coding",
]
