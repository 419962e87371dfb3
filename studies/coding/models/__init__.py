from studies.coding.models.assignments import Assignment, Comparison, Edit, Remark
from studies.coding.models.codings import REFERENCE_ROLES, Coding, CodingRole, CodingVersion, Task, save_coding
from studies.coding.models.imports import CodingUpload, SavedChoices
from studies.coding.models.schemes import Scheme, plain_codes

__all__ = [
    "REFERENCE_ROLES",
    "Assignment",
    "Coding",
    "CodingRole",
    "CodingUpload",
    "CodingVersion",
    "Comparison",
    "Edit",
    "Remark",
    "SavedChoices",
    "Scheme",
    "Task",
    "plain_codes",
    "save_coding",
]
