"""The table's operators, compiled to vector instructions."""
