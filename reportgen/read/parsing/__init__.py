"""What the formats share: text, numbers, headers and typed tables."""
