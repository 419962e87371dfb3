from django.db import migrations
from django.utils import timezone


def start_the_clock(apps, schema_editor):
    """A dyad that is withdrawn already gets the whole seven days, from now."""
    apps.get_model("catalog", "Dyad").objects.filter(consent="withdrawn").update(withdrawn_at=timezone.now())


class Migration(migrations.Migration):
    dependencies = [("catalog", "0002_many_labs")]
    operations = [migrations.RunPython(start_the_clock)]
