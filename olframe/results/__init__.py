"""From match records to tables, standings, growth exponents, figures and the report."""
