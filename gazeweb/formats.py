"""Template filters, so that a figure looks the same on every page."""

from django.template import Library

from processing import wording

register = Library()
for spelling in (wording.percent, wording.decimal, wording.clock, wording.sentence):
    register.filter(spelling)
