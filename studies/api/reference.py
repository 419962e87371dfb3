"""The API's reference page, written from its OpenAPI description so that the two cannot differ."""

from collections import defaultdict
from typing import Any, NamedTuple

from django.http import HttpResponse, JsonResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from studies.api.base import MOST_ITEMS
from studies.api.root import CALLS_A_MINUTE, api
from studies.labs.access import Request

Spec = dict[str, Any]


class Value(NamedTuple):
    name: str
    kind: str
    note: str


@require_safe
def description(request: Request) -> HttpResponse:
    return JsonResponse(api.get_openapi_schema())


@require_safe
def reference(request: Request) -> HttpResponse:
    schema, sections = api.get_openapi_schema(), defaultdict(list)
    known = schema["components"]["schemas"]
    for path, operations in schema["paths"].items():
        for method, operation in operations.items():
            given = [
                value(each["name"], each["schema"], known, each.get("required", False), each["in"])
                for each in operation["parameters"]
                if each["in"] != "path"
            ]
            status, answer = next(iter(operation["responses"].items()))
            about = {"method": method.upper(), "path": path, "text": operation["description"], "status": status}
            about |= {"given": given + body(operation.get("requestBody", {}), known, sent=True)}
            sections[operation["tags"][0]].append(about | {"answer": body(answer, known, sent=False)})
    context = {"sections": dict(sections), "calls": CALLS_A_MINUTE, "most": MOST_ITEMS}
    return render(request, "api/reference.html", context | {"root": request.build_absolute_uri("/api/v1")})


def resolved(schema: Spec, known: Spec) -> Spec:
    if inner := schema.get("anyOf") or schema.get("allOf"):
        return resolved(inner[0], known)
    return known[schema["$ref"].rpartition("/")[2]] if "$ref" in schema else schema


def body(message: Spec, known: Spec, *, sent: bool) -> list[Value]:
    for content_type, content in message.get("content", {}).items():
        if content["schema"].get("format") == "binary":
            return [Value("", content_type, message.get("description", ""))]
        place = ("JSON" if content_type == "application/json" else "form") if sent else ""
        return members(content["schema"], known, "", place)
    return []


def members(schema: Spec, known: Spec, prefix: str, place: str) -> list[Value]:
    """Each value in an object, with those of the objects inside it under dotted names."""
    schema = resolved(schema, known)
    if schema.get("type") == "array" and "items" in schema:
        return members(schema["items"], known, f"{prefix.rstrip('.')}[].", place)
    found = []
    for name, inner in schema.get("properties", {}).items():
        required = bool(place) and name in schema.get("required", ())
        found += members(inner, known, f"{prefix}{name}.", place) or [
            value(prefix + name, inner, known, required, place)
        ]
    return found


def value(name: str, schema: Spec, known: Spec, required: bool, place: str) -> Value:
    plain = resolved(schema, known)
    kind = (
        " | ".join(plain["enum"]) if "enum" in plain else "file" if plain.get("format") == "binary" else plain["type"]
    )
    default = f"{schema['default']} by default" if place and schema.get("default") else ""
    facts = ", ".join(filter(None, [place, "required" * required, default]))
    return Value(name, kind, " ".join(filter(None, [facts and f"({facts})", schema.get("description")])))
