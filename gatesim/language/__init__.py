"""The circuit language: YAML files and expressions, read into netlists and written back."""
