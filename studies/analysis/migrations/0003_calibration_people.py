from django.db import migrations


def give_each_their_set_s_consent(apps, schema_editor):
    for subject in apps.get_model("analysis", "CalibrationSubject").objects.defer("rows"):
        about = {"name": subject.name, "consent": subject.calibration.consent}
        subject.person, new = subject.calibration.people.get_or_create(folded=subject.name.casefold(), defaults=about)
        subject.save(update_fields=["person"])
        if new:
            subject.person.consent_history.create(level=subject.person.consent)


class Migration(migrations.Migration):
    dependencies = [("analysis", "0002_many_labs")]
    operations = [migrations.RunPython(give_each_their_set_s_consent)]
