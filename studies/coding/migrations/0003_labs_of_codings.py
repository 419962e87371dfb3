from django.db import migrations
from django.db.models import OuterRef


def credit_the_family_s_lab(apps, schema_editor):
    lab = apps.get_model("catalog", "Visit").objects.filter(pk=OuterRef("visit")).values("dyad__lab")
    for name in ("Coding", "Assignment"):
        apps.get_model("coding", name).objects.update(lab=lab)


class Migration(migrations.Migration):
    dependencies = [("coding", "0002_many_labs")]
    operations = [migrations.RunPython(credit_the_family_s_lab)]
