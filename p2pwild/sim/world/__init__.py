"""The virtual clock, hosts, networks and faults."""
