"""Pages, from the warehouse alone."""
