"""Works out what neither the format, the tool nor the user has stated."""
