"""The works that a methods paragraph may cite."""

from collections.abc import Iterable

# Each under the form in which it is cited.
WORKS = {
    "Bland & Altman, 1986": "Bland, J. M., & Altman, D. G. (1986). Statistical methods for assessing agreement between "
    "two methods of clinical measurement. The Lancet, 327(8476), 307–310.",
    "Cadavid et al., 2009": "Cadavid, S., Mahoor, M. H., Messinger, D. S., & Cohn, J. F. (2009). Automated "
    "classification of gaze direction using spectral regression and support vector machine. 3rd International "
    "Conference on Affective Computing and Intelligent Interaction and Workshops. doi:10.1109/ACII.2009.5349517",
    "Cohen, 1960": "Cohen, J. (1960). A coefficient of agreement for nominal scales. Educational and Psychological "
    "Measurement, 20(1), 37–46.",
    "Cootes et al., 2001": "Cootes, T. F., Edwards, G. J., & Taylor, C. J. (2001). Active appearance models. IEEE "
    "Transactions on Pattern Analysis and Machine Intelligence, 23(6), 681–685.",
    "Kartynnik et al., 2019": "Kartynnik, Y., Ablavatski, A., Grishchenko, I., & Grundmann, M. (2019). Real-time "
    "facial surface geometry from monocular video on mobile GPUs. arXiv:1907.06724.",
    "Matthews & Baker, 2004": "Matthews, I., & Baker, S. (2004). Active appearance models revisited. International "
    "Journal of Computer Vision, 60(2), 135–164.",
    "McGraw & Wong, 1996": "McGraw, K. O., & Wong, S. P. (1996). Forming inferences about some intraclass correlation "
    "coefficients. Psychological Methods, 1(1), 30–46.",
    "Takatani et al., 2010": "Takatani, M., Ariki, Y., & Takiguchi, T. (2010). Gaze estimation using regression "
    "analysis and AAMs parameters selected based on information criterion. Computer Vision – ACCV 2010 Workshops.",
}


def cited_in(paragraphs: Iterable[str]) -> list[str]:
    text = " ".join(paragraphs)
    return [work for citation, work in WORKS.items() if citation in text]
