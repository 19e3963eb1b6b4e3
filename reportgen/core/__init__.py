"""The records that every layer shares. Nothing here imports the rest of reportgen."""
