from django.db import migrations

from processing.names import folded, tidy


def fold_again(model, name_column, scope_column):
    """Of two that would now share a name, the one that has it already keeps it."""
    for row in model.objects.order_by("pk"):
        wanted = {"folded": folded(getattr(row, name_column)), scope_column: getattr(row, scope_column)}
        if row.folded != wanted["folded"] and not model.objects.filter(**wanted).exists():
            model.objects.filter(pk=row.pk).update(**wanted)


def match_alike_names(apps, schema_editor):
    fold_again(apps.get_model("catalog", "Dyad"), "pseudonym", "lab_id")
    fold_again(apps.get_model("analysis", "CalibrationPerson"), "name", "calibration_id")
    codings = apps.get_model("coding", "Coding").objects
    for name in set(codings.values_list("coder_name", flat=True)):
        if name != tidy(name):
            codings.filter(coder_name=name).update(coder_name=tidy(name))


class Migration(migrations.Migration):
    dependencies = [("analysis", "0008_operations"), ("catalog", "0006_coding_room"), ("coding", "0007_operations")]
    operations = [migrations.RunPython(match_alike_names)]
