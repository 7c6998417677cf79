"""Many games at once: processes and clusters, tournaments, tables and plots."""
