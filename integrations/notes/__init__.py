"""Notes in Markdown, and search over them by words and by meaning."""
