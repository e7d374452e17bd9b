"""The built-in agents: one module each, with its tools and the wording of their results."""
