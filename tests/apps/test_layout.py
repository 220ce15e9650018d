"""Every app has the same parts, so that a reader of one finds the way in all."""

import ast
from importlib.util import find_spec
from pathlib import Path

import pytest
from django.apps import apps
from django.urls import get_resolver

from annotator.apps.jobs.kinds import KINDS

APPS = [app for app in apps.get_app_configs() if app.name.startswith("annotator.apps.")]
PARTS = ["models", "selectors", "services", "serializers", "api", "urls"]
# Appearance models are rows of the registry, which has no routes of its own.
LACKING = {"appearance": ["models"], "registry": ["serializers", "api", "urls"]}
PART_OF_ENDING = {"Serializer": "serializers", "View": "api"}


@pytest.mark.parametrize("app", APPS, ids=lambda app: app.name)
def test_an_app_has_every_part_and_keeps_its_views_and_serializers_there(app):
    assert [part for part in PARTS if not find_spec(f"{app.name}.{part}")] == LACKING.get(app.label, [])
    misplaced = [
        f"{path}: {node.name}"
        for path in Path(app.path).rglob("*.py")
        for node in ast.parse(path.read_text()).body
        for ending, part in PART_OF_ENDING.items()
        if isinstance(node, ast.ClassDef) and node.name.endswith(ending)
        if path.relative_to(app.path).with_suffix("").parts[0] != part
    ]
    assert misplaced == []


def test_an_apps_routes_are_in_its_own_urls():
    included = {
        each.urlconf_name.__name__: each for each in get_resolver().url_patterns if hasattr(each, "urlconf_name")
    }
    routed = [app for app in APPS if "urls" not in LACKING.get(app.label, [])]
    assert set(included) == {f"{app.name}.urls" for app in routed}
    for app in routed:
        views = {route.callback.__module__ for route in included[f"{app.name}.urls"].url_patterns}
        assert all(view.startswith(f"{app.name}.") for view in views if ".api" in view)


def test_jobs_are_in_tasks():
    assert {kind.handler.split(".")[3] for kind in KINDS.values()} == {"tasks"}
