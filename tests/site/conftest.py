import pytest
from django.core.cache import cache

from studies.catalog.models import Study
from tests.site.builders import add_visit, member


@pytest.fixture(autouse=True)
def site(transactional_db, settings, tmp_path):
    settings.MEDIA_ROOT = tmp_path / "files"
    cache.clear()


@pytest.fixture
def user(client):
    """A signed-in admin of the lab North."""
    admin = member("North")
    client.force_login(admin)
    return admin


@pytest.fixture
def study(user):
    return Study.found("Still face", user.memberships.get().lab)


@pytest.fixture
def coded_study(study, films):
    """Three coded dyads, d0 to d2, already tracked."""
    for number in range(3):
        add_visit(study, f"d{number}", films[number])
    return study
