from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("appearance", "0002_embeddings_in_the_store"), ("registry", "0002_trackers_and_appearance_models")]

    operations = [migrations.DeleteModel("AppearanceModel")]
