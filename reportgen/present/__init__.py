"""What topics and pages share in showing results: text, names, axes and the style of charts."""
