"""The roles that a person can have in a lab, and which of them may do what."""

from django.db import models


class Role(models.TextChoices):
    ADMIN = "admin"
    RESEARCHER = "researcher"
    CODER = "coder"
    VIEWER = "viewer"


ADMINS = (Role.ADMIN,)
EDITORS = (*ADMINS, Role.RESEARCHER)
READERS = (*EDITORS, Role.VIEWER)
CODERS = (*EDITORS, Role.CODER)  # who can be given a visit to code
EVERYONE = tuple(Role)

DESCRIPTIONS = {
    Role.ADMIN: "Does all that a researcher does. Also invites and removes people and labs, and reads the audit trail.",
    Role.RESEARCHER: "Uploads, records consent, codes, assigns coding, starts runs, and downloads the lab's originals.",
    Role.CODER: "Sees only the visits that are assigned to them, and codes those.",
    Role.VIEWER: "Watches and reads the lab's studies and results, and changes nothing.",
}
