"""Jinja templates: all wording of the generated pages."""
