"""Results as text, tables, diagrams, plots and pages."""
