"""Small studies drawn from measured tables, whose claims are scored against the whole table."""
