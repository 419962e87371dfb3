from dataclasses import dataclass

from django.db import models

from processing.codings.intervals import MEANINGS
from studies.catalog.models import Study

# The room's other keys are taken, and so is the numeric pad.
CODE_KEYS = "awudeghnpqrtvy1234567890"
USUAL_KEYS = {"at": "a", "away": "w", "uncodable": "u"}
SHADES = {
    "at": ("#1a66b3", "#6fb1e8", "#0d3b69", "#2f9e9e"),
    "away": ("#f0a830", "#c4621a", "#f7d98b", "#b0508c"),
    "uncodable": ("#aab3bd", "#5b6775"),
}
SPARE_SHADES = ("#cdd5de", "#a9c9ea", "#f7d98b", "#bfe3d3", "#dccdec")


def plain_codes() -> dict[str, str]:
    return {meaning: meaning for meaning in MEANINGS}


def still_face() -> list[str]:
    return ["play", "still face", "reunion"]


@dataclass(frozen=True)
class Code:
    code: str
    meaning: str
    key: str
    colour: str
    instructions: str = ""

    @property
    def ink(self) -> str:
        """The colour of text that can be read on it."""
        red, green, blue = bytes.fromhex(self.colour[1:])
        return "#1d2733" if 0.299 * red + 0.587 * green + 0.114 * blue > 135 else "#ffffff"


class Scheme(models.Model):
    study = models.OneToOneField(Study, models.CASCADE, related_name="scheme")
    meanings = models.JSONField(default=plain_codes)  # each code, in lower case, and what it counts as
    styles = models.JSONField(default=dict)  # for a code: its key, colour and instructions
    instructions = models.TextField(blank=True)
    episodes = models.JSONField(default=still_face)  # their names
    pass_kappa = models.FloatField(default=0.75)  # that a new coder needs against the reference visits

    def __str__(self) -> str:
        return f"The codes of {self.study}"

    @classmethod
    def of(cls, study: Study | None) -> "Scheme":
        return (cls.objects.filter(study=study).first() if study else None) or cls(study=study)

    @classmethod
    def meanings_in(cls, study: Study | None) -> dict[str, str]:
        return dict(sorted(cls.of(study).meanings.items()))

    @property
    def codes(self) -> list[Code]:
        """A code that has no key or colour of its own gets a free one."""
        taken = {style["key"] for style in self.styles.values()}
        codes: list[Code] = []
        for code, meaning in sorted(self.meanings.items(), key=lambda each: (MEANINGS[each[1]], each[0])):
            style, shades = self.styles.get(code, {}), SHADES[meaning]
            free = (key for key in USUAL_KEYS[meaning] + code + CODE_KEYS if key in CODE_KEYS and key not in taken)
            taken.add(key := style.get("key") or next(free, ""))
            shade = shades[sum(each.meaning == meaning for each in codes) % len(shades)]
            codes.append(Code(code, meaning, key, style.get("colour") or shade, style.get("instructions", "")))
        return codes

    def episode_codes(self, others: list[str]) -> list[Code]:
        """For marking a visit's episodes, which may have `others` from a manifest."""
        names, keys = dict.fromkeys([*self.episodes, *others]), CODE_KEYS[-10:] + CODE_KEYS[:-10]
        return [Code(name, "", keys[n : n + 1], SPARE_SHADES[n % len(SPARE_SHADES)]) for n, name in enumerate(names)]
