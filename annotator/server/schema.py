"""What the OpenAPI schema says of every route, beyond the shapes that its view declares."""

import inspect
from typing import Any

from drf_spectacular.openapi import AutoSchema

ERRORS = {
    "400": "Bad input. Nothing changed.",
    "401": "No session or token.",
    "403": "Your role does not allow it, or the CSRF header is missing.",
    "404": "It does not exist, or you are not a member of its project.",
    "409": "It conflicts with what somebody has done meanwhile. Nothing changed.",
    "413": "The request is too large.",
    "415": "The route does not take that Content-Type.",
    "503": "The database cannot be used at the moment.",
    "507": "The server's disk is full.",
}
_IN_PATHS = {
    "camera": "The camera's index in the calibration, from 0.",
    "frame": "A source frame number.",
    "identity": "The track's UUID.",
    "upload": "A UUID that the client makes for the file.",
}


class Schema(AutoSchema):
    """The first line of a method's docstring is its summary, and the rest its description."""

    def _docstring(self) -> list[str]:
        return inspect.cleandoc(getattr(self.view, self.method.lower()).__doc__ or "").split("\n", 1)

    def get_summary(self) -> str:
        return self._docstring()[0].removesuffix(".")

    def get_description(self) -> str:  # type: ignore[override]
        return "".join(self._docstring()[1:]).strip() or inspect.cleandoc(type(self.view).__doc__ or "")

    def get_tags(self) -> list[str]:
        return [type(self.view).__module__.removeprefix("annotator.").removeprefix("apps.").split(".")[0]]


def add_errors(result: dict[str, Any], **_: Any) -> dict[str, Any]:
    """Also describes the ids in paths, which mean the same everywhere."""
    detail = {"type": "string", "description": "A sentence for the user."}
    result["components"]["schemas"]["Error"] = {
        "type": "object",
        "properties": {"detail": detail},
        "required": ["detail"],
    }
    content = {"application/json": {"schema": {"$ref": "#/components/schemas/Error"}}}
    result["components"]["responses"] = {
        f"Error{status}": {"description": meaning, "content": content} for status, meaning in ERRORS.items()
    }
    for path, operations in result["paths"].items():
        for method, operation in operations.items():
            for status in _errors_of(path, method, operation):
                operation["responses"].setdefault(status, {"$ref": f"#/components/responses/Error{status}"})
            for parameter in operation.get("parameters", []):
                if parameter["in"] == "path":
                    name = parameter["name"]
                    parameter.setdefault("description", _IN_PATHS.get(name, f"The {name.removesuffix('_id')}'s id."))
    return result


def _errors_of(path: str, method: str, operation: dict[str, Any]) -> list[str]:
    inside, writes, body = "{" in path, method != "get", "requestBody" in operation
    possible = {"400": inside or body, "403": inside or writes, "404": inside, "409": inside and writes}
    possible |= {"401": {} not in operation.get("security", [{}]), "413": body, "415": body}
    return [status for status in ERRORS if possible.get(status, True)]
