from rest_framework import serializers

from annotator.apps.accounts.roles import Action, Role
from annotator.apps.accounts.tokens import MAX_DAYS
from annotator.server.rest import BaseField, Shape

MAX_PASSWORD_LENGTH = 1000


def actions_field() -> serializers.ListField:
    return serializers.ListField(child=serializers.ChoiceField([action.value for action in Action]))


class MeSerializer(Shape):
    username = serializers.CharField()


class ProjectNameSerializer(Shape):
    name = serializers.CharField(max_length=100)


class ProjectSerializer(Shape):
    id = serializers.IntegerField(source="project_id")
    name = serializers.CharField(source="project.name")
    role = serializers.ChoiceField(Role.values)
    can = actions_field()


class MemberSerializer(Shape):
    username = serializers.CharField(max_length=150)
    role = serializers.ChoiceField(Role.values, allow_null=True)
    version = serializers.IntegerField(read_only=True, help_text="For somebody who is not a member, it is 0.")
    base = BaseField(write_only=True)


class InvitationSerializer(Shape):
    id = serializers.IntegerField(read_only=True)
    role = serializers.ChoiceField(Role.values)
    note = serializers.CharField(max_length=100, allow_blank=True, required=False, help_text="Whom it is meant for.")
    author = serializers.CharField(source="author.username", read_only=True)
    expires = serializers.DateTimeField(read_only=True)


class LinkSerializer(Shape):
    link = serializers.CharField(help_text="It works once, and is never shown again.")
    expires = serializers.DateTimeField()


class PasswordResetSerializer(Shape):
    username = serializers.CharField(max_length=150)


class AccountSerializer(Shape):
    username = serializers.CharField()
    has_password = serializers.BooleanField()
    may_make_projects = serializers.BooleanField()


class PasswordChangeSerializer(Shape):
    old = serializers.CharField(max_length=MAX_PASSWORD_LENGTH, trim_whitespace=False, allow_blank=True, default="")
    new = serializers.CharField(max_length=MAX_PASSWORD_LENGTH, trim_whitespace=False)


class TokenSerializer(Shape):
    id = serializers.IntegerField(read_only=True)
    name = serializers.CharField(max_length=100)
    days = serializers.IntegerField(
        min_value=1, max_value=MAX_DAYS, write_only=True, required=False, help_text="By default it lasts until revoked."
    )
    created = serializers.DateTimeField(read_only=True)
    expires = serializers.DateTimeField(read_only=True, allow_null=True)
    last_used = serializers.DateField(read_only=True, allow_null=True)


class NewTokenSerializer(Shape):
    id = serializers.IntegerField()
    token = serializers.CharField(help_text="It is never shown again.")
