from studies.labs.models.events import Action, Event
from studies.labs.models.keys import Invitation, Link, Token
from studies.labs.models.people import Lab, LabQuerySet, Membership, User

__all__ = ["Action", "Event", "Invitation", "Lab", "LabQuerySet", "Link", "Membership", "Token", "User"]
