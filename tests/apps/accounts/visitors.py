"""Users, and the two ways in which they reach the API."""

import uuid

from django.contrib.auth.hashers import make_password
from django.contrib.auth.models import User
from rest_framework.test import APIClient

from annotator.apps.accounts import tokens

PASSWORD, NEW_PASSWORD = "four cameras, one cuboid", "eight cameras, fifty people"


class Client(APIClient):
    def __init__(self, **options):
        super().__init__(**options)
        self.default_format = "json"

    def submit(self, url, **fields):
        """As a page's form does."""
        return self.post(url, fields, format="multipart")

    def name(self):
        return self.get("/api/me/").json().get("username")


def join(project, role, name=None):
    user = User.objects.create(username=name or uuid.uuid4().hex, password=make_password(PASSWORD))
    project.memberships.create(user=user, role=role)
    return user


def with_session(user, **options):
    (http := Client(**options)).force_login(user)
    return http


def with_token(user, secret=None):
    (http := Client(enforce_csrf_checks=True)).credentials(
        HTTP_AUTHORIZATION=f"Bearer {secret or tokens.make(user, 'test')[1]}"
    )
    return http


def sign_in(username, password=PASSWORD, **options):
    """The client, and the form's answer."""
    http = Client(**options)
    return http, http.submit("/sign-in/", username=username, password=password)
