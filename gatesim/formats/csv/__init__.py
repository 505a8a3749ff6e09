"""Tables that people type or save. docs/tables.md gives the rules.

A file becomes `lines`, then a `sheet` of `cells`. Its `columns` are divided into inputs and
outputs by the table's own rules or by a circuit's `ports`, which gives `samples`, and from those
a `circuit`. Where a table can be read in two ways, the reader raises a `Doubt`.
"""
