"""What shaped the search path? These are the papers' methods."""
