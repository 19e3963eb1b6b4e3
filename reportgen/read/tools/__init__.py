"""What the columns of one tool's tables mean: one module for each tool."""
