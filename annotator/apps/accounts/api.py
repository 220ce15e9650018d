from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from annotator.apps.accounts import members, selectors, services
from annotator.apps.accounts.authentication import signed_in
from annotator.apps.accounts.models import Membership, Project
from annotator.apps.accounts.roles import ACTIONS, Action, Role
from annotator.server.rest import BaseField, Shape


def actions_field() -> serializers.ListField:
    return serializers.ListField(child=serializers.ChoiceField([action.value for action in Action]))


class MeSerializer(Shape):
    username = serializers.CharField()


class ProjectNameSerializer(Shape):
    name = serializers.CharField(max_length=100)


class ProjectSerializer(Shape):
    id = serializers.IntegerField()
    name = serializers.CharField()
    role = serializers.ChoiceField(Role.values)
    can = actions_field()


class MemberSerializer(Shape):
    username = serializers.CharField(max_length=150)
    role = serializers.ChoiceField(Role.values, allow_null=True)
    version = serializers.IntegerField(read_only=True, help_text="For somebody who is not a member, it is 0.")
    base = BaseField(write_only=True)


class MeView(APIView):
    @extend_schema(responses=MeSerializer)
    def get(self, request: Request) -> Response:
        """Say who is asking."""
        return Response(MeSerializer(signed_in(request)).data)


def _project(member: Membership) -> dict[str, object]:
    return {"id": member.project.pk, "name": member.project.name, "role": member.role, "can": ACTIONS[member.role]}


class ProjectsView(APIView):
    @extend_schema(responses=ProjectSerializer(many=True))
    def get(self, request: Request) -> Response:
        """List your projects."""
        return Response([_project(member) for member in selectors.memberships_of(signed_in(request))])

    @extend_schema(request=ProjectNameSerializer, responses={201: ProjectSerializer})
    def post(self, request: Request) -> Response:
        """Make a project.

        You must be an admin of some project already, and become this one's.
        """
        member = services.make_project(signed_in(request), **ProjectNameSerializer.check(request.data))
        return Response(_project(member), status=201)


def _members(project: Project) -> Response:
    return Response(
        [
            {"username": each.user.username, "role": each.role, "version": members.version_of_member(each)}
            for each in selectors.members_of(project)
        ]
    )


class MembersView(APIView):
    @extend_schema(responses=MemberSerializer(many=True))
    def get(self, request: Request, project_id: int) -> Response:
        """List the members."""
        return _members(selectors.project_for(signed_in(request), project_id, Action.VIEW))

    @extend_schema(request=MemberSerializer, responses=MemberSerializer(many=True))
    def put(self, request: Request, project_id: int) -> Response:
        """Set a user's role, or remove a member with a null role."""
        project = selectors.project_for(signed_in(request), project_id, Action.MANAGE)
        members.set_role(project, **MemberSerializer.check(request.data), author=signed_in(request))
        return _members(project)
