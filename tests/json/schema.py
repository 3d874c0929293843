"""Holds real output against the schema: schema.py SCHEMA FILE...

Each file must be valid, the schema must describe each field in them, and each
field that the schema describes must occur in one of them.
"""
import json
import sys

import jsonschema


def objects(schema):
    """Each part of the schema that describes an object's fields."""
    if isinstance(schema, dict):
        if "properties" in schema:
            yield schema
        schema = list(schema.values())
    if isinstance(schema, list):
        for part in schema:
            yield from objects(part)


def keys(value):
    if isinstance(value, dict):
        yield from value
        value = list(value.values())
    if isinstance(value, list):
        for part in value:
            yield from keys(part)


def refuse(token):
    raise ValueError(f"{token} is not JSON")


def load(path):
    with open(path, encoding="utf-8") as file:
        return json.load(file, parse_constant=refuse)


def main(schema_path, *paths):
    schema = load(schema_path)
    jsonschema.Draft202012Validator.check_schema(schema)
    unseen = set()
    for part in list(objects(schema)):
        part.setdefault("additionalProperties", False)
        for name, field in part["properties"].items():
            assert "description" in field, f"{name} has no description"
            unseen.add(name)

    validator = jsonschema.Draft202012Validator(schema)
    for path in paths:
        document = load(path)
        validator.validate(document)
        unseen -= set(keys(document))
    assert not unseen, f"described and never written: {sorted(unseen)}"

    del document["loops"][0]["steps"][0]["calls"]
    assert not validator.is_valid(document), "a row without calls passes"


main(*sys.argv[1:])
