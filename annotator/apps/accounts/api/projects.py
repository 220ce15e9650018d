"""The routes of projects and their members."""

from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from annotator.apps.accounts import members, selectors, services
from annotator.apps.accounts.authentication import signed_in
from annotator.apps.accounts.models import Membership, Project
from annotator.apps.accounts.roles import ACTIONS, Action
from annotator.apps.accounts.serializers import (
    MemberSerializer,
    MeSerializer,
    ProjectNameSerializer,
    ProjectSerializer,
)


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
